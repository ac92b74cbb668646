//! One run of a scenario, tick by tick.

mod actions;
mod field_drive;
mod inputs;
pub(crate) mod latest_outputs;
mod perception;
mod queries;
mod restart;

use std::borrow::Cow;
use std::sync::Arc;

use agents::{DriverInputs, KnownVehicle, ObjectReporter};
use rayon::prelude::*;
use record::{EndReason, Event, RecordEntry};
use scenario::Scenario;
use sensors::SensorReading;
use vehicles::{Contact, MovingObject, resolve_contacts};
use world::{Schedule, Tick, World};

use self::inputs::PendingInputs;
use crate::actors::SimulatedActor;
use crate::clearance::ClearanceMonitor;
use crate::digest::Digest;
use crate::end_detector::EndDetector;
use crate::incidents::IncidentDetector;
use crate::script::ScriptState;
use crate::sightings::{self, SightingMonitor};
use crate::units::LocalisationAndActuator;
use crate::vehicle::SimulatedVehicle;

/// How often true state is recorded, and so how finely a run is scored. Sensors see actors move as often.
const STATE_SCHEDULE: Schedule = Schedule::hertz(50.0);
const CLEARANCE_SCHEDULE: Schedule = Schedule::hertz(25.0);
const GAUGE_SCHEDULE: Schedule = Schedule::hertz(5.0);
const FIRE_INTERVAL: Tick = Tick(120 * Tick::PER_SECOND);
const SIGHT_RATE: f64 = 5.0;
const SIGHT_SCHEDULE: Schedule = Schedule::hertz(SIGHT_RATE);
/// Fewer are stepped in less time than it takes to hand them to another thread.
const VEHICLES_PER_THREAD: usize = 2;

/// The state of one run. A clone goes on independently, and shares the scenario and the unchanged parts of the world.
#[derive(Clone)]
pub struct Simulation {
    scenario: Arc<Scenario>,
    tick: Tick,
    /// The scenario's, as the run has changed it.
    world: World,
    vehicles: Vec<SimulatedVehicle>,
    actors: Vec<SimulatedActor>,
    team: TeamKnowledge,
    script: ScriptState,
    finish: EndDetector,
    monitors: Monitors,
    pending: PendingInputs,
    output: TickOutput,
    ending: Option<EndReason>,
    digest: Digest,
}

/// What all the built-in drivers know.
#[derive(Clone, Default)]
struct TeamKnowledge {
    /// The vehicles at the end of the last tick.
    known_vehicles: Vec<KnownVehicle>,
    object_reporter: ObjectReporter,
}

/// What finds the events that scoring cannot tell from the recorded motion alone.
#[derive(Clone, Default)]
struct Monitors {
    incidents: IncidentDetector,
    clearances: ClearanceMonitor,
    sightings: SightingMonitor,
}

/// What the present tick has produced.
#[derive(Clone, Default)]
struct TickOutput {
    events: Vec<Event>,
    readings: Vec<SensorReading>,
    /// The events again, and any states, in the order of the record.
    entries: Vec<RecordEntry>,
}

impl Simulation {
    /// The scenario at tick 0, with its first measurements taken.
    pub fn new(scenario: Arc<Scenario>) -> Self {
        let mut simulation = Self::before_first_tick(scenario);
        simulation.conclude_tick();
        simulation
    }

    /// Advances by one tick. Call it until there is an [`Self::ending`].
    pub fn step(&mut self) {
        self.output.events.clear();
        self.output.entries.clear();
        self.take_commands();
        self.take_interventions();
        self.drive_vehicles();
        self.tick.0 += 1;
        self.move_actors();
        let actors = self.moving_actors();
        let contacts = resolve_contacts(&mut self.vehicles, &actors, &self.world, Tick::DURATION);
        if self.has_diverged() {
            return;
        }
        self.vehicles.iter_mut().for_each(|vehicle| vehicle.dynamics.leave_traces(&mut self.world));
        self.find_incidents(&contacts);
        self.world.advance(self.tick);
        self.conclude_tick();
    }

    fn conclude_tick(&mut self) {
        self.team.known_vehicles.clear();
        self.team
            .known_vehicles
            .extend(self.vehicles.iter().map(|vehicle| KnownVehicle::of(&vehicle.dynamics)));
        self.record_states_and_run_script();
        self.record_actors();
        self.run_sensors();
        self.run_monitors();
        self.inform_drivers();
        self.record_gauges();
        self.record_events();
    }

    fn record_states_and_run_script(&mut self) {
        let is_sampled = STATE_SCHEDULE.is_due(self.tick) || self.ending.is_some();
        if is_sampled {
            self.record_states();
        }
        self.run_script();
        if !is_sampled && self.ending.is_some() {
            self.record_states();
        }
    }

