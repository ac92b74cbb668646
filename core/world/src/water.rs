//! How deep the water is that lies on the ground.

use std::f64::consts::PI;

use nalgebra::{Point2, Vector2};

use crate::objects::ObjectClass;
use crate::{HeightGrid, SEA_WATER_DENSITY, World};

/// In kg/m³.
const FRESH_WATER_DENSITY: f64 = 1000.0;

/// A lake or a river whose surface is known.
#[derive(Clone, Debug)]
pub struct WaterBody {
    /// The z of its surface. It reaches a little under the banks, and has no values further out.
    pub surface: HeightGrid,
    /// Its velocity to the east and the north.
    pub flow: Vector2<f64>,
}

/// The water at one point.
#[derive(Clone, Copy, Debug)]
pub struct Water {
    /// The z of its surface.
    pub level: f64,
    /// From there down to the bed.
    pub depth: f64,
    /// Its velocity to the east and the north.
    pub flow: Vector2<f64>,
    /// In kg/m³.
    pub density: f64,
}

impl World {
    /// The depth of the sea, a pond or a stream at a point. It is zero on dry land and off the site.
    pub fn water_depth_at(&self, point: Point2<f64>) -> f64 {
        self.water_at(point).map_or(0.0, |water| water.depth)
    }

    /// `None` on dry land and off the site.
    pub fn water_at(&self, point: Point2<f64>) -> Option<Water> {
        let is_inland = self.cover.surface_at(point).class == ObjectClass::Water;
        if !is_inland && self.environment.sea_level.is_none() {
            return None;
        }
        let bed = self.ground.unrutted().at(point)?.height;
        let water = |level: f64, flow, density| Water { level, depth: level - bed, flow, density };
        let sea = self
            .environment
            .sea_level
            .map(|level| water(level, self.environment.current.mean, SEA_WATER_DENSITY));
        let inland = is_inland.then(|| {
            let stated =
                self.waters.iter().rev().find_map(|body| Some((body.surface.at(point)?.height, body.flow)));
            let (level, flow) = stated.unwrap_or_else(|| (self.level_of_banks(point, bed), Vector2::zeros()));
            water(level, flow, FRESH_WATER_DENSITY)
        });
        inland
            .into_iter()
            .chain(sea)
            .max_by(|a, b| a.depth.total_cmp(&b.depth))
            .filter(|water| water.depth > 0.0)
    }

    /// On any line across it, water reaches up to the lower of the two banks at least. So a pond is level, and a
    /// stream follows its valley.
    fn level_of_banks(&self, point: Point2<f64>, bed: f64) -> f64 {
        const LINES: u32 = 8;
        let levels = (0..LINES).map(|line| {
            let (sin, cos) = libm::sincos(PI * f64::from(line) / f64::from(LINES));
            let [ahead, behind] =
                [1.0, -1.0].map(|way| self.bank_height(point, bed, Vector2::new(cos, sin) * way));
            ahead.min(behind)
        });
        levels.fold(bed, f64::max)
    }

    /// The height of the ground, if water covers it.
    fn inland_bed_at(&self, point: Point2<f64>) -> Option<f64> {
        let is_wet = self.cover.surface_at(point).class == ObjectClass::Water;
        is_wet.then(|| self.ground.unrutted().at(point)).flatten().map(|bed| bed.height)
    }

    /// The height of the ground where the water ends, in a unit direction from a point whose bed is at `height`.
    fn bank_height(&self, from: Point2<f64>, mut height: f64, direction: Vector2<f64>) -> f64 {
        /// Steps lengthen with the distance, so that a lake costs little more than a puddle.
        const GROWTH: f64 = 1.25;
        const BISECTIONS: usize = 8;
        let (mut wet, mut dry) = (0.0, self.cover.surface_map.spacing());
        while let Some(bed) = self.inland_bed_at(from + direction * dry) {
            (height, wet, dry) = (bed, dry, dry * GROWTH);
        }
        for _ in 0..BISECTIONS {
            let middle = f64::midpoint(wet, dry);
            match self.inland_bed_at(from + direction * middle) {
                Some(bed) => (height, wet) = (bed, middle),
                None => dry = middle,
            }
        }
        height
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;
    use crate::cover::Surface;
    use crate::{GeoPoint, Ground, HeightGrid, LocalFrame, MapRectangle};

    fn flooded(height: impl Fn(Point2<f64>) -> f64, is_wet: impl Fn(Point2<f64>) -> bool) -> World {
        let grid =
            HeightGrid::from_fn(MapRectangle::centred(Point2::origin(), Vector2::repeat(60.0)), 0.5, height);
        let mut world = World::new(LocalFrame::about(GeoPoint::default()), Ground::new(grid));
        world.cover.surfaces.push(Surface { class: ObjectClass::Water, ..Surface::firm_ground() });
        world.cover.surface_map.paint(|point| is_wet(point).then_some(1));
        world
    }

    #[test]
    fn a_pond_is_level_with_its_banks() {
        let bowl = |point: Point2<f64>| (point.coords.norm() / 10.0 - 2.0).min(0.0);
        let world = flooded(bowl, |point| point.coords.norm() < 22.0);
        for (x, depth) in [(0.0, 2.0), (15.0, 0.5), (21.0, 0.0), (25.0, 0.0), (99.0, 0.0)] {
            assert_abs_diff_eq!(world.water_depth_at(Point2::new(x, 0.0)), depth, epsilon = 0.01);
        }
    }

    #[test]
    fn a_stream_that_runs_downhill_and_off_the_site_is_as_deep_as_its_channel() {
        for depth in [0.0, 0.8] {
            let valley = |point: Point2<f64>| 0.05 * point.x + depth * (point.y.abs() / 3.0).min(1.0);
            let world = flooded(valley, |point| point.y.abs() < 4.0);
            assert_abs_diff_eq!(world.water_depth_at(Point2::new(7.0, 0.0)), depth, epsilon = 0.01);
        }
    }
}
