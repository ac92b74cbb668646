//! A bundle in flight: its frusta, and the nearest hit of each ray so far.
//!
//! The beam has axes of its own: *depth* along the bundle's mean direction, and two *lateral* ones.
//! In them a ray is the line `lateral = offset + slope * depth`.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16, u32x16};
use nalgebra::{Isometry3, Matrix3, Point3, Vector3};

use super::bundle::RayBundleKind;
use super::lanes::{greatest_of_each, load, relative, rotate};
use super::{Hits, RayBundle, Target};
use crate::LANES;

/// Frusta are this much wider than their rays, in metres and in slope, so that rounding culls no hit.
const OFFSET_MARGIN: f32 = 1e-3;
const SLOPE_MARGIN: f32 = 2e-6;
/// Beyond any distance, and yet safe to add and to multiply.
pub(super) const FAR_AWAY: f32 = 1e15;

/// A number for each ray, packet by packet.
type PerRay<S> = [f32x16<S>; LANES];

pub(super) struct BundleTraversal<S: Simd> {
    pub simd: S,
    pub shape: RayBundleKind,
    /// Whether any hit will do, and not only the nearest.
    pub is_shadow: bool,
    /// The point of the world that the beam's coordinates start from.
    pub apex: Point3<f64>,
    pub beam_from_world: Matrix3<f32>,
    pub offset: [PerRay<S>; 2],
    pub slope: [PerRay<S>; 2],
    /// The depth of each ray's origin, and the depth it gains per metre.
    start: PerRay<S>,
    pace: PerRay<S>,
    /// A hit counts between these depths. `far` shrinks to the nearest hit so far.
    pub near: PerRay<S>,
    pub far: PerRay<S>,
    pub target: [u32x16<S>; LANES],
    pub face: [u32x16<S>; LANES],
    /// A packet to a lane.
    pub packet_sides: [FrustumSide<S>; 4],
    pub packet_far: f32x16<S>,
    /// The whole bundle, in every lane.
    pub bundle_sides: [FrustumSide<S>; 4],
    pub bundle_far: f32,
}

/// One packet's nearest hits, while it tries a batch of triangles.
pub(super) struct NearestHits<S: Simd> {
    near: f32x16<S>,
    depth: f32x16<S>,
    face: u32x16<S>,
}

impl<S: Simd> NearestHits<S> {
    #[inline(always)]
    pub fn consider(&mut self, is_inside: mask32x16<S>, depth: f32x16<S>, face: impl SimdInto<u32x16<S>, S>) {
        let is_hit = is_inside & depth.simd_gt(self.near) & depth.simd_lt(self.depth);
        self.depth = is_hit.select(depth, self.depth);
        self.face = is_hit.select(face.simd_into(depth.simd), self.face);
    }
}

impl<S: Simd> BundleTraversal<S> {
    #[inline(always)]
    pub fn blank(simd: S, shape: RayBundleKind) -> Self {
        let zero = f32x16::splat(simd, 0.0);
        let sides = [FrustumSide { offset: zero, slope: zero }; 4];
        Self {
            simd,
            shape,
            is_shadow: false,
            apex: Point3::origin(),
            beam_from_world: Matrix3::identity(),
            offset: [[zero; LANES]; 2],
            slope: [[zero; LANES]; 2],
            start: [zero; LANES],
            pace: [zero; LANES],
            near: [zero; LANES],
            far: [zero; LANES],
            target: [u32x16::splat(simd, 0); LANES],
            face: [u32x16::splat(simd, 0); LANES],
            packet_sides: sides,
            packet_far: zero,
            bundle_sides: sides,
            bundle_far: 0.0,
        }
    }

