//! One vehicle of a mission, from its keys to its place at the start.

use std::sync::Arc;

use agents::{AvoidanceSettings, DriverSettings};
use config::{InputError, InputErrors, Located, ShortOrLong};
use nalgebra::Point2;
use robots::Robot;
use scenario::{DriverKind, RobotDescription, RosSettings, Scenario, VehiclePlan};
use sensors::MountedSensor;
use vehicles::{Appearance, CraftModel, GroundModel, GroundVehicle, Vehicle, VehicleModel};
use world::{Medium, Route, Tick, World, Zone};

use crate::actions::ActionSpec;
use crate::cache::LoadCache;
use crate::geography::{LocationResolver, PathSpec};
use crate::heights::{self, Height};
use crate::mounting::{check_can_sense, mount};
use crate::names::{Heading, check_name};
use crate::path::UnresolvedRoute;
use crate::placement;
use crate::spec::{AvoidSpec, MissionSpec, OnOff, VehicleSpec};

/// In metres.
const DEFAULT_REACH: f64 = 3.0;
const DEFAULT_CATCH_UP: f64 = 1.4;
/// In seconds: what ROS 2's own drive controllers use.
const DEFAULT_COMMAND_TIMEOUT: f64 = 0.5;

/// The `reach` of a vehicle whose mission gives none, in metres.
pub fn default_reach(model: &VehicleModel, speed: f64) -> f64 {
    match model {
        VehicleModel::Ground(_) => DEFAULT_REACH,
        VehicleModel::Craft(model) if model.envelope.hovers() => DEFAULT_REACH / 3.0,
        VehicleModel::Craft(model) => DEFAULT_REACH.max((model.envelope.turn_radius(speed) / 4.0).round()),
    }
}

/// All of a vehicle that can be known without the ground.
pub(crate) struct UnplacedVehicle<'a> {
    name: &'a str,
    spec: &'a Located<VehicleSpec>,
    mission: &'a MissionSpec,
    model: VehicleModel,
    /// That of its `mesh`, or of its URDF.
    appearance: Option<Appearance>,
    description: Option<RobotDescription>,
    uses_ros2_control: bool,
    sensors: Vec<MountedSensor>,
    /// Its route, or the one point that it starts at.
    path: UnresolvedRoute,
}

impl<'a> UnplacedVehicle<'a> {
    pub fn gather(
        name: &'a String,
        spec: &'a Located<VehicleSpec>,
        mission: &'a MissionSpec,
        ros: &RosSettings,
        locations: &mut LocationResolver,
        cache: &LoadCache,
    ) -> Result<Self, InputErrors> {
        let mut errors = InputErrors::default();
        errors.keep(check_name(name, &spec.place));
        let key = || Some(format!("{:?}", spec.model));
        let mut robot = errors.keep(cache.robots.get_or_make(key, || robots::load(&spec.model), |_| 1 << 20));
        let is_for_the_stack = spec.driver() == DriverKind::Ros || mission.vehicles.len() == 1;
        let needed = if is_for_the_stack { crate::ros::needed_sensors(ros) } else { &[] };
        let mut sensors = robot.as_mut().and_then(|robot| errors.keep(mount(spec, needed, robot, cache)));
        if let Some(sensors) = &mut sensors {
            spec.apply_unit_modes(sensors, &mut errors);
            check_can_sense(spec, sensors, &mut errors);
        }
        for robot in robot.iter() {
            check_keys_fit_model(spec, &robot.model, &mut errors);
            locations
                .warnings
                .extend(robot.warnings.iter().cloned().chain(warning_of_estimates(spec, robot)));
        }
        let path = errors.keep(path(spec, locations));
        if path.is_some() && robot.as_ref().is_some_and(|robot| robot.model.medium() == Medium::Ground) {
            let points = spec.route.iter().flat_map(|route| locations.written_points(route)).chain(&spec.at);
            errors.keep(locations.check_has_two_numbers(points, "a ground vehicle"));
        }
        let mesh = spec.mesh.as_ref().and_then(|mesh| errors.keep(mesh.load(locations.warnings)));
        let ((robot, sensors), path) = errors.or_value(robot.zip(sensors).zip(path))?;
        let is_asked = |robot: &RobotDescription| {
            ros.ros2_control.as_ref().map_or(robot.hardware_topics.is_some(), |it| it.value)
        };
        Ok(Self {
            name,
            spec,
            mission,
            model: robot.model,
            appearance: mesh.map(|mesh| Appearance::of_mesh(mesh.variants[0].clone())).or(robot.appearance),
            uses_ros2_control: robot.description.as_ref().is_some_and(is_asked),
            description: robot.description,
            sensors,
            path,
        })
    }

