//! One mission with its units simulated, external and disabled, and with faults in the flows between them.

use approx::assert_abs_diff_eq;
use messages::geometry_msgs;
use ros_topics::{RosInterface, TopicPurpose};
use scoring::Verdict;
use sensors::Measurement;

use super::*;

fn with_fault(fault: &str, settings: &[&str]) -> Arc<Scenario> {
    let event = format!("events=[{{when: {{time: 5 s}}, do: [fault: {{vehicle: ugv, {fault}}}]}}]");
    level(&[&[event.as_str()], settings].concat())
}

fn last_motion(run: &Trial) -> Motion {
    run.track(0).last().unwrap().1
}

/// What the odometry delivered: when, how old it was, and its speed.
fn odometry_with(fault: &str) -> Vec<(f64, f64, f64)> {
    let mut delivered = Vec::new();
    trial(
        &with_fault(&format!("in: odom, {fault}"), &["vehicles.ugv.sensors=[odometry]", "time_limit=24 s"]),
        |run| {
            for reading in run.readings() {
                let [Measurement::Odometry(odometry)] = &reading.measurements[..] else { panic!() };
                delivered.push((run.tick().seconds(), reading.age.seconds(), odometry.motion.velocity.x));
            }
        },
    );
    delivered.into_iter().filter(|(time, ..)| (10.0..20.0).contains(time)).collect()
}

#[test]
fn each_kind_of_fault_does_to_a_flow_what_it_says() {
    assert!(odometry_with("drop: 100 %").is_empty());
    assert!((320..380).contains(&odometry_with("drop: 30 %").len()));
    assert_eq!(odometry_with("drop: 100 %, for: 7 s")[0].0, 12.0);
    assert!(odometry_with("delay: 250 ms").iter().all(|(_, age, _)| *age == 0.25));
    assert!(
        odometry_with("freeze: true").windows(2).all(|pair| pair[0].2 == pair[1].2 && pair[0].0 < pair[1].0)
    );

    let errors: Vec<f64> =
        odometry_with("bias: {speed: -1 m/s}, noise: {speed: 0.5 m/s}").iter().map(|it| it.2 - 8.0).collect();
    let mean = errors.iter().sum::<f64>() / errors.len() as f64;
    let variance = errors.iter().map(|error| (error - mean).powi(2)).sum::<f64>() / errors.len() as f64;
    assert_abs_diff_eq!([mean, variance.sqrt()][..], [-1.0, 0.5], epsilon = 0.07);
}

#[test]
fn a_fault_in_any_unit_shows_in_how_the_vehicle_drives() {
    let misled = trial(&with_fault("in: localisation, bias: {y: 2 m}", &[]), |_| {});
    assert_abs_diff_eq!(last_motion(&misled).position().y, -2.0, epsilon = 0.1);
    let hurried = trial(&with_fault("in: driver, bias: {speed: 2 m/s}", &["time_limit=15 s"]), |_| {});
    assert_abs_diff_eq!(last_motion(&hurried).velocity.x, 10.0, epsilon = 0.2);
    for unit in ["localisation", "driver", "actuator"] {
        let cut_off = trial(&with_fault(&format!("in: {unit}, drop: 1"), &["time_limit=15 s"]), |_| {});
        assert!(last_motion(&cut_off).velocity.norm() < 0.01, "{unit}");
    }
    let bend = "vehicles.ugv.route=[[0, 0], [100, 0], [150, 60]]";
    let stuck = trial(&with_fault("in: actuator, stuck: steer", &[bend, "time_limit=25 s"]), |_| {});
    assert!(last_motion(&stuck).position().y.abs() < 5.0 && stuck.report.verdict == Verdict::Fail);
}

#[test]
fn a_delay_holds_back_a_stacks_commands() {
    let mission = with_fault("in: driver, delay: 2 s", &["vehicles.ugv.driver=ros", "time_limit=9 s"]);
    let run =
        trial(&mission, |run| run.command(0, twist(if run.tick().seconds() < 6.0 { 0.0 } else { 3.0 }, 0.0)));
    let set_off = run.track(0).find(|(_, motion)| motion.velocity.x > 0.1).unwrap().0;
    assert!((8.0..8.5).contains(&set_off), "{set_off}");
}

#[test]
fn the_answers_of_an_external_actuator_and_localisation_are_what_counts() {
    let mission = level(&[
        "vehicles.ugv.units={actuator: external, localisation: external}",
        "vehicles.ugv.sensors=[gnss]",
    ]);
    let run = trial(&mission, |run| {
        let mut believed = run.motion(0);
        believed.world_from_body.translation.y -= 1.5;
        let twist = geometry_msgs::Twist {
            linear: believed.velocity.into(),
            angular: believed.angular_velocity.into(),
        };
        run.command(0, Command::Located(Box::new((believed.world_from_body.into(), twist))));
        run.command(0, Command::Actuated(run.demand(0)));
    });
    assert_eq!(run.report.verdict, Verdict::Pass);
    assert_eq!(run.report.aids, ["built_in_driver", "ideal_gnss", "open_sky_gnss"]);
    assert_abs_diff_eq!(last_motion(&run).position().y, 1.5, epsilon = 0.1);
    assert!(last_motion(&trial(&mission, |_| {})).position().coords.norm() < 0.01);
}

