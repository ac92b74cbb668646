//! The seeded numbers that make the variants of a model differ.

use nalgebra::Vector3;

use super::Material;
use crate::random::SmoothNoise;

pub(crate) struct ModelRandomness(SmoothNoise, i64);

impl ModelRandomness {
    pub fn new(seed: u32) -> Self {
        Self(SmoothNoise(seed), 0)
    }

    /// Each part is between -1 and 1.
    pub fn in_cube(&mut self) -> Vector3<f32> {
        [(); 3].map(|()| self.between(-1.0, 1.0)).into()
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        self.1 += 1;
        low + (high - low) * (self.0.lattice(self.1, 7) as f32 + 1.0) / 2.0
    }

    pub fn shade(&mut self, material: Material) -> Material {
        let tint = Vector3::new(self.between(0.8, 1.3), 1.0, 1.0) * self.between(0.75, 1.25);
        Material { colour: material.colour.component_mul(&tint), ..material }
    }
}
