//! From numbers between -1 and 1 to a twist.

use config::InputError;
use scenario::{Scenario, VehiclePlan};
use vehicles::Twist;

const NAMES: [&str; 4] = ["speed", "yaw rate", "climb rate", "sideways speed"];
/// In m/s and in rad/s, as for any command of a stack.
const FASTEST: f64 = 100.0;

fn size(plan: &VehiclePlan) -> usize {
    if plan.start.controls_height() { 4 } else { 2 }
}

/// The highest speed that the mission asks for, and the rates that the vehicle has at that speed.
pub(crate) fn usual_scale(scenario: &Scenario, vehicle: usize) -> Vec<f64> {
    let plan = &scenario.vehicles[vehicle];
    let catch_up = if scenario.is_follower(vehicle) { plan.driver_settings.catch_up } else { 1.0 };
    let speed = scenario.highest_speed(vehicle) * catch_up;
    let scale =
        [speed, plan.start.max_yaw_rate(speed), plan.start.max_climb_rate(speed).unwrap_or(0.0), speed];
    scale[..size(plan)].iter().map(|rate| rate.min(FASTEST)).collect()
}

pub(crate) fn check_scale(scale: Option<&[f64]>, plan: &VehiclePlan) -> Result<(), InputError> {
    match scale
        .is_none_or(|it| it.len() == size(plan) && it.iter().all(|rate| (0.0..=FASTEST).contains(rate)))
    {
        true => Ok(()),
        false => Err(InputError::new(format!("this `action_scale` does not fit `{}`", plan.name))
            .help(format!("give these, each from 0 to {FASTEST}: {}", NAMES[..size(plan)].join(", ")))),
    }
}

/// The action must be finite. What is beyond 1 counts as 1.
pub(crate) fn twist(action: &[f64], scale: &[f64]) -> Twist {
    let [speed, yaw_rate, climb, sideways] = std::array::from_fn(|index| {
        scale.get(index).map_or(0.0, |scale| scale * action[index].clamp(-1.0, 1.0))
    });
    Twist { speed, yaw_rate, climb, sideways, steering_angle: None }
}
