//! The ground: one surface for wheels and rays alike.

mod area;
pub(crate) mod grid;

pub use area::Area;
pub use grid::HeightGrid;
use nalgebra::{Point2, Vector2, Vector3};

/// The ground at one point of the map.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GroundPoint {
    /// Its z.
    pub height: f64,
    /// Its rise per metre east and north.
    pub slope: Vector2<f64>,
}

impl GroundPoint {
    /// The unit vector out of the ground.
    #[inline]
    pub fn normal(&self) -> Vector3<f64> {
        (-self.slope).push(1.0).normalize()
    }
}

/// The ground of a site. Where it has no height, the site is out of bounds.
#[derive(Clone, Debug)]
pub struct Ground {
    base: HeightGrid,
}

impl Ground {
    /// The ground that is this grid's surface.
    pub fn new(base: HeightGrid) -> Self {
        Self { base }
    }

    /// The grid that spans the site.
    pub fn base(&self) -> &HeightGrid {
        &self.base
    }

    /// The ground at a point; `None` out of bounds.
    #[inline]
    pub fn at(&self, point: Point2<f64>) -> Option<GroundPoint> {
        self.base.at(point)
    }

    /// See [`HeightGrid::smooth_up`].
    #[inline]
    pub fn smooth_up(&self, point: Point2<f64>) -> Vector3<f64> {
        self.base.smooth_up(point)
    }
}
