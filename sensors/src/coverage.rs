//! What a sensor could see, whether or not anything reads it.

use nalgebra::{Isometry3, Vector3};
use world::World;
use world::objects::Object;

use crate::Sensor;
use crate::detector::share_in_sight;

/// The part of the world in which a sensor can make out objects.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Coverage {
    pub range: f64,
    /// From left to right.
    pub field_of_view: f64,
    /// Whether fog and murk shorten its range.
    pub is_optical: bool,
}

impl Coverage {
    pub fn optical(range: f64, field_of_view: f64) -> Self {
        Self { range, field_of_view, is_optical: true }
    }

    /// Tests whether a point, in the sensor's frame, is in range and in view in the world's weather.
    pub fn holds(self, world: &World) -> impl Fn(&Vector3<f32>) -> bool + Copy + use<> {
        let range =
            if self.is_optical { self.range.min(world.environment.sight()) } else { self.range } as f32;
        let least_forward = libm::cos(self.field_of_view / 2.0) as f32 - 1e-6;
        move |point| point.norm() <= range && point.x >= least_forward * point.xy().norm()
    }
}

impl Sensor {
    /// Whether some part of an object is in its range, view and line of sight. `carrier` is its vehicle's id.
    pub fn sees(
        &self,
        object: &Object,
        world: &World,
        world_from_body: &Isometry3<f64>,
        carrier: u32,
    ) -> bool {
        let Some(coverage) = self.coverage else { return false };
        let (pose, bounds) = (world_from_body * self.body_from_sensor, object.mesh.bounds());
        let distance = (object.in_world(bounds.centre()).coords - pose.translation.vector).norm();
        distance - f64::from(bounds.size().norm()) * object.scale / 2.0 <= coverage.range
            && share_in_sight(object, &pose, world, carrier, coverage.holds(world)) > 0.0
    }
}

/// How much of an object an observer, who looks all round and as far as `range`, has in its line of sight.
pub fn share_seen_from(observer: &Object, range: f64, object: &Object, world: &World) -> f64 {
    let eye = Isometry3::from(observer.in_world(observer.mesh.bounds().centre()));
    let all_round = Coverage::optical(range, std::f64::consts::TAU);
    share_in_sight(object, &eye, world, observer.id, all_round.holds(world)).into()
}
