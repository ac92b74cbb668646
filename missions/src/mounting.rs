//! The sensors on a vehicle, and their names.

use config::{InputError, InputErrors, Located, SourceLocation, did_you_mean};
use indexmap::IndexSet;
use robots::Robot;
use scenario::{FIXED_UNITS, Scenario, VehiclePlan};
use sensors::{DefaultMounts, MountedSensor, Sensor, SensorKind, SensorSpec};
use vehicles::VehicleModel;
use world::objects::ObjectClass;
use world::{Medium, World};

use crate::cache::{LoadCache, size_of_rays};
use crate::names::check_name;
use crate::spec::VehicleSpec;

/// A built-in driver knows only what its sensors give it.
pub(crate) fn check_can_sense(spec: &VehicleSpec, sensors: &[MountedSensor], errors: &mut InputErrors) {
    let has = |kinds: &[SensorKind]| {
        sensors
            .iter()
            .any(|MountedSensor { sensor, .. }| kinds.contains(&sensor.kind) && !sensor.is_on_demand)
    };
    let is_for_sonar =
        |classes: &[ObjectClass]| classes == [ObjectClass::Object] && has(&[SensorKind::ProfilingSonar]);
    if let Some(avoid) = spec
        .avoid
        .as_ref()
        .filter(|_| spec.avoidance().is_some() && !has(&[SensorKind::Lidar, SensorKind::LaserScanner]))
    {
        errors.push(
            avoid.error("it has no sensor to see obstacles with").help("add a `lidar` or an `obstacle_scan`"),
        );
    }
    if let Some(classes) = spec
        .report
        .as_ref()
        .filter(|classes| !classes.is_empty() && !has(&[SensorKind::Detector]) && !is_for_sonar(classes))
    {
        errors.push(
            classes
                .error("it has no sensor to name objects with")
                .help("add a `detector`; a `profiling_sonar` finds only the class `object`"),
        );
    }
}

/// The index of the sensor that `guided_by` names.
pub(crate) fn guiding_gnss(
    spec: &VehicleSpec,
    sensors: &[MountedSensor],
) -> Result<Option<usize>, InputError> {
    let Some(name) = &spec.guided_by else { return Ok(None) };
    let receivers = || {
        sensors.iter().enumerate().filter(|(_, it)| {
            it.sensor.kind == SensorKind::Gnss && !it.sensor.is_on_demand && !it.is_external
        })
    };
    let found = config::find_name(name, "GNSS receiver", receivers().map(|(_, it)| it.name.as_str()))
        .map_err(|error| error.or_at(&name.place))?;
    Ok(receivers().nth(found).map(|(index, _)| index))
}

/// The camera that a vehicle would have, were `camera` among its sensors.
pub fn default_camera(plan: &VehiclePlan) -> Sensor {
    SensorSpec::build(&preset("camera", &SourceLocation::default()), &mounts(&plan.start.model()))
        .expect("a preset's settings agree")
}

fn preset(name: &str, place: &SourceLocation) -> Located<SensorSpec> {
    let value = serde_json::from_value(serde_json::json!({ name: {} })).expect("it is a preset's name");
    Located { value, place: place.clone() }
}

fn mounts(model: &VehicleModel) -> DefaultMounts {
    let [roof, front] = model.mounts();
    DefaultMounts { roof, front }
}

