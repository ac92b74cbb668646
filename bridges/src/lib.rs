//! Carriers between the simulator and a stack under test. They move encoded messages, and read none.

pub mod link;
mod ros2;

pub use ros2::{Error, Ros2Bridge};
