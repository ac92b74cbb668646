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

pub use definition::{Bytes, FieldType, Float64Array, Message};
pub use encoding::{DecodeError, decode, encode};
pub use schema::MessageSchema;
pub use small::*;

/// The numbers of a message, unless one is NaN or infinite.
pub fn finite<const N: usize>(numbers: [f64; N]) -> Result<[f64; N], String> {
    numbers
        .iter()
        .all(|number| number.is_finite())
        .then_some(numbers)
        .ok_or_else(|| "it holds NaN or infinity".into())
}
