//! One vehicle of a mission, from its keys to its place at the start.

use std::sync::Arc;

use agents::{Avoidance, Habits};
use indexmap::IndexSet;
use input::{Either, Fault, Faults, Place, Placed, did_you_mean};
use sensors::{Mounts, Sensor, SensorSpec};
use terrain_data::Look;
use vehicles::{Appearance, Model, Vehicle};
use world::objects::Class;
use world::{Route, Tick, World};

use crate::actions::ActionSpec;
use crate::geography::{Path, Surveyor};
use crate::names::{Heading, check_name};
use crate::spec::{AvoidSpec, Switch, VehicleSpec};
use crate::units::FIXED_UNITS;
use crate::{Driver, Mission, Mode, Ros, placement};

/// In metres.
const DEFAULT_REACH: f64 = 3.0;
const DEFAULT_CATCH_UP: f64 = 1.4;
/// In seconds: what ROS 2's own drive controllers use.
const DEFAULT_COMMAND_TIMEOUT: f64 = 0.5;

/// A vehicle and its task.
pub struct VehiclePlan {
    /// Fit for use in a ROS name.
    pub name: String,
    /// Where the mission describes it.
    pub place: Place,
    /// Parked where it starts.
    pub start: Vehicle,
    /// How sensors see it.
    pub appearance: Appearance,
    /// Whether it lights its way after dark.
    pub has_headlights: bool,
    /// Who drives it.
    pub driver: Driver,
    /// Where the unit is that tells the built-in driver its place.
    pub localisation: Mode,
    /// Where the one is that works the pedals and the steering.
    pub actuator: Mode,
    /// How the built-in driver does.
    pub habits: Habits,
    /// The classes of object that the built-in driver reports.
    pub reports: Vec<Class>,
    /// What it carries.
    pub sensors: Vec<MountedSensor>,
    /// What it must drive, until an event says otherwise.
    pub route: Option<Route>,
    /// The speed to aim for.
    pub speed: f64,
    /// How near it must pass each waypoint.
    pub reach: f64,
    /// How long a command from outside holds.
    pub command_timeout: Tick,
}

/// A sensor, with a name that no other on its vehicle has.
pub struct MountedSensor {
    /// Fit for use in a ROS name.
    pub name: String,
    /// The sensor.
    pub sensor: Sensor,
    /// Whether what it measures is only the stimulus of a unit outside.
    pub is_external: bool,
}

impl VehiclePlan {
    /// Whether any of its units but the driver is outside the simulator.
    pub fn has_external_unit(&self) -> bool {
        [self.localisation, self.actuator].contains(&Mode::External)
            || self.sensors.iter().any(|it| it.is_external)
    }
}

/// All of a vehicle that can be known without the ground.
pub(crate) struct Equipment<'a> {
    name: &'a str,
    spec: &'a Placed<VehicleSpec>,
    model: Arc<Model>,
    mesh: Option<Look>,
    sensors: Vec<MountedSensor>,
    /// Its route, or the one point that it starts at.
    path: Path,
}

impl<'a> Equipment<'a> {
    pub fn gather(
        name: &'a String,
        spec: &'a Placed<VehicleSpec>,
        ros: &Ros,
        surveyor: &mut Surveyor,
    ) -> Result<Self, Faults> {
        let mut faults = Faults::default();
        faults.keep(check_name(name, &spec.place));
        let model = faults.keep(Model::load(&spec.model));
        let is_for_the_stack = spec.driver() == Driver::Ros || surveyor.spec.vehicles.len() == 1;
        let needed = if is_for_the_stack { ros.needed_sensors() } else { &[] };
        let mut sensors = model.as_ref().and_then(|model| faults.keep(mount(spec, needed, model)));
        if let Some(sensors) = &mut sensors {
            spec.put_on_bench(sensors, &mut faults);
            check_can_sense(spec, sensors, &mut faults);
        }
        let path = faults.keep(path(spec, surveyor));
        let mesh = spec.mesh.as_ref().and_then(|mesh| faults.keep(mesh.load(surveyor.warnings)));
        let parts = model.zip(sensors).zip(path);
        faults.or_value(parts.map(|((model, sensors), path)| Self { name, spec, model, mesh, sensors, path }))
    }

