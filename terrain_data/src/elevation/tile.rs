//! One raster of heights: its band, its unit, and its cells as ground.

use std::path::Path;

use config::{InputError, InputSummary};
use gdal::raster::{ColorInterpretation, GdalDataType};
use gdal::{Dataset, Metadata};
use nalgebra::Vector2;

use super::description::range;
use super::nodata::{DEPTHS, HeightPatch, Nodata, USUAL_MARKERS, WIDEST_SMEAR};
use super::opening::ElevationOpenContext;
use super::{ElevationFileInfo, FormatDetails, feet};
use crate::gis;
use crate::length_unit::unit_named;
use crate::raster::{Raster, RasterWindow};
use crate::stated::DeclaredCrs;
use crate::vector::reasons;

const ASK_FOR_BAND: &str =
    "choose the band that holds heights, as in `elevation: {file: FILE, band: 1}` or with --band";

pub(super) struct ElevationTile {
    pub raster: Raster,
    band: usize,
    /// From a stored value to a height in the vertical unit.
    scale: f64,
    offset: f64,
    /// In metres. `None` if the heights must show it.
    vertical_unit: Option<f64>,
    /// What the user must settle before its heights are ground. It can be described without.
    doubt: Option<InputError>,
    nodata: Option<Nodata>,
}

/// A rectangle of cells: its first column and row, and its size.
type CellRectangle = [Vector2<usize>; 2];

/// The cells that were found to be no ground, though the file does not say so.
#[derive(Default)]
struct UndeclaredNodata {
    count: usize,
    /// One of their stored values.
    example: Option<f32>,
    blended: usize,
}

impl ElevationTile {
    pub fn open(
        path: &Path,
        dataset: Dataset,
        opening: &mut ElevationOpenContext,
    ) -> Result<Self, InputError> {
        let (mut of_crs, is_survey) =
            (None, ["BAG", "S102"].contains(&dataset.driver().short_name().as_str()));
        let raster =
            Raster::place(path, chosen_grid(path, dataset, opening)?, |stated: DeclaredCrs, extent| {
                of_crs = stated.vertical_unit;
                opening.crs(path, &stated, extent)
            })?;
        let number = chosen_band(&raster, opening)?;
        let (band, count) = (raster.band(number)?, raster.band_count());
        let of_band = unit_named(&band.unit());
        let is_metric = raster.crs.horizontal_unit().is_none_or(|unit| unit == 1.0);
        let known = opening.known_vertical_unit(&raster.crs, of_crs.or(of_band));
        let disagree = of_crs.zip(of_band).is_some_and(|(one, other)| (one.abs() / other - 1.0).abs() > 1e-3);
        let has_alpha = raster.band(count)?.color_interpretation() == ColorInterpretation::AlphaBand;
        let doubt = if count > 1 + usize::from(has_alpha) && opening.keys.band.is_none() && !is_survey {
            Some(InputError::new(format!("{} has {count} bands", path.display())).help(ASK_FOR_BAND))
        } else if disagree && opening.reading.vertical_unit.is_none() {
            Some(feet::unstated(path, &format!("its band says `{}`, and its CRS says another", band.unit())))
        } else if known.is_none()
            && !["", "unknown", "unspecified", "none"].contains(&band.unit().to_lowercase().as_str())
        {
            Some(feet::unstated(path, &format!("`{}` is not a known one", band.unit())))
        } else if known.is_none() && has_sources_in_another_unit(path) {
            Some(feet::unstated(path, "the files that it joins are not in metres"))
        } else {
            None
        };
        let (scale, offset) = (band.scale().unwrap_or(1.0), band.offset().unwrap_or(0.0));
        gis::check_messages(path, opening.warnings)?;
        let (vertical_unit, nodata) = (known.or(is_metric.then_some(1.0)), opening.keys.nodata.clone());
        Ok(Self { raster, band: number, scale, offset, vertical_unit, doubt, nodata })
    }

