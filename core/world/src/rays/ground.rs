//! Carries a beam down the ground's tree of bounds, front to back, to its triangles.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, u32x16};
use nalgebra::Vector3;

use super::Target;
use super::frusta::{BoxBatch, CandidateBox, Frusta};
use super::lanes::{SetBitIndices, rotate};
use super::traversal::BundleTraversal;
use super::triangles::SimdTriangles;
use crate::ground::grid::BRANCH;
use crate::{Ground, HeightGrid, LANES};

/// The column and row of each lane within a block or node.
const EAST: [f32; LANES] = [0., 1., 2., 3., 0., 1., 2., 3., 0., 1., 2., 3., 0., 1., 2., 3.];
const NORTH: [f32; LANES] = [0., 0., 0., 0., 1., 1., 1., 1., 2., 2., 2., 2., 3., 3., 3., 3.];

/// A square of a grid: a block of cells at height 0, a node of the tree above that.
#[derive(Clone, Copy, Default)]
struct GridSquare {
    /// Which of the views made so far.
    view: usize,
    height: usize,
    column: usize,
    row: usize,
}

/// A grid as seen from the beam's apex. Counting from the vertex nearest the apex keeps `f32` precise.
struct GridFromRayOrigin<'a> {
    ground: &'a Ground,
    grid: &'a HeightGrid,
    spacing: f32,
    per_metre: f32,
    apex_vertex: [f64; 2],
    /// From the apex to that vertex, at z = 0.
    shift: Vector3<f32>,
}

#[inline(always)]
pub(super) fn cast<S: Simd>(beam: &mut BundleTraversal<S>, frusta: &Frusta<S>, ground: &Ground) {
    let mut views = vec![GridFromRayOrigin::new(ground, beam)];
    let mut stack = Vec::with_capacity(64);
    views[0].push_children(beam, frusta, views[0].root(0), &mut stack);
    while let Some((candidate, square)) = stack.pop() {
        let packets = frusta.packets_meeting(beam, &candidate);
        if packets.is_empty() {
            continue;
        }
        let view = &views[square.view];
        if square.height > 0 {
            view.push_children(beam, frusta, square, &mut stack);
        } else if let Some(finer) = view.ground.finer([square.column, square.row]) {
            let view = GridFromRayOrigin::new(finer, beam);
            stack.push((candidate, view.root(views.len())));
            views.push(view);
        } else {
            view.meet_block(beam, packets, square);
        }
    }
}

impl<'a> GridFromRayOrigin<'a> {
    #[inline(always)]
    fn new<S: Simd>(ground: &'a Ground, beam: &BundleTraversal<S>) -> Self {
        let grid = ground.base();
        let from_corner = beam.apex.xy() - grid.position(0, 0);
        let apex_vertex = (from_corner / grid.spacing()).map(f64::round);
        let shift = (apex_vertex * grid.spacing() - from_corner).push(-beam.apex.z).cast();
        let spacing = grid.spacing() as f32;
        Self { ground, grid, spacing, per_metre: 1.0 / spacing, apex_vertex: apex_vertex.into(), shift }
    }

    #[inline(always)]
    fn root(&self, view: usize) -> GridSquare {
        GridSquare { view, height: self.grid.levels.len(), column: 0, row: 0 }
    }

    /// The x and y, from the apex, of sixteen vertices `stride` apart, the first at `[column, row]`.
    #[inline(always)]
    fn lattice<S: Simd>(&self, simd: S, [column, row]: [usize; 2], stride: f32) -> [f32x16<S>; 2] {
        let columns = f32x16::from_slice(simd, &EAST) * stride + (column as f64 - self.apex_vertex[0]) as f32;
        let rows = f32x16::from_slice(simd, &NORTH) * stride + (row as f64 - self.apex_vertex[1]) as f32;
        [columns * self.spacing + self.shift.x, rows * self.spacing + self.shift.y]
    }

