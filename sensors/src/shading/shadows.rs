//! Which of the points that a group of rays has met are in shadow.
//!
//! Neighbouring pixels may show things that are far apart. The rays to the sun are sorted by their distance from the
//! eye, so that those of a packet start close together.

use fearless_simd::prelude::*;
use fearless_simd::{mask32x16, u32x16};
use nalgebra::{Isometry3, Vector3};
use world::rays::{
    BUNDLE, GROUP, Hits, RayBits, RayBundle, RayComponents, RayFilter, SetBitIndices, packet_of,
};
use world::{LANES, World};

use crate::ray_grid::first;

/// The number of a bucket is the lowest bits of a range's exponent, and the highest of its mantissa.
const BUCKETS: usize = 128;
const BUCKET_SHIFT: u32 = 20;

/// The rays to the sun from one bundle's hits.
#[derive(Clone)]
#[repr(align(64))]
pub(super) struct RaysToSun {
    pub origins: RayComponents,
    /// Those that are to be cast; and then, those that have met something.
    pub asked: RayBits,
}

impl Default for RaysToSun {
    fn default() -> Self {
        Self { origins: [[0.0; BUNDLE]; 3], asked: [0; LANES] }
    }
}

/// The rays of one packet that are in one bucket.
#[derive(Clone, Copy, Default)]
struct Run {
    bucket: u8,
    /// Counted through the group.
    packet: u8,
    lanes: u16,
}

#[derive(Default)]
pub(super) struct ShadowCaster {
    /// As they came, and sorted.
    listed: Vec<Run>,
    sorted: Vec<Run>,
    /// Those of the sorted rays, axis by axis.
    origins: [Vec<f32>; 3],
    bundles: Vec<RayBundle>,
}

impl ShadowCaster {
    /// Takes the rays that are asked for out of `rays`.
    #[inline(always)]
    pub fn collect<S: Simd>(&mut self, simd: S, rays: &mut [RaysToSun], hits: &[Hits]) {
        self.listed.clear();
        for (bundle, (rays, hits)) in rays.iter_mut().zip(hits).enumerate() {
            for (packet, asked) in std::mem::take(&mut rays.asked).into_iter().enumerate() {
                let buckets = packet_of(simd, &hits.range, packet).bitcast::<u32x16<S>>() >> BUCKET_SHIFT;
                let (mut left, packet) = (asked, (bundle * LANES + packet) as u8);
                while let Some(lane) = SetBitIndices(left.into()).next() {
                    let lanes = left & buckets.simd_eq(buckets[lane]).to_bitmask() as u16;
                    self.listed.push(Run { bucket: (buckets[lane] % BUCKETS as u32) as u8, packet, lanes });
                    left &= !lanes;
                }
            }
        }
        self.sort();
        for (axis, origins) in self.origins.iter_mut().enumerate() {
            let (origins, mut count) = (first(origins, GROUP * BUNDLE + LANES), 0);
            for &Run { packet, lanes, .. } in &self.sorted {
                let own = packet_of(
                    simd,
                    &rays[usize::from(packet) / LANES].origins[axis],
                    usize::from(packet) % LANES,
                );
                own.compress(mask32x16::from_bitmask(simd, lanes.into()))
                    .store_slice(&mut origins[count..][..LANES]);
                count += lanes.count_ones() as usize;
            }
            // The last ray fills its bundle.
            let last = origins[count.saturating_sub(1)];
            origins[count..count.next_multiple_of(BUNDLE)].fill(last);
        }
    }

    /// A counting sort, which keeps neighbours of one distance together.
    fn sort(&mut self) {
        let mut starts = [0_u16; BUCKETS];
        self.listed.iter().for_each(|run| starts[usize::from(run.bucket)] += 1);
        starts.iter_mut().fold(0, |before, start| before + std::mem::replace(start, before));
        self.sorted.resize(self.listed.len(), Run::default());
        for run in &self.listed {
            let place = &mut starts[usize::from(run.bucket)];
            self.sorted[usize::from(*place)] = *run;
            *place += 1;
        }
    }

    /// Puts back those of the collected rays that meet something.
    #[inline(always)]
    pub fn cast<S: Simd>(
        &mut self,
        simd: S,
        rays: &mut [RaysToSun],
        (world, eye, casters): (&World, &Isometry3<f64>, &RayFilter),
        towards_sun: Vector3<f32>,
    ) {
        let count: usize = self.sorted.iter().map(|run| run.lanes.count_ones() as usize).sum();
        if count == 0 {
            return;
        }
        let bundles = first(&mut self.bundles, count.div_ceil(BUNDLE));
        for (index, bundle) in bundles.iter_mut().enumerate() {
            for (own, all) in bundle.make_parallel(towards_sun).iter_mut().zip(&self.origins) {
                own.copy_from_slice(&all[index * BUNDLE..][..BUNDLE]);
            }
        }
        let (blocked, mut place) = (world.blocked(eye, bundles, casters), 0);
        let word = |index: usize| u32::from(blocked.as_flattened()[index % (GROUP * LANES)]);
        let bits = u32x16::from_slice(simd, &std::array::from_fn::<_, LANES, _>(|lane| 1 << lane));
        for &Run { packet, lanes, .. } in &self.sorted {
            let from_here = (word(place / LANES + 1) << LANES | word(place / LANES)) >> (place % LANES);
            let own = (bits & from_here).expand(mask32x16::from_bitmask(simd, lanes.into()));
            rays[usize::from(packet) / LANES].asked[usize::from(packet) % LANES] |=
                own.simd_gt(0).to_bitmask() as u16;
            place += lanes.count_ones() as usize;
        }
    }
}
