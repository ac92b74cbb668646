//! The list of metrics. Each is measured by a meter, in a file of its own. CONTRIBUTING.md shows how to add one.

mod clearance;
mod collisions;
mod crossing;
mod definition;
mod deviation;
mod energy;
mod exposure;
mod formula;
mod goals;
mod going;
mod identification;
mod localisation;
mod loss;
mod meter;
mod orders;
mod peaks;
mod proximity;
mod response;
mod ride;
mod rollover;
mod route;
mod separation;
mod sink_rate;
mod stuck;
mod timing;
mod zones;

use record::{EndReason, RunManifest};
use tasks::{Criterion, MetricKind, Statistic};

pub(crate) use self::definition::DefaultCriterion;
pub use self::definition::{MetricPrerequisite, MetricScale, SimpleMetric};
use self::deviation::{DeviationMeter, DeviationReference};
use self::identification::IdentificationMeter;
pub(crate) use self::meter::{Meter, MeterContext, MeterResult};
use self::proximity::{ProximityMeasure, ProximityMeter};
pub(crate) use self::zones::{MOST_SPEED_ALLOWANCE, has_zone};
use crate::MetricCategory;

/// The metrics that have no keys of their own. Those of one category are reported in this order.
pub const SIMPLE_METRICS: &[SimpleMetric] = &[
    route::ROUTE_COMPLETED,
    orders::ORDERS_FOLLOWED,
    route::WAYPOINTS_REACHED,
    energy::RAN_EMPTY,
    energy::ENERGY_USED,
    energy::RANGE_LEFT,
    collisions::COLLISIONS,
    collisions::IMPACT_SPEED_MAX,
    loss::ROLLOVER,
    loss::WRECKED,
    loss::LEFT_SITE,
    peaks::TILT_MAX,
    peaks::SPEED_MAX,
    peaks::SHOCK_MAX,
    ride::ABSORBED_POWER,
    sink_rate::SINK_RATE_MAX,
    clearance::CLEARANCE_MIN,
    rollover::ROLLOVER_MARGIN_MIN,
    stuck::STUCK_TIME,
    going::SLIP_MAX,
    going::SINKAGE_MAX,
    going::WATER_DEPTH_MAX,
    localisation::LOCALISATION_ERROR_RMS,
    localisation::LOCALISATION_ERROR_MAX,
    localisation::LOCALISATION_DRIFT,
];

/// The simple metric of this name.
pub fn simple_metric(name: &str) -> Option<&'static SimpleMetric> {
    SIMPLE_METRICS.iter().find(|metric| metric.name == name)
}

/// Stands in for a metric that a later version has added. A run that names one is not scored.
struct UnknownMetricMeter;

impl Meter for UnknownMetricMeter {
    fn result(&self, _context: &MeterContext, _ending: &EndReason) -> MeterResult {
        MeterResult::unmeasured("was to be measured in a way that this version does not know,")
    }
}

/// A meter, and what the report says of it.
pub(crate) struct LabelledMeter<'a> {
    pub category: MetricCategory,
    pub name: &'a str,
    pub unit: Option<&'static str>,
    pub meter: Box<dyn Meter + 'a>,
}

