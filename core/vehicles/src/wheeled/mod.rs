//! A ground vehicle: a rigid chassis on wheels that spin, and may travel up and down and steer.
//!
//! A track is a row of such wheels that spin as one.

mod chassis;
mod condition;
mod driveline;
mod envelope;
mod fording;
mod low_objects;
mod parking;
mod plants;
mod playback;
mod powertrain;
mod profile;
mod rockers;
mod running_start;
mod sinkage;
mod soil;
mod steady;
mod suspension;
#[cfg(test)]
mod tests;
mod tyre;
mod wheel;

use std::sync::Arc;

use nalgebra::{Isometry3, Point3, UnitQuaternion, Vector3};
use world::objects::Object;
use world::{ContactPoint, ConvexShape, Ground, Medium, Motion, World};

use self::chassis::Wrench;
pub use self::condition::Going;
use self::driveline::Driveline;
use self::low_objects::RollingSurface;
use self::plants::PlantContacts;
use self::powertrain::Powertrain;
pub use self::steady::Trafficability;
use self::wheel::Wheel;
use crate::body::{BodyFrameState, Loads, MassProperties, RigidBody, SpatialVector};
use crate::contact::Collider;
use crate::hull::Hull;
use crate::spec::SteeringSpec;
use crate::{Controls, Gear, GroundModel};

/// Dry air at 20 °C and sea level, in kg/m³.
const AIR_DENSITY: f64 = 1.2041;

/// The state of one ground vehicle.
#[derive(Clone, Debug)]
pub struct GroundVehicle {
    pub(crate) model: Arc<GroundModel>,
    chassis: RigidBody,
    wheels: Vec<Wheel>,
    driveline: Driveline,
    /// From -1 to 1.
    steer: f64,
    /// Of the path that a steering linkage is set for.
    curvature: f64,
    drawbar_load: f64,
    /// By how much its steps are shorter than they need be.
    refinement: f64,
    plants: PlantContacts,
    water_depth: f64,
    /// The speeds of sliding and of rolling, each times the load.
    mean_slip: [f64; 2],
    /// That of the last step.
    shaft_power: f64,
    /// How far it has driven since it last raised dust.
    since_dust: f64,
}

/// One wheel of a [`GroundVehicle`], as it is now.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WheelState {
    /// Its pose in `base_link`, steered and spun, with y along its axle to the left.
    pub body_from_wheel: Isometry3<f64>,
    /// Positive to the left.
    pub steer_angle: f64,
    /// How far it has turned, positive rolling forward.
    pub spin_angle: f64,
    /// How fast it turns.
    pub spin: f64,
    /// The force with which the ground bears it.
    pub load: f64,
    /// How far it is above its place at rest, on a spring or a rocker.
    pub travel: f64,
    /// How far it runs below the ground as that was before any rut.
    pub sinkage: f64,
}

impl GroundVehicle {
    /// A vehicle at rest at this pose, with its springs as on level ground.
    pub fn at(model: Arc<GroundModel>, world_from_body: Isometry3<f64>) -> Self {
        Self {
            chassis: RigidBody::at(world_from_body * model.chassis_centre, world_from_body.rotation),
            wheels: vec![Wheel::straight_ahead(); model.corners.len()],
            driveline: Driveline::at_rest(&model),
            steer: 0.0,
            curvature: 0.0,
            drawbar_load: 0.0,
            refinement: 1.0,
            plants: PlantContacts::default(),
            water_depth: 0.0,
            mean_slip: [0.0; 2],
            shaft_power: 0.0,
            since_dust: 0.0,
            model,
        }
    }

    /// Sets it rolling straight ahead, in the gear for that speed.
    pub fn set_speed(&mut self, speed: f64) {
        self.chassis.velocity = self.chassis.rotation * Vector3::x() * speed;
        self.chassis.angular_velocity = Vector3::zeros();
        for (wheel, corner) in self.wheels.iter_mut().zip(&self.model.corners) {
            wheel.travel_speed = 0.0;
            if corner.sprung_load.is_some() {
                self.driveline.rotors[corner.shaft].spin = speed / corner.tyre.rolling_radius(corner.hub.z);
            }
        }
        let spin = self.driveline.spin(&self.model);
        self.driveline.powertrain = Powertrain::cruising(&self.model.spec.powertrain, spin);
    }

