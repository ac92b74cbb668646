//! Heights from one raster, or from several that tile a site.

use std::path::Path;

use gdal::raster::GdalDataType;
use gdal::{Dataset, Metadata};
use input::Fault;
use nalgebra::Point2;
use world::{Area, GeoPoint, LocalFrame};

use super::description::range;
use super::opening::Opening;
use super::{Content, Description, Source, Surface, oddities};
use crate::gis;
use crate::length_unit::unit_named;
use crate::raster::{Raster, Window};
use crate::stated::Stated;

/// Elevation rasters. Where they overlap, the first counts.
pub(super) struct Tiles {
    pub tiles: Vec<Tile>,
    /// The user has seen to stair-stepped heights.
    pub is_smoothed: bool,
}

pub(super) struct Tile {
    pub raster: Raster,
    band: usize,
    /// From a stored value to a height in the vertical unit.
    scale: f64,
    offset: f64,
    /// In metres, if it is known.
    vertical_unit: Option<f64>,
}

struct TileWindow {
    window: Window,
    elevations: Vec<f32>,
    cell_size: f64,
}

impl Tile {
    pub fn open(path: &Path, dataset: Dataset, opening: &mut Opening) -> Result<Self, Fault> {
        let mut of_crs = None;
        let raster = Raster::place(path, chosen_grid(path, dataset, opening)?, |stated: Stated, extent| {
            of_crs = stated.vertical_unit;
            opening.crs(path, &stated, extent)
        })?;
        let number = chosen_band(&raster, opening)?;
        let band = raster.band(number)?;
        let of_band = unit_named(&band.unit());
        let vertical_unit = opening.known_vertical_unit(&raster.crs, of_crs.or(of_band));
        let is_metric = band.unit().is_empty() && raster.crs.horizontal_unit().is_none_or(|unit| unit == 1.0);
        let disagree = of_crs.zip(of_band).is_some_and(|(one, other)| (one.abs() / other - 1.0).abs() > 1e-3);
        if vertical_unit.is_none() && !is_metric {
            opening.doubt_vertical_unit(path, "as metres");
        } else if disagree && opening.reading.vertical_unit.is_none() {
            let message = format!(
                "{} gives two vertical units; its CRS's is taken, not its band's `{}`",
                path.display(),
                band.unit()
            );
            opening.warnings.push(
                Fault::new(message).help("set `site.vertical_unit` or --vertical-unit to m, ft or us-ft"),
            );
        }
        let (scale, offset) = (band.scale().unwrap_or(1.0), band.offset().unwrap_or(0.0));
        Ok(Self { raster, band: number, scale, offset, vertical_unit })
    }

    /// Turns stored values into metres, and those that cannot be heights into NaN.
    fn to_elevations(&self, values: &mut [f32], warnings: &mut Vec<Fault>) -> Result<(), Fault> {
        let (path, unit) = (self.raster.path.display(), self.vertical_unit.unwrap_or(1.0));
        let to_metres = |value: f32| (f64::from(value) * self.scale + self.offset) * unit;
        if let Some(value) = oddities::only_fits_in_feet(values, to_metres) {
            return Err(Fault::new(format!(
                "{path} holds heights such as {value}, too high for the Earth in metres"
            ))
            .help("if they are feet, set `site.vertical_unit` or --vertical-unit to ft or us-ft"));
        }
        if let Some((marker, count)) = oddities::drop_undeclared_nodata(values, to_metres) {
            let message = format!("{count} cells of {path} hold {marker:?}; taken as having no data");
            warnings
                .push(Fault::new(message).help("declare the file's nodata value: `gdal_edit.py -a_nodata`"));
        }
        values.iter_mut().for_each(|value| *value = to_metres(*value) as f32);
        Ok(())
    }

    fn describe(&self, warnings: &mut Vec<Fault>) -> Result<Description, Fault> {
        /// A larger raster is not read through.
        const MOST_CELLS: usize = 64 << 20;
        let cells = self.raster.size();
        let mut elevations =
            (cells.product() <= MOST_CELLS).then(|| self.raster.read_whole(self.band)).transpose()?;
        if let Some(Err(fault)) = elevations.as_mut().map(|values| self.to_elevations(values, warnings)) {
            warnings.push(fault);
            elevations = None;
        }
        let (min_m, max_m) = range(elevations.iter().flatten().map(|&height| f64::from(height)));
        let nodata_cells = elevations.map(|heights| heights.iter().filter(|height| height.is_nan()).count());
        Ok(Description {
            file: self.raster.path.display().to_string(),
            content: Content::Raster { cells: cells.into(), nodata_cells },
            crs: Some(self.raster.crs.name()),
            vertical_unit_m: self.vertical_unit.unwrap_or(1.0),
            ground_size_m: self.raster.ground_size(),
            min_m,
            max_m,
        })
    }
}

