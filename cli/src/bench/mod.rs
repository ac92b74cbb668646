//! `fieldtrial bench`: how fast this machine runs each costly part.

mod vehicle;

use rustix::time::{ClockId, clock_gettime};

use crate::Outcome;
use crate::console::Console;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Vehicle dynamics, on rigid ground and in soft soil
    Vehicle,
}

pub fn execute(command: &Command, console: Console) -> Outcome {
    match command {
        Command::Vehicle => vehicle::execute(console),
    }
}

/// What `work` gives, and the seconds of CPU time that it took on all threads. Other programs hardly affect that.
fn cpu_timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = clock_gettime(ClockId::ProcessCPUTime);
    let result = work();
    let taken = clock_gettime(ClockId::ProcessCPUTime) - start;
    (result, taken.tv_sec as f64 + taken.tv_nsec as f64 * 1e-9)
}
