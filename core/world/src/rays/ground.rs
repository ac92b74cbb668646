//! The ground's tree of bounds and its triangles, as a beam sees them.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x16, mask32x16, u32x16};
use nalgebra::{Point3, Vector3};

use super::Target;
use super::beam::Beam;
use super::lanes::{BoxBatch, SetBitIndices, SimdVectors, rotate};
use super::triangles::SimdTriangles;
use crate::ground::grid::BRANCH;
use crate::{Ground, HeightGrid, LANES};

/// The column and row of each lane within a block or node.
const EAST: [f32; LANES] = [0., 1., 2., 3., 0., 1., 2., 3., 0., 1., 2., 3., 0., 1., 2., 3.];
const NORTH: [f32; LANES] = [0., 0., 0., 0., 1., 1., 1., 1., 2., 2., 2., 2., 3., 3., 3., 3.];

/// A square of a grid: a block of cells at height 0, a node of the tree above that.
#[derive(Clone, Copy)]
pub(super) struct GridSquare {
    pub height: u32,
    column: u32,
    row: u32,
}

impl GridSquare {
    #[inline(always)]
    pub fn child(self, lane: usize) -> Self {
        let (lane, branch) = (lane as u32, BRANCH as u32);
        let (column, row) = (self.column * branch + lane % branch, self.row * branch + lane / branch);
        Self { height: self.height - 1, column, row }
    }
}

/// A grid as seen from the beam's apex. Counting from the vertex nearest the apex keeps `f32` precise.
pub(super) struct GridView<'a> {
    ground: &'a Ground,
    grid: &'a HeightGrid,
    pub spacing: f32,
    per_metre: f32,
    apex_vertex: [i64; 2],
    /// From the apex to that vertex, at z = 0.
    shift: Vector3<f32>,
}

impl<'a> GridView<'a> {
    #[inline(always)]
    pub fn new(ground: &'a Ground, apex: Point3<f64>) -> Self {
        let grid = ground.base();
        let from_corner = apex.xy() - grid.position(0, 0);
        let apex_vertex = (from_corner / grid.spacing()).map(f64::round);
        let shift = (apex_vertex * grid.spacing() - from_corner).push(-apex.z).cast();
        let spacing = grid.spacing() as f32;
        Self {
            ground,
            grid,
            spacing,
            per_metre: 1.0 / spacing,
            apex_vertex: apex_vertex.map(|count| count as i64).into(),
            shift,
        }
    }

    #[inline(always)]
    pub fn root(&self) -> GridSquare {
        GridSquare { height: self.grid.levels.len() as u32, column: 0, row: 0 }
    }

    /// The grid that takes the place of a block, if any does.
    #[inline(always)]
    pub fn finer(&self, block: GridSquare, apex: Point3<f64>) -> Option<Self> {
        Some(Self::new(self.ground.finer([block.column as usize, block.row as usize])?, apex))
    }

    #[inline(always)]
    pub fn is_refined(&self, block: GridSquare) -> bool {
        self.ground.finer([block.column as usize, block.row as usize]).is_some()
    }

    /// The x and y, from the apex, of sixteen vertices `stride` apart, the first at `[column, row]`.
    #[inline(always)]
    fn lattice<S: Simd>(&self, simd: S, [column, row]: [usize; 2], stride: f32) -> [f32x16<S>; 2] {
        let columns = f32x16::from_slice(simd, &EAST) * stride
            + (column as i64).wrapping_sub(self.apex_vertex[0]) as f32;
        let rows =
            f32x16::from_slice(simd, &NORTH) * stride + (row as i64).wrapping_sub(self.apex_vertex[1]) as f32;
        [columns * self.spacing + self.shift.x, rows * self.spacing + self.shift.y]
    }

    #[inline(always)]
    pub fn children<S: Simd>(&self, simd: S, parent: GridSquare) -> BoxBatch<S> {
        let (column, row) = (parent.column as usize, parent.row as usize);
        let bounds = self.grid.levels[parent.height as usize - 1].node(column, row);
        let (low, high) = (f32x16::from_slice(simd, &bounds.low), f32x16::from_slice(simd, &bounds.high));
        let cells = 1 << (BRANCH.ilog2() * parent.height);
        let [west, south] = self.lattice(simd, [column * BRANCH * cells, row * BRANCH * cells], cells as f32);
        let half_width = f32x16::splat(simd, cells as f32 * self.spacing / 2.0);
        BoxBatch {
            centre: [west + half_width, south + half_width, (low + high) * 0.5 + self.shift.z],
            half_size: [half_width, half_width, (high - low) * 0.5],
            present: low.simd_le(high),
        }
    }

