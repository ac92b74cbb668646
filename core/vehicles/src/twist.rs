//! A wanted motion.

use serde::{Deserialize, Serialize};

/// A wanted motion, as in a ROS `cmd_vel`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Twist {
    /// Forward; negative to reverse.
    pub speed: f64,
    /// Anticlockwise.
    pub yaw_rate: f64,
    /// Straight up, for a craft.
    #[serde(default)]
    pub climb: f64,
    /// To the left, for a craft.
    #[serde(default)]
    pub sideways: f64,
    /// For wheels that swivel, at rest, where no yaw rate can say it. It is that of a bicycle's front wheel.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub steering_angle: Option<f64>,
}

impl Twist {
    /// With no climb, and straight ahead or back.
    pub fn level(speed: f64, yaw_rate: f64) -> Self {
        Self { speed, yaw_rate, ..Self::default() }
    }
}
