//! Restarting from a record that cannot be simulated again. Vehicles and actors are put where the record has them,
//! and its events are carried out. Then the simulation takes over.

use std::sync::Arc;

use agents::KnownVehicle;
use record::{Event, RecordEntry, events_in, recorded_motion};
use scenario::{Action, Scenario};
use vehicles::resolve_contacts;
use world::Tick;

use super::{STATE_SCHEDULE, Simulation};
use crate::actors::SimulatedActor;
use crate::view::SimulationView;

impl Simulation {
    /// Plays the `ticks` of [`record::by_tick`] up to `until`, and returns a simulation that goes on from there.
    /// Wheels, effectors and drivers start from estimates.
    ///
    /// `on_tick` sees each tick and says whether to go on. The record must pass [`Scenario::check_matches`].
    pub fn restart<E>(
        scenario: Arc<Scenario>,
        ticks: &mut impl Iterator<Item = (Tick, Vec<RecordEntry>)>,
        until: Tick,
        mut on_tick: impl FnMut(&Self) -> Result<bool, E>,
    ) -> Result<Self, E> {
        let mut simulation = Self::before_first_tick(scenario);
        simulation.play(&ticks.next().unwrap_or_default().1);
        while on_tick(&simulation)? && simulation.tick < until {
            let Some((_, entries)) = ticks.next() else { break };
            simulation.tick.0 += 1;
            simulation.world.advance(simulation.tick);
            simulation.play(&entries);
        }
        for index in 0..simulation.vehicles.len() {
            simulation.vehicles[index].dynamics.trim();
            simulation.pass_orders_to_driver(index);
        }
        simulation.actors.iter_mut().for_each(SimulatedActor::trim);
        Ok(simulation)
    }

    fn play(&mut self, entries: &[RecordEntry]) {
        self.output.entries.clear();
        // An operator's changes act before the step, as in a simulation.
        for event in events_in(entries).filter(|event| matches!(event, Event::Intervened { .. })) {
            _ = self.feed(event);
        }
        self.take_interventions();
        self.play_vehicles(entries);
        for entry in entries {
            if let RecordEntry::Actor { actor, motion } = entry {
                self.actors[*actor].play(*motion, &self.world);
                self.output.entries.push(entry.clone());
            }
        }
        events_in(entries).for_each(|event| self.play_event(event));
        self.watch_triggers();
        self.show_changed_actors();
        self.actors.iter_mut().for_each(|actor| actor.has_changed = false);
        self.run_sensors();
        self.inform_drivers();
        self.note_incidents();
        // Whatever was announced on the way is in the record already.
        self.output.events = events_in(entries).cloned().collect();
        self.record_events();
    }

    fn play_vehicles(&mut self, entries: &[RecordEntry]) {
        self.team.known_vehicles.clear();
        for (index, vehicle) in self.vehicles.iter_mut().map(|it| &mut it.dynamics).enumerate() {
            let motion = recorded_motion(entries, index)
                .unwrap_or_else(|| vehicle.motion().extrapolated(Tick::DURATION));
            vehicle.play(motion, &self.world);
            vehicle.leave_traces(&mut self.world);
            self.team.known_vehicles.push(KnownVehicle::of(vehicle).moving(motion));
        }
        // The last tick of a record that was cut short may lack some vehicles.
        if (0..self.vehicles.len()).all(|vehicle| recorded_motion(entries, vehicle).is_some()) {
            self.record_states();
        }
    }

    fn play_event(&mut self, event: &Event) {
        let scenario = self.scenario.clone();
        match event {
            Event::Ordered { vehicle, order } => self.order(*vehicle, order.clone()),
            Event::Reported { class, .. } => self.script.note_report(*class),
            Event::Gauges { vehicle, gauges } => self.vehicles[*vehicle].gauges.play(gauges),
            Event::Steered { actor, position, yaw } => self.actors[*actor].put(*position, *yaw),
            _ => self.script.play(event, &scenario),
        }
        // Orders have entries of their own, which say what they came to in that run.
        let is_order = |action: &Action| matches!(action, Action::Order(..) | Action::TakeRoute { .. });
        scenario
            .actions_at(event)
            .iter()
            .filter(|action| !is_order(action))
            .for_each(|action| self.act(action));
    }

    /// An event whose delay is running when the record stops must still take place after a restart.
    fn watch_triggers(&mut self) {
        let Self { scenario, tick, vehicles, actors, world, .. } = self;
        self.script.watch(&SimulationView { scenario, tick: *tick, vehicles, actors, ground: &world.ground });
    }

    /// A contact, a flight or a wind that goes on through a restart must not be taken for a new one.
    fn note_incidents(&mut self) {
        if STATE_SCHEDULE.is_due(self.tick) {
            let mut copies: Vec<_> = self.vehicles.iter().map(|vehicle| vehicle.dynamics.clone()).collect();
            self.find_incidents(&resolve_contacts(
                &mut copies,
                &self.moving_actors(),
                &self.world,
                Tick::DURATION,
            ));
            self.ending = None;
        }
        self.monitors.incidents.weather(&self.world);
    }
}
