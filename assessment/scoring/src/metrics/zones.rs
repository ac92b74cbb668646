//! Whether the vehicle kept out of no-go zones, and to the limits of speed zones.

use record::{EndReason, RunManifest};
use tasks::{Criterion, MetricKind};
use world::{Medium, Zone, ZoneRule, ZoneScope};

use super::meter::{Meter, MeterContext, MeterResult};
use crate::MetricValue;
use crate::rounding::{beside, limit_beside};

/// By default a vehicle may be this share over a limit, up to so many m/s: what a good speed controller overshoots by.
const SPEED_ALLOWANCE: f64 = 0.1;
pub(crate) const MOST_SPEED_ALLOWANCE: f64 = 0.5;

/// Which zones a criterion is about.
#[derive(Clone, Copy)]
enum ZoneSelection<'a> {
    Named(&'a str),
    All,
    /// A standing criterion leaves out each zone that the mission judges in its own way.
    Rest,
}

impl<'a> ZoneSelection<'a> {
    fn of(name: Option<&'a str>, criterion: &Criterion) -> Self {
        name.map_or(if criterion.name.is_some() { Self::All } else { Self::Rest }, Self::Named)
    }

    fn includes(self, zone: &Zone, context: &MeterContext) -> bool {
        let replaces = |own: &Criterion| {
            let is_of_zone = match (&own.measure, zone.rule) {
                (MetricKind::EntriesInto { zone: name }, ZoneRule::NoGo)
                | (MetricKind::SpeedingIn { zone: name }, ZoneRule::SpeedLimit(_)) => *name == zone.name,
                _ => false,
            };
            is_of_zone && own.during.is_none() && own.limit.is_some() && own.vehicles.contains(&context.index)
        };
        match self {
            Self::Named(name) => zone.name == name,
            Self::All => true,
            Self::Rest => !context.situation.manifest.criteria.iter().any(replaces),
        }
    }
}

/// The zones of a kind that are in force.
fn zones<'s>(
    context: &'s MeterContext,
    choice: ZoneSelection<'s>,
    is_no_go: bool,
) -> impl Iterator<Item = &'s Zone> {
    let is_wanted =
        move |zone: &&Zone| (zone.rule == ZoneRule::NoGo) == is_no_go && choice.includes(zone, context);
    context.situation.zones.iter().filter(is_wanted)
}

/// Whether a standing criterion has a zone of this kind to judge.
pub(crate) fn has_zone(context: &MeterContext, is_no_go: bool) -> bool {
    zones(context, ZoneSelection::Rest, is_no_go).any(|zone| context.situation.is_bound(context.index, zone))
}

/// For a vehicle that no zone bound. An event may have been meant to add one, and is judged on its own.
fn without_zone(kind: &str, context: &MeterContext) -> MeterResult {
    let situation = context.situation;
    let is_withheld = situation.fired.len() < situation.manifest.script.event_plans.len();
    MeterResult {
        is_withheld,
        ..MeterResult::unmeasured(format!("was bound by no {kind} zone, so there was nothing to judge"))
    }
}

/// The times that any part of the body went over no-go zones from outside them all.
pub(super) struct ZoneEntryMeter<'a> {
    choice: ZoneSelection<'a>,
    /// The zone of that name, if it is not a no-go zone of the site.
    own: Vec<Zone>,
    is_inside: bool,
    entries: usize,
    first: Option<MeterResult>,
}

impl<'a> ZoneEntryMeter<'a> {
    pub fn new(name: Option<&'a str>, criterion: &Criterion, manifest: &RunManifest) -> Self {
        let is_ruled =
            |name: &&str| manifest.zones.iter().any(|zone| zone.name == *name && zone.rule == ZoneRule::NoGo);
        let polygons = name.filter(|name| !is_ruled(name)).into_iter().flat_map(|name| {
            let zone = move |polygon: &geo::Polygon| {
                Zone::new(name.into(), ZoneRule::NoGo, ZoneScope::default(), polygon.clone())
            };
            manifest.script.zones[name].0.iter().map(zone)
        });
        Self {
            choice: ZoneSelection::of(name, criterion),
            own: polygons.collect(),
            is_inside: false,
            entries: 0,
            first: None,
        }
    }
}

