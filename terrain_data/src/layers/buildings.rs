//! Buildings, extruded from their footprints.

use std::sync::Arc;

use config::{InputError, Located, quantity};
use geo::orient::Direction;
use geo::{InteriorPoint, Orient, Polygon, TriangulateEarcut};
use nalgebra::{Isometry3, Point2, Point3, Vector3};
use schemars::JsonSchema;
use serde::Deserialize;
use world::objects::{Material, MeshBuilder, Object, ObjectClass, SurfaceTexture};
use world::random::SmoothNoise;
use world::{World, WorldEdit};

use super::budget::LimitedResource;
use super::library::{CoverMap, HexColour};
use super::measure::FeatureValue;
use super::rasters::CanopyOrRoofRasterSpec;
use super::shapes::{ShapePurpose, ShapeSource};
use super::{LayerContext, cover};
use crate::vector::osm::tags::DefaultTagFilter;

quantity!(Height: LENGTH, 0.5..=900.0);

const DEFAULT_HEIGHT: f64 = 6.0;
const WALLS: [u32; 5] = [0x9c6a52, 0xc9bfa8, 0x8a5844, 0xb0aca4, 0xb08c68];

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct BuildingsSpec {
    from: ShapeSource,
    /// Above the highest ground at the walls.
    height: Option<FeatureValue<Height>>,
    /// Takes the place of `height` where it has a value.
    roofs: Option<CanopyOrRoofRasterSpec>,
    name: Option<Located<String>>,
    colour: Option<HexColour>,
}

impl BuildingsSpec {
    pub fn prepare(&self, context: &mut LayerContext) -> Result<WorldEdit, InputError> {
        let footprints = self.from.read_polygons(
            ShapePurpose::new("buildings").themed(DefaultTagFilter::Buildings).with_points(),
            self.height.as_ref().and_then(FeatureValue::attribute),
            context,
        )?;
        let roofs = self.roofs.as_ref().map(|roofs| roofs.read(900.0, context)).transpose()?;
        let floor = cover::surface_or(None, "concrete", context.world)?;
        let mut buildings = Vec::new();
        for (footprint, feature) in footprints {
            let Some(inside) = footprint.interior_point().map(|point| Point2::new(point.x(), point.y()))
            else {
                continue;
            };
            let [low, high] = FeatureValue::range_or_tag(self.height.as_ref(), "height", &feature)?
                .unwrap_or([DEFAULT_HEIGHT; 2]);
            let roof = roofs
                .as_ref()
                .and_then(|roofs| roofs.height_at(inside, context.world))
                .filter(|roof| *roof > 2.0);
            let triangles = |edge: geo::Line| {
                3.0 + 2.0 * windows(edge.dx().abs() + edge.dy().abs(), roof.unwrap_or(high)) as f64
            };
            context.budget.spend(
                LimitedResource::Triangles,
                geo::LinesIter::lines_iter(&footprint).map(triangles).sum(),
            )?;
            let chance = |key| (SmoothNoise(key).lattice(inside.x as i64, inside.y as i64) + 1.0) / 2.0;
            let walls = SurfaceTexture::Rough.coloured(WALLS[(chance(1) * 4.99) as usize]);
            buildings.push(Building {
                footprint: footprint.orient(Direction::Default),
                inside,
                height: low + (high - low) * chance(2),
                roof: roof
                    .zip(context.world.ground.at(inside))
                    .map(|(height, ground)| ground.height + height),
                walls: self.colour.map_or(walls, |paint| Material { colour: paint.0, ..walls }),
            });
        }
        let name: Option<Arc<str>> = self.name.as_ref().map(|name| name.as_str().into());
        Ok(WorldEdit::new(move |world| {
            let built = buildings.iter().filter_map(|building| building.build(world));
            let objects: Vec<_> = built.map(|object| Object { name: name.clone(), ..object }).collect();
            Arc::make_mut(&mut world.scenery).add(objects);
            // Nothing grows on a floor.
            buildings
                .iter()
                .for_each(|building| CoverMap::Surface.of(&mut world.cover).fill(&building.footprint, floor));
        }))
    }
}

struct Building {
    /// With the inside on the left of every edge.
    footprint: Polygon,
    inside: Point2<f64>,
    height: f64,
    /// Its z, where a raster gives it.
    roof: Option<f64>,
    walls: Material,
}

impl Building {
    /// `None` if it is off the site. A survey often has no ground under a building, which must stand there all the same.
    fn build(&self, world: &World) -> Option<Object> {
        let corners = self.footprint.exterior().coords().map(|corner| Point2::new(corner.x, corner.y));
        let mut grounds: Vec<f64> =
            corners.filter_map(|corner| Some(world.ground.at(corner)?.height)).collect();
        if grounds.is_empty() {
            let on_site =
                world::MapRectangle::of(&self.footprint)?.intersection(world.ground.base().area())?;
            grounds.push(world.ground.height_near(on_site.centre()));
        }
        let (lowest, floor) =
            (grounds.iter().copied().reduce(f64::min)?, grounds.iter().copied().reduce(f64::max)?);
        let at = |corner: geo::Coord, z: f64| {
            Point3::new(corner.x - self.inside.x, corner.y - self.inside.y, z).cast()
        };

        let height = self.roof.map_or(self.height, |roof| (roof - floor).max(0.5));
        let (mut sketch, footing) = (MeshBuilder::default(), lowest - floor - 1.0);
        for edge in geo::LinesIter::lines_iter(&self.footprint) {
            let wall = [(edge.start, footing), (edge.end, footing), (edge.end, height), (edge.start, height)];
            sketch.polygon(&wall.map(|(corner, z)| at(corner, z)), self.walls);
            add_windows(&mut sketch, at(edge.start, 0.0), at(edge.end, 0.0), height as f32);
        }
        for triangle in self.footprint.earcut_triangles() {
            sketch.polygon(
                &triangle.to_array().map(|corner| at(corner, height)),
                SurfaceTexture::Rough.coloured(0x66605c),
            );
        }
        Some(Object::new(
            ObjectClass::Building,
            sketch.finish(),
            Isometry3::from(self.inside.coords.push(floor)),
        ))
    }
}

const BAY: f32 = 2.8;
const STOREY: f32 = 3.0;
/// In one wall.
const MOST_WINDOWS: usize = 400;

fn windows(length: f64, height: f64) -> usize {
    ((length as f32 / BAY) as usize).saturating_mul((height as f32 / STOREY) as usize).min(MOST_WINDOWS)
}

fn add_windows(sketch: &mut MeshBuilder, start: Point3<f32>, end: Point3<f32>, height: f32) {
    let (bays, storeys) = (((end - start).norm() / BAY) as usize, (height / STOREY) as usize);
    let along = (end - start).normalize();
    let proud = along.cross(&Vector3::z()) * 0.02;
    for (storey, bay) in
        (0..storeys).flat_map(|storey| (0..bays).map(move |bay| (storey, bay))).take(MOST_WINDOWS)
    {
        let sill = start.lerp(&end, (bay as f32 + 0.5) / bays as f32)
            + proud
            + Vector3::z() * (storey as f32 * STOREY + 1.0);
        let corners = [(-0.6, 0.0), (0.6, 0.0), (0.6, 1.4), (-0.6, 1.4)]
            .map(|(x, z)| sill + along * x + Vector3::z() * z);
        sketch.polygon(&corners, SurfaceTexture::Glass.coloured(0x303a44));
    }
}
