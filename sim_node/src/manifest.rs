//! The terms of a mission, as its record states them.

use missions::{Driver, Mission, VehiclePlan};
use record::{Manifest, Task};

use crate::driver::BUILT_IN_DRIVER;

/// What a run of this mission is to be assessed on.
pub fn manifest(mission: &Mission) -> Manifest {
    let task = |plan: &VehiclePlan| Task {
        vehicle: plan.name.clone(),
        route: Some(plan.route.clone()),
        stability: plan.start.model().half_track() / plan.start.model().centre_of_mass().z,
        speed: plan.speed,
        reach: plan.reach,
    };
    Manifest {
        mission: mission.name.clone(),
        seed: mission.seed,
        origin: mission.world.frame,
        time_limit_s: mission.time_limit.seconds(),
        tasks: mission.vehicles.iter().map(task).collect(),
        zones: mission.world.zones.clone(),
        script: Default::default(),
        criteria: Vec::new(),
        aids: mission.vehicles.iter().flat_map(aids).map(String::from).collect(),
        warnings: mission.warnings.iter().map(|warning| warning.message.clone()).collect(),
    }
}

/// The built-in driver steers by true state, with or without an odometry sensor.
fn aids(plan: &VehiclePlan) -> impl Iterator<Item = &'static str> {
    let of_driver = (plan.driver == Driver::Waypoint).then_some([BUILT_IN_DRIVER, "ideal_odometry"]);
    of_driver.into_iter().flatten().chain(plan.sensors.iter().filter_map(|mounted| mounted.sensor.aid))
}