    /// From now on this force pulls it straight back, at about the height of its hubs.
    pub fn set_drawbar_load(&mut self, force: f64) {
        self.drawbar_load = force;
    }

    /// From now on its motion is integrated in steps half as long: for telling whether a result has converged.
    pub fn halve_step(&mut self) {
        self.refinement *= 2.0;
    }

    /// Advances by `duration` with the controls held.
    pub fn step(&mut self, controls: Controls, world: &World, duration: f64) {
        let (steps, motion) = (self.steps_in(duration), self.motion());
        let (centre, reach) = (motion.point(), self.model.reach() + motion.velocity.norm() * duration);
        let scenery = world.scenery.near(centre, reach);
        let low_objects = self.model.low_objects(&scenery, centre, reach, world);
        let mut outer = self.plants.push(&self.model, &motion.world_from_body, &scenery, world);
        let water = self.model.water_round(&motion, world);
        if let Some(Wrench { force, moment }) = water.map(|water| self.model.water_load(&motion, &water)) {
            (outer.force, outer.moment) = (outer.force + force, outer.moment + moment);
        }
        (self.water_depth, self.shaft_power) = (water.map_or(0.0, |water| water.depth), 0.0);
        for _ in 0..steps as usize {
            let terrain = RollingSurface { world, low_objects: &low_objects };
            self.integrate(controls.clamped(), terrain, &outer, duration / steps);
            self.shaft_power += self.driveline.power(&self.model) / steps;
        }
        self.follow_slip(duration);
    }

    /// The power that its motors gave in the last step. Braking gives none back.
    pub fn shaft_power(&self) -> f64 {
        self.shaft_power
    }

    /// Leaves in the world the ruts, flattened plants and dust of its last step.
    pub fn leave_traces(&mut self, world: &mut World) {
        for (wheel, corner) in self.wheels.iter_mut().zip(&self.model.corners) {
            wheel.sinkage.print(*corner.tyre.width, wheel.load > 0.0, world);
        }
        self.plants.flattened.drain(..).for_each(|id| world.flatten(id));
        if world.environment.dust > 0.0 {
            let ([back, front], speed) = (self.model.hull.bounds, self.chassis.velocity.norm());
            self.since_dust += speed * world::Tick::DURATION;
            if self.since_dust > front.y {
                let motion = self.motion();
                let tail = Point3::new(if motion.velocity.x > 0.0 { back.x } else { front.x }, 0.0, 0.0);
                let distance = std::mem::take(&mut self.since_dust);
                world.raise_dust(
                    motion.world_from_body * tail,
                    front.y,
                    [distance, speed, self.model.mass()],
                );
            }
        }
    }

    fn steps_in(&self, duration: f64) -> f64 {
        /// As a share of its radius. A tyre that goes further in a tick would skip over the ground's detail.
        const STRIDE: f64 = 0.1;
        let speed = self.chassis.velocity.norm() + self.chassis.angular_velocity.norm() * self.model.reach();
        let is_slow = speed * world::Tick::DURATION < STRIDE * *self.model.spec.tyre.radius;
        let longest = self.model.longest_step.min(world::Tick::DURATION / if is_slow { 1.0 } else { 2.0 });
        (duration * self.refinement / longest - 1e-9).ceil()
    }

    /// `outer` is what plants and water do to it.
    fn integrate(&mut self, controls: Controls, terrain: RollingSurface, outer: &Wrench, step: f64) {
        self.turn_wheels(controls.steer, step);
        let frame = self.chassis.frame();
        for (wheel, corner) in self.wheels.iter_mut().zip(&self.model.corners) {
            let rotor = &mut self.driveline.rotors[corner.shaft];
            rotor.friction += controls.brake * *self.model.spec.brake_torque;
            let arm = wheel.hub(corner) - self.model.chassis_centre;
            wheel.ground_contact(corner, terrain, &frame, arm, rotor, step);
        }
        self.driveline.step(&self.model, Controls { steer: self.steer, ..controls }, step);

        let mut loads = self.loads(&frame, step);
        (loads.force, loads.moment) = (loads.force + outer.force, loads.moment + outer.moment);
        let acceleration = loads.solve();
        self.chassis.advance(&acceleration, step);
        for (wheel, corner) in self.wheels.iter_mut().zip(&self.model.corners) {
            // Spin is relative to the chassis, which a free wheel does not follow as it pitches.
            self.driveline.rotors[corner.shaft].torque -=
                *corner.tyre.spin_inertia * acceleration.angular().dot(&wheel.axle);
            if let Some(slide) = wheel.slide {
                wheel.travel_speed += slide.acceleration(&acceleration) * step;
                wheel.travel += wheel.travel_speed * step;
            }
        }
        if let Some(spec) = &self.model.spec.rockers {
            rockers::step(&self.model, &mut self.wheels, *spec.travel, step);
        }
    }

