//! The visual and the collision shapes of the links, as triangles in `base_link`.

use std::collections::HashMap;
use std::f32::consts::PI;

use config::{InputError, store};
use nalgebra::{Point3, Vector3};
use urdf_rs::Geometry;
use world::objects::{Material, MeshBuilder, SurfaceTexture, TexturePatch, Triangle};

use super::ImportNotes;
use super::packages::PackageFinder;
use super::tree::{self, FURTHEST, LinkTree};
use crate::figures::{Bounds, bounds_of, rounded};

pub(super) const GREY: Material =
    Material { colour: Vector3::new(0.3, 0.3, 0.3), finish: SurfaceTexture::Plain };
/// Of all shapes together.
const MOST_TRIANGLES: usize = 4_000_000;
/// Of a round shape. It is a multiple of four, so that the shape has its full size along each axis.
const SIDES: usize = 24;

pub(super) struct Shape {
    pub link: usize,
    pub is_collision: bool,
    pub triangles: Vec<Triangle>,
    pub bounds: Bounds,
}

impl Shape {
    pub fn points(&self) -> impl Iterator<Item = Point3<f64>> {
        self.triangles.iter().flat_map(|triangle| triangle.corners).map(|corner| corner.cast())
    }
}

/// Those of one kind that a link has. Where a mesh of that kind is missing, those of the other kind stand in.
pub(super) fn load(
    tree: &LinkTree,
    packages: &PackageFinder,
    notes: &mut ImportNotes,
) -> Result<Vec<Shape>, InputError> {
    let spread = tree.links.iter().map(|link| link.origin().coords.norm()).fold(0.1, f64::max);
    let (mut shapes, mut meshes, mut count) = (Vec::new(), HashMap::new(), 0);
    for (index, link) in tree.links.iter().enumerate() {
        let visuals = link
            .link
            .visual
            .iter()
            .filter(|it| rgba_of(it, tree).is_none_or(|[.., alpha]| alpha > 0.0))
            .map(|it| (false, &it.origin, &it.geometry, colour_of(it, tree)));
        let collisions = link.link.collision.iter().map(|it| (true, &it.origin, &it.geometry, None));
        let (first, mut missing) = (shapes.len(), [false; 2]);
        for (is_collision, origin, geometry, colour) in visuals.chain(collisions) {
            let mut triangles = match geometry {
                Geometry::Mesh { filename, scale } => {
                    let is_new = !meshes.contains_key(filename);
                    match meshes.entry(filename).or_insert_with(|| read_mesh(filename, packages)) {
                        Ok(mesh) => {
                            placed_mesh(mesh, filename, scale.map_or([1.0; 3], |scale| scale.0), colour)
                        }
                        Err([cause, help]) => {
                            let warning = link.place.error(format!(
                                "the link `{}` lacks its mesh {filename}: {cause}",
                                link.name()
                            ));
                            notes.warnings.extend(is_new.then(|| warning.help(&*help)));
                            missing[usize::from(is_collision)] = true;
                            continue;
                        }
                    }
                }
                primitive => drawn(primitive, colour.unwrap_or(GREY)),
            };
            let base_from_shape = (link.base_from_link * tree::pose(origin)).cast::<f32>();
            triangles
                .iter_mut()
                .for_each(|it| it.corners = it.corners.map(|corner| base_from_shape * corner));
            count += triangles.len();
            let mut shape = Shape { link: index, is_collision, triangles, bounds: Bounds::default() };
            let Some(bounds) = bounds_of(shape.points()) else { continue };
            let reach = bounds.map(|corner| corner.coords.amax()).into_iter().fold(0.0, f64::max);
            if reach > FURTHEST.min(20.0 * spread)
                || shape.points().any(|point| !point.coords.sum().is_finite())
            {
                let error = link.place.error(format!(
                    "a shape of the link `{}` reaches {} m from the base",
                    link.name(),
                    rounded(reach)
                ));
                return Err(error.help(
                    "a URDF is in metres; give a <mesh> that is in millimetres scale=\"0.001 0.001 0.001\"",
                ));
            }
            if count > MOST_TRIANGLES {
                return Err(link
                    .place
                    .error("the meshes have over 4 million triangles together")
                    .help("decimate them"));
            }
            shape.bounds = bounds;
            shapes.push(shape);
        }
        if let [true, false] | [false, true] = missing {
            let others = shapes[first..].iter().filter(|shape| shape.is_collision == missing[0]);
            let copies: Vec<_> = others
                .map(|it| Shape { is_collision: missing[1], triangles: it.triangles.clone(), ..*it })
                .collect();
            let [used, lacking] = if missing[0] { ["collision", "visual"] } else { ["visual", "collision"] };
            let note = format!(
                "The {used} shapes of the link `{}` stand in for its missing {lacking} mesh.",
                link.name()
            );
            notes.assumed.extend((!copies.is_empty()).then_some(note));
            shapes.extend(copies);
        }
    }
    if meshes.keys().any(|name| is_gltf(name)) {
        notes.assumed.push(
            "Its glTF meshes have y up, as that format and RViz say. Gazebo does not turn them.".into(),
        );
    }
    Ok(shapes)
}

