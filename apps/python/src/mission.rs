//! A mission as Python names it.

use std::path::PathBuf;

use config::InputErrors;
use missions::MissionSource;
use pyo3::prelude::*;
use robots::ImportOptions;
use runtime::PreparedRun;

use crate::threads::compute_apart;

/// Where a mission is, and how to load it.
#[pyclass(frozen, from_py_object)]
#[derive(Clone)]
pub struct Mission {
    pub source: MissionSource,
    pub settings: Vec<String>,
    pub import_options: ImportOptions,
}

#[pymethods]
impl Mission {
    #[new]
    fn new(
        path: PathBuf,
        text: Option<String>,
        settings: Vec<String>,
        is_trusted: bool,
        package_paths: Vec<PathBuf>,
        python: PathBuf,
    ) -> Self {
        let import_options = ImportOptions { is_trusted, package_paths, python: Some(python) };
        Self { source: MissionSource { path, text }, settings, import_options }
    }
}

impl Mission {
    /// Does work that reads the mission's files.
    pub fn read<T: Send + 'static>(
        &self,
        py: Python,
        work: impl FnOnce(&MissionSource, &[String]) -> Result<T, InputErrors> + Send + 'static,
    ) -> PyResult<T> {
        let Self { source, settings, import_options } = self.clone();
        compute_apart(py, move || import_options.apply(|| work(&source, &settings)))
    }

    pub fn prepare_run(&self, py: Python) -> PyResult<PreparedRun> {
        self.read(py, PreparedRun::load)
    }
}
