//! The closed parts of a mesh. From outside, a ray never meets the back of one first, which halves its triangles.

use std::collections::HashMap;

use nalgebra::{Point3, Vector3};

/// Larger meshes would take long to search, and their parts are seldom simple.
const MOST_TRIANGLES: usize = 2000;

/// For each triangle, 1 if its normal points out of a closed part, -1 if it points in, and 0 if that is not known.
///
/// A part counts only if all its faces look away from its middle, or all towards it. Such a part cannot cross itself.
/// A large mesh gets no signs at all.
pub(super) fn outward_signs(count: usize, corners: impl Fn(usize) -> [Point3<f32>; 3]) -> Vec<f32> {
    if count > MOST_TRIANGLES {
        return Vec::new();
    }
    let (triangles, mut signs): (Vec<_>, _) = ((0..count).map(corners).collect(), vec![0.0; count]);
    // Adding zero makes -0 the same as 0.
    let key = |point: Point3<f32>| [point.x, point.y, point.z].map(|part| (part + 0.0).to_bits());
    let edges =
        |index: usize| [0, 1, 2].map(|first| [first, (first + 1) % 3].map(|at| key(triangles[index][at])));
    // `None` for an edge that several triangles have in the same direction.
    let mut owners = HashMap::new();
    for index in 0..count {
        for edge in edges(index) {
            owners.entry(edge).and_modify(|owner| *owner = None).or_insert(Some(index));
        }
    }
    let mut is_seen = vec![false; count];
    for first in 0..count {
        if std::mem::replace(&mut is_seen[first], true) {
            continue;
        }
        let (mut part, mut next, mut is_closed) = (vec![first], 0, true);
        while let Some(&index) = part.get(next) {
            for [from, to] in edges(index) {
                match owners.get(&[to, from]).copied().flatten().filter(|_| owners[&[from, to]].is_some()) {
                    Some(other) if !std::mem::replace(&mut is_seen[other], true) => part.push(other),
                    Some(_) => {}
                    None => is_closed = false,
                }
            }
            next += 1;
        }
        let corners = part.iter().flat_map(|&index| triangles[index]);
        let middle = corners.map(|corner| corner.coords).sum::<Vector3<f32>>() / (3 * part.len()) as f32;
        let facing = |index: usize| {
            let [a, b, c] = triangles[index];
            (b - a).cross(&(c - a)).dot(&(a.coords - middle))
        };
        let sign = facing(first).signum();
        if is_closed && part.iter().all(|&index| facing(index) * sign > 0.0) {
            part.iter().for_each(|&index| signs[index] = sign);
        }
    }
    signs
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::objects::{MeshBuilder, SurfaceTexture};

    #[test]
    fn only_a_closed_part_with_one_winding_has_an_outside() {
        let mut sketch = MeshBuilder::default();
        sketch.lump([1.0, 2.0, 3.0], [1.0; 3], 0.2, SurfaceTexture::Plain.coloured(0));
        let lump: Vec<_> = sketch.finish().triangles().map(|triangle| triangle.corners).collect();
        let signs = |triangles: &[_]| outward_signs(triangles.len(), |index| triangles[index]);
        let flipped = |[a, b, c]: [Point3<f32>; 3]| [a, c, b];
        assert!(signs(&lump).iter().all(|sign| *sign == 1.0));
        let inside_out: Vec<_> = lump.iter().copied().map(flipped).collect();
        assert!(signs(&inside_out).iter().all(|sign| *sign == -1.0));
        for broken in
            [lump[1..].to_vec(), [&[flipped(lump[0])], &lump[1..]].concat(), [lump, inside_out].concat()]
        {
            assert!(signs(&broken).iter().all(|sign| *sign == 0.0));
        }
    }
}
