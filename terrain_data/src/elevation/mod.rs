//! From any source of heights to the ground's grid, in true metres and facing true north.

mod cloud;
mod description;
mod feet;
mod files;
mod generated;
mod holes;
mod landxml;
mod las_file;
mod mesh;
mod nodata;
mod opening;
mod polygons;
mod quantisation;
mod smoothing;
mod spec;
#[cfg(test)]
mod tests;
mod tile;
mod tiles;
mod tin;

use config::{InputError, InputSummary};
pub use description::{ElevationFileInfo, FormatDetails};
pub(crate) use files::ElevationFiles;
pub(crate) use generated::{GeneratedTerrain, ReliefSpec};
use nalgebra::{Point2, Vector2};
pub use nodata::Nodata;
pub(crate) use opening::ElevationOptions;
use rayon::prelude::*;
pub(crate) use spec::{ElevationFileSpec, ElevationSpec, Smoothing};
use world::{GeoPoint, HeightGrid, LocalFrame, MapRectangle};

/// A site may have this many vertices: 10 km square at 1 m, which takes about 1 GB to load.
const MOST_VERTICES: usize = 101_000_000;
/// The grid is made finer than its source, to follow it better, only up to this many vertices.
const REFINEMENT_BUDGET: f64 = 2e6;
/// How closely, in metres, the grid should follow its source.
const TOLERANCE: f64 = 0.03;
/// A finer grid than this, in metres, gains nothing by following; a coarser one is refined while that is cheap.
const USEFUL_SPACING: std::ops::RangeInclusive<f64> = 0.25..=2.0;

/// Heights that are known, but not yet read.
pub(crate) trait HeightSource {
    /// Points round the edge of the data.
    fn outline(&self) -> Vec<GeoPoint>;
    /// Whether a place is within the data's extent. It may still be in a hole.
    fn covers(&self, point: GeoPoint) -> bool;
    /// The true size of the smallest detail near a place.
    fn cell_size(&self, near: GeoPoint) -> f64;
    /// Reads what it takes to give heights over `area` every `resolution`.
    fn read(
        &self,
        frame: &LocalFrame,
        area: MapRectangle,
        resolution: f64,
        warnings: &mut Vec<InputError>,
    ) -> Result<Box<dyn HeightSurface>, InputError>;
    /// What its heights count from, if it says.
    fn datum(&self) -> Option<&crate::vertical::Datum> {
        None
    }
    /// Fills and smooths the heights, once they have been sampled.
    fn mend(&self, _: &mut HeightLattice, _: &LocalFrame, _warnings: &mut Vec<InputError>) {}
}

/// The heights of a grid that is being built, row by row from its south-west corner.
pub(crate) struct HeightLattice {
    corner: Point2<f64>,
    spacing: f64,
    columns: usize,
    heights: Vec<f32>,
}

/// Heights that have been read.
pub(crate) trait HeightSurface: Sync {
    /// In metres, in the source's vertical datum; NaN where there is none.
    fn elevation(&self, point: Point2<f64>) -> f64;
    /// The sharpest change of slope at a crease.
    fn sharpest_crease(&self) -> f64;
}

/// The ground in `wanted`, or all of it, and its frame about `origin`.
pub(crate) fn build(
    source: &dyn HeightSource,
    origin: GeoPoint,
    wanted: Option<MapRectangle>,
    resolution: Option<f64>,
    warnings: &mut Vec<InputError>,
) -> Result<(LocalFrame, HeightGrid), InputError> {
    let mut frame = LocalFrame::about(origin);
    let no_ground =
        || InputError::new("the elevation data hold no heights here").help("check the place and the `crs`");
    let area = known_area(source, &frame, wanted).ok_or_else(no_ground)?;
    let cell = source.cell_size(frame.to_geo(area.centre()));
    check_size(area, resolution.unwrap_or(cell))?;

    let surface =
        source.read(&frame, area.grown(resolution.unwrap_or(cell)), resolution.unwrap_or(cell), warnings)?;
    let spacing = resolution.unwrap_or_else(|| spacing_to_follow(surface.as_ref(), cell, area));
    // A vertex at the origin makes the ground the same whatever the window.
    let area = MapRectangle { min: area.min.map(|edge| (edge / spacing + 1e-6).floor() * spacing), ..area };
    let [columns, rows] = HeightGrid::vertex_counts(area, spacing);
    let elevation =
        |column: usize, row: usize| surface.elevation(area.min + Vector2::new(column, row).cast() * spacing);

    let at_origin = if area.contains(Point2::origin()) {
        surface.elevation(Point2::origin())
    } else {
        let around = MapRectangle::centred(Point2::origin(), Vector2::repeat(cell));
        let (elsewhere, _) = InputSummary::collect(|| {
            source.read(&frame, around, resolution.unwrap_or(cell), &mut Vec::new())
        });
        elsewhere.map_or(f64::NAN, |surface| surface.elevation(Point2::origin()))
    };
    let anywhere = (0..rows).flat_map(|row| (0..columns).map(move |column| elevation(column, row).round()));
    frame.elevation_m =
        [at_origin].into_iter().chain(anywhere).find(|found| !found.is_nan()).ok_or_else(no_ground)?;

    let mut heights = vec![0.0; columns * rows];
    heights.par_chunks_mut(columns).enumerate().for_each(|(row, heights)| {
        for (column, height) in heights.iter_mut().enumerate() {
            *height = (elevation(column, row) - frame.elevation_m) as f32;
        }
    });
    drop(surface);
    let mut lattice = HeightLattice { corner: area.min, spacing, columns, heights };
    source.mend(&mut lattice, &frame, warnings);
    let mut heights = lattice.heights;
    // Mending may have moved the ground at the origin, which is to be at z = 0.
    if let Some(rise) =
        height_at_origin(&heights, columns, area.min, spacing).filter(|rise| rise.abs() > 1e-6)
    {
        heights.iter_mut().for_each(|height| *height -= rise);
        frame.elevation_m += f64::from(rise);
    }
    Ok((frame, HeightGrid::new(area.min, spacing, columns, heights)))
}

