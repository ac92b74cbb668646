//! The pixels of a raster that have certain values, as polygons.

use geo::{MapCoords, Polygon, Rect, coord, unary_union};
use input::Fault;
use nalgebra::Vector2;

use super::{Context, Feature};
use crate::layers::rasters::Band;
use crate::raster::Raster;

/// With no `values`, it takes all but zero.
pub(super) fn read(
    raster: &Raster,
    values: Option<&[f64]>,
    context: &mut Context,
) -> Result<Vec<Feature>, Fault> {
    let band = Band::read(raster, context)?;
    let is_wanted = |value: f32| {
        values.map_or(value != 0.0, |values| values.iter().any(|&wanted| wanted as f32 == value))
    };
    let (area, cell) =
        (context.area(), (band.cell_size / 2.0).clamp(context.world.cover.surface_map.spacing(), 5.0));
    let first = area.min.map(|edge| (edge / cell).floor() * cell);
    let size = (area.max - first).map(|side| (side / cell) as usize + 1);

    // In whole cells, so that the runs of neighbouring rows join exactly.
    let mut runs: Vec<Polygon> = Vec::new();
    for row in 0..size.y {
        let centre = |column: usize| first + Vector2::new(column, row).cast().add_scalar(0.5) * cell;
        let inside: Vec<bool> =
            (0..size.x).map(|column| band.at(centre(column)).is_some_and(is_wanted)).collect();
        let mut west = 0.0;
        for run in inside.chunk_by(|a, b| a == b) {
            let (east, south) = (west + run.len() as f64, row as f64);
            runs.extend(run[0].then(|| Rect::new((west, south), (east, south + 1.0)).to_polygon()));
            west = east;
        }
    }
    if runs.is_empty() && !band.values.is_empty() {
        let warning = Fault::new(format!("no pixel of {} on the site is picked", raster.path.display()));
        context.warnings.push(warning.help("check `values`"));
    }
    let in_metres = |at: geo::Coord| coord! { x: first.x + at.x * cell, y: first.y + at.y * cell };
    Ok(unary_union(&runs).iter().map(|polygon| Feature::plain(polygon.map_coords(in_metres))).collect())
}
