//! Heights from a triangulated irregular network.

use std::path::{Path, PathBuf};

use config::InputError;
use nalgebra::Point3;
use world::{GeoPoint, LocalFrame, MapRectangle};

use super::description::range;
use super::mesh::TriangleSurface;
use super::opening::{ElevationOpenContext, FileExtent};
use super::{ElevationFileInfo, FormatDetails, HeightSource, HeightSurface};
use crate::stated::DeclaredCrs;

/// One surface of a file, as the file has it, with x east and y north.
#[derive(Default)]
pub(super) struct TinFaces {
    pub vertices: Vec<Point3<f64>>,
    pub triangles: Vec<[u32; 3]>,
}

impl TinFaces {
    pub fn extent(&self) -> Option<MapRectangle> {
        MapRectangle::around(self.triangles.iter().flatten().map(|&index| self.vertices[index as usize].xy()))
    }
}

pub(super) struct Tin {
    pub footprint: FileExtent,
    path: PathBuf,
    /// Those of all the file's surfaces.
    names: Vec<String>,
    chosen: usize,
    faces: TinFaces,
    vertical_unit: f64,
}

impl Tin {
    /// `faces` are those of the surface `chosen` among `names`.
    pub fn new(
        path: &Path,
        (names, chosen): (Vec<String>, usize),
        mut faces: TinFaces,
        stated: &DeclaredCrs,
        opening: &mut ElevationOpenContext,
    ) -> Result<Self, InputError> {
        let no_faces = || {
            InputError::new(format!("the surface `{}` of {} has no faces", names[chosen], path.display()))
                .help("export it again with both its points and its faces")
        };
        let crs = opening.crs(path, stated, faces.extent().ok_or_else(no_faces)?)?;
        // A drawing may be in feet on a grid in metres. But one that says `foot` on a grid in survey feet means those.
        let scale = stated.grid_unit.zip(crs.horizontal_unit()).map(|(own, of_crs)| own / of_crs);
        let is_placed = stated.crs.is_some() || opening.reading.georeference.crs.is_some();
        if let Some(scale) = scale.filter(|scale| is_placed && (scale - 1.0).abs() > 1e-3) {
            faces
                .vertices
                .iter_mut()
                .for_each(|vertex| *vertex = (vertex.xy() * scale).coords.push(vertex.z).into());
        }
        let vertical_unit = opening.vertical_unit_of_points(
            path,
            &crs,
            stated.vertical_unit,
            faces.vertices[faces.vertices.len() / 2].z,
        );
        let footprint = FileExtent::new(path, crs, faces.extent().ok_or_else(no_faces)?)?;
        Ok(Self { footprint, path: path.to_owned(), names, chosen, faces, vertical_unit })
    }

    pub fn describe(&self) -> ElevationFileInfo {
        let TinFaces { vertices, triangles } = &self.faces;
        let (min_m, max_m) =
            range(triangles.iter().flatten().map(|&index| vertices[index as usize].z * self.vertical_unit));
        ElevationFileInfo {
            file: self.path.display().to_string(),
            content: FormatDetails::Tin {
                name: self.names[self.chosen].clone(),
                surfaces: self.names.clone(),
                vertices: vertices.len(),
                faces: triangles.len(),
            },
            crs: Some(self.footprint.crs.name()),
            vertical_unit_m: self.vertical_unit,
            ground_size_m: self.footprint.ground_size(),
            min_m,
            max_m,
        }
    }
}

impl HeightSource for Tin {
    fn outline(&self) -> Vec<GeoPoint> {
        self.footprint.outline()
    }

    fn covers(&self, point: GeoPoint) -> bool {
        self.footprint.covers(point)
    }

    /// A TIN's points crowd where its detail is, so that is far finer than their mean spacing.
    fn cell_size(&self, _near: GeoPoint) -> f64 {
        (self.footprint.spacing_of(self.faces.vertices.len() as f64) / 8.0).clamp(0.25, 2.0)
    }

    fn read(
        &self,
        frame: &LocalFrame,
        area: MapRectangle,
        _: f64,
        _: &mut Vec<InputError>,
    ) -> Result<Box<dyn HeightSurface>, InputError> {
        let TinFaces { vertices, triangles } = &self.faces;
        let mut account = config::InputSummary::new(&self.path, "elevation", "faces");
        account.add_used(triangles.len());
        account.submit();
        let places =
            self.footprint.crs.to_geo(&vertices.iter().map(|vertex| vertex.xy()).collect::<Vec<_>>());
        let local = |(place, vertex): (GeoPoint, &Point3<f64>)| {
            frame.to_local(place).coords.push(vertex.z * self.vertical_unit).into()
        };
        Ok(Box::new(TriangleSurface::new(
            places.into_iter().zip(vertices).map(local).collect(),
            triangles.clone(),
            area,
        )))
    }
}
