//! How a tyre wraps itself round the ground.
//!
//! The ground's profile in the wheel's plane is a polyline, which the tyre's circle cuts. The cut is measured
//! by `Q = ∫ (R² - r²)² ds`, with `r` the distance from the hub. The tyre stores the energy that it would on
//! flat ground with the same `Q`, and its force is that energy's gradient. So it is a linear spring on the
//! flat, softer on an edge, pushes on a floor and a wall at once, and gives back only what was put in.

use nalgebra::{Point3, Vector2, Vector3};

use super::low_objects::RollingSurface;
use super::profile::{GroundProfile, ProfileStation};
use crate::fast_math::inverse_fifth_root;
use crate::spec::TyreSpec;

/// The most sideways force, per unit of radial, with which a bank or kerb pushes a tyre off.
const STEEPEST_LEAN: f64 = 2.0;
/// A tyre that finds itself in the ground comes out by this much per metre that it moves.
const EMERGING_SLOPE: f64 = 0.25;

/// What the tyre remembers from step to step.
#[derive(Clone, Debug, Default)]
pub(super) struct TyreEnvelope {
    pub profile: GroundProfile,
    last_hub: Option<Point3<f64>>,
    last_depth: f64,
    /// Depth that no motion of the hub explains, as when a kerb comes under the tread from the side.
    unearned: f64,
}

/// A tyre pressed against the ground, with directions along the world's axes.
#[derive(Clone, Copy, Debug)]
pub(super) struct TyreContact {
    /// The deflection on flat ground that stores the same energy.
    pub depth: f64,
    /// The ground's force over the spring's: 1 on level ground.
    pub share: f64,
    /// The unit direction of that force.
    pub normal: Vector3<f64>,
    /// From the hub to where it acts.
    pub spoke: Vector3<f64>,
    /// The sum of the loads on separate patches, over their resultant: above 1 in a corner.
    pub wedge: f64,
    /// From the hub to the nearest ground.
    pub nearest: Vector3<f64>,
}

/// Integrals over the part of the profile inside the circle, all but `q` weighted by `R² - r²` as the pressure is.
/// Vectors are ahead and up in the wheel's plane.
#[derive(Default)]
struct ProfileIntegrals {
    q: f64,
    length: f64,
    /// `∫ (hub - point) ds`, over all and over the patch being crossed.
    push: Vector2<f64>,
    patch: Vector2<f64>,
    /// The sum of the sizes of the patches before.
    earlier_patches: f64,
    /// The part of the push along the axle.
    aside: f64,
    nearest: Option<Vector2<f64>>,
}

impl TyreEnvelope {
    /// How the tyre sits on the ground, if it touches. `axle` is a unit vector to its left.
    pub fn seat(
        &mut self,
        spec: &TyreSpec,
        terrain: RollingSurface,
        hub: Point3<f64>,
        axle: Vector3<f64>,
        step: f64,
    ) -> Option<TyreContact> {
        /// A wheel that is nearer flat than this sine lies on its rim, which is a matter of rigid contact.
        const LEAST_UPRIGHT: f64 = 0.2;
        let moved = self.last_hub.replace(hub).map(|last| hub - last);
        let last_depth = std::mem::take(&mut self.last_depth);
        let upright = axle.xy().norm();
        if upright < LEAST_UPRIGHT {
            return None;
        }
        let ahead = Vector3::new(axle.y, -axle.x, 0.0) / upright;
        let up = ahead.cross(&axle);
        let (radius, rolled) = (*spec.radius, moved.map_or(0.0, |moved| moved.dot(&ahead)));
        self.profile.follow(spec, terrain, [(hub.coords - up * radius).xy(), ahead.xy()], rolled, step);

        let cut = self.cut(radius, hub, [ahead, axle, up]);
        let (push, nearest) = (cut.push.norm(), cut.nearest?);
        if push <= 0.0 || cut.q < f64::MIN_POSITIVE || cut.length <= 0.0 {
            return None;
        }
        // On flat ground, `Q` is 16/15 of the half chord to the fifth, and `length` 4/3 of its cube.
        let fifth_power = 15.0 / 16.0 * cut.q;
        let per_cube = inverse_fifth_root(fifth_power).powi(3);
        let square = fifth_power * per_cube;
        let height = (radius.powi(2) - square).max(radius.powi(2) / 4.0).sqrt();
        let depth = square / (radius + height);
        let in_world = |vector: Vector2<f64>| ahead * vector.x + up * vector.y;
        // The normal does not wait for the root, which is slow.
        let (direction, scale) = (in_world(cut.push) + axle * cut.aside, 0.75 * per_cube / height);
        let (force, size) = (direction * scale, direction.norm());

        if let Some(moved) = moved {
            // The gradient changes over a step, so leave it a margin.
            let earned = 1.5 * (-force.dot(&moved)).max(0.0) + EMERGING_SLOPE * moved.norm();
            let emerged = EMERGING_SLOPE * rolled.abs();
            let unearned = if last_depth > 0.0 { self.unearned } else { 0.0 };
            self.unearned = (unearned - emerged + (depth - last_depth - earned).max(0.0)).clamp(0.0, depth);
        }
        self.last_depth = depth;
        let patches = cut.earlier_patches + cut.patch.norm();
        Some(TyreContact {
            depth: depth - self.unearned,
            share: size * scale,
            normal: direction * size.recip(),
            spoke: in_world(cut.push) * (-patches / (push * cut.length)),
            wedge: patches / push,
            nearest: in_world(nearest),
        })
    }

