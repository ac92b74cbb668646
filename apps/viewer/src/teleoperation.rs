//! Driving a vehicle of a live run by the keys.

use playback::OperatorRequest;
use scenario::{Intervention, VehiclePlan};

use crate::say;

/// Of the tightest turn and the fastest climb that a vehicle can make.
const LOCK_SHARE: f64 = 0.7;
/// In m/s², so that a key cannot overturn it on level ground.
const MOST_SIDEWAYS: f64 = 2.5;

/// Each of `ahead`, `left` and `up` is -1, 0 or 1. It goes at the mission's speed, and backs at half of that.
pub fn drive(plan: &VehiclePlan, present_speed: f64, [ahead, left, up]: [f64; 3]) {
    let speed = plan.speed * ahead.max(-0.5);
    let tightest = LOCK_SHARE * plan.start.max_yaw_rate(present_speed.abs().max(speed.abs().min(1.0)));
    let turn_rate =
        left * tightest.min(MOST_SIDEWAYS / present_speed.abs()) * if ahead < 0.0 { -1.0 } else { 1.0 };
    let climb = LOCK_SHARE * up * plan.start.max_climb_rate(plan.speed).unwrap_or(0.0);
    say(&OperatorRequest::Intervene(Intervention::Drive {
        vehicle: plan.name.clone(),
        speed,
        turn_rate,
        climb,
    }));
}

pub fn give_back(plan: &VehiclePlan) {
    say(&OperatorRequest::Intervene(Intervention::Release { vehicle: plan.name.clone() }));
}
