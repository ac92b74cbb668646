//! Setting a vehicle down on the ground.

use std::sync::Arc;

use nalgebra::{Isometry3, Matrix3, Point2, Point3, Vector3};
use world::{Tick, World};

use crate::contact::rest_on_ground;
use crate::{Controls, GroundModel, GroundVehicle};

impl GroundVehicle {
    /// Parks a vehicle on the ground and lets it settle. `None` if a wheel would be out of bounds.
    pub fn park(model: Arc<GroundModel>, world: &World, position: Point2<f64>, yaw: f64) -> Option<Self> {
        /// It is let down gently, by losing this share of its speed each tick: soil would keep any overshoot.
        const CUSHION: f64 = 0.1;
        const LOWERING: Tick = Tick(3 * Tick::PER_SECOND);
        const SETTLING: Tick = Tick(2 * Tick::PER_SECOND);
        let mut vehicle = Self::at(model.clone(), resting_pose(&model, world, position, yaw)?);
        for tick in 0..(LOWERING + SETTLING).0 {
            vehicle.step(Controls::PARKED, world, Tick::DURATION);
            // One that sinks comes to rest on its belly. Any other contact is left for the caller to find.
            if vehicle.wheels.iter().any(|wheel| wheel.sinkage.depth > 0.0) {
                rest_on_ground(&mut vehicle, &world.ground, Tick::DURATION);
            }
            if tick < LOWERING.0 {
                vehicle.chassis.velocity *= 1.0 - CUSHION;
                vehicle.chassis.angular_velocity *= 1.0 - CUSHION;
            }
        }
        vehicle.set_speed(0.0);
        vehicle.is_on_site().then_some(vehicle)
    }

    /// One like it, parked elsewhere.
    pub fn moved_to(&self, world: &World, position: Point2<f64>, yaw: f64) -> Option<Self> {
        Self::park(self.model.clone(), world, position, yaw)
    }
}

/// The pose that follows the slope under the wheels, lifted until none is pressed in more than at rest.
fn resting_pose(
    model: &GroundModel,
    world: &World,
    position: Point2<f64>,
    yaw: f64,
) -> Option<Isometry3<f64>> {
    let standing = || model.corners.iter().filter(|corner| corner.sprung_load.is_some());
    let heights = |pose: Isometry3<f64>| -> Option<Vec<Point3<f64>>> {
        let feet = standing().map(|corner| pose * Point3::new(corner.hub.x, corner.hub.y, 0.0));
        feet.map(|foot| Some(Point3::new(foot.x, foot.y, world.ground.at(foot.xy())?.height))).collect()
    };
    let level = Isometry3::new(position.coords.push(0.0), Vector3::z() * yaw);
    let feet = heights(level)?;
    let [front_left, front_right, .., back_left, back_right] = feet[..] else { return None };
    let up = (front_right - back_left).cross(&(front_left - back_right)).normalize();
    let forward = (level * Vector3::y()).cross(&up).normalize();
    let rotation =
        nalgebra::Rotation3::from_matrix_unchecked(Matrix3::from_columns(&[forward, up.cross(&forward), up]));
    let mut pose = Isometry3::from_parts(level.translation, rotation.into());
    let lifts = heights(pose)?
        .into_iter()
        .zip(standing())
        .map(|(ground, corner)| ground.z - (pose * Point3::new(corner.hub.x, corner.hub.y, 0.0)).z);
    pose.translation.z = lifts.fold(f64::NEG_INFINITY, f64::max);
    Some(pose)
}
