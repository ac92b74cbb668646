//! The things that a record holds.

use serde::{Deserialize, Serialize};
use world::{Motion, Tick, Zone};

use crate::Error;

/// One thing that was true, or happened, at a tick. Vehicles are counted as in the manifest.
#[derive(Clone, Debug, PartialEq)]
pub enum Entry {
    /// The true motion of a vehicle's `base_link`.
    State {
        /// Which.
        vehicle: usize,
        /// Its motion.
        motion: Motion,
    },
    /// Something happened.
    Event(Event),
}

/// Something that happened.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    /// A command from the stack took effect.
    Command {
        /// For which vehicle.
        vehicle: usize,
        /// The command.
        command: serde_json::Value,
    },
    /// The stack made use of help that the manifest does not list.
    Aid {
        /// What the report calls it.
        name: String,
    },
    /// A vehicle's body began to touch something.
    Collision {
        /// Which vehicle. When two collide, each has an event.
        vehicle: usize,
        /// What it touched.
        other: String,
        /// Where, in the world.
        position: [f64; 3],
        /// How fast they were closing, in m/s.
        speed: f64,
    },
    /// A vehicle overturned.
    Rollover {
        /// Which.
        vehicle: usize,
    },
    /// A vehicle ran off the known ground.
    LeftSite {
        /// Which.
        vehicle: usize,
    },
    /// A vehicle drove onto a surface that cannot be crossed.
    Stranded {
        /// Which.
        vehicle: usize,
        /// The surface's name.
        surface: String,
    },
    /// One of the mission's events took place.
    Fired {
        /// Its name.
        name: String,
    },
    /// A zone came into force.
    ZoneAdded {
        /// The zone.
        zone: Zone,
    },
    /// The last entry of a whole record.
    Ended {
        /// Why.
        ending: Ending,
        /// Of all true state and scheduled measurements.
        digest: String,
    },
}

/// Why a run ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    /// Every vehicle passed its last waypoint.
    RoutesCompleted,
    /// Time ran out.
    TimeLimit,
    /// A vehicle overturned or left the site.
    VehicleLost,
    /// The stack's process ended, in this way, and its vehicles came to rest.
    StackExited(String),
    /// The run says nothing about the stack, for this reason.
    Invalid(String),
}

impl std::fmt::Display for Ending {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::RoutesCompleted => out.write_str("every route was completed"),
            Self::TimeLimit => out.write_str("time ran out"),
            Self::VehicleLost => out.write_str("a vehicle could not go on"),
            Self::StackExited(how) => write!(out, "the stack ended ({how})"),
            Self::Invalid(cause) => out.write_str(cause),
        }
    }
}

/// Where a simulation puts its entries.
pub trait Sink {
    /// Takes the next entry. Ticks never go back.
    fn write(&mut self, tick: Tick, entry: Entry) -> Result<(), Error>;
}

impl Sink for Vec<(Tick, Entry)> {
    fn write(&mut self, tick: Tick, entry: Entry) -> Result<(), Error> {
        self.push((tick, entry));
        Ok(())
    }
}
