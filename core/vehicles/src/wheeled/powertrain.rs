//! An engine rigidly geared to the wheels through an automatic gearbox.
//!
//! There is no clutch, torque converter or engine inertia: the engine gives its lowest tabulated
//! torque from standstill, and a shift takes no time.

use crate::spec::PowertrainSpec;
use crate::{Controls, Gear};

/// The least time between shifts, in seconds, so that a moment's wheelspin does not run up the gears.
const SHIFT_INTERVAL: f64 = 0.4;
/// A down-shift must leave the engine below this share of the up-shift speed, or the gearbox would hunt.
const HUNTING_MARGIN: f64 = 0.9;
/// The seconds by which torque lags the rising part of its curve, as an engine's charge of air does. With no lag,
/// torque that rose with speed would feed the wheels' shudder.
const CHARGE_LAG: f64 = 0.1;

#[derive(Clone, Debug, Default)]
pub(super) struct Powertrain {
    /// The index of the forward gear.
    gear: usize,
    time_to_next_shift: f64,
    lagged_spin: f64,
}

impl Powertrain {
    /// In the lowest gear that does not call for a shift at this wheel spin.
    pub fn cruising(spec: &PowertrainSpec, spin: f64) -> Self {
        let is_too_low = |ratio: f64| spec.shift_up.is_some_and(|up| spin * ratio * *spec.final_drive > *up);
        let too_low = spec.gears.iter().take_while(|ratio| is_too_low(***ratio));
        Self { gear: too_low.count().min(spec.gears.len() - 1), time_to_next_shift: 0.0, lagged_spin: spin }
    }

    pub fn gear(&self) -> usize {
        self.gear
    }

    /// The forward torque on all driven wheels together.
    pub fn torque(&self, spec: &PowertrainSpec, controls: Controls, spin: f64) -> f64 {
        let [shut, open] = self.torque_range(spec, controls.gear, spin);
        let torque = shut + (open - shut) * controls.throttle;
        if controls.gear == Gear::Reverse { -torque } else { torque }
    }

    /// The same with the throttle wide open, for any spin.
    #[inline]
    pub fn full_torque(&self, spec: &PowertrainSpec, gear: Gear) -> impl Fn(f64) -> f64 {
        let reduction = self.reduction(spec, gear);
        let (curve, (best_speed, best_torque)) = (&spec.full_throttle, spec.full_throttle.peak());
        let charge = match self.lagged_spin * reduction {
            speed if speed < best_speed => curve.held(speed) / best_torque,
            _ => 1.0,
        };
        move |spin| match spin * reduction {
            speed if speed > curve.end() => drag(spec, speed) * reduction,
            speed if speed > best_speed => charge * curve.held(speed) * reduction,
            _ => charge * best_torque * reduction,
        }
    }

    /// The torque at the wheels, the way that the gear drives, with the throttle shut and wide open.
    #[inline]
    pub fn torque_range(&self, spec: &PowertrainSpec, gear: Gear, spin: f64) -> [f64; 2] {
        let reduction = self.reduction(spec, gear);
        let open = self.full_torque(spec, gear)(spin);
        [drag(spec, spin * reduction) * reduction.abs(), if gear == Gear::Reverse { -open } else { open }]
    }

    /// The engine's speed per unit of the wheels' forward spin.
    fn reduction(&self, spec: &PowertrainSpec, gear: Gear) -> f64 {
        match gear {
            Gear::Drive => *spec.gears[self.gear] * *spec.final_drive,
            Gear::Reverse => -*spec.reverse * *spec.final_drive,
            Gear::Neutral => 0.0,
        }
    }

    /// Follows the wheels' spin for a step, and changes gear if it is time to.
    pub fn step(&mut self, spec: &PowertrainSpec, spin: f64, step: f64) {
        self.lagged_spin += (spin - self.lagged_spin) * step / (CHARGE_LAG + step / 2.0);
        self.time_to_next_shift -= step;
        let Some((up, down)) = spec.shift_up.zip(spec.shift_down).filter(|_| self.time_to_next_shift <= 0.0)
        else {
            return;
        };
        let speed_in = |gear: usize| spin * *spec.gears[gear] * *spec.final_drive;
        if self.gear + 1 < spec.gears.len() && speed_in(self.gear) > *up {
            self.gear += 1;
        } else if self.gear > 0
            && speed_in(self.gear) < *down
            && speed_in(self.gear - 1) < HUNTING_MARGIN * *up
        {
            self.gear -= 1;
        } else {
            return;
        }
        self.time_to_next_shift = SHIFT_INTERVAL;
    }
}

/// The engine's torque with the throttle shut.
fn drag(spec: &PowertrainSpec, speed: f64) -> f64 {
    spec.engine_braking.through_origin(speed.abs().min(spec.engine_braking.end())).copysign(-speed)
}
