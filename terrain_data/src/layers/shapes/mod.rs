//! Where a layer goes: the `from` key, which names a file or gives a shape in place.

mod file;
mod filter;
mod inline;
mod mask;

use std::path::Path;

use config::{InputError, Located, ShortOrLong, quantity, store};
use geo::{Buffer, Geometry, LineString, MultiPolygon, Polygon};
use nalgebra::Point2;
use rstar::primitives::Rectangle;
use rstar::{RTree, RTreeObject};
use schemars::JsonSchema;
use serde::Deserialize;
use world::cover::CellGrid;
use world::{GeoPoint, MapRectangle, Route, World};

use self::filter::WhereClause;
pub(super) use self::filter::{is_same_value, listed};
use self::inline::Vertex;
use super::LayerContext;
use super::budget::LimitedResource;
use super::rasters::{self, RasterBand};
use crate::packing::{self, Packable};
use crate::raster::Raster;
use crate::vector::attribute_among;
use crate::vector::osm::tags::DefaultTagFilter;
use crate::{Columns, gis};

quantity!(pub(super) Width: LENGTH, 0.05..=20e3);

/// A file's name, or keys.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(transparent)]
pub(super) struct ShapeSource(Located<ShortOrLong<String, ShapeFields>>);

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct ShapeFields {
    file: Option<Located<String>>,
    crs: Option<Located<String>>,
    /// In a file that has several: its name, or `all`.
    layer: Option<Located<String>>,
    /// Only features whose attributes have one of these values.
    r#where: WhereClause,
    /// Those of a table.
    columns: Option<Columns>,
    /// In a raster, the values that make up the shape.
    values: Option<Vec<f64>>,
    points: Option<Vec<Located<Vertex>>>,
    line: Option<Vec<Located<Vertex>>>,
    polygon: Option<Vec<Located<Vertex>>>,
    /// Two opposite corners.
    rectangle: Option<[Located<Vertex>; 2]>,
    /// Makes strips of lines and discs of points, and grows polygons by half of it.
    width: Option<Width>,
}

/// What shapes are read for.
#[derive(Clone, Copy)]
pub(super) struct ShapePurpose {
    /// The kind of layer, for accounts and exports.
    kind: &'static str,
    /// What it takes from OpenStreetMap, unless `where` says.
    theme: Option<DefaultTagFilter>,
    /// Whether it has a use for points.
    takes_points: bool,
}

impl ShapePurpose {
    pub fn new(kind: &'static str) -> Self {
        Self { kind, theme: None, takes_points: false }
    }

    pub fn themed(self, theme: DefaultTagFilter) -> Self {
        Self { theme: Some(theme), ..self }
    }

    pub fn with_points(self) -> Self {
        Self { takes_points: true, ..self }
    }
}

/// A point, a line or a polygon in local metres, with those of its attributes that were asked for.
#[derive(Clone, Debug)]
pub(super) struct LocalFeature {
    pub geometry: Geometry,
    attributes: Vec<(String, String)>,
    /// Which it is, for messages. Empty if it is from no file.
    label: String,
}

impl LocalFeature {
    pub fn plain(geometry: impl Into<Geometry>) -> Self {
        Self { geometry: geometry.into(), attributes: Vec::new(), label: String::new() }
    }

    /// `None` if it is empty.
    pub fn attribute(&self, name: &str) -> Option<&str> {
        attribute_among(&self.attributes, name)
    }

    /// The value of one of OpenStreetMap's [`crate::vector::osm::tags::MEASURES`], if it is from there.
    pub fn tag(&self, key: &str) -> Option<&str> {
        self.attribute(&file::kept_tag(key))
    }

    /// For the start of a sentence about it.
    pub fn label(&self) -> &str {
        if self.label.is_empty() { "a feature" } else { &self.label }
    }

    /// The line, or each ring of the polygon.
    pub fn lines(&self) -> Vec<Route> {
        let lines: Vec<&LineString> = match &self.geometry {
            Geometry::LineString(line) => vec![line],
            Geometry::Polygon(polygon) => {
                [polygon.exterior()].into_iter().chain(polygon.interiors()).collect()
            }
            _ => Vec::new(),
        };
        lines
            .into_iter()
            .filter_map(|line| Route::new(line.coords().map(|at| Point2::new(at.x, at.y))))
            .collect()
    }

