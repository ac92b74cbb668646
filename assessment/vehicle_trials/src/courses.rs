//! The courses that vehicles are tried on. Each runs east, through the origin.

use nalgebra::{Point2, Vector2};
use world::cover::Soil;
use world::{GeoPoint, Ground, HeightGrid, LocalFrame, MapRectangle, World};

/// A site of this length and width about the origin, with a vertex there, and heights that depend on x alone.
pub fn course(size: [f64; 2], spacing: f64, height: impl Fn(f64) -> f64) -> World {
    let size = Vector2::from(size).map(|side| 2.0 * spacing * (side / spacing / 2.0).ceil());
    let grid =
        HeightGrid::from_fn(MapRectangle::centred(Point2::origin(), size), spacing, |point| height(point.x));
    World::new(LocalFrame::about(GeoPoint::default()), Ground::new(grid))
}

/// Dry pavement without an end that a test could reach, which rises by `grade` per metre.
pub fn pavement(grade: f64) -> World {
    course([60e3; 2], 3e3, |x| grade * x)
}

/// Level pavement with a profile across it, which is drawn as finely as a mission's obstacles are from
/// `-half_length` to `half_length`. `room` is the space to leave on every side.
pub(crate) fn obstacle(half_length: f64, room: f64, height: impl Fn(f64) -> f64) -> World {
    const SPACING: f64 = 0.01;
    let mut world = course([2.0 * (half_length + room); 2], 16.0 * SPACING, |_| 0.0);
    let site = world.ground.base().area();
    let size = Vector2::new(2.0 * (half_length + SPACING), site.size().y);
    world.ground.refine(MapRectangle::centred(Point2::origin(), size), SPACING);
    world.ground.reshape(site, &|point, _| height(point.x));
    world
}

/// The same site, soft all over.
pub fn softened(mut world: World, soil: Soil) -> World {
    world.cover.soils = vec![soil];
    world.cover.soil_map.paint(|_| Some(0));
    world
}

/// A sandy loam with 15 % water (Land Locomotion Laboratory), with a shear modulus of 25 mm.
pub fn sandy_loam() -> Soil {
    Soil {
        name: "sandy_loam".into(),
        n: 0.7,
        kc: 5.27e3,
        kphi: 1515.04e3,
        cohesion: 1.72e3,
        friction_angle: 29_f64.to_radians(),
        shear_modulus: 0.025,
        slip_sinkage: Soil::USUAL_SLIP_SINKAGE,
        yielding_time: Soil::USUAL_YIELDING_TIME,
        moisture: world::cover::SoilMoisture::LOAM,
        depth: None,
    }
}
