//! The kinds of failure in a campaign, and the runs that show them best.

use indexmap::{IndexMap, IndexSet};
use scoring::Verdict;

use crate::results::RunResult;

/// With fewer kinds than these, more runs are listed among the worst.
const FEWEST_FAILED: usize = 8;
const MOST_INVALID: usize = 4;

/// One way in which runs of one mission failed.
pub(crate) struct FailureKind<'a> {
    pub name: String,
    pub is_collision: bool,
    /// How many runs, of the sample and the search together.
    pub runs: usize,
    /// The one with the lowest score, and its reason of this kind.
    pub example: &'a RunResult,
    pub reason: String,
}

/// Every kind: collisions first, and then the commonest.
pub(crate) fn kinds(runs: &[RunResult]) -> Vec<FailureKind<'_>> {
    let mut kinds: IndexMap<(&str, String), FailureKind> = IndexMap::new();
    for run in failed_by_score(runs) {
        for cause in run.causes() {
            let first = FailureKind {
                name: cause.kind.clone(),
                is_collision: cause.is_collision,
                runs: 0,
                example: run,
                reason: cause.reason,
            };
            kinds.entry((run.mission.as_str(), cause.kind)).or_insert(first).runs += 1;
        }
    }
    let mut kinds: Vec<FailureKind> = kinds.into_values().collect();
    kinds.sort_by_key(|kind| (!kind.is_collision, std::cmp::Reverse(kind.runs)));
    kinds
}

/// The ids of an example of every kind and of the lowest scores, collisions first; and then of some invalid runs.
pub(crate) fn worst(runs: &[RunResult]) -> Vec<String> {
    let mut chosen: IndexSet<&str> = kinds(runs).iter().map(|kind| kind.example.id.as_str()).collect();
    let mut failed = failed_by_score(runs);
    failed.sort_by_cached_key(|run| !run.causes().iter().any(|cause| cause.is_collision));
    for run in &failed {
        if chosen.len() < FEWEST_FAILED {
            chosen.insert(&run.id);
        }
    }
    failed.retain(|run| chosen.contains(run.id.as_str()));
    let invalid = runs.iter().filter(|run| run.verdict() == Some(Verdict::Invalid)).take(MOST_INVALID);
    failed.into_iter().chain(invalid).map(|run| run.id.clone()).collect()
}

fn failed_by_score(runs: &[RunResult]) -> Vec<&RunResult> {
    let mut failed: Vec<&RunResult> = runs.iter().filter(|run| run.passed() == Some(false)).collect();
    failed.sort_by(|a, b| a.score().unwrap_or(0.0).total_cmp(&b.score().unwrap_or(0.0)));
    failed
}
