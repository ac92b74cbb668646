//! What a craft can be told to do in place of its route. Points are east and north, and heights are z.

use std::f64::consts::{FRAC_PI_6, PI, TAU};

use nalgebra::Point2;
use serde::{Deserialize, Serialize};

use crate::Motion;

/// A mode of flight, in the air or under water. Yaws are zero at east and grow anticlockwise.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "docs/reference/craft.md defines each")]
pub enum Manoeuvre {
    TakeOff {
        height: f64,
    },
    /// With no yaw, it keeps the one that it has.
    Hold {
        yaw: Option<f64>,
        level: TargetHeight,
        climb_rate: Option<f64>,
        turn_rate: Option<f64>,
    },
    Loiter {
        centre: [f64; 2],
        radius: f64,
        is_clockwise: bool,
        height: f64,
    },
    Land {
        place: [f64; 2],
        yaw: f64,
        glide_slope: f64,
    },
    FollowFire {
        standoff: f64,
        height: f64,
    },
}

/// How high to be.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TargetHeight {
    /// At this z.
    Height(f64),
    /// So far above whatever ground is below.
    AboveGround(f64),
}

impl Manoeuvre {
    /// Whether it is over for a craft at this z. Only a take-off ends by itself.
    pub fn is_over(&self, at: f64) -> bool {
        /// In metres.
        const NEAR_ENOUGH: f64 = 0.5;
        matches!(self, Self::TakeOff { height } if at >= height - NEAR_ENOUGH)
    }

    /// The z that it asks for, over ground at this z. A landing asks for none.
    pub fn height(&self, ground: Option<f64>) -> Option<f64> {
        match *self {
            Self::Hold { level: TargetHeight::AboveGround(altitude), .. } => Some(ground? + altitude),
            Self::TakeOff { height }
            | Self::Hold { level: TargetHeight::Height(height), .. }
            | Self::Loiter { height, .. }
            | Self::FollowFire { height, .. } => Some(height),
            Self::Land { .. } => None,
        }
    }

    /// Whether it is judged against the ground under the craft.
    pub fn needs_ground(&self) -> bool {
        matches!(self, Self::Land { .. } | Self::Hold { level: TargetHeight::AboveGround(_), .. })
    }

    /// How far a craft is from having roughly done as it asks: sideways, and up or down. Both are zero once it has.
    /// They are in metres, but for the heading of a hold, which is in radians.
    pub fn shortfall(&self, motion: &Motion, ground: Option<f64>, hovers: bool) -> [f64; 2] {
        /// In metres: how near to a height and to a place count as there, and how long a landing run may be.
        const HEIGHT: f64 = 1.5;
        const PLACE: f64 = 5.0;
        const RUNWAY: f64 = 2000.0;
        let from = |place: [f64; 2]| (motion.position() - Point2::from(place)).norm();
        let sideways = match *self {
            Self::Hold { yaw: Some(yaw), .. } => {
                ((motion.yaw() - yaw + PI).rem_euclid(TAU) - PI).abs() - FRAC_PI_6
            }
            Self::Loiter { centre, radius, .. } => (from(centre) - radius).abs() - radius / 2.0,
            Self::Land { place, .. } => from(place) - if hovers { PLACE } else { RUNWAY },
            _ => 0.0,
        };
        let height = if matches!(self, Self::Land { .. }) { ground } else { self.height(ground) };
        let near = if matches!(self, Self::TakeOff { .. }) { 0.0 } else { HEIGHT };
        [sideways, height.map_or(0.0, |height| (motion.point().z - height).abs() - near)]
            .map(|it| it.max(0.0))
    }

    /// Whether a craft could follow it: all its numbers are finite, and its sizes and rates above zero.
    pub fn is_sound(&self) -> bool {
        let (any, positive) = match *self {
            Self::TakeOff { height } => (vec![height], vec![]),
            Self::Hold {
                yaw,
                level: TargetHeight::Height(level) | TargetHeight::AboveGround(level),
                climb_rate,
                turn_rate,
            } => {
                (yaw.into_iter().chain([level]).collect(), climb_rate.into_iter().chain(turn_rate).collect())
            }
            Self::Loiter { centre: [x, y], radius, height, .. } => (vec![x, y, height], vec![radius]),
            Self::Land { place: [x, y], yaw, glide_slope } => {
                (vec![x, y, yaw], vec![glide_slope, 0.5 - glide_slope])
            }
            Self::FollowFire { standoff, height } => (vec![height], vec![standoff]),
        };
        any.iter().chain(&positive).all(|number| number.abs() < 1e6)
            && positive.iter().all(|number| *number > 0.0)
    }

    /// What follows "to" in an order.
    pub fn words(&self) -> &'static str {
        match self {
            Self::TakeOff { .. } => "take off",
            Self::Hold { .. } => "hold a heading and a height",
            Self::Loiter { .. } => "loiter",
            Self::Land { .. } => "land",
            Self::FollowFire { .. } => "follow the fire",
        }
    }
}
