//! Layers: all that a site has beyond its heights, laid down in order.
//!
//! A layer is read once, into an [`Edit`] that needs no files. So the same layer can be part of the site, or be laid
//! down while a mission runs. A kind of layer is a spec with a `prepare` function, and one line of [`Kind`].

#[cfg(test)]
mod awkward_tests;
mod buildings;
mod cover;
mod earthworks;
mod fences;
mod imagery;
pub(crate) mod library;
mod lines;
mod measure;
mod rasters;
mod ruts;
mod scatter;
mod shapes;
#[cfg(test)]
mod tests;
mod zones;

use geo::Geometry;
use input::{Fault, Placed};
use serde::Deserialize;
use world::{Area, World};

use self::library::Map;
use crate::georeference::Georeference;

/// An entry of a site's `layers`: `kind: {settings}`.
#[derive(Clone, Debug, Deserialize)]
#[serde(transparent)]
pub struct LayerSpec(Kind);

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Imagery(imagery::ImagerySpec),
    Surface(cover::CoverSpec),
    Soil(cover::CoverSpec),
    Roads(cover::RoadsSpec),
    Water(cover::WaterSpec),
    Earthwork(earthworks::EarthworkSpec),
    Step(earthworks::StepSpec),
    HalfRound(earthworks::HalfRoundSpec),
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
    Clear(scatter::ClearSpec),
    NoGo(zones::ZoneSpec),
    SpeedZone(zones::ZoneSpec),
}

impl LayerSpec {
    pub(crate) fn prepare(spec: &Placed<Self>, context: &mut Context) -> Result<Edit, Fault> {
        let known_warnings = context.warnings.len();
        let edit = match &spec.0 {
            Kind::Imagery(spec) => spec.prepare(context),
            Kind::Surface(spec) => spec.prepare(Map::Surface, context),
            Kind::Soil(spec) => spec.prepare(Map::Soil, context),
            Kind::Roads(spec) => spec.prepare(context),
            Kind::Water(spec) => spec.prepare(context),
            Kind::Earthwork(spec) => spec.prepare(context),
            Kind::Step(spec) => spec.prepare(context),
            Kind::HalfRound(spec) => spec.prepare(context),
            Kind::Ditch(spec) => spec.prepare(context),
            Kind::RoughTrack(spec) => spec.prepare(context),
            Kind::Ruts(spec) => spec.prepare(context),
            Kind::Buildings(spec) => spec.prepare(context),
            Kind::Walls(spec) => spec.prepare(fences::Style::Wall, context),
            Kind::Fences(spec) => spec.prepare(fences::Style::Fence, context),
            Kind::Trees(spec) => spec.prepare(&scatter::TREES, context),
            Kind::Bushes(spec) => spec.prepare(&scatter::BUSHES, context),
            Kind::Grass(spec) => spec.prepare(&scatter::GRASS, context),
            Kind::Rocks(spec) => spec.prepare(&scatter::ROCKS, context),
            Kind::Objects(spec) => spec.prepare(&scatter::OBJECTS, context),
            Kind::Clear(spec) => spec.prepare(context),
            Kind::NoGo(spec) => spec.prepare_no_go(context),
            Kind::SpeedZone(spec) => spec.prepare_speed_zone(context),
        };
        for warning in &mut context.warnings[known_warnings..] {
            *warning = warning.clone().or_at(&spec.place);
        }
        edit.map_err(|fault| fault.or_at(&spec.place))
    }
}

/// A shape as a layer's `from` gives it: a GIS file, or points in place.
#[derive(Clone, Debug, Deserialize)]
#[serde(transparent)]
pub struct ShapeSpec(shapes::Shapes);

impl ShapeSpec {
    pub(crate) fn read(&self, context: &mut Context) -> Result<Vec<Geometry>, Fault> {
        Ok(self.0.read("shape", [], context)?.into_iter().map(|feature| feature.geometry).collect())
    }
}

/// A change to a world, ready to be made.
pub struct Edit(Box<dyn Fn(&mut World) + Send + Sync>);

impl Edit {
    /// The change that a function makes.
    pub fn new(change: impl Fn(&mut World) + Send + Sync + 'static) -> Self {
        Self(Box::new(change))
    }

    /// Makes the change.
    pub fn apply(&self, world: &mut World) {
        self.0(world);
    }
}

/// A shape that a layer was laid on, and the kind of that layer.
pub(crate) type Outline = (&'static str, Geometry);

/// What a layer is read for.
pub(crate) struct Context<'a> {
    /// With the layers before it.
    pub world: &'a World,
    pub georeference: &'a Georeference,
    pub warnings: &'a mut Vec<Fault>,
    /// Gathered only for export.
    pub outlines: Option<&'a mut Vec<Outline>>,
}

impl Context<'_> {
    fn area(&self) -> Area {
        self.world.ground.base().area()
    }
}
