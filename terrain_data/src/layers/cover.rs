//! Layers that say what the ground is made of: land cover, soils and roads.

use std::collections::{BTreeMap, BTreeSet};

use config::{InputError, Located, ShortOrLong, did_you_mean};
use geo::{Geometry, Polygon};
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use world::{World, WorldEdit};

use super::library::{self, CoverMap};
use super::measure::FeatureValue;
use super::rasters::RasterBand;
use super::shapes::{LocalFeature, ShapePurpose, ShapeSource, Width, is_same_value, listed};
use super::{LayerContext, earthworks};
use crate::vector::osm::tags::DefaultTagFilter;

/// A `surface` or `soil` layer: one name for all of it, or one for each class.
type NamesByValue = IndexMap<String, Located<String>>;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct CoverSpec {
    /// The whole site, if left out.
    from: Option<ShapeSource>,
    is: Option<Located<String>>,
    /// The name of a bundled legend, or a name for each value.
    classes: Option<Located<ShortOrLong<String, NamesByValue>>>,
    /// What holds the class in a vector file.
    attribute: Option<Located<String>>,
}

impl CoverSpec {
    pub fn prepare(&self, map: CoverMap, context: &mut LayerContext) -> Result<WorldEdit, InputError> {
        let kind = if map == CoverMap::Soil { "soil" } else { "surface" };
        let purpose = ShapePurpose::new(kind);
        match (&self.from, &self.is, &self.classes, &self.attribute) {
            (None, Some(name), None, None) => {
                context.charge_paint(3.0)?;
                let index = map.index_of(name, &context.world.cover)?;
                Ok(WorldEdit::new(move |world| map.of(&mut world.cover).paint(|_| Some(index))))
            }
            (Some(from), Some(name), None, None) => {
                let index = map.index_of(name, &context.world.cover)?;
                let polygons = from.read_polygons(purpose, [], context)?;
                Ok(WorldEdit::new(move |world| {
                    polygons.iter().for_each(|(polygon, _)| lay(world, map, polygon, index))
                }))
            }
            (Some(from), None, Some(classes), attribute) => {
                let mut legend = Legend::new(classes, map, context.world)?;
                let edit = match (from.band(context)?, attribute) {
                    (Some(band), None) => {
                        context.charge_paint(20.0).map(|()| from_raster(band, map, &mut legend))?
                    }
                    (None, None) => {
                        Err(InputError::new("`classes` needs to know where a feature's class is")
                            .help("add `attribute: NAME`"))?
                    }
                    (_, Some(attribute)) => from_features(
                        from.read_polygons(purpose, [attribute], context)?,
                        attribute,
                        map,
                        &mut legend,
                    ),
                };
                legend.check().map_err(|error| error.or_at(&classes.place))?;
                context.warnings.extend(legend.warning().map(|warning| warning.or_at(&classes.place)));
                Ok(edit)
            }
            _ => Err(InputError::new(format!("this does not say which {kind} goes where"))
                .help("give `is: NAME`, or else `from` and `classes`")),
        }
    }
}

/// From the values of a file to those of a map.
struct Legend {
    classes: Vec<(String, u8)>,
    unknown: BTreeSet<String>,
    has_matched: bool,
}

impl Legend {
    fn new(
        spec: &Located<ShortOrLong<String, IndexMap<String, Located<String>>>>,
        map: CoverMap,
        world: &World,
    ) -> Result<Self, InputError> {
        let legends = if map == CoverMap::Surface { library::legends()? } else { IndexMap::new() };
        let names = match &spec.value {
            ShortOrLong::Long(names) => names,
            ShortOrLong::Short(name) => legends.get(name).ok_or_else(|| {
                let choices = did_you_mean(name, legends.keys().map(String::as_str));
                spec.error(format!("unknown legend `{name}`"))
                    .help(choices + " (or write `{VALUE: NAME, ...}`)")
            })?,
        };
        let classes =
            names.iter().map(|(value, name)| Ok((value.clone(), map.index_of(name, &world.cover)?)));
        Ok(Self {
            classes: classes.collect::<Result<_, InputError>>()?,
            unknown: BTreeSet::new(),
            has_matched: false,
        })
    }

    fn look_up(&mut self, value: &str) -> Option<u8> {
        // Soil maps have classes that differ only in their letter case. Version 1 took no others.
        let is_alike = |class: &str, value: &str| {
            is_same_value(class, value)
                && (value.parse::<f64>().is_ok() || !config::store::recalls_version_1())
        };
        let find = |value: &str| {
            let exact = self.classes.iter().find(|(class, _)| class == value);
            exact.or_else(|| self.classes.iter().find(|(class, _)| is_alike(class, value)))
        };
        let found = find(value).or_else(|| find("other")).map(|(_, index)| *index);
        self.unknown.extend(found.is_none().then(|| value.to_owned()));
        self.has_matched |= found.is_some();
        found
    }

