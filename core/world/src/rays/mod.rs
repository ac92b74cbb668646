//! Ray casting, 256 neighbouring rays at a time.
//!
//! A sensor's rays are many and nearly parallel, so they travel together. A *bundle* of 256 rays is
//! sixteen *packets* of sixteen, and every test is done sixteen at a time: the bundle's frustum
//! against sixteen boxes or triangles, one box or triangle against the sixteen packets' frusta, and last
//! one triangle against a packet's rays.
//!
//! Every CPU runs the same operations on the same sixteen lanes, with no fused or approximate
//! arithmetic, so the result does not depend on the instruction set.

mod bundle;
mod cylinder;
mod frusta;
mod ground;
mod lanes;
mod objects;
#[cfg(test)]
mod tests;
mod traversal;
mod triangles;

use std::ops::Range;
use std::sync::Arc;

pub use bundle::{RayBundle, RayComponents};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16, mask32x16, u32x16};
pub use ground::Slope;
pub use lanes::SetBitIndices;
use nalgebra::{Isometry3, Point3};

use self::traversal::BundleTraversal;
use crate::ground_detail::PATCHES;
use crate::objects::{Colour, Face, Object, ObjectSet};
use crate::{LANES, World};

/// The rays in a bundle.
pub const BUNDLE: usize = LANES * LANES;

/// What a cast can see.
#[derive(Clone, Debug)]
pub struct RayFilter {
    /// The distances along each ray.
    pub reach: Range<f32>,
    /// The id of a moving object that rays pass through, such as the vehicle that carries the sensor.
    pub through: Option<u32>,
    /// What a camera sees beyond the shapes that other sensors and the vehicles meet.
    pub detail: Option<Arc<CameraDetail>>,
}

/// The leaves, the grass and the stones of one picture.
#[derive(Debug)]
pub struct CameraDetail {
    /// Where the camera is.
    pub eye: Point3<f64>,
    /// In pixels. Plants that look larger have more leaves.
    pub focal_length: f64,
    /// From [`World::ground_detail`].
    pub ground: ObjectSet,
}

impl From<Range<f32>> for RayFilter {
    fn from(reach: Range<f32>) -> Self {
        Self::through(reach, None)
    }
}

impl RayFilter {
    /// With no detail.
    pub fn through(reach: Range<f32>, through: Option<u32>) -> Self {
        Self { reach, through, detail: None }
    }
}

/// What each ray of a bundle met first. [`World::hit`] tells what that was.
#[derive(Clone, Debug, PartialEq)]
#[repr(align(64))]
pub struct Hits {
    /// The distance along the ray; infinite for a miss.
    pub range: [f32; BUNDLE],
    target: [u32; BUNDLE],
    face: [u32; BUNDLE],
}

impl Default for Hits {
    fn default() -> Self {
        Self { range: [0.0; BUNDLE], target: [0; BUNDLE], face: [0; BUNDLE] }
    }
}

impl Hits {
    /// Whether a ray met the same face of the same object as the ray before it, as most do.
    #[inline]
    pub fn repeats(&self, ray: usize) -> bool {
        ray > 0 && self.target[ray] == self.target[ray - 1] && self.face[ray] == self.face[ray - 1]
    }

    /// The rays of a packet that met the ground, and its normals as [`Slope::normal`] gives them, without their z.
    #[inline(always)]
    pub fn on_ground<S: Simd>(&self, simd: S, packet: usize) -> (mask32x16<S>, [f32x16<S>; 2]) {
        let lanes = packet * LANES..(packet + 1) * LANES;
        let targets = u32x16::from_slice(simd, &self.target[lanes.clone()]);
        (targets.simd_eq(Target::GROUND.0), Slope::normals(u32x16::from_slice(simd, &self.face[lanes])))
    }

    /// The blade or the stone that a ray met. To [`World::hit`], that is the ground.
    #[inline]
    pub fn ground_detail(&self, ray: usize) -> Option<&'static Face> {
        let face = self.face[ray] as usize;
        (Target(self.target[ray]) == Target::GROUND_DETAIL)
            .then(|| &PATCHES[face >> PATCH_FACE_BITS].faces[face % (1 << PATCH_FACE_BITS)])
    }

    /// The colour of the texture of the object that a ray met at this point, over a spot that is `footprint` wide.
    pub fn texture_at(
        &self,
        ray: usize,
        object: &Object,
        point: Point3<f64>,
        footprint: f32,
    ) -> Option<Colour> {
        let in_mesh = object.pose.inverse_transform_point(&point) / object.scale;
        object.mesh.texture_at(self.face[ray] as usize, in_mesh.cast(), footprint / object.scale as f32)
    }
}

