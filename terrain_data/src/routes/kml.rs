//! KML and KMZ, as Google Earth saves them.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use input::{Fault, Placed};
use nalgebra::Point2;
use roxmltree::Node;

use super::line::{Axes, Line, point};
use super::size::{self, LARGEST};
use crate::{gis, xml};

/// The documents of a KMZ, of which the first may only link to the others. An archive of another kind has none.
pub(super) fn unzip(path: &Path) -> Result<Vec<String>, Fault> {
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
        Fault::new(format!("cannot unpack {}: {error}", path.display())).help("check that the file is whole")
    })?;
    if documents.iter().map(Vec::len).sum::<usize>() as u64 > LARGEST {
        return Err(Fault::new(format!("{} unpacks to over {} MiB of KML", path.display(), LARGEST >> 20))
            .help("save the route alone"));
    }
    documents.iter().map(|bytes| size::decode(path, bytes)).collect()
}

pub(super) fn lines(file: &xml::File) -> Result<Vec<Line>, Fault> {
    let mut lines = Vec::new();
    for placemark in xml::all(file.root(), "Placemark") {
        let name =
            placemark.children().find(|child| xml::is(*child, "name")).map(xml::text).unwrap_or_default();
        let parts = xml::all(placemark, "LineString").map(|part| coordinates(file, part));
        lines.extend(Line::of_parts(&name, parts.collect::<Result<_, _>>()?, &Axes::Degrees));
        let track = xml::all(placemark, "coord").map(|coord| {
            let text = xml::text(coord);
            tuple(&text, text.split_whitespace(), file.place(coord))
        });
        lines.push(Line {
            is_logged: true,
            ..Line::new(name, track.collect::<Result<_, _>>()?, Axes::Degrees)
        });
    }
    let mut pins = Line::default();
    if lines.iter().all(|line| line.points.is_empty()) {
        for pin in xml::all(file.root(), "Point") {
            pins.points.extend(coordinates(file, pin)?);
        }
    }
    Ok(Line::or_joined(lines, pins, &file.whole()))
}

fn coordinates(file: &xml::File, shape: Node) -> Result<Vec<Placed<Point2<f64>>>, Fault> {
    let mut points = Vec::new();
    for part in xml::all(shape, "coordinates").flat_map(|list| list.children()).filter(Node::is_text) {
        let start = file.place(part);
        for (offset, text) in part.text().unwrap_or_default().lines().enumerate() {
            let place = start.at_line(start.line + offset, text);
            // The standard forbids spaces after the commas, but Google Earth allows them.
            let closed_up = text.split(',').map(str::trim).collect::<Vec<_>>().join(",");
            for word in closed_up.split_whitespace() {
                points.push(tuple(word, word.split_terminator(','), place.clone())?);
            }
        }
    }
    Ok(points)
}

fn tuple<'a>(
    text: &str,
    numbers: impl Iterator<Item = &'a str>,
    place: input::Place,
) -> Result<Placed<Point2<f64>>, Fault> {
    match numbers.map(str::parse).collect::<Result<Vec<f64>, _>>().as_deref() {
        Ok(&[lon, lat] | &[lon, lat, _]) => Ok(point(lon, lat, place)),
        _ => Err(place
            .fault(format!("`{text}` is not a point"))
            .help("KML points are `lon,lat` or `lon,lat,height`, with spaces between")),
    }
}
