//! What a campaign keeps of a run's report.

use indexmap::IndexMap;
use reports::kit::is_more_better;
use scoring::{MetricResult, MetricStatus, MetricValue, Report, Verdict};
use serde::{Deserialize, Serialize};

/// The metrics whose failure means that something was hit.
const COLLISION_METRICS: [&str; 2] = ["collisions", "impact_speed_max"];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct RunOutcome {
    pub verdict: Verdict,
    pub score: Option<f64>,
    #[serde(default = "first_scoring_version")]
    pub scoring_version: u32,
    pub reasons: Vec<String>,
    /// The criteria that were not met.
    pub failed: Vec<String>,
    /// The reasons by their kinds. Version 0.1 stored none, so read them through [`Self::causes`].
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub causes: Vec<FailureCause>,
    pub digest: Option<String>,
    /// Whether it was made a second time, and then went another way.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub differs_when_repeated: bool,
    pub aids: Vec<String>,
    /// Those that were measured.
    pub metrics: IndexMap<String, MetricValue>,
    /// Version 0.1 stored none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub directions: Option<MetricDirections>,
    /// What became of each that the mission names.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub requirements: IndexMap<String, MetricStatus>,
}

/// One way in which a run did not pass.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct FailureCause {
    /// What it shares with other runs: a criterion, or the start of a reason that belongs to none.
    pub kind: String,
    pub is_collision: bool,
    pub reason: String,
}

/// The measured metrics of which less is not better.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct MetricDirections {
    pub more_is_better: Vec<String>,
    pub neither_is_better: Vec<String>,
}

fn first_scoring_version() -> u32 {
    1
}

/// What tells a metric from the others of its run.
pub(crate) fn label(metric: &MetricResult) -> String {
    format!("{}: {}", metric.vehicle, metric.criterion.as_ref().unwrap_or(&metric.name))
}

impl RunOutcome {
    pub fn of(report: Report) -> Self {
        let failed = report.metrics.iter().filter(|metric| metric.passed == Some(false));
        let mut others: Vec<&String> = report.reasons.iter().collect();
        let cause = |metric: &MetricResult| {
            let own = metric.reason.as_deref().unwrap_or_default();
            let index = others.iter().position(|reason| !own.is_empty() && reason.ends_with(own));
            FailureCause {
                kind: label(metric),
                is_collision: COLLISION_METRICS.contains(&metric.name.as_str()),
                reason: index.map_or(own, |index| others.remove(index).as_str()).into(),
            }
        };
        let mut causes: Vec<FailureCause> = failed.clone().map(cause).collect();
        causes.extend(others.into_iter().map(|reason| FailureCause::of_no_criterion(reason)));
        let measured_where = |direction| {
            let is_wanted =
                |metric: &&MetricResult| metric.value.is_some() && is_more_better(metric) == direction;
            report.metrics.iter().filter(is_wanted).map(label).collect()
        };
        Self {
            failed: failed.map(label).collect(),
            causes,
            metrics: report
                .metrics
                .iter()
                .filter_map(|metric| Some((label(metric), metric.value?)))
                .collect(),
            directions: Some(MetricDirections {
                more_is_better: measured_where(Some(true)),
                neither_is_better: measured_where(None),
            }),
            requirements: report.requirements.into_iter().map(|it| (it.id, it.status)).collect(),
            verdict: report.verdict,
            score: report.score,
            scoring_version: report.scoring_version,
            reasons: report.reasons,
            digest: report.digest,
            differs_when_repeated: false,
            aids: report.aids,
        }
    }

    /// Of a run that left no report.
    pub fn broken(reason: String) -> Self {
        let (failed, causes, aids, metrics) = Default::default();
        Self {
            verdict: Verdict::Invalid,
            score: None,
            scoring_version: Report::SCORING_VERSION,
            reasons: vec![reason],
            failed,
            causes,
            digest: None,
            differs_when_repeated: false,
            aids,
            metrics,
            directions: None,
            requirements: IndexMap::new(),
        }
    }

    /// Why it did not pass, collisions first.
    pub fn causes(&self) -> Vec<FailureCause> {
        let mut causes = self.causes.clone();
        if causes.is_empty() {
            // Version 0.1 gave a reason for each failed criterion, in their order, and then any others.
            let cause = |(index, kind): (usize, &String)| FailureCause {
                kind: kind.clone(),
                is_collision: kind.ends_with(": collisions"),
                reason: self.reasons.get(index).cloned().unwrap_or_default(),
            };
            causes.extend(self.failed.iter().enumerate().map(cause));
            causes.extend(
                self.reasons.iter().skip(self.failed.len()).map(|it| FailureCause::of_no_criterion(it)),
            );
        }
        causes.sort_by_key(|cause| !cause.is_collision);
        causes
    }

    /// `None` if neither way is better, or if that was not stored.
    pub fn is_more_better(&self, metric: &String) -> Option<bool> {
        let directions = self.directions.as_ref().filter(|it| !it.neither_is_better.contains(metric))?;
        Some(directions.more_is_better.contains(metric))
    }

    pub fn is_in_lock_step(&self) -> bool {
        self.aids.iter().any(|aid| aid == "lock_step")
    }
}

impl FailureCause {
    fn of_no_criterion(reason: &str) -> Self {
        // Its details follow one of these, and differ from run to run.
        let start = reason.split(['(', ':', ';']).next().unwrap_or(reason);
        Self { kind: start.trim().into(), is_collision: false, reason: reason.into() }
    }
}
