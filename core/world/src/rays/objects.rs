//! Carries a beam down the tree of objects, and down the tree of each mesh that it comes to.

use fearless_simd::prelude::*;
use fearless_simd::u32x16;
use nalgebra::Vector3;

use super::frusta::{BoxBatch, CandidateBox, Frusta};
use super::lanes::{SetBitIndices, load, relative, rotate};
use super::traversal::BundleTraversal;
use super::triangles::SimdTriangles;
use super::{PATCH_FACE_BITS, RayFilter, Target};
use crate::objects::tree::{BoundingVolumeTree, TreeNode};
use crate::objects::{Mesh, Object, ObjectSet};
use crate::{LANES, World};

const INDICES: [u32; LANES] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];

type TraversalStack = Vec<(CandidateBox, TreeNode)>;

/// The objects are the targets from `first` on; or with none, they are the ground's detail.
#[inline(always)]
pub(super) fn cast<S: Simd>(
    beam: &mut BundleTraversal<S>,
    frusta: &Frusta<S>,
    world: &World,
    objects: &ObjectSet,
    first: Option<u32>,
    sight: &RayFilter,
) {
    for group in &objects.groups {
        let Some(root) = group.tree.root() else { continue };
        let (apex, mut stack) = (beam.apex.coords.cast(), TraversalStack::with_capacity(96));
        push_children(beam, frusta, &group.tree, root, apex, &mut stack);
        while let Some((candidate, node)) = stack.pop() {
            let packets = frusta.packets_meeting(beam, &candidate);
            if packets.is_empty() {
                continue;
            }
            if node.height > 0 {
                push_children(beam, frusta, &group.tree, node, apex, &mut stack);
                continue;
            }
            let index = group.order[node.index as usize];
            let Some(object) = objects.in_slot(index as usize) else { continue };
            let (target, faces) = match (first, &sight.detail) {
                (None, _) => (Target::GROUND_DETAIL, (object.id << PATCH_FACE_BITS, &*object.mesh)),
                _ if Some(object.id) == sight.through => continue,
                (Some(first), None) => (Target(first + index), (0, &*object.mesh)),
                (Some(first), Some(detail)) => {
                    let distance = (object.pose.translation.vector - detail.eye.coords).norm();
                    let pixels = object.height() * detail.focal_length / distance;
                    (Target(first + index), object.mesh.at_height_in_pixels(pixels as f32))
                }
            };
            meet_object(beam, packets, object, faces, world.flattened_by(object), target, &mut stack);
        }
    }
}

#[inline(always)]
fn meet_object<S: Simd>(
    beam: &mut BundleTraversal<S>,
    packets: SetBitIndices,
    object: &Object,
    (first_face, mesh): (u32, &Mesh),
    lowered: f64,
    target: Target,
    stack: &mut TraversalStack,
) {
    let Some(root) = mesh.tree.root() else { return };
    let turn = object.pose.rotation.to_rotation_matrix().into_inner();
    let place = object.pose.translation.vector - Vector3::z() * lowered;
    let apex = (turn.tr_mul(&(beam.apex.coords - place)) / object.scale).cast();
    if let Some(cylinder) = &mesh.cylinder {
        let mesh_from_beam = (beam.beam_from_world * (turn / object.scale).cast::<f32>()).transpose();
        return beam.meet_cylinder(packets, cylinder, &mesh_from_beam, apex, target);
    }
    let beam_from_mesh = beam.beam_from_world * (turn * object.scale).cast::<f32>();
    let frusta = beam.frusta(&beam_from_mesh);

    let floor = stack.len();
    push_children(beam, &frusta, &mesh.tree, root, apex, stack);
    while stack.len() > floor {
        let Some((candidate, node)) = stack.pop() else { break };
        let packets = frusta.packets_meeting(beam, &candidate);
        if packets.is_empty() {
            continue;
        }
        if node.height > 0 {
            push_children(beam, &frusta, &mesh.tree, node, apex, stack);
            continue;
        }
        let [a, b, c] = &mesh.batches[node.index as usize].0;
        let corners = [
            rotate(&beam_from_mesh, relative(load(beam.simd, a, 0), apex)),
            rotate(&beam_from_mesh, relative(load(beam.simd, b, 0), apex)),
            rotate(&beam_from_mesh, relative(load(beam.simd, c, 0), apex)),
        ];
        let faces = u32x16::from_slice(beam.simd, &INDICES) + (first_face + node.index * LANES as u32);
        beam.meet_triangles(packets, &SimdTriangles { corners, target, faces });
    }
}

#[inline(always)]
fn push_children<S: Simd>(
    beam: &BundleTraversal<S>,
    frusta: &Frusta<S>,
    tree: &BoundingVolumeTree,
    parent: TreeNode,
    apex: Vector3<f32>,
    stack: &mut TraversalStack,
) {
    let children = tree.children(parent);
    let half_size = load(beam.simd, &children.half_size, 0);
    let boxes = BoxBatch { centre: relative(load(beam.simd, &children.centre, 0), apex), half_size };
    frusta.push_candidates(beam, &boxes, half_size[0].simd_ge(0.0), stack, |lane| parent.child(lane));
}
