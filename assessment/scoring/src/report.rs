//! `report.json`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use world::LocalFrame;

/// The result of a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Report {
    /// Of this format.
    pub version: u32,
    /// Of the rules that it was scored by. Scores compare only where this is equal.
    #[serde(default = "first_scoring_version")]
    pub scoring_version: u32,
    /// The mission's name.
    pub mission: String,
    /// The result in a word.
    pub verdict: Verdict,
    /// From 0 to 100, which only a pass gets. `None` for an invalid run.
    pub score: Option<f64>,
    /// How much of the mission was done, from 0 to 1.
    pub progress: f64,
    /// Why it failed or was invalid; empty for a pass.
    pub reasons: Vec<String>,
    /// Why the run ended when it did.
    pub ending: String,
    /// What the run's randomness came from.
    pub seed: u64,
    /// The value that each of the mission's parameters took.
    pub parameters: BTreeMap<String, String>,
    /// The stack, its version and the user's labels.
    #[serde(default)]
    pub tested: record::TestedStack,
    /// The mission's time at the end.
    pub sim_time_s: f64,
    /// Equal for two runs whose true state and scheduled measurements were equal. `None` if the record is cut short.
    pub digest: Option<String>,
    /// Of the `map` frame.
    pub origin: LocalFrame,
    /// The help that the driver had.
    pub aids: Vec<String>,
    /// What was assumed or mended in the input, or was amiss with the stack's set-up.
    pub warnings: Vec<String>,
    /// What was used of each file, and what was left out.
    #[serde(default)]
    pub inputs: Vec<record::InputSummary>,
    /// The log that was scored, if this was a real drive.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub field_log: Option<String>,
    /// Those that its criteria name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub requirements: Vec<RequirementResult>,
    /// How the exchange with the stack went, if there was one.
    pub link: Option<record::LinkStatistics>,
    /// In their order.
    pub phases: Vec<PhaseTimes>,
    /// The mission's own, in the order of its file.
    #[serde(default)]
    pub events: Vec<EventOutcome>,
    /// By category.
    pub metrics: Vec<MetricResult>,
}

/// Reports that state none were scored by the first rules.
fn first_scoring_version() -> u32 {
    1
}

impl Report {
    /// Of the format.
    pub const VERSION: u32 = 1;
    /// Of the scoring rules. It grows with each release in which one record could get another result.
    pub const SCORING_VERSION: u32 = 2;

    /// The report as it is stored and printed.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a report has only string keys") + "\n"
    }
}

/// The result of a run in a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// Every criterion that applied was met.
    Pass,
    /// At least one was not.
    Fail,
    /// The run says nothing about the driver.
    Invalid,
}

/// What became of one requirement.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RequirementResult {
    /// What the mission calls it.
    pub id: String,
    /// The worst of those of its criteria.
    pub status: MetricStatus,
    /// Their names.
    pub criteria: Vec<String>,
}

/// A signal against time, thinned so that its peaks stay.
#[derive(Clone, Debug, PartialEq)]
pub struct SignalPlot {
    /// What the formula calls it.
    pub name: String,
    /// That of the values.
    pub unit: &'static str,
    /// The mission's.
    pub times: Vec<f64>,
    /// `None` where it has no finite value.
    pub values: Vec<Option<f64>>,
    /// A level to draw.
    pub limit: Option<f64>,
}

/// One part of a mission.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PhaseTimes {
    /// What the mission calls it.
    pub name: String,
    /// `None` if it never began.
    pub start_s: Option<f64>,
    /// `None` if it was never finished.
    pub end_s: Option<f64>,
}

/// What became of one of the mission's events.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EventOutcome {
    /// What the mission calls it.
    pub name: String,
    /// In a word.
    pub status: EventStatus,
    /// When it took place, if it did.
    pub time_s: Option<f64>,
    /// Why it did not, otherwise.
    pub reason: Option<String>,
}

/// Whether an event took place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EventStatus {
    /// It did.
    Fired,
    /// Chance ruled it out, or something that it depends on.
    Withheld,
    /// It did not, and the run may pass without it.
    NotFired,
    /// It did not, so the run was not tested as the mission asks and cannot pass.
    Missed,
}

/// What a metric is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MetricCategory {
    /// Whether it did what was asked.
    Task,
    /// How closely.
    Deviation,
    /// How fast.
    Timing,
    /// Whether it knew what it saw.
    Identification,
    /// Whether it did the right thing when something happened, and how soon.
    Response,
    /// At what risk.
    Safety,
}

/// A measured value, or a limit on one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum MetricValue {
    /// Yes or no.
    Flag(bool),
    /// How many.
    Count(usize),
    /// How much, in the metric's unit.
    Amount(f64),
}

impl MetricValue {
    /// As a number, in which yes is 1.
    pub fn number(self) -> f64 {
        match self {
            Self::Flag(flag) => flag.into(),
            Self::Count(count) => count as f64,
            Self::Amount(amount) => amount,
        }
    }
}

/// How a value must stand to its limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "the names say it all")]
pub enum LimitKind {
    Is,
    AtMost,
    AtLeast,
}

/// What became of a metric.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MetricStatus {
    /// It has no limit, or the run was invalid.
    NotJudged,
    /// It is within its limit.
    Passed,
    /// It is not.
    Failed,
    /// It could not be measured, which fails too.
    NotEvaluated,
    /// The mission withheld what it depends on. It counts neither way.
    NotApplicable,
}

/// One measurement. With a `limit`, it is a criterion.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MetricResult {
    /// What it is about.
    pub category: MetricCategory,
    /// What is measured, such as `collisions`.
    pub name: String,
    /// What the mission calls it, if it is one of the mission's own. No two of one vehicle's are the same.
    pub criterion: Option<String>,
    /// The identifier of the requirement that it tests.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub requirement: Option<String>,
    /// For one of the mission's own, or one of zones, a text that changes when what is measured does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub definition: Option<String>,
    /// Whom it is about: `all` for the vehicles together.
    pub vehicle: String,
    /// The phase that it is confined to.
    pub phase: Option<String>,
    /// `None` if it could not be measured, or is infinite.
    pub value: Option<MetricValue>,
    /// `None` for a flag or a count.
    pub unit: Option<String>,
    /// What the value is held to.
    pub limit: Option<MetricValue>,
    /// In which way.
    pub bound: Option<LimitKind>,
    /// Its part in the score; 0 if it has no limit.
    pub weight: f64,
    /// Whether its failure makes the score 0.
    #[serde(default)]
    pub critical: bool,
    /// What became of it.
    pub status: MetricStatus,
    /// `None` if it is not judged or not applicable.
    pub passed: Option<bool>,
    /// When, where and how it failed, in words.
    pub reason: Option<String>,
    /// The same as data.
    pub failure: Option<CriterionFailure>,
    /// What shows the failure of a formula. It is only for the page.
    #[serde(skip)]
    pub plots: Vec<SignalPlot>,
}

/// When, where and how a criterion failed. For something left undone, that is the nearest miss, or an end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CriterionFailure {
    /// The mission's time.
    pub time_s: f64,
    /// In metres east and north.
    pub position: [f64; 2],
    /// The same place in degrees.
    pub lat: f64,
    /// Likewise.
    pub lon: f64,
    /// The vehicle, then the other things involved.
    pub objects: Vec<String>,
    /// What was measured.
    pub value: Option<MetricValue>,
    /// What it was held to.
    pub limit: MetricValue,
}
