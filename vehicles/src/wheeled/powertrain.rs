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

#[derive(Clone, Debug, Default)]
pub(super) struct Powertrain {
    /// The index of the forward gear.
    gear: usize,
    time_to_next_shift: f64,
}

impl Powertrain {
    /// In the lowest gear that does not call for a shift at this wheel spin.
    pub fn cruising(spec: &PowertrainSpec, spin: f64) -> Self {
        let too_low =
            spec.gears.iter().take_while(|&&ratio| spin * *ratio * *spec.final_drive > *spec.shift_up);
        Self { gear: too_low.count().min(spec.gears.len() - 1), time_to_next_shift: 0.0 }
    }

    pub fn gear(&self) -> usize {
        self.gear
    }

    /// Shifts if it is time to, and gives the torque on all driven wheels together.
    pub fn step(&mut self, spec: &PowertrainSpec, controls: Controls, spin: f64, step: f64) -> f64 {
        self.time_to_next_shift -= step;
        if self.time_to_next_shift <= 0.0 {
            self.shift(spec, spin);
        }
        let [shut, open] = self.torque_range(spec, controls.gear, spin);
        let torque = shut + (open - shut) * controls.throttle;
        if controls.gear == Gear::Reverse { -torque } else { torque }
    }

    /// The torque at the wheels, the way that the gear drives, with the throttle shut and wide open.
    pub fn torque_range(&self, spec: &PowertrainSpec, gear: Gear, spin: f64) -> [f64; 2] {
        let (reduction, spin) = match gear {
            Gear::Drive => (*spec.gears[self.gear] * *spec.final_drive, spin),
            Gear::Reverse => (*spec.reverse * *spec.final_drive, -spin),
            Gear::Neutral => return [0.0; 2],
        };
        let speed = spin * reduction;
        let drag =
            spec.engine_braking.through_origin(speed.abs().min(spec.engine_braking.end())).copysign(-speed);
        let open = if speed > spec.full_throttle.end() { drag } else { spec.full_throttle.held(speed) };
        [drag * reduction, open * reduction]
    }

    fn shift(&mut self, spec: &PowertrainSpec, spin: f64) {
        let speed_in = |gear: usize| spin * *spec.gears[gear] * *spec.final_drive;
        if self.gear + 1 < spec.gears.len() && speed_in(self.gear) > *spec.shift_up {
            self.gear += 1;
        } else if self.gear > 0
            && speed_in(self.gear) < *spec.shift_down
            && speed_in(self.gear - 1) < HUNTING_MARGIN * *spec.shift_up
        {
            self.gear -= 1;
        } else {
            return;
        }
        self.time_to_next_shift = SHIFT_INTERVAL;
    }
}
