//! Carries a beam down the ground's tree of bounds, front to back, to its triangles.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;
use nalgebra::Vector3;

use super::beam::Beam;
use super::frusta::{Boxes, Candidate, Frusta};
use super::lanes::{Lanes, Vectors, rotate};
use super::triangles::Triangles;
use super::{LANES, Target};
use crate::ground::grid::BRANCH;
use crate::{Ground, HeightGrid};

/// The column and row of each lane within a block or node.
const EAST: [f32; LANES] = [0., 1., 2., 3., 0., 1., 2., 3., 0., 1., 2., 3., 0., 1., 2., 3.];
const NORTH: [f32; LANES] = [0., 0., 0., 0., 1., 1., 1., 1., 2., 2., 2., 2., 3., 3., 3., 3.];

/// A square of a grid: a block of cells at height 0, a node of the tree above that.
#[derive(Clone, Copy)]
struct Square {
    /// Which of the views made so far.
    view: usize,
    height: usize,
    column: usize,
    row: usize,
}

/// A grid as seen from the beam's apex. Counting from the vertex nearest the apex keeps `f32` precise.
struct View<'a> {
    ground: &'a Ground,
    grid: &'a HeightGrid,
    spacing: f32,
    apex_vertex: [f64; 2],
    /// From the apex to that vertex, at z = 0.
    shift: Vector3<f32>,
}

#[inline(always)]
pub(super) fn cast<S: Simd>(beam: &mut Beam<S>, frusta: &Frusta<S>, ground: &Ground) {
    let mut views = vec![View::new(ground, beam)];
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
            let view = View::new(finer, beam);
            stack.push((candidate, view.root(views.len())));
            views.push(view);
        } else {
            view.meet_block(beam, packets, square);
        }
    }
}

impl<'a> View<'a> {
    #[inline(always)]
    fn new<S: Simd>(ground: &'a Ground, beam: &Beam<S>) -> Self {
        let grid = ground.base();
        let from_corner = beam.apex.xy() - grid.position(0, 0);
        let apex_vertex = (from_corner / grid.spacing()).map(f64::round);
        let shift = (apex_vertex * grid.spacing() - from_corner).push(-beam.apex.z).cast();
        Self { ground, grid, spacing: grid.spacing() as f32, apex_vertex: apex_vertex.into(), shift }
    }

    #[inline(always)]
    fn root(&self, view: usize) -> Square {
        Square { view, height: self.grid.levels.len(), column: 0, row: 0 }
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
        beam: &Beam<S>,
        frusta: &Frusta<S>,
        parent: Square,
        stack: &mut Vec<(Candidate, Square)>,
    ) {
        let bounds = self.grid.levels[parent.height - 1].node(parent.column, parent.row);
        let (low, high) =
            (f32x16::from_slice(beam.simd, &bounds.low), f32x16::from_slice(beam.simd, &bounds.high));
        let cells = BRANCH.pow(parent.height as u32);
        let (column, row) = (parent.column * BRANCH, parent.row * BRANCH);
        let [west, south] = self.lattice(beam.simd, [column * cells, row * cells], cells as f32);
        let half_width = f32x16::splat(beam.simd, cells as f32 * self.spacing / 2.0);
        let boxes = Boxes {
            centre: [west + half_width, south + half_width, (low + high) * 0.5 + self.shift.z],
            half_size: [half_width, half_width, (high - low) * 0.5],
        };
        let child = |lane| Square {
            view: parent.view,
            height: parent.height - 1,
            column: column + lane % BRANCH,
            row: row + lane / BRANCH,
        };
        frusta.push_candidates(beam, &boxes, low.simd_le(high), stack, child);
    }

    #[inline(always)]
    fn meet_block<S: Simd>(&self, beam: &mut Beam<S>, packets: Lanes, block: Square) {
        let (column, row) = (block.column * BRANCH, block.row * BRANCH);
        let south_east = self.vertices(beam, [column + 1, row]);
        let north_west = self.vertices(beam, [column, row + 1]);
        for (tip, [first, second]) in [(0, [south_east, north_west]), (1, [north_west, south_east])] {
            let corners = [self.vertices(beam, [column + tip, row + tip]), first, second];
            beam.meet_triangles(packets, &Triangles { corners, target: Target::GROUND, first_face: 0 });
        }
    }

    /// Four by four vertices from `[column, row]`, in the beam's axes.
    #[inline(always)]
    fn vertices<S: Simd>(&self, beam: &Beam<S>, [column, row]: [usize; 2]) -> Vectors<S> {
        let [columns, rows] = self.grid.size();
        let mut heights = [0.0; LANES];
        for (north, line) in heights.chunks_exact_mut(BRANCH).enumerate() {
            if column + BRANCH <= columns && row + north < rows {
                line.copy_from_slice(&self.grid.heights()[(row + north) * columns + column..][..BRANCH]);
            } else {
                line.iter_mut()
                    .zip(column..)
                    .for_each(|(height, column)| *height = self.grid.vertex(column, row + north));
            }
        }
        let [x, y] = self.lattice(beam.simd, [column, row], 1.0);
        rotate(&beam.beam_from_world, [x, y, f32x16::from_slice(beam.simd, &heights) + self.shift.z])
    }
}
