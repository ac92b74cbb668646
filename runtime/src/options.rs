//! The options of a run.

use std::path::PathBuf;

use scenario::Scenario;

use crate::arguments::seconds;
use crate::{LinkArgs, RealTimeFactor, StackArgs, TestedArgs};

/// How to conduct a new run or a resumed one. These are also the flags of `fieldtrial run`.
#[derive(Default, clap::Args)]
#[command(about = None, long_about = None)]
pub struct RunOptions {
    /// The run's folder [default: runs/MISSION-N]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Replace an earlier run in that folder
    #[arg(long)]
    pub overwrite: bool,
    /// Stop at this time of the mission, with no verdict yet, so that `fieldtrial resume` can continue
    #[arg(long, value_name = "T", value_parser = seconds)]
    pub save_at: Option<f64>,
    /// Put measurements and frames into the record too
    #[arg(long)]
    pub record_sensors: bool,
    /// Do not write report.html, which is the slowest report to make
    #[arg(long)]
    pub no_html: bool,
    /// Put a short video of each incident into report.html. It needs the viewer and ffmpeg
    #[arg(long, conflicts_with = "no_html")]
    pub clips: bool,
    /// Show the run in 3-D as it goes, where any vehicle can be driven by the keys
    #[arg(long)]
    pub view: bool,
    /// Simulated seconds per second [default: 1 with a stack that is not in lock-step, or with no stack and --view
    /// or a link; otherwise max]
    #[arg(long, value_name = "R|max")]
    pub rate: Option<RealTimeFactor>,
    /// The stack under test.
    #[command(flatten)]
    pub stack: StackArgs,
    /// What the report is to say of that stack.
    #[command(flatten)]
    pub tested: TestedArgs,
    /// End the run as invalid after this much wall-clock time
    #[arg(long, value_name = "T", value_parser = seconds)]
    pub wall_timeout: Option<f64>,
    /// The links to other systems.
    #[command(flatten)]
    pub links: LinkArgs,
}

impl RunOptions {
    /// A stack's session has a default of its own.
    pub(crate) fn rate_without_stack(&self) -> RealTimeFactor {
        self.rate.unwrap_or(if self.view || self.links.is_any_on() {
            RealTimeFactor::REAL_TIME
        } else {
            RealTimeFactor::MAX
        })
    }

    /// Actors that DIS moves need no stack.
    pub(crate) fn needs_stack(&self, scenario: &Scenario) -> bool {
        match self.links.moves_actors() && !self.stack.is_expected() {
            true => scenario.needs_ros_for_vehicles(),
            false => scenario.needs_ros(),
        }
    }
}
