//! A photograph draped on the ground.

use config::{InputError, Located, ShortOrLong, store};
use gdal::raster::GdalDataType;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use world::WorldEdit;
use world::cover::CellGrid;

use super::{LayerContext, rasters};
use crate::raster::{Raster, RasterWindow};

/// A photograph is thinned to this many pixels over the site.
const MOST_PIXELS: f64 = 25e6;

/// A file's name, or `{file, crs}`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(transparent)]
pub(super) struct ImagerySpec(Located<ShortOrLong<String, ImageryFileSpec>>);

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ImageryFileSpec {
    file: Located<String>,
    crs: Option<Located<String>>,
}

/// The part that is on the site.
#[derive(Serialize, Deserialize)]
struct SiteImage {
    /// Of the cells that it is to be painted on.
    spacing: f64,
    window: RasterWindow,
    pixels: Vec<[u8; 4]>,
}

impl ImagerySpec {
    pub fn prepare(&self, context: &mut LayerContext) -> Result<WorldEdit, InputError> {
        let Some(SiteImage { spacing, window, pixels }) = store::value("imagery", || self.read(context))?
        else {
            return Ok(WorldEdit::new(|_| {}));
        };
        let area = context.area();
        context.budget.sweep(Some(area), 60.0 / (spacing * spacing), context.world)?;
        Ok(WorldEdit::new(move |world| {
            world.cover.imagery.get_or_insert_with(|| CellGrid::new(area, spacing, [0; 4])).paint(|point| {
                let at = window.locate(point);
                window.index(at).filter(|&index| pixels[index][3] > 0)?;
                let mut sum = nalgebra::Vector4::<f64>::zeros();
                for (index, weight) in window.neighbours(at).filter(|(index, _)| pixels[*index][3] > 0) {
                    sum += nalgebra::Vector4::from(pixels[index]).cast() * weight;
                }
                Some((sum * 255.0 / sum.w).map(|level| (level + 0.5) as u8).into())
            });
        }))
    }

    fn read(&self, context: &mut LayerContext) -> Result<Option<SiteImage>, InputError> {
        let raster = match &self.0.value {
            ShortOrLong::Short(name) => {
                rasters::open(&Located { value: name.clone(), place: self.0.place.clone() }, None, context)
            }
            ShortOrLong::Long(keys) => rasters::open(&keys.file, keys.crs.as_ref(), context),
        }?;
        let area = context.area();
        let spacing = raster
            .cell_size(context.world.frame.origin)
            .min()
            .max((area.size().product() / MOST_PIXELS).sqrt());
        // An odd stride can leave up to three times the pixels each way that were asked for.
        let Some(window) = rasters::window(&raster, 1.5 * spacing, context)? else {
            return Ok(None);
        };
        let pixels = read_colours(&raster, &window)?;
        raster.account_for(
            &window,
            "imagery",
            pixels.iter().filter(|pixel| pixel[3] == 0).count(),
            context.warnings,
        )?;
        Ok(Some(SiteImage { spacing, pixels, window }))
    }
}

/// Red, green, blue, and 255 where there is a value: from three bands, a palette, or shades of grey.
fn read_colours(raster: &Raster, window: &RasterWindow) -> Result<Vec<[u8; 4]>, InputError> {
    let first = raster.band(1)?;
    if let Some(palette) = first.color_table() {
        let colour = |index: f32| {
            let entry = palette.entry_as_rgb(index as usize).filter(|entry| entry.a > 0 && !index.is_nan());
            entry.map_or([0; 4], |entry| [entry.r as u8, entry.g as u8, entry.b as u8, 255])
        };
        return Ok(raster.read_for_picture(1, window)?.into_iter().map(colour).collect());
    }
    let mut pixels = vec![[0; 4]; window.size.product()];
    let mut levels = (first.band_type() == GdalDataType::UInt8).then_some([0.0, 255.0]);
    for (channel, name) in ["Red", "Green", "Blue"].into_iter().enumerate() {
        let is_named =
            |&band: &usize| raster.band(band).is_ok_and(|band| band.color_interpretation().name() == name);
        let by_order = if raster.band_count() >= 3 { channel + 1 } else { 1 };
        let values =
            raster.read_for_picture((1..=raster.band_count()).find(is_named).unwrap_or(by_order), window)?;
        let [black, white] = *levels.get_or_insert_with(|| black_and_white(&values));
        // A dark pixel may hold the nodata value in one band alone.
        for (pixel, value) in pixels.iter_mut().zip(values).filter(|(_, value)| !value.is_nan()) {
            (pixel[channel], pixel[3]) = (((value - black) / (white - black) * 255.0).round() as u8, 255);
        }
    }
    Ok(pixels)
}

/// Deeper pictures seldom use their whole range, so the 2nd and 98th percentiles are taken as dark and light grey.
fn black_and_white(values: &[f32]) -> [f32; 2] {
    let mut sample: Vec<f32> =
        values.iter().step_by(values.len() / 10_000 + 1).copied().filter(|value| !value.is_nan()).collect();
    sample.sort_by(f32::total_cmp);
    let [dark, light] =
        [2, 98].map(|percentile| sample.get(sample.len() * percentile / 100).copied().unwrap_or_default());
    let margin = ((light - dark) / 4.0).max(light.abs() * 1e-3).max(1e-6);
    [dark - margin, light + margin]
}
