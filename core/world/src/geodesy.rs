//! Between latitude and longitude and local metres.

use nalgebra::{Matrix3, Point2, Vector3};
use serde::{Deserialize, Serialize};

// The WGS 84 ellipsoid (NIMA TR8350.2).
const SEMI_MAJOR_AXIS: f64 = 6_378_137.0;
const FLATTENING: f64 = 1.0 / 298.257_223_563;
const AXIS_RATIO_SQUARED: f64 = (1.0 - FLATTENING) * (1.0 - FLATTENING);

/// A place on the WGS 84 ellipsoid, in degrees.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct GeoPoint {
    /// North of the equator.
    pub lat: f64,
    /// East of Greenwich.
    pub lon: f64,
}

impl GeoPoint {
    /// Whether latitude and longitude are within their ranges.
    pub fn is_valid(self) -> bool {
        self.lat.abs() <= 90.0 && self.lon.abs() <= 180.0
    }

    /// The rows are east, north and up, in Earth-centred coordinates.
    pub fn local_from_earth(self) -> Matrix3<f64> {
        let (sin_lat, cos_lat) = libm::sincos(self.lat.to_radians());
        let (sin_lon, cos_lon) = libm::sincos(self.lon.to_radians());
        Matrix3::from_rows(&[
            [-sin_lon, cos_lon, 0.0].into(),
            [-sin_lat * cos_lon, -sin_lat * sin_lon, cos_lat].into(),
            [cos_lat * cos_lon, cos_lat * sin_lon, sin_lat].into(),
        ])
    }

    /// In Earth-centred coordinates.
    pub fn earth_centred(self) -> Vector3<f64> {
        let up = self.local_from_earth().row(2).transpose();
        let prime_vertical = SEMI_MAJOR_AXIS / (1.0 - (1.0 - AXIS_RATIO_SQUARED) * up.z * up.z).sqrt();
        prime_vertical * Vector3::new(up.x, up.y, AXIS_RATIO_SQUARED * up.z)
    }

    /// The place under a point in Earth-centred coordinates, and the point's height above it.
    pub fn under(point: Vector3<f64>) -> (Self, f64) {
        let (mut place, mut height, mut surface) = (Self::default(), 0.0, point);
        // Each round shrinks the error by about the flattening.
        for _ in 0..4 {
            place = Self {
                lat: libm::atan2(surface.z, AXIS_RATIO_SQUARED * surface.xy().norm()).to_degrees(),
                lon: libm::atan2(point.y, point.x).to_degrees(),
            };
            let up = place.local_from_earth().row(2).transpose();
            height = up.dot(&(point - place.earth_centred()));
            surface = point - up * height;
        }
        (place, height)
    }
}

impl std::fmt::Display for GeoPoint {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "lat {:.6}, lon {:.6}", self.lat, self.lon)
    }
}

/// What a site's elevations count from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct VerticalDatum {
    /// Of mean sea level above the WGS 84 ellipsoid, at the site's origin.
    pub geoid_height: f64,
    /// Whether they count from the ellipsoid, and not from the sea.
    pub is_ellipsoid: bool,
}

impl VerticalDatum {
    /// The height of elevation zero above the ellipsoid. A `geoid_height` that is given replaces the site's.
    pub fn above_ellipsoid(self, geoid_height: Option<f64>) -> f64 {
        if self.is_ellipsoid { 0.0 } else { geoid_height.unwrap_or(self.geoid_height) }
    }

    /// The elevation of mean sea level.
    pub fn mean_sea_level(self) -> f64 {
        if self.is_ellipsoid { self.geoid_height } else { 0.0 }
    }
}

/// East-north-up coordinates on the plane that touches the ellipsoid at an origin.
///
/// North is true north at the origin. Distances from it fall short by 4 mm at 10 km and 0.5 m at 50 km.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LocalFrame {
    /// Where x and y are zero.
    #[serde(flatten)]
    pub origin: GeoPoint,
    /// The elevation at which z is zero, in the vertical datum of the elevation data.
    pub elevation_m: f64,
}

impl LocalFrame {
    /// The frame about `origin`, with z zero at elevation zero.
    pub fn about(origin: GeoPoint) -> Self {
        Self { origin, elevation_m: 0.0 }
    }

    /// Metres east and north of the origin.
    pub fn to_local(&self, point: GeoPoint) -> Point2<f64> {
        let offset = self.origin.local_from_earth() * (point.earth_centred() - self.origin.earth_centred());
        if offset.z > -SEMI_MAJOR_AXIS {
            return offset.xy().into();
        }
        // Seen from above, the far side of the Earth folds back over the site. Keep it far away.
        (offset.xy().try_normalize(1.0).unwrap_or([1.0, 0.0].into()) * offset.norm()).into()
    }

    /// The inverse of [`Self::to_local`], for points on this side of the Earth.
    pub fn to_geo(&self, point: Point2<f64>) -> GeoPoint {
        let earth_from_local = self.origin.local_from_earth().transpose();
        let above = self.origin.earth_centred() + earth_from_local * point.coords.push(0.0);
        let up = earth_from_local.column(2).into_owned();
        // Drop along the origin's vertical to the ellipsoid: a quadratic in the drop.
        let dot = |a: Vector3<f64>, b: Vector3<f64>| a.x * b.x + a.y * b.y + a.z * b.z / AXIS_RATIO_SQUARED;
        let (half_b, c) = (dot(above, up), dot(above, above) - SEMI_MAJOR_AXIS * SEMI_MAJOR_AXIS);
        let surface = above - up * c / (half_b + (half_b * half_b - dot(up, up) * c).max(0.0).sqrt());
        GeoPoint {
            lat: libm::atan2(surface.z, AXIS_RATIO_SQUARED * surface.xy().norm()).to_degrees(),
            lon: libm::atan2(surface.y, surface.x).to_degrees(),
        }
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_degree_has_its_textbook_length_at_45_north() {
        let frame = LocalFrame::about(GeoPoint { lat: 45.0, lon: 10.0 });
        assert_abs_diff_eq!(frame.to_local(GeoPoint { lat: 45.001, lon: 10.0 }).y, 111.132, epsilon = 1e-3);
        assert_abs_diff_eq!(frame.to_local(GeoPoint { lat: 45.0, lon: 10.001 }).x, 78.847, epsilon = 1e-3);
    }

    #[test]
    fn the_antipode_is_not_on_the_site() {
        let frame = LocalFrame::about(GeoPoint { lat: 0.0, lon: 10.0 });
        assert!(frame.to_local(GeoPoint { lat: 0.0, lon: -170.0 }).coords.norm() > 1e7);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn there_and_back_anywhere(lat in -90.0..=90.0, lon in -180.0..=180.0, x in -5e4..5e4, y in -5e4..5e4) {
            let frame = LocalFrame::about(GeoPoint { lat, lon });
            let point = Point2::new(x, y);
            prop_assert!((frame.to_local(frame.to_geo(point)) - point).norm() < 1e-6);
        }
    }
}
