//! What is done with a campaign's results: reporting, merging, comparing and shrinking.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use campaigns::{
    CampaignComparison, CampaignFolder, CampaignSummary, FailureShrinker, RunLauncher, Shard, output,
};
use config::InputError;
use rayon::prelude::*;
use record::{ReportFormat, RunFolder};
use scoring::Verdict;

use super::{LaunchArgs, cores};
use crate::terminal::Terminal;
use crate::{CommandResult, ExitStatus};

#[derive(clap::Args)]
pub struct MergeArgs {
    /// The folders of the shards, or folders that hold them
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<PathBuf>,
    /// Where the result goes [default: the one folder that holds the shards]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Replace other results there
    #[arg(long)]
    overwrite: bool,
}

#[derive(clap::Args)]
pub struct ShrinkArgs {
    /// The campaign's folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The id of a failed run, or the first characters of it [default: the worst]
    run: Option<String>,
    /// The mission to write
    #[arg(long, value_name = "FILE", default_value = "shrunk.yaml")]
    out: PathBuf,
    /// Replace that file
    #[arg(long)]
    overwrite: bool,
    /// Stop after about this number of runs
    #[arg(long, value_name = "N", default_value_t = 200)]
    most_runs: usize,
    /// The command that starts the stack [default: the `stack` of the campaign's file]
    #[arg(long, value_name = "CMD")]
    stack: Option<String>,
    #[command(flatten)]
    launch: LaunchArgs,
}

pub fn report(path: &Path, terminal: Terminal) -> CommandResult {
    let folder = CampaignFolder::at(path);
    let is_whole = folder.header()?.shard == Shard::WHOLE;
    let (summary, program) = (CampaignSummary::read(path)?, crate::host::program()?);
    if is_whole {
        summary.worst.par_iter().for_each(|id| write_page(&folder.run(id), &program));
    }
    let written = output::write(&summary, &folder);
    terminal.styled().result(&summary, output::terminal::summary(&summary));
    if terminal.json {
        terminal.styled().note(output::terminal::verdict(&summary));
    }
    match &written {
        Ok(()) => {
            terminal.note(format_args!("To see it, open {}", folder.report(ReportFormat::Html).display()))
        }
        Err(error) => {
            terminal.warn(format_args!("{error}; write the reports again with `fieldtrial campaign report`"))
        }
    }
    Ok(match summary.verdict {
        Some(Verdict::Fail) => ExitStatus::Failed,
        Some(Verdict::Pass) | None if written.is_ok() => ExitStatus::Passed,
        _ => ExitStatus::Invalid,
    })
}

/// A page takes longer than a short run, so only the worst get one. Where it cannot be made, the link is to the log.
fn write_page(run: &Path, program: &Path) {
    if !RunFolder::existing(run).report(ReportFormat::Html).exists() {
        let mut score = Command::new(program);
        score.args(["score", "--overwrite", "--out", ".", "."]).current_dir(run);
        _ = score.stdout(Stdio::null()).stderr(Stdio::null()).status();
    }
}

pub fn merge(args: &MergeArgs, terminal: Terminal) -> CommandResult {
    let out = match (&args.out, &args.folders[..]) {
        (Some(out), _) | (None, [out]) => out,
        _ => {
            Err(InputError::new("several folders are given, and none for the result").help("add --out DIR"))?
        }
    };
    campaigns::merge(&args.folders, &CampaignFolder::at(out), args.overwrite)?;
    let header = CampaignFolder::at(out).header()?;
    if header.campaign.design.stack.is_some() && !header.is_stack_watched {
        terminal.warn("nothing shows that all shards ran the same stack; list its files in `stack_files` to have that checked");
    }
    report(out, terminal)
}

pub fn compare(paths: [&Path; 2], tolerance: Option<f64>, terminal: Terminal) -> CommandResult {
    let comparison = CampaignComparison::read(paths, tolerance)?;
    terminal.styled().result(&comparison, output::terminal::comparison(&comparison));
    Ok(match (comparison.has_regressed, comparison.doubts.is_empty()) {
        (true, _) => ExitStatus::Failed,
        (false, true) => ExitStatus::Passed,
        (false, false) => ExitStatus::Invalid,
    })
}

pub fn shrink(args: &ShrinkArgs, terminal: Terminal) -> CommandResult {
    let header = CampaignFolder::at(&args.folder).header()?;
    let design = header.design_with_stack(args.stack.as_deref())?;
    args.launch.check_allows(&design, &args.folder)?;
    if args.out.exists() && !args.overwrite {
        Err(InputError::new(format!("{} is already there", args.out.display()))
            .help("choose another --out, or add --overwrite"))?;
    }
    let launcher =
        RunLauncher::new(&design, &header.home, &crate::host::program()?, args.launch.isolation, cores())?;
    let show = |runs, bytes| terminal.note(format_args!("Down to {bytes} bytes, after {runs} runs"));
    let shrinker = FailureShrinker {
        header: &header,
        launcher: &launcher,
        out: &args.out,
        most_runs: args.most_runs,
        show: &show,
    };
    let shrunk = shrinker.shrink(&CampaignSummary::read(&args.folder)?, args.run.as_deref())?;
    terminal.styled().result(&shrunk, output::terminal::shrunk(&shrunk));
    Ok(ExitStatus::Passed)
}
