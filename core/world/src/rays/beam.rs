//! A group of bundles in flight: their frusta, and the nearest hit of each ray so far.
//!
//! The beam has axes of its own: *depth* along the rays' mean direction, and two *lateral* ones.
//! In them a ray is the line `lateral = offset + slope * depth`.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16, u32x16};
use nalgebra::{Isometry3, Matrix3, Point3, Vector3};

use super::bundle::RayBundleKind;
use super::lanes::{SetBitIndices, greatest_of_each, load, packet_of, relative, rotate, store_packet};
use super::screen::{FAR, FAR_AWAY, Limits, NEAR, SIDES, StoredLimits};
use super::{BUNDLE, GROUP, Hits, RayBits, RayBundle, RayComponents, Target};
use crate::LANES;

/// Frusta are this much wider than their rays, in metres and in slope, so that rounding culls no hit.
const OFFSET_MARGIN: f32 = 1e-3;
const SLOPE_MARGIN: f32 = 2e-6;

/// The rays of one bundle, in the beam's axes.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct AimedRays {
    /// Not set for a central bundle.
    pub offset: [[f32; BUNDLE]; 2],
    /// Not set for a parallel one.
    pub slope: [[f32; BUNDLE]; 2],
    /// The depth gained per metre.
    pace: [f32; BUNDLE],
    /// A hit counts from this depth on.
    pub near: [f32; BUNDLE],
}

/// The rays of one bundle, from the apex and along the world's axes.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct WorldRays {
    pub origin: RayComponents,
    pub depth_per_metre: RayComponents,
}

impl Default for WorldRays {
    fn default() -> Self {
        Self { origin: [[0.0; BUNDLE]; 3], depth_per_metre: [[0.0; BUNDLE]; 3] }
    }
}

/// Memory that one cast leaves to the next, since it would take long to clear.
pub(super) struct Workspace {
    pub rays: [AimedRays; GROUP],
    /// Of each bundle, a packet to a lane.
    pub packets: [StoredLimits; GROUP],
    /// Numbers of bundles, packets and triangles, with room for one more store of sixteen.
    pub pairs: [u8; GROUP * LANES + LANES],
    pub tests: [u16; GROUP * BUNDLE + LANES],
    /// The lanes that have passed a test, before they are listed.
    pub masks: [u16; GROUP * LANES],
    /// Those of single rays, to one level of the ground's tree and to the next.
    pub visits: [Vec<u32>; 2],
    /// Set only for the packets whose rays go by themselves.
    pub in_world: [WorldRays; GROUP],
}

impl Default for Workspace {
    fn default() -> Self {
        let zeros = [0.0; BUNDLE];
        let rays = AimedRays { offset: [zeros; 2], slope: [zeros; 2], pace: zeros, near: zeros };
        Self {
            rays: [rays; GROUP],
            packets: Default::default(),
            pairs: [0; _],
            tests: [0; _],
            masks: [0; _],
            visits: Default::default(),
            in_world: Default::default(),
        }
    }
}

/// The packets that [`Beam::bundles_meeting`] has found last.
#[derive(Default)]
pub(super) struct PacketsMet {
    /// Only those of the bundles that it gave are set.
    pub of_bundle: [u16; GROUP],
    pub count: u32,
}

pub(super) struct Beam<'a, S: Simd> {
    pub simd: S,
    pub shape: RayBundleKind,
    /// Whether any hit will do, and not only the nearest.
    pub is_shadow: bool,
    /// The point of the world that the beam's coordinates start from.
    pub apex: Point3<f64>,
    pub beam_from_world: Matrix3<f32>,
    /// How far from the apex a ray can be towards each of the [`SIDES`], at depth 0. For parallel rays, that is on the
    /// screen instead.
    pub offsets: [f32; 4],
    /// The frustum of all the rays, and that of a bundle in each lane.
    pub whole: [f32; 6],
    pub bundles: StoredLimits,
    /// No hit is too near to count, unless it is within this distance of the apex.
    pub blind_radius: f32,
    /// The mean side of a packet on the screen, or 0 for parallel rays.
    pub packet_angle: f32,
    pub packets_met: PacketsMet,
    /// A bit for each bundle that may have new hits since [`Self::shorten`].
    pub tested: u64,
    pub work: &'a mut Workspace,
    /// Until [`Self::finish`], a range is the depth up to which a hit counts.
    pub hits: &'a mut [Hits],
}