    /// The depth of the last seat.
    #[cfg(test)]
    pub fn depth(&self) -> f64 {
        (self.last_depth - self.unearned).max(0.0)
    }

    fn cut(&self, radius: f64, hub: Point3<f64>, [ahead, axle, up]: [Vector3<f64>; 3]) -> ProfileIntegrals {
        // Where a station's line crosses the wheel's plane, and how that line leans to the axle.
        let in_plane = |ProfileStation { place, height, slope, .. }| {
            let offset: Vector2<f64> = place - hub.xy();
            let rise = height - hub.z - slope * ahead.xy().perp(&offset);
            let squareness = 1.0 / f64::max(up.z + slope * axle.z, 0.1);
            (Vector2::new(offset.dot(&ahead.xy()), rise * squareness), (axle.z - slope * up.z) * squareness)
        };
        let (mut cut, mut last) = (ProfileIntegrals::default(), None);
        for next in self.profile.stations.iter().map(|station| station.map(in_plane)) {
            if let (Some((from, from_lean)), Some((to, to_lean))) = (last, next) {
                cut.add(radius, from, to, (from_lean + to_lean) / 2.0);
            }
            last = next;
        }
        cut
    }
}

impl ProfileIntegrals {
    /// Adds a stretch of the profile, whose ends are given from the hub.
    #[inline]
    fn add(&mut self, radius: f64, from: Vector2<f64>, to: Vector2<f64>, lean: f64) {
        let is_clear_of = |end: Vector2<f64>, other: Vector2<f64>| {
            end.norm_squared() >= radius * radius && end.dot(&(other - end)) >= 0.0
        };
        if is_clear_of(from, to) || is_clear_of(to, from) {
            return;
        }
        let length = (to - from).norm();
        let tangent = (to - from) / length;
        let normal = Vector2::new(-tangent.y, tangent.x);
        let (height, start) = (-from.dot(&normal), from.dot(&tangent));
        let half_chord_squared = radius * radius - height * height;
        let half_chord = half_chord_squared.max(0.0).sqrt();
        let (enter, leave) = (start.max(-half_chord), (start + length).min(half_chord));
        if enter >= leave {
            return;
        }
        if enter > start {
            self.earlier_patches += std::mem::take(&mut self.patch).norm();
        }
        // With t along the stretch from its point nearest the hub, the weight is `half_chord² - t²`.
        let integral_of_t_to =
            |power: i32| (leave.powi(power + 1) - enter.powi(power + 1)) * f64::from(power + 1).recip();
        let weighted =
            |power: i32| half_chord_squared * integral_of_t_to(power) - integral_of_t_to(power + 2);
        let inside = weighted(0);
        let push = normal * height * inside - tangent * weighted(1);
        self.q += half_chord_squared * inside - weighted(2);
        self.length += inside;
        self.push += push;
        self.patch += push;
        self.aside += lean.clamp(-STEEPEST_LEAN, STEEPEST_LEAN) * height * inside * normal.y;
        let nearest = tangent * 0.0_f64.clamp(enter, leave) - normal * height;
        if self.nearest.is_none_or(|known| nearest.norm_squared() < known.norm_squared()) {
            self.nearest = Some(nearest);
        }
    }
}
