//! Clearance, against what the sizes of things give.

use approx::assert_abs_diff_eq;

use super::*;

const CLEARANCE: &str = "criteria=[{metric: clearance_min}]";
/// The FED-Alpha's, over its tyres.
const HALF_WIDTH: f64 = (1.953 + 0.335) / 2.0;

fn clearance(settings: &[&str]) -> f64 {
    trial(&level(&[&[CLEARANCE], settings].concat()), |_| {}).amount("clearance_min")
}

#[test]
fn an_actor_leaves_the_same_clearance_whether_or_not_it_is_solid() {
    for solid in [true, false] {
        let actor = format!("actors={{box: {{model: container, at: [50, 3], solid: {solid}}}}}");
        assert_abs_diff_eq!(clearance(&[&actor]), 3.0 - 1.22 - HALF_WIDTH, epsilon = 0.01);
    }
}

#[test]
fn driving_through_an_actor_that_is_not_solid_is_not_avoiding_it() {
    for (actor, is_avoided) in [
        ("{model: person, at: [50, 0], solid: false}", false),
        ("{model: bush, at: [50, 0]}", false),
        ("{model: person, at: [50, 1.6], solid: false}", true),
    ] {
        let criteria = "criteria=[{metric: clearance_min}, {metric: avoided, actor: it}]";
        let run = trial(&level(&[&format!("actors={{it: {actor}}}"), criteria]), |_| {});
        assert_eq!(run.metric("avoided").passed, Some(is_avoided), "{actor}");
        assert_eq!(run.amount("clearance_min") > 0.0, is_avoided, "{actor}");
    }
}

#[test]
fn the_wheels_of_a_robot_count_where_they_stand_out_from_its_body() {
    let robot = "vehicles.ugv={model: skid_robot, driver: waypoint, speed: 1, route: [[0, 0], [12, 0]]}";
    let mission = level(&[robot]);
    let tyre = &mission.vehicles[0].start.as_ground().unwrap().model().spec().tyre;
    let measured = clearance(&[robot, "actors={box: {model: container, at: [6, 2]}}"]);
    assert_abs_diff_eq!(measured, 2.0 - 1.22 - (0.56 + *tyre.width) / 2.0, epsilon = 0.01);
}

#[test]
fn a_stone_under_the_belly_is_ground_but_a_boulder_beside_the_way_is_not() {
    assert_eq!(clearance(&["site.layers=[rocks: {from: {points: [[50, 0]]}, height: 15 cm}]"]), 3.0);
    assert!(clearance(&["site.layers=[rocks: {from: {points: [[50, 2.5]]}, height: 40 cm}]"]) < 1.3);
}

#[test]
fn a_fast_actor_is_measured_between_samples_and_one_that_is_put_elsewhere_is_not() {
    let slow = "vehicles.ugv={model: skid_robot, driver: waypoint, speed: 0.2, route: [[0, 0], [30, 0]]}";
    for start in [-100, -101, -102, -103] {
        let actor = format!(
            "actors={{it: {{model: cone, route: [[0, {start}], [0, 100]], speed: 100 m/s, solid: false}}}}"
        );
        assert_eq!(clearance(&[slow, &actor, "time_limit=2 s"]), 0.0);
    }
    let jump = "events=[{when: {time: 1}, do: [move: {actor: it, to: [0, 20]}]}]";
    assert_eq!(clearance(&[slow, "actors={it: {model: cone, at: [0, -20]}}", jump, "time_limit=2 s"]), 3.0);
}

#[test]
fn two_fast_craft_that_pass_each_other_have_one_clearance_wherever_the_samples_fall() {
    let measured = [0.0, 0.3, 0.6, 0.9].map(|shift: f64| {
        let craft = |from: f64, to: f64, y: f64| {
            format!("{{model: quadrotor, driver: waypoint, airborne: true, altitude: 20, speed: 12, route: [[{from}, {y}], [{to}, {y}]]}}")
        };
        clearance(&[&format!("vehicles={{a: {}, b: {}}}", craft(-80.0, 80.0, 0.0), craft(80.0 + shift, -80.0, 1.0))])
    });
    let drone = level(&[
        "vehicles={a: {model: quadrotor, driver: waypoint, altitude: 20, speed: 3, route: [[0, 0], [50, 0]]}}",
    ]);
    let width = 2.0 * drone.vehicles[0].start.body_bounds()[1].y;
    measured.into_iter().for_each(|measured| assert_abs_diff_eq!(measured, 1.0 - width, epsilon = 0.007));
}
