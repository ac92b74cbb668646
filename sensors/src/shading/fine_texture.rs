//! What a detailed picture adds to each surface: grit, clods and bare spots, and the furrows of bark.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::surfaces::HitSurfaces;
use super::{ShadedRays, Shader};
use crate::lanes::{SimdVector3, noise, saturate};

/// The size of each layer in metres, and its strength.
const LAYERS: [(f32, f32); 4] = [(0.028, 1.2), (0.075, 1.3), (0.23, 0.9), (1.3, 0.4)];

impl Shader<'_> {
    /// Zero on average. It has sharp edges, which a tracker of corners needs, and is fixed to the world.
    #[inline(always)]
    pub(super) fn fine_texture<S: Simd>(
        &self,
        surfaces: &HitSurfaces<S>,
        &ShadedRays { direction, point, .. }: &ShadedRays<S>,
    ) -> f32x16<S> {
        let simd = point.0[0].simd;
        // A pixel covers more of a surface that it meets at a slant.
        let slant = surfaces.normal.dot(direction).abs().max(0.02).sqrt();
        let footprint = point.dot(point).sqrt() * self.footprint[1] / slant;
        let SimdVector3([x, y, z]) = point + SimdVector3::splat(simd, self.eye.coords.cast());
        let z = z * (surfaces.furrowed * -0.88 + 1.0);
        let (u, v) = (x * 0.6 + y * 0.8 + z * 0.75, y * 0.6 - x * 0.8 - z * 0.55);
        let mut sum = f32x16::splat(simd, 0.0);
        for (size, strength) in LAYERS {
            let (coarseness, per_size) = (footprint * (1.0 / size), 1.0 / size);
            let shown = saturate(coarseness * -1.6 + 1.5);
            if shown.simd_gt(0.0).any_true() {
                // Spots where the noise is high or low, with edges that are never sharper than a pixel.
                let value = noise(u * per_size + 0.37, v * per_size + 0.61);
                let spot = saturate((value.abs() - 0.4) / (coarseness * 0.8 + 0.12)).copysign(value);
                sum += spot * shown * strength;
            }
        }
        // Where dark spots meet they would be black.
        sum.max(-1.3)
    }
}
