//! Zones against a vehicle's body, its height and its speed.

use super::*;

fn entries(layers: &str, settings: &[&str]) -> Option<MetricValue> {
    driven(&[&[&format!("site.layers=[{layers}]")[..]], settings].concat()).metric("no_go_entries").value
}

fn no_go(rectangle: &str, keys: &str) -> String {
    format!("no_go: {{from: {{rectangle: {rectangle}}}, {keys}}}")
}

#[test]
fn any_part_of_the_body_enters_a_no_go_zone_however_small_that_is() {
    for (rectangle, count) in [
        ("[[50, 1.1], [90, 9]]", 1),
        ("[[50, 1.2], [90, 9]]", 0),
        ("[[50, -9], [50.01, 9]]", 1),
        ("[[50, 0.4], [50.05, 0.45]]", 1),
    ] {
        assert_eq!(entries(&no_go(rectangle, ""), &[]), Some(MetricValue::Count(count)), "{rectangle}");
    }
    let abutting = ["[[50, -9], [70, 9]]", "[[70, -9], [90, 9]]"].map(|it| no_go(it, "")).join(", ");
    assert_eq!(entries(&abutting, &[]), Some(MetricValue::Count(1)));
}

#[test]
fn a_zone_holds_between_its_floor_and_its_ceiling_and_for_those_that_it_binds() {
    let drone = "vehicles.ugv={model: quadrotor, driver: waypoint, airborne: true, altitude: 20, speed: 9, route: [[0, 0], [60, 0]]}";
    for (keys, [on_ground, aloft]) in [
        ("", [1, 1]),
        ("ceiling: 15 m", [1, 0]),
        ("floor: 15 m", [0, 1]),
        ("floor: 25 m, ceiling: 90 m", [0, 0]),
        ("binds: ugv", [1, 1]),
    ] {
        let layer = no_go("[[-9, -9], [40, 9]]", keys);
        assert_eq!(
            [entries(&layer, &[]), entries(&layer, &[drone])],
            [on_ground, aloft].map(|it| Some(MetricValue::Count(it))),
            "{keys}"
        );
    }
    let over = |keys| driven(&[drone, &format!("site.layers=[{}]", no_go("[[20, -9], [40, 9]]", keys))]);
    over("binds: ground").assert_passes();
    over("").assert_fails("no_go_entries", "such as `ceiling: 30 m`");
    assert_refused(&[&format!("site.layers=[{}]", no_go("[[0, 0], [9, 9]]", "binds: ugw"))], "`ugv`");
}

#[test]
fn a_criterion_makes_a_zone_of_the_mission_a_no_go_zone() {
    let criteria = "criteria=[{metric: no_go_entries, zone: mines, at_most: 0}]";
    driven(&["zones={mines: {rectangle: [[50, 1], [60, 9]]}}", criteria])
        .assert_fails("no_go_entries", "`mines`");
    driven(&["zones={mines: {rectangle: [[50, 2], [60, 9]]}}", criteria]).assert_passes();
}

#[test]
fn the_allowance_for_speeding_is_in_proportion_to_the_limit() {
    for (limit, speed, is_allowed) in
        [(0.3, 0.32, true), (0.3, 0.6, false), (10.0, 10.4, true), (10.0, 10.7, false)]
    {
        let zone = format!("[[{}, -9], [{}, 9]]", 12.0 * speed, 13.0 * speed);
        let layers = format!("site.layers=[speed_zone: {{from: {{rectangle: {zone}}}, limit: {limit}}}]");
        let run = trial(&level(&[&layers, "time_limit=20 s"]), |run| run.command(0, twist(speed, 0.0)));
        assert_eq!(run.metric("speeding_max").passed, Some(is_allowed), "{speed} in {limit}");
    }
}

#[test]
fn a_strip_that_is_thinner_than_a_step_is_entered_left_and_crossed() {
    let criteria =
        "criteria=[{metric: entered, zone: line}, {metric: left, zone: line}, {metric: crossed, zone: line}]";
    let events = "events=[{when: {entered: {vehicles: ugv, zone: line}}, do: [signal: over]}]";
    driven(&["zones={line: {rectangle: [[80, -9], [80.005, 9]]}}", criteria, events]).assert_passes();
}

#[test]
fn the_built_in_driver_keeps_to_a_short_speed_zone_as_a_leader_and_as_a_follower() {
    driven(&[
        "site.layers=[speed_zone: {from: {rectangle: [[100.3, -9], [100.6, 9]]}, limit: 2}]",
        "vehicles.ugv.speed=12",
        "vehicles.second={model: fed_alpha, driver: waypoint, speed: 12, at: [-15, 0]}",
        "events=[{when: {time: 0}, do: [formation: {shape: column, leader: ugv, followers: second}]}]",
    ])
    .assert_passes();
}

#[test]
fn a_criterion_of_one_zone_replaces_the_standing_one_there_and_nowhere_else() {
    let zone = |name: &str, x: u32| {
        format!("speed_zone: {{name: {name}, from: {{rectangle: [[{x}, -9], [{}, 9]]}}, limit: 4}}", x + 20)
    };
    let speeding = |layers: &str| {
        let mission = level(&[
            &format!("site.layers=[{layers}]"),
            "criteria=[{name: Lax, metric: speeding_max, zone: a, at_most: 2}]",
        ]);
        trial(&mission, |run| run.command(0, twist(5.0, 0.0)))
    };
    speeding(&zone("a", 50)).assert_passes();
    speeding(&format!("{}, {}", zone("a", 50), zone("b", 90))).assert_fails("speeding_max", "in `b`");
}
