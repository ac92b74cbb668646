//! Heights on a square lattice, with the tree of bounds that rays descend.

use std::ops::Range;
use std::sync::Arc;

use nalgebra::{Point2, Point3, Vector2};

use super::{GroundPoint, MapRectangle};

/// A block is this many cells wide, and a node of the tree this many blocks or nodes.
pub(crate) const BRANCH: usize = 4;

/// A surface through heights on a square lattice. A height of NaN leaves a hole.
///
/// Each cell is two flat triangles that meet on the diagonal from its south-east corner to its north-west.
#[derive(Clone, Debug)]
pub struct HeightGrid {
    corner: Point2<f64>,
    spacing: f64,
    columns: usize,
    rows: usize,
    /// Row by row from the south. Clones share them until one is reshaped.
    heights: Arc<Vec<f32>>,
    /// From the nodes whose children are blocks, up to a single root.
    pub(crate) levels: Vec<HeightQuadtreeLevel>,
}

#[derive(Clone, Debug)]
pub(crate) struct HeightQuadtreeLevel {
    columns: usize,
    nodes: Vec<ChildBounds>,
}

/// The lowest and highest ground in each of a node's children, row by row.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(crate) struct ChildBounds {
    pub low: [f32; BRANCH * BRANCH],
    pub high: [f32; BRANCH * BRANCH],
    /// No slope has a greater square. It is infinite where the ground has been reshaped.
    pub steepest: [f32; BRANCH * BRANCH],
}

impl HeightQuadtreeLevel {
    #[inline]
    pub fn node(&self, column: usize, row: usize) -> &ChildBounds {
        &self.nodes[row * self.columns + column]
    }
}

impl HeightGrid {
    /// `heights` runs row by row from the vertex at `corner`, the south-west, with `columns` to a row.
    ///
    /// # Panics
    /// Unless there are at least two whole rows of at least two heights.
    pub fn new(corner: Point2<f64>, spacing: f64, columns: usize, heights: Vec<f32>) -> Self {
        assert!(columns >= 2 && heights.len() >= 2 * columns && heights.len().is_multiple_of(columns));
        let rows = heights.len() / columns;
        let mut grid = Self { corner, spacing, columns, rows, heights: heights.into(), levels: Vec::new() };
        grid.build_tree();
        grid
    }

    /// Samples a function of the position over at least `area`.
    pub fn from_fn(area: MapRectangle, spacing: f64, height: impl Fn(Point2<f64>) -> f64) -> Self {
        let [columns, rows] = Self::vertex_counts(area, spacing);
        let vertex =
            |index: usize| area.min + Vector2::new(index % columns, index / columns).cast() * spacing;
        Self::new(
            area.min,
            spacing,
            columns,
            (0..columns * rows).map(|index| height(vertex(index)) as f32).collect(),
        )
    }

    /// The columns and rows of vertices that it takes to cover `area`.
    pub fn vertex_counts(area: MapRectangle, spacing: f64) -> [usize; 2] {
        area.size().map(|size| ((size / spacing - 1e-6).ceil() as usize).max(1).saturating_add(1)).into()
    }

    /// The distance between neighbouring vertices.
    pub fn spacing(&self) -> f64 {
        self.spacing
    }

    /// The columns and rows of vertices.
    pub fn size(&self) -> [usize; 2] {
        [self.columns, self.rows]
    }

    /// What the lattice spans, holes and all.
    pub fn area(&self) -> MapRectangle {
        MapRectangle { min: self.corner, max: self.position(self.columns - 1, self.rows - 1) }
    }

    /// Where a vertex is.
    #[inline]
    pub fn position(&self, column: usize, row: usize) -> Point2<f64> {
        self.corner + Vector2::new(column as f64, row as f64) * self.spacing
    }

    /// All heights, row by row from the south.
    pub fn heights(&self) -> &[f32] {
        &self.heights
    }

    /// The height of a vertex; NaN beyond the edge.
    #[inline]
    pub fn vertex(&self, column: usize, row: usize) -> f32 {
        if column < self.columns && row < self.rows {
            self.heights[row * self.columns + column]
        } else {
            f32::NAN
        }
    }

