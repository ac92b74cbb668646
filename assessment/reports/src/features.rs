//! A run as features of a map, in degrees: what GeoJSON and KML both hold.

use geo::orient::{Direction, Orient};
use nalgebra::Point2;
use scoring::Report;
use world::ZoneRule;

use crate::history::{HistoryItemKind, RunHistory};
use crate::words::{self, rounded};

/// Longitude and latitude.
pub(crate) type LonLat = [f64; 2];

pub(crate) enum FeatureGeometry {
    Point(LonLat),
    Line(Vec<LonLat>),
    /// The outline, anticlockwise, and then any holes.
    Polygon(Vec<Vec<LonLat>>),
}

pub(crate) struct MapFeature {
    /// Those of one kind follow each other.
    pub kind: &'static str,
    pub name: String,
    /// As `#rrggbb`.
    pub colour: &'static str,
    pub shape: FeatureGeometry,
    /// Of each point of a track, or of a moment; when a zone came into force.
    pub times: Vec<f64>,
    pub details: Option<String>,
}

pub(crate) fn of(history: &RunHistory, report: &Report) -> Vec<MapFeature> {
    const RED: &str = "#d3222c";
    const WHITE: &str = "#ffffff";
    let locate = |point: Point2<f64>| {
        let place = report.origin.to_geo(point);
        [place.lon, place.lat].map(|degrees| rounded(degrees, 8))
    };
    let plain = |kind, name: &String, colour, shape| MapFeature {
        kind,
        name: name.clone(),
        colour,
        shape,
        times: Vec::new(),
        details: None,
    };
    let mut features = Vec::new();
    for track in &history.tracks {
        let mut points: Vec<_> =
            track.samples.iter().map(|sample| locate(sample.motion.position())).collect();
        let times = track.samples.iter().map(|sample| sample.tick.seconds()).collect();
        let has_moved = points.iter().any(|point| *point != points[0]);
        let shape =
            if has_moved { FeatureGeometry::Line(points) } else { FeatureGeometry::Point(points.remove(0)) };
        let kind = if track.vehicle.is_some() { "track" } else { "actor" };
        features.push(MapFeature { times, ..plain(kind, &track.name, track.colour(), shape) });
    }
    for (name, route) in &history.routes {
        features.push(plain(
            "route",
            name,
            WHITE,
            FeatureGeometry::Line(route.waypoints().iter().copied().map(locate).collect()),
        ));
    }
    for zone in &history.zones {
        let polygon = zone.polygon.orient(Direction::Default);
        let rings = [polygon.exterior()].into_iter().chain(polygon.interiors());
        let rings = rings.map(|ring| ring.coords().map(|at| locate(Point2::new(at.x, at.y))).collect());
        let (colour, details) = match zone.rule {
            Some(ZoneRule::NoGo) => (RED, Some("no-go".into())),
            Some(ZoneRule::SpeedLimit(limit)) => {
                ("#c98a00", Some(format!("{} km/h", rounded(limit * 3.6, 1))))
            }
            None => ("#4b3fb5", None),
        };
        let feature = plain("zone", &zone.name, colour, FeatureGeometry::Polygon(rings.collect()));
        features.push(MapFeature { times: vec![zone.from.seconds()], details, ..feature });
    }
    features.extend(
        history
            .places
            .iter()
            .map(|(name, at)| plain("place", name, WHITE, FeatureGeometry::Point(locate(*at)))),
    );
    for (kind, colour, is_incident) in [("event", WHITE, false), ("incident", RED, true)] {
        for moment in
            history.moments.iter().filter(|moment| (moment.kind == HistoryItemKind::Incident) == is_incident)
        {
            features.extend(moment.point.map(|point| MapFeature {
                times: vec![moment.tick.seconds()],
                details: Some(words::one_line(&moment.reasons.join(". "))).filter(|text| !text.is_empty()),
                ..plain(kind, &moment.text, colour, FeatureGeometry::Point(locate(point)))
            }));
        }
    }
    features
}