    /// The metres in a unit of its heights.
    fn unit(&self, warnings: &mut Vec<InputError>) -> Result<f64, InputError> {
        if let Some(known) = self.doubt.clone().map(Err).or(self.vertical_unit.map(Ok)) {
            return known;
        }
        let mut values = self.raster.sample(self.band)?;
        values.retain(|value| value.abs() < 30e3 && USUAL_MARKERS.iter().all(|(marker, _)| marker != value));
        values.sort_by(f32::total_cmp);
        let usual = values.get(values.len() / 2).map(|value| f64::from(*value) * self.scale + self.offset);
        let unit = usual.and_then(|height| feet::only_possible_unit(&self.raster.crs, height));
        let unit = unit.ok_or_else(|| {
            feet::unstated(&self.raster.path, "its grid is in feet, and its heights may be feet or metres")
        })?;
        let taken = if unit == 1.0 { "metres" } else { "feet" };
        warnings.push(feet::unstated(
            &self.raster.path,
            &format!("only as {taken} do its heights fit the ground of that state"),
        ));
        Ok(unit)
    }

    fn patch(&self, [first, size]: CellRectangle, unit: f64) -> Result<HeightPatch, InputError> {
        let mut heights = self.raster.read_part(self.band, first, size)?;
        heights.iter_mut().for_each(|value| *value = self.to_metres(*value, unit));
        Ok(HeightPatch {
            heights,
            columns: size.x,
            cell: self.raster.cell_size(self.raster.centre()).max() as f32,
        })
    }

    fn to_metres(&self, value: f32, unit: f64) -> f32 {
        ((f64::from(value) * self.scale + self.offset) * unit) as f32
    }

    fn grown(&self, [first, size]: CellRectangle, margin: usize) -> CellRectangle {
        let start = first.map(|edge| edge.saturating_sub(margin));
        [start, (first + size).add_scalar(margin).inf(&self.raster.size()) - start]
    }

    /// The heights of a rectangle, with NaN for all that is no ground.
    fn ground(
        &self,
        own: CellRectangle,
        unit: f64,
        undeclared: &mut UndeclaredNodata,
    ) -> Result<Vec<f32>, InputError> {
        /// In cells: where to look for a rim, if the rectangle has little.
        const SURROUNDINGS: usize = 1000;
        let around = self.grown(own, DEPTHS[4] + WIDEST_SMEAR);
        let mut patch = self.patch(around, unit)?;
        patch.check_is_not_in_feet(&self.raster.path)?;
        let given = self
            .nodata
            .as_ref()
            .map(|given| given.0.iter().map(|value| (*value as f32, false)).collect::<Vec<_>>());
        let (mut holes, mut ramps, mut is_blended) = (Vec::new(), Vec::new(), false);
        for (stored, may_be_level) in given.clone().unwrap_or(USUAL_MARKERS.into()) {
            let marker = self.to_metres(stored, unit);
            if !patch.heights.contains(&marker) {
                continue;
            }
            let mut rim = patch.rim(marker);
            let own_ramps = std::mem::take(&mut rim.ramps);
            if rim.samples < 200 {
                rim = self.patch(self.grown(own, SURROUNDINGS), unit)?.rim(marker);
            }
            if given.is_some() || rim.is_of_a_hole().unwrap_or(!may_be_level) {
                // Resampling leaves a marker only nearly as it was.
                let near = 1e-4 * marker.abs();
                holes.extend(
                    (0..patch.heights.len()).filter(|index| (patch.heights[*index] - marker).abs() <= near),
                );
                undeclared.example.get_or_insert(stored);
                is_blended |= rim.is_blended();
                ramps.extend(own_ramps.into_iter().filter(|_| rim.is_blended()));
            }
        }
        holes.iter().for_each(|index| patch.heights[*index] = f32::NAN);
        ramps.retain(|index| !std::mem::replace(&mut patch.heights[*index], f32::NAN).is_nan());
        let mut impossible = patch.impossible();
        impossible
            .retain(|index| given.is_none() || !super::nodata::ON_EARTH.contains(&patch.heights[*index]));
        is_blended |= impossible.windows(2).any(|pair| patch.heights[pair[0]] != patch.heights[pair[1]])
            || impossible.len() == 1;
        if let Some(first) = impossible.first() {
            undeclared
                .example
                .get_or_insert(((f64::from(patch.heights[*first]) / unit - self.offset) / self.scale) as f32);
        }
        impossible.iter().for_each(|index| patch.heights[*index] = f32::NAN);
        holes.extend(impossible);
        let eroded = if is_blended { patch.erode(&[&holes[..], &ramps].concat()) } else { Vec::new() };
        let blended = [ramps, eroded].concat();

        let (start, size) = (own[0] - around[0], own[1]);
        let is_own = |index: &&usize| {
            (start.x..start.x + size.x).contains(&(*index % patch.columns))
                && (start.y..start.y + size.y).contains(&(*index / patch.columns))
        };
        undeclared.count += holes.iter().filter(is_own).count();
        undeclared.blended += blended.iter().filter(is_own).count();
        let rows = patch.heights.chunks(patch.columns).skip(start.y).take(size.y);
        Ok(rows.flat_map(|row| &row[start.x..start.x + size.x]).copied().collect())
    }

