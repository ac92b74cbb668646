//! The formats that GDAL reads for us: shapefiles, GeoPackages, spreadsheets and others.

use std::path::Path;

use config::{InputError, SourceLocation};
use gdal::Dataset;
use gdal::vector::{self, LayerAccess};
use nalgebra::Point2;
use world::MapRectangle;

use super::ogr_geometry::shapes;
use super::{
    CoordinateAxes, Feature, FeatureReadPass, FeatureSource, Layer, LayerRequest, VectorFile, dxf, reasons,
};
use crate::crs::Crs;
use crate::gis;
use crate::vector::table::{Table, TableHints};

/// A layer with more features is read only round the site.
const MOST_READ_THROUGH: u64 = 200_000;

enum OgrLayer {
    /// The index of a layer of the dataset.
    Shapes(usize),
    /// A sheet that cannot be understood is an error only if it is wanted.
    Sheet(Result<Box<Table>, InputError>),
}

struct OgrFile {
    dataset: Dataset,
    path: std::path::PathBuf,
    parts: Vec<OgrLayer>,
    /// The entities of a drawing that GDAL leaves out.
    unread: Vec<Feature>,
    /// Each sheet that has no positions, with the number of its rows.
    other_sheets: Vec<(String, usize)>,
}

pub(super) fn open(path: &Path, hints: &TableHints) -> Result<VectorFile, InputError> {
    let dataset =
        crate::datasets::open_vector(path).map_err(|error| match crate::datasets::open_raster(path) {
            Ok(_) => SourceLocation::file(path)
                .error("this is a raster, not a file of points, lines or polygons")
                .help("`fieldtrial terrain info` describes it"),
            Err(_) => error,
        })?;
    let driver = dataset.driver().short_name();
    if driver == "CSV" {
        return Err(SourceLocation::file(path)
            .error("this holds tables of text")
            .help("name one table's own file"));
    }
    let is_spreadsheet = ["XLSX", "XLS", "ODS"].contains(&driver.as_str());
    let drawing = if driver == "DXF" { dxf::scan(path)? } else { dxf::DxfDrawing::default() };
    let (mut layers, mut parts, mut other_sheets) = (Vec::new(), Vec::new(), Vec::new());
    for (index, mut layer) in dataset.layers().enumerate() {
        let name = layer.name();
        let described = if layer.defn().geom_fields().next().is_none() {
            let file = SourceLocation {
                file: format!("{} (`{name}`)", path.display()),
                ..SourceLocation::file(path)
            };
            let Some(table) = Table::open(as_text(&mut layer, !is_spreadsheet), &file, hints).transpose()
            else {
                other_sheets.extend(is_spreadsheet.then(|| (name, layer.feature_count() as usize)));
                continue;
            };
            let described = table
                .as_ref()
                .map_or(Ok(Layer::new(&name, CoordinateAxes::Degrees)), |table| table.layer(&name))?;
            parts.push(OgrLayer::Sheet(table.map(Box::new)));
            described
        } else if dataset.layer_count() == 1 || layer.feature_count() > 0 {
            parts.push(OgrLayer::Shapes(index));
            describe(&layer)
        } else {
            continue;
        };
        layers.push(Layer { names_its_lines: true, drawing_unit: drawing.unit, ..described });
    }
    // A GeoPackage keeps styles and the like in tables beside its features.
    if parts.iter().any(|part| matches!(part, OgrLayer::Shapes(_))) {
        let is_kept = |(_, part): &(Layer, OgrLayer)| !matches!(part, OgrLayer::Sheet(Err(_)));
        (layers, parts) = layers.into_iter().zip(parts).filter(is_kept).unzip();
    }
    let items = if parts.iter().all(|part| matches!(part, OgrLayer::Sheet(_))) { "rows" } else { "features" };
    Ok(VectorFile::new(
        path,
        items,
        layers,
        OgrFile { dataset, path: path.into(), parts, unread: drawing.unread, other_sheets },
    ))
}

