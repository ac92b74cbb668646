//! The `model` of an object or a vehicle: a built-in one, or a mesh file.

mod gltf;
mod obj;

use std::path::Path;
use std::sync::Arc;

use config::{Either, Fault, Placed, did_you_mean, quantity};
use nalgebra::Point3;
use schemars::JsonSchema;
use serde::Deserialize;
use world::objects::models::{MODELS, Model};
use world::objects::{Class, Mesh, Triangle};

use crate::packing;

quantity!(Scale: NUMBER, 1e-4..=1e4);

/// A mesh may have this many triangles, which take about 400 MB to load.
const MOST_TRIANGLES: usize = 2_000_000;

/// A built-in model's name, a file's, or `{file, scale, up}`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct ModelSpec(Placed<Either<String, FileSpec>>);

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct FileSpec {
    file: Placed<String>,
    /// The metres in one of the file's units.
    scale: Option<Scale>,
    #[serde(default)]
    up: Up,
}

/// The axis of the file that points up.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Up {
    /// With z forward, as glTF requires and as most OBJ files are.
    #[default]
    Y,
    /// With x forward, as in ROS.
    Z,
}

/// A model, loaded.
pub struct Look {
    /// Individuals to choose from. There is at least one.
    pub variants: Vec<Arc<Mesh>>,
    /// What kind of thing it is, as far as is known.
    pub class: Class,
    /// Its usual heights, if it has no one size.
    pub heights: Option<[f64; 2]>,
}

impl Look {
    pub(crate) fn built_in(name: &str) -> Option<Self> {
        let model = Model::named(name)?;
        let variants = (0..if model.heights.is_some() { 6 } else { 1 }).map(|variant| model.mesh(variant));
        Some(Self { variants: variants.collect(), class: model.class, heights: model.heights })
    }

    pub(crate) fn choices(name: &str) -> String {
        did_you_mean(name, MODELS.iter().map(|model| model.name)) + " (or give an OBJ or glTF file)"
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
            Either::Short(name) => name,
            Either::Long(spec) => &spec.file,
        }
    }

    /// The model's meshes.
    pub fn load(&self, warnings: &mut Vec<Fault>) -> Result<Look, Fault> {
        let spec = match &self.0.value {
            Either::Long(spec) => spec.clone(),
            Either::Short(name) if name.contains('.') => FileSpec {
                file: Placed { value: name.clone(), place: self.0.place.clone() },
                scale: None,
                up: Up::Y,
            },
            Either::Short(name) => {
                let unknown = || self.0.fault(format!("unknown model `{name}`")).help(Look::choices(name));
                return Look::built_in(name).ok_or_else(unknown);
            }
        };
        let mesh = spec.read(warnings).map_err(|fault| fault.or_at(&spec.file.place))?;
        Ok(Look { variants: vec![Arc::new(mesh)], class: Class::Object, heights: None })
    }
}

impl FileSpec {
    fn read(&self, warnings: &mut Vec<Fault>) -> Result<Mesh, Fault> {
        let path = self.file.path();
        let read = || match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("obj") => obj::read(&path, warnings),
            Some("gltf" | "glb") => gltf::read(&path),
            _ => Err(Fault::new(format!("{} is not a mesh file", path.display()))
                .help("give a .obj, .gltf or .glb")),
        };
        let triangles = packing::list(&format!("mesh in {}", path.display()), read)?;
        let scale = self.scale.map_or(1.0, |scale| *scale as f32);
        let upright = |point: Point3<f32>| match self.up {
            Up::Y => Point3::new(point.z, point.x, point.y) * scale,
            Up::Z => point * scale,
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
            let fault = self
                .file
                .fault(warning)
                .help("give its unit, as in `model: {file: FILE, scale: 0.001}`; `scale: 1` confirms metres");
            // A stored run must open, even if an earlier version let it through.
            if config::store::is_recalling() { warnings.push(fault) } else { Err(fault)? }
        } else if bounds.centre().coords.xy().norm() > size.max()
            || bounds.min.z > size.z
            || bounds.max.z <= 0.0
        {
            let warning =
                format!("{} lies away from its own origin, and is placed by that origin", path.display());
            warnings.push(self.file.fault(warning).help("put the origin under its middle, and check `up`"));
        }
        Ok(mesh)
    }
}

fn unreadable(path: &Path, cause: impl std::fmt::Display) -> Fault {
    Fault::new(format!("cannot read {}: {cause}", path.display()))
        .help("export it again as triangles, uncompressed, with the files that belong to it")
}

fn check_size(path: &Path, triangles: usize) -> Result<(), Fault> {
    let too_large =
        || Fault::new(format!("{} has over 2 million triangles", path.display())).help("decimate it");
    if triangles > MOST_TRIANGLES { Err(too_large()) } else { Ok(()) }
}
