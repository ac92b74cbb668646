//! Solid shapes, and where they touch.

use nalgebra::{Isometry3, Point3, Vector3};
use parry3d_f64::bounding_volume::{Aabb, BoundingVolume};
use parry3d_f64::math::{Pose, Rotation, Vector};
use parry3d_f64::query::{
    ContactManifold, DefaultQueryDispatcher, PersistentQueryDispatcher, ShapeCastOptions, cast_shapes,
    distance,
};
use parry3d_f64::shape::{Shape, SharedShape, Triangle};

use crate::MapRectangle;

/// A convex shape, placed in the frame of whatever it is part of.
#[derive(Clone, Debug)]
pub struct ConvexShape {
    owner_from_shape: Pose,
    shape: SharedShape,
}

/// A point at which one thing is pressed into another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ContactPoint {
    /// Where, in the world.
    pub point: Point3<f64>,
    /// The unit direction in which the first thing is pushed.
    pub normal: Vector3<f64>,
    /// How far it must move that way to be clear.
    pub depth: f64,
}

impl ConvexShape {
    /// A box along its owner's axes.
    pub fn cuboid(min: Point3<f64>, max: Point3<f64>) -> Self {
        let half = (max - min) / 2.0;
        Self {
            owner_from_shape: pose(&Isometry3::from(min + half)),
            shape: SharedShape::cuboid(half.x, half.y, half.z),
        }
    }

    /// A cylinder about its owner's y axis.
    pub fn wheel(radius: f64, width: f64) -> Self {
        Self { owner_from_shape: Pose::IDENTITY, shape: SharedShape::cylinder(width / 2.0, radius) }
    }

    /// The least and the greatest corner of a box round it, with its owner at this pose.
    pub fn bounds(&self, own_pose: &Isometry3<f64>) -> [Point3<f64>; 2] {
        let bounds = self.shape.compute_aabb(&(pose(own_pose) * self.owner_from_shape));
        [bounds.mins, bounds.maxs].map(|corner| Point3::new(corner.x, corner.y, corner.z))
    }

    /// Adds the points at which this solid is inside another. Each pose is that of the solid's owner.
    pub fn touch(
        &self,
        own_pose: &Isometry3<f64>,
        other: &Self,
        other_pose: &Isometry3<f64>,
        touches: &mut Vec<ContactPoint>,
    ) {
        let world_from_own = pose(own_pose) * self.owner_from_shape;
        let own_from_other = world_from_own.inv_mul(&(pose(other_pose) * other.owner_from_shape));
        self.touch_shape(&world_from_own, other.shape.as_ref(), &own_from_other, touches);
    }

    /// Adds the points at which this solid cuts any of some triangles of the world.
    pub fn touch_triangles(
        &self,
        own_pose: &Isometry3<f64>,
        triangles: &[[Point3<f64>; 3]],
        touches: &mut Vec<ContactPoint>,
    ) {
        let world_from_own = pose(own_pose) * self.owner_from_shape;
        let (own_from_world, bounds) = (world_from_own.inverse(), self.shape.compute_local_aabb());
        for corners in triangles {
            let [a, b, c] = corners.map(|corner| own_from_world * Vector::from_array(corner.into()));
            let triangle = Triangle::new(a, b, c);
            if triangle.local_aabb().intersects(&bounds) {
                self.touch_shape(&world_from_own, &triangle, &Pose::IDENTITY, touches);
            }
        }
    }

    /// Whether it may be within `radius` of a line of the world. It is quick, and errs only towards `true`.
    pub fn may_reach(&self, own_pose: &Isometry3<f64>, line: &[Point3<f64>; 2], radius: f64) -> bool {
        let (world_from_own, bounds) =
            (pose(own_pose) * self.owner_from_shape, self.shape.compute_local_aabb());
        let own_from_world = world_from_own.inverse();
        let [from, to] = line.map(|end| own_from_world * Vector::from_array(end.into()));
        (from.min(to) - bounds.maxs).max(bounds.mins - from.max(to)).max(Vector::ZERO).length() <= radius
    }

    /// How far it is from a triangle of the world; zero if they touch.
    pub fn distance_to_triangle(&self, own_pose: &Isometry3<f64>, corners: &[Point3<f64>; 3]) -> f64 {
        let [a, b, c] = corners.map(|corner| Vector::from_array(corner.into()));
        self.distance_to_shape(own_pose, &Triangle::new(a, b, c), &Pose::IDENTITY)
    }

    /// How far it is from another solid; zero if they touch.
    pub fn distance_to(&self, own_pose: &Isometry3<f64>, other: &Self, other_pose: &Isometry3<f64>) -> f64 {
        self.distance_to_shape(own_pose, other.shape.as_ref(), &(pose(other_pose) * other.owner_from_shape))
    }

