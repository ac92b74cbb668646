//! The arguments that name a mission, and others that several commands share.

use std::path::PathBuf;

use config::{InputError, InputErrors};
use runtime::PreparedRun;
use scenario::Scenario;
use world::GeoPoint;

use crate::terminal::Terminal;

#[derive(clap::Args)]
pub struct MissionArgs {
    /// A mission file, or the name of a bundled mission
    mission: PathBuf,
    /// Change a key of the mission, such as vehicles.ugv.speed=20km/h
    #[arg(long = "set", value_name = "PATH=VALUE")]
    settings: Vec<String>,
    /// The seed of all random numbers [default: the mission's, or 1]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    threads: ThreadArgs,
}

#[derive(clap::Args, Default)]
pub struct ThreadArgs {
    /// Threads to compute with; the result is the same for any number [default: one per core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

impl ThreadArgs {
    /// The calling thread is one of them, which spares waking it after each measurement.
    pub fn start(&self) -> Result<(), InputError> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads.map_or(0, usize::from));
        pool.use_current_thread().build_global().map_err(|error| {
            InputError::new(format!("cannot start threads: {error}")).help("lower --threads")
        })
    }
}

impl MissionArgs {
    fn settings(&self) -> Vec<String> {
        self.settings.iter().cloned().chain(self.seed.map(|seed| format!("seed={seed}"))).collect()
    }

    /// As [`Self::load`], with what a run's folder keeps of the mission's files.
    pub fn prepare_run(&self) -> Result<PreparedRun, InputErrors> {
        self.threads.start()?;
        PreparedRun::load(&self.mission.as_path().into(), &self.settings())
    }

    /// The mission and its settings, for a caller that loads it. The threads are started.
    pub fn start(&self) -> Result<(PathBuf, Vec<String>), InputError> {
        self.threads.start()?;
        Ok((self.mission.clone(), self.settings()))
    }

    /// Loads the mission and shows its warnings.
    pub fn load(&self, terminal: Terminal) -> Result<Scenario, InputErrors> {
        self.threads.start()?;
        let mission = missions::load(&self.mission, &self.settings())?;
        mission.warnings.iter().for_each(|warning| terminal.warn(warning));
        Ok(mission)
    }
}

/// Parses a latitude and a longitude.
pub fn place(text: &str) -> Result<GeoPoint, &'static str> {
    let numbers =
        text.split_once(',').and_then(|(lat, lon)| lat.trim().parse().ok().zip(lon.trim().parse().ok()));
    let place = numbers.map(|(lat, lon)| GeoPoint { lat, lon });
    place.filter(|place| place.is_valid()).ok_or("write latitude and longitude in degrees, like 35.1,-79.1")
}
