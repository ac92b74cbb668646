//! The strip of ground that a tyre rolls on, with any low objects on it, sampled.

use nalgebra::{Point2, Point3, Vector2};
use world::{MapRectangle, Tick, highest_over};

use super::low_objects::RollingSurface;
use crate::spec::TyreSpec;

/// Samples to a radius, on the coarsest and on the finest ground. Both are powers of two.
const FEWEST_SAMPLES: f64 = 2.0;
const MOST_SAMPLES: f64 = 16.0;
/// The ground is read along two lines, this share of the tread's width either side of its middle.
const RAIL: f64 = 0.3;
/// In seconds. Bare, coarse ground is as good as a plane under a tyre that turns or slides for so long.
const COARSE_LIFETIME: f64 = 4.0 * Tick::DURATION;

/// The ground across the tread at one place.
#[derive(Clone, Copy, Debug)]
pub(super) struct ProfileStation {
    pub place: Point2<f64>,
    pub height: f64,
    /// Its rise per metre to the left.
    pub slope: f64,
    /// Whether an object raises it.
    pub is_object: bool,
}

/// Stations stay put on the ground while the wheel passes, so that a step does not flicker between two of them.
#[derive(Clone, Debug, Default)]
pub(super) struct GroundProfile {
    /// From back to front; `None` where there is no ground.
    pub stations: Vec<Option<ProfileStation>>,
    /// Whether there is no ground under the wheel itself.
    pub is_out_of_bounds: bool,
    /// The distance rolled, and the part of it for which the stations reach far enough.
    odometer: f64,
    span: [f64; 2],
    /// The seconds until the ground is read again.
    time_left: f64,
}

impl GroundProfile {
    /// Follows a wheel that has rolled `distance` in a step, to `foot`, facing the unit vector `ahead`.
    /// The ground is read again when the stations have grown old, or the wheel has outrun them.
    pub fn follow(
        &mut self,
        spec: &TyreSpec,
        terrain: RollingSurface,
        [foot, ahead]: [Vector2<f64>; 2],
        distance: f64,
        step: f64,
    ) {
        self.odometer += distance;
        self.time_left -= step;
        if self.time_left > step / 2.0 && (self.span[0]..self.span[1]).contains(&self.odometer) {
            return;
        }
        let (foot, radius) = (Point2::from(foot), *spec.radius);
        let (ground, half_width) = (terrain.world.ground.unrutted(), *spec.width / 2.0);
        let objects = triangles_under(terrain, foot, ahead, Vector2::new(1.5 * radius, half_width));
        let spacing = ground.finest_spacing(MapRectangle::centred(foot, Vector2::repeat(2.0 * radius)));
        let mut samples = if objects.is_empty() { FEWEST_SAMPLES } else { MOST_SAMPLES };
        while samples < MOST_SAMPLES && radius / samples > spacing {
            samples *= 2.0;
        }
        let interval = radius / samples;
        let passed = (self.odometer / interval).floor() * interval;
        let is_coarse = terrain.low_objects.is_empty() && spacing >= 2.0 * radius;
        self.span = [passed, passed + interval];
        self.time_left = if is_coarse { COARSE_LIFETIME } else { Tick::DURATION };
        self.is_out_of_bounds = ground.at(foot).is_none();

        let (rail, first) = (RAIL * *spec.width, passed - self.odometer - radius);
        let aside = Vector2::new(-ahead.y, ahead.x) * rail;
        self.stations.clear();
        self.stations.extend((0..2 * samples as u32 + 2).map(|index| {
            let along = first + f64::from(index) * interval;
            let place = foot + ahead * along;
            let bare = [ground.at(place + aside)?.height, ground.at(place - aside)?.height];
            // An object may be thinner than the gaps between samples, so all of each half of the tread is tried.
            let top = |side: f64, height: f64| {
                let patch = MapRectangle::centred(
                    Point2::new(along, side * half_width / 2.0),
                    Vector2::new(interval, half_width),
                );
                objects.iter().filter_map(|triangle| highest_over(patch, triangle)).fold(height, f64::max)
            };
            let (left, right) = (top(1.0, bare[0]), top(-1.0, bare[1]));
            Some(ProfileStation {
                place,
                height: (left + right) / 2.0,
                slope: (left - right) * (0.5 / rail),
                is_object: [left, right] != bare,
            })
        }));
    }

    /// Whether an object raises either of the two stations nearest to a point.
    pub fn is_object_at(&self, point: Point2<f64>) -> bool {
        self.stations.windows(2).any(|pair| {
            let [Some(back), Some(front)] = pair else { return false };
            let along = front.place - back.place;
            (back.is_object || front.is_object)
                && (0.0..=along.norm_squared()).contains(&(point - back.place).dot(&along))
        })
    }
}

/// The triangles of low objects that may be within `half_size` of `foot`, with x ahead of that and y to its left.
fn triangles_under(
    terrain: RollingSurface,
    foot: Point2<f64>,
    ahead: Vector2<f64>,
    half_size: Vector2<f64>,
) -> Vec<[Point3<f64>; 3]> {
    let from_foot = |corner: Point3<f64>| {
        let offset = corner.xy() - foot;
        Point3::new(ahead.dot(&offset), ahead.perp(&offset), corner.z)
    };
    let is_near = |triangle: &[Point3<f64>; 3]| {
        (0..2).all(|axis| {
            triangle.iter().any(|corner| corner[axis] >= -half_size[axis])
                && triangle.iter().any(|corner| corner[axis] <= half_size[axis])
        })
    };
    terrain.low_objects.iter().map(|triangle| triangle.map(from_foot)).filter(is_near).collect()
}
