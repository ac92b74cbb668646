//! Pushing through plants. Each bends like a spring, then gives way like dry friction, and at last stays down.

use nalgebra::{Isometry3, Point2, Point3, Vector2, Vector3};
use world::objects::Object;
use world::{GRAVITY, World};

use super::chassis::Wrench;
use crate::GroundModel;

/// In metres: how far a plant bends before it gives way.
const GIVE: f64 = 0.05;
/// In g. A greater force could not be integrated, and this one already stops the vehicle.
const HARDEST: f64 = 3.0;

/// The plants that a vehicle is pushing.
#[derive(Clone, Debug, Default)]
pub(super) struct PlantContacts {
    bent: Vec<BentPlant>,
    /// The ids of those that it has laid flat, until the world is told.
    pub flattened: Vec<u32>,
    /// That of all together.
    pub force: f64,
}

#[derive(Clone, Copy, Debug)]
struct BentPlant {
    id: u32,
    /// In `base_link`.
    foot: Point2<f64>,
    /// The way that it is pushed, of unit length once it gives way.
    lean: Vector2<f64>,
    /// How far it has given way.
    pushed: f64,
}

impl GroundModel {
    /// The force with which a plant resists this vehicle; `None` for all else, and for a trunk that is beyond its push.
    pub fn override_force(&self, object: &Object) -> Option<f64> {
        let force = object.override_force(self.hull.bounds[0].z)?;
        (!object.is_solid || force <= self.greatest_push()).then_some(force)
    }

    /// What its motors and its tyres give on firm ground.
    pub fn greatest_push(&self) -> f64 {
        const GRIP: f64 = 0.7;
        self.tractive_force(0.0).min(GRIP * self.mass() * GRAVITY)
    }

    /// Whether its body or a wheel is on a plant whose foot is at this point of `base_link`.
    fn is_on(&self, plant: &Object, foot: Point3<f64>) -> bool {
        /// The stems of a tuft or a bush stand within this share of its height from its middle.
        const SPREAD: f64 = 0.15;
        let spread = if plant.is_solid { 0.0 } else { SPREAD * plant.height() };
        let ([min, max], tyre) = (self.hull.bounds, &self.spec.tyre);
        let is_within = |value: f64, low: f64, high: f64| (low - spread..high + spread).contains(&value);
        let [back, front] = [self.corners[self.corners.len() - 1].hub.x, self.corners[0].hub.x];
        let is_under_wheel = is_within(foot.x, back - *tyre.radius, front + *tyre.radius)
            && is_within(foot.y.abs() - self.half_track(), -*tyre.width / 2.0, *tyre.width / 2.0);
        let is_under_body =
            plant.height() > min.z && is_within(foot.x, min.x, max.x) && is_within(foot.y, min.y, max.y);
        (is_under_wheel || is_under_body) && (-plant.height()..max.z).contains(&foot.z)
    }
}

impl PlantContacts {
    /// What the plants among some objects do to a vehicle at this pose, about its chassis's centre.
    pub fn push(
        &mut self,
        model: &GroundModel,
        pose: &Isometry3<f64>,
        near: &[&Object],
        world: &World,
    ) -> Wrench {
        let (before, mut wrench) = (std::mem::take(&mut self.bent), Wrench::default());
        let ([min, max], hardest) = (model.hull.bounds, HARDEST * GRAVITY * model.mass());
        for plant in near.iter().filter(|it| it.stem_strength > 0.0) {
            let foot = pose.inverse_transform_point(&plant.pose.translation.vector.into());
            let is_met = model.is_on(plant, foot) && !world.is_flattened(plant);
            let Some(force) = model.override_force(plant).filter(|_| is_met) else { continue };
            let fresh = BentPlant { id: plant.id, foot: foot.xy(), lean: Vector2::zeros(), pushed: 0.0 };
            let known = before.iter().find(|it| it.id == plant.id).unwrap_or(&fresh);
            let lean = known.lean + (known.foot - foot.xy()) / GIVE;
            let (lean, pushed) =
                (lean.cap_magnitude(1.0), known.pushed + (lean.norm() - 1.0).max(0.0) * GIVE);
            // A short vehicle has laid it flat by the time that it has passed over it.
            if pushed + GIVE / 2.0 >= plant.override_distance().min(0.7 * (max.x - min.x)) {
                self.flattened.push(plant.id);
                continue;
            }
            self.bent.push(BentPlant { lean, pushed, ..fresh });
            let force: Vector3<f64> = (-lean * force.min(hardest)).push(0.0);
            wrench.force += force;
            wrench.moment += (Point3::new(foot.x, foot.y, min.z) - model.chassis_centre).cross(&force);
        }
        self.force = wrench.force.norm();
        let share = hardest / self.force.max(hardest);
        Wrench { force: wrench.force * share, moment: wrench.moment * share }
    }
}
