//! What is done with a campaign's results: reporting, merging, comparing and shrinking.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use campaigns::forms::{self, terminal};
use campaigns::{CampaignFolder, Comparison, Launcher, Shard, Shrinker, Summary};
use config::Fault;
use rayon::prelude::*;
use record::{Format, RunFolder};
use scoring::Verdict;

use super::{LaunchArgs, cores, program};
use crate::console::Console;
use crate::{Outcome, Status};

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
    /// A failed run's id, or its start [default: the worst]
    run: Option<String>,
    /// The mission to write
    #[arg(long, value_name = "FILE", default_value = "shrunk.yaml")]
    out: PathBuf,
    /// Replace that file
    #[arg(long)]
    overwrite: bool,
    /// Stop after about so many runs
    #[arg(long, value_name = "N", default_value_t = 200)]
    most_runs: usize,
    /// The command that starts the stack [default: the `stack` of the campaign's file]
    #[arg(long, value_name = "CMD")]
    stack: Option<String>,
    #[command(flatten)]
    launch: LaunchArgs,
}

pub fn report(path: &Path, console: Console) -> Outcome {
    let folder = CampaignFolder::at(path);
    let is_whole = folder.header()?.shard == Shard::WHOLE;
    let (summary, program) = (Summary::read(path)?, program()?);
    if is_whole {
        summary.worst.par_iter().for_each(|id| write_page(&folder.run(id), &program));
    }
    let written = forms::write(&summary, &folder);
    console.styled().result(&summary, terminal::summary(&summary));
    if console.json {
        console.styled().note(terminal::verdict(&summary));
    }
    match &written {
        Ok(()) => console.note(format_args!("To see it, open {}", folder.report(Format::Html).display())),
        Err(fault) => {
            console.warn(format_args!("{fault}; write the reports again with `fieldtrial campaign report`"))
        }
    }
    Ok(match summary.verdict {
        Some(Verdict::Fail) => Status::Failed,
        Some(Verdict::Pass) | None if written.is_ok() => Status::Passed,
        _ => Status::Invalid,
    })
}

/// A page takes longer than a short run, so only the worst get one. Where it cannot be made, the link is to the log.
fn write_page(run: &Path, program: &Path) {
    if !RunFolder::existing(run).report(Format::Html).exists() {
        let mut score = Command::new(program);
        score.args(["score", "--overwrite", "--out", ".", "."]).current_dir(run);
        _ = score.stdout(Stdio::null()).stderr(Stdio::null()).status();
    }
}

pub fn merge(args: &MergeArgs, console: Console) -> Outcome {
    let out = match (&args.out, &args.folders[..]) {
        (Some(out), _) | (None, [out]) => out,
        _ => Err(Fault::new("several folders are given, and none for the result").help("add --out DIR"))?,
    };
    campaigns::merge(&args.folders, &CampaignFolder::at(out), args.overwrite)?;
    let header = CampaignFolder::at(out).header()?;
    if header.campaign.design.stack.is_some() && !header.is_stack_watched {
        console.warn("nothing shows that all shards ran the same stack; list its files in `stack_files` to have that checked");
    }
    report(out, console)
}

pub fn compare(paths: [&Path; 2], tolerance: Option<f64>, console: Console) -> Outcome {
    let comparison = Comparison::read(paths, tolerance)?;
    console.styled().result(&comparison, terminal::comparison(&comparison));
    Ok(match (comparison.has_regressed, comparison.doubts.is_empty()) {
        (true, _) => Status::Failed,
        (false, true) => Status::Passed,
        (false, false) => Status::Invalid,
    })
}

pub fn shrink(args: &ShrinkArgs, console: Console) -> Outcome {
    let header = CampaignFolder::at(&args.folder).header()?;
    let design = header.design_with_stack(args.stack.as_deref())?;
    args.launch.check_allows(&design, &args.folder)?;
    if args.out.exists() && !args.overwrite {
        Err(Fault::new(format!("{} is already there", args.out.display()))
            .help("choose another --out, or add --overwrite"))?;
    }
    let launcher = Launcher::new(&design, &header.home, &program()?, args.launch.isolation, cores())?;
    let show = |runs, bytes| console.note(format_args!("Down to {bytes} bytes, after {runs} runs"));
    let shrinker = Shrinker {
        header: &header,
        launcher: &launcher,
        out: &args.out,
        most_runs: args.most_runs,
        show: &show,
    };
    let shrunk = shrinker.shrink(&Summary::read(&args.folder)?, args.run.as_deref())?;
    console.styled().result(&shrunk, terminal::shrunk(&shrunk));
    Ok(Status::Passed)
}
