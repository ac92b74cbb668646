//! Finding where vehicles have run into something during a step.

use nalgebra::{Isometry3, Point3, Translation3, UnitQuaternion, Vector3};
use world::objects::Object;
use world::{ContactPoint, ConvexShape, Motion, World};

use super::{Collider, ContactConstraint, ContactPartner, MovingObject};

/// In metres. The path of a step is searched at this spacing, so nothing thicker can be passed through.
const SEARCH_SPACING: f64 = 0.02;
/// Enough for a closing speed of 800 m/s.
const MOST_SAMPLES: f64 = 200.0;
/// In metres. A deeper overlap, as with an actor that appears inside a vehicle, is undone over several steps.
const DEEPEST: f64 = 0.15;

pub(super) fn find(
    vehicles: &[impl Collider],
    actors: &[MovingObject],
    world: &World,
    duration: f64,
) -> Vec<ContactConstraint> {
    let mut constraints = Vec::new();
    for (index, vehicle) in vehicles.iter().enumerate() {
        constraints.extend(with_ground(index, vehicle, &world.ground, duration));
        let own = BodyDisplacement::of(vehicle);
        let scenery = world.scenery.near(own.origin, own.swept_reach(duration));
        let scenery = scenery
            .into_iter()
            .filter(|object| !world.is_flattened(object) && !vehicle.pushes_over(object))
            .map(|object| (object, Vector3::zeros()));
        for (object, velocity) in scenery.chain(actors.iter().map(|actor| (&actor.object, actor.velocity))) {
            let touches = with_object(vehicle, &own, object, velocity, world, duration);
            constraints.extend(touches.into_iter().map(|touch| ContactConstraint {
                object_velocity: velocity,
                is_living: object.class.is_living(),
                ..ContactConstraint::new(index, ContactPartner::Object(object.id), touch)
            }));
        }
    }
    for (first, second) in pairs_within_reach(vehicles, duration) {
        let touches = between(&vehicles[first], &vehicles[second], duration);
        constraints.extend(
            touches
                .into_iter()
                .map(|touch| ContactConstraint::new(first, ContactPartner::Vehicle(second), touch)),
        );
    }
    constraints
}

pub(super) fn with_ground(
    index: usize,
    vehicle: &impl Collider,
    ground: &world::Ground,
    duration: f64,
) -> Vec<ContactConstraint> {
    let mut touches = Vec::new();
    vehicle.touch_ground(ground, duration, &mut touches);
    let limited = touches.into_iter().map(|touch| ContactPoint { depth: touch.depth.min(DEEPEST), ..touch });
    limited.map(|touch| ContactConstraint::new(index, ContactPartner::Ground, touch)).collect()
}

fn with_object(
    vehicle: &impl Collider,
    own: &BodyDisplacement,
    object: &Object,
    velocity: Vector3<f64>,
    world: &World,
    duration: f64,
) -> Vec<ContactPoint> {
    let reach = own.swept_reach(duration) + velocity.norm() * duration;
    if !may_touch(vehicle, own, object, reach + own.turning_speed() * duration - own.reach) {
        return Vec::new();
    }
    let triangles = object.triangles_in_the_way(vehicle.medium(), own.origin, reach);
    if triangles.is_empty() {
        return Vec::new();
    }
    let solids = vehicle.solids_against(object, &triangles, &world.ground);
    let other =
        BodyDisplacement { origin: own.origin, velocity, angular_velocity: Vector3::zeros(), reach: 0.0 };
    first_touches(own, &other, &solids, duration, |pose, solid, touches| {
        solid.touch_triangles(pose, &triangles, touches);
    })
}

/// Whether an object may have touched a vehicle that has moved by up to `travel`. It spares looking at its triangles.
fn may_touch(vehicle: &impl Collider, own: &BodyDisplacement, object: &Object, travel: f64) -> bool {
    let ([bottom, top], radius) = object.bounding_capsule();
    let axis = object.pose.rotation * Vector3::z();
    let radius = radius + travel + SEARCH_SPACING;
    // A wheel that has sunk in is raised before it is tried.
    let line = [bottom - axis * own.reach, top + axis * own.reach];
    (own.origin - bottom).cross(&axis).norm() <= own.reach + radius
        && (axis.z < 0.999
            || vehicle.solids().iter().any(|(pose, solid)| solid.may_reach(pose, &line, radius)))
}

