//! Triggers and actions, against times and places that can be worked out by hand.

use tasks::Order;

use super::*;

#[test]
fn each_trigger_fires_where_it_says() {
    let events = "events=[
        {name: waypoint, when: {waypoint: {vehicle: ugv, number: 2}}, do: [signal: go]},
        {name: in, when: {entered: {vehicles: ugv, zone: yard}}},
        {name: out, when: {left: {vehicles: ugv, zone: yard}}},
        {name: near, when: {near: {between: [post, ugv], distance: 50 m}}},
        {name: apart, when: {all: [event: near, apart: {between: [post, ugv], distance: 50 m}]}},
        {name: place, when: {any: [time: 1 h, reached: {vehicles: ugv, place: mark, within: 10 m}]}},
        {name: later, when: {signal: go}, delay: 5 s},
        {name: moving, when: {all: [time: 1 s, not: {stopped: ugv}]}}]";
    let things = [
        "zones={yard: {rectangle: [[40, -5], [60, 5]]}}",
        "places={mark: [180, 0]}",
        "actors={post: {model: post, at: [120, 30]}}",
    ];
    let run = trial(&level(&[&things[..], &[events]].concat()), |_| {});
    for (event, x) in [
        ("waypoint", 97.0),
        ("in", 40.0),
        ("out", 60.0),
        ("near", 80.0),
        ("apart", 160.0),
        ("place", 170.0),
        ("later", 137.0),
    ] {
        let (_, there) = run.track(0).find(|(time, _)| Some(*time) >= run.time_of(event)).unwrap();
        assert!((there.position().x - x).abs() < 0.4, "{event} at {}", there.position());
    }
    assert_eq!(run.time_of("moving"), Some(1.0));
}

#[test]
fn phases_are_timed_and_a_vehicle_waits_changes_speed_and_changes_hands() {
    let phases = "phases=[
        {name: rest, do: [wait: ugv], until: {time: 4 s}},
        {name: slow, do: [resume: ugv, speed: {vehicles: ugv, to: 2 m/s}]},
        {name: stack, do: [driver: {vehicles: ugv, to: ros}], until: {time: 20 s}},
        {name: home, do: [driver: {vehicles: ugv, to: waypoint}, speed: {vehicles: ugv, to: 9}], until: {arrived: ugv}}]";
    let events = "events=[{during: slow, when: {phase: slow}, delay: 10 s, do: [end_phase]}]";
    let criteria =
        "criteria=[{name: Slow, metric: phase_time, during: slow}, {name: Stuck, metric: stuck_time}]";
    let mission = level(&[phases, events, criteria]);
    let run = trial(&mission, |_| {});
    let speeds = [3.9, 13.0, 19.0, 30.0]
        .map(|at| run.track(0).find(|(time, _)| *time >= at).unwrap().1.velocity.x.round());
    assert_eq!(speeds, [0.0, 2.0, 0.0, 9.0]);
    assert_eq!((run.amount("Slow"), run.report.score, mission.needs_ros()), (10.0, Some(100.0), true));
    assert!((6.0..8.0).contains(&run.amount("Stuck")), "waiting is not being stuck, but having no driver is");
}

#[test]
fn an_event_route_rejoins_and_forgives_no_waypoint_before_it() {
    let route = "vehicles.ugv.route=[[0, 0], [40, 0], [100, 0], [160, 0], [200, 0]]";
    let spliced = |keys: &str| {
        let event = format!(
            "events=[{{when: {{time: 0}}, do: [take_route: {{vehicle: ugv, route: [[70, 20], [130, 20]], {keys}}}]}}]"
        );
        let run = trial(&level(&[route, &event]), |_| {});
        assert_eq!(run.report.score, Some(100.0));
        let Some((_, Event::Ordered { order: Order::Route { route, .. }, .. })) =
            run.events().find(|(_, event)| matches!(event, Event::Ordered { .. }))
        else {
            panic!()
        };
        route.waypoints().iter().map(|point| point.x.round()).filter(|x| *x > 0.0).collect::<Vec<_>>()
    };
    assert_eq!(spliced(""), [40.0, 70.0, 70.0, 130.0, 130.0, 160.0, 200.0]);
    assert_eq!(spliced("at_once: true, rejoin: false"), [70.0, 130.0]);
}

#[test]
fn an_actor_is_solid_only_while_it_is_there() {
    let actors =
        "actors={drum: {model: barrel, at: [50, 0]}, late: {model: barrel, at: [150, 30], present: false}}";
    let events = "events=[{when: {time: 2 s}, do: [remove: drum, spawn: late, move: {actor: late, to: [150, 0], speed: 5}]}]";
    let run = trial(&level(&[actors, events, "time_limit=25 s"]), |_| {});
    run.assert_fails("collisions", "hit `late`");
    assert!(run.track(0).all(|(_, motion)| motion.position().x < 148.0));
}

#[test]
fn the_stack_is_told_of_a_signal_and_of_the_route_that_follows() {
    let mission = load(
        "threat_signal",
        &["parameters.threat_chance=1", "parameters.threat_time=1 s", "time_limit=2 s"],
    );
    let (mut interface, mut told) = (ros_topics::RosInterface::new(&mission).unwrap(), Vec::new());
    trial(&mission, |run| {
        for message in interface.outputs.of_step(run.tick(), run) {
            match interface.topics[message.topic].name.as_str() {
                "/mission/signal" => {
                    told.push(messages::decode::<messages::std_msgs::String>(&message.bytes).unwrap().data)
                }
                "/ugv/waypoints" => {
                    let path: messages::nav_msgs::Path = messages::decode(&message.bytes).unwrap();
                    told.push(format!("{} waypoints at {} s", path.poses.len(), run.tick().seconds()));
                }
                _ => {}
            }
        }
    });
    assert_eq!(told, ["take_cover", "8 waypoints at 1 s"]);
}

#[test]
fn a_driver_avoids_only_what_its_sensors_show() {
    let short_sighted = "vehicles.ugv.sensors=[lidar: {range: [0.5 m, 1 m], columns: 90}]";
    trial(&load("avoid_obstacles", &[short_sighted, "time_limit=15 s"]), |_| {})
        .assert_fails("collisions", "`container`");
}

#[test]
fn the_margin_against_rolling_over_is_that_of_the_steady_turn() {
    let mission = level(&[
        "vehicles.ugv.driver=ros",
        "criteria=[{name: Margin, metric: rollover_margin_min}]",
        "time_limit=25 s",
    ]);
    let run = trial(&mission, |run| run.command(0, twist(8.0, (run.tick().seconds() / 50.0).min(0.3))));
    let (_, last) = run.track(0).last().unwrap();
    let sideways = last.velocity.x * last.angular_velocity.z / world::GRAVITY + libm::tan(last.tilt());
    let expected = 100.0 * (1.0 - sideways / mission.manifest().tasks[0].stability);
    assert!((run.amount("Margin") - expected).abs() < 2.0 && (50.0..85.0).contains(&expected), "{expected}");
}
