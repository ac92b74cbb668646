//! Layers of objects: one at each point, in a row along each line, and scattered over each polygon.

use std::collections::HashSet;
use std::f64::consts::TAU;
use std::sync::Arc;

use config::{InputError, Located, quantity};
use geo::{Geometry, Polygon, Rect};
use nalgebra::{Isometry3, Point2, UnitQuaternion, Vector3};
use rand::RngExt;
use schemars::JsonSchema;
use serde::Deserialize;
use world::objects::{Object, ObjectClass};
use world::random::{SmoothNoise, stream};
use world::{Route, World, WorldEdit};

use super::LayerContext;
use super::budget::LimitedResource;
use super::measure::FeatureValue;
use super::rasters::{CanopyOrRoofRasterSpec, SurfaceHeights};
use super::shapes::{LocalFeature, RasterisedPolygons, ShapePurpose, ShapeSource};
use crate::meshes::{LoadedModel, ModelSpec};
use crate::vector::osm::tags::DefaultTagFilter;

quantity!(Height: LENGTH, 0.02..=150.0);
quantity!(Density: DENSITY, 1e-8..=50.0);
quantity!(Spacing: LENGTH, 0.1..=10e3);
quantity!(StemDiameter: LENGTH, 5e-4..=2.0);
quantity!(StemCount: NUMBER, 1.0..=1000.0);
quantity!(Yaw: ANGLE, -TAU..=TAU);

/// A canopy lower than this, in metres, is undergrowth.
const LOWEST_CANOPY: f64 = 2.0;

/// What a kind of layer places, unless it is told otherwise.
pub(super) struct ScatterDefaults {
    kind: &'static str,
    models: &'static [&'static str],
    class: Option<ObjectClass>,
    /// Per square metre.
    density: Option<f64>,
}

pub(super) const TREES: ScatterDefaults = ScatterDefaults {
    kind: "trees",
    models: &["conifer", "broadleaf"],
    class: Some(ObjectClass::Tree),
    density: Some(0.02),
};
pub(super) const BUSHES: ScatterDefaults = ScatterDefaults {
    kind: "bushes",
    models: &["bush"],
    class: Some(ObjectClass::Bush),
    density: Some(0.01),
};
pub(super) const GRASS: ScatterDefaults = ScatterDefaults {
    kind: "grass",
    models: &["grass"],
    class: Some(ObjectClass::Grass),
    density: Some(0.5),
};
pub(super) const ROCKS: ScatterDefaults = ScatterDefaults {
    kind: "rocks",
    models: &["rock"],
    class: Some(ObjectClass::Rock),
    density: Some(0.002),
};
pub(super) const OBJECTS: ScatterDefaults =
    ScatterDefaults { kind: "objects", models: &[], class: None, density: None };

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ScatterSpec {
    /// The whole site, if left out.
    from: Option<ShapeSource>,
    model: Option<ModelSpec>,
    class: Option<ObjectClass>,
    name: Option<Located<String>>,
    height: Option<FeatureValue<Height>>,
    /// Gives the heights, and leaves bare what is low or has no value.
    canopy: Option<CanopyOrRoofRasterSpec>,
    /// Over polygons.
    density: Option<Density>,
    /// Along lines.
    spacing: Option<Spacing>,
    /// Anticlockwise from east, or from the direction of a line.
    yaw: Option<FeatureValue<Yaw>>,
    solid: Option<bool>,
    /// Of each plant. With one of these, it gives way to a vehicle that is strong enough.
    stem_diameter: Option<StemDiameter>,
    stems: Option<StemCount>,
    #[serde(default)]
    seed: u64,
}

/// Where one object goes, and the ranges from which its height and yaw are drawn.
#[derive(Clone, Copy)]
struct ObjectPosition {
    point: Point2<f64>,
    heights: Option<[f64; 2]>,
    yaws: Option<[f64; 2]>,
    /// That of the line it is on.
    direction: f64,
    is_scattered: bool,
}