#[test]
fn the_built_in_driver_sees_by_an_external_sensors_answers_and_not_by_its_stimulus() {
    let settings = [
        "vehicles.ugv.sensors=[lidar: {columns: 450}]",
        "vehicles.ugv.units.lidar=external",
        "time_limit=15 s",
    ];
    let mission = load("avoid_obstacles", &settings);
    trial(&mission, |_| {}).assert_fails("collisions", "`container`");

    let mut interface = RosInterface::new(&mission).unwrap();
    let answers = interface.inputs.iter().position(|input| input.purpose == TopicPurpose::Sensor(0)).unwrap();
    assert_eq!(interface.inputs[answers].topic, "/ugv/lidar/points");
    let echoed = trial(&mission, |run| {
        for message in interface.outputs.of_step(run.tick(), run) {
            if interface.topics[message.topic].name == "/ugv/lidar/stimulus/points" {
                let heard = interface.inputs[answers]
                    .read(
                        "sensor_msgs/msg/PointCloud2",
                        &message.bytes,
                        run,
                        &ros_topics::PoseHistory::default(),
                    )
                    .unwrap();
                heard.commands.into_iter().for_each(|command| run.command(0, command));
            }
        }
    });
    assert_eq!(echoed.metric("Past the container").status, MetricStatus::Passed);
}

#[test]
fn an_impossible_bench_or_fault_is_refused_at_the_start() {
    let fault =
        |fault: &str| format!("events=[{{when: {{time: 1}}, do: [fault: {{vehicle: ugv, {fault}}}]}}]");
    let units = |units: &str| format!("vehicles.ugv.units={{{units}}}");
    for (setting, said) in [
        (units("lidar: disabled"), "no sensor to see obstacles with"),
        (units("localisation: disabled"), "must know where it is"),
        (units("driver: disabled"), "no driver to drive it"),
        (units("driver: disabled, actuator: external"), "no driver to command it"),
        (
            units("lidar: disabled, localisation: external") + "\0vehicles.ugv.avoid=false",
            "no sensor to stimulate it",
        ),
        (units("lidr: external"), "did you mean `lidar`?"),
        (fault("in: radar, drop: 1"), "is named `radar`"),
        (fault("in: lidar"), "does not say what goes wrong"),
        (fault("in: lidar, bias: {speed: 1}"), "is named `speed`"),
        (fault("in: lidar, noise: {range: 1 kg}"), "not a length"),
        (fault("in: lidar, stuck: range"), "only an actuator"),
        (
            fault("in: localisation, drop: 1") + "\0vehicles.ugv.driver=ros",
            "only the built-in driver would feel",
        ),
        ("ros.lock_step=30 ms".into(), "multiple of 20 ms"),
    ] {
        let settings: Vec<String> = setting.split('\0').map(String::from).collect();
        let faults = missions::load("avoid_obstacles".as_ref(), &settings)
            .err()
            .map(|it| it.to_string())
            .unwrap_or_default();
        assert!(faults.contains(said), "{setting}: {faults}");
    }
}

#[test]
fn a_signal_must_be_acknowledged_after_it_comes() {
    let mission = level(&[
        "vehicles.ugv.driver=ros",
        "events=[{when: {time: 2 s}, do: [signal: alarm]}]",
        "criteria=[{name: Heard, metric: response, to: alarm, expect: acknowledged, at_most: 1 s}]",
        "time_limit=4 s",
    ]);
    let acknowledging = |times: &[f64]| {
        trial(&mission, |run| {
            if times.contains(&run.tick().seconds()) {
                run.command(0, Command::Acknowledge("alarm".into()));
            }
        })
    };
    assert_abs_diff_eq!(acknowledging(&[2.5]).amount("Heard"), 0.5, epsilon = 0.01);
    acknowledging(&[]).assert_fails("Heard", "did not acknowledge");
    acknowledging(&[1.5, 2.5]).assert_fails("Heard", "did not wait");
}

#[test]
fn a_run_that_may_teleport_is_void() {
    let mission = level(&["vehicles.ugv.driver=ros", "ros.grant=[truth]"]);
    let run = trial(&mission, |run| {
        if run.tick().0 % 100 == 99 {
            run.command(0, Command::Teleport([run.tick().0 as f64, 0.0], 0.0));
        }
    });
    assert_eq!((run.report.verdict, run.report.score), (Verdict::Invalid, None));
    assert!(run.report.reasons[0].starts_with("every route was completed, but the run is void"));
}
