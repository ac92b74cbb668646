//! KML and KMZ, as Google Earth saves them.

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use config::{InputError, SourceLocation};
use roxmltree::Node;

use super::{CoordinateAxes, Feature, Layer, Shape, VectorFile, Vertex};
use crate::{HeightFrame, gis};
use config::xml;

/// In bytes, of all the KML in an archive.
const LARGEST: u64 = 64 << 20;
const MOST_POINTS: usize = 10_000_000;

/// The documents of a KMZ, of which the first may only link to the others. An archive of another kind has none.
pub(super) fn unzip(path: &Path) -> Result<Vec<String>, InputError> {
    let read = || -> zip::result::ZipResult<Vec<Vec<u8>>> {
        let mut archive = zip::ZipArchive::new(File::open(path)?)?;
        let (mut documents, mut allowance) = (Vec::new(), LARGEST + 1);
        for index in 0..archive.len() {
            let name = archive.by_index_raw(index)?.enclosed_name().unwrap_or_default();
            if gis::extension(&name) == "kml" && !name.starts_with("__MACOSX") {
                let mut bytes = Vec::new();
                allowance -= archive.by_index(index)?.take(allowance).read_to_end(&mut bytes)? as u64;
                documents.push(bytes);
            }
        }
        Ok(documents)
    };
    let documents = read().map_err(|error| {
        InputError::new(format!("cannot unpack {}: {error}", path.display()))
            .help("check that the file is whole")
    })?;
    if documents.iter().map(Vec::len).sum::<usize>() as u64 > LARGEST {
        return Err(InputError::new(format!(
            "{} unpacks to over {} MiB of KML",
            path.display(),
            LARGEST >> 20
        ))
        .help("save only the part that is needed"));
    }
    documents.iter().map(|bytes| xml::decode(bytes, path)).collect()
}

/// Each folder is a layer, with the folders in it.
pub(super) fn open(
    path: &Path,
    documents: &[String],
    warnings: &mut Vec<InputError>,
) -> Result<VectorFile, InputError> {
    let (mut layers, mut features, mut links) = (Vec::new(), Vec::new(), 0);
    for text in documents {
        warnings.extend(config::invalid_bytes(text, &SourceLocation::file(path)));
        if text.bytes().filter(|byte| *byte == b',').count() > 2 * MOST_POINTS {
            let error = SourceLocation::file(path).error(format!("this file has over {MOST_POINTS} points"));
            return Err(error.help("save only the part that is needed"));
        }
        xml::read(path, text, |file| {
            let mut layer_of = HashMap::new();
            for placemark in xml::all(file.root(), "Placemark") {
                let is_folder = |node: &Node| xml::is(*node, "Folder") || xml::is(*node, "Document");
                let mut folders: Vec<Node> = placemark.ancestors().filter(is_folder).collect();
                folders.extend(folders.is_empty().then(|| file.root()));
                let mut layer = |folder: &Node| {
                    *layer_of.entry(folder.id()).or_insert_with(|| {
                        let name =
                            xml::child(*folder, "name").map_or_else(|| crate::gis::stem(path), xml::text);
                        layers.push(Layer::new(&name, CoordinateAxes::Degrees));
                        layers.len() - 1
                    })
                };
                features.push((folders.iter().map(&mut layer).collect::<Vec<_>>(), feature(file, placemark)));
            }
            // Each link in an archive may lead to one of its other documents. What any other holds would be missing.
            for link in xml::all(file.root(), "NetworkLink") {
                links += 1;
                if links >= documents.len() {
                    let error = file.place(link).error("this link to other features is not followed");
                    return Err(error.help("save what it leads to as a file of its own, or delete the link"));
                }
            }
            Ok(())
        })?;
    }
    let is_one_layer = features.iter().all(|(layers, _)| layers[0] == features[0].0[0]);
    Ok(VectorFile { is_one_layer, ..VectorFile::new(path, "placemarks", layers, features) })
}

