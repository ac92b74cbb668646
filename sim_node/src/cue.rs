//! What `fieldtrial` and its viewer tell each other, as lines of JSON.

use std::ffi::OsString;

use record::Event;
use serde::{Deserialize, Serialize};
use world::{Motion, Schedule};

/// One step in following a run by simulating it again. Numbers are ticks.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Cue {
    /// The run in this folder starts, or starts again.
    Begin(OsString),
    /// An input that acted in the step to this tick.
    Input(u64, Event),
    /// All inputs up to this tick have been given, and each vehicle was then at this [`Cue::place`].
    Reached(u64, Vec<[f64; 3]>),
    /// The run goes like this from now on.
    Pace(Pace),
    /// The record is whole.
    End,
}

impl Cue {
    /// How often a viewer notes how things stand, and so how often a live run says what it has reached.
    pub const FRAMES: Schedule = Schedule::hertz(20.0);

    /// What two simulations are compared by.
    pub fn place(motion: Motion) -> [f64; 3] {
        motion.world_from_body.translation.into()
    }
}

/// How time passes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pace {
    /// Simulated seconds per second; `None` for flat out.
    pub rate: Option<f64>,
    /// Whether the clock stands still.
    pub is_paused: bool,
}

/// The viewer's first line.
#[derive(Debug, Serialize, Deserialize)]
pub enum Greeting {
    /// Its window is open.
    Open,
    /// It has saved a screenshot.
    Saved {
        /// Of this moment.
        time_s: f64,
        /// Why the picture cannot be trusted, if it cannot.
        warning: Option<String>,
    },
    /// It cannot go on, for these causes, each with its mend.
    Refused(Vec<(String, Option<String>)>),
}
