//! Many runs as one experiment.
//!
//! A campaign file gives a [`CampaignDesign`]. Which runs that calls for depends only on the design and on the verdicts so
//! far, and a run is named for what it tries. So resuming, sharding and merging need no state but a journal of results.

mod compare;
mod design;
mod effects;
mod failures;
mod folder;
pub mod isolation;
mod journal;
mod launcher;
mod merge;
mod outcome;
pub mod output;
mod parameter;
pub mod parent_watch;
mod preflight;
mod requirements;
mod rescoring;
mod results;
mod run_plan;
mod run_process;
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
mod text;

pub use compare::CampaignComparison;
pub use design::{Campaign, CampaignDesign};
pub use folder::{CampaignFolder, CampaignHeader};
pub use isolation::NetworkIsolation;
pub use launcher::RunLauncher;
pub use merge::merge;
pub use runner::{CampaignProgress, CampaignRunner, ReusePolicy};
pub use shard::Shard;
pub use shrink::{FailureShrinker, ShrinkResult};
pub use spec::LoadedCampaign;
pub use stack::StackCommand;
pub use summary::CampaignSummary;

/// For `map_err`: a file could not be read or written.
fn file_error<Cause: std::fmt::Display>(path: &std::path::Path) -> impl FnOnce(Cause) -> config::InputError {
    |cause| config::InputError::new(format!("{}: {cause}", path.display()))
}

/// "1 run", "2 runs".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
