//! STL, as text or binary. It has no colours.

use std::path::Path;

use config::InputError;
use world::objects::Triangle;

use super::{GREY, check_size, unreadable};
use crate::panics;

pub(super) fn read(path: &Path) -> Result<Vec<Triangle>, InputError> {
    let bytes = config::read_bytes(path)?;
    let scene = panics::contain(|| mesh_loader::stl::from_slice(&bytes))
        .ok_or_else(|| unreadable(path, "it is damaged"))?;
    let meshes = scene.map_err(|error| unreadable(path, error))?.meshes;
    check_size(path, meshes.iter().map(|mesh| mesh.faces.len()).sum())?;
    let corners = meshes.iter().flat_map(|mesh| {
        mesh.faces.iter().map(|face| face.map(|index| mesh.vertices[index as usize].into()))
    });
    Ok(corners.map(|corners| Triangle { corners, material: GREY, texture: None }).collect())
}
