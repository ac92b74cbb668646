//! One wheel, and what the ground does to it.

use nalgebra::{Isometry3, Point3, Vector2, Vector3};
use world::ContactPoint;
use world::cover::{GroundConditions, Surface};

use super::chassis::{StrutAcceleration, Wrench};
use super::driveline::ShaftState;
use super::envelope::{TyreContact, TyreEnvelope};
use super::low_objects::RollingSurface;
use super::sinkage::{Sinkage, WheelPass};
use super::tyre::{self, AvailableGrip, Slip};
use crate::body::BodyFrameState;
use crate::model::WheelMount;
use crate::spec::TyreSpec;

/// A lighter load, in newtons, and a weaker hold, per unit of load, count as these: grip is divided by.
const LEAST_LOAD: f64 = 1e-6;
const LEAST_HOLD: f64 = 1e-4;
/// In m/s. Below about this, the ratio of slip to speed means nothing.
const CREEP: f64 = 0.1;

#[derive(Clone, Debug, Default)]
pub(super) struct Wheel {
    /// Up from where it is at rest.
    pub travel: f64,
    pub travel_speed: f64,
    pub lagged_strut_speed: f64,
    pub slide: Option<StrutAcceleration>,
    /// The unit vector to its left, along the chassis's axes.
    pub axle: Vector3<f64>,
    pub envelope: TyreEnvelope,
    pub sinkage: Sinkage,
    /// Of the carcass, along and across.
    deflection: Vector2<f64>,
    /// What the ground did to it in the last step.
    pub ground: Wrench,
    pub load: f64,
    /// The speeds at which it slid along its path, and at which it rolled.
    pub slip: [f64; 2],
    /// Where the ground has pressed the tyre flat against the rim.
    pub rim_touch: Option<ContactPoint>,
}

/// A tyre that bears load, with directions along the chassis's axes.
struct ContactPatch {
    seat: TyreContact,
    /// The resultant of the ground's pressure, along `normal`.
    support: f64,
    normal: Vector3<f64>,
    along: Vector3<f64>,
    across: Vector3<f64>,
    spoke: Vector3<f64>,
    /// The tread's speed per unit of spin, and so the torque per unit of traction.
    radius: f64,
    slip: Slip,
}

impl Wheel {
    pub fn straight_ahead() -> Self {
        Self { axle: Vector3::y(), ..Self::default() }
    }

    pub fn hub(&self, corner: &WheelMount) -> Point3<f64> {
        corner.hub + Vector3::z() * self.travel
    }

    pub fn steer_angle(&self) -> f64 {
        libm::atan2(-self.axle.x, self.axle.y)
    }

    /// In `base_link`, with y along the axle.
    pub fn pose(&self, corner: &WheelMount) -> Isometry3<f64> {
        Isometry3::new(self.hub(corner).coords, Vector3::z() * self.steer_angle())
    }

    /// The front, bottom and back of the rim's outer edge, in `base_link`, raised out of any soil.
    pub fn flange(&self, corner: &WheelMount) -> [Point3<f64>; 3] {
        let spec = &corner.tyre;
        let outward = self.axle * (*spec.width / 2.0).copysign(corner.hub.y);
        let centre = self.hub(corner) + outward + Vector3::z() * self.sinkage.depth;
        let ahead = self.axle.cross(&Vector3::z());
        [ahead, -Vector3::z(), -ahead].map(|spoke| centre + spoke * spec.rim())
    }

    /// Finds what the ground does to the wheel at `arm` during a step, and passes its torque on to `rotor`.
    pub fn ground_contact(
        &mut self,
        corner: &WheelMount,
        terrain: RollingSurface,
        frame: &BodyFrameState,
        arm: Vector3<f64>,
        rotor: &mut ShaftState,
        step: f64,
    ) {
        let (spec, world) = (&corner.tyre, terrain.world);
        let (hub, axle) = (frame.centre + frame.world_from_body * arm, frame.world_from_body * self.axle);
        let seat = self.seat(spec, terrain, hub, axle, step);
        let spin = if corner.is_caster { 0.0 } else { rotor.spin };
        let footprint = seat.and_then(|seat| self.footprint(spec, seat, frame, arm, spin));
        self.load = footprint.as_ref().map_or(0.0, |footprint| footprint.support * footprint.seat.wedge);

        self.slip = [0.0; 2];

        let (mut footing, wetted);
        footing = world.footing_at(hub.xy());
        if let Some(soil) = footing.soil
            && let Some(share) = world.soil_strength_at(soil, hub.xy())
        {
            wetted = soil.at_strength(share);
            footing.soil = Some(&wetted);
        }
        let resistance = if self.sinkage.is_idle(footing.soil, &world.ground) {
            self.sinkage.roll_on_top(hub.xy());
            Vector2::zeros()
        } else {
            let heading = Vector2::new(axle.y, -axle.x).try_normalize(1e-9).unwrap_or(Vector2::x());
            let (deflection, slip) =
                footprint.as_ref().map_or((0.0, 0.0), |ContactPatch { seat, slip, .. }| {
                    let sliding = if corner.is_caster { 0.0 } else { slip.sliding.x.abs() };
                    (seat.depth, (sliding / (slip.rolling_speed + CREEP)).min(1.0))
                });
            let pass =
                WheelPass { hub: hub.xy(), heading, soil: footing.soil, load: self.load, deflection, slip };
            self.sinkage.step(corner, &world.ground, &pass, step)
        };
        let Some(ContactPatch { seat, support, normal, along, across, spoke, radius, slip }) = footprint
        else {
            (self.deflection, self.ground) = (Vector2::zeros(), Wrench::default());
            return;
        };

        // A surface's own drag stands in for the soil's, where that is not worked out.
        let surface = if footing.soil.is_some() { 0.0 } else { footing.rolling_resistance };
        let rolling_resistance = (*spec.rolling_resistance + surface) * self.load;
        if corner.is_caster {
            let drag = resistance - (slip.sliding / CREEP).cap_magnitude(1.0) * rolling_resistance;
            self.ground =
                Wrench { force: normal * support + along * drag.x + across * drag.y, ..Wrench::default() };
            return self.swivel(slip.sliding.y * step / *spec.radius);
        }
        // Pacejka's reduction of the peak side force by turn slip.
        let side_share = spec.turn_slip.map_or(1.0, |factor| {
            let curvature = frame.angular_velocity.dot(&normal) / slip.rolling_speed.max(CREEP);
            (1.0 + (*factor * radius * curvature).powi(2)).sqrt().recip()
        });
        let grip = self.grip(corner, &footing, seat.depth, side_share);
        let wound = self.deflection.x;
        let friction = tyre::friction(spec, &grip, slip, &mut self.deflection, step);
        // What only winds up the carcass is no slip.
        self.slip = [(slip.sliding.x - (self.deflection.x - wound) / step).abs(), slip.rolling_speed];
        let (traction, rest) = (along * friction.x, normal * support + across * (friction.y + resistance.y));
        // Patches that face different ways add up their torques, but partly cancel their forces.
        // Soil in front presses towards the hub, so it has no torque.
        self.ground = Wrench {
            force: rest + traction / seat.wedge + along * resistance.x,
            moment: spoke.cross(&(rest + traction)),
        };
        if let Some(trail) = spec.trail {
            // The trail shortens as the tread begins to slide, and is on the other side in reverse.
            let adhesion = (1.0 - (friction.y / grip.peak.y).powi(2)).max(0.0);
            self.ground.moment -=
                normal * (*trail * adhesion * friction.y * (spin * radius / CREEP).clamp(-1.0, 1.0));
        }
        rotor.torque -= friction.x * radius;
        rotor.friction += rolling_resistance * radius;
    }

