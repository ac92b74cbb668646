//! What can come to pass in a mission, however its vehicles drive: for its checks, and to know what it withholds.

use std::collections::BTreeSet;

use config::{InputError, InputErrors};
use nalgebra::Point2;
use scenario::{Action, Scenario, ScriptedEvent, Trigger, VehicleOrActor};
use tasks::{Order, Stimulus};
use world::{Route, Tick};

struct ReachableEvents<'a> {
    scenario: &'a Scenario,
    deadline: Tick,
    /// If given, a vehicle is taken to stay near these points.
    ways: Option<&'a [Point2<f64>]>,
    events: BTreeSet<&'a str>,
    /// How many can be finished.
    phases: usize,
    /// Those of the phases that can begin and of the events that can fire.
    actions: Vec<&'a Action>,
}

impl<'a> ReachableEvents<'a> {
    fn new(
        scenario: &'a Scenario,
        deadline: Tick,
        ways: Option<&'a [Point2<f64>]>,
        admits: fn(&ScriptedEvent) -> bool,
    ) -> Self {
        let actions = scenario.phases.iter().take(1).flat_map(|phase| &phase.actions).collect();
        let mut prospects = Self { scenario, deadline, ways, events: BTreeSet::new(), phases: 0, actions };
        loop {
            if let Some(event) =
                scenario.events.iter().find(|event| admits(event) && prospects.can_add(event))
            {
                prospects.events.insert(&event.name);
                prospects.actions.extend(&event.actions);
            } else if prospects.can_end_phase() {
                prospects.phases += 1;
                prospects
                    .actions
                    .extend(scenario.phases.get(prospects.phases).into_iter().flat_map(|next| &next.actions));
            } else {
                return prospects;
            }
        }
    }

    fn can_add(&self, event: &ScriptedEvent) -> bool {
        !self.events.contains(event.name.as_str())
            && event.during.is_none_or(|phase| phase <= self.phases)
            && event.delay <= self.deadline
            && self.can_hold(&event.when)
    }

    fn can_end_phase(&self) -> bool {
        let Some(phase) = self.scenario.phases.get(self.phases) else { return false };
        let mut events =
            self.scenario.events.iter().filter(|event| self.events.contains(event.name.as_str()));
        let ends = |actions: &[Action]| actions.iter().any(|action| matches!(action, Action::EndPhase));
        phase.until.as_ref().is_some_and(|until| self.can_hold(until))
            || ends(&phase.actions)
            || events
                .any(|event| event.during.is_none_or(|during| during == self.phases) && ends(&event.actions))
    }

    fn can_hold(&self, trigger: &Trigger) -> bool {
        /// How far from every route a vehicle is taken to go, in metres.
        const STRAYING: f64 = 20.0;
        let waypoints = |vehicle: usize| match self
            .does(|action| matches!(action, Action::TakeRoute { vehicle: own, .. } if *own == vehicle))
        {
            true => usize::MAX,
            false => {
                self.scenario.vehicles[vehicle].route.as_ref().map_or(0, |route| route.waypoints().len())
            }
        };
        let is_on_the_way =
            |is_near: &dyn Fn(&Point2<f64>) -> bool| self.ways.is_none_or(|ways| ways.iter().any(is_near));
        match trigger {
            Trigger::Time(time) => *time <= self.deadline,
            Trigger::Waypoint { vehicle, number } => *number <= waypoints(*vehicle),
            Trigger::Arrived(vehicle) => waypoints(*vehicle) > 0,
            Trigger::Reached { place, within, .. } => {
                is_on_the_way(&|point| (point - place).norm() <= within + STRAYING)
            }
            Trigger::Entered { zone, .. } | Trigger::Left { zone, .. } => {
                let areas = self.scenario.script.zones[zone].0.iter().filter_map(world::MapRectangle::of);
                areas.into_iter().any(|area| is_on_the_way(&|point| area.grown(STRAYING).contains(*point)))
            }
            Trigger::Near { between, .. } | Trigger::Apart { between, .. } => between
                .iter()
                .all(|body| !matches!(body, VehicleOrActor::Actor(actor) if !self.has_actor(*actor))),
            Trigger::Formed { vehicle, .. } => {
                self.does(|action| matches!(action, Action::Order(own, Order::Follow(_)) if own == vehicle))
            }
            Trigger::Phase(phase) => *phase <= self.phases,
            Trigger::Signal(name) => self.sends(name),
            Trigger::Event(name) => self.events.contains(name.as_str()),
            Trigger::All(parts) => parts.iter().all(|part| self.can_hold(part)),
            Trigger::Any(parts) => parts.iter().any(|part| self.can_hold(part)),
            Trigger::Above { .. }
            | Trigger::Landed(_)
            | Trigger::Stopped(_)
            | Trigger::Reported(_)
            | Trigger::Not(_) => true,
        }
    }

    fn does(&self, is_it: impl Fn(&Action) -> bool) -> bool {
        self.actions.iter().copied().any(is_it)
    }

    fn sends(&self, signal: &str) -> bool {
        self.does(|action| matches!(action, Action::Signal(own) if own == signal))
    }

