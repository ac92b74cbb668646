//! When a run is over: at the end of every route, once all that belongs there has had its chance.

use std::f64::consts::TAU;

use nalgebra::Point2;
use record::{Ending, Event};
use scenario::{Action, Mission};
use tasks::{Criterion, Duty, Goal, Limit, Measure, Order, Stimulus};
use world::{Manoeuvre, Tick};

use crate::script::Script;
use crate::stage::Stage;
use crate::vehicle::SimulatedVehicle;

/// To stand this long is to have stopped, and not just to have changed gear.
const REST: Tick = Tick(Tick::PER_SECOND * 11 / 10);
/// To stand this long is to have given up parking any better.
const LONG_REST: Tick = Tick(3 * Tick::PER_SECOND);
/// A vehicle that never comes to rest is waited for this long.
const PATIENCE: Tick = Tick(30 * Tick::PER_SECOND);
/// A follower that is given its slot at the very end has this long to show that it makes for that.
const JOINING: Tick = Tick(15 * Tick::PER_SECOND);
/// What an event brings about at the very end has this long to take effect.
const HAZARD: Tick = Tick(10 * Tick::PER_SECOND);
/// A task is at the end of a route if it is within so many metres of that, beyond `reach`.
const NEARBY: f64 = 10.0;

#[derive(Clone)]
pub(crate) struct Finish {
    vehicles: Vec<Arrival>,
    /// Since when every route, or the last phase, has been completed.
    completed: Option<Tick>,
    /// Since when every vehicle has been at its end.
    finished: Option<Tick>,
    /// When an actor was last spawned or moved, or a fault injected.
    last_hazard: Option<Tick>,
    awaited: Vec<Awaited>,
}

/// How near one vehicle is to having finished.
#[derive(Clone, Default)]
struct Arrival {
    at_rest_since: Option<Tick>,
    has_finished: bool,
    has_stopped: bool,
    /// Until when its latest slot or manoeuvre keeps the run going; `None` if that is not yet known.
    busy_until: Option<Tick>,
}

impl Arrival {
    fn update(&mut self, vehicle: &SimulatedVehicle, now: Tick) {
        self.at_rest_since = vehicle.motion().is_at_rest().then(|| self.at_rest_since.unwrap_or(now));
        let (duty, has_rested) = (&vehicle.duty, self.has_rested(REST, now));
        let has_passed = duty.route.as_ref().is_some_and(|(_, progress)| progress.has_passed_end());
        // One that is told to wait has not chosen to rest there.
        let has_ended = has_passed || has_rested && !duty.is_waiting;
        self.has_finished = duty.has_arrived() && (self.has_finished || has_ended);
        self.has_stopped |= has_rested && self.at_rest_since > Some(Tick(0));
    }

    fn has_rested(&self, time: Tick, now: Tick) -> bool {
        self.at_rest_since.is_some_and(|since| now >= since + time)
    }
}

/// A response that there is still time for.
#[derive(Clone)]
struct Awaited {
    vehicle: usize,
    goal: Goal,
    asked: Tick,
    deadline: Tick,
}

impl Finish {
    pub fn new(mission: &Mission) -> Self {
        let vehicles = vec![Arrival::default(); mission.vehicles.len()];
        Self { vehicles, completed: None, finished: None, last_hazard: None, awaited: Vec::new() }
    }

    /// Why the mission is over, if it is. Call it at every tick, with that tick's events.
    pub fn ending(&mut self, stage: &Stage, script: &Script, events: &[Event]) -> Option<Ending> {
        self.watch(stage, events);
        match stage.mission.phases.len() {
            0 => self.is_reached(stage, script).then_some(Ending::RoutesCompleted),
            count => {
                (script.phases_ended() == count && self.has_run_out(stage)).then_some(Ending::PhasesCompleted)
            }
        }
    }

