//! Telling a polygon's outlines from its holes. Files list them in any order, and a hatch in a drawing has several outlines.

use geo::coordinate_position::{CoordPos, coord_pos_relative_to_ring};
use geo::{Area as _, BoundingRect, LineString, Polygon};
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};

use super::{Shape, Vertex};

/// A ring that lies in an odd number of others is a hole. The rings keep their order.
pub(super) fn polygons(rings: Vec<Vec<Vertex>>) -> Vec<Shape> {
    let flat: Vec<Polygon> = rings
        .iter()
        .map(|ring| Polygon::new(ring.iter().map(|at| (at.x, at.y)).collect(), Vec::new()))
        .collect();
    let sizes: Vec<f64> = flat.iter().map(Polygon::unsigned_area).collect();
    let bounds = |(index, ring): (usize, &Polygon)| {
        let bounds = ring.bounding_rect().filter(|_| sizes[index].is_finite())?;
        Some(GeomWithData::new(
            Rectangle::<[f64; 2]>::from_corners(bounds.min().into(), bounds.max().into()),
            index,
        ))
    };
    let boxes: Vec<_> = flat.iter().enumerate().filter_map(bounds).collect();
    let (mut largest_first, tree) = (boxes.clone(), RTree::bulk_load(boxes));
    largest_first.sort_by(|a, b| sizes[b.data].total_cmp(&sizes[a.data]));

    let mut outline_of = vec![None; rings.len()];
    for own in largest_first {
        let (index, envelope) = (own.data, AABB::from_corners(own.geom().lower(), own.geom().upper()));
        let near = tree.locate_in_envelope_intersecting(envelope).map(|other| other.data);
        let mut larger: Vec<usize> = near.filter(|&other| sizes[other] > sizes[index]).collect();
        larger.sort_by(|a, b| sizes[*a].total_cmp(&sizes[*b]).then(a.cmp(b)));
        let around =
            larger.into_iter().find(|&other| is_inside(flat[index].exterior(), flat[other].exterior()));
        outline_of[index] = around.filter(|&around| outline_of[around].is_none());
    }
    let mut polygons = vec![Vec::new(); rings.len()];
    for (index, ring) in rings.into_iter().enumerate() {
        match outline_of[index] {
            Some(outline) => polygons[outline].push(ring),
            None => polygons[index].insert(0, ring),
        }
    }
    polygons.into_iter().filter(|rings| !rings.is_empty()).map(Shape::Polygon).collect()
}

/// By most of a few corners, as a hole may touch its outline.
fn is_inside(ring: &LineString, other: &LineString) -> bool {
    let corners = ring.coords().skip(1).step_by(ring.0.len() / 5 + 1);
    let vote = |corner: &geo::Coord| match coord_pos_relative_to_ring(*corner, other) {
        CoordPos::Inside => 1,
        CoordPos::OnBoundary => 0,
        CoordPos::Outside => -1,
    };
    corners.map(vote).sum::<i32>() > 0
}
