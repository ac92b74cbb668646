//! Layers: all that a site has beyond its heights, laid down in order.
//!
//! A layer is read once, into an [`WorldEdit`] that needs no files. So the same layer can be part of the site, or be laid
//! down while a mission runs. A kind of layer is a spec with a `prepare` function, and one line of [`LayerKind`].

#[cfg(test)]
mod account_tests;
#[cfg(test)]
mod awkward_tests;
mod budget;
mod buildings;
mod cover;
mod earthworks;
mod fences;
mod gazebo;
mod gnss_zones;
mod imagery;
pub(crate) mod library;
mod lines;
mod measure;
mod rasters;
mod ruts;
mod scatter;
mod shapes;
mod snow;
#[cfg(test)]
pub(crate) mod tests;
mod water;
mod zones;

use config::{InputError, Located};
use geo::Geometry;
use schemars::JsonSchema;
use serde::Deserialize;
use world::{MapRectangle, World, WorldEdit};

pub(crate) use self::budget::LayerBudget;
pub use self::budget::LayerCosts;
use self::library::CoverMap;
use crate::georeference::Georeference;

/// An entry of a site's `layers`: `kind: {settings}`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct LayerSpec(LayerKind);

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum LayerKind {
    Imagery(imagery::ImagerySpec),
    Surface(cover::CoverSpec),
    Soil(cover::CoverSpec),
    Roads(cover::RoadsSpec),
    Water(water::WaterSpec),
    Snow(snow::SnowSpec),
    Earthwork(earthworks::EarthworkSpec),
    Step(earthworks::StepSpec),
    HalfRound(earthworks::HalfRoundObstacleSpec),
    Ditch(earthworks::DitchSpec),
    RoughTrack(earthworks::RoughTrackSpec),
    Ruts(ruts::RutsSpec),
    Buildings(buildings::BuildingsSpec),
    Walls(fences::FenceSpec),
    Fences(fences::FenceSpec),
    Trees(scatter::ScatterSpec),
    Bushes(scatter::ScatterSpec),
    Grass(scatter::ScatterSpec),
    Rocks(scatter::ScatterSpec),
    Objects(scatter::ScatterSpec),
    Gazebo(gazebo::GazeboSpec),
    Clear(scatter::RemoveObjectsSpec),
    NoGo(zones::ZoneSpec),
    SpeedZone(zones::ZoneSpec),
    GnssZone(gnss_zones::GnssZoneSpec),
}

impl LayerSpec {
    pub(crate) fn prepare(spec: &Located<Self>, context: &mut LayerContext) -> Result<WorldEdit, InputError> {
        let known_warnings = context.warnings.len();
        if !matches!(spec.0, LayerKind::NoGo(_) | LayerKind::SpeedZone(_) | LayerKind::GnssZone(_)) {
            context.reach = 0.0;
        }
        let edit = match &spec.0 {
            LayerKind::Imagery(spec) => spec.prepare(context),
            LayerKind::Surface(spec) => spec.prepare(CoverMap::Surface, context),
            LayerKind::Soil(spec) => spec.prepare(CoverMap::Soil, context),
            LayerKind::Roads(spec) => spec.prepare(context),
            LayerKind::Water(spec) => spec.prepare(context),
            LayerKind::Snow(spec) => spec.prepare(context),
            LayerKind::GnssZone(spec) => spec.prepare(context),
            LayerKind::Earthwork(spec) => spec.prepare(context),
            LayerKind::Step(spec) => spec.prepare(context),
            LayerKind::HalfRound(spec) => spec.prepare(context),
            LayerKind::Ditch(spec) => spec.prepare(context),
            LayerKind::RoughTrack(spec) => spec.prepare(context),
            LayerKind::Ruts(spec) => spec.prepare(context),
            LayerKind::Buildings(spec) => spec.prepare(context),
            LayerKind::Walls(spec) => spec.prepare(fences::FenceStyle::Wall, context),
            LayerKind::Fences(spec) => spec.prepare(fences::FenceStyle::Fence, context),
            LayerKind::Trees(spec) => spec.prepare(&scatter::TREES, context),
            LayerKind::Bushes(spec) => spec.prepare(&scatter::BUSHES, context),
            LayerKind::Grass(spec) => spec.prepare(&scatter::GRASS, context),
            LayerKind::Rocks(spec) => spec.prepare(&scatter::ROCKS, context),
            LayerKind::Objects(spec) => spec.prepare(&scatter::OBJECTS, context),
            LayerKind::Gazebo(spec) => spec.prepare(context),
            LayerKind::Clear(spec) => spec.prepare(context),
            LayerKind::NoGo(spec) => spec.prepare_no_go(context),
            LayerKind::SpeedZone(spec) => spec.prepare_speed_zone(context),
        };
        for warning in &mut context.warnings[known_warnings..] {
            *warning = warning.clone().or_at(&spec.place);
        }
        edit.map_err(|error| error.or_at(&spec.place))
    }
}