fn describe(layer: &vector::Layer) -> Layer {
    gis::quietly(|| {
        // A GeoPackage with no CRS says that it is in one that is undefined.
        let crs = layer.spatial_ref().filter(|crs| !crs.name().unwrap_or_default().starts_with("Undefined"));
        let corners =
            layer.get_extent().map(|it| [Point2::new(it.MinX, it.MinY), Point2::new(it.MaxX, it.MaxY)]);
        Layer {
            fields: layer.defn().fields().map(|field| field.name()).collect(),
            sample: corners.into_iter().flatten().collect(),
            ..Layer::new(
                &layer.name(),
                crs.and_then(Crs::new).map_or(CoordinateAxes::Named, CoordinateAxes::Stated),
            )
        }
    })
}

impl FeatureSource for OgrFile {
    fn read(&self, reading: &mut FeatureReadPass) -> Result<(), InputError> {
        for (own, part) in self.parts.iter().enumerate() {
            match (part, reading.wanted(&[own])) {
                (OgrLayer::Sheet(table), Some(_)) => {
                    table.as_ref().map_err(InputError::clone)?.read(own, reading)?
                }
                (OgrLayer::Sheet(_), None) => {}
                (OgrLayer::Shapes(index), wanted) => {
                    let layer =
                        self.dataset.layer(*index).map_err(|error| gis::unreadable(&self.path, &error))?;
                    match wanted {
                        Some(wanted) => self.read_layer(layer, wanted, reading)?,
                        None => reading.account.leave_out(
                            layer.feature_count() as usize,
                            reasons::OTHER_LAYERS,
                            || Some(layer.name()),
                        ),
                    }
                }
            }
        }
        for (name, rows) in &self.other_sheets {
            reading.account.leave_out(*rows, reasons::NO_POSITIONS, || Some(format!("`{name}`")));
        }
        self.unread.iter().try_for_each(|entity| reading.offer(&[0], entity.clone()))?;
        gis::check_messages(&self.path, reading.warnings)
    }
}

impl OgrFile {
    fn read_layer(
        &self,
        mut layer: vector::Layer,
        wanted: LayerRequest,
        reading: &mut FeatureReadPass,
    ) -> Result<(), InputError> {
        layer.clear_spatial_filter();
        let names: Vec<String> = layer.defn().fields().map(|field| field.name()).collect();
        let (promised, mut count) = (layer.feature_count(), 0);
        let window = wanted.window.filter(|_| promised > MOST_READ_THROUGH);
        if let Some(MapRectangle { min, max }) = window {
            layer.set_spatial_filter_rect(min.x, min.y, max.x, max.y);
        }
        for found in layer.features() {
            let feature = Feature {
                shapes: found.geometry_by_index(0).map(shapes).unwrap_or_default(),
                attributes: names.iter().cloned().zip(values(&found)).collect(),
                id: format!("feature {}", found.fid().unwrap_or(count)),
                ..Feature::default()
            };
            // What GDAL says of a feature explains best why it has no shape.
            gis::check_messages(&self.path, reading.warnings)?;
            reading.offer(&[wanted.layer], feature)?;
            count += 1;
        }
        gis::check_messages(&self.path, reading.warnings)?;
        let unread = promised.saturating_sub(count) as usize;
        match window {
            Some(_) => reading.account.leave_out(unread, reasons::OFF_SITE, || None),
            // A shapefile keeps the records that were deleted, and counts them.
            None if self.dataset.driver().short_name() == "ESRI Shapefile" => {
                reading.account.leave_out(unread, reasons::DELETED, || None)
            }
            None if unread > 0 => Err(SourceLocation::file(&self.path)
                .error(format!("only {count} of its {promised} features can be read"))
                .help("check that the file is whole"))?,
            None => {}
        }
        Ok(())
    }
}

fn values<'a>(feature: &'a vector::Feature) -> impl Iterator<Item = String> + 'a {
    (0..feature.field_count()).map(|index| feature.field_as_string(index).ok().flatten().unwrap_or_default())
}

/// A sheet of a spreadsheet, or a database's table, as tab-separated text.
fn as_text(layer: &mut vector::Layer, has_header: bool) -> String {
    let row = |cells: &mut dyn Iterator<Item = String>| {
        let quoted =
            |cell: String| format!("\"{}\"", cell.replace(['\t', '\n', '\r'], " ").replace('"', "\"\""));
        cells.map(quoted).collect::<Vec<_>>().join("\t") + "\n"
    };
    let header =
        if has_header { row(&mut layer.defn().fields().map(|field| field.name())) } else { String::new() };
    layer.features().fold(header, |text, feature| text + &row(&mut values(&feature)))
}
