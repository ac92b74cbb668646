//! The names of the signals that a formula can read.

use config::units::{ACCELERATION, ANGLE, ANGULAR_SPEED, Dimension, ENERGY, LENGTH, NUMBER, SPEED, TIME};
use config::{InputError, Located, did_you_mean};
use tasks::Signal;

use super::quantities::Kind;
use crate::names::{Name, NameLookup, find};

const PLAIN: &[(&str, Signal, Option<&Dimension>)] = &[
    ("speed", Signal::Speed, Some(&SPEED)),
    ("forward_speed", Signal::ForwardSpeed, Some(&SPEED)),
    ("turn_rate", Signal::TurnRate, Some(&ANGULAR_SPEED)),
    ("acceleration", Signal::Acceleration, Some(&ACCELERATION)),
    ("tilt", Signal::Tilt, Some(&ANGLE)),
    ("route_deviation", Signal::RouteDeviation, Some(&LENGTH)),
    ("slip", Signal::Slip, Some(&NUMBER)),
    ("sinkage", Signal::Sinkage, Some(&LENGTH)),
    ("water_depth", Signal::WaterDepth, Some(&LENGTH)),
    ("energy", Signal::EnergyUsed, Some(&ENERGY)),
    ("energy_left", Signal::EnergyLeft, Some(&ENERGY)),
    ("time", Signal::Time, Some(&TIME)),
    ("x", Signal::X, Some(&LENGTH)),
    ("y", Signal::Y, Some(&LENGTH)),
    ("z", Signal::Z, Some(&LENGTH)),
    ("stopped", Signal::Stopped, None),
];

/// Those that take the name of something in the mission.
pub(super) const WITH_NAME: [&str; 6] =
    ["distance", "time_to_collision", "inside", "signal", "event", "phase"];

pub(super) fn plain(word: &str, keywords: &[&str]) -> Result<(Signal, Kind), InputError> {
    let Some((_, signal, dimension)) = PLAIN.iter().find(|(name, ..)| *name == word) else {
        let signals = || PLAIN.iter().map(|(name, ..)| *name).chain(WITH_NAME);
        let help = match config::closest(word, signals().chain(keywords.iter().copied())) {
            Some(known) => format!("did you mean `{known}`?"),
            None => did_you_mean(word, signals()),
        };
        return Err(InputError::new(format!("unknown signal `{word}`")).help(help));
    };
    Ok((signal.clone(), dimension.map_or(Kind::Condition, Kind::of)))
}

/// For one of [`WITH_NAME`].
pub(super) fn named(word: &str, name: &Name, names: NameLookup) -> Result<(Signal, Kind), InputError> {
    let (script, Located { value: own, .. }) = (names.script, name.clone());
    let among = |kind, known: &[String]| find(name, kind, known.iter().map(String::as_str));
    Ok(match word {
        "distance" => {
            let bodies = names.body_names();
            let known: Vec<_> =
                bodies.iter().chain(script.places.keys()).chain(script.zones.keys()).cloned().collect();
            among("actor, vehicle, class of actors, place or zone", &known)?;
            let signal = match () {
                _ if bodies.contains(&own) => Signal::DistanceToBodies(names.bodies(name)?),
                _ if script.places.contains_key(&own) => Signal::DistanceToPlace(own),
                _ => Signal::DistanceToZone(own),
            };
            (signal, Kind::of(&LENGTH))
        }
        "time_to_collision" => (Signal::TimeToCollision(names.bodies(name)?), Kind::of(&TIME)),
        "inside" => (Signal::Inside(names.zone(name)?), Kind::Condition),
        "signal" => {
            among("signal of the mission", &script.signals).map(|_| (Signal::Sent(own), Kind::Condition))?
        }
        "event" => among("event", &script.events).map(|_| (Signal::Fired(own), Kind::Condition))?,
        _ => names.phase(name).map(|_| (Signal::InPhase(own), Kind::Condition))?,
    })
}
