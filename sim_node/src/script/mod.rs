//! Which phase a mission is in, and which of its events are due.

mod playback;

use std::collections::BTreeSet;

use nalgebra::Point2;
use record::Event;
use scenario::{Action, Body, Mission, Trigger};
use tasks::distance_to_step;
use world::Tick;
use world::objects::Class;

use crate::stage::Stage;

#[derive(Clone)]
pub(crate) struct Script {
    /// One for each event.
    cues: Vec<Cue>,
    phase: Progress,
    past: Past,
}

#[derive(Clone)]
enum Cue {
    Watching(Trigger),
    Due(Tick),
    Over,
}

#[derive(Clone)]
enum Progress {
    ToBegin,
    Until(Option<Trigger>),
    ToEnd,
}

#[derive(Clone, Default)]
struct Past {
    phases_ended: usize,
    events: BTreeSet<String>,
    signals: BTreeSet<String>,
    reports: BTreeSet<Class>,
    /// Of the vehicles, at the tick before.
    positions: Vec<Point2<f64>>,
    /// For a look ahead: whether every vehicle is taken to have stopped.
    is_all_at_rest: bool,
}

impl Script {
    pub fn new(mission: &Mission) -> Self {
        let cue = |event: &scenario::Event| {
            if event.is_withheld { Cue::Over } else { Cue::Watching(event.when.clone()) }
        };
        Self {
            cues: mission.events.iter().map(cue).collect(),
            phase: Progress::ToBegin,
            past: Past::default(),
        }
    }

    /// The next thing that is due. Call it until there is none, since one thing leads to another.
    pub fn next(&mut self, stage: &Stage) -> Option<Event> {
        let (mission, phase) = (stage.mission, stage.mission.phases.get(self.past.phases_ended));
        match (phase, &self.phase) {
            (Some(phase), Progress::ToBegin) => {
                self.phase = Progress::Until(phase.until.clone());
                return Some(Event::PhaseBegan { name: phase.name.clone() });
            }
            (Some(phase), Progress::ToEnd) => {
                (self.phase, self.past.phases_ended) = (Progress::ToBegin, self.past.phases_ended + 1);
                return Some(Event::PhaseEnded { name: phase.name.clone() });
            }
            _ => {}
        }
        for (event, cue) in mission.events.iter().zip(&mut self.cues) {
            if let Cue::Watching(trigger) = cue
                && event.during.is_none_or(|during| during == self.past.phases_ended)
                && self.past.holds(trigger, stage)
            {
                let due = stage.tick + event.delay;
                *cue = Cue::Due(due);
                if due > stage.tick {
                    return Some(Event::Triggered { name: event.name.clone(), due_s: due.seconds() });
                }
            }
            if matches!(cue, Cue::Due(tick) if *tick <= stage.tick) {
                *cue = Cue::Over;
                self.past.events.insert(event.name.clone());
                return Some(Event::Fired { name: event.name.clone() });
            }
        }
        let Progress::Until(Some(until)) = &mut self.phase else { return None };
        self.past.holds(until, stage).then_some(())?;
        let mut ways_to_win = phase?.ways_to_win.iter().filter_map(|index| until.alternative(*index));
        let has_timed_out = ways_to_win.clone().next().is_some()
            && !ways_to_win.any(|way| self.past.holds(&mut way.clone(), stage));
        self.end_phase();
        if has_timed_out { Some(Event::TimedOut { phase: phase?.name.clone() }) } else { self.next(stage) }
    }