    pub fn place(self, surveyor: &mut Surveyor, world: &World) -> Result<VehiclePlan, Fault> {
        let reach = self.spec.reach.map_or(DEFAULT_REACH, |reach| *reach);
        let (points, habits) = (surveyor.lay(&self.path, world)?, self.habits(surveyor));
        let (mut route, mut yaw) = (None, self.spec.heading.map_or(0.0, Heading::yaw));
        if let Some(path) = &self.spec.route {
            let laid = placement::lay_route(&points, reach, &self.model, world)
                .map_err(|fault| fault.or_at(&path.place))?;
            surveyor.warnings.extend(placement::trespass(&laid, &path.place, world));
            yaw = self.spec.heading.map_or(laid.yaw_at(0.0), Heading::yaw);
            route = Some(laid);
        }
        let start = Vehicle::park(self.model, world, points[0], yaw).ok_or_else(|| {
            self.path[0]
                .fault("the vehicle would start with a wheel off the terrain")
                .help("move its start further in")
        })?;
        Ok(VehiclePlan {
            name: self.name.to_owned(),
            place: self.spec.place.clone(),
            appearance: match self.mesh {
                Some(look) => Appearance::of_mesh(look.variants[0].clone()),
                None => Appearance::drawn(start.model(), self.spec.colour.map(|paint| paint.0)),
            },
            has_headlights: self.spec.headlights.unwrap_or(true),
            start,
            driver: self.spec.driver(),
            localisation: self.spec.mode("localisation"),
            actuator: self.spec.mode("actuator"),
            habits,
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

    fn habits(&self, surveyor: &Surveyor) -> Habits {
        let size = self.model.body_bounds()[1];
        let avoidance = self.spec.avoidance().map(|spec| Avoidance {
            margin: spec.margin.map_or(size.y, |margin| *margin),
            detour: spec.detour.map_or(8.0 * size.y, |detour| *detour),
            least_height: spec.least_height.map_or(0.15 * size.z, |height| *height),
        });
        let has_formations = surveyor.spec.actions().any(|action| matches!(action, ActionSpec::Formation(_)));
        Habits {
            avoidance,
            turning: self.spec.turning,
            catch_up: self.spec.catch_up.map_or(DEFAULT_CATCH_UP, |factor| *factor),
            gives_way: avoidance.is_some() || has_formations,
            parks: !surveyor.spec.phases.is_empty(),
        }
    }
}

impl VehicleSpec {
    fn avoidance(&self) -> Option<AvoidSpec> {
        match self.avoid.as_ref()?.value {
            Either::Short(Switch::False) => None,
            Either::Short(Switch::True) => Some(AvoidSpec::default()),
            Either::Long(spec) => Some(spec),
        }
    }
}

fn path(spec: &Placed<VehicleSpec>, surveyor: &mut Surveyor) -> Result<Path, Faults> {
    match (&spec.route, &spec.at) {
        (Some(route), None) => Some(surveyor.path(route)?).filter(|path| path.len() >= 2).ok_or_else(|| {
            route
                .fault("a route needs at least two points")
                .help("it starts at the first, facing the second")
                .into()
        }),
        (None, Some(point)) => Ok(vec![surveyor.spot(point, "the start")?]),
        (None, None) => Err(spec
            .fault("the key `route` is missing")
            .help("add it; or `at`, to start with no route")
            .into()),
        (Some(_), Some(point)) => {
            Err(point.fault("a vehicle starts where its route does").help("remove `at`").into())
        }
    }
}

/// A built-in driver knows only what its sensors give it.
fn check_can_sense(spec: &VehicleSpec, sensors: &[MountedSensor], faults: &mut Faults) {
    let has = |kinds: &[&str]| {
        sensors
            .iter()
            .any(|MountedSensor { sensor, .. }| kinds.contains(&sensor.usual_name) && !sensor.is_on_demand)
    };
    if let Some(avoid) =
        spec.avoid.as_ref().filter(|_| spec.avoidance().is_some() && !has(&["lidar", "scan"]))
    {
        faults.push(
            avoid.fault("it has no sensor to see obstacles with").help("add a `lidar` or an `obstacle_scan`"),
        );
    }
    if let Some(classes) = spec.report.as_ref().filter(|classes| !classes.is_empty() && !has(&["detector"])) {
        faults.push(classes.fault("it has no sensor to name objects with").help("add a `detector`"));
    }
}

impl VehiclePlan {
    /// The camera that it would have, were `camera` among its sensors.
    pub fn usual_camera(&self) -> Sensor {
        SensorSpec::build(&preset("camera", &Place::default()), &mounts(self.start.model()))
            .expect("a preset's settings agree")
    }
}

fn preset(name: &str, place: &Place) -> Placed<SensorSpec> {
    let value = serde_json::from_value(serde_json::json!({ name: {} })).expect("it is a preset's name");
    Placed { value, place: place.clone() }
}

fn mounts(model: &Model) -> Mounts {
    let places = &model.spec().mounts;
    let [roof, front] = [places.roof, places.front].map(|offsets| offsets.map(|offset| *offset).into());
    Mounts { roof, front }
}

/// The vehicle's own sensors, and then any of those `needed` that it lacks.
fn mount(
    vehicle: &Placed<VehicleSpec>,
    needed: &[(&'static str, &str)],
    model: &Model,
) -> Result<Vec<MountedSensor>, Faults> {
    let mut faults = Faults::default();
    let mut mounted: Vec<MountedSensor> = Vec::new();
    let stock = |(usual, name): &(&'static str, &str)| (Some(*usual), preset(name, &vehicle.place));
    for (usual, spec) in
        vehicle.sensors.iter().map(|spec| (None, spec.clone())).chain(needed.iter().map(stock))
    {
        if mounted.iter().any(|other| Some(other.sensor.usual_name) == usual) {
            continue;
        }
        let Some(sensor) = faults.keep(SensorSpec::build(&spec, &mounts(model))) else { continue };
        let name = sensor
            .name
            .as_ref()
            .map_or_else(|| default_name(sensor.usual_name, &mounted), |name| name.value.clone());
        faults.keep(check_name(&name, &spec.place));
        if FIXED_UNITS.iter().any(|(unit, _)| *unit == name) {
            faults.push(
                spec.fault(format!("`{name}` is the name of another unit")).help("give it another `name`"),
            );
        } else if mounted.iter().any(|other| other.name == name) {
            faults
                .push(spec.fault(format!("two sensors are named `{name}`")).help("give one another `name`"));
        }
        mounted.push(MountedSensor { name, sensor, is_external: false });
    }
    faults.or_value(Some(mounted))
}

/// `lidar`, then `lidar_2`, and so on.
fn default_name(usual: &str, before: &[MountedSensor]) -> String {
    match before.iter().filter(|other| other.sensor.usual_name == usual).count() {
        0 => usual.into(),
        count => format!("{usual}_{}", count + 1),
    }
}

/// What sensors are to leave out must be there, at the start or `later`.
pub(crate) fn check_named_objects(mission: &Mission, later: &World) -> Result<(), Fault> {
    let scenery = [&mission.world, later].into_iter().flat_map(|world| world.scenery.all());
    let actors = mission.actors.iter().map(|plan| plan.name.as_str());
    let vehicles = mission.vehicles.iter().map(|plan| plan.name.as_str()).chain(actors);
    let known: IndexSet<&str> = vehicles.chain(scenery.filter_map(|object| object.name.as_deref())).collect();
    let sensors = mission.vehicles.iter().flat_map(|plan| &plan.sensors);
    let unknown =
        sensors.flat_map(|mounted| &mounted.sensor.named_objects).find(|name| !known.contains(name.as_str()));
    unknown.map_or(Ok(()), |name| {
        let choices = did_you_mean(name, known.iter().copied().chain(["terrain"]));
        Err(name
            .fault(format!("nothing is named `{}`", name.value))
            .help(choices + " (or a class, such as tree)"))
    })
}

/// With nothing to finish, a vehicle that never moved would pass.
pub(crate) fn check_there_is_a_task(mission: &Mission) -> Result<(), Fault> {
    if mission.phases.is_empty() && mission.vehicles.iter().all(|plan| plan.route.is_none()) {
        let fault = mission.vehicles[0].place.fault("the mission has nothing to finish");
        return Err(fault.help("give a vehicle a `route`, or add `phases`"));
    }
    Ok(())
}
