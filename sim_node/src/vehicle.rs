//! One vehicle during a run, with all its parts.

use std::borrow::{Borrow, BorrowMut};
use std::sync::Arc;

use agents::DriverInputs;
use record::Event;
use scenario::{Scenario, VehicleUnit};
use sensors::{InjectedFault, SensorReading, SensorSuite};
use tasks::{Orders, Trail};
use vehicles::{Controls, Vehicle};
use world::{Motion, Tick, World};

use crate::command_arbiter::CommandArbiter;
use crate::digest::hash_measurement;
use crate::gauges::GaugeKeeper;
use crate::stall::StallDetector;
use crate::units::LocalisationAndActuator;

#[derive(Clone)]
pub(crate) struct SimulatedVehicle {
    pub dynamics: Vehicle,
    pub sensors: SensorSuite,
    pub driver: CommandArbiter,
    pub units: LocalisationAndActuator,
    pub orders: Orders,
    pub trail: Trail,
    pub gauges: GaugeKeeper,
    pub stall: StallDetector,
    controls: Controls,
    /// These three are as the record last gave them.
    is_empty: bool,
    is_aloft: bool,
    ground_below: Option<f64>,
}

impl SimulatedVehicle {
    /// The scenario's vehicle of this index, at its start.
    pub fn new(scenario: &Scenario, index: usize) -> Self {
        let plan = &scenario.vehicles[index];
        Self {
            dynamics: plan.start.clone(),
            sensors: plan.start_sensors(index, scenario.seed),
            driver: CommandArbiter::new(plan, scenario.seed),
            units: LocalisationAndActuator::new(plan, scenario.seed),
            orders: Orders::new(&scenario.task(index)),
            trail: Trail::new(&plan.start.motion()),
            is_aloft: plan.start.is_aloft(),
            ground_below: None,
            gauges: GaugeKeeper::new(plan.energy, &plan.start),
            stall: StallDetector::default(),
            controls: Controls::PARKED,
            is_empty: false,
        }
    }

    /// One of the vehicles, and the trail of its leader if it has one.
    pub fn with_leader_trail(vehicles: &mut [Self], index: usize) -> (&mut Self, Option<&Trail>) {
        let Some(leader) =
            vehicles[index].orders.slot.as_ref().map(|slot| slot.leader).filter(|it| *it != index)
        else {
            return (&mut vehicles[index], None);
        };
        let [own, leader] = vehicles.get_disjoint_mut([index, leader]).expect("they are two of the vehicles");
        (own, Some(&leader.trail))
    }

    pub fn motion(&self) -> Motion {
        self.dynamics.motion()
    }

    /// Finds what the actuator makes of the driver's demand.
    pub fn choose_controls(&mut self, around: &DriverInputs) {
        let demand =
            self.driver.controls(&self.dynamics, &self.orders, around, self.units.estimate.is_none());
        let controls = self.units.actuate(demand, around.now);
        self.controls = if self.gauges.is_empty() { Controls::PARKED } else { controls };
    }

    /// Moves on by a tick, with the controls that were chosen.
    pub fn advance(&mut self, world: &World) {
        self.dynamics.step(self.controls, world, Tick::DURATION);
        self.gauges.follow(&self.dynamics);
        if let Some(vehicle) = self.dynamics.as_ground() {
            self.stall.follow(vehicle, self.controls);
        }
    }

    /// Gives the readings that arrive at this tick, and the hashes of the measurements that are part of the digest.
    pub fn sense(&mut self, tick: Tick, world: &World) -> (Vec<SensorReading>, Vec<u128>) {
        let (Self { sensors, dynamics, gauges, .. }, mut readings, mut hashes) =
            (self, Vec::new(), Vec::new());
        gauges.battery().into_iter().for_each(|battery| sensors.read_battery(battery));
        sensors.read_wheels(|| dynamics.wheel_odometry());
        sensors.step(tick, dynamics.motion(), world, &mut readings, |it| hash_measurement(it, &mut hashes));
        (readings, hashes)
    }

    /// An event, if its battery or its tank has just run out.
    pub fn running_empty(&mut self, index: usize) -> Option<Event> {
        let was_empty = std::mem::replace(&mut self.is_empty, self.gauges.is_empty());
        (self.is_empty && !was_empty).then_some(Event::RanEmpty { vehicle: index })
    }

    /// Replaces the fault in a unit, or with `None` mends it.
    pub fn inject(&mut self, unit: VehicleUnit, injection: Option<Arc<InjectedFault>>, now: Tick) {
        match unit {
            VehicleUnit::Sensor(sensor) => self.sensors.inject(sensor, injection, now),
            VehicleUnit::Localisation => self.units.localisation.output.flow.inject(injection, now),
            VehicleUnit::Driver => self.driver.inject(injection, now),
            VehicleUnit::Actuator => self.units.actuator.output.flow.inject(injection, now),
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
            && (self.orders.manoeuvre.is_some_and(|manoeuvre| manoeuvre.needs_ground())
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
