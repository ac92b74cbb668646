//! The `criteria` of a mission, or of a file of their own.

use std::sync::LazyLock;

use config::{InputError, InputErrors, Located, quantity};
use schemars::JsonSchema;
use scoring::{MetricScale, SIMPLE_METRICS, simple_metric};
use serde::{Deserialize, Deserializer};
use tasks::Statistic::{Max, Mean};
use tasks::{BodySet, Criterion, Limit, MetricKind, Objective, Stimulus};

use crate::formula;
use crate::names::{Heading, Name, NameList, NameLookup, PlaceName};

quantity!(Tolerance: LENGTH, 0.01..=1000.0);
quantity!(Weight: NUMBER, 0.01..=1000.0);

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct CriterionSpec {
    name: Option<String>,
    metric: Located<MetricName>,
    vehicles: Option<NameList>,
    during: Option<Name>,
    #[serde(default, deserialize_with = "given")]
    at_most: Option<Located<Option<String>>>,
    #[serde(default, deserialize_with = "given")]
    at_least: Option<Located<Option<String>>>,
    #[serde(default, deserialize_with = "given")]
    is: Option<Located<Option<bool>>>,
    weight: Option<Weight>,
    critical: Option<bool>,
    requirement: Option<Located<String>>,
    formula: Option<Located<String>>,
    class: Option<Name>,
    zone: Option<Name>,
    place: Option<PlaceName>,
    actor: Option<Name>,
    formation: Option<Name>,
    leader: Option<Name>,
    within: Option<Tolerance>,
    heading: Option<Heading>,
    to: Option<Name>,
    expect: Option<Located<MetricName>>,
}

/// Tells a key with no value from one that is not there.
fn given<'de, D: Deserializer<'de>, T: Deserialize<'de>>(deserializer: D) -> Result<Option<T>, D::Error> {
    T::deserialize(deserializer).map(Some)
}

/// A limit, if it has one. An empty one is refused, unless it is that of a stored run, which must still open.
fn stated<T: Clone>(limit: &Option<Located<Option<T>>>) -> Result<Option<Located<T>>, InputError> {
    match limit {
        Some(Located { value: Some(value), place }) => {
            Ok(Some(Located { value: value.clone(), place: place.clone() }))
        }
        Some(empty) if !config::store::is_recalling() => Err(empty
            .error("this limit is empty")
            .help("give it a value, or remove the key to have the metric only reported")),
        _ => Ok(None),
    }
}

/// Takes a criterion's keys for one metric, and looks up the names in them.
type ReadKeys<T> = fn(&mut CriterionSpec, NameLookup) -> Result<T, InputError>;

/// The metrics that are not among [`scoring::SIMPLE_METRICS`] or [`GOALS`].
#[rustfmt::skip]
const METRICS: &[(&str, MetricScale, ReadKeys<MetricKind>)] = &[
    ("distance_travelled", MetricScale::METRES, |_, _| Ok(MetricKind::DistanceDriven)),
    ("route_deviation_mean", MetricScale::METRES, |_, _| Ok(MetricKind::RouteDeviation(Mean))),
    ("route_deviation_max", MetricScale::METRES, |_, _| Ok(MetricKind::RouteDeviation(Max))),
    ("formation_deviation_mean", MetricScale::METRES, |_, _| Ok(MetricKind::FormationDeviation(Mean))),
    ("formation_deviation_max", MetricScale::METRES, |_, _| Ok(MetricKind::FormationDeviation(Max))),
    ("height_deviation_mean", MetricScale::METRES, |_, _| Ok(MetricKind::HeightDeviation(Mean))),
    ("height_deviation_max", MetricScale::METRES, |_, _| Ok(MetricKind::HeightDeviation(Max))),
    ("speed_deviation_mean", MetricScale::METRES_PER_SECOND, |_, _| Ok(MetricKind::SpeedDeviation(Mean))),
    ("speed_deviation_max", MetricScale::METRES_PER_SECOND, |_, _| Ok(MetricKind::SpeedDeviation(Max))),
    ("track_separation", MetricScale::METRES, CriterionSpec::track_separation),
    ("route_time", MetricScale::SECONDS, |_, _| Ok(MetricKind::RouteTime)),
    ("phase_time", MetricScale::SECONDS, |spec, _| take(&mut spec.during.clone(), "during").map(|_| MetricKind::PhaseTime)),
    ("mission_time", MetricScale::SECONDS, |_, _| Ok(MetricKind::MissionTime)),
    ("identified", MetricScale::Flag(true), |spec, names| Ok(MetricKind::Identified { actor: spec.actor(names)? })),
    ("false_reports", MetricScale::Count, |_, _| Ok(MetricKind::FalseReports)),
    ("response", MetricScale::SECONDS, CriterionSpec::response),
    ("distance_min", MetricScale::METRES, |spec, names| Ok(MetricKind::DistanceMin(spec.bodies(names)?))),
    ("time_to_collision_min", MetricScale::SECONDS, |spec, names| Ok(MetricKind::TimeToCollisionMin(spec.bodies(names)?))),
    ("holds", MetricScale::Flag(true), |spec, names| Ok(MetricKind::Holds(formula::read(&take(&mut spec.formula, "formula")?, names)?))),
    ("exposure_time", MetricScale::SECONDS, CriterionSpec::exposure_time),
    ("no_go_entries", MetricScale::Count, |spec, names| {
        Ok(spec.optional_zone(names)?.map_or(MetricKind::NoGoEntries, |zone| MetricKind::EntriesInto { zone }))
    }),
    ("speeding_max", MetricScale::METRES_PER_SECOND, |spec, names| {
        Ok(spec.optional_zone(names)?.map_or(MetricKind::SpeedingMax, |zone| MetricKind::SpeedingIn { zone }))
    }),
];

