//! The satellites that an antenna sees past terrain, buildings and canopy, and the solution that follows from them.

use std::f64::consts::FRAC_PI_2;
use std::sync::LazyLock;

use nalgebra::{Isometry3, Matrix4, Point3, Vector3, Vector4};
use schemars::JsonSchema;
use serde::Deserialize;
use world::objects::{ObjectClass, SurfaceTexture};
use world::random::SmoothNoise;
use world::rays::{BUNDLE, Hit, RayBundle, RayFilter};

use crate::sight::direction_of;
use crate::{GnssSolution, SensorView};

/// Above 10°, from all constellations together. A quarter of the sky is cast at a time.
const SATELLITES: usize = 32;
const PER_QUARTER: usize = SATELLITES / 4;
/// In seconds: for how long RTK needs enough clear signals before it is fixed again.
const TIME_TO_FIX: f64 = 10.0;

/// They stand still, spread evenly over the sky.
static DIRECTIONS: LazyLock<[Vector3<f64>; SATELLITES]> = LazyLock::new(|| {
    std::array::from_fn(|index| {
        let (quarter, own) = ((index / PER_QUARTER) as f64, (index % PER_QUARTER) as f64);
        let rise = (own + (quarter + 0.5) / 4.0) / PER_QUARTER as f64;
        direction_of([(quarter + (0.3 + 0.618 * own).fract()) * FRAC_PI_2, libm::asin(0.174 + 0.826 * rise)])
    })
});

/// What a receiver can do at best.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ReceiverKind {
    Rtk,
    Standalone,
}

/// How the signal of one satellite arrives.
#[derive(Clone, Copy, PartialEq)]
enum Signal {
    Clear,
    /// It has lost its carrier phase.
    ThroughLeaves,
    /// A wall at this distance hides the satellite, so only a reflection can arrive.
    BehindWall(f64),
    Blocked,
}

/// The quality of a fix.
#[derive(Clone, Copy)]
pub(crate) struct Reception {
    pub solution: GnssSolution,
    /// East, north and up, as the receiver knows them.
    pub deviations: Vector3<f64>,
    /// The error from reflections, which it does not know.
    pub multipath: Vector3<f64>,
}

#[derive(Clone)]
pub(crate) struct SkyView {
    kind: ReceiverKind,
    /// Where and when the signals were last traced.
    traced: Option<(Point3<f64>, f64, [Signal; SATELLITES])>,
    /// Until when RTK cannot be fixed.
    floats_until: f64,
}

impl SkyView {
    pub fn new(kind: ReceiverKind) -> Self {
        Self { kind, traced: None, floats_until: f64::NEG_INFINITY }
    }

    pub fn lose_lock(&mut self, now: f64) {
        self.floats_until = now + TIME_TO_FIX;
    }

    /// `None` if there are too few satellites for a fix.
    pub fn reception(&mut self, view: &SensorView) -> Option<Reception> {
        /// In metres along each level axis, under an open sky.
        const FIXED: f64 = 0.01;
        const FLOAT: f64 = 0.3;
        const SINGLE: f64 = 1.1;
        let (antenna, now) = (view.pose(0.0) * Point3::origin(), view.scene.tick.seconds());
        let known = self.traced.filter(|(place, time, _)| (antenna - place).norm() < 0.5 && now < time + 2.0);
        let (.., signals) =
            *self.traced.insert(known.unwrap_or_else(|| (antenna, now, trace(antenna, view))));
        let clear = signals.iter().filter(|it| **it == Signal::Clear).count();
        if clear < SATELLITES / 2 {
            self.lose_lock(now);
        }
        let (solution, deviation) = match self.kind {
            ReceiverKind::Rtk if now >= self.floats_until => (GnssSolution::RtkFixed, FIXED),
            ReceiverKind::Rtk if clear >= SATELLITES / 4 => (GnssSolution::RtkFloat, FLOAT),
            _ => (GnssSolution::Single, SINGLE),
        };
        let is_reflected = |index: usize| SmoothNoise(3).lattice(index as i64, (now / 4.0) as i64) > 0.4;
        // The weight of each range, and how much too long it is.
        let range = |index: usize| match signals[index] {
            Signal::Clear => Some((1.0, 0.0)),
            _ if solution == GnssSolution::RtkFixed => None,
            Signal::ThroughLeaves => Some((0.5, 0.0)),
            Signal::BehindWall(distance) if is_reflected(index) => Some((0.5, 5.0 + distance)),
            _ => None,
        };
        let (variances, multipath) = solve(range)?;
        let (in_the_open, _) = solve(|_| Some((1.0, 0.0)))?;
        Some(Reception {
            solution,
            deviations: variances.map(|it| deviation * (it / in_the_open.xy().mean()).sqrt()),
            multipath,
        })
    }
}

fn trace(antenna: Point3<f64>, view: &SensorView) -> [Signal; SATELLITES] {
    /// In metres. A wall further away reflects nothing that the receiver would take.
    const NEAR_WALL: f32 = 20.0;
    const RAYS_EACH: usize = BUNDLE / PER_QUARTER;
    let (world, sight) = (view.scene.world, RayFilter::through(0.05..5000.0, Some(view.scene.carrier)));
    let quarters = [0, 1, 2, 3].map(|quarter| {
        let rays =
            RayBundle::from_directions(|ray| DIRECTIONS[quarter * PER_QUARTER + ray / RAYS_EACH].cast());
        world.cast(&Isometry3::from(antenna.coords), &rays, &sight)
    });
    std::array::from_fn(|index| {
        let (hits, ray) = (&quarters[index / PER_QUARTER], index % PER_QUARTER * RAYS_EACH);
        match world.hit(hits, ray) {
            Hit::Nothing => Signal::Clear,
            Hit::Object(_, face) if face.material.finish == SurfaceTexture::Foliage => Signal::ThroughLeaves,
            Hit::Object(object, _)
                if matches!(object.class, ObjectClass::Building | ObjectClass::Wall)
                    && hits.range[ray] < NEAR_WALL =>
            {
                Signal::BehindWall(hits.range[ray].into())
            }
            _ => Signal::Blocked,
        }
    })
}

/// By weighted least squares for the position and the clock: the variances for unit ranges, and the error.
fn solve(range: impl Fn(usize) -> Option<(f64, f64)>) -> Option<(Vector3<f64>, Vector3<f64>)> {
    /// A receiver gives no fix whose variance is so many times that of a range.
    const WORST: f64 = 400.0;
    let (mut normal, mut sums, mut count) = (Matrix4::zeros(), Vector4::zeros(), 0);
    for (index, (weight, excess)) in (0..SATELLITES).filter_map(|index| Some((index, range(index)?))) {
        let row = (-DIRECTIONS[index]).push(1.0);
        (normal, sums, count) =
            (normal + row * row.transpose() * weight, sums + row * weight * excess, count + 1);
    }
    let covariance: Matrix4<f64> =
        normal.try_inverse().filter(|it| count >= 4 && (0.0..WORST).contains(&it.trace()))?;
    Some((covariance.diagonal().xyz(), (covariance * sums).xyz()))
}