    /// With `asked`, a bit to a ray, the beam finds only whether those rays meet anything.
    #[inline(always)]
    pub fn aim(
        &mut self,
        world_from_sensor: &Isometry3<f64>,
        rays: &RayBundle,
        reach: &Range<f32>,
        asked: Option<&[u16; LANES]>,
    ) {
        let simd = self.simd;
        let first = rays.point(asked.map_or(0, first_of), 0.0).coords;
        // Shadow rays start where the sensor's own ended: nearly on one line from it, to which the frusta are turned.
        let beam_from_sensor = beam_axes(simd, rays, if asked.is_some() { first } else { Vector3::z() });
        let apex = if self.shape == RayBundleKind::Central {
            Vector3::zeros()
        } else {
            first + rearmost(simd, rays, first, &beam_from_sensor, asked)
        };
        let sensor_from_world = world_from_sensor.rotation.inverse().to_rotation_matrix().into_inner();
        self.beam_from_world = beam_from_sensor * sensor_from_world.cast::<f32>();
        self.apex = world_from_sensor * Point3::from(apex.cast::<f64>());
        self.is_shadow = asked.is_some();

        for packet in 0..LANES {
            self.target[packet] = u32x16::splat(simd, Target::NOTHING.0);
            self.pace[packet] = f32x16::splat(simd, 1.0);
            if self.shape != RayBundleKind::Parallel {
                let [first, second, pace] = rotate(&beam_from_sensor, load(simd, rays.directions(), packet));
                (self.slope[0][packet], self.slope[1][packet], self.pace[packet]) =
                    (first / pace, second / pace, pace);
            }
            if self.shape != RayBundleKind::Central {
                let [first, second, start] =
                    rotate(&beam_from_sensor, relative(load(simd, rays.origins(), packet), apex));
                self.offset[0][packet] = first - self.slope[0][packet] * start;
                self.offset[1][packet] = second - self.slope[1][packet] * start;
                self.start[packet] = start;
            }
            self.near[packet] = self.start[packet] + self.pace[packet] * reach.start;
            self.far[packet] = self.start[packet] + self.pace[packet] * reach.end;
            if let Some(asked) = asked {
                self.far[packet] = only(asked[packet], self.far[packet], -FAR_AWAY);
            }
        }
        self.fit_sides(asked);
        self.packet_far = greatest_of_each(&self.far, 1.0);
        self.bundle_far = self.packet_far.reduce_max();
    }

    #[inline(always)]
    fn fit_sides(&mut self, asked: Option<&[u16; LANES]>) {
        for (index, (axis, sign)) in SIDES.into_iter().enumerate() {
            let side = &mut self.packet_sides[index];
            if let Some(asked) = asked {
                let mut offsets = self.offset[axis];
                for (offset, &asked) in offsets.iter_mut().zip(asked) {
                    *offset = only(asked, *offset, -sign * FAR_AWAY);
                }
                side.offset = greatest_of_each(&offsets, sign);
            } else if self.shape != RayBundleKind::Central {
                side.offset = greatest_of_each(&self.offset[axis], sign);
            }
            if self.shape != RayBundleKind::Parallel {
                side.slope = greatest_of_each(&self.slope[axis], sign);
            }
            *side = FrustumSide { offset: side.offset + OFFSET_MARGIN, slope: side.slope + SLOPE_MARGIN };
            self.bundle_sides[index] = FrustumSide {
                offset: f32x16::splat(self.simd, side.offset.reduce_max()),
                slope: f32x16::splat(self.simd, side.slope.reduce_max()),
            };
        }
    }

    #[inline(always)]
    pub fn nearest(&self, packet: usize) -> NearestHits<S> {
        NearestHits { near: self.near[packet], depth: self.far[packet], face: self.face[packet] }
    }

    /// Takes the hits that a packet has gained on a target. `bundle_far` is left to the caller.
    #[inline(always)]
    pub fn keep(&mut self, packet: usize, nearest: &NearestHits<S>, target: Target) {
        let is_hit = nearest.depth.simd_lt(self.far[packet]);
        if !is_hit.any_true() {
            return;
        }
        self.target[packet] = is_hit.select(u32x16::splat(self.simd, target.0), self.target[packet]);
        self.face[packet] = nearest.face;
        self.far[packet] = match self.is_shadow {
            true => is_hit.select(f32x16::splat(self.simd, -FAR_AWAY), nearest.depth),
            false => nearest.depth,
        };
        let is_this = mask32x16::from_bitmask(self.simd, 1 << packet);
        self.packet_far =
            is_this.select(f32x16::splat(self.simd, self.far[packet].reduce_max()), self.packet_far);
    }