    /// All that acts on the chassis: weight, air, the drawbar, and each wheel through its strut.
    fn loads(&mut self, frame: &BodyFrameState, step: f64) -> Loads {
        let (model, spec) = (&*self.model, &self.model.spec);
        let mut loads = Loads::new(*spec.chassis.mass, &model.chassis_inertia, frame);
        let drag = frame.velocity * (-0.5 * AIR_DENSITY * *spec.chassis.drag_area * frame.velocity.norm());
        loads.push(drag, Vector3::zeros());
        let hitch = Point3::new(0.0, 0.0, model.rolling_radius());
        loads.push(Vector3::x() * -self.drawbar_load, hitch - model.chassis_centre);
        for (pair, corners) in self.wheels.chunks_exact_mut(2).zip(model.corners.chunks_exact(2)) {
            let springs = spec.axles[corners[0].axle].suspension.as_ref();
            let bar = springs.map_or(0.0, |springs| suspension::anti_roll(springs, &pair[0], &pair[1]));
            for ((wheel, corner), bar) in pair.iter_mut().zip(corners).zip([bar, -bar]) {
                let strut = springs.zip(corner.sprung_load);
                let strut = strut.map(|(springs, load)| load + bar + suspension::strut(springs, wheel, step));
                let spinning_up = self.driveline.rotors[corner.shaft].acceleration;
                loads.add_spin(*corner.tyre.spin_inertia, wheel.axle, spinning_up);
                let arm = wheel.hub(corner) - model.chassis_centre;
                wheel.slide =
                    loads.add_wheel(frame, arm, corner.mass, wheel.travel_speed, wheel.ground, strut);
            }
        }
        loads
    }

    fn turn_wheels(&mut self, steer: f64, step: f64) {
        let model = &self.model;
        let most = match &model.spec.steering {
            SteeringSpec::Linkage(linkage) => step * *linkage.rate / *linkage.lock,
            SteeringSpec::Skid(skid) => step / *skid.response,
        };
        let before = self.steer;
        self.steer = steer.clamp(before - most, before + most);
        let SteeringSpec::Linkage(linkage) = &model.spec.steering else { return };
        let has_steered = self.steer != before;
        if has_steered {
            self.curvature = libm::tan(self.steer * *linkage.lock) / model.wheelbase();
        }
        for (pair, corners) in self.wheels.chunks_exact_mut(2).zip(model.corners.chunks_exact(2)) {
            let axle = &model.spec.axles[corners[0].axle];
            if !(has_steered && axle.steered) && axle.roll_toe.is_none() {
                continue;
            }
            let roll = (pair[1].travel - pair[0].travel).abs() / *axle.track;
            let toe_out = axle.roll_toe.map_or(0.0, |share| *share * roll / 2.0);
            let curvature = if axle.steered { self.curvature } else { 0.0 };
            for (wheel, corner) in pair.iter_mut().zip(corners) {
                let (x, y) = (
                    (model.pivot_x() - corner.hub.x) * curvature,
                    1.0 - *linkage.ackermann * corner.hub.y * curvature,
                );
                let toe = toe_out * corner.hub.y.signum();
                wheel.axle = Vector3::new(x - toe * y, y + toe * x, 0.0).normalize();
            }
        }
    }

    /// What kind of vehicle it is.
    pub fn model(&self) -> &GroundModel {
        &self.model
    }

    /// The true motion of `base_link`.
    pub fn motion(&self) -> Motion {
        self.chassis.motion(self.model.chassis_centre)
    }

    /// Where the steering is, from -1 to 1 as in [`Controls::steer`].
    pub fn steer(&self) -> f64 {
        self.steer
    }

    /// The forward gear that the gearbox is in, counted from 1.
    pub fn gear(&self) -> usize {
        self.driveline.powertrain.gear() + 1
    }