/// The sensors that the mission lists, then any of those `needed` that the vehicle lacks, and then those of its URDF.
pub(crate) fn mount(
    vehicle: &Located<VehicleSpec>,
    needed: &[(SensorKind, &str)],
    robot: &mut Robot,
    cache: &LoadCache,
) -> Result<Vec<MountedSensor>, InputErrors> {
    let (mut errors, model) = (InputErrors::default(), &robot.model);
    let mut mounted: Vec<MountedSensor> = Vec::new();
    let stock = |(usual, name): &(SensorKind, &str)| (Some(*usual), preset(name, &vehicle.place));
    let has_supply = vehicle.battery.is_some() || vehicle.tank.is_some();
    let needed = needed.iter().chain(has_supply.then_some(&(SensorKind::Battery, "battery")));
    for (usual, spec) in vehicle.sensors.iter().map(|spec| (None, spec.clone())).chain(needed.map(stock)) {
        if usual.is_some_and(|kind| {
            mounted.iter().any(|other| other.sensor.kind == kind) || serves_preset(robot, kind)
        }) {
            continue;
        }
        let key = || Some(format!("{:?}", (&spec, model.mounts())));
        let build = || SensorSpec::build(&spec, &mounts(model));
        let Some(sensor) = errors.keep(cache.sensors.get_or_make(key, build, |_| size_of_rays(spec.rays())))
        else {
            continue;
        };
        if sensor.reads_wheels && model.medium() != Medium::Ground {
            errors.push(spec.error("a craft has no wheels to measure").help("use `odometry`"));
        }
        if sensor.kind == SensorKind::Battery && !has_supply {
            errors.push(
                spec.error("the vehicle has no battery to measure").help("give it a `battery` or a `tank`"),
            );
        }
        let name = sensor
            .name
            .as_ref()
            .map_or_else(|| default_name(sensor.kind, &mounted), |name| name.value.clone());
        errors.keep(check_name(&name, &spec.place));
        if FIXED_UNITS.iter().any(|(unit, _)| *unit == name) {
            errors.push(
                spec.error(format!("`{name}` is the name of another unit")).help("give it another `name`"),
            );
        } else if mounted.iter().any(|other| other.name == name) {
            errors
                .push(spec.error(format!("two sensors are named `{name}`")).help("give one another `name`"));
        }
        mounted.push(MountedSensor { name, sensor, is_external: false });
    }
    for (name, sensor) in std::mem::take(&mut robot.sensors) {
        match robot.description.as_mut().filter(|_| mounted.iter().any(|other| other.name == name)) {
            Some(description) => _ = description.sensors.shift_remove(&name),
            None => mounted.push(MountedSensor { name, sensor, is_external: false }),
        }
    }
    errors.or_value(Some(mounted))
}

/// Whether a sensor of a robot's URDF is of this kind, and is on the topic that the stack of a preset listens to.
fn serves_preset(robot: &Robot, kind: SensorKind) -> bool {
    let mut own = robot
        .description
        .iter()
        .flat_map(|it| &it.sensors)
        .filter(|(name, _)| robot.sensors[*name].kind == kind);
    own.any(|(_, names)| {
        names.topics.iter().any(|(_, topic)| ["/scan", "/points", "/imu/data"].contains(&topic.as_str()))
    })
}

/// `lidar`, then `lidar_2`, and so on.
fn default_name(kind: SensorKind, before: &[MountedSensor]) -> String {
    let usual = kind.default_name();
    match before.iter().filter(|other| other.sensor.kind == kind).count() {
        0 => usual.into(),
        count => format!("{usual}_{}", count + 1),
    }
}

/// What sensors are to leave out must be there, at the start or `later`.
pub(crate) fn check_named_objects(scenario: &Scenario, later: &World) -> Result<(), InputError> {
    let scenery = [&scenario.world, later].into_iter().flat_map(|world| world.scenery.all());
    let actors = scenario.actors.iter().map(|plan| plan.name.as_str());
    let vehicles = scenario.vehicles.iter().map(|plan| plan.name.as_str()).chain(actors);
    let known: IndexSet<&str> = vehicles.chain(scenery.filter_map(|object| object.name.as_deref())).collect();
    let sensors = scenario.vehicles.iter().flat_map(|plan| &plan.sensors);
    let unknown =
        sensors.flat_map(|mounted| &mounted.sensor.named_objects).find(|name| !known.contains(name.as_str()));
    unknown.map_or(Ok(()), |name| {
        let choices = did_you_mean(name, known.iter().copied().chain(["terrain"]));
        Err(name
            .error(format!("nothing is named `{}`", name.value))
            .help(choices + " (or a class, such as tree)"))
    })
}
