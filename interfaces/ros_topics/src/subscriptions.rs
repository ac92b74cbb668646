//! Which topics the simulator listens on.

use messages::MessageSchema;
use messages::ackermann_msgs::{AckermannDrive, AckermannDriveStamped};
use messages::geometry_msgs::{PoseStamped, PoseWithCovarianceStamped, Twist, TwistStamped};
use messages::nav_msgs::{Odometry, Path};
use messages::sensor_msgs::{JointState, Joy};
use messages::std_msgs::{self, Header};
use messages::vision_msgs::Detection3DArray;
use scenario::{DriverKind, GoalDelivery, Scenario, StackPrivilege, UnitMode};

use super::measurements;

/// What a topic is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TopicPurpose {
    /// To say how the vehicle is to move.
    Drive,
    /// To name objects.
    Report,
    /// To say that a signal was heard.
    Acknowledge,
    /// To let a lock-step go on.
    StepDone,
    /// To put the vehicle elsewhere.
    Teleport,
    /// For the answers of an external actuator.
    Actuator,
    /// For those of an external localisation.
    Localisation,
    /// To say where the stack believes the vehicle to be.
    PoseEstimate,
    /// For those of the external sensor with this index.
    Sensor(usize),
    /// To move the external actor with this index.
    Actor(usize),
}

/// Each topic of a vehicle's: its name, what it is for and its types.
pub(super) fn topics_of(
    scenario: &Scenario,
    vehicle: usize,
    is_driven: bool,
) -> Vec<(String, TopicPurpose, Vec<MessageSchema>)> {
    let (plan, ros) = (&scenario.vehicles[vehicle], &scenario.ros);
    let [text, pose, joy] = [
        MessageSchema::of::<std_msgs::String>(),
        MessageSchema::of::<PoseStamped>(),
        MessageSchema::of::<Joy>(),
    ];
    // The stack's own controllers listen on the topics of other commands.
    let is_commanded = is_driven && !plan.uses_ros2_control;
    let takes_paths = is_commanded && plan.localisation != UnitMode::Disabled;
    let takes_part = is_driven || scenario.is_connected(vehicle) || vehicle == 0 && scenario.is_under_test(0);
    let offered = [
        (
            is_commanded,
            "cmd_vel",
            TopicPurpose::Drive,
            vec![MessageSchema::of::<Twist>(), MessageSchema::of::<TwistStamped>()],
        ),
        (
            is_commanded && plan.start.tyre_size().is_some(),
            "cmd_ackermann",
            TopicPurpose::Drive,
            vec![MessageSchema::of::<AckermannDriveStamped>(), MessageSchema::of::<AckermannDrive>()],
        ),
        (is_commanded, "cmd_pedals", TopicPurpose::Drive, vec![joy]),
        (
            is_driven && plan.description.is_some(),
            "joint_commands",
            TopicPurpose::Drive,
            vec![MessageSchema::of::<JointState>()],
        ),
        (takes_paths, "cmd_path", TopicPurpose::Drive, vec![MessageSchema::of::<Path>()]),
        // A stack that is handed goals listens on this topic itself.
        (takes_paths && ros.goals == GoalDelivery::None, "goal_pose", TopicPurpose::Drive, vec![pose]),
        (
            is_driven && !scenario.actors.is_empty(),
            "report",
            TopicPurpose::Report,
            vec![text, MessageSchema::of::<Detection3DArray>()],
        ),
        (
            is_driven && !scenario.script.signals.is_empty(),
            "acknowledge",
            TopicPurpose::Acknowledge,
            vec![text],
        ),
        (
            takes_part && ros.lock_step.is_some(),
            "step_done",
            TopicPurpose::StepDone,
            vec![MessageSchema::of::<Header>()],
        ),
        (ros.grants(StackPrivilege::Truth), "set_pose", TopicPurpose::Teleport, vec![pose]),
        (plan.actuator == UnitMode::External, "actuator/position", TopicPurpose::Actuator, vec![joy]),
        (
            plan.localisation == UnitMode::External,
            "localisation",
            TopicPurpose::Localisation,
            vec![MessageSchema::of::<Odometry>()],
        ),
        (
            takes_part,
            "pose_estimate",
            TopicPurpose::PoseEstimate,
            vec![MessageSchema::of::<Odometry>(), MessageSchema::of::<PoseWithCovarianceStamped>(), pose],
        ),
    ];
    let offered = offered
        .into_iter()
        .filter_map(|(is_offered, topic, purpose, types)| is_offered.then(|| (topic.into(), purpose, types)));
    let heeded = plan.sensors.iter().enumerate().filter(|(_, mounted)| {
        mounted.is_external
            && sim_node::is_used_by_driver(mounted.sensor.kind)
            && scenario.is_driven_by(vehicle, DriverKind::Waypoint)
    });
    let answered = heeded.map(|(index, mounted)| {
        let output = &mounted.sensor.outputs[0];
        (
            format!("{}{}", mounted.name, output.topic),
            TopicPurpose::Sensor(index),
            vec![measurements::schema(output.kind)],
        )
    });
    offered.chain(answered).collect()
}