impl<'a, S: Simd> Beam<'a, S> {
    #[inline(always)]
    pub fn aim(
        simd: S,
        (work, hits): (&'a mut Workspace, &'a mut [Hits]),
        world_from_sensor: &Isometry3<f64>,
        group: &[RayBundle],
        reach: &Range<f32>,
        is_shadow: bool,
    ) -> Self {
        let shape = group[0].shape;
        let start = group[group.len() / 2].point(BUNDLE / 2 + LANES / 2, 0.0).coords;
        // Shadow rays start where the sensor's own ended: nearly on one line from it, to which the frusta are turned.
        let beam_from_sensor = beam_axes(group, if is_shadow { start } else { Vector3::z() });
        let apex = match shape {
            RayBundleKind::Central => Vector3::zeros(),
            _ => start + rearmost(simd, group, start, beam_from_sensor.row(2).transpose()),
        };
        let sensor_from_world = world_from_sensor.rotation.inverse().to_rotation_matrix().into_inner();
        let mut beam = Self {
            simd,
            shape,
            is_shadow,
            apex: world_from_sensor * Point3::from(apex.cast::<f64>()),
            beam_from_world: beam_from_sensor * sensor_from_world.cast::<f32>(),
            offsets: [0.0; 4],
            whole: [0.0; 6],
            bundles: StoredLimits([[-FAR_AWAY; LANES]; 6]),
            blind_radius: FAR_AWAY,
            packet_angle: 0.0,
            tested: 0,
            packets_met: PacketsMet::default(),
            work,
            hits,
        };
        let mut offsets = [f32x16::splat(simd, 0.0); 5];
        for (bundle, rays) in group.iter().enumerate() {
            beam.aim_bundle(bundle, rays, (&beam_from_sensor, apex), reach, &mut offsets);
            beam.fit_frusta(bundle);
        }
        for (side, limits) in beam.bundles.all(simd).0.into_iter().enumerate() {
            beam.whole[side] = limits.reduce_max();
        }
        if shape != RayBundleKind::Parallel {
            let [offsets @ .., furthest_start] = offsets;
            for (side, offsets) in offsets.into_iter().enumerate() {
                beam.offsets[side] = offsets.reduce_max() + OFFSET_MARGIN;
            }
            let [right, left, top, bottom, ..] = beam.work.packets[0].all(simd).0;
            beam.packet_angle = (right + left + top + bottom)[0] / 2.0;
            // An origin may be ahead of the apex. Each ray gains over half its length in depth.
            let spread: f32 = beam.offsets.iter().sum();
            beam.blind_radius = spread + 2.0 * furthest_start.reduce_max() + reach.start;
        }
        beam
    }

