//! The ground: one surface for wheels and rays alike.

mod area;
pub(crate) mod grid;
mod nearby;
mod ruts;

pub use area::MapRectangle;
use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16};
pub use grid::HeightGrid;
use nalgebra::{Point2, Vector2, Vector3};

use self::grid::BRANCH;
use self::ruts::Ruts;

/// The ground at one point of the map.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GroundPoint {
    /// Its z.
    pub height: f64,
    /// Its rise per metre east and north.
    pub slope: Vector2<f64>,
}

impl GroundPoint {
    /// The unit vector out of the ground.
    #[inline]
    pub fn normal(&self) -> Vector3<f64> {
        (-self.slope).push(1.0).normalize()
    }
}

/// The ground of a site. Where it has no height, the site is out of bounds.
///
/// It is a grid, any block of which may give way to a finer ground: so a step or a rut costs only its own area.
#[derive(Clone, Debug)]
pub struct Ground {
    base: HeightGrid,
    finer: Vec<Ground>,
    /// For each block, row by row, its index in `finer` or [`NOT_REFINED`]. Empty until one is refined.
    finer_of_block: Vec<u32>,
    ruts: Option<Box<Ruts>>,
}

const NOT_REFINED: u32 = u32::MAX;

impl Ground {
    /// The ground that is this grid's surface.
    pub fn new(base: HeightGrid) -> Self {
        Self { base, finer: Vec::new(), finer_of_block: Vec::new(), ruts: None }
    }

    /// The grid that spans the site.
    pub fn base(&self) -> &HeightGrid {
        &self.base
    }

    /// The ground at a point; `None` out of bounds.
    #[inline]
    pub fn at(&self, point: Point2<f64>) -> Option<GroundPoint> {
        let (grid, cell, within) = self.locate(point)?;
        grid.in_cell(cell, within)
    }

    /// The height at a point; where that is unknown, the highest of the site. What is above this is above the ground.
    pub fn height_at_most(&self, point: Point2<f64>) -> f64 {
        self.at(point).map_or_else(|| self.base.bounds()[1].into(), |ground| ground.height)
    }

    /// The height at a point; where that is unknown, that of known ground close by. It is for placing and showing things.
    pub fn height_near(&self, point: Point2<f64>) -> f64 {
        const DIRECTIONS: [[f64; 2]; 8] =
            [[1., 0.], [0., 1.], [-1., 0.], [0., -1.], [1., 1.], [-1., 1.], [-1., -1.], [1., -1.]];
        let nearest = || {
            let area = self.base.area();
            let on_site = point.sup(&area.min).inf(&area.max);
            let steps = (0..self.base.size()[0].max(self.base.size()[1])).map(|step| step as f64);
            let mut offsets = steps.flat_map(|step| DIRECTIONS.map(|it| Vector2::from(it) * step));
            offsets.find_map(|offset| self.at(on_site + offset * self.base.spacing()))
        };
        self.at(point).or_else(nearest).map_or_else(|| self.height_at_most(point), |ground| ground.height)
    }

    /// The spacing of the finest grid at a point.
    #[inline]
    pub fn spacing_at(&self, point: Point2<f64>) -> f64 {
        self.locate(point).map_or(&self.base, |(grid, ..)| grid).spacing()
    }

    /// The cell of the finest grid at a point, with slopes that vary smoothly from cell to cell: for shading.
    #[inline]
    pub fn smooth_cell(&self, point: Point2<f64>) -> Option<GroundInterpolationCell> {
        let (grid, [column, row], _) = self.locate(point)?;
        let slopes = [[0, 0], [1, 0], [0, 1], [1, 1]].map(|[x, y]| grid.slope_at_vertex(column + x, row + y));
        Some(GroundInterpolationCell {
            corner: grid.position(column, row),
            per_metre: 1.0 / grid.spacing() as f32,
            slopes,
        })
    }

    /// Makes the vertices under an area no further apart than `spacing`. The shape stays as it is.
    pub fn refine(&mut self, area: MapRectangle, spacing: f64) {
        /// Beyond this it takes two steps, which leaves more of a block coarse.
        const MOST_PARTS: f64 = 16.0;
        self.ruts.iter_mut().for_each(|ruts| ruts.unrutted.refine(area, spacing));
        let ratio = self.base.spacing() / spacing - 1e-6;
        if ratio <= 1.0 {
            return;
        }
        let parts = if ratio <= MOST_PARTS { ratio } else { ratio.sqrt().min(MOST_PARTS) }.ceil() as usize;
        let [columns, rows] = self.base.blocks();
        self.finer_of_block.resize(columns * rows, NOT_REFINED);
        for [column, row] in self.base.blocks_under(area) {
            let index = &mut self.finer_of_block[row * columns + column];
            if *index == NOT_REFINED {
                *index = self.finer.len() as u32;
                self.finer.push(Self::new(self.base.refined_block([column, row], parts)));
            }
            self.finer[*index as usize].refine(area, spacing);
        }
    }

