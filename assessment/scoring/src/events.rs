//! What became of each of the mission's events, and which of them a pass cannot do without.

use record::EndReason;
use tasks::{EventExpectation, MetricKind, Stimulus};

use crate::run_state::RunState;
use crate::{EventOutcome, EventStatus};

/// In the order of the mission's file.
pub(crate) fn outcomes(situation: &RunState, ending: &EndReason) -> Vec<EventOutcome> {
    situation.manifest.script.events.iter().map(|name| outcome(name, situation, ending)).collect()
}

fn outcome(name: &str, situation: &RunState, ending: &EndReason) -> EventOutcome {
    let (script, name) = (&situation.manifest.script, name.to_owned());
    if let Some(&time_s) = situation.fired.get(&name) {
        return EventOutcome { name, status: EventStatus::Fired, time_s: Some(time_s), reason: None };
    }
    let (stimulus, due) = (Stimulus::Event(name.clone()), situation.due.get(&name));
    let unknown = EventExpectation::default();
    let plan = script.event_plans.get(&name).unwrap_or(&unknown);
    let phase = plan.during.as_ref().and_then(|phase| situation.phase(phase));
    let reason = match (due, phase) {
        _ if plan.is_withheld => "its `chance` withheld it".into(),
        _ if script.withheld.contains(&stimulus) => "it depends on something that `chance` withheld".into(),
        (Some(due), _) => format!("it was due at {due:.1} s, after {ending}"),
        (_, Some(phase)) if phase.start_s.is_none() => format!("the phase `{}` never began", phase.name),
        (_, Some(phase)) => format!("its trigger did not hold during the phase `{}`", phase.name),
        _ => format!("its trigger did not hold before {ending}"),
    };
    let names_it =
        |measure: &MetricKind| matches!(measure, MetricKind::Response { to, .. } if *to == stimulus);
    let is_needed = plan.is_required
        || plan.gives_order && due.is_some()
        || situation.manifest.criteria.iter().any(|criterion| names_it(&criterion.measure));
    let has_optional_fired =
        || script.event_plans.iter().any(|(name, it)| it.is_optional && situation.fired.contains_key(name));
    let is_optional = plan.is_optional || script.optional.contains(&stimulus) && !has_optional_fired();
    let status = match () {
        _ if script.withheld.contains(&stimulus) => EventStatus::Withheld,
        _ if is_needed && !is_optional => EventStatus::Missed,
        _ => EventStatus::NotFired,
    };
    EventOutcome { name, status, time_s: None, reason: Some(reason) }
}
