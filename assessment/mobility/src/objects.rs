//! What the objects round a point do to a vehicle that is there.

use geo::{Distance, Euclidean, LineString, Polygon};
use nalgebra::Point3;
use vehicles::GroundModel;
use world::objects::{Object, ObjectClass};
use world::{World, between_heights};

/// The force with which plants hold it back; `None` if something solid is within half its width of the point.
///
/// A wall or a fence counts anywhere in a `cell` of this width, so that it cannot pass between two cells unseen.
pub(crate) fn resistance(model: &GroundModel, world: &World, point: Point3<f64>, cell: f64) -> Option<f64> {
    let [min, max] = model.body_bounds();
    let half_width = max.y.max(model.half_track() + *model.spec().tyre.width / 2.0);
    let (mut strongest, mut mean) = (0.0_f64, 0.0);
    let of_walls = half_width.max(0.51 * cell);
    for object in world.scenery.near(point, of_walls.max(max.z)) {
        let reach = if matches!(object.class, ObjectClass::Wall | ObjectClass::Fence) {
            of_walls
        } else {
            half_width
        };
        match model.override_force(object) {
            None if is_in_the_way(object, model, point, reach) => return None,
            Some(force)
                if (object.pose.translation.vector - point.coords).xy().norm() < half_width
                    && !world.is_flattened(object) =>
            {
                let touched = if object.height() > min.z { half_width } else { *model.spec().tyre.width };
                // Of the plants in that circle, those in a strip across the vehicle are pushed at once.
                mean += force * 2.0 * touched * object.override_distance()
                    / (std::f64::consts::PI * half_width * half_width);
                strongest = strongest.max(force);
            }
            _ => {}
        }
    }
    Some(strongest.max(mean))
}

fn is_in_the_way(object: &Object, model: &GroundModel, point: Point3<f64>, half_width: f64) -> bool {
    let [min, max] = model.body_bounds();
    // Its tyres and its belly pass over what is lower. It cannot be under the roof of a building either.
    let lowest = point.z + min.z.min(model.rolling_radius());
    let highest =
        if object.class == ObjectClass::Building { object.bounds().max.z.into() } else { point.z + max.z };
    let triangles = object.solid_triangles(point, half_width.max(highest - point.z));
    triangles.into_iter().any(|corners| {
        let outline = between_heights(corners.into(), lowest, highest + 1e-3);
        let ring: LineString = outline.iter().map(|corner| (corner.x, corner.y)).collect();
        !outline.is_empty()
            && Euclidean.distance(&geo::Point::new(point.x, point.y), &Polygon::new(ring, Vec::new()))
                < half_width
    })
}
