//! The way of a body from one sample to the next, and the least distance along it.
//!
//! Time is counted back, as a share of the interval: `ago` is 0 now and 1 at the sample before.

use nalgebra::{Isometry3, Point3, UnitQuaternion, Vector3};
use record::CLEARANCE_RANGE;
use world::Motion;

/// A steady shift and turn, along the world's axes.
#[derive(Clone, Copy)]
pub(super) struct SweptMotion {
    /// Where the body's origin is now.
    origin: Point3<f64>,
    /// Back to where it was.
    shift: Vector3<f64>,
    turn: Vector3<f64>,
}

impl SweptMotion {
    pub const STILL: Self = Self {
        origin: Point3::new(0.0, 0.0, 0.0),
        shift: Vector3::new(0.0, 0.0, 0.0),
        turn: Vector3::new(0.0, 0.0, 0.0),
    };

    /// A body that has just appeared, or was put elsewhere at once, has swept nothing.
    pub fn new(before: Option<Motion>, now: Motion, seconds: f64) -> Self {
        /// In metres.
        const LEAST_JUMP: f64 = 0.05;
        let has_travelled = |before: &Motion| {
            let speed = before.velocity.norm().max(now.velocity.norm());
            (before.position() - now.position()).norm() <= 2.0 * speed * seconds + LEAST_JUMP
        };
        before.filter(has_travelled).map_or(Self::STILL, |before| Self {
            origin: now.point(),
            shift: before.point() - now.point(),
            turn: (before.world_from_body.rotation / now.world_from_body.rotation).scaled_axis(),
        })
    }

    pub fn without_turning(self) -> Self {
        Self { turn: Vector3::zeros(), ..self }
    }

    /// No point within `reach` of the origin has gone further than this.
    pub fn travel(&self, reach: f64) -> f64 {
        self.shift.norm() + self.turn.norm() * reach
    }

    /// As the body sees it, a fixed point within `reach` has left the straight line between its two places by no more.
    pub fn bulge(&self, reach: f64) -> f64 {
        self.turn.norm() * (self.travel(reach) + 2.0 * self.shift.norm()) / 8.0
    }

    /// What takes the body's points from where they are now to where they were.
    pub fn back(&self, ago: f64) -> Isometry3<f64> {
        let mut back = Isometry3::rotation_wrt_point(UnitQuaternion::new(self.turn * ago), self.origin);
        back.translation.vector += self.shift * ago;
        back
    }
}

/// The least of the distances of some pairs of convex shapes, over the interval. No distance changes by more than `travel`.
pub(super) fn least_distance<Pair: Copy>(
    pairs: impl Iterator<Item = Pair>,
    travel: f64,
    distance: impl Fn(Pair, f64) -> f64,
) -> f64 {
    let now: Vec<_> = pairs.map(|pair| (pair, distance(pair, 0.0))).collect();
    let least_now = now.iter().map(|(_, distance)| *distance).fold(f64::INFINITY, f64::min);
    now.into_iter().fold(least_now, |least, (pair, now)| {
        let may_be_less = least > 0.0 && now - travel < least.min(CLEARANCE_RANGE);
        if may_be_less { least.min(minimum(|ago| distance(pair, ago), now, travel)) } else { least }
    })
}

/// Over so short a time, the distance between two convex shapes has a single minimum. That at the sample before is known.
fn minimum(distance: impl Fn(f64) -> f64, now: f64, travel: f64) -> f64 {
    /// In metres.
    const TOLERANCE: f64 = 0.001;
    let mut least = now;
    let step = TOLERANCE / travel;
    if step >= 0.5 || distance(step) >= now || distance(1.0 - step) > distance(1.0) {
        return least;
    }
    let (mut from, mut to) = (0.0, 1.0);
    while to - from > step && least > 0.0 {
        let middle = (from + to) / 2.0;
        let [later, earlier] = [middle, middle + step / 2.0].map(&distance);
        least = least.min(later).min(earlier);
        (from, to) = if earlier < later { (middle, to) } else { (from, middle) };
    }
    least
}
