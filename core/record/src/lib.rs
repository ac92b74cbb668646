//! A run's folder: what was asked in `run.json`, and what happened in `record.mcap`.
//!
//! The assessment reads these two files and nothing else. A replay also needs the [`RunInputs`].

mod entry;
mod folder;
mod inputs;
mod link;
mod manifest;
mod reader;
mod stack_output;
#[cfg(test)]
mod tests;
mod ticks;
mod writer;

use std::path::{Path, PathBuf};

pub use config::InputSummary;
pub use entry::{CLEARANCE_RANGE, EndReason, Event, Gauges, PoseEstimate, RESUME_AID, RecordEntry};
pub use folder::{ReportFormat, RunFolder};
pub use inputs::{InputFile, RunInputs, VERSION};
pub use link::{CommandStatistics, FUNCTION_PREFIX, LinkStatistics, MeanAndMax};
pub use manifest::{Evidence, FieldLogTerms, RunManifest, TestedStack};
pub use reader::RecordReader;
pub use stack_output::{CellCost, Costmap, LogLevel, LogLine};
pub use ticks::{by_tick, events_in, recorded_motion};
pub use writer::{RecordWriter, truth_frame};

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

impl From<Error> for config::InputErrors {
    fn from(error: Error) -> Self {
        config::InputError::new(error.to_string()).into()
    }
}
