//! The step loop. There is no ROS library, socket, thread of control or wall clock in it or beneath it.

mod digest;
mod driver;
mod incidents;
mod manifest;
pub mod ros;
mod sensing;
mod simulation;
#[cfg(test)]
mod tests;

pub use driver::Command;
pub use manifest::manifest;
pub use sensing::{Reading, SensorId};
pub use simulation::Simulation;
