//! A stack learns its true state only in ways that the report lists under `aids`.

use messages::geometry_msgs::PoseStamped;
use messages::nav_msgs::Odometry;
use messages::tf2_msgs::TFMessage;
use messages::vision_msgs::{Detection3D, Detection3DArray, ObjectHypothesisWithPose};
use messages::{Message, decode, encode};
use record::Event;
use sim_node::Simulation;

use super::tests::Told;
use super::*;
use crate::tests::scenario;

const DRIFTING: &str = "vehicles.ugv.sensors=[odometry: {drift: {position: 1 m, heading: 1 deg}}]";

#[test]
fn the_transform_of_odometry_is_no_fresher_and_no_more_frequent_than_its_messages() {
    for odometry in ["latency: 300 ms", "dropout: 70 %", "rate: 2 Hz, drift: {position: 1 m}"] {
        let told = Told::until(3.0, &[&format!("vehicles.ugv.sensors=[odometry: {{{odometry}}}]")]);
        let messages = told.all::<Odometry>("/ugv/odom").into_iter().map(|it| it.header.stamp);
        let edges = told.all::<TFMessage>("/tf").into_iter().flat_map(|it| it.transforms);
        assert_eq!(edges.map(|it| it.header.stamp).collect::<Vec<_>>(), messages.collect::<Vec<_>>());
    }
}

#[test]
fn each_exact_part_of_a_vehicles_own_state_is_an_aid() {
    let noisy_imu =
        "imu: {noise: {acceleration: 0.02, angular_velocity: 0.1 deg/s}, bias: {orientation: 1 deg}}";
    for (sensors, aids) in [
        ("odometry: {drift: {position: 1 m}}", &["ideal_height_and_tilt", "ideal_heading"][..]),
        ("imu: {noise: {acceleration: 0.02, angular_velocity: 0.1 deg/s}}", &["ideal_imu"]),
        (noisy_imu, &[]),
        ("gnss: {noise: {horizontal: 1 m}}", &["ideal_height", "open_sky_gnss"]),
        ("gnss: {noise: {horizontal: 1 m, vertical: 2 m}}", &["open_sky_gnss"]),
        ("gnss: {receiver: rtk}", &[]),
        ("obstacle_scan: {exclude: [grass]}", &["ground_removed_scan", "filtered_lidar"]),
    ] {
        assert_eq!(scenario(&[&format!("vehicles.ugv.sensors=[{sensors}]")]).manifest().aids, aids);
    }
}

#[test]
fn the_goal_that_halts_a_vehicle_does_not_tell_where_it_is() {
    let scenario =
        scenario(&[DRIFTING, "ros.goals=goal_pose", "events=[{when: {time: 1}, do: [wait: ugv]}]"]);
    let (mut interface, mut run) = (RosInterface::new(&scenario).unwrap(), Simulation::new(scenario.clone()));
    let mut frames = Vec::new();
    while run.tick().seconds() < 1.5 {
        for goal in interface.goals.due(&run, &interface.outputs.header(run.tick()), true) {
            let OutgoingGoal::Message(message) = goal else { panic!() };
            frames.push(decode::<PoseStamped>(&message.bytes).unwrap().header.frame_id);
        }
        run.step();
    }
    assert_eq!(frames, ["map", "ugv/base_link"]);
}

#[test]
fn a_report_that_is_put_on_the_map_by_the_true_pose_is_an_aid() {
    let scenario = scenario(&[DRIFTING, "actors={hiker: {model: person, at: [30, 9]}}"]);
    for (frame, is_aid) in [("map", false), ("ugv/odom", true), ("ugv/base_link", true)] {
        let (mut interface, mut run) =
            (RosInterface::new(&scenario).unwrap(), Simulation::new(scenario.clone()));
        let mut result = ObjectHypothesisWithPose::default();
        result.hypothesis.class_id = "person".into();
        let detections = vec![Detection3D { results: vec![result], ..Default::default() }];
        let found = Detection3DArray { header: messages::std_msgs::Header::new(0, frame), detections };
        let input = interface.inputs.iter_mut().find(|input| input.purpose == TopicPurpose::Report).unwrap();
        let heard =
            input.read(Detection3DArray::TYPE, &encode(&found), &run, &PoseHistory::default()).unwrap();
        heard.commands.into_iter().for_each(|command| run.command(0, command));
        run.step();
        assert_eq!(run.events().contains(&Event::Aid { name: "true_pose_for_reports".into() }), is_aid);
    }
}