    /// A ray from above can go in only where the ground rises faster than it does.
    #[inline(always)]
    pub fn children_steeper_than<S: Simd>(
        &self,
        simd: S,
        parent: GridSquare,
        ray: Vector3<f32>,
    ) -> mask32x16<S> {
        let bounds =
            self.grid.levels[parent.height as usize - 1].node(parent.column as usize, parent.row as usize);
        (f32x16::from_slice(simd, &bounds.steepest) * (ray.x * ray.x + ray.y * ray.y))
            .simd_ge(ray.z * ray.z.abs())
    }

    #[inline(always)]
    pub fn meet_block<S: Simd>(&self, beam: &mut Beam<S>, bundles: SetBitIndices, block: GridSquare) {
        for triangles in &self.triangles(beam, block) {
            beam.meet_triangles(bundles, triangles);
        }
    }

    /// The south-west and the north-east halves of a block's cells.
    #[inline(always)]
    pub fn triangles<S: Simd>(&self, beam: &Beam<S>, block: GridSquare) -> [SimdTriangles<S>; 2] {
        let (simd, column, row) = (beam.simd, block.column as usize * BRANCH, block.row as usize * BRANCH);
        let [south_west, south_east, north_west, north_east] = self.corners(simd, [column, row]);
        let [west, south] = self.lattice(simd, [column, row], 1.0);
        let [east, north] = self.lattice(simd, [column + 1, row + 1], 1.0);
        let (turn, down) = (&beam.beam_from_world, self.shift.z);
        let diagonal =
            [rotate(turn, [east, south, south_east + down]), rotate(turn, [west, north, north_west + down])];
        [
            self.with_slopes(
                [rotate(turn, [west, south, south_west + down]), diagonal[0], diagonal[1]],
                [south_east - south_west, north_west - south_west],
            ),
            self.with_slopes(
                [rotate(turn, [east, north, north_east + down]), diagonal[1], diagonal[0]],
                [north_east - north_west, north_east - south_east],
            ),
        ]
    }

    /// The rise is that over a cell, to the east and to the north.
    #[inline(always)]
    fn with_slopes<S: Simd>(&self, corners: [SimdVectors<S>; 3], rise: [f32x16<S>; 2]) -> SimdTriangles<S> {
        let faces = Slope::pack([rise[0] * self.per_metre, rise[1] * self.per_metre]);
        SimdTriangles { corners, target: Target::GROUND, faces, outward: None }
    }

    /// The heights of the south-west, south-east, north-west and north-east corners of each cell of a block.
    #[inline(always)]
    fn corners<S: Simd>(&self, simd: S, [column, row]: [usize; 2]) -> [f32x16<S>; 4] {
        const SIDE: usize = BRANCH + 1;
        let [columns, rows] = self.grid.size();
        let at_edge: [f32; SIDE * SIDE];
        let (heights, stride) = if column + BRANCH < columns && row + BRANCH < rows {
            (&self.grid.heights()[row * columns + column..], columns)
        } else {
            at_edge =
                std::array::from_fn(|index| self.grid.vertex(column + index % SIDE, row + index / SIDE));
            (&at_edge[..], SIDE)
        };
        let mut lines = [[f32x4::splat(simd, 0.0); SIDE]; 2];
        for north in 0..SIDE {
            let line = &heights[north * stride..][..SIDE];
            (lines[0][north], lines[1][north]) =
                (f32x4::from_slice(simd, &line[..BRANCH]), f32x4::from_slice(simd, &line[1..]));
        }
        let [[a, b, c, d, e], [f, g, h, i, j]] = lines;
        [stacked([a, b, c, d]), stacked([f, g, h, i]), stacked([b, c, d, e]), stacked([g, h, i, j])]
    }
}

#[inline(always)]
fn stacked<S: Simd>([a, b, c, d]: [f32x4<S>; 4]) -> f32x16<S> {
    a.combine(b).combine(c.combine(d))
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
