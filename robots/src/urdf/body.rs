//! The body as a few boxes, from the collision shapes. A shape that fills its box badly is cut into parts.

use nalgebra::{Point3, Vector3};

use super::ImportNotes;
use super::shapes::Shape;
use super::tree::LinkTree;
use super::wheels::RunningGear;
use crate::figures::{Bounds, bounds_of, rounded};

const MOST_BOXES: usize = 24;
/// How often a shape is cut in two, and the share of its volume that a cut must save.
const MOST_CUTS: usize = 4;
const LEAST_SAVING: f64 = 0.012;

type Polygon = Vec<Point3<f64>>;

/// In the vehicle's frame, with rigid tyres.
pub(super) fn boxes(
    tree: &LinkTree,
    shapes: &[Shape],
    gear: &RunningGear,
    notes: &mut ImportNotes,
) -> Vec<Bounds> {
    let radius = gear.wheel_radius;
    let is_body = |(index, shape): &(usize, &Shape)| {
        // Files give links that are only frames a shape of a millimetre.
        let is_token = (shape.bounds[1] - shape.bounds[0]).max() < 0.15 * radius;
        !is_token
            && !gear.wheel_shapes.contains(index)
            && !gear.wheel_links().any(|(link, _)| tree.is_within(shape.link, link))
    };
    let of_kind = |is_collision: bool| -> Vec<&Shape> {
        shapes
            .iter()
            .enumerate()
            .filter(is_body)
            .map(|(_, shape)| shape)
            .filter(|it| it.is_collision == is_collision)
            .collect()
    };
    let mut chosen = of_kind(true);
    if !has_chassis(&chosen, gear) && has_chassis(&of_kind(false), gear) {
        notes.assumed.push("Its chassis has no collision shape, so its visual shapes are its body.".into());
        chosen.extend(of_kind(false));
    }
    let mut boxes = Vec::new();
    for shape in &chosen {
        let polygons = shape
            .triangles
            .iter()
            .map(|it| it.corners.map(|corner| corner.cast() + gear.base_link_offset).to_vec());
        decompose(polygons.collect(), MOST_CUTS, &mut boxes);
    }
    if !has_chassis(&chosen, gear) {
        let [min, max] = between_wheels(gear);
        let [length, width, bottom] = [max.x - min.x, max.y - min.y, min.z].map(rounded);
        notes.assumed.push(format!(
            "Its chassis has no shape, so it is a box of {length} x {width} m, {bottom} m above the ground. Give `body` to set that."
        ));
        boxes.push([min, max]);
    }
    let lowest = 0.15 * radius;
    if let Some(shape) = chosen.iter().find(|shape| shape.bounds[0].z + gear.base_link_offset.z < lowest) {
        let name = tree.links[shape.link].name();
        notes.assumed.push(format!(
            "A shape of the link `{name}` reaches the ground, so the body is cut off {} m above that.",
            rounded(lowest)
        ));
    }
    boxes.retain(|[_, max]| max.z > lowest);
    boxes.iter_mut().for_each(|[min, _]| min.z = min.z.max(lowest));
    simplified(boxes)
}

/// Whether some shapes span the room between the wheels.
fn has_chassis(shapes: &[&Shape], gear: &RunningGear) -> bool {
    let [min, max] = between_wheels(gear);
    let is_large = |[low, high]: Bounds| {
        high.x - low.x > 0.5 * (max.x - min.x) && high.y - low.y > 0.3 * (max.y - min.y)
    };
    bounds_of(shapes.iter().flat_map(|shape| shape.bounds)).is_some_and(is_large)
}

fn between_wheels(gear: &RunningGear) -> Bounds {
    let (radius, track) = (gear.wheel_radius, gear.axles.iter().map(|axle| axle.track).fold(0.0, f64::max));
    let half_width = (track - gear.wheel_width).max(track / 2.0) / 2.0;
    let [back, front] = [gear.axles[gear.axles.len() - 1].x, gear.axles[0].x];
    [
        Point3::new(back - 0.6 * radius, -half_width, 0.8 * radius),
        Point3::new(front + 0.6 * radius, half_width, 2.2 * radius),
    ]
}

