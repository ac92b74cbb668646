//! The criteria that every mission has, and the metrics that every report gives.

use record::RunManifest;
use tasks::{Criterion, Limit, MetricKind, Statistic};
use world::Medium;

use crate::metrics::{
    DefaultCriterion, MOST_SPEED_ALLOWANCE, MeterContext, MetricPrerequisite, SIMPLE_METRICS, has_zone,
    simple_metric,
};

/// Those that the mission does not set in its own way, for the whole run.
pub fn criteria(manifest: &RunManifest) -> Vec<Criterion> {
    use MetricKind::*;
    let (none, in_time) = (Some(Limit::AtMost(0.0)), Some(Limit::AtMost(manifest.time_limit_s)));
    let simple = SIMPLE_METRICS.iter().filter_map(|metric| match metric.by_default {
        DefaultCriterion::LeftOut => None,
        DefaultCriterion::Reported => Some((metric.measure(), None)),
        DefaultCriterion::HeldTo(limit) => Some((metric.measure(), Some(limit))),
    });
    let of_each = simple.chain([
        (RouteTime, in_time),
        (DistanceDriven, None),
        (RouteDeviation(Statistic::Mean), None),
        (RouteDeviation(Statistic::Max), None),
        (HeightDeviation(Statistic::Mean), None),
        (HeightDeviation(Statistic::Max), None),
        (SpeedDeviation(Statistic::Mean), None),
        (NoGoEntries, none),
        (SpeedingMax, Some(Limit::AtMost(MOST_SPEED_ALLOWANCE))),
    ]);
    let criterion = |(measure, limit), vehicles| Criterion {
        name: None,
        measure,
        vehicles,
        during: None,
        limit,
        weight: 1.0,
        critical: None,
        requirement: None,
    };
    let all = 0..manifest.tasks.len();
    let mut standing: Vec<Criterion> = all
        .clone()
        .flat_map(|vehicle| of_each.clone().map(move |row| criterion(row, vec![vehicle])))
        .collect();
    if !manifest.script.phases.is_empty() {
        standing.push(criterion((MissionTime, in_time), all.clone().collect()));
    }
    if manifest.script.event_plans.values().any(|plan| plan.is_required || plan.gives_order) {
        standing.push(criterion((MissedEvents, none), all.clone().collect()));
    }
    if manifest.criteria.iter().any(|own| matches!(own.measure, Identified { .. })) {
        standing.push(criterion((FalseReports, none), all.collect()));
    }
    for own in &manifest.criteria {
        for usual in &mut standing {
            if replaces(own, usual) {
                usual.vehicles.retain(|vehicle| !own.vehicles.contains(vehicle));
            }
        }
    }
    standing.retain(|usual| !usual.vehicles.is_empty());
    standing
}

/// For the vehicles that it names.
fn replaces(own: &Criterion, usual: &Criterion) -> bool {
    own.measure == usual.measure && own.during.is_none() && (own.limit.is_some() || usual.limit.is_none())
}

/// Whether a standing criterion has anything to say of a run, in which routes and zones may have been added.
pub(crate) fn applies(measure: &MetricKind, context: &MeterContext) -> bool {
    use MetricKind::*;
    let (situation, medium) = (context.situation, context.medium());
    let has_route = context.vehicle().orders.route.is_some();
    match measure {
        Simple(name) => simple_metric(name).is_none_or(|metric| match metric.requires {
            MetricPrerequisite::Nothing
            | MetricPrerequisite::Obstacles
            | MetricPrerequisite::Stack
            | MetricPrerequisite::KnownPower
            | MetricPrerequisite::EnergySupply => true,
            MetricPrerequisite::Route => has_route,
            MetricPrerequisite::SlotOrManoeuvre => situation.compliance[context.index].worst().is_some(),
            MetricPrerequisite::GroundVehicle => medium == Medium::Ground,
            MetricPrerequisite::Craft => medium != Medium::Ground,
        }),
        RouteTime | RouteDeviation(_) | SpeedDeviation(_) => has_route,
        HeightDeviation(_) => has_route && medium != Medium::Ground,
        NoGoEntries => has_zone(context, true),
        SpeedingMax => has_zone(context, false),
        _ => true,
    }
}
