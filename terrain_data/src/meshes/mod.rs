//! The `model` of an object or a vehicle: a built-in one, or a mesh file.

mod collada;
mod gltf;
mod mtl;
mod obj;
mod stl;
mod textures;

use std::path::Path;
use std::sync::Arc;

use config::{InputError, Located, ShortOrLong, did_you_mean, quantity};
use nalgebra::{Point3, Vector3};
use schemars::JsonSchema;
use serde::Deserialize;
use world::objects::models::{BuiltInModel, MODELS};
use world::objects::{Material, Mesh, ObjectClass, SurfaceTexture, Triangle};

pub use self::textures::{kept_textures, textures_of};
use crate::packing;

quantity!(Scale: NUMBER, 1e-4..=1e4);

/// A mesh may have this many triangles, which take about 400 MB to load.
const MOST_TRIANGLES: usize = 2_000_000;
/// Of a face that has no colour of its own.
const GREY: Material = Material { colour: Vector3::new(0.4, 0.4, 0.4), finish: SurfaceTexture::Plain };

/// A built-in model's name, a file's, or `{file, scale, up}`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct ModelSpec(Located<ShortOrLong<String, FileSpec>>);

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct FileSpec {
    file: Located<String>,
    /// The metres in one of the file's units.
    scale: Option<Scale>,
    /// By default, that of the file's format.
    up: Option<UpAxis>,
}

/// The axis of the file that points up.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum UpAxis {
    /// With z forward, as glTF requires and as most OBJ files are.
    Y,
    /// With x forward, as in ROS.
    Z,
}

/// A model, loaded.
pub struct LoadedModel {
    /// Individuals to choose from. There is at least one.
    pub variants: Vec<Arc<Mesh>>,
    /// What kind of thing it is, as far as is known.
    pub class: ObjectClass,
    /// Its usual heights, if it has no one size.
    pub heights: Option<[f64; 2]>,
}

impl LoadedModel {
    pub(crate) fn built_in(name: &str) -> Option<Self> {
        let model = BuiltInModel::named(name)?;
        let variants = (0..if model.heights.is_some() { 6 } else { 1 }).map(|variant| model.mesh(variant));
        Some(Self { variants: variants.collect(), class: model.class, heights: model.heights })
    }

    pub(crate) fn choices(name: &str) -> String {
        did_you_mean(name, MODELS.iter().map(|model| model.name)) + " (or give a mesh file)"
    }

    /// Its usual extent along x.
    pub(crate) fn length(&self) -> f64 {
        f64::from(self.variants[0].bounds().size().x) * self.heights.map_or(1.0, |[_, tallest]| tallest)
    }
}

impl ModelSpec {
    /// As the user wrote it.
    pub(crate) fn name(&self) -> &str {
        match &self.0.value {
            ShortOrLong::Short(name) => name,
            ShortOrLong::Long(spec) => &spec.file,
        }
    }

    /// The model's meshes.
    pub fn load(&self, warnings: &mut Vec<InputError>) -> Result<LoadedModel, InputError> {
        let spec = match &self.0.value {
            ShortOrLong::Long(spec) => spec.clone(),
            ShortOrLong::Short(name) if name.contains('.') => FileSpec {
                file: Located { value: name.clone(), place: self.0.place.clone() },
                scale: None,
                up: None,
            },
            ShortOrLong::Short(name) => {
                let unknown =
                    || self.0.error(format!("unknown model `{name}`")).help(LoadedModel::choices(name));
                return LoadedModel::built_in(name).ok_or_else(unknown);
            }
        };
        let mesh = spec.read(warnings).map_err(|error| error.or_at(&spec.file.place))?;
        Ok(LoadedModel { variants: vec![Arc::new(mesh)], class: ObjectClass::Object, heights: None })
    }
}

impl FileSpec {
    fn read(&self, warnings: &mut Vec<InputError>) -> Result<Mesh, InputError> {
        let path = self.file.path();
        let label = format!("mesh in {}", path.display());
        let mut triangles = packing::list(&label, || read_mesh(&path, warnings))?;
        let textures = kept_textures(&label, textures_of(&triangles));
        triangles.iter_mut().zip(textures).for_each(|(triangle, texture)| triangle.texture = texture);
        let scale = self.scale.map_or(1.0, |scale| *scale as f32);
        let up = self.up.map_or_else(|| usual_up_axis(&path), Ok)?;
        let upright = |point: Point3<f32>| match up {
            UpAxis::Y => Point3::new(point.z, point.x, point.y) * scale,
            UpAxis::Z => point * scale,
        };
        let mesh = Mesh::new(
            triangles
                .into_iter()
                .map(|triangle| Triangle { corners: triangle.corners.map(upright), ..triangle }),
        );
        if mesh.is_empty() {
            return Err(unreadable(&path, "it has no triangles"));
        }
        let (bounds, size) = (mesh.bounds(), mesh.bounds().size());
        if self.scale.is_none() && !(0.02..=100.0).contains(&size.max()) {
            let warning = format!("{} is {:.3} x {:.3} x {:.3} m", path.display(), size.x, size.y, size.z);
            let error = self
                .file
                .error(warning)
                .help("give its unit, as in `model: {file: FILE, scale: 0.001}`; `scale: 1` confirms metres");
            // A stored run must open, even if an earlier version let it through.
            if config::store::is_recalling() { warnings.push(error) } else { Err(error)? }
        } else if bounds.centre().coords.xy().norm() > size.max()
            || bounds.min.z > size.z
            || bounds.max.z <= 0.0
        {
            let warning =
                format!("{} lies away from its own origin, and is placed by that origin", path.display());
            warnings.push(self.file.error(warning).help("put the origin under its middle, and check `up`"));
        }
        Ok(mesh)
    }
}

fn usual_up_axis(path: &Path) -> Result<UpAxis, InputError> {
    let has_z_up = match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("stl") => true,
        Some("dae") => {
            config::store::value(&format!("up axis of {}", path.display()), || collada::has_z_up(path))?
        }
        _ => false,
    };
    Ok(if has_z_up { UpAxis::Z } else { UpAxis::Y })
}

/// The triangles of a mesh file, along the file's own axes.
pub fn read_mesh(path: &Path, warnings: &mut Vec<InputError>) -> Result<Vec<Triangle>, InputError> {
    match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("obj") => obj::read(path, warnings),
        Some("gltf" | "glb") => gltf::read(path, warnings),
        Some("stl") => stl::read(path),
        Some("dae") => collada::read(path, warnings),
        _ => Err(InputError::new(format!("{} is not a mesh file", path.display()))
            .help("give a .obj, .gltf, .glb, .stl or .dae")),
    }
}

fn unreadable(path: &Path, cause: impl std::fmt::Display) -> InputError {
    InputError::new(format!("cannot read {}: {cause}", path.display()))
        .help("export it again as triangles, uncompressed, with the files that belong to it")
}

fn check_size(path: &Path, triangles: usize) -> Result<(), InputError> {
    let too_large =
        || InputError::new(format!("{} has over 2 million triangles", path.display())).help("decimate it");
    if triangles > MOST_TRIANGLES { Err(too_large()) } else { Ok(()) }
}
