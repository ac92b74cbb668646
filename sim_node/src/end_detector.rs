//! When a run is over: at the end of every route, once all that belongs there has had its chance.

use std::f64::consts::TAU;

use nalgebra::Point2;
use record::{EndReason, Event};
use scenario::{Action, Scenario};
use tasks::{Criterion, Limit, MetricKind, Objective, Order, Orders, Stimulus};
use world::{Manoeuvre, Tick};

use crate::script::ScriptState;
use crate::vehicle::SimulatedVehicle;
use crate::view::SimulationView;

/// To stand this long is to have stopped, and not just to have changed gear.
const REST: Tick = Tick(Tick::PER_SECOND * 11 / 10);
/// To stand this long is to have given up parking any better.
const LONG_REST: Tick = Tick(3 * Tick::PER_SECOND);
/// A vehicle that never comes to rest is waited for this long.
const LONGEST_WAIT: Tick = Tick(30 * Tick::PER_SECOND);
/// A follower that is given its slot at the very end has this long to show that it makes for that.
const JOINING: Tick = Tick(15 * Tick::PER_SECOND);
/// What an event brings about at the very end has this long to take effect.
const HAZARD: Tick = Tick(10 * Tick::PER_SECOND);
/// A task is at the end of a route if it is within so many metres of that, beyond `reach`.
const NEARBY: f64 = 10.0;

#[derive(Clone)]
pub(crate) struct EndDetector {
    vehicles: Vec<ArrivalState>,
    /// Since when every route, or the last phase, has been completed.
    completed: Option<Tick>,
    /// Since when every vehicle has been at its end.
    finished: Option<Tick>,
    /// When an actor was last spawned or moved, or a fault injected.
    last_hazard: Option<Tick>,
    awaited: Vec<AwaitedResponse>,
}

/// How near one vehicle is to having finished.
#[derive(Clone, Default)]
struct ArrivalState {
    at_rest_since: Option<Tick>,
    has_finished: bool,
    has_stopped: bool,
    /// Until when its latest slot or manoeuvre keeps the run going; `None` if that is not yet known.
    busy_until: Option<Tick>,
}

impl ArrivalState {
    fn update(&mut self, vehicle: &SimulatedVehicle, now: Tick) {
        self.at_rest_since = vehicle.motion().is_at_rest().then(|| self.at_rest_since.unwrap_or(now));
        let (orders, has_rested) = (&vehicle.orders, self.has_rested(REST, now));
        let has_passed = orders.route.as_ref().is_some_and(|(_, progress)| progress.has_passed_end());
        // One that is told to wait has not chosen to rest there.
        let has_ended = has_passed || has_rested && !orders.is_waiting;
        self.has_finished = orders.has_arrived() && (self.has_finished || has_ended);
        self.has_stopped |= has_rested && self.at_rest_since > Some(Tick(0));
    }

    fn has_rested(&self, time: Tick, now: Tick) -> bool {
        self.at_rest_since.is_some_and(|since| now >= since + time)
    }
}

/// A response that there is still time for.
#[derive(Clone)]
struct AwaitedResponse {
    vehicle: usize,
    goal: Objective,
    asked: Tick,
    deadline: Tick,
}

impl EndDetector {
    pub fn new(scenario: &Scenario) -> Self {
        let vehicles = vec![ArrivalState::default(); scenario.vehicles.len()];
        Self { vehicles, completed: None, finished: None, last_hazard: None, awaited: Vec::new() }
    }

    /// Why the mission is over, if it is. Call it at every tick, with that tick's events.
    pub fn ending(
        &mut self,
        state: &SimulationView,
        script: &ScriptState,
        events: &[Event],
    ) -> Option<EndReason> {
        self.watch(state, events);
        match state.scenario.phases.len() {
            0 => self.is_reached(state, script).then_some(EndReason::RoutesCompleted),
            count => (script.phases_ended() == count && self.has_passed_route_end(state))
                .then_some(EndReason::PhasesCompleted),
        }
    }

