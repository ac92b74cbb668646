//! Putting a craft where a record has it. A record holds only the body, so the rest is worked out from that.

use world::{Motion, Tick, World};

use super::{BOUNCE, Craft, Effectors, LocalFluid};
use crate::Controls;
use crate::body::RigidBody;
use crate::contact::Collider;

impl Craft {
    pub(crate) fn play(&mut self, motion: Motion, world: &World) {
        self.body = RigidBody::moving(&motion, self.model.whole.centre);
        self.fluid = LocalFluid::at(self.body.centre, self.model.medium(), world);
        let mut probe = self.clone();
        probe.integrate(&Controls::PARKED, &world.ground, self.substep(Tick::DURATION));
        self.feet = probe.feet;
        self.time_aloft =
            if self.is_on_ground() { 0.0 } else { BOUNCE.min(self.time_aloft + Tick::DURATION) };
    }

    /// Sets its effectors to keep up its motion, or on the ground to idle.
    pub(crate) fn trim(&mut self) {
        let mut steady = self.clone();
        self.model.kind.set_going(&mut steady, self.speed_through_fluid());
        self.effectors = if self.is_on_ground() { Effectors::default() } else { steady.effectors };
    }
}
