//! Which of the points that a group of rays has met are in shadow.
//!
//! Neighbouring pixels may show things that are far apart. The rays to the sun are sorted by their distance from the
//! eye, so that those of a packet start close together.

use nalgebra::{Isometry3, Vector3};
use world::rays::{BUNDLE, GROUP, Hits, RayBits, RayBundle, RayComponents, RayFilter, SetBitIndices};
use world::{LANES, World};

use crate::ray_grid::first;

/// They hold the lowest bits of a range's exponent, and the highest of its mantissa.
const BUCKETS: usize = 256;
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

#[derive(Default)]
pub(super) struct ShadowCaster {
    /// The bucket of each ray, and its number in the group: as they came, and sorted.
    listed: Vec<(u8, u16)>,
    sorted: Vec<u16>,
    bundles: Vec<RayBundle>,
}

impl ShadowCaster {
    pub fn keep_blocked(
        &mut self,
        rays: &mut [RaysToSun],
        hits: &[Hits],
        (world, eye, casters): (&World, &Isometry3<f64>, &RayFilter),
        towards_sun: Vector3<f32>,
    ) {
        self.sort(rays, hits);
        let Some(&last) = self.sorted.last() else { return };
        let count = self.sorted.len().div_ceil(BUNDLE);
        self.sorted.resize(count * BUNDLE, last);
        let (bundles, numbers) = (first(&mut self.bundles, count), self.sorted.as_chunks::<BUNDLE>().0);
        for (bundle, numbers) in bundles.iter_mut().zip(numbers) {
            let [x, y, z] = bundle.make_parallel(towards_sun);
            for (place, &number) in numbers.iter().enumerate() {
                let ([from_x, from_y, from_z], ray) =
                    (&rays[usize::from(number) / BUNDLE].origins, usize::from(number) % BUNDLE);
                (x[place], y[place], z[place]) = (from_x[ray], from_y[ray], from_z[ray]);
            }
        }
        let (blocked, mut shadowed) = (world.blocked(eye, bundles, casters), [false; GROUP * BUNDLE]);
        for (&blocked, numbers) in blocked.as_flattened().iter().zip(self.sorted.as_chunks::<LANES>().0) {
            for (lane, &number) in numbers.iter().enumerate().filter(|_| blocked != 0) {
                shadowed[usize::from(number) % (GROUP * BUNDLE)] = blocked >> lane & 1 == 1;
            }
        }
        let packets = rays.iter_mut().flat_map(|rays| &mut rays.asked);
        for (asked, shadowed) in packets.zip(shadowed.as_chunks::<LANES>().0) {
            *asked = shadowed.iter().rfold(0, |bits, &is_shadowed| bits << 1 | u16::from(is_shadowed));
        }
    }

    /// A counting sort, which keeps neighbours of one distance together.
    fn sort(&mut self, rays: &[RaysToSun], hits: &[Hits]) {
        let mut starts = [0_u16; BUCKETS];
        self.listed.clear();
        for (bundle, (rays, hits)) in rays.iter().zip(hits).enumerate() {
            for (word, asked) in rays.asked.as_chunks::<4>().0.iter().enumerate() {
                let asked = asked.iter().rfold(0, |bits, &packet| bits << LANES | u64::from(packet));
                self.listed.extend(SetBitIndices(asked).map(|bit| {
                    let ray = word * 64 + bit;
                    ((hits.range[ray].to_bits() >> BUCKET_SHIFT) as u8, (bundle * BUNDLE + ray) as u16)
                }));
            }
        }
        self.listed.iter().for_each(|&(bucket, _)| starts[usize::from(bucket)] += 1);
        starts.iter_mut().fold(0, |before, start| before + std::mem::replace(start, before));
        self.sorted.resize(self.listed.len(), 0);
        for &(bucket, number) in &self.listed {
            let place = &mut starts[usize::from(bucket)];
            self.sorted[usize::from(*place)] = number;
            *place += 1;
        }
    }
}
