//! The units on either side of a vehicle's driver: the localisation that informs it, and the actuator that obeys it.

use nalgebra::Vector2;
use scenario::{UnitMode, VehiclePlan};
use sensors::{LatestMessage, SignalChange, SignalQuantity, disturb_motion};
use vehicles::Controls;
use world::{Motion, Tick};

/// A unit that, simulated, passes on what it is given.
#[derive(Clone)]
pub(crate) struct PassThroughUnit<T> {
    mode: UnitMode,
    /// What the external unit has said since the last tick.
    pub answer: Option<T>,
    pub output: LatestMessage<T>,
}

impl<T: Copy> PassThroughUnit<T> {
    fn pass(&mut self, stimulus: Option<T>, now: Tick, disturb: fn(&mut T, SignalChange)) -> Option<T> {
        let message = match self.mode {
            UnitMode::Simulated => stimulus,
            UnitMode::External => self.answer.take(),
            UnitMode::Disabled => None,
        };
        self.output.pass(message, now, disturb)
    }
}

#[derive(Clone)]
pub(crate) struct LocalisationAndActuator {
    pub localisation: PassThroughUnit<Motion>,
    pub actuator: PassThroughUnit<Controls>,
    /// What the driver last asked of the actuator.
    pub demand: Controls,
    /// Where the localisation last put the vehicle, unless it has fallen silent.
    pub estimate: Option<Motion>,
    /// That of the last fix, for a driver that is guided by GNSS. `None` while there is no fix.
    pub position_error: Option<Vector2<f64>>,
}

impl LocalisationAndActuator {
    pub fn new(plan: &VehiclePlan, seed: u64) -> Self {
        fn unit<T: Copy>(mode: UnitMode, name: &str, plan: &VehiclePlan, seed: u64) -> PassThroughUnit<T> {
            PassThroughUnit {
                mode,
                answer: None,
                output: LatestMessage::new(seed, &format!("{}/{name}", plan.name), plan.command_timeout),
            }
        }
        Self {
            localisation: unit(plan.localisation, "localisation", plan, seed),
            actuator: unit(plan.actuator, "actuator", plan, seed),
            demand: Controls::PARKED,
            estimate: None,
            position_error: Some(Vector2::zeros()),
        }
    }

    pub fn localise(&mut self, truth: Motion, now: Tick) {
        let shifted = |error: Vector2<f64>| Motion {
            world_from_body: nalgebra::Translation3::from(error.push(0.0)) * truth.world_from_body,
            ..truth
        };
        let believed =
            self.position_error.map(|error| if error == Vector2::zeros() { truth } else { shifted(error) });
        self.estimate = self.localisation.pass(believed, now, disturb_motion);
    }

    /// An actuator that is told nothing holds the brakes.
    pub fn actuate(&mut self, demand: Controls, now: Tick) -> Controls {
        self.demand = demand;
        let disturb = |controls: &mut Controls, change: SignalChange| {
            controls.throttle = change(SignalQuantity::Throttle, controls.throttle);
            controls.brake = change(SignalQuantity::Brake, controls.brake);
            controls.steer = change(SignalQuantity::Steer, controls.steer);
            controls.pitch = change(SignalQuantity::Pitch, controls.pitch);
            controls.roll = change(SignalQuantity::Roll, controls.roll);
        };
        self.actuator.pass(Some(demand), now, disturb).unwrap_or(Controls::PARKED)
    }
}
