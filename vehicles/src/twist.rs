//! From a wanted speed and turn to pedals and steering.

use nalgebra::Vector3;
use serde::{Deserialize, Serialize};
use world::GRAVITY;

use crate::{Controls, Gear, Vehicle};

/// A wanted motion, as in a ROS `cmd_vel`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Twist {
    /// Forward; negative to reverse.
    pub speed: f64,
    /// Anticlockwise.
    pub yaw_rate: f64,
}

/// Acceleration asked per unit of speed error, in 1/s, and per unit of its integral, in 1/s².
const PROPORTIONAL_GAIN: f64 = 2.5;
const INTEGRAL_GAIN: f64 = 1.0;
/// The hardest it accelerates and brakes, in m/s².
const ACCELERATION: f64 = 2.5;
const BRAKING: f64 = 4.0;
/// Below this speed, in m/s, the vehicle counts as standing.
const STANDING: f64 = 0.2;

/// Follows a [`Twist`]. It knows the vehicle's mass, engine and slope, and learns the remaining drag.
///
/// A steered vehicle cannot turn on the spot: asked to, it turns its wheels and stays where it is.
#[derive(Clone, Debug, Default)]
pub struct TwistController {
    /// The acceleration that makes up for what the model leaves out.
    trim: f64,
    controls: Controls,
}

impl TwistController {
    /// The controls for the next `duration`.
    pub fn follow(&mut self, twist: Twist, vehicle: &Vehicle, duration: f64) -> Controls {
        let (model, motion) = (vehicle.model(), vehicle.motion());
        let spec = model.spec();
        let steer = match (twist.speed, twist.yaw_rate) {
            // Keep to the curve while stopping.
            (0.0, 0.0) => vehicle.steer(),
            (speed, yaw_rate) => libm::atan(model.wheelbase() * yaw_rate / speed) / *spec.steering.lock,
        };

        let wanted_gear = if twist.speed < 0.0 { Gear::Reverse } else { Gear::Drive };
        let is_standing = motion.velocity.x.abs() < STANDING;
        let gear = match (is_standing, motion.velocity.x < 0.0) {
            (true, _) => wanted_gear,
            // Rolling back on a hill start is not reversing.
            (false, true) if self.controls.gear == Gear::Drive && twist.speed > 0.0 => Gear::Drive,
            (false, false) if self.controls.gear == Gear::Reverse && twist.speed < 0.0 => Gear::Reverse,
            (false, true) => Gear::Reverse,
            (false, false) => Gear::Drive,
        };
        if gear != self.controls.gear || twist.speed == 0.0 {
            self.trim = 0.0;
        }

        // From here on, positive is the way that the gear drives.
        let way = if gear == Gear::Reverse { -1.0 } else { 1.0 };
        let is_stopping = way * twist.speed <= 0.0;
        let error = way * (twist.speed - motion.velocity.x);
        let wanted = match is_stopping {
            true => -BRAKING,
            false => (PROPORTIONAL_GAIN * error).clamp(-BRAKING, ACCELERATION),
        };
        let climb = way * (motion.world_from_body.rotation * Vector3::x()).z;
        let force = model.mass() * (wanted + self.trim + GRAVITY * (climb + *spec.tyre.rolling_resistance));
        let [coasting, flat_out] = vehicle.tractive_range(gear);
        let full_brake = *spec.brake_torque * model.corners.len() as f64 / model.rolling_radius();
        let throttle = (force - coasting) / (flat_out - coasting).max(f64::MIN_POSITIVE);
        let brake = (coasting - force) / full_brake.max(f64::MIN_POSITIVE);

        let has_authority = if error > 0.0 { throttle < 1.0 } else { brake < 1.0 };
        let is_tracking = wanted == PROPORTIONAL_GAIN * error && error.abs() < 0.5 || is_standing;
        if has_authority && is_tracking && !is_stopping {
            self.trim += INTEGRAL_GAIN * error * duration;
        }
        let (throttle, brake) = match (is_stopping, is_standing) {
            (true, true) => (0.0, 1.0),
            (true, false) => (0.0, brake),
            (false, _) => (throttle, brake),
        };
        self.controls = Controls { throttle, brake, steer, gear }.clamped();
        self.controls
    }
}