    fn before_first_tick(scenario: Arc<Scenario>) -> Self {
        let actors = scenario.actors.iter().enumerate();
        let mut simulation = Self {
            tick: Tick(0),
            world: scenario.world.clone(),
            vehicles: (0..scenario.vehicles.len())
                .map(|index| SimulatedVehicle::new(&scenario, index))
                .collect(),
            actors: actors.map(|(index, plan)| SimulatedActor::new(plan, scenario.actor_id(index))).collect(),
            team: TeamKnowledge::default(),
            script: ScriptState::new(&scenario),
            finish: EndDetector::new(&scenario),
            monitors: Monitors::default(),
            pending: PendingInputs::default(),
            output: TickOutput::default(),
            ending: None,
            digest: Digest::default(),
            scenario,
        };
        (0..simulation.vehicles.len()).for_each(|vehicle| simulation.pass_orders_to_driver(vehicle));
        simulation
    }

    /// Drivers know the others as they were at the end of the last tick, so the order of the vehicles plays no part.
    fn drive_vehicles(&mut self) {
        for (own, plan) in self.scenario.vehicles.iter().enumerate() {
            let (vehicle, leader_trail) = SimulatedVehicle::with_leader_trail(&mut self.vehicles, own);
            let known_vehicles = &believed(&self.team.known_vehicles, own, &vehicle.units);
            let around = DriverInputs {
                own,
                name: &plan.name,
                known_vehicles,
                leader_trail,
                world: &self.world,
                now: self.tick,
            };
            vehicle.choose_controls(&around);
        }
        let world = &self.world;
        if self.vehicles.len() < 2 * VEHICLES_PER_THREAD {
            self.vehicles.iter_mut().for_each(|vehicle| vehicle.advance(world));
        } else {
            self.vehicles
                .par_iter_mut()
                .with_min_len(VEHICLES_PER_THREAD)
                .for_each(|vehicle| vehicle.advance(world));
        }
    }

    fn move_actors(&mut self) {
        let is_sampled = STATE_SCHEDULE.is_due(self.tick);
        self.actors.iter_mut().for_each(|actor| actor.advance(&self.world, is_sampled));
    }

    fn moving_actors(&self) -> Vec<MovingObject> {
        self.actors.iter().filter_map(|actor| actor.moving_object(&self.world.ground)).collect()
    }

    /// A state that is not finite is never patched up, measured or recorded.
    fn has_diverged(&mut self) -> bool {
        let diverged = self.motions().position(|motion| !motion.components().all(f64::is_finite));
        if let Some(vehicle) = diverged {
            let name = &self.scenario.vehicles[vehicle].name;
            self.ending =
                Some(EndReason::Invalid(format!("the model of `{name}` diverged; check its vehicle file")));
        }
        diverged.is_some()
    }

    fn find_incidents(&mut self, contacts: &[Contact]) {
        let events = &mut self.output.events;
        events.extend(self.monitors.incidents.collisions(contacts, &self.scenario, &self.world, self.tick));
        for (index, vehicle) in self.vehicles.iter_mut().enumerate() {
            events.extend(vehicle.touchdown_or_lift_off(index));
            events.extend(vehicle.running_empty(index));
            if vehicle.gauges.is_empty() && vehicle.motion().is_at_rest() && !vehicle.dynamics.is_aloft() {
                self.ending = Some(EndReason::VehicleLost);
            }
            if let Some(stuck) = vehicle.dynamics.as_ground().filter(|_| vehicle.stall.take_news()) {
                let obstacle = self
                    .monitors
                    .incidents
                    .touched_by(index, self.tick)
                    .map(|it| self.scenario.name_of(it, &self.world));
                events.push(Event::Stuck {
                    vehicle: index,
                    cause: stuck.cause_of_standstill(&self.world, obstacle.as_deref()),
                });
            }
            if let Some(loss) = IncidentDetector::loss(index, &vehicle.dynamics, &self.world) {
                events.push(loss);
                self.ending = Some(EndReason::VehicleLost);
            }
        }
        if self.tick >= self.scenario.time_limit {
            self.ending.get_or_insert(EndReason::TimeLimit);
        }
    }

    /// Progress and trails are kept on the very samples that are recorded, so the assessment finds the same.
    fn record_states(&mut self) {
        let TickOutput { events, entries, .. } = &mut self.output;
        let vehicles = self.vehicles.iter_mut().enumerate();
        let changes: Vec<_> =
            vehicles.filter_map(|(index, it)| it.change_of_ground_below(index, &self.world)).collect();
        entries.extend(changes.iter().cloned().map(RecordEntry::Event));
        events.splice(..0, changes);
        for (index, (vehicle, KnownVehicle { motion, .. })) in
            self.vehicles.iter_mut().zip(&self.team.known_vehicles).enumerate()
        {
            vehicle.orders.advance(motion.point());
            vehicle.trail.extend(motion);
            entries.push(RecordEntry::State { vehicle: index, motion: *motion });
        }
    }