/// What one ray met.
#[derive(Clone, Copy, Debug)]
pub enum Hit<'a> {
    /// Nothing within reach.
    Nothing,
    /// The ground.
    Ground(Slope),
    /// One face of an object.
    Object(&'a Object, &'a Face),
}

/// An object's index, counting the scenery and then the movers; or one of the constants.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Target(u32);

impl Target {
    const NOTHING: Self = Self(u32::MAX);
    const GROUND: Self = Self(u32::MAX - 1);
    const GROUND_DETAIL: Self = Self(u32::MAX - 2);
}

/// Above so many bits, the number of a face of the ground's detail says which patch it is of.
const PATCH_FACE_BITS: u32 = 16;

impl World {
    /// Casts a bundle from a sensor.
    pub fn cast(&self, world_from_sensor: &Isometry3<f64>, rays: &RayBundle, sight: &RayFilter) -> Hits {
        let mut hits = Hits::default();
        self.cast_into(&mut hits, world_from_sensor, rays, sight);
        hits
    }

    /// The same for a caller that casts many, and so should not have them copied.
    pub fn cast_into(
        &self,
        hits: &mut Hits,
        world_from_sensor: &Isometry3<f64>,
        rays: &RayBundle,
        sight: &RayFilter,
    ) {
        self.cast_at_level(Level::new(), hits, world_from_sensor, rays, sight, None);
    }

    /// Which of the rays that are `asked` about meet anything: a bit to a ray, packet by packet.
    ///
    /// They must start above the ground.
    pub fn blocked(
        &self,
        world_from_sensor: &Isometry3<f64>,
        rays: &RayBundle,
        asked: &[u16; LANES],
        sight: &RayFilter,
    ) -> [u16; LANES] {
        let mut blocked = [0; LANES];
        if *asked != blocked {
            let mut hits = Hits::default();
            self.cast_at_level(Level::new(), &mut hits, world_from_sensor, rays, sight, Some(asked));
            for (blocked, targets) in blocked.iter_mut().zip(hits.target.as_chunks::<LANES>().0) {
                *blocked = targets
                    .iter()
                    .rfold(0, |bits, &target| bits << 1 | u16::from(Target(target) != Target::NOTHING));
            }
        }
        blocked
    }

    /// What one ray of a cast met.
    #[inline]
    pub fn hit(&self, hits: &Hits, ray: usize) -> Hit<'_> {
        match Target(hits.target[ray]) {
            Target::NOTHING => Hit::Nothing,
            Target::GROUND => Hit::Ground(Slope(hits.face[ray])),
            Target::GROUND_DETAIL => Hit::Ground(Slope(0)),
            Target(index) => {
                let (index, scenery) = (index as usize, self.scenery.slots());
                let object =
                    scenery.get(index).unwrap_or_else(|| &self.movers.slots()[index - scenery.len()]);
                Hit::Object(object, object.mesh.face_of_hit(hits.face[ray]))
            }
        }
    }

    fn cast_at_level(
        &self,
        level: Level,
        hits: &mut Hits,
        world_from_sensor: &Isometry3<f64>,
        rays: &RayBundle,
        sight: &RayFilter,
        asked: Option<&[u16; LANES]>,
    ) {
        dispatch!(level, simd => {
            let mut beam = BundleTraversal::blank(simd, rays.shape);
            beam.aim(world_from_sensor, rays, &sight.reach, asked);
            self.carry(&mut beam, sight);
            beam.write_hits(hits)
        });
    }

    #[inline(always)]
    fn carry<S: Simd>(&self, beam: &mut BundleTraversal<S>, sight: &RayFilter) {
        let frusta = beam.frusta(&beam.beam_from_world);
        // Movers are few and hide the ruts that they stand in; the ground hides much of the scenery.
        objects::cast(beam, &frusta, self, &self.movers, Some(self.scenery.slots().len() as u32), sight);
        ground::cast(beam, &frusta, &self.ground);
        // One call for both keeps the code small. Grass and stones cast no shadows.
        let detail = sight.detail.as_ref().filter(|_| !beam.is_shadow).map(|detail| (&detail.ground, None));
        for (objects, first) in [Some((&*self.scenery, Some(0))), detail].into_iter().flatten() {
            objects::cast(beam, &frusta, self, objects, first, sight);
        }
    }
}
