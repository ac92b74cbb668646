//! Whole runs: running, checking, scoring, replaying and auditing. Each gives the command's JSON.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use clap::{Args, FromArgMatches};
use config::InputError;
use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;
use record::RunFolder;
use runtime::{FinishedRun, FunctionStack, RunOptions};
use scoring::Report;

use crate::errors::{raised, to_json};
use crate::function::stack_function;
use crate::mission::Mission;
use crate::threads::{compute, compute_apart, frontend};

/// A report as JSON and as text, and the folder of its run.
pub type ReportParts = (String, String, Option<PathBuf>);

pub fn parts(report: &Report, folder: Option<PathBuf>) -> ReportParts {
    (
        to_json(report),
        console::strip_ansi_codes(&reports::terminal::report(report).to_string()).into(),
        folder,
    )
}

pub fn parts_of_run(finished: FinishedRun) -> PyResult<ReportParts> {
    let report = finished
        .report
        .map_err(|cause| PyOSError::new_err(format!("the run could not be recorded: {cause}")))?;
    Ok(parts(&report, Some(finished.folder.path().into())))
}

/// From the flags of `fieldtrial run`.
pub fn run_options(flags: Vec<std::ffi::OsString>) -> PyResult<RunOptions> {
    let parser =
        RunOptions::augment_args(clap::Command::new("run").no_binary_name(true).disable_help_flag(true));
    parser.try_get_matches_from(flags).and_then(|it| RunOptions::from_arg_matches(&it)).map_err(|error| {
        raised(InputError::new(
            error.to_string().lines().next().unwrap_or_default().trim_start_matches("error: "),
        ))
    })
}

/// Runs a mission. `function` is the stack, if that is a Python function.
#[pyfunction]
pub fn run(
    py: Python,
    mission: &Mission,
    flags: Vec<std::ffi::OsString>,
    function: Option<Py<PyAny>>,
) -> PyResult<ReportParts> {
    let (options, run) = (run_options(flags)?, mission.prepare_run(py)?);
    compute(py, || {
        let mut stack = function.map(stack_function).map(FunctionStack::new);
        parts_of_run(run.execute(&options, &frontend(), stack.as_mut().map(|it| it as _)).map_err(raised)?)
    })
}

/// Checks a mission.
#[pyfunction]
pub fn check(py: Python, mission: &Mission) -> PyResult<String> {
    mission.read(py, |source, settings| {
        Ok(to_json(&fieldtrial::check_mission(&missions::load_source(source, settings)?)?.0))
    })
}

/// Scores a past run.
#[pyfunction]
pub fn score(py: Python, folder: PathBuf, criteria: Option<PathBuf>) -> PyResult<ReportParts> {
    compute_apart(py, move || {
        Ok(parts(&fieldtrial::score_run(&RunFolder::existing(&folder), criteria.as_deref())?, Some(folder)))
    })
}

/// Simulates a past run again.
#[pyfunction]
pub fn replay(py: Python, folder: PathBuf) -> PyResult<ReportParts> {
    compute(py, || Ok(parts(&runtime::replay(&folder, &frontend()).map_err(raised)?, Some(folder.clone()))))
}

/// Tries a mission with drivers that misbehave.
#[pyfunction]
pub fn audit(py: Python, mission: &Mission) -> PyResult<String> {
    let is_abandoned = Arc::new(AtomicBool::new(false));
    let flag = is_abandoned.clone();
    let result = mission.read(py, |source, settings| {
        let scenario = missions::load_source(source, settings)?;
        scenario.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
        ros_topics::RosInterface::new(&scenario)?;
        Ok(to_json(&::audit::audit(scenario, |progress| tracing::info!("{progress}"), flag)))
    });
    is_abandoned.store(true, Ordering::Relaxed);
    result
}
