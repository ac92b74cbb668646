//! Where the sun is: Meeus, *Astronomical Algorithms*, chapters 12 and 25. Good to about 0.01°, without refraction.

use nalgebra::{Rotation3, Vector3};

use crate::GeoPoint;

/// The unit vector towards the sun: east, north and up.
pub(crate) fn direction(unix_time: f64, place: GeoPoint) -> Vector3<f64> {
    const UNIX_TIME_OF_J2000: f64 = 946_728_000.0;
    let (sin, cos) = (|angle: f64| libm::sin(angle.to_radians()), |angle: f64| libm::cos(angle.to_radians()));
    let days = (unix_time - UNIX_TIME_OF_J2000) / 86_400.0;
    let centuries = days / 36_525.0;

    let anomaly = 357.529_11 + 35_999.050_29 * centuries;
    let centre = (1.914_602 - 0.004_817 * centuries) * sin(anomaly)
        + 0.019_993 * sin(2.0 * anomaly)
        + 0.000_289 * sin(3.0 * anomaly);
    let aberration = 0.005_69;
    let longitude = 280.466_46 + 36_000.769_83 * centuries + centre - aberration;
    let obliquity = 23.439_291 - 0.013_004_2 * centuries;
    let equatorial =
        Vector3::new(cos(longitude), cos(obliquity) * sin(longitude), sin(obliquity) * sin(longitude));

    let sidereal_time = 280.460_618_37 + 360.985_647_366_29 * days + place.lon;
    // Turned so that x points to where the local meridian crosses the equator.
    let sun = Rotation3::new(Vector3::z() * -(sidereal_time % 360.0).to_radians()) * equatorial;
    Vector3::new(
        sun.y,
        cos(place.lat) * sun.z - sin(place.lat) * sun.x,
        sin(place.lat) * sun.z + cos(place.lat) * sun.x,
    )
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;
    use crate::Environment;

    fn azimuth_and_elevation(unix_time: f64, lat: f64, lon: f64) -> (f64, f64) {
        let sun = direction(unix_time, GeoPoint { lat, lon });
        (libm::atan2(sun.x, sun.y).to_degrees().rem_euclid(360.0), libm::asin(sun.z).to_degrees())
    }

    /// Reda and Andreas, NREL/TP-560-34302, appendix A.5: Golden, Colorado, 17 October 2003, 12:30:30 at UTC-7.
    #[test]
    fn it_agrees_with_the_example_of_the_solar_position_algorithm() {
        let (azimuth, elevation) = azimuth_and_elevation(1_066_419_030.0, 39.742_476, -105.178_6);
        let refraction = 0.0163;
        assert_abs_diff_eq!(azimuth, 194.340_24, epsilon = 0.01);
        assert_abs_diff_eq!(elevation + refraction, 90.0 - 50.111_62, epsilon = 0.01);
    }

    /// Meeus, example 25.a: on 13 October 1992 at 0 h the declination, which is the elevation at the pole, is -7.78507°.
    #[test]
    fn it_agrees_with_the_example_of_meeus() {
        assert_abs_diff_eq!(azimuth_and_elevation(718_934_400.0, 90.0, 0.0).1, -7.785_07, epsilon = 0.01);
    }

    #[test]
    fn at_solar_noon_south_of_the_equator_it_is_due_north() {
        let place = GeoPoint { lat: -33.9, lon: 151.2 };
        let sun = direction(Environment::at_solar_time(12.0 * 3600.0, place), place);
        assert!(sun.x.abs() < 2e-3 && sun.y > 0.5);
    }
}