    fn watch(&mut self, stage: &Stage, events: &[Event]) {
        let now = stage.tick;
        self.vehicles
            .iter_mut()
            .zip(stage.vehicles)
            .for_each(|(arrival, vehicle)| arrival.update(vehicle, now));
        events.iter().for_each(|event| self.note(event, stage));
        for (index, Arrival { busy_until, .. }) in self.vehicles.iter_mut().enumerate() {
            *busy_until = busy_until.or_else(|| time_to_show(index, stage).map(|time| now + time));
        }
        self.awaited.retain(|it| {
            let has_stopped = self.vehicles[it.vehicle]
                .at_rest_since
                .is_some_and(|since| now >= since.max(it.asked) + REST);
            now <= it.deadline && !(it.goal == Goal::Stopped && has_stopped)
        });
    }

    /// Whether a run whose last phase is over may end. That phase may have ended `reach` short of a route's last point.
    fn has_run_out(&mut self, stage: &Stage) -> bool {
        let is_arriving = |(index, duty): (usize, &Duty)| {
            let is_on_route = duty.route_in_force(false).is_some() && !duty.is_waiting;
            is_on_route
                && duty.has_arrived()
                && !self.vehicles[index].has_finished
                && stage.mission.is_under_test(index)
        };
        let (now, is_arriving) =
            (stage.tick, stage.vehicles.iter().map(|it| &it.duty).enumerate().any(is_arriving));
        let since = *self.completed.get_or_insert(now);
        let has_task = since < now && stage.mission.criteria.iter().any(|it| self.may_yet_be_met(it, stage));
        !(is_arriving || has_task) || now >= stage.mission.time_limit.min(since + PATIENCE)
    }

    /// Whether a mission without phases is over.
    fn is_reached(&mut self, stage: &Stage, script: &Script) -> bool {
        let now = stage.tick;
        let routed = || (0..stage.vehicles.len()).filter(|index| stage.vehicles[*index].duty.route.is_some());
        let is_complete =
            routed().next().is_some() && routed().all(|index| stage.vehicles[index].duty.has_arrived());
        self.completed = is_complete.then(|| self.completed.unwrap_or(now));
        let is_finished = is_complete && routed().all(|index| self.vehicles[index].has_finished);
        self.finished = is_finished.then(|| self.finished.unwrap_or(now));
        let is_manoeuvring = (0..stage.vehicles.len()).any(|index| is_manoeuvring(index, stage));
        if now >= stage.mission.time_limit {
            return is_complete && !is_manoeuvring;
        }
        let Some((completed, finished)) = self.completed.zip(self.finished) else { return false };
        let is_patient = now < finished + PATIENCE;
        let goes_on = is_manoeuvring
            || self.last_hazard.is_some_and(|fired| fired + REST >= completed && now < fired + HAZARD)
            || self.vehicles.iter().any(|it| it.busy_until > Some(now))
            || self.awaited.iter().any(|awaited| self.may_yet_respond(awaited, completed, now))
            || is_patient && stage.mission.criteria.iter().any(|it| self.may_yet_be_met(it, stage))
            || script.has_more_to_come(stage, completed, is_patient);
        !goes_on
    }

    fn note(&mut self, event: &Event, stage: &Stage) {
        let now = stage.tick;
        let is_hazard =
            |action: &Action| matches!(action, Action::Spawn(_) | Action::Move { .. } | Action::Fault { .. });
        if stage.mission.actions_at(event).iter().any(is_hazard) {
            self.last_hazard = Some(now);
        }
        let stimulus = match event {
            Event::Fired { name } => Stimulus::Event(name.clone()),
            Event::Signal { name } => Stimulus::Signal(name.clone()),
            Event::Acknowledged { vehicle, signal } => {
                let goal = Goal::Acknowledged { signal: signal.clone() };
                return self.awaited.retain(|it| (it.vehicle, &it.goal) != (*vehicle, &goal));
            }
            Event::Ordered { vehicle, order } if !matches!(order, Order::Speed(_)) => {
                return self.vehicles[*vehicle].busy_until = None;
            }
            _ => return,
        };
        for criterion in &stage.mission.criteria {
            if let (Measure::Response { to, expect }, Some(Limit::AtMost(limit))) =
                (&criterion.measure, criterion.limit)
                && *to == stimulus
            {
                let deadline = now + Tick::from_seconds(limit) + REST;
                let awaited = |&vehicle| Awaited { vehicle, goal: expect.clone(), asked: now, deadline };
                self.awaited.extend(criterion.vehicles.iter().map(awaited));
            }
        }
    }

