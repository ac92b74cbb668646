//! Where a layer goes: the `from` key, which names a file or gives a shape in place.

mod inline;
mod mask;
mod vector;
mod zone_list;

use std::path::Path;

use geo::{Buffer, Geometry, LineString, MultiPolygon, Polygon};
use indexmap::IndexMap;
use input::{Either, Fault, Placed, quantity, store};
use nalgebra::Point2;
use serde::Deserialize;
use world::cover::Cells;
use world::{Area, GeoPoint, Route, World};

use self::inline::Vertex;
use super::Context;
use super::rasters::{self, Band};
use crate::packing::{self, Pack};
use crate::raster::Raster;

quantity!(pub(super) Width: LENGTH, 0.05..=20e3);

/// A file's name, or keys.
#[derive(Clone, Debug, Deserialize)]
#[serde(transparent)]
pub(super) struct Shapes(Placed<Either<String, Keys>>);

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Keys {
    file: Option<Placed<String>>,
    crs: Option<Placed<String>>,
    /// In a file that has several: its name, or `all`.
    layer: Option<Placed<String>>,
    /// Only features whose attributes have one of these values.
    r#where: IndexMap<String, Placed<Either<String, Vec<String>>>>,
    /// In a raster, the values that make up the shape.
    values: Option<Vec<f64>>,
    points: Option<Vec<Placed<Vertex>>>,
    line: Option<Vec<Placed<Vertex>>>,
    polygon: Option<Vec<Placed<Vertex>>>,
    /// Two opposite corners.
    rectangle: Option<[Placed<Vertex>; 2]>,
    /// Makes strips of lines and discs of points, and grows polygons by half of it.
    width: Option<Width>,
}

/// A point, a line or a polygon in local metres, with those of its attributes that were asked for.
#[derive(Clone, Debug)]
pub(super) struct Feature {
    pub geometry: Geometry,
    attributes: Vec<(String, String)>,
}

impl Feature {
    pub fn plain(geometry: impl Into<Geometry>) -> Self {
        Self { geometry: geometry.into(), attributes: Vec::new() }
    }

    /// `None` if it is empty.
    pub fn attribute(&self, name: &str) -> Option<&str> {
        let found = self.attributes.iter().find(|(own, _)| own.eq_ignore_ascii_case(name));
        found.map(|(_, value)| value.trim()).filter(|value| !value.is_empty())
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

    /// A polygon as it is; a line as a strip, and a point as a disc, of this width.
    pub fn widened(&self, width: f64) -> MultiPolygon {
        match &self.geometry {
            Geometry::Polygon(polygon) => polygon.clone().into(),
            other => other.buffer(width / 2.0),
        }
    }
}

impl Pack for Feature {
    type Packed = (<Geometry as Pack>::Packed, Vec<(String, String)>);

    fn pack(&self) -> Self::Packed {
        (self.geometry.pack(), self.attributes.clone())
    }

    fn unpack((geometry, attributes): Self::Packed) -> Option<Self> {
        Some(Self { geometry: Geometry::unpack(geometry)?, attributes })
    }
}

/// Whether two values of an attribute are the same. `31` is `31.0`.
pub(super) fn is_same_value(a: &str, b: &str) -> bool {
    a == b || a.parse::<f64>().is_ok_and(|a| Ok(a) == b.parse())
}

impl Shapes {
    fn keys(&self) -> Keys {
        match &self.0.value {
            Either::Short(name) => Keys {
                file: Some(Placed { value: name.clone(), place: self.0.place.clone() }),
                ..Keys::default()
            },
            Either::Long(keys) => keys.clone(),
        }
    }

    /// The raster that it names, if it names one.
    fn raster(&self, context: &mut Context) -> Result<Option<Raster>, Fault> {
        let Keys { file: Some(file), crs, layer: None, .. } = self.keys() else { return Ok(None) };
        let is_raster = !vector::has_layers(&file.path()) && crate::gis::open_raster(&file.path()).is_ok();
        is_raster.then(|| rasters::open(&file, crs.as_ref(), context)).transpose()
    }

