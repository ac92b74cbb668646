//! Objects, with the trees by which to find them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use nalgebra::Point3;

use super::tree::BoundingVolumeTree;
use super::{BoundingBox, Object};
use crate::MapRectangle;

/// Each group is over so many times as large as the next, so that there are few of them.
const GROUP_RATIO: usize = 8;

/// Objects that can be found by their place. Adding and removing cost no more than the objects that they concern.
#[derive(Clone, Debug, Default)]
pub struct ObjectSet {
    /// With ids rising. What is removed keeps its slot until its group is made anew.
    slots: Vec<Object>,
    is_removed: Vec<bool>,
    /// In the same order.
    pub(crate) groups: Vec<ObjectGroup>,
    added: u32,
    /// The ids of those that were added with each name.
    named: BTreeMap<Arc<str>, BTreeSet<u32>>,
    /// The ids of those that were added with their origins outside their boxes.
    displaced: BTreeSet<u32>,
}

/// Objects that follow each other in a set.
#[derive(Clone, Debug)]
pub(crate) struct ObjectGroup {
    /// The slot of the first.
    first: usize,
    pub tree: BoundingVolumeTree,
    /// The slot of the object in each leaf.
    pub order: Vec<u32>,
}

impl ObjectSet {
    /// Ids below this are left for what moves; [`Self::add`] gives those from here on.
    pub const FIRST_SCENERY_ID: u32 = 100_000;

    /// Objects that have their ids, rising, and that will not be removed.
    pub fn new(slots: Vec<Object>) -> Self {
        let mut objects = Self { is_removed: vec![false; slots.len()], slots, ..Self::default() };
        objects.index_from(0);
        objects
    }

    /// Adds objects, and gives each an id that has not been used.
    pub fn add(&mut self, objects: impl IntoIterator<Item = Object>) {
        let (objects, mut first) = (objects.into_iter(), self.slots.len());
        // Doubling would waste much, and growing by each addition would copy all each time.
        if self.slots.spare_capacity_mut().len() < objects.size_hint().0.max(1) {
            self.slots.reserve_exact(objects.size_hint().0.max(first / 32));
        }
        for object in objects.filter(|object| !object.mesh.is_empty()) {
            let id = Self::FIRST_SCENERY_ID + self.added;
            if let Some(name) = &object.name {
                self.named.entry(name.clone()).or_default().insert(id);
            }
            if !object.mesh.bounds().meets(&BoundingBox::about(Point3::origin(), 0.0))
                && !holds_origin(&object)
            {
                self.displaced.insert(id);
            }
            self.slots.push(Object { id, ..object });
            self.added += 1;
        }
        let count = self.slots.len();
        self.is_removed.resize(count, false);
        while let Some(last) = self.groups.pop_if(|last| first - last.first <= GROUP_RATIO * (count - first))
        {
            first = last.first;
        }
        self.index_from(first);
    }

    /// The names that objects have.
    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.named.keys().map(|name| &**name)
    }

    /// The objects of one name.
    pub fn named(&self, name: &str) -> Vec<&Object> {
        self.named.get(name).into_iter().flatten().filter_map(|id| self.get(*id)).collect()
    }

    /// The objects whose origins are over an area.
    pub fn standing_in(&self, area: MapRectangle) -> Vec<&Object> {
        /// In metres. It is beyond any height, and any error of rounding.
        const HIGHEST: f64 = 1e7;
        const MARGIN: f64 = 0.1;
        let MapRectangle { min, max } = area.grown(MARGIN);
        let column = BoundingBox {
            min: min.coords.push(-HIGHEST).cast().into(),
            max: max.coords.push(HIGHEST).cast().into(),
        };
        let mut found = self.meeting(&column);
        found.retain(|object| !self.displaced.contains(&object.id));
        found.extend(self.displaced.iter().filter_map(|id| self.get(*id)));
        found.retain(|object| area.contains(object.pose.translation.vector.xy().into()));
        found
    }

    /// Removes the object with an id. The trees stay as they are.
    pub fn remove(&mut self, id: u32) {
        let Ok(slot) = self.slots.binary_search_by_key(&id, |object| object.id) else { return };
        self.is_removed[slot] = true;
        self.displaced.remove(&id);
        if let Some(name) = &self.slots[slot].name
            && self.named.get_mut(name).is_some_and(|ids| ids.remove(&id) && ids.is_empty())
        {
            self.named.remove(name);
        }
    }

    /// Gives all objects one tree, through which rays go fastest.
    pub fn compact(&mut self) {
        if self.groups.len() > 1 || self.is_removed.contains(&true) {
            self.groups.clear();
            self.index_from(0);
        }
    }

    /// Frees the slots of what has been removed from `first` on, and makes a group of the rest.
    fn index_from(&mut self, first: usize) {
        let mut flags = self.is_removed.drain(first..);
        self.slots.extract_if(first.., |_| flags.next() == Some(true)).for_each(drop);
        drop(flags);
        self.is_removed.resize(self.slots.len(), false);
        let boxes: Vec<_> = self.slots[first..].iter().map(Object::bounds).collect();
        if !boxes.is_empty() {
            let (tree, mut order) = BoundingVolumeTree::new(&boxes, 1);
            order.iter_mut().for_each(|index| *index += first as u32);
            self.groups.push(ObjectGroup { first, tree, order });
        }
    }

    /// In the order that they were added.
    pub fn all(&self) -> Vec<&Object> {
        (0..self.slots.len()).filter_map(|slot| self.in_slot(slot)).collect()
    }

    /// With those that have been removed.
    #[inline]
    pub(crate) fn slots(&self) -> &[Object] {
        &self.slots
    }

    #[inline(always)]
    pub(crate) fn in_slot(&self, slot: usize) -> Option<&Object> {
        (!self.is_removed[slot]).then(|| &self.slots[slot])
    }

    /// The object with an id; of several, the first.
    pub fn get(&self, id: u32) -> Option<&Object> {
        let slot = self.slots.partition_point(|object| object.id < id);
        self.slots.get(slot).filter(|object| object.id == id && !self.is_removed[slot])
    }

    /// Those that may be within `reach` of a point. Distant objects cost nothing.
    pub fn near(&self, centre: Point3<f64>, reach: f64) -> Vec<&Object> {
        self.meeting(&BoundingBox::about(centre.cast(), reach as f32))
    }

    fn meeting(&self, within: &BoundingBox) -> Vec<&Object> {
        let mut found = Vec::new();
        for group in &self.groups {
            group
                .tree
                .visit_leaves(within, &mut |leaf| found.extend(self.in_slot(group.order[leaf] as usize)));
        }
        found
    }
}