fn volume([min, max]: &Bounds) -> f64 {
    (max - min).add_scalar(1e-3).product()
}

/// Adds the box round some convex polygons, or those round their two halves if that saves enough.
fn decompose(polygons: Vec<Polygon>, cuts: usize, boxes: &mut Vec<Bounds>) {
    const PLACES: [f64; 7] = [0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9];
    let Some(whole @ [min, max]) = bounds_of(polygons.iter().flatten().copied()) else { return };
    let planes =
        (0..3).flat_map(|axis| PLACES.map(|share| (axis, min[axis] + share * (max[axis] - min[axis]))));
    let volume_after = |plane| {
        let halves = [1.0, -1.0]
            .map(|side| bounds_of(polygons.iter().flat_map(|polygon| clipped(polygon, plane, side))));
        (halves.iter().flatten().map(volume).sum::<f64>(), plane)
    };
    let best = planes
        .take(if cuts > 0 { usize::MAX } else { 0 })
        .map(volume_after)
        .min_by(|a, b| a.0.total_cmp(&b.0));
    match best.filter(|(after, _)| *after < (1.0 - LEAST_SAVING) * volume(&whole)) {
        Some((_, plane)) => {
            for side in [1.0, -1.0] {
                let half = polygons.iter().map(|polygon| clipped(polygon, plane, side).collect::<Polygon>());
                decompose(half.filter(|polygon| !polygon.is_empty()).collect(), cuts - 1, boxes);
            }
        }
        None => boxes.push(whole),
    }
}

/// The corners of the part of a polygon that is on one side of a plane across an axis.
fn clipped(
    polygon: &[Point3<f64>],
    (axis, place): (usize, f64),
    side: f64,
) -> impl Iterator<Item = Point3<f64>> {
    (0..polygon.len()).flat_map(move |index| {
        let (from, to) = (polygon[index], polygon[(index + 1) % polygon.len()]);
        let [start, end] = [from, to].map(|corner| side * (corner[axis] - place));
        [(start >= 0.0).then_some(from), (start * end < 0.0).then(|| from.lerp(&to, start / (start - end)))]
            .into_iter()
            .flatten()
    })
}

/// Without those that are inside others, and with the closest joined until there are few enough.
fn simplified(mut boxes: Vec<Bounds>) -> Vec<Bounds> {
    const MOST_TO_COMPARE: usize = 200;
    /// Of the whole volume. Two boxes are joined anyway if that adds no more.
    const NEGLIGIBLE_SHARE: f64 = 0.002;
    let margin = Vector3::repeat(1e-3);
    let joined = |a: &Bounds, b: &Bounds| [a[0].inf(&b[0]), a[1].sup(&b[1])];
    boxes.sort_by(|a, b| volume(b).total_cmp(&volume(a)));
    let mut kept: Vec<Bounds> = Vec::new();
    for part in boxes {
        let growth = |other: &Bounds| volume(&joined(other, &part)) - volume(other);
        if kept.len() == MOST_TO_COMPARE {
            kept.iter_mut()
                .min_by(|a, b| growth(a).total_cmp(&growth(b)))
                .into_iter()
                .for_each(|it| *it = joined(it, &part));
        } else if !kept.iter().any(|[min, max]| min - margin <= part[0] && part[1] <= max + margin) {
            kept.push(part);
        }
    }
    let negligible = NEGLIGIBLE_SHARE * kept.iter().map(volume).sum::<f64>();
    loop {
        let pairs = (0..kept.len()).flat_map(|second| (0..second).map(move |first| (first, second)));
        let added = |(first, second): (usize, usize)| {
            volume(&joined(&kept[first], &kept[second])) - volume(&kept[first]) - volume(&kept[second])
        };
        let Some((first, second)) = pairs.min_by(|a, b| added(*a).total_cmp(&added(*b))) else { break };
        if kept.len() <= MOST_BOXES && added((first, second)) > negligible {
            break;
        }
        kept[first] = joined(&kept[first], &kept[second]);
        kept.remove(second);
    }
    kept
}
