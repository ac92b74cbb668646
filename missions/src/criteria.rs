//! The `criteria` of a mission, or of a file of their own.

use std::path::Path;

use input::units::{ANGLE, Dimension, LENGTH, NUMBER, SPEED, TIME};
use input::{Document, Fault, Faults, Placed, quantity};
use record::{CLEARANCE_RANGE, Criterion, Goal, Limit, Manifest, Measure, Statistic, Stimulus};
use serde::{Deserialize, Deserializer};

use crate::names::{Heading, Name, Names, PlaceName, Several};
use crate::{FORMAT_VERSION, Mission, judgeable};

quantity!(Tolerance: LENGTH, 0.01..=1000.0);
quantity!(Weight: NUMBER, 0.01..=1000.0);

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct CriterionSpec {
    name: Option<String>,
    metric: Placed<Metric>,
    vehicles: Option<Several>,
    during: Option<Name>,
    #[serde(default, deserialize_with = "given")]
    at_most: Option<Placed<Option<String>>>,
    #[serde(default, deserialize_with = "given")]
    at_least: Option<Placed<Option<String>>>,
    #[serde(default, deserialize_with = "given")]
    is: Option<Placed<Option<bool>>>,
    weight: Option<Weight>,
    critical: Option<bool>,
    zone: Option<Name>,
    place: Option<PlaceName>,
    actor: Option<Name>,
    formation: Option<Name>,
    leader: Option<Name>,
    within: Option<Tolerance>,
    heading: Option<Heading>,
    to: Option<Name>,
    expect: Option<Placed<Metric>>,
}

/// Tells a key with no value from one that is not there.
fn given<'de, D: Deserializer<'de>, T: Deserialize<'de>>(deserializer: D) -> Result<Option<T>, D::Error> {
    T::deserialize(deserializer).map(Some)
}

