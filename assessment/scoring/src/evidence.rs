//! What the log of a real drive can be judged on. Whatever is not listed here is known only in a simulation.

use record::{Evidence, FieldLogTerms};
use tasks::{Criterion, Limit, MetricKind, Objective, Signal};

use crate::MetricValue;

/// The words in the reason of a criterion that has no evidence.
pub const NOT_IN_LOG: &str = "which its log does not show";

/// Whether a log shows what a measure is made from.
pub fn is_shown(measure: &MetricKind, log: &FieldLogTerms) -> bool {
    use MetricKind::*;
    let shows = |evidence| log.shows.contains(&evidence);
    match measure {
        Simple(name) => match name.as_str() {
            "route_completed" | "waypoints_reached" | "orders_followed" | "left_site" | "stuck_time"
            | "speed_max" => true,
            "tilt_max" => shows(Evidence::Tilt),
            "rollover" => shows(Evidence::Upright),
            "shock_max" | "absorbed_power" => shows(Evidence::Acceleration),
            _ => false,
        },
        Achieved(Objective::Parked { heading: Some(_), .. }) => shows(Evidence::Heading),
        Achieved(goal) => {
            use Objective::*;
            matches!(
                goal,
                Reached { .. }
                    | Parked { .. }
                    | Entered { .. }
                    | Left { .. }
                    | Crossed { .. }
                    | Circled { .. }
                    | Stopped
            )
        }
        Holds(formula) => formula.signals.iter().all(|(_, signal)| {
            use Signal::*;
            match signal {
                Time | X | Y | Speed | RouteDeviation | Stopped => true,
                DistanceToPlace(_) | DistanceToZone(_) | Inside(_) | InPhase(_) => true,
                ForwardSpeed | TurnRate => shows(Evidence::Heading),
                Tilt => shows(Evidence::Tilt),
                Acceleration => shows(Evidence::Acceleration),
                _ => false,
            }
        }),
        DistanceDriven | RouteDeviation(_) | SpeedDeviation(_) | RouteTime | PhaseTime | MissionTime => true,
        NoGoEntries | EntriesInto { .. } | SpeedingMax | SpeedingIn { .. } => true,
        _ => false,
    }
}

/// The names under which the user can say what was seen of a criterion: its own, and that of a metric without keys.
pub fn names_for_observation(criterion: &Criterion) -> impl Iterator<Item = &str> {
    let of_metric = match &criterion.measure {
        MetricKind::Simple(name) => Some(name.as_str()),
        MetricKind::MissedEvents => Some("missed_events"),
        MetricKind::FalseReports => Some("false_reports"),
        _ => None,
    };
    criterion.name.as_deref().into_iter().chain(of_metric)
}

/// What to give instead, if a value cannot be one of this criterion.
pub fn objection_to_observation(criterion: &Criterion, value: MetricValue) -> Option<&'static str> {
    match (&criterion.measure, criterion.limit?, value) {
        (MetricKind::Holds(_), ..) | (_, Limit::Is(_), MetricValue::Flag(_)) => None,
        (_, Limit::Is(_), _) => (![0.0, 1.0].contains(&value.number())).then_some("give yes or no"),
        (_, Limit::AtMost(0.0), MetricValue::Flag(_)) => None,
        (_, _, MetricValue::Flag(_)) => Some("give a number, in the unit of the report"),
        (_, Limit::AtMost(_), _) => (value.number() < 0.0).then_some("give a number that is not negative"),
        (_, Limit::AtLeast(_), _) => None,
    }
}

/// What was seen of one criterion says nothing of another that only has its name.
pub(crate) fn keep_observations_that_apply(log: &mut FieldLogTerms, old: &[Criterion], new: &[Criterion]) {
    log.observed.retain(|name, _| {
        let is_named = |criterion: &&Criterion| names_for_observation(criterion).any(|own| own == name);
        let is_same =
            |own: &Criterion, other: &Criterion| own.measure == other.measure && own.during == other.during;
        new.iter().filter(is_named).all(|own| old.iter().filter(is_named).any(|other| is_same(own, other)))
    });
}
