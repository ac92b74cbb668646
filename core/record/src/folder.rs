//! The files of a run's folder, and the care not to lose an earlier run.

use std::fs;
use std::io::{self, BufWriter, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::Error;

/// A form of the report.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReportFormat {
    /// All of it, for programs.
    Json,
    /// One page with a map, plots and pictures.
    Html,
    /// For a pull request or a CI summary.
    Markdown,
    /// The criteria as test cases.
    JUnit,
    /// The metrics, for a spreadsheet.
    Csv,
    /// Tracks, routes, zones and events, for a GIS.
    GeoJson,
    /// The same, for Google Earth.
    Kml,
}

impl ReportFormat {
    /// Those that take least time to write are first.
    pub const ALL: [Self; 7] =
        [Self::Json, Self::JUnit, Self::Csv, Self::Markdown, Self::GeoJson, Self::Kml, Self::Html];
}

/// The folder of one run.
#[derive(Clone, Debug)]
pub struct RunFolder {
    path: PathBuf,
    /// Held for as long as any clone lives. The kernel lets go of it if the process is killed.
    _lock: Option<Arc<fs::File>>,
}

impl RunFolder {
    /// The folder of a past run.
    pub fn existing(path: &Path) -> Self {
        Self { path: path.to_owned(), _lock: None }
    }

    /// A folder to write into, made if need be, which no other run or campaign can then write into.
    pub fn lock(path: &Path) -> Result<Self, Error> {
        let directory =
            fs::create_dir_all(path).and_then(|()| fs::File::open(path)).map_err(Error::at(path))?;
        // Some cluster file systems have no locks. There, each folder is trusted to be given once.
        if let Err(fs::TryLockError::WouldBlock) = directory.try_lock() {
            return Err(Error::at(path)(
                "another run or campaign is writing into this folder; wait, or choose another --out",
            ));
        }
        Ok(Self { path: path.to_owned(), _lock: Some(directory.into()) })
    }

    /// Takes a folder for a new run, making it if need be. Files that are not a run's are left alone.
    pub fn create(path: &Path, overwrite: bool) -> Result<Self, Error> {
        let folder = Self::lock(path)?;
        if path.join("campaign.json").exists() {
            return Err(Error::at(path)("this folder holds a campaign; choose another --out"));
        }
        let taken =
            || Error::at(path)("this folder holds an earlier run; choose another --out, or add --overwrite");
        let others = [
            folder.record(),
            folder.manifest(),
            folder.inputs(),
            folder.world(),
            folder.resolved_mission(),
            folder.stack_log(),
            folder.bridge_log(),
            folder.ruts(),
        ];
        // The reports go first, so that a stale one never stands beside a new record.
        for file in ReportFormat::ALL.map(|format| folder.report(format)).into_iter().chain(others) {
            match (file.symlink_metadata().is_ok(), overwrite) {
                (true, true) => fs::remove_file(&file).map_err(Error::at(&file))?,
                (true, false) => return Err(taken()),
                (false, _) => {}
            }
        }
        if overwrite {
            for attempt in (1..).map(|number| folder.attempt(number)).take_while(Self::is_attempt) {
                [attempt.record(), attempt.manifest()]
                    .iter()
                    .try_for_each(fs::remove_file)
                    .map_err(Error::at(&attempt.path))?;
                _ = fs::remove_dir(&attempt.path);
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

    /// Moves the record of an attempt that was reset into a folder of its own, which can be scored.
    pub fn set_aside(&self, number: usize) -> Result<(), Error> {
        let attempt = self.attempt(number);
        // What else has its name is not ours to write into.
        _ = fs::remove_dir(&attempt.path);
        fs::create_dir(&attempt.path)
            .and_then(|()| fs::copy(self.manifest(), attempt.manifest()))
            .and_then(|_| fs::rename(self.record(), attempt.record()))
            .map_err(Error::at(&attempt.path))
    }

    fn attempt(&self, number: usize) -> Self {
        Self::existing(&self.path.join(format!("attempt-{number}")))
    }

    fn is_attempt(&self) -> bool {
        !self.path.is_symlink() && self.record().exists()
    }

    /// The folder itself.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// One of the reports.
    pub fn report(&self, format: ReportFormat) -> PathBuf {
        self.path.join(match format {
            ReportFormat::Json => "report.json",
            ReportFormat::Html => "report.html",
            ReportFormat::Markdown => "report.md",
            ReportFormat::JUnit => "report.junit.xml",
            ReportFormat::Csv => "report.csv",
            ReportFormat::GeoJson => "report.geojson",
            ReportFormat::Kml => "report.kml",
        })
    }

    /// The mission with its parts, settings and parameters in place, for people to read.
    pub fn resolved_mission(&self) -> PathBuf {
        self.path.join("mission.resolved.yaml")
    }

    /// What the stack printed.
    pub fn stack_log(&self) -> PathBuf {
        self.path.join("stack.log")
    }

    /// What the ROS 2 bridge printed.
    pub fn bridge_log(&self) -> PathBuf {
        self.path.join("bridge.log")
    }

    /// The depth of the ruts at the end of the run, if there were any.
    pub fn ruts(&self) -> PathBuf {
        self.path.join("ruts.tif")
    }

    pub(crate) fn manifest(&self) -> PathBuf {
        self.path.join("run.json")
    }

    pub(crate) fn inputs(&self) -> PathBuf {
        self.path.join("inputs.json")
    }

    pub(crate) fn world(&self) -> PathBuf {
        self.path.join("world.bin")
    }

    pub(crate) fn record(&self) -> PathBuf {
        self.path.join("record.mcap")
    }

    /// Writes one of the folder's files so that it is there whole or not at all.
    pub fn write_whole(&self, file: &Path, content: &[u8]) -> Result<(), Error> {
        self.stream_whole(file, |out| out.write_all(content))
    }

    /// The same, for content that is made as it is written.
    pub fn stream_whole(
        &self,
        file: &Path,
        write: impl FnOnce(&mut BufWriter<fs::File>) -> io::Result<()>,
    ) -> Result<(), Error> {
        let partial = file.with_extension("partial");
        // In a folder from someone else, it may be a link that leads out.
        _ = fs::remove_file(&partial);
        let written = fs::File::create_new(&partial).map(BufWriter::new).and_then(|mut out| {
            write(&mut out)?;
            out.flush()?;
            // A network's disk may say only now that it is full, and after a power cut the name may outlast the content.
            out.get_ref().sync_data()?;
            fs::rename(&partial, file)
        });
        written.inspect_err(|_| _ = fs::remove_file(&partial)).map_err(Error::at(file))
    }
}

/// Opens one of a folder's files. In a folder from someone else it may be a pipe or a device, which has no end.
pub(crate) fn open_file(path: &Path) -> io::Result<fs::File> {
    match path.metadata()?.is_file() {
        true => fs::File::open(path),
        false => Err(io::Error::other("this is not a plain file")),
    }
}

pub(crate) fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    open_file(path)?.read_to_end(&mut bytes).map(|_| bytes)
}
