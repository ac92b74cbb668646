//! The shapes of SDF as triangles. Equal shapes are made once.

use std::f32::consts::PI;
use std::sync::Arc;

use config::{InputError, xml};
use indexmap::IndexMap;
use nalgebra::{Point3, Vector3};
use roxmltree::Node;
use serde::{Deserialize, Serialize};
use world::objects::{Material, Mesh, MeshBuilder, SurfaceTexture, Triangle};

use super::resources::Resources;
use super::{Source, numbers};
use crate::meshes::read_mesh;
use crate::packing::Packable;

/// Of a round shape. Its outline is then true within 0.2 % of its radius.
const SIDES: usize = 48;
/// Of all the different shapes of a world.
const MOST_TRIANGLES: usize = 4_000_000;

#[derive(Serialize, Deserialize)]
pub(crate) struct Shape {
    triangles: Vec<<Triangle as Packable>::Packed>,
    /// The radius and half the length, if it is one.
    cylinder: Option<[f32; 2]>,
}

impl Shape {
    /// How far it reaches from its origin.
    pub fn radius(&self) -> f64 {
        let corners = self.triangles.iter().copied().filter_map(Triangle::unpack).flat_map(|it| it.corners);
        corners.map(|corner| corner.coords.norm()).fold(0.0, f32::max).into()
    }

    pub fn mesh(&self) -> Arc<Mesh> {
        let mesh = Mesh::new(self.triangles.iter().copied().filter_map(Triangle::unpack));
        Arc::new(match self.cylinder {
            Some([radius, half_length]) => mesh.with_true_cylinder(radius, half_length),
            None => mesh,
        })
    }
}

/// Each under a text that describes it whole.
#[derive(Default)]
pub(super) struct ShapeList {
    shapes: IndexMap<String, Shape>,
    triangles: usize,
}

#[derive(Debug)]
enum Form {
    Box([f32; 3]),
    /// The radius and the height of each ring, from the lowest.
    Round(Vec<[f32; 2]>),
    Mesh(std::path::PathBuf),
}

impl ShapeList {
    /// The index of the shape; `None` if its kind is not read.
    pub fn add(
        &mut self,
        source: Source,
        node: Node,
        resized: Vector3<f64>,
        colour: Option<[f32; 3]>,
        resources: &Resources,
    ) -> Result<Option<usize>, InputError> {
        let at_node = |error: InputError| error.or_at(&source.file.place(node));
        let Some((form, scale)) = form(source, node, resources).map_err(at_node)? else { return Ok(None) };
        let scale = resized.component_mul(&Vector3::from(scale)).cast::<f32>();
        let key = format!("{form:?} {scale:?} {colour:?}");
        if let Some(index) = self.shapes.get_index_of(&key) {
            return Ok(Some(index));
        }
        let material = Material { colour: colour.unwrap_or([0.4; 3]).into(), finish: SurfaceTexture::Plain };
        let cylinder = match &form {
            Form::Round(rings) if node.has_tag_name("cylinder") && scale.x == scale.y => {
                Some([rings[1][0] * scale.x, rings[1][1] * scale.z].map(f32::abs))
            }
            _ => None,
        };
        let mut builder = MeshBuilder::default();
        let triangles: Vec<_> = match form {
            Form::Box(size) => builder
                .cuboid(size.map(|it| -it / 2.0), size.map(|it| it / 2.0), material)
                .finish()
                .triangles()
                .collect(),
            Form::Round(profile) => {
                // So that the polygon is as wide as the circle, on average.
                let swell = PI / SIDES as f32 / libm::sinf(PI / SIDES as f32);
                let ring = |&[radius, z]: &[f32; 2]| {
                    MeshBuilder::ring(Point3::new(0.0, 0.0, z), Vector3::z(), radius * swell, SIDES)
                };
                builder
                    .loft(&profile.iter().map(ring).collect::<Vec<_>>(), material)
                    .finish()
                    .triangles()
                    .collect()
            }
            Form::Mesh(path) => read_mesh(&path, &mut Vec::new()).map_err(at_node)?,
        };
        self.triangles += triangles.len();
        if self.triangles > MOST_TRIANGLES {
            let error = InputError::new("the shapes of this world have over 4 million triangles");
            return Err(at_node(error.help("give its models simpler collision shapes")));
        }
        let scaled = |triangle: Triangle| {
            let [a, b, c]: [Point3<f32>; 3] =
                triangle.corners.map(|it| it.coords.component_mul(&scale).into());
            let looks_inwards = match node.has_tag_name("mesh") {
                true => scale.product() < 0.0,
                false => (b - a).cross(&(c - a)).dot(&a.coords) < 0.0,
            };
            Triangle { corners: [a, b, c], ..triangle }.flipped_if(looks_inwards).pack()
        };
        Ok(Some(
            self.shapes
                .insert_full(key, Shape { triangles: triangles.into_iter().map(scaled).collect(), cylinder })
                .0,
        ))
    }

