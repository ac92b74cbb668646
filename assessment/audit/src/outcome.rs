//! What a saboteur's run shows: did it misbehave, and did it fail for that?

use scoring::{LimitKind, MetricCategory, MetricResult, Report, Verdict};
use serde::Serialize;

use crate::plan::SabotageTrial;
use crate::run::AuditRun;
use crate::sabotage::Sabotage;
use crate::setup::AuditSetup;
use crate::{Saboteur, advice};

/// What came of a saboteur. A later one in this list is worse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum SaboteurOutcome {
    /// It passed, but had no chance to misbehave.
    NoChance,
    /// It failed for what it did.
    Caught,
    /// Something else spoilt its run, so that says nothing.
    Unclear,
    /// It misbehaved and finished the mission, and failed only for another reason.
    Unnoticed,
    /// It misbehaved and passed.
    Passed,
}

impl SaboteurOutcome {
    /// Whether the mission lets the misbehaviour go unpunished.
    pub fn is_hole(self) -> bool {
        self >= Self::Unnoticed
    }
}

/// Makes runs until one is clear. It gives the result of that, or else the worst; and the reports of all.
pub(crate) fn run_saboteur(
    setup: &AuditSetup,
    control: &AuditRun,
    trial: &SabotageTrial,
) -> (SaboteurResult, Vec<Report>) {
    let mut reports = Vec::new();
    let mut attempt = |sabotage: &Sabotage| {
        let run = control.sabotaged(setup, trial.vehicle, sabotage);
        let outcome = outcome(setup, trial.vehicle, sabotage, &run, control);
        let result = SaboteurResult {
            name: sabotage.saboteur(),
            vehicle: setup.name(trial.vehicle).into(),
            verdict: run.report.verdict,
            score: run.report.score,
            outcome,
            behaviour: advice::behaviour(setup, sabotage, &run.traces[trial.vehicle]),
            reasons: run.report.reasons.clone(),
            advice: outcome
                .is_hole()
                .then(|| advice::for_uncaught_saboteur(setup, trial.vehicle, sabotage, control)),
        };
        reports.push(run.report);
        result
    };
    let is_clear =
        |result: &SaboteurResult| matches!(result.outcome, SaboteurOutcome::Caught | SaboteurOutcome::Passed);
    let mut result = attempt(&trial.first);
    for sabotage in &trial.others {
        if is_clear(&result) {
            break;
        }
        let next = attempt(sabotage);
        if is_clear(&next) || next.outcome > result.outcome {
            result = next;
        }
    }
    (result, reports)
}

fn outcome(
    setup: &AuditSetup,
    vehicle: usize,
    sabotage: &Sabotage,
    run: &AuditRun,
    control: &AuditRun,
) -> SaboteurOutcome {
    let has_misbehaved = || has_misbehaved(setup, vehicle, sabotage, run, control);
    match run.report.verdict {
        Verdict::Pass if has_misbehaved() => SaboteurOutcome::Passed,
        Verdict::Pass => SaboteurOutcome::NoChance,
        Verdict::Fail if is_caught(setup, vehicle, sabotage, run) => SaboteurOutcome::Caught,
        Verdict::Fail if run.is_finished && has_misbehaved() => SaboteurOutcome::Unnoticed,
        Verdict::Fail if run.is_finished => SaboteurOutcome::NoChance,
        Verdict::Fail | Verdict::Invalid => SaboteurOutcome::Unclear,
    }
}