/// The things that a vehicle has either done or not. Each is a metric, and what a `response` can expect.
#[rustfmt::skip]
const GOALS: &[(&str, ReadKeys<Objective>)] = &[
    ("reached", |spec, names| Ok(Objective::Reached { place: spec.place(names)?, within: spec.within(3.0) })),
    ("parked", |spec, names| {
        let heading = spec.heading.take().map(Heading::yaw);
        Ok(Objective::Parked { place: spec.place(names)?, within: spec.within(1.0), heading })
    }),
    ("entered", |spec, names| Ok(Objective::Entered { zone: spec.zone(names)? })),
    ("left", |spec, names| Ok(Objective::Left { zone: spec.zone(names)? })),
    ("crossed", |spec, names| Ok(Objective::Crossed { zone: spec.zone(names)? })),
    ("circled", |spec, names| Ok(Objective::Circled { place: spec.place(names)?, within: spec.within(30.0) })),
    ("landed", |spec, names| Ok(Objective::Landed { zone: spec.zone(names)? })),
    ("formed", |spec, names| {
        let formation = names.formation(&take(&mut spec.formation, "formation")?)?;
        Ok(Objective::Formed { formation, within: spec.within(2.0) })
    }),
    ("imaged", |spec, names| Ok(Objective::Imaged { actor: spec.actor(names)?, within: spec.within(30.0) })),
    ("avoided", |spec, names| Ok(Objective::Avoided { actor: spec.actor(names)? })),
    ("stopped", |_, _| Ok(Objective::Stopped)),
    (ACKNOWLEDGED, |_, _| {
        Err(InputError::new("only a signal can be acknowledged")
            .help("write `metric: response, to: SIGNAL, expect: acknowledged`"))
    }),
];
const ACKNOWLEDGED: &str = "acknowledged";

static METRIC_NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| {
    let simple = SIMPLE_METRICS.iter().map(|metric| metric.name);
    simple.chain(GOALS.iter().map(|(name, _)| *name)).chain(METRICS.iter().map(|(name, ..)| *name)).collect()
});

/// One of [`METRIC_NAMES`].
#[derive(Clone, Copy)]
struct MetricName(&'static str);

impl<'de> Deserialize<'de> for MetricName {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        let known = METRIC_NAMES.iter().find(|known| **known == name);
        known.map(|name| Self(name)).ok_or_else(|| serde::de::Error::unknown_variant(&name, &METRIC_NAMES))
    }
}

pub(crate) fn resolve(
    specs: &[Located<CriterionSpec>],
    names: NameLookup,
) -> Result<Vec<Criterion>, InputErrors> {
    let (mut errors, mut criteria) = (InputErrors::default(), Vec::<Criterion>::new());
    for (number, spec) in (1..).zip(specs) {
        let criterion = spec.value.clone().resolve(number, names).map_err(|error| error.or_at(&spec.place));
        let Some(criterion) = errors.keep(criterion) else { continue };
        let is_twin = |other: &Criterion| {
            let is_joint = criterion.measure.is_joint() && other.measure.is_joint();
            other.name == criterion.name
                && (is_joint || other.vehicles.iter().any(|vehicle| criterion.vehicles.contains(vehicle)))
        };
        if criteria.iter().any(is_twin) {
            errors
                .push(spec.error("a vehicle has two criteria of this name").help("give one another `name`"));
        }
        criteria.push(criterion);
    }
    errors.or_value(Some(criteria))
}

