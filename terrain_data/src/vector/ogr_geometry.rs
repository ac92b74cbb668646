//! From GDAL's geometries to our shapes.

use gdal::vector::{Geometry, OGRwkbGeometryType as Type, geometry_type_flatten, geometry_type_has_z};

use super::{Shape, Vertex, arcs};

/// The points, lines and polygons that a geometry is made of.
pub(crate) fn shapes(geometry: &Geometry) -> Vec<Shape> {
    let children = (0..geometry.geometry_count()).map(|index| geometry.get_geometry(index));
    match geometry_type_flatten(geometry.geometry_type()) {
        _ if geometry.is_empty() => Vec::new(),
        Type::wkbPoint => vertices(geometry).into_iter().map(Shape::Point).collect(),
        Type::wkbLineString | Type::wkbCircularString | Type::wkbCompoundCurve => {
            vec![Shape::Line(vertices(geometry))]
        }
        Type::wkbPolygon | Type::wkbTriangle | Type::wkbCurvePolygon => {
            vec![Shape::Polygon(children.map(|ring| vertices(&ring)).collect())]
        }
        _ => children.flat_map(|child| shapes(&child)).collect(),
    }
}

/// Of a point or a curve.
fn vertices(curve: &Geometry) -> Vec<Vertex> {
    let has_heights = geometry_type_has_z(curve.geometry_type());
    let own = || {
        let points = (0..curve.point_count() as i32).map(|index| curve.get_point(index));
        points.map(|(x, y, z)| Vertex::new(x, y, if has_heights { z } else { f64::NAN })).collect::<Vec<_>>()
    };
    match geometry_type_flatten(curve.geometry_type()) {
        Type::wkbCircularString => arcs::straighten(&own()),
        Type::wkbCompoundCurve => {
            let part = |index: usize| vertices(&curve.get_geometry(index)).into_iter().skip(index.min(1));
            (0..curve.geometry_count()).flat_map(part).collect()
        }
        _ => own(),
    }
}
