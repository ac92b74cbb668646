//! Whether uneven ground reaches the body of a vehicle whose wheels stand on it.

use nalgebra::{Point2, Point3, Vector2};
use vehicles::GroundModel;
use world::World;

/// The body pitches and bounces, so only this share of its height above the ground is certain.
const USABLE: f64 = 0.75;

pub(crate) struct Underside {
    /// The corners, the middles of the edges and the middle of the bottom of each low box, from between the axles.
    points: Vec<Point3<f64>>,
    /// Half the wheelbase and half the track.
    wheel: Vector2<f64>,
}

impl Underside {
    /// `axles` are the x of the last and the first that stand on the ground.
    pub fn of(model: &GroundModel, [back, front]: [f64; 2]) -> Self {
        let (spec, middle) = (model.spec(), Vector2::new(f64::midpoint(back, front), 0.0).push(0.0));
        let highest = model.body_bounds()[0].z + *spec.tyre.radius;
        let boxes = spec.body.iter().map(|part| part.corners()).filter(|[min, _]| min.z < highest);
        let points = boxes.flat_map(|[min, max]| {
            let between =
                move |axis: usize, step: u8| min[axis] + (max[axis] - min[axis]) * f64::from(step) / 2.0;
            (0..9).map(move |index| {
                Point3::new(between(0, index / 3), between(1, index % 3), USABLE * min.z) - middle
            })
        });
        Self { points: points.collect(), wheel: Vector2::new((front - back) / 2.0, model.half_track()) }
    }

    /// The least gap under it, when it faces in a unit direction. `None` if a wheel is on unknown ground.
    pub fn gap(&self, world: &World, point: Point2<f64>, ahead: Vector2<f64>) -> Option<f64> {
        let height = |at: Vector2<f64>| {
            Some(world.ground.at(point + ahead * at.x + Vector2::new(-ahead.y, ahead.x) * at.y)?.height)
        };
        let (mut level, mut slope) = (0.0, Vector2::zeros());
        for signs in [[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]].map(Vector2::from) {
            let share = height(self.wheel.component_mul(&signs))? / 4.0;
            (level, slope) = (level + share, slope + signs.component_div(&self.wheel) * share);
        }
        let gaps = self
            .points
            .iter()
            .filter_map(|it| Some(level + slope.dot(&it.coords.xy()) + it.z - height(it.coords.xy())?));
        gaps.reduce(f64::min)
    }
}
