//! Wavefront OBJ, in the colours of its vertices or else of its materials, and with their textures.

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use config::InputError;
use geo::{Polygon, TriangulateEarcut};
use nalgebra::{Point3, Vector3};
use world::objects::{Colour, Material, Texture, TexturePatch, Triangle};

use super::mtl::{self, statement};
use super::textures::TextureLoader;
use super::{GREY, check_size, unreadable};

pub(super) fn read(path: &Path, warnings: &mut Vec<InputError>) -> Result<Vec<Triangle>, InputError> {
    let text = config::read_text(path)?.replace("\\\r\n", " ").replace("\\\n", " ");
    let named =
        |wanted| text.lines().map(statement).filter(move |(keyword, _)| *keyword == wanted).map(|it| it.1);
    let materials: Vec<_> = named("mtllib").flat_map(|names| mtl::read(path, names)).collect();
    let indices: HashMap<_, _> = materials.iter().map(|material| material.name.clone()).zip(0..).collect();
    // Blender writes these for a face with no material.
    let is_missing = |name: &&str| !indices.contains_key(*name) && !["None", "(null)"].contains(name);
    if let Some(name) = named("mtllib").next().and(named("usemtl").find(is_missing)) {
        let warning = format!("the material `{name}` of {} is not found, so it is grey", path.display());
        warnings.push(InputError::new(warning).help("put its .mtl file beside it"));
    }
    if named("surf").next().is_some() {
        return Err(unreadable(path, "it has free-form surfaces"));
    }
    let has_colours = named("v").all(|rest| without_comment(rest).split_whitespace().count() >= 6);
    let shapes = text.lines().filter_map(|line| for_tobj(line, has_colours));
    let shapes: Vec<_> = ["mtllib".into()].into_iter().chain(shapes).collect();
    let options = tobj::LoadOptions { ignore_lines: true, ignore_points: true, ..Default::default() };
    let library = |_: &Path| Ok((vec![tobj::Material::default(); materials.len()], indices.clone()));
    let (models, _) = tobj::load_obj_buf(&mut shapes.join("\n").as_bytes(), &options, library)
        .map_err(|error| unreadable(path, error))?;
    check_size(path, models.iter().map(|model| model.mesh.indices.len() / 3).sum())?;
    let is_in_bytes = models.iter().flat_map(|model| &model.mesh.vertex_color).any(|level| *level >= 2.0);

    let (mut triangles, mut textures) = (Vec::new(), TextureLoader::new(path, warnings));
    for tobj::Model { mesh, .. } in &models {
        let own = mesh.material_id.and_then(|index| materials.get(index));
        let of_vertex = |values: &[f32], index: u32| values.as_chunks::<3>().0.get(index as usize).copied();
        let picture = own.and_then(|own| own.picture.as_ref());
        let texture = picture.and_then(|(name, wrap)| textures.file(name, [*wrap; 2]));
        let (mut rest, mut rest_in_texture) = (mesh.indices.as_slice(), mesh.texcoord_indices.as_slice());
        // The sizes are left out when all faces are triangles.
        let mut sizes = mesh.face_arities.iter().map(|&size| size as usize).chain(std::iter::repeat(3));
        while let Some(face) = sizes.next().and_then(|size| rest.split_off(..size)) {
            let corners: Vec<Point3<f32>> = face
                .iter()
                .filter_map(|&index| of_vertex(&mesh.positions, index))
                .map(Point3::from)
                .collect();
            let colour = face.first().and_then(|&index| of_vertex(&mesh.vertex_color, index));
            let colour =
                colour.map(|levels| levels.map(|level| if is_in_bytes { level / 255.0 } else { level }));
            let colour = colour.or(own.and_then(|own| own.colour));
            let material = Material { colour: colour.map_or(GREY.colour, Into::into), ..GREY };
            let in_texture = rest_in_texture.split_off(..face.len()).unwrap_or_default();
            let coordinates =
                |corner: usize| mesh.texcoords.as_chunks().0.get(*in_texture.get(corner)? as usize).copied();
            triangles.extend(textured(&corners, material, texture.as_ref(), coordinates));
        }
    }
    Ok(triangles)
}

fn without_comment(line: &str) -> &str {
    line.split('#').next().unwrap_or(line)
}

/// tobj takes a line of over two points for a face, and refuses comments, opacities, and colours that only some have.
fn for_tobj(line: &str, has_colours: bool) -> Option<Cow<'_, str>> {
    let words = || without_comment(line).split_whitespace();
    match statement(line).0 {
        "l" | "mtllib" => None,
        "v" => Some(words().take(if has_colours { 7 } else { 4 }).collect::<Vec<_>>().join(" ").into()),
        "f" => Some(without_comment(line).into()),
        _ => Some(line.into()),
    }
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

    #[test]
    fn lines_are_no_faces_and_materials_are_found_as_exporters_name_them() {
        let folder = tempfile::tempdir().unwrap();
        let read = |end: &str| {
            let (path, mut warnings) = (folder.path().join("a.obj"), Vec::new());
            std::fs::write(&path, format!("v 0 0 0\nv 1 0 0\nv 0 1 0\nl 1 2 3 1\n{end}\nf -3 -2 -1\n"))
                .unwrap();
            let triangles = read(&path, &mut warnings).unwrap();
            (triangles.iter().map(|it| it.material.colour.x).collect::<Vec<_>>(), warnings.len())
        };
        std::fs::write(folder.path().join("a.mtl"), "newmtl dark\nKa 0.1\nKd 0.25\n").unwrap();
        std::fs::write(folder.path().join("b.mtl"), "newmtl red paint\n\tKd 1 0 0 # bright\nNs\n").unwrap();
        assert_eq!(read("mtllib a.mtl b.mtl\nusemtl dark"), (vec![0.25], 0));
        assert_eq!(read("usemtl red paint\nmtllib C:\\models\\b.mtl"), (vec![1.0], 0));
        assert_eq!(read("mtllib a.mtl\nusemtl red paint"), (vec![GREY.colour.x], 1));
        assert_eq!(read("v 0 0 1 1 0 0\nf 1 2 \\\n4 # side"), (vec![GREY.colour.x; 2], 0));
        let coloured = "v 0 0 0 51 0 0 255\nv 1 0 0 51 0 0\nv 0 1 0 51 0 0\nf 1 2 3\n";
        std::fs::write(folder.path().join("c.obj"), coloured).unwrap();
        assert_eq!(
            super::read(&folder.path().join("c.obj"), &mut Vec::new()).unwrap()[0].material.colour.x,
            0.2
        );
    }
}
