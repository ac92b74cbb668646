//! How the exchange with the stack went. It depends on the wall clock, so it is reported and never scored.

use serde::{Deserialize, Serialize};

/// How a stack's command begins if it names a Python function, as in `python:stack.py:drive`.
pub const FUNCTION_PREFIX: &str = "python:";

/// The link to the stack, over a whole run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct LinkStatistics {
    /// Such as `ROS 2 jazzy`, or `rosbridge`.
    pub carrier: String,
    /// Simulated seconds per second, as last asked for; `None` for as fast as can be.
    pub rate: Option<f64>,
    /// The period, if the run was in lock-step.
    pub lock_step_s: Option<f64>,
    /// From the mission's start to its end.
    pub wall_time_s: f64,
    /// How far the simulator fell behind `rate` in all.
    pub lag_s: Option<f64>,
    /// How often the run was begun again before this attempt.
    pub resets: usize,
    /// The messages that could not be used, or came in a flood.
    pub dropped: usize,
    /// The commands that asked for more than their range.
    pub clamped: usize,
    /// One for each vehicle that the stack could command.
    pub vehicles: Vec<CommandStatistics>,
}

/// The commands for one vehicle. Times are simulated, unless they say `wall`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CommandStatistics {
    /// Its name.
    pub vehicle: String,
    /// How many came that move it.
    pub commands: usize,
    /// From the first of them to the last.
    pub command_rate_hz: Option<f64>,
    /// Between two of them.
    pub longest_gap_s: Option<f64>,
    /// The mission's time when the last came.
    pub last_command_s: Option<f64>,
    /// From a command's stamp to its arrival; `None` if they have no stamps.
    pub latency_s: Option<MeanAndMax>,
    /// From the latest measurement sent to the next command; in lock-step, from a step to its `step_done`.
    pub reply_wall_s: Option<MeanAndMax>,
}

/// Many values, summed up.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the names say it all")]
pub struct MeanAndMax {
    pub mean: f64,
    pub max: f64,
}
