use approx::assert_abs_diff_eq;
use messages::ackermann_msgs::AckermannDrive;
use messages::geometry_msgs::{self, PoseStamped};
use messages::nav_msgs::{OccupancyGrid, Odometry};
use messages::nav2_msgs::SpeedLimit;
use messages::sensor_msgs::Joy;
use messages::std_msgs::{self, Header};
use messages::tf2_msgs::TFMessage;
use messages::vision_msgs::{Detection3D, Detection3DArray, ObjectHypothesisWithPose};
use messages::{Message, decode, encode};
use nalgebra::Isometry3;
use proptest::prelude::*;
use sim_node::{Command, Simulation};
use world::Tick;
use world::objects::ObjectClass;

use super::*;

/// A vehicle that takes commands, with 400 m of level route ahead of it to the east.
pub(crate) fn scenario(settings: &[&str]) -> std::sync::Arc<Scenario> {
    let own = [
        "site.generate={size: [900, 200]}",
        "vehicles.ugv.route=[{x: 0, y: 0}, {x: 400, y: 0}]",
        "vehicles.ugv.driver=ros",
        "vehicles.ugv.sensors=[odometry]",
    ];
    let settings: Vec<String> = own.iter().chain(settings).map(ToString::to_string).collect();
    missions::load("first_drive".as_ref(), &settings).unwrap().into()
}

/// Every message of a run so far, with the name of its topic.
pub(super) struct Told(Vec<(String, Vec<u8>)>);

impl Told {
    pub fn until(seconds: f64, settings: &[&str]) -> Self {
        let scenario = scenario(settings);
        let (mut interface, mut run) =
            (RosInterface::new(&scenario).unwrap(), Simulation::new(scenario.clone()));
        let mut messages = interface.outputs.at_start(Tick(0), &run);
        while run.tick().seconds() < seconds {
            messages.extend(interface.outputs.of_step(run.tick(), &run));
            run.step();
        }
        Self(messages.into_iter().map(|it| (interface.topics[it.topic].name.clone(), it.bytes)).collect())
    }

    pub fn all<M: Message>(&self, topic: &str) -> Vec<M> {
        self.0.iter().filter(|(name, _)| name == topic).map(|(_, cdr)| decode(cdr).unwrap()).collect()
    }

    fn last<M: Message>(&self, topic: &str) -> M {
        self.all(topic).pop().unwrap_or_else(|| panic!("nothing on {topic}"))
    }

    fn edges(&self) -> Vec<String> {
        let messages = [self.all::<TFMessage>("/tf_static").pop(), self.all("/tf").pop()];
        let edges = messages.into_iter().flatten().flat_map(|message| message.transforms);
        edges.map(|edge| format!("{} {}", edge.header.frame_id, edge.child_frame_id)).collect()
    }
}

#[test]
fn topics_and_frames_can_be_renamed_but_not_confused() {
    let renamed = scenario(&["ros={topics: {/ugv/cmd_vel: /cmd_vel}}"]);
    assert_eq!(RosInterface::new(&renamed).unwrap().inputs[0].topic, "/cmd_vel");
    let on_another_bench =
        scenario(&["ros={topics: {/ugv/cmd_vel: /cmd_vel}}", "vehicles.ugv.driver=waypoint"]);
    let inputs = RosInterface::new(&on_another_bench).unwrap().inputs;
    assert!(inputs.iter().map(|input| &input.topic).eq(["/ugv/pose_estimate"]));
    for (renames, said) in [
        ("ros={topics: {/ugv/cmd_val: /cmd_vel}}", "did you mean `/ugv/cmd_vel`?"),
        ("ros={topics: {/ugv/odom: odom}}", "`odom` cannot name a topic"),
        ("ros={frames: {ugv/odom: map}}", "two frames would be named `map`"),
        ("ros={qos: {/ugv/odometry: {depth: 1}}}", "publishes no topic `/ugv/odometry`"),
    ] {
        assert!(
            RosInterface::new(&scenario(&[renames])).err().unwrap().to_string().contains(said),
            "{renames}"
        );
    }
}

