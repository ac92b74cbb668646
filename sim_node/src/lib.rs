//! The step: a scenario and commands in, state and measurements out.
//!
//! Nothing in this crate or beneath it links GDAL or ROS, opens a socket or reads the wall clock.

mod actors;
mod clearance;
mod command;
mod command_arbiter;
mod digest;
mod end_detector;
mod external_sensor;
mod gauges;
mod incidents;
mod route_change;
mod script;
mod sightings;
mod simulation;
mod stall;
mod units;
mod vehicle;
mod view;

pub use command::Command;
pub use external_sensor::{decode_measurement, is_used_by_driver};
pub use simulation::Simulation;
pub use simulation::latest_outputs::LatestOutputs;
