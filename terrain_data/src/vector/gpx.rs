//! GPX: waypoints, routes and tracks.

use std::path::Path;

use config::InputError;
use roxmltree::Node;

use super::{CoordinateAxes, Feature, Layer, Shape, VectorFile, Vertex};
use crate::number;
use config::xml;

/// Each layer's name, its element, and the element of its points.
const LAYERS: [(&str, &str, &str); 3] =
    [("waypoints", "wpt", "wpt"), ("routes", "rte", "rtept"), ("tracks", "trk", "trkpt")];

pub(super) fn open(path: &Path, file: &xml::XmlFile) -> Result<VectorFile, InputError> {
    let (mut layers, mut features) = (Vec::new(), Vec::new());
    for (name, tag, point_tag) in &LAYERS {
        let before = features.len();
        for node in file.root().children().filter(|node| xml::is(*node, tag)) {
            let points =
                xml::all(node, point_tag).map(|point| vertex(file, point)).collect::<Result<Vec<_>, _>>()?;
            let segments =
                xml::all(node, "trkseg").filter(|segment| xml::all(*segment, "trkpt").next().is_some());
            let mut attributes = xml::fields(node);
            attributes.extend((*tag == "trk").then(|| ("segments".into(), segments.count().to_string())));
            let feature = Feature {
                shapes: vec![if *tag == "wpt" { Shape::Point(points[0]) } else { Shape::Line(points) }],
                attributes,
                line: file.line(node),
                is_logged: *tag == "trk",
                ..Feature::default()
            };
            features.push((vec![layers.len()], feature));
        }
        layers.extend((features.len() > before).then(|| Layer::new(name, CoordinateAxes::Degrees)));
    }
    Ok(VectorFile::new(path, "features", layers, features))
}

fn vertex(file: &xml::XmlFile, node: Node) -> Result<Vertex, InputError> {
    let height = xml::child(node, "ele").and_then(|height| number::parse(&xml::text(height)));
    match ["lon", "lat"].map(|key| node.attribute(key).and_then(number::parse)) {
        [Some(lon), Some(lat)] => Ok(Vertex::new(lon, lat, height.unwrap_or(f64::NAN))),
        _ => Err(file
            .place(node)
            .error("this point has no position")
            .help("it needs `lat` and `lon`, in decimal degrees")),
    }
}