    fn watch(&mut self, state: &SimulationView, events: &[Event]) {
        let now = state.tick;
        self.vehicles
            .iter_mut()
            .zip(state.vehicles)
            .for_each(|(arrival, vehicle)| arrival.update(vehicle, now));
        events.iter().for_each(|event| self.note(event, state));
        for (index, ArrivalState { busy_until, .. }) in self.vehicles.iter_mut().enumerate() {
            *busy_until = busy_until.or_else(|| time_to_prove_order(index, state).map(|time| now + time));
        }
        self.awaited.retain(|it| {
            let has_stopped = self.vehicles[it.vehicle]
                .at_rest_since
                .is_some_and(|since| now >= since.max(it.asked) + REST);
            now <= it.deadline && !(it.goal == Objective::Stopped && has_stopped)
        });
    }

    /// Whether a run whose last phase is over may end. That phase may have ended `reach` short of a route's last point.
    fn has_passed_route_end(&mut self, state: &SimulationView) -> bool {
        let is_arriving = |(index, orders): (usize, &Orders)| {
            let is_on_route = orders.route_in_force(false).is_some() && !orders.is_waiting;
            is_on_route
                && orders.has_arrived()
                && !self.vehicles[index].has_finished
                && state.scenario.is_under_test(index)
        };
        let (now, is_arriving) =
            (state.tick, state.vehicles.iter().map(|it| &it.orders).enumerate().any(is_arriving));
        let since = *self.completed.get_or_insert(now);
        let has_task = since < now && state.scenario.criteria.iter().any(|it| self.may_yet_be_met(it, state));
        !(is_arriving || has_task) || now >= state.scenario.time_limit.min(since + LONGEST_WAIT)
    }

    /// Whether a mission without phases is over.
    fn is_reached(&mut self, state: &SimulationView, script: &ScriptState) -> bool {
        let now = state.tick;
        let routed =
            || (0..state.vehicles.len()).filter(|index| state.vehicles[*index].orders.route.is_some());
        let is_complete =
            routed().next().is_some() && routed().all(|index| state.vehicles[index].orders.has_arrived());
        self.completed = is_complete.then(|| self.completed.unwrap_or(now));
        let is_finished = is_complete && routed().all(|index| self.vehicles[index].has_finished);
        self.finished = is_finished.then(|| self.finished.unwrap_or(now));
        let is_manoeuvring = (0..state.vehicles.len()).any(|index| is_manoeuvring(index, state));
        if now >= state.scenario.time_limit {
            return is_complete && !is_manoeuvring;
        }
        let Some((completed, finished)) = self.completed.zip(self.finished) else { return false };
        let is_patient = now < finished + LONGEST_WAIT;
        let goes_on = is_manoeuvring
            || self.last_hazard.is_some_and(|fired| fired + REST >= completed && now < fired + HAZARD)
            || self.vehicles.iter().any(|it| it.busy_until > Some(now))
            || self.awaited.iter().any(|awaited| self.may_yet_respond(awaited, completed, now))
            || is_patient && state.scenario.criteria.iter().any(|it| self.may_yet_be_met(it, state))
            || script.has_more_to_come(state, completed, is_patient);
        !goes_on
    }

    fn note(&mut self, event: &Event, state: &SimulationView) {
        let now = state.tick;
        let is_hazard =
            |action: &Action| matches!(action, Action::Spawn(_) | Action::Move { .. } | Action::Fault { .. });
        if state.scenario.actions_at(event).iter().any(is_hazard) {
            self.last_hazard = Some(now);
        }
        let stimulus = match event {
            Event::Fired { name } => Stimulus::Event(name.clone()),
            Event::Signal { name } => Stimulus::Signal(name.clone()),
            Event::Acknowledged { vehicle, signal } => {
                let goal = Objective::Acknowledged { signal: signal.clone() };
                return self.awaited.retain(|it| (it.vehicle, &it.goal) != (*vehicle, &goal));
            }
            Event::Ordered { vehicle, order } if !matches!(order, Order::Speed(_)) => {
                return self.vehicles[*vehicle].busy_until = None;
            }
            _ => return,
        };
        for criterion in &state.scenario.criteria {
            if let (MetricKind::Response { to, expect }, Some(Limit::AtMost(limit))) =
                (&criterion.measure, criterion.limit)
                && *to == stimulus
            {
                let deadline = now + Tick::from_seconds(limit) + REST;
                let awaited =
                    |&vehicle| AwaitedResponse { vehicle, goal: expect.clone(), asked: now, deadline };
                self.awaited.extend(criterion.vehicles.iter().map(awaited));
            }
        }
    }

