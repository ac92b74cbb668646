//! Bad input as an exception, and results as JSON.

use config::InputErrors;
use pyo3::PyErr;
use serde::Serialize;

pyo3::import_exception!(fieldtrial._errors, InputError);

/// With the words of the command, and with the list that its `--json` gives.
pub fn raised(errors: impl Into<InputErrors>) -> PyErr {
    let errors = errors.into();
    InputError::new_err((errors.to_string(), to_json(&errors)))
}

pub fn to_json(document: &impl Serialize) -> String {
    serde_json::to_string(document).expect("results have string keys")
}
