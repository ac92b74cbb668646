//! Objects, with the trees by which to find them.

use nalgebra::Point3;

use super::tree::BoundingVolumeTree;
use super::{BoundingBox, Object};

/// Each group is over so many times as large as the next, so that there are few of them.
const GROUP_RATIO: usize = 8;
const REMOVED: u32 = u32::MAX;

/// Objects that can be found by their place. What is added gets a tree of its own, and so costs no more than itself.
#[derive(Clone, Debug, Default)]
pub struct ObjectSet {
    /// With ids rising.
    all: Vec<Object>,
    /// In the same order.
    pub(crate) groups: Vec<ObjectGroup>,
    added: u32,
}

/// Objects that follow each other in a set.
#[derive(Clone, Debug)]
pub(crate) struct ObjectGroup {
    /// The index of the first.
    first: usize,
    pub tree: BoundingVolumeTree,
    /// The index of the object in each leaf, or [`REMOVED`].
    order: Vec<u32>,
}

impl ObjectGroup {
    /// The index of the object in a leaf, if it is still there.
    #[inline(always)]
    pub fn object_in(&self, leaf: usize) -> Option<u32> {
        Some(self.order[leaf]).filter(|index| *index != REMOVED)
    }
}

impl ObjectSet {
    /// Ids below this are left for what moves; [`Self::add`] gives those from here on.
    pub const FIRST_SCENERY_ID: u32 = 100_000;

    /// Objects that have their ids, rising.
    pub fn new(all: Vec<Object>) -> Self {
        let mut objects = Self { all, ..Self::default() };
        objects.index_from(0);
        objects
    }

    /// Adds objects, and gives each an id that has not been used.
    pub fn add(&mut self, objects: impl IntoIterator<Item = Object>) {
        let (objects, mut first) = (objects.into_iter(), self.all.len());
        // Doubling would waste much, and growing by each addition would copy all each time.
        if self.all.spare_capacity_mut().len() < objects.size_hint().0.max(1) {
            self.all.reserve_exact(objects.size_hint().0.max(first / 32));
        }
        for object in objects.filter(|object| !object.mesh.is_empty()) {
            self.all.push(Object { id: Self::FIRST_SCENERY_ID + self.added, ..object });
            self.added += 1;
        }
        let count = self.all.len();
        while let Some(last) = self.groups.pop_if(|last| first - last.first <= GROUP_RATIO * (count - first))
        {
            first = last.first;
        }
        self.index_from(first);
    }

    /// Removes all but those to keep. The trees stay as they are.
    pub fn retain(&mut self, mut keep: impl FnMut(&Object) -> bool) {
        // How many are kept before each object, and before the end.
        let mut kept_before = vec![0_u32];
        self.all.retain(|object| {
            let is_kept = keep(object);
            kept_before.push(kept_before[kept_before.len() - 1] + u32::from(is_kept));
            is_kept
        });
        for group in &mut self.groups {
            group.first = kept_before[group.first] as usize;
            for index in group.order.iter_mut().filter(|index| **index != REMOVED) {
                let (before, after) = (kept_before[*index as usize], kept_before[*index as usize + 1]);
                *index = if after > before { before } else { REMOVED };
            }
        }
    }

    /// Gives all objects one tree, through which rays go fastest.
    pub fn compact(&mut self) {
        if !matches!(&self.groups[..], [only] if only.order.len() == self.all.len()) {
            self.groups.clear();
            self.index_from(0);
        }
    }

    fn index_from(&mut self, first: usize) {
        let boxes: Vec<_> = self.all[first..].iter().map(Object::bounds).collect();
        if !boxes.is_empty() {
            let (tree, mut order) = BoundingVolumeTree::new(&boxes, 1);
            order.iter_mut().for_each(|index| *index += first as u32);
            self.groups.push(ObjectGroup { first, tree, order });
        }
    }

    /// In the order that they were added.
    #[inline]
    pub fn all(&self) -> &[Object] {
        &self.all
    }

    /// The object with an id.
    pub fn get(&self, id: u32) -> Option<&Object> {
        self.all.get(self.all.partition_point(|object| object.id < id)).filter(|object| object.id == id)
    }

    /// Those that may be within `reach` of a point. Distant objects cost nothing.
    pub fn near(&self, centre: Point3<f64>, reach: f64) -> Vec<&Object> {
        let (mut found, within) = (Vec::new(), BoundingBox::about(centre.cast(), reach as f32));
        for group in &self.groups {
            let mut visit = |leaf| found.extend(group.object_in(leaf).map(|index| &self.all[index as usize]));
            group.tree.visit_leaves(&within, &mut visit);
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use nalgebra::{Isometry3, Point2, Vector2, Vector3};
    use rand::RngExt;

    use super::*;
    use crate::objects::ObjectClass;
    use crate::objects::models::BuiltInModel;
    use crate::rays::RayBundle;
    use crate::{GeoPoint, Ground, HeightGrid, LocalFrame, MapRectangle, World};

    #[test]
    fn after_any_additions_and_removals_it_finds_what_one_new_tree_finds() {
        let (mut random, mesh) =
            (crate::random::stream(1, "set"), BuiltInModel::named("barrel").unwrap().mesh(0));
        let ground =
            HeightGrid::from_fn(MapRectangle::centred(Point2::origin(), Vector2::repeat(99.0)), 9.0, |_| 0.0);
        let bare = World::new(LocalFrame::about(GeoPoint::default()), Ground::new(ground));
        let rays =
            RayBundle::from_directions(|ray| Vector3::new(1.0, ray as f32 / 200.0 - 0.6, 0.0).normalize());
        let mut set = ObjectSet::default();
        for step in 0..200 {
            if step % 3 == 2 {
                let share = if step == 101 { 0.0 } else { 0.9 };
                set.retain(|_| random.random_bool(share));
            } else {
                let count = if step % 50 == 0 { 900 } else { step % 7 };
                let mut place = || {
                    Isometry3::translation(
                        random.random_range(0.0..40.0),
                        random.random_range(-20.0..20.0),
                        0.0,
                    )
                };
                set.add((0..count).map(|_| Object::new(ObjectClass::Object, mesh.clone(), place())));
            }
            let found = |set: ObjectSet| {
                let mut ids: Vec<_> =
                    set.near(Point3::new(20.0, 0.0, 0.0), 9.0).iter().map(|it| it.id).collect();
                ids.sort_unstable();
                let world = World { scenery: Arc::new(set), ..bare.clone() };
                (ids, world.cast(&Isometry3::translation(-1.0, 0.0, 0.5), &rays, &(0.0..99.0).into()).range)
            };
            assert_eq!(found(set.clone()), found(ObjectSet::new(set.all().to_vec())), "step {step}");
            assert!(set.groups.len() <= 5);
        }
    }
}
