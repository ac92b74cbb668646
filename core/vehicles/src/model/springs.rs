//! The forces and the stiffness that follow from a suspension's and a tyre's figures.

use crate::spec::{AirSpringSpec, DamperSpec, SuspensionSpec};

/// Between isothermal (1.0) and adiabatic (1.4), as in Project Chrono's air spring.
const POLYTROPIC_INDEX: f64 = 1.3;

/// The greatest stiffness and damping that a wheel can meet, both along its travel.
pub(crate) fn hardest_strut(spec: &SuspensionSpec) -> [f64; 2] {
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

pub(crate) fn gas(spec: &AirSpringSpec, compression: f64) -> f64 {
    // The law has a pole at full compression, which the stops, being soft, do not rule out.
    const LEAST_VOLUME: f64 = 0.15;
    let volume = (1.0 - compression / *spec.length).max(LEAST_VOLUME);
    *spec.force * (power(volume, -POLYTROPIC_INDEX) - 1.0)
}

/// The carcass's damping over its stiffness, in seconds: enough to still a wheel's shudder.
pub(crate) const CARCASS_DAMPING_TIME: f64 = 0.004;

/// Cheaper than `libm::pow`, which labours over the last bit.
pub(crate) fn power(base: f64, exponent: f64) -> f64 {
    libm::exp(exponent * libm::log(base))
}
