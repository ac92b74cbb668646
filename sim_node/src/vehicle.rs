//! One vehicle during a run, with all its parts.

use std::borrow::{Borrow, BorrowMut};
use std::sync::Arc;

use agents::Surroundings;
use record::Event;
use scenario::{Mission, Unit};
use sensors::{Injection, SensorSuite};
use tasks::{Duty, Trail};
use vehicles::{Controls, Vehicle};
use world::{Motion, Tick, World};

use crate::driver::Driver;
use crate::units::Units;

#[derive(Clone)]
pub(crate) struct SimulatedVehicle {
    pub dynamics: Vehicle,
    pub sensors: SensorSuite,
    pub driver: Driver,
    pub units: Units,
    pub duty: Duty,
    pub trail: Trail,
    /// These two are as the record last gave them.
    is_aloft: bool,
    ground_below: Option<f64>,
}

impl SimulatedVehicle {
    /// The scenario's vehicle of this index, at its start.
    pub fn new(mission: &Mission, index: usize) -> Self {
        let plan = &mission.vehicles[index];
        Self {
            dynamics: plan.start.clone(),
            sensors: plan.start_sensors(index, mission.seed),
            driver: Driver::new(plan, mission.seed),
            units: Units::new(plan, mission.seed),
            duty: Duty::new(&mission.task(index)),
            trail: Trail::new(&plan.start.motion()),
            is_aloft: plan.start.is_aloft(),
            ground_below: None,
        }
    }

    /// One of the vehicles, and the trail of its leader if it has one.
    pub fn with_leader_trail(vehicles: &mut [Self], index: usize) -> (&mut Self, Option<&Trail>) {
        let Some(leader) =
            vehicles[index].duty.slot.as_ref().map(|slot| slot.leader).filter(|it| *it != index)
        else {
            return (&mut vehicles[index], None);
        };
        let [own, leader] = vehicles.get_disjoint_mut([index, leader]).expect("they are two of the vehicles");
        (own, Some(&leader.trail))
    }

    pub fn motion(&self) -> Motion {
        self.dynamics.motion()
    }

    /// The controls for the tick that starts now: what the actuator makes of the driver's demand.
    pub fn controls(&mut self, around: &Surroundings) -> Controls {
        let demand = self.driver.controls(&self.dynamics, &self.duty, around, self.units.estimate.is_none());
        self.units.actuate(demand, around.now)
    }

    /// Replaces the fault in a unit, or with `None` mends it.
    pub fn inject(&mut self, unit: Unit, injection: Option<Arc<Injection>>, now: Tick) {
        match unit {
            Unit::Sensor(sensor) => self.sensors.inject(sensor, injection, now),
            Unit::Localisation => self.units.localisation.output.flow.inject(injection, now),
            Unit::Driver => self.driver.inject(injection, now),
            Unit::Actuator => self.units.actuator.output.flow.inject(injection, now),
        }
    }

    pub fn touchdown_or_lift_off(&mut self, index: usize) -> Option<Event> {
        let was_aloft = std::mem::replace(&mut self.is_aloft, self.dynamics.is_aloft());
        let touchdown =
            self.dynamics.touchdown().map(|sink_rate| Event::TouchedDown { vehicle: index, sink_rate });
        touchdown.or((self.is_aloft && !was_aloft).then_some(Event::LiftedOff { vehicle: index }))
    }

    /// The record holds no terrain, so it must give the height of the ground that a craft is judged against.
    pub fn change_of_ground_below(&mut self, index: usize, world: &World) -> Option<Event> {
        /// In metres.
        const PRECISION: f64 = 0.1;
        let is_needed = self.dynamics.controls_height()
            && (self.duty.manoeuvre.is_some_and(|manoeuvre| manoeuvre.needs_ground())
                || world.zones.iter().any(|zone| zone.scope.has_heights()));
        let ground = is_needed.then(|| world.ground.at(self.motion().position())).flatten();
        let (height, known) = (ground.map(|ground| ground.height), self.ground_below);
        height.zip(known).map_or(height != known, |(height, known)| (height - known).abs() > PRECISION).then(
            || {
                self.ground_below = height;
                Event::GroundBelow { vehicle: index, height }
            },
        )
    }
}

/// Contacts are resolved on whatever holds a [`Vehicle`].
impl Borrow<Vehicle> for SimulatedVehicle {
    fn borrow(&self) -> &Vehicle {
        &self.dynamics
    }
}

impl BorrowMut<Vehicle> for SimulatedVehicle {
    fn borrow_mut(&mut self) -> &mut Vehicle {
        &mut self.dynamics
    }
}
