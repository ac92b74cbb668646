//! Routes drawn in other tools.

mod columns;
mod geojson;
mod gpx;
mod kml;
mod line;
mod mavlink;
mod named_points;
mod number;
mod plan;
mod rows;
mod size;
mod spec;
mod table;
#[cfg(test)]
mod tests;
mod tree;
mod vector;
mod write;

use std::path::{Path, PathBuf};

use input::{Document, Fault, Place, Placed};
use line::Line;
pub use plan::{Patrol, Plan};
pub use spec::RouteSpec;
use world::GeoPoint;
pub use write::{FORMATS, as_written, write};

use crate::choice::{Choice, tell_apart};
use crate::crs::Crs;
use crate::georeference::Georeference;
use crate::{archive, geodesic, gis, xml};

/// The extensions of files that are not offered to GDAL first.
const TEXT_EXTENSIONS: &str = "csv dat geojson gpx json kml mission plan tsv txt waypoints yaml yml";

/// What the user says about a route's file.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Which line, where there are several.
    pub name: Option<String>,
    /// What its coordinates are in, unless its format fixes that.
    pub crs: Option<String>,
    /// The table of named points that its paths refer to.
    pub points: Option<PathBuf>,
    /// Whether the first of several lines will do, if none is named.
    pub settles_for_first: bool,
}

/// One line of a file, placed on the Earth.
#[derive(Clone, Debug)]
pub struct Route {
    /// Its own, or else its number.
    pub name: String,
    /// There are at least two. Each knows its place in the file.
    pub points: Vec<Placed<GeoPoint>>,
    /// The name and the number of points of every line in the file.
    pub lines: Vec<(String, usize)>,
    /// A receiver logged it, so it wanders where the receiver stood still.
    is_logged: bool,
}

impl Route {
    /// Reads a line from a file of any known format.
    pub fn read(path: &Path, options: &Options, warnings: &mut Vec<Fault>) -> Result<Self, Fault> {
        Self::read_on_site(path, options, &Georeference::default(), warnings)
    }

    fn read_on_site(
        path: &Path,
        options: &Options,
        site: &Georeference,
        warnings: &mut Vec<Fault>,
    ) -> Result<Self, Fault> {
        let crs = options.crs.as_deref().map(Crs::parse).transpose()?;
        let mut lines = lines_of(path, options)?;
        let has_a_point = lines.iter().any(|line| !line.points.is_empty());
        lines.retain(|line| line.points.len() >= 2);
        if lines.is_empty() {
            let holds = if has_a_point { "only one point" } else { "no line and no points" };
            return Err(Place::file(path)
                .fault(format!("this file holds {holds}"))
                .help("a route is a line or path of at least two points; a polygon is not one"));
        }
        let names = tell_apart(lines.iter().map(|line| line.name.trim().to_owned()));
        let choice = Choice { name: options.name.as_deref(), settles_for_first: options.settles_for_first };
        let chosen = choice.among(&names, "line", path, warnings)?;
        let points = lines[chosen].on_earth(path, crs, site, warnings)?;
        warnings.extend(stray_point(&points));
        Ok(Self {
            points,
            name: names[chosen].clone(),
            is_logged: lines[chosen].is_logged,
            lines: names.into_iter().zip(lines.iter().map(|line| line.points.len())).collect(),
        })
    }

    /// Horizontal, in metres on the WGS 84 ellipsoid.
    pub fn length(&self) -> f64 {
        geodesic::length(&self.points.iter().map(|point| point.value).collect::<Vec<_>>())
    }
}

/// A slip in one coordinate, or a fix of 0, 0 from a receiver that had none, makes a leg that no mission has.
fn stray_point(points: &[Placed<GeoPoint>]) -> Option<Fault> {
    const LONGEST_LEG: f64 = 100e3;
    let mut legs = (2..)
        .zip(points.windows(2))
        .map(|(number, leg)| (number, &leg[1], geodesic::length(&[*leg[0], *leg[1]])));
    legs.find(|(.., length)| *length > LONGEST_LEG).map(|(number, point, length)| {
        point
            .fault(format!("point {number} is {:.0} km from the one before", length / 1e3))
            .help("check that both are points of the route")
    })
}

/// A file's content tells its format, as far as it can.
fn lines_of(path: &Path, options: &Options) -> Result<Vec<Line>, Fault> {
    input::check_reach(path)?;
    let (extension, head) = (gis::extension(path), gis::head(path));
    if archive::is_zip(&head) {
        let documents = kml::unzip(path)?;
        let lines = documents.iter().map(|text| markup(path, text)).collect::<Result<Vec<_>, _>>()?;
        return if documents.is_empty() { vector::lines(path) } else { Ok(lines.concat()) };
    }
    if !extension.is_empty() && !TEXT_EXTENSIONS.split(' ').any(|known| known == extension) {
        let is_binary = path.is_dir() || input::decode_text(&head).contains('\0');
        match vector::lines(path) {
            Ok(lines) if is_binary || !head.trim_ascii_start().starts_with(b"<") => return Ok(lines),
            Err(fault) if is_binary => return Err(fault),
            _ => {}
        }
    }
    let (text, file) = (size::decode(path, &input::read_at_most(path, size::LARGEST)?)?, Place::file(path));
    let start = text.trim_start();
    if start.is_empty() {
        Err(file.fault("this file is empty").help("save the route again"))
    } else if start.starts_with('<') {
        markup(path, &text)
    } else if mavlink::is_waypoints(start) {
        mavlink::waypoints(&text, &file)
    } else if ["yaml", "yml"].contains(&extension.as_str()) {
        let document = Document::parse(&text, path)?;
        tree::lines(&document.decode().map_err(|faults| faults.as_slice()[0].clone())?, &file)
    } else if start.starts_with('{') || ["json", "geojson", "plan"].contains(&extension.as_str()) {
        json(&text, &file)
    } else {
        match table::read(&text, &file).filter(|_| options.points.is_none()) {
            Some(table) => table.lines(),
            None if start.starts_with("WKT") => vector::lines(path),
            None => named_points::lines(&text, path, options.points.as_deref()),
        }
    }
}

fn markup(path: &Path, text: &str) -> Result<Vec<Line>, Fault> {
    xml::read(path, text, |file| match file.root() {
        root if xml::is(root, "gpx") => gpx::lines(file),
        root if ["kml", "Document", "Folder", "Placemark"].iter().any(|tag| xml::is(root, tag)) => {
            kml::lines(file)
        }
        _ => vector::lines(path),
    })
}

fn json(text: &str, file: &Place) -> Result<Vec<Line>, Fault> {
    let root: serde_json::Value = serde_json::from_str(text).map_err(|error| {
        let excerpt = text.lines().nth(error.line().wrapping_sub(1)).unwrap_or_default();
        file.at_line(error.line(), excerpt)
            .fault(format!("this is not valid JSON: {error}"))
            .help("check that the file is whole, or save it again")
    })?;
    if let Some(items) = root["mission"]["items"]
        .as_array()
        .or(root["items"].as_array().filter(|_| root["groundStation"].is_string()))
    {
        mavlink::plan(items, file)
    } else if geojson::is_one(&root) {
        geojson::lines(&root, file)
    } else {
        tree::lines(&root, file)
    }
}