    #[inline(always)]
    fn push_children<S: Simd>(
        &self,
        beam: &BundleTraversal<S>,
        frusta: &Frusta<S>,
        parent: GridSquare,
        stack: &mut Vec<(CandidateBox, GridSquare)>,
    ) {
        let bounds = self.grid.levels[parent.height - 1].node(parent.column, parent.row);
        let (low, high) =
            (f32x16::from_slice(beam.simd, &bounds.low), f32x16::from_slice(beam.simd, &bounds.high));
        let cells = BRANCH.pow(parent.height as u32);
        let (column, row) = (parent.column * BRANCH, parent.row * BRANCH);
        let [west, south] = self.lattice(beam.simd, [column * cells, row * cells], cells as f32);
        let half_width = f32x16::splat(beam.simd, cells as f32 * self.spacing / 2.0);
        let boxes = BoxBatch {
            centre: [west + half_width, south + half_width, (low + high) * 0.5 + self.shift.z],
            half_size: [half_width, half_width, (high - low) * 0.5],
        };
        let child = |lane| GridSquare {
            view: parent.view,
            height: parent.height - 1,
            column: column + lane % BRANCH,
            row: row + lane / BRANCH,
        };
        frusta.push_candidates(beam, &boxes, low.simd_le(high), stack, child);
    }

    #[inline(always)]
    fn meet_block<S: Simd>(&self, beam: &mut BundleTraversal<S>, packets: SetBitIndices, block: GridSquare) {
        let (simd, column, row) = (beam.simd, block.column * BRANCH, block.row * BRANCH);
        let heights = self.heights([column, row]);
        let [west, south] = self.lattice(simd, [column, row], 1.0);
        let [east, north] = self.lattice(simd, [column + 1, row + 1], 1.0);
        let (south_east, north_west) = (corners(simd, &heights, [1, 0]), corners(simd, &heights, [0, 1]));
        let diagonal = [
            rotate(&beam.beam_from_world, [east, south, south_east + self.shift.z]),
            rotate(&beam.beam_from_world, [west, north, north_west + self.shift.z]),
        ];
        for (tip, [x, y]) in [(0, [west, south]), (1, [east, north])] {
            let z = corners(simd, &heights, [tip, tip]);
            let rise =
                if tip == 0 { [south_east - z, north_west - z] } else { [z - north_west, z - south_east] };
            let corners =
                [rotate(&beam.beam_from_world, [x, y, z + self.shift.z]), diagonal[tip], diagonal[1 - tip]];
            let faces = Slope::pack([rise[0] * self.per_metre, rise[1] * self.per_metre]);
            beam.meet_triangles(packets, &SimdTriangles { corners, target: Target::GROUND, faces });
        }
    }

    /// Those of the vertices of the block at `[column, row]`.
    #[inline(always)]
    fn heights(&self, [column, row]: [usize; 2]) -> BlockHeights {
        let [columns, rows] = self.grid.size();
        let is_whole = column + BRANCH < columns && row + BRANCH < rows;
        let mut heights = [[0.0; BRANCH + 1]; BRANCH + 1];
        for (north, line) in heights.iter_mut().enumerate() {
            if is_whole {
                line.copy_from_slice(&self.grid.heights()[(row + north) * columns + column..][..=BRANCH]);
            } else {
                for (east, height) in line.iter_mut().enumerate() {
                    *height = self.grid.vertex(column + east, row + north);
                }
            }
        }
        heights
    }
}

type BlockHeights = [[f32; BRANCH + 1]; BRANCH + 1];

/// The height of the same corner of each of a block's cells.
#[inline(always)]
fn corners<S: Simd>(simd: S, heights: &BlockHeights, [east, north]: [usize; 2]) -> f32x16<S> {
    let mut lanes = [0.0; LANES];
    for (row, line) in lanes.chunks_exact_mut(BRANCH).enumerate() {
        line.copy_from_slice(&heights[row + north][east..][..BRANCH]);
    }
    f32x16::from_slice(simd, &lanes)
}

/// The rise per metre east and north of a triangle of the ground, to within 1 %: the upper halves of two `f32`.
#[derive(Clone, Copy, Debug)]
pub struct Slope(pub(super) u32);

impl Slope {
    #[inline(always)]
    fn pack<S: Simd>([east, north]: [f32x16<S>; 2]) -> u32x16<S> {
        (east.bitcast::<u32x16<S>>() & 0xffff_0000) | (north.bitcast::<u32x16<S>>() >> 16)
    }

    #[inline(always)]
    pub(super) fn normals<S: Simd>(packed: u32x16<S>) -> [f32x16<S>; 2] {
        [-(packed & 0xffff_0000).bitcast::<f32x16<S>>(), -(packed << 16).bitcast::<f32x16<S>>()]
    }

    /// Out of the ground, with a z of 1.
    #[inline(always)]
    pub fn normal(self) -> Vector3<f32> {
        Vector3::new(-f32::from_bits(self.0 & 0xffff_0000), -f32::from_bits(self.0 << 16), 1.0)
    }
}
