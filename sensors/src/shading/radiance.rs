//! The light that the rays of a bundle bring back, and the pixels that it becomes.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, i32x16, mask32x16, u32x16};
use world::LANES;
use world::rays::{BUNDLE, RayBits, RayComponents, packet_of};

use crate::lanes::{SimdVector3, saturate};

/// Linear red, green and blue for each ray of a bundle.
#[derive(Clone, Debug, PartialEq)]
#[repr(align(64))]
pub(crate) struct Radiance(pub(super) RayComponents);

impl Default for Radiance {
    fn default() -> Self {
        Self([[0.0; BUNDLE]; 3])
    }
}

impl Radiance {
    pub fn add_share(&mut self, other: &Self, share: f32) {
        let pairs = self.0.as_flattened_mut().iter_mut().zip(other.0.as_flattened());
        pairs.for_each(|(sum, light)| *sum += light * share);
    }

    /// Adds other light to the rays that are not `blocked`.
    #[inline(always)]
    pub(super) fn add_unless<S: Simd>(&mut self, simd: S, other: &Self, blocked: &RayBits) {
        for (packet, &blocked) in blocked.iter().enumerate() {
            let own = SimdVector3::load(simd, &self.0, packet);
            let sum = own + SimdVector3::load(simd, &other.0, packet);
            own.or(mask32x16::from_bitmask(simd, blocked.into()), sum).store(&mut self.0, packet);
        }
    }

    /// Each ray's `0x00RRGGBB`, through a gamma of 2, which is close to sRGB's curve.
    pub fn tone_map(&self, exposure: f32) -> [u32; BUNDLE] {
        dispatch!(Level::new(), simd => self.tone_map_with(simd, exposure))
    }

    #[inline(always)]
    fn tone_map_with<S: Simd>(&self, simd: S, exposure: f32) -> [u32; BUNDLE] {
        let mut pixels = [0; BUNDLE];
        for (packet, pixels) in pixels.chunks_exact_mut(LANES).enumerate() {
            let mut packed = u32x16::splat(simd, 0);
            for channel in &self.0 {
                let level = saturate(packet_of(simd, channel, packet) * exposure).sqrt() * 255.0 + 0.5;
                packed = (packed << 8) | level.to_int::<i32x16<S>>().bitcast::<u32x16<S>>();
            }
            packed.store_slice(pixels);
        }
        pixels
    }
}

/// Red, green and blue of a developed pixel.
#[inline]
pub(crate) fn unpack(pixel: u32) -> [u8; 3] {
    let [_, red, green, blue] = pixel.to_be_bytes();
    [red, green, blue]
}