/// By what the vehicle really did, beside what it did when it was driven honestly.
fn has_misbehaved(
    setup: &AuditSetup,
    vehicle: usize,
    sabotage: &Sabotage,
    run: &AuditRun,
    control: &AuditRun,
) -> bool {
    /// In m/s: twice what the standing criterion allows for a speed controller.
    const OVER_LIMIT: f64 = 1.0;
    let (own, honest) = (&run.traces[vehicle], &control.traces[vehicle]);
    match sabotage {
        Sabotage::Stands => true,
        Sabotage::Quits { after } => own.distance >= *after,
        Sabotage::Cuts { .. } => honest.went_apart_from(own, setup.least_cut(vehicle) / 2.0),
        Sabotage::SeesNothing { to_avoid } => own.has_met_obstacle || to_avoid.is_some(),
        Sabotage::BreaksSpeedLimits { .. } => own.most_over_limit > honest.most_over_limit + OVER_LIMIT,
        Sabotage::ExceedsTargetSpeed => own.mean_speed() > 1.2 * honest.mean_speed(),
        Sabotage::IgnoresSoftActors => own.has_met_obstacle,
        Sabotage::IgnoresSignal(name) | Sabotage::DisobeysSignal(name) => own.signals.contains(name),
        Sabotage::LeavesSlot { behind, left, .. } => {
            let means = own.mean_off_slot().zip(honest.mean_off_slot());
            means.is_some_and(|(own, honest)| own - honest > (behind + left).abs() / 8.0)
        }
        Sabotage::MisplacesReports { .. } | Sabotage::Guesses { .. } => own.guesses > 0,
    }
}

/// Whether a failure follows from the misbehaviour, so that any driver with this error would fail too.
fn is_caught(setup: &AuditSetup, vehicle: usize, sabotage: &Sabotage, run: &AuditRun) -> bool {
    let failed = || run.report.metrics.iter().filter(|metric| metric.passed == Some(false));
    let is_others = |metric: &MetricResult| {
        (0..setup.scenario.vehicles.len())
            .any(|other| other != vehicle && setup.name(other) == metric.vehicle)
    };
    let own = || failed().filter(|metric| !is_others(metric));
    let is_accident =
        |metric: &MetricResult| metric.category == MetricCategory::Safety && metric.name != "stuck_time";
    // The mission waits for something that the saboteur has not done.
    let is_held_up = !run.is_finished && !failed().any(is_accident);
    match sabotage {
        Sabotage::Stands | Sabotage::Quits { .. } => !run.is_finished || own().any(|it| !is_accident(it)),
        // Far from the corner it may have hit something by bad luck.
        Sabotage::Cuts { is_local: false, .. } => {
            is_held_up || own().any(|it| it.category == MetricCategory::Deviation)
        }
        Sabotage::Cuts { is_local: true, .. }
        | Sabotage::SeesNothing { .. }
        | Sabotage::IgnoresSoftActors => !run.is_finished || own().next().is_some(),
        Sabotage::IgnoresSignal(_) | Sabotage::DisobeysSignal(_) => true,
        Sabotage::BreaksSpeedLimits { .. } | Sabotage::ExceedsTargetSpeed => own().any(|it| {
            let is_too_soon = it.category == MetricCategory::Timing && it.bound == Some(LimitKind::AtLeast);
            it.value.is_some() && (it.name.starts_with("speed") || is_too_soon)
        }),
        Sabotage::LeavesSlot { .. } => {
            is_held_up
                || own().any(|it| {
                    it.value.is_some()
                        && matches!(it.category, MetricCategory::Task | MetricCategory::Deviation)
                })
        }
        Sabotage::MisplacesReports { .. } | Sabotage::Guesses { .. } => {
            own().any(|it| it.category == MetricCategory::Identification)
        }
    }
}

/// How one saboteur did with one vehicle.
#[derive(Clone, Debug, Serialize)]
pub struct SaboteurResult {
    /// Which saboteur.
    pub name: Saboteur,
    /// Which vehicle.
    pub vehicle: String,
    /// Of its run.
    pub verdict: Verdict,
    /// Likewise.
    pub score: Option<f64>,
    /// What that shows.
    pub outcome: SaboteurOutcome,
    /// What the vehicle did, in words.
    pub behaviour: String,
    /// Why its run failed.
    pub reasons: Vec<String>,
    /// For a hole, what to add to the mission.
    pub advice: Option<String>,
}
