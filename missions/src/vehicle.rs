//! One vehicle of a mission, from its keys to its place at the start.

use std::sync::Arc;

use indexmap::IndexSet;
use input::{Fault, Faults, Place, Placed, did_you_mean};
use sensors::{Mounts, Sensor, SensorSpec};
use terrain_data::routes::RouteSpec;
use terrain_data::{Look, Site};
use vehicles::{Appearance, Model, Vehicle};
use world::{GeoPoint, Route, Tick, World};

use crate::spec::VehicleSpec;
use crate::{Driver, Mission, placement};

/// In metres.
const DEFAULT_REACH: f64 = 3.0;
/// In seconds: what ROS 2's own drive controllers use.
const DEFAULT_COMMAND_TIMEOUT: f64 = 0.5;

/// A vehicle and its task.
pub struct VehiclePlan {
    /// Fit for use in a ROS name.
    pub name: String,
    /// Where the mission describes it.
    pub place: Place,
    /// Parked at the route's first point, facing the second.
    pub start: Vehicle,
    /// How sensors see it.
    pub appearance: Appearance,
    /// Whether it lights its way after dark.
    pub has_headlights: bool,
    /// Who drives it.
    pub driver: Driver,
    /// What it carries.
    pub sensors: Vec<MountedSensor>,
    /// What it must drive.
    pub route: Route,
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
}

/// All of a vehicle that can be known without the ground.
pub(crate) struct Equipment<'a> {
    name: &'a str,
    spec: &'a Placed<VehicleSpec>,
    model: Arc<Model>,
    mesh: Option<Look>,
    sensors: Vec<MountedSensor>,
    pub waypoints: Vec<Placed<GeoPoint>>,
}

impl<'a> Equipment<'a> {
    /// `site` is `None` if it has faults of its own.
    pub fn gather(
        name: &'a String,
        spec: &'a Placed<VehicleSpec>,
        site: Option<&Site>,
        warnings: &mut Vec<Fault>,
    ) -> Result<Self, Faults> {
        let mut faults = Faults::default();
        faults.keep(check_name(name, &spec.place));
        let model = faults.keep(Model::load(&spec.model));
        let sensors = model.as_ref().and_then(|model| faults.keep(mount(&spec.sensors, model)));
        let waypoints = faults.keep(waypoints(spec, site, warnings));
        let mesh = spec.mesh.as_ref().and_then(|mesh| faults.keep(mesh.load(warnings)));
        let parts = model.zip(sensors).zip(waypoints);
        faults.or_value(parts.map(|((model, sensors), waypoints)| Self {
            name,
            spec,
            model,
            mesh,
            sensors,
            waypoints,
        }))
    }

    pub fn place(self, world: &World) -> Result<VehiclePlan, Fault> {
        let reach = self.spec.reach.map_or(DEFAULT_REACH, |reach| *reach);
        let placed = placement::lay_route(&self.waypoints, reach, self.model, world);
        let (route, start) = placed.map_err(|fault| fault.or_at(&self.spec.route.place))?;
        Ok(VehiclePlan {
            name: self.name.to_owned(),
            place: self.spec.place.clone(),
            appearance: match self.mesh {
                Some(look) => Appearance::of_mesh(look.variants[0].clone()),
                None => Appearance::drawn(start.model(), self.spec.colour.map(|paint| paint.0)),
            },
            has_headlights: self.spec.headlights.unwrap_or(true),
            start,
            driver: self.spec.driver,
            sensors: self.sensors,
            route,
            speed: *self.spec.speed,
            reach,
            command_timeout: Tick::from_seconds(
                self.spec.command_timeout.map_or(DEFAULT_COMMAND_TIMEOUT, |time| *time),
            ),
        })
    }
}

fn waypoints(
    spec: &VehicleSpec,
    site: Option<&Site>,
    warnings: &mut Vec<Fault>,
) -> Result<Vec<Placed<GeoPoint>>, Faults> {
    let mut faults = Faults::default();
    let points = RouteSpec::waypoints(&spec.route, site, warnings)?;
    if let Some(site) = site {
        // A route in the wrong place has many points off the terrain, for one reason.
        let check = |(number, point)| site.check_covers(point, &format!("point {number} of the route"));
        faults.keep((1..).zip(&points).try_for_each(check));
    }
    if points.len() < 2 && faults.as_slice().is_empty() {
        faults.push(
            spec.route
                .fault("a route needs at least two points")
                .help("it starts at the first, facing the second"),
        );
    }
    faults.or_value(Some(points))
}

fn mount(specs: &[Placed<SensorSpec>], model: &Model) -> Result<Vec<MountedSensor>, Faults> {
    let places = &model.spec().mounts;
    let [roof, front] = [places.roof, places.front].map(|offsets| offsets.map(|offset| *offset).into());
    let mut faults = Faults::default();
    let mut mounted: Vec<MountedSensor> = Vec::new();
    for spec in specs {
        let Some(sensor) = faults.keep(SensorSpec::build(spec, &Mounts { roof, front })) else { continue };
        let name = sensor
            .name
            .as_ref()
            .map_or_else(|| default_name(sensor.usual_name, &mounted), |name| name.value.clone());
        faults.keep(check_name(&name, &spec.place));
        if mounted.iter().any(|other| other.name == name) {
            faults
                .push(spec.fault(format!("two sensors are named `{name}`")).help("give one another `name`"));
        }
        mounted.push(MountedSensor { name, sensor });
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
    let vehicles = mission.vehicles.iter().map(|plan| plan.name.as_str());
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

fn check_name(name: &str, place: &Place) -> Result<(), Fault> {
    let is_plain = name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    if is_plain && name.starts_with(|first: char| first.is_ascii_alphabetic()) && name.len() <= 64 {
        return Ok(());
    }
    Err(place
        .fault(format!("`{name}` cannot be part of a ROS name"))
        .help("use up to 64 letters, digits and underscores, starting with a letter"))
}
