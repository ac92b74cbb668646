//! One run of a mission, tick by tick.

use std::collections::BTreeMap;

use missions::Mission;
use nalgebra::Isometry3;
use record::{Ending, Entry, Error, Event, Sink};
use vehicles::{Contact, Controls, Vehicle, resolve_contacts};
use world::{Motion, RouteProgress, Schedule, Tick, World};

use crate::Command;
use crate::digest::Digest;
use crate::driver::Driver;
use crate::incidents::Incidents;
use crate::sensing::{Reading, Sensing, SensorId};

/// How often true state is recorded, and so how finely a run is scored.
const STATE_SCHEDULE: Schedule = Schedule::hertz(50.0);

/// A mission under way, writing its record to `S`.
pub struct Simulation<'a, S> {
    mission: &'a Mission,
    /// The mission's, as the run has changed it.
    world: World,
    tick: Tick,
    vehicles: Vec<Vehicle>,
    drivers: Vec<Driver>,
    progress: Vec<RouteProgress>,
    /// The latest for each vehicle since the last step.
    commands: BTreeMap<usize, Command>,
    incidents: Incidents,
    /// Those of the present tick.
    events: Vec<Event>,
    sensing: Sensing<'a>,
    ending: Option<Ending>,
    digest: Digest,
    sink: S,
}

impl<'a, S: Sink> Simulation<'a, S> {
    /// The mission at tick 0, with its first measurements taken.
    pub fn new(mission: &'a Mission, sink: S) -> Result<Self, Error> {
        let plans = mission.vehicles.iter();
        let mut simulation = Self {
            mission,
            world: mission.world.clone(),
            tick: Tick(0),
            vehicles: plans.clone().map(|plan| plan.start.clone()).collect(),
            drivers: plans.clone().map(Driver::new).collect(),
            progress: plans.map(|plan| RouteProgress::new(&plan.route, plan.reach)).collect(),
            commands: BTreeMap::new(),
            incidents: Incidents::default(),
            events: Vec::new(),
            sensing: Sensing::new(mission),
            ending: None,
            digest: Digest::default(),
            sink,
        };
        simulation.change_world();
        simulation.run_sensors();
        simulation.record()?;
        Ok(simulation)
    }

    /// Advances by one tick. Call it until there is an [`Self::ending`].
    pub fn step(&mut self) -> Result<(), Error> {
        self.take_commands();
        let controls = self.run_drivers();
        self.move_vehicles(&controls);
        let contacts = resolve_contacts(&mut self.vehicles, &self.world, Tick::DURATION);
        if self.has_diverged() {
            return Ok(());
        }
        self.vehicles.iter_mut().for_each(|vehicle| vehicle.leave_ruts(&mut self.world));
        self.find_events(&contacts);
        self.world.environment.unix_time += Tick::DURATION;
        self.change_world();
        self.run_sensors();
        self.record()
    }

    fn take_commands(&mut self) {
        for (vehicle, command) in std::mem::take(&mut self.commands) {
            let aid = self.drivers[vehicle].obey(
                command,
                &self.mission.vehicles[vehicle],
                &self.vehicles[vehicle],
                self.tick,
            );
            let command = serde_json::to_value(command).expect("a command is plain data");
            self.events.push(Event::Command { vehicle, command });
            self.events.extend(aid.map(|name| Event::Aid { name: name.into() }));
        }
    }

    fn run_drivers(&mut self) -> Vec<Controls> {
        self.drivers
            .iter_mut()
            .zip(&self.vehicles)
            .map(|(driver, vehicle)| driver.controls(vehicle, &self.world, self.tick))
            .collect()
    }

    fn move_vehicles(&mut self, controls: &[Controls]) {
        for (vehicle, controls) in self.vehicles.iter_mut().zip(controls) {
            vehicle.step(*controls, &self.world, Tick::DURATION);
        }
        self.tick.0 += 1;
    }

    /// A state that is not finite is never patched up, measured or recorded.
    fn has_diverged(&mut self) -> bool {
        let diverged = self.motions().position(|motion| !motion.components().all(f64::is_finite));
        if let Some(vehicle) = diverged {
            let name = &self.mission.vehicles[vehicle].name;
            self.ending =
                Some(Ending::Invalid(format!("the model of `{name}` diverged; check its vehicle file")));
        }
        diverged.is_some()
    }

    fn find_events(&mut self, contacts: &[Contact]) {
        self.events.extend(self.incidents.collisions(contacts, self.mission, &self.world, self.tick));
        for (index, vehicle) in self.vehicles.iter().enumerate() {
            if let Some(loss) = Incidents::loss(index, vehicle, &self.world) {
                self.events.push(loss);
                self.ending = Some(Ending::VehicleLost);
            }
        }
        if self.tick >= self.mission.time_limit {
            self.ending.get_or_insert(Ending::TimeLimit);
        }
    }