fn has_ending(name: &str, endings: &[&str]) -> bool {
    endings.iter().any(|ending| name.trim().to_lowercase().ends_with(ending))
}

fn is_gltf(name: &str) -> bool {
    has_ending(name, &[".gltf", ".glb"])
}

fn rgba_of(visual: &urdf_rs::Visual, tree: &LinkTree) -> Option<[f64; 4]> {
    let own = visual.material.as_ref()?;
    let named = tree.materials.iter().filter(|other| other.name == own.name);
    Some([own].into_iter().chain(named).find_map(|it| it.color.as_ref())?.rgba.0)
}

fn colour_of(visual: &urdf_rs::Visual, tree: &LinkTree) -> Option<Material> {
    let [red, green, blue, _] = rgba_of(visual, tree)?;
    Some(Material {
        colour: Vector3::new(red, green, blue).map(|level| (level.clamp(0.0, 1.0) as f32).powi(2)),
        ..GREY
    })
}

/// The corners and the colour of each triangle, and then the textures.
type StoredMesh = (Vec<([[f32; 3]; 3], [f32; 3])>, Vec<Option<TexturePatch>>);

/// The mesh, or the cause and the mend. A run's folder keeps either.
fn read_mesh(name: &str, packages: &PackageFinder) -> Result<StoredMesh, [String; 2]> {
    let words = |error: InputError| [error.message, error.help.unwrap_or_default()];
    let (label, mut textures) = (format!("mesh {name}"), Vec::new());
    let mut read = || {
        let triangles = packages
            .resolve(name)
            .and_then(|path| terrain_data::read_mesh(&path, &mut Vec::new()))
            .map_err(words)?;
        textures = terrain_data::textures_of(&triangles);
        Ok::<_, [String; 2]>(
            triangles.into_iter().map(|it| (it.corners.map(Into::into), it.material.colour.into())).collect(),
        )
    };
    let triangles = store::value(&label, || Ok(read())).map_err(words)??;
    Ok((triangles, terrain_data::kept_textures(&label, textures)))
}

/// In the frame of its shape. As in RViz, a mesh that has colours keeps them.
fn placed_mesh(
    (mesh, textures): &StoredMesh,
    name: &str,
    scale: [f64; 3],
    colour: Option<Material>,
) -> Vec<Triangle> {
    let (scale, is_y_up) = (Vector3::from(scale).cast::<f32>(), is_gltf(name));
    let colour = colour.filter(|_| {
        has_ending(name, &[".stl"]) || has_ending(name, &[".obj"]) && mesh.iter().all(|it| it.1 == mesh[0].1)
    });
    let corner = |[x, y, z]: [f32; 3]| if is_y_up { Vector3::new(x, -z, y) } else { Vector3::new(x, y, z) };
    let triangle = |(index, (corners, own)): (usize, &([[f32; 3]; 3], [f32; 3]))| Triangle {
        texture: textures.get(index).cloned().flatten(),
        corners: corners.map(|it| corner(it).component_mul(&scale).into()),
        material: colour.unwrap_or(Material { colour: (*own).into(), ..GREY }),
    };
    mesh.iter().enumerate().map(triangle).collect()
}

fn drawn(geometry: &Geometry, material: Material) -> Vec<Triangle> {
    let mut sketch = MeshBuilder::default();
    let ring = |z: f32, radius: f32| MeshBuilder::ring(Point3::new(0.0, 0.0, z), Vector3::z(), radius, SIDES);
    let rounded_rod = |radius: f32, length: f32| {
        let parallels = (0..=6).map(|step| (step, -0.5)).chain((6..=12).map(|step| (step, 0.5)));
        let rings = parallels.map(|(step, end): (u8, f32)| {
            let (sin, cos) = libm::sincosf(PI * f32::from(step) / 12.0);
            ring(end * length - radius * cos, radius * sin)
        });
        rings.collect::<Vec<_>>()
    };
    match *geometry {
        Geometry::Box { size } => {
            sketch.cuboid(size.0.map(|it| -it as f32 / 2.0), size.0.map(|it| it as f32 / 2.0), material)
        }
        Geometry::Cylinder { radius, length } => {
            sketch.loft(&[-0.5, 0.5].map(|end| ring(end * length as f32, radius as f32)), material)
        }
        Geometry::Capsule { radius, length } => {
            sketch.tube(&rounded_rod(radius as f32, length as f32), material)
        }
        Geometry::Sphere { radius } => sketch.tube(&rounded_rod(radius as f32, 0.0), material),
        Geometry::Mesh { .. } => &mut sketch,
    };
    sketch.0
}
