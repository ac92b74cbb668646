//! How each requirement fared over the runs of one mission.

use indexmap::IndexMap;
use scoring::MetricStatus;
use serde::{Deserialize, Serialize};

use crate::results::{RunResult, distinct};
use crate::statistics::wilson_interval;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct RequirementTally {
    pub id: String,
    pub passed: usize,
    /// With those in which it could not be evaluated.
    pub failed: usize,
    /// The runs that gave no occasion for it, or that have no verdict.
    pub not_tested: usize,
    /// Of its pass rate, at 95 % confidence. Only the distinct runs add to that.
    pub interval: Option<[f64; 2]>,
    /// The id of the first run that failed it.
    pub example: Option<String>,
}

pub(crate) fn tally(runs: &[&RunResult]) -> Vec<RequirementTally> {
    let mut results: IndexMap<&String, Vec<(&RunResult, bool)>> = IndexMap::new();
    for (run, outcome) in runs.iter().filter_map(|run| Some((*run, run.outcome.as_ref()?))) {
        for (id, status) in &outcome.requirements {
            let is_tested = run.passed().is_some()
                && !matches!(status, MetricStatus::NotApplicable | MetricStatus::NotJudged);
            results
                .entry(id)
                .or_default()
                .extend(is_tested.then_some((run, *status == MetricStatus::Passed)));
        }
    }
    let tally = |(id, tested): (&String, Vec<(&RunResult, bool)>)| {
        let passed = tested.iter().filter(|(_, has_passed)| *has_passed).count();
        let different = distinct(tested.iter().map(|(run, _)| *run)).len();
        RequirementTally {
            id: id.clone(),
            passed,
            failed: tested.len() - passed,
            not_tested: runs.len() - tested.len(),
            interval: (different > 0)
                .then(|| wilson_interval(passed as f64 / tested.len() as f64, different)),
            example: tested.iter().find(|(_, has_passed)| !has_passed).map(|(run, _)| run.id.clone()),
        }
    };
    results.into_iter().map(tally).collect()
}

impl RequirementTally {
    pub const HEADINGS: [&str; 6] =
        ["Mission", "Requirement", "95 % interval", "Passed", "Not tested", "Failed in"];

    pub fn cells(&self, mission: &str) -> [String; 6] {
        let interval = self.interval.map(|[least, most]| {
            format!("{:.0} % to {:.0} %", (100.0 * least).floor(), (100.0 * most).ceil())
        });
        [
            mission.into(),
            self.id.clone(),
            interval.unwrap_or_default(),
            format!("{} of {}", self.passed, self.passed + self.failed),
            self.not_tested.to_string(),
            self.example.clone().unwrap_or_default(),
        ]
    }
}