/// The height of the vertex that a grid has at the origin. `None` if that is out of bounds.
pub(crate) fn height_at_origin(
    heights: &[f32],
    columns: usize,
    corner: Point2<f64>,
    spacing: f64,
) -> Option<f32> {
    let at = (-corner.coords / spacing).map(f64::round);
    let index =
        (at.min() >= 0.0 && at.x < columns as f64).then(|| at.y as usize * columns + at.x as usize)?;
    heights.get(index).copied().filter(|height| !height.is_nan())
}

/// Help for a point that a source does not cover.
pub(crate) fn location_hint(source: &dyn HeightSource, point: GeoPoint) -> String {
    let swapped = GeoPoint { lat: point.lon, lon: point.lat };
    match MapRectangle::around(source.outline().iter().map(|edge| [edge.lon, edge.lat].into())) {
        Some(MapRectangle { min, max }) if !(swapped.is_valid() && source.covers(swapped)) => {
            format!("the terrain spans lat {:.6} to {:.6} and lon {:.6} to {:.6}", min.y, max.y, min.x, max.x)
        }
        _ => "latitude and longitude look swapped".into(),
    }
}

pub(crate) fn known_area(
    source: &dyn HeightSource,
    frame: &LocalFrame,
    wanted: Option<MapRectangle>,
) -> Option<MapRectangle> {
    let outline =
        source.outline().into_iter().filter(|point| point.is_valid()).map(|point| frame.to_local(point));
    // The outline of a continent says little on a flat map, so what is seen to be covered counts too.
    let covered = wanted
        .into_iter()
        .flat_map(|area| area.outline(2))
        .filter(|&point| source.covers(frame.to_geo(point)));
    let known = MapRectangle::around(outline.chain(covered))?;
    wanted.map_or(Some(known), |wanted| wanted.intersection(known))
}

fn check_size(area: MapRectangle, spacing: f64) -> Result<(), InputError> {
    let [columns, rows] = HeightGrid::vertex_counts(area, spacing);
    if columns.saturating_mul(rows) <= MOST_VERTICES {
        return Ok(());
    }
    let size = area.size();
    let fitting = ((size.x * size.y / 1e8).sqrt() * 10.0).ceil() / 10.0;
    Err(InputError::new(format!(
        "{:.1} x {:.1} km of ground at {spacing:.2} m is too large: the limit is 100 million heights",
        size.x / 1e3,
        size.y / 1e3
    ))
    .help(format!("set `site.resolution` to {fitting} m or more, or lower `site.margin`")))
}

/// A crease that falls between two vertices is cut off, by a quarter of their spacing times its change of slope.
fn spacing_to_follow(surface: &dyn HeightSurface, cell: f64, area: MapRectangle) -> f64 {
    let [finest, coarsest] = [*USEFUL_SPACING.start(), *USEFUL_SPACING.end()];
    let faithful = if cell <= finest {
        cell
    } else {
        (4.0 * TOLERANCE / surface.sharpest_crease()).clamp(finest, coarsest)
    };
    let affordable = (area.size().product() / REFINEMENT_BUDGET).sqrt();
    // In whole centimetres, so that the last digits of a projection do not choose the grid.
    (faithful.max(affordable).min(cell) * 100.0).round().max(1.0) / 100.0
}
