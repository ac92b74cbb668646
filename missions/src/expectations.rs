//! What is sure to happen in a mission: the events that a pass depends on, and the phases that end by the clock.

use std::collections::BTreeSet;

use scenario::{Action, Scenario, ScriptedEvent, Trigger};
use tasks::EventExpectation;

use crate::reachability;

/// The events and signals that come whatever else happens.
struct GuaranteedEvents<'a> {
    scenario: &'a Scenario,
    /// Whether the vehicles drive their routes. Otherwise they do nothing at all.
    do_drive: bool,
    events: BTreeSet<&'a str>,
    signals: BTreeSet<&'a str>,
}

impl<'a> GuaranteedEvents<'a> {
    fn new(scenario: &'a Scenario, do_drive: bool) -> Self {
        let mut known = Self { scenario, do_drive, events: BTreeSet::new(), signals: BTreeSet::new() };
        scenario.phases.iter().for_each(|phase| known.note(&phase.actions));
        while let Some(event) = scenario.events.iter().find(|event| known.can_add(event)) {
            known.events.insert(&event.name);
            known.note(&event.actions);
        }
        known
    }

    fn note(&mut self, actions: &'a [Action]) {
        self.signals.extend(
            actions
                .iter()
                .filter_map(|it| if let Action::Signal(name) = it { Some(name.as_str()) } else { None }),
        );
    }

    fn can_add(&self, event: &ScriptedEvent) -> bool {
        // Vehicles that drive may end its phase first.
        let may_be_missed = self.do_drive && (event.during.is_some() || event.is_optional);
        !self.events.contains(event.name.as_str())
            && !event.is_withheld
            && !may_be_missed
            && self.holds(&event.when)
    }

    fn holds(&self, trigger: &Trigger) -> bool {
        match trigger {
            Trigger::Time(time) => *time <= self.scenario.time_limit,
            Trigger::Arrived(vehicle) => self.do_drive && self.scenario.vehicles[*vehicle].route.is_some(),
            Trigger::Stopped(_) | Trigger::Phase(_) => true,
            Trigger::Signal(name) => self.signals.contains(name.as_str()),
            Trigger::Event(name) => self.events.contains(name.as_str()),
            Trigger::All(parts) => parts.iter().all(|part| self.holds(part)),
            Trigger::Any(parts) => parts.iter().any(|part| self.holds(part)),
            _ => false,
        }
    }
}

/// Tells the script, and each phase, what they need to know of this.
pub(crate) fn fill_in(scenario: &mut Scenario) {
    scenario.script.withheld = reachability::stimuli_lost_without(scenario, |event| !event.is_withheld);
    scenario.script.optional = reachability::stimuli_lost_without(scenario, |event| !event.is_optional);
    let (driving, idle) = (GuaranteedEvents::new(scenario, true), GuaranteedEvents::new(scenario, false));
    let plan = |event: &ScriptedEvent| {
        let is_sure = driving.events.contains(event.name.as_str());
        let routes =
            event.actions.iter().filter(|_| is_sure).filter_map(|action| added_route(scenario, action));
        let plan = EventExpectation {
            is_required: event.is_challenge || is_sure && event.gives_order(),
            is_optional: event.is_optional,
            is_withheld: event.is_withheld,
            gives_order: event.gives_order(),
            during: event.during.map(|phase| scenario.phases[phase].name.clone()),
            routes: routes.collect(),
        };
        (event.name.clone(), plan)
    };
    let plans = scenario.events.iter().map(plan).collect();

    let ends = |actions: &[Action]| actions.iter().any(|action| matches!(action, Action::EndPhase));
    let is_timed = |index: &usize| {
        let mut events = scenario.events.iter().filter(|event| idle.events.contains(event.name.as_str()));
        scenario.phases[*index].until.as_ref().is_some_and(|until| idle.holds(until))
            || ends(&scenario.phases[*index].actions)
            || events.any(|event| event.during.is_none_or(|during| during == *index) && ends(&event.actions))
    };
    let ways_to_win = |index: usize| match &scenario.phases[index].until {
        Some(Trigger::Any(parts)) if parts.iter().any(|part| idle.holds(part)) => {
            (0..parts.len()).filter(|part| !idle.holds(&parts[*part])).collect()
        }
        _ => Vec::new(),
    };
    let timed: Vec<_> =
        (0..scenario.phases.len()).filter(is_timed).map(|index| (index, ways_to_win(index))).collect();
    (scenario.script.event_plans, scenario.script.timed_phases) = (plans, Vec::new());
    for (index, ways_to_win) in timed {
        scenario.script.timed_phases.push(scenario.phases[index].name.clone());
        scenario.phases[index].ways_to_win = ways_to_win;
    }
}

/// The vehicle that an action gives a route to, and about how much further that makes it drive.
fn added_route(scenario: &Scenario, action: &Action) -> Option<(usize, f64)> {
    let Action::TakeRoute { vehicle, points, .. } = action else { return None };
    let (plan, first) = (&scenario.vehicles[*vehicle], points.first()?.xy());
    let nearest = |route: &world::Route| route.point_at(route.nearest_station(first, 0.0, route.length()));
    let turn_off = plan.route.as_ref().map_or(plan.start.motion().position(), nearest);
    let legs = points.windows(2).map(|leg| (leg[1] - leg[0]).xy().norm());
    Some((*vehicle, legs.fold((first - turn_off).norm(), |sum, leg| sum + leg)))
}

/// Lets every event that has any `chance` take place, and gives the names of those that the seed had withheld.
pub fn enable_all_events(scenario: &mut Scenario) -> Vec<String> {
    let mut names = Vec::new();
    for event in scenario.events.iter_mut().filter(|event| event.is_withheld && event.is_possible) {
        event.is_withheld = false;
        names.push(event.name.clone());
    }
    fill_in(scenario);
    names
}
