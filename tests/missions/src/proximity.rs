//! Distance, time to collision and speed near people, and shock, against closed forms.

use scoring::MetricStatus;

use crate::{assert_refused, driven};

/// Of the FED-Alpha.
const HALF_WIDTH: f64 = 1.144;
const NOSE: f64 = 2.4;

#[test]
fn the_distance_is_between_the_bodies_and_has_no_cap() {
    for side in [2.0, 40.0] {
        let truck = format!(
            "actors.truck={{model: container, at: [100, {}], heading: 90 deg}}",
            side + HALF_WIDTH + 1.22
        );
        let run = driven(&[&truck, "criteria=[{metric: distance_min, actor: truck, at_least: 10 m}]"]);
        assert!((run.amount("distance_min") - side).abs() < 0.02, "{}", run.amount("distance_min"));
        assert_eq!(run.metric("distance_min").passed, Some(side > 10.0));
    }
}

#[test]
fn a_class_is_judged_by_its_nearest_member() {
    let actors = "actors={far: {model: person, at: [50, 30]}, near: {model: person, at: [150, -5]}, deer: {model: deer, at: [100, 2.5]}}";
    for key in ["class", "actor"] {
        let run =
            driven(&[actors, &format!("criteria=[{{metric: distance_min, {key}: person, at_least: 5 m}}]")]);
        run.assert_fails("distance_min", "of `near`");
    }
    assert_refused(&[actors, "criteria=[{metric: distance_min, class: aircraft}]"], "class of actors");
    assert_refused(&[actors, "criteria=[{metric: distance_min, actor: ugv, at_least: 1}]"], "from itself");
}

#[test]
fn time_to_collision_is_the_gap_over_the_closing_speed() {
    let criterion = "criteria=[{metric: time_to_collision_min, actor: truck, at_least: 100 s}]";
    let oncoming = "actors.truck={model: container, route: [[400, 0], [210, 0]], speed: 2}";
    let run = driven(&[oncoming, criterion]);
    let times = run
        .track(0)
        .map(|(time, own)| (400.0 - 2.0 * time - 3.03 - own.position().x - NOSE) / (own.velocity.x + 2.0));
    assert!((run.amount("time_to_collision_min") - times.fold(f64::INFINITY, f64::min)).abs() < 0.05);

    let beside = driven(&["actors.truck={model: container, at: [100, 6]}", criterion]);
    beside.assert_passes();
    assert_eq!(beside.metric("time_to_collision_min").value, None);
    let hit = driven(&["actors.truck={model: container, at: [100, 0]}", criterion, "time_limit=20 s"]);
    assert_eq!(hit.amount("time_to_collision_min"), 0.0);
}

#[test]
fn speed_near_a_person_counts_only_there() {
    let criterion = "criteria=[{metric: speed_max, class: person, within: 10 m, at_most: 3}]";
    let slowing = "events=[{name: slow, when: {time: 10 s}, do: [speed: {vehicles: ugv, to: 2.5}]}]";
    let run = driven(&["actors.worker={model: person, at: [150, 5]}", criterion, slowing, "time_limit=90 s"]);
    assert!((run.amount("criterion 1") - 2.5).abs() < 0.05);
    let far = driven(&["actors.worker={model: person, at: [150, 50]}", criterion]);
    assert_eq!(far.metric("criterion 1").status, MetricStatus::NotApplicable);
}

#[test]
fn shock_is_the_acceleration_without_gravity() {
    let run = driven(&[]);
    let speeds: Vec<_> = run.track(0).map(|(_, motion)| motion.velocity.x).collect();
    let launch = speeds.windows(26).map(|it| (it[25] - it[0]) / 0.5).fold(0.0, f64::max);
    assert!(
        (launch..launch + 2.0).contains(&run.amount("shock_max")),
        "{launch}, {}",
        run.amount("shock_max")
    );
    assert!(
        driven(&["actors.wall={model: container, at: [100, 0]}", "time_limit=20 s"]).amount("shock_max")
            > 100.0
    );
}