    /// What takes driving had its chance on the route, unless it was asked for only at the end.
    fn may_yet_respond(&self, awaited: &Awaited, completed: Tick, now: Tick) -> bool {
        match awaited.goal {
            Goal::Stopped | Goal::Acknowledged { .. } => true,
            _ => awaited.asked + REST >= completed && now < awaited.asked + PATIENCE,
        }
    }

    fn may_yet_be_met(&self, criterion: &Criterion, stage: &Stage) -> bool {
        let (Measure::Achieved(goal) | Measure::Response { expect: goal, .. }) = &criterion.measure else {
            return false;
        };
        let script = &stage.mission.script;
        criterion.vehicles.iter().any(|&vehicle| {
            let (position, reach) =
                (stage.vehicles[vehicle].motion().position(), stage.vehicles[vehicle].duty.reach);
            let end = stage.vehicles[vehicle]
                .duty
                .route
                .as_ref()
                .map_or(position, |(route, _)| route.point_at(route.length()));
            let is_there = match goal {
                Goal::Parked { place, within, .. } => {
                    (Point2::from(script.places[place]) - end).norm() <= within + reach + NEARBY
                }
                Goal::Landed { zone } => script.zones[zone]
                    .0
                    .iter()
                    .filter_map(world::Area::of)
                    .any(|area| area.grown(reach + NEARBY).contains(end)),
                Goal::Stopped => {
                    matches!(criterion.measure, Measure::Achieved(_)) && !self.vehicles[vehicle].has_stopped
                }
                _ => false,
            };
            is_there && !self.vehicles[vehicle].has_rested(LONG_REST, stage.tick)
        })
    }
}

/// How much longer a vehicle needs to show that it carries out its order; `None` while it is on its way to a manoeuvre.
fn time_to_show(vehicle: usize, stage: &Stage) -> Option<Tick> {
    /// A craft may circle wider or slower than it is told.
    const LAPS: f64 = 1.5;
    let duty = &stage.vehicles[vehicle].duty;
    match (duty.manoeuvre, &duty.slot) {
        _ if duty.is_waiting => Some(Tick(0)),
        (Some(_), _) if is_manoeuvring(vehicle, stage) => None,
        (Some(Manoeuvre::Loiter { radius, .. }), _) => {
            Some(Tick::from_seconds(LAPS * TAU * radius / duty.speed))
        }
        (None, Some(_)) => Some(JOINING),
        _ => Some(Tick(0)),
    }
}

/// Whether a craft has yet to do as its manoeuvre asks.
fn is_manoeuvring(vehicle: usize, stage: &Stage) -> bool {
    let SimulatedVehicle { duty, dynamics, .. } = &stage.vehicles[vehicle];
    let Some(manoeuvre) = duty.manoeuvre.filter(|_| dynamics.controls_height()) else { return false };
    let (motion, is_landing) = (dynamics.motion(), matches!(manoeuvre, Manoeuvre::Land { .. }));
    let ground = stage.ground.at(motion.position()).map(|ground| ground.height);
    !duty.is_waiting
        && (manoeuvre.shortfall(&motion, ground, dynamics.can_stand_still()) != [0.0; 2]
            || is_landing && !dynamics.has_landed())
}
