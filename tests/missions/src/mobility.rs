//! The mobility map, checked by driving.

use ::mobility::{Limit, MobilityMap};
use nalgebra::{Point2, Vector2};
use rand::RngExt;
use rayon::prelude::*;

use crate::{level, trial, try_load};

#[test]
fn each_kind_of_ground_has_its_own_limit() {
    let layers = "site.layers=[\
        water: {from: {rectangle: [[10, 20], [30, 40]]}, depth: 2 m}, water: {from: {rectangle: [[40, 20], [60, 40]]}, depth: 0.5 m},\
        soil: {from: {rectangle: [[70, 20], [90, 40]]}, is: sandy_loam_32}, trees: {from: {points: [[20, -30]]}},\
        earthwork: {from: {rectangle: [[50, -40], [70, -30]]}, raise: 10 m, edge: 10 m}]";
    let mission = level(&[layers, "site.generate.size=[420, 100]"]);
    let map =
        MobilityMap::new(mission.vehicles[0].start.as_ground().unwrap().model(), &mission.world, &[], 1.0);
    let limits = [[20.0, 30.0], [50.0, 30.0], [80.0, 30.0], [20.0, -30.0], [60.0, -25.0]]
        .map(|at| map.at(at.into()).unwrap().limit);
    assert_eq!(limits, [Limit::Water, Limit::Fording, Limit::SoftGround, Limit::Obstacle, Limit::Slope]);
    assert!(map.at(Point2::origin()).unwrap().speed > 25.0);
}

/// Each run starts 5 m below a cell, and drives up through it.
#[test]
fn short_runs_end_as_the_map_says() {
    const SITE: [&str; 3] = [
        "site.generate={size: [200, 200], relief: 35 m, hill_size: 90 m, seed: 4}",
        "site.layers=[surface: {is: grass}, soil: {from: {rectangle: [[40, -100], [100, 100]]}, is: sandy_loam_32}]",
        "time_limit=15 s",
    ];
    let mission_with = |route: [Point2<f64>; 2]| {
        let route = route.map(|it| [it.x, it.y]);
        let vehicle = format!(
            "vehicles.ugv={{model: fed_alpha, driver: waypoint, speed: 1.5, reach: 1, route: {route:?}}}"
        );
        try_load("first_drive", &[&SITE[..], &[&vehicle]].concat()).ok()
    };
    let site = mission_with([Point2::origin(), Point2::new(9.0, 0.0)]).unwrap();
    let map = MobilityMap::new(site.vehicles[0].start.as_ground().unwrap().model(), &site.world, &[], 1.0);
    let mut random = world::random::stream(1, "runs");
    for is_no_go in [false, true] {
        let routes = std::iter::repeat_with(|| {
            let middle = Point2::from(Vector2::from_fn(|_, _| random.random_range(-85.0..85.0)));
            let way = site.world.ground.at(middle).unwrap().slope.normalize();
            let is_stopped = |at: i32| map.at(middle + way * f64::from(at)).unwrap().limit.is_no_go();
            let is_as_wanted = if is_no_go { is_stopped(0) } else { !(-6..=6).any(is_stopped) };
            is_as_wanted.then(|| [middle - way * 5.0, middle + way * 5.0])
        });
        let routes: Vec<_> = routes.take(5000).flatten().take(20).collect();
        let fails = |route: &[_; 2]| Some(!trial(&mission_with(*route)?, |_| {}).report.reasons.is_empty());
        let agreeing = routes.par_iter().filter(|route| fails(route).unwrap_or(true) == is_no_go).count();
        assert!(agreeing >= 17, "{agreeing} of {} with no-go {is_no_go}", routes.len());
    }
}

#[test]
fn a_wall_between_the_centres_of_two_cells_is_on_the_map() {
    let mission = level(&[
        "site.layers=[walls: {from: {line: [[50, 20], [50, 40]]}}]",
        "site.generate.size=[420, 100]",
    ]);
    let map =
        MobilityMap::new(mission.vehicles[0].start.as_ground().unwrap().model(), &mission.world, &[], 10.0);
    assert!([45.0, 55.0].iter().any(|x| map.at([*x, 30.0].into()).unwrap().limit == Limit::Obstacle));
}
