//! Whether the vehicle kept out of no-go zones, and to the limits of speed zones.

use record::{Ending, Manifest};
use tasks::{Criterion, Measure};
use world::{Medium, Rule, Scope, Zone};

use super::meter::{Context, Finding, Meter};
use crate::Value;
use crate::rounding::{beside, limit_beside};

/// By default a vehicle may be this share over a limit, up to so many m/s: what a good speed controller overshoots by.
const SPEED_ALLOWANCE: f64 = 0.1;
pub(crate) const MOST_SPEED_ALLOWANCE: f64 = 0.5;

/// Which zones a criterion is about.
#[derive(Clone, Copy)]
enum Choice<'a> {
    Named(&'a str),
    All,
    /// A standing criterion leaves out each zone that the mission judges in its own way.
    Rest,
}

impl<'a> Choice<'a> {
    fn of(name: Option<&'a str>, criterion: &Criterion) -> Self {
        name.map_or(if criterion.name.is_some() { Self::All } else { Self::Rest }, Self::Named)
    }

    fn includes(self, zone: &Zone, context: &Context) -> bool {
        let replaces = |own: &Criterion| {
            let is_of_zone = match (&own.measure, zone.rule) {
                (Measure::EntriesInto { zone: name }, Rule::NoGo)
                | (Measure::SpeedingIn { zone: name }, Rule::SpeedLimit(_)) => *name == zone.name,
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
fn zones<'s>(context: &'s Context, choice: Choice<'s>, is_no_go: bool) -> impl Iterator<Item = &'s Zone> {
    let is_wanted =
        move |zone: &&Zone| (zone.rule == Rule::NoGo) == is_no_go && choice.includes(zone, context);
    context.situation.zones.iter().filter(is_wanted)
}

/// Whether a standing criterion has a zone of this kind to judge.
pub(crate) fn has_zone(context: &Context, is_no_go: bool) -> bool {
    zones(context, Choice::Rest, is_no_go).any(|zone| context.situation.is_bound(context.index, zone))
}

/// For a vehicle that no zone bound. An event may have been meant to add one, and is judged on its own.
fn without_zone(kind: &str, context: &Context) -> Finding {
    let situation = context.situation;
    let is_withheld = situation.fired.len() < situation.manifest.script.event_plans.len();
    Finding {
        is_withheld,
        ..Finding::unmeasured(format!("was bound by no {kind} zone, so there was nothing to judge"))
    }
}

/// The times that any part of the body went over no-go zones from outside them all.
pub(super) struct Entries<'a> {
    choice: Choice<'a>,
    /// The zone of that name, if it is not a no-go zone of the site.
    own: Vec<Zone>,
    is_inside: bool,
    entries: usize,
    first: Option<Finding>,
}

impl<'a> Entries<'a> {
    pub fn new(name: Option<&'a str>, criterion: &Criterion, manifest: &Manifest) -> Self {
        let is_ruled =
            |name: &&str| manifest.zones.iter().any(|zone| zone.name == *name && zone.rule == Rule::NoGo);
        let polygons = name.filter(|name| !is_ruled(name)).into_iter().flat_map(|name| {
            let zone = move |polygon: &geo::Polygon| {
                Zone::new(name.into(), Rule::NoGo, Scope::default(), polygon.clone())
            };
            manifest.script.zones[name].0.iter().map(zone)
        });
        Self {
            choice: Choice::of(name, criterion),
            own: polygons.collect(),
            is_inside: false,
            entries: 0,
            first: None,
        }
    }
}

impl Meter for Entries<'_> {
    fn sample(&mut self, context: &Context) {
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
            self.first.get_or_insert(Finding::unmeasured(words).with(&zone.name).at(context.moment()));
        }
    }

    fn finding(&self, context: &Context, _ending: &Ending) -> Finding {
        if !zones(context, self.choice, true)
            .chain(&self.own)
            .any(|zone| context.situation.is_bound(context.index, zone))
        {
            return without_zone("no-go", context);
        }
        let first = self.first.clone().unwrap_or_else(|| Finding::unmeasured("had entered no no-go zone"));
        Finding { value: Some(Value::Count(self.entries)), ..first }
    }
}

/// The most by which a limit was broken.
pub(super) struct Speeding<'a> {
    choice: Choice<'a>,
    /// Whether each zone has an allowance of its own. The worst breach is then the greatest share of that.
    is_proportional: bool,
    worst: Option<(f64, Finding)>,
}

impl<'a> Speeding<'a> {
    pub fn new(name: Option<&'a str>, criterion: &Criterion) -> Self {
        Self { choice: Choice::of(name, criterion), is_proportional: criterion.name.is_none(), worst: None }
    }

    fn allowance(&self, limit: f64) -> Option<f64> {
        self.is_proportional.then(|| (SPEED_ALLOWANCE * limit).min(MOST_SPEED_ALLOWANCE))
    }
}

impl Meter for Speeding<'_> {
    fn sample(&mut self, context: &Context) {
        let vehicle = context.vehicle();
        // Either end of the step may be outside the zone.
        let speed = context.speed(&vehicle.motion).min(context.speed(&vehicle.before));
        for zone in zones(context, self.choice, false) {
            let Rule::SpeedLimit(limit) = zone.rule else { continue };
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
                let finding =
                    Finding::new(Value::Amount(excess), words).with(&zone.name).at(context.moment());
                self.worst = Some((breach, Finding { allowance, ..finding }));
            }
        }
    }

    fn finding(&self, context: &Context, _ending: &Ending) -> Finding {
        let limit = |zone: &Zone| match zone.rule {
            Rule::SpeedLimit(limit) if context.situation.is_bound(context.index, zone) => Some(limit),
            _ => None,
        };
        match (&self.worst, zones(context, self.choice, false).filter_map(limit).reduce(f64::min)) {
            (Some((_, worst)), _) => worst.clone(),
            (None, Some(lowest)) => Finding {
                allowance: self.allowance(lowest),
                ..Finding::new(Value::Amount(0.0), "had broken no speed limit")
            },
            (None, None) => without_zone("speed", context),
        }
    }
}
