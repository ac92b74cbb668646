//! Springs, stops and dampers. Every force is at the wheel, pushing it down and the chassis up.

use super::wheel::Wheel;
use crate::model::springs::gas;
use crate::spec::{DamperSpec, SuspensionSpec};

/// What a strut gives beyond the force that carries the vehicle at rest.
pub(super) fn strut(spec: &SuspensionSpec, wheel: &mut Wheel, step: f64) -> f64 {
    let ratio = *spec.motion_ratio;
    let compression = wheel.travel * ratio;
    let spring =
        *spec.spring_rate * compression + spec.air_spring.as_ref().map_or(0.0, |air| gas(air, compression));
    let past_end = compression - compression.clamp(-*spec.rebound_travel, *spec.bump_travel);
    let stop =
        if past_end == 0.0 { 0.0 } else { spec.stop.through_origin(past_end.abs()).copysign(past_end) };
    ratio
        * (spring
            + stop
            + damper(&spec.damper, wheel.travel_speed * ratio, &mut wheel.lagged_strut_speed, step))
}

/// On the left wheel; that on the right is its opposite.
pub(super) fn anti_roll(spec: &SuspensionSpec, left: &Wheel, right: &Wheel) -> f64 {
    spec.anti_roll.as_ref().map_or(0.0, |bar| {
        let twist = *bar.rate * (left.travel - right.travel)
            + *bar.damping * (left.travel_speed - right.travel_speed);
        twist * spec.motion_ratio.powi(2)
    })
}

fn damper(spec: &DamperSpec, speed: f64, lagged_speed: &mut f64, step: f64) -> f64 {
    let slow = spec.slow_extension.as_ref().map_or(0.0, |slow| {
        *lagged_speed += (speed - *lagged_speed) * step / (*slow.lag + step / 2.0).max(step);
        slow.curve.through_origin((-speed).min(-*lagged_speed).max(0.0))
    });
    if speed >= 0.0 {
        spec.compression.through_origin(speed)
    } else {
        -spec.extension.through_origin(-speed) - slow
    }
}
