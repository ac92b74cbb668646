//! Collisions and their speeds, walkers, low objects and water.

use world::objects::ObjectClass;

use super::*;

const WAIT: &str = "events=[{when: {time: 0 s}, do: [wait: ugv]}]";

impl Trial {
    /// Each with its vehicle, the class of what that hit, and its speed.
    fn collisions(&self) -> Vec<(usize, Option<ObjectClass>, f64)> {
        let collision = |(_, event): (f64, &Event)| match event {
            Event::Collision { vehicle, class, speed, .. } => Some((*vehicle, *class, *speed)),
            _ => None,
        };
        self.events().filter_map(collision).collect()
    }

    fn times_struck(&self) -> usize {
        self.events().filter(|(_, event)| matches!(event, Event::Struck { .. })).count()
    }

    fn stranded_on(&self) -> Option<&str> {
        self.events().find_map(|(_, event)| match event {
            Event::Stranded { surface, .. } => Some(surface.as_str()),
            _ => None,
        })
    }
}

#[test]
fn a_collision_has_the_relative_speed_of_the_vehicle_and_the_actor() {
    for (actor, class, expected) in [
        ("model: person, at: [70, 0.9]", ObjectClass::Person, 8.0),
        ("model: person, route: [[90, 0], [0, 0]], speed: 2", ObjectClass::Person, 10.0),
        ("model: deer, route: [[40, 0], [190, 0]], speed: 3", ObjectClass::Animal, 5.0),
        ("model: pickup, route: [[420, 0], [0, 0]], speed: 40", ObjectClass::Vehicle, 48.0),
        ("model: post, at: [70, -0.3]", ObjectClass::Post, 8.0),
    ] {
        let run = trial(&level(&[&format!("actors={{it: {{{actor}}}}}"), "time_limit=13 s"]), |_| {});
        let (_, found, speed) = run.collisions()[0];
        assert!(found == Some(class) && (speed - expected).abs() < 0.1, "{actor}: {found:?} at {speed}");
    }
}

#[test]
fn an_actor_that_is_moved_from_outside_has_the_speed_of_its_poses() {
    let actors = "actors={it: {model: pickup, at: [15, 0], external: true}}";
    let run = trial(&level(&[actors, WAIT, "time_limit=3 s"]), |run| {
        if run.tick().0.is_multiple_of(10) {
            run.steer_actor(0, [15.0 - 6.0 * run.tick().seconds(), 0.0, 0.0], 0.0);
        }
    });
    assert!((run.collisions()[0].2 - 6.0).abs() < 0.05, "{:?}", run.collisions());
}

#[test]
fn a_gentle_touch_does_not_hide_the_blow_that_follows() {
    let robot = "vehicles.ugv={model: skid_robot, driver: ros, speed: 1, route: [[0, 0], [20, 0]]}";
    let mission = level(&[robot, "actors={it: {model: container, at: [3.7, 0]}}", "time_limit=6 s"]);
    let mut touched = None;
    let run = trial(&mission, |run| {
        let now = run.tick().seconds();
        if run.events().iter().any(|event| matches!(event, Event::Collision { .. })) {
            touched.get_or_insert(now);
        }
        let speed = touched.map_or(0.1, |since| if now - since < 0.6 { -1.9 } else { 1.9 });
        run.command(0, twist(speed, 0.0));
    });
    let speeds: Vec<f64> = run.collisions().iter().map(|collision| collision.2).collect();
    assert!(matches!(speeds[..], [gentle, hard] if gentle < 0.15 && hard > 1.1), "{speeds:?}");
}

#[test]
fn a_walker_neither_moves_a_vehicle_at_rest_nor_is_its_collision() {
    for model in ["fed_alpha", "skid_robot"] {
        for route in ["[[6, 0], [-9, 0]]", "[[0.3, -4], [0, 9]]", "[[5, 0], [0.4, 0]]"] {
            let actors = format!("actors={{it: {{model: person, route: {route}, speed: 1.5}}}}");
            let vehicle = format!(
                "vehicles.ugv={{model: {model}, driver: waypoint, speed: 1, route: [[0, 0], [50, 0]]}}"
            );
            let run = trial(&level(&[&vehicle, &actors, WAIT, "time_limit=8 s"]), |_| {});
            assert_eq!((run.collisions(), run.times_struck()), (vec![], 1), "{model}, {route}");
            assert!(run.track(0).all(|(_, motion)| motion.position().coords.norm() < 0.005));
        }
    }
}

#[test]
fn driving_off_through_a_walker_or_creeping_into_one_is_a_collision() {
    for (actor, speed, struck) in [
        ("route: [[5, 0], [-9, 0]], speed: 1", 2.0, 1),
        ("route: [[5, 0], [2.5, 0]], speed: 1.5", 2.0, 1),
        ("at: [2.8, 0]", 0.06, 0),
    ] {
        let actors = format!("actors={{it: {{model: person, {actor}}}}}");
        let run = trial(&level(&[&actors, "time_limit=12 s"]), |run| {
            run.command(0, twist(if run.tick().seconds() < 3.0 { 0.0 } else { speed }, 0.0));
        });
        assert!(
            matches!(run.collisions()[..], [(0, Some(ObjectClass::Person), _)]),
            "{actor}: {:?}",
            run.collisions()
        );
        assert_eq!(run.times_struck(), struck, "{actor}");
    }
}