    /// Turns a caster to the left by a small angle. It trails its pivot by its own radius, and so follows its motion.
    fn swivel(&mut self, angle: f64) {
        self.axle = (self.axle - self.axle.cross(&Vector3::z()) * angle.clamp(-0.5, 0.5)).normalize();
    }

    /// In the tyre's radial spring and its carcass.
    #[cfg(test)]
    pub fn stored_energy(&self, spec: &TyreSpec) -> f64 {
        let carcass = self.deflection.dot(&self.deflection.component_mul(&tyre::CARCASS_STIFFNESS));
        *spec.stiffness * (self.envelope.depth().powi(2) + carcass) / 2.0
    }

    fn seat(
        &mut self,
        spec: &TyreSpec,
        terrain: RollingSurface,
        hub: Point3<f64>,
        axle: Vector3<f64>,
        step: f64,
    ) -> Option<TyreContact> {
        self.sinkage.set_down(hub.xy(), &terrain.world.ground);
        let raised = hub + Vector3::z() * self.sinkage.depth;
        let seat = self.envelope.seat(spec, terrain, raised, axle, step);
        self.rim_touch = seat.and_then(|seat| {
            let (depth, point) = (spec.rim() - seat.nearest.norm(), hub + seat.nearest);
            // A rim on an object is found with the other contacts of that object.
            (depth > 0.0 && !self.envelope.profile.is_object_at(point.xy())).then_some(ContactPoint {
                point,
                normal: seat.normal,
                depth,
            })
        });
        seat
    }

    fn footprint(
        &self,
        spec: &TyreSpec,
        seat: TyreContact,
        frame: &BodyFrameState,
        arm: Vector3<f64>,
        spin: f64,
    ) -> Option<ContactPatch> {
        let [normal, spoke] =
            [seat.normal, seat.spoke].map(|vector| frame.world_from_body.inverse_transform_vector(&vector));
        let velocity = frame.velocity + frame.angular_velocity.cross(&arm) + Vector3::z() * self.travel_speed;
        let closing = -velocity.dot(&normal) * seat.share;
        let support = seat.share * (*spec.stiffness * seat.depth + *spec.damping * closing);
        if seat.depth <= 0.0 || support <= LEAST_LOAD {
            return None;
        }
        let along = self.axle.cross(&normal).normalize();
        let across = normal.cross(&along);
        let radius = spec.rolling_radius(spoke.norm());
        let turning = frame.angular_velocity.cross(&spoke);
        let (hub_speed, tread_speed) = ((velocity / seat.wedge + turning).dot(&along), spin * radius);
        let slip = Slip {
            sliding: Vector2::new(hub_speed - tread_speed, (velocity + turning).dot(&across)),
            rolling_speed: hub_speed.abs().max(tread_speed.abs()),
        };
        Some(ContactPatch { seat, support, normal, along, across, spoke, radius, slip })
    }

    fn grip(
        &self,
        corner: &WheelMount,
        footing: &GroundConditions,
        deflection: f64,
        side_share: f64,
    ) -> AvailableGrip {
        let surface = (footing.friction / Surface::REFERENCE_FRICTION).max(LEAST_HOLD);
        let mut rubber = AvailableGrip::of_rubber(&corner.tyre, self.load, surface);
        rubber.peak.y *= side_share;
        rubber.stiffness *= footing.slip_stiffness.max(LEAST_HOLD);
        let Some(soil) = footing.soil else { return rubber };
        let (tread, cut) = (self.sinkage.tread(corner, deflection), self.sinkage.cut());
        let strength = tread.strength(soil, self.load, cut).max(LEAST_HOLD * self.load);
        rubber.on_soil(strength, tread.shear_length(cut) / soil.shear_modulus)
    }
}
