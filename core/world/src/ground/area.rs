//! A rectangle on the map.

use nalgebra::{Point2, Vector2};

/// A rectangle with its sides along the axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MapRectangle {
    /// The south-west corner.
    pub min: Point2<f64>,
    /// The north-east corner.
    pub max: Point2<f64>,
}

impl MapRectangle {
    /// The smallest area that holds all the points; `None` if there are none.
    pub fn around(points: impl IntoIterator<Item = Point2<f64>>) -> Option<Self> {
        points.into_iter().map(|point| Self { min: point, max: point }).reduce(Self::union)
    }

    /// The area of this size about a centre.
    #[inline]
    pub fn centred(centre: Point2<f64>, size: Vector2<f64>) -> Self {
        Self { min: centre - size / 2.0, max: centre + size / 2.0 }
    }

    /// The smallest area that holds both.
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.inf(&other.min), max: self.max.sup(&other.max) }
    }

    /// What the two share, if anything.
    #[inline]
    pub fn intersection(self, other: Self) -> Option<Self> {
        let shared = Self { min: self.min.sup(&other.min), max: self.max.inf(&other.max) };
        (shared.min.x <= shared.max.x && shared.min.y <= shared.max.y).then_some(shared)
    }

    /// Larger by `margin` on every side.
    #[inline]
    pub fn grown(self, margin: f64) -> Self {
        Self { min: self.min - Vector2::repeat(margin), max: self.max + Vector2::repeat(margin) }
    }

    /// Width and height.
    #[inline]
    pub fn size(self) -> Vector2<f64> {
        self.max - self.min
    }

    /// The middle.
    #[inline]
    pub fn centre(self) -> Point2<f64> {
        self.min + self.size() / 2.0
    }

    /// Whether the point is inside or on the edge.
    #[inline]
    pub fn contains(self, point: Point2<f64>) -> bool {
        (self.min.x..=self.max.x).contains(&point.x) && (self.min.y..=self.max.y).contains(&point.y)
    }

    /// Points round the edge, `per_side` to a side: what an area is carried into another projection by.
    pub fn outline(self, per_side: usize) -> impl Iterator<Item = Point2<f64>> {
        (0..per_side).flat_map(move |step| {
            let along = self.size() * step as f64 / per_side as f64;
            let (min, max) = (self.min, self.max);
            [
                [min.x + along.x, min.y],
                [max.x, min.y + along.y],
                [max.x - along.x, max.y],
                [min.x, max.y - along.y],
            ]
            .map(Point2::from)
        })
    }
}
