//! Draws meshes from a few simple solids.

use std::f32::consts::TAU;
use std::sync::Arc;

use nalgebra::{Point3, Vector3};

use super::{Material, Mesh, Triangle};
use crate::random::SmoothNoise;

/// A mesh in the making.
#[derive(Clone, Debug, Default)]
pub struct MeshBuilder(pub Vec<Triangle>);

impl MeshBuilder {
    /// A flat, convex polygon.
    pub fn polygon(&mut self, corners: &[Point3<f32>], material: Material) -> &mut Self {
        let fan = corners.windows(2).skip(1).map(|edge| [corners[0], edge[0], edge[1]]);
        self.0.extend(fan.map(|corners| Triangle { corners, material, texture: None }));
        self
    }

    /// A skin over a series of rings, each with as many points. It is open at both ends.
    pub fn tube(&mut self, rings: &[Vec<Point3<f32>>], material: Material) -> &mut Self {
        for (from, to) in rings.iter().zip(rings.iter().skip(1)) {
            for (this, next) in (0..from.len()).map(|this| (this, (this + 1) % from.len())) {
                self.polygon(&[from[this], from[next], to[next], to[this]], material);
            }
        }
        self
    }

    /// The same, closed at both ends, which must be convex.
    pub fn loft(&mut self, rings: &[Vec<Point3<f32>>], material: Material) -> &mut Self {
        for end in rings.first().into_iter().chain(rings.last()) {
            self.polygon(end, material);
        }
        self.tube(rings, material)
    }

    /// A box along the axes, between two opposite corners.
    pub fn cuboid(
        &mut self,
        [x0, y0, z0]: [f32; 3],
        [x1, y1, z1]: [f32; 3],
        material: Material,
    ) -> &mut Self {
        let ring = |z| [[x0, y0, z], [x1, y0, z], [x1, y1, z], [x0, y1, z]].map(Point3::from).to_vec();
        self.loft(&[ring(z0), ring(z1)], material)
    }

    /// A round bar from one point to another, with a radius at each.
    pub fn rod(
        &mut self,
        ends: [[f32; 3]; 2],
        radii: [f32; 2],
        sides: usize,
        material: Material,
    ) -> &mut Self {
        let axis = Vector3::from(ends[1]) - Vector3::from(ends[0]);
        self.loft(&[0, 1].map(|end| Self::ring(ends[end].into(), axis, radii[end], sides)), material)
    }

    /// An ellipsoid, whose radius varies at random by the share `unevenness`.
    pub fn lump(
        &mut self,
        centre: [f32; 3],
        radii: [f32; 3],
        unevenness: f32,
        material: Material,
    ) -> &mut Self {
        const PARALLELS: [(f32, f32); 5] = [(-1.0, 0.0), (-0.62, 0.78), (0.0, 1.0), (0.62, 0.78), (1.0, 0.0)];
        let noise = SmoothNoise(centre[0].to_bits() ^ radii[1].to_bits().rotate_left(16));
        let rings = PARALLELS.map(|(z, radius)| {
            let on_sphere = Self::ring(Point3::new(0.0, 0.0, z), Vector3::z(), radius, 7);
            let place = |point: Point3<f32>| {
                let swell =
                    noise.lattice((point.x * 50.0 + z * 900.0) as i64, (point.y * 50.0) as i64) as f32;
                Point3::from(centre)
                    + point.coords.component_mul(&Vector3::from(radii)) * (1.0 + unevenness * swell)
            };
            on_sphere.into_iter().map(place).collect()
        });
        self.tube(&rings, material)
    }

    /// Points evenly round an axis.
    pub fn ring(centre: Point3<f32>, axis: Vector3<f32>, radius: f32, sides: usize) -> Vec<Point3<f32>> {
        let first = Vector3::y().cross(&axis).try_normalize(1e-6).unwrap_or(Vector3::x());
        let second = axis.normalize().cross(&first);
        let point = |side: usize| {
            let (sin, cos) = libm::sincosf(TAU * side as f32 / sides as f32);
            centre + (first * cos + second * sin) * radius
        };
        (0..sides).map(point).collect()
    }

    /// The mesh, ready to be shared.
    pub fn finish(&mut self) -> Arc<Mesh> {
        Arc::new(Mesh::new(self.0.drain(..)))
    }
}
