//! From the stack's messages to commands.

use messages::geometry_msgs::{PoseStamped, Twist, TwistStamped};
use messages::sensor_msgs::Joy;
use messages::{Message, decode, std_msgs};
use nalgebra::Point3;
use vehicles::{Controls, Gear};
use world::Motion;

use super::names::Names;
use super::outputs::Frames;
use crate::Command;

/// Faster commands are taken as this fast, in m/s and in rad/s.
const FASTEST: f64 = 100.0;
/// A goal further than this from the vehicle, in metres, cannot be on any site.
const FURTHEST_GOAL: f64 = 100e3;

/// A topic on which the stack commands one vehicle.
pub struct Input {
    /// The topic's name.
    pub topic: String,
    /// The types that it takes, the usual one first.
    pub types: &'static [&'static str],
    /// The vehicle's index in the mission.
    pub vehicle: usize,
    frames: Frames,
}

impl Input {
    pub(super) fn all(
        vehicle: usize,
        name: &str,
        has_actors: bool,
        frames: &Frames,
        names: &mut Names,
    ) -> Vec<Self> {
        const TOPICS: [(&str, &[&str]); 4] = [
            ("cmd_vel", &[Twist::TYPE, TwistStamped::TYPE]),
            ("cmd_pedals", &[Joy::TYPE]),
            ("goal_pose", &[PoseStamped::TYPE]),
            ("report", &[std_msgs::String::TYPE]),
        ];
        let wanted = TOPICS.into_iter().filter(|(topic, _)| has_actors || *topic != "report");
        let input = |(topic, types)| Self {
            topic: names.topics.name(&format!("/{name}/{topic}")),
            types,
            vehicle,
            frames: frames.clone(),
        };
        wanted.map(input).collect()
    }

    /// The command in a message, or why it has none. Stamps are not trusted: a command counts from its arrival.
    pub fn command(&self, message_type: &str, bytes: &[u8], motion: &Motion) -> Result<Command, String> {
        fn read<M: Message>(bytes: &[u8]) -> Result<M, String> {
            decode(bytes).map_err(|error| error.to_string())
        }
        match message_type {
            Twist::TYPE => twist(&read(bytes)?),
            TwistStamped::TYPE => twist(&read::<TwistStamped>(bytes)?.twist),
            Joy::TYPE => pedals(&read(bytes)?),
            PoseStamped::TYPE => self.goal(&read(bytes)?, motion),
            std_msgs::String::TYPE => report(&read::<std_msgs::String>(bytes)?.data),
            other => Err(format!("{other} is not a command")),
        }
    }

    fn goal(&self, goal: &PoseStamped, motion: &Motion) -> Result<Command, String> {
        let Frames { map, odom, base_link } = &self.frames;
        let position =
            Point3::from(finite([goal.pose.position.x, goal.pose.position.y, goal.pose.position.z])?);
        let in_world = match &goal.header.frame_id {
            frame if frame == base_link => motion.world_from_body * position,
            frame if frame == map || frame == odom || frame.is_empty() => position,
            _ => return Err(format!("a goal must be in `{map}`, `{odom}` or `{base_link}`")),
        };
        let is_near = (in_world.xy() - motion.position()).norm() <= FURTHEST_GOAL;
        is_near
            .then(|| Command::Goal(in_world.xy().into()))
            .ok_or_else(|| "the goal is over 100 km away".into())
    }
}

fn twist(twist: &Twist) -> Result<Command, String> {
    let [speed, yaw_rate] =
        finite([twist.linear.x, twist.angular.z])?.map(|rate| rate.clamp(-FASTEST, FASTEST));
    Ok(Command::Twist(vehicles::Twist { speed, yaw_rate }))
}

/// Such as `person 12.5 -40`, in `map`.
fn report(text: &str) -> Result<Command, String> {
    let read = || {
        let [class, x, y] = text.split_whitespace().collect::<Vec<_>>()[..] else { return None };
        let position = [x.parse::<f64>().ok()?, y.parse().ok()?];
        let class = serde_json::from_value(class.into()).ok()?;
        position.iter().all(|axis| axis.abs() <= FURTHEST_GOAL).then_some(Command::Report(class, position))
    };
    read().ok_or_else(|| "a report must be a class, x and y, such as `person 12.5 -40`".into())
}

fn pedals(joy: &Joy) -> Result<Command, String> {
    let [throttle, brake, steer] = joy.axes[..] else {
        return Err("`axes` must be [throttle, brake, steer]".into());
    };
    let [throttle, brake, steer] = finite([throttle, brake, steer].map(f64::from))?;
    let gear = match joy.buttons[..] {
        [] | [1] => Gear::Drive,
        [0] => Gear::Neutral,
        [-1] => Gear::Reverse,
        _ => {
            return Err("`buttons` must be empty, or [1] to drive, [0] for neutral or [-1] to reverse".into());
        }
    };
    Ok(Command::Pedals(Controls { throttle, brake, steer, gear }))
}

fn finite<const N: usize>(numbers: [f64; N]) -> Result<[f64; N], String> {
    if numbers.iter().all(|number| number.is_finite()) {
        Ok(numbers)
    } else {
        Err("it holds NaN or infinity".into())
    }
}
