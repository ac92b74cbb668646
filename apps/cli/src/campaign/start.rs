//! Starting a campaign, or going on with one.

use std::path::{Path, PathBuf};

use campaigns::{
    CampaignFolder, CampaignRunner, LoadedCampaign, NetworkIsolation, ReusePolicy, RunLauncher, Shard,
    counted,
};
use clap::Args as _;
use config::InputError;
use serde_json::json;

use super::progress::ProgressMeter;
use super::{LaunchArgs, cores, results};
use crate::terminal::Terminal;
use crate::{CommandResult, ExitStatus, host, run};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// A campaign file
    #[arg(required = true)]
    file: Option<PathBuf>,
    /// Change a key of the campaign, such as seeds=20
    #[arg(long = "set", value_name = "PATH=VALUE")]
    settings: Vec<String>,
    /// The campaign's folder; one that holds a part of it is resumed [default: runs/FILE]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Discard the results that are there, and start again
    #[arg(long)]
    overwrite: bool,
    /// Keep the existing results, because the stack has not changed. This is not needed with `stack_files`
    #[arg(long, conflicts_with = "overwrite")]
    resume: bool,
    /// Also repeat the invalid runs
    #[arg(long)]
    retry_invalid: bool,
    /// Run only this part, such as 2/5, in DIR/shard-2-of-5
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Runs at a time [default: one per core; with a stack, one per two cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096))]
    workers: Option<u16>,
    #[command(flatten)]
    launch: LaunchArgs,
    /// Check the campaign for errors and count its runs, without running them
    #[arg(long)]
    check: bool,
}

pub fn execute(args: &Args, terminal: Terminal) -> CommandResult {
    let (file, program) = (args.file.clone().unwrap_or_default(), host::program()?);
    let loaded = LoadedCampaign::read(&file, &args.settings, &host::code()?)?;
    loaded.warnings.iter().for_each(|warning| terminal.warn(warning));
    check_flags(&loaded)?;
    let (name, design) = (&loaded.campaign.name, &loaded.campaign.design);
    args.launch.check_allows(design, &file)?;
    if args.check {
        let (runs, search) =
            (design.sample_size(), if design.has_search() { ", and then a search" } else { "" });
        let document = json!({ "campaign": name, "runs": runs, "design": design, "errors": [], "warnings": loaded.warnings });
        terminal.result(&document, format_args!("{name}: no errors; {}{search}", counted(runs, "run")));
        return Ok(ExitStatus::Passed);
    }

    // A stack that has to wait for a core drives worse.
    let usual_workers = if design.starts_stack_process() { (cores() / 2).max(1) } else { cores() };
    let workers = args.workers.map_or(usual_workers, usize::from);
    let has_a_port = design.flags.iter().any(|flag| flag.starts_with("--rosbridge"));
    if has_a_port && workers > 1 && args.launch.isolation == NetworkIsolation::Domain {
        let error =
            loaded.flags_place.error("a ROS domain cannot keep stacks apart that connect to one port");
        Err(error.help("leave out --isolation, or add --workers 1"))?;
    }
    let threads = (cores() / workers).clamp(1, 1024);
    let launcher = RunLauncher::new(design, &loaded.home, &program, args.launch.isolation, threads)?;
    let mut out =
        args.out.clone().unwrap_or_else(|| Path::new("runs").join(file.file_stem().unwrap_or_default()));
    out.extend(args.shard.map(Shard::folder_name));
    let folder = CampaignFolder::at(&out);
    let reuse = ReusePolicy {
        overwrite: args.overwrite,
        retry_invalid: args.retry_invalid,
        is_same_stack: args.resume,
    };
    let mut runner = CampaignRunner::open(&loaded, &folder, args.shard.unwrap_or(Shard::WHOLE), reuse)?;
    let progress = runner.progress();

    // Nothing needs saving, and the runs end of themselves. But a container's first process would ignore these.
    for signal in crate::signals::ending_signals() {
        _ = signal_hook::flag::register_conditional_shutdown(
            signal,
            ExitStatus::Invalid as i32,
            std::sync::Arc::new(true.into()),
        );
    }
    let mut meter = ProgressMeter::start(progress, workers, &out, !loaded.is_stack_watched, terminal);
    let ended = runner.run(&launcher, workers, |progress| meter.show(progress));
    drop(meter);
    match ended {
        Ok(()) => results::report(&out, terminal),
        Err(error) => {
            terminal.errors(&error.into());
            Ok(ExitStatus::Invalid)
        }
    }
}

/// By the parser that each run will use.
fn check_flags(loaded: &LoadedCampaign) -> Result<(), InputError> {
    let design = &loaded.campaign.design;
    let fault = |cause: &str| {
        let fault = loaded.flags_place.error(format!("these flags do not suit a campaign's runs: {cause}"));
        fault.help("list each word of flags that `fieldtrial run --help` gives, such as [--rate, max]")
    };
    let is_reserved =
        |flag: &&String| ["--set", "--seed", "--stack"].contains(&flag.split('=').next().unwrap_or(flag));
    if let Some(flag) = design.flags.iter().find(is_reserved) {
        return Err(fault(&format!("the campaign has a key in place of {flag}")));
    }
    let rest =
        RunLauncher::flags(design, 1).into_iter().chain(["--out=out", "--", "mission"].map(String::from));
    let parser =
        run::RunArgs::augment_args(clap::Command::new("run").no_binary_name(true).disable_help_flag(true));
    let parsed = parser.try_get_matches_from(design.flags.iter().cloned().chain(rest));
    parsed.map(drop).map_err(|error| {
        fault(error.to_string().lines().next().unwrap_or_default().trim_start_matches("error: "))
    })
}
