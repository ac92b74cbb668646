//! The step: a scenario and commands in, state and measurements out.
//!
//! Nothing in this crate or beneath it links GDAL or ROS, opens a socket or reads the wall clock.

mod actors;
mod clearance;
mod command;
mod digest;
mod driver;
mod external_sensor;
mod finish;
mod incidents;
mod script;
mod simulation;
mod splice;
mod stage;
mod units;
mod vehicle;
mod witness;

pub use command::Command;
pub use external_sensor::{decode_measurement, is_used_by_driver};
pub use simulation::Simulation;
pub use simulation::recap::Recap;
