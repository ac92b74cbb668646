//! How the stack under test is connected, and what it is granted.

use config::Located;
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use world::Tick;

/// Names, frames and habits that a well-known stack expects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum RosPreset {
    /// Navigation 2.
    Nav2,
    /// LiDAR-inertial odometry, such as LIO-SAM or FAST-LIO.
    Lio,
}

/// Something that a stack has only if the mission says so.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum StackPrivilege {
    /// Its leader's true pose and speed.
    LeaderPose,
    /// An occupancy map of the scenery.
    Map,
    /// The topics of the vehicles that the built-in driver drives.
    AllVehicles,
    /// To begin the run again.
    Reset,
    /// To read true state and to teleport. The run is void.
    Truth,
}

/// How a stack is handed its way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum GoalDelivery {
    /// The next few waypoints, as a goal of Nav2's action of that name.
    NavigateThroughPoses,
    /// The waypoint that is due, likewise.
    NavigateToPose,
    /// The line of the route, to Nav2's controller.
    FollowPath,
    /// The waypoint that is due, on the topic of that name.
    GoalPose,
    /// It is only published.
    None,
}

impl GoalDelivery {
    /// Whether it is by one of Nav2's actions.
    pub fn is_action(self) -> bool {
        !matches!(self, Self::GoalPose | Self::None)
    }
}

/// How one topic is published, where that is not as usual.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct QosSpec {
    /// Whether a message that is lost is sent again.
    pub reliability: Option<Reliability>,
    /// How many messages are kept for a slow subscriber.
    pub depth: Option<u16>,
    /// Whether they are kept for one that comes later.
    pub latched: Option<bool>,
}

/// As in DDS.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Reliability {
    Reliable,
    BestEffort,
}

/// The `ros` block, with its preset and defaults filled in.
#[derive(Clone, Debug)]
pub struct RosSettings {
    /// It also decides the usual names.
    pub preset: Option<RosPreset>,
    /// From a topic's usual name to the one to use, such as `/ugv/cmd_vel: /cmd_vel`.
    pub topics: IndexMap<String, Located<String>>,
    /// The same for frames.
    pub frames: IndexMap<String, Located<String>>,
    /// By a topic's usual name, or by the one that it has.
    pub qos: IndexMap<String, Located<QosSpec>>,
    /// Whether the simulator publishes this edge of the tree of frames.
    pub map_to_odom: bool,
    /// Likewise.
    pub odom_to_base: bool,
    /// Likewise, for all below the base.
    pub sensor_frames: bool,
    /// Whether odometry is of `base_footprint`, with `base_link` below it.
    pub base_footprint: bool,
    /// Whether all is told as if the ground were level, at a height of zero.
    pub is_planar: bool,
    /// Whether the stack's own controllers drive the joints; by default, if the URDF names topic-based hardware.
    pub ros2_control: Option<Located<bool>>,
    /// How goals are handed over.
    pub goals: GoalDelivery,
    /// What the stack has beyond its sensors and its task.
    pub grants: Vec<StackPrivilege>,
    /// Of the occupancy map, in metres.
    pub map_resolution: f64,
    /// How often the simulator waits for the stack, if it does.
    pub lock_step: Option<Tick>,
    /// How long a stack may be away or leave a step unanswered, in seconds of wall-clock time.
    pub patience: f64,
    /// The stack's own topics that go into the record, beside the usual ones.
    pub record: Vec<Located<String>>,
    /// The bytes that all of those may take.
    pub record_limit: f64,
}

impl RosSettings {
    /// The period of odometry and of `/tf`. A lock-step is a multiple of it, so that they bear each step's stamp.
    pub const STEP: Tick = Tick(Tick::PER_SECOND / 50);

    /// Whether the stack is taken to be Nav2.
    pub fn is_nav2(&self) -> bool {
        self.preset == Some(RosPreset::Nav2) || self.goals.is_action()
    }

    /// Whether the stack has this.
    pub fn grants(&self, grant: StackPrivilege) -> bool {
        self.grants.contains(&grant)
    }
}