    /// What takes driving had its chance on the route, unless it was asked for only at the end.
    fn may_yet_respond(&self, awaited: &AwaitedResponse, completed: Tick, now: Tick) -> bool {
        match awaited.goal {
            Objective::Stopped | Objective::Acknowledged { .. } => true,
            _ => awaited.asked + REST >= completed && now < awaited.asked + LONGEST_WAIT,
        }
    }

    fn may_yet_be_met(&self, criterion: &Criterion, state: &SimulationView) -> bool {
        let (MetricKind::Achieved(goal) | MetricKind::Response { expect: goal, .. }) = &criterion.measure
        else {
            return false;
        };
        let script = &state.scenario.script;
        criterion.vehicles.iter().any(|&vehicle| {
            let (position, reach) =
                (state.vehicles[vehicle].motion().position(), state.vehicles[vehicle].orders.reach);
            let end = state.vehicles[vehicle]
                .orders
                .route
                .as_ref()
                .map_or(position, |(route, _)| route.point_at(route.length()));
            let is_there = match goal {
                Objective::Parked { place, within, .. } => {
                    (Point2::from(script.places[place]) - end).norm() <= within + reach + NEARBY
                }
                Objective::Landed { zone } => script.zones[zone]
                    .0
                    .iter()
                    .filter_map(world::MapRectangle::of)
                    .any(|area| area.grown(reach + NEARBY).contains(end)),
                Objective::Stopped => {
                    matches!(criterion.measure, MetricKind::Achieved(_))
                        && !self.vehicles[vehicle].has_stopped
                }
                _ => false,
            };
            is_there && !self.vehicles[vehicle].has_rested(LONG_REST, state.tick)
        })
    }
}

/// How much longer a vehicle needs to show that it carries out its order; `None` while it is on its way to a manoeuvre.
fn time_to_prove_order(vehicle: usize, state: &SimulationView) -> Option<Tick> {
    /// A craft may circle wider or slower than it is told.
    const LAPS: f64 = 1.5;
    let orders = &state.vehicles[vehicle].orders;
    match (orders.manoeuvre, &orders.slot) {
        _ if orders.is_waiting => Some(Tick(0)),
        (Some(_), _) if is_manoeuvring(vehicle, state) => None,
        (Some(Manoeuvre::Loiter { radius, .. }), _) => {
            Some(Tick::from_seconds(LAPS * TAU * radius / orders.speed))
        }
        (None, Some(_)) => Some(JOINING),
        _ => Some(Tick(0)),
    }
}

/// Whether a craft has yet to do as its manoeuvre asks.
fn is_manoeuvring(vehicle: usize, state: &SimulationView) -> bool {
    let SimulatedVehicle { orders, dynamics, .. } = &state.vehicles[vehicle];
    let Some(manoeuvre) = orders.manoeuvre.filter(|_| dynamics.controls_height()) else { return false };
    let (motion, is_landing) = (dynamics.motion(), matches!(manoeuvre, Manoeuvre::Land { .. }));
    let ground = state.ground.at(motion.position()).map(|ground| ground.height);
    !orders.is_waiting
        && (manoeuvre.shortfall(&motion, ground, dynamics.can_stand_still()) != [0.0; 2]
            || is_landing && !dynamics.has_landed())
}
