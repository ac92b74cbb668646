//! The terms of a mission, as its record states them.

use missions::{Action, Driver, Grant, Mission, Mode, VehiclePlan};
use nalgebra::Point3;
use record::{Manifest, Order, Task};
use vehicles::spec::SteeringSpec;
use vehicles::{GroundVehicle, Vehicle};
use world::Manoeuvre;

/// What a run of this mission is to be assessed on.
pub fn manifest(mission: &Mission) -> Manifest {
    let under_test = (0..mission.vehicles.len()).filter(|vehicle| mission.is_under_test(*vehicle));
    Manifest {
        mission: mission.name.clone(),
        seed: mission.seed,
        origin: mission.world.frame,
        time_limit_s: mission.time_limit.seconds(),
        tasks: (0..mission.vehicles.len()).map(|vehicle| task(mission, vehicle)).collect(),
        zones: mission.world.zones.clone(),
        script: mission.script.clone(),
        criteria: mission.criteria.clone(),
        aids: under_test
            .flat_map(|vehicle| aids(mission, vehicle))
            .chain(grants(mission))
            .map(String::from)
            .collect(),
        void: (mission.needs_ros() && mission.ros.grants(Grant::Truth))
            .then(|| "the run is void: `ros.grant` lets the stack read true state and teleport".into()),
        warnings: mission.warnings.iter().map(|warning| warning.message.clone()).collect(),
        inputs: mission.inputs.clone(),
    }
}

pub(crate) fn task(mission: &Mission, vehicle: usize) -> Task {
    let plan = &mission.vehicles[vehicle];
    let model = plan.start.as_ground().map(GroundVehicle::model);
    Task {
        vehicle: plan.name.clone(),
        route: plan.route.clone(),
        speed: plan.speed,
        reach: plan.reach,
        stability: model.map_or(0.0, |model| model.half_track() / model.centre_of_mass().z),
        medium: plan.start.medium(),
        drifts: plan.start.as_craft().is_some_and(|craft| !craft.envelope().hovers()),
        body: bounds_with_wheels(&plan.start).map(Into::into),
        climb_rate: plan.start.as_craft().map(|craft| craft.envelope().climb_rate(plan.speed)),
        is_scripted: !mission.is_under_test(vehicle),
    }
}

pub(crate) fn bounds_with_wheels(vehicle: &Vehicle) -> [Point3<f64>; 2] {
    let body_from_world = vehicle.motion().world_from_body.inverse();
    let parts = vehicle.solids().into_iter().map(|(pose, solid)| solid.bounds(&(body_from_world * pose)));
    parts.fold(vehicle.body_bounds(), |[min, max], part| [min.inf(&part[0]), max.sup(&part[1])])
}

fn aids(mission: &Mission, vehicle: usize) -> impl Iterator<Item = &'static str> {
    let plan = &mission.vehicles[vehicle];
    let of_driver = (plan.driver == Driver::Waypoint).then(|| aids_of_built_in_driver(plan));
    let of_sensors = plan.sensors.iter().flat_map(|mounted| mounted.sensor.aids.iter().copied());
    let of_sensors =
        of_sensors.filter(|aid| !(mission.ros.is_planar && *aid == sensors::IDEAL_HEIGHT_AND_TILT));
    let follows_fire =
        |action: &Action| matches!(action, Action::Order(_, Order::Manoeuvre(Manoeuvre::FollowFire { .. })));
    let fire_front = mission.actions().any(follows_fire).then_some("fire_front");
    of_driver.into_iter().flatten().chain(of_sensors).chain(fire_front)
}

/// With simulated localisation it steers by true state, with or without an odometry sensor.
pub(crate) fn aids_of_built_in_driver(plan: &VehiclePlan) -> impl Iterator<Item = &'static str> + use<> {
    ["built_in_driver"].into_iter().chain((plan.localisation == Mode::Simulated).then_some("ideal_odometry"))
}

/// What a stack is helped by when it commands a twist, if the vehicle follows that by its true state.
pub(crate) fn aid_of_twist(plan: &VehiclePlan) -> Option<&'static str> {
    match plan.start.as_ground().map(|vehicle| &vehicle.model().spec().steering) {
        Some(SteeringSpec::Linkage(_)) => None,
        Some(SteeringSpec::Skid(_)) => Some("ideal_yaw_rate_control"),
        None => Some("ideal_autopilot"),
    }
}

fn grants(mission: &Mission) -> impl Iterator<Item = &'static str> {
    let granted = mission.ros.grants.iter().map(|grant| match grant {
        Grant::LeaderPose => "leader_pose",
        Grant::Map => "prior_map",
        Grant::AllVehicles => "all_vehicles",
        Grant::Reset => "reset",
        Grant::Truth => "true_state",
    });
    let settings =
        [(mission.ros.lock_step.is_some(), "lock_step"), (mission.ros.is_planar, "planar_odometry")];
    let set = settings.into_iter().filter_map(|(is_set, name)| is_set.then_some(name));
    granted.chain(set).filter(|_| mission.needs_ros())
}
