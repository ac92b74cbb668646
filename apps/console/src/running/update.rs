//! What a run tells the console, as lines of JSON.

use std::path::PathBuf;

use record::{Event, RunManifest};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::station::StationSetup;

#[derive(Serialize, Deserialize)]
pub(super) enum RunUpdate {
    /// An attempt begins.
    Begin {
        folder: PathBuf,
        manifest: Box<RunManifest>,
    },
    /// The run listens for control stations.
    Station(StationSetup),
    /// A tick, a vehicle and its motion.
    State(u64, usize, [f64; 13]),
    /// The same for an actor.
    Actor(u64, usize, [f64; 13]),
    Event(u64, Event),
    /// The clock and the gauges, which go to the page as they are. All entries so far have been told.
    Status(Value),
    /// A vehicle, and what its camera sees, as the address of an image.
    Picture(usize, String),
}
