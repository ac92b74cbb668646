//! The zone files of the NATO AVT-341 stack: `{"frame": "epsg_6495", "zones": [{"label", "vertices", ...}]}`.

use std::path::Path;

use geo::Polygon;
use input::{Fault, Placed};
use nalgebra::Point2;
use serde::Deserialize;
use serde_json::{Map, Value};
use world::Area;

use super::vector::{find_attribute, has_layers, to_local};
use super::{Context, Feature, Keys};
use crate::crs::Crs;

#[derive(Deserialize)]
struct ZoneList {
    frame: Option<String>,
    zones: Vec<Zone>,
}

#[derive(Deserialize)]
struct Zone {
    vertices: Vec<[f64; 2]>,
    #[serde(flatten)]
    attributes: Map<String, Value>,
}

pub(super) fn is_one(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
        && !has_layers(path)
        && input::read_text(path).is_ok_and(|text| text.contains("\"zones\""))
}

pub(super) fn read(
    file: &Placed<String>,
    keys: &Keys,
    attributes: &[Placed<String>],
    context: &mut Context,
) -> Result<Vec<Feature>, Fault> {
    let path = file.path();
    let faulty = |cause: &str| {
        Fault::new(format!("cannot read the zones of {}: {cause}", path.display()))
            .help("each zone needs `vertices: [[x, y], ...]`, in the CRS of `frame` or of `crs`")
    };
    let list: ZoneList =
        serde_json::from_str(&input::read_text(&path)?).map_err(|error| faulty(&error.to_string()))?;
    let fields: indexmap::IndexSet<_> =
        list.zones.iter().flat_map(|zone| zone.attributes.keys().cloned()).collect();
    let fields: Vec<String> = fields.into_iter().collect();
    attributes.iter().try_for_each(|name| find_attribute(name, &fields).map(drop))?;

    let vertices = |zone: &Zone| zone.vertices.iter().copied().map(Point2::from).collect::<Vec<_>>();
    let extent =
        Area::around(list.zones.iter().flat_map(vertices)).ok_or_else(|| faulty("there are none"))?;
    let stated = list.frame.as_ref().and_then(|frame| Crs::parse(&frame.replace('_', ":")).ok());
    let crs = context.georeference.crs_of(&path, keys.crs.as_ref(), stated, extent, context.warnings)?;
    let feature = |zone: &Zone| {
        let ring = to_local(&vertices(zone), &crs, &context.world.frame).filter(|ring| ring.len() >= 3)?;
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
        let attributes = zone.attributes.iter().map(|(name, value)| (name.clone(), text(value))).collect();
        Some(Feature { geometry: Polygon::new(ring.into(), Vec::new()).into(), attributes })
    };
    let features: Option<Vec<Feature>> = list.zones.iter().map(feature).collect();
    let mut features = features.ok_or_else(|| faulty("one is not a polygon on the Earth"))?;
    features.retain(|feature| {
        Area::of(&feature.geometry).and_then(|area| area.intersection(context.area())).is_some()
    });
    if features.is_empty() {
        context.note_off_site(&path, crs.to_geo(&[extent.centre()])[0])?;
    }
    Ok(features)
}
