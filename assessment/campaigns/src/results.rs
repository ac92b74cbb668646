//! The result of one run as a report gives it, and the count of many.

use std::collections::HashSet;

use indexmap::IndexMap;
use scoring::Verdict;
use serde::{Deserialize, Serialize};

use crate::design::CampaignDesign;
use crate::outcome::{FailureCause, RunOutcome};
use crate::statistics;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct RunResult {
    pub id: String,
    pub mission: String,
    pub seed: u64,
    pub parameters: IndexMap<String, String>,
    /// The same as numbers. A value of a list has its index.
    pub point: Vec<f64>,
    /// Or else the search chose it.
    pub is_sample: bool,
    /// `None` if it has not been made.
    #[serde(flatten)]
    pub outcome: Option<RunOutcome>,
}

impl RunResult {
    pub fn verdict(&self) -> Option<Verdict> {
        self.outcome.as_ref().map(|outcome| outcome.verdict)
    }

    /// `None` if it says nothing about the stack.
    pub fn passed(&self) -> Option<bool> {
        self.verdict().filter(|verdict| *verdict != Verdict::Invalid).map(|verdict| verdict == Verdict::Pass)
    }

    pub fn score(&self) -> Option<f64> {
        self.outcome.as_ref()?.score
    }

    pub fn reasons(&self) -> &[String] {
        self.outcome.as_ref().map_or(&[], |outcome| &outcome.reasons)
    }

    /// Its mission's file, and the settings that make that into this run.
    pub fn recipe<'a>(&self, design: &'a CampaignDesign) -> (&'a str, Vec<String>) {
        let index = design.missions.iter().position(|own| own.name == self.mission).unwrap_or_default();
        (&design.missions[index].file, design.settings(&design.trial(index, self.seed, self.point.clone())))
    }

    pub fn failed_criteria(&self) -> &[String] {
        self.outcome.as_ref().map_or(&[], |outcome| &outcome.failed)
    }

    /// Why it did not pass, collisions first.
    pub fn causes(&self) -> Vec<FailureCause> {
        self.outcome.as_ref().map(RunOutcome::causes).unwrap_or_default()
    }

    /// The same for runs that went the same way bit for bit, and were judged alike.
    pub fn identity(&self) -> (&str, &str, Option<bool>, &[String]) {
        let digest = self.outcome.as_ref().and_then(|outcome| outcome.digest.as_deref());
        (&self.mission, digest.unwrap_or(&self.id), self.passed(), self.failed_criteria())
    }
}

/// Identical runs are one sample, so only the first of them is kept.
pub(crate) fn distinct<'a>(runs: impl Iterator<Item = &'a RunResult>) -> Vec<&'a RunResult> {
    let mut seen = HashSet::new();
    runs.filter(|&run| seen.insert(run.identity())).collect()
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct PassCounts {
    pub passed: usize,
    pub failed: usize,
    pub invalid: usize,
    pub missing: usize,
    /// Of those that passed or failed.
    pub pass_rate: Option<f64>,
    /// How many of those differ from each other.
    #[serde(default)]
    pub distinct: usize,
    /// At 95 % confidence, which only the distinct runs add to.
    pub interval: Option<[f64; 2]>,
}

impl PassCounts {
    pub fn of<'a>(runs: impl Iterator<Item = &'a RunResult> + Clone) -> Self {
        let count = |verdict| runs.clone().filter(|run| run.verdict() == verdict).count();
        let (passed, failed) = (count(Some(Verdict::Pass)), count(Some(Verdict::Fail)));
        let judged = Some(passed + failed).filter(|judged| *judged > 0);
        let pass_rate = judged.map(|judged| passed as f64 / judged as f64);
        let distinct = distinct(runs.clone().filter(|run| run.passed().is_some())).len();
        Self {
            passed,
            failed,
            invalid: count(Some(Verdict::Invalid)),
            missing: count(None),
            pass_rate,
            distinct,
            interval: pass_rate.map(|rate| statistics::wilson_interval(rate, distinct)),
        }
    }

    pub fn total(&self) -> usize {
        self.passed + self.failed + self.invalid + self.missing
    }

    pub fn is_mixed(&self) -> bool {
        self.passed > 0 && self.failed > 0
    }

    /// Even if all the runs that say nothing had passed.
    pub fn falls_short_of(&self, required: f64) -> bool {
        ((self.total() - self.failed) as f64) < required * self.total() as f64 - 1e-9
    }
}
