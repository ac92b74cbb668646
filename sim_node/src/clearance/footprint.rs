//! A ground vehicle as seen from above: the rectangle round its body and its wheels.

use nalgebra::{Point3, Vector2, Vector3};
use vehicles::Vehicle;
use world::between_heights;

/// In `base_link`. It reaches from the ground to the top of the body.
pub(super) struct Footprint {
    min: Vector2<f64>,
    max: Vector2<f64>,
    height: f64,
}

impl Footprint {
    /// Its wheels count as pointing straight ahead.
    pub fn of(vehicle: &Vehicle) -> Self {
        let [min, max] = vehicle.footprint();
        Self { min, max, height: vehicle.body_bounds()[1].z }
    }

    /// No part of it is further than this from `base_link`.
    pub fn reach(&self) -> f64 {
        self.max.sup(&-self.min).push(self.height).norm()
    }

    pub fn corners(&self) -> [Point3<f64>; 4] {
        let (min, max) = (self.min, self.max);
        [[max.x, max.y], [min.x, max.y], [min.x, min.y], [max.x, min.y]].map(|[x, y]| Point3::new(x, y, 0.0))
    }

    /// To the box along its own axes that holds some points with a margin; infinite if that is not at its height.
    pub fn distance_to_box_round(&self, points: impl Iterator<Item = Point3<f64>>, margin: f64) -> f64 {
        let empty = [f64::INFINITY, f64::NEG_INFINITY].map(Vector3::repeat);
        let [min, max] =
            points.fold(empty, |[min, max], point| [min.inf(&point.coords), max.sup(&point.coords)]);
        let gaps = (min.xy() - self.max).sup(&(self.min - max.xy())).map(|gap| gap.max(0.0));
        if min.z - margin > self.height || max.z + margin < 0.0 {
            f64::INFINITY
        } else {
            (gaps.norm() - margin).max(0.0)
        }
    }

    /// To the part of a triangle that is at its height; infinite if no part is.
    pub fn distance_to_triangle(&self, corners: [Point3<f64>; 3]) -> f64 {
        match corners.iter().all(|corner| (0.0..=self.height).contains(&corner.z)) {
            true => self.distance_to(&corners),
            false => self.distance_to(&between_heights(corners.into(), 0.0, self.height)),
        }
    }

    /// To a convex polygon, as seen from above; zero if they overlap.
    pub fn distance_to(&self, polygon: &[Point3<f64>]) -> f64 {
        let corners = self.corners();
        let ends = polygon.iter().zip(polygon.iter().cycle().skip(1));
        let edges = ends.map(|(start, end)| (start.coords.xy(), (end - start).xy()));
        let separates = |axis: Vector2<f64>| {
            let span = |points: &[Point3<f64>]| {
                let along = points.iter().map(|point| point.coords.xy().dot(&axis));
                along.fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], at| [low.min(at), high.max(at)])
            };
            let (own, other) = (span(&corners), span(polygon));
            own[1] < other[0] || other[1] < own[0]
        };
        let normals = edges.clone().map(|(_, along)| Vector2::new(-along.y, along.x));
        if ![Vector2::x(), Vector2::y()].into_iter().chain(normals).any(separates) {
            return 0.0;
        }
        let of_edge = |(start, along): (Vector2<f64>, Vector2<f64>)| {
            let to_corner = |corner: Point3<f64>| {
                let offset = corner.coords.xy() - start;
                let share = offset.dot(&along) / along.norm_squared().max(f64::MIN_POSITIVE);
                (along * share.clamp(0.0, 1.0) - offset).norm_squared()
            };
            let to_start = (start - start.sup(&self.min).inf(&self.max)).norm_squared();
            corners.map(to_corner).into_iter().fold(to_start, f64::min)
        };
        edges.map(of_edge).fold(f64::INFINITY, f64::min).sqrt()
    }
}
