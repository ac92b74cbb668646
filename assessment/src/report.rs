//! `report.json`.

use serde::Serialize;
use world::LocalFrame;

/// The result of a run.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Report {
    /// Of this format.
    pub version: u32,
    /// The mission's name.
    pub mission: String,
    /// The result in a word.
    pub verdict: Verdict,
    /// Why it failed or was invalid; empty for a pass.
    pub reasons: Vec<String>,
    /// Why the run ended when it did.
    pub ending: String,
    /// What the run's randomness came from.
    pub seed: u64,
    /// The mission's time at the end.
    pub sim_time_s: f64,
    /// Equal for two runs whose true state and scheduled measurements were equal. `None` if the record is cut short.
    pub digest: Option<String>,
    /// Of the `map` frame.
    pub origin: LocalFrame,
    /// The help that the driver had.
    pub aids: Vec<String>,
    /// What was assumed or mended in the input.
    pub warnings: Vec<String>,
    /// By category.
    pub metrics: Vec<Metric>,
}

impl Report {
    pub(crate) const VERSION: u32 = 1;

    /// The report as it is stored and printed.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a report has only string keys") + "\n"
    }
}

/// The result of a run in a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// Every criterion was met.
    Pass,
    /// At least one was not.
    Fail,
    /// The run says nothing about the driver.
    Invalid,
}

/// What a metric is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Category {
    /// Whether it did what was asked.
    Task,
    /// How closely.
    Deviation,
    /// How fast.
    Timing,
    /// At what risk.
    Safety,
}

/// A measured value, or a limit on one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Value {
    /// Yes or no.
    Flag(bool),
    /// How many.
    Count(usize),
    /// How much, in the metric's unit.
    Amount(f64),
}

/// One measurement of one vehicle. With `passed`, it is a criterion.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Metric {
    /// What it is about.
    pub category: Category,
    /// What it is called.
    pub name: &'static str,
    /// Whom it is about.
    pub vehicle: String,
    /// `None` if it could not be measured.
    pub value: Option<Value>,
    /// `None` for a flag or a count.
    pub unit: Option<&'static str>,
    /// What a flag must be, or the most that a number may be.
    pub limit: Option<Value>,
    /// `None` if it is not a criterion, or the run was invalid.
    pub passed: Option<bool>,
    /// When, where and how it failed.
    pub reason: Option<String>,
}

impl Metric {
    /// Makes it a criterion. One that could not be measured does not pass.
    pub(crate) fn limited_to(self, limit: Value, reason: impl FnOnce() -> String) -> Self {
        let passed = match (self.value, limit) {
            (Some(Value::Flag(value)), Value::Flag(wanted)) => value == wanted,
            (Some(Value::Count(value)), Value::Count(most)) => value <= most,
            (Some(Value::Amount(value)), Value::Amount(most)) => value <= most,
            _ => false,
        };
        Self { limit: Some(limit), passed: Some(passed), reason: (!passed).then(reason), ..self }
    }
}
