//! `fieldtrial score`.

use std::path::{Path, PathBuf};

use config::{InputError, InputErrors};
use record::{RecordReader, ReportFormat, RunFolder};
use runtime::arguments::seconds;
use runtime::{Alignment, FieldDriveOptions, PreparedRun};
use scoring::Report;

use crate::CommandResult;
use scoring::MetricValue;

use crate::log::LogArgs;
use crate::terminal::Terminal;

#[derive(clap::Args)]
pub struct Args {
    /// The run's folder; or with --mission, the log of a real drive
    #[arg(value_name = "DIR|LOG")]
    folder: PathBuf,
    /// Judge it on the `criteria` of this file, in place of its mission's
    #[arg(long, value_name = "FILE", conflicts_with = "mission")]
    criteria: Option<PathBuf>,
    /// Write the reports into this folder, which may be the run's own
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Replace the reports that are there
    #[arg(long, requires = "out")]
    overwrite: bool,
    /// Put a short video of each incident into report.html. It needs the viewer and ffmpeg
    #[arg(long, requires = "out")]
    clips: bool,
    #[command(flatten)]
    drive: DriveArgs,
    #[command(flatten)]
    reading: LogArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "A real drive")]
struct DriveArgs {
    /// The mission that was driven: a file, or the name of a bundled mission
    #[arg(long, value_name = "MISSION")]
    mission: Option<PathBuf>,
    /// Change a key of the mission
    #[arg(long = "set", value_name = "PATH=VALUE", requires = "mission")]
    settings: Vec<String>,
    /// When the mission began, counted from the start of the log
    #[arg(long, value_name = "T", value_parser = seconds, requires = "mission")]
    start: Option<f64>,
    /// When it was broken off, counted likewise
    #[arg(long, value_name = "T", value_parser = seconds, requires = "mission")]
    end: Option<f64>,
    /// How poses without a satellite fix are put on the mission's map
    #[arg(long, value_name = "HOW", requires = "mission")]
    align: Option<Alignment>,
    /// What someone saw in the field of a criterion that the log does not show, such as collisions=0
    #[arg(long, value_name = "NAME=VALUE", value_parser = observation, requires = "mission")]
    observed: Vec<(String, MetricValue)>,
}

fn observation(text: &str) -> Result<(String, MetricValue), &'static str> {
    let read = || {
        let (name, value) = text.rsplit_once('=')?;
        let value = match value.trim().to_lowercase().as_str() {
            "yes" | "true" => MetricValue::Flag(true),
            "no" | "false" => MetricValue::Flag(false),
            number => MetricValue::Amount(number.parse().ok().filter(|number: &f64| number.is_finite())?),
        };
        Some((name.trim().into(), value))
    };
    read().ok_or("write it like collisions=0 or rollover=no, with a number in the unit of the report")
}

fn score_log(args: &Args, mission: &Path, terminal: Terminal) -> CommandResult {
    let DriveArgs { settings, start, end, align, observed, .. } = &args.drive;
    let options = FieldDriveOptions {
        topics: args.reading.topics(),
        span: [*start, *end],
        alignment: *align,
        observed: observed.clone(),
    };
    let (run, log) = (PreparedRun::load(&mission.into(), settings)?, args.reading.read(&args.folder)?);
    let out = args.out.as_ref().and_then(|out| out.canonicalize().ok());
    if out.zip(args.folder.canonicalize().ok()).is_some_and(|(out, log)| log.starts_with(out)) {
        Err(InputError::new("the log is in the folder that --out names").help("choose another --out"))?;
    }
    let (report, folder) = run.score_log(&log, &options, args.out.as_deref(), args.overwrite)?;
    args.clips.then(|| add_clips(&report, &folder, &folder)).transpose()?;
    let status = terminal.report(&report);
    terminal.note(format_args!("To see it, open {}", folder.report(ReportFormat::Html).display()));
    Ok(status)
}

pub fn execute(args: &Args, terminal: Terminal) -> CommandResult {
    args.clips.then(runtime::video::check_programs).transpose()?;
    if let Some(mission) = &args.drive.mission {
        return score_log(args, mission, terminal);
    }
    let is_log = args.folder.is_file()
        || field_logs::is_bag(&args.folder)
            && !args.folder.join("run.json").exists()
            && !args.folder.join("record.mcap").exists();
    if is_log || args.reading.is_given() {
        Err(InputError::new("this is not a run's folder, and a log is scored against a mission")
            .help("add --mission MISSION"))?;
    }
    let run = RunFolder::existing(&args.folder);
    let report = score_run(&run, args.criteria.as_deref())?;
    if let Some(out) = &args.out {
        write_reports(&report, &run, out, args.overwrite, terminal)?;
        args.clips.then(|| add_clips(&report, &run, &RunFolder::lock(out)?)).transpose()?;
    }
    Ok(terminal.report(&report))
}

fn add_clips(report: &Report, run: &RunFolder, out: &RunFolder) -> Result<(), InputErrors> {
    runtime::video::add_clips(report, run, &missions::of_run(run)?, out)
}

/// Scores a past run, on its mission's criteria or on those of a file.
pub fn score_run(run: &RunFolder, criteria: Option<&Path>) -> Result<Report, InputErrors> {
    let Some(file) = criteria else { return Ok(scoring::assess(run)?) };
    let reader = RecordReader::open(run)?;
    let mission = missions::of_run(run).ok();
    let criteria = missions::read_criteria(file, reader.manifest(), mission.as_ref())?;
    let mut report = scoring::assess_against(reader, criteria);
    report.warnings.push(format!("judged on the criteria of {}, not on the mission's own", file.display()));
    Ok(report)
}

fn write_reports(
    report: &Report,
    run: &RunFolder,
    path: &Path,
    overwrite: bool,
    terminal: Terminal,
) -> Result<(), InputErrors> {
    let out = RunFolder::lock(path)?;
    let is_own = path.canonicalize().ok() == run.path().canonicalize().ok();
    if !is_own && out.resolved_mission().exists() || path.join("campaign.json").exists() {
        Err(InputError::new(format!("{} holds another run or a campaign", path.display()))
            .help("choose another --out"))?;
    }
    if let Some(file) =
        ReportFormat::ALL.map(|format| out.report(format)).iter().find(|file| !overwrite && file.exists())
    {
        Err(InputError::new(format!("{} is already there", file.display()))
            .help("choose another --out, or add --overwrite"))?;
    }
    let mission = missions::of_run(run)
        .inspect_err(|errors| terminal.warn(format_args!("the page will have no pictures: {errors}")));
    reports::write(report, &ReportFormat::ALL, run, mission.ok().as_ref(), &out)?;
    terminal.note(format_args!("The reports are in {}", path.display()));
    Ok(())
}
