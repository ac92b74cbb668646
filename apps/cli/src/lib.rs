//! The `fieldtrial` command, for its own program and for the Python package.

mod audit;
mod bench;
mod campaign;
mod check;
mod compare;
mod doctor;
mod host;
mod init;
mod layer;
mod log;
mod manual;
mod mission_args;
mod mobility_map;
mod notes;
mod picture;
mod plan;
mod printable;
mod progress;
mod route;
mod run;
mod schema;
mod score;
mod serve_console;
mod signals;
mod snapshot;
mod terminal;
mod terrain;
mod vehicle;
mod view;

use std::ffi::OsString;
use std::path::PathBuf;

use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{Parser, Subcommand};
use config::InputErrors;
use scoring::Verdict;

pub use crate::check::check_mission;
pub use crate::host::PythonHost;
pub use crate::score::score_run;
use crate::terminal::Terminal;

/// Sensors take and free megabytes for each frame, which the C library would hand back to the kernel every time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// A proving ground for autonomy software: from GIS files to a verdict.
#[derive(Parser)]
#[command(
    version,
    after_help = "Exit status: 0 passed, 1 a criterion failed, 2 bad input or usage, 3 the run was invalid."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print one JSON document; progress and messages go to standard error
    #[arg(long, global = true)]
    json: bool,
    /// Let the files run code: expand the xacro files that they name, and run a campaign's `stack` and `flags`
    #[arg(long, global = true, help_heading = "Files of robots")]
    trust: bool,
    /// A folder in which to look for the ROS packages that a URDF names
    #[arg(long, global = true, help_heading = "Files of robots", value_name = "DIR")]
    package_path: Vec<PathBuf>,
}

#[derive(Subcommand)]
enum Command {
    /// Run a mission and score it
    Run(run::RunArgs),
    /// Plan missions on a map and operate their runs, in a browser
    Console(serve_console::Args),
    /// Run missions over seeds and parameters, and find where they fail
    Campaign(campaign::Args),
    /// Check a mission for errors, without running it
    Check(check::Args),
    /// Run a mission with drivers that misbehave on purpose, to find gaps in its criteria
    Audit(audit::Args),
    /// Check this machine's ROS 2 set-up, and a running stack against a mission
    Doctor(doctor::Args),
    /// Print the JSON Schema of a mission file, for editors
    Schema,
    /// Score a past run again, or score the log of a real drive against a mission
    Score(score::Args),
    /// Simulate a past run again with its commands, and check that the result is the same
    Replay(run::ReplayArgs),
    /// Continue a saved or interrupted run, or continue a finished run from any time
    Resume(run::ResumeArgs),
    /// Watch a past run in 3-D, or save a picture of it
    View(view::Args),
    /// Show what got better or worse from one run to another, and fail on a regression
    Compare(compare::Args),
    /// Save what a vehicle's camera sees, as a PNG
    Snapshot(snapshot::Args),
    /// Write a mission from an elevation file and a route
    Init(init::Args),
    /// Map where a vehicle can go on a mission's site, and how fast
    Mobility(mobility_map::Args),
    /// Find the route that collects most risk from a raster, within a range
    Plan(plan::Args),
    /// Give the commands of a real drive to a vehicle's model, and show how far the two differ
    Validate(vehicle::validate::Args),
    /// Fit a vehicle's model to the logs of real drives, and write its vehicle file
    Calibrate(vehicle::calibrate::Args),
    /// Look at the log of a real drive
    #[command(subcommand)]
    Log(log::Command),
    /// Look at elevation files and sites
    #[command(subcommand)]
    Terrain(terrain::Command),
    /// Look at a route's file
    #[command(subcommand)]
    Route(route::Command),
    /// Look at a file of features
    #[command(subcommand)]
    Layer(layer::Command),
    /// Look at a vehicle, or try it on its own
    #[command(subcommand)]
    Vehicle(vehicle::Command),
    /// Measure how fast this machine simulates
    #[command(subcommand)]
    Bench(bench::Command),
    /// Print a script that completes commands in a shell
    Completions(manual::CompletionsArgs),
    /// Write a man page for each command
    Man(manual::ManArgs),
}

