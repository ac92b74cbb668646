//! Sensors: the world and a vehicle's recent motion in, measurements out.
//!
//! CONTRIBUTING.md shows how to add a kind of sensor.

mod lanes;
mod lens;
#[macro_use]
mod settings;

mod battery;
mod camera;
mod detector;
mod disturbance;
mod drift;
mod dust;
mod dvl;
mod faults;
#[cfg(test)]
mod fixtures;
mod gnss;
mod gnss_sky;
mod imu;
mod kind;
mod lens_dirt;
mod lidar;
mod measurement;
mod motion_history;
mod noise;
mod odometry;
#[cfg(test)]
mod off_road_tests;
mod overhead;
mod presets;
mod pressure;
mod ray_grid;
mod sensor;
mod shading;
mod sight;
mod sonar;
mod suite;
mod wheel_odometry;

pub use disturbance::{SignalChange, SignalQuantity, disturb_motion};
pub use faults::{InjectedFault, LatestMessage, MessageQueue};
pub use kind::SensorKind;
pub use lens::CameraCalibration;
pub use lidar::{DROPLET_INTENSITY, DROPLET_RANGE};
pub use measurement::*;
pub use motion_history::MotionHistory;
pub use noise::normal;
pub use odometry::IDEAL_HEIGHT_AND_TILT;
pub use overhead::overhead;
pub use presets::SensorSpec;
pub use sensor::{OutputFrame, RunningSensor, Sensor, SensorOutput, SensorScene};
pub use settings::DefaultMounts;
pub use shading::Daylight;
pub use sight::share_seen_from;
pub use suite::{MountedSensor, SensorId, SensorReading, SensorSuite, mover_id};

use crate::sensor::{SensorModel, SensorView, aids};