#[test]
fn standing_in_the_way_of_traffic_is_a_collision() {
    let other = "vehicles.other={model: fed_alpha, driver: waypoint, speed: 4, route: [[25, 0], [-50, 0]]}";
    let blamed = |settings: &[&str]| {
        let run = trial(&level(&[settings, &[WAIT, "time_limit=8 s"]].concat()), |_| {});
        run.collisions().iter().map(|collision| collision.0).collect::<Vec<_>>()
    };
    assert_eq!(blamed(&["actors={it: {model: pickup, route: [[25, 0], [-50, 0]], speed: 4}}"]), [0]);
    assert_eq!(blamed(&[other, "vehicles.ugv.driver=ros"]), [0, 1]);
    assert_eq!(blamed(&[other]), [1], "one that is under test takes the blame alone");
}

#[test]
fn only_a_low_thing_that_is_not_alive_is_rolled_over() {
    let drive = |layer: &str| {
        let layers = format!("site.layers=[{layer}]");
        trial(&level(&[&layers, "vehicles.ugv.speed=2", "time_limit=10 s"]), |_| {})
    };
    for height in [0.02, 0.1, 0.25] {
        let run = drive(&format!("rocks: {{from: {{points: [[8, 0.98]]}}, height: {height}}}"));
        let lift = run.track(0).map(|(_, motion)| motion.point().z).fold(0.0, f64::max);
        assert!(
            run.collisions().is_empty() && run.last(0).position().x > 15.0 && lift > height / 20.0,
            "{height}: {lift}"
        );
    }
    for (layer, class) in [
        ("rocks: {from: {points: [[8, 0.98]]}, height: 0.65}", ObjectClass::Rock),
        ("rocks: {from: {points: [[8, 0]]}, height: 0.46}", ObjectClass::Rock),
        ("objects: {from: {points: [[8, 0.98]]}, model: person, height: 0.3}", ObjectClass::Person),
    ] {
        assert_eq!(drive(layer).collisions().first().map(|it| it.1), Some(Some(class)), "{layer}");
    }
}

#[test]
fn it_is_the_wheels_that_water_strands() {
    let stranded = |rectangle: &str| {
        let layers = format!("site.layers=[water: {{from: {{rectangle: {rectangle}}}}}]");
        trial(&level(&[&layers, "time_limit=6 s"]), |_| {}).stranded_on().is_some()
    };
    assert!(stranded("[[10, 0.5], [30, 9]]") && stranded("[[10, -9], [30, -1]]"));
    assert!(stranded("[[20, -9], [20.25, 9]]"));
    assert!(!stranded("[[10, 1.25], [30, 9]]") && !stranded("[[10, -0.5], [30, 0.5]]"));
}

#[test]
fn shallow_water_is_forded_up_to_the_wading_depth() {
    let ford = |model: &str, depth: f64| {
        let bed =
            format!("earthwork: {{from: {{rectangle: [[12, -30], [14, 30]]}}, raise: -{depth}, edge: 7}}");
        let layers = format!(
            "site.layers=[water: {{from: {{rectangle: [[4, -20], [22, 20]]}}, shallow: true}}, {bed}]"
        );
        let vehicle = format!(
            "vehicles.ugv={{model: {model}, driver: waypoint, speed: 1.8, route: [[0, 0], [30, 0]]}}"
        );
        trial(&level(&[&layers, &vehicle, "time_limit=25 s"]), |_| {})
    };
    assert!(
        ford("skid_robot", 0.15).last(0).position().x > 25.0
            && ford("fed_alpha", 0.9).last(0).position().x > 25.0
    );
    assert_eq!(ford("skid_robot", 0.25).stranded_on(), Some("water deeper than 0.20 m"));
    assert!(ford("fed_alpha", 1.2).stranded_on().is_some());
}

#[test]
fn a_twist_that_is_followed_by_true_state_is_listed_as_an_aid() {
    let aids = |vehicle: &str| {
        let vehicle = format!("vehicles.ugv={{{vehicle}, driver: ros, speed: 1, route: [[0, 0], [50, 0]]}}");
        trial(&level(&[&vehicle, "time_limit=1 s"]), |run| run.command(0, twist(1.0, 0.0))).report.aids
    };
    assert!(aids("model: fed_alpha").is_empty());
    assert_eq!(aids("model: tracked_robot"), ["ideal_yaw_rate_control"]);
    assert_eq!(aids("model: quadrotor, altitude: 10"), ["ideal_autopilot"]);
}

#[test]
fn a_stack_that_asks_for_a_speed_on_sand_loses_what_the_wheels_slip() {
    let mission =
        level(&["site.layers=[soil: {is: dry_sand}]", "vehicles.ugv.driver=ros", "time_limit=15 s"]);
    let mut wheel_speed = 0.0;
    let run = trial(&mission, |run| {
        wheel_speed = run.vehicle(0).as_ground().unwrap().tread_speed();
        run.command(0, twist(2.0, 0.0));
    });
    let speed = run.track(0).last().unwrap().1.velocity.x;
    assert!((wheel_speed - 2.0).abs() < 0.02 && (1.0..1.95).contains(&speed), "{wheel_speed}, {speed}");
}

#[test]
fn a_vehicle_that_was_held_back_does_not_race_past_its_speed() {
    let held =
        ["actors={it: {model: barrel, at: [20, 0]}}", "events=[{when: {time: 8 s}, do: [remove: it]}]"];
    let mission = level(&[&held[..], &["vehicles.ugv.speed=5", "time_limit=20 s"]].concat());
    for run in [trial(&mission, |_| {}), trial(&mission, |run| run.command(0, twist(5.0, 0.0)))] {
        let fastest = run.track(0).map(|(_, motion)| motion.velocity.x).fold(0.0, f64::max);
        assert!((4.9..5.5).contains(&fastest), "{fastest}");
    }
}