/// The exit status.
#[derive(Clone, Copy)]
enum ExitStatus {
    Passed = 0,
    Failed = 1,
    BadInput = 2,
    Invalid = 3,
}

impl From<Verdict> for ExitStatus {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Pass => Self::Passed,
            Verdict::Fail => Self::Failed,
            Verdict::Invalid => Self::Invalid,
        }
    }
}

/// What a command ends with. Errors are bad input.
type CommandResult = Result<ExitStatus, InputErrors>;

/// Adds what to type, for two usual slips.
fn with_tip(mut error: clap::Error) -> clap::Error {
    let is_file = |name: &ContextValue| std::path::Path::new(&name.to_string()).is_file();
    let tip = match (error.get(ContextKind::InvalidSubcommand), error.get(ContextKind::InvalidArg)) {
        (Some(name), _) if is_file(name) => "put a command before the file, as in `fieldtrial run FILE`",
        (_, Some(word))
            if error.kind() == ErrorKind::UnknownArgument && !word.to_string().starts_with('-') =>
        {
            "a value with a space needs quotes, as in --set 'vehicles.ugv.speed=20 km/h'"
        }
        _ => return error,
    };
    error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
    error
}

/// Carries out a command line, and gives its exit status.
pub fn main(arguments: Vec<OsString>, host: Option<PythonHost>) -> u8 {
    let cli = match Cli::try_parse_from(arguments) {
        Ok(cli) => cli,
        Err(error) if error.use_stderr() => with_tip(error).exit(),
        Err(help) => {
            let terminal = Terminal::new(false);
            terminal.check_printed(help.print());
            return terminal.close(ExitStatus::Passed) as u8;
        }
    };
    let terminal = Terminal::new(cli.json);
    notes::show_on(terminal);
    let python = host.as_ref().map(|host| host.python.clone());
    robots::ImportOptions { is_trusted: cli.trust, package_paths: cli.package_path, python }.install();
    host.into_iter().for_each(PythonHost::install);
    let outcome = match cli.command {
        Command::Run(args) => run::run(&args, terminal),
        Command::Console(args) => serve_console::execute(&args, terminal),
        Command::Campaign(args) => campaign::execute(&args, terminal),
        Command::Check(args) => check::execute(&args, terminal),
        Command::Audit(args) => audit::execute(&args, terminal),
        Command::Doctor(args) => doctor::execute(&args, terminal),
        Command::Schema => schema::execute(terminal),
        Command::Score(args) => score::execute(&args, terminal),
        Command::Replay(args) => run::replay(&args, terminal),
        Command::Resume(args) => run::resume(&args, terminal),
        Command::View(args) => view::execute(&args, terminal),
        Command::Compare(args) => compare::execute(&args, terminal),
        Command::Snapshot(args) => snapshot::execute(&args, terminal),
        Command::Init(args) => init::execute(&args, terminal),
        Command::Mobility(args) => mobility_map::execute(&args, terminal),
        Command::Plan(args) => plan::execute(&args, terminal),
        Command::Validate(args) => vehicle::validate::execute(&args, terminal),
        Command::Calibrate(args) => vehicle::calibrate::execute(&args, terminal),
        Command::Log(command) => log::execute(&command, terminal),
        Command::Terrain(command) => terrain::execute(&command, terminal),
        Command::Route(command) => route::execute(&command, terminal),
        Command::Layer(command) => layer::execute(&command, terminal),
        Command::Vehicle(command) => vehicle::execute(&command, terminal),
        Command::Bench(command) => bench::execute(&command, terminal),
        Command::Completions(args) => manual::print_completions(&args, terminal),
        Command::Man(args) => manual::write_man_pages(&args, terminal),
    };
    let status = outcome.unwrap_or_else(|errors| {
        terminal.errors(&errors);
        ExitStatus::BadInput
    });
    terminal.close(status) as u8
}
