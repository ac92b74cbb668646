//! Bringing two campaigns under one version of the scoring rules, so that a stack is not blamed for a change to those.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use record::RunFolder;
use scoring::Report;

use crate::folder::CampaignFolder;
use crate::outcome::RunOutcome;
use crate::summary::CampaignSummary;

/// What became of one campaign's runs that other rules had scored.
#[derive(Clone, Copy, Default)]
pub(crate) struct RescoringResult {
    pub scored_again: usize,
    /// These have no outcome now.
    pub without_record: usize,
}

pub(crate) fn are_rules_mixed(summaries: [&CampaignSummary; 2]) -> bool {
    let judged = summaries.into_iter().flat_map(|summary| &summary.runs).filter(|run| run.passed().is_some());
    judged.filter_map(|run| Some(run.outcome.as_ref()?.scoring_version)).collect::<BTreeSet<_>>().len() > 1
}

/// The summary as today's rules give it. `path` is what it was read from. Nothing there is changed.
pub(crate) fn rescore(mut summary: CampaignSummary, path: &Path) -> (CampaignSummary, RescoringResult) {
    let folder = CampaignFolder::at(if path.is_file() { path.parent().unwrap_or(path) } else { path });
    let (mut outcomes, mut rescoring) = (HashMap::new(), RescoringResult::default());
    for run in std::mem::take(&mut summary.runs) {
        let is_judged = run.passed().is_some();
        let Some(stored) = run.outcome else { continue };
        if !is_judged || stored.scoring_version == Report::SCORING_VERSION {
            outcomes.insert(run.id, stored);
            continue;
        }
        let report = scoring::assess(&RunFolder::existing(&folder.run(&run.id)));
        match report.ok().filter(|report| report.digest == stored.digest) {
            Some(report) => {
                let differs_when_repeated = stored.differs_when_repeated;
                outcomes.insert(run.id, RunOutcome { differs_when_repeated, ..RunOutcome::of(report) });
                rescoring.scored_again += 1;
            }
            None => rescoring.without_record += 1,
        }
    }
    (summary.with_outcomes(outcomes), rescoring)
}
