//! The files of a run's folder, and the care not to lose an earlier run.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crate::Error;

/// The folder of one run.
#[derive(Clone, Debug)]
pub struct RunFolder(PathBuf);

impl RunFolder {
    /// The folder of a past run.
    pub fn existing(path: &Path) -> Self {
        Self(path.to_owned())
    }

    /// Takes a folder for a new run, making it if need be. Files that are not a run's are left alone.
    pub fn create(path: &Path, overwrite: bool) -> Result<Self, Error> {
        let folder = Self::existing(path);
        fs::create_dir_all(path).map_err(Error::at(path))?;
        let taken =
            || Error::at(path)("this folder holds an earlier run; choose another --out, or add --overwrite");
        // The report goes first, so that a stale one never stands beside a new record.
        for file in [
            folder.report(),
            folder.record(),
            folder.manifest(),
            folder.stack_log(),
            folder.bridge_log(),
            folder.ruts(),
        ] {
            match (file.symlink_metadata().is_ok(), overwrite) {
                (true, true) => fs::remove_file(&file).map_err(Error::at(&file))?,
                (true, false) => return Err(taken()),
                (false, _) => {}
            }
        }
        // Of two runs started at once, only one can make this file.
        match fs::File::create_new(folder.manifest()) {
            Ok(_) => Ok(folder),
            Err(error) if error.kind() == ErrorKind::AlreadyExists => Err(taken()),
            Err(error) => Err(Error::at(path)(error)),
        }
    }

    /// Makes `parent/mission-name-N`, with the first N that is free.
    pub fn create_numbered(parent: &Path, mission: &str) -> Result<Self, Error> {
        let name: String = mission.to_lowercase().chars().take(48).collect();
        let words: Vec<&str> =
            name.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        let stem = if words.is_empty() { "run".into() } else { words.join("-") };
        fs::create_dir_all(parent).map_err(Error::at(parent))?;
        let mut number = 1;
        loop {
            let path = parent.join(format!("{stem}-{number}"));
            match fs::create_dir(&path) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => number += 1,
                made => return made.map_err(Error::at(&path)).and_then(|()| Self::create(&path, false)),
            }
        }
    }

    /// The folder itself.
    pub fn path(&self) -> &Path {
        &self.0
    }

    /// The verdict and the metrics.
    pub fn report(&self) -> PathBuf {
        self.0.join("report.json")
    }

    /// What the stack printed.
    pub fn stack_log(&self) -> PathBuf {
        self.0.join("stack.log")
    }

    /// What the ROS 2 bridge printed.
    pub fn bridge_log(&self) -> PathBuf {
        self.0.join("bridge.log")
    }

    /// The depth of the ruts at the end of the run, if there were any.
    pub fn ruts(&self) -> PathBuf {
        self.0.join("ruts.tif")
    }

    pub(crate) fn manifest(&self) -> PathBuf {
        self.0.join("run.json")
    }

    pub(crate) fn record(&self) -> PathBuf {
        self.0.join("record.mcap")
    }

    /// Writes one of the folder's files so that it is there whole or not at all.
    pub fn write_whole(&self, file: &Path, content: &[u8]) -> Result<(), Error> {
        let partial = file.with_extension("partial");
        fs::write(&partial, content).and_then(|()| fs::rename(&partial, file)).map_err(Error::at(file))
    }
}
