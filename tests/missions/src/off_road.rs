//! Plants, water, mud, snow and dust, against closed forms. Each bundled mission of them is driven well and badly.

use approx::{assert_abs_diff_eq, assert_relative_eq};
use rayon::prelude::*;
use record::Event;
use sim_node::Simulation;
use world::GRAVITY;

use crate::{assert_refused, driven, level, load, trial};

const TRUCK_MASS: f64 = 6386.4;
const TRUCK_EFFICIENCY: f64 = 0.31;

/// The work of the truck's wheels, over 200 m at 3 m/s on a site with these layers.
fn work(layers: &str) -> f64 {
    let run = driven(&[&format!("site.layers=[{layers}]"), "vehicles.ugv.speed=3", "time_limit=90 s"]);
    run.assert_passes();
    (run.amount("energy_used") - 20e3 * run.report.sim_time_s) * TRUCK_EFFICIENCY
}

#[test]
fn a_row_of_saplings_costs_the_work_of_overriding_them_and_is_no_collision() {
    let row = "trees: {from: {line: [[50, 0], [150, 0]]}, spacing: 5 m, height: 2 m, stem_diameter: 5 cm}";
    // The front of the body is pushed at its lowest height, of 0.42 m.
    let force = (10.86 - 0.0534 * 42.0) * 125.0;
    assert_relative_eq!(work(row) - work(""), 20.0 * force * 1.0, max_relative = 0.1);
}

#[test]
fn a_trunk_beyond_its_push_stops_a_vehicle_and_so_does_any_grown_tree() {
    for tree in ["height: 6 m, stem_diameter: 25 cm", "height: 4 m", "height: 2 m, solid: true"] {
        let layers = format!("site.layers=[trees: {{from: {{points: [[20, 0]]}}, {tree}}}]");
        let run = driven(&[&layers, "vehicles.ugv.speed=3", "time_limit=20 s"]);
        run.assert_fails("collisions", "a tree");
        run.assert_fails("route_completed", "was stuck because it was caught on a tree");
    }
}

#[test]
fn a_thicket_holds_a_small_robot_and_stays_down_behind_a_truck() {
    let thicket =
        "site.layers=[bushes: {from: {rectangle: [[6, -2], [9, 2]]}, density: 4 /m2, height: 1.8 m}]";
    let robot = driven(&[thicket, "vehicles.ugv.model=husky", "vehicles.ugv.speed=1", "time_limit=15 s"]);
    robot.assert_fails("route_completed", "plants held it back");
    assert_eq!(robot.metric("collisions").passed, Some(true));

    let mut run = Simulation::new(level(&[thicket]));
    (0..1600).for_each(|_| run.step());
    for bush in run.world().scenery.all() {
        let aside = bush.pose.translation.y.abs();
        assert!(run.world().is_flattened(bush) == (aside < 1.37) || (1.3..1.45).contains(&aside), "{aside}");
    }
}

#[test]
fn water_lifts_a_vehicle_by_what_it_displaces_and_drags_with_the_square_of_its_speed() {
    const LAKE: &str = "water: {from: {rectangle: [[-50, -50], [250, 50]]}, depth: 0.4 m}";
    let mut run = Simulation::new(level(&[&format!("site.layers=[{LAKE}]"), "vehicles.ugv.driver=ros"]));
    (0..600).for_each(|_| run.step());
    let tyres = 4.0 * std::f64::consts::PI * (0.4987_f64.powi(2) - 0.2858_f64.powi(2)) * 0.335;
    let lift = TRUCK_MASS * GRAVITY - run.vehicle(0).wheels().map(|wheel| wheel.load).sum::<f64>();
    assert_relative_eq!(lift, 1000.0 * GRAVITY * tyres * 0.42, max_relative = 0.08);

    // Only the wheels are in the water. It flows against the truck, and so meets it at 5 m/s in place of 3.
    let river = LAKE.replace("0.4 m", "0.4 m, flow: {to: 270 deg, speed: 2 m/s}");
    let drag = 0.5 * 1000.0 * 1.2 * (2.0 * 0.335 * 0.4) * (25.0 - 9.0);
    assert_relative_eq!((work(&river) - work(LAKE)) / 200.0, drag, max_relative = 0.08);
}

#[test]
fn water_of_a_stated_depth_or_level_is_forded_up_to_the_wading_depth() {
    let pit = "earthwork: {from: {rectangle: [[90, -30], [110, 30]]}, raise: -1.5 m, edge: 15 m}";
    let across = |keys: &str, before: &str| {
        let water = format!("water: {{from: {{rectangle: [[70, -50], [130, 50]]}}{keys}}}");
        driven(&[
            "site.generate.elevation=100 m",
            &format!("site.layers=[{before}{water}]"),
            "vehicles.ugv.speed=4",
        ])
    };
    for (run, depth) in
        [(across(", depth: 0.8 m, bank: 8 m", ""), 0.8), (across(", level: 99 m", &format!("{pit}, ")), 0.5)]
    {
        run.assert_passes();
        assert_abs_diff_eq!(run.amount("water_depth_max"), depth, epsilon = 0.03);
    }
    for run in [across(", depth: 1.3 m, bank: 8 m", ""), across("", "")] {
        assert!(run.events().any(|(_, event)| matches!(event, Event::Stranded { .. })));
    }
}

