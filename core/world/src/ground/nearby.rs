//! What a vehicle asks about the ground round it.

use nalgebra::Point3;

use super::{Ground, MapRectangle};

impl Ground {
    /// The spacing of the finest grid that an area touches.
    #[inline]
    pub fn finest_spacing(&self, area: MapRectangle) -> f64 {
        if self.finer.is_empty() {
            return self.base.spacing();
        }
        let finer = self.base.blocks_under(area).filter_map(|block| self.finer(block));
        finer.map(|finer| finer.finest_spacing(area)).fold(self.base.spacing(), f64::min)
    }

    /// Visits the corners of the cells under an area, perhaps twice, unless they are sure to be below a floor.
    ///
    /// `floor` gives that floor's lowest z within a part of the area.
    pub fn visit_peaks(
        &self,
        area: MapRectangle,
        floor: &impl Fn(MapRectangle) -> f64,
        visit: &mut impl FnMut(Point3<f64>),
    ) {
        for block in self.base.blocks_under(area) {
            let Some(part) = self.base.block_area(block).intersection(area) else { continue };
            if f64::from(self.base.block_top(block)) < floor(part) {
                continue;
            }
            match self.finer(block) {
                Some(finer) => finer.visit_peaks(part, floor, visit),
                None => self.base.vertices_round(part).for_each(&mut *visit),
            }
        }
    }
}
