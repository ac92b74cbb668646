//! Where a run without phases ends, and what still has its chance there.

use super::*;

#[test]
fn a_run_ends_abeam_of_the_last_point_and_the_route_time_within_reach_of_it() {
    let run = trial(&level(&["vehicles.ugv.reach=20"]), |run| run.command(0, twist(8.0, 0.0)));
    let (within_reach, _) = run.track(0).find(|(_, motion)| motion.position().x >= 180.0).unwrap();
    assert!((200.0..200.3).contains(&run.last(0).position().x) && run.amount("route_time") == within_reach);
}

#[test]
fn a_vehicle_that_rests_within_reach_has_finished() {
    let run = trial(&level(&["vehicles.ugv.reach=20"]), |run| {
        run.command(0, twist(if run.motion(0).position().x < 180.0 { 8.0 } else { 0.0 }, 0.0));
    });
    run.assert_passes();
    assert!(run.last(0).position().x < 195.0 && run.last(0).is_at_rest() && run.report.sim_time_s < 35.0);
}

#[test]
fn tasks_at_the_last_point_have_their_chance() {
    let criteria = "criteria=[{metric: reached, place: end, within: 0.3 m}, {metric: parked, place: end}, {metric: stopped}]";
    driven(&["places={end: [200, 0]}", criteria]).assert_passes();
}

#[test]
fn what_stands_just_before_the_last_point_is_met() {
    driven(&["actors={it: {model: barrel, at: [201.5, 0]}}"]).assert_fails("collisions", "hit `it`");
}

#[test]
fn a_route_that_is_still_to_be_given_is_waited_for() {
    for when in ["when: {arrived: ugv}, delay: 5 s", "when: {time: 40 s}"] {
        let run = driven(&[&format!(
            "events=[{{{when}, do: [take_route: {{vehicle: ugv, route: [[210, 0], [260, 0]]}}]}}]"
        )]);
        run.assert_passes();
        assert!(run.last(0).position().x > 259.0, "{when}");
    }
}

#[test]
fn a_detour_leaves_the_route_under_the_vehicle_where_it_was() {
    let detour =
        "events=[{when: {time: 9 s}, do: [take_route: {vehicle: ugv, route: [[200, 20], [260, 20]]}]}]";
    let run = driven(&["vehicles.ugv.route=[[0, 0], [400, 0]]", detour, "time_limit=20 s"]);
    assert!(run.amount("route_deviation_max") < 0.01);
}

#[test]
fn an_order_that_comes_with_the_arrival_has_its_chance_and_must_be_carried_out() {
    let column =
        "events=[{when: {arrived: ugv}, do: [formation: {shape: column, leader: ugv, followers: second}]}]";
    let second =
        |driver| format!("vehicles.second={{model: fed_alpha, driver: {driver}, speed: 8, at: [120, 12]}}");
    driven(&[column, &second("waypoint")]).assert_passes();
    driven(&[column, &second("ros")]).assert_fails("orders_followed", "did not keep to the slot");
    driven(&[
        "vehicles.ugv={model: quadrotor, driver: waypoint, altitude: 10, speed: 6, route: [[0, 0], [40, 0]]}",
        "places={mast: [60, 0]}",
        "events=[{when: {arrived: ugv}, do: [loiter: {vehicle: ugv, place: mast, radius: 15}]}]",
        "criteria=[{metric: circled, place: mast}]",
    ])
    .assert_passes();
}

#[test]
fn a_last_phase_that_ends_on_arrival_is_driven_to_the_end_and_keeps_its_time() {
    let phases = "phases=[{name: out, until: {arrived: ugv}}]";
    let run =
        driven(&[phases, "places={end: [200, 0]}", "criteria=[{metric: parked, place: end, during: out}]"]);
    run.assert_passes();
    assert_eq!(run.amount("mission_time"), run.amount("route_time"));
    driven(&[phases, "actors={it: {model: barrel, at: [201.5, 0]}}"]).assert_fails("collisions", "hit `it`");
}

#[test]
fn a_hazard_that_comes_at_the_very_end_has_time_to_act() {
    let actors = "actors={it: {model: pickup, route: [[200, 20], [200, -20]], speed: 8, present: false}}";
    driven(&[actors, "events=[{when: {arrived: ugv}, delay: 6 s, do: [spawn: it]}]"])
        .assert_fails("collisions", "hit `it`");
}

#[test]
fn the_turn_off_does_not_depend_on_the_spacing_of_the_points() {
    let back = "events=[{when: {time: 9 s}, do: [take_route: {vehicle: ugv, route: [[10, 30], [0, 30]], rejoin: false}]}]";
    let [sparse, dense] = [200, 1].map(|spacing| {
        let points: Vec<_> = (0..=200).step_by(spacing).map(|x| [x, 0]).collect();
        let run = driven(&[&format!("vehicles.ugv.route={points:?}"), back, "time_limit=10 s"]);
        run.events()
            .find_map(|(_, event)| match event {
                Event::Ordered { order: tasks::Order::Route { route, .. }, .. } => Some(route.length()),
                _ => None,
            })
            .unwrap()
    });
    assert!((sparse - dense).abs() < 0.25, "{sparse} {dense}");
}

#[test]
fn one_closed_lap_circles_a_place_and_a_corner_gets_past_an_actor() {
    driven(&[
        "vehicles.ugv.route=[[0, 0], [20, 0], [20, 40], [-20, 40], [-20, 0], [0, 0]]",
        "places={mast: [0, 20]}",
        "actors={it: {model: barrel, at: [24, -4]}}",
        "criteria=[{metric: circled, place: mast, within: 40}, {metric: avoided, actor: it}]",
    ])
    .assert_passes();
}

#[test]
fn braking_for_a_zone_or_for_the_end_is_no_deviation_from_the_speed() {
    let zone = "site.layers=[speed_zone: {from: {rectangle: [[80, -9], [100, 9]]}, limit: 3}]";
    let mission = level(&[zone, "criteria=[{metric: speed_deviation_max, at_most: 0.6}]"]);
    trial(&mission, |_| {}).assert_passes();
    let dawdling = trial(&mission, |run| {
        if (140.0..150.0).contains(&run.motion(0).position().x) {
            run.command(0, twist(4.0, 0.0));
        }
    });
    dawdling.assert_fails("speed_deviation_max", "off its speed");
}
