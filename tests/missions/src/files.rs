//! What a mission takes from a route's file beside its points, and the slips of those who type one.

use approx::assert_abs_diff_eq;
use serde_json::{Value as Json, json};
use world::LocalFrame;

use super::*;

/// The ground is 400 m above the sea.
const SITE: &str = "site={origin: {lat: 47, lon: 8}, generate: {size: [900, 400], elevation: 400 m}}";
const QUADROTOR: &str =
    "vehicles={ugv: {model: quadrotor, driver: waypoint, speed: 6, airborne: true, route: FILE}}";

fn place(x: f64, y: f64) -> [f64; 2] {
    let place = LocalFrame::about(world::GeoPoint { lat: 47.0, lon: 8.0 }).to_geo([x, y].into());
    [place.lat, place.lon]
}

/// Waypoints to the east, 40 m apart, each with its MAVLink frame and its height.
fn plan(heights: &[(u32, f64)], fences: Json) -> String {
    let item = |(&(frame, height), step): (&(u32, f64), u32)| {
        let [lat, lon] = place(40.0 * f64::from(step), 0.0);
        json!({"command": 16, "frame": frame, "params": [0, 0, 0, null, lat, lon, height]})
    };
    let (items, [lat, lon]): (Vec<_>, _) = (heights.iter().zip(0..).map(item).collect(), place(0.0, 0.0));
    json!({"mission": {"items": items, "plannedHomePosition": [lat, lon, 407]}, "geoFence": fences})
        .to_string()
}

/// `FILE` in the settings is a file with this name and text.
fn with_file(name: &str, text: &str, settings: &[&str]) -> Trial {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join(name);
    std::fs::write(&file, text).unwrap();
    let settings =
        [&[SITE], settings].concat().into_iter().map(|it| it.replace("FILE", &file.to_string_lossy()));
    driven(&settings.collect::<Vec<_>>().iter().map(String::as_str).collect::<Vec<_>>())
}

fn height_at(flight: &Trial, x: f64) -> f64 {
    flight.track(0).map(|(_, motion)| motion.point()).find(|point| point.x >= x - 1.0).unwrap().z
}

#[test]
fn a_plan_is_flown_at_its_heights_in_each_frame() {
    let flight =
        with_file("a.plan", &plan(&[(3, 10.0), (3, 20.0), (0, 430.0), (10, 15.0)], json!({})), &[QUADROTOR]);
    flight.assert_passes();
    for (x, height) in [(40.0, 20.0), (80.0, 30.0), (120.0, 15.0)] {
        assert_abs_diff_eq!(height_at(&flight, x), height, epsilon = 1.5);
    }
}

#[test]
fn the_heights_of_a_table_count_from_what_the_mission_says() {
    let table = "x,y,z\n0,0,410\n40,0,1378 ft\n";
    for (heights, expected) in [("elevation", 20.0), ("altitude", 420.0), ("ignore", 5.0)] {
        let route = format!("vehicles.ugv.route={{file: FILE, heights: {heights}}}");
        let flight = with_file("a.csv", table, &[QUADROTOR, &route, "vehicles.ugv.altitude=5"]);
        assert_abs_diff_eq!(height_at(&flight, 40.0), expected, epsilon = 1.5);
    }
}

#[test]
fn the_fences_of_a_plan_bind_the_vehicle_that_follows_it() {
    let square =
        |west: f64, east: f64| [place(west, -20.0), place(east, -20.0), place(east, 20.0), place(west, 20.0)];
    let polygon =
        |keeps_in: bool, corners| json!({"polygons": [{"inclusion": keeps_in, "polygon": corners}]});
    let circle = |y: f64| json!({"circles": [{"inclusion": false, "circle": {"center": place(60.0, y), "radius": 8}}]});
    let taken = [
        "routes.leg={file: FILE}",
        "events=[{when: {time: 0.1}, do: [take_route: {vehicle: ugv, route: leg}]}]",
    ];
    for (fences, is_broken) in [
        (polygon(true, square(-20.0, 220.0)), false),
        (polygon(true, square(-20.0, 100.0)), true),
        (polygon(false, square(50.0, 70.0)), true),
        (circle(0.0), true),
        (circle(15.0), false),
    ] {
        for settings in [&["vehicles.ugv.route=FILE"][..], &taken] {
            let drive = with_file("a.plan", &plan(&[(3, 0.0); 4], fences.clone()), settings);
            if is_broken { drive.assert_fails("no_go_entries", "fence 1") } else { drive.assert_passes() }
        }
    }
}

#[test]
fn a_slip_gets_what_to_type() {
    let reached = "events=[{when: {reached: {vehicles: ugv, place: [70, -100]}}}]";
    assert_refused(&[reached], "add `places: {goal: [70, -100]}`");
    assert_refused(&["actors.drum={model: barrel, at: [50, 9], heading: 90}"], "write `90 deg`, or `90 rad`");
    assert_refused(&["vehicles.ugv.route=[[0, 0], [12,5, 40]]"], "with decimal points");
}
