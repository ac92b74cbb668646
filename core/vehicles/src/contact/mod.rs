//! Bodies meeting the ground, the scenery and each other. Tyres on the ground are not contacts in this sense.
//!
//! Contacts are rigid and inelastic, with Coulomb friction. They are sought along the path of each step, and
//! resolved by sequential impulses on each vehicle as one rigid body.

mod detection;

use nalgebra::{Isometry3, Matrix3, Point3, Vector3};
use world::objects::Object;
use world::{ContactPoint, ConvexShape, Ground, Medium, Motion, World};

use crate::body::{MassProperties, SpatialVector};
use crate::hull::Hull;

/// Painted steel on soil, wood or steel: a middling handbook value.
const FRICTION: f64 = 0.5;
const ITERATIONS: usize = 12;

/// What a vehicle ran into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ContactPartner {
    /// The ground.
    Ground,
    /// The object of the scenery, or the actor, with this id.
    Object(u32),
    /// The vehicle with this index.
    Vehicle(usize),
}

/// A vehicle touching something during one step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contact {
    /// The vehicle's index.
    pub vehicle: usize,
    /// What it touches. Two vehicles that touch make one contact, with the later as `other`.
    pub other: ContactPartner,
    /// Where, in the world.
    pub point: Point3<f64>,
    /// The speed of the one relative to the other there, just before they touched.
    pub speed: f64,
    /// Whether the vehicle was at rest, so that it was the other that came against it.
    pub is_passive: bool,
    /// The same of the other, if that is a vehicle too.
    pub is_other_passive: bool,
}

/// An actor, which keeps to its path whatever it meets.
#[derive(Clone, Debug)]
pub struct MovingObject {
    /// As it is at the end of the step.
    pub object: Object,
    /// Along the world's axes.
    pub velocity: Vector3<f64>,
}

/// What contacts need of a vehicle.
pub(crate) trait Collider {
    fn medium(&self) -> Medium;

    fn motion(&self) -> Motion;

    fn hull(&self) -> &Hull;

    fn whole(&self) -> &MassProperties;

    /// Adds where its body went into the ground during a step of `duration`.
    fn touch_ground(&self, ground: &Ground, duration: f64, touches: &mut Vec<ContactPoint>);

    /// Its parts, each with the pose of the frame that it is placed in.
    fn solids(&self) -> Vec<(Isometry3<f64>, &ConvexShape)>;

    /// Those parts that collide with an object, of which these triangles are near.
    fn solids_against(
        &self,
        object: &Object,
        triangles: &[[Point3<f64>; 3]],
        ground: &Ground,
    ) -> Vec<(Isometry3<f64>, &ConvexShape)>;

    /// Whether an object is a plant that gives way to it.
    fn pushes_over(&self, _object: &Object) -> bool {
        false
    }

    /// The length of the steps in which it integrates one of `duration`.
    fn substep(&self, duration: f64) -> f64;

    /// Changes its velocity and pose as a rigid body's, about a point of the world.
    fn apply_impulse(&mut self, about: Point3<f64>, kick: SpatialVector, shift: SpatialVector);
}

/// Stops the vehicles where they have run into something during a step of `duration`, and says where.
#[expect(private_bounds, reason = "the kinds of vehicle are this crate's own")]
pub fn resolve_contacts(
    vehicles: &mut [impl Collider],
    actors: &[MovingObject],
    world: &World,
    duration: f64,
) -> Vec<Contact> {
    let constraints = detection::find(vehicles, actors, world, duration);
    resolve(vehicles, constraints, duration)
}

/// The same for one vehicle and the ground alone.
pub(crate) fn rest_on_ground(vehicle: &mut impl Collider, ground: &Ground, duration: f64) {
    let constraints = detection::with_ground(0, vehicle, ground, duration);
    resolve(std::slice::from_mut(vehicle), constraints, duration);
}