/// Whether its box does, as seen from above.
fn holds_origin(object: &Object) -> bool {
    let (BoundingBox { min, max }, origin) = (object.bounds(), object.pose.translation.vector.cast::<f32>());
    (min.x..=max.x).contains(&origin.x) && (min.y..=max.y).contains(&origin.y)
}

#[cfg(test)]
mod tests {
    use nalgebra::{Isometry3, Point2, Vector2, Vector3};
    use rand::RngExt;

    use super::*;
    use crate::objects::models::BuiltInModel;
    use crate::objects::{Mesh, ObjectClass, Triangle};
    use crate::rays::RayBundle;
    use crate::{GeoPoint, Ground, HeightGrid, LocalFrame, World};

    #[test]
    fn after_any_additions_and_removals_it_finds_what_one_new_tree_finds() {
        let (mut random, mesh) =
            (crate::random::stream(1, "set"), BuiltInModel::named("barrel").unwrap().mesh(0));
        let ground =
            HeightGrid::from_fn(MapRectangle::centred(Point2::origin(), Vector2::repeat(99.0)), 9.0, |_| 0.0);
        let bare = World::new(LocalFrame::about(GeoPoint::default()), Ground::new(ground));
        let rays =
            RayBundle::from_directions(|ray| Vector3::new(1.0, ray as f32 / 200.0 - 0.6, 0.0).normalize());
        let moved = |triangle: Triangle| Triangle {
            corners: triangle.corners.map(|it| it + Vector3::y() * 7.0),
            ..triangle
        };
        let aside = Arc::new(Mesh::new(mesh.triangles().map(moved)));
        let mut set = ObjectSet::default();
        for step in 0..200 {
            if step % 3 == 2 {
                let share = if step == 101 { 0.0 } else { 0.9 };
                let ids: Vec<_> =
                    set.all().iter().map(|it| it.id).filter(|_| !random.random_bool(share)).collect();
                ids.into_iter().for_each(|id| set.remove(id));
            } else {
                let count = if step % 50 == 0 { 900 } else { step % 7 };
                let mut place = || {
                    Isometry3::translation(
                        random.random_range(0.0..40.0),
                        random.random_range(-20.0..20.0),
                        0.0,
                    )
                };
                let object = |index: usize| Object {
                    name: Some(["a", "b", "c"][index % 3].into()),
                    ..Object::new(ObjectClass::Object, [&mesh, &aside][index % 2].clone(), place())
                };
                set.add((0..count).map(object));
            }
            let area = MapRectangle::centred(Point2::new(20.0, 0.0), Vector2::repeat(9.0));
            let ids = |objects: Vec<&Object>| objects.iter().map(|it| it.id).collect::<BTreeSet<_>>();
            let those = |test: &dyn Fn(&&Object) -> bool| ids(set.all().into_iter().filter(test).collect());
            assert_eq!(
                ids(set.standing_in(area)),
                those(&|it| area.contains(it.pose.translation.vector.xy().into()))
            );
            assert_eq!(ids(set.named("b")), those(&|it| it.name.as_deref() == Some("b")));
            assert_eq!(set.names().any(|name| name == "b"), !set.named("b").is_empty());
            let found = |set: ObjectSet| {
                let mut ids: Vec<_> =
                    set.near(Point3::new(20.0, 0.0, 0.0), 9.0).iter().map(|it| it.id).collect();
                ids.sort_unstable();
                let world = World { scenery: Arc::new(set), ..bare.clone() };
                (ids, world.cast(&Isometry3::translation(-1.0, 0.0, 0.5), &rays, &(0.0..99.0).into()).range)
            };
            assert_eq!(
                found(set.clone()),
                found(ObjectSet::new(set.all().into_iter().cloned().collect())),
                "step {step}"
            );
            assert!(set.groups.len() <= 5);
        }
    }
}
