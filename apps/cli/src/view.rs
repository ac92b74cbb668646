//! `fieldtrial view`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use config::InputError;
use playback::ViewerStatus;
use runtime::arguments::seconds;
use runtime::{ViewerProcess, video};
use serde_json::json;

use crate::picture::check_png_name;
use crate::terminal::Terminal;
use crate::{CommandResult, ExitStatus, progress};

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
    /// Save a video in place of opening a window. It needs ffmpeg, but no display and no GPU
    #[arg(long, value_name = "FILE.mp4", conflicts_with_all = ["screenshot", "at"])]
    video: Option<PathBuf>,
    /// Where the video begins [default: the start of the run]
    #[arg(long, value_name = "T", value_parser = seconds, requires = "video")]
    from: Option<f64>,
    /// Where it ends [default: the end of the run]
    #[arg(long, value_name = "T", value_parser = seconds, requires = "video")]
    to: Option<f64>,
    /// The seconds of the run in each second of the video [default: 1]
    #[arg(long, value_name = "R", value_parser = rate, requires = "video")]
    rate: Option<f64>,
    /// Where to look from: chase, orbit, overhead, on-board, site, or the name of one of the vehicle's cameras
    #[arg(long, value_name = "NAME", default_value = "chase")]
    camera: String,
    /// The vehicle to follow [default: the first that is under test]
    #[arg(long, value_name = "NAME")]
    vehicle: Option<String>,
    /// In pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = size)]
    size: [u32; 2],
}

pub fn execute(args: &Args, terminal: Terminal) -> CommandResult {
    let mut command = ViewerProcess::command();
    let [width, height] = args.size;
    command.args([
        format!("--camera={}", args.camera),
        format!("--width={width}"),
        format!("--height={height}"),
    ]);
    let numbers = [("at", args.at), ("from", args.from), ("to", args.to), ("rate", args.rate)];
    command.args(numbers.into_iter().filter_map(|(flag, number)| Some(format!("--{flag}={}", number?))));
    command.args(args.vehicle.as_ref().map(|name| format!("--vehicle={name}")));
    let with_file = |command: &mut Command, flag: &str, file: &Path| {
        command.arg(OsString::from_iter([flag.as_ref(), file.as_os_str()])).arg("--").arg(&args.folder);
    };
    let (status, file, what) = if let Some(file) = &args.video {
        if file.extension().is_none_or(|extension| !extension.eq_ignore_ascii_case("mp4")) {
            Err(InputError::new(format!("{} is not the name of an MP4", file.display()))
                .help("end --video with .mp4"))?;
        }
        video::check_programs()?;
        with_file(&mut command, "--video=", file);
        (
            video::save(&mut command, progress::of_share("Making the video", terminal))?,
            file,
            "the video up to",
        )
    } else if let Some(file) = &args.screenshot {
        check_png_name(file, "--screenshot")?;
        with_file(&mut command, "--screenshot=", file);
        (ViewerProcess::start(&mut command)?.1, file, "the view at")
    } else {
        let (viewer, _, _output) = ViewerProcess::start(command.arg("--").arg(&args.folder))?;
        viewer.wait()?;
        terminal.result(&json!({}), "closed the viewer");
        return Ok(ExitStatus::Passed);
    };
    let ViewerStatus::Saved { time_s, warning } = status else {
        Err(InputError::new("the viewer saved nothing")
            .help("it must come from the same version as fieldtrial"))?
    };
    warning.iter().for_each(|warning| terminal.warn(warning));
    let document =
        json!({ "file": file.display().to_string(), "time_s": time_s, "warnings": warning.as_slice() });
    terminal.result(&document, format_args!("saved {what} {time_s:.1} s to {}", file.display()));
    Ok(if warning.is_some() { ExitStatus::Invalid } else { ExitStatus::Passed })
}

fn rate(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|rate| (0.01..=1000.0).contains(rate)).ok_or("give a number from 0.01 to 1000")
}

fn size(text: &str) -> Result<[u32; 2], InputError> {
    let side = |text: &str| text.parse().ok().filter(|pixels| (64..=4096).contains(pixels));
    let sides = text.split_once('x').and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or_else(|| {
        InputError::new("this is no size").help("write it as 1280x720, with sides of 64 to 4096")
    })
}
