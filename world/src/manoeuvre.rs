//! What a craft can be told to do in place of its route. Points are east and north, and heights are z.

use serde::{Deserialize, Serialize};

/// A mode of flight, in the air or under water. Yaws are zero at east and grow anticlockwise.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "docs/craft.md defines each")]
pub enum Manoeuvre {
    TakeOff {
        height: f64,
    },
    /// With no yaw, it keeps the one that it has.
    Hold {
        yaw: Option<f64>,
        level: Level,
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
pub enum Level {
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

    /// Whether a craft could follow it: all its numbers are finite, and its sizes and rates above zero.
    pub fn is_sound(&self) -> bool {
        let (any, positive) = match *self {
            Self::TakeOff { height } => (vec![height], vec![]),
            Self::Hold {
                yaw,
                level: Level::Height(level) | Level::AboveGround(level),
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
