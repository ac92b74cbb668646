//! `fieldtrial score`.

use std::path::{Path, PathBuf};

use config::{InputError, InputErrors};
use record::{RecordReader, ReportFormat, RunFolder};
use scoring::Report;

use crate::CommandResult;
use crate::terminal::Terminal;

#[derive(clap::Args)]
pub struct Args {
    /// The run's folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Judge it on the `criteria` of this file, in place of its mission's
    #[arg(long, value_name = "FILE")]
    criteria: Option<PathBuf>,
    /// Write the reports into this folder, which may be the run's own
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Replace the reports that are there
    #[arg(long, requires = "out")]
    overwrite: bool,
}

pub fn execute(args: &Args, terminal: Terminal) -> CommandResult {
    let run = RunFolder::existing(&args.folder);
    let report = match &args.criteria {
        None => scoring::assess(&run)?,
        Some(file) => {
            let reader = RecordReader::open(&run)?;
            let mission = missions::of_run(&run).ok();
            let criteria = missions::read_criteria(file, reader.manifest(), mission.as_ref())?;
            let mut report = scoring::assess_against(reader, criteria);
            report
                .warnings
                .push(format!("judged on the criteria of {}, not on the mission's own", file.display()));
            report
        }
    };
    if let Some(out) = &args.out {
        write_reports(&report, &run, out, args.overwrite, terminal)?;
    }
    Ok(terminal.report(&report))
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
