//! `fieldtrial view`.

use std::path::PathBuf;

use config::InputError;
use playback::ViewerStatus;
use runtime::ViewerProcess;
use runtime::arguments::seconds;
use serde_json::json;

use crate::picture::check_png_name;
use crate::terminal::Terminal;
use crate::{CommandResult, ExitStatus};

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

pub fn execute(args: &Args, terminal: Terminal) -> CommandResult {
    args.screenshot.iter().try_for_each(|file| check_png_name(file, "--screenshot"))?;
    let mut command = ViewerProcess::command();
    let [width, height] = args.size;
    command.args([
        format!("--camera={}", args.camera),
        format!("--width={width}"),
        format!("--height={height}"),
    ]);
    command.args(args.at.map(|at| format!("--at={at}")));
    command.args(args.vehicle.as_ref().map(|name| format!("--vehicle={name}")));
    command.args(args.screenshot.iter().flat_map(|file| ["--screenshot".as_ref(), file.as_os_str()]));
    let (viewer, greeting, _output) = ViewerProcess::start(command.arg("--").arg(&args.folder))?;

    let (ViewerStatus::Saved { time_s, warning }, Some(file)) = (greeting, &args.screenshot) else {
        viewer.wait()?;
        terminal.result(&json!({}), "closed the viewer");
        return Ok(ExitStatus::Passed);
    };
    warning.iter().for_each(|warning| terminal.warn(warning));
    let document =
        json!({ "file": file.display().to_string(), "time_s": time_s, "warnings": warning.as_slice() });
    terminal.result(&document, format_args!("saved the view at {time_s:.1} s to {}", file.display()));
    Ok(if warning.is_some() { ExitStatus::Invalid } else { ExitStatus::Passed })
}

fn size(text: &str) -> Result<[u32; 2], InputError> {
    let side = |text: &str| text.parse().ok().filter(|pixels| (64..=4096).contains(pixels));
    let sides = text.split_once('x').and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or_else(|| {
        InputError::new("this is no size").help("write it as 1280x720, with sides of 64 to 4096")
    })
}
