//! What a PDU says of an entity's motion, and dead reckoning from that.

use nalgebra::{UnitQuaternion, Vector3};

use crate::earth::earth_from_local;
use crate::{EarthFrame, GeodeticState};

/// In Earth-centred coordinates.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct EntityMotion {
    pub position: Vector3<f64>,
    pub earth_from_body: UnitQuaternion<f64>,
    pub velocity: Vector3<f64>,
    pub acceleration: Vector3<f64>,
    /// About the body's axes.
    pub angular_velocity: Vector3<f64>,
    pub is_frozen: bool,
    /// Whether it has left the exercise.
    pub is_gone: bool,
}

impl EntityMotion {
    pub fn of(fix: &GeodeticState, globe: &EarthFrame) -> Self {
        let earth_from_local = earth_from_local(fix.place);
        Self {
            position: globe.earth_centred(fix),
            earth_from_body: (earth_from_local * fix.local_from_body).into(),
            velocity: earth_from_local * fix.velocity,
            angular_velocity: fix.angular_velocity,
            ..Self::default()
        }
    }

    /// The position and the orientation, so many seconds on.
    pub fn dead_reckon(&self, seconds: f64) -> (Vector3<f64>, UnitQuaternion<f64>) {
        let seconds = if self.is_frozen || self.is_gone { 0.0 } else { seconds };
        (
            self.position + (self.velocity + self.acceleration * seconds / 2.0) * seconds,
            self.earth_from_body * UnitQuaternion::new(self.angular_velocity * seconds),
        )
    }
}
