//! A bundle in flight: its frusta, and the nearest hit of each ray so far.
//!
//! The beam has axes of its own: *depth* along the bundle's mean direction, and two *lateral* ones.
//! In them a ray is the line `lateral = offset + slope * depth`.
//!
//! Closures and iterator adaptors are avoided here: what is not inlined loses the SIMD instruction set.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, u32x16};
use nalgebra::{Isometry3, Matrix3, Point3, Vector3};

use super::frusta::{Frusta, SIDES, Side};
use super::{BUNDLE, Hits, LANES, Rays, Target};

/// Sixteen vectors, axis by axis.
pub(super) type Vectors<S> = [f32x16<S>; 3];

/// Frusta are this much wider than their rays, in metres and in slope, so that rounding culls no hit.
const OFFSET_MARGIN: f32 = 1e-3;
const SLOPE_MARGIN: f32 = 2e-6;

#[derive(Clone, Copy)]
struct Packet<S: Simd> {
    offset: [f32x16<S>; 2],
    slope: [f32x16<S>; 2],
    /// The depth of each ray's origin, and the depth it gains per metre.
    start: f32x16<S>,
    pace: f32x16<S>,
    /// A hit counts between these depths. `far` shrinks to the nearest hit so far.
    near: f32x16<S>,
    far: f32x16<S>,
    target: u32x16<S>,
    face: u32x16<S>,
}

pub(super) struct Beam<S: Simd> {
    pub simd: S,
    /// The point of the world that the beam's coordinates start from.
    pub apex: Point3<f64>,
    pub beam_from_world: Matrix3<f32>,
    packets: [Packet<S>; LANES],
    /// A packet to a lane.
    packet_sides: [Side<S>; 4],
    pub packet_far: f32x16<S>,
    /// The whole bundle, in every lane.
    bundle_sides: [Side<S>; 4],
}

impl<S: Simd> Beam<S> {
    #[inline(always)]
    pub fn new(simd: S, world_from_sensor: &Isometry3<f64>, rays: &Rays, reach: Range<f32>) -> Self {
        let zero = f32x16::splat(simd, 0.0);
        let beam_from_sensor = beam_axes(simd, rays);
        let apex = rearmost_origin(simd, rays, &beam_from_sensor);
        let sensor_from_world = world_from_sensor.rotation.inverse().to_rotation_matrix().into_inner();
        let beam_from_world = beam_from_sensor * sensor_from_world.cast::<f32>();

        let target = u32x16::splat(simd, Target::NOTHING.0);
        let blank = Packet {
            offset: [zero; 2],
            slope: [zero; 2],
            start: zero,
            pace: zero,
            near: zero,
            far: zero,
            target,
            face: target,
        };
        let mut packets = [blank; LANES];
        let mut packet_sides = [Side { offset: zero, slope: zero }; 4];
        let mut packet_far = zero;
        for (index, packet) in packets.iter_mut().enumerate() {
            let [x, y, z] = load(simd, &rays.origin, index);
            let origin = rotate(&beam_from_sensor, [x - apex.x, y - apex.y, z - apex.z]);
            let direction = rotate(&beam_from_sensor, load(simd, &rays.direction, index));
            (packet.start, packet.pace) = (origin[2], direction[2]);
            packet.near = packet.start + packet.pace * reach.start;
            packet.far = packet.start + packet.pace * reach.end;
            packet_far[index] = packet.far.reduce_max();
            for axis in 0..2 {
                packet.slope[axis] = direction[axis] / packet.pace;
                packet.offset[axis] = origin[axis] - packet.slope[axis] * packet.start;
            }
            for (side, (axis, sign)) in packet_sides.iter_mut().zip(SIDES) {
                side.offset[index] = (packet.offset[axis] * sign).reduce_max() + OFFSET_MARGIN;
                side.slope[index] = (packet.slope[axis] * sign).reduce_max() + SLOPE_MARGIN;
            }
        }
        let mut bundle_sides = packet_sides;
        for side in &mut bundle_sides {
            side.offset = f32x16::splat(simd, side.offset.reduce_max());
            side.slope = f32x16::splat(simd, side.slope.reduce_max());
        }
        let apex = world_from_sensor * Point3::from(apex.cast::<f64>());
        Self { simd, apex, beam_from_world, packets, packet_sides, packet_far, bundle_sides }
    }

    /// The beam as seen along other axes, with their origin at the apex.
    #[inline(always)]
    pub fn frusta(&self, beam_from_local: &Matrix3<f32>) -> Frusta<S> {
        Frusta::new(&self.packet_sides, &self.bundle_sides, beam_from_local)
    }

    /// Meets the packets with sixteen two-sided triangles, given in the beam's axes. NaN is never hit.
    ///
    /// They are the faces of `target` from `first_face` on.
    #[inline(always)]
    pub fn meet_triangles(
        &mut self,
        packets: Lanes,
        corners: &[Vectors<S>; 3],
        target: Target,
        first_face: u32,
    ) {
        let [a, b, c] = corners;
        let is_ahead = a[2].simd_gt(0.0) | b[2].simd_gt(0.0) | c[2].simd_gt(0.0);
        for index in packets {
            let far = self.packet_far[index];
            let mut may_hit = is_ahead & (a[2].simd_lt(far) | b[2].simd_lt(far) | c[2].simd_lt(far));
            for (side, (axis, sign)) in self.packet_sides.iter().zip(SIDES) {
                let (offset, slope) = (side.offset[index], side.slope[index]);
                may_hit &= (a[axis] * sign - a[2] * slope).simd_le(offset)
                    | (b[axis] * sign - b[2] * slope).simd_le(offset)
                    | (c[axis] * sign - c[2] * slope).simd_le(offset);
            }
            let triangles = Lanes(may_hit.to_bitmask());
            if triangles.is_empty() {
                continue;
            }
            let packet = &mut self.packets[index];
            for triangle in triangles {
                packet.meet_triangle(corners, triangle, target, first_face + triangle as u32);
            }
            self.packet_far[index] = packet.far.reduce_max();
        }
    }

