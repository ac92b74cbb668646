//! The crown of a plant as branches and leaves with gaps between them. Only cameras and the viewer see it so.

use nalgebra::{Point3, Vector3};

use super::mesh::{FINER_LEVELS, FinerMeshes};
use super::randomness::ModelRandomness;
use super::{Material, Mesh, MeshBuilder, SurfaceTexture, Triangle};

/// The least height in pixels at which each level is shown, and its leaves. All levels have the same area of leaf.
const LEVELS: [(f32, usize); FINER_LEVELS] = [(420.0, 5000), (160.0, 1800), (60.0, 600), (22.0, 200)];
/// The levels that have branches.
const BRANCHED_LEVELS: usize = 2;

/// How leaves grow within the foliage of a mesh. Lengths are in the mesh's units.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Crown {
    pub branches: usize,
    /// How much a branch rises for each unit that it goes outwards.
    pub rise: f32,
    /// The share of a branch, from the trunk, that has no leaves.
    pub bare: f32,
    /// How far leaves are from their branch.
    pub spread: f32,
    /// The area of all leaves, as a share of that of the foliage.
    pub density: f32,
    /// The length of a leaf, in its widths.
    pub slenderness: f32,
    /// It gets the leaves of a tree that looks this many times as high.
    pub prominence: f32,
    pub seed: u32,
}

impl FinerMeshes for Crown {
    fn level(&self, pixels: f32) -> Option<usize> {
        LEVELS.iter().position(|(least, _)| pixels * self.prominence >= *least)
    }

    /// It stays within the bounds of `plain`, by which rays find the object.
    fn grow(&self, plain: &Mesh, level: usize) -> Mesh {
        let (foliage, wood): (Vec<_>, Vec<_>) =
            plain.triangles().partition(|it| it.material.finish == SurfaceTexture::Foliage);
        let bark = wood.first().map_or(SurfaceTexture::Rough.coloured(0x5a4a3a), |it| it.material);
        let area = |Triangle { corners: [a, b, c], .. }: &Triangle| (b - a).cross(&(c - a)).norm() / 2.0;
        let sums: Vec<f32> = foliage
            .iter()
            .scan(0.0, |sum, it| {
                *sum += area(it);
                Some(*sum)
            })
            .collect();
        let (bounds, whole, count) = (plain.bounds(), sums[sums.len() - 1], LEVELS[level].1);
        let width = (2.0 * self.density * whole / count as f32 / self.slenderness).sqrt();
        let within = |point: Point3<f32>| {
            let shrunk = point.xy() * (plain.radius / point.xy().coords.norm()).min(1.0);
            Point3::new(shrunk.x, shrunk.y, point.z).sup(&bounds.min).inf(&bounds.max)
        };
        let (mut sketch, mut of_branches, mut dice) =
            (MeshBuilder(wood), ModelRandomness::new(self.seed), ModelRandomness::new(!self.seed));
        for branch in 0..self.branches {
            let share = (branch as f32 + of_branches.between(0.0, 0.99)) / self.branches as f32;
            let Triangle { corners: [a, b, c], material, .. } =
                foliage[sums.partition_point(|sum| *sum < share * whole)];
            let tip =
                a.lerp(&b.lerp(&c, of_branches.between(0.0, 1.0)), of_branches.between(0.0, 1.0).sqrt());
            let root =
                Point3::new(0.0, 0.0, (tip.z - self.rise * tip.xy().coords.norm()).clamp(0.0, bounds.max.z));
            let tone = of_branches.shade(material);
            if level < BRANCHED_LEVELS && branch % 2 == 0 && (tip - root).norm() > self.spread {
                let thickness = 0.002 + 0.012 * (tip - root).norm();
                let rings = [(root, thickness), (root.lerp(&tip, 0.9), 0.0)];
                let rings = rings.map(|(at, radius)| {
                    MeshBuilder::ring(at, tip - root, radius, 3).into_iter().map(within).collect()
                });
                sketch.tube(&rings, bark);
            }
            for _ in count * branch / self.branches..count * (branch + 1) / self.branches {
                let along = dice.between(self.bare, 1.0 - self.spread);
                let middle = root.lerp(&tip, along) + dice.in_cube() * self.spread;
                let length =
                    ((tip - root).try_normalize(1e-6).unwrap_or_default() * (self.slenderness - 1.0) * 0.6
                        + dice.in_cube())
                    .normalize();
                let across = length.cross(&(dice.in_cube() + Vector3::z() * 0.3)).normalize() * width / 2.0;
                let length = length * width * self.slenderness / 3.0;
                // Less of the sky reaches the inside of a crown, and its underside.
                let light = (0.55 + 0.45 * middle.z / bounds.max.z)
                    * (0.55 + 0.85 * along)
                    * dice.between(0.75, 1.25);
                let corners =
                    [middle - length - across, middle - length + across, middle + 2.0 * length].map(within);
                sketch.polygon(&corners, Material { colour: tone.colour * light, ..tone });
            }
        }
        Mesh::new(sketch.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::objects::models::BuiltInModel;

    #[test]
    fn leaves_stay_within_the_plain_shape_and_are_the_same_each_time() {
        for name in ["conifer", "broadleaf", "bush"] {
            let [plain, twin] = [(); 2].map(|()| BuiltInModel::named(name).unwrap().mesh(3));
            for (pixels, count) in LEVELS {
                let (leaves, bounds) = (plain.at_height_in_pixels(pixels).1, plain.bounds());
                assert!(leaves.triangle_count() >= count * 9 / 10, "{name}: {}", leaves.triangle_count());
                assert!(leaves.bounds().min >= bounds.min && leaves.bounds().max <= bounds.max);
                assert!(leaves.radius <= plain.radius * 1.0001);
                assert!(leaves.triangles().eq(twin.at_height_in_pixels(pixels).1.triangles()));
            }
        }
    }
}