    /// The mean height of each block of a window. Every cell is read, and never an overview.
    pub fn read(
        &self,
        window: &RasterWindow,
        warnings: &mut Vec<InputError>,
    ) -> Result<Vec<f32>, InputError> {
        /// In cells, each way: what is held at once.
        const PIECE: usize = 2048;
        const MOST_CELLS: usize = 2_000_000_000;
        let (unit, stride, path) = (self.unit(warnings)?, window.stride(), self.raster.path.display());
        let span = window.size.component_mul(&stride).inf(&(self.raster.size() - window.first()));
        if span.product() > MOST_CELLS {
            return Err(InputError::new(format!("over 2 billion cells of {path} are on the site"))
                .help("lower `site.margin`, or make the file coarser with `gdalwarp -r average -tr`"));
        }
        let (mut sums, mut counts) = (
            vec![0.0_f32; window.size.product()],
            vec![0_u32; if stride.max() > 1 { window.size.product() } else { 0 }],
        );
        let (mut undeclared, mut known) = (UndeclaredNodata::default(), 0);
        for corner in (0..span.y)
            .step_by(PIECE)
            .flat_map(|row| (0..span.x).step_by(PIECE).map(move |column| Vector2::new(column, row)))
        {
            let size = (span - corner).inf(&Vector2::repeat(PIECE));
            let heights = self.ground([window.first() + corner, size], unit, &mut undeclared)?;
            known += heights.iter().filter(|height| !height.is_nan()).count();
            for (row, heights) in (corner.y..).zip(heights.chunks(size.x)) {
                let start = row / stride.y * window.size.x;
                if counts.is_empty() {
                    sums[start + corner.x..][..size.x].copy_from_slice(heights);
                    continue;
                }
                for (column, height) in (corner.x..).zip(heights).filter(|(_, height)| !height.is_nan()) {
                    // A running mean keeps its precision in 32 bits, where a sum would not.
                    let block = start + column / stride.x;
                    counts[block] += 1;
                    sums[block] += (height - sums[block]) / counts[block] as f32;
                }
            }
        }
        for (block, count) in counts.into_iter().enumerate() {
            let corner = Vector2::new(block % window.size.x, block / window.size.x).component_mul(&stride);
            if 2 * count as usize <= (span - corner).inf(&stride).product() {
                sums[block] = f32::NAN;
            }
        }
        let mut account = InputSummary::new(&self.raster.path, "elevation", "cells");
        account.add_used(known);
        account.leave_out(
            (span.product() - known).saturating_sub(undeclared.count + undeclared.blended),
            "with no data",
            || None,
        );
        account.leave_out(undeclared.count, "taken as having no data", || {
            undeclared.example.map(|value| format!("{value:?}"))
        });
        account.leave_out(undeclared.blended, "blended with those", || None);
        account.leave_out(self.raster.size().product() - span.product(), reasons::OFF_SITE, || None);
        account.submit();
        self.finish(&undeclared, warnings).map(|()| sums)
    }

