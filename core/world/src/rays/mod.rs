//! Ray casting, up to 4,096 neighbouring rays at a time.
//!
//! A sensor's rays are many and nearly parallel, so they travel together. Sixteen rays are a *packet*, sixteen packets
//! a *bundle*, and up to sixteen bundles a *group*, which goes down the trees of bounds once. Every test is done
//! sixteen at a time: a bundle's frustum against sixteen boxes or triangles, one of those against the frusta of a
//! bundle's packets, and last one triangle against a packet's rays.
//!
//! Every CPU runs the same operations on the same sixteen lanes, with no fused or approximate
//! arithmetic, so the result does not depend on the instruction set.

mod beam;
mod bundle;
mod cylinder;
mod ground;
mod lanes;
mod objects;
mod pairing;
mod queue;
mod screen;
mod sparse;
#[cfg(test)]
mod tests;
mod traversal;
mod triangles;

use std::cell::RefCell;
use std::ops::Range;
use std::slice;
use std::sync::Arc;

pub use bundle::{RayBundle, RayComponents};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16, mask32x16, u32x16};
pub use ground::Slope;
pub use lanes::{SetBitIndices, packet_of, store_packet};
use nalgebra::{Isometry3, Point3};

use self::beam::{Beam, Workspace};
use crate::ground_detail::PATCHES;
use crate::objects::{Colour, Face, Object, ObjectSet};
use crate::{LANES, World};

/// The rays in a bundle.
pub const BUNDLE: usize = LANES * LANES;
/// The most bundles in a group.
pub const GROUP: usize = LANES;

/// A bit for each ray of a bundle, packet by packet.
pub type RayBits = [u16; LANES];

thread_local! {
    static WORKSPACE: RefCell<Box<Workspace>> = RefCell::default();
    static SHADOW_HITS: RefCell<Vec<Hits>> = RefCell::new(vec![Hits::default(); GROUP]);
}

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

    /// The rays of a ray's packet that met the same face of the same object as it did.
    #[inline(always)]
    pub fn alike<S: Simd>(&self, simd: S, ray: usize) -> mask32x16<S> {
        let lanes = ray / LANES * LANES..(ray / LANES + 1) * LANES;
        u32x16::from_slice(simd, &self.target[lanes.clone()]).simd_eq(self.target[ray])
            & u32x16::from_slice(simd, &self.face[lanes]).simd_eq(self.face[ray])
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
    /// Casts a bundle from a sensor. Its rays must point within about 60° of their mean.
    pub fn cast(&self, world_from_sensor: &Isometry3<f64>, rays: &RayBundle, sight: &RayFilter) -> Hits {
        let mut hits = Hits::default();
        self.cast_group(slice::from_mut(&mut hits), world_from_sensor, slice::from_ref(rays), sight);
        hits
    }

    /// The same for a group of bundles of one kind, with the hits of each.
    pub fn cast_group(
        &self,
        hits: &mut [Hits],
        world_from_sensor: &Isometry3<f64>,
        group: &[RayBundle],
        sight: &RayFilter,
    ) {
        self.cast_at_level(Level::new(), hits, world_from_sensor, group, sight, None);
    }

    /// Which rays of a parallel group meet anything. They must start above the ground.
    pub fn blocked(
        &self,
        world_from_sensor: &Isometry3<f64>,
        group: &[RayBundle],
        sight: &RayFilter,
    ) -> [RayBits; GROUP] {
        let mut blocked = [[0; LANES]; GROUP];
        SHADOW_HITS.with_borrow_mut(|hits| {
            self.cast_at_level(Level::new(), hits, world_from_sensor, group, sight, Some(&mut blocked));
        });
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
        hits: &mut [Hits],
        world_from_sensor: &Isometry3<f64>,
        group: &[RayBundle],
        sight: &RayFilter,
        blocked: Option<&mut [RayBits]>,
    ) {
        WORKSPACE.with_borrow_mut(|work| {
            let memory = (&mut **work, &mut hits[..group.len()]);
            dispatch!(level, simd => {
                let mut beam = Beam::aim(simd, memory, world_from_sensor, group, &sight.reach, blocked.is_some());
                traversal::cast(&mut beam, self, sight);
                match blocked {
                    Some(blocked) => beam.write_blocked(blocked),
                    None => beam.finish(&sight.reach),
                }
            });
        });
    }
}
