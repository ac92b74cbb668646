//! Which topics the simulator listens on.

use messages::Schema;
use messages::ackermann_msgs::{AckermannDrive, AckermannDriveStamped};
use messages::geometry_msgs::{PoseStamped, Twist, TwistStamped};
use messages::nav_msgs::{Odometry, Path};
use messages::sensor_msgs::Joy;
use messages::std_msgs::{self, Header};
use messages::vision_msgs::Detection3DArray;
use scenario::{Driver, Grant, Handover, Mission, Mode};

use super::measurements;

/// What a topic is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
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
    /// For those of the external sensor with this index.
    Sensor(usize),
    /// To move the external actor with this index.
    Actor(usize),
}

/// Each topic of a vehicle's: its name, what it is for and its types.
pub(super) fn topics_of(
    mission: &Mission,
    vehicle: usize,
    is_driven: bool,
) -> Vec<(String, Purpose, Vec<Schema>)> {
    let (plan, ros) = (&mission.vehicles[vehicle], &mission.ros);
    let [text, pose, joy] =
        [Schema::of::<std_msgs::String>(), Schema::of::<PoseStamped>(), Schema::of::<Joy>()];
    let takes_paths = is_driven && plan.localisation != Mode::Disabled;
    let takes_part = is_driven || mission.is_connected(vehicle) || vehicle == 0 && mission.is_under_test(0);
    let offered = [
        (is_driven, "cmd_vel", Purpose::Drive, vec![Schema::of::<Twist>(), Schema::of::<TwistStamped>()]),
        (
            is_driven && plan.start.tyre_size().is_some(),
            "cmd_ackermann",
            Purpose::Drive,
            vec![Schema::of::<AckermannDriveStamped>(), Schema::of::<AckermannDrive>()],
        ),
        (is_driven, "cmd_pedals", Purpose::Drive, vec![joy]),
        (takes_paths, "cmd_path", Purpose::Drive, vec![Schema::of::<Path>()]),
        // A stack that is handed goals listens on this topic itself.
        (takes_paths && ros.goals == Handover::None, "goal_pose", Purpose::Drive, vec![pose]),
        (
            is_driven && !mission.actors.is_empty(),
            "report",
            Purpose::Report,
            vec![text, Schema::of::<Detection3DArray>()],
        ),
        (is_driven && !mission.script.signals.is_empty(), "acknowledge", Purpose::Acknowledge, vec![text]),
        (takes_part && ros.lock_step.is_some(), "step_done", Purpose::StepDone, vec![Schema::of::<Header>()]),
        (ros.grants(Grant::Truth), "set_pose", Purpose::Teleport, vec![pose]),
        (plan.actuator == Mode::External, "actuator/position", Purpose::Actuator, vec![joy]),
        (
            plan.localisation == Mode::External,
            "localisation",
            Purpose::Localisation,
            vec![Schema::of::<Odometry>()],
        ),
    ];
    let offered = offered
        .into_iter()
        .filter_map(|(is_offered, topic, purpose, types)| is_offered.then(|| (topic.into(), purpose, types)));
    let heeded = plan.sensors.iter().enumerate().filter(|(_, mounted)| {
        mounted.is_external
            && sim_node::is_used_by_driver(mounted.sensor.kind)
            && mission.is_driven_by(vehicle, Driver::Waypoint)
    });
    let answered = heeded.map(|(index, mounted)| {
        let output = &mounted.sensor.outputs[0];
        (
            format!("{}{}", mounted.name, output.topic),
            Purpose::Sensor(index),
            vec![measurements::schema(output.kind)],
        )
    });
    offered.chain(answered).collect()
}
