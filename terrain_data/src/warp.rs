//! A change of coordinates that is cheap enough to make for every vertex of the ground.

use nalgebra::{Point2, Vector2};
use serde::{Deserialize, Serialize};
use world::{HeightGrid, MapRectangle};

use crate::packing::{pair, points};

/// A smooth map of the plane, computed exactly on a coarse lattice and interpolated between.
#[derive(Serialize, Deserialize)]
pub(crate) struct InterpolatedTransform {
    #[serde(with = "pair")]
    corner: Point2<f64>,
    spacing: f64,
    columns: usize,
    #[serde(with = "points")]
    images: Vec<Point2<f64>>,
}

impl InterpolatedTransform {
    /// Samples `exact`, which maps many points at a time, over `area`.
    pub fn new(area: MapRectangle, exact: impl FnOnce(&[Point2<f64>]) -> Vec<Point2<f64>>) -> Self {
        // Map projections bend on the scale of the Earth: over 50 m, by less than 0.1 mm.
        let spacing = (area.size().max() / 256.0).max(50.0).min(area.size().max() / 4.0).max(1.0);
        let [columns, rows] = HeightGrid::vertex_counts(area, spacing);
        let node = |index: usize| area.min + Vector2::new(index % columns, index / columns).cast() * spacing;
        let nodes: Vec<_> = (0..columns * rows).map(node).collect();
        Self { corner: area.min, spacing, columns, images: exact(&nodes) }
    }

    /// The bounds of the image.
    pub fn image_area(&self) -> Option<MapRectangle> {
        MapRectangle::around(self.images.iter().copied().filter(|point| !point.x.is_nan()))
    }

    #[inline]
    pub fn apply(&self, point: Point2<f64>) -> Point2<f64> {
        let at = (point - self.corner) / self.spacing;
        let column = (at.x as usize).min(self.columns - 2);
        let row = (at.y as usize).min(self.images.len() / self.columns - 2);
        let along = |row: usize| {
            let first = row * self.columns + column;
            self.images[first].lerp(&self.images[first + 1], at.x - column as f64)
        };
        along(row).lerp(&along(row + 1), at.y - row as f64)
    }
}
