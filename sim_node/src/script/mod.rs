//! Which phase a mission is in, and which of its events are due.

mod playback;

use std::collections::BTreeSet;

use nalgebra::Point2;
use record::Event;
use scenario::{Action, Scenario, Trigger, VehicleOrActor};
use tasks::distance_to_step;
use world::Tick;
use world::objects::ObjectClass;

use crate::view::SimulationView;

#[derive(Clone)]
pub(crate) struct ScriptState {
    /// One for each event.
    event_states: Vec<EventState>,
    phase: PhaseState,
    past: TriggerHistory,
}

#[derive(Clone)]
enum EventState {
    Watching(Trigger),
    Due(Tick),
    Over,
}

#[derive(Clone)]
enum PhaseState {
    ToBegin,
    Until(Option<Trigger>),
    ToEnd,
}

#[derive(Clone, Default)]
struct TriggerHistory {
    phases_ended: usize,
    events: BTreeSet<String>,
    signals: BTreeSet<String>,
    reports: BTreeSet<ObjectClass>,
    /// Of the vehicles, at the tick before.
    positions: Vec<Point2<f64>>,
    /// For a look ahead: whether every vehicle is taken to have stopped.
    is_all_at_rest: bool,
}

impl ScriptState {
    pub fn new(scenario: &Scenario) -> Self {
        let event_state = |event: &scenario::ScriptedEvent| {
            if event.is_withheld { EventState::Over } else { EventState::Watching(event.when.clone()) }
        };
        Self {
            event_states: scenario.events.iter().map(event_state).collect(),
            phase: PhaseState::ToBegin,
            past: TriggerHistory::default(),
        }
    }

    /// The next thing that is due. Call it until there is none, since one thing leads to another.
    pub fn next(&mut self, state: &SimulationView) -> Option<Event> {
        let (scenario, phase) = (state.scenario, state.scenario.phases.get(self.past.phases_ended));
        match (phase, &self.phase) {
            (Some(phase), PhaseState::ToBegin) => {
                self.phase = PhaseState::Until(phase.until.clone());
                return Some(Event::PhaseBegan { name: phase.name.clone() });
            }
            (Some(phase), PhaseState::ToEnd) => {
                (self.phase, self.past.phases_ended) = (PhaseState::ToBegin, self.past.phases_ended + 1);
                return Some(Event::PhaseEnded { name: phase.name.clone() });
            }
            _ => {}
        }
        for (event, event_state) in scenario.events.iter().zip(&mut self.event_states) {
            if let EventState::Watching(trigger) = event_state
                && event.during.is_none_or(|during| during == self.past.phases_ended)
                && self.past.holds(trigger, state)
            {
                let due = state.tick + event.delay;
                *event_state = EventState::Due(due);
                if due > state.tick {
                    return Some(Event::Triggered { name: event.name.clone(), due_s: due.seconds() });
                }
            }
            if matches!(event_state, EventState::Due(tick) if *tick <= state.tick) {
                *event_state = EventState::Over;
                self.past.events.insert(event.name.clone());
                return Some(Event::Fired { name: event.name.clone() });
            }
        }
        let PhaseState::Until(Some(until)) = &mut self.phase else { return None };
        self.past.holds(until, state).then_some(())?;
        let mut ways_to_win = phase?.ways_to_win.iter().filter_map(|index| until.alternative(*index));
        let has_timed_out = ways_to_win.clone().next().is_some()
            && !ways_to_win.any(|way| self.past.holds(&mut way.clone(), state));
        self.end_phase();
        if has_timed_out { Some(Event::TimedOut { phase: phase?.name.clone() }) } else { self.next(state) }
    }

    /// Whether the run must go on for an event, although every route has been `completed` since that tick.
    ///
    /// That is so for one that the arrival sets off, and for an order that will come if the vehicles just wait.
    /// Unless it `is_patient`, it no longer expects them to stop.
    pub fn has_more_to_come(&self, state: &SimulationView, completed: Tick, is_patient: bool) -> bool {
        let scenario = state.scenario;
        let mut past = TriggerHistory { is_all_at_rest: is_patient, ..self.past.clone() };
        let follows_arrival =
            |(event, event_state): (&scenario::ScriptedEvent, &EventState)| match event_state {
                // A trigger such as `reached` can hold just before the route is completed.
                EventState::Due(due) => *due + Tick(Tick::PER_SECOND) >= completed + event.delay,
                EventState::Watching(trigger) => past.holds(&mut trigger.clone(), state),
                EventState::Over => false,
            };
        if scenario.events.iter().zip(&self.event_states).any(follows_arrival) {
            return true;
        }
        let later = SimulationView { tick: scenario.time_limit, ..*state };
        while let Some((event, _)) =
            scenario.events.iter().zip(&self.event_states).find(|(event, event_state)| {
                !past.events.contains(event.name.as_str())
                    && match event_state {
                        EventState::Due(due) => *due <= later.tick,
                        EventState::Watching(trigger) => past.holds(&mut trigger.clone(), &later),
                        EventState::Over => false,
                    }
            })
        {
            if event.gives_order() && !event.is_optional {
                return true;
            }
            past.events.insert(event.name.clone());
            past.signals.extend(
                event
                    .actions
                    .iter()
                    .filter_map(|it| if let Action::Signal(name) = it { Some(name.clone()) } else { None }),
            );
        }
        false
    }