    /// The values of the raster that it names, if it names one.
    pub fn band(&self, context: &mut Context) -> Result<Option<Band>, Fault> {
        let band: Option<Band> = store::value("raster of classes", || {
            self.raster(context)?.map(|raster| Band::read(&raster, context)).transpose()
        })?;
        let Keys { values, r#where, width, .. } = self.keys();
        if band.is_some() && (values.is_some() || !r#where.is_empty() || width.is_some()) {
            let fault = self.0.fault("`classes` takes the whole raster as it is");
            return Err(
                fault.help("remove `values`, `where` and `width`; or give `is` in place of `classes`")
            );
        }
        Ok(band)
    }

    /// The features that are on the site. `kind` is what an export files them under.
    pub fn read<'a>(
        &self,
        kind: &'static str,
        attributes: impl IntoIterator<Item = &'a Placed<String>>,
        context: &mut Context,
    ) -> Result<Vec<Feature>, Fault> {
        let keys = self.keys();
        let tested = keys
            .r#where
            .iter()
            .map(|(name, values)| Placed { value: name.clone(), place: values.place.clone() });
        let attributes: Vec<_> = attributes.into_iter().cloned().chain(tested).collect();
        let mut read = || self.read_all(&keys, &attributes, context);
        let features = match &keys.file {
            Some(file) => packing::list(&format!("shapes in {}", file.path().display()), read),
            None => read(),
        };
        let mut features = features.map_err(|fault| fault.or_at(&self.0.place))?;
        for (name, wanted) in &keys.r#where {
            select(&mut features, name, wanted, context);
        }
        if let Some(width) = keys.width {
            let widen = |feature: Feature| {
                let parts = feature.geometry.buffer(*width / 2.0).into_iter();
                parts.map(move |polygon| Feature {
                    geometry: polygon.into(),
                    attributes: feature.attributes.clone(),
                })
            };
            features = features.into_iter().flat_map(widen).collect();
        }
        if let Some(outlines) = &mut context.outlines {
            outlines.extend(features.iter().map(|feature| (kind, feature.geometry.clone())));
        }
        Ok(features)
    }

    fn read_all(
        &self,
        keys: &Keys,
        attributes: &[Placed<String>],
        context: &mut Context,
    ) -> Result<Vec<Feature>, Fault> {
        let given = [&keys.points, &keys.line, &keys.polygon].into_iter().flatten().count();
        if given + keys.rectangle.iter().count() + keys.file.iter().count() != 1 {
            return Err(Fault::new("`from` needs one shape")
                .help("give one of file, points, line, polygon and rectangle"));
        }
        let raster = self.raster(context)?;
        if keys.values.is_some() && raster.is_none() {
            return Err(Fault::new("`values` picks from a raster, and this is not one")
                .help("pick features with `where`"));
        }
        match (&keys.file, raster, attributes) {
            (Some(file), None, _) if zone_list::is_one(&file.path()) => {
                zone_list::read(file, keys, attributes, context)
            }
            (Some(file), None, _) => vector::read(file, keys, attributes, context),
            (_, _, [attribute, ..]) => Err(attribute
                .fault("only the features of a vector file have attributes")
                .help("give the value itself; from a raster, pick with `values`")),
            (_, Some(raster), []) => mask::read(&raster, keys.values.as_deref(), context),
            (None, None, []) => inline::read(keys, context),
        }
    }