/// A netCDF, HDF or GeoPackage file may hold several rasters, which GDAL calls subdatasets.
fn chosen_grid(path: &Path, dataset: Dataset, opening: &mut Opening) -> Result<Dataset, Fault> {
    let items = dataset.metadata_domain("SUBDATASETS").unwrap_or_default();
    let addresses: Vec<&str> = items.iter().filter_map(|item| Some(item.split_once("_NAME=")?.1)).collect();
    if dataset.raster_count() > 0 || addresses.is_empty() {
        return Ok(dataset);
    }
    let name =
        |address: &&str| address.rsplit(':').next().unwrap_or_default().trim_matches(['/', '"']).to_owned();
    let chosen = opening.choose(&addresses.iter().map(name).collect::<Vec<_>>(), "grid", path)?;
    Dataset::open(addresses[chosen]).map_err(|error| gis::unreadable(path, &error))
}

fn chosen_band(raster: &Raster, opening: &mut Opening) -> Result<usize, Fault> {
    const CHOOSE: &str = "choose the band that holds heights, as in `elevation: {file: FILE, band: 1}`";
    let (path, count) = (raster.path.display(), raster.band_count());
    if let Some(band) = opening.keys.band.map(|band| band as usize) {
        let fault =
            || Fault::new(format!("{path} has no band {band}")).help(format!("its bands are 1 to {count}"));
        return (1..=count).contains(&band).then_some(band).ok_or_else(fault);
    }
    let first = raster.band(1)?;
    if first.band_type() == GdalDataType::UInt8 && (count >= 3 || first.color_table().is_some()) {
        return Err(Fault::new(format!("{path} holds colours: it looks like a picture"))
            .help(format!("give a raster of heights, or {CHOOSE}")));
    }
    let has_alpha = first.mask_flags().is_ok_and(|flags| flags.is_alpha());
    if count > 1 + usize::from(has_alpha) {
        opening
            .warnings
            .push(Fault::new(format!("{path} has {count} bands; the first is taken")).help(CHOOSE));
    }
    Ok(1)
}

impl Tiles {
    pub fn describe(&self, warnings: &mut Vec<Fault>) -> Result<Vec<Description>, Fault> {
        self.tiles.iter().map(|tile| tile.describe(warnings)).collect()
    }

    /// The longer side of the finest tile's cells near a place.
    pub fn widest_cell(&self, near: GeoPoint) -> f64 {
        self.tiles.iter().map(|tile| tile.raster.cell_size(near).max()).fold(f64::INFINITY, f64::min)
    }
}

impl Source for Tiles {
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
        area: Area,
        resolution: f64,
        warnings: &mut Vec<Fault>,
    ) -> Result<Box<dyn Surface>, Fault> {
        let (mut windows, mut is_warned) = (Vec::new(), self.is_smoothed);
        for tile in &self.tiles {
            let Some(window) = tile.raster.window(frame, area, resolution) else { continue };
            let mut elevations = tile.raster.read(tile.band, &window)?;
            tile.to_elevations(&mut elevations, warnings)?;
            let cell_size = tile.raster.cell_size(frame.origin).min();
            let stairs = oddities::stairs(&elevations, window.size.x, cell_size * window.stride() as f64);
            if let Some(oddities::Stairs { rise, tread }) = stairs.filter(|_| !is_warned) {
                let path = tile.raster.path.display();
                let radius = (2.0 * tread).clamp(3.0, 30.0).max(3.0 * cell_size);
                warnings.push(
                    Fault::new(format!(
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
        Ok(Box::new(windows))
    }
}

impl Surface for Vec<TileWindow> {
    /// Bilinear between cell centres. Along a seam, each tile brings the cells that it has.
    fn elevation(&self, point: Point2<f64>) -> f64 {
        const WHOLE: f64 = 1.0 - 1e-6;
        // The centre of a cell beside a hole must not be lost to rounding.
        const NEARLY_WHOLE: f64 = 0.99;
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