impl ScatterSpec {
    pub fn prepare(
        &self,
        defaults: &ScatterDefaults,
        context: &mut LayerContext,
    ) -> Result<WorldEdit, InputError> {
        let looks = match &self.model {
            Some(model) => vec![model.load(context.warnings)?],
            None if defaults.models.is_empty() => {
                Err(InputError::new("these objects have no `model`").help(LoadedModel::choices("")))?
            }
            None => defaults.models.iter().filter_map(|name| LoadedModel::built_in(name)).collect(),
        };
        let class = self.class.or(defaults.class).unwrap_or(looks[0].class);
        let model = self.model.as_ref().map_or("", ModelSpec::name);
        let seed = stream(self.seed, &format!("{}{model}", defaults.kind)).random();
        let spots = self.spots(defaults, &looks[0], seed, context)?.into_boxed_slice();
        let has_stems = self.stem_diameter.is_some() || self.stems.is_some();
        if has_stems && !matches!(class, ObjectClass::Grass | ObjectClass::Bush | ObjectClass::Tree) {
            Err(InputError::new("only plants have stems")
                .help("remove `stem_diameter` and `stems`, or set `class`"))?;
        }
        let yields = has_stems
            || self.solid.is_none() && looks[0].heights.is_some() && !config::store::recalls_version_1();
        let planting = ObjectPlacement {
            stems: yields.then(|| [self.stem_diameter.map(|it| *it), self.stems.map(|it| *it)]),
            looks,
            class,
            name: self.name.as_ref().map(|name| name.as_str().into()),
            is_solid: self.solid.unwrap_or(!matches!(class, ObjectClass::Grass | ObjectClass::Bush)),
            canopy: self.canopy.as_ref().map(|canopy| canopy.read(70.0, context)).transpose()?,
            keeps_off_roads: defaults.class.is_some(),
            seed,
        };
        if !spots.is_empty() && spots.iter().all(|spot| planting.place(spot, context.world).is_none()) {
            let warning = InputError::new(format!("no {} are placed by this layer", defaults.kind));
            context.warnings.push(warning.help(
                "they need ground under them, and plants and rocks are not scattered on paving or water",
            ));
        }
        Ok(WorldEdit::new(move |world| {
            let objects: Vec<_> = spots.iter().filter_map(|spot| planting.place(spot, world)).collect();
            Arc::make_mut(&mut world.scenery).add(objects);
        }))
    }

    fn spots(
        &self,
        defaults: &ScatterDefaults,
        look: &LoadedModel,
        seed: u32,
        context: &mut LayerContext,
    ) -> Result<Vec<ObjectPosition>, InputError> {
        let attributes = [
            self.height.as_ref().and_then(FeatureValue::attribute),
            self.yaw.as_ref().and_then(FeatureValue::attribute),
        ];
        let (site, purpose) = (context.area(), ShapePurpose::new(defaults.kind).with_points());
        let features = match &self.from {
            Some(from) if defaults.class == Some(ObjectClass::Tree) => {
                from.read(purpose.themed(DefaultTagFilter::Trees), attributes.into_iter().flatten(), context)?
            }
            Some(from) => from.read(purpose, attributes.into_iter().flatten(), context)?,
            None => vec![LocalFeature::plain(
                Rect::new((site.min.x, site.min.y), (site.max.x, site.max.y)).to_polygon(),
            )],
        };
        // Where polygons overlap, they share their points.
        let (mut spots, mut taken) = (Vec::new(), HashSet::new());
        for feature in &features {
            let heights = FeatureValue::range_or_tag(self.height.as_ref(), "height", feature)?;
            let yaws = self.yaw.as_ref().map(|yaw| yaw.range(feature)).transpose()?;
            let spot = |point, direction, is_scattered| ObjectPosition {
                point,
                heights,
                yaws,
                direction,
                is_scattered,
            };
            let (before, left) =
                (spots.len(), (context.budget.left(LimitedResource::Objects) + 1.0) as usize);
            match &feature.geometry {
                Geometry::Point(point) => spots.push(spot(Point2::new(point.x(), point.y()), 0.0, false)),
                Geometry::Polygon(polygon) => {
                    let missing = || {
                        InputError::new("objects over an area need a `density`")
                            .help("add one, such as `20 /ha`")
                    };
                    let density =
                        self.density.map(|density| *density).or(defaults.density).ok_or_else(missing)?;
                    context.charge_fill(polygon)?;
                    context.budget.sweep(world::MapRectangle::of(polygon), 20.0 * density, context.world)?;
                    spots.extend(
                        scatter(polygon, density, seed, context.world)
                            .filter(|point| taken.insert([point.x, point.y].map(f64::to_bits)))
                            .take(left)
                            .map(|point| spot(point, 0.0, true)),
                    );
                }
                _ => {
                    let spacing = self.spacing.map_or_else(|| look.length(), |spacing| *spacing);
                    let lines = feature.lines();
                    context.budget.walk(&lines, 100.0 / spacing)?;
                    let row = lines
                        .iter()
                        .flat_map(|line| row(line, spacing))
                        .filter(|(point, _)| site.contains(*point));
                    spots.extend(row.take(left).map(|(point, direction)| spot(point, direction, false)));
                }
            }
            context.budget.spend(LimitedResource::Objects, (spots.len() - before) as f64)?;
        }
        Ok(spots)
    }
}

