//! The map of a run as KML, with a folder for each kind of feature.
//!
//! No placemark has a `description`, since viewers take that for HTML.

use crate::features::{FeatureGeometry, LonLat, MapFeature};
use crate::markup::{Element, element};
use crate::words::capitalised;

pub(crate) fn write(mission: &str, features: &[MapFeature]) -> String {
    let folders = features.chunk_by(|a, b| a.kind == b.kind).map(|group| {
        let name = element("name").text(capitalised(group[0].kind) + "s");
        element("Folder").child(name).lines(group.iter().map(placemark))
    });
    let document = element("Document").child(element("name").text(mission)).lines(folders);
    element("kml").with("xmlns", "http://www.opengis.net/kml/2.2").child(document).into_xml()
}

fn placemark(MapFeature { name, colour, shape, times, details, .. }: &MapFeature) -> Element {
    let data =
        [("time_s", times.first().map(f64::to_string)), ("details", details.clone())].into_iter().filter_map(
            |(name, value)| Some(element("Data").with("name", name).child(element("value").text(value?))),
        );
    element("Placemark").children([
        element("name").text(name),
        style(colour),
        element("ExtendedData").children(data),
        geometry(shape),
    ])
}

fn style(rgb: &str) -> Element {
    let colour =
        |alpha| element("color").text(format_args!("{alpha}{}{}{}", &rgb[5..], &rgb[3..5], &rgb[1..3]));
    element("Style").children([
        element("IconStyle").child(colour("ff")),
        element("LineStyle").children([colour("ff"), element("width").text(3)]),
        element("PolyStyle").child(colour("40")),
    ])
}

fn geometry(shape: &FeatureGeometry) -> Element {
    let coordinates = |points: &[LonLat]| {
        let pairs: Vec<_> = points.iter().map(|[lon, lat]| format!("{lon},{lat}")).collect();
        element("coordinates").text(pairs.join(" "))
    };
    match shape {
        FeatureGeometry::Point(point) => element("Point").child(coordinates(&[*point])),
        FeatureGeometry::Line(points) => {
            element("LineString").children([element("tessellate").text(1), coordinates(points)])
        }
        FeatureGeometry::Polygon(rings) => {
            element("Polygon").children(rings.iter().enumerate().map(|(index, ring)| {
                element(if index == 0 { "outerBoundaryIs" } else { "innerBoundaryIs" })
                    .child(element("LinearRing").child(coordinates(ring)))
            }))
        }
    }
}
