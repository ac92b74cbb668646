//! The shape of an object, laid out for rays.

use std::sync::OnceLock;

use nalgebra::{Point3, Vector3};

use super::shells::outward_signs;
use super::tree::{BoundingBox, BoundingVolumeTree};
use super::{Colour, TexturePatch, linear};
use crate::LANES;

/// What a face is made of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Material {
    /// In white light.
    pub colour: Colour,
    /// Its texture, and whether it is solid.
    pub finish: SurfaceTexture,
}

/// How a face looks close up. All but foliage stop a vehicle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SurfaceTexture {
    /// Even, as paint or cloth.
    Plain,
    /// Mottled, as stone, concrete or bark.
    Rough,
    /// Leaves and blades, which brown in a drought and can be driven through.
    Foliage,
    /// Mirrors the sky, and returns little to a LiDAR.
    Glass,
    /// Shines at night, and returns much to a LiDAR.
    Lamp,
}

impl SurfaceTexture {
    /// In a colour given as sRGB, such as `0x6b7a3f`.
    pub fn coloured(self, srgb: u32) -> Material {
        let [_, red, green, blue] = srgb.to_be_bytes();
        Material { colour: linear([red, green, blue]), finish: self }
    }
}

impl Triangle {
    /// The same, facing the other way if it `is_mirrored`. The inside of a solid is told by the way that its faces look.
    pub fn flipped_if(mut self, is_mirrored: bool) -> Self {
        if is_mirrored {
            self.corners.swap(1, 2);
            self.texture.iter_mut().for_each(|patch| patch.coordinates.swap(1, 2));
        }
        self
    }
}

/// A triangle as it is made. Both its sides can be seen.
#[derive(Clone, Debug, PartialEq)]
pub struct Triangle {
    /// In the mesh's frame.
    pub corners: [Point3<f32>; 3],
    /// What it is made of.
    pub material: Material,
    /// What a detailed picture shows in place of the material's colour.
    pub texture: Option<TexturePatch>,
}

/// What a ray finds on a triangle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Face {
    /// Of unit length, in the mesh's frame, out of either side.
    pub normal: Vector3<f32>,
    /// What it is made of.
    pub material: Material,
}

/// Triangles, which any number of objects can share.
#[derive(Debug)]
pub struct Mesh {
    pub(crate) tree: BoundingVolumeTree,
    /// One to each leaf of the tree.
    pub(crate) batches: Vec<TriangleBatch>,
    /// What [`outward_signs`] gives for each batch, once a ray has needed it.
    outward: OnceLock<Vec<[f32; LANES]>>,
    /// Batch by batch.
    pub(crate) faces: Vec<Face>,
    bounds: BoundingBox,
    /// The greatest distance of a corner from the z axis.
    pub(crate) radius: f32,
    /// What rays meet in place of the triangles.
    pub(crate) cylinder: Option<Cylinder>,
    /// One for each face; or none at all, if no face has one.
    textures: Vec<Option<TexturePatch>>,
    /// With the mesh of each level, once a picture has needed it.
    crown: Option<Box<GrownMeshes>>,
}

pub(super) const FINER_LEVELS: usize = 4;

/// Makes the meshes that a camera sees in place of a plain one from near by.
pub(crate) trait FinerMeshes: std::fmt::Debug + Send + Sync + std::panic::RefUnwindSafe {
    /// The level for a mesh that looks so many pixels high, unless the plain mesh is enough.
    fn level(&self, pixels: f32) -> Option<usize>;
    fn grow(&self, plain: &Mesh, level: usize) -> Mesh;
}

type GrownMeshes = (std::sync::Arc<dyn FinerMeshes>, [OnceLock<Mesh>; FINER_LEVELS]);

/// Above so many bits, the number of a face says which level of leaves it is of, counted from 1.
const FACE_BITS: u32 = 28;

/// Round the z axis, with its middle at the origin.
#[derive(Debug)]
pub(crate) struct Cylinder {
    pub radius: f32,
    pub half_length: f32,
    /// The side where y is positive, the other side, and the ends. A side is in equal steps of `x / (|x| + |y|)`.
    faces: Vec<Face>,
}

impl Cylinder {
    pub const STEPS: usize = 64;
}

/// Sixteen triangles: corner by corner, then axis by axis. Lanes left over hold NaN.
#[derive(Debug)]
#[repr(align(64))]
pub(crate) struct TriangleBatch(pub [[[f32; LANES]; 3]; 3]);

impl Mesh {
    /// Triangles with no area are left out.
    pub fn new(triangles: impl IntoIterator<Item = Triangle>) -> Self {
        let with_face = |Triangle { corners: corners @ [a, b, c], material, texture }| {
            let normal = (b - a).cross(&(c - a)).try_normalize(1e-12).filter(|normal| !normal.x.is_nan())?;
            Some(((corners, Face { normal, material }), texture))
        };
        let (triangles, mut textures): (Vec<_>, Vec<_>) = triangles.into_iter().filter_map(with_face).unzip();
        let textured = if textures.iter().any(Option::is_some) { textures.len() } else { 0 };
        let boxes: Vec<_> = triangles.iter().map(|(corners, _)| BoundingBox::around(*corners)).collect();
        let (tree, order) = BoundingVolumeTree::new(&boxes, LANES);
        let batch = |indices: &[u32]| {
            let coordinate = |corner: usize, axis: usize, lane: usize| {
                indices.get(lane).map_or(f32::NAN, |&index| triangles[index as usize].0[corner][axis])
            };
            TriangleBatch([0, 1, 2].map(|corner| {
                [0, 1, 2].map(|axis| std::array::from_fn(|lane| coordinate(corner, axis, lane)))
            }))
        };
        let corners = triangles.iter().flat_map(|(corners, _)| corners);
        Self {
            tree,
            batches: order.chunks(LANES).map(batch).collect(),
            faces: order.iter().map(|&index| triangles[index as usize].1).collect(),
            bounds: BoundingBox::of_all(&boxes),
            radius: corners.map(|corner| corner.coords.xy().norm()).fold(0.0, f32::max),
            cylinder: None,
            outward: OnceLock::new(),
            textures: order[..textured].iter().map(|&index| textures[index as usize].take()).collect(),
            crown: None,
        }
    }