/// Points and directions every `spacing` along each leg, centred on it, so that long objects lie end to end.
fn row(line: &Route, spacing: f64) -> impl Iterator<Item = (Point2<f64>, f64)> {
    let count = (line.length() / spacing + 1e-6).floor().max(1.0);
    let first = (line.length() - (count - 1.0) * spacing) / 2.0;
    let stations = (0..count as usize).map(move |index| first + index as f64 * spacing);
    stations.map(|station| (line.point_at(station), line.yaw_at(station)))
}

/// One point in each square of a lattice that is fixed to the origin: so a wider margin adds trees, and moves none.
fn scatter(
    polygon: &Polygon,
    density: f64,
    seed: u32,
    world: &World,
) -> impl Iterator<Item = Point2<f64>> + use<> {
    let side = 1.0 / density.sqrt();
    RasterisedPolygons::new([polygon].into_iter(), world).into_iter().flat_map(move |region| {
        let [columns, rows] = [0, 1].map(|axis| {
            (region.bounds.min[axis] / side).floor() as i64..=(region.bounds.max[axis] / side).floor() as i64
        });
        let point = move |column: i64, row: i64| {
            let jitter = |key: u32| 0.5 + 0.45 * SmoothNoise(seed ^ key).lattice(column, row);
            Point2::new(column as f64 + jitter(0x0101_0101), row as f64 + jitter(0x7654_3210)) * side
        };
        let lattice = rows.flat_map(move |row| columns.clone().map(move |column| point(column, row)));
        lattice.filter(move |point| region.contains(*point))
    })
}

struct ObjectPlacement {
    looks: Vec<LoadedModel>,
    class: ObjectClass,
    name: Option<Arc<str>>,
    is_solid: bool,
    /// Their diameter and their number, as far as given. `None` if the objects do not yield.
    stems: Option<[Option<f64>; 2]>,
    canopy: Option<SurfaceHeights>,
    keeps_off_roads: bool,
    seed: u32,
}

impl ObjectPlacement {
    fn stem_strength(&self, height: f64) -> f32 {
        /// In metres. A tree with a thicker trunk is no sapling, and to fell it is a collision.
        const SAPLING: f64 = 0.1;
        let Some([diameter, count]) = self.stems else { return 0.0 };
        let (usual_diameter, usual_count) = match self.class {
            ObjectClass::Grass => (0.003, 16.0),
            ObjectClass::Bush => (0.01 * height, 8.0),
            ObjectClass::Tree if diameter.is_some() || 0.037 * height < SAPLING => (0.037 * height, 1.0),
            _ => return 0.0,
        };
        world::stem_strength(diameter.unwrap_or(usual_diameter), count.unwrap_or(usual_count))
    }