    fn change_world(&mut self) {
        for event in self.mission.events.iter().filter(|event| event.at == self.tick) {
            let known = self.world.zones.len();
            event.edits.iter().for_each(|edit| edit.apply(&mut self.world));
            self.events.push(Event::Fired { name: event.name.clone() });
            self.events
                .extend(self.world.zones[known..].iter().map(|zone| Event::ZoneAdded { zone: zone.clone() }));
        }
    }

    fn run_sensors(&mut self) {
        self.sensing.step(self.tick, &self.vehicles, &mut self.world, &mut self.digest);
    }

    fn record(&mut self) -> Result<(), Error> {
        self.vehicles.iter().for_each(|vehicle| self.digest.add_motion(&vehicle.motion()));
        if STATE_SCHEDULE.is_due(self.tick) || self.ending.is_some() {
            self.record_states()?;
        }
        self.events.drain(..).try_for_each(|event| self.sink.write(self.tick, Entry::Event(event)))
    }

    /// Progress is counted on the very samples that are recorded, so the assessment finds the same end.
    fn record_states(&mut self) -> Result<(), Error> {
        for (vehicle, progress) in self.progress.iter_mut().enumerate() {
            let motion = self.vehicles[vehicle].motion();
            progress.advance(&self.mission.vehicles[vehicle].route, motion.position());
            self.sink.write(self.tick, Entry::State { vehicle, motion })?;
        }
        if self.progress.iter().all(RouteProgress::is_complete) && self.ending != Some(Ending::VehicleLost) {
            self.ending = Some(Ending::RoutesCompleted);
        }
        Ok(())
    }

    /// Gives a vehicle a command from the next step on.
    pub fn command(&mut self, vehicle: usize, command: Command) {
        self.commands.insert(vehicle, command);
    }

    /// Says whether anyone watches a sensor. One that is on demand measures only then; the run is the same either way.
    pub fn watch(&mut self, sensor: SensorId, is_watched: bool) {
        self.sensing.watch(sensor, is_watched, self.tick, &self.vehicles, &mut self.world);
    }

    /// Where a vehicle's odometry puts it, if it has any.
    pub fn odom_from_body(&self, vehicle: usize) -> Option<Isometry3<f64>> {
        self.sensing.odom_from_body(vehicle)
    }

    /// What the record is written to.
    pub fn sink(&mut self) -> &mut S {
        &mut self.sink
    }

    /// Ends the record, for the simulation's own [`Self::ending`] or for a reason from outside.
    pub fn finish(mut self, ending: Ending) -> Result<S, Error> {
        self.sink.write(self.tick, Entry::Event(Event::Ended { ending, digest: self.digest.to_hex() }))?;
        Ok(self.sink)
    }

    /// Why the mission is over, once it is.
    pub fn ending(&self) -> Option<&Ending> {
        self.ending.as_ref()
    }

    /// The world as it is now.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The mission's time.
    pub fn tick(&self) -> Tick {
        self.tick
    }

    /// The true motion of each vehicle.
    pub fn motions(&self) -> impl Iterator<Item = Motion> {
        self.vehicles.iter().map(Vehicle::motion)
    }

    /// What sensors have delivered at the present tick.
    pub fn readings(&self) -> &[Reading] {
        &self.sensing.readings
    }

    /// Roughly how much of the run is over, from 0 to 1: for a progress bar.
    pub fn share_done(&self) -> f64 {
        let shares = self.mission.vehicles.iter().zip(&self.progress).zip(self.motions()).map(
            |((plan, progress), motion)| {
                let next = progress.reached().min(plan.route.waypoints().len() - 1);
                (plan.route.stations()[next] - (plan.route.waypoints()[next] - motion.position()).norm())
                    / plan.route.length()
            },
        );
        shares.fold(1.0, f64::min).max(self.tick.seconds() / self.mission.time_limit.seconds())
    }

    /// Whether every vehicle that takes commands from outside has run out of them and stands still.
    pub fn is_waiting_for_commands(&self) -> bool {
        const STANDING: f64 = 0.01;
        let vehicles = self.mission.vehicles.iter().zip(&self.drivers).zip(self.motions());
        let mut commanded = vehicles.filter(|((plan, _), _)| plan.driver == missions::Driver::Ros);
        self.commands.is_empty()
            && commanded.all(|((_, driver), motion)| driver.is_idle() && motion.velocity.norm() < STANDING)
    }
}