    pub(crate) fn with_crown(self, crown: Option<impl FinerMeshes + 'static>) -> Self {
        let grown = |crown| -> GrownMeshes { (std::sync::Arc::new(crown), Default::default()) };
        Self { crown: crown.map(grown).map(Box::new), ..self }
    }

    /// What a detailed picture shows of it at this height, and the number of the first face of that.
    pub fn at_height_in_pixels(&self, pixels: f32) -> (u32, &Self) {
        let leaves = self.crown.as_deref().and_then(|(crown, meshes)| {
            let level = crown.level(pixels)?;
            Some(((level as u32 + 1) << FACE_BITS, meshes[level].get_or_init(|| crown.grow(self, level))))
        });
        leaves.unwrap_or((0, self))
    }

    /// The colour of a face's texture at a point, as the mean over a spot that is `footprint` wide.
    pub(crate) fn texture_at(&self, face: usize, point: Point3<f32>, footprint: f32) -> Option<Colour> {
        Some(self.textures.get(face)?.as_ref()?.colour_at(self.corners(face), point, footprint))
    }

    /// Whether any of its faces has a texture.
    #[inline]
    pub fn has_textures(&self) -> bool {
        !self.textures.is_empty()
    }

    /// Lets rays meet the cylinder that the triangles stand for. It must be within their bounds.
    pub fn with_true_cylinder(self, radius: f32, half_length: f32) -> Self {
        let side = |index: usize| {
            let x = ((index % Cylinder::STEPS) as f32 + 0.5) / Cylinder::STEPS as f32 * 2.0 - 1.0;
            Vector3::new(x, (1.0 - x.abs()) * if index < Cylinder::STEPS { 1.0 } else { -1.0 }, 0.0)
                .normalize()
        };
        let normals = (0..2 * Cylinder::STEPS).map(side).chain([Vector3::z()]);
        let faces = self.faces.first().map(|face| normals.map(|normal| Face { normal, ..*face }).collect());
        Self { cylinder: faces.map(|faces| Cylinder { radius, half_length, faces }), ..self }
    }

    #[inline]
    pub(crate) fn face_of_hit(&self, index: u32) -> &Face {
        let level = (index >> FACE_BITS).checked_sub(1);
        let mesh = level.and_then(|level| self.crown.as_ref()?.1[level as usize].get()).unwrap_or(self);
        &mesh.cylinder.as_ref().map_or(&mesh.faces, |cylinder| &cylinder.faces)
            [(index % (1 << FACE_BITS)) as usize]
    }

    /// It has nothing for a mesh with no closed part.
    #[inline]
    pub(crate) fn outward(&self) -> &[[f32; LANES]] {
        self.outward.get_or_init(|| {
            let mut signs = outward_signs(self.faces.len(), |index| self.corners(index));
            let is_any_closed = signs.iter().any(|sign| *sign != 0.0);
            signs.resize(if is_any_closed { self.batches.len() * LANES } else { 0 }, 0.0);
            signs.as_chunks().0.to_vec()
        })
    }

    /// The box that holds it.
    pub fn bounds(&self) -> BoundingBox {
        self.bounds
    }

    /// Whether it has no triangles.
    pub fn is_empty(&self) -> bool {
        self.faces.is_empty()
    }

    /// All its triangles.
    pub fn triangles(&self) -> impl ExactSizeIterator<Item = Triangle> {
        (0..self.faces.len()).map(|index| self.triangle(index))
    }

    /// Visits the triangles that may reach into a box.
    pub(crate) fn visit_triangles(&self, within: &BoundingBox, mut visit: impl FnMut(Triangle)) {
        self.tree.visit_leaves(within, &mut |batch| {
            let indices = (batch * LANES..self.faces.len()).take(LANES);
            let near = indices.filter(|&index| BoundingBox::around(self.corners(index)).meets(within));
            near.for_each(|index| visit(self.triangle(index)));
        });
    }

    /// How many triangles it has.
    pub fn triangle_count(&self) -> usize {
        self.faces.len()
    }

    /// One of them.
    pub fn triangle(&self, index: usize) -> Triangle {
        let texture = self.textures.get(index).cloned().flatten();
        Triangle { corners: self.corners(index), material: self.faces[index].material, texture }
    }

    fn corners(&self, index: usize) -> [Point3<f32>; 3] {
        let TriangleBatch(corners) = &self.batches[index / LANES];
        corners.each_ref().map(|axes| axes.each_ref().map(|lanes| lanes[index % LANES]).into())
    }
}