    /// The mean speed of the driven treads round their hubs: what a speedometer shows.
    pub fn tread_speed(&self) -> f64 {
        self.driveline.spin(&self.model) * self.model.rolling_radius()
    }

    /// The spins of the left and the right side of a skid-steered vehicle.
    pub(crate) fn spins_of_sides(&self) -> [f64; 2] {
        [0, 1].map(|side| self.driveline.rotors[side].spin)
    }

    /// Left then right, from the front. Their size is in the model's [`crate::spec::TyreSpec`].
    pub fn wheels(&self) -> impl Iterator<Item = WheelState> {
        self.wheels.iter().zip(&self.model.corners).map(|(wheel, corner)| {
            let rotor = &self.driveline.rotors[corner.shaft];
            WheelState {
                body_from_wheel: wheel.pose(corner) * UnitQuaternion::new(Vector3::y() * rotor.angle),
                steer_angle: wheel.steer_angle(),
                spin_angle: rotor.angle,
                spin: rotor.spin,
                load: wheel.load,
                travel: wheel.travel,
                sinkage: wheel.sinkage.depth,
            }
        })
    }

    /// Whether there is ground under every wheel.
    pub fn is_on_site(&self) -> bool {
        self.wheels.iter().all(|wheel| !wheel.envelope.profile.is_out_of_bounds)
    }

    /// The force with which the engine would drive it, with the throttle shut and wide open.
    pub(crate) fn tractive_range(&self, gear: Gear) -> [f64; 2] {
        let spin = self.driveline.spin(&self.model);
        let torques = self.driveline.powertrain.torque_range(&self.model.spec.powertrain, gear, spin);
        torques.map(|torque| torque / self.model.rolling_radius())
    }
}

impl Collider for GroundVehicle {
    fn medium(&self) -> Medium {
        Medium::Ground
    }

    fn motion(&self) -> Motion {
        self.motion()
    }

    fn hull(&self) -> &Hull {
        &self.model.hull
    }

    fn whole(&self) -> &MassProperties {
        &self.model.whole
    }

    /// A rim counts as part of the body.
    fn touch_ground(&self, ground: &Ground, duration: f64, touches: &mut Vec<ContactPoint>) {
        let wheels = self.wheels.iter().zip(&self.model.corners);
        let flanges = wheels.flat_map(|(wheel, corner)| wheel.flange(corner));
        self.model.hull.touch_ground(&self.motion(), flanges, ground, duration, touches);
        touches.extend(self.wheels.iter().filter_map(|wheel| wheel.rim_touch));
    }

    fn solids(&self) -> Vec<(Isometry3<f64>, &ConvexShape)> {
        let world_from_body = self.motion().world_from_body;
        let wheels = self.wheels.iter().zip(&self.model.corners);
        let wheels =
            wheels.map(move |(wheel, corner)| (world_from_body * wheel.pose(corner), &corner.wheel_solid));
        self.model.hull.solids.iter().map(move |solid| (world_from_body, solid)).chain(wheels).collect()
    }

    /// The tyres bear on a low object as on the ground, which leaves the body and the rims to collide with it.
    fn solids_against(
        &self,
        object: &Object,
        triangles: &[[Point3<f64>; 3]],
        ground: &Ground,
    ) -> Vec<(Isometry3<f64>, &ConvexShape)> {
        let mut solids = self.solids();
        if self.model.rolls_over(object, triangles, ground) {
            let wheels = self.wheels.iter().zip(&self.model.corners);
            for ((pose, solid), (wheel, corner)) in
                solids[self.model.hull.solids.len()..].iter_mut().zip(wheels)
            {
                pose.translation.z += wheel.sinkage.depth;
                *solid = &corner.rim_solid;
            }
        }
        solids
    }

    fn pushes_over(&self, object: &Object) -> bool {
        self.model.override_force(object).is_some()
    }

    fn substep(&self, duration: f64) -> f64 {
        duration / self.steps_in(duration)
    }

    fn apply_impulse(&mut self, about: Point3<f64>, kick: SpatialVector, shift: SpatialVector) {
        let gained = self.chassis.apply_impulse(about, kick, shift);
        for (wheel, corner) in self.wheels.iter().zip(&self.model.corners) {
            let share = *corner.tyre.spin_inertia / self.model.shafts[corner.shaft].inertia;
            self.driveline.rotors[corner.shaft].spin -= share * gained.dot(&wheel.axle);
        }
    }
}
