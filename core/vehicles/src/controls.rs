//! What a driver's hands and feet do.

use serde::{Deserialize, Serialize};

/// The position of the gear selector.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Gear {
    /// Forward, with the gearbox choosing the ratio.
    #[default]
    Drive,
    /// The engine is disconnected.
    Neutral,
    /// Backward.
    Reverse,
}

/// Pedals, steering, gear selector, and the stick of a craft. Values beyond their range act as its end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Controls {
    /// From 0 to 1.
    pub throttle: f64,
    /// From 0 to 1.
    pub brake: f64,
    /// From -1, hard right, to 1, hard left. A skid-steered vehicle in gear turns even with the throttle shut.
    pub steer: f64,
    /// From -1, nose down, to 1, nose up.
    #[serde(default)]
    pub pitch: f64,
    /// From -1, left wing down, to 1, right wing down.
    #[serde(default)]
    pub roll: f64,
    /// Cross-body thrust, from -1 to 1, to the left.
    #[serde(default)]
    pub sway: f64,
    /// The same, upwards.
    #[serde(default)]
    pub heave: f64,
    /// The selector.
    pub gear: Gear,
    /// Whether the motors hold the wheels at the share of their top speed that the throttle gives.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub holds_speed: bool,
}

impl Controls {
    /// Standing on the brake.
    pub const PARKED: Self = Self {
        throttle: 0.0,
        brake: 1.0,
        steer: 0.0,
        pitch: 0.0,
        roll: 0.0,
        sway: 0.0,
        heave: 0.0,
        gear: Gear::Drive,
        holds_speed: false,
    };

    /// With each value brought into its range.
    pub fn clamped(self) -> Self {
        let [throttle, brake] = [self.throttle, self.brake].map(|pedal| pedal.clamp(0.0, 1.0));
        let [steer, pitch, roll, sway, heave] =
            [self.steer, self.pitch, self.roll, self.sway, self.heave].map(|axis| axis.clamp(-1.0, 1.0));
        Self { throttle, brake, steer, pitch, roll, sway, heave, ..self }
    }
}
