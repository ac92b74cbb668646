//! GeoJSON. GDAL would pass over a malformed feature, or a part of one, in silence.

use std::collections::HashMap;
use std::path::Path;

use config::{InputError, SourceLocation};
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::{CoordinateAxes, Feature, FeatureReadPass, FeatureSource, Layer, Shape, Vertex, json_value};
use crate::crs::Crs;
use crate::number;

pub(super) struct GeoJson {
    pub text: String,
    pub file: SourceLocation,
}

/// From the members of the top object.
pub(super) fn layer(members: &HashMap<String, &RawValue>, path: &Path) -> Result<Layer, InputError> {
    let file = SourceLocation::file(path);
    let member = |key: &str| members.get(key).map_or(Ok(Value::Null), |raw| json_value(raw.get(), &file));
    // RFC 7946 has only WGS 84, but QGIS still writes the `crs` of the 2008 format.
    let crs = member("crs")?;
    let code = crs["properties"]["code"].as_u64().map(|code| code.to_string());
    let axes = match crs["properties"]["name"].as_str().or(crs.as_str()).or(code.as_deref()) {
        Some(name) => CoordinateAxes::Stated(Crs::parse(name).map_err(|error| error.or_at(&file))?),
        None if crs.is_null() => CoordinateAxes::Degrees,
        None => Err(file
            .error("this file gives its CRS as a link, which is not followed")
            .help("take the `crs` out of the file, and give it as an EPSG code"))?,
    };
    Ok(Layer::new(member("name")?.as_str().unwrap_or(&crate::gis::stem(path)), axes))
}

impl FeatureSource for GeoJson {
    /// One feature is parsed at a time.
    fn read(&self, reading: &mut FeatureReadPass) -> Result<(), InputError> {
        #[derive(Deserialize)]
        struct FeatureCollection<'a> {
            #[serde(borrow)]
            features: Option<Vec<&'a RawValue>>,
        }
        let collection: FeatureCollection = serde_json::from_str(&self.text).map_err(|error| {
            self.file.error(format!("this is not GeoJSON: {error}")).help("it has one list of `features`")
        })?;
        let texts = collection
            .features
            .map_or(vec![self.text.as_str()], |all| all.iter().map(|raw| raw.get()).collect());
        for (number, text) in (1..).zip(texts) {
            let object = json_value(text, &self.file)?;
            let mut feature = Feature {
                id: format!("feature {number}"),
                attributes: attributes(&object),
                ..Feature::default()
            };
            feature.flaw = gather(&object, &mut feature.shapes).err();
            reading.offer(&[0], feature)?;
        }
        Ok(())
    }
}

pub(super) fn as_text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

fn attributes(object: &Value) -> Vec<(String, String)> {
    let properties =
        object["properties"].as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value));
    let all = properties.chain(object.get("id").map(|id| ("id", id)));
    all.map(|(key, value)| (key.to_owned(), as_text(value))).collect()
}

fn gather(object: &Value, shapes: &mut Vec<Shape>) -> Result<(), InputError> {
    if let Some(members) = object["features"].as_array().or(object["geometries"].as_array()) {
        return members.iter().try_for_each(|member| gather(member, shapes));
    }
    if let Some(geometry) = object.get("geometry") {
        return gather(geometry, shapes);
    }
    let rings = |value: &Value| each(value, positions).map(Shape::Polygon);
    let coordinates = &object["coordinates"];
    shapes.extend(match object["type"].as_str().unwrap_or_default().to_lowercase().as_str() {
        "point" => vec![Shape::Point(position(coordinates)?)],
        "multipoint" => each(coordinates, |point| position(point).map(Shape::Point))?,
        "linestring" => vec![Shape::Line(positions(coordinates)?)],
        "multilinestring" => each(coordinates, |line| positions(line).map(Shape::Line))?,
        "polygon" => vec![rings(coordinates)?],
        "multipolygon" => each(coordinates, rings)?,
        _ if object.is_null() => Vec::new(),
        _ => Err(InputError::new(format!(
            "`{:.40}` is not a type of GeoJSON geometry",
            as_text(&object["type"])
        ))
        .help("a feature has a `geometry`, whose `type` is one such as `LineString` or `Polygon`"))?,
    });
    Ok(())
}

fn each<T>(list: &Value, read: impl Fn(&Value) -> Result<T, InputError>) -> Result<Vec<T>, InputError> {
    let missing =
        || InputError::new("its `coordinates` are not nested as its `type` asks").help("save the file again");
    list.as_array().ok_or_else(missing)?.iter().map(read).collect()
}

fn positions(list: &Value) -> Result<Vec<Vertex>, InputError> {
    each(list, position)
}

fn position(position: &Value) -> Result<Vertex, InputError> {
    let [x, y, z] = [0, 1, 2].map(|axis| number::of_json(&position[axis]));
    x.zip(y).map(|(x, y)| Vertex::new(x, y, z.unwrap_or(f64::NAN))).ok_or_else(|| {
        InputError::new(format!("`{:.80}` is not a position", position.to_string()))
            .help("GeoJSON's are `[lon, lat]` or `[lon, lat, height]`")
    })
}
