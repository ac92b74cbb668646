//! What a run and those who watch it tell each other, as lines of JSON.

use std::ffi::OsString;

use record::{Event, RecordEntry};
use scenario::Intervention;
use serde::{Deserialize, Serialize};
use world::Motion;

/// One step in following a run.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum LiveMessage {
    /// The run in this folder starts, or starts again.
    Begin(OsString),
    /// The record's entries at this tick. Ticks that have none may be left out.
    Entries(u64, Vec<LiveRecordEntry>),
    /// The run goes like this from now on.
    Pace(PlaybackRate),
    /// The record is whole.
    End,
}

/// An [`RecordEntry`] on its way to a viewer, with any motion as its [`Motion::components`].
#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "they are those of an entry")]
pub enum LiveRecordEntry {
    State(usize, [f64; 13]),
    Actor(usize, [f64; 13]),
    Event(Event),
}

impl From<RecordEntry> for LiveRecordEntry {
    fn from(entry: RecordEntry) -> Self {
        let numbers = |motion: Motion| {
            let mut components = motion.components();
            std::array::from_fn(|_| components.next().unwrap_or_default())
        };
        match entry {
            RecordEntry::State { vehicle, motion } => Self::State(vehicle, numbers(motion)),
            RecordEntry::Actor { actor, motion } => Self::Actor(actor, numbers(motion)),
            RecordEntry::Event(event) => Self::Event(event),
        }
    }
}

impl From<LiveRecordEntry> for RecordEntry {
    fn from(entry: LiveRecordEntry) -> Self {
        match entry {
            LiveRecordEntry::State(vehicle, it) => {
                Self::State { vehicle, motion: Motion::from_components(&it) }
            }
            LiveRecordEntry::Actor(actor, it) => Self::Actor { actor, motion: Motion::from_components(&it) },
            LiveRecordEntry::Event(event) => Self::Event(event),
        }
    }
}

/// How time passes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlaybackRate {
    /// Simulated seconds per second; `None` for flat out.
    pub rate: Option<f64>,
    /// Whether the clock stands still.
    pub is_paused: bool,
}

/// The viewer's first line; and while it makes a video, each of its lines.
#[derive(Debug, Serialize, Deserialize)]
pub enum ViewerStatus {
    /// Its window is open.
    Open,
    /// It has made this share of a video.
    Progress(f64),
    /// It has saved a screenshot or a video.
    Saved {
        /// Of this moment, or up to it.
        time_s: f64,
        /// Why the picture cannot be trusted, if it cannot.
        warning: Option<String>,
    },
    /// It cannot go on, for these causes, each with its mend.
    Refused(Vec<(String, Option<String>)>),
}

/// One request, which travels as a line of JSON.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OperatorRequest {
    /// To go on after a pause.
    Play,
    /// To stop the clock.
    Pause,
    /// To take one step, and then to pause.
    Step,
    /// To run at this many simulated seconds per second; or with none, flat out.
    Rate(Option<f64>),
    /// To end the run, which is then invalid.
    Stop,
    /// To be shown what this vehicle's camera sees; or with none, no camera. Only the console asks.
    Look(Option<usize>),
    /// To change what happens.
    Intervene(Intervention),
}
