//! Walls and fences, which follow the ground along a line. Each line is one object, however long.

use std::sync::Arc;

use config::{InputError, Located, quantity};
use nalgebra::{Isometry3, Point3, Vector3};
use schemars::JsonSchema;
use serde::Deserialize;
use world::objects::{Material, MeshBuilder, Object, ObjectClass, SurfaceTexture};
use world::{Route, World, WorldEdit};

use super::LayerContext;
use super::budget::LimitedResource;
use super::library::HexColour;
use super::measure::FeatureValue;
use super::shapes::{ShapePurpose, ShapeSource};
use crate::vector::osm::tags::DefaultTagFilter;

quantity!(Size: LENGTH, 0.02..=50.0);

/// The longest straight piece, and so the distance between a fence's posts, in metres.
const PANEL: f64 = 2.5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum FenceStyle {
    Wall,
    Fence,
}

impl FenceStyle {
    /// Charges for the part of a line that is on the site.
    pub fn charge(self, line: &Route, context: &LayerContext) -> Result<(), InputError> {
        context.budget.walk([line], 200.0)?;
        let panels = line
            .stations_every(PANEL)
            .filter(|station| context.area().contains(line.point_at(*station)))
            .count();
        context
            .budget
            .spend(LimitedResource::Triangles, panels as f64 * if self == Self::Wall { 12.0 } else { 48.0 })
    }
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct FenceSpec {
    from: ShapeSource,
    height: Option<FeatureValue<Size>>,
    thickness: Option<Size>,
    name: Option<Located<String>>,
    colour: Option<HexColour>,
}

#[derive(Clone)]
pub(super) struct Fence {
    style: FenceStyle,
    height: f64,
    thickness: f64,
    material: Material,
    name: Option<Arc<str>>,
}

impl FenceSpec {
    pub fn prepare(&self, style: FenceStyle, context: &mut LayerContext) -> Result<WorldEdit, InputError> {
        let purpose = match style {
            FenceStyle::Wall => ShapePurpose::new("walls").themed(DefaultTagFilter::Walls),
            FenceStyle::Fence => ShapePurpose::new("fences").themed(DefaultTagFilter::Fences),
        };
        let features =
            self.from.read(purpose, self.height.as_ref().and_then(FeatureValue::attribute), context)?;
        self.from.check_has_no_points(&features)?;
        let mut usual = Fence::new(style, self.name.as_deref().map(String::as_str));
        usual.thickness = self.thickness.map_or(usual.thickness, |thickness| *thickness);
        usual.material.colour = self.colour.map_or(usual.material.colour, |paint| paint.0);
        let mut fences = Vec::new();
        for feature in &features {
            let [_, height] = FeatureValue::range_or_tag(self.height.as_ref(), "height", feature)?
                .unwrap_or([usual.height; 2]);
            fences.extend(feature.lines().into_iter().map(|line| (Fence { height, ..usual.clone() }, line)));
        }
        fences.iter().try_for_each(|(_, line)| style.charge(line, context))?;
        Ok(WorldEdit::new(move |world| {
            let objects: Vec<_> = fences.iter().map(|(fence, line)| fence.along(line, world)).collect();
            Arc::make_mut(&mut world.scenery).add(objects);
        }))
    }
}

impl Fence {
    pub fn new(style: FenceStyle, name: Option<&str>) -> Self {
        let (height, thickness, colour) =
            if style == FenceStyle::Wall { (2.0, 0.3, 0xa39a8c) } else { (1.4, 0.1, 0x8a7a62) };
        Self {
            style,
            height,
            thickness,
            material: SurfaceTexture::Rough.coloured(colour),
            name: name.map(Into::into),
        }
    }

    /// It ends where the site does, and goes on over holes in the ground.
    pub fn along(&self, line: &Route, world: &World) -> Object {
        let origin =
            line.point_at(0.0).sup(&world.ground.base().area().min).inf(&world.ground.base().area().max);
        let foot = |station: f64| {
            let point = line.point_at(station);
            Some(Point3::from((point - origin).push(super::footing(point, world)?)).cast())
        };
        let feet: Vec<Option<Point3<f32>>> = line.stations_every(PANEL).map(foot).collect();
        let (height, half) = (self.height as f32, self.thickness as f32 / 2.0);
        let mut sketch = MeshBuilder::default();
        for ends in feet.windows(2).filter_map(|pair| Some([pair[0]?, pair[1]?])) {
            match self.style {
                FenceStyle::Wall => self.beam(&mut sketch, ends, [-0.4, height], half),
                FenceStyle::Fence => {
                    for top in [0.35, 0.65, 0.95].map(|share| share * height) {
                        self.beam(&mut sketch, ends, [top - 0.08 * height, top], half / 3.0);
                    }
                }
            }
        }
        for post in feet.iter().flatten().filter(|_| self.style == FenceStyle::Fence) {
            sketch.cuboid(
                [post.x - half, post.y - half, post.z - 0.2],
                [post.x + half, post.y + half, post.z + height],
                self.material,
            );
        }
        let class = if self.style == FenceStyle::Wall { ObjectClass::Wall } else { ObjectClass::Fence };
        Object {
            name: self.name.clone(),
            ..Object::new(class, sketch.finish(), Isometry3::from(origin.coords.push(0.0)))
        }
    }

    fn beam(&self, sketch: &mut MeshBuilder, ends: [Point3<f32>; 2], [bottom, top]: [f32; 2], half: f32) {
        let across = Vector3::z().cross(&(ends[1] - ends[0])).normalize() * half;
        let section = |end: Point3<f32>| {
            [(-1.0, bottom), (1.0, bottom), (1.0, top), (-1.0, top)]
                .map(|(side, z)| end + across * side + Vector3::z() * z)
                .to_vec()
        };
        sketch.loft(&ends.map(section), self.material);
    }
}
