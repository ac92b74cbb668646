//! Showing a run, past or under way, from its record. Nothing here simulates.

mod live;
mod player;

pub use live::{Cue, Greeting, LiveEntry, Pace, Request};
pub use player::{Playback, PlayedVehicle};
