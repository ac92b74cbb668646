//! The `fieldtrial` command, as the package brings it.

use std::ffi::OsString;
use std::path::PathBuf;

use fieldtrial::PythonHost;
use pyo3::prelude::*;

use crate::function::find_function;

/// Carries out a command line, and gives its exit status. See [`PythonHost`] for the paths.
#[pyfunction]
pub fn command(
    py: Python,
    arguments: Vec<OsString>,
    python: PathBuf,
    script: PathBuf,
    module: PathBuf,
) -> u8 {
    py.detach(|| fieldtrial::main(arguments, Some(PythonHost { python, script, module, find_function })))
}
