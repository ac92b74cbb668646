use std::f64::consts::TAU;

use approx::assert_abs_diff_eq;
use rand::RngExt;
use world::random::stream;

use super::*;

fn route(points: &[[f64; 2]]) -> Route {
    points.to_vec().try_into().unwrap()
}

fn square() -> Route {
    route(&[[0.0, 0.0], [50.0, 0.0], [50.0, 50.0], [0.0, 50.0], [0.0, 0.0]])
}

/// Six rows of 20 m.
fn rows(apart: f64) -> Route {
    let row = |row: i32| {
        if row % 2 == 0 { [0.0, 20.0] } else { [20.0, 0.0] }.map(|x| Point2::new(x, f64::from(row) * apart))
    };
    Route::new((0..6).flat_map(row)).unwrap()
}

fn with_points_every(spacing: f64, route: &Route) -> Route {
    Route::new(route.stations_every(spacing).map(|station| route.point_at(station))).unwrap()
}

fn shifted(route: &Route, north: f64) -> Route {
    Route::new(route.waypoints().iter().map(|point| point + Vector2::y() * north)).unwrap()
}

/// The progress after each 7 cm of a track.
fn drive(route: &Route, reach: f64, track: &Route) -> Vec<RouteProgress> {
    let mut progress = RouteProgress::new(route, reach);
    let sample = |step: usize| {
        progress
            .advance(route, track.point_at((step as f64 * 0.07).min(track.length())).coords.push(9.0).into());
        progress.clone()
    };
    (0..=(track.length() / 0.07).ceil() as usize).map(sample).collect()
}

fn mean_and_max(samples: &[RouteProgress]) -> (f64, f64) {
    let all = samples.iter().map(RouteProgress::deviation);
    (all.clone().sum::<f64>() / samples.len() as f64, all.fold(0.0, f64::max))
}

fn reached(path: &[[f64; 2]]) -> usize {
    let mut progress = RouteProgress::new(&square(), 3.0);
    path.iter().for_each(|&[x, y]| progress.advance(&square(), Point3::new(x, y, 50.0)));
    progress.reached()
}

#[test]
fn exact_tracking_has_no_deviation_for_any_reach_and_spacing() {
    let mut random = stream(1, "routes");
    let lap = |step: i32| {
        Point2::new(libm::cos(TAU * f64::from(step) / 40.0), libm::sin(TAU * f64::from(step) / 40.0)) * 8.0
    };
    let mut routes = vec![rows(0.75), square(), Route::new((0..=120).map(lap)).unwrap()];
    routes.push(route(&[[0.0, 0.0], [30.0, 0.0], [0.0, 0.0], [30.0, 0.0]]));
    for _ in 0..30 {
        let point = |_| Point2::new(random.random_range(0.0..25.0), random.random_range(0.0..25.0));
        routes.push(Route::new((0..7).map(point)).unwrap());
    }
    for (index, track) in routes.iter().enumerate() {
        for (spacing, reach) in [(1e3, 0.1), (1e3, 3.0), (1e3, 15.0), (0.1, 0.1), (0.1, 3.0), (2.0, 15.0)] {
            let samples = drive(&with_points_every(spacing, track), reach, track);
            let (last, (_, max)) = (&samples[samples.len() - 1], mean_and_max(&samples));
            assert!(max < 1e-6 && last.is_complete(), "route {index}, {spacing} m, reach {reach}: {max} m");
            assert_abs_diff_eq!(last.station(), track.length(), epsilon = 0.1);
        }
    }
}

#[test]
fn the_wrong_row_gives_its_distance_and_a_larger_error_gives_more() {
    for (spacing, reach) in [(1e3, 3.0), (0.1, 3.0), (1e3, 15.0), (1e3, 0.5)] {
        for side in [-1.0, 1.0] {
            let planned = with_points_every(spacing, &rows(1.5));
            let mut before = 0.0;
            for error in [0.4, 0.75, 1.1, 1.5, 2.2, 3.0] {
                let (mean, max) = mean_and_max(&drive(&planned, reach, &shifted(&rows(1.5), side * error)));
                let case = format!("{spacing} m, reach {reach}, off by {}: {mean}, {max}", side * error);
                assert!(mean > before && mean > 0.8 * error && max < 1.5 * error, "{case}");
                before = mean;
            }
        }
    }
}

