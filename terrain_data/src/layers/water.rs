//! The layer `water`: lakes and rivers, with or without a depth.

use std::f64::consts::TAU;
use std::sync::Arc;

use config::{InputError, quantity};
use geo::Polygon;
use nalgebra::{Isometry3, Point2, Vector2};
use schemars::JsonSchema;
use serde::Deserialize;
use world::objects::{MeshBuilder, Object, ObjectClass, SurfaceTexture};
use world::{HeightGrid, MapRectangle, Route, WaterBody, World, WorldEdit};

use super::cover::{lay, surface_or};
use super::library::CoverMap;
use super::lines::LayerLineIndex;
use super::rasters::RasterBand;
use super::shapes::{RasterisedPolygons, ShapePurpose, ShapeSource};
use super::{LayerContext, earthworks};
use crate::vector::osm::tags::DefaultTagFilter;

quantity!(Depth: LENGTH, 0.01..=100.0);
quantity!(Level: LENGTH, -11e3..=9e3);
quantity!(Bank: LENGTH, 0.2..=500.0);
quantity!(Bearing: ANGLE, -TAU..=TAU);
quantity!(FlowSpeed: SPEED, 0.0..=10.0);

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct WaterSpec {
    from: ShapeSource,
    /// Whether it can be forded, though its depth is not given.
    #[serde(default)]
    shallow: bool,
    /// Below the elevation data, which show its surface.
    depth: Option<Depth>,
    /// The width over which it reaches that depth.
    bank: Option<Bank>,
    /// The elevation of its surface, where the elevation data show its bed.
    level: Option<Level>,
    /// A raster of depths below the elevation data.
    bathymetry: Option<ShapeSource>,
    flow: Option<FlowSpec>,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct FlowSpec {
    /// Clockwise from north.
    to: Bearing,
    speed: FlowSpeed,
}

/// Where the bed is.
enum Bed {
    Dug {
        depth: f64,
        bank: f64,
    },
    /// As the ground is, under water up to this z.
    Flooded(f64),
    Surveyed(RasterBand),
}

impl WaterSpec {
    pub fn prepare(&self, context: &mut LayerContext) -> Result<WorldEdit, InputError> {
        let bed = self.bed(context)?;
        let unknown = surface_or(None, if self.shallow { "shallow_water" } else { "water" }, context.world)?;
        let known = if bed.is_some() { surface_or(None, "river_bed", context.world)? } else { unknown };
        let theme = if self.from.has_width() { DefaultTagFilter::Waters } else { DefaultTagFilter::Lakes };
        let lakes = self.from.read_polygons(ShapePurpose::new("water").themed(theme), [], context)?;
        for (polygon, feature) in &lakes {
            context.budget.walk(&feature.lines(), 100.0)?;
            let per_height = if bed.is_some() { 100.0 } else { 10.0 };
            context.budget.sweep(
                MapRectangle::of(polygon),
                per_height * context.world.ground.base().spacing().powi(-2),
                context.world,
            )?;
            if let Some(Bed::Dug { bank, .. }) = bed {
                earthworks::check_cost(&feature.lines(), bank, bank / 4.0, context)?;
            }
        }
        let flow = self
            .flow
            .map_or(Vector2::zeros(), |it| Vector2::new(libm::sin(*it.to), libm::cos(*it.to)) * *it.speed);
        Ok(WorldEdit::new(move |world| {
            let mut surfaces = Vec::new();
            for (polygon, feature) in &lakes {
                let Some(region) = RasterisedPolygons::new([polygon].into_iter(), world) else { continue };
                let lake = Lake { polygon, region, shores: feature.lines() };
                lake.fill_holes(world);
                if !matches!(bed, Some(Bed::Flooded(_))) {
                    lay(world, CoverMap::Surface, polygon, unknown);
                }
                if bed.is_none() {
                    world.cover.surface_map.trace_if_narrow(polygon, unknown);
                }
                if let Some(surface) = bed.as_ref().and_then(|bed| lake.deepen(bed, known, world)) {
                    surfaces.push(surface_object(&surface));
                    Arc::make_mut(&mut world.waters).push(WaterBody { surface, flow });
                }
            }
            if !surfaces.is_empty() {
                Arc::make_mut(&mut world.scenery).add(surfaces);
            }
        }))
    }

    fn bed(&self, context: &mut LayerContext) -> Result<Option<Bed>, InputError> {
        if self.bank.is_some() && self.depth.is_none() {
            return Err(InputError::new("`bank` is the width over which the water reaches its `depth`")
                .help("add `depth`, or remove `bank`"));
        }
        Ok(match (self.depth, self.level, &self.bathymetry, self.shallow) {
            (None, None, None, _) if self.flow.is_some() => {
                Err(InputError::new("water that flows needs a depth")
                    .help("add `depth`, `level` or `bathymetry`"))?
            }
            (None, None, None, _) => None,
            (Some(depth), None, None, false) => {
                Some(Bed::Dug { depth: *depth, bank: self.bank.map_or((4.0 * *depth).max(1.0), |it| *it) })
            }
            (None, Some(level), None, false) => {
                let (level, [lowest, _]) =
                    (*level - context.world.frame.elevation_m, context.world.ground.base().bounds());
                if level <= lowest.into() {
                    let help = format!(
                        "`level` is an elevation, and the lowest of the site is {:.1} m",
                        f64::from(lowest) + context.world.frame.elevation_m
                    );
                    Err(InputError::new("this water is below all the ground").help(help))?;
                }
                Some(Bed::Flooded(level))
            }
            (None, None, Some(source), false) => {
                let band = source.band(context)?.ok_or_else(|| {
                    InputError::new("`bathymetry` must be a raster")
                        .help("give a GeoTIFF of depths in metres")
                })?;
                if band.values.iter().any(|depth| *depth < -0.05 || *depth > 100.0) {
                    Err(InputError::new("this `bathymetry` has values outside 0 to 100 m")
                        .help("give depths, which are positive downwards; put elevations of the bed into `elevation`, and give `level`"))?;
                }
                Some(Bed::Surveyed(band))
            }
            _ => Err(InputError::new("this says in two ways how deep the water is")
                .help("give one of `depth`, `level`, `bathymetry` and `shallow`"))?,
        })
    }
}

struct Lake<'a> {
    polygon: &'a Polygon,
    region: RasterisedPolygons,
    shores: Vec<Route>,
}

