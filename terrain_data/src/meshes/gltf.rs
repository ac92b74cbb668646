//! glTF 2.0, as text or binary, in the base colours and textures of its materials, and the colours of its vertices.

use std::path::Path;
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use config::InputError;
use gltf::accessor::{DataType, Dimensions};
use gltf::buffer::Source;
use gltf::mesh::Mode;
use gltf::texture::WrappingMode;
use gltf::{Gltf, Node, Primitive, Semantic};
use nalgebra::{Matrix4, Point3, Vector3};
use percent_encoding::percent_decode_str;
use world::objects::{Material, SurfaceTexture, Texture, TexturePatch, TextureWrap, Triangle};

use super::textures::TextureLoader;
use super::{check_size, unreadable};
use crate::panics;

pub(super) fn read(path: &Path, warnings: &mut Vec<InputError>) -> Result<Vec<Triangle>, InputError> {
    let bytes = config::read_bytes(path)?;
    panics::contain(|| read_scene(path, &bytes, &mut TextureLoader::new(path, warnings)))
        .unwrap_or_else(|| Err(unreadable(path, "it is damaged")))
}

fn read_scene(path: &Path, bytes: &[u8], textures: &mut TextureLoader) -> Result<Vec<Triangle>, InputError> {
    let Gltf { document, blob } =
        Gltf::from_slice_without_validation(bytes).map_err(|error| unreadable(path, error))?;
    let mut json = document.into_json();
    let is_about_looks =
        |name: &String| ["materials", "texture", "lights"].iter().any(|part| name.contains(part));
    json.extensions_required.retain(|name| !is_about_looks(name));
    let file = gltf::Document::from_json(json).map_err(|error| unreadable(path, error))?;
    let buffer = |buffer: gltf::Buffer| match buffer.source() {
        Source::Bin => Ok(blob.clone().unwrap_or_default()),
        Source::Uri(uri) => match uri.split_once(";base64,") {
            Some((_, data)) => BASE64_STANDARD.decode(data).map_err(|error| unreadable(path, error)),
            None => config::read_bytes(&path.with_file_name(&*percent_decode_str(uri).decode_utf8_lossy())),
        },
    };
    let buffers: Vec<Vec<u8>> = file.buffers().map(buffer).collect::<Result<_, _>>()?;

    // A sparse list need not be stored, and memory would be taken for all that it states.
    check_size(
        path,
        file.accessors().filter(|it| it.view().is_none()).map(|it| it.count() / 3).max().unwrap_or(0),
    )?;
    let roots = file.default_scene().or(file.scenes().next()).into_iter().flat_map(|scene| scene.nodes());
    let mut pending: Vec<(Node, Matrix4<f32>)> = roots.map(|node| (node, Matrix4::identity())).collect();
    let (mut triangles, mut visits) = (Vec::new(), 0);
    while let Some((node, scene_from_parent)) = pending.pop() {
        visits += 1;
        if visits > file.nodes().len() {
            return Err(unreadable(path, "its nodes do not form a tree"));
        }
        let scene_from_node = scene_from_parent * Matrix4::from(node.transform().matrix());
        for primitive in node.mesh().iter().flat_map(gltf::Mesh::primitives) {
            let found = triangles_of(
                &primitive,
                &buffers,
                &scene_from_node,
                texture_of(&primitive, &buffers, textures),
            );
            triangles
                .extend(found.ok_or_else(|| unreadable(path, "some of its vertices are missing or packed"))?);
            check_size(path, triangles.len())?;
        }
        pending.extend(node.children().map(|child| (child, scene_from_node)));
    }
    Ok(triangles)
}

fn colour_texture<'a>(material: &gltf::Material<'a>) -> Option<gltf::texture::Info<'a>> {
    let of_older_form = || material.pbr_specular_glossiness()?.diffuse_texture();
    material.pbr_metallic_roughness().base_color_texture().or_else(of_older_form)
}

