//! Whole runs: running, checking, scoring, replaying and auditing. Each gives the command's JSON.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use pyo3::prelude::*;
use record::RunFolder;
use runtime::FunctionStack;

use crate::errors::{raised, to_json};
use crate::function::stack_function;
use crate::interrupts::frontend;
use crate::mission::Mission;
use crate::output::{ReportParts, parts, parts_of_run, run_options};
use crate::threads::{compute, compute_apart};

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
        Ok(to_json(
            &fieldtrial::check_mission(&missions::load_source(source, settings, &Default::default())?)?.0,
        ))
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
        let scenario = missions::load_source(source, settings, &Default::default())?;
        scenario.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
        ros_topics::RosInterface::new(&scenario)?;
        Ok(to_json(&::audit::audit(scenario, |progress| tracing::info!("{progress}"), flag)))
    });
    is_abandoned.store(true, Ordering::Relaxed);
    result
}
