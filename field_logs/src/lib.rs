//! The log of a real drive: a ROS bag or a table.
//!
//! A [`FieldLog`] is all that was found in the file. A [`Drive`] is the part that was chosen from it, and a [`Track`] is
//! the best estimate of where the vehicle went.

mod bag;
mod choice;
mod drive;
mod inertial;
mod role;
mod series;
mod smoother;
mod summary;
mod table;
mod track;

use std::path::{Path, PathBuf};

pub use bag::is_bag;
pub use choice::TopicChoice;
use config::InputError;
pub use drive::{Drive, Fix, ImuReading, Pose};
pub use inertial::Inertial;
pub use role::Role;
pub use series::Series;
pub use summary::TopicSummary;
pub use track::{Track, TrackPoint, TrackSource};

use crate::drive::Samples;

/// All that was found in a log. Times are in seconds from its start.
pub struct FieldLog {
    /// As it was given.
    pub path: PathBuf,
    /// In words.
    pub format: &'static str,
    /// By the clock of the recorder.
    pub start_ns: Option<u64>,
    /// From the first message or row to the last.
    pub duration: f64,
    /// Whether the file stops early, or is damaged.
    pub is_cut_off: bool,
    /// Whether its first file is missing, or cannot be read.
    pub lacks_start: bool,
    /// What was left out or assumed.
    pub warnings: Vec<String>,
    topics: Vec<(TopicSummary, Samples)>,
    /// What only a table has.
    extras: Drive,
}

impl FieldLog {
    /// Reads a bag, a folder of rosbag2, or a table. `columns` pairs our names for a table's columns with its own.
    pub fn read(path: &Path, columns: &[(String, String)]) -> Result<Self, InputError> {
        config::check_is_stored(path)?;
        if !path.exists() {
            return Err(config::missing_file(path));
        }
        match (path.is_dir() || is_bag(path), columns) {
            (false, _) => table::read(path, columns),
            (true, []) => bag::read(path),
            (true, _) => Err(InputError::new(format!("{} is a bag, so it has no columns", path.display()))
                .help("choose its topics with --pose-topic, --fix-topic, --command-topic and --imu-topic")),
        }
    }

    /// In the order of their names. A table has one for each group of columns.
    pub fn topics(&self) -> impl Iterator<Item = &TopicSummary> {
        self.topics.iter().map(|(summary, _)| summary)
    }
}
