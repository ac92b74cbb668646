//! Areas in which a rule holds.

use geo::{BoundingRect, Intersects, Polygon};
use nalgebra::Point2;
use serde::{Deserialize, Serialize};

use crate::Area;

/// What a zone asks of a vehicle whose `base_link` is inside it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Rule {
    /// Not to be there.
    NoGo,
    /// To go no faster than this.
    SpeedLimit(f64),
}

/// A polygon with a rule.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "Stored", into = "Stored")]
pub struct Zone {
    /// What reports call it.
    pub name: String,
    /// What it asks.
    pub rule: Rule,
    polygon: Polygon,
    bounds: Option<Area>,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    name: String,
    rule: Rule,
    /// The outline, then any holes.
    rings: Vec<Vec<[f64; 2]>>,
}

impl Zone {
    /// The polygon is in metres east and north.
    pub fn new(name: String, rule: Rule, polygon: Polygon) -> Self {
        Self { name, rule, bounds: Area::of(&polygon), polygon }
    }

    /// Where it is.
    pub fn polygon(&self) -> &Polygon {
        &self.polygon
    }

    /// Whether a point is inside or on the edge.
    pub fn contains(&self, point: Point2<f64>) -> bool {
        self.bounds.is_some_and(|bounds| bounds.contains(point))
            && self.polygon.intersects(&geo::Point::new(point.x, point.y))
    }

    /// The lowest limit among the zones that hold a point; infinite if there is none.
    pub fn speed_limit_at(zones: &[Self], point: Point2<f64>) -> f64 {
        let limit = |zone: &Self| match zone.rule {
            Rule::SpeedLimit(limit) if zone.contains(point) => limit,
            _ => f64::INFINITY,
        };
        zones.iter().map(limit).fold(f64::INFINITY, f64::min)
    }
}

impl Area {
    /// The smallest area that holds a geometry; `None` if that is empty.
    pub fn of(geometry: &impl BoundingRect<f64>) -> Option<Self> {
        let bounds = geometry.bounding_rect().into()?;
        Self::around([bounds.min(), bounds.max()].map(|corner| Point2::new(corner.x, corner.y)))
    }
}

impl From<Stored> for Zone {
    fn from(Stored { name, rule, rings }: Stored) -> Self {
        let mut rings = rings.into_iter().map(geo::LineString::from);
        Self::new(
            name,
            rule,
            Polygon::new(rings.next().unwrap_or_else(geo::LineString::empty), rings.collect()),
        )
    }
}

impl From<Zone> for Stored {
    fn from(Zone { name, rule, polygon, .. }: Zone) -> Self {
        let rings = [polygon.exterior()].into_iter().chain(polygon.interiors());
        Self {
            name,
            rule,
            rings: rings.map(|ring| ring.coords().map(|&point| point.into()).collect()).collect(),
        }
    }
}
