//! The map of a run as GeoJSON (RFC 7946).

use serde_json::json;

use crate::features::{FeatureGeometry, MapFeature};

pub(crate) fn write(features: &[MapFeature]) -> String {
    let lines: Vec<String> = features.iter().map(|feature| to_json(feature).to_string()).collect();
    format!("{{\"type\":\"FeatureCollection\",\"features\":[\n{}\n]}}\n", lines.join(",\n"))
}

fn to_json(MapFeature { kind, name, colour, shape, times, details }: &MapFeature) -> serde_json::Value {
    let geometry = match shape {
        FeatureGeometry::Point(point) => json!({ "type": "Point", "coordinates": point }),
        FeatureGeometry::Line(points) => json!({ "type": "LineString", "coordinates": points }),
        FeatureGeometry::Polygon(rings) => json!({ "type": "Polygon", "coordinates": rings }),
    };
    let mut properties =
        json!({ "kind": kind, "name": name, "time_s": times.first(), "details": details, "stroke": colour });
    if matches!(shape, FeatureGeometry::Line(_)) && !times.is_empty() {
        properties["times_s"] = json!(times);
    }
    json!({ "type": "Feature", "properties": properties, "geometry": geometry })
}
