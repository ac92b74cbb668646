//! Heights from one raster, or from several that tile a site.

use input::Fault;
use nalgebra::Point2;
use world::{Area, GeoPoint, LocalFrame};

use super::{Source, Surface};
use crate::length_unit::unit_named;
use crate::raster::{Raster, Window};

/// Elevation rasters. Where they overlap, the first counts.
pub(crate) struct Tiles(Vec<Tile>);

struct Tile {
    raster: Raster,
    /// From a stored value to metres.
    scale: f64,
    offset: f64,
}

struct TileWindow {
    window: Window,
    elevations: Vec<f32>,
    cell_size: f64,
}

impl Tiles {
    /// `vertical_unit`, in metres, overrides what the files say.
    pub fn new(
        rasters: Vec<Raster>,
        vertical_unit: Option<f64>,
        warnings: &mut Vec<Fault>,
    ) -> Result<Self, Fault> {
        let tile = |raster: Raster| {
            if raster.band_count() >= 3 {
                let message = format!(
                    "{} has {} bands: it looks like a picture",
                    raster.path.display(),
                    raster.band_count()
                );
                return Err(Fault::new(message)
                    .help("give a raster of heights, or pick one band with `gdal_translate -b`"));
            }
            let band = raster.band(1)?;
            let stated = vertical_unit.or(raster.crs.vertical_unit()).or(unit_named(&band.unit()));
            let is_in_doubt =
                !band.unit().is_empty() || raster.crs.horizontal_unit().is_some_and(|unit| unit != 1.0);
            if stated.is_none() && is_in_doubt {
                let message = format!(
                    "{} does not say its vertical unit; heights are taken as metres",
                    raster.path.display()
                );
                warnings.push(Fault::new(message).help(
                    "its grid is not metric, so they may be feet: set `site.vertical_unit` or --vertical-unit to m, ft or us-ft",
                ));
            }
            let unit = stated.unwrap_or(1.0);
            let (scale, offset) = (band.scale().unwrap_or(1.0) * unit, band.offset().unwrap_or(0.0) * unit);
            Ok(Tile { raster, scale, offset })
        };
        rasters.into_iter().map(tile).collect::<Result<_, _>>().map(Self)
    }
}

impl Source for Tiles {
    fn outline(&self) -> Vec<GeoPoint> {
        self.0.iter().flat_map(|tile| tile.raster.outline()).collect()
    }

    fn covers(&self, point: GeoPoint) -> bool {
        self.0.iter().any(|tile| tile.raster.covers(point))
    }

    fn cell_size(&self, near: GeoPoint) -> f64 {
        // Towards a pole, a grid in degrees narrows far beyond the detail that it holds.
        let sizes = self.0.iter().map(|tile| tile.raster.cell_size(near));
        sizes.map(|size| size.min().max(size.max() / 4.0)).fold(f64::INFINITY, f64::min)
    }

    fn read(
        &self,
        frame: &LocalFrame,
        area: Area,
        resolution: f64,
        warnings: &mut Vec<Fault>,
    ) -> Result<Box<dyn Surface>, Fault> {
        let mut windows = Vec::new();
        for Tile { raster, scale, offset } in &self.0 {
            let Some(window) = raster.window(frame, area, resolution) else { continue };
            let mut elevations = raster.read(1, &window)?;
            if let Some((marker, count)) = drop_undeclared_nodata(&mut elevations, *scale, *offset) {
                let message = format!(
                    "{count} cells of {} hold {marker:?}; taken as having no data",
                    raster.path.display()
                );
                warnings.push(
                    Fault::new(message).help("declare the file's nodata value: `gdal_edit.py -a_nodata`"),
                );
            }
            elevations.iter_mut().for_each(|value| *value = (f64::from(*value) * scale + offset) as f32);
            windows.push(TileWindow { window, elevations, cell_size: raster.cell_size(frame.origin).min() });
        }
        Ok(Box::new(windows))
    }
}

/// Turns to NaN the values that stand for "no data" in a file that does not say so. Gives one, and the count.
fn drop_undeclared_nodata(values: &mut [f32], scale: f64, offset: f64) -> Option<(f32, usize)> {
    /// From the deepest trench to the highest peak, in metres.
    const ON_EARTH: std::ops::RangeInclusive<f64> = -11_100.0..=8_900.0;
    const USUAL_MARKERS: [f32; 9] =
        [0.0, -999.0, -8888.0, -9999.0, 9999.0, -32767.0, -32768.0, 32767.0, 65535.0];
    /// A marker is a real height if other heights come within this many metres of it.
    const CLIFF: f64 = 50.0;
    let is_on_earth = |value: f32| ON_EARTH.contains(&(f64::from(value) * scale + offset));
    let ordinary = values.iter().filter(|&&value| is_on_earth(value) && !USUAL_MARKERS.contains(&value));
    let (low, high) = ordinary
        .fold((f32::INFINITY, f32::NEG_INFINITY), |(low, high), &value| (low.min(value), high.max(value)));
    let margin = (CLIFF / scale.abs()) as f32;
    let stands_apart =
        |value: f32| if low > high { value != 0.0 } else { value < low - margin || value > high + margin };

    let mut dropped = None;
    for value in values.iter_mut().filter(|value| !value.is_nan()) {
        if !is_on_earth(*value) || stands_apart(*value) && USUAL_MARKERS.contains(value) {
            dropped.get_or_insert((*value, 0)).1 += 1;
            *value = f32::NAN;
        }
    }
    dropped
}

impl Surface for Vec<TileWindow> {
    /// Bilinear between cell centres. Along a seam, each tile brings the cells that it has.
    fn elevation(&self, point: Point2<f64>) -> f64 {
        const WHOLE: f64 = 1.0 - 1e-6;
        let (mut sum, mut weight, mut is_inside, mut borders_a_hole) = (0.0, 0.0, false, false);
        for tile in self {
            let at = tile.window.locate(point);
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
        if weight >= WHOLE || is_inside && !borders_a_hole { sum / weight } else { f64::NAN }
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
