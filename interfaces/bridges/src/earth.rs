//! Between the flat world, whose axes are east, north and up, and the round Earth of other systems.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use nalgebra::{Matrix3, Point3, Rotation3, Vector3};
use world::{GeoPoint, LocalFrame, Motion};

/// Where the world lies on the Earth. It is wrapped around it, so what is level stays level.
#[derive(Clone, Copy, Debug)]
pub struct EarthFrame {
    /// The world's origin.
    pub frame: LocalFrame,
    /// Of the elevation data's datum, above the ellipsoid.
    pub geoid_height: f64,
}

/// A body's motion as a navigator tells it. Its own axes are forward, right and down.
#[derive(Clone, Copy, Debug)]
pub struct GeodeticState {
    /// Where it is.
    pub place: GeoPoint,
    /// In the datum of the elevation data, which is taken for sea level.
    pub altitude: f64,
    /// Into north, east and down.
    pub local_from_body: Rotation3<f64>,
    /// North, east and down.
    pub velocity: Vector3<f64>,
    /// About its own axes.
    pub angular_velocity: Vector3<f64>,
}

/// Turns east, north and up into north, east and down; and back.
fn swap() -> Rotation3<f64> {
    Rotation3::from_matrix_unchecked(Matrix3::new(0.0, 1.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, -1.0))
}

/// Turns forward, left and up into forward, right and down; and back.
fn flip() -> Rotation3<f64> {
    Rotation3::from_matrix_unchecked(Matrix3::from_diagonal(&Vector3::new(1.0, -1.0, -1.0)))
}

/// From north, east and down at a place into Earth-centred axes.
pub(crate) fn earth_from_local(place: GeoPoint) -> Rotation3<f64> {
    Rotation3::from_matrix_unchecked(place.local_from_earth().transpose()) * swap()
}

/// Into the range from -π to π.
fn wrapped(angle: f64) -> f64 {
    (angle + PI).rem_euclid(TAU) - PI
}

impl EarthFrame {
    /// How far anticlockwise of true east the world's x axis points. It is zero only on the origin's meridian.
    fn convergence(&self, place: GeoPoint) -> f64 {
        let x = place.local_from_earth() * self.frame.origin.local_from_earth().row(0).transpose();
        libm::atan2(x.y, x.x)
    }

    /// From the world's axes into north, east and down at a place.
    pub fn local_from_world(&self, place: GeoPoint) -> Rotation3<f64> {
        swap() * Rotation3::from_axis_angle(&Vector3::z_axis(), self.convergence(place))
    }

    /// The yaw in the world of a true heading at a place.
    pub fn yaw(&self, heading: f64, place: GeoPoint) -> f64 {
        wrapped(FRAC_PI_2 - self.convergence(place) - heading)
    }

    /// The inverse of [`Self::yaw`].
    pub fn heading(&self, yaw: f64, place: GeoPoint) -> f64 {
        self.yaw(yaw, place)
    }

    /// A motion in the world, on the Earth.
    pub fn fix(&self, motion: &Motion) -> GeodeticState {
        let place = self.frame.to_geo(motion.position());
        let turn = self.local_from_world(place) * motion.world_from_body.rotation.to_rotation_matrix();
        GeodeticState {
            place,
            altitude: motion.point().z + self.frame.elevation_m,
            local_from_body: turn * flip(),
            velocity: turn * motion.velocity,
            angular_velocity: flip() * motion.angular_velocity,
        }
    }

    /// Where a fix is, in Earth-centred coordinates.
    pub fn earth_centred(&self, fix: &GeodeticState) -> Vector3<f64> {
        let up = earth_from_local(fix.place) * -Vector3::z();
        fix.place.earth_centred() + up * (fix.altitude + self.geoid_height)
    }

    /// The point in the world, and the yaw, of a position and a direction in Earth-centred coordinates.
    pub fn in_world(&self, position: Vector3<f64>, forward: Vector3<f64>) -> (Point3<f64>, f64) {
        let (place, height) = GeoPoint::under(position);
        let forward = earth_from_local(place).inverse() * forward;
        let z = height - self.geoid_height - self.frame.elevation_m;
        (self.frame.to_local(place).coords.push(z).into(), self.yaw(libm::atan2(forward.y, forward.x), place))
    }
}

impl GeodeticState {
    /// Roll to the right, pitch up, and true heading from -π to π.
    pub(crate) fn attitude(&self) -> Vector3<f64> {
        let (roll, pitch, heading) = self.local_from_body.euler_angles();
        Vector3::new(roll, pitch, heading)
    }

    /// How fast each of those changes. With the nose straight up or down two have no value, and are kept finite.
    pub(crate) fn attitude_rates(&self) -> Vector3<f64> {
        let (attitude, rates) = (self.attitude(), self.angular_velocity);
        let ((sin_roll, cos_roll), (sin_pitch, cos_pitch)) =
            (libm::sincos(attitude.x), libm::sincos(attitude.y));
        let turn = (rates.y * sin_roll + rates.z * cos_roll) / cos_pitch.max(1e-6);
        Vector3::new(rates.x + turn * sin_pitch, rates.y * cos_roll - rates.z * sin_roll, turn)
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;
    use nalgebra::{Isometry3, UnitQuaternion};
    use proptest::prelude::*;

    use super::*;

    fn globe(lat: f64, lon: f64) -> EarthFrame {
        EarthFrame {
            frame: LocalFrame { origin: GeoPoint { lat, lon }, elevation_m: 200.0 },
            geoid_height: -30.0,
        }
    }

    #[test]
    fn a_climbing_right_turn_to_the_east_has_a_navigators_signs() {
        let turn = UnitQuaternion::from_euler_angles(0.3, -0.1, 0.0);
        let fix = globe(47.0, 8.0).fix(&Motion {
            world_from_body: Isometry3::from_parts([0.0, 0.0, 50.0].into(), turn),
            velocity: Vector3::x() * 30.0,
            angular_velocity: turn.inverse() * Vector3::z() * -0.2,
        });
        assert_abs_diff_eq!(fix.attitude(), Vector3::new(0.3, 0.1, FRAC_PI_2), epsilon = 1e-9);
        assert_abs_diff_eq!(fix.attitude_rates(), Vector3::new(0.0, 0.0, 0.2), epsilon = 1e-9);
        assert_abs_diff_eq!(fix.velocity, Vector3::new(0.0, 29.850, -2.995), epsilon = 1e-3);
        assert_eq!(fix.altitude, 250.0);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn anywhere_a_body_goes_where_its_velocity_says_and_comes_back(
            lat in -89.0..89.0, lon in -180.0..180.0, x in -5e4..5e4, y in -5e4..5e4, z in -500.0..5e3, yaw in -3.0..3.0f64
        ) {
            let globe = globe(lat, lon);
            let at = |ahead: f64| globe.fix(&Motion {
                world_from_body: Isometry3::new(Vector3::new(x, y, z), Vector3::z() * yaw)
                    * Isometry3::translation(ahead, 0.0, 0.0),
                velocity: Vector3::x(),
                ..Motion::default()
            });
            let (fix, position) = (at(0.0), globe.earth_centred(&at(0.0)));
            let velocity = earth_from_local(fix.place) * fix.velocity;
            prop_assert!((globe.earth_centred(&at(1.0)) - position - velocity).norm() < 1e-3);
            let (point, back) = globe.in_world(position, velocity);
            prop_assert!((point - Point3::new(x, y, z)).norm() < 1e-5 && (back - yaw).abs() < 1e-9);
        }
    }
}
