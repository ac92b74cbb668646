//! How pass rates and boundaries changed.

use std::collections::{HashMap, HashSet};

use serde::Serialize;

use super::matching::MatchedRuns;
use crate::results::{RunResult, distinct};
use crate::statistics::{SIGNIFICANCE, fisher_test, sign_test};
use crate::summary::PassFailBoundary;

#[derive(Debug, Serialize)]
pub(crate) struct PassRateChange {
    /// `None` for all together.
    pub mission: Option<String>,
    pub measure: String,
    /// Shares, of which more is better.
    pub before: f64,
    pub after: f64,
    /// How many different pairs changed each way.
    pub worse: Option<usize>,
    pub better: Option<usize>,
    /// Whether the runs repeat bit for bit. The finding then rests on the pairs, and not on `p_value`.
    pub is_exact: bool,
    /// The chance that noise goes as far this way, times the number of different tests.
    pub p_value: f64,
    pub finding: ChangeVerdict,
    /// The `p_value` that it would have if every run had changed this way.
    #[serde(skip)]
    least_p_value: f64,
    /// The runs or lines that its test rests on, and whether each speaks well.
    #[serde(skip)]
    evidence: Vec<(String, bool)>,
    /// Whether it is of one kind of failure, and not of verdicts.
    #[serde(skip)]
    pub is_detail: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ChangeVerdict {
    Same,
    Noise,
    /// Worse, in so few runs that no result at all could have been told from noise.
    Undecided,
    Regression,
    Improvement,
}

/// The id of a run or a line, and its share before and after.
type PairedShares<'a> = (&'a str, [f64; 2]);

impl PassRateChange {
    /// In the share of the runs that did well.
    pub(super) fn of_runs(
        mission: Option<&str>,
        measure: &str,
        matched: &MatchedRuns,
        is_good: impl Fn(&RunResult) -> bool,
    ) -> Option<Self> {
        let count = |runs: &[&RunResult]| (runs.iter().filter(|run| is_good(run)).count(), runs.len());
        let samples = [&matched.old, &matched.new];
        let [before, after] = samples.map(|runs| count(runs)).map(|(good, all)| good as f64 / all as f64);
        if matched.is_paired {
            let pairs = matched.distinct_pairs().into_iter();
            let pairs: Vec<PairedShares> =
                pairs.map(|pair| (pair[1].id.as_str(), pair.map(|run| f64::from(is_good(run))))).collect();
            let change = Self::of_pairs(mission, measure, &pairs, 0.0, matched.is_exact())?;
            return Some(Self { before, after, ..change });
        }
        let [old, new] = samples.map(|runs| count(&distinct(runs.iter().copied())));
        let (p_value, finding) = match after.partial_cmp(&before)? {
            std::cmp::Ordering::Less => (fisher_test(new, old), ChangeVerdict::Regression),
            std::cmp::Ordering::Equal => (1.0, ChangeVerdict::Same),
            std::cmp::Ordering::Greater => (fisher_test(old, new), ChangeVerdict::Improvement),
        };
        Some(Self {
            mission: mission.map(String::from),
            measure: measure.into(),
            before,
            after,
            worse: None,
            better: None,
            is_exact: false,
            p_value,
            finding,
            least_p_value: fisher_test((0, new.1), (old.1, old.1)),
            evidence: samples.into_iter().flatten().map(|run| (run.id.clone(), is_good(run))).collect(),
            is_detail: false,
        })
    }

    pub(super) fn of_boundaries(
        mission: &str,
        [old, new]: [&PassFailBoundary; 2],
        width: f64,
        is_exact: bool,
    ) -> Option<Self> {
        let earlier: HashMap<&str, Option<f64>> =
            old.lines.iter().map(|line| (line.id.as_str(), line.passing_share)).collect();
        let pairs = new.lines.iter().filter_map(|line| {
            Some((line.id.as_str(), [(*earlier.get(line.id.as_str())?)?, line.passing_share?]))
        });
        // Searches that start from other values, or end at other resolutions, place the same boundary this far apart.
        let blur = (old.resolution + new.resolution) / 2.0 / width;
        let measure = format!("passing part of {}", new.parameter);
        Self::of_pairs(Some(mission), &measure, &pairs.collect::<Vec<_>>(), blur, is_exact)
    }

    fn of_pairs(
        mission: Option<&str>,
        measure: &str,
        pairs: &[PairedShares],
        blur: f64,
        is_exact: bool,
    ) -> Option<Self> {
        let changed = pairs.iter().filter(|(_, [old, new])| (old - new).abs() > blur);
        let evidence: Vec<_> = changed.map(|(id, [old, new])| (id.to_string(), new > old)).collect();
        let better = evidence.iter().filter(|(_, is_better)| *is_better).count();
        let worse = evidence.len() - better;
        let mean = |side: usize| pairs.iter().map(|(_, pair)| pair[side]).sum::<f64>() / pairs.len() as f64;
        (!pairs.is_empty()).then(|| Self {
            mission: mission.map(String::from),
            measure: measure.into(),
            before: mean(0),
            after: mean(1),
            worse: Some(worse),
            better: Some(better),
            is_exact,
            p_value: sign_test(worse.max(better), worse.min(better)),
            finding: match (worse, better) {
                (0, 0) => ChangeVerdict::Same,
                // What was mended elsewhere does not make up for a case that is now certain to fail.
                (1.., _) if is_exact || worse >= better => ChangeVerdict::Regression,
                _ => ChangeVerdict::Improvement,
            },
            least_p_value: sign_test(pairs.len(), 0),
            evidence,
            is_detail: false,
        })
    }
}

/// Bonferroni's correction: among many measures, one would often look bad by chance. Those that changed in the very
/// same runs are one test, as when each crash fails three criteria. Verdicts are counted by themselves, or failing in
/// more ways would hide that they got worse.
pub(super) fn test_significance(changes: &mut [PassRateChange]) {
    let is_tested = |change: &PassRateChange| change.finding != ChangeVerdict::Same && !change.is_exact;
    let [of_verdicts, of_all] = [false, true].map(|with_details| {
        let counted = changes.iter().filter(|it| is_tested(it) && (with_details || !it.is_detail));
        counted.map(|change| &change.evidence).collect::<HashSet<_>>().len() as f64
    });
    for change in changes.iter_mut().filter(|change| is_tested(change)) {
        let tests = if change.is_detail { of_all } else { of_verdicts };
        change.p_value = (change.p_value * tests).min(1.0);
        if change.p_value >= SIGNIFICANCE {
            let are_too_few = change.least_p_value * tests >= SIGNIFICANCE;
            let is_undecided = are_too_few && !change.is_detail && change.after < change.before;
            change.finding = if is_undecided { ChangeVerdict::Undecided } else { ChangeVerdict::Noise };
        }
    }
}
