//! Areas in which a rule holds.

use geo::{BoundingRect, Intersects, Polygon};
use nalgebra::Point2;
use serde::{Deserialize, Serialize};

use crate::{MapRectangle, Medium};

/// What a zone asks of a vehicle.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ZoneRule {
    /// To keep its whole body out.
    NoGo,
    /// To go no faster than this while `base_link` is inside.
    SpeedLimit(f64),
}

/// At which heights a zone's rule holds, and for whom. By default it holds everywhere and for all.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ZoneScope {
    /// In metres above the ground.
    pub floor: Option<f64>,
    /// Likewise.
    pub ceiling: Option<f64>,
    /// Names of vehicles, or of what carries them. An empty list binds all.
    pub binds: Vec<String>,
}

impl ZoneScope {
    /// The names that stand for all vehicles of a kind.
    pub const KINDS: [(&str, Medium); 3] =
        [("ground", Medium::Ground), ("air", Medium::Air), ("water", Medium::Water)];

    /// Whether the rule is for this vehicle.
    pub fn binds(&self, vehicle: &str, medium: Medium) -> bool {
        let is_named = |name: &String| name == vehicle || Self::KINDS.contains(&(name.as_str(), medium));
        self.binds.is_empty() || self.binds.iter().any(is_named)
    }

    /// Whether the rule holds anywhere between two heights above the ground. Where those are unknown, it does.
    pub fn spans(&self, altitudes: Option<[f64; 2]>) -> bool {
        altitudes.is_none_or(|[low, high]| {
            self.floor.is_none_or(|floor| floor <= 0.0 || high >= floor)
                && self.ceiling.is_none_or(|top| low <= top)
        })
    }

    /// Whether it has a floor or a ceiling.
    pub fn has_heights(&self) -> bool {
        self.floor.is_some() || self.ceiling.is_some()
    }
}

/// A polygon with a rule.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "StoredZone", into = "StoredZone")]
pub struct Zone {
    /// What reports call it.
    pub name: String,
    /// What it asks.
    pub rule: ZoneRule,
    /// Where and for whom that holds.
    pub scope: ZoneScope,
    polygon: Polygon,
    bounds: Option<MapRectangle>,
}

#[derive(Serialize, Deserialize)]
struct StoredZone {
    name: String,
    rule: ZoneRule,
    #[serde(default)]
    scope: Option<ZoneScope>,
    /// The outline, then any holes.
    rings: Vec<Vec<[f64; 2]>>,
}

impl Zone {
    /// The polygon is in metres east and north.
    pub fn new(name: String, rule: ZoneRule, scope: ZoneScope, polygon: Polygon) -> Self {
        Self { name, rule, scope, bounds: MapRectangle::of(&polygon), polygon }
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

    /// The rectangle round its polygon, unless that is empty.
    pub fn bounds(&self) -> Option<MapRectangle> {
        self.bounds
    }

    /// Whether any of a straight step is inside.
    pub fn meets(&self, [from, to]: [Point2<f64>; 2]) -> bool {
        self.bounds.is_some_and(|bounds| bounds.grown((to - from).norm()).contains(to))
            && self.polygon.intersects(&geo::Line::new((from.x, from.y), (to.x, to.y)))
    }

    /// The lowest limit among the zones that a straight step meets; infinite if there is none.
    pub fn speed_limit_on<'a>(zones: impl IntoIterator<Item = &'a Self>, step: [Point2<f64>; 2]) -> f64 {
        let limit = |zone: &Self| match zone.rule {
            ZoneRule::SpeedLimit(limit) if zone.meets(step) => limit,
            _ => f64::INFINITY,
        };
        zones.into_iter().map(limit).fold(f64::INFINITY, f64::min)
    }
}

impl MapRectangle {
    /// The smallest area that holds a geometry; `None` if that is empty.
    pub fn of(geometry: &impl BoundingRect<f64>) -> Option<Self> {
        let bounds = geometry.bounding_rect().into()?;
        Self::around([bounds.min(), bounds.max()].map(|corner| Point2::new(corner.x, corner.y)))
    }
}

impl From<StoredZone> for Zone {
    fn from(StoredZone { name, rule, scope, rings }: StoredZone) -> Self {
        // Records of version 1 have no scope, and their speed zones bound ground vehicles only.
        let binds = if rule == ZoneRule::NoGo { Vec::new() } else { vec![ZoneScope::KINDS[0].0.into()] };
        let mut rings = rings.into_iter().map(geo::LineString::from);
        Self::new(
            name,
            rule,
            scope.unwrap_or(ZoneScope { binds, ..ZoneScope::default() }),
            Polygon::new(rings.next().unwrap_or_else(geo::LineString::empty), rings.collect()),
        )
    }
}

impl From<Zone> for StoredZone {
    fn from(Zone { name, rule, scope, polygon, .. }: Zone) -> Self {
        let rings = [polygon.exterior()].into_iter().chain(polygon.interiors());
        Self {
            name,
            rule,
            scope: Some(scope),
            rings: rings.map(|ring| ring.coords().map(|&point| point.into()).collect()).collect(),
        }
    }
}
