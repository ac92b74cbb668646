//! What stands on the ground or moves over it. An object's mesh is both what is seen and what is run into.

mod colour;
mod leaves;
mod mesh;
mod mesh_builder;
pub mod models;
pub(crate) mod randomness;
mod set;
mod shells;
mod texture;
pub(crate) mod tree;

use std::sync::Arc;

pub use colour::{Colour, linear};
pub(crate) use mesh::Cylinder;
pub use mesh::{Face, Material, Mesh, SurfaceTexture, Triangle};
pub use mesh_builder::MeshBuilder;
use nalgebra::{Isometry3, Point3, Vector3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub(crate) use set::ObjectGroup;
pub use set::ObjectSet;
pub use texture::{Texture, TextureLevel, TexturePatch, TextureWrap};
pub use tree::BoundingBox;

use crate::Medium;

/// What kind of thing something is. The number is its label in a camera's class image.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "the names say it all")]
pub enum ObjectClass {
    #[default]
    Sky = 0,
    Ground = 1,
    Road = 2,
    Water = 3,
    Grass = 4,
    Bush = 5,
    Tree = 6,
    Rock = 7,
    Building = 8,
    Wall = 9,
    Fence = 10,
    Barrier = 11,
    Post = 12,
    Sign = 13,
    Vehicle = 14,
    Person = 15,
    Animal = 16,
    Aircraft = 17,
    Object = 18,
}

impl ObjectClass {
    /// Whether it is a person or an animal.
    pub fn is_living(self) -> bool {
        matches!(self, Self::Person | Self::Animal)
    }
}

impl std::fmt::Display for ObjectClass {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// A mesh in its place.
#[derive(Clone, Debug)]
pub struct Object {
    /// Its label in a camera's instance image. The parts of one vehicle share theirs.
    pub id: u32,
    /// What kind of thing it is.
    pub class: ObjectClass,
    /// What the mission calls it, if anything.
    pub name: Option<Arc<str>>,
    /// Its shape.
    pub mesh: Arc<Mesh>,
    /// Where the mesh's frame is.
    pub pose: Isometry3<f64>,
    /// How many times larger than its mesh it is.
    pub scale: f64,
    /// Whether it stops vehicles.
    pub is_solid: bool,
    /// How hard its stems are to bend, by [`crate::stem_strength`]. Zero for all but plants that yield.
    pub stem_strength: f32,
}

impl Object {
    /// Solid, nameless and at its mesh's own size.
    pub fn new(class: ObjectClass, mesh: Arc<Mesh>, pose: Isometry3<f64>) -> Self {
        Self { id: 0, class, name: None, mesh, pose, scale: 1.0, is_solid: true, stem_strength: 0.0 }
    }

    /// The normal of one of its faces, along the world's axes.
    #[inline]
    pub fn normal(&self, face: &Face) -> Vector3<f32> {
        self.pose.rotation.cast::<f32>() * face.normal
    }

    /// A box along the world's axes that holds it.
    pub fn bounds(&self) -> BoundingBox {
        let (own, turn) = (self.mesh.bounds(), self.pose.rotation.to_rotation_matrix().into_inner());
        let [turned, upright] = [
            (own.centre(), turn.abs() * own.size().cast::<f64>() / 2.0),
            // The cylinder round the mesh is tighter for anything round, such as a tree.
            (
                Point3::new(0.0, 0.0, own.centre().z),
                Vector3::from_fn(|axis, _| {
                    let row = turn.row(axis).transpose();
                    row.xy().norm() * f64::from(self.mesh.radius)
                        + row.z.abs() * f64::from(own.size().z) / 2.0
                }),
            ),
        ]
        .map(|(centre, half)| {
            let centre = self.in_world(centre);
            BoundingBox { min: (centre - half * self.scale).cast(), max: (centre + half * self.scale).cast() }
        });
        BoundingBox { min: turned.min.sup(&upright.min), max: turned.max.inf(&upright.max) }
    }

    /// The ends of a part of its own z axis, and a distance from that part within which all of it lies.
    pub fn bounding_capsule(&self) -> ([Point3<f64>; 2], f64) {
        let BoundingBox { min, max } = self.mesh.bounds();
        (
            [min.z, max.z].map(|z| self.in_world(Point3::new(0.0, 0.0, z))),
            f64::from(self.mesh.radius) * self.scale,
        )
    }

    /// The lower and the upper end of its axis, and its radius, if it is a true cylinder that stands along `up`.
    pub fn as_post(&self, up: Vector3<f64>) -> Option<([Point3<f64>; 2], f64)> {
        /// The cosine of the greatest lean, at which the outline is still round within 0.05 %.
        const UPRIGHT: f64 = 0.9995;
        let Cylinder { radius, half_length, .. } = *self.mesh.cylinder.as_ref()?;
        let ends = || [-half_length, half_length].map(|z| self.in_world(Point3::new(0.0, 0.0, z)));
        ((self.pose.rotation * Vector3::z()).dot(&up) > UPRIGHT)
            .then(|| (ends(), f64::from(radius) * self.scale))
    }

    /// Where a point of its mesh is.
    pub fn in_world(&self, point: Point3<f32>) -> Point3<f64> {
        self.pose * (point.cast::<f64>() * self.scale)
    }

    /// Those of its triangles that stop a vehicle and may be within `reach` of a point, in the world.
    pub fn solid_triangles(&self, centre: Point3<f64>, reach: f64) -> Vec<[Point3<f64>; 3]> {
        self.triangles_in_the_way(Medium::Ground, centre, reach)
    }

    /// The same for a vehicle of any medium. The crown of a tree gives way to a truck, but brings an aircraft down.
    pub fn triangles_in_the_way(
        &self,
        medium: Medium,
        centre: Point3<f64>,
        reach: f64,
    ) -> Vec<[Point3<f64>; 3]> {
        let has_solid_foliage = medium == Medium::Air && self.class == ObjectClass::Tree;
        let is_in_the_way = |finish| finish != SurfaceTexture::Foliage || has_solid_foliage;
        if self.is_solid { self.triangles_of(is_in_the_way, centre, reach) } else { Vec::new() }
    }

    /// All its triangles that may be within `reach` of a point, in the world, whether or not they stop a vehicle.
    pub fn triangles_near(&self, centre: Point3<f64>, reach: f64) -> Vec<[Point3<f64>; 3]> {
        self.triangles_of(|_| true, centre, reach)
    }

    fn triangles_of(
        &self,
        is_wanted: impl Fn(SurfaceTexture) -> bool,
        centre: Point3<f64>,
        reach: f64,
    ) -> Vec<[Point3<f64>; 3]> {
        let (centre, mut triangles) = (self.pose.inverse_transform_point(&centre) / self.scale, Vec::new());
        self.mesh.visit_triangles(
            &BoundingBox::about(centre.cast(), (reach / self.scale) as f32),
            |triangle| {
                if is_wanted(triangle.material.finish) {
                    triangles.push(triangle.corners.map(|corner| self.in_world(corner)));
                }
            },
        );
        triangles
    }
}

impl std::fmt::Display for Object {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match (&self.name, self.class) {
            (Some(name), _) => write!(out, "`{name}`"),
            (None, ObjectClass::Animal | ObjectClass::Aircraft | ObjectClass::Object) => {
                write!(out, "an {}", self.class)
            }
            (None, class) => write!(out, "a {class}"),
        }
    }
}
