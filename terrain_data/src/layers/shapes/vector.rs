//! The features of any file that OGR reads.

use std::path::Path;

use gdal::Dataset;
use gdal::vector::{Layer, LayerAccess, OGRwkbGeometryType as Type, geometry_type_flatten};
use geo::{Coord, Geometry, LineString, Point, Polygon};
use input::{Fault, Placed, did_you_mean};
use nalgebra::Point2;
use world::{Area, LocalFrame};

use super::{Context, Feature, Keys};
use crate::crs::Crs;
use crate::gis;

pub(super) fn has_layers(path: &Path) -> bool {
    gis::open_vector(path).is_ok_and(|dataset| dataset.layer_count() > 0)
}

pub(super) fn read(
    file: &Placed<String>,
    keys: &Keys,
    attributes: &[Placed<String>],
    context: &mut Context,
) -> Result<Vec<Feature>, Fault> {
    let path = file.path();
    let dataset = gis::open_vector(&path)?;
    let mut layer = choose_layer(&dataset, &path, keys.layer.as_ref())?;
    let fields: Vec<String> = layer.defn().fields().map(|field| field.name()).collect();
    let columns =
        attributes.iter().map(|name| find_attribute(name, &fields)).collect::<Result<Vec<_>, _>>()?;
    let extent = layer.get_extent().map_err(|_| {
        Fault::new(format!("{} holds no points, lines or polygons", path.display()))
            .help("save it as GeoPackage, GeoJSON or a shapefile, with its geometry")
    })?;
    let extent =
        Area { min: Point2::new(extent.MinX, extent.MinY), max: Point2::new(extent.MaxX, extent.MaxY) };
    let stated = layer.spatial_ref().and_then(Crs::new);
    let crs = context.georeference.crs_of(&path, keys.crs.as_ref(), stated, extent, context.warnings)?;

    // What stands just outside can still reach in.
    let (frame, wanted) = (context.world.frame, context.area().grown(50.0));
    let corners = crs.project(wanted.outline(8).map(|point| frame.to_geo(point)));
    if let Some(Area { min, max }) = Area::around(corners.into_iter().filter(|corner| !corner.x.is_nan())) {
        layer.set_spatial_filter_rect(min.x, min.y, max.x, max.y);
    }
    let mut features = Vec::new();
    for found in layer.features() {
        let value = |&column: &usize| Some((fields[column].clone(), found.field_as_string(column).ok()??));
        let attributes: Vec<_> = columns.iter().filter_map(value).collect();
        let mut parts = Vec::new();
        if let Some(geometry) = found.geometry() {
            split(geometry, &|points| to_local(points, &crs, &frame), &mut parts).ok_or_else(|| {
                Fault::new(format!("a {} in {} cannot be placed", geometry.geometry_name(), path.display()))
                    .help("check the file's `crs`, and mend its geometry with `ogr2ogr -makevalid -nlt CONVERT_TO_LINEAR`")
            })?;
        }
        features
            .extend(parts.into_iter().map(|geometry| Feature { geometry, attributes: attributes.clone() }));
    }
    if features.is_empty() {
        context.note_off_site(&path, crs.to_geo(&[extent.centre()])[0])?;
    }
    Ok(features)
}

/// The index of an attribute among a file's, whatever its letter case.
pub(super) fn find_attribute(name: &Placed<String>, fields: &[String]) -> Result<usize, Fault> {
    fields.iter().position(|field| field.eq_ignore_ascii_case(name)).ok_or_else(|| {
        name.fault(format!("the file has no attribute `{}`", name.value))
            .help(did_you_mean(name, fields.iter().map(String::as_str)))
    })
}

/// `None` if any point is beyond the reach of its CRS.
pub(super) fn to_local(points: &[Point2<f64>], crs: &Crs, frame: &LocalFrame) -> Option<Vec<Coord>> {
    let local = crs.to_geo(points).into_iter().map(|place| place.is_valid().then(|| frame.to_local(place)));
    local.map(|point| point.map(|point| Coord { x: point.x, y: point.y })).collect()
}

fn choose_layer<'a>(
    dataset: &'a Dataset,
    path: &Path,
    name: Option<&Placed<String>>,
) -> Result<Layer<'a>, Fault> {
    let has_geometry =
        |layer: &Layer| layer.defn().geom_fields().next().is_some() && layer.feature_count() > 0;
    let mut layers: Vec<_> =
        dataset.layers().filter(|layer| dataset.layer_count() == 1 || has_geometry(layer)).collect();
    let names: Vec<String> = layers.iter().map(LayerAccess::name).collect();
    let chosen = match name {
        Some(name) => names.iter().position(|own| *own == name.value).ok_or_else(|| {
            name.fault(format!("{} has no layer `{}`", path.display(), name.value))
                .help(did_you_mean(name, names.iter().map(String::as_str)))
        }),
        None if names.len() == 1 => Ok(0),
        None => Err(Fault::new(format!("{} has {} layers", path.display(), names.len()))
            .help(format!("write `from: {{file, layer}}`, with one of: {}", names.join(", ")))),
    };
    Ok(layers.swap_remove(chosen?))
}

type Locate<'a> = &'a dyn Fn(&[Point2<f64>]) -> Option<Vec<Coord>>;

/// Adds the points, lines and polygons that a geometry is made of.
fn split(geometry: &gdal::vector::Geometry, locate: Locate, parts: &mut Vec<Geometry>) -> Option<()> {
    let vertices = |part: &gdal::vector::Geometry| {
        let points = (0..part.point_count() as i32).map(|index| part.get_point(index));
        locate(&points.map(|(x, y, _)| Point2::new(x, y)).collect::<Vec<_>>())
    };
    let mut children = (0..geometry.geometry_count()).map(|index| geometry.get_geometry(index));
    match geometry_type_flatten(geometry.geometry_type()) {
        _ if geometry.is_empty() => {}
        Type::wkbPoint => parts.push(Point(*vertices(geometry)?.first()?).into()),
        Type::wkbLineString => parts.push(LineString(vertices(geometry)?).into()),
        Type::wkbPolygon | Type::wkbTriangle => {
            let mut rings: Vec<_> =
                children.map(|ring| vertices(&ring).map(LineString)).collect::<Option<_>>()?;
            parts.push(Polygon::new(rings.remove(0), rings).into());
        }
        // On its way through GEOS, an arc becomes straight pieces.
        Type::wkbCircularString | Type::wkbCompoundCurve => {
            split(&geometry.simplify(0.0).ok()?, locate, parts)?
        }
        Type::wkbCurvePolygon => split(&geometry.buffer(0.0, 1).ok()?, locate, parts)?,
        _ => children.try_for_each(|child| split(&child, locate, parts))?,
    }
    Some(())
}
