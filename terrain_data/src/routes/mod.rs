//! Routes drawn in other tools.

mod kml;

use std::path::Path;

use input::{Fault, Place, Placed};
use world::GeoPoint;

/// The points of the line in a KML file, each with its place in that file.
pub fn read(path: &Path) -> Result<Vec<Placed<GeoPoint>>, Fault> {
    kml::line(&input::read_text(path)?, &Place::file(path))
}