    fn place(&self, spot: &ObjectPosition, world: &World) -> Option<Object> {
        let ObjectPosition { point, .. } = *spot;
        let ground = world.ground.at(point);
        let foot = if spot.is_scattered { ground?.height } else { super::footing(point, world)? };
        let surface = world.cover.surface_at(point).class;
        if spot.is_scattered
            && (surface == ObjectClass::Water || surface == ObjectClass::Road && self.keeps_off_roads)
        {
            return None;
        }
        let draw = |key: u32, [low, high]: [f64; 2]| {
            let noise = SmoothNoise(self.seed ^ key.wrapping_mul(0x9E37_79B1));
            low + (high - low)
                * (0.5 + 0.4999 * noise.lattice((point.x * 64.0) as i64, (point.y * 64.0) as i64))
        };
        let look = &self.looks[draw(1, [0.0, self.looks.len() as f64]) as usize];
        let mesh = look.variants[draw(2, [0.0, look.variants.len() as f64]) as usize].clone();
        let is_tree = |height: &f64| (LOWEST_CANOPY..130.0).contains(height);
        let height = match self.canopy.as_ref().map(|canopy| canopy.height_at(point, world).filter(is_tree)) {
            Some(None) if spot.is_scattered => return None,
            // What was put at a point of its own stands there, even where the canopy does not show it.
            Some(None) | None => spot.heights.or(look.heights).map(|heights| draw(3, heights)),
            Some(top) => top,
        };
        let usual_yaws = if spot.is_scattered || look.heights.is_some() { [0.0, TAU] } else { [0.0; 2] };
        let mut turn =
            UnitQuaternion::new(Vector3::z() * (spot.direction + draw(4, spot.yaws.unwrap_or(usual_yaws))));
        if let (Some(ground), ObjectClass::Barrier | ObjectClass::Vehicle | ObjectClass::Object) =
            (ground, self.class)
        {
            turn =
                UnitQuaternion::rotation_between(&Vector3::z(), &ground.normal()).unwrap_or_default() * turn;
        }
        Some(Object {
            name: self.name.clone(),
            scale: height.map_or(1.0, |height| height / f64::from(mesh.bounds().max.z).max(1e-3)),
            is_solid: self.is_solid,
            stem_strength: self.stem_strength(height.unwrap_or(mesh.bounds().max.z.into())),
            ..Object::new(self.class, mesh, Isometry3::from_parts(point.coords.push(foot).into(), turn))
        })
    }
}

/// Removes objects that earlier layers placed: those in an area, those of a name, or those that are both.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct RemoveObjectsSpec {
    from: Option<ShapeSource>,
    name: Option<Located<String>>,
}

impl RemoveObjectsSpec {
    pub fn prepare(&self, context: &mut LayerContext) -> Result<WorldEdit, InputError> {
        let areas = self
            .from
            .as_ref()
            .map(|from| from.read_polygons(ShapePurpose::new("clear"), [], context))
            .transpose()?;
        let region = areas
            .map(|areas| RasterisedPolygons::new(areas.iter().map(|(polygon, _)| polygon), context.world));
        let name = self.name.as_ref().map(|name| name.value.clone());
        if region.is_none() && name.is_none() {
            return Err(InputError::new("this does not say what to clear").help("give `from` or `name`"));
        }
        if let Some(name) = self.name.as_ref().filter(|name| context.world.scenery.named(name).is_empty()) {
            let names = context.world.scenery.names();
            let is_misspelt =
                config::closest(name, names.clone()).is_some() && !config::store::is_recalling();
            let error = name
                .error(format!("no object on the site is named `{}`", name.value))
                .help(config::did_you_mean(name, names));
            // An event that takes place earlier, though it is listed later, may lay it.
            if is_misspelt { Err(error)? } else { context.warnings.push(error) }
        }
        // An event keeps a byte for each cell of its area.
        let (area, cell) =
            (region.iter().flatten().next().map(|it| it.bounds), context.world.cover.surface_map.spacing());
        context.budget.sweep(area, 10.0 / (cell * cell), context.world)?;
        let clearing = Clearing { region, name };
        context.budget.remove_objects(clearing.candidates(context.world).len())?;
        Ok(WorldEdit::new(move |world| {
            let objects = clearing.candidates(world).into_iter().filter(|object| clearing.covers(object));
            for id in objects.map(|object| object.id).collect::<Vec<_>>() {
                Arc::make_mut(&mut world.scenery).remove(id);
            }
        }))
    }
}

/// What to remove.
struct Clearing {
    /// The inner `None` is an area that is off the site.
    region: Option<Option<RasterisedPolygons>>,
    name: Option<String>,
}

impl Clearing {
    fn candidates<'w>(&self, world: &'w World) -> Vec<&'w Object> {
        match (&self.name, &self.region) {
            (Some(name), _) => world.scenery.named(name),
            (None, Some(Some(region))) => {
                world.scenery.standing_in(region.bounds.grown(world.cover.surface_map.spacing()))
            }
            (None, _) => Vec::new(),
        }
    }

    fn covers(&self, object: &Object) -> bool {
        // A wall or a fence is one object that is in many places, so only its name can pick it.
        let is_inside = |region: &RasterisedPolygons| {
            region.contains(object.pose.translation.vector.xy().into())
                && !matches!(object.class, ObjectClass::Wall | ObjectClass::Fence | ObjectClass::Water)
        };
        self.region.as_ref().is_none_or(|region| region.as_ref().is_some_and(is_inside))
    }
}
