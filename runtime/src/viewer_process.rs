//! Starting the viewer, which is a program of its own so that nothing else needs graphics.

use std::io::{BufRead, BufReader, ErrorKind};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use config::{InputError, InputErrors};
use playback::ViewerStatus;

use crate::watchdog::Watchdog;

const PROGRAM: &str = "fieldtrial-view";

/// The viewer's process. Dropping it closes the window.
pub struct ViewerProcess(Child);

impl ViewerProcess {
    /// The command that starts it, with no arguments yet.
    pub fn command() -> Command {
        let beside = std::env::current_exe().map(|own| own.with_file_name(PROGRAM));
        let mut command =
            Command::new(beside.ok().filter(|beside| beside.is_file()).unwrap_or(PROGRAM.into()));
        // Drivers look there for Wayland, and print an error if it is not set.
        if std::env::var_os("XDG_RUNTIME_DIR").is_none() {
            command.env("XDG_RUNTIME_DIR", "/nonexistent");
        }
        command
    }

    /// Waits for its greeting, and gives that with the rest of its output.
    pub fn start(command: &mut Command) -> Result<(Self, ViewerStatus, BufReader<ChildStdout>), InputErrors> {
        let mut viewer =
            command.stdout(Stdio::piped()).spawn().map(Self).map_err(|error| match error.kind() {
                ErrorKind::NotFound => Self::absence(),
                _ => InputError::new(format!("cannot start {PROGRAM}: {error}")),
            })?;
        let (mut output, mut line) =
            (BufReader::new(viewer.0.stdout.take().expect("it is piped")), String::new());
        _ = output.read_line(&mut line);
        let greeting = viewer.status(&line)?;
        Ok((viewer, greeting, output))
    }

    pub(crate) fn absence() -> InputError {
        InputError::new(format!("the viewer, {PROGRAM}, is not beside fieldtrial or on PATH"))
            .help("build it with `make viewer`; docs/install.md has the other ways")
    }

    /// What one of its lines says.
    pub(crate) fn status(&mut self, line: &str) -> Result<ViewerStatus, InputErrors> {
        match serde_json::from_str(line).map_err(|_| self.loss())? {
            ViewerStatus::Refused(causes) => {
                let mut errors = InputErrors::default();
                causes
                    .into_iter()
                    .for_each(|(message, help)| errors.push(InputError { help, ..InputError::new(message) }));
                Err(errors)
            }
            status => Ok(status),
        }
    }

    /// Until the user closes it, or interrupts the wait.
    pub(crate) fn wait_until_closed(mut self, watchdog: &Watchdog) {
        let mut is_open =
            || self.0.try_wait().is_ok_and(|status| status.is_none()) && watchdog.check().is_ok();
        if is_open() {
            tracing::info!("Close the viewer to end.");
        }
        while is_open() {
            std::thread::sleep(Duration::from_millis(50));
        }
    }

    /// Waits until the user closes it.
    pub fn wait(mut self) -> Result<(), InputError> {
        if self.0.wait().is_ok_and(|status| status.success()) { Ok(()) } else { Err(self.loss()) }
    }

    fn loss(&mut self) -> InputError {
        _ = self.0.kill();
        let status = self.0.wait().map_or_else(|error| error.to_string(), |status| status.to_string());
        InputError::new(format!("{PROGRAM} ended unexpectedly ({status})"))
            .help("see what it printed; it must come from the same version as fieldtrial")
    }
}

impl Drop for ViewerProcess {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}
