//! Reading the rasters of layers.

use config::{InputError, Located, store};
use nalgebra::Point2;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use world::World;

use super::LayerContext;
use crate::length_unit::LengthUnit;
use crate::raster::{Raster, RasterWindow};

/// Opens a layer's raster.
pub(super) fn open(
    file: &Located<String>,
    crs: Option<&Located<String>>,
    context: &mut LayerContext,
) -> Result<Raster, InputError> {
    let path = file.path();
    Raster::open(&path, |stated, extent| {
        context.georeference.crs_of(&path, crs, stated, extent, context.warnings)
    })
    .map_err(|error| error.or_at(&file.place))
}

/// The part of a raster that is on the site, no finer than `resolution`. Warns if there is none.
pub(super) fn window(
    raster: &Raster,
    resolution: f64,
    context: &mut LayerContext,
) -> Result<Option<RasterWindow>, InputError> {
    let window = raster.window(&context.world.frame, context.area(), resolution);
    if window.is_none() {
        context.note_off_site(&raster.path, raster.centre())?;
    }
    Ok(window)
}

/// The first band of a raster, over the site.
#[derive(Serialize, Deserialize)]
pub(super) struct RasterBand {
    window: Option<RasterWindow>,
    pub values: Vec<f32>,
    /// The true size of a pixel.
    pub cell_size: f64,
}

impl RasterBand {
    pub fn read(raster: &Raster, used_as: &str, context: &mut LayerContext) -> Result<Self, InputError> {
        let window = window(raster, context.world.cover.surface_map.spacing(), context)?;
        let values = window.as_ref().map(|window| raster.read(1, window)).transpose()?.unwrap_or_default();
        let empty = values.iter().filter(|value| value.is_nan()).count();
        window.iter().try_for_each(|window| raster.account_for(window, used_as, empty, context.warnings))?;
        Ok(Self { window, values, cell_size: raster.cell_size(context.world.frame.origin).min() })
    }

    /// The index in `values` of the pixel under a point.
    pub fn index(&self, point: Point2<f64>) -> Option<usize> {
        self.window.as_ref().and_then(|window| window.index(window.locate(point)))
    }

    /// The value of the pixel under a point, if it has one.
    pub fn at(&self, point: Point2<f64>) -> Option<f32> {
        self.index(point).map(|index| self.values[index]).filter(|value| !value.is_nan())
    }
}

/// A raster of treetops or roofs.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct CanopyOrRoofRasterSpec {
    file: Located<String>,
    /// Both kinds are common, and near the sea their values look alike: so there is no default.
    above: HeightReference,
    unit: Option<LengthUnit>,
    crs: Option<Located<String>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum HeightReference {
    Ground,
    Sea,
}

#[derive(Serialize, Deserialize)]
pub(super) struct SurfaceHeights {
    band: RasterBand,
    above: HeightReference,
    /// From a stored value to metres.
    scale: f64,
    offset: f64,
}

impl CanopyOrRoofRasterSpec {
    /// Refuses a raster in which most heights come out below the ground or over `tallest`.
    pub fn read(&self, tallest: f64, context: &mut LayerContext) -> Result<SurfaceHeights, InputError> {
        store::value(&format!("heights in {}", self.file.path().display()), || {
            self.read_file(tallest, context)
        })
    }

    fn read_file(&self, tallest: f64, context: &mut LayerContext) -> Result<SurfaceHeights, InputError> {
        let raster = open(&self.file, self.crs.as_ref(), context)?;
        let (band, unit) = (raster.band(1)?, self.unit.map_or(1.0, LengthUnit::metres));
        let (scale, offset) = (band.scale().unwrap_or(1.0) * unit, band.offset().unwrap_or(0.0) * unit);
        let tops = SurfaceHeights {
            band: RasterBand::read(&raster, "heights", context)?,
            above: self.above,
            scale,
            offset,
        };

        let area = context.area();
        let lattice = (0..10_000).map(|index| nalgebra::Vector2::new(index % 100, index / 100).cast() / 99.0);
        let points =
            lattice.map(|share: nalgebra::Vector2<f64>| area.min + area.size().component_mul(&share));
        let heights: Vec<f64> = points.filter_map(|point| tops.height_at(point, context.world)).collect();
        let absurd: Vec<_> = heights.iter().filter(|&&height| !(-2.0..=tallest).contains(&height)).collect();
        if 2 * absurd.len() > heights.len() {
            let message = format!(
                "{} gives heights such as {:.0} m above the ground",
                raster.path.display(),
                absurd[0]
            );
            return Err(self.file.error(message).help("check `above` (ground or sea) and `unit`"));
        }
        let lowest = f64::from(context.world.ground.base().bounds()[0]) + context.world.frame.elevation_m;
        if self.above == HeightReference::Ground
            && lowest > 5.0
            && heights.len() > 20
            && heights.iter().all(|height| *height >= lowest)
        {
            let warning = format!("no value of {} is below the site's elevation", raster.path.display());
            context
                .warnings
                .push(self.file.error(warning).help("if they are elevations, write `above: sea`"));
        }
        Ok(tops)
    }
}

impl SurfaceHeights {
    /// How far above the ground the top is at a point.
    pub fn height_at(&self, point: Point2<f64>, world: &World) -> Option<f64> {
        let top = f64::from(self.band.at(point)?) * self.scale + self.offset;
        let ground = world.ground.at(point)?.height + world.frame.elevation_m;
        Some(if self.above == HeightReference::Sea { top - ground } else { top })
    }
}
