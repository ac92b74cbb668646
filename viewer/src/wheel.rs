//! Driving a vehicle of a live run by the keys.

use missions::VehiclePlan;
use sim_node::{Intervention, Request};

use crate::say;

/// Of the tightest turn that a vehicle can make.
const LOCK_SHARE: f64 = 0.7;
/// In m/s², so that a key cannot overturn it on level ground.
const MOST_SIDEWAYS: f64 = 2.5;

/// Each of `ahead` and `left` is -1, 0 or 1. It goes at the mission's speed, and backs at half of that.
pub fn drive(plan: &VehiclePlan, present_speed: f64, [ahead, left]: [f64; 2]) {
    let speed = plan.speed * ahead.max(-0.5);
    let tightest =
        LOCK_SHARE * plan.start.model().max_yaw_rate(present_speed.abs().max(speed.abs().min(1.0)));
    let turn_rate =
        left * tightest.min(MOST_SIDEWAYS / present_speed.abs()) * if ahead < 0.0 { -1.0 } else { 1.0 };
    say(&Request::Intervene(Intervention::Drive { vehicle: plan.name.clone(), speed, turn_rate }));
}

pub fn give_back(plan: &VehiclePlan) {
    say(&Request::Intervene(Intervention::Release { vehicle: plan.name.clone() }));
}