    #[inline(always)]
    pub fn write_hits(&self, hits: &mut Hits) {
        for packet in 0..LANES {
            let lanes = packet * LANES..(packet + 1) * LANES;
            let (is_miss, miss) =
                (self.target[packet].simd_eq(Target::NOTHING.0), f32x16::splat(self.simd, f32::INFINITY));
            let range = (self.far[packet] - self.start[packet]) / self.pace[packet];
            is_miss.select(miss, range).store_slice(&mut hits.range[lanes.clone()]);
            self.target[packet].store_slice(&mut hits.target[lanes.clone()]);
            self.face[packet].store_slice(&mut hits.face[lanes]);
        }
    }
}

/// The values whose bits are set, and `otherwise` for the rest.
#[inline(always)]
fn only<S: Simd>(bits: u16, values: f32x16<S>, otherwise: f32) -> f32x16<S> {
    mask32x16::from_bitmask(values.simd, bits.into()).select(values, f32x16::splat(values.simd, otherwise))
}

/// The rows are the beam's axes in the sensor's frame. The first is square to `up`.
#[inline(always)]
fn beam_axes<S: Simd>(simd: S, rays: &RayBundle, up: Vector3<f32>) -> Matrix3<f32> {
    let mut forward = rays.direction(0);
    if rays.shape != RayBundleKind::Parallel {
        let mut sum = load(simd, rays.directions(), 0);
        for packet in 1..LANES {
            let [x, y, z] = load(simd, rays.directions(), packet);
            sum = [sum[0] + x, sum[1] + y, sum[2] + z];
        }
        forward = Vector3::new(sum[0].reduce_sum(), sum[1].reduce_sum(), sum[2].reduce_sum()).normalize();
    }
    let square_to = |axis: Vector3<f32>| axis.cross(&forward).try_normalize(0.01 * axis.norm());
    let level = [up, Vector3::x(), Vector3::y()].into_iter().find_map(square_to).unwrap_or_default();
    Matrix3::from_rows(&[level.transpose(), forward.cross(&level).transpose(), forward.transpose()])
}

/// The first ray whose bit is set.
#[inline(always)]
fn first_of(bits: &[u16; LANES]) -> usize {
    bits.iter()
        .position(|&bits| bits != 0)
        .map_or(0, |packet| packet * LANES + bits[packet].trailing_zeros() as usize)
}

/// How far to move back from the `first` origin, for none that counts to be behind.
#[inline(always)]
fn rearmost<S: Simd>(
    simd: S,
    rays: &RayBundle,
    first: Vector3<f32>,
    beam_from_sensor: &Matrix3<f32>,
    asked: Option<&[u16; LANES]>,
) -> Vector3<f32> {
    let asked = asked.unwrap_or(&[u16::MAX; LANES]);
    let mut least = f32x16::splat(simd, 0.0);
    for (packet, &asked) in asked.iter().enumerate() {
        least = least.min(only(
            asked,
            rotate(beam_from_sensor, relative(load(simd, rays.origins(), packet), first))[2],
            0.0,
        ));
    }
    beam_from_sensor.row(2).transpose() * least.reduce_min()
}

/// The lateral axis and the sign of each of a frustum's four sides.
pub(super) const SIDES: [(usize, f32); 4] = [(0, 1.0), (0, -1.0), (1, 1.0), (1, -1.0)];

/// One side of sixteen frusta, in the beam's axes: inside, `sign * lateral <= offset + slope * depth`.
#[derive(Clone, Copy)]
pub(super) struct FrustumSide<S: Simd> {
    pub offset: f32x16<S>,
    pub slope: f32x16<S>,
}
