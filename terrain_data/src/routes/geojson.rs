//! GeoJSON. GDAL would pass over a malformed line in silence, and so offer another in its stead.

use input::{Fault, Place, Placed};
use nalgebra::Point2;
use serde_json::Value;

use super::line::{Axes, Line, point};
use super::{columns, number};
use crate::crs::Crs;

pub(super) fn is_one(root: &Value) -> bool {
    let is_typed = root.get("type").is_some() && root.get("coordinates").is_some();
    is_typed || ["features", "geometry", "geometries"].iter().any(|key| root.get(key).is_some())
}

pub(super) fn lines(root: &Value, file: &Place) -> Result<Vec<Line>, Fault> {
    // RFC 7946 has only WGS 84, but QGIS still writes the `crs` of the 2008 format.
    let axes = match root["crs"]["properties"]["name"].as_str() {
        Some(name) => Axes::Stated(Crs::parse(name).map_err(|fault| fault.or_at(file))?),
        None => Axes::Degrees,
    };
    let mut found = Found { file, lines: Vec::new(), loose: Line::new("", Vec::new(), axes) };
    found.gather(root, "")?;
    Ok(Line::or_joined(found.lines, found.loose, file))
}

struct Found<'a> {
    file: &'a Place,
    lines: Vec<Line>,
    loose: Line,
}

impl Found<'_> {
    fn gather(&mut self, object: &Value, name: &str) -> Result<(), Fault> {
        if let Some(members) = object["features"].as_array().or(object["geometries"].as_array()) {
            return members.iter().try_for_each(|member| self.gather(member, name));
        }
        if let Some(geometry) = object.get("geometry") {
            let properties = object["properties"].as_object().into_iter().flatten();
            let text = |value: &Value| {
                value.as_str().map(str::to_owned).or(value.as_number().map(ToString::to_string))
            };
            let fields = properties.filter_map(|(key, value)| Some((key.clone(), text(value)?)));
            return self
                .gather(geometry, &columns::name_among(fields).or(text(&object["id"])).unwrap_or_default());
        }
        let coordinates = &object["coordinates"];
        let parts = match object["type"].as_str().unwrap_or_default() {
            "Point" => return self.position(coordinates).map(|point| self.loose.points.push(point)),
            "MultiPoint" => {
                return self.positions(coordinates).map(|points| self.loose.points.extend(points));
            }
            "LineString" => vec![self.positions(coordinates)?],
            "MultiLineString" => {
                self.list(coordinates)?.iter().map(|part| self.positions(part)).collect::<Result<_, _>>()?
            }
            "Polygon" | "MultiPolygon" => return Ok(()),
            _ if object.is_null() => return Ok(()),
            other => {
                let fault = self.file.fault(format!("`{other}` is not a type of GeoJSON geometry"));
                return Err(fault.help("a route's `type` is `LineString`"));
            }
        };
        self.lines.extend(Line::of_parts(name, parts, &self.loose.axes));
        Ok(())
    }

    fn list<'a>(&self, value: &'a Value) -> Result<&'a Vec<Value>, Fault> {
        value
            .as_array()
            .ok_or_else(|| self.file.fault("a line has no list of `coordinates`").help("save the file again"))
    }

    fn positions(&self, list: &Value) -> Result<Vec<Placed<Point2<f64>>>, Fault> {
        self.list(list)?.iter().map(|position| self.position(position)).collect()
    }

    fn position(&self, position: &Value) -> Result<Placed<Point2<f64>>, Fault> {
        let (x, y) = number::of_json(&position[0]).zip(number::of_json(&position[1])).ok_or_else(|| {
            self.file
                .fault(format!("`{:.80}` is not a position", position.to_string()))
                .help("GeoJSON's are `[lon, lat]` or `[lon, lat, height]`")
        })?;
        Ok(point(x, y, self.file.clone()))
    }
}
