//! Telling a file's format, by its content as far as that can.

use std::collections::HashMap;
use std::path::Path;

use config::{InputError, SourceLocation, YamlDocument};
use serde_json::Value;
use serde_json::value::RawValue;

use super::json::{invalid_json, json_value};
use super::{
    CoordinateAxes, Feature, FeatureReadPass, FeatureSource, Layer, VectorFile, geojson, gpx, kml, ogr, osm,
    zone_list,
};
use crate::crs::Crs;
use crate::vector::mavlink::{self, MavlinkPlan};
use crate::vector::table::{Table, TableHints, nmea};
use crate::{archive, gis};
use config::xml;

/// The extensions of files that are not offered to GDAL first.
const TEXT_EXTENSIONS: &str =
    "csv dat geojson gpx json kml mission nmea plan pos tsv tum txt waypoints wkt yaml yml";
/// In bytes.
const LARGEST_TEXT: u64 = 256 << 20;

/// What a file holds.
pub(crate) enum FileContent {
    Features(VectorFile),
    Plan(MavlinkPlan),
    /// YAML or JSON of no fixed form.
    Tree(Value),
    /// Text with no positions in it.
    Words(String),
}

impl FileContent {
    pub fn open(path: &Path, hints: &TableHints, warnings: &mut Vec<InputError>) -> Result<Self, InputError> {
        let content = Self::identify(path, hints, warnings)?;
        let has_columns = matches!(&content, Self::Features(file) if file.items == "rows");
        if hints.columns.is_some() && !has_columns {
            return Err(SourceLocation::file(path)
                .error("this file is not a table, so it has no `columns`")
                .help("remove them"));
        }
        Ok(content)
    }

    fn identify(path: &Path, hints: &TableHints, warnings: &mut Vec<InputError>) -> Result<Self, InputError> {
        config::check_reach(path)?;
        let (extension, head, file) = (gis::extension(path), gis::head(path), SourceLocation::file(path));
        let start = config::decode_text(&head);
        let (is_markup, is_binary) = (
            start.trim_start().starts_with('<'),
            path.is_dir() || start.trim_end_matches('\0').contains('\0'),
        );
        if let Some(osm) = osm::open(path, &head, &start)? {
            return Ok(Self::Features(osm));
        }
        if archive::is_zip(&head) {
            archive::check_is_read_whole(path)?;
            let documents = kml::unzip(path)?;
            let opened = if documents.is_empty() {
                ogr::open(path, hints)
            } else {
                kml::open(path, &documents, warnings)
            };
            return opened.map(Self::Features);
        }
        let is_text = extension.is_empty() || TEXT_EXTENSIONS.split(' ').any(|known| known == extension);
        if path.is_dir() || !is_text && !["<kml", "<gpx"].iter().any(|root| start.contains(root)) {
            match ogr::open(path, hints) {
                Err(_) if !is_binary && !is_markup && extension != "dxf" && path.exists() => {}
                opened => return opened.map(Self::Features),
            }
        }
        if is_binary {
            let error = file
                .error("this file has NUL bytes, as binary files and UTF-16 without a byte-order mark have");
            return Err(error.help("save it as UTF-8, or give it the extension of its format"));
        }
        let bytes = config::read_at_most(path, LARGEST_TEXT)?;
        if is_markup {
            return markup(path, bytes, hints, warnings).map(Self::Features);
        }
        let text = config::decode_text(&bytes);
        warnings.extend(config::invalid_bytes(&text, &file));
        let start = text.trim_start();
        if start.is_empty() {
            Err(file.error("this file is empty").help("save it again"))
        } else if mavlink::is_waypoints(start) {
            mavlink::waypoints(&text, path).map(Self::Plan)
        } else if ["yaml", "yml"].contains(&extension.as_str()) {
            let tree = YamlDocument::parse(&text, path)?.decode();
            tree.map(Self::Tree).map_err(|errors| errors.as_slice()[0].clone())
        } else if start.starts_with('{') || ["json", "geojson", "plan"].contains(&extension.as_str()) {
            json(text, path, hints)
        } else if nmea::is_one(&text) {
            let layer =
                Layer { is_table: true, ..Layer::new(&crate::gis::stem(path), CoordinateAxes::Degrees) };
            Ok(Self::Features(VectorFile::new(path, "sentences", vec![layer], nmea::NmeaLog::new(text))))
        } else {
            let Some(table) = Table::open(text, &file, hints)? else {
                return Ok(Self::Words(config::decode_text(&bytes)));
            };
            let mut layer = table.layer(&crate::gis::stem(path))?;
            if let (CoordinateAxes::Named | CoordinateAxes::Unnamed | CoordinateAxes::Grid, Some(crs)) =
                (&layer.axes, crs_beside(path)?)
            {
                layer.axes = CoordinateAxes::Stated(crs);
            }
            Ok(Self::Features(VectorFile::new(path, "rows", vec![layer], table.with_bytes(&bytes))))
        }
    }

