//! The arguments that name a mission, and others that several commands share.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;

use input::store::Store;
use input::units::TIME;
use input::{Fault, Faults};
use missions::Mission;
use record::Inputs;
use world::GeoPoint;

use crate::console::Console;

#[derive(clap::Args)]
pub struct MissionArgs {
    /// A mission file, or the name of a bundled mission
    mission: PathBuf,
    /// Change a key of the mission, such as vehicles.ugv.speed=20km/h
    #[arg(long = "set", value_name = "PATH=VALUE")]
    settings: Vec<String>,
    /// What all randomness comes from [default: the mission's, or 1]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    threads: Threads,
}

#[derive(clap::Args, Default)]
pub struct Threads {
    /// Threads to compute with; the result is the same for any number [default: one per core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

impl Threads {
    /// The calling thread is one of them, which spares waking it after each measurement.
    pub fn start(&self) -> Result<(), Fault> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads.map_or(0, usize::from));
        pool.use_current_thread()
            .build_global()
            .map_err(|error| Fault::new(format!("cannot start threads: {error}")).help("lower --threads"))
    }
}

impl MissionArgs {
    fn settings(&self) -> Vec<String> {
        self.settings.iter().cloned().chain(self.seed.map(|seed| format!("seed={seed}"))).collect()
    }

    /// As [`Self::load`], with what it takes to load the mission again without its files.
    pub fn load_and_keep(&self, console: Console) -> Result<(Mission, Inputs, Store), Faults> {
        let (mission, store) = Store::keep(|| self.load(console));
        Ok((mission?, Inputs::new(&self.mission, &self.settings(), &store), store))
    }

    /// Loads the mission and shows its warnings.
    pub fn load(&self, console: Console) -> Result<Mission, Faults> {
        self.threads.start()?;
        let mission = Mission::load(&self.mission, &self.settings())?;
        mission.warnings.iter().for_each(|warning| console.warn(warning));
        Ok(mission)
    }
}

/// Parses a time such as `90`, `90s` or `1.5 min`.
pub fn seconds(text: &str) -> Result<f64, Fault> {
    TIME.parse(text, 0.0..=1e8)
}

/// Parses a port on loopback, or an address and a port.
pub fn address(text: &str) -> Result<SocketAddr, Fault> {
    let on_loopback =
        text.trim_start_matches("localhost:").parse().map(|port: u16| (Ipv4Addr::LOCALHOST, port).into());
    on_loopback
        .or(text.parse())
        .map_err(|_| Fault::new("this is no address").help("give a port, or as in 0.0.0.0:9090"))
}

/// Parses a latitude and a longitude.
pub fn place(text: &str) -> Result<GeoPoint, &'static str> {
    let numbers =
        text.split_once(',').and_then(|(lat, lon)| lat.trim().parse().ok().zip(lon.trim().parse().ok()));
    let place = numbers.map(|(lat, lon)| GeoPoint { lat, lon });
    place.filter(|place| place.is_valid()).ok_or("write latitude and longitude in degrees, like 35.1,-79.1")
}
