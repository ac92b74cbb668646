//! Files of points, lines and polygons, in any format, as one stream of features. Routes and layers both read it.
//!
//! A reader offers every feature that it finds, or enters it in the account with the reason why not.

mod arcs;
mod axes;
mod dxf;
mod format;
pub(crate) mod geofence;
mod geojson;
mod gpx;
mod json;
mod kml;
pub(crate) mod mavlink;
pub(crate) mod ogr;
mod ogr_geometry;
pub(crate) mod osm;
mod rings;
mod summary;
pub(crate) mod table;
mod zone_list;

use std::path::{Path, PathBuf};

pub(crate) use axes::{CoordinateAxes, EarthTransform, is_at_site, look_like_degrees};
use config::{InputError, InputSummary, did_you_mean};
pub(crate) use format::FileContent;
pub(crate) use json::json_value;
use nalgebra::{Point2, Point3};
pub use summary::{AttributeSummary, LayerOptions, LayerSummary, summarise_layers};
use world::MapRectangle;

use crate::{HeightFrame, headings};

/// The reasons for leaving something out that more than one reader has.
pub(crate) mod reasons {
    pub const NO_FIX: &str = "with no fix";
    pub const DAMAGED: &str = "damaged or cut short";
    pub const NOTES: &str = "taken for notes";
    pub const NO_POSITIONS: &str = "in sheets with no positions";
    pub const DELETED: &str = "deleted in an editor";
    pub const OFF_SITE: &str = "off the site";
    pub const OTHER_LAYERS: &str = "in other layers";
    /// Those that the user may not expect, and is warned of.
    pub const UNEXPECTED: [&str; 4] = [NO_FIX, DAMAGED, NOTES, NO_POSITIONS];
}

/// In a file's own coordinates. z is NaN where the file gives no height.
pub(crate) type Vertex = Point3<f64>;

#[derive(Clone)]
pub(crate) enum Shape {
    Point(Vertex),
    Line(Vec<Vertex>),
    /// The outline, then any holes.
    Polygon(Vec<Vec<Vertex>>),
}

impl Shape {
    pub fn vertices(&self) -> impl Iterator<Item = &Vertex> {
        let (own, rings) = match self {
            Self::Point(point) => (std::slice::from_ref(point), &[][..]),
            Self::Line(points) => (&points[..], &[][..]),
            Self::Polygon(rings) => (&[][..], &rings[..]),
        };
        own.iter().chain(rings.iter().flatten())
    }
}

/// The line that a row of a table belongs to.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct LineGroup {
    pub name: String,
    /// Those of a name that is not UTF-8.
    pub bytes: Vec<u8>,
}

#[derive(Clone, Default)]
pub(crate) struct Feature {
    pub shapes: Vec<Shape>,
    pub attributes: Vec<(String, String)>,
    /// Where it starts in a text file, or 0.
    pub line: usize,
    /// What else tells it from the others, such as `way 500`.
    pub id: String,
    /// Why `shapes` is not all of it. This matters only if the feature is wanted.
    pub flaw: Option<InputError>,
    pub heights: HeightFrame,
    /// A receiver logged it, so it may wander, and be at 0, 0 where there was no fix.
    pub is_logged: bool,
    pub group: Option<LineGroup>,
}

impl Feature {
    pub fn name(&self) -> Option<&str> {
        headings::name_among(&self.attributes)
    }

    /// By which the user can find it in the file.
    pub fn label(&self) -> String {
        let place = if self.id.is_empty() { format!("line {}", self.line) } else { self.id.clone() };
        self.name().map_or(place.clone(), |name| format!("`{name:.40}` at {place}"))
    }

    /// `None` if it is empty.
    pub fn attribute(&self, name: &str) -> Option<&str> {
        attribute_among(&self.attributes, name)
    }
}

/// The value of an attribute, whatever the letter case of its name. `None` if it is empty.
pub(crate) fn attribute_among<'a>(attributes: &'a [(String, String)], name: &str) -> Option<&'a str> {
    let named = attributes.iter().filter(|(own, _)| own.eq_ignore_ascii_case(name));
    named.map(|(_, value)| value.trim()).find(|value| !value.is_empty())
}

#[derive(Clone, Default)]
pub(crate) struct Layer {
    pub name: String,
    pub axes: CoordinateAxes,
    /// The attributes that it declares. Its features may have others.
    pub fields: Vec<String>,
    /// Some of its points, by which to tell what coordinates with no CRS are.
    pub sample: Vec<Point2<f64>>,
    /// The metres in a unit of x and y, if the headings say.
    pub unit: Option<f64>,
    /// The name of a drawing's unit. Its coordinates are often in another, so the user is asked.
    pub drawing_unit: Option<&'static str>,
    /// Its features are rows of points, whose order is meant.
    pub is_table: bool,
    /// A line that has no name of its own takes the layer's.
    pub names_its_lines: bool,
}

