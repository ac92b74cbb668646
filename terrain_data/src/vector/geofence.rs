//! The fences of a mission plan, as the areas that they forbid.

use std::f64::consts::TAU;

use config::InputError;
use geo::{LineString, Polygon};
use nalgebra::Point2;
use serde::{Deserialize, Serialize};
use world::{GeoPoint, LocalFrame, MapRectangle};

use crate::vector::{Feature, Shape, Vertex};

/// A fence that keeps a vehicle in forbids a band round it, which no vehicle can leave without entering. In metres.
const BAND: f64 = 2000.0;
/// Those of a circle, which is then within 0.015 % of its radius.
const CORNERS: u32 = 180;

/// Where a plan forbids its vehicle to go.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Geofence {
    /// What reports call it.
    pub name: String,
    /// The outline of the forbidden area, then any hole.
    rings: Vec<Vec<GeoPoint>>,
}

impl Geofence {
    /// `number` counts the plan's fences from 1.
    pub(crate) fn polygon(number: usize, keeps_in: bool, corners: Vec<GeoPoint>) -> Result<Self, InputError> {
        if corners.len() < 3 || !corners.iter().all(|corner| corner.is_valid()) {
            return Err(
                InputError::new(format!("fence {number} is not a shape on the Earth")).help("draw it again")
            );
        }
        let frame = LocalFrame::about(corners[0]);
        let bounds =
            MapRectangle::around(corners.iter().map(|corner| frame.to_local(*corner))).filter(|_| keeps_in);
        let band = bounds.map(|MapRectangle { min, max }| {
            let (min, max) = (min.map(|edge| edge - BAND), max.map(|edge| edge + BAND));
            [min, Point2::new(max.x, min.y), max, Point2::new(min.x, max.y)]
                .map(|corner| frame.to_geo(corner))
                .to_vec()
        });
        let name = format!("keep-{} fence {number}", if keeps_in { "in" } else { "out" });
        Ok(Self { name, rings: band.into_iter().chain([corners]).collect() })
    }

    pub(crate) fn circle(
        number: usize,
        keeps_in: bool,
        centre: GeoPoint,
        radius: f64,
    ) -> Result<Self, InputError> {
        let corner = |index: u32| {
            let (sin, cos) = libm::sincos(TAU * f64::from(index) / f64::from(CORNERS));
            LocalFrame::about(centre).to_geo(Point2::new(cos, sin) * radius)
        };
        let count = if centre.is_valid() && radius > 0.0 && radius < 1e6 { CORNERS } else { 0 };
        Self::polygon(number, keeps_in, (0..count).map(corner).collect())
    }

    /// The forbidden area, in local metres.
    pub fn area(&self, frame: &LocalFrame) -> Polygon {
        let ring = |ring: &Vec<GeoPoint>| {
            LineString::from_iter(ring.iter().map(|place| <[f64; 2]>::from(frame.to_local(*place))))
        };
        let mut rings = self.rings.iter().map(ring);
        Polygon::new(rings.next().unwrap_or_else(LineString::empty), rings.collect())
    }

    pub(crate) fn feature(&self) -> Feature {
        let ring = |ring: &Vec<GeoPoint>| {
            ring.iter().map(|place| Vertex::new(place.lon, place.lat, f64::NAN)).collect()
        };
        let keeps = if self.rings.len() > 1 { "in" } else { "out" };
        Feature {
            shapes: vec![Shape::Polygon(self.rings.iter().map(ring).collect())],
            attributes: vec![("name".into(), self.name.clone()), ("keeps".into(), keeps.into())],
            id: "the plan's fences".into(),
            ..Feature::default()
        }
    }
}
