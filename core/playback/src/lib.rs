//! Showing a run, past or under way, from its record. Nothing here simulates.

mod live;
mod player;

pub use live::{LiveMessage, LiveRecordEntry, OperatorRequest, PlaybackRate, ViewerStatus};
pub use player::{Playback, PlayedVehicle};
