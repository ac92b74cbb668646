//! Mutation testing for missions: a driver that misbehaves must not be able to pass.
//!
//! One built-in driver takes the place of the stack, and gives its commands as a stack would. It first drives
//! honestly. Each saboteur is then the same driver with one error, so the error is the only difference between the runs.

mod advice;
mod driver;
mod obstacles;
mod outcome;
mod plan;
mod reporter;
mod responses;
mod run;
mod sabotage;
mod setup;
mod shortcut;
mod summary;
mod text;
mod trace;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

pub use outcome::{SaboteurOutcome, SaboteurResult};
use rayon::prelude::*;
pub use sabotage::Saboteur;
use scenario::Scenario;
use scoring::Verdict;
pub use summary::{AuditResult, BaselineRunResult, CriterionAdvice, InapplicableSaboteur};

use crate::plan::SabotageTrial;
use crate::run::AuditRun;
use crate::setup::AuditSetup;

/// How far an audit has got.
#[derive(Clone, Copy, Debug)]
pub enum AuditProgress<'a> {
    /// An honest run begins.
    Control,
    /// The honest run has passed, and so many trials follow.
    Planned(usize),
    /// A saboteur has been tried.
    Tried {
        /// The trials that are finished, with this one.
        done: usize,
        /// All of them.
        total: usize,
        /// What came of this one.
        result: &'a SaboteurResult,
    },
}

/// Hands each vehicle under test to each saboteur that applies. The runs share rayon's threads.
///
/// Once `is_abandoned` is true, all runs end at once, and the result means nothing.
pub fn audit(
    scenario: Scenario,
    show: impl Fn(AuditProgress) + Sync,
    is_abandoned: Arc<AtomicBool>,
) -> AuditResult {
    let setup = AuditSetup { is_abandoned, ..AuditSetup::new(scenario) };
    show(AuditProgress::Control);
    let control = honest_run(&setup);
    if control.report.verdict != Verdict::Pass {
        return AuditResult::new(&setup, &control, Vec::new(), &[]);
    }
    let trials = plan::trials(&setup, &control);
    let (done, total) = (AtomicUsize::new(0), trials.len());
    show(AuditProgress::Planned(total));
    let run_saboteur = |trial: &SabotageTrial| {
        let (result, reports) = outcome::run_saboteur(&setup, &control, trial);
        show(AuditProgress::Tried { done: done.fetch_add(1, Ordering::Relaxed) + 1, total, result: &result });
        (result, reports)
    };
    let (results, reports): (Vec<_>, Vec<_>) = trials.par_iter().with_max_len(1).map(run_saboteur).unzip();
    AuditResult::new(&setup, &control, results, &reports.concat())
}

/// The first honest run that passes; or if none does, the first.
fn honest_run(setup: &AuditSetup) -> AuditRun {
    let first = AuditRun::honest(setup, setup::AvoidanceStrategy::GoesRound);
    if first.report.verdict == Verdict::Pass {
        return first;
    }
    let mut others = setup.other_ways_of_avoiding().iter().map(|avoiding| AuditRun::honest(setup, *avoiding));
    others.find(|run| run.report.verdict == Verdict::Pass).unwrap_or(first)
}
