//! The trees of objects, and the tree of each object's mesh, as a beam sees them.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, u32x16};
use nalgebra::{Matrix3, Point3, Vector3};

use super::beam::Beam;
use super::lanes::{BoxBatch, INDICES, SetBitIndices, load, relative, rotate};
use super::triangles::SimdTriangles;
use super::{PATCH_FACE_BITS, RayFilter, Target};
use crate::objects::tree::{BoundingBox, BoundingVolumeTree, TreeNode};
use crate::objects::{Mesh, ObjectGroup, ObjectSet};
use crate::{LANES, World};

/// One tree of objects.
pub(super) struct ObjectSource<'a> {
    objects: &'a ObjectSet,
    group: &'a ObjectGroup,
    pub root: TreeNode,
    /// The objects are the targets from this on; or with none, they are the ground's detail.
    first: Option<u32>,
}

/// The mesh of one object.
pub(super) struct MeshView<'a> {
    mesh: &'a Mesh,
    pub beam_from_mesh: Matrix3<f32>,
    scale: f32,
    /// That of the beam, in the mesh's frame.
    apex: Vector3<f32>,
    target: Target,
    first_face: u32,
    /// What [`Mesh::outward`] gives, unless the rays may start inside a closed part and see it from there.
    outward: &'a [[f32; LANES]],
}

impl<'a> ObjectSource<'a> {
    pub fn all(world: &'a World, sight: &'a RayFilter, is_shadow: bool) -> Vec<Self> {
        // Grass and stones cast no shadows.
        let detail = sight.detail.as_ref().filter(|_| !is_shadow).map(|detail| (&detail.ground, None));
        let sets = [(&*world.scenery, Some(0)), (&world.movers, Some(world.scenery.slots().len() as u32))];
        let of_set = |(objects, first): (&'a ObjectSet, Option<u32>)| {
            let groups = objects.groups.iter();
            groups.filter_map(move |group| Some(Self { objects, group, root: group.tree.root()?, first }))
        };
        sets.into_iter().chain(detail).flat_map(of_set).collect()
    }

    #[inline(always)]
    pub fn children<S: Simd>(&self, simd: S, parent: TreeNode, apex: Point3<f64>) -> BoxBatch<S> {
        children(simd, &self.group.tree, parent, apex.coords.cast())
    }

    /// That of the object in a leaf, unless the rays pass through it.
    #[inline(always)]
    pub fn mesh<S: Simd>(
        &self,
        leaf: TreeNode,
        world: &World,
        sight: &RayFilter,
        beam: &Beam<S>,
    ) -> Option<MeshView<'a>> {
        let index = self.group.order[leaf.index as usize];
        let object = self.objects.in_slot(index as usize)?;
        let (target, (first_face, mesh)) = match (self.first, &sight.detail) {
            (None, _) => (Target::GROUND_DETAIL, (object.id << PATCH_FACE_BITS, &*object.mesh)),
            _ if Some(object.id) == sight.through => return None,
            (Some(first), None) => (Target(first + index), (0, &*object.mesh)),
            (Some(first), Some(detail)) => {
                let distance = (object.pose.translation.vector - detail.eye.coords).norm();
                let pixels = object.height() * detail.focal_length / distance;
                (Target(first + index), object.mesh.at_height_in_pixels(pixels as f32))
            }
        };
        let turn = object.pose.rotation.to_rotation_matrix().into_inner();
        let place = object.pose.translation.vector - Vector3::z() * world.flattened_by(object);
        let (apex, scale) =
            ((turn.tr_mul(&(beam.apex.coords - place)) / object.scale).cast(), object.scale as f32);
        let is_outside = !mesh.bounds().meets(&BoundingBox::about(apex.into(), beam.blind_radius / scale));
        Some(MeshView {
            outward: if is_outside || beam.is_shadow { mesh.outward() } else { &[] },
            mesh,
            beam_from_mesh: beam.beam_from_world * (turn * object.scale).cast::<f32>(),
            scale,
            apex,
            target,
            first_face,
        })
    }
}

impl MeshView<'_> {
    /// Gives the root of its tree, or its only leaf, unless the beam can meet it at once.
    #[inline(always)]
    pub fn enter<S: Simd>(&self, beam: &mut Beam<S>, bundles: SetBitIndices) -> Option<TreeNode> {
        let Some(cylinder) = &self.mesh.cylinder else {
            return if self.mesh.batches.len() == 1 {
                Some(TreeNode::default())
            } else {
                self.mesh.tree.root()
            };
        };
        let mesh_from_beam = self.beam_from_mesh.transpose() / (self.scale * self.scale);
        beam.meet_cylinder(bundles, cylinder, &mesh_from_beam, self.apex, self.target);
        None
    }

    #[inline(always)]
    pub fn children<S: Simd>(&self, simd: S, parent: TreeNode) -> BoxBatch<S> {
        children(simd, &self.mesh.tree, parent, self.apex)
    }

    #[inline(always)]
    pub fn meet_leaf<S: Simd>(&self, beam: &mut Beam<S>, bundles: SetBitIndices, leaf: TreeNode) {
        let [a, b, c] = &self.mesh.batches[leaf.index as usize].0;
        let corners = [
            rotate(&self.beam_from_mesh, relative(load(beam.simd, a, 0), self.apex)),
            rotate(&self.beam_from_mesh, relative(load(beam.simd, b, 0), self.apex)),
            rotate(&self.beam_from_mesh, relative(load(beam.simd, c, 0), self.apex)),
        ];
        let faces = u32x16::from_slice(beam.simd, &INDICES) + (self.first_face + leaf.index * LANES as u32);
        let outward = self.outward.get(leaf.index as usize).map(|signs| f32x16::from_slice(beam.simd, signs));
        beam.meet_triangles(bundles, &SimdTriangles { corners, target: self.target, faces, outward });
    }
}

#[inline(always)]
fn children<S: Simd>(
    simd: S,
    tree: &BoundingVolumeTree,
    parent: TreeNode,
    apex: Vector3<f32>,
) -> BoxBatch<S> {
    let children = tree.children(parent);
    let half_size = load(simd, &children.half_size, 0);
    let centre = relative(load(simd, &children.centre, 0), apex);
    BoxBatch { centre, half_size, present: half_size[0].simd_ge(0.0) }
}
