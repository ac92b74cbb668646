//! The pictures that mesh files name, and how a run's folder keeps them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use config::{InputError, store};
use indexmap::IndexMap;
use world::objects::{Texture, TexturePatch, TextureWrap, Triangle};

use crate::panics;

type Wraps = [TextureWrap; 2];

/// A larger picture is scaled down to this side.
const LONGEST_SIDE: u32 = 1024;
/// Of one mesh file: 64 pictures of that size.
const MOST_TEXELS: usize = 64 << 20;

/// Reads each picture of a mesh file once. One that cannot be read gives a warning, since the shape is still right.
pub(super) struct TextureLoader<'a> {
    mesh: &'a Path,
    warnings: &'a mut Vec<InputError>,
    loaded: HashMap<(String, Wraps), Option<Arc<Texture>>>,
    texels: usize,
}

impl<'a> TextureLoader<'a> {
    pub fn new(mesh: &'a Path, warnings: &'a mut Vec<InputError>) -> Self {
        Self { mesh, warnings, loaded: HashMap::new(), texels: 0 }
    }

    /// Exporters often write the folder of their own machine, and Gazebo's models keep pictures in a folder of their own.
    pub fn file(&mut self, name: &str, wrap: Wraps) -> Option<Arc<Texture>> {
        let (mesh, path) = (self.mesh, PathBuf::from(name.trim_start_matches("file://").replace('\\', "/")));
        self.picture(name, wrap, || {
            let file = Path::new(path.file_name().unwrap_or_default());
            let places = [path.clone(), file.into(), Path::new("../materials/textures").join(file)];
            let places = places.map(|place| mesh.with_file_name(place));
            config::read_bytes(places.iter().find(|place| place.is_file()).unwrap_or(&places[0]))
                .map_err(|it| it.message)
        })
    }

    pub fn picture(
        &mut self,
        name: &str,
        wrap: Wraps,
        read: impl FnOnce() -> Result<Vec<u8>, String>,
    ) -> Option<Arc<Texture>> {
        let key = (name.to_owned(), wrap);
        if !self.loaded.contains_key(&key) {
            let texture = match self.texels < MOST_TEXELS {
                true => read().and_then(|bytes| {
                    panics::contain(|| decode(&bytes, wrap)).unwrap_or(Err("it is damaged".into()))
                }),
                false => Err("the mesh has too many pictures".into()),
            };
            if let Err(cause) = &texture {
                let warning = format!("{} is drawn without its texture {name}: {cause}", self.mesh.display());
                self.warnings
                    .push(InputError::new(warning).help("put it beside the mesh, as a PNG or a JPEG"));
            }
            self.texels += texture.as_ref().map_or(0, |texture| texture.levels[0].texels.len());
            self.loaded.insert(key.clone(), texture.ok().map(Arc::new));
        }
        self.loaded[&key].clone()
    }
}

fn decode(bytes: &[u8], wrap: Wraps) -> Result<Texture, String> {
    let picture = image::load_from_memory(bytes).map_err(|error| error.to_string())?.into_rgb8();
    let [width, height] = [picture.width(), picture.height()].map(|side| side.min(LONGEST_SIDE));
    let texels = image::imageops::thumbnail(&picture, width, height).into_raw();
    Texture::new([width, height].map(|side| side as usize), texels.as_chunks().0.to_vec(), wrap)
        .ok_or("it is empty".into())
}

/// The pictures, and for each triangle the index of its picture, its coordinates and its tint.
type PackedTextures = (Vec<([usize; 2], Vec<[u8; 3]>, Wraps)>, Vec<Option<(usize, [[f32; 2]; 3], [f32; 3])>>);

/// The textures of some triangles, or none at all if none has one.
pub fn textures_of(triangles: &[Triangle]) -> Vec<Option<TexturePatch>> {
    let has_any = triangles.iter().any(|triangle| triangle.texture.is_some());
    triangles.iter().filter(|_| has_any).map(|triangle| triangle.texture.clone()).collect()
}

/// Keeps the textures that have just been read, or recalls those that were. A run from before textures has none.
pub fn kept_textures(mesh: &str, read: Vec<Option<TexturePatch>>) -> Vec<Option<TexturePatch>> {
    store::packed(&format!("textures of {mesh}"), || Ok(read), |patches| pack(patches), unpack)
        .unwrap_or_default()
}

fn pack(patches: &[Option<TexturePatch>]) -> PackedTextures {
    let mut pictures = IndexMap::new();
    let mut pack = |TexturePatch { texture, coordinates, tint }: &TexturePatch| {
        let entry = pictures.entry(Arc::as_ptr(texture));
        let index = entry.index();
        entry.or_insert_with(|| (texture.levels[0].size, texture.levels[0].texels.clone(), texture.wrap));
        (index, *coordinates, (*tint).into())
    };
    let patches = patches.iter().map(|patch| patch.as_ref().map(&mut pack)).collect();
    (pictures.into_values().collect(), patches)
}

fn unpack((pictures, patches): PackedTextures) -> Option<Vec<Option<TexturePatch>>> {
    let textures: Vec<_> = pictures
        .into_iter()
        .map(|(size, texels, wrap)| Texture::new(size, texels, wrap).map(Arc::new))
        .collect::<Option<_>>()?;
    let unpack = |(index, coordinates, tint): (usize, _, [f32; 3])| {
        Some(TexturePatch { texture: textures.get(index)?.clone(), coordinates, tint: tint.into() })
    };
    Some(patches.into_iter().map(|patch| patch.and_then(unpack)).collect())
}
