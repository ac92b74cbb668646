//! `fieldtrial run`, `fieldtrial resume` and `fieldtrial replay`.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Instant;

use campaigns::parent_watch::RunRequests;
use config::InputError;
use missions::LoadCache;
use record::ReportFormat;
use runtime::arguments::seconds;
use runtime::{Frontend, FunctionStack, PreparedRun, RunOptions};
use serde_json::json;
use world::Tick;

use crate::mission_args::{MissionArgs, ThreadArgs};
use crate::terminal::Terminal;
use crate::{CommandResult, ExitStatus, host, progress, signals};

#[derive(clap::Args)]
pub struct RunArgs {
    #[command(flatten)]
    mission: MissionArgs,
    /// The console has started this run, and is on its standard input
    #[arg(long, hide = true)]
    for_console: bool,
    #[command(flatten)]
    options: RunOptions,
}

#[derive(clap::Args)]
#[command(mut_arg("view", |view| view.hide(true)))]
pub struct ResumeArgs {
    /// The folder of a saved, interrupted or finished run, which is left as it is
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The time of the mission at which to continue [default: where the record ends]
    #[arg(long, value_name = "T", value_parser = seconds)]
    at: Option<f64>,
    #[command(flatten)]
    threads: ThreadArgs,
    #[command(flatten)]
    options: RunOptions,
}

#[derive(clap::Args)]
pub struct ReplayArgs {
    /// The run's folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    #[command(flatten)]
    threads: ThreadArgs,
}

pub fn run(args: &RunArgs, terminal: Terminal) -> CommandResult {
    if args.for_console {
        config::confine()?;
    }
    let connect_operator = args.for_console.then_some(browser_console::operator as _);
    execute(args.mission.prepare_run()?, &args.options, Frontend { connect_operator, ..frontend() }, terminal)
}

/// Makes this run and then those that a campaign asks for, until one gets no verdict.
pub fn run_many(args: &RunArgs, requests: &RunRequests, terminal: Terminal) -> CommandResult {
    /// In bytes. Beyond it, only the latest world is kept.
    const CACHE_SIZE: usize = 32 << 20;
    let (cache, (mut mission, mut settings)) = (LoadCache::keeping(CACHE_SIZE), args.mission.start()?);
    let RunOptions { ref out, overwrite, no_html, wall_timeout, .. } = args.options;
    let mut options =
        RunOptions { out: out.clone(), overwrite, no_html, wall_timeout, ..RunOptions::default() };
    loop {
        let run = PreparedRun::load_cached(&mission.as_path().into(), &settings, &cache)?;
        if let ExitStatus::Invalid = execute(run, &options, frontend(), terminal)? {
            return Ok(ExitStatus::Invalid);
        }
        let next = requests.wait_for_next().map_err(|error| InputError::new(error.to_string()))?;
        (mission, settings, options.out) = (next.mission.into(), next.settings, Some(next.out.into()));
    }
}

pub fn resume(args: &ResumeArgs, terminal: Terminal) -> CommandResult {
    args.threads.start()?;
    let run = PreparedRun::resume(&args.folder, args.at.map(Tick::from_seconds))?;
    execute(run, &args.options, frontend(), terminal)
}

pub fn replay(args: &ReplayArgs, terminal: Terminal) -> CommandResult {
    args.threads.start()?;
    Ok(terminal.report(&runtime::replay(&args.folder, &frontend())?))
}

fn frontend() -> Frontend {
    Frontend { start_progress: progress::start_bar, ..Frontend::default() }
}

fn execute(run: PreparedRun, options: &RunOptions, frontend: Frontend, terminal: Terminal) -> CommandResult {
    let function =
        options.stack.function().map(|name| (host::for_function()?.find_function)(name)).transpose()?;
    let mut stack = function.map(FunctionStack::new);
    let has_signal = signals::catch_ending_signals()?;
    let frontend =
        Frontend { is_interrupted: Arc::new(move || has_signal.load(Ordering::Relaxed)), ..frontend };
    let started = Instant::now();
    let finished = run.execute(options, &frontend, stack.as_mut().map(|it| it as _))?;
    let status = match &finished.report {
        Ok(report) => terminal.report(report),
        Err(cause) => {
            let reason = format!("the run could not be recorded: {cause}");
            terminal.result(
                &json!({ "version": 1, "verdict": "invalid", "reasons": [reason] }),
                format_args!("INVALID: {reason}"),
            );
            return Ok(ExitStatus::Invalid);
        }
    };
    let (folder, page) = (finished.folder.path(), finished.folder.report(ReportFormat::Html));
    terminal.note(format_args!(
        "Took {:.1} s. The run is in {}",
        started.elapsed().as_secs_f64(),
        folder.display()
    ));
    if page.exists() {
        terminal.note(format_args!("To see it, open {}", page.display()));
    }
    finished.wait_for_viewer();
    Ok(status)
}
