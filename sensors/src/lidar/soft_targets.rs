//! Leaves, into which a pulse goes part of the way, and water, which mirrors most pulses away.

use std::sync::LazyLock;

use fearless_simd::f32x16;
use fearless_simd::prelude::*;
use rand::RngExt;
use world::objects::{Face, Object, ObjectClass, SurfaceTexture};
use world::random::RandomStream;
use world::rays::{BUNDLE, packet_of, store_packet};

/// In place of a mean depth.
const WATER: f32 = -1.0;
/// Of 256 pulses, ripples send so many back. It is an estimate.
const FROM_WATER: u8 = 8;
/// No pulse goes further into leaves than so many times the mean.
const DEEPEST: f32 = 3.0;

/// The exponential distribution, for a random byte.
static DEPTHS: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|byte| (-libm::logf((byte as f32 + 0.5) / 256.0)).min(DEEPEST)));

/// Those that the rays of one bundle have met.
#[derive(Default)]
pub(super) struct SoftTargets {
    /// For each ray, the mean depth of its echo, and the height of the sensor above the plant's foot.
    met: Option<[[f32; BUNDLE]; 2]>,
    /// The same of the last face.
    last: Option<[f32; 2]>,
}

impl SoftTargets {
    #[inline(always)]
    fn set(&mut self, ray: usize, [depth, height]: [f32; 2]) {
        let [depths, heights] = match &mut self.met {
            Some(met) => met,
            none => none.insert([[0.0; BUNDLE]; 2]),
        };
        (depths[ray], heights[ray]) = (depth, height);
    }

    #[inline(always)]
    pub fn mark_water(&mut self, ray: usize) {
        self.set(ray, [WATER, 0.0]);
    }

    /// Grass has gaps between its blades, and so needs no depth.
    #[inline(always)]
    pub fn mark(&mut self, ray: usize, object: &Object, face: &Face, sensor_z: f64) {
        let depth = match (object.class, face.material.finish) {
            (ObjectClass::Water, _) => Some(WATER),
            (ObjectClass::Bush, SurfaceTexture::Foliage) => Some(0.2),
            (ObjectClass::Tree, SurfaceTexture::Foliage) => Some(0.5),
            _ => None,
        };
        self.last = depth.map(|depth| [depth, (sensor_z - object.pose.translation.z) as f32]);
        self.repeat(ray);
    }

    /// The ray has met the face that was marked last.
    #[inline(always)]
    pub fn repeat(&mut self, ray: usize) {
        if let Some(last) = self.last {
            self.set(ray, last);
        }
    }

    /// No echo comes from below a plant's foot. Takes the z of each hit, from the sensor, and that of its direction.
    #[inline(always)]
    pub fn keep_above_feet<S: Simd>(&mut self, packet: usize, z: f32x16<S>, rise: f32x16<S>) {
        let Some([depths, heights]) = &mut self.met else { return };
        let room = (packet_of(z.simd, heights, packet) + z).max(0.0) / (rise * -DEEPEST).max(1e-3);
        store_packet(packet_of(z.simd, depths, packet).min(room), depths, packet);
    }

    /// An echo that is lost gets an intensity of NaN.
    #[inline(always)]
    pub fn apply(
        &self,
        ranges: &mut [f32; BUNDLE],
        intensities: &mut [f32; BUNDLE],
        furthest: f32,
        random: &mut RandomStream,
    ) {
        let Some([depths, _]) = &self.met else { return };
        let (mut bytes, shares) = ([0_u8; BUNDLE], &*DEPTHS);
        random.fill(&mut bytes);
        for ray in 0..BUNDLE {
            ranges[ray] += depths[ray].max(0.0) * shares[usize::from(bytes[ray])];
            let is_lost = ((depths[ray] < 0.0) & (bytes[ray] >= FROM_WATER))
                | ((depths[ray] > 0.0) & (ranges[ray] > furthest));
            intensities[ray] = if is_lost { f32::NAN } else { intensities[ray] };
        }
    }
}
