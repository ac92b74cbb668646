//! The units on either side of a vehicle's driver: the localisation that informs it, and the actuator that obeys it.

use scenario::{Mode, VehiclePlan};
use sensors::{Change, Held, Quantity, disturb_motion};
use vehicles::Controls;
use world::{Motion, Tick};

/// A unit that, simulated, passes on what it is given.
#[derive(Clone)]
pub(crate) struct Unit<T> {
    mode: Mode,
    /// What the external unit has said since the last tick.
    pub answer: Option<T>,
    pub output: Held<T>,
}

impl<T: Copy> Unit<T> {
    fn pass(&mut self, stimulus: T, now: Tick, disturb: fn(&mut T, Change)) -> Option<T> {
        let message = match self.mode {
            Mode::Simulated => Some(stimulus),
            Mode::External => self.answer.take(),
            Mode::Disabled => None,
        };
        self.output.pass(message, now, disturb)
    }
}

#[derive(Clone)]
pub(crate) struct Units {
    pub localisation: Unit<Motion>,
    pub actuator: Unit<Controls>,
    /// What the driver last asked of the actuator.
    pub demand: Controls,
    /// Where the localisation last put the vehicle, unless it has fallen silent.
    pub estimate: Option<Motion>,
}

impl Units {
    pub fn new(plan: &VehiclePlan, seed: u64) -> Self {
        fn unit<T: Copy>(mode: Mode, name: &str, plan: &VehiclePlan, seed: u64) -> Unit<T> {
            Unit {
                mode,
                answer: None,
                output: Held::new(seed, &format!("{}/{name}", plan.name), plan.command_timeout),
            }
        }
        Self {
            localisation: unit(plan.localisation, "localisation", plan, seed),
            actuator: unit(plan.actuator, "actuator", plan, seed),
            demand: Controls::PARKED,
            estimate: None,
        }
    }

    pub fn localise(&mut self, truth: Motion, now: Tick) {
        self.estimate = self.localisation.pass(truth, now, disturb_motion);
    }

    /// An actuator that is told nothing holds the brakes.
    pub fn actuate(&mut self, demand: Controls, now: Tick) -> Controls {
        self.demand = demand;
        let disturb = |controls: &mut Controls, change: Change| {
            controls.throttle = change(Quantity::Throttle, controls.throttle);
            controls.brake = change(Quantity::Brake, controls.brake);
            controls.steer = change(Quantity::Steer, controls.steer);
            controls.pitch = change(Quantity::Pitch, controls.pitch);
            controls.roll = change(Quantity::Roll, controls.roll);
        };
        self.actuator.pass(demand, now, disturb).unwrap_or(Controls::PARKED)
    }
}
