//! How a vehicle has moved over the last second.

use std::collections::VecDeque;

use nalgebra::{Isometry3, Vector3};
use world::{Motion, Tick};

/// A vehicle's motion at each of the latest ticks.
#[derive(Clone, Debug)]
pub struct MotionHistory {
    motions: VecDeque<Motion>,
    /// Where it would be by now if its wheels had never slipped, and the ground were level.
    pub(crate) dead_reckoning: Motion,
    /// As it is now.
    pub(crate) battery: crate::BatteryReading,
}

impl MotionHistory {
    /// How far back it goes.
    pub const LENGTH: Tick = Tick(Tick::PER_SECOND);

    /// That of a vehicle that has always been as it is now.
    pub fn new(motion: Motion) -> Self {
        let world_from_body = Isometry3::new(motion.point().coords, Vector3::z() * motion.yaw());
        Self {
            battery: Default::default(),
            motions: [motion].into(),
            dead_reckoning: Motion { world_from_body, ..Motion::default() },
        }
    }

    /// Adds the next tick.
    pub fn push(&mut self, motion: Motion) {
        self.motions.truncate(Self::LENGTH.0 as usize);
        self.motions.push_front(motion);
    }

    /// Adds a tick in which the encoders of the wheels gave this speed and yaw rate.
    pub(crate) fn reckon(&mut self, [speed, yaw_rate]: [f64; 2]) {
        let half_turn = Isometry3::rotation(Vector3::z() * yaw_rate * Tick::DURATION / 2.0);
        let ahead = Isometry3::translation(speed * Tick::DURATION, 0.0, 0.0);
        let mut world_from_body = self.dead_reckoning.world_from_body * half_turn * ahead * half_turn;
        world_from_body.rotation.renormalize_fast();
        self.dead_reckoning = Motion {
            world_from_body,
            velocity: Vector3::x() * speed,
            angular_velocity: Vector3::z() * yaw_rate,
        };
    }

    /// The motion so many ticks ago.
    pub fn motion(&self, ago: Tick) -> &Motion {
        &self.motions[(ago.0 as usize).min(self.motions.len() - 1)]
    }

    /// The pose so many seconds ago, between ticks too.
    pub fn pose(&self, ago: f64) -> Isometry3<f64> {
        let ticks = ago / Tick::DURATION;
        let [later, earlier] = [0, 1].map(|more| self.motion(Tick(ticks as u64 + more)).world_from_body);
        let share = ticks.fract();
        // A quaternion and its negative are the same turn, but only the nearer one lies on the short way.
        let towards = earlier.rotation.coords * later.rotation.dot(&earlier.rotation).signum();
        let rotation = nalgebra::Unit::new_normalize(later.rotation.coords.lerp(&towards, share).into());
        Isometry3::from_parts(
            later.translation.vector.lerp(&earlier.translation.vector, share).into(),
            rotation,
        )
    }
}
