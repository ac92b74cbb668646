//! Two campaigns, and whether what differs between them is more than noise.

mod matching;
mod metrics;
mod rates;

use std::path::Path;

use config::InputError;
use indexmap::IndexSet;
use serde::Serialize;

use self::matching::MatchedRuns;
pub(crate) use self::metrics::{MetricChange, MetricTrend};
pub(crate) use self::rates::{ChangeVerdict, PassRateChange};
use crate::counted;
use crate::folder::FORMAT_VERSION;
use crate::rescoring::{RescoringResult, are_rules_mixed, rescore};
use crate::results::RunResult;
use crate::summary::CampaignSummary;

/// What changed from a baseline.
#[derive(Debug, Serialize)]
pub struct CampaignComparison {
    version: u32,
    /// Whether runs were held against their twins. Otherwise the seeds differ, and only rates can be compared.
    pub(crate) is_paired: bool,
    /// Whether anything got worse by more than noise.
    pub has_regressed: bool,
    /// Whether every run of the second campaign has a verdict. Those that have none may hide a regression.
    pub is_complete: bool,
    /// Why a regression may have been missed. Any keeps the comparison from passing.
    pub doubts: Vec<String>,
    pub(crate) changes: Vec<PassRateChange>,
    pub(crate) metrics: Vec<MetricChange>,
    /// The runs that passed before and fail now.
    pub(crate) newly_failing: Vec<String>,
    pub(crate) warnings: Vec<String>,
}

impl CampaignComparison {
    /// Holds the campaign at the second path against that at the first. With a `tolerance`, a metric that gets worse by
    /// more than that share of itself is a regression too.
    pub fn read(paths: [&Path; 2], tolerance: Option<f64>) -> Result<Self, InputError> {
        let (before, after) = (CampaignSummary::read(paths[0])?, CampaignSummary::read(paths[1])?);
        if !are_rules_mixed([&before, &after]) {
            return Self::new(&before, &after, tolerance, Default::default());
        }
        let ((before, first), (after, second)) = (rescore(before, paths[0]), rescore(after, paths[1]));
        Self::new(&before, &after, tolerance, [first, second])
    }

    pub(crate) fn new(
        before: &CampaignSummary,
        after: &CampaignSummary,
        tolerance: Option<f64>,
        rescorings: [RescoringResult; 2],
    ) -> Result<Self, InputError> {
        let missions = MatchedRuns::by_mission(before, after);
        let all = MatchedRuns::together(&missions);
        // Neither a stack that never came nor a lost record is an error of the command line.
        let has_verdicts = after.sample.pass_rate.is_some() || after.sample.total() == 0;
        if all.new.is_empty() && has_verdicts && rescorings.iter().all(|it| it.without_record == 0) {
            return Err(InputError::new("these campaigns have no judged run in common")
                .help("compare two with the same names of missions, `parameters` and `sampling`"));
        }
        let mut changes = Vec::new();
        if after.missions.len() > 1 {
            changes.extend(PassRateChange::of_runs(None, "pass rate", &all, passed));
        }
        for (mission, matched) in &missions {
            let mut own = changes_in_sample(mission, matched);
            own.extend(changes_in_boundaries(mission, before, after, matched.is_repeatable));
            if !own.iter().any(|change| change.is_exact && change.finding == ChangeVerdict::Regression) {
                own.extend(regression_in_other_pairs(mission, matched));
            }
            changes.extend(own);
        }
        rates::test_significance(&mut changes);
        let metrics = metrics::changes(&missions, tolerance);

        let tally = after.all();
        let mut comparison = Self {
            version: FORMAT_VERSION,
            is_paired: all.is_paired,
            has_regressed: changes.iter().any(|change| change.finding == ChangeVerdict::Regression)
                || metrics.iter().any(|metric| metric.is_regression),
            is_complete: tally.invalid + tally.missing == 0,
            doubts: Vec::new(),
            changes,
            metrics,
            newly_failing: (all.twins.iter().filter(|[old, new]| passed(old) && !passed(new)))
                .map(|[_, new]| new.id.clone())
                .collect(),
            warnings: warnings(before, after, [all.old.len(), all.new.len()]),
        };
        comparison.note_doubts(rescorings);
        Ok(comparison)
    }

