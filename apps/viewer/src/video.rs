//! A part of a run as an MP4, which ffmpeg encodes from the pictures.

use std::io::{Read, Seek, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use config::InputError;
use playback::ViewerStatus;

use crate::say;
use crate::screen::Offscreen;
use crate::viewer::Viewer;

const FRAMES_PER_SECOND: f64 = 20.0;
/// The last picture stays for so many frames, so that a verdict can be read.
const FRAMES_AT_END: usize = 20;

/// In the mission's time.
#[derive(clap::Args)]
pub struct VideoSpan {
    #[arg(long, default_value_t = 0.0)]
    from: f64,
    #[arg(long)]
    pub to: Option<f64>,
    #[arg(long, default_value_t = 1.0)]
    rate: f64,
}

/// The file is there whole or not at all.
pub fn save(
    mut viewer: Viewer,
    span: &VideoSpan,
    size: [u32; 2],
    file: &Path,
) -> Result<ViewerStatus, InputError> {
    let duration = viewer.run.timeline().duration();
    let (from, to) = (span.from, span.to.unwrap_or(duration).min(duration));
    if from >= to {
        let end = if from >= duration {
            format!("the run ends at {duration:.1} s")
        } else {
            format!("--to is {to} s")
        };
        return Err(InputError::new(format!("{end}, so there is nothing to show from {from} s on"))
            .help("give an earlier --from"));
    }
    let cannot_write =
        |error: std::io::Error| InputError::new(format!("cannot write {}: {error}", file.display()));
    let folder = file.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    let scratch = tempfile::tempdir_in(folder).map_err(cannot_write)?;
    let partial = scratch.path().join("video.mp4");
    let mut messages = tempfile::tempfile_in(&scratch).map_err(cannot_write)?;
    let mut screen = Offscreen::new(&viewer, size)?;
    let mut ffmpeg = encoder(size)
        .current_dir(&scratch)
        .arg("video.mp4")
        .stderr(messages.try_clone().map_err(cannot_write)?)
        .spawn()
        .map_err(|error| InputError::new(format!("cannot start ffmpeg: {error}")))?;

    let (mut input, mut pixels) = (ffmpeg.stdin.take().expect("it is piped"), Vec::new());
    let count = ((to - from) / span.rate * FRAMES_PER_SECOND).ceil() as usize;
    viewer.video_rate = Some(span.rate);
    let sent = (0..=count).try_for_each(|frame| {
        say(&ViewerStatus::Progress(frame as f64 / count as f64));
        let is_end = frame == count && to == duration;
        viewer.shows.metrics = is_end;
        screen.draw(&mut viewer, (from + frame as f64 * span.rate / FRAMES_PER_SECOND).min(to));
        screen.surface.snap(&mut pixels);
        let repeats = if is_end { FRAMES_AT_END } else { 1 };
        (0..repeats).try_for_each(|_| input.write_all(&pixels))
    });
    drop(input);
    if !ffmpeg.wait().is_ok_and(|status| status.success()) || sent.is_err() {
        let mut printed = String::new();
        _ = messages.rewind().and_then(|()| messages.read_to_string(&mut printed));
        return Err(InputError::new(format!(
            "ffmpeg failed: {}",
            printed.lines().next().unwrap_or("it printed nothing")
        ))
        .help("it needs the encoder libx264, and room on the disk"));
    }
    std::fs::rename(partial, file).map_err(cannot_write)?;
    let warning = viewer.run.timeline().warning.clone();
    Ok(ViewerStatus::Saved { time_s: to, warning })
}

/// It takes rows from the bottom up. Every player shows H.264 in 4:2:0, which needs sides of even length.
fn encoder([width, height]: [u32; 2]) -> Command {
    let mut command = Command::new("ffmpeg");
    command.args(["-loglevel", "error", "-f", "rawvideo", "-pixel_format", "rgb24"]);
    command.args(["-video_size", &format!("{width}x{height}"), "-framerate", &FRAMES_PER_SECOND.to_string()]);
    command.args(["-i", "pipe:0", "-vf", "vflip,pad=ceil(iw/2)*2:ceil(ih/2)*2", "-pix_fmt", "yuv420p"]);
    command.args(["-c:v", "libx264", "-preset", "veryfast", "-crf", "24", "-movflags", "+faststart"]);
    command.stdin(Stdio::piped()).stdout(Stdio::null());
    command
}