#[rustfmt::skip]
pub(crate) fn meter_for<'a>(criterion: &'a Criterion, manifest: &'a RunManifest) -> LabelledMeter<'a> {
    use MetricCategory::{Identification, Safety, Task, Timing};
    fn of_boxed<'a>(category: MetricCategory, name: &'a str, unit: &'static str, meter: Box<dyn Meter + 'a>) -> LabelledMeter<'a> {
        LabelledMeter { category, name, unit: Some(unit).filter(|unit| !unit.is_empty()), meter }
    }
    fn new<'a>(category: MetricCategory, name: &'a str, unit: &'static str, meter: impl Meter + 'a) -> LabelledMeter<'a> {
        of_boxed(category, name, unit, Box::new(meter))
    }
    let deviation = |[mean, max]: [&'static str; 2], unit, reference, statistic| {
        let name = if statistic == Statistic::Mean { mean } else { max };
        new(MetricCategory::Deviation, name, unit, DeviationMeter::new(reference, statistic))
    };
    let reports = |actor| IdentificationMeter::new(actor, &criterion.vehicles);
    match &criterion.measure {
        MetricKind::Simple(name) => match simple_metric(name) {
            Some(SimpleMetric { category, scale, meter, .. }) => of_boxed(*category, name, scale.unit(), meter(criterion)),
            None => new(Task, name, "", UnknownMetricMeter),
        },
        MetricKind::MissedEvents => new(Task, "missed_events", "", orders::MissedEventsMeter),
        MetricKind::DistanceDriven => new(Task, "distance_travelled", "m", route::DistanceMeter::default()),
        MetricKind::Achieved(goal) => new(Task, goals::name(goal), "", goals::GoalMeter::new(goal, manifest)),
        MetricKind::RouteDeviation(statistic) =>
            deviation(["route_deviation_mean", "route_deviation_max"], "m", DeviationReference::Route, *statistic),
        MetricKind::FormationDeviation(statistic) =>
            deviation(["formation_deviation_mean", "formation_deviation_max"], "m", DeviationReference::Slot, *statistic),
        MetricKind::HeightDeviation(statistic) =>
            deviation(["height_deviation_mean", "height_deviation_max"], "m", DeviationReference::Height, *statistic),
        MetricKind::SpeedDeviation(statistic) =>
            deviation(["speed_deviation_mean", "speed_deviation_max"], "m/s", DeviationReference::Speed, *statistic),
        MetricKind::TrackSeparation { zone, leader } =>
            new(MetricCategory::Deviation, "track_separation", "m", separation::TrackSeparationMeter::new(zone, *leader)),
        MetricKind::RouteTime => new(Timing, "route_time", "s", timing::RouteTimeMeter::default()),
        MetricKind::PhaseTime => new(Timing, "phase_time", "s", timing::PhaseTimeMeter::default()),
        MetricKind::MissionTime => new(Timing, "mission_time", "s", timing::MissionTimeMeter),
        MetricKind::Identified { actor } => new(Identification, "identified", "", reports(Some(*actor))),
        MetricKind::FalseReports => new(Identification, "false_reports", "", reports(None)),
        MetricKind::Response { to, expect } =>
            new(MetricCategory::Response, "response", "s", response::ResponseTimeMeter::new(to, expect, manifest)),
        MetricKind::ExposureTime { actor, zone } =>
            new(Safety, "exposure_time", "s", exposure::ExposureMeter::new(*actor, zone.as_deref())),
        MetricKind::DistanceMin(bodies) => new(Safety, "distance_min", "m", ProximityMeter::new(bodies, ProximityMeasure::Distance)),
        MetricKind::TimeToCollisionMin(bodies) =>
            new(Safety, "time_to_collision_min", "s", ProximityMeter::new(bodies, ProximityMeasure::TimeToCollision)),
        MetricKind::SpeedNear { bodies, within } =>
            new(Safety, "speed_max", "m/s", ProximityMeter::new(bodies, ProximityMeasure::Speed(*within))),
        MetricKind::Holds(formula) => new(Safety, "holds", "", formula::FormulaMeter::new(formula)),
        MetricKind::NoGoEntries => new(Safety, "no_go_entries", "", zones::ZoneEntryMeter::new(None, criterion, manifest)),
        MetricKind::EntriesInto { zone } => new(Safety, "no_go_entries", "", zones::ZoneEntryMeter::new(Some(zone), criterion, manifest)),
        MetricKind::SpeedingMax => new(Safety, "speeding_max", "m/s", zones::SpeedingMeter::new(None, criterion)),
        MetricKind::SpeedingIn { zone } => new(Safety, "speeding_max", "m/s", zones::SpeedingMeter::new(Some(zone), criterion)),
    }
}
