//! What can be asked of a simulation between its steps.

use std::sync::Arc;

use nalgebra::{Isometry3, Point2};
use record::{EndReason, Event, RecordEntry};
use scenario::Scenario;
use sensors::SensorReading;
use tasks::{Orders, Trail};
use vehicles::{Controls, Vehicle};
use world::{Motion, Tick, World};

use super::Simulation;

impl Simulation {
    /// What the present tick adds to the record.
    pub fn entries(&self) -> &[RecordEntry] {
        &self.output.entries
    }

    /// The last entry of a record, for the simulation's own [`Self::ending`] or for a reason from outside.
    pub fn last_entry(&self, ending: EndReason) -> RecordEntry {
        RecordEntry::Event(Event::Ended { ending, digest: self.digest() })
    }

    /// The hash of all true state and scheduled measurements so far.
    pub fn digest(&self) -> String {
        self.digest.to_hex()
    }

    /// Whether the mission's event of this index is still to come.
    pub fn can_fire(&self, event: usize) -> bool {
        self.script.is_to_come(event)
    }

    /// Whether an operator controls a vehicle.
    pub fn is_operated(&self, vehicle: usize) -> bool {
        self.vehicles[vehicle].driver.is_operated()
    }

    /// The track that a vehicle has left.
    pub fn trail(&self, vehicle: usize) -> &Trail {
        &self.vehicles[vehicle].trail
    }

    /// Where a vehicle's odometry puts it, if it has any, and how long ago that was so.
    pub fn odom_from_body(&self, vehicle: usize) -> Option<(Isometry3<f64>, Tick)> {
        self.vehicles[vehicle].sensors.odom_from_body(&self.output.readings)
    }

    /// How far a vehicle's `odom` frame has drifted, if it has odometry.
    pub fn odom_from_map(&self, vehicle: usize) -> Option<Isometry3<f64>> {
        self.vehicles[vehicle].sensors.odom_from_map()
    }

    /// What a vehicle's driver last asked of its actuator.
    pub fn demand(&self, vehicle: usize) -> Controls {
        self.vehicles[vehicle].units.demand
    }

    /// The true motion of one vehicle.
    pub fn motion(&self, vehicle: usize) -> Motion {
        self.vehicles[vehicle].motion()
    }

    /// A vehicle with its wheels, for drawing it.
    pub fn vehicle(&self, vehicle: usize) -> &Vehicle {
        &self.vehicles[vehicle].dynamics
    }

    /// The motion of an actor, if it is there.
    pub fn actor_motion(&self, actor: usize) -> Option<Motion> {
        self.actors[actor].motion(&self.world.ground)
    }

    /// Whether no command holds for a vehicle.
    pub fn is_uncommanded(&self, vehicle: usize) -> bool {
        self.vehicles[vehicle].driver.is_uncommanded()
    }

    /// Whether a vehicle follows a command that never expires.
    pub fn holds_wheel_command(&self, vehicle: usize) -> bool {
        self.vehicles[vehicle].driver.holds_wheel_command()
    }

    /// Why the mission is over, once it is.
    pub fn ending(&self) -> Option<&EndReason> {
        self.ending.as_ref()
    }

    /// What is being run.
    pub fn scenario(&self) -> &Arc<Scenario> {
        &self.scenario
    }

    /// The world as it is now.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// A copy of it, with the vehicles and actors where they are now.
    pub fn scene(&self) -> World {
        let mut world = self.world.clone();
        super::place_movers(&self.scenario, &self.vehicles, &self.actors, &mut world);
        world
    }

    /// The mission's time.
    pub fn tick(&self) -> Tick {
        self.tick
    }

    /// The true motion of each vehicle.
    pub fn motions(&self) -> impl Iterator<Item = Motion> {
        self.vehicles.iter().map(|vehicle| vehicle.motion())
    }

    /// What sensors have delivered at the present tick.
    pub fn readings(&self) -> &[SensorReading] {
        &self.output.readings
    }

    /// What has happened at the present tick: signals, phases and orders among it.
    pub fn events(&self) -> &[Event] {
        &self.output.events
    }

    /// The name of the phase that is under way.
    pub fn phase(&self) -> Option<&str> {
        self.scenario.phases.get(self.script.phases_ended()).map(|phase| phase.name.as_str())
    }

    /// The orders in force for a vehicle.
    pub fn orders(&self, vehicle: usize) -> &Orders {
        &self.vehicles[vehicle].orders
    }

    /// What a built-in driver of a vehicle is told, if its localisation is perfect.
    pub fn surroundings(&self, own: usize) -> agents::DriverInputs<'_> {
        let name = &self.scenario.vehicles[own].name;
        agents::DriverInputs {
            own,
            name,
            known_vehicles: &self.team.known_vehicles,
            leader_trail: self.vehicles[own].orders.slot.as_ref().map(|slot| self.trail(slot.leader)),
            world: &self.world,
            now: self.tick,
        }
    }

    /// The position and the yaw of a vehicle's slot in its formation, if it has one.
    pub fn slot_pose(&self, vehicle: usize) -> Option<(Point2<f64>, f64)> {
        let slot = self.vehicles[vehicle].orders.slot.as_ref()?;
        let trail = self.trail(slot.leader);
        let direction = trail.direction_at(trail.head() - slot.behind);
        Some((slot.position(trail), libm::atan2(direction.y, direction.x)))
    }

    /// Who drives a vehicle.
    pub fn driver(&self, vehicle: usize) -> scenario::DriverKind {
        self.vehicles[vehicle].driver.kind
    }

    /// Roughly how much of the run is over, from 0 to 1: for a progress bar.
    pub fn share_done(&self) -> f64 {
        let shares = self.vehicles.iter().filter_map(|vehicle| vehicle.orders.share_done());
        let share = match self.scenario.phases.len() {
            0 => shares.reduce(f64::min).unwrap_or_default(),
            count => self.script.phases_ended() as f64 / count as f64,
        };
        share.max(self.tick.seconds() / self.scenario.time_limit.seconds())
    }

    /// Whether a vehicle that the stack drives has a waypoint due, or a slot to keep.
    pub fn stack_has_work(&self) -> bool {
        let mut all_orders = self.vehicles.iter().map(|it| (&it.driver, &it.orders));
        all_orders.any(|(driver, orders)| {
            driver.kind == scenario::DriverKind::Ros
                && (orders.slot.is_some() || orders.next_waypoint().is_some())
        })
    }

    /// Whether a stack that is gone has now failed. Unless it is `in_lock_step`, its vehicles first come to rest.
    pub fn fails_without_stack(&self, in_lock_step: bool) -> bool {
        match self.vehicles.iter().any(|it| it.driver.kind == scenario::DriverKind::Ros) {
            true => self.stack_has_work() && (in_lock_step || self.is_waiting_for_commands()),
            false => self.scenario.vehicles.iter().any(|plan| plan.has_external_unit()),
        }
    }

    /// Whether the stack has vehicles to drive, and all of them have run out of commands and stand still.
    pub fn is_waiting_for_commands(&self) -> bool {
        const STANDING: f64 = 0.01;
        let vehicles = self.vehicles.iter().map(|it| (&it.driver, it.motion()));
        let mut commanded =
            vehicles.filter(|(driver, _)| driver.kind == scenario::DriverKind::Ros).peekable();
        self.pending.commands.is_empty()
            && commanded.peek().is_some()
            && commanded.all(|(driver, motion)| driver.is_uncommanded() && motion.velocity.norm() < STANDING)
    }
}