    /// `world_key` is that of [`terrain_data::Site::cache_key`].
    pub fn place(
        self,
        locations: &mut LocationResolver,
        world: &World,
        cache: &LoadCache,
        world_key: &dyn Fn() -> Option<String>,
    ) -> Result<VehiclePlan, InputError> {
        let (points, driver_settings, reach) =
            (locations.lay(&self.path, world)?, self.driver_settings(), self.reach());
        let in_place = |error: InputError| error.or_at(&self.spec.place);
        let height =
            Height::of(self.spec.altitude, self.spec.elevation, self.spec.depth).map_err(in_place)?;
        let (start, route) = match &self.model {
            VehicleModel::Ground(model) => self.park(model, &points, world, cache, world_key)?,
            VehicleModel::Craft(model) => {
                self.launch(model, &points, height, locations, world).map_err(in_place)?
            }
        };
        if let Some((route, path)) = route.as_ref().zip(self.spec.route.as_ref()) {
            locations.warnings.extend(crate::route_warnings::doubts(route, &path.place, world));
        }
        Ok(VehiclePlan {
            name: self.name.to_owned(),
            place: self.spec.place.clone(),
            appearance: self
                .appearance
                .unwrap_or_else(|| Appearance::drawn(&self.model, self.spec.colour.map(|paint| paint.0))),
            description: self.description,
            uses_ros2_control: self.uses_ros2_control,
            has_headlights: self.spec.headlights.unwrap_or(true),
            energy: crate::energy::plan(&self.spec.battery, &self.spec.tank, &start)?,
            guiding_gnss: crate::mounting::guiding_gnss(self.spec, &self.sensors)?,
            start,
            driver: self.spec.driver(),
            localisation: self.spec.mode("localisation"),
            actuator: self.spec.mode("actuator"),
            driver_settings,
            reports: self.spec.report.as_ref().map(|classes| classes.value.clone()).unwrap_or_default(),
            sensors: self.sensors,
            route,
            speed: *self.spec.speed,
            reach,
            command_timeout: Tick::from_seconds(
                self.spec.command_timeout.map_or(DEFAULT_COMMAND_TIMEOUT, |time| *time),
            ),
        })
    }

    /// The fences of its route's plan.
    pub fn fences(&self, world: &World) -> Vec<Zone> {
        self.path.fences(self.name, world)
    }

    /// How far beyond the ground it could get in a time. Only a craft can.
    pub fn range(&self, seconds: f64) -> Option<f64> {
        /// In m/s: for a dive, and for a storm behind it.
        const ALLOWANCE: f64 = 60.0;
        if let VehicleModel::Craft(model) = &self.model {
            Some((model.envelope.fastest + ALLOWANCE) * seconds)
        } else {
            None
        }
    }

    pub fn is_submersible(&self) -> bool {
        self.model.medium() == Medium::Water
    }

    fn reach(&self) -> f64 {
        self.spec.reach.map_or(default_reach(&self.model, *self.spec.speed), |reach| *reach)
    }

    /// The route through its points, if it has one, and the way that it faces at the start.
    fn lay(&self, route: Option<Route>) -> Result<(Option<Route>, f64), InputError> {
        let lay = |path: &PathSpec| {
            placement::lay_route(route, self.reach()).map_err(|error| error.or_at(&path.place))
        };
        let route = self.spec.route.as_ref().map(lay).transpose()?;
        let yaw = self.spec.heading.map(Heading::yaw).or(route.as_ref().map(|route| route.yaw_at(0.0)));
        Ok((route, yaw.unwrap_or(0.0)))
    }

    fn park(
        &self,
        model: &Arc<GroundModel>,
        points: &[Point2<f64>],
        world: &World,
        cache: &LoadCache,
        world_key: &dyn Fn() -> Option<String>,
    ) -> Result<(Vehicle, Option<Route>), InputError> {
        let (route, yaw) = self.lay(Route::new(points.iter().copied()))?;
        if let Some((route, path)) = route.as_ref().zip(self.spec.route.as_ref()) {
            placement::check_on_ground(route, model.half_track(), world)
                .map_err(|error| error.or_at(&path.place))?;
        }
        let key = || {
            Some(format!("{:?}", (world_key()?, &self.mission.environment, &self.spec.model, points[0], yaw)))
        };
        let park = || GroundVehicle::park(model.clone(), world, points[0], yaw).ok_or(());
        let start = cache.starts.get_or_make(key, park, |_| 1 << 20).map_err(|()| {
            self.path.spots[0]
                .error("the vehicle would start with a wheel off the terrain")
                .help("move its start further in")
        })?;
        Ok((Vehicle::Ground(start), route))
    }