    fn has_actor(&self, actor: usize) -> bool {
        self.scenario.actors[actor].is_present
            || self.does(|action| matches!(action, Action::Spawn(own) if *own == actor))
    }

    fn stimuli(&self) -> Vec<Stimulus> {
        let events = self.events.iter().map(|name| Stimulus::Event((*name).into()));
        let signals = self
            .scenario
            .script
            .signals
            .iter()
            .filter(|name| self.sends(name))
            .cloned()
            .map(Stimulus::Signal);
        let actors =
            (0..self.scenario.actors.len()).filter(|actor| self.has_actor(*actor)).map(Stimulus::Sight);
        events.chain(signals).chain(actors).collect()
    }

    /// An error for the phase that cannot end, and for each event that cannot fire before that.
    fn errors(&self, why: &str, help: &str) -> Vec<InputError> {
        let phase = self.scenario.phases.get(self.phases).map(|phase| {
            phase.place.error(format!("the phase `{}` can never end{why}", phase.name)).help(help)
        });
        let events = self.scenario.events.iter().filter(|event| {
            !self.events.contains(event.name.as_str())
                && event.during.is_none_or(|during| during <= self.phases)
        });
        let error = |event: &ScriptedEvent| {
            event.place.error(format!("`{}` can never fire{why}", event.name)).help(help)
        };
        events.map(error).chain(phase).collect()
    }
}

const NEVER: Tick = Tick(u64::MAX);

/// What could have happened, but cannot with only the events that are admitted.
pub(crate) fn stimuli_lost_without(scenario: &Scenario, admits: fn(&ScriptedEvent) -> bool) -> Vec<Stimulus> {
    if scenario.events.iter().all(admits) {
        return Vec::new();
    }
    let lost = |all_ways: Option<&[Point2<f64>]>, kept_ways| {
        let kept = ReachableEvents::new(scenario, NEVER, kept_ways, admits).stimuli();
        let all = ReachableEvents::new(scenario, NEVER, all_ways, |_| true).stimuli();
        all.into_iter().filter(|stimulus| !kept.contains(stimulus)).collect::<Vec<_>>()
    };
    // So is what lies only along a route that is not given.
    let kept_ways = ways(scenario, &ReachableEvents::new(scenario, NEVER, None, admits).actions);
    let all_ways = ways(scenario, &scenario.actions().collect::<Vec<_>>());
    let (mut lost, astray) = (lost(None, None), lost(all_ways.as_deref(), kept_ways.as_deref()));
    let astray: Vec<_> = astray.into_iter().filter(|stimulus| !lost.contains(stimulus)).collect();
    lost.extend(astray);
    lost
}

/// What is impossible is an error. What only the time limit or the routes stand in the way of is a warning.
pub(crate) fn check(scenario: &Scenario) -> Result<Vec<InputError>, InputErrors> {
    let mut errors = InputErrors::default();
    let help = "see that its trigger waits for something that can happen, and not for itself";
    ReachableEvents::new(scenario, NEVER, None, |_| true)
        .errors("", help)
        .into_iter()
        .for_each(|error| errors.push(error));
    let certain = ReachableEvents::new(scenario, NEVER, None, |event| event.is_certain);
    if let Some(phase) = scenario.phases.get(certain.phases).filter(|_| errors.as_slice().is_empty()) {
        let error = phase.place.error(format!("the phase `{}` ends only by `chance`", phase.name));
        errors.push(error.help("give it a way to end when that event is withheld"));
    }
    let ways = ways(scenario, &scenario.actions().collect::<Vec<_>>());
    let late = ReachableEvents::new(scenario, scenario.time_limit, None, |_| true);
    let astray = ReachableEvents::new(scenario, NEVER, ways.as_deref(), |_| true);
    let late = late.errors(" within the time limit", "make it earlier, or raise `time_limit`");
    errors.or_value(Some(
        [late, astray.errors(" on these routes", "no route comes near its place or zone")].concat(),
    ))
}

/// Points all along every route. Those that events give are joined, since a vehicle drives from one to the next.
/// `None` if there is a manoeuvre, which takes a craft anywhere.
fn ways(scenario: &Scenario, actions: &[&Action]) -> Option<Vec<Point2<f64>>> {
    let line = |(vehicle, plan): (usize, &scenario::VehiclePlan)| {
        let taken = actions.iter().flat_map(move |action| match action {
            Action::TakeRoute { vehicle: own, points, .. } if *own == vehicle => points.as_slice(),
            _ => &[],
        });
        let (start, own) = (plan.start.motion().position(), plan.route.iter().flat_map(Route::waypoints));
        let route = Route::new([start].iter().chain(own).copied().chain(taken.map(|point| point.xy())));
        route.map_or(vec![start], |route| {
            route.stations_every(5.0).map(|station| route.point_at(station)).collect()
        })
    };
    let roams = actions.iter().any(|action| matches!(action, Action::Order(_, Order::Manoeuvre(_))));
    (!roams).then(|| scenario.vehicles.iter().enumerate().flat_map(line).collect())
}
