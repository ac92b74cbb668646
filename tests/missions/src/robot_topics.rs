//! What a stack is told of a robot from a URDF, and how it drives the robot's joints.

use approx::{assert_abs_diff_eq, assert_relative_eq};
use messages::nav_msgs::Odometry;
use messages::sensor_msgs::{JointState, LaserScan};
use messages::tf2_msgs::TFMessage;
use messages::{Message, decode, encode};
use ros_topics::RosInterface;
use sim_node::Simulation;

use crate::level;
use crate::urdf_text::Urdf;

const HARDWARE: &str = r#"<ros2_control name="base" type="system">
    <hardware><plugin>topic_based_ros2_control/TopicBasedSystem</plugin><param name="joint_states_topic">/states</param></hardware>
    <joint name="steer_left"><command_interface name="position"/></joint>
    <joint name="rear_left"><command_interface name="velocity"/></joint>
    <joint name="steer_right"><command_interface name="position"/></joint>
    <joint name="rear_right"><command_interface name="velocity"/></joint>
  </ros2_control>"#;

fn with_laser(urdf: Urdf) -> Urdf {
    urdf.link("laser", 0.0, [0.0; 3], "").joint("fixed", "base_link", "laser", [0.2, 0.0, 0.3], "").with(
        r#"<gazebo reference="laser"><sensor name="front" type="ray"><update_rate>25</update_rate>
        <ray><scan><horizontal><samples>181</samples><min_angle>-1.5</min_angle><max_angle>1.5</max_angle></horizontal></scan>
        <range><min>0.2</min><max>12</max></range></ray>
        <plugin name="out" filename="laser.so"><ros><remapping>~/out:=base_scan</remapping></ros></plugin></sensor></gazebo>"#,
    )
}

struct Conversation {
    run: Simulation,
    published: Vec<(String, Vec<u8>)>,
    subscribed: Vec<String>,
}

impl Conversation {
    /// Any command is sent once, at the start.
    fn of(urdf: &Urdf, seconds: f64, command: Option<(&str, JointState)>) -> Self {
        let model = format!("vehicles.ugv.model={}", urdf.path());
        let scenario = level(&[
            &model,
            "vehicles.ugv.driver=ros",
            "vehicles.ugv.sensors=[odometry]",
            "vehicles.ugv.speed=1",
        ]);
        let (mut interface, mut run) =
            (RosInterface::new(&scenario).unwrap(), Simulation::new(scenario.clone()));
        if let Some((topic, message)) = command {
            let input = interface.inputs.iter_mut().find(|input| input.topic == topic).unwrap();
            let heard = input.read(JointState::TYPE, &encode(&message), &run, &interface.history).unwrap();
            heard.commands.into_iter().for_each(|command| run.command(0, command));
        }
        let mut messages = interface.outputs.at_start(run.tick(), &run);
        while run.tick().seconds() < seconds {
            messages.extend(interface.outputs.of_step(run.tick(), &run));
            run.step();
        }
        let published =
            messages.into_iter().map(|it| (interface.topics[it.topic].name.clone(), it.bytes)).collect();
        Self {
            run,
            published,
            subscribed: interface.inputs.iter().map(|input| input.topic.clone()).collect(),
        }
    }

    fn all<M: Message>(&self, topic: &str) -> Vec<M> {
        self.published.iter().filter(|(name, _)| name == topic).map(|(_, cdr)| decode(cdr).unwrap()).collect()
    }

    fn fixed_edges(&self) -> Vec<String> {
        let edges = self.all::<TFMessage>("/tf_static").pop().unwrap().transforms;
        edges.iter().map(|edge| format!("{} {}", edge.header.frame_id, edge.child_frame_id)).collect()
    }
}

fn joints(names: &[&str], position: &[f64], velocity: &[f64]) -> JointState {
    let name = names.iter().map(ToString::to_string).collect();
    JointState { name, position: position.into(), velocity: velocity.into(), ..JointState::default() }
}

#[test]
fn frames_and_topics_are_those_of_the_urdf() {
    let told = Conversation::of(&with_laser(Urdf::skid_steered()), 1.0, None);
    assert_eq!(told.fixed_edges(), ["map odom", "base_link laser"]);
    let scans = told.all::<LaserScan>("/base_scan");
    let scan = &scans[0];
    assert!((24..=25).contains(&scans.len()));
    assert_eq!(
        (scan.header.frame_id.as_str(), scan.ranges.len(), scan.angle_min, scan.range_max),
        ("laser", 181, -1.5, 12.0)
    );
    let odometry: Odometry = told.all("/ugv/odom").pop().unwrap();
    assert_eq!(odometry.child_frame_id, "base_link");
    assert_abs_diff_eq!(odometry.pose.pose.position.z - told.run.motion(0).point().z, 0.147, epsilon = 1e-3);
    assert_eq!(
        told.all::<JointState>("/joint_states")[0].name,
        ["front_left", "front_right", "rear_left", "rear_right"]
    );
}

#[test]
fn a_wheel_whose_axis_is_reversed_is_commanded_and_reported_along_that_axis() {
    let urdf = Urdf::skid_steered()
        .replaced(r#"-0.25 -0.05"/><axis xyz="0 1 0"/>"#, r#"-0.25 -0.05"/><axis xyz="0 -1 0"/>"#);
    let command = joints(&["rear_left", "rear_right"], &[], &[5.0, -5.0]);
    let told = Conversation::of(&urdf, 2.0, Some(("/ugv/joint_commands", command)));
    let states = told.all::<JointState>("/joint_states");
    assert_abs_diff_eq!(&states[22].velocity[..], &[5.0, -5.0, 5.0, -5.0][..], epsilon = 0.01);
    // The command has expired after half a second.
    assert!((0.2..0.3).contains(&told.run.motion(0).point().x) && told.run.motion(0).is_at_rest());
}

#[test]
fn a_packed_command_of_ros2_control_holds_and_the_frames_are_left_to_the_stack() {
    let [left, right] = [1.75_f64, 2.25];
    let angles = [left, right].map(|radius| libm::atan(0.4 / radius));
    let command = joints(
        &["steer_left", "rear_left", "steer_right", "rear_right"],
        &angles,
        &[3.0 * left, 3.0 * right],
    );
    let told = Conversation::of(
        &with_laser(Urdf::steered()).with(HARDWARE),
        3.0,
        Some(("/robot_joint_commands", command)),
    );
    assert_relative_eq!(told.run.motion(0).angular_velocity.z, 0.3, max_relative = 0.04);
    let state: JointState = told.all("/states").pop().unwrap();
    let index = |name| state.name.iter().position(|own| own == name).unwrap();
    assert_abs_diff_eq!(
        &["steer_left", "steer_right"].map(|it| state.position[index(it)])[..],
        &angles[..],
        epsilon = 1e-3
    );
    assert_abs_diff_eq!(
        &["rear_left", "rear_right"].map(|it| state.velocity[index(it)])[..],
        &[5.25, 6.75][..],
        epsilon = 0.01
    );
    assert_eq!(told.fixed_edges(), ["map odom"]);
    assert!(
        told.all::<JointState>("/joint_states").is_empty()
            && !told.subscribed.iter().any(|it| it.contains("cmd_vel"))
    );
}
