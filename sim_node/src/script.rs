//! Which phase a mission is in, and which of its events are due.

use std::collections::BTreeSet;

use missions::{Action, Body, Mission, Trigger};
use record::{Duty, Event};
use vehicles::Vehicle;
use world::objects::Class;
use world::{Ground, Tick, Trail};

use crate::actors::Actor;

/// Below this speed, in m/s, a vehicle has stopped.
const STANDING: f64 = 0.05;

/// What triggers look at.
pub(crate) struct Stage<'a> {
    pub tick: Tick,
    pub vehicles: &'a [Vehicle],
    pub duties: &'a [Duty],
    pub trails: &'a [Trail],
    pub actors: &'a [Actor<'a>],
    pub ground: &'a Ground,
}

pub(crate) struct Script<'a> {
    mission: &'a Mission,
    /// One for each event.
    cues: Vec<Cue>,
    phase: Progress,
    past: Past<'a>,
}

enum Cue {
    Watching(Trigger),
    Due(Tick),
    Over,
}

enum Progress {
    ToBegin,
    Until(Option<Trigger>),
    ToEnd,
}

#[derive(Default)]
struct Past<'a> {
    phases_ended: usize,
    events: BTreeSet<&'a str>,
    signals: BTreeSet<&'a str>,
    reports: BTreeSet<Class>,
}

impl<'a> Script<'a> {
    pub fn new(mission: &'a Mission) -> Self {
        let cue = |event: &missions::Event| {
            if event.is_withheld { Cue::Over } else { Cue::Watching(event.when.clone()) }
        };
        Self {
            mission,
            cues: mission.events.iter().map(cue).collect(),
            phase: Progress::ToBegin,
            past: Past::default(),
        }
    }

    /// The next thing that is due, and what it does. Call it until there is none, since one thing leads to another.
    pub fn next(&mut self, stage: &Stage) -> Option<(Event, &'a [Action])> {
        let (mission, phase) = (self.mission, self.mission.phases.get(self.past.phases_ended));
        match (phase, &self.phase) {
            (Some(phase), Progress::ToBegin) => {
                self.phase = Progress::Until(phase.until.clone());
                return Some((Event::PhaseBegan { name: phase.name.clone() }, &phase.actions));
            }
            (Some(phase), Progress::ToEnd) => {
                (self.phase, self.past.phases_ended) = (Progress::ToBegin, self.past.phases_ended + 1);
                return Some((Event::PhaseEnded { name: phase.name.clone() }, &[]));
            }
            _ => {}
        }
        for (event, cue) in mission.events.iter().zip(&mut self.cues) {
            if let Cue::Watching(trigger) = cue
                && event.during.is_none_or(|during| during == self.past.phases_ended)
                && self.past.holds(trigger, stage, mission)
            {
                *cue = Cue::Due(stage.tick + event.delay);
            }
            if matches!(cue, Cue::Due(tick) if *tick <= stage.tick) {
                *cue = Cue::Over;
                self.past.events.insert(&event.name);
                return Some((Event::Fired { name: event.name.clone() }, &event.actions));
            }
        }
        let Progress::Until(Some(until)) = &mut self.phase else { return None };
        self.past.holds(until, stage, mission).then(|| self.end_phase())?;
        self.next(stage)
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

    pub fn note_signal(&mut self, name: &'a str) {
        self.past.signals.insert(name);
    }

    pub fn note_report(&mut self, class: Class) {
        self.past.reports.insert(class);
    }

    pub fn phases_ended(&self) -> usize {
        self.past.phases_ended
    }
}

impl Past<'_> {
    fn holds(&self, trigger: &mut Trigger, stage: &Stage, mission: &Mission) -> bool {
        let at = |vehicle: usize| stage.vehicles[vehicle].motion().position();
        let between = |pair: [Body; 2]| {
            let [first, second] = pair.map(|body| match body {
                Body::Vehicle(vehicle) => Some(at(vehicle)),
                Body::Actor(actor) => stage.actors[actor].position(),
            });
            Some((first? - second?).norm())
        };
        // Every part is asked, so that none misses the moment that it must remember.
        let count = |parts: &mut [Trigger]| {
            parts.iter_mut().map(|part| usize::from(self.holds(part, stage, mission))).sum::<usize>()
        };
        match trigger {
            Trigger::Time(time) => stage.tick >= *time,
            Trigger::Waypoint { vehicle, number } => stage.duties[*vehicle]
                .route
                .as_ref()
                .is_some_and(|(_, progress)| progress.reached() >= *number),
            Trigger::Arrived(vehicle) => stage.duties[*vehicle].has_arrived(),
            Trigger::Reached { vehicle, place, within } => (at(*vehicle) - *place).norm() <= *within,
            Trigger::Entered { vehicle, zone } => mission.script.zones[zone].contains(at(*vehicle)),
            Trigger::Left { vehicle, zone, has_been_inside } => {
                let is_inside = mission.script.zones[zone].contains(at(*vehicle));
                *has_been_inside |= is_inside;
                *has_been_inside && !is_inside
            }
            Trigger::Near { between: pair, distance } => between(*pair).is_some_and(|gap| gap <= *distance),
            Trigger::Apart { between: pair, distance } => between(*pair).is_some_and(|gap| gap >= *distance),
            Trigger::Formed { vehicle, within } => stage.duties[*vehicle].slot.as_ref().is_some_and(|slot| {
                (slot.position(&stage.trails[slot.leader]) - at(*vehicle)).norm() <= *within
            }),
            Trigger::Stopped(vehicle) => stage.vehicles[*vehicle].motion().velocity.norm() < STANDING,
            Trigger::Above { vehicle, altitude } => {
                let height = stage.vehicles[*vehicle].motion().point().z;
                stage.ground.at(at(*vehicle)).is_none_or(|ground| height - ground.height >= *altitude)
            }
            Trigger::Landed(vehicle) => {
                let craft = stage.vehicles[*vehicle].as_craft();
                craft.is_some_and(|craft| craft.is_on_ground() && craft.motion().velocity.norm() < STANDING)
            }
            Trigger::Reported(class) => self.reports.contains(class),
            Trigger::Phase(phase) => self.phases_ended == *phase,
            Trigger::Signal(name) => self.signals.contains(name.as_str()),
            Trigger::Event(name) => self.events.contains(name.as_str()),
            Trigger::All(parts) => count(parts) == parts.len(),
            Trigger::Any(parts) => count(parts) > 0,
            Trigger::Not(part) => !self.holds(part, stage, mission),
        }
    }
}