    #[inline(always)]
    fn aim_bundle(
        &mut self,
        bundle: usize,
        rays: &RayBundle,
        (beam_from_sensor, apex): (&Matrix3<f32>, Vector3<f32>),
        reach: &Range<f32>,
        offsets: &mut [f32x16<S>; 5],
    ) {
        let (simd, aimed, hits) = (self.simd, &mut self.work.rays[bundle], &mut self.hits[bundle]);
        let (zero, one) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 1.0));
        for packet in 0..LANES {
            let (mut slope, mut pace, mut start) = ([zero; 2], one, zero);
            if self.shape != RayBundleKind::Parallel {
                let [first, second, depth] = rotate(beam_from_sensor, load(simd, rays.directions(), packet));
                (slope, pace) = ([first / depth, second / depth], depth);
                store_packet(slope[0], &mut aimed.slope[0], packet);
                store_packet(slope[1], &mut aimed.slope[1], packet);
            }
            if self.shape != RayBundleKind::Central {
                let origin = rotate(beam_from_sensor, relative(load(simd, rays.origins(), packet), apex));
                start = origin[2];
                offsets[4] = offsets[4].max(start);
                for axis in 0..2 {
                    let offset = origin[axis] - slope[axis] * start;
                    store_packet(offset, &mut aimed.offset[axis], packet);
                    offsets[2 * axis] = offsets[2 * axis].max(offset);
                    offsets[2 * axis + 1] = offsets[2 * axis + 1].max(-offset);
                }
            }
            store_packet(pace, &mut aimed.pace, packet);
            store_packet(start + pace * reach.start, &mut aimed.near, packet);
            store_packet(start + pace * reach.end, &mut hits.range, packet);
            u32x16::splat(simd, Target::NOTHING.0).store_slice(&mut hits.target[packet * LANES..][..LANES]);
            u32x16::splat(simd, 0).store_slice(&mut hits.face[packet * LANES..][..LANES]);
        }
    }

    #[inline(always)]
    fn fit_frusta(&mut self, bundle: usize) {
        let (simd, aimed, far) = (self.simd, &self.work.rays[bundle], &self.hits[bundle].range);
        let (screen, margin) = match self.shape {
            RayBundleKind::Parallel => (&aimed.offset, OFFSET_MARGIN),
            _ => (&aimed.slope, SLOPE_MARGIN),
        };
        let mut packets = Limits::splat(simd, [0.0; 6]);
        for (side, (axis, sign)) in SIDES.into_iter().enumerate() {
            packets.0[side] = greatest_of_packets(simd, &screen[axis], sign) + margin;
        }
        if self.is_shadow {
            packets.0[NEAR] = greatest_of_packets(simd, &aimed.near, -1.0);
        }
        packets.0[FAR] = greatest_of_packets(simd, far, 1.0);
        self.work.packets[bundle] = packets.stored();
        for (side, limits) in packets.0.into_iter().enumerate() {
            self.bundles.0[side][bundle] = limits.reduce_max();
        }
    }

    /// The bundles with a packet that may still find a nearer hit in a shape, which is given in every lane.
    #[inline(always)]
    pub fn bundles_meeting(&mut self, shape: &Limits<S>) -> SetBitIndices {
        let (mut met, mut count) = (0, 0);
        for bundle in SetBitIndices(self.bundles.all(self.simd).touch(shape).to_bitmask()) {
            let packets = self.work.packets[bundle].all(self.simd).touch(shape).to_bitmask();
            self.packets_met.of_bundle[bundle] = packets as u16;
            count += packets.count_ones();
            met |= u64::from(packets != 0) << bundle;
        }
        self.packets_met.count = count;
        SetBitIndices(met)
    }

    /// Takes the hits of a packet that are inside a face, and nearer than those so far.
    #[inline(always)]
    pub fn consider(
        &mut self,
        [bundle, packet]: [usize; 2],
        (is_inside, depth): (mask32x16<S>, f32x16<S>),
        target: Target,
        face: u32x16<S>,
    ) {
        let (simd, hits) = (self.simd, &mut self.hits[bundle]);
        let (near, far) =
            (packet_of(simd, &self.work.rays[bundle].near, packet), packet_of(simd, &hits.range, packet));
        let is_hit = is_inside & depth.simd_gt(near) & depth.simd_lt(far);
        if self.is_shadow {
            return store_packet(is_hit.select(f32x16::splat(simd, -FAR_AWAY), far), &mut hits.range, packet);
        }
        store_packet(is_hit.select(depth, far), &mut hits.range, packet);
        let targets = &mut hits.target[packet * LANES..][..LANES];
        is_hit.select(u32x16::splat(simd, target.0), u32x16::from_slice(simd, targets)).store_slice(targets);
        let faces = &mut hits.face[packet * LANES..][..LANES];
        is_hit.select(face, u32x16::from_slice(simd, faces)).store_slice(faces);
    }

    /// Shortens the frusta to the hits so far.
    #[inline(always)]
    pub fn shorten(&mut self) {
        let mut of_bundles = f32x16::from_slice(self.simd, &self.bundles.0[FAR]);
        for bundle in SetBitIndices(std::mem::take(&mut self.tested)) {
            let far = greatest_of_packets(self.simd, &self.hits[bundle].range, 1.0);
            far.store_slice(&mut self.work.packets[bundle].0[FAR]);
            let is_this = mask32x16::from_bitmask(self.simd, 1 << bundle);
            of_bundles = is_this.select(f32x16::splat(self.simd, far.reduce_max()), of_bundles);
        }
        of_bundles.store_slice(&mut self.bundles.0[FAR]);
        self.whole[FAR] = of_bundles.reduce_max();
    }

    /// Turns depths into ranges.
    #[inline(always)]
    pub fn finish(&mut self, reach: &Range<f32>) {
        let (simd, miss) = (self.simd, f32x16::splat(self.simd, f32::INFINITY));
        for (hits, aimed) in self.hits.iter_mut().zip(&self.work.rays) {
            for packet in 0..LANES {
                let depth = packet_of(simd, &hits.range, packet) - packet_of(simd, &aimed.near, packet);
                let range = depth / packet_of(simd, &aimed.pace, packet) + reach.start;
                let target = u32x16::from_slice(simd, &hits.target[packet * LANES..][..LANES]);
                store_packet(target.simd_eq(Target::NOTHING.0).select(miss, range), &mut hits.range, packet);
            }
        }
    }

    /// Sets the bits of the shadow rays that have met something.
    #[inline(always)]
    pub fn write_blocked(&self, blocked: &mut [RayBits]) {
        for (blocked, hits) in blocked.iter_mut().zip(&*self.hits) {
            for (packet, blocked) in blocked.iter_mut().enumerate() {
                *blocked = packet_of(self.simd, &hits.range, packet).simd_eq(-FAR_AWAY).to_bitmask() as u16;
            }
        }
    }
}

