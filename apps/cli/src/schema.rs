//! `fieldtrial schema`.

use crate::terminal::Terminal;
use crate::{CommandResult, ExitStatus};

pub fn execute(terminal: Terminal) -> CommandResult {
    let schema = missions::schema();
    terminal.result(&schema, format_args!("{schema:#}"));
    Ok(ExitStatus::Passed)
}
