//! How the measured values changed, whatever became of the verdicts.

use indexmap::IndexMap;
use serde::Serialize;

use super::matching::MatchedRuns;
use crate::results::{RunResult, distinct};
use crate::statistics::{SIGNIFICANCE, median_test, sign_test};

/// A smaller difference does not show in a run's report, which gives two decimals.
const LEAST_DIFFERENCE: f64 = 0.005;

#[derive(Debug, Serialize)]
pub(crate) struct MetricChange {
    pub mission: String,
    pub metric: String,
    /// Means, in the metric's unit. `None` if no run measured it.
    pub before: Option<f64>,
    pub after: Option<f64>,
    /// How many different pairs changed each way. One that is no longer measured is worse.
    pub worse: Option<usize>,
    pub better: Option<usize>,
    pub trend: MetricTrend,
    /// The chance that noise goes as far this way, times the number of metrics that changed. `None` if runs repeat.
    pub p_value: Option<f64>,
    /// Whether it is worse by more than the tolerance that was asked for, and by more than noise.
    pub is_regression: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum MetricTrend {
    Worse,
    /// Neither way is known to be better.
    Changed,
    Better,
}

/// Those that changed, the worse ones first.
pub(super) fn changes(missions: &IndexMap<&str, MatchedRuns>, tolerance: Option<f64>) -> Vec<MetricChange> {
    let mut changes = Vec::new();
    for (mission, matched) in missions {
        let pairs = if matched.is_paired { matched.distinct_pairs() } else { Vec::new() };
        let mut directions: IndexMap<&String, Option<bool>> = IndexMap::new();
        for outcome in matched.new.iter().chain(&matched.old).filter_map(|run| run.outcome.as_ref()) {
            for metric in outcome.metrics.keys() {
                directions.entry(metric).or_insert_with(|| outcome.is_more_better(metric));
            }
        }
        changes.extend(directions.into_iter().filter_map(|(name, is_more_better)| {
            MetricSamples { mission, name, is_more_better }.change(matched, &pairs, tolerance)
        }));
    }
    let tests = changes.iter().filter(|change| change.p_value.is_some()).count() as f64;
    for change in &mut changes {
        change.p_value = change.p_value.map(|p| (p * tests).min(1.0));
        change.is_regression &= !change.could_be_noise();
    }
    changes.sort_by_key(|change| change.trend);
    changes
}

impl MetricChange {
    pub fn could_be_noise(&self) -> bool {
        self.p_value.is_some_and(|p| p >= SIGNIFICANCE)
    }
}

struct MetricSamples<'a> {
    mission: &'a str,
    name: &'a str,
    is_more_better: Option<bool>,
}

impl MetricSamples<'_> {
    fn change(
        &self,
        matched: &MatchedRuns,
        pairs: &[[&RunResult; 2]],
        tolerance: Option<f64>,
    ) -> Option<MetricChange> {
        let samples = [&matched.old, &matched.new];
        let means = samples.map(|runs| {
            let values: Vec<f64> = runs.iter().filter_map(|run| self.value(run)).collect();
            (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
        });
        let pairs: Vec<_> = pairs.iter().map(|pair| pair.map(|run| self.value(run))).collect();
        let count = |trend| pairs.iter().filter(|pair| self.trend(**pair) == Some(trend)).count();
        let (worse, better) = (count(MetricTrend::Worse), count(MetricTrend::Better));
        // One case that is certain to be worse must not vanish in a mean.
        let deciding = if matched.is_exact() { pairs.clone() } else { vec![means] };
        let trend = deciding.iter().filter_map(|pair| self.trend(*pair)).min()?;
        // A metric that the baseline never had says nothing of better or worse.
        let trend = if means[0].is_none() { MetricTrend::Changed } else { trend };
        let p_value = (!matched.is_exact()).then(|| match trend {
            MetricTrend::Worse if matched.is_paired => sign_test(worse, better),
            MetricTrend::Better if matched.is_paired => sign_test(better, worse),
            _ => {
                let [old, new] = samples.map(|runs| -> Vec<f64> {
                    distinct(runs.iter().copied()).into_iter().filter_map(|run| self.value(run)).collect()
                });
                if means[1] > means[0] { median_test(&old, &new) } else { median_test(&new, &old) }
            }
        });
        let is_past_tolerance = |pair: &[Option<f64>; 2]| match (tolerance, *pair) {
            _ if self.trend(*pair) != Some(MetricTrend::Worse) => false,
            (Some(share), [Some(old), Some(new)]) => (new - old).abs() > share * old.abs(),
            (tolerance, _) => tolerance.is_some(),
        };
        let has_counts = matched.is_paired && trend != MetricTrend::Changed;
        Some(MetricChange {
            mission: self.mission.into(),
            metric: self.name.into(),
            before: means[0],
            after: means[1],
            worse: has_counts.then_some(worse),
            better: has_counts.then_some(better),
            trend,
            p_value,
            is_regression: deciding.iter().any(is_past_tolerance),
        })
    }

    fn value(&self, run: &RunResult) -> Option<f64> {
        Some(run.outcome.as_ref()?.metrics.get(self.name)?.number())
    }

    /// From one value to another; `None` if they are the same.
    fn trend(&self, values: [Option<f64>; 2]) -> Option<MetricTrend> {
        let is_better = match values {
            [None, None] => return None,
            [Some(old), Some(new)] if (new - old).abs() < LEAST_DIFFERENCE => return None,
            [Some(old), Some(new)] => self.is_more_better.map(|is_more_better| is_more_better == (new > old)),
            [_, new] => self.is_more_better.map(|_| new.is_some()),
        };
        Some(is_better.map_or(MetricTrend::Changed, |is_better| {
            if is_better { MetricTrend::Better } else { MetricTrend::Worse }
        }))
    }
}