impl JsonSchema for MetricName {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Metric".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({ "enum": *METRIC_NAMES })
    }
}

/// Each key is taken out as it is used, so what is left has no meaning for the metric.
impl CriterionSpec {
    pub fn names_vehicles(&self) -> bool {
        self.vehicles.is_some()
    }

    fn resolve(mut self, number: usize, names: NameLookup) -> Result<Criterion, InputError> {
        let mut vehicles = names.vehicles_or_all(self.vehicles.as_ref())?;
        let during = self.during.as_ref().map(|phase| names.phase(phase).map(|_| phase.value.clone()));
        let (measure, scale) = self.measure(names)?;
        let limit = match (&measure, self.limit(&scale)) {
            (MetricKind::Holds(_), Ok(Some(Limit::Is(true)))) => Some(Limit::AtLeast(0.0)),
            (MetricKind::Holds(_), _) => Err(InputError::new("a formula has no limit beside its own")
                .help("put the margin into the formula, or put `not` before it"))?,
            (_, limit) => limit?,
        };
        if let MetricKind::TrackSeparation { leader, .. } = measure {
            vehicles.retain(|vehicle| *vehicle != leader);
            if vehicles.is_empty() {
                Err(InputError::new("no vehicle can keep out of its own track")
                    .help("name a follower in `vehicles`"))?;
            }
        }
        let left_over = [
            ("zone", self.zone.is_some()),
            ("place", self.place.is_some()),
            ("actor", self.actor.is_some()),
            ("class", self.class.is_some()),
            ("formula", self.formula.is_some()),
            ("formation", self.formation.is_some()),
            ("leader", self.leader.is_some()),
            ("within", self.within.is_some()),
            ("heading", self.heading.is_some()),
            ("to", self.to.is_some()),
            ("expect", self.expect.is_some()),
            ("during", self.during.is_some() && measure == MetricKind::MissionTime),
        ];
        if let Some((key, _)) = left_over.iter().find(|(_, is_given)| *is_given) {
            return Err(InputError::new(format!("`{key}` means nothing to this metric")).help("remove it"));
        }
        if limit.is_none()
            && (self.weight.is_some()
                || self.critical == Some(true)
                || self.requirement.is_some()
                || matches!(measure, MetricKind::Response { .. }))
        {
            return Err(InputError::new("this criterion has no limit").help("add `at_most` or `at_least`"));
        }
        if let Some(blank) = self.requirement.as_ref().filter(|id| id.trim().is_empty()) {
            return Err(blank
                .error("this identifier is empty")
                .help("give one such as `REQ-12`, or remove the key"));
        }
        Ok(Criterion {
            name: Some(self.name.unwrap_or(format!("criterion {number}"))),
            measure,
            vehicles,
            during: during.transpose()?,
            limit,
            weight: self.weight.map_or(1.0, |weight| *weight),
            critical: self.critical,
            requirement: self.requirement.map(|id| id.trim().into()),
        })
    }

    fn measure(&mut self, names: NameLookup) -> Result<(MetricKind, MetricScale), InputError> {
        let name = self.metric.0;
        if name == "speed_max" && (self.actor.is_some() || self.class.is_some() || self.within.is_some()) {
            let (bodies, within) = (self.bodies(names)?, *take(&mut self.within, "within")?);
            Ok((MetricKind::SpeedNear { bodies, within }, MetricScale::METRES_PER_SECOND))
        } else if let Some(metric) = simple_metric(name) {
            Ok((metric.measure(), metric.scale))
        } else if let Some((_, scale, read)) = METRICS.iter().find(|(own, ..)| *own == name) {
            Ok((read(self, names)?, *scale))
        } else {
            Ok((MetricKind::Achieved(self.goal(&self.metric.clone(), names)?), MetricScale::Flag(true)))
        }
    }

    fn goal(&mut self, metric: &Located<MetricName>, names: NameLookup) -> Result<Objective, InputError> {
        let (_, read) = GOALS.iter().find(|(name, _)| *name == metric.0).ok_or_else(|| {
            let goals: Vec<_> = GOALS.iter().map(|(name, _)| *name).collect();
            metric
                .error("this is not something that a vehicle does")
                .help(format!("choose from: {}", goals.join(", ")))
        })?;
        read(self, names)
    }

    fn track_separation(&mut self, names: NameLookup) -> Result<MetricKind, InputError> {
        let zone = self.zone(names)?;
        Ok(MetricKind::TrackSeparation { zone, leader: names.vehicle(&take(&mut self.leader, "leader")?)? })
    }

