//! Heights from one raster, or from several that tile a site.

use config::InputError;
use nalgebra::{Point2, Vector2};
use world::{GeoPoint, LocalFrame, MapRectangle};

use super::tile::ElevationTile;
use super::{ElevationFileInfo, HeightSource, HeightSurface, quantisation};
use crate::raster::RasterWindow;

/// Elevation rasters. Where they overlap, the first counts.
pub(super) struct ElevationTiles {
    pub tiles: Vec<ElevationTile>,
    /// The user has seen to stair-stepped heights.
    pub is_smoothed: bool,
    /// Outside a mission, coarse heights are only for a picture.
    pub is_a_look: bool,
}

struct TileWindow {
    window: RasterWindow,
    elevations: Vec<f32>,
    cell_size: f64,
}

impl ElevationTiles {
    pub fn describe(&self, warnings: &mut Vec<InputError>) -> Result<Vec<ElevationFileInfo>, InputError> {
        self.tiles.iter().map(|tile| tile.describe(warnings)).collect()
    }

    /// The longer side of the finest tile's cells near a place.
    pub fn widest_cell(&self, near: GeoPoint) -> f64 {
        self.tiles.iter().map(|tile| tile.raster.cell_size(near).max()).fold(f64::INFINITY, f64::min)
    }
}

impl HeightSource for ElevationTiles {
    fn outline(&self) -> Vec<GeoPoint> {
        self.tiles.iter().flat_map(|tile| tile.raster.outline()).collect()
    }

    fn covers(&self, point: GeoPoint) -> bool {
        self.tiles.iter().any(|tile| tile.raster.covers(point))
    }

    fn cell_size(&self, near: GeoPoint) -> f64 {
        // Towards a pole, a grid in degrees narrows far beyond the detail that it holds.
        let sizes = self.tiles.iter().map(|tile| tile.raster.cell_size(near));
        sizes.map(|size| size.min().max(size.max() / 4.0)).fold(f64::INFINITY, f64::min)
    }

    fn read(
        &self,
        frame: &LocalFrame,
        area: MapRectangle,
        resolution: f64,
        warnings: &mut Vec<InputError>,
    ) -> Result<Box<dyn HeightSurface>, InputError> {
        let (mut windows, mut is_warned, mut has_finer_blocks) = (Vec::new(), self.is_smoothed, false);
        for tile in &self.tiles {
            let Some(mut window) = tile.raster.window_to_average(frame, area, resolution) else { continue };
            let thinned = tile
                .raster
                .window(frame, area, resolution)
                .filter(|it| self.is_a_look && it.stride().min() > 4);
            let elevations = match thinned {
                Some(thinned) => {
                    window = thinned;
                    tile.read_for_picture(&window, warnings)?
                }
                None => tile.read(&window, warnings)?,
            };
            let cell = tile.raster.cell_size(frame.origin);
            let (cell_size, block) = (cell.min(), cell.component_mul(&window.stride().cast()).min());
            has_finer_blocks |= resolution > 1.05 * block;
            let stairs = quantisation::find(&elevations, window.size.x, block);
            if let Some(quantisation::HeightQuantisation { rise, tread }) = stairs.filter(|_| !is_warned) {
                let path = tile.raster.path.display();
                let radius = (2.0 * tread).clamp(3.0, 30.0).max(3.0 * cell_size);
                warnings.push(
                    InputError::new(format!(
                        "the heights of {path} are stair-stepped: level, then {rise:.2} m up at once"
                    ))
                    .help(format!(
                        "if the real ground is not, set `site.smoothing: {radius:.0} m`; 0 keeps the steps"
                    )),
                );
                is_warned = true;
            }
            windows.push(TileWindow { window, elevations, cell_size });
        }
        Ok(if has_finer_blocks {
            Box::new(DownsampledTiles { windows, side: resolution })
        } else {
            Box::new(windows)
        })
    }
}

/// Blocks of cells that are up to twice as fine as the ground's grid. Read at its vertices alone, some would be skipped.
struct DownsampledTiles {
    windows: Vec<TileWindow>,
    /// The spacing of that grid.
    side: f64,
}

impl HeightSurface for DownsampledTiles {
    fn elevation(&self, point: Point2<f64>) -> f64 {
        let quarters = [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]]
            .map(|way| Vector2::from(way) * self.side / 4.0);
        let mean = quarters.iter().map(|offset| self.windows.elevation(point + offset)).sum::<f64>() / 4.0;
        if mean.is_nan() { self.windows.elevation(point) } else { mean }
    }

    fn sharpest_crease(&self) -> f64 {
        self.windows.sharpest_crease()
    }
}

impl HeightSurface for Vec<TileWindow> {
    /// Bilinear between cell centres. Along a seam, each tile brings the cells that it has.
    fn elevation(&self, point: Point2<f64>) -> f64 {
        const WHOLE: f64 = 1.0 - 1e-6;
        // The centre of a cell beside a hole must not be lost to rounding.
        const NEARLY_WHOLE: f64 = 0.99;
        let (mut sum, mut weight, mut is_inside, mut borders_a_hole) = (0.0, 0.0, false, false);
        for tile in self {
            let at = tile.window.locate(point);
            let inner = tile.window.interpolate_inside(&tile.elevations, at);
            if !inner.is_nan() {
                return inner;
            }
            let (mut tile_sum, mut tile_weight) = (0.0, 0.0);
            for (index, share) in tile.window.neighbours(at) {
                match f64::from(tile.elevations[index]) {
                    hole if hole.is_nan() => borders_a_hole = true,
                    elevation => {
                        (tile_sum, tile_weight) = (tile_sum + share * elevation, tile_weight + share)
                    }
                }
            }
            if tile_weight >= WHOLE {
                return tile_sum / tile_weight;
            }
            (sum, weight) = (sum + tile_sum, weight + tile_weight);
            is_inside |= tile.window.index(at).is_some();
        }
        if weight >= NEARLY_WHOLE || is_inside && !borders_a_hole { sum / weight } else { f64::NAN }
    }

    fn sharpest_crease(&self) -> f64 {
        let of_tile = |tile: &TileWindow| {
            let (heights, columns) = (&tile.elevations, tile.window.size.x);
            let bend = |index: usize, step: usize| {
                (heights[index - step] - 2.0 * heights[index] + heights[index + step]).abs()
            };
            let inner = (1..tile.window.size.y.max(1) - 1)
                .flat_map(|row| (1..columns - 1).map(move |column| row * columns + column));
            f64::from(inner.map(|index| bend(index, 1) + bend(index, columns)).fold(0.0, f32::max))
                / tile.cell_size
        };
        self.iter().map(of_tile).fold(0.0, f64::max)
    }
}