#[test]
fn each_preset_has_the_names_and_the_tree_that_its_stack_expects() {
    let hilly = "site.generate={size: [900, 200], relief: 30, hill_size: 100}";
    let nav2 = Told::until(0.1, &[hilly, "ros={preset: nav2, grant: []}"]);
    assert_eq!(
        nav2.edges(),
        ["map odom", "base_footprint base_link", "base_link scan", "odom base_footprint"]
    );
    let Odometry { child_frame_id, pose, .. } = nav2.last("/odom");
    assert_eq!(
        (child_frame_id.as_str(), pose.pose.position.z, pose.pose.orientation.x),
        ("base_footprint", 0.0, 0.0)
    );
    assert!(nav2.last::<TFMessage>("/tf_static").transforms[2].transform.translation.z < 0.8);
    assert_eq!(nav2.last::<PoseStamped>("/goal").pose.position.z, 0.0);

    let lio = Told::until(0.15, &["ros=lio"]);
    assert_eq!(lio.edges(), ["base_link lidar", "base_link imu"]);
    assert!(["/points", "/imu/data"].iter().all(|topic| lio.0.iter().any(|(name, _)| name == topic)));
    assert_eq!(Told::until(0.1, &["ros.tf.map_to_odom=false"]).edges(), ["ugv/odom ugv/base_link"]);
}

#[test]
fn a_leader_is_hidden_unless_the_mission_grants_it() {
    let convoy = [
        "vehicles.lead={model: fed_alpha, driver: waypoint, speed: 5, sensors: [odometry], route: [[20, 0], [90, 0]]}",
        "events=[{when: {time: 0}, do: [formation: {shape: column, leader: lead, followers: [ugv], spacing: 18}]}]",
    ];
    let hidden = Told::until(0.1, &convoy);
    assert!(hidden.0.iter().all(|(topic, _)| !topic.contains("lead") && !topic.contains("formation_pose")));
    assert!(hidden.edges().iter().all(|edge| !edge.contains("lead")));
    let slot: PoseStamped = hidden.last("/ugv/formation_slot");
    assert_eq!((slot.header.frame_id.as_str(), slot.pose.position.x), ("lead/base_link", -18.0));
    assert_eq!(scenario(&convoy).manifest().aids, ["ideal_odometry"]);

    let granted = [&convoy[..], &["ros.grant=[leader_pose]"]].concat();
    assert_abs_diff_eq!(
        Told::until(0.1, &granted).last::<Odometry>("/ugv/leader/odom").pose.pose.position.x,
        20.0,
        epsilon = 0.1
    );
    assert_eq!(scenario(&granted).manifest().aids, ["ideal_odometry", "leader_pose"]);
}

