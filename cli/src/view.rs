//! `fieldtrial view`, and starting the viewer, which is a program of its own so that nothing else needs graphics.

use std::io::{BufRead, BufReader, ErrorKind};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use input::{Fault, Faults};
use serde_json::json;
use sim_node::Greeting;

use crate::console::Console;
use crate::mission_args::seconds;
use crate::picture::check_png_name;
use crate::run::Watchdog;
use crate::{Outcome, Status};

const PROGRAM: &str = "fieldtrial-view";
const CAMERAS: [&str; 5] = ["chase", "orbit", "overhead", "on-board", "site"];

#[derive(clap::Args)]
pub struct Args {
    /// The run's folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Save a picture in place of opening a window. It needs no display and no GPU
    #[arg(long, value_name = "FILE.png")]
    screenshot: Option<PathBuf>,
    /// The moment to show [default: the start, and for a screenshot the end]
    #[arg(long, value_name = "T", value_parser = seconds)]
    at: Option<f64>,
    /// Where to look from
    #[arg(long, default_value = "chase", value_parser = CAMERAS)]
    camera: String,
    /// The vehicle to follow [default: the first that is under test]
    #[arg(long, value_name = "NAME")]
    vehicle: Option<String>,
    /// In pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = size)]
    size: [u32; 2],
}

pub fn execute(args: &Args, console: Console) -> Outcome {
    args.screenshot.iter().try_for_each(|file| check_png_name(file, "--screenshot"))?;
    let mut command = Viewer::command();
    let [width, height] = args.size;
    command.args([
        format!("--camera={}", args.camera),
        format!("--width={width}"),
        format!("--height={height}"),
    ]);
    command.args(args.at.map(|at| format!("--at={at}")));
    command.args(args.vehicle.as_ref().map(|name| format!("--vehicle={name}")));
    command.args(args.screenshot.iter().flat_map(|file| ["--screenshot".as_ref(), file.as_os_str()]));
    let (mut viewer, greeting, _output) = Viewer::start(command.arg("--").arg(&args.folder))?;

    let (Greeting::Saved { time_s, warning }, Some(file)) = (greeting, &args.screenshot) else {
        if !viewer.0.wait().is_ok_and(|status| status.success()) {
            Err(viewer.loss())?;
        }
        console.result(&json!({}), "closed the viewer");
        return Ok(Status::Passed);
    };
    warning.iter().for_each(|warning| console.warn(warning));
    let document =
        json!({ "file": file.display().to_string(), "time_s": time_s, "warnings": warning.as_slice() });
    console.result(&document, format_args!("saved the view at {time_s:.1} s to {}", file.display()));
    Ok(if warning.is_some() { Status::Invalid } else { Status::Passed })
}

fn size(text: &str) -> Result<[u32; 2], Fault> {
    let side = |text: &str| text.parse().ok().filter(|pixels| (64..=4096).contains(pixels));
    let sides = text.split_once('x').and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or_else(|| Fault::new("this is no size").help("write it as 1280x720, with sides of 64 to 4096"))
}

/// The viewer's process. Dropping it closes the window.
pub struct Viewer(Child);

impl Viewer {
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
    pub fn start(command: &mut Command) -> Result<(Self, Greeting, BufReader<ChildStdout>), Faults> {
        let mut viewer =
            command.stdout(Stdio::piped()).spawn().map(Self).map_err(|error| match error.kind() {
                ErrorKind::NotFound => {
                    Fault::new(format!("the viewer, {PROGRAM}, is not beside fieldtrial or on PATH"))
                        .help("build it with `make viewer`; docs/install.md has the other ways")
                }
                _ => Fault::new(format!("cannot start {PROGRAM}: {error}")),
            })?;
        let (mut output, mut line) =
            (BufReader::new(viewer.0.stdout.take().expect("it is piped")), String::new());
        _ = output.read_line(&mut line);
        match serde_json::from_str(&line).map_err(|_| viewer.loss())? {
            Greeting::Refused(causes) => {
                let mut faults = Faults::default();
                causes
                    .into_iter()
                    .for_each(|(message, help)| faults.push(Fault { help, ..Fault::new(message) }));
                Err(faults)
            }
            greeting => Ok((viewer, greeting, output)),
        }
    }

    /// Until the user closes it, or interrupts the wait.
    pub fn linger(mut self, watchdog: &Watchdog, console: Console) {
        let mut is_open =
            || self.0.try_wait().is_ok_and(|status| status.is_none()) && watchdog.check().is_ok();
        if is_open() {
            console.note("Close the viewer to end.");
        }
        while is_open() {
            std::thread::sleep(Duration::from_millis(50));
        }
    }

    fn loss(&mut self) -> Fault {
        _ = self.0.kill();
        let status = self.0.wait().map_or_else(|error| error.to_string(), |status| status.to_string());
        Fault::new(format!("{PROGRAM} ended unexpectedly ({status})"))
            .help("see what it printed; it must come from the same version as fieldtrial")
    }
}

impl Drop for Viewer {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}