    /// The cell under a point, and how far east and north in it the point is, from 0 to 1.
    #[inline]
    pub(crate) fn locate(&self, point: Point2<f64>) -> Option<([usize; 2], Vector2<f64>)> {
        let at = (point - self.corner) / self.spacing;
        let is_inside =
            at.x >= 0.0 && at.y >= 0.0 && at.x <= (self.columns - 1) as f64 && at.y <= (self.rows - 1) as f64;
        is_inside.then(|| self.cell_of(at))
    }

    /// The same for a point that is known to be on the grid, even if rounding puts it just beyond the edge.
    #[inline]
    pub(crate) fn locate_on_grid(&self, point: Point2<f64>) -> ([usize; 2], Vector2<f64>) {
        self.cell_of((point - self.corner) / self.spacing)
    }

    #[inline]
    fn cell_of(&self, at: Vector2<f64>) -> ([usize; 2], Vector2<f64>) {
        // Converting to and from 32 bits takes a third of the instructions.
        let (column, row) =
            ((at.x as u32).min(self.columns as u32 - 2), (at.y as u32).min(self.rows as u32 - 2));
        ([column as usize, row as usize], at - Vector2::new(f64::from(column), f64::from(row)))
    }

    /// The height and slope at a point; `None` off the grid or in a hole.
    #[inline]
    pub fn at(&self, point: Point2<f64>) -> Option<GroundPoint> {
        self.locate(point).and_then(|(cell, within)| self.in_cell(cell, within))
    }

    #[inline(always)]
    pub(crate) fn in_cell(&self, [column, row]: [usize; 2], within: Vector2<f64>) -> Option<GroundPoint> {
        let vertex =
            |east: usize, north: usize| f64::from(self.heights[(row + north) * self.columns + column + east]);
        let (south_east, north_west) = (vertex(1, 0), vertex(0, 1));
        let rise = if within.x + within.y <= 1.0 {
            Vector2::new(south_east - vertex(0, 0), north_west - vertex(0, 0))
        } else {
            Vector2::new(vertex(1, 1) - north_west, vertex(1, 1) - south_east)
        };
        let height = south_east + rise.x * (within.x - 1.0) + rise.y * within.y;
        (!height.is_nan()).then(|| GroundPoint { height, slope: rise / self.spacing })
    }

    /// The slope at a vertex, from its neighbours; level where one is missing.
    #[inline]
    pub(crate) fn slope_at_vertex(&self, column: usize, row: usize) -> Vector2<f32> {
        let (west, east) = (column.saturating_sub(1), (column + 1).min(self.columns - 1));
        let (south, north) = (row.saturating_sub(1), (row + 1).min(self.rows - 1));
        let slope = Vector2::new(
            (self.vertex(east, row) - self.vertex(west, row)) / (east - west) as f32,
            (self.vertex(column, north) - self.vertex(column, south)) / (north - south) as f32,
        );
        slope.map(|rise| if rise.is_nan() { 0.0 } else { rise / self.spacing as f32 })
    }

    /// The columns and rows of blocks.
    #[inline]
    pub(crate) fn blocks(&self) -> [usize; 2] {
        [self.columns, self.rows].map(|vertices| (vertices - 1).div_ceil(BRANCH))
    }

    /// The column and row of each block that an area touches.
    pub(crate) fn blocks_under(&self, area: MapRectangle) -> impl Iterator<Item = [usize; 2]> + use<> {
        let width = BRANCH as f64 * self.spacing;
        let [columns, rows] = [0, 1].map(|axis| {
            let block = |point: Point2<f64>| (point[axis] - self.corner[axis]) / width;
            (block(area.min) - 1e-6) as usize..((block(area.max) + 1.0) as usize).min(self.blocks()[axis])
        });
        rows.flat_map(move |row| columns.clone().map(move |column| [column, row]))
    }

    /// What a block spans, if it were whole.
    #[inline]
    pub(crate) fn block_area(&self, [column, row]: [usize; 2]) -> MapRectangle {
        let corner = |step: usize| self.position((column + step) * BRANCH, (row + step) * BRANCH);
        MapRectangle { min: corner(0), max: corner(1) }
    }