    fn note_doubts(&mut self, rescorings: [RescoringResult; 2]) {
        for (RescoringResult { scored_again, without_record }, which) in
            rescorings.into_iter().zip(["first", "second"])
        {
            let cause = format!("the {which} campaign was scored by another version of the rules");
            if scored_again > 0 {
                let runs = counted(scored_again, "run");
                self.warnings.push(format!("{cause}; scored again by today's rules: {runs}"));
            }
            if without_record > 0 {
                self.doubts.push(format!(
                    "{cause}, and no record is left to score {} again; run that campaign again with this fieldtrial",
                    counted(without_record, "run")
                ));
            }
        }
        // A newer simulator may go on further or meet more, which scoring the old records again cannot make up for.
        if rescorings.iter().any(|it| it.scored_again > 0) && std::mem::take(&mut self.has_regressed) {
            let doubt = "results got worse, but another version of fieldtrial made one of the campaigns; run that again";
            self.doubts.push(doubt.into());
        }
        if !self.is_complete {
            self.doubts.push("the second campaign has runs with no verdict".into());
        }
        if self.changes.iter().any(|change| change.finding == ChangeVerdict::Undecided) {
            let doubt = "results got worse, in too few different runs to tell that from noise; run more seeds, \
                         and the same ones in both campaigns";
            self.doubts.push(doubt.into());
        }
    }
}

fn passed(run: &RunResult) -> bool {
    run.passed() == Some(true)
}

/// In the pass rate, and in how often each kind of failure is avoided.
fn changes_in_sample(mission: &str, matched: &MatchedRuns) -> Vec<PassRateChange> {
    let runs = matched.old.iter().chain(&matched.new);
    let kinds: IndexSet<String> = runs.flat_map(|run| run.causes()).map(|cause| cause.kind).collect();
    // The only kind would say the same as the pass rate.
    let details = kinds.iter().filter(|_| kinds.len() > 1).filter_map(|kind| {
        let is_avoided = |run: &RunResult| run.causes().iter().all(|cause| cause.kind != *kind);
        let mut change = PassRateChange::of_runs(Some(mission), kind, matched, is_avoided)?;
        change.is_detail = true;
        Some(change)
    });
    PassRateChange::of_runs(Some(mission), "pass rate", matched, passed).into_iter().chain(details).collect()
}

fn changes_in_boundaries(
    mission: &str,
    before: &CampaignSummary,
    after: &CampaignSummary,
    is_exact: bool,
) -> Vec<PassRateChange> {
    let change = |parameter: &str| {
        let [old, new] = [before, after].map(|summary| {
            let range = summary.design.parameters.iter().find(|it| it.name == parameter)?.range()?;
            let boundaries = &summary.missions.iter().find(|it| it.name == mission)?.boundaries;
            Some((boundaries.iter().find(|it| it.parameter == parameter)?, [range.least, range.most]))
        });
        let ((old, _), (new, [least, most])) = old.zip(new).filter(|(old, new)| old.1 == new.1)?;
        PassRateChange::of_boundaries(mission, [old, new], most - least, is_exact)
    };
    after.design.parameters.iter().filter_map(|parameter| change(&parameter.name)).collect()
}

/// A search makes twins too, and so do the few seeds that unpaired samples share.
fn regression_in_other_pairs(mission: &str, matched: &MatchedRuns) -> Option<PassRateChange> {
    let (old, new) = matched.twins.iter().map(|[old, new]| (*old, *new)).unzip();
    let twins =
        MatchedRuns { old, new, is_paired: true, is_repeatable: matched.is_repeatable, twins: Vec::new() };
    PassRateChange::of_runs(Some(mission), "pass rate of all twins", &twins, passed)
        .filter(|change| change.is_exact && change.finding == ChangeVerdict::Regression)
}

fn warnings(before: &CampaignSummary, after: &CampaignSummary, compared: [usize; 2]) -> Vec<String> {
    let mut warnings = Vec::new();
    for ((summary, which), compared) in [(before, "first"), (after, "second")].into_iter().zip(compared) {
        // One run may be the twin of several.
        let left_out = summary.sample.total().saturating_sub(compared);
        if left_out > 0 {
            warnings.push(format!(
                "left out of the {which} campaign, for lack of a verdict or a twin: {}",
                counted(left_out, "run")
            ));
        }
        if summary.runs.iter().filter_map(|run| run.outcome.as_ref()).any(|it| it.differs_when_repeated) {
            warnings.push(format!(
                "the stack of the {which} campaign did not repeat a run, although in lock-step"
            ));
        }
    }
    let mut changed = Vec::from_iter(before.fingerprint.changed_files(&after.fingerprint));
    // Another version may not have hashed the same files.
    changed.retain(|name| [before, after].iter().all(|it| it.fingerprint.files.contains_key(*name)));
    changed.extend((before.design.missions != after.design.missions).then_some("`missions` or `set`"));
    changed.extend((before.design.stack != after.design.stack).then_some("`stack`"));
    changed.extend(
        (before.fingerprint.program != after.fingerprint.program).then_some("the build of fieldtrial"),
    );
    if !changed.is_empty() {
        warnings.push(format!("the campaigns differ in {}", changed.join(", ")));
    }
    warnings
}
