//! A TIN from the 3-D polygons of any vector file: a shapefile, a GeoPackage, the 3DFACEs of a DXF.

use std::collections::HashMap;
use std::path::Path;

use config::InputError;
use gdal::Dataset;
use gdal::vector::{Geometry, LayerAccess, geometry_type_has_z};
use geo::Contains;
use nalgebra::Point3;
use spade::{ConstrainedDelaunayTriangulation, Triangulation};

use super::opening::ElevationOpenContext;
use super::tin::{Tin, TinFaces};
use crate::choice::tell_apart;
use crate::geokeys::GeoKeys;
use crate::stated::DeclaredCrs;

type Ring = Vec<(f64, f64, f64)>;

pub(super) fn open(
    path: &Path,
    dataset: &Dataset,
    opening: &mut ElevationOpenContext,
) -> Result<Tin, InputError> {
    let mut surfaces = Vec::new();
    for mut layer in dataset.layers() {
        let mut builder = TinBuilder::default();
        layer
            .features()
            .for_each(|feature| feature.geometry().into_iter().for_each(|shape| builder.add(shape)));
        if let Some(extent) = builder.faces.extent() {
            let stated = DeclaredCrs::new(layer.spatial_ref(), &GeoKeys::default(), extent);
            surfaces.push((layer.name(), builder.faces, stated));
        }
    }
    crate::gis::check_messages(path, opening.warnings)?;
    if surfaces.is_empty() {
        return Err(InputError::new(format!(
            "{} holds neither a raster nor polygons with heights",
            path.display()
        ))
        .help(
            "give a raster, a LAS or LAZ cloud, or a TIN; `gdal_grid` makes a raster of points or contours",
        ));
    }
    let names = tell_apart(surfaces.iter().map(|(name, ..)| name.clone()));
    let chosen = opening.choose(&names, "surface", path)?;
    let (_, faces, stated) = surfaces.swap_remove(chosen);
    Tin::new(path, (names, chosen), faces, &stated, opening)
}

#[derive(Default)]
struct TinBuilder {
    faces: TinFaces,
    index_of: HashMap<[u64; 3], u32>,
}

impl TinBuilder {
    fn add(&mut self, shape: &Geometry) {
        let parts = (0..shape.geometry_count()).map(|index| shape.get_geometry(index));
        if !["POLYGON", "TRIANGLE"].contains(&shape.geometry_name().as_str()) {
            return parts.for_each(|part| self.add(&part));
        }
        let ring = |part: &Geometry| {
            let mut ring = Ring::new();
            part.get_points(&mut ring);
            ring.dedup();
            if ring.first() == ring.last() {
                ring.pop();
            }
            ring
        };
        let rings: Vec<Ring> = parts.map(|part| ring(&part)).collect();
        let is_finite = rings.iter().flatten().all(|(x, y, z)| (x + y + z).is_finite());
        if geometry_type_has_z(shape.geometry_type()) && is_finite {
            for corners in triangles(&rings) {
                let triangle = corners.map(|corner| self.vertex(corner));
                self.faces.triangles.push(triangle);
            }
        }
    }

    fn vertex(&mut self, (x, y, z): (f64, f64, f64)) -> u32 {
        *self.index_of.entry([x, y, z].map(f64::to_bits)).or_insert_with(|| {
            self.faces.vertices.push(Point3::new(x, y, z));
            self.faces.vertices.len() as u32 - 1
        })
    }
}

/// The triangles of a polygon, which may be concave and have holes.
fn triangles(rings: &[Ring]) -> Vec<[(f64, f64, f64); 3]> {
    let (outer, holes) = match rings {
        [] => return Vec::new(),
        [ring] if ring.len() == 3 => return vec![[ring[0], ring[1], ring[2]]],
        [outer, holes @ ..] => (outer, holes),
    };
    let mut triangulation = ConstrainedDelaunayTriangulation::<spade::Point2<f64>>::new();
    let mut corner_of = HashMap::new();
    for ring in rings {
        let mut insert = |&corner: &(f64, f64, f64)| {
            let handle = triangulation.insert(spade::Point2::new(corner.0, corner.1)).ok()?;
            corner_of.insert(handle, corner);
            Some(handle)
        };
        let handles: Vec<_> = ring.iter().filter_map(&mut insert).collect();
        for (&from, &to) in handles.iter().zip(handles.iter().cycle().skip(1)) {
            if from != to && triangulation.can_add_constraint(from, to) {
                triangulation.add_constraint(from, to);
            }
        }
    }
    let flat = |ring: &Ring| ring.iter().map(|&(x, y, _)| (x, y)).collect::<geo::LineString>();
    let polygon = geo::Polygon::new(flat(outer), holes.iter().map(flat).collect());
    let inside = triangulation
        .inner_faces()
        .filter(|face| polygon.contains(&geo::Point::new(face.center().x, face.center().y)));
    inside.map(|face| face.vertices().map(|vertex| corner_of[&vertex.fix()])).collect()
}
