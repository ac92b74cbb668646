//! The space that a body passes through between two samples.

use geo::{ConvexHull, Intersects, MultiPoint, Polygon};
use nalgebra::{Isometry3, Point3};
use world::{MapRectangle, Zone};

/// A box that moves from one pose to the next.
pub struct SweptBody {
    corners: [Point3<f64>; 16],
    area: MapRectangle,
}

impl SweptBody {
    /// `bounds` are the box's least and greatest corner in its own frame. If both are the origin, it is a point.
    pub fn new(bounds: [Point3<f64>; 2], poses: [Isometry3<f64>; 2]) -> Self {
        let corner = |index: usize| {
            poses[index / 8]
                * Point3::new(bounds[index % 2].x, bounds[index / 2 % 2].y, bounds[index / 4 % 2].z)
        };
        let corners: [_; 16] = std::array::from_fn(corner);
        let area = MapRectangle::around(corners.iter().map(Point3::xy)).expect("it has corners");
        Self { corners, area }
    }

    /// Its lowest and its highest z.
    pub fn heights(&self) -> [f64; 2] {
        let heights = self.corners.iter().map(|corner| corner.z);
        [heights.clone().fold(f64::INFINITY, f64::min), heights.fold(f64::NEG_INFINITY, f64::max)]
    }

    /// Whether any of it is over a zone, at whatever height.
    pub fn is_over_zone(&self, zone: &Zone) -> bool {
        zone.bounds().is_some_and(|bounds| self.is_over(zone.polygon(), bounds))
    }

    /// Whether any of it is over a polygon, which lies within `bounds`.
    pub fn is_over(&self, polygon: &Polygon, bounds: MapRectangle) -> bool {
        let MapRectangle { min, max } = self.area;
        let outline = || MultiPoint::from_iter(self.corners.iter().map(|it| (it.x, it.y))).convex_hull();
        let first = geo::Point::new(self.corners[0].x, self.corners[0].y);
        (min.x <= bounds.max.x && min.y <= bounds.max.y && max.x >= bounds.min.x && max.y >= bounds.min.y)
            && (polygon.intersects(&first) || polygon.intersects(&outline()))
    }
}

#[cfg(test)]
mod tests {
    use geo::Rect;
    use nalgebra::Vector3;

    use super::*;

    fn is_over(bounds: [Point3<f64>; 2], poses: [[f64; 3]; 2], [min, max]: [[f64; 2]; 2]) -> bool {
        let pose = |[x, y, yaw]: [f64; 3]| Isometry3::new(Vector3::new(x, y, 0.0), Vector3::z() * yaw);
        let polygon = Rect::new(min, max).to_polygon();
        SweptBody::new(bounds, poses.map(pose)).is_over(&polygon, MapRectangle::of(&polygon).unwrap())
    }

    #[test]
    fn a_side_a_corner_and_what_lies_between_two_poses_all_count() {
        let truck = [Point3::new(-2.0, -1.0, 0.0), Point3::new(3.0, 1.0, 2.0)];
        let (standing, turned) = ([[0.0; 3]; 2], [[0.0, 0.0, 0.5]; 2]);
        assert!(is_over(truck, standing, [[0.0, 0.99], [1.0, 9.0]]));
        assert!(!is_over(truck, standing, [[0.0, 1.01], [1.0, 9.0]]));
        assert!(is_over(truck, standing, [[0.0, 0.0], [0.1, 0.1]]));
        // The front left corner is at y = 3 sin 0.5 + cos 0.5 = 2.316.
        assert!(
            is_over(truck, turned, [[0.0, 2.31], [9.0, 9.0]])
                && !is_over(truck, turned, [[0.0, 2.32], [9.0, 9.0]])
        );
        for body in [truck, [Point3::origin(); 2]] {
            assert!(is_over(body, [[0.0; 3], [20.0, 0.0, 0.0]], [[10.0, -5.0], [10.01, 5.0]]));
            assert!(!is_over(body, [[0.0; 3], [6.0, 0.0, 0.0]], [[10.0, -5.0], [10.01, 5.0]]));
        }
    }
}
