//! What limits a vehicle at one place.

use serde::Serialize;

/// How a vehicle fares at one place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mobility {
    /// Zero for no-go.
    pub speed: f32,
    /// Why it is no faster.
    pub limit: Limit,
}

/// The first five limit the speed, and the others stop the vehicle. Their numbers are those in a map's file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "`words` says what each is")]
pub enum Limit {
    TopSpeed,
    Power,
    Bumps,
    Fording,
    SpeedZone,
    Slope,
    SoftGround,
    Vegetation,
    Water,
    Obstacle,
    Clearance,
    NoGoZone,
}

impl Limit {
    /// In the order of their numbers.
    pub const ALL: [Self; 12] = [
        Self::TopSpeed,
        Self::Power,
        Self::Bumps,
        Self::Fording,
        Self::SpeedZone,
        Self::Slope,
        Self::SoftGround,
        Self::Vegetation,
        Self::Water,
        Self::Obstacle,
        Self::Clearance,
        Self::NoGoZone,
    ];

    /// Whether it stops the vehicle.
    pub fn is_no_go(self) -> bool {
        self as u8 >= Self::Slope as u8
    }

    /// For a legend or a message.
    pub fn words(self) -> &'static str {
        match self {
            Self::TopSpeed => "its top speed",
            Self::Power => "the power of its motors",
            Self::Bumps => "bumps",
            Self::Fording => "shallow water",
            Self::SpeedZone => "a speed zone",
            Self::Slope => "a slope that is too steep or slippery",
            Self::SoftGround => "ground that is too soft",
            Self::Vegetation => "plants that are too dense",
            Self::Water => "water or another surface that it cannot cross",
            Self::Obstacle => "an obstacle",
            Self::Clearance => "ground that hits its body",
            Self::NoGoZone => "a no-go zone",
        }
    }
}
