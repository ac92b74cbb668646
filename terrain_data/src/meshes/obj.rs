//! Wavefront OBJ, in the colours of its vertices or else of its materials.

use std::path::{Path, PathBuf};

use config::InputError;
use geo::{Polygon, TriangulateEarcut};
use nalgebra::{Point3, Vector3};
use world::objects::{Material, Triangle};

use super::{GREY, check_size, unreadable};

pub(super) fn read(path: &Path, warnings: &mut Vec<InputError>) -> Result<Vec<Triangle>, InputError> {
    let options = tobj::LoadOptions { ignore_lines: true, ignore_points: true, ..Default::default() };
    let read_materials = |name: &Path| {
        // Exporters often write the folder of their own machine.
        let name = PathBuf::from(name.to_string_lossy().replace('\\', "/"));
        let text = config::read_text(&path.with_file_name(&name))
            .or_else(|_| config::read_text(&path.with_file_name(name.file_name().unwrap_or_default())));
        tobj::load_mtl_buf(&mut text.map_err(|_| tobj::LoadError::OpenFileFailed)?.as_bytes())
    };
    let (models, materials) =
        tobj::load_obj_buf(&mut config::read_text(path)?.as_bytes(), &options, read_materials)
            .map_err(|error| unreadable(path, error))?;
    let materials = materials.unwrap_or_else(|_| {
        let warning =
            InputError::new(format!("the materials of {} cannot be read, so it is grey", path.display()));
        warnings.push(warning.help("put its .mtl file beside it"));
        Vec::new()
    });
    check_size(path, models.iter().map(|model| model.mesh.indices.len() / 3).sum())?;

    let mut triangles = Vec::new();
    for tobj::Model { mesh, .. } in &models {
        let diffuse = mesh.material_id.and_then(|index| materials.get(index)?.diffuse);
        let of_vertex = |values: &[f32], index: u32| values.as_chunks::<3>().0.get(index as usize).copied();
        let mut rest = mesh.indices.as_slice();
        // The sizes are left out when all faces are triangles.
        let mut sizes = mesh.face_arities.iter().map(|&size| size as usize).chain(std::iter::repeat(3));
        while let Some(face) = sizes.next().and_then(|size| rest.split_off(..size)) {
            let corners: Vec<Point3<f32>> = face
                .iter()
                .filter_map(|&index| of_vertex(&mesh.positions, index))
                .map(Point3::from)
                .collect();
            let colour = face.first().and_then(|&index| of_vertex(&mesh.vertex_color, index)).or(diffuse);
            let material = Material { colour: colour.map_or(GREY.colour, Into::into), ..GREY };
            triangles.extend(triangulate(&corners).into_iter().map(|corners| Triangle { corners, material }));
        }
    }
    Ok(triangles)
}

/// A face need not be convex: cut as a fan, an arch would be filled in.
pub(super) fn triangulate(face: &[Point3<f32>]) -> Vec<[Point3<f32>; 3]> {
    if face.len() <= 3 || face.iter().any(|corner| !corner.coords.norm().is_finite()) {
        return face.try_into().into_iter().collect();
    }
    let normal: Vector3<f32> =
        face.windows(2).map(|edge| (edge[0] - face[0]).cross(&(edge[1] - face[0]))).sum();
    let [first, second] = [1, 2].map(|step| (normal.iamax() + step) % 3);
    let flat: Vec<_> =
        face.iter().map(|corner| (f64::from(corner[first]), f64::from(corner[second]))).collect();
    let indices = Polygon::new(flat.into(), Vec::new()).earcut_triangulation().triangle_indices;
    indices.as_chunks::<3>().0.iter().map(|triangle| triangle.map(|index| face[index % face.len()])).collect()
}