    /// No height in a block is above this.
    #[inline]
    pub(crate) fn block_top(&self, [column, row]: [usize; 2]) -> f32 {
        self.levels[0].node(column / BRANCH, row / BRANCH).high[row % BRANCH * BRANCH + column % BRANCH]
    }

    /// The corners of the cells that an area touches. In a hole, z is NaN.
    #[inline]
    pub(crate) fn vertices_round(&self, area: MapRectangle) -> impl Iterator<Item = Point3<f64>> {
        let [columns, rows] = [0, 1].map(|axis| {
            let vertex = |point: Point2<f64>| (point[axis] - self.corner[axis]) / self.spacing;
            (vertex(area.min) + 1e-6) as usize
                ..((vertex(area.max) + 2.0 - 1e-6) as usize).min(self.size()[axis])
        });
        rows.flat_map(move |row| {
            let vertex =
                move |column| self.position(column, row).coords.push(self.vertex(column, row).into());
            columns.clone().map(move |column| vertex(column).into())
        })
    }

    /// One block as a grid of its own, of the same shape, with each cell cut into `parts` by `parts`.
    pub(crate) fn refined_block(&self, block: [usize; 2], parts: usize) -> Self {
        let first = block.map(|block| block * BRANCH);
        let cells = [0, 1].map(|axis| BRANCH.min(self.size()[axis] - 1 - first[axis]));
        let [columns, rows] = cells.map(|cells| cells * parts + 1);
        let height = |index: usize| {
            let fine = [index % columns, index / columns];
            let cell = [0, 1].map(|axis| (fine[axis] / parts).min(cells[axis] - 1));
            let within = Vector2::from_fn(|axis, _| (fine[axis] - cell[axis] * parts) as f64 / parts as f64);
            let ground = self.in_cell([first[0] + cell[0], first[1] + cell[1]], within);
            ground.map_or(f32::NAN, |ground| ground.height as f32)
        };
        let heights = (0..columns * rows).map(height).collect();
        Self::new(self.position(first[0], first[1]), self.spacing / parts as f64, columns, heights)
    }

    /// Gives each vertex in an area a new height, from its position and its old height.
    pub(crate) fn reshape(&mut self, area: MapRectangle, height: &dyn Fn(Point2<f64>, f64) -> f64) {
        let [columns, rows]: [Range<usize>; 2] = [0, 1].map(|axis| {
            let vertex = |point: Point2<f64>| (point[axis] - self.corner[axis]) / self.spacing;
            vertex(area.min).ceil() as usize..((vertex(area.max) + 1.0) as usize).min(self.size()[axis])
        });
        let heights = Arc::make_mut(&mut self.heights);
        for row in rows {
            for column in columns.clone() {
                let point = self.corner + Vector2::new(column as f64, row as f64) * self.spacing;
                let vertex = &mut heights[row * self.columns + column];
                *vertex = height(point, f64::from(*vertex)) as f32;
            }
        }
        self.blocks_under(area).for_each(|block| self.fit_block(block));
    }

    /// No height is outside these, lowest first.
    pub fn bounds(&self) -> [f32; 2] {
        let root = &self.levels[self.levels.len() - 1].nodes[0];
        [root.low.into_iter().fold(f32::INFINITY, f32::min), root.high.into_iter().fold(f32::MIN, f32::max)]
    }

