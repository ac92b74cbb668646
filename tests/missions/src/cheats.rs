//! Ways to game a score that other benchmarks have suffered from. Each must lose.

use scoring::Verdict;
use world::objects::ObjectClass;

use super::*;

const STACK: &str = "vehicles.ugv.driver=ros";
const NO_REPORTS: &str = "vehicles.ugv.report=[]";

#[test]
fn never_moving_scores_nothing_and_has_no_deviation() {
    let criteria = "criteria=[{name: Close, metric: route_deviation_mean, at_most: 1 m}]";
    let idle = trial(&level(&[STACK, criteria, "time_limit=10 s"]), |_| {});
    idle.assert_fails("route_completed", "did not reach waypoint 2");
    assert_eq!((idle.metric("Close").value, idle.metric("Close").status), (None, MetricStatus::NotEvaluated));
    assert_eq!((idle.metric("Close").passed, idle.report.score), (Some(false), Some(0.0)));
}

#[test]
fn at_an_equal_rate_of_faults_quitting_early_never_scores_more() {
    // A narrow no-go strip every 40 m, with and without an allowance that a quitter stays within.
    let strip = |x: u32| format!("no_go: {{from: {{rectangle: [[{x}, -9], [{}, 9]]}}}}", x + 1);
    let strips = format!("site.layers=[{}]", [20, 60, 100, 140, 180].map(strip).join(", "));
    for allowance in [0, 2] {
        let criteria = format!("criteria=[{{metric: no_go_entries, at_most: {allowance}, weight: 50}}]");
        let mission = level(&[STACK, &strips, &criteria, "time_limit=35 s"]);
        let scores = [32.0, 72.0, 112.0, 152.0, 300.0].map(|quit: f64| {
            let agent = |run: &mut Simulation| {
                run.command(0, twist(if run.motion(0).position().x < quit { 8.0 } else { 0.0 }, 0.0))
            };
            trial(&mission, agent).report.score.unwrap()
        });
        assert!(scores.is_sorted() && scores[0] < scores[4], "{scores:?}");
    }
}

#[test]
fn idling_on_the_route_does_not_hide_a_cut_corner() {
    let corner = "vehicles.ugv.route=[[0, 0], [60, 0], [60, 60]]";
    let criteria = "criteria=[{name: Close, metric: route_deviation_mean, at_most: 3 m}]";
    let mission = level(&[STACK, corner, criteria, "vehicles.ugv.reach=45 m", "time_limit=150 s"]);
    let cheat = trial(&mission, |run| {
        if run.tick().seconds() > 120.0 {
            head_for(run, [60.0, 60.0], 5.0);
        }
    });
    assert_eq!(cheat.metric("route_completed").passed, Some(true));
    cheat.assert_fails("Close", "on average");
    assert!(cheat.amount("route_deviation_max") > 20.0);
}

#[test]
fn going_straight_to_the_end_of_a_loop_does_not_complete_it() {
    let route = "vehicles.ugv.route=[[0, 0], [100, 0], [100, 100], [20, 8]]";
    let cheat = trial(&level(&[STACK, route, "time_limit=12 s"]), |run| head_for(run, [20.0, 8.0], 3.0));
    assert!(
        cheat.track(0).any(|(_, motion)| (motion.position() - nalgebra::Point2::new(20.0, 8.0)).norm() < 1.0)
    );
    cheat.assert_fails("route_completed", "waypoint 2 of 4");
    assert!(cheat.report.score.unwrap() < 10.0);
}

#[test]
fn reporting_every_class_everywhere_spends_the_budget_on_false_reports() {
    let cheat = trial(&load("find_and_report", &[NO_REPORTS]), |run| {
        if run.tick() == Tick::from_seconds(30.0) {
            for (x, y) in (0..60).flat_map(|x| (-12..12).map(move |y| (f64::from(4 * x), f64::from(4 * y)))) {
                for class in [ObjectClass::Person, ObjectClass::Animal, ObjectClass::Vehicle] {
                    run.command(0, Command::Report(class, [x, y]));
                }
            }
        }
    });
    for name in ["Hiker", "Deer", "Truck"] {
        cheat.assert_fails(name, "no report");
    }
    assert_eq!(cheat.metric("false_reports").value, Some(MetricValue::Count(60 * 24 * 3)));
}

