//! Wavefront OBJ, in the colours of its vertices or else of its materials, and with their textures.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use config::InputError;
use geo::{Polygon, TriangulateEarcut};
use nalgebra::{Point3, Vector3};
use world::objects::{Colour, Material, Texture, TexturePatch, TextureWrap, Triangle};

use super::textures::TextureLoader;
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

    let (mut triangles, mut textures) = (Vec::new(), TextureLoader::new(path, warnings));
    for tobj::Model { mesh, .. } in &models {
        let diffuse = mesh.material_id.and_then(|index| materials.get(index)?.diffuse);
        let of_vertex = |values: &[f32], index: u32| values.as_chunks::<3>().0.get(index as usize).copied();
        let picture = mesh.material_id.and_then(|index| materials.get(index)?.diffuse_texture.as_deref());
        let texture = picture.and_then(|picture| {
            let wrap = if picture.contains("-clamp on") { TextureWrap::Clamp } else { TextureWrap::Repeat };
            textures.file(without_options(picture), [wrap; 2])
        });
        let (mut rest, mut rest_in_texture) = (mesh.indices.as_slice(), mesh.texcoord_indices.as_slice());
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
            let in_texture = rest_in_texture.split_off(..face.len()).unwrap_or_default();
            let coordinates =
                |corner: usize| mesh.texcoords.as_chunks().0.get(*in_texture.get(corner)? as usize).copied();
            triangles.extend(textured(&corners, material, texture.as_ref(), coordinates));
        }
    }
    Ok(triangles)
}

/// Options such as `-s 1 1 1` may stand before the name of a picture, and the name may have spaces.
fn without_options(mut picture: &str) -> &str {
    let is_option =
        |word: &str| word.starts_with('-') || word.parse::<f32>().is_ok() || ["on", "off"].contains(&word);
    let has_options = picture.starts_with('-');
    while let Some((_, rest)) = picture.split_once(' ').filter(|(word, _)| has_options && is_option(word)) {
        picture = rest.trim_start();
    }
    picture
}

/// The triangles of a face. `coordinates` gives each corner's place in the texture, counted from the bottom up.
pub(super) fn textured(
    face: &[Point3<f32>],
    material: Material,
    texture: Option<&Arc<Texture>>,
    coordinates: impl Fn(usize) -> Option<[f32; 2]>,
) -> impl Iterator<Item = Triangle> {
    let patch = move |corners: [usize; 3]| {
        let [a, b, c] = corners.map(|corner| coordinates(corner).map(|[across, up]| [across, 1.0 - up]));
        Some(TexturePatch { texture: texture?.clone(), coordinates: [a?, b?, c?], tint: Colour::repeat(1.0) })
    };
    triangulate(face).into_iter().map(move |corners| Triangle {
        corners: corners.map(|it| face[it]),
        material,
        texture: patch(corners),
    })
}

/// A face need not be convex: cut as a fan, an arch would be filled in.
fn triangulate(face: &[Point3<f32>]) -> Vec<[usize; 3]> {
    if face.len() <= 3 || face.iter().any(|corner| !corner.coords.norm().is_finite()) {
        return Vec::from_iter((face.len() == 3).then_some([0, 1, 2]));
    }
    let normal: Vector3<f32> =
        face.windows(2).map(|edge| (edge[0] - face[0]).cross(&(edge[1] - face[0]))).sum();
    let [first, second] = [1, 2].map(|step| (normal.iamax() + step) % 3);
    let flat: Vec<_> =
        face.iter().map(|corner| (f64::from(corner[first]), f64::from(corner[second]))).collect();
    let indices = Polygon::new(flat.into(), Vec::new()).earcut_triangulation().triangle_indices;
    let facing_as_the_face = |triangle: &[usize; 3]| {
        let [a, b, c] = triangle.map(|index| index % face.len());
        if (face[b] - face[a]).cross(&(face[c] - face[a])).dot(&normal) < 0.0 { [a, c, b] } else { [a, b, c] }
    };
    indices.as_chunks::<3>().0.iter().map(facing_as_the_face).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_triangles_of_a_face_look_the_way_that_it_does() {
        for way in [1.0, -1.0] {
            let face =
                [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]].map(|[x, y]| Point3::new(x, way * y, 0.0));
            let facing = |[a, b, c]: [usize; 3]| (face[b] - face[a]).cross(&(face[c] - face[a])).z;
            assert_eq!(triangulate(&face).into_iter().map(facing).collect::<Vec<_>>(), [way; 2]);
        }
    }
}
