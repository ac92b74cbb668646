//! What the log of a real drive can be judged on. Whatever is not listed here is known only in a simulation.

use record::{Evidence, FieldLogTerms};
use tasks::{Criterion, MetricKind, Objective, Signal};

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
