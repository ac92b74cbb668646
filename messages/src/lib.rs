//! The ROS 2 messages that fieldtrial speaks, defined and encoded once for every carrier and the record.
//!
//! Each module is the ROS package of that name, and each field is the ROS field of that name: the
//! ROS 2 documentation gives their meaning.

#[macro_use]
mod definition;
mod encoding;

pub mod geometry_msgs;
pub mod nav_msgs;
mod schema;
pub mod sensor_msgs;
mod small;

pub use definition::{Bytes, Field, Floats, Message};
pub use encoding::{DecodeError, decode, encode};
pub use schema::Schema;
pub use small::*;
