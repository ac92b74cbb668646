//! How a robot looks: its visual shapes, sorted by what moves them.

use indexmap::IndexMap;
use nalgebra::{Isometry3, Point3, Vector3};
use scenario::JointRole;
use vehicles::{Appearance, MovingPart, PartMount};
use world::objects::{MeshBuilder, Triangle};

use super::shapes::{GREY, Shape};
use super::tree::LinkTree;
use super::wheels::RunningGear;
use crate::figures::Bounds;

/// A wheel with no visual shape is drawn as its collision shape, and a chassis with none as its boxes.
pub(super) fn appearance(
    tree: &LinkTree,
    shapes: &[Shape],
    gear: &RunningGear,
    boxes: &[Bounds],
    body_from_base: &Isometry3<f64>,
) -> Appearance {
    let mover_of =
        |shape: &Shape| tree.lineage(shape.link).find(|link| gear.role_of(*link) != JointRole::Held);
    let mut groups: IndexMap<Option<usize>, Vec<&Shape>> = [(None, Vec::new())].into();
    shapes.iter().for_each(|shape| groups.entry(mover_of(shape)).or_default().push(shape));
    let hub = |index: usize| {
        let (axle, side) = (gear.axles[index / 2], if index.is_multiple_of(2) { 0.5 } else { -0.5 });
        body_from_base * (Point3::new(axle.x, side * axle.track, gear.wheel_radius) - gear.base_link_offset)
    };
    let drawn = |group: &[&Shape], origin: Point3<f64>| {
        let has_visual = group.iter().any(|shape| !shape.is_collision);
        let part_from_base = (Isometry3::from(-origin.coords) * body_from_base).cast::<f32>();
        let triangles =
            group.iter().filter(|shape| shape.is_collision != has_visual).flat_map(|shape| &shape.triangles);
        MeshBuilder(
            triangles
                .map(|it| Triangle {
                    corners: it.corners.map(|corner| part_from_base * corner),
                    ..it.clone()
                })
                .collect(),
        )
    };
    let parts = groups.iter().filter_map(|(link, group)| {
        let link = (*link)?;
        let pivot = body_from_base * tree.links[link].origin();
        let (mount, origin) = match gear.role_of(link) {
            JointRole::Wheel(index, _) => (PartMount::Wheel(index), hub(index)),
            JointRole::Steering(index, _) => (PartMount::Knuckle(index), hub(index)),
            JointRole::Rocker(index, _) => (PartMount::Rocker(index, pivot), pivot),
            JointRole::Held => return None,
        };
        Some(MovingPart { mesh: drawn(group, origin).finish(), mount }).filter(|part| !part.mesh.is_empty())
    });

    let (chassis, lowered) = (&groups[&None], body_from_base.translation.vector - gear.base_link_offset);
    let mut body = drawn(chassis, Point3::origin());
    let size = |bounds: &Bounds| -> Vector3<f64> { bounds[1] - bounds[0] };
    let (seen, solid) = (
        chassis.iter().map(|shape| size(&shape.bounds).max()).fold(0.0, f64::max),
        boxes.iter().map(|it| size(it).max()).fold(0.0, f64::max),
    );
    for [min, max] in boxes.iter().filter(|_| seen < 0.2 * solid) {
        body.cuboid((min + lowered).cast::<f32>().into(), (max + lowered).cast::<f32>().into(), GREY);
    }
    Appearance::of_parts(body.finish(), parts.collect())
}