    /// When it would first touch another solid, if it moved at this velocity and the other stood still.
    pub fn time_to_touch(
        &self,
        own_pose: &Isometry3<f64>,
        velocity: Vector3<f64>,
        other: &Self,
        other_pose: &Isometry3<f64>,
    ) -> Option<f64> {
        let (from, to) = (pose(own_pose) * self.owner_from_shape, pose(other_pose) * other.owner_from_shape);
        let (velocity, options) = (Vector::from_array(velocity.into()), ShapeCastOptions::default());
        let hit = cast_shapes(
            &from,
            velocity,
            self.shape.as_ref(),
            &to,
            Vector::ZERO,
            other.shape.as_ref(),
            options,
        );
        hit.expect("any two convex shapes can be tested").map(|hit| hit.time_of_impact)
    }

    fn distance_to_shape(
        &self,
        own_pose: &Isometry3<f64>,
        other: &dyn Shape,
        world_from_other: &Pose,
    ) -> f64 {
        distance(&(pose(own_pose) * self.owner_from_shape), self.shape.as_ref(), world_from_other, other)
            .expect("any two convex shapes can be tested")
            .distance
    }

    fn touch_shape(
        &self,
        world_from_own: &Pose,
        other: &dyn Shape,
        own_from_other: &Pose,
        touches: &mut Vec<ContactPoint>,
    ) {
        let mut manifolds: Vec<ContactManifold<(), ()>> = Vec::new();
        DefaultQueryDispatcher
            .contact_manifolds(own_from_other, self.shape.as_ref(), other, 0.0, &mut manifolds, &mut None)
            .expect("any two convex shapes can be tested");
        for manifold in &manifolds {
            let normal = (world_from_own.rotation * -manifold.local_n1).to_array().into();
            touches.extend(manifold.points.iter().filter(|contact| contact.dist < 0.0).map(|contact| {
                ContactPoint {
                    point: (*world_from_own * contact.local_p1).to_array().into(),
                    normal,
                    depth: -contact.dist,
                }
            }));
        }
    }
}

/// The greatest z of the part of a triangle that is over an area, if any part is.
pub fn highest_over(area: MapRectangle, triangle: &[Point3<f64>; 3]) -> Option<f64> {
    let mut corners = triangle.map(|corner| Vector::from_array(corner.into())).to_vec();
    let bounds = Aabb::from_points(corners.iter().copied());
    let column = Aabb::new(
        Vector::new(area.min.x, area.min.y, bounds.mins.z - 1.0),
        Vector::new(area.max.x, area.max.y, bounds.maxs.z + 1.0),
    );
    column.intersects(&bounds).then(|| column.clip_polygon(&mut corners))?;
    corners.iter().map(|corner| corner.z).reduce(f64::max)
}

/// The part of a convex polygon whose z is between two heights (Sutherland and Hodgman).
pub fn between_heights(polygon: Vec<Point3<f64>>, low: f64, high: f64) -> Vec<Point3<f64>> {
    let clip = |polygon: Vec<Point3<f64>>, (limit, side): (f64, f64)| {
        let mut kept = Vec::new();
        for (from, to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
            let [start, end] = [from, to].map(|corner| side * (corner.z - limit));
            kept.extend((start >= 0.0).then_some(*from));
            kept.extend((start * end < 0.0).then(|| from.lerp(to, start / (start - end))));
        }
        kept
    };
    [(low, 1.0), (high, -1.0)].into_iter().fold(polygon, clip)
}

fn pose(isometry: &Isometry3<f64>) -> Pose {
    let translation = Vector::from_array(isometry.translation.vector.into());
    Pose::from_parts(translation, Rotation::from_array(isometry.rotation.coords.into()))
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    #[test]
    fn boxes_face_to_face_touch_at_four_corners() {
        let cube = ConvexShape::cuboid(Point3::origin(), Point3::new(1.0, 1.0, 1.0));
        let mut touches = Vec::new();
        cube.touch(&Isometry3::identity(), &cube, &Isometry3::translation(1.1, 0.2, 0.2), &mut touches);
        assert!(touches.is_empty());
        cube.touch(&Isometry3::identity(), &cube, &Isometry3::translation(0.9, 0.2, 0.2), &mut touches);
        assert_eq!(touches.len(), 4);
        for touch in touches {
            assert_abs_diff_eq!(touch.normal, -Vector3::x(), epsilon = 1e-9);
            assert_abs_diff_eq!(touch.depth, 0.1, epsilon = 1e-9);
        }
    }
}