    /// The same, for a layer that needs areas. A line that ends where it starts counts as one.
    pub fn read_polygons<'a>(
        &self,
        kind: &'static str,
        attributes: impl IntoIterator<Item = &'a Placed<String>>,
        context: &mut Context,
    ) -> Result<Vec<(Polygon, Feature)>, Fault> {
        let polygon = |feature: Feature| match &feature.geometry {
            Geometry::Polygon(polygon) => Ok((polygon.clone(), feature)),
            Geometry::LineString(ring) if ring.is_closed() => {
                Ok((Polygon::new(ring.clone(), Vec::new()), feature))
            }
            _ => Err(self
                .0
                .fault("this layer needs areas, and is given points or lines")
                .help("add a `width` to `from`, or pick the polygons with `where` or `layer`")),
        };
        self.read(kind, attributes, context)?.into_iter().map(polygon).collect()
    }

    /// The same, for a layer that follows lines, or the edges of polygons.
    pub fn read_lines(&self, kind: &'static str, context: &mut Context) -> Result<Vec<Route>, Fault> {
        let features = self.read(kind, [], context)?;
        self.check_has_no_points(&features)?;
        Ok(features.iter().flat_map(Feature::lines).collect())
    }

    pub fn check_has_no_points(&self, features: &[Feature]) -> Result<(), Fault> {
        if features.iter().any(|feature| matches!(feature.geometry, Geometry::Point(_))) {
            let fault = self.0.fault("this layer needs lines, and is given points");
            return Err(fault.help("give a `line`, or pick the lines with `where` or `layer`"));
        }
        Ok(())
    }
}

fn select(
    features: &mut Vec<Feature>,
    name: &str,
    wanted: &Placed<Either<String, Vec<String>>>,
    context: &mut Context,
) {
    let values = match &wanted.value {
        Either::Short(value) => std::slice::from_ref(value),
        Either::Long(values) => values,
    };
    let has =
        |feature: &Feature, value: &str| is_same_value(feature.attribute(name).unwrap_or_default(), value);
    for value in values.iter().filter(|value| !features.iter().any(|feature| has(feature, value))) {
        let found: indexmap::IndexSet<_> =
            features.iter().filter_map(|feature| feature.attribute(name)).collect();
        let warning = wanted.fault(format!("no feature on the site has `{name}` = `{value}`"));
        context.warnings.push(warning.help(input::did_you_mean(value, found.into_iter().take(30))));
    }
    features.retain(|feature| values.iter().any(|value| has(feature, value)));
}

/// Polygons as cells, which answer in constant time whether a point is inside.
pub(super) struct Region {
    pub bounds: Area,
    cells: Cells<bool>,
}

impl Region {
    /// `None` if no polygon reaches the site.
    pub fn new<'a>(polygons: impl Iterator<Item = &'a Polygon> + Clone, world: &World) -> Option<Self> {
        let all = polygons.clone().filter_map(Area::of).reduce(Area::union)?;
        let bounds = all.intersection(world.ground.base().area())?;
        let mut cells = Cells::new(bounds, world.cover.surface_map.spacing(), false);
        polygons.for_each(|polygon| cells.fill(polygon, true));
        Some(Self { bounds, cells })
    }

    pub fn contains(&self, point: Point2<f64>) -> bool {
        self.cells.at(point)
    }
}

impl Context<'_> {
    /// A file has nothing on the site. That may be so; but if its `centre` is far away, its CRS is wrong.
    pub(super) fn note_off_site(&mut self, path: &Path, centre: GeoPoint) -> Result<(), Fault> {
        const PLAUSIBLE: f64 = 200e3;
        let distance = self.world.frame.to_local(centre).coords.norm();
        if centre.is_valid() && distance <= PLAUSIBLE {
            let warning =
                Fault::new(format!("nothing in {} is on the part of the site that is used", path.display()));
            self.warnings.push(warning.help("check its `crs`, or raise `site.margin`"));
            return Ok(());
        }
        let place = if centre.is_valid() { format!("at {centre}") } else { "off the Earth".into() };
        Err(Fault::new(format!("{} lies {place}, far from the site", path.display()))
            .help("give its right `crs` beside `file`"))
    }
}
