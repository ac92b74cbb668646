//! What a sensor could see, whether or not anything reads it.

use nalgebra::Isometry3;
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
}

impl Sensor {
    /// Whether an object is in its range and view, with some part in line of sight. `carrier` is its vehicle's id.
    pub fn sees(
        &self,
        object: &Object,
        world: &World,
        world_from_body: &Isometry3<f64>,
        carrier: u32,
    ) -> bool {
        let Some(Coverage { range, field_of_view }) = self.coverage else { return false };
        let pose = world_from_body * self.body_from_sensor;
        let centre = pose.inverse_transform_point(&object.in_world(object.mesh.bounds().centre()));
        centre.coords.norm() <= range.min(world.environment.sight())
            && libm::atan2(centre.y, centre.x).abs() <= field_of_view / 2.0
            && share_in_sight(object, &pose, world, carrier, |_| true) > 0.0
    }
}