    /// For a layer, which takes a plan's fences.
    pub fn features(self, path: &Path) -> Result<VectorFile, InputError> {
        let none = |help: &str| {
            Err(SourceLocation::file(path)
                .error("found no points, lines or polygons in this file")
                .help(help))
        };
        match self {
            Self::Features(file) => Ok(file),
            Self::Plan(plan) if plan.fences.is_empty() => {
                none("of a mission plan, a layer takes the fences, and this has none")
            }
            Self::Plan(plan) => {
                let features: Vec<(_, Feature)> =
                    plan.fences.iter().map(|fence| (vec![0], fence.feature())).collect();
                Ok(VectorFile::new(
                    path,
                    "fences",
                    vec![Layer::new("fences", CoordinateAxes::Degrees)],
                    features,
                ))
            }
            Self::Tree(_) => none("save it as GeoJSON, or as a table"),
            Self::Words(_) => none("a table needs a header with `lat` and `lon`, `x` and `y`, or `WKT`"),
        }
    }
}

impl FeatureSource for Table {
    fn read(&self, reading: &mut FeatureReadPass) -> Result<(), InputError> {
        self.read(0, reading)
    }
}

/// QGIS and GDAL write a table's CRS into a file of its own.
fn crs_beside(path: &Path) -> Result<Option<Crs>, InputError> {
    let beside = Some(path.with_extension("prj")).filter(|beside| beside.is_file());
    beside
        .map(|beside| {
            Crs::parse(&config::read_text(&beside)?)
                .map_err(|error| error.or_at(&SourceLocation::file(&beside)))
        })
        .transpose()
}

fn markup(
    path: &Path,
    bytes: Vec<u8>,
    hints: &TableHints,
    warnings: &mut Vec<InputError>,
) -> Result<VectorFile, InputError> {
    let text = xml::decode(&bytes, path)?;
    drop(bytes);
    match xml::root_name(&text).to_lowercase().as_str() {
        "gpx" => {
            warnings.extend(config::invalid_bytes(&text, &SourceLocation::file(path)));
            xml::read(path, &text, |file| gpx::open(path, file))
        }
        "kml" | "document" | "folder" | "placemark" | "" => kml::open(path, &[text], warnings),
        _ => ogr::open(path, hints),
    }
}

fn json(text: String, path: &Path, hints: &TableHints) -> Result<FileContent, InputError> {
    let file = SourceLocation::file(path);
    if !text.trim_start().starts_with('{') {
        return json_value(&text, &file).map(FileContent::Tree);
    }
    let members: HashMap<String, &RawValue> =
        serde_json::from_str(&text).map_err(|error| invalid_json(&error, &text, &file))?;
    let has = |keys: &[&str]| keys.iter().any(|key| members.contains_key(*key));
    let features = if has(&["geometryType", "spatialReference", "arcs", "coordRefSys"]) {
        ogr::open(path, hints)?
    } else if has(&["features", "geometry", "geometries"]) || has(&["type"]) && has(&["coordinates"]) {
        let layer = geojson::layer(&members, path)?;
        VectorFile::new(path, "features", vec![layer], geojson::GeoJson { text, file })
    } else if has(&["elements"]) {
        osm::of_json(path, text)
    } else if has(&["zones"]) {
        zone_list::open(path, &text)?
    } else {
        let root = json_value(&text, &file)?;
        return Ok(if mavlink::is_plan(&root) {
            FileContent::Plan(mavlink::plan(&root, path)?)
        } else {
            FileContent::Tree(root)
        });
    };
    Ok(FileContent::Features(features))
}
