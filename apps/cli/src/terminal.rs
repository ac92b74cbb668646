//! What the user sees: results on standard output, and everything else on standard error.

use std::fmt::Display;
use std::io::{self, Write, stderr, stdout};
use std::sync::OnceLock;

use ::console::{StyledObject, colors_enabled, colors_enabled_stderr, style};
use config::{InputError, InputErrors};
use scoring::Report;
use serde::Serialize;
use serde_json::json;

use crate::ExitStatus;
use crate::printable::escaped;

/// A result that cannot be printed is no reason to lose a run. So the error waits here until the command ends.
static OUTPUT_ERROR: OnceLock<io::Error> = OnceLock::new();

#[derive(Clone, Copy)]
pub struct Terminal {
    pub json: bool,
    keeps_styles: bool,
}

impl Terminal {
    pub fn new(json: bool) -> Self {
        Self { json, keeps_styles: false }
    }

    /// For a report that has its own colours, and has made its users' text safe.
    pub fn styled(self) -> Self {
        Self { keeps_styles: true, ..self }
    }

    /// Prints a command's result: `document` with `--json`, and `text` without.
    pub fn result(self, document: &impl Serialize, text: impl Display) {
        let text = match self.json {
            true => serde_json::to_string_pretty(document).expect("results have string keys"),
            false => text.to_string(),
        };
        let text = escaped(&text, self.keeps_styles && colors_enabled());
        self.check_printed(writeln!(stdout(), "{text}"));
    }

    pub fn check_printed(self, printed: io::Result<()>) {
        if let Err(error) = printed.and_then(|()| stdout().flush()) {
            _ = OUTPUT_ERROR.set(error);
        }
    }

    /// The status to end with. A script must not go on with a result that it never got.
    pub fn close(self, status: ExitStatus) -> ExitStatus {
        let Some(error) = OUTPUT_ERROR.get() else { return status };
        self.error(format_args!("cannot write to standard output: {error}"));
        if matches!(status, ExitStatus::Passed) { ExitStatus::Invalid } else { status }
    }

    pub fn note(self, message: impl Display) {
        let keeps_styles = self.keeps_styles && colors_enabled() && colors_enabled_stderr();
        let message = message.to_string();
        // Styles are chosen for standard output, which may be a terminal where this is a file.
        let message = if self.keeps_styles && !keeps_styles {
            ::console::strip_ansi_codes(&message)
        } else {
            (&message).into()
        };
        _ = writeln!(stderr(), "{}", escaped(&message, keeps_styles));
    }

    pub fn warn(self, message: impl Display) {
        labelled(style("warning:").yellow(), message);
    }

    fn error(self, message: impl Display) {
        labelled(style("error:").red(), message);
    }

    /// Does some work, and shows its warnings even if it then fails.
    pub fn with_warnings<T>(
        self,
        work: impl FnOnce(&mut Vec<InputError>) -> Result<T, InputError>,
    ) -> Result<(T, Vec<InputError>), InputError> {
        let mut warnings = Vec::new();
        let result = work(&mut warnings);
        warnings.iter().for_each(|warning| self.warn(warning));
        Ok((result?, warnings))
    }

    pub fn errors(self, errors: &InputErrors) {
        errors.as_slice().iter().for_each(|error| self.error(error));
        if self.json {
            self.result(&json!({ "errors": errors }), "");
        }
    }

    /// Prints a report, and gives the exit status of its verdict.
    pub fn report(self, report: &Report) -> ExitStatus {
        self.styled().result(report, reports::terminal::report(report));
        if self.json {
            self.styled().note(reports::terminal::verdict(report));
        }
        report.verdict.into()
    }
}

fn labelled(label: StyledObject<&str>, message: impl Display) {
    _ = writeln!(stderr(), "{} {}", label.for_stderr().bold(), escaped(&message.to_string(), false));
}
