//! Lines in any vector file that GDAL reads: shapefiles, GeoPackages, spreadsheets and others.

use std::path::Path;

use gdal::vector::{Feature, Geometry, Layer, LayerAccess};
use input::{Fault, Place, Placed};
use nalgebra::Point2;

use super::line::{Axes, Line, point};
use super::{columns, table};
use crate::crs::Crs;
use crate::gis;

pub(super) fn lines(path: &Path) -> Result<Vec<Line>, Fault> {
    let (dataset, file) = (gis::open_vector(path)?, Place::file(path));
    let (mut lines, mut joined) = (Vec::new(), Vec::new());
    for mut layer in dataset.layers() {
        let layer_name = layer.name();
        if layer.defn().geom_fields().next().is_none() {
            let sheet = table::read(&as_text(&mut layer), &file).map(|table| table.lines()).transpose()?;
            let named = |line: Line| {
                if line.name.is_empty() { Line { name: layer_name.clone(), ..line } } else { line }
            };
            joined.extend(sheet.into_iter().flatten().map(named));
            continue;
        }
        // A GeoPackage with no CRS says that it is in one that is undefined.
        let crs = layer.spatial_ref().filter(|crs| !crs.name().unwrap_or_default().starts_with("Undefined"));
        let axes = crs.and_then(Crs::new).map_or(Axes::Named, Axes::Stated);
        let mut loose = Line::new(&layer_name, Vec::new(), axes.clone());
        let (promised, mut count) = (layer.try_feature_count().unwrap_or(0), 0);
        for feature in layer.features() {
            let mut parts = Vec::new();
            feature
                .geometry()
                .into_iter()
                .try_for_each(|shape| gather(shape, &file, &mut parts, &mut loose.points))?;
            let name = columns::name_among(fields(&feature)).unwrap_or_else(|| layer_name.clone());
            lines.extend(Line::of_parts(&name, parts, &axes));
            count += 1;
        }
        if count < promised {
            return Err(file
                .fault(format!("only {count} of its {promised} features can be read"))
                .help("check that the file is whole"));
        }
        joined.extend(Line::or_joined(Vec::new(), loose, &file));
    }
    Ok(if lines.is_empty() { joined } else { lines })
}

type Points = Vec<Placed<Point2<f64>>>;

fn gather(shape: &Geometry, file: &Place, parts: &mut Vec<Points>, loose: &mut Points) -> Result<(), Fault> {
    let points = || {
        let mut points = Vec::new();
        shape.get_points(&mut points);
        points.into_iter().map(|(x, y, _)| point(x, y, file.clone()))
    };
    match shape.geometry_name().as_str() {
        "POINT" => loose.extend(points()),
        "LINESTRING" => parts.push(points().collect()),
        "MULTIPOINT" | "MULTILINESTRING" | "MULTICURVE" | "COMPOUNDCURVE" | "GEOMETRYCOLLECTION" => {
            return (0..shape.geometry_count())
                .try_for_each(|index| gather(&shape.get_geometry(index), file, parts, loose));
        }
        "CIRCULARSTRING" => {
            return Err(file
                .fault("this file has a line with arcs")
                .help("turn them into straight legs: `ogr2ogr -nlt CONVERT_TO_LINEAR`"));
        }
        _ => {}
    }
    Ok(())
}

/// Each field's name and value.
fn fields<'a>(feature: &'a Feature) -> impl Iterator<Item = (String, String)> + 'a {
    let value = |index: usize| feature.field_as_string(index).ok().flatten().unwrap_or_default();
    feature.fields().enumerate().map(move |(index, (name, _))| (name, value(index)))
}

/// A sheet of a spreadsheet, as tab-separated text.
fn as_text(layer: &mut Layer) -> String {
    let row = |cells: Vec<String>| {
        cells.iter().map(|cell| cell.replace(['\t', '\n'], " ")).collect::<Vec<_>>().join("\t") + "\n"
    };
    let names: Vec<String> = layer.defn().fields().map(|field| field.name()).collect();
    // These are the names that GDAL makes up for a sheet with no header.
    let header = if names.first().is_some_and(|name| name == "Field1") { String::new() } else { row(names) };
    layer
        .features()
        .fold(header, |text, feature| text + &row(fields(&feature).map(|(_, value)| value).collect()))
}