    fn response(&mut self, names: NameLookup) -> Result<MetricKind, InputError> {
        let (to, expect) = (take(&mut self.to, "to")?, take(&mut self.expect, "expect")?);
        let to = stimulus(&to, names)?;
        let expect = match &to {
            Stimulus::Signal(signal) if expect.0 == ACKNOWLEDGED => {
                Objective::Acknowledged { signal: signal.clone() }
            }
            _ => self.goal(&expect, names)?,
        };
        Ok(MetricKind::Response { to, expect })
    }

    fn exposure_time(&mut self, names: NameLookup) -> Result<MetricKind, InputError> {
        let name = take(&mut self.actor, "actor")?;
        let (actor, zone) = (names.actor(&name)?, self.optional_zone(names)?);
        if !names.script.actors[actor].keeps_watch {
            Err(name.error(format!("`{}` sees nothing", name.value)).help("give that actor a `sight`"))?;
        }
        Ok(MetricKind::ExposureTime { actor, zone })
    }

    fn within(&mut self, usual: f64) -> f64 {
        self.within.take().map_or(usual, |within| *within)
    }

    fn zone(&mut self, names: NameLookup) -> Result<String, InputError> {
        names.zone(&take(&mut self.zone, "zone")?)
    }

    fn optional_zone(&mut self, names: NameLookup) -> Result<Option<String>, InputError> {
        self.zone.take().map(|zone| names.zone(&zone)).transpose()
    }

    fn place(&mut self, names: NameLookup) -> Result<String, InputError> {
        take(&mut self.place, "place").and_then(|name| names.place(&name).map(|_| name.value.0))
    }

    fn actor(&mut self, names: NameLookup) -> Result<usize, InputError> {
        names.actor(&take(&mut self.actor, "actor")?)
    }

    fn bodies(&mut self, names: NameLookup) -> Result<BodySet, InputError> {
        match self.actor.take() {
            Some(name) => names.bodies(&name),
            None => names.class(&take(&mut self.class, "actor` or `class")?),
        }
    }

    fn limit(&self, scale: &MetricScale) -> Result<Option<Limit>, InputError> {
        let number = |text: &Located<String>| match scale {
            MetricScale::Amount { dimension, unit: (_, unit), most } => dimension
                .parse(text, 0.0..=*most)
                .map(|si| si / unit)
                .map_err(|error| error.or_at(&text.place)),
            _ => text.trim().parse::<u32>().map(f64::from).map_err(|_| {
                text.error(format!("`{}` is not a count", text.value)).help("give a whole number, such as 0")
            }),
        };
        match (scale, &stated(&self.is)?, &stated(&self.at_most)?, &stated(&self.at_least)?) {
            (MetricScale::Flag(usual), is, None, None) => {
                Ok(Some(Limit::Is(is.as_ref().map_or(*usual, |is| **is))))
            }
            (MetricScale::Flag(_), ..) => {
                Err(InputError::new("this metric is yes or no").help("give `is`, or no limit"))
            }
            (_, Some(is), ..) => {
                Err(is.error("this metric is a number").help("give `at_most` or `at_least`"))
            }
            (_, _, Some(_), Some(least)) => {
                Err(least.error("a criterion has one limit").help("make it two criteria"))
            }
            (_, _, Some(most), None) => Ok(Some(Limit::AtMost(number(most)?))),
            (_, _, None, least) => Ok(least.as_ref().map(number).transpose()?.map(Limit::AtLeast)),
        }
    }
}

fn take<T>(value: &mut Option<T>, key: &str) -> Result<T, InputError> {
    value.take().ok_or_else(|| InputError::new(format!("this metric needs the key `{key}`")).help("add it"))
}

/// A signal comes before an event of the same name, and that before an actor.
fn stimulus(name: &Name, NameLookup { script, .. }: NameLookup) -> Result<Stimulus, InputError> {
    let signals = script.signals.iter().map(|name| (name.as_str(), Stimulus::Signal(name.clone())));
    let events = script.events.iter().map(|name| (name.as_str(), Stimulus::Event(name.clone())));
    let actors =
        script.actors.iter().enumerate().map(|(index, actor)| (actor.name.as_str(), Stimulus::Sight(index)));
    let (known, stimuli): (Vec<&str>, Vec<Stimulus>) = signals.chain(events).chain(actors).unzip();
    Ok(stimuli[crate::names::find(name, "signal, event or actor", known)?].clone())
}