    /// An aircraft starts on the ground, unless it is `airborne`.
    fn launch(
        &self,
        model: &Arc<CraftModel>,
        points: &[Point2<f64>],
        usual: Option<Height>,
        locations: &mut LocationResolver,
        world: &World,
    ) -> Result<(Vehicle, Option<Route>), InputError> {
        let is_under_way = self.is_submersible() || self.spec.airborne == Some(true);
        let mut own =
            self.spec.route.as_ref().map_or(Ok(Vec::new()), |route| {
                locations.heights(route, &self.path, model.medium(), world)
            })?;
        own.resize(
            points.len(),
            self.spec.at.as_ref().map(|point| locations.height(point)).transpose()?.flatten(),
        );
        if !is_under_way {
            own[0] = Some(Height::Altitude(0.0));
        }
        let points = heights::lift(points, &own, usual, model, world)?;
        let (route, yaw) = self.lay(Route::through(points.iter().copied(), true))?;
        let start = heights::start(model, points[0], yaw, is_under_way.then_some(*self.spec.speed), world)?;
        Ok((Vehicle::Craft(start), route))
    }

    fn driver_settings(&self) -> DriverSettings {
        let size = self.model.body_bounds()[1];
        let avoidance = self.spec.avoidance().map(|spec| AvoidanceSettings {
            pace: AvoidanceSettings::USUAL_PACE,
            margin: spec.margin.map_or(size.y, |margin| *margin),
            detour: spec.detour.map_or(8.0 * size.y, |detour| *detour),
            least_height: spec.least_height.map_or(0.15 * size.z, |height| *height),
        });
        let has_formations = self.mission.actions().any(|action| matches!(action, ActionSpec::Formation(_)));
        DriverSettings {
            avoidance,
            turning: self.spec.turning,
            catch_up: self.spec.catch_up.map_or(DEFAULT_CATCH_UP, |factor| *factor),
            gives_way: avoidance.is_some() || has_formations,
        }
    }
}

impl VehicleSpec {
    pub fn avoidance(&self) -> Option<AvoidSpec> {
        match self.avoid.as_ref()?.value {
            ShortOrLong::Short(OnOff::False) => None,
            ShortOrLong::Short(OnOff::True) => Some(AvoidSpec::default()),
            ShortOrLong::Long(spec) => Some(spec),
        }
    }
}

fn path(
    spec: &Located<VehicleSpec>,
    locations: &mut LocationResolver,
) -> Result<UnresolvedRoute, InputErrors> {
    match (&spec.route, &spec.at) {
        (Some(route), None) => {
            Some(locations.path(route)?).filter(|path| path.spots.len() >= 2).ok_or_else(|| {
                route
                    .error("a route needs at least two points")
                    .help("it starts at the first, facing the second")
                    .into()
            })
        }
        (None, Some(point)) => Ok(UnresolvedRoute {
            spots: vec![locations.spot(point, "the start")?],
            ..UnresolvedRoute::default()
        }),
        (None, None) => Err(spec
            .error("the key `route` is missing")
            .help("add it; or `at`, to start with no route")
            .into()),
        (Some(_), Some(point)) => {
            Err(point.error("a vehicle starts where its route does").help("remove `at`").into())
        }
    }
}

/// The verdict rests on them, so the report must say that there are some.
fn warning_of_estimates(spec: &VehicleSpec, robot: &Robot) -> Option<InputError> {
    let name = spec.model.name();
    let warning = name.error(format!(
        "some figures of `{}` are estimates, which `fieldtrial vehicle info` lists",
        name.value
    ));
    (!robot.assumed.is_empty()).then_some(warning)
}

/// Some keys are for one kind of vehicle.
fn check_keys_fit_model(spec: &Located<VehicleSpec>, model: &VehicleModel, errors: &mut InputErrors) {
    let (is_craft, is_aircraft) = (model.medium() != Medium::Ground, model.medium() == Medium::Air);
    for (key, is_given, suits) in [
        ("altitude", spec.altitude.is_some(), is_craft),
        ("elevation", spec.elevation.is_some(), is_craft),
        ("depth", spec.depth.is_some(), model.medium() == Medium::Water),
        ("airborne", spec.airborne.is_some(), is_aircraft),
        ("avoid", spec.avoidance().is_some(), !is_craft),
        ("catch_up", spec.catch_up.is_some(), !is_craft),
    ] {
        if is_given && !suits {
            errors.push(
                spec.error(format!("`{key}` means nothing to a `{}`", spec.model.name().value))
                    .help("remove it"),
            );
        }
    }
    if let VehicleModel::Craft(model) = model {
        errors.keep(heights::check_speed(*spec.speed, model).map_err(|error| error.or_at(&spec.place)));
    }
}

/// With nothing to finish, a vehicle that never moved would pass.
pub(crate) fn check_there_is_a_task(mission: &Scenario) -> Result<(), InputError> {
    if mission.phases.is_empty() && mission.vehicles.iter().all(|plan| plan.route.is_none()) {
        let error = mission.vehicles[0].place.error("the mission has nothing to finish");
        return Err(error.help("give a vehicle a `route`, or add `phases`"));
    }
    Ok(())
}
