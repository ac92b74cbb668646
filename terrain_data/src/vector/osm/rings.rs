//! Joining the ways of a multipolygon into outlines and holes.

use std::collections::HashMap;

use geo::{Area, Intersects, Polygon};

use super::element::OsmLocation;
use super::line;
use crate::vector::Shape;

/// From each way and whether it is part of a hole. `None` if they do not close.
pub(super) fn polygons<'a>(ways: impl Iterator<Item = (bool, &'a [OsmLocation])>) -> Option<Vec<Shape>> {
    let (inner, outer): (Vec<_>, Vec<_>) = ways.partition(|(is_inner, _)| *is_inner);
    let [outlines, holes] =
        [outer, inner].map(|ways| join(&ways.iter().map(|(_, way)| *way).collect::<Vec<_>>()));
    let flat =
        |ring: &Vec<OsmLocation>| Polygon::new(ring.iter().map(|at| at.map(f64::from)).collect(), Vec::new());
    let mut polygons: Vec<_> = outlines?.iter().map(|outline| (flat(outline), vec![line(outline)])).collect();
    // An island in a lake has holes of its own, so each goes to the smallest outline round it.
    polygons.sort_by_cached_key(|(outline, _)| outline.unsigned_area().to_bits());
    for hole in holes? {
        let corners = [0, 1, 2].map(|third| geo::Point::from(hole[third * hole.len() / 3].map(f64::from)));
        let around =
            polygons.iter_mut().find(|(outline, _)| corners.iter().all(|corner| outline.intersects(corner)));
        // A hole that is in no outline has been given the wrong role.
        match around {
            Some((_, rings)) => rings.push(line(&hole)),
            None => polygons.push((flat(&hole), vec![line(&hole)])),
        }
    }
    Some(polygons.into_iter().map(|(_, rings)| Shape::Polygon(rings)).collect())
}

fn join(ways: &[&[OsmLocation]]) -> Option<Vec<Vec<OsmLocation>>> {
    let mut ending_at = HashMap::<OsmLocation, Vec<usize>>::new();
    for (index, way) in ways.iter().enumerate() {
        [way.first()?, way.last()?]
            .into_iter()
            .for_each(|end| ending_at.entry(*end).or_default().push(index));
    }
    let (mut is_used, mut rings) = (vec![false; ways.len()], Vec::new());
    for first in 0..ways.len() {
        if std::mem::replace(&mut is_used[first], true) {
            continue;
        }
        let mut ring = ways[first].to_vec();
        while let Some(&end) = ring.last().filter(|end| **end != ring[0]) {
            let candidates = ending_at.get_mut(&end)?;
            let next = std::iter::from_fn(|| candidates.pop()).find(|&index| !is_used[index])?;
            is_used[next] = true;
            match ways[next][0] == end {
                true => ring.extend(&ways[next][1..]),
                false => ring.extend(ways[next].iter().rev().skip(1)),
            }
        }
        rings.push(Some(ring).filter(|ring| ring.len() > 3)?);
    }
    Some(rings)
}
