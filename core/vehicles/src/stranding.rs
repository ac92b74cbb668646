//! Wheels, tracks and feet on what cannot be crossed.

use nalgebra::{Point2, Point3, Vector2, Vector3};
use world::{Tick, World};

use crate::{GroundVehicle, Vehicle};

impl Vehicle {
    /// The name of what it has come onto during the last tick, if that cannot be crossed.
    pub(crate) fn stranded_on(&self, world: &World) -> Option<String> {
        let usual_depth = self.body_bounds()[1].z / 2.0;
        match self {
            Self::Ground(vehicle) => under_treads(vehicle, world, vehicle.model().wading_depth()),
            Self::Craft(craft) => craft
                .feet_on_ground()
                .find_map(|foot| impassable(foot, world).or_else(|| too_deep(foot, world, usual_depth))),
        }
    }
}

/// Tries the strip of ground that each tyre, or each road wheel's length of track, has swept.
fn under_treads(vehicle: &GroundVehicle, world: &World, wading_depth: f64) -> Option<String> {
    if world.cover.surface_map.is_blank() && world.environment.sea_level.is_none() {
        return None;
    }
    let (model, motion) = (vehicle.model(), vehicle.motion());
    let (pose, spacing) = (motion.world_from_body, world.cover.surface_map.spacing() / 2.0);
    let across = (pose * Vector3::y()).xy() * *model.spec().tyre.width;
    let along = (pose * Vector3::x()).xy() * model.corners[0].track.map_or(0.0, |track| track.pitch);
    let travel = motion.velocity_in_world().xy() * Tick::DURATION;
    // A track lies between its road wheels too. The sweep is added to that length, whichever way it runs.
    let length = travel + if along.dot(&travel) < 0.0 { -along } else { along };
    let shares = |side: Vector2<f64>| {
        let steps = (side.norm() / spacing).ceil().max(1.0);
        (0..steps as u32 + 1).map(move |step| f64::from(step) / steps - 0.5)
    };
    let (ahead, left) = (shares(length), shares(across));
    model.corners.iter().find_map(|corner| {
        let foot = (pose * Point3::new(corner.hub.x, corner.hub.y, 0.0)).xy();
        let in_row = |ahead: f64| {
            let middle = foot - travel / 2.0 + length * ahead;
            left.clone().find_map(|left| impassable(middle + across * left, world))
        };
        ahead.clone().find_map(in_row).or_else(|| too_deep(foot, world, wading_depth))
    })
}

fn impassable(point: Point2<f64>, world: &World) -> Option<String> {
    let surface = world.cover.surface_at(point);
    surface.is_impassable.then(|| surface.name.clone())
}

fn too_deep(point: Point2<f64>, world: &World, wading_depth: f64) -> Option<String> {
    (world.water_depth_at(point) > wading_depth).then(|| {
        let is_sea = world.ground.at(point).is_some_and(|bed| world.depth_at(bed.height) > wading_depth);
        if is_sea { "the sea".into() } else { format!("water deeper than {wading_depth:.2} m") }
    })
}