#[test]
fn only_the_places_and_zones_that_are_scored_are_told() {
    let told = Told::until(
        0.0,
        &[
            "places={bay: [30, 5], cache: [60, 9]}",
            "zones={yard: {rectangle: [[0, 0], [9, 9]]}, ambush: {rectangle: [[20, 0], [29, 9]]}}",
            "criteria=[{metric: parked, place: bay, heading: 90 deg}, {metric: entered, zone: yard}]",
        ],
    );
    let [places, zones] =
        ["places", "zones"].map(|it| told.last::<std_msgs::String>(&format!("/mission/{it}")).data);
    let mut places: serde_json::Value = serde_json::from_str(&places).unwrap();
    let position: [f64; 2] = serde_json::from_value(places["bay"]["position"].take()).unwrap();
    assert_abs_diff_eq!(position[..], [30.0, 5.0], epsilon = 1e-6);
    assert_eq!(places.to_string(), r#"{"bay":{"position":null,"within":1.0,"yaw":0.0}}"#);
    assert!(zones.contains("yard") && !zones.contains("ambush"));
}

#[test]
fn a_place_to_circle_and_a_zone_to_land_on_are_told() {
    let told = Told::until(
        0.0,
        &[
            "places={mast: [30, 5]}",
            "zones={pad: {rectangle: [[0, 0], [9, 9]]}}",
            "vehicles.ugv={model: quadrotor, driver: ros, altitude: 9 m, speed: 2, route: [[0, 0], [50, 0]]}",
            "criteria=[{metric: circled, place: mast}, {metric: landed, zone: pad}]",
        ],
    );
    for (topic, name) in [("/mission/places", "mast"), ("/mission/zones", "pad")] {
        assert!(told.last::<std_msgs::String>(topic).data.contains(name), "{name}");
    }
}

#[test]
fn a_fault_in_odometry_is_in_its_transform_too() {
    let error =
        "events=[{when: {time: 0.1}, do: [fault: {vehicle: ugv, in: odom, bias: {y: 3 m}, delay: 45 ms}]}]";
    let told = Told::until(0.5, &[error]);
    let (odometry, edge) = (told.last::<Odometry>("/ugv/odom"), &told.last::<TFMessage>("/tf").transforms[0]);
    assert_eq!(edge.header, odometry.header);
    assert_abs_diff_eq!(edge.transform.translation.y, 3.0, epsilon = 0.01);
}

/// The centres of a map's occupied cells.
fn occupied(OccupancyGrid { info, data, .. }: &OccupancyGrid) -> Vec<[f64; 2]> {
    let cells = data.iter().enumerate().filter(|(_, cell)| **cell == 100).map(|(cell, _)| {
        let [x, y] = [cell % info.width as usize, cell / info.width as usize]
            .map(|it| (it as f64 + 0.5) * f64::from(info.resolution));
        [info.origin.position.x + x, info.origin.position.y + y]
    });
    cells.collect()
}

#[test]
fn the_map_has_the_scenery_and_not_the_actors() {
    let told = Told::until(
        0.0,
        &[
            "site={origin: {lat: 35, lon: -79}, generate: {size: [100, 60]}, layers: [objects: {model: container, from: {points: [[20, 10]]}}]}",
            "vehicles.ugv.route=[[0, 0], [40, 0]]",
            "actors={drum: {model: barrel, at: [20, -10]}}",
            "ros.grant=[map]",
        ],
    );
    let distances: Vec<f64> =
        occupied(&told.last("/map")).iter().map(|[x, y]| libm::hypot(x - 20.0, y - 10.0)).collect();
    assert!(distances.len() > 50 && distances.iter().all(|distance| *distance < 3.6), "{distances:?}");
}

#[test]
fn every_no_go_zone_reaches_nav2_with_or_without_the_map() {
    for (grants, topic, has_scenery) in [("[map]", "/map", true), ("[]", "/mission/no_go_map", false)] {
        let told = Told::until(
            0.3,
            &[
                "site={origin: {lat: 35, lon: -79}, generate: {size: [100, 60]}, layers: [\
                 objects: {model: container, from: {points: [[20, -20]]}}, \
                 no_go: {from: {rectangle: [[10.01, 5], [10.05, 15]]}}]}",
                "vehicles.ugv.route=[[0, 0], [40, 0]]",
                "zones={lawn: {rectangle: [[20, 5], [24, 15]]}}",
                "criteria=[{metric: no_go_entries, zone: lawn, at_most: 0}]",
                "events=[{when: {time: 0.1}, do: [layer: {no_go: {from: {rectangle: [[30, 5], [34, 15]]}}}]}]",
                &format!("ros={{preset: nav2, grant: {grants}}}"),
            ],
        );
        let has = |map: &OccupancyGrid| {
            let cells = occupied(map);
            let near = |[x, y]: [f64; 2], within: f64| {
                cells.iter().any(|it| libm::hypot(it[0] - x, it[1] - y) < within)
            };
            [
                near([10.0, 10.0], 0.3),
                near([22.0, 10.0], 0.3),
                near([32.0, 10.0], 0.3),
                near([20.0, -20.0], 4.0),
            ]
        };
        let maps: Vec<_> = told.all::<OccupancyGrid>(topic).iter().map(has).collect();
        assert_eq!(maps, [[true, true, false, has_scenery], [true, true, true, has_scenery]]);
    }
}

#[test]
fn a_vehicle_that_keeps_to_the_speed_limit_breaks_no_zone_and_is_not_held_back_by_one() {
    for (model, speed, limit) in [
        ("fed_alpha", 12.0, 2.0),
        ("fed_alpha", 12.0, 8.0),
        ("skid_robot", 1.8, 0.3),
        ("skid_robot", 1.5, 0.1),
    ] {
        let scenario = scenario(&[
            &format!(
                "vehicles.ugv={{model: {model}, driver: ros, speed: {speed}, route: [[0, 0], [400, 0]]}}"
            ),
            &format!(
                "site.layers=[speed_zone: {{from: {{rectangle: [[{0}, -9], [{0}.5, 9]]}}, limit: {limit}}}, \
                 speed_zone: {{from: {{rectangle: [[0, 2], [400, 9]]}}, limit: 0.1}}]",
                (12.0 * speed) as u32
            ),
            "ros.goals=navigate_to_pose",
            "time_limit=60 s",
        ]);
        let (mut interface, mut run) =
            (RosInterface::new(&scenario).unwrap(), Simulation::new(scenario.clone()));
        let (edge, mut told, mut fastest) = (f64::floor(12.0 * speed), 0.0, [0.0f64; 3]);
        while run.motion(0).position().x < edge + 2.0 {
            let messages = interface.outputs.of_step(run.tick(), &run);
            let limits = messages.iter().filter(|it| interface.topics[it.topic].name == "/ugv/speed_limit");
            told = limits.fold(told, |_, it| decode::<SpeedLimit>(&it.bytes).unwrap().speed_limit);
            run.command(0, Command::Twist(vehicles::Twist::level(told, 0.0)));
            run.step();
            let x = run.motion(0).position().x;
            let part = usize::from(x >= edge) + usize::from(x > edge + 0.5);
            fastest[part] = fastest[part].max(if part == 1 { run.motion(0).velocity.x } else { told });
        }
        assert_eq!([fastest[0], fastest[2]], [speed; 2]);
        assert!((fastest[1] / limit - 1.0).abs() < 0.05, "{model}: {fastest:?}");
    }
}

#[test]
fn the_limits_are_those_of_the_vehicles_file() {
    let told = Told::until(0.0, &["events=[{when: {time: 9}, do: [speed: {vehicles: ugv, to: 11 m/s}]}]"]);
    let limits: serde_json::Value =
        serde_json::from_str(&told.last::<std_msgs::String>("/ugv/limits").data).unwrap();
    assert_eq!(
        (&limits["footprint"][0], &limits["mission_speed"]),
        (&serde_json::json!([2.4, 1.144]), &11.0.into())
    );
    // A wheelbase of 3.302 m and a lock of 33.25 degrees, midway between the axles.
    assert_abs_diff_eq!(limits["turning_radius"].as_f64().unwrap(), 5.30, epsilon = 0.01);
}

fn commands<M: Message>(topic: &str, messages: &[M]) -> Result<Vec<Command>, String> {
    let scenario =
        scenario(&["vehicles.ugv.route=[[10, 0], [10, 50]]", "actors={drum: {model: barrel, at: [50, 0]}}"]);
    let (mut inputs, run) = (RosInterface::new(&scenario).unwrap().inputs, Simulation::new(scenario.clone()));
    let input = inputs.iter_mut().find(|input| input.topic == format!("/ugv/{topic}")).unwrap();
    let heard = messages
        .iter()
        .map(|message| Ok(input.read(M::TYPE, &encode(message), &run, &PoseHistory::default())?.commands));
    heard.collect::<Result<Vec<_>, String>>().map(|all| all.concat())
}

#[test]
fn messages_become_commands_or_are_refused() {
    let goal = |frame| {
        commands(
            "goal_pose",
            &[PoseStamped {
                header: Header::new(0, frame),
                pose: Isometry3::translation(5.0, 0.0, 0.0).into(),
            }],
        )
    };
    assert_eq!(goal("map"), Ok(vec![Command::Path(vec![[5.0, 0.0, 0.0]])]));
    let [Command::Path(ahead)] = &goal("ugv/base_link").unwrap()[..] else { panic!() };
    assert_abs_diff_eq!(ahead[0][..2], [10.0, 5.0], epsilon = 0.01);
    assert!(goal("earth").is_err());
    let spoilt =
        geometry_msgs::Twist { linear: nalgebra::Vector3::repeat(f64::NAN).into(), ..Default::default() };
    assert!(commands("cmd_vel", &[spoilt]).is_err());
    assert!(commands("cmd_pedals", &[Joy { axes: vec![1.0], ..Joy::default() }]).is_err());

    let drive = AckermannDrive { speed: 4.0, steering_angle: 0.25, ..Default::default() };
    let [Command::Twist(twist)] = commands("cmd_ackermann", &[drive]).unwrap()[..] else { panic!() };
    let wheelbase = scenario(&[]).vehicles[0].start.as_ground().unwrap().model().wheelbase();
    assert_abs_diff_eq!(libm::atan(wheelbase * twist.yaw_rate / twist.speed), 0.25, epsilon = 1e-6);
}

#[test]
fn wheels_turn_to_an_ackermann_angle_at_rest() {
    let [command] =
        &commands("cmd_ackermann", &[AckermannDrive { steering_angle: 0.25, ..Default::default() }]).unwrap()
            [..]
    else {
        panic!()
    };
    let steer_after = |command: &Command| {
        let scenario = scenario(&[]);
        let mut run = Simulation::new(scenario.clone());
        while run.tick().seconds() < 2.0 {
            run.command(0, command.clone());
            run.step();
        }
        (run.vehicle(0).as_ground().unwrap().steer(), run.motion(0).velocity.norm())
    };
    let moving = AckermannDrive { speed: 1.0, steering_angle: 0.25, ..Default::default() };
    let ((at_rest, speed), (in_motion, _)) =
        (steer_after(command), steer_after(&commands("cmd_ackermann", &[moving]).unwrap()[0]));
    assert!(
        at_rest > 0.2 && (at_rest - in_motion).abs() < 1e-6 && speed < 0.05,
        "{at_rest} {in_motion} {speed}"
    );
}

#[test]
fn a_goal_is_placed_by_the_pose_at_its_stamp() {
    let scenario = scenario(&["vehicles.ugv.sensors=[]", "time_limit=40 s"]);
    let (RosInterface { mut inputs, mut history, .. }, mut run) =
        (RosInterface::new(&scenario).unwrap(), Simulation::new(scenario.clone()));
    let mut track = Vec::new();
    while run.tick().seconds() < 35.0 {
        run.command(0, Command::Twist(vehicles::Twist::level(4.0, 0.2)));
        run.step();
        history.note(run.tick(), &run);
        track.push(run.motion(0).world_from_body);
    }
    let input = inputs.iter_mut().find(|input| input.topic == "/ugv/goal_pose").unwrap();
    let mut goal = |seconds: u64, frame| {
        let goal = PoseStamped {
            header: Header::new(seconds * 1_000_000_000, frame),
            pose: Isometry3::translation(5.0, 0.0, 0.0).into(),
        };
        input.read(PoseStamped::TYPE, &encode(&goal), &run, &history).map(|heard| heard.commands)
    };
    // No stamp, and one of another clock, mean the present.
    for (stamp, seconds) in [(6, 6), (34, 34), (0, 35), (1_700_000_000, 35)] {
        let ahead = track[(seconds * Tick::PER_SECOND) as usize - 1] * nalgebra::Point3::new(5.0, 0.0, 0.0);
        assert_eq!(goal(stamp, "ugv/base_link"), Ok(vec![Command::Path(vec![ahead.into()])]));
    }
    assert!(goal(4, "ugv/base_link").unwrap_err().contains("30 s behind"));
    assert!(goal(4, "map").is_ok() && goal(4, "ugv/odom").is_ok());
}

#[test]
fn a_tracked_detection_is_one_report() {
    let detection = |id: &str, class: &str| {
        let mut result = ObjectHypothesisWithPose::default();
        result.hypothesis.class_id = class.into();
        Detection3D { id: id.into(), results: vec![result], ..Default::default() }
    };
    let found = Detection3DArray {
        detections: vec![detection("7", "Person"), detection("8", "toaster")],
        ..Default::default()
    };
    assert_eq!(
        commands("report", &[found.clone(), found]),
        Ok(vec![Command::Report(ObjectClass::Person, [0.0; 2])])
    );
}

#[test]
fn a_damaged_answer_of_an_external_sensor_is_refused_or_harmless() {
    let scenario =
        scenario(&["vehicles.ugv.sensors=[lidar: {columns: 8}]", "vehicles.ugv.units.lidar=external"]);
    let run = Simulation::new(scenario.clone());
    let sound = measurements::encoded(&run.readings()[0].measurements[0], Header::default(), "");
    let sensor = &scenario.vehicles[0].sensors[0].sensor;
    assert!(
        matches!(sim_node::decode_measurement(sensor, &sound), Ok(sensors::Measurement::Returns(points)) if points.len() > 8)
    );
    let config =
        ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), cases: 2000, ..Default::default() };
    proptest!(config, |(at in 0..200usize, byte in prop_oneof![Just(0), any::<u8>()])| {
        let mut cdr = sound.clone();
        cdr[at] = byte;
        if let Ok(sensors::Measurement::Returns(points)) = sim_node::decode_measurement(sensor, &cdr) {
            prop_assert!(points.iter().all(|point| point.position.iter().chain([&point.time]).all(|it| it.is_finite())));
        }
    });
}
