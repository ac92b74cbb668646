//! Meeting a beam with a true cylinder, which takes a tenth of the work that its triangles would.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, u32x16};
use nalgebra::{Matrix3, Vector3};

use super::Target;
use super::beam::Beam;
use super::bundle::RayBundleKind;
use super::lanes::{SetBitIndices, packet_of, rotate};
use crate::objects::Cylinder;

/// It stands in for zero as a divisor, since instruction sets differ in what they make of NaN.
const TINY: f32 = 1e-12;

impl<S: Simd> Beam<'_, S> {
    /// `apex` is that of the beam, in the cylinder's frame.
    #[inline(always)]
    pub fn meet_cylinder(
        &mut self,
        bundles: SetBitIndices,
        cylinder: &Cylinder,
        mesh_from_beam: &Matrix3<f32>,
        apex: Vector3<f32>,
        target: Target,
    ) {
        for bundle in bundles {
            for packet in SetBitIndices(self.packets_met.of_bundle[bundle].into()) {
                self.cylinder_test([bundle, packet], cylinder, (mesh_from_beam, apex), target);
            }
        }
        self.tested |= bundles.0;
    }

    #[inline(always)]
    fn cylinder_test(
        &mut self,
        [bundle, packet]: [usize; 2],
        cylinder: &Cylinder,
        (mesh_from_beam, apex): (&Matrix3<f32>, Vector3<f32>),
        target: Target,
    ) {
        let (simd, rays) = (self.simd, &self.work.rays[bundle]);
        let (zero, one) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 1.0));
        let (mut offset, mut slope) = ([zero; 3], [zero, zero, one]);
        for axis in 0..2 {
            if self.shape != RayBundleKind::Central {
                offset[axis] = packet_of(simd, &rays.offset[axis], packet);
            }
            if self.shape != RayBundleKind::Parallel {
                slope[axis] = packet_of(simd, &rays.slope[axis], packet);
            }
        }
        let ([x, y, z], [dx, dy, dz]) = (rotate(mesh_from_beam, offset), rotate(mesh_from_beam, slope));
        let (x, y, z) = (x + apex.x, y + apex.y, z + apex.z);

        // Counting from the point nearest the axis keeps the digits of a thin cylinder far away.
        let per_square = one / (dx * dx + dy * dy).max(TINY);
        let middle = (x * dx + y * dy) * per_square * -1.0;
        let (across, along) = (x + dx * middle, y + dy * middle);
        let inside = (across * across + along * along) * -1.0 + cylinder.radius * cylinder.radius;
        if !inside.simd_ge(0.0).any_true() {
            return;
        }
        let half_chord = (inside.max(0.0) * per_square).sqrt();
        let per_height = one / dz.abs().max(TINY).copysign(dz);
        let (level, half_length) = (z * per_height * -1.0, per_height.abs() * cylinder.half_length);
        let entry = (middle - half_chord).max(level - half_length);
        let exit = (middle + half_chord).min(level + half_length);
        let depth = entry.simd_gt(packet_of(simd, &rays.near, packet)).select(entry, exit);

        let is_on_side = depth.simd_eq(middle - half_chord) | depth.simd_eq(middle + half_chord);
        let (x, y) = (x + dx * depth, y + dy * depth);
        let steps = Cylinder::STEPS as f32;
        let step = ((x / (x.abs() + y.abs()).max(TINY) + 1.0) * (steps / 2.0)).max(0.0).min(steps - 1.0);
        let face = is_on_side.select(y.simd_lt(0.0).select(step + steps, step), one * (2.0 * steps));
        let hit = (inside.simd_ge(0.0) & entry.simd_le(exit), depth);
        self.consider([bundle, packet], hit, target, face.to_int::<u32x16<S>>());
    }
}