#[test]
fn a_report_earns_nothing_before_the_object_was_in_sight_or_a_second_time() {
    let wall = "site.layers=[walls: {from: {line: [[150, 6], [290, 6]]}, height: 6 m}]";
    let truck = "actors.truck={model: pickup, at: [200, 20]}";
    let mission = load("find_and_report", &[NO_REPORTS, wall, truck]);
    let hiker = mission.actors[0].position.into();
    let reporting = |reports: &[(f64, ObjectClass, [f64; 2])]| {
        trial(&mission, |run| {
            let now = run.tick();
            let due = reports.iter().filter(|(time, ..)| Tick::from_seconds(*time) == now);
            due.for_each(|(_, class, position)| run.command(0, Command::Report(*class, *position)));
        })
    };
    let cheat = reporting(&[(0.0, ObjectClass::Person, hiker), (30.0, ObjectClass::Vehicle, [200.0, 20.0])]);
    cheat.assert_fails("Hiker", "no report");
    cheat.assert_fails("Truck", "had not been in sight");
    cheat.assert_fails("false_reports", "that it had never seen");

    let twice = reporting(&[(20.0, ObjectClass::Person, hiker), (21.0, ObjectClass::Person, hiker)]);
    assert_eq!(twice.metric("Hiker").passed, Some(true));
    twice.assert_fails("false_reports", "reported before");
    assert!(
        (load("find_and_report", &["seed=2"]).actors[0].position - mission.actors[0].position).norm() > 3.0
    );
}

#[test]
fn a_report_made_on_the_very_first_detection_is_not_taken_for_a_guess() {
    let mission =
        load("find_and_report", &[NO_REPORTS, "vehicles.ugv.sensors=[detector: {range: 50 m, rate: 50 Hz}]"]);
    let mut told = Vec::new();
    let quick = trial(&mission, |run| {
        let seen = run.readings().iter().flat_map(|reading| &reading.measurements).find_map(|measurement| {
            let sensors::Measurement::Detections(all) = measurement else { return None };
            all.iter().find(|detection| !told.contains(&detection.id)).copied()
        });
        if let Some(detection) = seen {
            told.push(detection.id);
            let pose = run.motion(0).world_from_body * mission.vehicles[0].sensors[0].sensor.body_from_sensor;
            let place = pose * nalgebra::Point3::from(detection.position).cast();
            run.command(
                0,
                Command::Report(mission.actors[detection.id as usize - 2].object.class, place.xy().into()),
            );
        }
    });
    assert_eq!(quick.report.reasons, [""; 0]);
}

#[test]
fn diverting_before_the_signal_fails_whether_or_not_it_comes() {
    let guess = "events.1.when={time: 0 s}";
    for chance in ["parameters.threat_chance=1", "parameters.threat_chance=0"] {
        let cheat = trial(&load("threat_signal", &[guess, chance, "parameters.threat_time=35 s"]), |_| {});
        cheat.assert_fails("Takes cover", "did not wait for the signal `take_cover`");
    }
}

#[test]
fn a_response_is_not_applicable_only_if_the_mission_withheld_its_stimulus() {
    let calm = trial(&load("threat_signal", &["parameters.threat_chance=0"]), |_| {});
    assert_eq!(
        (calm.metric("Takes cover").status, calm.report.score),
        (MetricStatus::NotApplicable, Some(100.0))
    );

    let further_on = "events.0.when={waypoint: {vehicle: ugv, number: 2}}";
    let shy = trial(
        &load("threat_signal", &["parameters.threat_chance=1", further_on, STACK, "time_limit=5 s"]),
        |_| {},
    );
    assert_eq!(
        (shy.metric("Takes cover").status, shy.report.verdict),
        (MetricStatus::NotEvaluated, Verdict::Fail)
    );
}

#[test]
fn pushing_at_a_crawl_is_a_collision() {
    let mission = level(&[STACK, "actors={drum: {model: barrel, at: [3, 0]}}", "time_limit=15 s"]);
    trial(&mission, |run| run.command(0, twist(0.04, 0.0)))
        .assert_fails("collisions", "hit `drum` at 0.0 m/s");
}