    /// Call it once a tick, so that no place or zone slips between two.
    pub fn note_positions(&mut self, state: &SimulationView) {
        self.past.positions.clear();
        self.past.positions.extend(state.vehicles.iter().map(|vehicle| vehicle.motion().position()));
    }

    pub fn is_to_come(&self, event: usize) -> bool {
        !matches!(self.event_states[event], EventState::Over)
    }

    /// Makes an event due, whatever its trigger and its delay.
    pub fn trigger_now(&mut self, event: usize, now: Tick) {
        self.event_states[event] = EventState::Due(now);
    }

    pub fn end_phase(&mut self) {
        self.phase = PhaseState::ToEnd;
    }

    pub fn note_signal(&mut self, name: &str) {
        self.past.signals.insert(name.into());
    }

    pub fn note_report(&mut self, class: ObjectClass) {
        self.past.reports.insert(class);
    }

    pub fn phases_ended(&self) -> usize {
        self.past.phases_ended
    }
}

impl TriggerHistory {
    fn holds(&self, trigger: &mut Trigger, state: &SimulationView) -> bool {
        let at = |vehicle: usize| state.vehicles[vehicle].motion().position();
        let step = |vehicle: usize| {
            /// No vehicle goes so many metres in a tick, unless it is put there.
            const JUMP: f64 = 1.0;
            let before = self.positions.get(vehicle).filter(|before| (*before - at(vehicle)).norm() < JUMP);
            [before.copied().unwrap_or(at(vehicle)), at(vehicle)]
        };
        let between = |pair: [VehicleOrActor; 2]| {
            let [first, second] = pair.map(|body| match body {
                VehicleOrActor::Vehicle(vehicle) => Some(at(vehicle)),
                VehicleOrActor::Actor(actor) => state.actors[actor].position(),
            });
            Some((first? - second?).norm())
        };
        // Every part is asked, so that none misses the moment that it must remember.
        let count = |parts: &mut [Trigger]| {
            parts.iter_mut().map(|part| usize::from(self.holds(part, state))).sum::<usize>()
        };
        match trigger {
            Trigger::Time(time) => state.tick >= *time,
            Trigger::Waypoint { vehicle, number } => state.vehicles[*vehicle]
                .orders
                .route
                .as_ref()
                .is_some_and(|(_, progress)| progress.reached() >= *number),
            Trigger::Arrived(vehicle) => state.vehicles[*vehicle].orders.has_arrived(),
            Trigger::Reached { vehicle, place, within } => {
                let [from, to] = step(*vehicle).map(|it| it.coords.push(0.0).into());
                distance_to_step(place.coords.push(0.0).into(), from, to) <= *within
            }
            Trigger::Entered { vehicle, zone } => state.scenario.script.zones[zone].meets(step(*vehicle)),
            Trigger::Left { vehicle, zone, has_been_inside } => {
                let is_inside = state.scenario.script.zones[zone].meets(step(*vehicle));
                *has_been_inside |= is_inside;
                *has_been_inside && !is_inside
            }
            Trigger::Near { between: pair, distance } => between(*pair).is_some_and(|gap| gap <= *distance),
            Trigger::Apart { between: pair, distance } => between(*pair).is_some_and(|gap| gap >= *distance),
            Trigger::Formed { vehicle, within } => {
                state.vehicles[*vehicle].orders.slot.as_ref().is_some_and(|slot| {
                    (slot.position(&state.vehicles[slot.leader].trail) - at(*vehicle)).norm() <= *within
                })
            }
            Trigger::Stopped(vehicle) => {
                self.is_all_at_rest || state.vehicles[*vehicle].motion().is_at_rest()
            }
            Trigger::Above { vehicle, altitude } => {
                let height = state.vehicles[*vehicle].motion().point().z;
                height - state.ground.height_at_most(at(*vehicle)) >= *altitude
            }
            Trigger::Landed(vehicle) => state.vehicles[*vehicle].dynamics.has_landed(),
            Trigger::Reported(class) => self.reports.contains(class),
            Trigger::Phase(phase) => self.phases_ended == *phase,
            Trigger::Signal(name) => self.signals.contains(name.as_str()),
            Trigger::Event(name) => self.events.contains(name.as_str()),
            Trigger::All(parts) => count(parts) == parts.len(),
            Trigger::Any(parts) => count(parts) > 0,
            Trigger::Not(part) => !self.holds(part, state),
        }
    }
}