fn texture_of(
    primitive: &Primitive,
    buffers: &[Vec<u8>],
    textures: &mut TextureLoader,
) -> Option<Arc<Texture>> {
    let texture = colour_texture(&primitive.material())?.texture();
    let (image, sampler) = (texture.source(), texture.sampler());
    let wrap = [sampler.wrap_s(), sampler.wrap_t()].map(|mode| match mode {
        WrappingMode::Repeat => TextureWrap::Repeat,
        WrappingMode::MirroredRepeat => TextureWrap::Mirror,
        WrappingMode::ClampToEdge => TextureWrap::Clamp,
    });
    let name = format!("number {}", image.index());
    match image.source() {
        gltf::image::Source::View { view, .. } => textures.picture(&name, wrap, || {
            let bytes =
                buffers[view.buffer().index()].get(view.offset()..).and_then(|it| it.get(..view.length()));
            Ok(bytes.ok_or("it is cut short")?.to_vec())
        }),
        gltf::image::Source::Uri { uri, .. } => match uri.split_once(";base64,") {
            Some((_, data)) => {
                textures.picture(&name, wrap, || BASE64_STANDARD.decode(data).map_err(|it| it.to_string()))
            }
            None => textures.file(&percent_decode_str(uri).decode_utf8_lossy(), wrap),
        },
    }
}

fn triangles_of(
    primitive: &Primitive,
    buffers: &[Vec<u8>],
    scene_from_node: &Matrix4<f32>,
    texture: Option<Arc<Texture>>,
) -> Option<Vec<Triangle>> {
    let positions = primitive.get(&Semantic::Positions)?;
    if (positions.dimensions(), positions.data_type()) != (Dimensions::Vec3, DataType::F32) {
        return None;
    }
    let reader = primitive.reader(|buffer| buffers.get(buffer.index()).map(Vec::as_slice));
    let points: Vec<_> =
        reader.read_positions()?.map(|at| scene_from_node.transform_point(&Point3::from(at))).collect();
    let tints: Vec<_> = reader.read_colors(0).into_iter().flat_map(|tints| tints.into_rgb_f32()).collect();
    let order: Vec<u32> = match primitive.indices() {
        Some(_) => reader.read_indices()?.into_u32().collect(),
        None => (0..points.len() as u32).collect(),
    };
    let faces: Vec<[u32; 3]> = match primitive.mode() {
        Mode::Triangles => order.as_chunks().0.to_vec(),
        Mode::TriangleStrip => order
            .windows(3)
            .zip([1, 2].into_iter().cycle())
            .map(|(strip, second)| [strip[0], strip[second], strip[3 - second]])
            .collect(),
        Mode::TriangleFan => order.windows(2).skip(1).map(|edge| [order[0], edge[0], edge[1]]).collect(),
        _ => Vec::new(),
    };
    let surface = primitive.material().pbr_metallic_roughness();
    let set = colour_texture(&primitive.material()).and_then(|info| reader.read_tex_coords(info.tex_coord()));
    let coordinates: Vec<_> = set.into_iter().flat_map(|set| set.into_f32()).collect();
    // A LiDAR and a plain picture know no texture, and the factor that goes with one is mostly white.
    let for_texture = if surface.base_color_texture().is_some() { 0.3 } else { 1.0 };
    let base = Vector3::from_column_slice(&surface.base_color_factor()[..3]) * for_texture;
    let triangle = |face: [u32; 3]| {
        let [a, b, c] = face.map(|index| points.get(index as usize).copied());
        let colour =
            tints.get(face[0] as usize).map_or(base, |&tint| base.component_mul(&Vector3::from(tint)));
        let texture = texture.clone().and_then(|texture| {
            let [a, b, c] = face.map(|index| coordinates.get(index as usize).copied());
            Some(TexturePatch { texture, coordinates: [a?, b?, c?], tint: colour / for_texture })
        });
        Some(Triangle {
            corners: [a?, b?, c?],
            material: Material { colour, finish: SurfaceTexture::Plain },
            texture,
        })
    };
    let is_mirrored = scene_from_node.determinant() < 0.0;
    faces.into_iter().map(|face| Some(triangle(face)?.flipped_if(is_mirrored))).collect()
}
