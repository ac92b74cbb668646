//! Objects that are low enough for tyres to roll over. To a tyre, they are part of the ground.

use nalgebra::{Point3, Vector3};
use world::objects::{Object, ObjectClass};
use world::{Ground, World};

use crate::GroundModel;

/// What tyres roll on during a step.
#[derive(Clone, Copy)]
pub(super) struct RollingSurface<'a> {
    pub world: &'a World,
    /// The triangles of the low objects near the vehicle.
    pub low_objects: &'a [[Point3<f64>; 3]],
}

impl GroundModel {
    /// Whether an object, of which these triangles are near, is no higher than the hubs and may be driven on.
    pub(super) fn rolls_over(
        &self,
        object: &Object,
        triangles: &[[Point3<f64>; 3]],
        ground: &Ground,
    ) -> bool {
        let hub_height = self.corners.iter().map(|corner| corner.hub.z).fold(0.0, f64::max);
        let is_low = |point: &Point3<f64>| {
            ground.unrutted().at(point.xy()).is_some_and(|ground| point.z - ground.height <= hub_height)
        };
        !object.class.is_living()
            && !matches!(object.class, ObjectClass::Vehicle | ObjectClass::Aircraft)
            && triangles.iter().flatten().all(is_low)
    }

    /// The triangles of all within `reach` that its tyres may roll over. `scenery` is that which is near.
    pub(super) fn low_objects(
        &self,
        scenery: &[&Object],
        centre: Point3<f64>,
        reach: f64,
        world: &World,
    ) -> Vec<[Point3<f64>; 3]> {
        let objects = scenery.iter().copied().chain(world.movers.near(centre, reach));
        let is_high_post = |object: &Object| {
            let post = object.as_post(Vector3::z());
            post.is_some_and(|([bottom, top], _)| bottom.z < centre.z && top.z > centre.z + reach)
        };
        let low = objects.filter(|object| object.stem_strength == 0.0 && !is_high_post(object)).filter_map(
            |object| {
                let triangles = object.solid_triangles(centre, reach);
                self.rolls_over(object, &triangles, &world.ground).then_some(triangles)
            },
        );
        low.flatten().collect()
    }
}
