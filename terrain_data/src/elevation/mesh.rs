//! Triangles in the site's coordinates, as a surface.

use nalgebra::{Point2, Point3, Vector2};
use world::MapRectangle;

use super::HeightSurface;

/// A point this many metres outside a triangle is still on it, so that rounding opens no cracks.
const SLACK: f64 = 2e-3;

/// Where triangles overlap, the highest counts.
pub(super) struct TriangleSurface {
    vertices: Vec<Point3<f64>>,
    triangles: Vec<[u32; 3]>,
    buckets: TriangleIndex,
    /// Each bucket with each triangle that reaches into it, in order.
    entries: Vec<(u32, u32)>,
    /// Where each bucket's entries start.
    starts: Vec<u32>,
}

/// Squares that cover an area, about as many as there are triangles.
struct TriangleIndex {
    area: MapRectangle,
    side: f64,
    counts: Vector2<usize>,
}

impl TriangleIndex {
    fn place(&self, axis: usize, coordinate: f64) -> usize {
        (((coordinate - self.area.min[axis]) / self.side) as usize).min(self.counts[axis] - 1)
    }

    /// Row by row, so that a long thin triangle takes only the buckets along it.
    fn under(&self, corners: [Point3<f64>; 3]) -> impl Iterator<Item = usize> {
        let heights = corners.map(|corner| corner.y);
        let (south, north) =
            (heights.into_iter().fold(f64::MAX, f64::min), heights.into_iter().fold(f64::MIN, f64::max));
        (self.place(1, south - SLACK)..=self.place(1, north + SLACK)).flat_map(move |row| {
            let bottom = self.area.min.y + row as f64 * self.side;
            let (bottom, top) = (bottom - SLACK, bottom + self.side + SLACK);
            let (mut west, mut east) = (f64::MAX, f64::MIN);
            for (from, to) in [0, 1, 2].map(|edge| (corners[edge], corners[(edge + 1) % 3])) {
                if from.y != to.y && from.y.max(to.y) >= bottom && from.y.min(to.y) <= top {
                    for y in [from.y, to.y].map(|y| y.clamp(bottom, top)) {
                        let x = from.x + (to.x - from.x) * (y - from.y) / (to.y - from.y);
                        (west, east) = (west.min(x), east.max(x));
                    }
                }
            }
            (self.place(0, west - SLACK)..=self.place(0, east + SLACK))
                .map(move |column| row * self.counts.x + column)
        })
    }
}

impl TriangleSurface {
    /// Keeps the triangles that reach into `area` and are not upright.
    pub fn new(vertices: Vec<Point3<f64>>, mut triangles: Vec<[u32; 3]>, area: MapRectangle) -> Self {
        let corners = |triangle: &[u32; 3]| triangle.map(|index| vertices[index as usize]);
        triangles.retain(|triangle| {
            let flat = corners(triangle).map(|corner| corner.xy());
            plan_area(flat) > 1e-9
                && MapRectangle::around(flat).and_then(|bounds| bounds.intersection(area)).is_some()
        });
        let side = (area.size().product() / (triangles.len() + 1) as f64)
            .sqrt()
            .max(area.size().max() / 8192.0)
            .max(SLACK);
        let buckets =
            TriangleIndex { area, side, counts: area.size().map(|size| (size / side) as usize + 1) };
        let mut entries = Vec::new();
        for (index, triangle) in (0..).zip(&triangles) {
            entries.extend(buckets.under(corners(triangle)).map(|bucket| (bucket as u32, index)));
        }
        entries.sort_unstable();
        let start = |bucket: usize| entries.partition_point(|entry| (entry.0 as usize) < bucket) as u32;
        let starts = (0..=buckets.counts.product()).map(start).collect();
        Self { vertices, triangles, buckets, entries, starts }
    }

    fn corners(&self, triangle: u32) -> [Point3<f64>; 3] {
        self.triangles[triangle as usize].map(|index| self.vertices[index as usize])
    }
}

/// The area of a triangle on the map.
pub(super) fn plan_area([a, b, c]: [Point2<f64>; 3]) -> f64 {
    (b - a).perp(&(c - a)).abs() / 2.0
}

/// How far a point is outside a triangle, and the height of the triangle's nearest point.
fn nearest_on(corners: [Point3<f64>; 3], point: Point2<f64>) -> (f64, f64) {
    let [a, b, c] = corners.map(|corner| corner.xy() - point);
    let shares = [b.perp(&c), c.perp(&a), a.perp(&b)];
    let total: f64 = shares.iter().sum();
    if shares.iter().all(|share| share * total >= 0.0) {
        return (
            0.0,
            shares.iter().zip(corners).map(|(share, corner)| share * corner.z).sum::<f64>() / total,
        );
    }
    let on_edge = |edge: usize| {
        let (from, to) = (corners[edge], corners[(edge + 1) % 3]);
        let along = (to - from).xy();
        let nearest =
            from.lerp(&to, ((point - from.xy()).dot(&along) / along.norm_squared()).clamp(0.0, 1.0));
        ((nearest.xy() - point).norm(), nearest.z)
    };
    [1, 2].map(on_edge).into_iter().fold(on_edge(0), |best, next| if next.0 < best.0 { next } else { best })
}

impl HeightSurface for TriangleSurface {
    fn elevation(&self, point: Point2<f64>) -> f64 {
        let bucket = self.buckets.place(1, point.y) * self.buckets.counts.x + self.buckets.place(0, point.x);
        let (mut inside, mut beside) = (f64::NAN, f64::NAN);
        for &(_, triangle) in &self.entries[self.starts[bucket] as usize..self.starts[bucket + 1] as usize] {
            match nearest_on(self.corners(triangle), point) {
                (0.0, height) => inside = inside.max(height),
                (..SLACK, height) => beside = beside.max(height),
                _ => {}
            }
        }
        if inside.is_nan() { beside } else { inside }
    }

    /// At worst, the steepest face meets its mirror image.
    fn sharpest_crease(&self) -> f64 {
        let slope = |triangle: u32| {
            let [a, b, c] = self.corners(triangle);
            let normal = (b - a).cross(&(c - a));
            normal.xy().norm() / normal.z.abs()
        };
        2.0 * (0..self.triangles.len() as u32).map(slope).fold(0.0, f64::max)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn the_buckets_miss_no_triangle(
            corners in prop::collection::vec([-30.0..30.0, -30.0..30.0, 0.0..9.0f64], 90),
            points in prop::collection::vec([-20.0..20.0, -10.0..10.0f64], 20),
        ) {
            let vertices: Vec<_> = corners.into_iter().map(Point3::from).collect();
            let area = MapRectangle::centred(Point2::origin(), Vector2::new(40.0, 20.0));
            let mesh = TriangleSurface::new(vertices.clone(), (0..30).map(|n| [3 * n, 3 * n + 1, 3 * n + 2]).collect(), area);
            for point in points.into_iter().map(Point2::from) {
                let all = vertices.chunks(3).map(|corners| nearest_on(corners.try_into().unwrap(), point));
                let highest = all.filter(|(outside, _)| *outside == 0.0).map(|(_, height)| height).reduce(f64::max);
                prop_assert!(highest.is_none_or(|highest| mesh.elevation(point) == highest));
            }
        }
    }
}
