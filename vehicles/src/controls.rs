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

/// Pedals, steering and gear selector. Values beyond their range act as its end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Controls {
    /// From 0 to 1.
    pub throttle: f64,
    /// From 0 to 1.
    pub brake: f64,
    /// From -1, hard right, to 1, hard left. A skid-steered vehicle in gear turns even with the throttle shut.
    pub steer: f64,
    /// The selector.
    pub gear: Gear,
}

impl Controls {
    /// Standing on the brake.
    pub const PARKED: Self = Self { throttle: 0.0, brake: 1.0, steer: 0.0, gear: Gear::Drive };

    pub(crate) fn clamped(self) -> Self {
        Self {
            throttle: self.throttle.clamp(0.0, 1.0),
            brake: self.brake.clamp(0.0, 1.0),
            steer: self.steer.clamp(-1.0, 1.0),
            gear: self.gear,
        }
    }
}
