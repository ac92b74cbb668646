//! What a run is judged on, with every name looked up.

use serde::{Deserialize, Serialize};

use crate::{BodySet, Formula, Stimulus};

/// Something to measure, and with a limit, to judge.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Criterion {
    /// What the mission calls it.
    pub name: Option<String>,
    /// What is measured.
    pub measure: MetricKind,
    /// Each is measured on its own, unless the measure is [`MetricKind::is_joint`].
    pub vehicles: Vec<usize>,
    /// The phase that it is confined to.
    pub during: Option<String>,
    /// `None` if it is only to be reported.
    pub limit: Option<Limit>,
    /// Its part in the score, which its vehicles share equally.
    pub weight: f64,
    /// Whether its failure makes the score 0. If that is not said, only striking a person does.
    #[serde(default)]
    pub critical: Option<bool>,
    /// The identifier of the requirement that it tests.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub requirement: Option<String>,
}

/// In the unit of the measure.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Limit {
    Is(bool),
    AtMost(f64),
    AtLeast(f64),
}

/// A metric. Zones and places are those of the [`crate::MissionOutline`], and actors are counted as there.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "docs/reference/scoring.md defines each")]
pub enum MetricKind {
    MissedEvents,
    DistanceDriven,
    Achieved(Objective),
    RouteDeviation(Statistic),
    FormationDeviation(Statistic),
    HeightDeviation(Statistic),
    SpeedDeviation(Statistic),
    TrackSeparation {
        zone: String,
        leader: usize,
    },
    RouteTime,
    PhaseTime,
    MissionTime,
    Identified {
        actor: usize,
    },
    FalseReports,
    Response {
        to: Stimulus,
        expect: Objective,
    },
    ExposureTime {
        actor: usize,
        zone: Option<String>,
    },
    NoGoEntries,
    EntriesInto {
        zone: String,
    },
    SpeedingMax,
    SpeedingIn {
        zone: String,
    },
    DistanceMin(BodySet),
    TimeToCollisionMin(BodySet),
    SpeedNear {
        bodies: BodySet,
        within: f64,
    },
    Holds(Formula),
    /// A metric with no keys of its own, by its name. The scoring has the list of those.
    #[serde(untagged)]
    Simple(String),
}

/// Something that a vehicle has either done or not.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "docs/reference/scoring.md defines each")]
pub enum Objective {
    Reached { place: String, within: f64 },
    Parked { place: String, within: f64, heading: Option<f64> },
    Entered { zone: String },
    Left { zone: String },
    Crossed { zone: String },
    Circled { place: String, within: f64 },
    Landed { zone: String },
    Formed { formation: String, within: f64 },
    Imaged { actor: usize, within: f64 },
    Avoided { actor: usize },
    Stopped,
    Acknowledged { signal: String },
}

/// How a deviation is summed up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Statistic {
    /// Over distance driven.
    Mean,
    /// The largest.
    Max,
}

impl MetricKind {
    /// Those that it measures distances to.
    pub fn bodies(&self) -> Vec<&BodySet> {
        use crate::Signal::{DistanceToBodies, TimeToCollision};
        match self {
            Self::DistanceMin(bodies) | Self::TimeToCollisionMin(bodies) | Self::SpeedNear { bodies, .. } => {
                vec![bodies]
            }
            Self::Holds(formula) => {
                let of_signals = formula.signals.iter().filter_map(|(_, signal)| match signal {
                    DistanceToBodies(bodies) | TimeToCollision(bodies) => Some(bodies),
                    _ => None,
                });
                of_signals.collect()
            }
            _ => Vec::new(),
        }
    }

    /// Whether it is of the vehicles together.
    pub fn is_joint(&self) -> bool {
        matches!(
            self,
            Self::PhaseTime
                | Self::MissionTime
                | Self::MissedEvents
                | Self::Identified { .. }
                | Self::FalseReports
        )
    }
}
