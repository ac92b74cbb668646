//! The `ruts` layer: a raster of how far the ground has been pressed down, as a run saves it.

use std::collections::BTreeSet;

use config::{InputError, Located};
use nalgebra::{Point2, Vector2};
use schemars::JsonSchema;
use serde::Deserialize;
use world::{Ground, HeightGrid, MapRectangle, WorldEdit};

use super::{LayerContext, rasters};
use crate::packing;
use crate::raster::Raster;

/// The raster is read in squares of this many patches a side, and kept as patches of this many cells a side.
const PATCHES: usize = 16;
const CELLS: usize = 16;
const PATCH: f64 = CELLS as f64 * Ground::RUT_SPACING;
const SQUARE: f64 = PATCHES as f64 * PATCH;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct RutsSpec {
    file: Located<String>,
    crs: Option<Located<String>>,
}

impl RutsSpec {
    pub fn prepare(&self, context: &mut LayerContext) -> Result<WorldEdit, InputError> {
        let label = format!("ruts in {}", self.file.path().display());
        let patches = packing::list(&label, || self.patches(context))?;
        Ok(WorldEdit::new(move |world| {
            for patch in &patches {
                // Rounding must not leave a vertex on the edge between two patches out of both.
                let (reached, inside) = (patch.area().grown(1e-6), patch.area().grown(-1e-6));
                let depth_at = |point: Point2<f64>| patch.at(point.sup(&inside.min).inf(&inside.max));
                world.ground.press(reached, |point| depth_at(point).map_or(0.0, |depth| depth.height));
            }
        }))
    }

    fn patches(&self, context: &mut LayerContext) -> Result<Vec<HeightGrid>, InputError> {
        /// In square metres: those of some 50 km of driving, and 600 MB.
        const LARGEST: f64 = 200e3;
        let raster = rasters::open(&self.file, self.crs.as_ref(), context)?;
        let mut patches = Vec::new();
        for square in squares_with_values(&raster, context)? {
            patches.extend(self.read(&raster, square, context)?);
            if patches.len() as f64 * PATCH * PATCH > LARGEST {
                let error =
                    self.file.error(format!("{} has over 20 hectares of ruts", raster.path.display()));
                return Err(error.help("clip it to where the mission goes, with 0 wherever there is no rut"));
            }
        }
        crate::gis::check_messages(&raster.path, context.warnings)?;
        if patches.is_empty() {
            context.note_off_site(&raster.path, raster.centre())?;
        }
        Ok(patches)
    }

    /// The depths in those patches of a square that have any.
    fn read(
        &self,
        raster: &Raster,
        square: MapRectangle,
        context: &LayerContext,
    ) -> Result<Vec<HeightGrid>, InputError> {
        const DEEPEST: f64 = 5.0;
        let Some(window) = raster.window(&context.world.frame, square, Ground::RUT_SPACING) else {
            return Ok(Vec::new());
        };
        let band = raster.band(1)?;
        let (scale, offset) = (band.scale().unwrap_or(1.0), band.offset().unwrap_or(0.0));
        let in_metres = |value: f32| if value.is_nan() { 0.0 } else { f64::from(value) * scale + offset };
        let depths: Vec<f64> = raster.read(1, &window)?.into_iter().map(in_metres).collect();
        if let Some(depth) = depths.iter().find(|depth| !(0.0..=DEEPEST).contains(*depth)) {
            let error = self.file.error(format!("{} has a rut {depth:.2} m deep", raster.path.display()));
            return Err(
                error.help("it must hold depths, not elevations: from 0 to 5, in metres, positive down")
            );
        }
        if depths.iter().all(|depth| *depth == 0.0) {
            return Ok(Vec::new());
        }
        let depth_at = |point: Point2<f64>| {
            window.neighbours(window.locate(point)).map(|(index, weight)| depths[index] * weight).sum()
        };
        let patches = (0..PATCHES * PATCHES).map(|index| {
            let min = square.min + Vector2::new(index % PATCHES, index / PATCHES).cast() * PATCH;
            HeightGrid::from_fn(
                MapRectangle { min, max: min + Vector2::repeat(PATCH) },
                Ground::RUT_SPACING,
                depth_at,
            )
        });
        Ok(patches.filter(|patch| patch.bounds()[1] > 1e-4).collect())
    }
}

/// The squares of the site for which the file stores anything. Ruts are sparse, and so is a saved file.
fn squares_with_values(raster: &Raster, context: &LayerContext) -> Result<Vec<MapRectangle>, InputError> {
    let mut squares = BTreeSet::new();
    for corners in raster.stored_blocks(1)? {
        let block =
            MapRectangle::around(corners.into_iter().map(|corner| context.world.frame.to_local(corner)));
        let Some(part) = block.and_then(|block| block.intersection(context.area())) else { continue };
        let [first, last] = [part.min, part.max].map(|corner| corner.map(|at| (at / SQUARE).floor() as i32));
        squares
            .extend((first.y..=last.y).flat_map(|row| (first.x..=last.x).map(move |column| [row, column])));
    }
    let area = |[row, column]: [i32; 2]| {
        let min = Point2::new(column, row).cast::<f64>() * SQUARE;
        MapRectangle { min, max: min + Vector2::repeat(SQUARE) }
    };
    Ok(squares.into_iter().map(area).collect())
}
