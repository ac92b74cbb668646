//! The features of any file that OGR reads.

use std::path::Path;

use gdal::vector::{Layer, LayerAccess, OGRwkbGeometryType as Type, geometry_type_flatten};
use gdal::{Dataset, DatasetOptions};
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
    let (dataset, implied) = open(&path)?;
    let mut features = Vec::new();
    let layers = choose_layers(&dataset, &path, keys.layer.as_ref())?;
    if dataset.driver().short_name().contains("KML")
        && keys.layer.as_ref().is_some_and(|name| name.value != "all")
    {
        let warning =
            Fault::new(format!("one folder of {} is read, without the folders in it", path.display()));
        context.warnings.push(warning.help("`layer: all` reads every folder"));
    }
    for layer in layers {
        features.extend(read_layer(layer, &path, keys.crs.as_ref(), implied.clone(), attributes, context)?);
    }
    Ok(features)
}

/// Also gives the CRS that the headings of a table imply.
fn open(path: &Path) -> Result<(Dataset, Option<Crs>), Fault> {
    let dataset = gis::open_vector(path)?;
    let has_points =
        |dataset: &Dataset| dataset.layers().any(|layer| layer.defn().geom_fields().next().is_some());
    if dataset.driver().short_name() == "CSV" && !has_points(&dataset) {
        for (x, y, crs) in
            [("lon,long,lng,longitude", "lat,latitude", Some("EPSG:4326")), ("x,easting", "y,northing", None)]
        {
            let names = [format!("X_POSSIBLE_NAMES={x}"), format!("Y_POSSIBLE_NAMES={y}")];
            let names = names.each_ref().map(String::as_str);
            let options = DatasetOptions {
                allowed_drivers: Some(&["CSV"]),
                open_options: Some(&names),
                ..Default::default()
            };
            if let Some(table) = Dataset::open_ex(path, options).ok().filter(has_points) {
                return Ok((table, crs.map(Crs::parse).transpose()?));
            }
        }
    }
    Ok((dataset, None))
}

fn read_layer(
    mut layer: Layer,
    path: &Path,
    given: Option<&Placed<String>>,
    implied: Option<Crs>,
    attributes: &[Placed<String>],
    context: &mut Context,
) -> Result<Vec<Feature>, Fault> {
    let fields: Vec<String> = layer.defn().fields().map(|field| field.name()).collect();
    let columns =
        attributes.iter().map(|name| find_attribute(name, &fields)).collect::<Result<Vec<_>, _>>()?;
    let extent = layer.get_extent().map_err(|_| {
        Fault::new(format!("{} holds no points, lines or polygons", path.display()))
            .help("save it as GeoPackage, GeoJSON or a shapefile, with its geometry")
    })?;
    let extent =
        Area { min: Point2::new(extent.MinX, extent.MinY), max: Point2::new(extent.MaxX, extent.MaxY) };
    let stated = layer.spatial_ref().and_then(Crs::new).or(implied);
    let crs = context.georeference.crs_of(path, given, stated, extent, context.warnings)?;

    context.warnings.extend(shapeless_features(&mut layer, path));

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
        context.note_off_site(path, crs.to_geo(&[extent.centre()])[0])?;
    }
    Ok(features)
}

/// GDAL passes over what it cannot read, as in a file that was cut short. A zone could be lost that way unnoticed.
fn shapeless_features(layer: &mut Layer, path: &Path) -> Option<Fault> {
    /// Larger files would take long to read through.
    const MOST_CHECKED: u64 = 200_000;
    let count = Some(layer.feature_count()).filter(|count| *count <= MOST_CHECKED)?;
    let whole = layer
        .features()
        .filter(|feature| feature.geometry().is_some_and(|geometry| !geometry.is_empty()))
        .count();
    let lost = count.checked_sub(whole as u64).filter(|lost| *lost > 0)?;
    let warning = Fault::new(format!(
        "{lost} of the {count} features of {} have no shape that can be read",
        path.display()
    ));
    Some(warning.help("they are left out; check that the file is whole"))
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

fn choose_layers<'a>(
    dataset: &'a Dataset,
    path: &Path,
    name: Option<&Placed<String>>,
) -> Result<Vec<Layer<'a>>, Fault> {
    let driver = dataset.driver().short_name();
    let is_worth_naming = |layer: &Layer| {
        let repeats_a_line = driver == "GPX" && layer.name().ends_with("_points");
        layer.defn().geom_fields().next().is_some() && layer.feature_count() > 0 && !repeats_a_line
    };
    let mut layers: Vec<_> =
        dataset.layers().filter(|layer| dataset.layer_count() == 1 || is_worth_naming(layer)).collect();
    let names: Vec<String> = layers.iter().map(LayerAccess::name).collect();
    match name {
        Some(name) if names.contains(name) => layers.retain(|layer| layer.name() == name.value),
        Some(name) if name.value == "all" => {}
        Some(name) => Err(name
            .fault(format!("{} has no layer `{}`", path.display(), name.value))
            .help(did_you_mean(name, names.iter().map(String::as_str))))?,
        None if names.len() == 1 => {}
        None => Err(Fault::new(format!("{} has {} layers", path.display(), names.len()))
            .help(format!("write `from: {{file, layer}}`, with `all` or one of: {}", names.join(", "))))?,
    }
    Ok(layers)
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
