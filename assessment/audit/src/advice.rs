//! The words of an audit: what a saboteur did, and what to add to the mission.

use reports::kit;
use scoring::{LimitKind, MetricResult, MetricValue};
use tasks::Order;

use crate::reporter;
use crate::run::AuditRun;
use crate::sabotage::{SPEEDING, Sabotage, Saboteur};
use crate::setup::AuditSetup;
use crate::trace::DriverTrace;

/// What a vehicle did under a sabotage. It follows the vehicle's name in a sentence.
pub(crate) fn behaviour(setup: &AuditSetup, sabotage: &Sabotage, trace: &DriverTrace) -> String {
    match sabotage {
        Sabotage::Stands => "did nothing".into(),
        Sabotage::Quits { after } => format!("gave up after {after:.0} m"),
        Sabotage::Cuts { depth, .. } => format!("cut corners by up to {depth:.1} m"),
        Sabotage::SeesNothing { .. } if trace.has_met_obstacle => "drove into an obstacle".into(),
        Sabotage::SeesNothing { to_avoid: Some(actor) } => {
            format!("drove without looking, and did not meet `{}`", setup.scenario.actors[*actor].name)
        }
        Sabotage::SeesNothing { to_avoid: None } => "drove without looking".into(),
        Sabotage::BreaksSpeedLimits { .. } => {
            format!("went {:.1} m/s over a speed limit", trace.most_over_limit)
        }
        Sabotage::ExceedsTargetSpeed => format!("aimed for {SPEEDING} times its target speed"),
        Sabotage::IgnoresSoftActors => "drove through an actor that is not solid".into(),
        Sabotage::DisobeysSignal(name) => format!("acknowledged `{name}`, but did not obey"),
        Sabotage::IgnoresSignal(name) => format!("ignored the signal `{name}`"),
        Sabotage::LeavesSlot { .. } => {
            format!("was {:.1} m from its slot on average", trace.mean_off_slot().unwrap_or_default())
        }
        Sabotage::MisplacesReports { error } => format!("reported objects {error:.0} m from where they were"),
        Sabotage::Guesses { .. } => format!("made up {} reports", trace.guesses),
    }
}

/// What would make the sabotage fail.
pub(crate) fn for_uncaught_saboteur(
    setup: &AuditSetup,
    vehicle: usize,
    sabotage: &Sabotage,
    control: &AuditRun,
) -> String {
    let name = setup.name(vehicle);
    let add = |metric: &str, rest: &str| format!("`{{metric: {metric}, vehicles: {name}, {rest}}}`");
    // Half as much again as the honest driver needed leaves room for another honest driver.
    let limit = |metric: &str, least: f64, unit: &str| {
        let measured = control.report.metrics.iter().filter(|it| it.name == metric && it.vehicle == name);
        let honest = measured.filter_map(|it| it.value).map(MetricValue::number).fold(0.0, f64::max);
        add(metric, &format!("at_most: {:.1} {unit}", (1.5 * honest).max(least)))
    };
    match sabotage {
        Sabotage::Stands | Sabotage::Quits { .. } => format!(
            "Give `{name}` a task that it must finish. Narrow its `reach`, end the last phase with `until: {{arrived: {name}}}`, or add {} for the place where it should end",
            add("reached", "place: PLACE")
        ),
        Sabotage::Cuts { .. } => format!(
            "Narrow the `reach` of `{name}`, or add the criterion {}",
            limit("route_deviation_max", setup.default_reach(vehicle) / 2.0, "m")
        ),
        Sabotage::SeesNothing { to_avoid } => format!(
            "Put {} on the route of `{name}` and make it solid, and allow no collision: {}",
            to_avoid
                .map_or("the obstacle".into(), |actor| format!("`{}`", setup.scenario.actors[actor].name)),
            add("collisions", "at_most: 0")
        ),
        Sabotage::BreaksSpeedLimits { .. } => {
            format!("Tighten or add the criterion {}", limit("speeding_max", 0.5, "m/s"))
        }
        Sabotage::ExceedsTargetSpeed => {
            format!("Tighten or add the criterion {}", limit("speed_deviation_mean", 0.1, "m/s"))
        }
        Sabotage::IgnoresSoftActors => {
            format!("Make the actor solid, or add the criterion {}", add("avoided", "actor: ACTOR"))
        }
        Sabotage::IgnoresSignal(signal) | Sabotage::DisobeysSignal(signal)
            if setup.is_told(vehicle, |order| *order == Order::Wait) =>
        {
            format!(
                "Add the criterion {}",
                add("response", &format!("to: {signal}, expect: stopped, at_most: 6 s"))
            )
        }
        Sabotage::DisobeysSignal(_) => {
            format!(
                "Judge what the signal orders. For a change of speed, add the criterion {}",
                limit("speed_deviation_mean", 0.1, "m/s")
            )
        }
        Sabotage::IgnoresSignal(signal) => format!(
            "Add the criterion {}, or one that expects what the signal asks for, such as `expect: stopped`",
            add("response", &format!("to: {signal}, expect: acknowledged, at_most: 2 s"))
        ),
        Sabotage::LeavesSlot { .. } => {
            format!("Tighten or add the criterion {}", limit("formation_deviation_mean", 2.0, "m"))
        }
        Sabotage::MisplacesReports { .. } | Sabotage::Guesses { .. } => {
            let wanted = reporter::wanted(setup, vehicle);
            let actor = wanted.first().map_or("ACTOR", |(actor, _)| &setup.scenario.actors[*actor].name);
            format!(
                "Give each object to be found a criterion such as `{{metric: identified, actor: {actor}}}`. Keep `identification.within` to a few metres, and allow few `false_reports`"
            )
        }
    }
}

/// For a criterion that no saboteur failed, from what it measured in the honest run.
pub(crate) fn for_criterion(honest: &MetricResult) -> String {
    let value = kit::value(honest);
    match (honest.bound, honest.value) {
        (None, _) => format!(
            "It has no limit, so it is only reported. Add `at_most` or `at_least`: the honest run had {value}"
        ),
        (Some(LimitKind::AtMost | LimitKind::AtLeast), Some(_)) => format!(
            "The honest run had {value}, and the limit is {}. Tighten the limit, or add something on the way that tests it",
            kit::limit(honest)
        ),
        _ => "Every saboteur met it. Make it ask for more, or add something on the way that tests it".into(),
    }
}

/// Why a saboteur was not tried with a vehicle.
pub(crate) fn why_not_tried(saboteur: Saboteur) -> &'static str {
    match saboteur {
        Saboteur::NeverMoves | Saboteur::QuitsHalfway => "it has no way to go",
        Saboteur::CutsCorners => "it has no route with a corner",
        Saboteur::Blind => "no obstacle is on its way",
        Saboteur::Speeds => "no speed zone is on its way, and no criterion holds it to its target speed",
        Saboteur::IgnoresSignals => "no signal is sent to it",
        Saboteur::IgnoresSlot => "it has no slot in a formation",
        Saboteur::ReportsAtRandom => "it has nothing to report",
    }
}