#[test]
fn a_wheel_sinks_into_snow_by_no_more_than_the_snow_can_be_pressed() {
    let run = driven(&["site.layers=[snow: {depth: 0.2 m}]", "time_limit=5 s"]);
    assert_relative_eq!(run.amount("sinkage_max"), 0.14, max_relative = 0.02);
}

#[test]
fn snow_adds_to_snow_and_hides_neither_water_nor_mud() {
    let run = driven(&["site.layers=[snow: {depth: 0.2 m}, snow: {depth: 0.1 m}]", "time_limit=5 s"]);
    assert_relative_eq!(run.amount("sinkage_max"), 0.21, max_relative = 0.02);
    let lake = "site.layers=[water: {from: {rectangle: [[20, -9], [30, 9]]}}, snow: {depth: 2 cm}]";
    let run = driven(&[lake, "criteria=[{metric: water_depth_max, at_most: 0.3 m}]"]);
    assert!(run.events().any(|(_, event)| matches!(event, Event::Stranded { .. })));
    assert_eq!(run.metric("water_depth_max").passed, Some(false));
    assert_refused(&["site.layers=[soil: {is: loam}, snow: {depth: 2 cm}]"], "soft soil `loam`");
}

#[test]
fn only_dry_ground_gives_dust_and_only_if_the_mission_asks() {
    let puffs = |settings: &[&str]| {
        let mut run = Simulation::new(level(settings));
        (0..1600).for_each(|_| run.step());
        run.world().dust.len()
    };
    assert!(puffs(&["environment={dust: 1}"]) > 10);
    assert_eq!(puffs(&[]), 0);
    assert_eq!(puffs(&["environment={dust: 1, rain_before: 1 mm}"]), 0);
    assert_eq!(puffs(&["environment={dust: 1}", "site.layers=[surface: {is: asphalt}]"]), 0);
}

#[test]
fn a_driver_that_is_guided_by_gnss_is_led_astray_by_a_shift_and_stopped_by_jamming() {
    let through = |keys: &str| {
        let zone =
            format!("site.layers=[gnss_zone: {{from: {{rectangle: [[20, -50], [170, 50]]}}, {keys}}}]");
        driven(&[&zone, "vehicles.ugv.sensors=[gnss]", "vehicles.ugv.guided_by=gnss", "time_limit=20 s"])
    };
    assert_abs_diff_eq!(through("shift: [0, 2]").last(0).position().y, -2.0, epsilon = 0.1);
    let jammed = through("jam: true}, gnss_zone: {from: {rectangle: [[20, -50], [170, 50]]}, shift: [0, 2]");
    assert!(jammed.last(0).is_at_rest() && jammed.last(0).position().x < 45.0);
    assert!(jammed.report.aids.contains(&"open_sky_gnss".into()));
}

#[test]
fn values_out_of_range_and_keys_that_contradict_each_other_are_refused() {
    const LAKE: &str = "site.layers=[water: {from: {points: [[9, 90]], width: 9}";
    for (setting, said) in [
        (format!("{LAKE}, depth: 1, shallow: true}}]"), "in two ways"),
        (format!("{LAKE}, flow: {{to: 0, speed: 1}}}}]"), "needs a depth"),
        (format!("{LAKE}, depth: 500 m}}]"), "100"),
        ("site.layers=[rocks: {stems: 3}]".into(), "only plants"),
        ("vehicles.ugv.sensors=[battery]".into(), "no battery"),
        ("vehicles.ugv.battery=5 L".into(), "an energy"),
        ("vehicles.ugv.guided_by=gnss".into(), "GNSS receiver"),
        ("criteria=[{metric: range_left, at_least: 1 km}]".into(), "no battery or tank"),
    ] {
        assert_refused(&[&setting], said);
    }
}

/// With the last setting, the naive driver passes too: so that is why it fails.
#[test]
fn in_each_bundled_mission_a_careful_driver_passes_and_a_naive_one_fails_for_its_reason() {
    [
        ("rock_in_grass", "least_height=1.4 m", "a rock", None),
        ("ford", "crossing=0", "water deeper than 1.05 m", None),
        ("track_after_rain", "side=0", "dug itself", Some("parameters.rain=0 mm")),
        ("convoy_in_dust", "aside=0", "its slot", Some("parameters.dust=0")),
        (
            "forest_gnss",
            "side=0",
            "Keeps to its line",
            Some("vehicles.ugv.sensors=[gnss: {noise: {horizontal: 1 cm}}]"),
        ),
        ("beyond_the_battery", "side=0", "ran out of energy", Some("vehicles.ugv.battery.charge=1")),
    ]
    .into_par_iter()
    .for_each(|(name, naive, said, relief)| {
        let (run, naive) =
            (|settings: &[&str]| trial(&load(name, settings), |_| {}), format!("parameters.{naive}"));
        run(&[]).assert_passes();
        let reasons = run(&[&naive]).report.reasons;
        assert!(reasons.iter().any(|reason| reason.contains(said)), "{name}: {reasons:?}");
        relief.into_iter().for_each(|relief| run(&[&naive, relief]).assert_passes());
    });
}

#[test]
fn water_that_is_narrower_than_the_cells_of_the_cover_still_strands() {
    for line in ["[[20, -9], [20, 9]]", "[[20.13, -9], [20.13, 9]]", "[[11, -9], [29, 9]]"] {
        let run = crate::driven(&[&format!("site.layers=[water: {{from: {{line: {line}, width: 0.1 m}}}}]")]);
        assert_eq!(run.metric("left_site").passed, Some(false), "{line}");
    }
}
