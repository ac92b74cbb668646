//! Areas in which satellite receivers are jammed or deceived.

use geo::{Intersects, Polygon};
use nalgebra::{Point2, Vector2};

use crate::World;

/// What happens to a receiver.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum GnssInterference {
    /// It has no fix.
    Jamming,
    /// Its fix is so far to the east and the north, and looks as good as ever.
    Shift(Vector2<f64>),
}

/// An area of interference, at all heights.
#[derive(Clone, Debug)]
pub struct GnssZone {
    /// In metres east and north.
    pub polygon: Polygon,
    /// What happens in it.
    pub interference: GnssInterference,
}

impl World {
    /// Of the zones that hold a point, one that jams, or else the last.
    pub fn gnss_interference_at(&self, point: Point2<f64>) -> Option<GnssInterference> {
        let holds = |zone: &&GnssZone| zone.polygon.intersects(&geo::Point::new(point.x, point.y));
        self.gnss_zones
            .iter()
            .filter(holds)
            .map(|zone| zone.interference)
            .max_by_key(|it| *it == GnssInterference::Jamming)
    }
}