impl Meter for ZoneEntryMeter<'_> {
    fn sample(&mut self, context: &MeterContext) {
        let (situation, body) = (context.situation, std::cell::OnceCell::new());
        let zone = zones(context, self.choice, true).chain(&self.own).find(|zone| {
            body.get_or_init(|| situation.swept_body(context.index)).is_over_zone(zone)
                && situation.is_in_scope(context.index, zone)
        });
        if let (Some(zone), false) = (zone, std::mem::replace(&mut self.is_inside, zone.is_some())) {
            self.entries += 1;
            let mend = match context.medium() != Medium::Ground && zone.scope.ceiling.is_none() {
                true if self.own.is_empty() => {
                    ", which has no ceiling (give its layer one, such as `ceiling: 30 m`),"
                }
                true => ", which has no ceiling (make it a `no_go` layer with one, such as `ceiling: 30 m`),",
                false => "",
            };
            let words = format!("entered the no-go zone `{}`{mend}", zone.name);
            self.first
                .get_or_insert(MeterResult::unmeasured(words).with(&zone.name).at(context.time_and_place()));
        }
    }

    fn result(&self, context: &MeterContext, _ending: &EndReason) -> MeterResult {
        if !zones(context, self.choice, true)
            .chain(&self.own)
            .any(|zone| context.situation.is_bound(context.index, zone))
        {
            return without_zone("no-go", context);
        }
        let first =
            self.first.clone().unwrap_or_else(|| MeterResult::unmeasured("had entered no no-go zone"));
        MeterResult { value: Some(MetricValue::Count(self.entries)), ..first }
    }
}

/// The most by which a limit was broken.
pub(super) struct SpeedingMeter<'a> {
    choice: ZoneSelection<'a>,
    /// Whether each zone has an allowance of its own. The worst breach is then the greatest share of that.
    is_proportional: bool,
    worst: Option<(f64, MeterResult)>,
}

impl<'a> SpeedingMeter<'a> {
    pub fn new(name: Option<&'a str>, criterion: &Criterion) -> Self {
        Self {
            choice: ZoneSelection::of(name, criterion),
            is_proportional: criterion.name.is_none(),
            worst: None,
        }
    }

    fn allowance(&self, limit: f64) -> Option<f64> {
        self.is_proportional.then(|| (SPEED_ALLOWANCE * limit).min(MOST_SPEED_ALLOWANCE))
    }
}

impl Meter for SpeedingMeter<'_> {
    fn sample(&mut self, context: &MeterContext) {
        let vehicle = context.vehicle();
        // Either end of the step may be outside the zone.
        let speed = context.speed(&vehicle.motion).min(context.speed(&vehicle.before));
        for zone in zones(context, self.choice, false) {
            let ZoneRule::SpeedLimit(limit) = zone.rule else { continue };
            let (excess, allowance) = (speed - limit, self.allowance(limit));
            let breach = excess / allowance.unwrap_or(1.0);
            if breach > self.worst.as_ref().map_or(0.0, |(worst, _)| *worst)
                && zone.meets(vehicle.step())
                && context.situation.is_in_scope(context.index, zone)
            {
                let words = format!(
                    "went at {} m/s in `{}`, where the limit is {} m/s: {} m/s over,",
                    beside(speed, limit, 2),
                    zone.name,
                    limit_beside(speed, limit),
                    beside(excess, allowance.or(context.limit).unwrap_or(excess), 2)
                );
                let finding = MeterResult::new(MetricValue::Amount(excess), words)
                    .with(&zone.name)
                    .at(context.time_and_place());
                self.worst = Some((breach, MeterResult { allowance, ..finding }));
            }
        }
    }

    fn result(&self, context: &MeterContext, _ending: &EndReason) -> MeterResult {
        let limit = |zone: &Zone| match zone.rule {
            ZoneRule::SpeedLimit(limit) if context.situation.is_bound(context.index, zone) => Some(limit),
            _ => None,
        };
        match (&self.worst, zones(context, self.choice, false).filter_map(limit).reduce(f64::min)) {
            (Some((_, worst)), _) => worst.clone(),
            (None, Some(lowest)) => MeterResult {
                allowance: self.allowance(lowest),
                ..MeterResult::new(MetricValue::Amount(0.0), "had broken no speed limit")
            },
            (None, None) => without_zone("speed", context),
        }
    }
}
