//! Colours, as shading computes with them.

use nalgebra::Vector3;

/// Linear red, green and blue: the share of each that is reflected.
pub type Colour = Vector3<f32>;

/// The inverse of the camera's curve, whose gamma of 2 is close to that of sRGB.
#[inline]
pub fn linear(srgb: [u8; 3]) -> Colour {
    srgb.map(|level| f32::from(level) * f32::from(level) / (255.0 * 255.0)).into()
}
