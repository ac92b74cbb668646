//! Mutation testing for missions: a driver that misbehaves must not be able to pass.
//!
//! One built-in driver takes the place of the stack, and gives its commands as a stack would. It first drives
//! honestly. Each saboteur is then the same driver with one fault, so the fault is the only difference between the runs.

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

use std::sync::atomic::{AtomicUsize, Ordering};

pub use outcome::{Outcome, SaboteurResult};
use rayon::prelude::*;
pub use sabotage::Saboteur;
use scenario::Mission;
use scoring::Verdict;
pub use summary::{Audit, Control, CriterionAdvice, NotApplicable};

use crate::plan::Trial;
use crate::run::Run;
use crate::setup::Setup;

/// How far an audit has got.
#[derive(Clone, Copy, Debug)]
pub enum Progress<'a> {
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
pub fn audit(mission: Mission, show: impl Fn(Progress) + Sync) -> Audit {
    let setup = Setup::new(mission);
    show(Progress::Control);
    let control = honest_run(&setup);
    if control.report.verdict != Verdict::Pass {
        return Audit::new(&setup, &control, Vec::new(), &[]);
    }
    let trials = plan::trials(&setup, &control);
    let (done, total) = (AtomicUsize::new(0), trials.len());
    show(Progress::Planned(total));
    let try_out = |trial: &Trial| {
        let (result, reports) = outcome::try_out(&setup, &control, trial);
        show(Progress::Tried { done: done.fetch_add(1, Ordering::Relaxed) + 1, total, result: &result });
        (result, reports)
    };
    let (results, reports): (Vec<_>, Vec<_>) = trials.par_iter().with_max_len(1).map(try_out).unzip();
    Audit::new(&setup, &control, results, &reports.concat())
}

/// The first honest run that passes; or if none does, the first.
fn honest_run(setup: &Setup) -> Run {
    let first = Run::honest(setup, setup::Avoiding::GoesRound);
    if first.report.verdict == Verdict::Pass {
        return first;
    }
    let mut others = setup.other_ways_of_avoiding().iter().map(|avoiding| Run::honest(setup, *avoiding));
    others.find(|run| run.report.verdict == Verdict::Pass).unwrap_or(first)
}
