//! Which packets may meet which of sixteen triangles.
//!
//! Each step lists the work of the next, because a few long loops have fewer branches to predict than nested ones.
//! A loop that tests stores only masks: a store to a place that depends on a test would hold up the next test's loads.

use fearless_simd::prelude::*;
use fearless_simd::{mask8x16, mask16x16, mask32x16, u8x16, u16x16};

use super::beam::{Beam, Workspace};
use super::lanes::{SetBitIndices, SimdVectors, one};
use super::screen::Limits;
use crate::LANES;

/// Up to so many of each bundle, it is quicker to try each packet against all triangles than the other way round.
const FEW_PACKETS: u32 = 8;

impl<S: Simd> Beam<'_, S> {
    /// Lists each bundle, triangle and packet that may meet, in four bits each, and gives how many.
    #[inline(always)]
    pub fn list_tests(
        &mut self,
        bundles: SetBitIndices,
        limits: &Limits<S>,
        edges: &[SimdVectors<S>; 3],
        may_be_met: mask32x16<S>,
    ) -> usize {
        if self.packets_met.count <= FEW_PACKETS * bundles.0.count_ones() {
            self.list_by_packet(bundles, limits, edges, may_be_met)
        } else {
            self.list_by_triangle(bundles, limits, edges, may_be_met)
        }
    }

    #[inline(always)]
    fn list_by_packet(
        &mut self,
        bundles: SetBitIndices,
        limits: &Limits<S>,
        edges: &[SimdVectors<S>; 3],
        may_be_met: mask32x16<S>,
    ) -> usize {
        let (simd, Workspace { packets, pairs, masks, tests, .. }) = (self.simd, &mut *self.work);
        let paired = list_pairs(simd, bundles, &self.packets_met.of_bundle, pairs);
        for (&pair, met) in pairs[..paired].iter().zip(&mut *masks) {
            let frustum = packets[usize::from(pair >> 4)].one(simd, pair.into());
            *met = (may_be_met & frustum.touch(limits) & reach_inside(&frustum, edges)).to_bitmask() as u16;
        }
        list_triples(simd, &pairs[..paired], masks, [0, 4], (tests, &mut self.tested))
    }

    #[inline(always)]
    fn list_by_triangle(
        &mut self,
        bundles: SetBitIndices,
        limits: &Limits<S>,
        edges: &[SimdVectors<S>; 3],
        may_be_met: mask32x16<S>,
    ) -> usize {
        let (simd, stored, Workspace { packets, pairs, masks, tests, .. }) =
            (self.simd, limits.stored(), &mut *self.work);
        for bundle in bundles {
            let frustum = self.bundles.one(simd, bundle);
            masks[bundle] =
                (may_be_met & frustum.touch(limits) & reach_inside(&frustum, edges)).to_bitmask() as u16;
        }
        let paired = list_pairs(simd, bundles, masks, pairs);
        for (&pair, met) in pairs[..paired].iter().zip(&mut *masks) {
            let (frusta, triangle) = (packets[usize::from(pair >> 4)].all(simd), usize::from(pair & 15));
            let edges = [one(&edges[0], triangle), one(&edges[1], triangle), one(&edges[2], triangle)];
            *met = (frusta.touch(&stored.one(simd, triangle)) & reach_inside(&frusta, &edges)).to_bitmask()
                as u16;
        }
        list_triples(simd, &pairs[..paired], masks, [4, 0], (tests, &mut self.tested))
    }
}

/// Lists each bundle with each lane of its mask, in four bits each. Gives how many.
#[inline(always)]
fn list_pairs<S: Simd>(simd: S, bundles: SetBitIndices, masks: &[u16], pairs: &mut [u8]) -> usize {
    let (lanes, mut count) =
        (u8x16::from_slice(simd, &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]), 0);
    for bundle in bundles {
        let listed =
            (lanes | (bundle << 4) as u8).compress(mask8x16::from_bitmask(simd, masks[bundle].into()));
        listed.store_slice(&mut pairs[count..][..LANES]);
        count += masks[bundle].count_ones() as usize;
    }
    count
}

/// Lists each pair with each lane of its mask. The `shifts` put the pair's own lane and the new one in their places.
#[inline(always)]
fn list_triples<S: Simd>(
    simd: S,
    pairs: &[u8],
    masks: &[u16],
    shifts: [u32; 2],
    (tests, bundles): (&mut [u16], &mut u64),
) -> usize {
    let lanes =
        u16x16::from_slice(simd, &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]) << shifts[1];
    let (mut count, mut tested) = (0, 0);
    for (&pair, &met) in pairs.iter().zip(masks) {
        let known = u16::from(pair >> 4) << 8 | u16::from(pair & 15) << shifts[0];
        (lanes | known)
            .compress(mask16x16::from_bitmask(simd, met.into()))
            .store_slice(&mut tests[count..][..LANES]);
        count += met.count_ones() as usize;
        tested |= u64::from(met != 0) << (pair >> 4);
    }
    *bundles |= tested;
    count
}

/// Lane by lane, whether the frustum's rectangle has a corner inside each edge.
#[inline(always)]
fn reach_inside<S: Simd>(Limits(frusta): &Limits<S>, edges: &[SimdVectors<S>; 3]) -> mask32x16<S> {
    let (right, left, top, bottom) = (frusta[0], -frusta[1], frusta[2], -frusta[3]);
    let mut is_inside = mask32x16::splat(right.simd, true);
    for &[first, second, third] in edges {
        let best = (first * right).max(first * left) + (second * top).max(second * bottom);
        is_inside &= (best + third).simd_ge(0.0);
    }
    is_inside
}