    /// Gives each vertex in an area a new height, from its position and its old height, which is NaN in a hole.
    ///
    /// [`Self::refine`] first wherever the change has more detail than the grid.
    pub fn reshape(&mut self, area: MapRectangle, height: &dyn Fn(Point2<f64>, f64) -> f64) {
        self.ruts.iter_mut().for_each(|ruts| ruts.unrutted.reshape(area, height));
        self.base.reshape(area, height);
        for block in self.base.blocks_under(area) {
            if let Some(index) = self.finer_index(block) {
                self.finer[index].reshape(area, height);
                let [low, high] = self.finer[index].base.bounds();
                self.base.widen_block(block, low, high);
            }
        }
    }

    /// The ground that takes the place of a block of the base grid, if any does.
    #[inline]
    pub(crate) fn finer(&self, block: [usize; 2]) -> Option<&Self> {
        self.finer_index(block).map(|index| &self.finer[index])
    }

    #[inline]
    fn finer_index(&self, [column, row]: [usize; 2]) -> Option<usize> {
        let index = *self.finer_of_block.get(row * self.base.blocks()[0] + column)?;
        (index != NOT_REFINED).then_some(index as usize)
    }

    /// The finest grid at a point, the cell there, and where in the cell the point is.
    #[inline(always)]
    fn locate(&self, point: Point2<f64>) -> Option<(&HeightGrid, [usize; 2], Vector2<f64>)> {
        let (mut ground, (mut cell, mut within)) = (self, self.base.locate(point)?);
        while let Some(finer) = ground.finer(cell.map(|cell| cell / BRANCH)) {
            (ground, (cell, within)) = (finer, finer.base.locate_on_grid(point));
        }
        Some((&ground.base, cell, within))
    }
}

/// One cell of the ground. Neighbouring pixels mostly fall in the same one, and share the look-up.
#[derive(Clone, Copy, Debug)]
pub struct GroundInterpolationCell {
    corner: Point2<f64>,
    per_metre: f32,
    /// At the south-west, south-east, north-west and north-east corners.
    slopes: [Vector2<f32>; 4],
}

impl GroundInterpolationCell {
    /// For sixteen points so far east and north of `origin`: which are in the cell, and the rise per metre east and
    /// north at each.
    #[inline(always)]
    pub fn slopes<S: Simd>(
        &self,
        origin: Point2<f64>,
        [east, north]: [f32x16<S>; 2],
    ) -> (mask32x16<S>, [f32x16<S>; 2]) {
        let from_corner = (origin - self.corner).cast::<f32>();
        let (x, y) = ((east + from_corner.x) * self.per_metre, (north + from_corner.y) * self.per_metre);
        let ([south_west, south_east, north_west, north_east], mut slopes) = (self.slopes, [x; 2]);
        for (axis, slope) in slopes.iter_mut().enumerate() {
            let below = x * (south_east[axis] - south_west[axis]) + south_west[axis];
            let above = x * (north_east[axis] - north_west[axis]) + north_west[axis];
            *slope = below + (above - below) * y;
        }
        ((x - 0.5).abs().max((y - 0.5).abs()).simd_le(0.5001), slopes)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::random::SmoothNoise;

    fn hills(spacing: f64) -> Ground {
        let area = MapRectangle::centred(Point2::origin(), Vector2::new(41.0, 37.0));
        Ground::new(HeightGrid::from_fn(area, spacing, |point| {
            3.0 * SmoothNoise(1).at(point.x / 5.0, point.y / 5.0)
        }))
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 40, rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn a_step_finer_than_the_grid_is_added_to_the_old_shape(
            spacing in 0.3..30.0, x in -20.0..20.0, y in -18.0..18.0,
        ) {
            let (before, mut ground) = (hills(spacing), hills(spacing));
            let step = MapRectangle::centred(Point2::new(x, y), Vector2::repeat(1.0));
            ground.refine(step.grown(0.02), 0.02);
            ground.reshape(step, &|_, height| height + 0.3);
            prop_assert!(ground.spacing_at(step.centre()) <= 0.02 + 1e-6);
            for (inset, rise) in [(0.03, 0.3), (-0.03, 0.0), (-2.0, 0.0)] {
                for point in step.grown(-inset).outline(7) {
                    let change = ground.at(point).zip(before.at(point)).map(|(new, old)| new.height - old.height);
                    prop_assert_eq!(change.is_some(), before.at(point).is_some());
                    prop_assert!(change.is_none_or(|change| (change - rise).abs() < 1e-4), "{change:?} at {point}");
                }
            }
        }
    }
}
