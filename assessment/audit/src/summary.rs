//! The result of an audit, as `--json` prints it.

use scoring::{MetricCategory, MetricResult, MetricStatus, Report, Verdict};
use serde::Serialize;

use crate::run::AuditRun;
use crate::setup::AuditSetup;
use crate::{Saboteur, SaboteurOutcome, SaboteurResult, advice};

/// The result of an audit.
#[derive(Clone, Debug, Serialize)]
pub struct AuditResult {
    /// Of this format.
    pub version: u32,
    /// The mission's name.
    pub mission: String,
    /// That of every run.
    pub seed: u64,
    /// `Fail` if the mission has a hole, and `Invalid` if the audit could not tell.
    pub verdict: Verdict,
    /// The honest run.
    pub control: BaselineRunResult,
    /// Those that applied, by vehicle. There are none unless the honest run passed.
    pub saboteurs: Vec<SaboteurResult>,
    /// The others.
    pub not_applicable: Vec<InapplicableSaboteur>,
    /// The names of the mission's own criteria that no saboteur failed.
    pub never_failed: Vec<String>,
    /// What to do about each of those.
    pub criteria_advice: Vec<CriterionAdvice>,
    /// The events that `chance` withholds with this seed, and that the audit let take place.
    pub forced_events: Vec<String>,
}

/// The result of the honest run.
#[derive(Clone, Debug, Serialize)]
pub struct BaselineRunResult {
    /// As in a report.
    pub verdict: Verdict,
    /// Likewise.
    pub score: Option<f64>,
    /// Likewise.
    pub reasons: Vec<String>,
}

/// A saboteur that had nothing to break.
#[derive(Clone, Debug, Serialize)]
pub struct InapplicableSaboteur {
    /// Which saboteur.
    pub name: Saboteur,
    /// With which vehicle.
    pub vehicle: String,
    /// Why.
    pub reason: String,
}

/// What to do about a criterion that no saboteur failed.
#[derive(Clone, Debug, Serialize)]
pub struct CriterionAdvice {
    /// Its name.
    pub criterion: String,
    /// In words.
    pub advice: String,
}

impl AuditResult {
    /// `reports` are those of all the saboteurs' runs.
    pub(crate) fn new(
        setup: &AuditSetup,
        control: &AuditRun,
        results: Vec<SaboteurResult>,
        reports: &[Report],
    ) -> Self {
        let Report { verdict, score, reasons, .. } = control.report.clone();
        let (mut saboteurs, mut not_applicable) = (Vec::new(), Vec::new());
        for vehicle in
            setup.under_test.iter().map(|vehicle| setup.name(*vehicle)).filter(|_| verdict == Verdict::Pass)
        {
            for name in Saboteur::ALL {
                let own = results.iter().filter(|result| result.name == name && result.vehicle == vehicle);
                let reason = match own.rev().max_by_key(|result| result.outcome) {
                    None => advice::why_not_tried(name),
                    Some(worst) if worst.outcome == SaboteurOutcome::NoChance => {
                        "it was tried, but had no chance to misbehave"
                    }
                    Some(worst) => {
                        saboteurs.push(worst.clone());
                        continue;
                    }
                };
                not_applicable.push(InapplicableSaboteur {
                    name,
                    vehicle: vehicle.into(),
                    reason: reason.into(),
                });
            }
        }
        let criteria_advice =
            if reports.is_empty() { Vec::new() } else { never_failed(setup, control, reports) };
        Self {
            version: 1,
            mission: setup.scenario.name.clone(),
            seed: setup.scenario.seed,
            verdict: match saboteurs.iter().map(|result| result.outcome).max() {
                Some(SaboteurOutcome::Caught) => Verdict::Pass,
                Some(outcome) if outcome.is_hole() => Verdict::Fail,
                _ => Verdict::Invalid,
            },
            control: BaselineRunResult { verdict, score, reasons },
            saboteurs,
            not_applicable,
            never_failed: criteria_advice.iter().map(|it| it.criterion.clone()).collect(),
            criteria_advice,
            forced_events: setup.forced_events.clone(),
        }
    }
}

fn never_failed(setup: &AuditSetup, control: &AuditRun, reports: &[Report]) -> Vec<CriterionAdvice> {
    // A criterion that a saboteur never got far enough to be measured on was not tested. But a time that never ends is over its limit.
    let has_failed = |metric: &&MetricResult| match metric.status {
        MetricStatus::NotEvaluated => {
            metric.category == MetricCategory::Timing
                && metric.limit.is_some_and(|it| it.number() < setup.manifest.time_limit_s)
        }
        status => status == MetricStatus::Failed,
    };
    let failed = reports.iter().flat_map(|report| &report.metrics).filter(has_failed);
    let mut done: Vec<&String> = failed.filter_map(|metric| metric.criterion.as_ref()).collect();
    let mut advice = Vec::new();
    for metric in &control.report.metrics {
        if let Some(criterion) = metric.criterion.as_ref().filter(|name| !done.contains(name)) {
            done.push(criterion);
            advice.push(CriterionAdvice {
                criterion: criterion.clone(),
                advice: advice::for_criterion(metric),
            });
        }
    }
    advice
}