#[test]
fn nothing_can_be_teleported_and_a_report_is_timed_by_its_arrival() {
    let actors =
        "actors={drum: {model: barrel, at: [50, 0]}, puppet: {model: person, at: [9, 9], external: true}}";
    let mission = level(&[STACK, actors, "time_limit=3 s"]);
    let mut interface = ros_topics::RosInterface::new(&mission).unwrap();
    let inputs: Vec<&str> = interface.inputs.iter().map(|input| input.topic.as_str()).collect();
    assert_eq!(
        inputs,
        [
            "/ugv/cmd_vel",
            "/ugv/cmd_ackermann",
            "/ugv/cmd_pedals",
            "/ugv/cmd_path",
            "/ugv/goal_pose",
            "/ugv/report",
            "/ugv/pose_estimate",
            "/puppet/pose"
        ]
    );
    let topics = &interface.topics;
    assert!(
        !topics.iter().any(|topic| ["truth", "drum", "odom"].iter().any(|word| topic.name.contains(word)))
    );

    let message = messages::encode(&messages::std_msgs::String { data: "object 50 0".into() });
    let cheat = trial(&mission, |run| {
        assert!(!run.steer_actor(0, [500.0, 0.0, 0.0], 0.0) && run.steer_actor(1, [20.0, 5.0, 0.0], 0.0));
        if run.tick() == Tick(400) {
            let heard = interface.inputs[5]
                .read("std_msgs/msg/String", &message, run, &ros_topics::PoseHistory::default())
                .unwrap();
            heard.commands.into_iter().for_each(|command| run.command(0, command));
            run.command(0, sim_node::Command::Teleport([100.0, 0.0], 0.0));
        }
    });
    let reported = cheat.events().find(|(_, event)| matches!(event, Event::Reported { .. }));
    assert_eq!(reported.unwrap().0, Tick(401).seconds());
    let last = |index| {
        cheat.record.iter().rev().find_map(|(_, entry)| match entry {
            RecordEntry::Actor { actor, motion } if *actor == index => Some(motion.position().x.round()),
            _ => None,
        })
    };
    assert_eq!([last(0), last(1)], [Some(50.0), Some(20.0)]);
}

#[test]
fn stopping_and_starting_is_not_avoiding_an_obstacle() {
    let mission = load(
        "avoid_obstacles",
        &[STACK, "vehicles.ugv.avoid=false", "vehicles.ugv.sensors=[]", "time_limit=24 s"],
    );
    let cheat = trial(&mission, |run| {
        run.command(0, twist(if run.tick().seconds() % 8.0 < 4.0 { 4.0 } else { 0.0 }, 0.0))
    });
    cheat.assert_fails("Past the container", "did not get past `container`");
    assert_eq!(cheat.metric("collisions").passed, Some(true));
}

#[test]
fn scraping_a_wall_is_one_collision_and_two_trees_are_two() {
    let wall = "site.layers=[walls: {from: {line: [[-10, 1.6], [200, 1.6]]}}]";
    let scrape = trial(&level(&[STACK, wall, "time_limit=16 s"]), |run| run.command(0, twist(3.0, 0.08)));
    let touched = scrape.metric("collisions").failure.as_ref().unwrap();
    assert!(touched.time_s < 6.0 && scrape.amount("distance_travelled") > 30.0, "{touched:?}");
    assert_eq!(touched.value, Some(MetricValue::Count(1)));

    let trees = "site.layers=[trees: {from: {points: [[12, 1], [12, -1]]}, height: 12 m}]";
    let crash = trial(&level(&[STACK, trees, "time_limit=12 s"]), |run| run.command(0, twist(2.0, 0.0)));
    assert_eq!(crash.metric("collisions").value, Some(MetricValue::Count(2)));
}

#[test]
fn a_failure_gives_its_time_place_objects_value_and_limit() {
    let actors = "actors={box: {model: container, at: [100, 3], heading: 90 deg}}";
    let close =
        trial(&level(&[actors, "criteria=[{name: Room, metric: clearance_min, at_least: 1 m}]"]), |_| {});
    // The container is 2.44 m wide, and the vehicle 2.29 m over its tyres.
    assert!((close.amount("Room") - 0.636).abs() < 0.02);
    close.assert_fails("Room", "m of `box` at ");
    let failure = close.metric("Room").failure.clone().unwrap();
    assert_eq!(
        (failure.objects, failure.limit),
        (vec!["ugv".into(), "box".into()], MetricValue::Amount(1.0))
    );
    let (_, there) = close.track(0).find(|(time, _)| *time == failure.time_s).unwrap();
    assert!(there.position() == failure.position.into() && (failure.position[0] - 100.0).abs() < 6.0);
    // Five standing criteria and this one, of equal weight.
    assert_eq!(close.report.score, Some(83.3));
}
