//! `fieldtrial campaign`, and the commands that work on a campaign's folder.

mod progress;
mod results;
mod start;

use std::ffi::OsString;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};

use campaigns::{CampaignDesign, NetworkIsolation};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use config::{InputError, SourceLocation};

use crate::terminal::Terminal;
use crate::{CommandResult, run};

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    start: start::Args,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Join shards into one result
    Merge(results::MergeArgs),
    /// Write a campaign's reports from the results so far
    Report {
        /// The campaign's folder
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
    /// Compare two campaigns, and fail if the second is worse by more than chance
    Compare {
        /// The baseline: a campaign's folder, or its report.json
        #[arg(value_name = "A")]
        before: PathBuf,
        /// The campaign to compare with the baseline
        #[arg(value_name = "B")]
        after: PathBuf,
        /// Also count any metric that gets worse by more than this share, such as 10%, as a regression
        #[arg(long, value_name = "SHARE", value_parser = crate::compare::share)]
        tolerance: Option<f64>,
    },
    /// Shrink a failed run to a small mission that fails in the same way
    Shrink(results::ShrinkArgs),
    /// `fieldtrial run`, which ends when its standard input closes
    #[command(hide = true)]
    Tethered {
        #[arg(long)]
        gently: bool,
        #[arg(long)]
        reusable: bool,
        #[command(flatten)]
        run: Box<run::RunArgs>,
    },
    /// Run a command in a ROS domain of its own
    #[command(hide = true)]
    InDomain { program: OsString, arguments: Vec<OsString> },
}

#[derive(clap::Args)]
struct LaunchArgs {
    /// How copies of the stack are separated: by their own network and processes, or only by a ROS domain
    #[arg(long, default_value = "namespaces", value_parser = PossibleValuesParser::new(["namespaces", "domain"])
        .map(|name| if name == "domain" { NetworkIsolation::Domain } else { NetworkIsolation::Namespaces }))]
    isolation: NetworkIsolation,
}

impl LaunchArgs {
    fn check_allows(&self, design: &CampaignDesign, file: &Path) -> Result<(), InputError> {
        if design.stack.is_some() && !design.starts_stack_process() {
            crate::host::for_function()?;
        }
        if robots::ImportOptions::current().is_trusted {
            Ok(())
        } else {
            design.check_is_harmless().map_err(|error| error.or_at(&SourceLocation::file(file)))
        }
    }
}

pub fn execute(args: &Args, terminal: Terminal) -> CommandResult {
    match &args.command {
        None => start::execute(&args.start, terminal),
        Some(Command::Merge(args)) => results::merge(args, terminal),
        Some(Command::Report { folder }) => results::report(folder, terminal),
        Some(Command::Compare { before, after, tolerance }) => {
            results::compare([before.as_path(), after.as_path()], *tolerance, terminal)
        }
        Some(Command::Shrink(args)) => results::shrink(args, terminal),
        Some(Command::Tethered { gently, reusable, run }) => {
            let requests = campaigns::parent_watch::hold(*gently);
            if *reusable { run::run_many(run, &requests, terminal) } else { run::run(run, terminal) }
        }
        Some(Command::InDomain { program, arguments }) => {
            let status = campaigns::isolation::run_in_domain(program, arguments);
            let status = status.map_err(|error| InputError::new(error.to_string()))?;
            std::process::exit(status.code().unwrap_or(128 + status.signal().unwrap_or(0)))
        }
    }
}

/// Those that a scheduler or a container allows.
fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}
