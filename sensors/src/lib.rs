//! Sensors: the world and a vehicle's recent motion in, measurements out.
//!
//! CONTRIBUTING.md shows how to add a kind of sensor.

mod lens;
#[macro_use]
mod settings;

mod camera;
mod detector;
mod disturbance;
mod drift;
mod dvl;
mod faults;
#[cfg(test)]
mod fixtures;
mod gnss;
mod imu;
mod kind;
mod lidar;
mod measurement;
mod noise;
mod odometry;
mod overhead;
mod presets;
mod pressure;
mod ray_grid;
mod sensor;
mod shading;
mod sight;
mod sonar;
mod suite;
mod track;

pub use disturbance::{Change, Quantity, disturb_motion};
pub use faults::{Flow, Held, Injection};
pub use kind::SensorKind;
pub use lens::Calibration;
pub use lidar::{DROPLET_INTENSITY, DROPLET_RANGE};
pub use measurement::*;
pub use noise::normal;
pub use odometry::IDEAL_HEIGHT_AND_TILT;
pub use overhead::overhead;
pub use presets::SensorSpec;
pub use sensor::{Frame, Output, Running, Scene, Sensor};
pub use settings::Mounts;
pub use shading::Daylight;
pub use sight::share_seen_from;
pub use suite::{MountedSensor, Reading, SensorId, SensorSuite, mover_id};
pub use track::Track;

use crate::sensor::{Instrument, View, aids};
