//! Ray casting, 256 neighbouring rays at a time.
//!
//! A sensor's rays are many and nearly parallel, so they travel together. A *bundle* of 256 rays is
//! sixteen *packets* of sixteen, and every test is done sixteen at a time: the bundle's frustum
//! against sixteen boxes, one box against the sixteen packets' frusta, a packet's frustum against
//! sixteen triangles, and last one triangle against a packet's rays.
//!
//! Every CPU runs the same operations on the same sixteen lanes, with no fused or approximate
//! arithmetic, so the result does not depend on the instruction set.

mod beam;
mod frusta;
mod ground;
mod objects;
#[cfg(test)]
mod tests;

use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch};
use nalgebra::{Isometry3, Point3, Vector3};

use self::beam::Beam;
use crate::World;
use crate::objects::{Face, Object};

/// The rays in a packet, and the packets in a bundle.
pub const LANES: usize = 16;
/// The rays in a bundle.
pub const BUNDLE: usize = LANES * LANES;

/// A bundle of rays in a sensor's frame, packet after packet.
///
/// All must point within about 60° of their mean. The closer those of a packet lie, the faster the cast.
#[derive(Clone, Debug)]
#[repr(align(64))]
pub struct Rays {
    /// The x, y and z of each ray's start.
    pub origin: [[f32; BUNDLE]; 3],
    /// The x, y and z of each ray's unit direction.
    pub direction: [[f32; BUNDLE]; 3],
}

impl Rays {
    /// Rays from the sensor's origin, in the unit direction given for each index.
    pub fn from_directions(direction: impl Fn(usize) -> Vector3<f32>) -> Self {
        let mut rays = Self { origin: [[0.0; BUNDLE]; 3], direction: [[0.0; BUNDLE]; 3] };
        for ray in 0..BUNDLE {
            let direction = direction(ray);
            (0..3).for_each(|axis| rays.direction[axis][ray] = direction[axis]);
        }
        rays
    }

    /// The rays of a sensor that moves while it fires them, as seen from its pose at the time `middle`.
    ///
    /// In a unit of time it shifts and turns by `drift`, along its own axes. The turn is taken to be small.
    pub fn swept(&self, times: &[f32; BUNDLE], middle: f32, [shift, turn]: [Vector3<f32>; 2]) -> Self {
        dispatch!(Level::new(), _ => {
            let mut swept = Self { origin: [[0.0; BUNDLE]; 3], direction: [[0.0; BUNDLE]; 3] };
            for (axis, [next, last]) in [[1, 2], [2, 0], [0, 1]].into_iter().enumerate() {
                for (ray, time) in times.iter().enumerate() {
                    let swing = turn[next] * self.direction[last][ray] - turn[last] * self.direction[next][ray];
                    swept.origin[axis][ray] = shift[axis] * (time - middle);
                    swept.direction[axis][ray] = self.direction[axis][ray] + swing * (time - middle);
                }
            }
            swept
        })
    }

    /// The direction of one ray.
    #[inline]
    pub fn direction(&self, ray: usize) -> Vector3<f32> {
        Vector3::from_fn(|axis, _| self.direction[axis][ray])
    }

    /// The point so far along one ray.
    #[inline]
    pub fn point(&self, ray: usize, range: f32) -> Point3<f32> {
        Point3::from(Vector3::from_fn(|axis, _| self.origin[axis][ray] + self.direction[axis][ray] * range))
    }
}

/// What a cast can see.
#[derive(Clone, Debug)]
pub struct Sight {
    /// The distances along each ray.
    pub reach: Range<f32>,
    /// The id of a moving object that rays pass through, such as the vehicle that carries the sensor.
    pub through: Option<u32>,
}

impl From<Range<f32>> for Sight {
    fn from(reach: Range<f32>) -> Self {
        Self { reach, through: None }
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

/// What one ray met.
#[derive(Clone, Copy, Debug)]
pub enum Hit<'a> {
    /// Nothing within reach.
    Nothing,
    /// The ground.
    Ground,
    /// One face of an object.
    Object(&'a Object, &'a Face),
}

/// An object's index, counting the scenery and then the movers; or one of two constants.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Target(u32);

impl Target {
    const NOTHING: Self = Self(u32::MAX);
    const GROUND: Self = Self(u32::MAX - 1);
}

impl World {
    /// Casts a bundle from a sensor.
    pub fn cast(&self, world_from_sensor: &Isometry3<f64>, rays: &Rays, sight: &Sight) -> Hits {
        self.cast_at_level(Level::new(), world_from_sensor, rays, sight)
    }

    /// Which of the rays that are `asked` about meet anything: a bit to a ray, packet by packet.
    ///
    /// The others' origins are overwritten.
    pub fn blocked(
        &self,
        world_from_sensor: &Isometry3<f64>,
        rays: &mut Rays,
        asked: [u16; LANES],
        sight: &Sight,
    ) -> [u16; LANES] {
        let first_asked = |packet: usize| {
            (asked[packet] != 0).then(|| packet * LANES + asked[packet].trailing_zeros() as usize)
        };
        let Some(spare) = (0..LANES).find_map(first_asked) else { return [0; LANES] };
        for (packet, asked) in asked.iter().enumerate() {
            let twin = first_asked(packet).unwrap_or(spare);
            for lane in beam::Lanes((!asked).into()) {
                rays.origin.iter_mut().for_each(|axis| axis[packet * LANES + lane] = axis[twin]);
            }
        }
        let hits = self.cast(world_from_sensor, rays, sight);
        let met = |packet: usize| {
            (0..LANES)
                .fold(0, |bits, lane| bits | u16::from(hits.range[packet * LANES + lane].is_finite()) << lane)
        };
        std::array::from_fn(|packet| asked[packet] & met(packet))
    }

    /// What one ray of a cast met.
    #[inline]
    pub fn hit(&self, hits: &Hits, ray: usize) -> Hit<'_> {
        match Target(hits.target[ray]) {
            Target::NOTHING => Hit::Nothing,
            Target::GROUND => Hit::Ground,
            Target(index) => {
                let (index, scenery) = (index as usize, self.scenery.all());
                let object = scenery.get(index).unwrap_or_else(|| &self.movers.all()[index - scenery.len()]);
                Hit::Object(object, &object.mesh.faces[hits.face[ray] as usize])
            }
        }
    }

    fn cast_at_level(
        &self,
        level: Level,
        world_from_sensor: &Isometry3<f64>,
        rays: &Rays,
        sight: &Sight,
    ) -> Hits {
        dispatch!(level, simd => self.cast_with(simd, world_from_sensor, rays, sight))
    }

    #[inline(always)]
    fn cast_with<S: Simd>(
        &self,
        simd: S,
        world_from_sensor: &Isometry3<f64>,
        rays: &Rays,
        sight: &Sight,
    ) -> Hits {
        let mut beam = Beam::new(simd, world_from_sensor, rays, sight.reach.clone());
        let frusta = beam.frusta(&beam.beam_from_world);
        ground::cast(&mut beam, &frusta, &self.ground);
        for (objects, first) in [(&self.movers, self.scenery.all().len()), (&*self.scenery, 0)] {
            objects::cast(&mut beam, &frusta, objects, first as u32, sight.through);
        }
        beam.hits()
    }
}
