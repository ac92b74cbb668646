//! Carries a beam down the trees of the ground, of the objects and of their meshes together, the nearest box first.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16};
use nalgebra::Matrix3;

use super::RayFilter;
use super::beam::Beam;
use super::bundle::RayBundleKind;
use super::ground::{GridSquare, GridView};
use super::lanes::{BoxBatch, SetBitIndices, rotate};
use super::objects::{MeshView, ObjectSource};
use super::queue::DepthQueue;
use super::screen::{AT_THE_APEX, FAR, Limits, SIDES, StoredLimits};
use crate::objects::tree::TreeNode;
use crate::{LANES, World};

/// A node of one of the trees, with the index of that tree in the [`Traversal`].
#[derive(Clone, Copy)]
enum Node {
    Ground(u32, GridSquare),
    Objects(u32, TreeNode),
    Mesh(u32, TreeNode),
}

struct Traversal<'a> {
    grids: Vec<GridView<'a>>,
    sources: Vec<ObjectSource<'a>>,
    meshes: Vec<MeshView<'a>>,
    /// The nodes that have been opened, and the limits of their children.
    parents: Vec<Node>,
    children: Vec<StoredLimits>,
    /// The children still to be visited, each as sixteen times its parent plus its lane.
    queue: DepthQueue,
    /// The child that was taken from it last.
    last: usize,
    /// The queue's nearest bucket when the beam was last shortened.
    shortened_at: u32,
}

#[inline(always)]
pub(super) fn cast<S: Simd>(beam: &mut Beam<S>, world: &World, sight: &RayFilter) {
    let mut traversal = Traversal {
        grids: vec![GridView::new(&world.ground, beam.apex)],
        sources: ObjectSource::all(world, sight, beam.is_shadow),
        meshes: Vec::with_capacity(32),
        parents: Vec::with_capacity(64),
        children: Vec::with_capacity(64),
        queue: DepthQueue::with_capacity(64 * LANES),
        last: 0,
        shortened_at: 0,
    };
    let everywhere = SetBitIndices((1 << beam.hits.len()) - 1);
    let mut roots = 0..=traversal.sources.len();
    loop {
        let (node, bundles) = match roots.next() {
            Some(0) => (Node::Ground(0, traversal.grids[0].root()), everywhere),
            Some(next) => (Node::Objects(next as u32 - 1, traversal.sources[next - 1].root), everywhere),
            None => match traversal.next(beam) {
                Some(next) => next,
                None => return,
            },
        };
        traversal.visit(beam, node, bundles, (world, sight));
    }
}

impl<'a> Traversal<'a> {
    /// The nearest node that is still in the way of any bundles.
    #[inline(always)]
    fn next<S: Simd>(&mut self, beam: &mut Beam<S>) -> Option<(Node, SetBitIndices)> {
        // A hit hides little that is at its own depth. But a shadow ray is done at its first hit.
        if beam.tested != 0 && (beam.is_shadow || self.queue.nearest_bucket() > self.shortened_at) {
            beam.shorten();
            self.shortened_at = self.queue.nearest_bucket();
        }
        while let Some(child) = self.queue.pop(beam.whole[FAR]) {
            self.last = child;
            let (parent, lane) = (self.last / LANES, self.last % LANES);
            let bundles = beam.bundles_meeting(&self.children[parent].one(beam.simd, lane));
            if !bundles.is_empty() {
                let node = match self.parents[parent] {
                    Node::Ground(grid, square) => Node::Ground(grid, square.child(lane)),
                    Node::Objects(source, node) => Node::Objects(source, node.child(lane)),
                    Node::Mesh(mesh, node) => Node::Mesh(mesh, node.child(lane)),
                };
                return Some((node, bundles));
            }
        }
        None
    }