    /// Widening takes time for each pair of edges that come near each other, as in a scribble.
    pub fn charge_widening(&self, width: f64, context: &LayerContext) -> Result<(), InputError> {
        const STEPS_PER_PAIR: f64 = 1500.0;
        let lines = self.lines();
        let edges = lines.iter().flat_map(|line| line.waypoints().windows(2));
        let boxes = edges
            .filter_map(|ends| MapRectangle::around(ends.iter().copied()))
            .map(|area| area.grown(width / 2.0));
        let tree = RTree::bulk_load(
            boxes.map(|area| Rectangle::<[f64; 2]>::from_corners(area.min.into(), area.max.into())).collect(),
        );
        // Edges that are short beside the width merge, and cross little.
        let is_long = |edge: &&Rectangle<[f64; 2]>| {
            (0..2).any(|axis| edge.upper()[axis] - edge.lower()[axis] > 2.0 * width)
        };
        tree.iter().filter(is_long).try_for_each(|edge| {
            let pairs = tree.locate_in_envelope_intersecting(edge.envelope()).count();
            context.budget.spend(LimitedResource::Steps, STEPS_PER_PAIR * pairs as f64)
        })
    }

    /// A polygon as it is; a line as a strip, and a point as a disc, of this width.
    pub fn widened(&self, width: f64) -> MultiPolygon {
        match &self.geometry {
            Geometry::Polygon(polygon) => polygon.clone().into(),
            other => other.buffer(width / 2.0),
        }
    }
}

impl Packable for LocalFeature {
    type Packed = (<Geometry as Packable>::Packed, Vec<(String, String)>);

    fn pack(&self) -> Self::Packed {
        (self.geometry.pack(), self.attributes.clone())
    }

    fn unpack((geometry, attributes): Self::Packed) -> Option<Self> {
        Some(Self { geometry: Geometry::unpack(geometry)?, attributes, label: String::new() })
    }
}

impl ShapeSource {
    fn keys(&self) -> ShapeFields {
        match &self.0.value {
            ShortOrLong::Short(name) => ShapeFields {
                file: Some(Located { value: name.clone(), place: self.0.place.clone() }),
                ..ShapeFields::default()
            },
            ShortOrLong::Long(keys) => keys.clone(),
        }
    }

    /// The raster that it names, if it names one.
    fn raster(&self, context: &mut LayerContext) -> Result<Option<Raster>, InputError> {
        let ShapeFields { file: Some(file), crs, layer: None, .. } = self.keys() else { return Ok(None) };
        // A GeoPackage may hold both.
        let has_layers =
            || crate::datasets::open_vector(&file.path()).is_ok_and(|dataset| dataset.layer_count() > 0);
        let is_raster = gis::quietly(|| crate::datasets::open_raster(&file.path()).is_ok() && !has_layers());
        is_raster.then(|| rasters::open(&file, crs.as_ref(), context)).transpose()
    }