impl Layer {
    pub fn new(name: &str, axes: CoordinateAxes) -> Self {
        Self { name: name.into(), axes, ..Self::default() }
    }
}

/// The part of a file that can be read through.
pub(crate) trait FeatureSource {
    fn read(&self, reading: &mut FeatureReadPass) -> Result<(), InputError>;
}

/// Features that have been read already, each with the layers that it is in.
impl FeatureSource for Vec<(Vec<usize>, Feature)> {
    fn read(&self, reading: &mut FeatureReadPass) -> Result<(), InputError> {
        self.iter().try_for_each(|(layers, feature)| reading.offer(layers, feature.clone()))
    }
}

/// A layer that is to be read.
#[derive(Clone, Copy)]
pub(crate) struct LayerRequest {
    pub layer: usize,
    /// In its own coordinates. The reader of a large file may count what is outside as off the site.
    pub window: Option<MapRectangle>,
}

/// Is given the index of a feature's layer, and must enter the feature in the account.
type FeatureCallback<'a> = dyn FnMut(usize, Feature, &mut InputSummary) -> Result<(), InputError> + 'a;

/// One pass through a file.
pub(crate) struct FeatureReadPass<'a> {
    wanted: &'a [LayerRequest],
    take: &'a mut FeatureCallback<'a>,
    pub account: &'a mut InputSummary,
    pub warnings: &'a mut Vec<InputError>,
}

impl FeatureReadPass<'_> {
    /// The first of these layers that is to be read.
    pub fn wanted(&self, layers: &[usize]) -> Option<LayerRequest> {
        layers.iter().find_map(|layer| self.wanted.iter().find(|wanted| wanted.layer == *layer)).copied()
    }

    pub fn offer(&mut self, layers: &[usize], feature: Feature) -> Result<(), InputError> {
        let sorted = |shape| match shape {
            Shape::Polygon(rings) if rings.len() > 1 => rings::polygons(rings),
            shape => vec![shape],
        };
        match self.wanted(layers) {
            Some(wanted) => {
                let shapes = feature.shapes.into_iter().flat_map(sorted).collect();
                (self.take)(wanted.layer, Feature { shapes, ..feature }, self.account)
            }
            None => {
                self.account.leave_out(1, reasons::OTHER_LAYERS, || None);
                Ok(())
            }
        }
    }
}

pub(crate) struct VectorFile {
    pub path: PathBuf,
    /// What the account counts.
    pub items: &'static str,
    pub layers: Vec<Layer>,
    /// All its features are in one layer, or in the layers that hold that one. So none needs choosing.
    pub is_one_layer: bool,
    pub is_osm: bool,
    features: Box<dyn FeatureSource>,
}

impl VectorFile {
    pub fn new(
        path: &Path,
        items: &'static str,
        layers: Vec<Layer>,
        features: impl FeatureSource + 'static,
    ) -> Self {
        Self {
            path: path.into(),
            items,
            is_one_layer: layers.len() == 1,
            is_osm: false,
            layers,
            features: Box::new(features),
        }
    }

    /// Every layer, with no window.
    pub fn whole(&self) -> Vec<LayerRequest> {
        (0..self.layers.len()).map(|layer| LayerRequest { layer, window: None }).collect()
    }

    /// The layers of a name, or `all`.
    pub fn chosen(&self, name: &str) -> Result<Vec<LayerRequest>, InputError> {
        let named = |is_it: &dyn Fn(&str) -> bool| {
            let all = self.whole().into_iter();
            Some(all.filter(|it| is_it(&self.layers[it.layer].name)).collect::<Vec<_>>())
                .filter(|all| !all.is_empty())
        };
        let found =
            named(&|own| own == name).or_else(|| named(&|own| own.to_lowercase() == name.to_lowercase()));
        found.or((name == "all").then(|| self.whole())).ok_or_else(|| {
            InputError::new(format!("{} has no layer `{name}`", self.path.display()))
                .help(did_you_mean(name, self.layers.iter().map(|layer| layer.name.as_str())))
        })
    }

    pub fn read(
        &self,
        wanted: &[LayerRequest],
        account: &mut InputSummary,
        warnings: &mut Vec<InputError>,
        mut take: impl FnMut(usize, Feature, &mut InputSummary) -> Result<(), InputError>,
    ) -> Result<(), InputError> {
        self.features.read(&mut FeatureReadPass { wanted, take: &mut take, account, warnings })
    }
}

/// Submits an account, with a warning of each kind of loss that the user may not expect.
pub(crate) fn close(account: InputSummary, warnings: &mut Vec<InputError>) {
    let InputSummary { file, items, .. } = &account;
    let unexpected = account.left_out.iter().filter(|it| reasons::UNEXPECTED.contains(&it.reason.as_str()));
    warnings.extend(
        unexpected.map(|left_out| InputError::new(format!("of the {items} of {file}, left out {left_out}"))),
    );
    account.submit();
}
