//! One wheel: its contact with the ground, and its spin.

use nalgebra::{Isometry3, Point3, Vector2, Vector3};
use world::World;

use super::chassis::{Frame, Slide, Wrench};
use super::tyre::{self, Footprint};
use crate::model::Corner;
use crate::spec::TyreSpec;

#[derive(Clone, Debug)]
pub(super) struct Wheel {
    /// Up from where it is at rest.
    pub travel: f64,
    pub travel_speed: f64,
    pub lagged_strut_speed: f64,
    pub slide: Slide,
    /// The unit direction that it is steered in, along the chassis's axes.
    pub heading: Vector3<f64>,
    /// Relative to the chassis, positive rolling forward.
    pub spin: f64,
    deflection: Vector2<f64>,
    pub load: f64,
    pub is_out_of_bounds: bool,
}

impl Default for Wheel {
    fn default() -> Self {
        Self {
            travel: 0.0,
            travel_speed: 0.0,
            lagged_strut_speed: 0.0,
            slide: Slide::default(),
            heading: Vector3::x(),
            spin: 0.0,
            deflection: Vector2::zeros(),
            load: 0.0,
            is_out_of_bounds: false,
        }
    }
}

impl Wheel {
    pub fn hub(&self, corner: &Corner) -> Point3<f64> {
        corner.hub + Vector3::z() * self.travel
    }

    /// In `base_link`, with y along the axle.
    pub fn pose(&self, corner: &Corner) -> Isometry3<f64> {
        Isometry3::new(self.hub(corner).coords, Vector3::z() * libm::atan2(self.heading.y, self.heading.x))
    }

    /// Spins the wheel for a step under the `[drive, brake]` torques, and gives what acts on its hub.
    pub fn roll(
        &mut self,
        spec: &TyreSpec,
        world: &World,
        frame: &Frame,
        arm: Vector3<f64>,
        [drive, brake]: [f64; 2],
        step: f64,
    ) -> Wrench {
        let axle = Vector3::z().cross(&self.heading);
        let ground = self.meet_ground(spec, world, frame, arm, axle, step).unwrap_or_else(|| {
            (self.load, self.deflection) = (0.0, Vector2::zeros());
            Wrench::default()
        });

        // Brakes and rolling resistance are dry friction: they can hold the wheel, but never turn it.
        let inertia = *spec.spin_inertia;
        let free = self.spin + (drive + ground.moment.dot(&axle)) * step / inertia;
        let most = (brake + *spec.rolling_resistance * self.load * *spec.radius) * step / inertia;
        let spin = free - free.clamp(-most, most);
        let spun_up = axle * (inertia * (spin - self.spin) / step);
        self.spin = spin;
        Wrench { force: ground.force, moment: ground.moment - spun_up }
    }

    /// The tyre is a disc, pressed into the plane of the ground beneath the hub.
    fn meet_ground(
        &mut self,
        spec: &TyreSpec,
        world: &World,
        frame: &Frame,
        arm: Vector3<f64>,
        axle: Vector3<f64>,
        step: f64,
    ) -> Option<Wrench> {
        let hub = frame.centre + frame.world_from_chassis * arm;
        let ground = world.ground.at(hub.xy());
        self.is_out_of_bounds = ground.is_none();
        let (ground, normal) = ground.map(|ground| (ground, ground.normal()))?;
        let clearance = (hub.z - ground.height) * normal.z;
        let normal = frame.world_from_chassis.inverse_transform_vector(&normal);
        let along = axle.cross(&normal).try_normalize(1e-3)?;
        let (across, down) = (normal.cross(&along), axle.cross(&along));
        let pressed = *spec.radius * -down.dot(&normal) - clearance;
        let spoke = down * (*spec.radius - pressed);

        let velocity =
            frame.velocity + frame.angular_velocity.cross(&(arm + spoke)) + Vector3::z() * self.travel_speed;
        self.load = *spec.stiffness * pressed - *spec.damping * velocity.dot(&normal);
        if pressed <= 0.0 || self.load <= 0.0 {
            return None;
        }
        let (hub_speed, tread_speed) = (velocity.dot(&along), self.spin * (*spec.radius - pressed));
        let footprint = Footprint {
            load: self.load,
            sliding: Vector2::new(hub_speed - tread_speed, velocity.dot(&across)),
            rolling_speed: hub_speed.abs().max(tread_speed.abs()),
            grip: 1.0,
        };
        let friction = tyre::friction(spec, &footprint, &mut self.deflection, step);
        let force = normal * self.load + along * friction.x + across * friction.y;
        Some(Wrench { force, moment: spoke.cross(&force) })
    }
}