    /// The values of the raster that it names, if it names one.
    pub fn band(&self, context: &mut LayerContext) -> Result<Option<RasterBand>, InputError> {
        let band: Option<RasterBand> = store::value("raster of classes", || {
            self.raster(context)?.map(|raster| RasterBand::read(&raster, "classes", context)).transpose()
        })?;
        let ShapeFields { values, r#where, width, .. } = self.keys();
        if band.is_some() && (values.is_some() || !r#where.is_empty() || width.is_some()) {
            let error = self.0.error("`classes` takes the whole raster as it is");
            return Err(
                error.help("remove `values`, `where` and `width`; or give `is` in place of `classes`")
            );
        }
        Ok(band)
    }

    /// Whether it makes areas of lines and points.
    pub fn has_width(&self) -> bool {
        matches!(&self.0.value, ShortOrLong::Long(keys) if keys.width.is_some())
    }

    /// The features that are on the site.
    pub fn read<'a>(
        &self,
        purpose: ShapePurpose,
        attributes: impl IntoIterator<Item = &'a Located<String>>,
        context: &mut LayerContext,
    ) -> Result<Vec<LocalFeature>, InputError> {
        let keys = self.keys();
        let attributes: Vec<_> = attributes.into_iter().cloned().chain(keys.r#where.attributes()).collect();
        let mut read = || self.read_all(&keys, purpose, &attributes, context);
        let features = match &keys.file {
            Some(file) => packing::list(&format!("shapes in {}", file.path().display()), read),
            None => read(),
        };
        let mut features = features.map_err(|error| error.or_at(&self.0.place))?;
        if store::recalls_version_1() {
            features.retain(|feature| keys.r#where.picked_in_version_1(&feature.attributes));
        }
        if let Some(width) = keys.width {
            features.iter().try_for_each(|feature| feature.charge_widening(*width, context))?;
            let widen = |feature: LocalFeature| {
                let parts = feature.geometry.buffer(*width / 2.0).into_iter();
                parts.map(move |polygon| LocalFeature {
                    geometry: polygon.into(),
                    attributes: feature.attributes.clone(),
                    label: feature.label.clone(),
                })
            };
            features = features.into_iter().flat_map(widen).collect();
        }
        if let Some(outlines) = &mut context.outlines {
            outlines.extend(features.iter().map(|feature| (purpose.kind, feature.geometry.clone())));
        }
        Ok(features)
    }

    fn read_all(
        &self,
        keys: &ShapeFields,
        purpose: ShapePurpose,
        attributes: &[Located<String>],
        context: &mut LayerContext,
    ) -> Result<Vec<LocalFeature>, InputError> {
        let given = [&keys.points, &keys.line, &keys.polygon].into_iter().flatten().count();
        if given + keys.rectangle.iter().count() + keys.file.iter().count() != 1 {
            return Err(InputError::new("`from` needs one shape")
                .help("give one of file, points, line, polygon and rectangle"));
        }
        let raster = self.raster(context)?;
        if keys.values.is_some() && raster.is_none() {
            return Err(InputError::new("`values` picks from a raster, and this is not one")
                .help("pick features with `where`"));
        }
        match (&keys.file, raster, attributes) {
            (Some(file), None, _) => file::read(file, keys, purpose, attributes, context),
            (_, _, [attribute, ..]) => Err(attribute
                .error("only the features of a vector file have attributes")
                .help("give the value itself; from a raster, pick with `values`")),
            (_, Some(raster), []) => mask::read(&raster, keys.values.as_deref(), purpose, context),
            (None, None, []) => inline::read(keys, context),
        }
    }

    /// The same, for a layer that needs areas. A line that ends where it starts counts as one.
    pub fn read_polygons<'a>(
        &self,
        purpose: ShapePurpose,
        attributes: impl IntoIterator<Item = &'a Located<String>>,
        context: &mut LayerContext,
    ) -> Result<Vec<(Polygon, LocalFeature)>, InputError> {
        let polygon = |feature: LocalFeature| {
            match &feature.geometry {
            Geometry::Polygon(polygon) => Ok((polygon.clone(), feature)),
            Geometry::LineString(ring) if ring.is_closed() => {
                Ok((Polygon::new(ring.clone(), Vec::new()), feature))
            }
            _ => Err(self
                .0
                .error(format!("this layer needs areas, and {} is a point or an open line", feature.label()))
                .help("draw it as a polygon, or write its corners as WKT; or pick the polygons with `where` or `layer`; or add a `width` to `from`, for a disc round each point and a strip along each line")),
        }
        };
        let polygons: Vec<_> =
            self.read(purpose, attributes, context)?.into_iter().map(polygon).collect::<Result<_, _>>()?;
        polygons.iter().try_for_each(|(polygon, _)| context.charge_fill(polygon))?;
        Ok(polygons)
    }

    /// The same, for a layer that follows lines, or the edges of polygons.
    pub fn read_lines(
        &self,
        kind: &'static str,
        context: &mut LayerContext,
    ) -> Result<Vec<Route>, InputError> {
        let features = self.read(ShapePurpose::new(kind), [], context)?;
        self.check_has_no_points(&features)?;
        Ok(features.iter().flat_map(LocalFeature::lines).collect())
    }

    pub fn check_has_no_points(&self, features: &[LocalFeature]) -> Result<(), InputError> {
        if let Some(point) =
            features.iter().find(|feature| feature.lines().is_empty()).filter(|_| !store::is_recalling())
        {
            let error = self.0.error(format!("this layer needs lines, and {} is a point", point.label()));
            return Err(error.help("give a `line`, or pick the lines with `where` or `layer`"));
        }
        Ok(())
    }
}

/// Polygons as cells, which answer in constant time whether a point is inside.
pub(super) struct RasterisedPolygons {
    pub bounds: MapRectangle,
    cells: CellGrid<bool>,
}

impl RasterisedPolygons {
    /// `None` if no polygon reaches the site.
    pub fn new<'a>(polygons: impl Iterator<Item = &'a Polygon> + Clone, world: &World) -> Option<Self> {
        let all = polygons.clone().filter_map(MapRectangle::of).reduce(MapRectangle::union)?;
        let bounds = all.intersection(world.ground.base().area())?;
        let mut cells = CellGrid::new(bounds, world.cover.surface_map.spacing(), false);
        polygons.for_each(|polygon| cells.fill(polygon, true));
        Some(Self { bounds, cells })
    }

    pub fn contains(&self, point: Point2<f64>) -> bool {
        self.cells.at(point)
    }
}

impl LayerContext<'_> {
    /// A file has nothing on the site. That may be so; but if its `centre` is far away, its CRS is wrong.
    pub(super) fn note_off_site(&mut self, path: &Path, centre: GeoPoint) -> Result<(), InputError> {
        const PLAUSIBLE: f64 = 200e3;
        let distance = self.world.frame.to_local(centre).coords.norm();
        if centre.is_valid() && distance <= PLAUSIBLE {
            let warning = InputError::new(format!(
                "nothing in {} is on the part of the site that is used",
                path.display()
            ));
            self.warnings.push(warning.help("check its `crs`, or raise `site.margin`"));
            return Ok(());
        }
        let place = if centre.is_valid() { format!("at {centre}") } else { "off the Earth".into() };
        Err(InputError::new(format!("{} lies {place}, far from the site", path.display()))
            .help("give its right `crs` beside `file`; or check the signs, and that latitude and longitude are not swapped"))
    }
}
