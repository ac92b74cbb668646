//! One hill, written in every awkward way, must come out as the same ground.

mod clouds;
mod mending;
mod placing;
mod rasters;
mod tins;

use nalgebra::Point2;
use world::World;

use crate::fixtures::hill;

/// The elevation of a world's ground at local metres.
fn elevation(world: &World, x: f64, y: f64) -> Option<f64> {
    world.ground.at(Point2::new(x, y)).map(|ground| ground.height + world.frame.elevation_m)
}

/// The most by which the ground within 60 m of the origin is off the hill. Half a cell's shift makes 5 cm.
fn error_from_hill(world: &World) -> f64 {
    let steps = || (-50..=50).map(|step| f64::from(step) * 1.17);
    let error = |x: f64, y: f64| (elevation(world, x, y).unwrap() - hill(Point2::new(x, y))).abs();
    steps().flat_map(|x| steps().map(move |y| error(x, y))).fold(0.0, f64::max)
}