    pub fn into_shapes(self) -> Vec<Shape> {
        self.shapes.into_values().collect()
    }
}

/// With its scale along each axis. The defaults are those of SDF.
fn form(source: Source, node: Node, resources: &Resources) -> Result<Option<(Form, [f64; 3])>, InputError> {
    let length = |name, default| match numbers(source, node, name, [default])? {
        [length] if length >= 0.0 => Ok(length as f32),
        _ => Err(InputError::new(format!("this `{name}` is negative")).help("give it in metres")),
    };
    let plain = |form| Some((form, [1.0; 3]));
    Ok(match node.tag_name().name() {
        "box" => plain(Form::Box(numbers(source, node, "size", [1.0; 3])?.map(|it| it as f32))),
        "cylinder" => {
            let (radius, half) = (length("radius", 1.0)?, length("length", 1.0)? / 2.0);
            plain(Form::Round(vec![[radius, -half], [radius, half]]))
        }
        "cone" => {
            let (radius, half) = (length("radius", 0.5)?, length("length", 1.0)? / 2.0);
            plain(Form::Round(vec![[radius, -half], [0.0, half]]))
        }
        "sphere" => plain(capsule(length("radius", 1.0)?, 0.0)),
        "capsule" => plain(capsule(length("radius", 0.5)?, length("length", 1.0)?)),
        "ellipsoid" => Some((capsule(1.0, 0.0), numbers(source, node, "radii", [1.0; 3])?)),
        "mesh" if xml::child(node, "submesh").is_none() => {
            let file =
                resources.file(&xml::child(node, "uri").map(xml::text).unwrap_or_default(), source.path)?;
            Some((Form::Mesh(file), numbers(source, node, "scale", [1.0; 3])?))
        }
        _ => None,
    })
}

/// `length` is that of its straight part.
fn capsule(radius: f32, length: f32) -> Form {
    const STEPS: usize = SIDES / 6;
    let ring = |step: usize, side: f32| {
        let (sin, cos) = libm::sincosf(PI / 2.0 * step as f32 / STEPS as f32);
        [radius * cos.max(0.0), side * (length / 2.0 + radius * sin)]
    };
    let lower = (0..=STEPS).rev().map(|step| ring(step, -1.0));
    Form::Round(lower.chain((0..=STEPS).map(|step| ring(step, 1.0))).collect())
}

/// The first that a link's visuals give, as linear red, green and blue.
pub(super) fn colour(source: Source, link: Node) -> Result<Option<[f32; 3]>, InputError> {
    let given = ["diffuse", "ambient"]
        .into_iter()
        .find_map(|name| xml::all(link, "material").find_map(|material| xml::child(material, name)));
    let Some(given) = given else { return Ok(None) };
    let levels = super::own_numbers::<4>(source, given).map(|[red, green, blue, _]| [red, green, blue]);
    let levels = levels.or_else(|_| super::own_numbers(source, given))?;
    Ok(Some(levels.map(|level| level.clamp(0.0, 1.0).powi(2) as f32)))
}
