//! A run's folder: what was asked in `run.json`, and what happened in `record.mcap`.
//!
//! The assessment reads these two files and nothing else. A replay also needs the [`Inputs`].

mod entry;
mod folder;
mod inputs;
mod link;
mod manifest;
mod reader;
#[cfg(test)]
mod tests;
mod ticks;
mod writer;

use std::path::{Path, PathBuf};

pub use config::Account;
pub use entry::{CLEARANCE_RANGE, Ending, Entry, Event, RESUME_AID};
pub use folder::{Format, RunFolder};
pub use inputs::{InputFile, Inputs, VERSION};
pub use link::{Link, Spread, Traffic};
pub use manifest::Manifest;
pub use reader::Reader;
pub use ticks::{by_tick, events_in, recorded_motion};
pub use writer::{Writer, truth_frame};

/// Why a run is invalid whose record has no end.
pub const CUT_SHORT: &str = "the record stops before the end of the run";

/// A run's folder could not be written or read.
#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct Error {
    path: PathBuf,
    cause: String,
}

impl Error {
    /// For `map_err`: makes a cause into an error at this path.
    pub fn at<Cause: ToString>(path: &Path) -> impl FnOnce(Cause) -> Self {
        |cause| Self { path: path.to_owned(), cause: cause.to_string() }
    }
}

impl From<Error> for config::Faults {
    fn from(error: Error) -> Self {
        config::Fault::new(error.to_string()).into()
    }
}
