//! KML, as Google Earth saves it.

use input::{Fault, Place, Placed};
use world::GeoPoint;

use crate::position::on_earth;

pub(super) fn line(text: &str, file: &Place) -> Result<Vec<Placed<GeoPoint>>, Fault> {
    let document = roxmltree::Document::parse(text).map_err(|error| {
        file.at_line(error.pos().row as usize, "")
            .fault(format!("this is not valid KML: {error}"))
            .help("save it again as KML")
    })?;
    let lines: Vec<_> = document.descendants().filter(|node| node.has_tag_name("LineString")).collect();
    let [line] = lines[..] else {
        return Err(file
            .fault(format!("there are {} paths in this file", lines.len()))
            .help("save just the route's path"));
    };
    let mut points = Vec::new();
    for coordinates in line.descendants().filter(|node| {
        node.is_text() && node.parent().is_some_and(|parent| parent.has_tag_name("coordinates"))
    }) {
        let first_line = document.text_pos_at(coordinates.range().start).row as usize;
        for (offset, text) in coordinates.text().unwrap_or_default().lines().enumerate() {
            let place = file.at_line(first_line + offset, text);
            for tuple in text.split_whitespace() {
                let numbers: Result<Vec<f64>, _> = tuple.split(',').map(str::parse).collect();
                let Ok([lon, lat] | [lon, lat, _]) = numbers.as_deref() else {
                    return Err(place
                        .fault(format!("`{tuple}` is not a point"))
                        .help("KML points are `lon,lat` or `lon,lat,height`"));
                };
                let value =
                    on_earth(GeoPoint { lat: *lat, lon: *lon }).map_err(|fault| fault.or_at(&place))?;
                points.push(Placed { value, place: place.clone() });
            }
        }
    }
    Ok(points)
}
