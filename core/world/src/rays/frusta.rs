//! Culling: which boxes a bundle may meet, and which of its packets may meet a box.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16};
use nalgebra::Matrix3;

use super::lanes::{SetBitIndices, SimdVectors};
use super::traversal::{BundleTraversal, FrustumSide, SIDES};

/// The same along other axes: inside, `normal · point <= offset`.
#[derive(Clone, Copy)]
struct Plane<S: Simd> {
    offset: f32x16<S>,
    normal: SimdVectors<S>,
}

/// A beam's frusta along the axes of the world or of one object, so that boxes need not be turned.
pub(super) struct Frusta<S: Simd> {
    /// A packet to a lane.
    packets: [Plane<S>; 4],
    /// The whole bundle, in every lane.
    bundle: [Plane<S>; 4],
    /// The depth gained along each axis.
    forward: [f32; 3],
}

/// Sixteen boxes along those axes, relative to the beam's apex.
#[derive(Clone, Copy)]
pub(super) struct BoxBatch<S: Simd> {
    pub centre: SimdVectors<S>,
    pub half_size: SimdVectors<S>,
}

/// One box that the bundle may meet.
#[derive(Clone, Copy, Default)]
pub(super) struct CandidateBox {
    centre: [f32; 3],
    half_size: [f32; 3],
    /// The least depth of any of its points.
    depth: f32,
}

impl<S: Simd> Frusta<S> {
    #[inline(always)]
    pub fn new(
        packets: &[FrustumSide<S>; 4],
        bundle: &[FrustumSide<S>; 4],
        beam_from_local: &Matrix3<f32>,
    ) -> Self {
        Self {
            packets: planes(packets, beam_from_local),
            bundle: planes(bundle, beam_from_local),
            forward: [beam_from_local.m31, beam_from_local.m32, beam_from_local.m33],
        }
    }

    /// Pushes those of the `present` boxes that the bundle may meet, the nearest last.
    #[inline(always)]
    pub fn push_candidates<Node: Copy + Default>(
        &self,
        beam: &BundleTraversal<S>,
        boxes: &BoxBatch<S>,
        present: mask32x16<S>,
        stack: &mut Vec<(CandidateBox, Node)>,
        node: impl Fn(usize) -> Node,
    ) {
        let (forward, [x, y, z], [half_x, half_y, half_z]) = (self.forward, boxes.centre, boxes.half_size);
        let middle = x * forward[0] + y * forward[1] + z * forward[2];
        let extent = half_x * forward[0].abs() + half_y * forward[1].abs() + half_z * forward[2].abs();
        let depth = middle - extent;
        let is_in_reach = depth.simd_lt(beam.bundle_far) & (middle + extent).simd_gt(0.0);
        let met = SetBitIndices((present & is_in_reach & overlap(&self.bundle, boxes)).to_bitmask());
        let first = stack.len();
        stack.resize(first + met.len() as usize, Default::default());
        // Each goes straight to its place, because the branches of sorting cannot be predicted.
        for lane in met {
            let is_further = depth.simd_gt(depth[lane]).to_bitmask();
            let is_level = depth.simd_eq(depth[lane]).to_bitmask() & ((1 << lane) - 1);
            let candidate = CandidateBox {
                centre: [x[lane], y[lane], z[lane]],
                half_size: [half_x[lane], half_y[lane], half_z[lane]],
                depth: depth[lane],
            };
            stack[first + ((is_further | is_level) & met.0).count_ones() as usize] = (candidate, node(lane));
        }
    }

    /// The packets that may still find a nearer hit in a box.
    #[inline(always)]
    pub fn packets_meeting(&self, beam: &BundleTraversal<S>, candidate: &CandidateBox) -> SetBitIndices {
        let is_open = beam.packet_far.simd_gt(candidate.depth);
        if !is_open.any_true() {
            return SetBitIndices(0);
        }
        let boxes = BoxBatch {
            centre: splat(beam.simd, candidate.centre),
            half_size: splat(beam.simd, candidate.half_size),
        };
        SetBitIndices((is_open & overlap(&self.packets, &boxes)).to_bitmask())
    }
}

#[inline(always)]
fn planes<S: Simd>(sides: &[FrustumSide<S>; 4], beam_from_local: &Matrix3<f32>) -> [Plane<S>; 4] {
    let mut planes = [Plane { offset: sides[0].offset, normal: [sides[0].offset; 3] }; 4];
    for (index, (lateral, sign)) in SIDES.into_iter().enumerate() {
        planes[index].offset = sides[index].offset;
        for axis in 0..3 {
            planes[index].normal[axis] =
                sides[index].slope * -beam_from_local[(2, axis)] + sign * beam_from_local[(lateral, axis)];
        }
    }
    planes
}

#[inline(always)]
fn splat<S: Simd>(simd: S, [x, y, z]: [f32; 3]) -> SimdVectors<S> {
    [f32x16::splat(simd, x), f32x16::splat(simd, y), f32x16::splat(simd, z)]
}

/// Lane by lane, whether the box reaches inside all four planes.
#[inline(always)]
fn overlap<S: Simd>(planes: &[Plane<S>; 4], boxes: &BoxBatch<S>) -> mask32x16<S> {
    let ([x, y, z], [half_x, half_y, half_z]) = (boxes.centre, boxes.half_size);
    let mut is_inside = mask32x16::splat(x.simd, true);
    for &Plane { offset, normal: [east, north, up] } in planes {
        let extent = east.abs() * half_x + north.abs() * half_y + up.abs() * half_z;
        is_inside &= (east * x + north * y + up * z - extent).simd_le(offset);
    }
    is_inside
}

impl<S: Simd> BundleTraversal<S> {
    /// The beam as seen along other axes, with their origin at the apex.
    #[inline(always)]
    pub fn frusta(&self, beam_from_local: &Matrix3<f32>) -> Frusta<S> {
        Frusta::new(&self.packet_sides, &self.bundle_sides, beam_from_local)
    }
}
