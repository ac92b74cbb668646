//! The terms of a mission, as its record states them.

use missions::{Driver, Mission, VehiclePlan};
use record::{Manifest, Task};

use crate::driver::BUILT_IN_DRIVER;

/// What a run of this mission is to be assessed on.
pub fn manifest(mission: &Mission) -> Manifest {
    Manifest {
        mission: mission.name.clone(),
        seed: mission.seed,
        origin: mission.world.frame,
        time_limit_s: mission.time_limit.seconds(),
        tasks: mission.vehicles.iter().map(task).collect(),
        zones: mission.world.zones.clone(),
        script: mission.script.clone(),
        criteria: mission.criteria.clone(),
        aids: mission.vehicles.iter().flat_map(aids).map(String::from).collect(),
        warnings: mission.warnings.iter().map(|warning| warning.message.clone()).collect(),
    }
}

pub(crate) fn task(plan: &VehiclePlan) -> Task {
    let model = plan.start.model();
    Task {
        vehicle: plan.name.clone(),
        route: plan.route.clone(),
        speed: plan.speed,
        reach: plan.reach,
        stability: model.half_track() / model.centre_of_mass().z,
    }
}

fn aids(plan: &VehiclePlan) -> impl Iterator<Item = &'static str> {
    aids_of(plan.driver).iter().copied().chain(plan.sensors.iter().filter_map(|mounted| mounted.sensor.aid))
}

/// The built-in driver steers by true state, with or without an odometry sensor.
pub(crate) fn aids_of(driver: Driver) -> &'static [&'static str] {
    if driver == Driver::Waypoint { &[BUILT_IN_DRIVER, "ideal_odometry"] } else { &[] }
}
