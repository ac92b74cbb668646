//! Many runs as one experiment.
//!
//! A campaign file gives a [`Design`]. Which runs that calls for depends only on the design and on the verdicts so
//! far, and a run is named for what it tries. So resuming, sharding and merging need no state but a journal of results.

mod agenda;
mod compare;
mod design;
mod effects;
mod failures;
mod folder;
pub mod forms;
pub mod isolation;
mod journal;
mod launcher;
mod merge;
mod outcome;
mod parameter;
mod rehearsal;
mod rescoring;
mod results;
mod runner;
mod sampling;
mod search;
mod shard;
mod shrink;
mod sources;
mod spec;
mod stack;
mod stack_folder;
mod statistics;
mod summary;
#[cfg(test)]
mod tests;
pub mod tether;
mod text;

pub use compare::Comparison;
pub use design::{Campaign, Design};
pub use folder::{CampaignFolder, Header};
pub use isolation::Isolation;
pub use launcher::Launcher;
pub use merge::merge;
pub use runner::{Progress, Reuse, Runner};
pub use shard::Shard;
pub use shrink::{Shrinker, Shrunk};
pub use spec::Loaded;
pub use stack::StackCommand;
pub use summary::Summary;

/// For `map_err`: a file could not be read or written.
fn trouble_with<Cause: std::fmt::Display>(path: &std::path::Path) -> impl FnOnce(Cause) -> config::Fault {
    |cause| config::Fault::new(format!("{}: {cause}", path.display()))
}

/// "1 run", "2 runs".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
