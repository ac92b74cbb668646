//! A raster of risk, as the cells that a route can take in.

use std::path::PathBuf;

use config::InputError;
use nalgebra::{Point2, Vector2};
use serde::Serialize;
use world::{GeoPoint, LocalFrame, MapRectangle};

use crate::crs::Crs;
use crate::raster::Raster;

/// Cells are by default so many to the range, or to the raster's longer side.
const USUAL_CELLS_ACROSS: f64 = 20.0;
const MOST_CELLS: usize = 500_000;
const MOST_PIXELS: usize = 1 << 30;

/// Where risk is read from.
#[derive(Clone, Debug)]
pub struct RiskMap {
    /// Any raster that GDAL reads.
    pub file: PathBuf,
    /// Counted from 1.
    pub band: usize,
    /// It replaces the file's own.
    pub crs: Option<String>,
    /// The side of a cell, in metres.
    pub cell: Option<f64>,
}

/// A block of whole pixels.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct RiskCell {
    /// Its middle.
    #[serde(flatten)]
    pub place: GeoPoint,
    /// The mean of its pixels. What has no data, is below zero or is off the raster counts as zero.
    pub risk: f64,
}

impl RiskMap {
    /// The cells with any risk round a place, and their true width and height there. Some may be beyond `radius`.
    pub(crate) fn cells(
        &self,
        centre: GeoPoint,
        radius: f64,
        warnings: &mut Vec<InputError>,
    ) -> Result<(Vec<RiskCell>, [f64; 2]), InputError> {
        let (raster, file) = (self.open()?, self.file.display());
        let area = MapRectangle::centred(Point2::origin(), Vector2::repeat(2.0 * radius));
        let window = raster.window(&LocalFrame::about(centre), area, 0.0).ok_or_else(|| {
            InputError::new(format!(
                "no part of {file} is within range: its middle is at {}",
                raster.centre()
            ))
            .help("check the start, the end and the CRS; latitude comes first")
        })?;
        let [width, height] = raster.ground_size();
        let side = self.cell.unwrap_or((2.0 * radius).min(width.max(height)) / USUAL_CELLS_ACROSS);
        let pixel = raster.cell_size(centre);
        let block =
            pixel.zip_map(&raster.size(), |pixel, most| ((side / pixel).round() as usize).clamp(1, most));
        if pixel.min() > 1.5 * side && self.cell.is_some() {
            let error =
                InputError::new(format!("cells are {:.1} m wide, as the pixels of {file} are", pixel.x));
            warnings.push(error.help("for smaller ones, resample it with `gdalwarp -tr`"));
        }

        // Blocks count from the raster's corner, so that the cells are the same for any start and end.
        let first = window.first().component_div(&block);
        let counts = (window.first() + window.size).zip_map(&block, usize::div_ceil) - first;
        if window.size.product() > MOST_PIXELS {
            return Err(InputError::new(format!("over a billion pixels of {file} are within range"))
                .help("make it coarser with `gdalwarp -r average -tr`"));
        }
        if counts.product() > MOST_CELLS {
            return Err(InputError::new(format!("{} cells are too many", counts.product()))
                .help("make the cells larger"));
        }
        let edge = |blocks: Vector2<usize>| blocks.component_mul(&block).inf(&raster.size());
        let sums = self.sums(&raster, [edge(first), edge(first + counts)], block, warnings)?;

        let risky = sums.iter().enumerate().filter(|(_, sum)| **sum > 0.0);
        let middle = |index: usize| {
            let at = first + Vector2::new(index % counts.x, index / counts.x);
            Point2::from((edge(at) + edge(at.add_scalar(1))).cast() / 2.0)
        };
        let places = raster.geo_of(&risky.clone().map(|(index, _)| middle(index)).collect::<Vec<_>>());
        let cells =
            risky.zip(places).map(|((_, sum), place)| RiskCell { place, risk: sum / block.product() as f64 });
        Ok((cells.filter(|cell| cell.place.is_valid()).collect(), pixel.component_mul(&block.cast()).into()))
    }

    fn open(&self) -> Result<Raster, InputError> {
        let (given, file) = (self.crs.as_deref().map(Crs::parse).transpose()?, self.file.display());
        let unstated = || {
            InputError::new(format!("{file} does not say its CRS"))
                .help("give --crs, or set it with `gdal_translate -a_srs`")
        };
        let raster = Raster::open(&self.file, |stated, _| given.or(stated).ok_or_else(unstated))?;
        match raster.band_count() {
            count if (1..=count).contains(&self.band) => Ok(raster),
            count => Err(InputError::new(format!("{file} has no band {}", self.band))
                .help(format!("it has {count}, counted from 1"))),
        }
    }

    /// The sum of each block between two corners, row by row. The pixels are read a strip at a time.
    fn sums(
        &self,
        raster: &Raster,
        [from, to]: [Vector2<usize>; 2],
        block: Vector2<usize>,
        warnings: &mut Vec<InputError>,
    ) -> Result<Vec<f64>, InputError> {
        const STRIP: usize = 256;
        let (band, size) = (raster.band(self.band)?, to - from);
        let (scale, offset) = (band.scale().unwrap_or(1.0), band.offset().unwrap_or(0.0));
        let counts = size.zip_map(&block, usize::div_ceil);
        let (mut sums, mut has_negatives) = (vec![0.0; counts.product()], false);
        for top in (0..size.y).step_by(STRIP) {
            let strip = Vector2::new(size.x, STRIP.min(size.y - top));
            let values = raster.read_part(self.band, from + Vector2::new(0, top), strip)?;
            for (row, values) in (top..).zip(values.chunks(size.x)) {
                for (sum, values) in sums[row / block.y * counts.x..].iter_mut().zip(values.chunks(block.x)) {
                    let risks = values.iter().map(|&value| f64::from(value) * scale + offset);
                    for risk in risks.filter(|risk| risk.is_finite()) {
                        *sum += risk.max(0.0);
                        has_negatives |= risk < 0.0;
                    }
                }
            }
        }
        crate::gis::check_messages(&self.file, warnings)?;
        if has_negatives {
            let error =
                InputError::new(format!("{} has values below zero, taken as no risk", self.file.display()));
            warnings.push(error.help("if they stand for no data, say so with `gdal_translate -a_nodata`"));
        }
        Ok(sums)
    }
}
