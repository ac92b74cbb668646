//! The layer `snow`: a soil of a stated depth, on top of the ground.

use std::cell::RefCell;
use std::collections::BTreeSet;

use config::{InputError, Located, quantity};
use geo::Polygon;
use nalgebra::Point2;
use schemars::JsonSchema;
use serde::Deserialize;
use world::cover::{GroundCover, Soil};
use world::objects::ObjectClass;
use world::{MapRectangle, WorldEdit};

use super::LayerContext;
use super::cover::surface_or;
use super::library::CoverMap;
use super::shapes::{RasterisedPolygons, ShapePurpose, ShapeSource};

quantity!(Depth: LENGTH, 0.01..=5.0);

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct SnowSpec {
    /// The whole site, if left out.
    from: Option<ShapeSource>,
    depth: Depth,
    /// The soil that it behaves as.
    is: Option<Located<String>>,
}

impl SnowSpec {
    pub fn prepare(&self, context: &mut LayerContext) -> Result<WorldEdit, InputError> {
        const MOST_SOILS: usize = 240;
        let (cover, name) =
            (&context.world.cover, self.is.clone().unwrap_or(Located::nowhere("snow".into())));
        let soil = cover.soils.get(usize::from(CoverMap::Soil.index_of(&name, cover)?)).cloned();
        let soil = soil.ok_or_else(|| name.error("snow is not rigid").help("name a soft soil"))?;
        let (depth, surface) = (*self.depth, surface_or(None, "snow", context.world)?);
        let polygons = match &self.from {
            Some(from) => from
                .read_polygons(ShapePurpose::new("snow"), [], context)?
                .into_iter()
                .map(|it| it.0)
                .collect(),
            None => {
                let MapRectangle { min, max } = context.area().grown(1.0);
                vec![geo::Rect::new((min.x, min.y), (max.x, max.y)).to_polygon()]
            }
        };
        let (cover, below) = (&context.world.cover, soils_below(&polygons, &context.world.cover));
        context.charge_paint(12.0 + 6.0 * below.len() as f64)?;
        let mut soils = below.iter().filter_map(|index| cover.soils.get(usize::from(*index)));
        if let Some(soft) = soils.find(|soil| soil.depth.is_none()) {
            Err(InputError::new(format!(
                "this snow lies on the soft soil `{}`, and two such layers are not modelled",
                soft.name
            ))
            .help("if that ground is frozen, put a layer `soil: {is: rigid}` before the snow"))?;
        }
        if cover.soils.len() + below.len() > MOST_SOILS {
            Err(InputError::new("the site has too many soils and depths of snow")
                .help(format!("keep to {MOST_SOILS}")))?;
        }
        Ok(WorldEdit::new(move |world| {
            let Some(region) = RasterisedPolygons::new(polygons.iter(), world) else { return };
            let (before, cover) = (world.cover.clone(), &mut world.cover);
            let is_covered = |point| region.contains(point) && takes_snow(&before, point);
            world.ground.reshape(region.bounds, &|point, height| {
                height + if is_covered(point) { depth } else { 0.0 }
            });
            for below in soils_below(&polygons, &before) {
                // Another event may have laid a soft soil since this layer was checked. That stays what a wheel meets.
                let Some(earlier) = before.soils.get(usize::from(below)).map_or(Some(0.0), |soil| soil.depth)
                else {
                    continue;
                };
                let index = cover.soils.len().min(GroundCover::RIGID.into()) as u8;
                cover.soils.extend(
                    (index < GroundCover::RIGID)
                        .then(|| Soil { depth: Some(earlier + depth), ..soil.clone() }),
                );
                let is_on_it = |point| soil_below(&before, point) == Some(below);
                polygons.iter().for_each(|polygon| cover.soil_map.fill_where(polygon, index, is_on_it));
            }
            for polygon in &polygons {
                cover.surface_map.fill_where(polygon, surface, |point| takes_snow(&before, point));
                cover
                    .imagery
                    .iter_mut()
                    .for_each(|it| it.fill_where(polygon, [0; 4], |point| takes_snow(&before, point)));
            }
        }))
    }
}

fn takes_snow(cover: &GroundCover, point: Point2<f64>) -> bool {
    let surface = cover.surface_at(point);
    surface.class != ObjectClass::Water && !surface.is_impassable
}

/// The index of the soil that a wheel meets at a point; `None` where no snow lies.
fn soil_below(cover: &GroundCover, point: Point2<f64>) -> Option<u8> {
    takes_snow(cover, point)
        .then(|| cover.soil_at(point).map_or(GroundCover::RIGID, |_| cover.soil_map.at(point)))
}

fn soils_below(polygons: &[Polygon], cover: &GroundCover) -> BTreeSet<u8> {
    let (mut cells, found) = (cover.soil_map.clone(), RefCell::new(BTreeSet::new()));
    for polygon in polygons {
        cells.fill_where(polygon, 0, |point| {
            found.borrow_mut().extend(soil_below(cover, point));
            false
        });
    }
    found.into_inner()
}
