//! `fieldtrial-view`, which `fieldtrial view` and `fieldtrial run --view` start.
//!
//! It plays a run's record, so a past run of any version and a live one are shown in the same way, and watching can
//! change neither. The first line that it prints is a [`ViewerStatus`]. In a live run, requests follow.

mod camera;
mod cloud;
mod controls;
mod hud;
mod loading;
mod markings;
mod messages;
mod metric_rows;
mod overlay;
mod picture;
mod player;
mod render;
mod run;
mod screen;
mod teleoperation;
mod thinned_series;
mod timeline;
mod timeline_builder;
mod video;
mod viewer;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use config::{InputError, InputErrors};
use playback::{LiveMessage, ViewerStatus};
use record::RunFolder;
use serde::Serialize;

use crate::player::PlaybackClock;
use crate::run::ViewedRun;
use crate::viewer::Viewer;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The window of `fieldtrial view` and `fieldtrial run --view`. Use those, which say what the flags mean.
#[derive(Parser)]
#[command(version)]
struct Args {
    #[arg(required_unless_present = "live")]
    folder: Option<PathBuf>,
    /// Follow the messages in standard input
    #[arg(long, conflicts_with = "folder")]
    live: bool,
    #[arg(long, requires = "folder")]
    screenshot: Option<PathBuf>,
    #[arg(long)]
    at: Option<f64>,
    #[arg(long, requires = "folder")]
    video: Option<PathBuf>,
    #[command(flatten)]
    span: video::VideoSpan,
    #[arg(long, default_value = "chase")]
    camera: String,
    #[arg(long)]
    vehicle: Option<String>,
    #[arg(long, default_value_t = 1280)]
    width: u32,
    #[arg(long, default_value_t = 720)]
    height: u32,
}

fn main() -> ExitCode {
    let args = Args::parse();
    let outcome = match &args.folder {
        Some(folder) => show_past_run(&args, RunFolder::existing(folder)),
        None => show_live_run(&args),
    };
    outcome.map(|()| ExitCode::SUCCESS).unwrap_or_else(|errors| {
        let words =
            |error: &InputError| (InputError { help: None, ..error.clone() }.to_string(), error.help.clone());
        say(&ViewerStatus::Refused(errors.as_slice().iter().map(words).collect()));
        ExitCode::from(2)
    })
}

fn show_past_run(args: &Args, folder: RunFolder) -> Result<(), InputErrors> {
    let size = [args.width, args.height];
    let run = ViewedRun::of_record(folder, args.span.to)?;
    let mut viewer = Viewer::new(run, PlaybackClock::at(args.at.unwrap_or(0.0)));
    args.vehicle.iter().try_for_each(|name| viewer.follow(name))?;
    viewer.camera.choose_by_name(&args.camera, &viewer.run.scenario)?;
    match (&args.screenshot, &args.video) {
        (Some(file), _) => say(&screen::save_screenshot(viewer, args.at, size, file)?),
        (_, Some(file)) => say(&video::save(viewer, &args.span, size, file)?),
        (None, None) => {
            let window = screen::open_window(size)?;
            say(&ViewerStatus::Open);
            screen::show(viewer, window);
        }
    }
    Ok(())
}

fn show_live_run(args: &Args) -> Result<(), InputErrors> {
    // Before any thread starts, so that all of them give way to the run.
    _ = rustix::process::setpriority_process(None, 19);
    let window = screen::open_window([args.width, args.height])?;
    say(&ViewerStatus::Open);
    let mut messages = messages::of_live_run();
    let Some(LiveMessage::Begin(folder)) = messages.next() else { return Ok(()) };
    let run = ViewedRun::of_live_run(RunFolder::existing(folder.as_ref()), messages)?;
    screen::show(Viewer::new(run, PlaybackClock::live()), window);
    Ok(())
}

/// Tells `fieldtrial`, unless that has gone.
fn say(message: &impl Serialize) {
    _ = writeln!(std::io::stdout(), "{}", serde_json::json!(message));
}
