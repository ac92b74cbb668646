//! The zone files of the NATO AVT-341 stack: `{"frame": "epsg_6495", "zones": [{"label", "vertices", ...}]}`.

use std::path::Path;

use config::InputError;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::{CoordinateAxes, Feature, Layer, Shape, VectorFile, Vertex, geojson};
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

pub(super) fn open(path: &Path, text: &str) -> Result<VectorFile, InputError> {
    let list: ZoneList = serde_json::from_str(text).map_err(|error| {
        InputError::new(format!("cannot read the zones of {}: {error}", path.display()))
            .help("each zone needs `vertices: [[x, y], ...]`, in the CRS of `frame` or of `crs`")
    })?;
    let stated = list.frame.as_ref().and_then(|frame| Crs::parse(&frame.replace('_', ":")).ok());
    let layer = Layer {
        sample: list.zones.iter().flat_map(|zone| &zone.vertices).map(|vertex| (*vertex).into()).collect(),
        ..Layer::new("zones", stated.map_or(CoordinateAxes::Named, CoordinateAxes::Stated))
    };
    let feature = |(number, zone): (usize, &Zone)| Feature {
        shapes: vec![Shape::Polygon(vec![
            zone.vertices.iter().map(|&[x, y]| Vertex::new(x, y, f64::NAN)).collect(),
        ])],
        attributes: zone
            .attributes
            .iter()
            .map(|(name, value)| (name.clone(), geojson::as_text(value)))
            .collect(),
        id: format!("zone {number}"),
        ..Feature::default()
    };
    let features: Vec<_> = (1..).zip(&list.zones).map(|zone| (vec![0], feature(zone))).collect();
    Ok(VectorFile::new(path, "zones", vec![layer], features))
}