/// A shape as a layer's `from` gives it: a GIS file, or points in place.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct ShapeSpec(shapes::ShapeSource);

impl ShapeSpec {
    pub(crate) fn read(
        &self,
        kind: &'static str,
        context: &mut LayerContext,
    ) -> Result<Vec<Geometry>, InputError> {
        Ok(self
            .0
            .read(shapes::ShapePurpose::new(kind).with_points(), [], context)?
            .into_iter()
            .map(|feature| feature.geometry)
            .collect())
    }
}

/// A shape that a layer was laid on, and the kind of that layer.
pub(crate) type LayerOutline = (&'static str, Geometry);

/// What a layer is read for.
pub(crate) struct LayerContext<'a> {
    /// With the layers before it.
    pub world: &'a World,
    pub georeference: &'a Georeference,
    pub warnings: &'a mut Vec<InputError>,
    pub budget: &'a LayerBudget,
    /// How far beyond the ground its shapes count, in metres. A zone does wherever a craft can fly.
    pub reach: f64,
    /// Gathered only for export.
    pub outlines: Option<&'a mut Vec<LayerOutline>>,
}

impl LayerContext<'_> {
    fn area(&self) -> MapRectangle {
        self.world.ground.base().area()
    }

    /// The cells of cover in a square metre.
    fn cell_density(&self) -> f64 {
        self.world.cover.surface_map.spacing().powi(-2)
    }

    /// Charges for painting a polygon into the cover.
    fn charge_fill(&self, polygon: &geo::Polygon) -> Result<(), InputError> {
        let rows = |edge: geo::Line| edge.dy().abs().min(self.area().size().y) * self.cell_density().sqrt();
        let crossings: f64 = geo::LinesIter::lines_iter(polygon).map(rows).sum();
        self.budget.spend(budget::LimitedResource::Steps, 100.0 * crossings)?;
        self.budget.sweep(MapRectangle::of(polygon), 0.2 * self.cell_density(), self.world)
    }

    /// Charges for painting each cell of the site's cover on its own.
    fn charge_paint(&self, steps: f64) -> Result<(), InputError> {
        self.budget.sweep(Some(self.area()), steps * self.cell_density(), self.world)
    }
}

/// The height for something to stand at. A craft can meet it over a hole in the ground too. `None` off the site.
fn footing(point: nalgebra::Point2<f64>, world: &World) -> Option<f64> {
    /// In metres. Further from any ground, the site has ended.
    const WIDEST_HOLE: f64 = 100.0;
    let spacing = world.ground.base().spacing();
    let offsets = (0..=(WIDEST_HOLE / spacing).min(200.0) as u32).flat_map(|step| {
        [[1.0, 0.0], [0.0, 1.0], [-1.0, 0.0], [0.0, -1.0]]
            .map(|way| nalgebra::Vector2::from(way) * f64::from(step) * spacing.max(0.5))
    });
    let near = || offsets.clone().find_map(|offset| world.ground.at(point + offset));
    let near = || world.ground.base().area().contains(point).then(near).flatten();
    world.ground.at(point).or_else(near).map(|ground| ground.height)
}
