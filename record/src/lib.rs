//! A run's folder: what was asked in `run.json`, and what happened in `record.mcap`.
//!
//! The assessment reads these two files and nothing else. A replay also needs the [`Inputs`].

mod criterion;
mod duty;
mod entry;
mod folder;
mod inputs;
mod link;
mod manifest;
mod reader;
mod script;
mod writer;

use std::path::{Path, PathBuf};

pub use criterion::{Criterion, Goal, Limit, Measure, Statistic};
pub use duty::{Duty, Order, Slot};
pub use entry::{CLEARANCE_RANGE, Ending, Entry, Event, Sink};
pub use folder::{Format, RunFolder};
pub use inputs::{InputFile, Inputs};
pub use link::{Link, Spread, Traffic};
pub use manifest::{Manifest, Task};
pub use reader::Reader;
pub use script::{Actor, Identification, Region, Script, Stimulus};
pub use writer::Writer;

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

impl From<Error> for input::Faults {
    fn from(error: Error) -> Self {
        input::Fault::new(error.to_string()).into()
    }
}

#[cfg(test)]
mod tests {
    use nalgebra::{Isometry3, Vector3};
    use world::{GeoPoint, LocalFrame, Motion, Tick};

    use super::*;

    fn record(folder: &RunFolder, seconds: u64) -> (Manifest, Vec<(Tick, Entry)>) {
        let route = vec![[0.0, 0.0], [0.1, 1.0 / 3.0]].try_into().unwrap();
        let manifest = Manifest {
            void: None,
            mission: "Trial".into(),
            seed: 7,
            origin: LocalFrame::about(GeoPoint { lat: 1.0, lon: 2.0 }),
            time_limit_s: 60.0,
            tasks: vec![Task {
                vehicle: "ugv".into(),
                route: Some(route),
                stability: 1.0,
                medium: world::Medium::Ground,
                drifts: false,
                speed: 1.0,
                reach: 3.0,
            }],
            zones: Vec::new(),
            script: Default::default(),
            criteria: Vec::new(),
            aids: Vec::new(),
            warnings: Vec::new(),
        };
        let state = |second: u64| {
            let motion = Motion {
                world_from_body: Isometry3::new(Vector3::x() * second as f64, Vector3::y()),
                ..Motion::default()
            };
            (Tick(second * Tick::PER_SECOND), Entry::State { vehicle: 0, motion })
        };
        let end = Entry::Event(Event::Ended { ending: Ending::TimeLimit, digest: "00".into() });
        let entries: Vec<_> =
            (0..seconds).map(state).chain([(Tick(seconds * Tick::PER_SECOND), end)]).collect();
        let mut writer = Writer::create(folder, &manifest).unwrap();
        entries.iter().for_each(|(tick, entry)| writer.write(*tick, entry.clone()).unwrap());
        writer.finish().unwrap();
        (manifest, entries)
    }

    #[test]
    fn what_was_written_is_read_back_exactly() {
        let parent = tempfile::tempdir().unwrap();
        let folder = RunFolder::create(&parent.path().join("run"), false).unwrap();
        let (manifest, entries) = record(&folder, 30);
        let reader = Reader::open(&folder).unwrap();
        assert_eq!(*reader.manifest(), manifest);
        assert_eq!(reader.collect::<Vec<_>>(), entries);
    }

    #[test]
    fn a_record_cut_short_gives_its_beginning() {
        let parent = tempfile::tempdir().unwrap();
        let folder = RunFolder::create(parent.path(), false).unwrap();
        let (_, entries) = record(&folder, 100);
        let bytes = std::fs::read(folder.record()).unwrap();
        std::fs::write(folder.record(), &bytes[..bytes.len() / 2]).unwrap();
        let read: Vec<_> = Reader::open(&folder).unwrap().collect();
        assert!((10..100).contains(&read.len()) && entries.starts_with(&read));
    }

    #[test]
    fn an_earlier_run_is_replaced_only_when_asked_and_other_files_never() {
        let parent = tempfile::tempdir().unwrap();
        let folder = RunFolder::create(parent.path(), false).unwrap();
        record(&folder, 1);
        std::fs::write(parent.path().join("notes.txt"), "mine").unwrap();
        assert!(RunFolder::create(parent.path(), false).unwrap_err().to_string().contains("--overwrite"));
        RunFolder::create(parent.path(), true).unwrap();
        assert!(!folder.record().exists() && parent.path().join("notes.txt").exists());
    }

    #[test]
    fn unnamed_runs_are_numbered() {
        let parent = tempfile::tempdir().unwrap();
        let next = || RunFolder::create_numbered(parent.path(), "../Gully patrol").unwrap().path().to_owned();
        assert_eq!(
            [next(), next()],
            ["gully-patrol-1", "gully-patrol-2"].map(|name| parent.path().join(name))
        );
    }
}