    fn check(&self) -> Result<(), InputError> {
        match self.has_matched || self.unknown.is_empty() || config::store::is_recalling() {
            true => Ok(()),
            false => Err(InputError::new("nothing on the site has any of these classes")
                .help(listed("the file", &self.unknown))),
        }
    }

    fn warning(&self) -> Option<InputError> {
        let some: Vec<_> = self.unknown.iter().take(12).map(|value| format!("`{value}`")).collect();
        let rest = if self.unknown.len() > some.len() { " and more" } else { "" };
        let warning = InputError::new(format!(
            "the ground is left as it was for the classes {}{rest}",
            some.join(", ")
        ));
        (!some.is_empty()).then(|| warning.help("add them to `classes`, or add `other: NAME`"))
    }
}

fn from_raster(band: RasterBand, map: CoverMap, legend: &mut Legend) -> WorldEdit {
    let mut known = BTreeMap::new();
    let class_of = |value: &f32| {
        let look_up = || if value.is_nan() { None } else { legend.look_up(&value.to_string()) };
        *known.entry(value.to_bits()).or_insert_with(look_up)
    };
    let classes: Vec<Option<u8>> = band.values.iter().map(class_of).collect();
    WorldEdit::new(move |world| map.of(&mut world.cover).paint(|point| classes[band.index(point)?]))
}

fn from_features(
    features: Vec<(Polygon, LocalFeature)>,
    attribute: &str,
    map: CoverMap,
    legend: &mut Legend,
) -> WorldEdit {
    let with_class = |(polygon, feature): (Polygon, LocalFeature)| {
        Some((polygon, legend.look_up(feature.attribute(attribute).unwrap_or_default())?))
    };
    let polygons: Vec<_> = features.into_iter().filter_map(with_class).collect();
    WorldEdit::new(move |world| {
        polygons.iter().for_each(|(polygon, index)| map.of(&mut world.cover).fill(polygon, *index))
    })
}

/// A surface that is laid by name is new, and so hides the photograph; classes only describe what that shows.
pub(super) fn lay(world: &mut World, map: CoverMap, polygon: &Polygon, index: u8) {
    map.of(&mut world.cover).fill(polygon, index);
    if let Some(imagery) = world.cover.imagery.as_mut().filter(|_| map == CoverMap::Surface) {
        imagery.fill(polygon, [0; 4]);
    }
}

pub(super) fn surface_or(
    name: Option<&Located<String>>,
    default: &str,
    world: &World,
) -> Result<u8, InputError> {
    CoverMap::Surface.index_of(name.unwrap_or(&Located::nowhere(default.into())), &world.cover)
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct RoadsSpec {
    from: ShapeSource,
    /// Of those given by their centre lines.
    width: Option<FeatureValue<Width>>,
    surface: Option<Located<String>>,
    /// Whether they are cut into the ground: level across, and even along.
    #[serde(default)]
    graded: bool,
}

impl RoadsSpec {
    pub fn prepare(&self, context: &mut LayerContext) -> Result<WorldEdit, InputError> {
        const DEFAULT_WIDTH: f64 = 6.0;
        let surface = surface_or(self.surface.as_ref(), "gravel", context.world)?;
        let features = self.from.read(
            ShapePurpose::new("roads").themed(DefaultTagFilter::Roads),
            self.width.as_ref().and_then(FeatureValue::attribute),
            context,
        )?;
        let (mut strips, mut centre_lines) = (Vec::new(), Vec::new());
        for feature in &features {
            let [_, width] = FeatureValue::range_or_tag(self.width.as_ref(), "width", feature)?
                .unwrap_or([DEFAULT_WIDTH; 2]);
            feature.charge_widening(width, context)?;
            strips.extend(feature.widened(width));
            match feature.geometry {
                _ if !self.graded => {}
                Geometry::LineString(_) => {
                    centre_lines.extend(feature.lines().into_iter().map(|line| (line, width)))
                }
                _ => Err(InputError::new("only a road given by its centre line can be graded")
                    .help("level an area with `earthwork`"))?,
            }
        }
        strips.iter().try_for_each(|strip| context.charge_fill(strip))?;
        centre_lines
            .iter()
            .try_for_each(|(line, width)| earthworks::charge_grading(line, *width, context))?;
        Ok(WorldEdit::new(move |world| {
            centre_lines.iter().for_each(|(line, width)| earthworks::grade(&mut world.ground, line, *width));
            strips.iter().for_each(|strip| lay(world, CoverMap::Surface, strip, surface));
        }))
    }
}
