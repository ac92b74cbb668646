//! `fieldtrial bench`: how fast this machine runs each costly part.

mod campaign;
mod collisions;
mod copy;
mod forest;
mod rays;
mod scoring;
mod vehicle;

use rustix::time::{ClockId, clock_gettime};

use crate::CommandResult;
use crate::terminal::Terminal;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Vehicle dynamics, on rigid ground and in soft soil
    Vehicle,
    /// A quadrotor's contacts, among 100 to 30,000 objects
    Collisions,
    /// Ray casting, for a LiDAR and a depth camera in a forest
    Rays,
    /// A drive with a large LiDAR and a coloured depth cloud, on all cores
    Sensors,
    /// Copying a simulation that is under way
    Copy,
    /// Loading forests of up to 4 x 4 km
    Site,
    /// Scoring runs along logged routes of 1,000 to 100,000 points
    Scoring,
    /// Short runs in a campaign: two workers against one, and memory over many
    Campaign(campaign::Args),
}

pub fn execute(command: &Command, terminal: Terminal) -> CommandResult {
    match command {
        Command::Vehicle => vehicle::execute(terminal),
        Command::Collisions => collisions::execute(terminal),
        Command::Rays => rays::execute(terminal),
        Command::Sensors => forest::sensors(terminal),
        Command::Copy => copy::execute(terminal),
        Command::Site => forest::site(terminal),
        Command::Scoring => scoring::execute(terminal),
        Command::Campaign(args) => campaign::execute(args, terminal),
    }
}

/// What `work` gives, and the seconds of CPU time that it took on all threads. Other programs hardly affect that.
fn cpu_timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = clock_gettime(ClockId::ProcessCPUTime);
    let result = work();
    let taken = clock_gettime(ClockId::ProcessCPUTime) - start;
    (result, taken.tv_sec as f64 + taken.tv_nsec as f64 * 1e-9)
}

/// The most memory that the process has held, where the system tells.
fn peak_memory_mib() -> Option<f64> {
    memory_mib("VmHWM:")
}

fn memory_mib(field: &str) -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes = status.lines().find_map(|line| line.strip_prefix(field))?.split_whitespace().next()?;
    kibibytes.parse().ok().map(|kibibytes: f64| kibibytes / 1024.0)
}