fn resolve(
    vehicles: &mut [impl Collider],
    mut constraints: Vec<ContactConstraint>,
    duration: f64,
) -> Vec<Contact> {
    if constraints.is_empty() {
        return Vec::new();
    }
    let mut bodies: Vec<SolverBody> = vehicles.iter().map(SolverBody::of).collect();
    let contacts = constraints.iter().map(|constraint| constraint.contact(&bodies)).collect();
    constraints
        .retain_mut(|constraint| !constraint.is_living || constraint.forbid_pushing(&bodies, duration));
    for _ in 0..ITERATIONS {
        constraints.iter_mut().for_each(|constraint| constraint.stop(&mut bodies));
    }
    // The impulses should have been forces throughout the step; without this, a body at rest would creep.
    for (body, vehicle) in bodies.iter_mut().zip(&*vehicles) {
        body.shift = body.kick.map(|kick| kick * f64::midpoint(duration, vehicle.substep(duration)));
    }
    for _ in 0..ITERATIONS {
        constraints.iter().for_each(|constraint| constraint.separate(&mut bodies));
    }
    for (vehicle, body) in
        vehicles.iter_mut().zip(&bodies).filter(|(_, body)| body.shift != [Vector3::zeros(); 2])
    {
        vehicle.apply_impulse(body.centre, body.kick, body.shift);
    }
    contacts
}

/// A vehicle as the solver sees it, along the world's axes.
struct SolverBody {
    centre: Point3<f64>,
    inverse_mass: f64,
    inverse_inertia: Matrix3<f64>,
    velocity: SpatialVector,
    is_at_rest: bool,
    /// The change of velocity so far.
    kick: SpatialVector,
    /// The change of pose so far.
    shift: SpatialVector,
}

impl SolverBody {
    fn of(vehicle: &impl Collider) -> Self {
        let (whole, motion) = (vehicle.whole(), vehicle.motion());
        let Isometry3 { rotation, .. } = motion.world_from_body;
        let axes = rotation.to_rotation_matrix();
        let velocity = motion.velocity + motion.angular_velocity.cross(&whole.centre.coords);
        Self {
            centre: motion.world_from_body * whole.centre,
            inverse_mass: 1.0 / whole.mass,
            inverse_inertia: axes * whole.inverse_inertia * axes.transpose(),
            velocity: [rotation * velocity, rotation * motion.angular_velocity],
            is_at_rest: motion.is_at_rest(),
            kick: SpatialVector::default(),
            shift: SpatialVector::default(),
        }
    }

    fn at(&self, [linear, angular]: SpatialVector, point: Point3<f64>) -> Vector3<f64> {
        linear + angular.cross(&(point - self.centre))
    }

    fn response(&self, impulse: Vector3<f64>, point: Point3<f64>) -> SpatialVector {
        [impulse * self.inverse_mass, self.inverse_inertia * (point - self.centre).cross(&impulse)]
    }
}

struct ContactConstraint {
    vehicle: usize,
    other: ContactPartner,
    touch: ContactPoint,
    /// That of an actor.
    object_velocity: Vector3<f64>,
    /// Whether the other is a person or an animal.
    is_living: bool,
    /// On `vehicle`, so far.
    impulse: Vector3<f64>,
}

impl ContactConstraint {
    fn new(vehicle: usize, other: ContactPartner, touch: ContactPoint) -> Self {
        Self {
            vehicle,
            other,
            touch,
            object_velocity: Vector3::zeros(),
            is_living: false,
            impulse: Vector3::zeros(),
        }
    }

    /// The bodies that can move, each with the sign of the impulse on it.
    fn sides(&self) -> impl Iterator<Item = (usize, f64)> + use<> {
        let other = if let ContactPartner::Vehicle(other) = self.other { Some((other, -1.0)) } else { None };
        [(self.vehicle, 1.0)].into_iter().chain(other)
    }

    fn relative(&self, bodies: &[SolverBody], screw: impl Fn(&SolverBody) -> SpatialVector) -> Vector3<f64> {
        self.sides()
            .map(|(index, sign)| bodies[index].at(screw(&bodies[index]), self.touch.point) * sign)
            .sum()
    }

