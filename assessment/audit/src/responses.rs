//! What a mission expects of a vehicle when a signal is sent or something happens.

use geo::InteriorPoint;
use nalgebra::Point2;
use record::Event;
use scenario::{Action, Scenario, Trigger};
use tasks::{MetricKind, Objective, Stimulus};

use crate::setup::{AuditSetup, parts};

/// Whether the event or phase that `cause` begins is the stimulus, sends it, or waited for it.
pub(crate) fn is_tied(scenario: &Scenario, cause: &Event, stimulus: &Stimulus) -> bool {
    let trigger = match cause {
        Event::Fired { name } => scenario.events.iter().find(|it| it.name == *name).map(|it| &it.when),
        Event::PhaseBegan { name } => scenario
            .phases
            .windows(2)
            .find(|pair| pair[1].name == *name)
            .and_then(|pair| pair[0].until.as_ref()),
        _ => None,
    };
    let waited = trigger.into_iter().flat_map(parts).any(|part| match (part, stimulus) {
        (Trigger::Signal(own), Stimulus::Signal(name)) | (Trigger::Event(own), Stimulus::Event(name)) => {
            own == name
        }
        _ => false,
    });
    let sends = |action: &Action| matches!((action, stimulus), (Action::Signal(own), Stimulus::Signal(name)) if own == name);
    let is_it =
        matches!((cause, stimulus), (Event::Fired { name: own, .. }, Stimulus::Event(name)) if own == name);
    waited || is_it || scenario.actions_at(cause).iter().any(sends)
}

/// Whether the mission itself tells a vehicle what to do about a stimulus.
pub(crate) fn gives_orders(scenario: &Scenario, vehicle: usize, stimulus: &Stimulus) -> bool {
    let events = scenario.events.iter().map(|event| Event::Fired { name: event.name.clone() });
    let phases = scenario.phases.iter().map(|phase| Event::PhaseBegan { name: phase.name.clone() });
    let mut actions = events
        .chain(phases)
        .filter(|cause| is_tied(scenario, cause, stimulus))
        .flat_map(|it| scenario.actions_at(&it));
    actions.any(|action| matches!(action, Action::Order(own, _) | Action::TakeRoute { vehicle: own, .. } if *own == vehicle))
}

/// Whether a signal brings a vehicle an order, or a criterion asks for its response.
pub(crate) fn concerns(setup: &AuditSetup, vehicle: usize, signal: &str) -> bool {
    let stimulus = Stimulus::Signal(signal.into());
    let asks = |measure: &MetricKind| match measure {
        MetricKind::Response { to, .. } if *to == stimulus => true,
        MetricKind::Response { expect: goal, .. } | MetricKind::Achieved(goal) => {
            matches!(goal, Objective::Acknowledged { signal: own } if own == signal)
        }
        _ => false,
    };
    gives_orders(&setup.scenario, vehicle, &stimulus)
        || setup.criteria_of(vehicle).any(|it| asks(&it.measure))
}

/// A response that a stack must think of by itself, since no order comes with the stimulus.
pub(crate) struct ExpectedResponse<'a> {
    pub stimulus: &'a Stimulus,
    pub during: Option<&'a str>,
    /// Where it must go, if anywhere.
    pub place: Option<Point2<f64>>,
    /// Whether it must then stand still.
    pub stops: bool,
}

/// Those of them that are to stop, or to go somewhere.
pub(crate) fn unprompted(setup: &AuditSetup, vehicle: usize) -> Vec<ExpectedResponse<'_>> {
    let script = &setup.manifest.script;
    let criteria = setup.criteria_of(vehicle).filter(|_| setup.is_for_stack[vehicle]);
    let responses = criteria.filter_map(|criterion| {
        let MetricKind::Response { to: stimulus, expect } = &criterion.measure else { return None };
        let (place, stops) = match expect {
            Objective::Stopped => (None, true),
            Objective::Reached { place, .. } => (Some(script.places[place].into()), false),
            Objective::Parked { place, .. } => (Some(script.places[place].into()), true),
            Objective::Entered { zone } => {
                let inside = script.zones[zone].0.first()?.interior_point()?;
                (Some(Point2::new(inside.x(), inside.y())), false)
            }
            _ => return None,
        };
        Some(ExpectedResponse { stimulus, during: criterion.during.as_deref(), place, stops })
    });
    responses.filter(|response| !gives_orders(&setup.scenario, vehicle, response.stimulus)).collect()
}

impl ExpectedResponse<'_> {
    pub fn is_set_off_by(&self, event: &Event, vehicle: usize) -> bool {
        match (self.stimulus, event) {
            (Stimulus::Event(own), Event::Fired { name })
            | (Stimulus::Signal(own), Event::Signal { name }) => own == name,
            (Stimulus::Sight(own), Event::Sighted { vehicle: by, actor }) => own == actor && *by == vehicle,
            _ => false,
        }
    }
}
