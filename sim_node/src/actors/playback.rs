//! An actor that follows a record.

use world::{Motion, World};

use super::SimulatedActor;

impl SimulatedActor {
    /// Takes its next recorded motion, and keeps count of how far along its journey that is.
    pub fn play(&mut self, motion: Motion, world: &World) {
        let moved = (motion.position() - self.position).norm();
        match (&mut self.flight, &self.journey) {
            (Some(flight), journey) => {
                flight.vehicle.play(motion, world);
                flight.guide(journey.as_ref().map(|(journey, _)| journey), world);
            }
            (None, Some((journey, _))) if moved > 0.0 => self.travel(moved / journey.speed, world),
            (None, _) => {}
        }
        // Only the record knows exactly when a journey was over.
        if moved > 0.0 && motion.velocity.norm() == 0.0 && self.flight.is_none() {
            self.journey = None;
        }
        (self.position, self.yaw, self.has_changed) = (motion.position(), motion.yaw(), true);
    }

    /// Makes it ready to advance after it has been played.
    pub fn trim(&mut self) {
        self.flight.iter_mut().for_each(|flight| flight.vehicle.trim());
    }
}
