//! The flags that ask for links. No key of a mission does, so that someone else's mission cannot open a socket.

use std::net::SocketAddr;
use std::path::PathBuf;

use bridges::dis::EntityId;
use clap::{Args, FromArgMatches};
use config::InputError;
use config::units::LENGTH;

use crate::arguments::address;

/// The links that a run has to other systems.
#[derive(clap::Args)]
#[command(about = None, long_about = None, next_help_heading = "Links to other systems")]
pub struct LinkArgs {
    /// Send DIS Entity State PDUs to this port of this machine, or to ADDRESS:PORT
    #[arg(long, value_name = "[ADDRESS:]PORT", num_args = 0..=1, default_missing_value = "3000", value_parser = address)]
    pub dis: Option<SocketAddr>,
    /// Move external actors by the DIS PDUs that come here
    #[arg(long, value_name = "[ADDRESS:]PORT", num_args = 0..=1, default_missing_value = "3001", value_parser = address)]
    pub dis_listen: Option<SocketAddr>,
    /// The entity that moves an actor [default: the one whose marking is the actor's name]
    #[arg(long = "dis-actor", value_name = "NAME=SITE:APPLICATION:ENTITY", requires = "dis_listen", value_parser = actor)]
    pub dis_actors: Vec<(String, EntityId)>,
    /// The DIS exercise
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..))]
    pub dis_exercise: u8,
    /// This simulator's address in the exercise
    #[arg(long, value_name = "SITE:APPLICATION", default_value = "1:1", value_parser = numbers::<2>)]
    pub dis_id: [u16; 2],
    /// Keep DIR/live.kml up to date, for Google Earth
    #[arg(long, value_name = "DIR")]
    pub live_kml: Option<PathBuf>,
    /// Send a vehicle's pose to FlightGear
    #[arg(long, value_name = "[ADDRESS:]PORT", num_args = 0..=1, default_missing_value = "5500", value_parser = address)]
    pub flightgear: Option<SocketAddr>,
    /// That vehicle [default: the first aircraft, or else the first vehicle]
    #[arg(long, value_name = "NAME", requires = "flightgear")]
    pub flightgear_vehicle: Option<String>,
    /// Listen here for STANAG 4586 control stations
    #[arg(long, value_name = "[ADDRESS:]PORT", num_args = 0..=1, default_missing_value = "4586", value_parser = address)]
    pub stanag: Option<SocketAddr>,
    /// The height of the geoid above the WGS 84 ellipsoid, for DIS and STANAG 4586 [default: the site's]
    #[arg(long, value_name = "H", allow_hyphen_values = true, value_parser = geoid_height)]
    pub geoid_height: Option<f64>,
}

impl Default for LinkArgs {
    /// No links.
    fn default() -> Self {
        let no_flags = Self::augment_args(clap::Command::new("")).get_matches_from([""]);
        Self::from_arg_matches(&no_flags).expect("no flag is required")
    }
}

impl LinkArgs {
    pub(crate) fn is_any_on(&self) -> bool {
        self.sends_state() || self.dis_listen.is_some()
    }

    pub(crate) fn sends_state(&self) -> bool {
        self.dis.or(self.flightgear).or(self.stanag).is_some() || self.live_kml.is_some()
    }

    pub(crate) fn listens(&self) -> bool {
        self.dis_listen.or(self.stanag).is_some()
    }

    pub(crate) fn moves_actors(&self) -> bool {
        self.dis_listen.is_some()
    }

    /// The same again, for a run that the console starts.
    pub fn to_flags(&self) -> Vec<String> {
        let joined = |numbers: &[u16]| numbers.iter().map(u16::to_string).collect::<Vec<_>>().join(":");
        let values = [
            ("dis", self.dis.map(|it| it.to_string())),
            ("dis-listen", self.dis_listen.map(|it| it.to_string())),
            ("dis-exercise", Some(self.dis_exercise.to_string())),
            ("dis-id", Some(joined(&self.dis_id))),
            ("live-kml", self.live_kml.as_ref().map(|it| it.display().to_string())),
            ("flightgear", self.flightgear.map(|it| it.to_string())),
            ("flightgear-vehicle", self.flightgear_vehicle.clone()),
            ("stanag", self.stanag.map(|it| it.to_string())),
            ("geoid-height", self.geoid_height.map(|it| it.to_string())),
        ];
        let actors =
            self.dis_actors.iter().map(|(name, id)| ("dis-actor", Some(format!("{name}={}", joined(id)))));
        values
            .into_iter()
            .chain(actors)
            .filter_map(|(flag, value)| Some(format!("--{flag}={}", value?)))
            .collect()
    }
}

/// In DIS, 0 means none, and the two highest numbers mean more than one.
fn numbers<const COUNT: usize>(text: &str) -> Result<[u16; COUNT], InputError> {
    let numbers: Option<Vec<u16>> = text
        .split(':')
        .map(|part| part.parse().ok().filter(|number| (1..=65_533).contains(number)))
        .collect();
    numbers.and_then(|numbers| numbers.try_into().ok()).ok_or_else(|| {
        InputError::new("this is no DIS id")
            .help(format!("give {COUNT} numbers from 1 to 65533, with colons between them"))
    })
}

fn actor(text: &str) -> Result<(String, EntityId), InputError> {
    let (name, id) = text
        .split_once('=')
        .ok_or_else(|| InputError::new("no actor is named").help("write it as in truck=2:1:7"))?;
    Ok((name.into(), numbers(id)?))
}

fn geoid_height(text: &str) -> Result<f64, InputError> {
    LENGTH.parse(text, -120.0..=120.0)
}
