//! What water does to a vehicle that stands in it: buoyancy and drag.

use std::f64::consts::PI;

use nalgebra::{Point3, Vector3};
use world::{GRAVITY, Motion, Water, World};

use super::chassis::Wrench;
use crate::GroundModel;

/// That of a blunt body.
const DRAG_COEFFICIENT: f64 = 1.2;
/// The share of a body's boxes that keeps water out. With it, cars float at the depths that UNSW measured in 2016.
const USUALLY_SEALED: f64 = 0.35;

impl GroundModel {
    /// The deepest water that it can drive through.
    pub fn wading_depth(&self) -> f64 {
        self.spec.wading_depth.map_or(self.hull.bounds[1].z / 2.0, |depth| *depth)
    }

    /// That at the wheel where it is deepest.
    pub(super) fn water_round(&self, motion: &Motion, world: &World) -> Option<Water> {
        if world.cover.surface_map.is_blank() && world.environment.sea_level.is_none() {
            return None;
        }
        let at_wheels = self
            .corners
            .iter()
            .filter_map(|corner| world.water_at((motion.world_from_body * corner.hub).xy()));
        at_wheels.max_by(|a, b| a.depth.total_cmp(&b.depth))
    }

    /// Along its axes, and about its chassis's centre.
    pub(super) fn water_load(&self, motion: &Motion, water: &Water) -> Wrench {
        let (pose, mut wrench) = (motion.world_from_body, Wrench::default());
        let mut push = |force: Vector3<f64>, point: Point3<f64>| {
            wrench.force += force;
            wrench.moment += (point - self.chassis_centre).cross(&force);
        };
        let lift = pose.inverse_transform_vector(&Vector3::z()) * water.density * GRAVITY;
        let wetted = |bottom: Point3<f64>, height: f64| (water.level - (pose * bottom).z).clamp(0.0, height);
        let sealed = self.spec.sealed.map_or(USUALLY_SEALED, |share| *share);
        // Each box is four columns, so that the deeper side is lifted more.
        for [min, max] in &self.hull.boxes {
            let size = max - min;
            for [ahead, left] in [[0.25, 0.25], [0.25, 0.75], [0.75, 0.25], [0.75, 0.75]] {
                let bottom = min + size.component_mul(&Vector3::new(ahead, left, 0.0));
                let height = wetted(bottom, size.z);
                push(lift * sealed * size.x * size.y / 4.0 * height, bottom + Vector3::z() * height / 2.0);
            }
        }
        for corner in &self.corners {
            let (tyre, diameter) = (&corner.tyre, 2.0 * *corner.tyre.radius);
            let volume = PI * (tyre.radius.powi(2) - tyre.rim().powi(2)) * *tyre.width;
            push(
                lift * volume * wetted(corner.hub - Vector3::z() * *tyre.radius, diameter) / diameter,
                corner.hub,
            );
        }

        let ([min, max], tyre) = (self.hull.bounds, &self.spec.tyre);
        let (size, middle) = (max - min, Point3::new(f64::midpoint(min.x, max.x), 0.0, 0.0));
        let depth = wetted(middle, max.z);
        let (of_wheels, of_body) = (depth.min(min.z), (depth - min.z).max(0.0));
        let areas = Vector3::new(
            size.y * of_body + 2.0 * *tyre.width * of_wheels,
            size.x * of_body + self.corners.len() as f64 * *tyre.radius * of_wheels,
            if of_body > 0.0 { size.x * size.y } else { 0.0 },
        );
        let flow = pose.inverse_transform_vector(&water.flow.push(0.0)) - motion.velocity;
        push(
            flow.component_mul(&areas) * (0.5 * water.density * DRAG_COEFFICIENT * flow.norm()),
            middle + Vector3::z() * depth / 2.0,
        );
        wrench
    }
}