    fn build_tree(&mut self) {
        let empty =
            ChildBounds { low: [f32::INFINITY; 16], high: [f32::NEG_INFINITY; 16], steepest: [0.0; 16] };
        let mut nodes = self.blocks();
        while self.levels.is_empty() || nodes != [1, 1] {
            nodes = nodes.map(|children| children.div_ceil(BRANCH));
            self.levels
                .push(HeightQuadtreeLevel { columns: nodes[0], nodes: vec![empty; nodes[0] * nodes[1]] });
        }
        // For each column of a row of blocks: the least height, negated; the greatest; and the greatest steps.
        let (columns, per_square) = (self.columns, self.spacing.powi(-2) as f32);
        let mut most = [(); 4].map(|()| vec![0.0; columns]);
        for row in 0..self.blocks()[1] {
            most.iter_mut().for_each(|most| most.fill(f32::NEG_INFINITY));
            let [depths, heights, to_east, to_north] = &mut most;
            let lines = self.heights[row * BRANCH * columns..].chunks(columns).take(BRANCH + 1);
            for line in lines.clone() {
                raise(depths, line.iter().map(|height| -height));
                raise(heights, line.iter().copied());
                raise(to_east, line.iter().zip(&line[1..]).map(|(west, east)| (east - west).abs()));
            }
            for (south, north) in lines.clone().zip(lines.skip(1)) {
                raise(to_north, south.iter().zip(north).map(|(south, north)| (north - south).abs()));
            }
            for column in 0..self.blocks()[0] {
                let within = column * BRANCH..columns.min(column * BRANCH + BRANCH + 1);
                let [depth, high, east, north] = most
                    .each_ref()
                    .map(|most| most[within.clone()].iter().copied().fold(f32::NEG_INFINITY, greater));
                self.widen([column, row], [-depth, high, (east * east + north * north) * per_square]);
            }
        }
    }

    fn fit_block(&mut self, [column, row]: [usize; 2]) {
        let (mut low, mut high) = (f32::INFINITY, f32::NEG_INFINITY);
        for north in 0..=BRANCH {
            for east in 0..=BRANCH {
                let height = self.vertex(column * BRANCH + east, row * BRANCH + north);
                (low, high) = (low.min(height), high.max(height));
            }
        }
        self.widen_block([column, row], low, high);
    }

    /// Makes the bounds of a block, and of the nodes above it, hold the heights from `low` to `high`.
    pub(crate) fn widen_block(&mut self, block: [usize; 2], low: f32, high: f32) {
        self.widen(block, [low, high, f32::INFINITY]);
    }

    #[inline]
    fn widen(&mut self, [mut column, mut row]: [usize; 2], [low, high, steepness]: [f32; 3]) {
        for level in &mut self.levels {
            let child = row % BRANCH * BRANCH + column % BRANCH;
            (column, row) = (column / BRANCH, row / BRANCH);
            let node = &mut level.nodes[row * level.columns + column];
            if node.low[child] <= low && high <= node.high[child] && steepness <= node.steepest[child] {
                return;
            }
            (node.low[child], node.high[child]) = (node.low[child].min(low), node.high[child].max(high));
            node.steepest[child] = node.steepest[child].max(steepness);
        }
    }
}

/// `known`, if `other` is NaN. Unlike `max`, it is one instruction.
#[inline]
fn greater(known: f32, other: f32) -> f32 {
    if other > known { other } else { known }
}

fn raise(known: &mut [f32], others: impl Iterator<Item = f32>) {
    known.iter_mut().zip(others).for_each(|(known, other)| *known = greater(*known, other));
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    #[test]
    fn a_plane_is_reproduced_up_to_the_edges() {
        let area = MapRectangle { min: Point2::new(-3.0, 10.0), max: Point2::new(4.0, 12.5) };
        let plane = |point: Point2<f64>| 0.25 * point.x - 0.5 * point.y;
        let grid = HeightGrid::from_fn(area, 0.5, plane);
        for point in [area.min, area.max, Point2::new(0.1, 11.1), Point2::new(0.4, 11.4)] {
            let ground = grid.at(point).unwrap();
            assert_abs_diff_eq!(ground.height, plane(point), epsilon = 1e-6);
            assert_abs_diff_eq!(ground.slope, Vector2::new(0.25, -0.5), epsilon = 1e-6);
        }
        assert!(grid.at(Point2::new(4.01, 11.0)).is_none());
        assert!(grid.at(Point2::new(f64::NAN, 11.0)).is_none());
    }

    #[test]
    fn a_missing_height_takes_only_its_own_triangles() {
        let grid = HeightGrid::new(Point2::origin(), 1.0, 2, vec![1.0, 1.0, 1.0, f32::NAN]);
        assert_eq!(grid.at(Point2::new(0.4, 0.4)).unwrap().height, 1.0);
        assert!(grid.at(Point2::new(0.6, 0.6)).is_none());
    }
}
