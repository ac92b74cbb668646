//! Where a run is written, and what Python gets of it.

use std::path::PathBuf;

use clap::{Args, FromArgMatches};
use config::InputError;
use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;
use runtime::{FinishedRun, RunOptions};
use scoring::Report;

use crate::errors::{raised, to_json};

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
