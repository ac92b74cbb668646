//! All that can come to a vehicle from outside. Each is recorded, so that a replay can give it again.

use messages::Bytes;
use messages::geometry_msgs::{self, Pose};
use serde::{Deserialize, Serialize};
use vehicles::{Controls, Twist};
use world::objects::ObjectClass;

/// What a stack can ask of a vehicle, or an external unit tell it. Points are east and north in the world.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Command {
    /// Holds until the vehicle's command timeout.
    Pedals(Controls),
    /// Holds until the vehicle's command timeout.
    Twist(Twist),
    /// The wheels are to turn as if they made this twist without slip. With ros2_control it holds until the next command.
    Wheels(Twist),
    /// The built-in driver goes through these points, and stops at the last. A craft keeps its height where z is zero.
    Path(Vec<[f64; 3]>),
    /// That there is an object of this class at this point. It is timed by its arrival.
    Report(ObjectClass, [f64; 2]),
    /// That reports came in a frame that moves with the vehicle, and were put on the map by its true pose.
    PlacedByTruePose,
    /// That the signal of this name has been heard.
    Acknowledge(String),
    /// To be parked at this point with this yaw. It is passed over unless the mission grants `truth`.
    Teleport([f64; 2], f64),
    /// What an external actuator has made of its demand.
    Actuated(Controls),
    /// Where an external localisation puts `base_link` in the world, and how it moves along its own axes.
    Located(Box<(Pose, geometry_msgs::Twist)>),
    /// Where the stack believes its vehicle to have been. It is only scored.
    Estimated(record::PoseEstimate),
    /// What the external sensor with this index has measured, as CDR.
    Sensed(usize, Bytes),
}

impl Command {
    /// Whether it tells the vehicle how to move. Of those, the latest holds, whatever its kind.
    pub fn drives(&self) -> bool {
        matches!(self, Self::Pedals(_) | Self::Twist(_) | Self::Wheels(_) | Self::Path(_))
    }

    /// Whether an earlier one of the same tick would have no effect.
    pub fn replaces(&self, earlier: &Self) -> bool {
        self.drives() && earlier.drives()
            || matches!(
                (self, earlier),
                (Self::Actuated(_), Self::Actuated(_)) | (Self::Located(_), Self::Located(_))
            )
            || matches!((self, earlier), (Self::Estimated(own), Self::Estimated(other)) if own.tick == other.tick)
    }
}
