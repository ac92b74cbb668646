//! The surfaces of a LandXML file.

use std::collections::HashMap;
use std::path::Path;

use config::InputError;
use nalgebra::Point3;
use roxmltree::Node;

use super::opening::ElevationOpenContext;
use super::tin::{Tin, TinFaces};
use crate::choice::tell_apart;
use crate::crs::Crs;
use crate::length_unit::unit_named;
use crate::stated::DeclaredCrs;
use config::xml;

pub(super) fn open(path: &Path, opening: &mut ElevationOpenContext) -> Result<Tin, InputError> {
    xml::read(path, &xml::decode(&config::read_bytes(path)?, path)?, |file| {
        let has_faces = |surface: &Node| xml::all(*surface, "F").next().is_some();
        let surfaces: Vec<Node> = xml::all(file.root(), "Surface").filter(has_faces).collect();
        if surfaces.is_empty() {
            return Err(InputError::new(format!("{} holds no surface with faces", path.display()))
                .help("export the surface with both its points and its faces"));
        }
        let names =
            tell_apart(surfaces.iter().map(|surface| surface.attribute("name").unwrap_or_default().into()));
        let chosen = opening.choose(&names, "surface", path)?;
        Tin::new(path, (names, chosen), faces(file, surfaces[chosen])?, &stated(file)?, opening)
    })
}

fn stated(file: &xml::XmlFile) -> Result<DeclaredCrs, InputError> {
    let units = xml::all(file.root(), "Units").find_map(|units| units.first_element_child());
    let unit = |key: &str| {
        let (units, name) = units.and_then(|units| Some((units, units.attribute(key)?)))?;
        Some(unit_named(name).ok_or_else(|| {
            file.place(units)
                .error(format!("unknown unit `{name}`"))
                .help("export the file in metres or feet")
        }))
    };
    let grid_unit = unit("linearUnit").transpose()?;
    let system = xml::all(file.root(), "CoordinateSystem").next();
    let crs = ["epsgCode", "ogcWktCode"].into_iter().find_map(|key| Crs::parse(system?.attribute(key)?).ok());
    let datum = crs.as_ref().and_then(|crs| crate::vertical::Datum::of(crs.definition()));
    Ok(DeclaredCrs { crs, datum, grid_unit, vertical_unit: unit("elevationUnit").transpose()?.or(grid_unit) })
}

fn faces(file: &xml::XmlFile, surface: Node) -> Result<TinFaces, InputError> {
    let (mut faces, mut index_of) = (TinFaces::default(), HashMap::new());
    for point in xml::all(surface, "P") {
        let numbers: Option<Vec<f64>> = xml::text(point)
            .split_whitespace()
            .map(|word| word.parse().ok().filter(|number: &f64| number.is_finite()))
            .collect();
        let (Some(id), Some(&[north, east, height])) = (point.attribute("id"), numbers.as_deref()) else {
            return Err(file
                .place(point)
                .error("this is not a point of a surface")
                .help("it needs an `id`, and northing, easting and elevation"));
        };
        if index_of.insert(id.trim(), faces.vertices.len() as u32).is_some() {
            return Err(file
                .place(point)
                .error(format!("two points have the id `{id}`"))
                .help("export the surface again"));
        }
        faces.vertices.push(Point3::new(east, north, height));
    }
    // Faces outside the surface's boundary are kept in the file, but flagged invisible.
    for face in xml::all(surface, "F").filter(|face| !matches!(face.attribute("i"), Some("1" | "true"))) {
        let corners: Option<Vec<u32>> =
            xml::text(face).split_whitespace().map(|id| index_of.get(id).copied()).collect();
        match corners.as_deref() {
            Some(&[a, b, c]) => faces.triangles.push([a, b, c]),
            Some(&[a, b, c, d]) => faces.triangles.extend([[a, b, c], [a, c, d]]),
            _ => {
                return Err(file
                    .place(face)
                    .error("this face does not name three or four of the surface's points")
                    .help("export the surface again"));
            }
        }
    }
    Ok(faces)
}