#[test]
fn a_log_that_jitters_and_pauses_is_followed_to_its_end() {
    let mut random = stream(2, "log");
    let mut jitter = || random.random_range(-0.15..0.15);
    let along = (0..300).chain([300; 600]).chain(300..600).map(|step| f64::from(step) * 0.1);
    let log = Route::new(along.map(|x| Point2::new(x + jitter(), jitter()))).unwrap();
    let samples = drive(&log, 3.0, &route(&[[0.0, 0.0], [64.0, 0.0]]));
    let end = samples.iter().position(RouteProgress::has_passed_end).unwrap();
    assert_abs_diff_eq!(end as f64 * 0.07, 60.0, epsilon = 0.5);
    assert!(mean_and_max(&samples[..end]).1 < 0.3);
}

#[test]
fn backing_up_along_a_leg_is_no_deviation_and_no_progress() {
    let samples = drive(&rows(1.5), 3.0, &route(&[[0.0, 0.0], [14.0, 0.0], [2.0, 0.0], [10.0, 0.0]]));
    assert!(mean_and_max(&samples).1 < 1e-9);
    assert_abs_diff_eq!(samples[samples.len() - 1].covered(&rows(1.5)), 14.0, epsilon = 0.1);
}

#[test]
fn a_vehicle_may_turn_back_within_reach_of_the_turn() {
    let there_and_back = route(&[[0.0, 0.0], [40.0, 0.0], [0.0, 0.0]]);
    let samples = drive(&there_and_back, 10.0, &route(&[[0.0, 0.0], [31.0, 0.0], [-1.0, 0.0]]));
    let end = samples.iter().position(RouteProgress::has_passed_end).unwrap();
    assert_abs_diff_eq!(end as f64 * 0.07, 62.0, epsilon = 0.1);
    assert!(mean_and_max(&samples[..end]).1 < 1e-9);
}

#[test]
fn a_missed_waypoint_stops_what_is_covered() {
    let samples = drive(&square(), 3.0, &route(&[[0.0, 0.0], [40.0, 0.0], [50.0, 10.0], [50.0, 50.0]]));
    assert_abs_diff_eq!(mean_and_max(&samples).1, 5.0, epsilon = 0.06);
    assert_abs_diff_eq!(samples[samples.len() - 1].covered(&square()), 50.0, epsilon = 1e-9);
}

#[test]
fn a_new_route_keeps_the_place_on_what_it_shares_with_the_old() {
    let detour = route(&[[0.0, 0.0], [30.0, 0.0], [30.0, 170.0]]);
    let before = drive(&square(), 3.0, &route(&[[0.0, 0.0], [20.0, 0.0]])).pop().unwrap();
    assert_abs_diff_eq!(before.rerouted(&square(), &detour, 1).covered(&detour), 20.0, epsilon = 1e-9);
}

#[test]
fn a_waypoint_with_a_height_is_not_reached_from_above() {
    let route = Route::try_from(vec![vec![0.0, 0.0, 10.0], vec![100.0, 0.0, 30.0]]).unwrap();
    for (height, reached) in [(32.9, 2), (33.1, 1)] {
        let mut progress = RouteProgress::resumed(&route, 3.0, 1);
        [90.0, 110.0].into_iter().for_each(|x| progress.advance(&route, Point3::new(x, 0.0, height)));
        assert_eq!(progress.reached(), reached);
    }
}

#[test]
fn standing_at_the_end_of_a_loop_does_not_complete_it() {
    assert_eq!(reached(&[[0.0, 0.0], [0.0, 0.0]]), 1);
    assert_eq!(reached(&[[0.0, 0.0], [0.0, 50.0], [50.0, 50.0], [0.0, 0.0]]), 1);
}

#[test]
fn a_waypoint_between_two_samples_counts_only_within_reach() {
    assert_eq!(reached(&[[0.0, 2.9], [100.0, 2.9]]), 2);
    assert_eq!(reached(&[[0.0, 0.0], [0.0, 3.1], [100.0, 3.1]]), 1);
}