fn between<V: Collider>(first: &V, second: &V, duration: f64) -> Vec<ContactPoint> {
    let others = second.solids();
    first_touches(
        &BodyDisplacement::of(first),
        &BodyDisplacement::of(second),
        &first.solids(),
        duration,
        |pose, solid, touches| {
            others.iter().for_each(|(other_pose, other)| solid.touch(pose, other, other_pose, touches));
        },
    )
}

/// Where some solids first touched another body during a step, and how far they have gone into it since.
///
/// The overlap at the end of the step would not do: it does not tell from which side a thin thing was met.
/// `touch` tries one solid against the other body as that is at the end of the step.
fn first_touches(
    own: &BodyDisplacement,
    other: &BodyDisplacement,
    solids: &[(Isometry3<f64>, &ConvexShape)],
    duration: f64,
    touch: impl Fn(&Isometry3<f64>, &ConvexShape, &mut Vec<ContactPoint>),
) -> Vec<ContactPoint> {
    let speed = (own.velocity - other.velocity).norm() + own.turning_speed() + other.turning_speed();
    let samples = (speed * duration / SEARCH_SPACING).ceil().clamp(1.0, MOST_SAMPLES);
    let mut touches = Vec::new();
    for sample in (0..samples as u32).rev() {
        let ago = duration * f64::from(sample) / samples;
        let then_from_now = other.rewind(ago).inv_mul(&own.rewind(ago));
        solids.iter().for_each(|(pose, solid)| touch(&(then_from_now * pose), solid, &mut touches));
        for ContactPoint { point, normal, depth } in &mut touches {
            let now = then_from_now.inverse_transform_point(point);
            *depth = depth.min(DEEPEST) + (*point - now).dot(normal);
            *point = now;
        }
        if !touches.is_empty() {
            break;
        }
    }
    touches
}

/// How a body has moved during a step, along the world's axes.
struct BodyDisplacement {
    /// At the end of the step.
    origin: Point3<f64>,
    velocity: Vector3<f64>,
    angular_velocity: Vector3<f64>,
    /// No part of the body is further from `origin`.
    reach: f64,
}

impl BodyDisplacement {
    fn of(vehicle: &impl Collider) -> Self {
        let motion @ Motion { world_from_body, angular_velocity, .. } = vehicle.motion();
        Self {
            origin: motion.point(),
            velocity: motion.velocity_in_world(),
            angular_velocity: world_from_body.rotation * angular_velocity,
            reach: vehicle.hull().reach,
        }
    }

    /// The most that turning adds to the speed of any part.
    fn turning_speed(&self) -> f64 {
        self.angular_velocity.norm() * self.reach
    }

    fn swept_reach(&self, duration: f64) -> f64 {
        self.reach + self.velocity.norm() * duration
    }

    /// Takes a point of the body to where it was a short time ago.
    fn rewind(&self, ago: f64) -> Isometry3<f64> {
        let turn = nalgebra::Quaternion::from_parts(1.0, self.angular_velocity * -ago / 2.0);
        Translation3::from(self.velocity * -ago)
            * Isometry3::rotation_wrt_point(UnitQuaternion::new_normalize(turn), self.origin)
    }
}

/// Sweeps from west to east, so that distant vehicles cost next to nothing.
fn pairs_within_reach<V: Collider>(vehicles: &[V], duration: f64) -> Vec<(usize, usize)> {
    let sphere = |(index, path): (usize, BodyDisplacement)| (path.origin, path.swept_reach(duration), index);
    let mut spheres: Vec<_> = vehicles.iter().map(BodyDisplacement::of).enumerate().map(sphere).collect();
    spheres.sort_by(|a, b| (a.0.x - a.1).total_cmp(&(b.0.x - b.1)));
    let mut pairs = Vec::new();
    for (rank, (centre, reach, index)) in spheres.iter().enumerate() {
        let beside = spheres[rank + 1..].iter().take_while(|other| other.0.x - other.1 <= centre.x + reach);
        let near = beside.filter(|other| (other.0 - centre).norm() <= reach + other.1);
        pairs.extend(near.map(|other| (other.2.min(*index), other.2.max(*index))));
    }
    pairs
}
