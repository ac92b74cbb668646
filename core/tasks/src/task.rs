//! The task that a vehicle starts with.

use serde::{Deserialize, Serialize};
use world::{Medium, Route};

/// What one vehicle was asked to do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct VehicleTask {
    /// Its name.
    pub vehicle: String,
    /// In metres east and north. A vehicle may start with none, and be ordered onto others.
    pub route: Option<Route>,
    /// The speed to aim for, in m/s.
    pub speed: f64,
    /// How near each waypoint must be passed, in metres.
    pub reach: f64,
    /// Half its track over the height of its centre of mass: the sideways load, in g, that would tip it.
    #[serde(default)]
    pub stability: f64,
    /// What carries it.
    #[serde(default)]
    pub medium: Medium,
    /// Whether its speed is to be kept through the air or the water, and not over the ground.
    #[serde(default)]
    pub drifts: bool,
    /// The least and the greatest corner of a box round its body and wheels, in `base_link`.
    /// Records of version 1 have none, so there it is a point.
    #[serde(default)]
    pub body: [[f64; 3]; 2],
    /// Where ride and shock are measured, in `base_link`.
    #[serde(default)]
    pub seat: [f64; 3],
    /// The fastest that a craft can climb, in m/s. Records of version 1 do not say.
    #[serde(default)]
    pub climb_rate: Option<f64>,
    /// Whether the simulator drives it only to set the scene for the vehicles under test.
    #[serde(default)]
    pub is_scripted: bool,
}
