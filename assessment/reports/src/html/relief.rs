//! The picture under the map: the site from above, with hill shading, contours and soft soil.

use nalgebra::{Point2, Vector2, Vector3};
use rayon::prelude::*;
use serde_json::{Value as Json, json};
use world::{MapRectangle, World};

pub(super) struct ReliefMap {
    pub area: MapRectangle,
    pub image: String,
    /// In metres.
    pub contour_interval: f64,
    pub has_soft_soil: bool,
}

impl ReliefMap {
    /// The ground that a map fitted to `bounds` shows. A longer run is worth the time for more pixels.
    pub fn of(world: &World, bounds: MapRectangle, duration: f64) -> Option<Self> {
        /// The map's width over its height.
        const ASPECT: f64 = 1.55;
        const FINEST_PIXEL: f64 = 0.15;
        let width = bounds.size().x.max(bounds.size().y * ASPECT);
        let shown = MapRectangle::centred(bounds.centre(), Vector2::new(width, width / ASPECT) * 1.12);
        let area = shown.intersection(world.ground.base().area())?;
        let pixels = (duration * 10e3).clamp(0.6e6, 2.5e6);
        Some(Self::drawn(world, area, (area.size().product() / pixels).sqrt().max(FINEST_PIXEL), true))
    }

    pub fn to_json(&self) -> Json {
        let MapRectangle { min, max } = self.area;
        json!({ "bounds": [min.x, min.y, max.x, max.y], "image": self.image })
    }

    fn drawn(world: &World, area: MapRectangle, pixel: f64, has_relief: bool) -> Self {
        let pixel = pixel.max(area.size().max() / 8192.0);
        let size = area.size().map(|side| ((side / pixel) as usize).max(1));
        let area = MapRectangle { max: area.min + size.cast() * pixel, ..area };

        let mut picture = sensors::overhead(world, area, size.into());
        let shading = HillShading::new(world, area, pixel);
        let rows = picture.pixels.par_chunks_mut(size.x).enumerate().filter(|_| has_relief);
        let soft_pixels = rows.map(|(row, pixels)| {
            let shade =
                |(column, colour): (usize, &mut [u8; 3])| usize::from(shading.apply([column, row], colour));
            pixels.iter_mut().enumerate().map(shade).sum::<usize>()
        });
        let has_soft_soil = soft_pixels.sum::<usize>() > 0;
        Self { area, image: super::data_url(&picture), contour_interval: shading.interval, has_soft_soil }
    }
}

/// An area from above, for the map's `showGround`. A pixel is in metres.
pub fn backdrop(world: &World, area: MapRectangle, pixel: f64, has_relief: bool) -> Json {
    ReliefMap::drawn(world, area, pixel, has_relief).to_json()
}

struct HillShading<'a> {
    world: &'a World,
    north_west: Point2<f64>,
    pixel: f64,
    interval: f64,
}

impl<'a> HillShading<'a> {
    fn new(world: &'a World, area: MapRectangle, pixel: f64) -> Self {
        const CONTOURS: f64 = 12.0;
        let lattice = (0..400).map(|index| Vector2::new(index % 20, index / 20).cast::<f64>() / 19.0);
        let heights =
            lattice.filter_map(|share| world.ground.at(area.min + area.size().component_mul(&share)));
        let (low, high) =
            heights.fold((f64::MAX, f64::MIN), |(low, high), at| (low.min(at.height), high.max(at.height)));
        let mut intervals = [0.5, 1.0, 2.0, 5.0, 10.0, 20.0, 50.0, 100.0].into_iter();
        let interval = intervals.find(|interval| interval * CONTOURS >= high - low).unwrap_or(200.0);
        Self { world, north_west: Point2::new(area.min.x, area.max.y), pixel, interval }
    }

    /// Says whether the pixel is on soft soil.
    fn apply(&self, [column, row]: [usize; 2], colour: &mut [u8; 3]) -> bool {
        const PAPER: Vector3<f64> = Vector3::new(244.0, 242.0, 232.0);
        const INK: Vector3<f64> = Vector3::new(70.0, 50.0, 25.0);
        /// Slopes that face north-west are lit, as on any map.
        const LIGHT: Vector2<f64> = Vector2::new(1.3, -1.3);
        let point = self.north_west + Vector2::new(column as f64 + 0.5, -0.5 - row as f64) * self.pixel;
        let Some(ground) = self.world.ground.at(point) else { return false };
        let reach = (2.0 * self.pixel).max(self.world.ground.base().spacing());
        let height = |offset| self.world.ground.at(point + offset).map_or(ground.height, |at| at.height);
        let slope = Vector2::from(
            [Vector2::x(), Vector2::y()]
                .map(|axis| (height(axis * reach) - height(-axis * reach)) / (2.0 * reach)),
        );

        // Paled, so that tracks stand out on it.
        let paled = Vector3::from(*colour).cast::<f64>().lerp(&PAPER, 0.36);
        let lit = paled * (1.0 + slope.dot(&LIGHT).clamp(-0.3, 0.22));
        let level = (ground.height + self.world.frame.elevation_m) / self.interval;
        let pixels_off = (level - level.round()).abs() * self.interval / (slope.norm() * self.pixel);
        // Level ground that lies on a contour has no line.
        let contour = if slope.norm() > 1e-3 { 0.3 * (1.0 - pixels_off).max(0.0) } else { 0.0 };
        let is_soft = self.world.cover.soil_at(point).is_some();
        let hatching = if is_soft && (column + row) % 7 == 0 { 0.4 } else { 0.0 };
        *colour = lit.lerp(&INK, contour.max(hatching)).map(|level| level as u8).into();
        is_soft
    }
}
