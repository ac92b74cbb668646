//! What a vector file holds, for `layer info`.

use std::path::Path;

use config::{InputError, InputSummary};
use indexmap::IndexMap;
use serde::Serialize;
use world::{GeoPoint, MapRectangle};

use super::{
    CoordinateAxes, EarthTransform, Feature, FileContent, Layer, LayerRequest, Shape, close, is_at_site,
};
use crate::crs::Crs;
use crate::georeference::Georeference;
use crate::vector::table::{Columns, TableHints};

/// Of the values of one attribute, and of the attributes of one layer.
const MOST_COUNTED: usize = 1000;

/// What a layer's keys of the same names would say about the file.
#[derive(Clone, Debug, Default)]
pub struct LayerOptions {
    /// Only this one.
    pub layer: Option<String>,
    /// Replaces the file's own.
    pub crs: Option<String>,
    /// Those of a table.
    pub columns: Option<Columns>,
}

/// One layer of a file.
#[derive(Debug, Default, Serialize)]
pub struct LayerSummary {
    /// What `layer` picks it by.
    pub name: String,
    /// How many it has.
    pub features: usize,
    /// How many of their shapes are points.
    pub points: usize,
    /// How many are lines.
    pub lines: usize,
    /// How many are polygons.
    pub polygons: usize,
    /// How many features have no shape, or one that is not whole.
    pub unreadable: usize,
    /// `None` if it does not say.
    pub crs: Option<String>,
    /// `None` if it has no CRS, or no shapes.
    pub south_west: Option<GeoPoint>,
    /// Likewise.
    pub north_east: Option<GeoPoint>,
    /// The most common first.
    pub attributes: Vec<AttributeSummary>,
}

/// One attribute of a layer.
#[derive(Debug, Default, Serialize)]
pub struct AttributeSummary {
    /// What `where` and `attribute` pick it by.
    pub name: String,
    /// How many features have a value for it.
    pub features: usize,
    /// Up to a thousand values, each with the number of features that have it. The most common is first.
    pub values: IndexMap<String, usize>,
}

/// Reads a file through.
pub fn summarise_layers(
    path: &Path,
    options: &LayerOptions,
    warnings: &mut Vec<InputError>,
) -> Result<Vec<LayerSummary>, InputError> {
    let (given, site) = (options.crs.as_deref().map(Crs::parse).transpose()?, Georeference::default());
    let hints = TableHints {
        columns: options.columns.as_ref(),
        is_at_site: &|point| is_at_site(point, given.as_ref(), &site),
    };
    let file = FileContent::open(path, &hints, warnings)?.features(path)?;
    let wanted: Vec<LayerRequest> = file.chosen(options.layer.as_deref().unwrap_or("all"))?;
    let mut tallies: Vec<FeatureCounts> = file.layers.iter().map(FeatureCounts::new).collect();
    let mut account = InputSummary::new(path, "layers", file.items);
    file.read(&wanted, &mut account, warnings, |layer, feature, account| {
        tallies[layer].add(feature);
        account.add_used(1);
        Ok(())
    })?;
    close(account, warnings);
    let filled = tallies.into_iter().zip(&file.layers).filter(|(tally, _)| tally.summary.features > 0);
    Ok(filled
        .map(|(tally, layer)| {
            tally.finish(layer, EarthTransform::of(layer, path, given.as_ref(), &site, warnings).ok())
        })
        .collect())
}

struct FeatureCounts {
    summary: LayerSummary,
    attributes: IndexMap<String, AttributeSummary>,
    extent: Option<MapRectangle>,
}

impl FeatureCounts {
    fn new(layer: &Layer) -> Self {
        let attributes =
            layer.fields.iter().map(|name| (name.clone(), AttributeSummary::default())).collect();
        Self {
            summary: LayerSummary { name: layer.name.clone(), ..LayerSummary::default() },
            attributes,
            extent: None,
        }
    }

    fn add(&mut self, feature: Feature) {
        self.summary.features += 1;
        self.summary.unreadable += usize::from(feature.flaw.is_some() || feature.shapes.is_empty());
        for shape in feature.shapes.iter().filter(|_| feature.flaw.is_none()) {
            *match shape {
                Shape::Point(_) => &mut self.summary.points,
                Shape::Line(_) => &mut self.summary.lines,
                Shape::Polygon(_) => &mut self.summary.polygons,
            } += 1;
            let own = MapRectangle::around(shape.vertices().map(|vertex| vertex.xy()));
            self.extent = self.extent.into_iter().chain(own).reduce(MapRectangle::union);
        }
        for (name, value) in feature.attributes.into_iter().filter(|(_, value)| !value.trim().is_empty()) {
            if self.attributes.len() < MOST_COUNTED || self.attributes.contains_key(&name) {
                let attribute = self.attributes.entry(name).or_default();
                attribute.features += 1;
                let value: String = value.trim().chars().take(200).collect();
                if attribute.values.len() < MOST_COUNTED || attribute.values.contains_key(&value) {
                    *attribute.values.entry(value).or_default() += 1;
                }
            }
        }
    }

    fn finish(self, layer: &Layer, placement: Option<EarthTransform>) -> LayerSummary {
        let named = |(name, mut attribute): (String, AttributeSummary)| {
            attribute.values.sort_by(|_, one, _, other| other.cmp(one));
            AttributeSummary { name, ..attribute }
        };
        let mut attributes: Vec<_> = self.attributes.into_iter().map(named).collect();
        attributes.sort_by_key(|attribute| std::cmp::Reverse(attribute.features));
        let outline = placement
            .as_ref()
            .zip(self.extent)
            .map(|(placement, extent)| placement.to_geo(extent.outline(4)));
        let valid = outline.into_iter().flatten().filter(|place| place.is_valid());
        let bounds = MapRectangle::around(valid.map(|place| [place.lon, place.lat].into()));
        let crs = match (placement.and_then(|placement| placement.crs), &layer.axes) {
            (Some(crs), _) => Some(crs.name()),
            (None, axes) => {
                (bounds.is_some() || matches!(axes, CoordinateAxes::Degrees)).then(|| "WGS 84".into())
            }
        };
        LayerSummary {
            crs,
            south_west: bounds.map(|bounds| GeoPoint { lat: bounds.min.y, lon: bounds.min.x }),
            north_east: bounds.map(|bounds| GeoPoint { lat: bounds.max.y, lon: bounds.max.x }),
            attributes,
            ..self.summary
        }
    }
}