/// For each packet, the greatest of `sign` times its values.
#[inline(always)]
fn greatest_of_packets<S: Simd>(simd: S, values: &[f32; BUNDLE], sign: f32) -> f32x16<S> {
    let mut rows = [f32x16::splat(simd, 0.0); LANES];
    for (packet, row) in rows.iter_mut().enumerate() {
        *row = packet_of(simd, values, packet) * sign;
    }
    greatest_of_each(&rows)
}

/// The rows are the beam's axes in the sensor's frame. The first is square to `up`.
fn beam_axes(group: &[RayBundle], up: Vector3<f32>) -> Matrix3<f32> {
    let forward = group.iter().map(|rays| rays.mean).sum::<Vector3<f32>>().normalize();
    let square_to = |axis: Vector3<f32>| axis.cross(&forward).try_normalize(0.01 * axis.norm());
    let level = [up, Vector3::x(), Vector3::y()].into_iter().find_map(square_to).unwrap_or_default();
    Matrix3::from_rows(&[level.transpose(), forward.cross(&level).transpose(), forward.transpose()])
}

/// How far to move back from `start`, for no origin to be behind.
#[inline(always)]
fn rearmost<S: Simd>(
    simd: S,
    group: &[RayBundle],
    start: Vector3<f32>,
    forward: Vector3<f32>,
) -> Vector3<f32> {
    let mut least = f32x16::splat(simd, 0.0);
    for rays in group {
        for packet in 0..LANES {
            let [x, y, z] = relative(load(simd, rays.origins(), packet), start);
            least = least.min(x * forward.x + y * forward.y + z * forward.z);
        }
    }
    forward * least.reduce_min()
}
