//! Springs, stops and dampers. Every force is at the wheel, pushing it down and the chassis up.

use super::power;
use super::wheel::Wheel;
use crate::spec::{AirSpringSpec, DamperSpec, SuspensionSpec};

/// Between isothermal (1.0) and adiabatic (1.4), as in Project Chrono's air spring.
const POLYTROPIC_INDEX: f64 = 1.3;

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

/// The greatest stiffness and damping that a wheel can meet, both along its travel.
pub(crate) fn hardest(spec: &SuspensionSpec) -> [f64; 2] {
    const NUDGE: f64 = 1e-4;
    let gas_rate = |air| (gas(air, *spec.bump_travel) - gas(air, *spec.bump_travel - NUDGE)) / NUDGE;
    let [bar_rate, bar_damping] = spec.anti_roll.as_ref().map_or([0.0; 2], |bar| [*bar.rate, *bar.damping]);
    let stiffness = *spec.spring_rate + spec.air_spring.as_ref().map_or(0.0, gas_rate) + spec.stop.steepest();
    let DamperSpec { compression, extension, slow_extension } = &spec.damper;
    // The lag lets no more than about half of the slow path's force follow a quick motion.
    let slow = slow_extension.as_ref().map_or(0.0, |slow| slow.curve.steepest() / 2.0);
    let damping = compression.steepest().max(extension.steepest() + slow);
    [stiffness + 2.0 * bar_rate, damping + 2.0 * bar_damping].map(|rate| rate * spec.motion_ratio.powi(2))
}

fn gas(spec: &AirSpringSpec, compression: f64) -> f64 {
    // The law has a pole at full compression, which the stops, being soft, do not rule out.
    const LEAST_VOLUME: f64 = 0.15;
    let volume = (1.0 - compression / *spec.length).max(LEAST_VOLUME);
    *spec.force * (power(volume, -POLYTROPIC_INDEX) - 1.0)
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
