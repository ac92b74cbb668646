//! The ROS 2 messages that fieldtrial speaks, defined and encoded once for every carrier and the record.
//!
//! Each module is the ROS package of that name, and each field is the ROS field of that name: the
//! ROS 2 documentation gives their meaning.

#[macro_use]
mod definition;
mod encoding;

pub mod geometry_msgs;
pub mod nav_msgs;
pub mod sensor_msgs;
mod small;

pub use definition::{Field, Floats, Message};
pub use encoding::{DecodeError, decode, encode};
pub use small::{builtin_interfaces, rosgraph_msgs, std_msgs, tf2_msgs};