fn feature(file: &xml::XmlFile, placemark: Node) -> Feature {
    let mut attributes = xml::fields(placemark);
    for datum in xml::all(placemark, "Data").chain(xml::all(placemark, "SimpleData")) {
        let value = xml::text(xml::child(datum, "value").unwrap_or(datum));
        attributes.extend(datum.attribute("name").map(|name| (name.to_owned(), value)));
    }
    let heights = match xml::all(placemark, "altitudeMode").next().map(xml::text).as_deref() {
        Some("absolute") => Some(HeightFrame::AboveSea),
        Some("relativeToGround" | "relativeToSeaFloor") => Some(HeightFrame::AboveGround),
        _ => None,
    };
    let (shapes, flaw) = match shapes(file, placemark, heights.is_some()) {
        Ok(shapes) => (shapes, None),
        Err(flaw) => (Vec::new(), Some(flaw)),
    };
    Feature {
        shapes,
        attributes,
        line: file.line(placemark),
        flaw,
        heights: heights.unwrap_or_default(),
        is_logged: xml::all(placemark, "coord").next().is_some(),
        ..Feature::default()
    }
}

/// Without `has_heights` a shape is clamped to the ground, whatever its third numbers are.
fn shapes(file: &xml::XmlFile, placemark: Node, has_heights: bool) -> Result<Vec<Shape>, InputError> {
    let points = |node: Node| coordinates(file, node, has_heights);
    let mut shapes = Vec::new();
    for node in placemark.descendants() {
        let is_in_polygon = || node.ancestors().any(|outer| xml::is(outer, "Polygon"));
        if xml::is(node, "Point") {
            shapes.extend(points(node)?.into_iter().map(Shape::Point));
        } else if (xml::is(node, "LineString") || xml::is(node, "LinearRing")) && !is_in_polygon() {
            shapes.push(Shape::Line(points(node)?));
        } else if xml::is(node, "Polygon") {
            let mut rings: Vec<Node> = xml::all(node, "coordinates").collect();
            rings.sort_by_key(|ring| ring.ancestors().any(|outer| xml::is(outer, "innerBoundaryIs")));
            shapes.push(Shape::Polygon(rings.into_iter().map(points).collect::<Result<_, _>>()?));
        }
    }
    let fix = |coord: Node| {
        let text = xml::text(coord);
        vertex(text.split_whitespace(), has_heights).ok_or_else(|| not_a_point(&text, &file.place(coord)))
    };
    let track = xml::all(placemark, "coord").map(fix).collect::<Result<Vec<_>, _>>()?;
    shapes.extend((!track.is_empty()).then_some(Shape::Line(track)));
    Ok(shapes)
}

fn coordinates(file: &xml::XmlFile, shape: Node, has_heights: bool) -> Result<Vec<Vertex>, InputError> {
    let mut points = Vec::new();
    for part in xml::all(shape, "coordinates").flat_map(|list| list.children()).filter(Node::is_text) {
        for (offset, text) in part.text().unwrap_or_default().lines().enumerate() {
            // The standard forbids spaces after the commas, but Google Earth allows them.
            let closed_up = text.split(',').map(str::trim).collect::<Vec<_>>().join(",");
            for word in closed_up.split_whitespace() {
                let place = || file.whole().at_line(file.line(part) + offset, text);
                points.push(
                    vertex(word.split_terminator(','), has_heights)
                        .ok_or_else(|| not_a_point(word, &place()))?,
                );
            }
        }
    }
    Ok(points)
}

fn vertex<'a>(numbers: impl Iterator<Item = &'a str>, has_heights: bool) -> Option<Vertex> {
    let number = |text: &str| text.parse().ok().filter(|number: &f64| number.is_finite());
    match numbers.map(number).collect::<Option<Vec<f64>>>()?[..] {
        [lon, lat, height] if has_heights => Some(Vertex::new(lon, lat, height)),
        [lon, lat] | [lon, lat, _] => Some(Vertex::new(lon, lat, f64::NAN)),
        _ => None,
    }
}

fn not_a_point(text: &str, place: &SourceLocation) -> InputError {
    place
        .error(format!("`{text:.60}` is not a point"))
        .help("KML points are `lon,lat` or `lon,lat,height`, with spaces between")
}
