//! A Python function as the stack under test.

use config::InputError;
use pyo3::prelude::*;
use runtime::StackFunction;

use crate::interrupts::keep_exception;
use crate::link::Link;

/// `turn` is a `fieldtrial._stack.StackRunner`. It gives the traceback if the stack dies, and raises only for Ctrl-C.
pub fn stack_function(turn: Py<PyAny>) -> StackFunction {
    Box::new(move |link| {
        let died = Python::attach(|py| turn.call1(py, (Link::of_function(link.clone()),))?.extract(py));
        let died: Option<String> = died.unwrap_or_else(|exception| {
            keep_exception(exception);
            Some("it was interrupted".into())
        });
        died.map_or(Ok(()), Err)
    })
}

/// For `--stack python:NAME` of the command.
pub fn find_function(name: &str) -> Result<StackFunction, InputError> {
    Python::attach(|py| {
        let found =
            py.import("fieldtrial._command").and_then(|module| module.call_method1("find_stack", (name,)));
        found
            .map(|turn| stack_function(turn.unbind()))
            .map_err(|error| InputError::new(error.value(py).to_string()))
    })
}
