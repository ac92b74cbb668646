//! Culling on the *screen*, where a ray is a point: its slopes, or its offsets if all rays are parallel.
//!
//! The rays of a packet or of a bundle fill a rectangle there, between two depths. So does a box or a triangle.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16};

use crate::LANES;

/// The lateral axis and the sign of each of a rectangle's four sides.
pub(super) const SIDES: [(usize, f32); 4] = [(0, 1.0), (0, -1.0), (1, 1.0), (1, -1.0)];
/// After those, the two limits in depth.
pub(super) const FAR: usize = 4;
pub(super) const NEAR: usize = 5;

/// Beyond any distance, and yet safe to add and to multiply.
pub(super) const FAR_AWAY: f32 = 1e15;
/// A point with less depth than this, in metres, may be anywhere on the screen.
pub(super) const AT_THE_APEX: f32 = 1e-3;

/// For sixteen frusta, how far each reaches towards each side. For sixteen shapes, how far a frustum must reach to
/// touch each. So what is measured towards [`NEAR`], or towards a side with a negative sign, is negated.
#[derive(Clone, Copy)]
pub(super) struct Limits<S: Simd>(pub [f32x16<S>; 6]);

/// The same in memory.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct StoredLimits(pub [[f32; LANES]; 6]);

impl<S: Simd> Limits<S> {
    #[inline(always)]
    pub fn splat(simd: S, limits: [f32; 6]) -> Self {
        let mut lanes = [f32x16::splat(simd, 0.0); 6];
        for side in 0..6 {
            lanes[side] = f32x16::splat(simd, limits[side]);
        }
        Self(lanes)
    }

    #[inline(always)]
    pub fn stored(&self) -> StoredLimits {
        let mut stored = StoredLimits::default();
        for side in 0..6 {
            self.0[side].store_slice(&mut stored.0[side]);
        }
        stored
    }

    /// Lane by lane, whether the frustum touches the shape.
    #[inline(always)]
    pub fn touch(&self, shapes: &Self) -> mask32x16<S> {
        let ([a, b, c, d, e, f], [g, h, i, j, k, l]) = (shapes.0, self.0);
        (a.simd_le(g) & b.simd_le(h) & c.simd_le(i)) & (d.simd_le(j) & e.simd_le(k) & f.simd_le(l))
    }
}

impl StoredLimits {
    #[inline(always)]
    pub fn all<S: Simd>(&self, simd: S) -> Limits<S> {
        let mut lanes = [f32x16::splat(simd, 0.0); 6];
        for (lanes, stored) in lanes.iter_mut().zip(&self.0) {
            *lanes = f32x16::from_slice(simd, stored);
        }
        Limits(lanes)
    }

    /// One of the sixteen, in every lane.
    #[inline(always)]
    pub fn one<S: Simd>(&self, simd: S, lane: usize) -> Limits<S> {
        let ([a, b, c, d, e, f], lane) = (&self.0, lane % LANES);
        Limits::splat(simd, [a[lane], b[lane], c[lane], d[lane], e[lane], f[lane]])
    }
}