    #[inline(always)]
    pub fn hits(&self) -> Hits {
        let mut hits = Hits { range: [0.0; BUNDLE], target: [0; BUNDLE], face: [0; BUNDLE] };
        for (index, packet) in self.packets.iter().enumerate() {
            let lanes = index * LANES..(index + 1) * LANES;
            let (is_miss, miss) =
                (packet.target.simd_eq(Target::NOTHING.0), f32x16::splat(self.simd, f32::INFINITY));
            is_miss
                .select(miss, (packet.far - packet.start) / packet.pace)
                .store_slice(&mut hits.range[lanes.clone()]);
            packet.target.store_slice(&mut hits.target[lanes.clone()]);
            packet.face.store_slice(&mut hits.face[lanes]);
        }
        hits
    }
}

impl<S: Simd> Packet<S> {
    /// The watertight test of Woop, Benthin and Wald (2013): shear the triangle so that the ray is the
    /// depth axis, then see on which side of each edge the axis passes.
    #[inline(always)]
    fn meet_triangle(&mut self, [a, b, c]: &[Vectors<S>; 3], triangle: usize, target: Target, face: u32) {
        let (sheared_a, sheared_b, sheared_c) =
            (self.shear(a, triangle), self.shear(b, triangle), self.shear(c, triangle));
        let weight_a = cross(sheared_b, sheared_c);
        let weight_b = cross(sheared_c, sheared_a);
        let weight_c = cross(sheared_a, sheared_b);
        let is_inside = (weight_a.simd_ge(0.0) & weight_b.simd_ge(0.0) & weight_c.simd_ge(0.0))
            | (weight_a.simd_le(0.0) & weight_b.simd_le(0.0) & weight_c.simd_le(0.0));
        let depth = (weight_a * a[2][triangle] + weight_b * b[2][triangle] + weight_c * c[2][triangle])
            / (weight_a + weight_b + weight_c);
        let is_hit = is_inside & depth.simd_gt(self.near) & depth.simd_lt(self.far);
        self.far = is_hit.select(depth, self.far);
        self.target = is_hit.select(u32x16::splat(depth.simd, target.0), self.target);
        self.face = is_hit.select(u32x16::splat(depth.simd, face), self.face);
    }

    #[inline(always)]
    fn shear(&self, [first, second, depth]: &Vectors<S>, lane: usize) -> [f32x16<S>; 2] {
        [
            self.offset[0] + self.slope[0] * depth[lane] - first[lane],
            self.offset[1] + self.slope[1] * depth[lane] - second[lane],
        ]
    }
}

#[inline(always)]
fn cross<S: Simd>(a: [f32x16<S>; 2], b: [f32x16<S>; 2]) -> f32x16<S> {
    a[0] * b[1] - a[1] * b[0]
}

#[inline(always)]
pub(super) fn rotate<S: Simd>(matrix: &Matrix3<f32>, [x, y, z]: Vectors<S>) -> Vectors<S> {
    [
        x * matrix.m11 + y * matrix.m12 + z * matrix.m13,
        x * matrix.m21 + y * matrix.m22 + z * matrix.m23,
        x * matrix.m31 + y * matrix.m32 + z * matrix.m33,
    ]
}

#[inline(always)]
pub(super) fn load<S: Simd, const N: usize>(simd: S, [x, y, z]: &[[f32; N]; 3], packet: usize) -> Vectors<S> {
    let lanes = packet * LANES..(packet + 1) * LANES;
    [
        f32x16::from_slice(simd, &x[lanes.clone()]),
        f32x16::from_slice(simd, &y[lanes.clone()]),
        f32x16::from_slice(simd, &z[lanes]),
    ]
}

/// The rows are the beam's axes in the sensor's frame. The first is level, as rows of rays are.
#[inline(always)]
fn beam_axes<S: Simd>(simd: S, rays: &Rays) -> Matrix3<f32> {
    let mut sum = load(simd, &rays.direction, 0);
    for packet in 1..LANES {
        let [x, y, z] = load(simd, &rays.direction, packet);
        sum = [sum[0] + x, sum[1] + y, sum[2] + z];
    }
    let forward = Vector3::new(sum[0].reduce_sum(), sum[1].reduce_sum(), sum[2].reduce_sum()).normalize();
    let level = Vector3::z().cross(&forward).try_normalize(1e-6).unwrap_or(Vector3::y());
    Matrix3::from_rows(&[level.transpose(), forward.cross(&level).transpose(), forward.transpose()])
}

/// The first ray's origin, moved back until no origin is behind it.
#[inline(always)]
fn rearmost_origin<S: Simd>(simd: S, rays: &Rays, beam_from_sensor: &Matrix3<f32>) -> Vector3<f32> {
    let first = rays.point(0, 0.0).coords;
    let mut least = f32x16::splat(simd, 0.0);
    for packet in 0..LANES {
        let [x, y, z] = load(simd, &rays.origin, packet);
        least = least.min(rotate(beam_from_sensor, [x - first.x, y - first.y, z - first.z])[2]);
    }
    first + beam_from_sensor.row(2).transpose() * least.reduce_min()
}

/// The indices of the set bits of a mask.
#[derive(Clone, Copy)]
pub(super) struct Lanes(pub u64);

impl Lanes {
    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }
}

impl Iterator for Lanes {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let lane = (self.0 != 0).then_some(self.0.trailing_zeros() as usize % LANES)?;
        self.0 &= self.0 - 1;
        Some(lane)
    }
}