/// A limit, if it has one. An empty one is refused, unless it is that of a stored run, which must still open.
fn stated<T: Clone>(limit: &Option<Placed<Option<T>>>) -> Result<Option<Placed<T>>, Fault> {
    match limit {
        Some(Placed { value: Some(value), place }) => {
            Ok(Some(Placed { value: value.clone(), place: place.clone() }))
        }
        Some(empty) if !input::store::is_recalling() => Err(empty
            .fault("this limit is empty")
            .help("give it a value, or remove the key to have the metric only reported")),
        _ => Ok(None),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Metric {
    RouteCompleted,
    OrdersFollowed,
    WaypointsReached,
    DistanceTravelled,
    Reached,
    Parked,
    Entered,
    Left,
    Crossed,
    Circled,
    Landed,
    Formed,
    Imaged,
    Avoided,
    Stopped,
    Acknowledged,
    RouteDeviationMean,
    RouteDeviationMax,
    FormationDeviationMean,
    FormationDeviationMax,
    HeightDeviationMean,
    HeightDeviationMax,
    SpeedDeviationMean,
    SpeedDeviationMax,
    TrackSeparation,
    RouteTime,
    PhaseTime,
    MissionTime,
    Identified,
    FalseReports,
    Response,
    Collisions,
    ImpactSpeedMax,
    Rollover,
    Wrecked,
    SinkRateMax,
    ExposureTime,
    LeftSite,
    TiltMax,
    ClearanceMin,
    RolloverMarginMin,
    StuckTime,
    NoGoEntries,
    SpeedingMax,
}

/// What a metric's limit is written in.
enum Scale {
    /// With the answer that is usually wanted.
    Flag(bool),
    Count,
    /// With the size of the report's unit, and the largest limit.
    Amount(&'static Dimension, f64, f64),
}

/// Reads a file of `criteria`, which may name whatever the mission of a recorded run did.
///
/// If that `mission` can still be loaded, a limit with nothing to judge in it is refused.
pub fn read_criteria(
    path: &Path,
    manifest: &Manifest,
    mission: Option<&Mission>,
) -> Result<Vec<Criterion>, Faults> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct File {
        #[serde(rename = "version")]
        _version: f64,
        criteria: Vec<Placed<CriterionSpec>>,
    }
    let document = Document::read(path)?;
    document.expect_version(FORMAT_VERSION)?;
    let vehicles: Vec<&str> = manifest.tasks.iter().map(|task| task.vehicle.as_str()).collect();
    let (specs, mut faults) = (document.decode::<File>()?.criteria, Faults::default());
    let mut criteria = resolve(&specs, Names { vehicles: &vehicles, script: &manifest.script })?;
    if let Some(mission) = mission.filter(|mission| mission.vehicles.len() == vehicles.len()) {
        judgeable::check(mission, &mut criteria, &specs, &mut faults);
    }
    faults.or_value(Some(criteria))
}

pub(crate) fn resolve(specs: &[Placed<CriterionSpec>], names: Names) -> Result<Vec<Criterion>, Faults> {
    let (mut faults, mut criteria) = (Faults::default(), Vec::<Criterion>::new());
    for (number, spec) in (1..).zip(specs) {
        let criterion = spec.value.clone().resolve(number, names).map_err(|fault| fault.or_at(&spec.place));
        let Some(criterion) = faults.keep(criterion) else { continue };
        let is_twin = |other: &Criterion| {
            let is_joint = criterion.measure.is_joint() && other.measure.is_joint();
            other.name == criterion.name
                && (is_joint || other.vehicles.iter().any(|vehicle| criterion.vehicles.contains(vehicle)))
        };
        if criteria.iter().any(is_twin) {
            faults
                .push(spec.fault("a vehicle has two criteria of this name").help("give one another `name`"));
        }
        criteria.push(criterion);
    }
    faults.or_value(Some(criteria))
}

/// Each key is taken out as it is used, so what is left has no meaning for the metric.
impl CriterionSpec {
    pub fn names_vehicles(&self) -> bool {
        self.vehicles.is_some()
    }

    fn resolve(mut self, number: usize, names: Names) -> Result<Criterion, Fault> {
        let mut vehicles = names.vehicles_or_all(self.vehicles.as_ref())?;
        let during = self.during.as_ref().map(|phase| names.phase(phase).map(|_| phase.value.clone()));
        let (measure, scale) = self.measure(names)?;
        let limit = self.limit(&scale)?;
        if let Measure::TrackSeparation { leader, .. } = measure {
            vehicles.retain(|vehicle| *vehicle != leader);
            if vehicles.is_empty() {
                Err(Fault::new("no vehicle can keep out of its own track")
                    .help("name a follower in `vehicles`"))?;
            }
        }
        let left_over = [
            ("zone", self.zone.is_some()),
            ("place", self.place.is_some()),
            ("actor", self.actor.is_some()),
            ("formation", self.formation.is_some()),
            ("leader", self.leader.is_some()),
            ("within", self.within.is_some()),
            ("heading", self.heading.is_some()),
            ("to", self.to.is_some()),
            ("expect", self.expect.is_some()),
            ("during", self.during.is_some() && measure == Measure::MissionTime),
        ];
        if let Some((key, _)) = left_over.iter().find(|(_, is_given)| *is_given) {
            return Err(Fault::new(format!("`{key}` means nothing to this metric")).help("remove it"));
        }
        if limit.is_none()
            && (self.weight.is_some()
                || self.critical == Some(true)
                || matches!(measure, Measure::Response { .. }))
        {
            return Err(Fault::new("this criterion has no limit").help("add `at_most` or `at_least`"));
        }
        Ok(Criterion {
            name: Some(self.name.unwrap_or(format!("criterion {number}"))),
            measure,
            vehicles,
            during: during.transpose()?,
            limit,
            weight: self.weight.map_or(1.0, |weight| *weight),
            critical: self.critical,
        })
    }

    fn measure(&mut self, names: Names) -> Result<(Measure, Scale), Fault> {
        use Statistic::{Max, Mean};
        let [length, speed, time] =
            [&LENGTH, &SPEED, &TIME].map(|dimension| Scale::Amount(dimension, 1.0, 1e8));
        Ok(match *self.metric {
            Metric::RouteCompleted => (Measure::RouteCompleted, Scale::Flag(true)),
            Metric::OrdersFollowed => (Measure::OrdersFollowed, Scale::Flag(true)),
            Metric::WaypointsReached => (Measure::WaypointsReached, Scale::Count),
            Metric::DistanceTravelled => (Measure::DistanceDriven, length),
            Metric::RouteDeviationMean => (Measure::RouteDeviation(Mean), length),
            Metric::RouteDeviationMax => (Measure::RouteDeviation(Max), length),
            Metric::FormationDeviationMean => (Measure::FormationDeviation(Mean), length),
            Metric::FormationDeviationMax => (Measure::FormationDeviation(Max), length),
            Metric::HeightDeviationMean => (Measure::HeightDeviation(Mean), length),
            Metric::HeightDeviationMax => (Measure::HeightDeviation(Max), length),
            Metric::SpeedDeviationMean => (Measure::SpeedDeviation(Mean), speed),
            Metric::SpeedDeviationMax => (Measure::SpeedDeviation(Max), speed),
            Metric::TrackSeparation => {
                let zone = names.zone(&take(&mut self.zone, "zone")?)?;
                let leader = names.vehicle(&take(&mut self.leader, "leader")?)?;
                (Measure::TrackSeparation { zone, leader }, length)
            }
            Metric::RouteTime => (Measure::RouteTime, time),
            Metric::PhaseTime => {
                take(&mut self.during.clone(), "during").map(|_| (Measure::PhaseTime, time))?
            }
            Metric::MissionTime => (Measure::MissionTime, time),
            Metric::Identified => (
                Measure::Identified { actor: names.actor(&take(&mut self.actor, "actor")?)? },
                Scale::Flag(true),
            ),
            Metric::FalseReports => (Measure::FalseReports, Scale::Count),
            Metric::Response => {
                let (to, expect) = (take(&mut self.to, "to")?, take(&mut self.expect, "expect")?);
                let to = stimulus(&to, names)?;
                let expect = match (*expect, &to) {
                    (Metric::Acknowledged, Stimulus::Signal(signal)) => {
                        Goal::Acknowledged { signal: signal.clone() }
                    }
                    _ => self.goal(&expect, names)?,
                };
                (Measure::Response { to, expect }, time)
            }
            Metric::Collisions => (Measure::Collisions, Scale::Count),
            Metric::ImpactSpeedMax => (Measure::ImpactSpeedMax, speed),
            Metric::Rollover => (Measure::Rollover, Scale::Flag(false)),
            Metric::Wrecked => (Measure::Wrecked, Scale::Flag(false)),
            Metric::SinkRateMax => (Measure::SinkRateMax, speed),
            Metric::ExposureTime => {
                let (name, zone) = (take(&mut self.actor, "actor")?, self.zone.take());
                let (actor, zone) = (names.actor(&name)?, zone.map(|zone| names.zone(&zone)).transpose()?);
                if !names.script.actors[actor].keeps_watch {
                    Err(name
                        .fault(format!("`{}` sees nothing", name.value))
                        .help("give that actor a `sight`"))?;
                }
                (Measure::ExposureTime { actor, zone }, time)
            }
            Metric::LeftSite => (Measure::LeftSite, Scale::Flag(false)),
            Metric::TiltMax => {
                (Measure::TiltMax, Scale::Amount(&ANGLE, 1_f64.to_radians(), 180_f64.to_radians()))
            }
            Metric::ClearanceMin => (Measure::ClearanceMin, Scale::Amount(&LENGTH, 1.0, CLEARANCE_RANGE)),
            Metric::RolloverMarginMin => (Measure::RolloverMarginMin, Scale::Amount(&NUMBER, 0.01, 1.0)),
            Metric::StuckTime => (Measure::StuckTime, time),
            Metric::NoGoEntries => {
                let zone = self.zone.take().map(|zone| names.zone(&zone)).transpose()?;
                (zone.map_or(Measure::NoGoEntries, |zone| Measure::EntriesInto { zone }), Scale::Count)
            }
            Metric::SpeedingMax => {
                let zone = self.zone.take().map(|zone| names.zone(&zone)).transpose()?;
                (zone.map_or(Measure::SpeedingMax, |zone| Measure::SpeedingIn { zone }), speed)
            }
            _ => (Measure::Achieved(self.goal(&self.metric.clone(), names)?), Scale::Flag(true)),
        })
    }

    fn goal(&mut self, metric: &Placed<Metric>, names: Names) -> Result<Goal, Fault> {
        let mut within = |usual: f64| self.within.take().map_or(usual, |within| *within);
        let mut zone = || names.zone(&take(&mut self.zone, "zone")?);
        let mut place =
            || take(&mut self.place, "place").and_then(|name| names.place(&name).map(|_| name.value.0));
        let mut actor = || names.actor(&take(&mut self.actor, "actor")?);
        Ok(match **metric {
            Metric::Reached => Goal::Reached { place: place()?, within: within(3.0) },
            Metric::Parked => Goal::Parked {
                place: place()?,
                within: within(1.0),
                heading: self.heading.take().map(Heading::yaw),
            },
            Metric::Entered => Goal::Entered { zone: zone()? },
            Metric::Left => Goal::Left { zone: zone()? },
            Metric::Crossed => Goal::Crossed { zone: zone()? },
            Metric::Circled => Goal::Circled { place: place()?, within: within(30.0) },
            Metric::Landed => Goal::Landed { zone: zone()? },
            Metric::Formed => {
                let formation = names.formation(&take(&mut self.formation, "formation")?)?;
                Goal::Formed { formation, within: within(2.0) }
            }
            Metric::Imaged => Goal::Imaged { actor: actor()?, within: within(30.0) },
            Metric::Avoided => Goal::Avoided { actor: actor()? },
            Metric::Stopped => Goal::Stopped,
            Metric::Acknowledged => Err(metric
                .fault("only a signal can be acknowledged")
                .help("write `metric: response, to: SIGNAL, expect: acknowledged`"))?,
            _ => Err(metric.fault("this is not something that a vehicle does").help(
                "choose from: reached, parked, entered, left, crossed, circled, landed, formed, imaged, avoided, stopped, acknowledged",
            ))?,
        })
    }

    fn limit(&self, scale: &Scale) -> Result<Option<Limit>, Fault> {
        let number = |text: &Placed<String>| match scale {
            Scale::Amount(dimension, unit, most) => dimension
                .parse(text, 0.0..=*most)
                .map(|si| si / unit)
                .map_err(|fault| fault.or_at(&text.place)),
            _ => text.trim().parse::<u32>().map(f64::from).map_err(|_| {
                text.fault(format!("`{}` is not a count", text.value)).help("give a whole number, such as 0")
            }),
        };
        match (scale, &stated(&self.is)?, &stated(&self.at_most)?, &stated(&self.at_least)?) {
            (Scale::Flag(usual), is, None, None) => {
                Ok(Some(Limit::Is(is.as_ref().map_or(*usual, |is| **is))))
            }
            (Scale::Flag(_), ..) => {
                Err(Fault::new("this metric is yes or no").help("give `is`, or no limit"))
            }
            (_, Some(is), ..) => {
                Err(is.fault("this metric is a number").help("give `at_most` or `at_least`"))
            }
            (_, _, Some(_), Some(least)) => {
                Err(least.fault("a criterion has one limit").help("make it two criteria"))
            }
            (_, _, Some(most), None) => Ok(Some(Limit::AtMost(number(most)?))),
            (_, _, None, least) => Ok(least.as_ref().map(number).transpose()?.map(Limit::AtLeast)),
        }
    }
}

fn take<T>(value: &mut Option<T>, key: &str) -> Result<T, Fault> {
    value.take().ok_or_else(|| Fault::new(format!("this metric needs the key `{key}`")).help("add it"))
}

/// A signal comes before an event of the same name, and that before an actor.
fn stimulus(name: &Name, Names { script, .. }: Names) -> Result<Stimulus, Fault> {
    let signals = script.signals.iter().map(|name| (name.as_str(), Stimulus::Signal(name.clone())));
    let events = script.events.iter().map(|name| (name.as_str(), Stimulus::Event(name.clone())));
    let actors =
        script.actors.iter().enumerate().map(|(index, actor)| (actor.name.as_str(), Stimulus::Sight(index)));
    let (known, stimuli): (Vec<&str>, Vec<Stimulus>) = signals.chain(events).chain(actors).unzip();
    Ok(stimuli[crate::names::find(name, "signal, event or actor", known)?].clone())
}
