//! How near a vehicle is to actors and other vehicles, and how soon it would hit them. Each is the box round its body.

use nalgebra::{Isometry3, Point3, Vector3};
use tasks::{BodySet, TimeWindow};
use world::objects::ObjectClass;
use world::{ConvexShape, Medium, Motion, Tick};

use super::RunState;

const SAMPLE_TIME: f64 = 1.0 / TimeWindow::SAMPLES_PER_SECOND;

#[derive(Clone, Copy)]
struct Body {
    motion: Motion,
    corners: [Point3<f64>; 2],
    is_on_ground: bool,
}

/// A vehicle and one other thing.
pub(crate) struct Encounter<'a> {
    pub name: &'a str,
    bodies: [Body; 2],
}

impl<'a> RunState<'a> {
    /// With each of some bodies that is there.
    pub fn encounters(&self, vehicle: usize, others: &BodySet) -> Vec<Encounter<'a>> {
        let (tasks, actors) = (&self.manifest.tasks, &self.manifest.script.actors);
        let of_vehicle = |index: usize| Body {
            motion: self.vehicles[index].motion,
            corners: tasks[index].body.map(Point3::from),
            is_on_ground: tasks[index].medium == Medium::Ground,
        };
        let of_actor = |&index: &usize| {
            let (actor, motion) = (actors.get(index)?, self.actors[index]?);
            let half = Vector3::from(actor.size) / 2.0;
            let centre = Point3::from(actor.centre.unwrap_or([0.0, 0.0, half.z]));
            // Its entry for this tick comes after the vehicles', and one that stands has no new entries.
            let age = Tick(self.tick.0.saturating_sub(self.actors_since[index].0)).seconds();
            let motion = motion.extrapolated(if age <= SAMPLE_TIME { age } else { 0.0 });
            let is_on_ground = actor.class != ObjectClass::Aircraft;
            Some((
                actor.name.as_str(),
                Body { motion, corners: [centre - half, centre + half], is_on_ground },
            ))
        };
        let vehicles = others.vehicles.iter().filter(|other| **other != vehicle && **other < tasks.len());
        let vehicles = vehicles.map(|other| (tasks[*other].vehicle.as_str(), of_vehicle(*other)));
        let all = others.actors.iter().filter_map(of_actor).chain(vehicles);
        all.map(|(name, other)| Encounter { name, bodies: [of_vehicle(vehicle), other] }).collect()
    }
}

impl Encounter<'_> {
    /// As they were so many seconds ago. Two things on the ground are seen from above, so that a slope does not part them.
    fn solids(&self, ago: f64) -> [(ConvexShape, Isometry3<f64>); 2] {
        let is_flat = self.bodies.iter().all(|body| body.is_on_ground);
        self.bodies.map(|Body { motion, corners: [min, max], .. }| {
            let motion = motion.extrapolated(-ago);
            match is_flat {
                true => (
                    ConvexShape::cuboid(Point3::new(min.x, min.y, -1.0), Point3::new(max.x, max.y, 1.0)),
                    Isometry3::new(motion.position().coords.push(0.0), Vector3::z() * motion.yaw()),
                ),
                false => (ConvexShape::cuboid(min, max), motion.world_from_body),
            }
        })
    }

    fn velocity(&self) -> Vector3<f64> {
        let [own, other] = self.bodies.map(|body| body.motion.velocity_in_world());
        if self.bodies.iter().all(|body| body.is_on_ground) {
            (own - other).xy().push(0.0)
        } else {
            own - other
        }
    }

    fn distance_at(&self, ago: f64) -> f64 {
        let [(own, own_pose), (other, other_pose)] = self.solids(ago);
        own.distance_to(&own_pose, &other, &other_pose)
    }

    /// Zero if they overlap.
    pub fn distance(&self) -> f64 {
        self.distance_at(0.0)
    }

    /// The least since the sample before. That is only looked for where it could be under `known`.
    pub fn least_distance(&self, known: f64) -> f64 {
        /// In metres.
        const STEP: f64 = 0.05;
        let (now, travel) = (self.distance(), self.velocity().norm() * SAMPLE_TIME);
        let steps =
            if now - travel < known && known.is_finite() { (travel / STEP).ceil().min(20.0) } else { 0.0 };
        (1..steps as u32)
            .map(|step| self.distance_at(SAMPLE_TIME * f64::from(step) / steps))
            .fold(now, f64::min)
    }

    /// If both kept their velocities. It is infinite if they would miss, or if the vehicle is at rest.
    pub fn time_to_collision(&self) -> f64 {
        let [(own, own_pose), (other, other_pose)] = self.solids(0.0);
        let time = own.time_to_touch(&own_pose, self.velocity(), &other, &other_pose);
        time.filter(|_| !self.bodies[0].motion.is_at_rest()).unwrap_or(f64::INFINITY)
    }
}
