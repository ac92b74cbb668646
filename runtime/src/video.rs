//! Videos of a past run, which the viewer draws and ffmpeg encodes.

use std::io::BufRead;
use std::path::Path;
use std::process::{Command, Stdio};

use config::{InputError, InputErrors};
use playback::ViewerStatus;
use record::RunFolder;
use scenario::Scenario;
use scoring::Report;

use crate::ViewerProcess;

/// Refuses at once what would fail after a long run.
pub fn check_programs() -> Result<(), InputError> {
    let starts = |command: &mut Command| command.stdin(Stdio::null()).output().is_ok();
    if !starts(Command::new("ffmpeg").arg("-version")) {
        Err(InputError::new("a video needs ffmpeg, which is not on PATH")
            .help("install it; on Debian and Ubuntu, with `sudo apt install ffmpeg`"))?;
    }
    if starts(ViewerProcess::command().arg("--version")) { Ok(()) } else { Err(ViewerProcess::absence()) }
}

/// Runs the viewer until it has saved a video. Gives its last status, and tells `on_progress` the share that is done.
pub fn save(viewer: &mut Command, mut on_progress: impl FnMut(f64)) -> Result<ViewerStatus, InputErrors> {
    let (mut process, mut status, output) = ViewerProcess::start(viewer)?;
    let mut lines = output.lines();
    while let ViewerStatus::Progress(share) = status {
        on_progress(share);
        status = process.status(&lines.next().and_then(Result::ok).unwrap_or_default())?;
    }
    Ok(status)
}

/// Writes the page of the run in `run` into `out`, with a clip of each incident.
pub fn add_clips(
    report: &Report,
    run: &RunFolder,
    mission: &Scenario,
    out: &RunFolder,
) -> Result<(), InputErrors> {
    let scratch = tempfile::tempdir().map_err(record::Error::at(&std::env::temp_dir()))?;
    let file = scratch.path().join("clip.mp4");
    reports::write_page_with_clips(report, run, mission, out, |clip| {
        tracing::info!("Making the clip of incident {}", clip.number);
        save(&mut clip_command(clip, run, &file), |_| {})?;
        Ok(config::read_bytes(&file)?)
    })
}

fn clip_command(clip: &reports::ClipRequest, run: &RunFolder, file: &Path) -> Command {
    let mut command = ViewerProcess::command();
    let [from, to] = clip.span;
    command.args([format!("--from={from}"), format!("--to={to}"), format!("--vehicle={}", clip.vehicle)]);
    command.args(["--width=854", "--height=480", "--video"]).arg(file).arg("--").arg(run.path());
    command
}
