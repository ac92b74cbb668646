//! Wavefront OBJ, in the diffuse colours of its materials.

use std::path::Path;

use input::Fault;
use nalgebra::Point3;
use world::objects::{Finish, Material, Triangle};

use super::{check_size, unreadable};

pub(super) fn read(path: &Path, warnings: &mut Vec<Fault>) -> Result<Vec<Triangle>, Fault> {
    let options = tobj::LoadOptions {
        triangulate: true,
        ignore_lines: true,
        ignore_points: true,
        ..Default::default()
    };
    let read_materials = |name: &Path| {
        let text = input::read_text(&path.with_file_name(name.file_name().unwrap_or_default()));
        tobj::load_mtl_buf(&mut text.map_err(|_| tobj::LoadError::OpenFileFailed)?.as_bytes())
    };
    let (models, materials) =
        tobj::load_obj_buf(&mut input::read_text(path)?.as_bytes(), &options, read_materials)
            .map_err(|error| unreadable(path, error))?;
    let materials = materials.unwrap_or_else(|_| {
        let warning =
            Fault::new(format!("the materials of {} cannot be read, so it is grey", path.display()));
        warnings.push(warning.help("put its .mtl file beside it"));
        Vec::new()
    });
    check_size(path, models.iter().map(|model| model.mesh.indices.len() / 3).sum())?;

    let mut triangles = Vec::new();
    for tobj::Model { mesh, .. } in &models {
        let diffuse = mesh.material_id.and_then(|index| materials.get(index)?.diffuse);
        let material = Material { colour: diffuse.unwrap_or([0.4; 3]).into(), finish: Finish::Plain };
        let corner = |index: u32| Point3::from_slice(&mesh.positions[3 * index as usize..][..3]);
        let faces = mesh.indices.as_chunks::<3>().0.iter();
        triangles.extend(faces.map(|indices| Triangle { corners: indices.map(corner), material }));
    }
    Ok(triangles)
}