impl Lake<'_> {
    /// Water gives a laser no returns, so surveys have holes there. They are filled to the level of the lowest bank.
    fn fill_holes(&self, world: &mut World) {
        let banks = self
            .shores
            .iter()
            .flat_map(|shore| shore.stations_every(1.0).map(|station| shore.point_at(station)));
        let level =
            banks.filter_map(|point| world.ground.at(point)).map(|bank| bank.height).fold(f64::NAN, f64::min);
        if let Some(area) = MapRectangle::of(self.polygon) {
            world.ground.reshape(area, &|point, height| {
                if height.is_nan() && self.region.contains(point) { level } else { height }
            });
        }
    }

    /// Shapes its bed, covers that with a surface, and gives the z of the water.
    fn deepen(&self, bed: &Bed, bed_surface: u8, world: &mut World) -> Option<HeightGrid> {
        /// In metres. The water's mesh reaches under the banks, and must not show through them.
        const BELOW_BANKS: f64 = 0.02;
        const MOST_CELLS: f64 = 40e3;
        let area = MapRectangle::of(self.polygon)?.intersection(world.ground.base().area())?;
        let spacing = world.ground.base().spacing().min(2.0).max((area.size().product() / MOST_CELLS).sqrt());
        let (shores, ground) = (LayerLineIndex::new(&self.shores), &world.ground);
        let level = |point: Point2<f64>| match bed {
            _ if !self.region.contains(point) && shores.nearest(point, 1.5 * spacing).is_none() => f64::NAN,
            Bed::Flooded(level) => *level,
            // The lowest nearby, so that the water does not climb its banks.
            _ => {
                let around =
                    MapRectangle::centred(point, Vector2::repeat(3.0 * spacing)).outline(2).chain([point]);
                around.filter_map(|point| ground.at(point)).map(|it| it.height).fold(f64::NAN, f64::min)
                    - BELOW_BANKS
            }
        };
        let surface = HeightGrid::from_fn(area.grown(spacing), spacing, level);
        if let Bed::Dug { bank, .. } = *bed {
            shores.refine(&mut world.ground, bank, bank / 4.0);
        }
        world.ground.reshape(area, &|point, height| {
            let Some(water) = surface.at(point).filter(|_| self.region.contains(point)) else {
                return height;
            };
            match *bed {
                Bed::Dug { depth, bank } => {
                    let share =
                        shores.nearest(point, bank).map_or(1.0, |shore| (shore.distance / bank).min(1.0));
                    height + (water.height - depth - height) * share
                }
                Bed::Surveyed(ref depths) => {
                    depths.at(point).map_or(height, |depth| water.height - f64::from(depth))
                }
                Bed::Flooded(_) => height,
            }
        });
        let ground = &world.ground;
        let is_known = |point| match bed {
            Bed::Dug { .. } => true,
            Bed::Surveyed(depths) => depths.at(point).is_some(),
            Bed::Flooded(level) => ground.at(point).is_some_and(|it| it.height < *level),
        };
        world.cover.surface_map.fill_where(self.polygon, bed_surface, is_known);
        Some(surface)
    }
}

/// What sensors see of the water.
fn surface_object(surface: &HeightGrid) -> Object {
    let (mut sketch, [columns, rows]) = (MeshBuilder::default(), surface.size());
    for [column, row] in (1..rows).flat_map(|row| (1..columns).map(move |column| [column, row])) {
        let corners = [[column - 1, row - 1], [column, row - 1], [column, row], [column - 1, row]].map(
            |[column, row]| {
                surface.position(column, row).coords.cast::<f32>().push(surface.vertex(column, row)).into()
            },
        );
        if corners.iter().all(|corner: &nalgebra::Point3<f32>| corner.z.is_finite()) {
            sketch.polygon(&corners, SurfaceTexture::Glass.coloured(0x34505a));
        }
    }
    Object { is_solid: false, ..Object::new(ObjectClass::Water, sketch.finish(), Isometry3::identity()) }
}