    fn record_actors(&mut self) {
        self.show_changed_actors();
        for (index, actor) in self.actors.iter_mut().enumerate() {
            if std::mem::take(&mut actor.has_changed)
                && let Some(motion) = actor.motion(&self.world.ground)
            {
                self.digest.add_motion(&motion);
                self.output.entries.push(RecordEntry::Actor { actor: index, motion });
            }
        }
    }

    fn show_changed_actors(&mut self) {
        if self.actors.iter().any(|actor| actor.has_changed) {
            self.actors.iter_mut().for_each(|actor| actor.shown = actor.object(&self.world.ground));
            self.update_movers();
        }
    }

    /// Puts the vehicles and the actors into the world, for sensors to see.
    fn update_movers(&mut self) {
        place_movers(&self.scenario, &self.vehicles, &self.actors, &mut self.world);
    }

    fn run_sensors(&mut self) {
        let due = self.vehicles.iter().filter(|vehicle| vehicle.sensors.is_due(self.tick)).count();
        if due > 0 {
            self.update_movers();
        }
        let Self { tick, world, vehicles, output: TickOutput { readings, .. }, digest, .. } = self;
        readings.clear();
        let sense = |vehicle: &mut SimulatedVehicle| vehicle.sense(*tick, world);
        let take = |(own, hashes): (Vec<SensorReading>, Vec<u128>)| {
            readings.extend(own);
            digest.add_hashes(&hashes);
        };
        if due > 1 {
            vehicles.par_iter_mut().map(sense).collect::<Vec<_>>().into_iter().for_each(take);
        } else {
            vehicles.iter_mut().map(sense).for_each(take);
        }
    }

    fn run_monitors(&mut self) {
        let Self {
            scenario, vehicles, actors, world, monitors, output: TickOutput { events, .. }, tick, ..
        } = self;
        if CLEARANCE_SCHEDULE.is_due(*tick) || self.ending.is_some() {
            let actors = actors.iter().map(|actor| actor.motion(&world.ground));
            events.extend(monitors.clearances.measure(*tick, scenario, vehicles, actors, world));
        }
        let observers_look = SIGHT_SCHEDULE.is_due(*tick);
        let is_any_seeing = || vehicles.iter().any(|vehicle| vehicle.sensors.seeing().next().is_some());
        if !actors.is_empty() && (observers_look || is_any_seeing()) {
            place_movers(scenario, vehicles, actors, world);
            events.extend(monitors.sightings.note(*tick, scenario, vehicles, world));
            if observers_look {
                sightings::exposures(scenario, world, 1.0 / SIGHT_RATE, events);
            }
        }
        events.extend(monitors.incidents.weather(world));
        if let Some(fire) = world.fire.as_ref().filter(|_| tick.0.is_multiple_of(FIRE_INTERVAL.0)) {
            events.push(Event::Burning { front: fire.front().map(Into::into).collect() });
        }
    }

    /// They come before the events of their tick, and so count for a phase that ends in it.
    fn record_gauges(&mut self) {
        let is_of_phase =
            |event: &Event| matches!(event, Event::PhaseBegan { .. } | Event::PhaseEnded { .. });
        if GAUGE_SCHEDULE.is_due(self.tick)
            || self.ending.is_some()
            || self.output.events.iter().any(is_of_phase)
        {
            for (vehicle, SimulatedVehicle { gauges, dynamics, .. }) in self.vehicles.iter_mut().enumerate() {
                self.output.entries.extend(
                    gauges.read(dynamics).map(|gauges| RecordEntry::Event(Event::Gauges { vehicle, gauges })),
                );
            }
        }
    }

    fn record_events(&mut self) {
        self.team.known_vehicles.iter().for_each(|known| self.digest.add_motion(&known.motion));
        let rest = self.output.events.iter().filter(|event| !event.precedes_states());
        self.output.entries.extend(rest.cloned().map(RecordEntry::Event));
    }
}

fn place_movers(
    scenario: &Scenario,
    vehicles: &[SimulatedVehicle],
    actors: &[SimulatedActor],
    world: &mut World,
) {
    let actors = actors.iter().filter_map(|actor| actor.shown.clone());
    scenario.place_movers(vehicles.iter().map(|vehicle| &vehicle.dynamics), actors, world);
}

/// The vehicles, with a driver's own where its localisation puts it.
fn believed<'m>(
    known_vehicles: &'m [KnownVehicle],
    own: usize,
    units: &LocalisationAndActuator,
) -> Cow<'m, [KnownVehicle]> {
    let mut known_vehicles = Cow::Borrowed(known_vehicles);
    if let Some(estimate) = units.estimate.filter(|estimate| *estimate != known_vehicles[own].motion) {
        known_vehicles.to_mut()[own] = known_vehicles[own].moving(estimate);
    }
    known_vehicles
}
