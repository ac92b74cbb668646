//! Entity State PDUs of IEEE 1278.1, Distributed Interactive Simulation. Times are simulated, in seconds.

mod pdu;
mod publisher;
mod state;
#[cfg(test)]
mod tests;
mod tracker;

pub use pdu::{EntityId, EntityKind, LocalEntity, marking};
pub use publisher::EntityPublisher;
pub use tracker::{DisEntityTracker, EntitySelector};

/// An entity is told of at least this often. This and the thresholds are the standard's defaults.
const HEARTBEAT: f64 = 5.0;
/// One that has been silent for so long is gone.
const TIMEOUT: f64 = 2.4 * HEARTBEAT;
/// How far the dead reckoning of others may be off, in metres.
const POSITION_THRESHOLD: f64 = 1.0;
const ORIENTATION_THRESHOLD: f64 = 3f64.to_radians();
