//! Finding that a ground vehicle is stuck: it is under power, and gets nowhere.

use nalgebra::Isometry3;
use vehicles::{Controls, GroundVehicle};
use world::Tick;

/// For so long it must get nowhere.
const PATIENCE: Tick = Tick(4 * Tick::PER_SECOND);

#[derive(Clone, Default)]
pub(crate) struct StallDetector {
    /// Where it has been trying to get away from, and for how many ticks.
    attempt: Option<(Isometry3<f64>, u64)>,
}

impl StallDetector {
    /// Adds a tick in which it had these controls.
    pub fn follow(&mut self, vehicle: &GroundVehicle, controls: Controls) {
        /// In radians.
        const TURNED: f64 = 0.25;
        let is_trying = controls.brake < 0.5 && (controls.throttle > 0.3 || vehicle.going().slip > 0.5);
        if !is_trying && self.attempt.is_none() {
            return;
        }
        let pose = vehicle.motion().world_from_body;
        let (start, ticks) = self.attempt.unwrap_or((pose, 0));
        let has_moved = (pose.translation.vector - start.translation.vector).xy().norm()
            > vehicle.model().rolling_radius()
            || pose.rotation.dot(&start.rotation).abs() < 1.0 - TURNED * TURNED / 8.0;
        self.attempt = (!has_moved).then_some((start, ticks + u64::from(is_trying)));
    }

    /// Whether it has become stuck since this was last asked.
    pub fn take_news(&mut self) -> bool {
        let due = self.attempt.as_mut().filter(|(_, ticks)| *ticks == PATIENCE.0);
        due.map(|(_, ticks)| *ticks += 1).is_some()
    }
}