    fn velocity(&self, bodies: &[SolverBody]) -> Vector3<f64> {
        self.relative(bodies, |body| body.velocity) + self.relative(bodies, |body| body.kick)
            - self.object_velocity
    }

    /// The relative speed that a unit impulse in a unit direction gives in that direction.
    fn mobility(&self, bodies: &[SolverBody], direction: Vector3<f64>) -> f64 {
        let point = self.touch.point;
        let of = |body: &SolverBody| body.at(body.response(direction, point), point).dot(&direction);
        self.sides().map(|(index, _)| of(&bodies[index])).sum()
    }

    fn apply(
        &self,
        bodies: &mut [SolverBody],
        impulse: Vector3<f64>,
        screw: impl Fn(&mut SolverBody) -> &mut SpatialVector,
    ) {
        for (index, sign) in self.sides() {
            let [linear, angular] = bodies[index].response(impulse * sign, self.touch.point);
            let sum = screw(&mut bodies[index]);
            *sum = [sum[0] + linear, sum[1] + angular];
        }
    }

    fn contact(&self, bodies: &[SolverBody]) -> Contact {
        /// In m/s. A parked vehicle is slower than this.
        const CREEPING: f64 = 0.002;
        let point = self.touch.point;
        let speed = |body: &SolverBody| body.at(body.velocity, point).norm();
        // One that creeps into something slower than itself is not passive, however slow it is.
        let is_passive =
            |body: &SolverBody, other_speed: f64| body.is_at_rest && speed(body) < other_speed.max(CREEPING);
        let own = &bodies[self.vehicle];
        let other = self.sides().nth(1).map(|(index, _)| &bodies[index]);
        Contact {
            vehicle: self.vehicle,
            other: self.other,
            point,
            speed: self.velocity(bodies).norm(),
            is_passive: is_passive(own, other.map_or(self.object_velocity.norm(), speed)),
            is_other_passive: other.is_some_and(|other| is_passive(other, speed(own))),
        }
    }

    /// A person or an animal stops a vehicle, but never moves one. Says whether any constraint is left.
    fn forbid_pushing(&mut self, bodies: &[SolverBody], duration: f64) -> bool {
        let is_walking_into_it = self.object_velocity != Vector3::zeros() && self.contact(bodies).is_passive;
        let normal = self.touch.normal;
        let own_approach = (-self.relative(bodies, |body| body.velocity).dot(&normal)).max(0.0);
        self.object_velocity = normal * self.object_velocity.dot(&normal).min(0.0);
        self.touch.depth = self.touch.depth.min(own_approach * duration);
        !is_walking_into_it
    }

    fn stop(&mut self, bodies: &mut [SolverBody]) {
        let normal = self.touch.normal;
        let mut friction = self.impulse - normal * self.impulse.dot(&normal);
        let closing = -self.velocity(bodies).dot(&normal);
        let push = (self.impulse.dot(&normal) + closing / self.mobility(bodies, normal)).max(0.0);
        self.set_impulse(bodies, normal * push + friction);

        let velocity = self.velocity(bodies);
        let sliding = velocity - normal * velocity.dot(&normal);
        if let Some(direction) = sliding.try_normalize(1e-12) {
            friction -= sliding / self.mobility(bodies, direction);
        }
        self.set_impulse(bodies, normal * push + friction.cap_magnitude(FRICTION * push));
    }

    fn set_impulse(&mut self, bodies: &mut [SolverBody], impulse: Vector3<f64>) {
        self.apply(bodies, impulse - self.impulse, |body| &mut body.kick);
        self.impulse = impulse;
    }

    /// Moves the bodies apart without changing their speeds, so that overlap is not turned into energy.
    fn separate(&self, bodies: &mut [SolverBody]) {
        /// Overlap that is left, so that a body at rest keeps touching.
        const SLOP: f64 = 1e-3;
        let normal = self.touch.normal;
        let overlap = self.touch.depth - SLOP - self.relative(bodies, |body| body.shift).dot(&normal);
        if overlap > 0.0 {
            self.apply(bodies, normal * overlap / self.mobility(bodies, normal), |body| &mut body.shift);
        }
    }
}
