//! Where a body is and how it moves.

use nalgebra::{Isometry3, Point2, Point3, Quaternion, UnitQuaternion, Vector3};

/// The pose and velocity of a body's frame: x forward, y left, z up.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Motion {
    /// The pose.
    pub world_from_body: Isometry3<f64>,
    /// Velocity of the frame's origin, along the body's axes.
    pub velocity: Vector3<f64>,
    /// Angular velocity about the body's axes.
    pub angular_velocity: Vector3<f64>,
}

impl Motion {
    /// So many seconds later, at the same velocities.
    pub fn extrapolated(self, seconds: f64) -> Self {
        let step = Isometry3::new(self.velocity * seconds, self.angular_velocity * seconds);
        Self { world_from_body: self.world_from_body * step, ..self }
    }

    /// The position on the map.
    pub fn position(&self) -> Point2<f64> {
        self.world_from_body.translation.vector.xy().into()
    }

    /// The position with its height.
    pub fn point(&self) -> Point3<f64> {
        self.world_from_body.translation.vector.into()
    }

    /// The velocity along the world's axes.
    pub fn velocity_in_world(&self) -> Vector3<f64> {
        self.world_from_body.rotation * self.velocity
    }

    /// The direction of the nose on the map: zero at east, growing anticlockwise.
    pub fn yaw(&self) -> f64 {
        let forward = self.world_from_body.rotation * Vector3::x();
        libm::atan2(forward.y, forward.x)
    }

    /// The angle between the body's up and the world's.
    pub fn tilt(&self) -> f64 {
        libm::acos((self.world_from_body.rotation * Vector3::z()).z.clamp(-1.0, 1.0))
    }

    /// Whether it neither moves nor turns. Rocking on its springs or on waves does not count as turning.
    pub fn is_at_rest(&self) -> bool {
        /// In m/s, and in rad/s.
        const SPEED: f64 = 0.1;
        const TURN_RATE: f64 = 0.05;
        self.velocity.norm() < SPEED && self.angular_velocity.z.abs() < TURN_RATE
    }

    /// Position, quaternion, velocity and angular velocity as thirteen numbers.
    pub fn components(&self) -> impl Iterator<Item = f64> {
        let pose = &self.world_from_body;
        let parts = pose.translation.vector.iter().chain(&pose.rotation.coords);
        parts.chain(&self.velocity).chain(&self.angular_velocity).copied()
    }

    /// Its position, its roll, pitch and yaw, its velocity and its angular velocity.
    pub fn with_angles(&self) -> [f64; 12] {
        let (roll, pitch, yaw) = self.world_from_body.rotation.euler_angles();
        let parts =
            [self.point().coords, Vector3::new(roll, pitch, yaw), self.velocity, self.angular_velocity];
        std::array::from_fn(|index| parts[index / 3][index % 3])
    }

    /// The inverse of [`Self::components`].
    pub fn from_components(numbers: &[f64; 13]) -> Self {
        let three = |first: usize| Vector3::from_column_slice(&numbers[first..first + 3]);
        let rotation = UnitQuaternion::new_unchecked(Quaternion::from_parts(numbers[6], three(3)));
        let world_from_body = Isometry3::from_parts(three(0).into(), rotation);
        Self { world_from_body, velocity: three(7), angular_velocity: three(10) }
    }
}
