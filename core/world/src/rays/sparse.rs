//! Ground whose cells are finer than the rays are apart. There neighbours share little, so each ray goes down the tree
//! by itself, against sixteen boxes or cells at a time. All rays take a level before any takes the next.

use std::hint::select_unpredictable;

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16, u32x16};

use super::beam::{AimedRays, Beam, Workspace, WorldRays};
use super::bundle::RayBundleKind;
use super::ground::{GridSquare, GridView};
use super::lanes::{INDICES, SetBitIndices, packet_of, rotate, store_packet};
use super::triangles::shear_test;
use super::{BUNDLE, Target};
use crate::LANES;
use crate::ground::grid::BRANCH;

/// Rays go by themselves where a packet is wider than a block, from a square of at most this height.
const GREATEST_HEIGHT: u32 = 3;
/// A *visit* has the number of a ray in so many bits. Above them is the lane that it took at each level.
const RAY_BITS: u32 = 12;
/// Boxes are this much larger, in metres, so that rounding culls no hit.
const MARGIN: f32 = 2e-4;

impl<S: Simd> Beam<'_, S> {
    /// `depth` is that of the square's nearest corner.
    #[inline(always)]
    pub fn is_sparse_in(&self, grid: &GridView, square: GridSquare, depth: f32) -> bool {
        (1..=GREATEST_HEIGHT).contains(&square.height)
            && self.packet_angle * depth > BRANCH as f32 * grid.spacing
    }

    /// Gives false if a ray has come to a block that a finer grid replaces, which is left to the whole beam.
    #[inline(always)]
    pub fn meet_one_by_one(&mut self, grid: &GridView, top: GridSquare, bundles: SetBitIndices) -> bool {
        let (simd, [mut visits, mut next]) = (self.simd, std::mem::take(&mut self.work.visits));
        let (lanes, mut count) = (u32x16::from_slice(simd, &INDICES), 0);
        for bundle in bundles {
            for packet in SetBitIndices(self.packets_met.of_bundle[bundle].into()) {
                self.aim_in_world([bundle, packet]);
                let rays = lanes + (bundle * BUNDLE + packet * LANES) as u32;
                count = list(&mut visits, count, rays, u16::MAX);
            }
        }
        for level in 0..top.height {
            let listed = std::mem::take(&mut count);
            for visits in visits[..listed].chunks(self.work.masks.len()) {
                for (index, &visit) in visits.iter().enumerate() {
                    let is_met = self.children_met(grid, square_of(visit, top, level), ray_of(visit));
                    self.work.masks[index] = is_met.to_bitmask() as u16;
                }
                for (&visit, &met) in visits.iter().zip(&self.work.masks) {
                    count = list(&mut next, count, lanes << (RAY_BITS + 4 * level) | visit, met);
                }
            }
            std::mem::swap(&mut visits, &mut next);
        }
        let mut is_done = true;
        for &visit in &visits[..count] {
            match square_of(visit, top, top.height) {
                block if grid.is_refined(block) => is_done = false,
                block => self.meet_cells(grid, block, ray_of(visit)),
            }
        }
        self.work.visits = [visits, next];
        self.tested |= bundles.0;
        is_done
    }

    /// The offsets and the slopes of one ray.
    #[inline(always)]
    fn line(&self, [bundle, ray]: [usize; 2]) -> [[f32; 2]; 2] {
        let (rays, is_central) = (&self.work.rays[bundle], self.shape == RayBundleKind::Central);
        let offset = if is_central { [0.0; 2] } else { [rays.offset[0][ray], rays.offset[1][ray]] };
        [offset, [rays.slope[0][ray], rays.slope[1][ray]]]
    }

    #[inline(always)]
    fn aim_in_world(&mut self, [bundle, packet]: [usize; 2]) {
        let (simd, Workspace { rays, in_world, .. }) = (self.simd, &mut *self.work);
        let (AimedRays { offset, slope, .. }, one) = (&rays[bundle], f32x16::splat(simd, 1.0));
        let mut origin = [one * 0.0; 3];
        if self.shape != RayBundleKind::Central {
            (origin[0], origin[1]) =
                (packet_of(simd, &offset[0], packet), packet_of(simd, &offset[1], packet));
        }
        let world_from_beam = self.beam_from_world.transpose();
        let origin = rotate(&world_from_beam, origin);
        let along = rotate(
            &world_from_beam,
            [packet_of(simd, &slope[0], packet), packet_of(simd, &slope[1], packet), one],
        );
        for axis in 0..3 {
            let depth_per_metre = one / along[axis].abs().max(1e-9).copysign(along[axis]);
            store_packet(origin[axis], &mut in_world[bundle].origin[axis], packet);
            store_packet(depth_per_metre, &mut in_world[bundle].depth_per_metre[axis], packet);
        }
    }

    #[inline(always)]
    fn children_met(&self, grid: &GridView, square: GridSquare, [bundle, ray]: [usize; 2]) -> mask32x16<S> {
        let (boxes, WorldRays { origin, depth_per_metre }) =
            (grid.children(self.simd, square), &self.work.in_world[bundle]);
        let mut entry = f32x16::splat(self.simd, self.work.rays[bundle].near[ray]);
        let mut exit = f32x16::splat(self.simd, self.hits[bundle].range[ray]);
        for axis in 0..3 {
            let per_metre = f32x16::splat(self.simd, depth_per_metre[axis][ray]);
            let middle = (boxes.centre[axis] - origin[axis][ray]) * per_metre;
            let half = (boxes.half_size[axis] + MARGIN) * per_metre.abs();
            (entry, exit) = (entry.max(middle - half), exit.min(middle + half));
        }
        boxes.present & entry.simd_le(exit)
    }

    #[inline(always)]
    fn meet_cells(&mut self, grid: &GridView, block: GridSquare, [bundle, ray]: [usize; 2]) {
        let (simd, [[across, up], [to_side, to_top]]) = (self.simd, self.line([bundle, ray]));
        let offset = [f32x16::splat(simd, across), f32x16::splat(simd, up)];
        let slope = [f32x16::splat(simd, to_side), f32x16::splat(simd, to_top)];
        let (near, far) = (self.work.rays[bundle].near[ray], self.hits[bundle].range[ray]);
        let (mut depths, mut faces) = (f32x16::splat(simd, far), u32x16::splat(simd, 0));
        for triangles in grid.triangles(self, block) {
            let (is_inside, depth) = shear_test(&triangles.corners, offset, slope);
            let is_hit = is_inside & depth.simd_gt(near) & depth.simd_lt(depths);
            (depths, faces) = (is_hit.select(depth, depths), is_hit.select(triangles.faces, faces));
        }
        let (depth, hits) = (depths.reduce_min(), &mut self.hits[bundle]);
        let lane = depths.simd_eq(depth).to_bitmask().trailing_zeros() as usize % LANES;
        hits.range[ray] = depth;
        hits.target[ray] = select_unpredictable(depth < far, Target::GROUND.0, hits.target[ray]);
        hits.face[ray] = select_unpredictable(depth < far, faces[lane], hits.face[ray]);
    }
}

/// Puts the chosen lanes after the first `count` visits, and gives the new count.
#[inline(always)]
fn list<S: Simd>(visits: &mut Vec<u32>, count: usize, lanes: u32x16<S>, chosen: u16) -> usize {
    if visits.len() < count + LANES {
        visits.resize(2 * (count + LANES), 0);
    }
    lanes
        .compress(mask32x16::from_bitmask(lanes.simd, chosen.into()))
        .store_slice(&mut visits[count..][..LANES]);
    count + chosen.count_ones() as usize
}

/// The bundle, and the ray in it.
#[inline(always)]
fn ray_of(visit: u32) -> [usize; 2] {
    [visit as usize % (1 << RAY_BITS) / BUNDLE, visit as usize % BUNDLE]
}

/// Where a visit is, so many levels beneath the top.
#[inline(always)]
fn square_of(visit: u32, mut square: GridSquare, levels: u32) -> GridSquare {
    for level in 0..levels {
        square = square.child((visit >> (RAY_BITS + 4 * level)) as usize % LANES);
    }
    square
}
