//! A tree of boxes with sixteen children to a node, over the objects of a world or the triangles of a mesh.

use nalgebra::{Point3, Vector3};

use crate::LANES;

/// A box along the axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BoundingBox {
    /// The least x, y and z.
    pub min: Point3<f32>,
    /// The greatest.
    pub max: Point3<f32>,
}

impl BoundingBox {
    const EMPTY: Self = Self {
        min: Point3::new(f32::MAX, f32::MAX, f32::MAX),
        max: Point3::new(f32::MIN, f32::MIN, f32::MIN),
    };

    /// The smallest that holds all the points.
    pub fn around(points: impl IntoIterator<Item = Point3<f32>>) -> Self {
        points
            .into_iter()
            .fold(Self::EMPTY, |all, point| Self { min: all.min.inf(&point), max: all.max.sup(&point) })
    }

    /// The cube that reaches so far from a point along each axis.
    pub fn about(centre: Point3<f32>, reach: f32) -> Self {
        Self { min: centre - Vector3::repeat(reach), max: centre + Vector3::repeat(reach) }
    }

    /// The middle.
    pub fn centre(&self) -> Point3<f32> {
        nalgebra::center(&self.min, &self.max)
    }

    /// Length, width and height.
    pub fn size(&self) -> Vector3<f32> {
        self.max - self.min
    }

    pub(crate) fn of_all(boxes: &[Self]) -> Self {
        Self::around(boxes.iter().flat_map(|bounds| [bounds.min, bounds.max]))
    }

    pub(crate) fn meets(&self, other: &Self) -> bool {
        (0..3).all(|axis| self.min[axis] <= other.max[axis] && other.min[axis] <= self.max[axis])
    }
}

/// The tree needs no pointers: the children of node `n` are nodes `16 n` to `16 n + 15` of the level below.
#[derive(Clone, Debug, Default)]
pub(crate) struct BoundingVolumeTree {
    /// From the nodes whose children are leaves, up to a single root.
    levels: Vec<Vec<ChildBoxes>>,
}

/// Axis by axis. A child that is not there has a negative size.
#[derive(Clone, Debug)]
#[repr(align(64))]
pub(crate) struct ChildBoxes {
    pub centre: [[f32; LANES]; 3],
    pub half_size: [[f32; LANES]; 3],
}

/// A leaf at height 0, and a node above that.
#[derive(Clone, Copy, Default)]
pub(crate) struct TreeNode {
    pub height: u32,
    pub index: u32,
}

impl TreeNode {
    #[inline(always)]
    pub fn child(self, lane: usize) -> Self {
        Self { height: self.height - 1, index: self.index * LANES as u32 + lane as u32 }
    }
}

impl BoundingVolumeTree {
    /// The tree over some boxes, `per_leaf` (a power of two) to a leaf, and the order that the leaves hold them in.
    pub fn new(boxes: &[BoundingBox], per_leaf: usize) -> (Self, Vec<u32>) {
        let mut items: Vec<_> = boxes.iter().map(BoundingBox::centre).zip(0..).collect();
        cluster(&mut items, per_leaf);
        let order: Vec<u32> = items.into_iter().map(|(_, index)| index).collect();
        let sorted: Vec<_> = order.iter().map(|&index| boxes[index as usize]).collect();
        let mut below: Vec<_> = sorted.chunks(per_leaf).map(BoundingBox::of_all).collect();
        let mut levels = Vec::new();
        while below.len() > 1 || below.len() == 1 && levels.is_empty() {
            levels.push(below.chunks(LANES).map(ChildBoxes::new).collect());
            below = below.chunks(LANES).map(BoundingBox::of_all).collect();
        }
        (Self { levels }, order)
    }

    #[inline(always)]
    pub fn root(&self) -> Option<TreeNode> {
        (!self.levels.is_empty()).then_some(TreeNode { height: self.levels.len() as u32, index: 0 })
    }

    #[inline(always)]
    pub fn children(&self, parent: TreeNode) -> &ChildBoxes {
        &self.levels[parent.height as usize - 1][parent.index as usize]
    }

    /// Visits each leaf that reaches into a box.
    pub fn visit_leaves(&self, within: &BoundingBox, visit: &mut impl FnMut(usize)) {
        if let Some(root) = self.root() {
            self.descend(root, within, visit);
        }
    }

    fn descend(&self, node: TreeNode, within: &BoundingBox, visit: &mut impl FnMut(usize)) {
        if node.height == 0 {
            return visit(node.index as usize);
        }
        let ChildBoxes { centre, half_size } = self.children(node);
        let (middle, half) = (within.centre(), within.size() / 2.0);
        // In this form the compiler tests several at once.
        let mut overlap = [1_u8; LANES];
        for axis in 0..3 {
            for (lane, overlaps) in overlap.iter_mut().enumerate() {
                *overlaps &=
                    u8::from((centre[axis][lane] - middle[axis]).abs() <= half_size[axis][lane] + half[axis]);
            }
        }
        let mut left = u128::from_le_bytes(overlap);
        while left != 0 {
            let lane = left.trailing_zeros() as usize / 8;
            left &= left - 1;
            self.descend(node.child(lane), within, visit);
        }
    }
}

impl ChildBoxes {
    fn new(boxes: &[BoundingBox]) -> Self {
        let mut children = Self { centre: [[0.0; LANES]; 3], half_size: [[f32::MIN; LANES]; 3] };
        for (lane, bounds) in boxes.iter().enumerate() {
            // Far from the origin, a few units in the last place are centimetres.
            let margin = bounds.min.coords.amax().max(bounds.max.coords.amax()) * 4.0 * f32::EPSILON;
            for axis in 0..3 {
                children.centre[axis][lane] = bounds.centre()[axis];
                children.half_size[axis][lane] = bounds.size()[axis] / 2.0 + margin;
            }
        }
        children
    }
}

/// Orders points so that each aligned run of a power of two, down to `least`, is compact: a k-d tree laid flat.
fn cluster(items: &mut [(Point3<f32>, u32)], least: usize) {
    if items.len() <= least {
        return;
    }
    let axis = BoundingBox::around(items.iter().map(|item| item.0)).size().imax();
    let half = items.len().next_power_of_two() / 2;
    items.select_nth_unstable_by(half, |a, b| a.0[axis].total_cmp(&b.0[axis]).then(a.1.cmp(&b.1)));
    let (first, second) = items.split_at_mut(half);
    cluster(first, least);
    cluster(second, least);
}
