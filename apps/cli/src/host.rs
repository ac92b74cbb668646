//! What differs when the command runs inside Python, and not as a program of its own.

use std::path::PathBuf;
use std::sync::OnceLock;

use config::InputError;
use runtime::StackFunction;

static HOST: OnceLock<PythonHost> = OnceLock::new();

/// The Python package that the command has come with.
pub struct PythonHost {
    /// The interpreter.
    pub python: PathBuf,
    /// The script that starts the command.
    pub script: PathBuf,
    /// The file that holds the compiled code.
    pub module: PathBuf,
    /// Finds a stack's function from its `FILE.py:NAME` or `MODULE:NAME`.
    pub find_function: fn(&str) -> Result<StackFunction, InputError>,
}

impl PythonHost {
    pub(crate) fn install(self) {
        _ = HOST.set(self);
    }
}

/// What starts this very command again.
pub fn program() -> Result<PathBuf, InputError> {
    HOST.get().map_or_else(own_file, |host| Ok(host.script.clone()))
}

/// The file that changes when fieldtrial does.
pub fn code() -> Result<PathBuf, InputError> {
    HOST.get().map_or_else(own_file, |host| Ok(host.module.clone()))
}

fn own_file() -> Result<PathBuf, InputError> {
    std::env::current_exe()
        .map_err(|error| InputError::new(format!("cannot find fieldtrial's own file: {error}")))
}

/// The host, which a stack's Python function needs.
pub fn for_function() -> Result<&'static PythonHost, InputError> {
    HOST.get().ok_or_else(|| {
        InputError::new("this fieldtrial cannot call a Python function")
            .help("use the `fieldtrial` command that the Python package brings; see docs/install.md")
    })
}
