//! GPX: routes, tracks, or else waypoints.

use input::{Fault, Placed};
use nalgebra::Point2;
use roxmltree::Node;

use super::line::{Axes, Line, point};
use super::number;
use crate::xml;

pub(super) fn lines(file: &xml::File) -> Result<Vec<Line>, Fault> {
    let mut lines = Vec::new();
    for node in file.root().children().filter(|node| xml::is(*node, "rte") || xml::is(*node, "trk")) {
        let is_logged = xml::is(node, "trk");
        let name = node.children().find(|child| xml::is(*child, "name")).map(xml::text).unwrap_or_default();
        let mut line =
            Line::new(name, points(file, node, if is_logged { "trkpt" } else { "rtept" })?, Axes::Degrees);
        let segments =
            xml::all(node, "trkseg").filter(|segment| xml::all(*segment, "trkpt").next().is_some()).count();
        if segments > 1 {
            let warning = file
                .place(node)
                .fault(format!("this track has {segments} segments; they are joined by straight legs"));
            line.warnings.push(warning.help("split the track, if they are not one route"));
        }
        lines.push(Line { is_logged, ..line });
    }
    let waypoints = Line::new("", points(file, file.root(), "wpt")?, Axes::Degrees);
    Ok(Line::or_joined(lines, waypoints, &file.whole()))
}

fn points(file: &xml::File, parent: Node, tag: &'static str) -> Result<Vec<Placed<Point2<f64>>>, Fault> {
    let read = |node: Node| match ["lon", "lat"].map(|key| node.attribute(key).and_then(number::parse)) {
        [Some(lon), Some(lat)] => Ok(point(lon, lat, file.place(node))),
        _ => Err(file
            .place(node)
            .fault("this point has no position")
            .help("it needs `lat` and `lon`, in decimal degrees")),
    };
    xml::all(parent, tag).map(read).collect()
}
