//! Sixteen of everything.
//!
//! Closures and iterator adaptors are avoided in the caster: what is not inlined loses the SIMD instruction set.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16};
use nalgebra::{Matrix3, Vector3};

use super::BUNDLE;
use crate::LANES;

pub(super) const INDICES: [u32; LANES] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];

/// Sixteen vectors, axis by axis.
pub(super) type SimdVectors<S> = [f32x16<S>; 3];

/// Sixteen boxes, from the beam's apex.
pub(super) struct BoxBatch<S: Simd> {
    pub centre: SimdVectors<S>,
    pub half_size: SimdVectors<S>,
    pub present: mask32x16<S>,
}

/// The values of one packet, out of those of a bundle.
#[inline(always)]
pub fn packet_of<S: Simd>(simd: S, values: &[f32; BUNDLE], packet: usize) -> f32x16<S> {
    f32x16::from_slice(simd, &values[packet * LANES..][..LANES])
}

/// Puts them there.
#[inline(always)]
pub fn store_packet<S: Simd>(lanes: f32x16<S>, values: &mut [f32; BUNDLE], packet: usize) {
    lanes.store_slice(&mut values[packet * LANES..][..LANES]);
}

/// The `index`th sixteen of some vectors.
#[inline(always)]
pub(super) fn load<S: Simd, const N: usize>(
    simd: S,
    [x, y, z]: &[[f32; N]; 3],
    index: usize,
) -> SimdVectors<S> {
    let lanes = index * LANES..(index + 1) * LANES;
    [
        f32x16::from_slice(simd, &x[lanes.clone()]),
        f32x16::from_slice(simd, &y[lanes.clone()]),
        f32x16::from_slice(simd, &z[lanes]),
    ]
}

/// One of sixteen, in every lane.
#[inline(always)]
pub(super) fn one<S: Simd>([x, y, z]: &SimdVectors<S>, lane: usize) -> SimdVectors<S> {
    [f32x16::splat(x.simd, x[lane]), f32x16::splat(x.simd, y[lane]), f32x16::splat(x.simd, z[lane])]
}

#[inline(always)]
pub(super) fn rotate<S: Simd>(matrix: &Matrix3<f32>, [x, y, z]: SimdVectors<S>) -> SimdVectors<S> {
    [
        x * matrix.m11 + y * matrix.m12 + z * matrix.m13,
        x * matrix.m21 + y * matrix.m22 + z * matrix.m23,
        x * matrix.m31 + y * matrix.m32 + z * matrix.m33,
    ]
}

#[inline(always)]
pub(super) fn relative<S: Simd>([x, y, z]: SimdVectors<S>, origin: Vector3<f32>) -> SimdVectors<S> {
    [x - origin.x, y - origin.y, z - origin.z]
}

#[inline(always)]
pub(super) fn difference<S: Simd>(a: SimdVectors<S>, b: SimdVectors<S>) -> SimdVectors<S> {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

#[inline(always)]
pub(super) fn scaled<S: Simd>([x, y, z]: SimdVectors<S>, factor: f32x16<S>) -> SimdVectors<S> {
    [x * factor, y * factor, z * factor]
}

#[inline(always)]
pub(super) fn cross<S: Simd>(a: SimdVectors<S>, b: SimdVectors<S>) -> SimdVectors<S> {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

/// In each lane, the greatest of the row of that number. Folding rows pairwise takes a third of the work of reducing
/// each.
#[inline(always)]
pub(super) fn greatest_of_each<S: Simd>(rows: &[f32x16<S>; LANES]) -> f32x16<S> {
    let mut folded = [rows[0]; LANES / 2];
    for (index, fold) in folded.iter_mut().enumerate() {
        let (even, odd) = rows[2 * index].deinterleave(rows[2 * index + 1]);
        *fold = even.max(odd);
    }
    for count in [4, 2, 1] {
        for index in 0..count {
            let (even, odd) = folded[2 * index].deinterleave(folded[2 * index + 1]);
            folded[index] = even.max(odd);
        }
    }
    folded[0]
}

/// The indices of the set bits of a mask.
#[derive(Clone, Copy)]
pub struct SetBitIndices(pub u64);

impl SetBitIndices {
    #[inline(always)]
    pub(super) fn is_empty(self) -> bool {
        self.0 == 0
    }
}

impl Iterator for SetBitIndices {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let lane = (self.0 != 0).then_some(self.0.trailing_zeros() as usize)?;
        self.0 &= self.0 - 1;
        Some(lane)
    }
}