    /// Quickly, from an overview if there is one.
    pub fn read_for_picture(
        &self,
        window: &RasterWindow,
        warnings: &mut Vec<InputError>,
    ) -> Result<Vec<f32>, InputError> {
        let (unit, values) = (self.unit(warnings)?, self.raster.read_for_picture(self.band, window)?);
        let is_marker = |value: f32| USUAL_MARKERS.contains(&(value, false));
        let height = |value: f32| {
            Some(self.to_metres(value, unit))
                .filter(|it| super::nodata::ON_EARTH.contains(it) && !is_marker(value))
        };
        Ok(values.into_iter().map(|value| height(value).unwrap_or(f32::NAN)).collect())
    }

    fn finish(
        &self,
        undeclared: &UndeclaredNodata,
        warnings: &mut Vec<InputError>,
    ) -> Result<(), InputError> {
        let UndeclaredNodata { count, example, blended } = undeclared;
        if let Some(example) = example.filter(|_| self.nodata.is_none() && count + blended > 0) {
            let rest = if *blended > 0 {
                format!(", with {blended} round them that resampling has blended")
            } else {
                String::new()
            };
            let message = format!(
                "{count} cells of {} hold {example:?}{rest}; taken as having no data",
                self.raster.path.display()
            );
            warnings.push(InputError::new(message).help(
                "if they are ground, write `elevation: {file: FILE, nodata: none}`, or give --nodata none",
            ));
        }
        gis::check_messages(&self.raster.path, warnings)
    }

    pub fn describe(&self, warnings: &mut Vec<InputError>) -> Result<ElevationFileInfo, InputError> {
        /// A larger raster is not read through.
        const MOST_CELLS: usize = 64 << 20;
        let (cells, mut undeclared) = (self.raster.size(), UndeclaredNodata::default());
        let unit = self.unit(warnings).map_err(|doubt| warnings.push(doubt)).ok();
        let read = unit
            .filter(|_| cells.product() <= MOST_CELLS)
            .map(|unit| self.ground([Vector2::zeros(), cells], unit, &mut undeclared));
        self.finish(&undeclared, warnings)?;
        let heights = read.and_then(|read| read.map_err(|error| warnings.push(error)).ok());
        let (min_m, max_m) = range(heights.iter().flatten().map(|&height| f64::from(height)));
        let nodata_cells = heights.map(|heights| heights.iter().filter(|height| height.is_nan()).count());
        Ok(ElevationFileInfo {
            file: self.raster.path.display().to_string(),
            content: FormatDetails::Raster { cells: cells.into(), nodata_cells },
            crs: Some(self.raster.crs.name()),
            vertical_unit_m: unit.or(self.vertical_unit).unwrap_or(1.0),
            ground_size_m: self.raster.ground_size(),
            min_m,
            max_m,
        })
    }
}

/// `gdalbuildvrt` drops the unit of its tiles.
fn has_sources_in_another_unit(path: &Path) -> bool {
    let unit = |source: &Path| {
        let dataset = crate::datasets::open_raster(source).ok()?;
        unit_named(&dataset.rasterband(1).ok()?.unit())
    };
    let sources = crate::linked_files::sources_of(path).unwrap_or_default();
    gis::quietly(|| {
        sources
            .iter()
            .take(100)
            .filter_map(|source| unit(&path.with_file_name("").join(source)))
            .any(|unit| unit != 1.0)
    })
}

/// A netCDF, HDF or GeoPackage file may hold several rasters, which GDAL calls subdatasets.
fn chosen_grid(
    path: &Path,
    dataset: Dataset,
    opening: &mut ElevationOpenContext,
) -> Result<Dataset, InputError> {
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

fn chosen_band(raster: &Raster, opening: &mut ElevationOpenContext) -> Result<usize, InputError> {
    let (path, count) = (raster.path.display(), raster.band_count());
    if let Some(band) = opening.keys.band.map(|band| band as usize) {
        let error = || {
            InputError::new(format!("{path} has no band {band}")).help(format!("its bands are 1 to {count}"))
        };
        return (1..=count).contains(&band).then_some(band).ok_or_else(error);
    }
    let first = raster.band(1)?;
    if first.band_type() == GdalDataType::UInt8 && (count >= 3 || first.color_table().is_some()) {
        return Err(InputError::new(format!("{path} holds colours: it looks like a picture"))
            .help(format!("give a raster of heights, or {ASK_FOR_BAND}")));
    }
    Ok(1)
}
