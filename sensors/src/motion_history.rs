//! How a vehicle has moved over the last second.

use std::collections::VecDeque;

use nalgebra::Isometry3;
use world::{Motion, Tick};

/// A vehicle's motion at each of the latest ticks.
#[derive(Clone, Debug)]
pub struct MotionHistory(VecDeque<Motion>);

impl MotionHistory {
    /// How far back it goes.
    pub const LENGTH: Tick = Tick(Tick::PER_SECOND);

    /// That of a vehicle that has always been as it is now.
    pub fn new(motion: Motion) -> Self {
        Self([motion].into())
    }

    /// Adds the next tick.
    pub fn push(&mut self, motion: Motion) {
        self.0.truncate(Self::LENGTH.0 as usize);
        self.0.push_front(motion);
    }

    /// The motion so many ticks ago.
    pub fn motion(&self, ago: Tick) -> &Motion {
        &self.0[(ago.0 as usize).min(self.0.len() - 1)]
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
