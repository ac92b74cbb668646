//! Distances on the WGS 84 ellipsoid, for things too large for a flat world.

use geo::{Distance, Geodesic, InterpolatePoint};
use nalgebra::Point2;
use world::{GeoPoint, MapRectangle};

fn point(place: GeoPoint) -> geo::Point {
    geo::Point::new(place.lon, place.lat)
}

/// The length of a path, in metres.
pub(crate) fn length(path: &[GeoPoint]) -> f64 {
    path.windows(2).map(|leg| Geodesic.distance(point(leg[0]), point(leg[1]))).sum()
}

/// The middle of the shortest way between two places.
pub(crate) fn halfway(from: GeoPoint, to: GeoPoint) -> GeoPoint {
    let (lon, lat) = Geodesic.point_at_ratio_between(point(from), point(to), 0.5).x_y();
    GeoPoint { lat, lon }
}

/// The true width and height, through its centre, of an area of a grid that `to_geo` ties to the Earth.
pub(crate) fn size(area: MapRectangle, to_geo: impl Fn(&[Point2<f64>]) -> Vec<GeoPoint>) -> [f64; 2] {
    const PIECES: u8 = 16;
    [0, 1].map(|axis| {
        let point = |piece: u8| {
            let mut point = area.centre();
            point[axis] = area.min[axis] + area.size()[axis] * f64::from(piece) / f64::from(PIECES);
            point
        };
        let mut path = to_geo(&(0..=PIECES).map(point).collect::<Vec<_>>());
        path.retain(|place| place.is_valid());
        length(&path)
    })
}