    /// Whether the run must go on for an event, although every route has been `completed` since that tick.
    ///
    /// That is so for one that the arrival sets off, and for an order that will come if the vehicles just wait.
    /// Unless it `is_patient`, it no longer expects them to stop.
    pub fn has_more_to_come(&self, stage: &Stage, completed: Tick, is_patient: bool) -> bool {
        let mission = stage.mission;
        let mut past = Past { is_all_at_rest: is_patient, ..self.past.clone() };
        let follows_arrival = |(event, cue): (&scenario::Event, &Cue)| match cue {
            // A trigger such as `reached` can hold just before the route is completed.
            Cue::Due(due) => *due + Tick(Tick::PER_SECOND) >= completed + event.delay,
            Cue::Watching(trigger) => past.holds(&mut trigger.clone(), stage),
            Cue::Over => false,
        };
        if mission.events.iter().zip(&self.cues).any(follows_arrival) {
            return true;
        }
        let later = Stage { tick: mission.time_limit, ..*stage };
        while let Some((event, _)) = mission.events.iter().zip(&self.cues).find(|(event, cue)| {
            !past.events.contains(event.name.as_str())
                && match cue {
                    Cue::Due(due) => *due <= later.tick,
                    Cue::Watching(trigger) => past.holds(&mut trigger.clone(), &later),
                    Cue::Over => false,
                }
        }) {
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
    pub fn note_positions(&mut self, stage: &Stage) {
        self.past.positions.clear();
        self.past.positions.extend(stage.vehicles.iter().map(|vehicle| vehicle.motion().position()));
    }

    pub fn is_to_come(&self, event: usize) -> bool {
        !matches!(self.cues[event], Cue::Over)
    }

    /// Makes an event due, whatever its trigger and its delay.
    pub fn hasten(&mut self, event: usize, now: Tick) {
        self.cues[event] = Cue::Due(now);
    }

    pub fn end_phase(&mut self) {
        self.phase = Progress::ToEnd;
    }

    pub fn note_signal(&mut self, name: &str) {
        self.past.signals.insert(name.into());
    }

    pub fn note_report(&mut self, class: Class) {
        self.past.reports.insert(class);
    }

    pub fn phases_ended(&self) -> usize {
        self.past.phases_ended
    }
}

impl Past {
    fn holds(&self, trigger: &mut Trigger, stage: &Stage) -> bool {
        let at = |vehicle: usize| stage.vehicles[vehicle].motion().position();
        let step = |vehicle: usize| {
            /// No vehicle goes so many metres in a tick, unless it is put there.
            const JUMP: f64 = 1.0;
            let before = self.positions.get(vehicle).filter(|before| (*before - at(vehicle)).norm() < JUMP);
            [before.copied().unwrap_or(at(vehicle)), at(vehicle)]
        };
        let between = |pair: [Body; 2]| {
            let [first, second] = pair.map(|body| match body {
                Body::Vehicle(vehicle) => Some(at(vehicle)),
                Body::Actor(actor) => stage.actors[actor].position(),
            });
            Some((first? - second?).norm())
        };
        // Every part is asked, so that none misses the moment that it must remember.
        let count = |parts: &mut [Trigger]| {
            parts.iter_mut().map(|part| usize::from(self.holds(part, stage))).sum::<usize>()
        };
        match trigger {
            Trigger::Time(time) => stage.tick >= *time,
            Trigger::Waypoint { vehicle, number } => stage.vehicles[*vehicle]
                .duty
                .route
                .as_ref()
                .is_some_and(|(_, progress)| progress.reached() >= *number),
            Trigger::Arrived(vehicle) => stage.vehicles[*vehicle].duty.has_arrived(),
            Trigger::Reached { vehicle, place, within } => {
                let [from, to] = step(*vehicle).map(|it| it.coords.push(0.0).into());
                distance_to_step(place.coords.push(0.0).into(), from, to) <= *within
            }
            Trigger::Entered { vehicle, zone } => stage.mission.script.zones[zone].meets(step(*vehicle)),
            Trigger::Left { vehicle, zone, has_been_inside } => {
                let is_inside = stage.mission.script.zones[zone].meets(step(*vehicle));
                *has_been_inside |= is_inside;
                *has_been_inside && !is_inside
            }
            Trigger::Near { between: pair, distance } => between(*pair).is_some_and(|gap| gap <= *distance),
            Trigger::Apart { between: pair, distance } => between(*pair).is_some_and(|gap| gap >= *distance),
            Trigger::Formed { vehicle, within } => {
                stage.vehicles[*vehicle].duty.slot.as_ref().is_some_and(|slot| {
                    (slot.position(&stage.vehicles[slot.leader].trail) - at(*vehicle)).norm() <= *within
                })
            }
            Trigger::Stopped(vehicle) => {
                self.is_all_at_rest || stage.vehicles[*vehicle].motion().is_at_rest()
            }
            Trigger::Above { vehicle, altitude } => {
                let height = stage.vehicles[*vehicle].motion().point().z;
                height - stage.ground.height_at_most(at(*vehicle)) >= *altitude
            }
            Trigger::Landed(vehicle) => stage.vehicles[*vehicle].dynamics.has_landed(),
            Trigger::Reported(class) => self.reports.contains(class),
            Trigger::Phase(phase) => self.phases_ended == *phase,
            Trigger::Signal(name) => self.signals.contains(name.as_str()),
            Trigger::Event(name) => self.events.contains(name.as_str()),
            Trigger::All(parts) => count(parts) == parts.len(),
            Trigger::Any(parts) => count(parts) > 0,
            Trigger::Not(part) => !self.holds(part, stage),
        }
    }
}
