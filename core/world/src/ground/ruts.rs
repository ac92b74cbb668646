//! Ruts: dents in the ground, on finer grids that exist only where something has driven.
//!
//! The ground as it was before them is kept, so a rut's depth is the difference between the two.

use std::collections::BTreeSet;

use nalgebra::{Point2, Vector2};

use super::{Ground, MapRectangle};

#[derive(Clone, Debug)]
pub(super) struct Ruts {
    pub unrutted: Ground,
    /// The row and column of each square of [`Ground::RUT_TILE`] that has been pressed.
    tiles: BTreeSet<[i32; 2]>,
}

impl Ground {
    /// The vertices of a rut are no further apart than this, in metres.
    pub const RUT_SPACING: f64 = 0.05;
    /// The side, in metres, of the squares that [`Self::rutted_areas`] gives.
    pub const RUT_TILE: f64 = 64.0 * Self::RUT_SPACING;

    /// The ground as it would be had nothing sunk into it.
    #[inline]
    pub fn unrutted(&self) -> &Self {
        self.ruts.as_ref().map_or(self, |ruts| &ruts.unrutted)
    }

    /// Whether anything has been pressed into it.
    #[inline]
    pub fn has_ruts(&self) -> bool {
        self.ruts.is_some()
    }

    /// How far the ground at a point has been pressed down.
    #[inline]
    pub fn rut_depth(&self, point: Point2<f64>) -> f64 {
        let Some(ruts) = &self.ruts else { return 0.0 };
        let heights = ruts.unrutted.at(point).zip(self.at(point));
        heights.map_or(0.0, |(before, now)| (before.height - now.height).max(0.0))
    }

    /// Deepens the ruts within an area to `depth` at each point, wherever they are shallower than that.
    pub fn press(&mut self, area: MapRectangle, depth: impl Fn(Point2<f64>) -> f64) {
        let Some(area) = area.intersection(self.base.area()) else { return };
        let mut ruts = self
            .ruts
            .take()
            .unwrap_or_else(|| Box::new(Ruts { unrutted: self.clone(), tiles: BTreeSet::new() }));
        let reached = area.grown(Self::RUT_SPACING);
        let [first, last] =
            [reached.min, reached.max].map(|corner| corner.map(|at| (at / Self::RUT_TILE).floor() as i32));
        ruts.tiles
            .extend((first.y..=last.y).flat_map(|row| (first.x..=last.x).map(move |column| [row, column])));
        self.refine(area, Self::RUT_SPACING);
        self.reshape_finest(area, &|point, height| match depth(point) {
            depth if depth > 0.0 && !height.is_nan() => {
                ruts.unrutted.at(point).map_or(height, |before| height.min(before.height - depth))
            }
            _ => height,
        });
        self.ruts = Some(ruts);
    }

    /// Squares, each with its corners at whole multiples of its side, that together hold every rut.
    pub fn rutted_areas(&self) -> impl Iterator<Item = MapRectangle> {
        self.ruts.iter().flat_map(|ruts| &ruts.tiles).map(|&[row, column]| {
            let min = Point2::new(column, row).cast::<f64>() * Self::RUT_TILE;
            MapRectangle { min, max: min + Vector2::repeat(Self::RUT_TILE) }
        })
    }

    /// As [`Self::reshape`], but spares the grids that finer ones hide: the site's own stays shared with its clones.
    fn reshape_finest(&mut self, area: MapRectangle, height: &dyn Fn(Point2<f64>, f64) -> f64) {
        let mut is_exposed = false;
        for block in self.base.blocks_under(area) {
            let Some(index) = self.finer_index(block) else {
                is_exposed = true;
                continue;
            };
            self.finer[index].reshape_finest(area, height);
            let [low, high] = self.finer[index].base.bounds();
            self.base.widen_block(block, low, high);
        }
        if is_exposed {
            self.base.reshape(area, height);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::HeightGrid;
    use crate::random::SmoothNoise;

    #[test]
    fn a_rut_is_unbroken_on_the_very_edges_of_blocks() {
        let site = MapRectangle::centred(Point2::origin(), Vector2::repeat(200.0));
        let mut ground = Ground::new(HeightGrid::from_fn(site, 1.0, |_| 0.0));
        ground.press(MapRectangle::centred(Point2::origin(), Vector2::new(61.0, 1.0)), |_| 0.125);
        for vertex in -600..600 {
            let depth = ground.rut_depth(Point2::new(f64::from(vertex) * Ground::RUT_SPACING, 0.0));
            assert!((depth - 0.125).abs() < 1e-9, "{depth} at vertex {vertex}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 40, rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn a_rut_only_deepens_and_moves_with_the_ground(spacing in 0.3..30.0, x in -19.0..19.0, y in -19.0..19.0) {
            let site = MapRectangle::centred(Point2::origin(), Vector2::repeat(40.0));
            let mut ground = Ground::new(HeightGrid::from_fn(site, spacing, |point| SmoothNoise(1).at(point.x / 5.0, point.y / 5.0)));
            let (centre, before) = (Point2::new(x, y), ground.clone());
            let print = MapRectangle::centred(centre, Vector2::repeat(0.3));
            let is_near = |a: f64, b: f64| (a - b).abs() < 1e-5;
            for (pressed, depth) in [(0.04, 0.04), (0.02, 0.04), (0.07, 0.07)] {
                ground.press(print, |_| pressed);
                prop_assert!(is_near(ground.rut_depth(centre), depth));
                prop_assert!(is_near(ground.at(centre).unwrap().height, before.at(centre).unwrap().height - depth));
                prop_assert!(print.grown(0.06).outline(5).all(|point| is_near(ground.rut_depth(point), 0.0)));
            }
            prop_assert_eq!(ground.unrutted().at(centre), before.at(centre));
            prop_assert!(print.outline(5).all(|point| ground.rutted_areas().any(|tile| tile.contains(point))));

            ground.reshape(site.grown(50.0), &|_, height| height + 1.0);
            prop_assert!(is_near(ground.rut_depth(centre), 0.07));
        }
    }
}