    #[inline(always)]
    fn visit<S: Simd>(
        &mut self,
        beam: &mut Beam<S>,
        mut node: Node,
        bundles: SetBitIndices,
        (world, sight): (&World, &RayFilter),
    ) {
        // A leaf of one tree may hold the root of another.
        match node {
            Node::Ground(grid, block) if block.height == 0 => {
                let grid = &self.grids[grid as usize];
                let Some(finer) = grid.finer(block, beam.apex) else {
                    return grid.meet_block(beam, bundles, block);
                };
                node = Node::Ground(self.grids.len() as u32, finer.root());
                self.grids.push(finer);
            }
            // The root of the site comes from no box.
            Node::Ground(grid, square) if !self.children.is_empty() => {
                let (grid, depth) =
                    (&self.grids[grid as usize], self.children[self.last / LANES].0[FAR][self.last % LANES]);
                if beam.is_sparse_in(grid, square, depth) && beam.meet_one_by_one(grid, square, bundles) {
                    return;
                }
            }
            Node::Objects(source, leaf) if leaf.height == 0 => {
                let source = &self.sources[source as usize];
                let Some(mesh) = source.mesh(leaf, world, sight, beam) else {
                    return;
                };
                let Some(root) = mesh.enter(beam, bundles) else {
                    return;
                };
                node = Node::Mesh(self.meshes.len() as u32, root);
                self.meshes.push(mesh);
            }
            _ => {}
        }
        let (boxes, beam_from_tree) = match node {
            Node::Mesh(mesh, leaf) if leaf.height == 0 => {
                return self.meshes[mesh as usize].meet_leaf(beam, bundles, leaf);
            }
            Node::Ground(grid, square) => {
                let (grid, along) = (&self.grids[grid as usize], beam.beam_from_world.row(2).transpose());
                let mut boxes = grid.children(beam.simd, square);
                if beam.is_shadow {
                    boxes.present &= grid.children_steeper_than(beam.simd, square, along);
                }
                (boxes, &beam.beam_from_world)
            }
            Node::Objects(source, node) => {
                (self.sources[source as usize].children(beam.simd, node, beam.apex), &beam.beam_from_world)
            }
            Node::Mesh(mesh, node) => {
                let mesh = &self.meshes[mesh as usize];
                (mesh.children(beam.simd, node), &mesh.beam_from_mesh)
            }
        };
        let limits = limits_of(&boxes, beam_from_tree, beam);
        let mut is_met = mask32x16::splat(beam.simd, false);
        for bundle in bundles {
            is_met |= beam.bundles.one(beam.simd, bundle).touch(&limits);
        }
        let met = SetBitIndices((is_met & boxes.present).to_bitmask());
        if !met.is_empty() {
            let first = self.queue.add_items::<LANES>();
            for lane in met {
                self.queue.push(first + lane, limits.0[FAR][lane]);
            }
            self.parents.push(node);
            self.children.push(limits.stored());
        }
    }
}

/// Those of the boxes along the beam's axes that hold these.
#[inline(always)]
fn limits_of<S: Simd>(boxes: &BoxBatch<S>, beam_from_tree: &Matrix3<f32>, beam: &Beam<S>) -> Limits<S> {
    let (centre, half_size) =
        (rotate(beam_from_tree, boxes.centre), rotate(&beam_from_tree.abs(), boxes.half_size));
    let (nearest, furthest) = (centre[2] - half_size[2], centre[2] + half_size[2]);
    let mut limits = [nearest, nearest, nearest, nearest, nearest, -furthest];
    let one = f32x16::splat(beam.simd, 1.0);
    // In front of a box that the apex is in, a ray of any slope meets it.
    let per_nearest = nearest.simd_lt(AT_THE_APEX).select(one * 1e9, one / nearest.max(AT_THE_APEX));
    let per_furthest = one / furthest.max(AT_THE_APEX);
    for (side, (axis, sign)) in SIDES.into_iter().enumerate() {
        let beyond = centre[axis] * sign - half_size[axis] - beam.offsets[side];
        limits[side] = match beam.shape {
            RayBundleKind::Parallel => beyond,
            _ => (beyond * per_nearest).min(beyond * per_furthest),
        };
    }
    Limits(limits)
}
