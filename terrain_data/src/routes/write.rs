//! A route as a file that other tools read.

use config::{InputError, did_you_mean};
use gdal::errors::Result as GdalResult;
use gdal::spatial_ref::{AxisMappingStrategy, SpatialRef};
use gdal::vector::{Feature, LayerAccess, LayerOptions, OGRFieldType, OGRwkbGeometryType, ToGdal};
use gdal::{DriverManager, vsi};
use serde_json::json;
use world::GeoPoint;

use crate::gis;

/// The formats that a route can be written in, by their extensions.
pub const FORMATS: [&str; 8] = ["kml", "gpx", "geojson", "gpkg", "csv", "plan", "waypoints", "yaml"];

// MAV_CMD_NAV_WAYPOINT and MAV_FRAME_GLOBAL_RELATIVE_ALT.
const WAYPOINT: u32 = 16;
const ABOVE_HOME: u32 = 3;

/// A point to the eight decimals that every format keeps, which is a millimetre.
pub fn as_written(point: GeoPoint) -> GeoPoint {
    let [lat, lon] = [point.lat, point.lon].map(|degrees| (degrees * 1e8).round() / 1e8);
    GeoPoint { lat, lon }
}

/// The content of a file that holds one line.
pub fn write(format: &str, name: &str, points: &[GeoPoint]) -> Result<Vec<u8>, InputError> {
    let [home, _, ..] = points else {
        return Err(InputError::new("a route needs at least two points").help("add more"));
    };
    let rows = |head: &str, row: &dyn Fn(usize, &GeoPoint) -> String| {
        Ok((1..).zip(points).fold(head.to_owned(), |text, (number, point)| text + &row(number, point)).into())
    };
    let driver = match format {
        "kml" => "KML",
        "gpx" => "GPX",
        "geojson" => "GeoJSON",
        "gpkg" => "GPKG",
        "csv" => return rows("lat,lon\n", &|_, GeoPoint { lat, lon }| format!("{lat:.8},{lon:.8}\n")),
        "yaml" => {
            let row = |_, GeoPoint { lat, lon }: &GeoPoint| {
                format!("- latitude: {lat:.8}\n  longitude: {lon:.8}\n  yaw: 0.0\n")
            };
            return rows("waypoints:\n", &row);
        }
        "waypoints" => {
            let row = |number, GeoPoint { lat, lon }: &GeoPoint| {
                let (is_current, frame) = if number == 0 { (1, 0) } else { (0, ABOVE_HOME) };
                format!("{number}\t{is_current}\t{frame}\t{WAYPOINT}\t0\t0\t0\t0\t{lat:.8}\t{lon:.8}\t0\t1\n")
            };
            return rows(&format!("QGC WPL 110\n{}", row(0, home)), &row);
        }
        "plan" => return Ok(format!("{:#}\n", plan(home, points)).into()),
        _ => Err(InputError::new(format!("a route cannot be written as `{format}`"))
            .help(did_you_mean(format, FORMATS)))?,
    };
    by_gdal(driver, format, name, points)
        .map_err(|error| InputError::new(format!("cannot write {driver}: {}", gis::cause(&error))))
}

fn plan(home: &GeoPoint, points: &[GeoPoint]) -> serde_json::Value {
    let item = |(number, point): (usize, &GeoPoint)| {
        json!({
            "type": "SimpleItem", "command": WAYPOINT, "frame": ABOVE_HOME, "autoContinue": true, "doJumpId": number,
            "params": [0, 0, 0, null, point.lat, point.lon, 0],
        })
    };
    json!({
        "fileType": "Plan", "version": 1, "groundStation": "QGroundControl",
        "geoFence": { "version": 2, "circles": [], "polygons": [] },
        "rallyPoints": { "version": 2, "points": [] },
        "mission": {
            "version": 2, "firmwareType": 0, "plannedHomePosition": [home.lat, home.lon, 0],
            "items": (1..).zip(points).map(item).collect::<Vec<_>>(),
        },
    })
}

fn by_gdal(driver: &str, extension: &str, name: &str, points: &[GeoPoint]) -> GdalResult<Vec<u8>> {
    gis::init();
    let file = format!("/vsimem/route_{:?}.{extension}", std::thread::current().id());
    let mut dataset = DriverManager::get_driver_by_name(driver)?.create_vector_only(&file)?;
    let mut degrees = SpatialRef::from_epsg(4326)?;
    degrees.set_axis_mapping_strategy(AxisMappingStrategy::TraditionalGisOrder);
    let ty = OGRwkbGeometryType::wkbLineString;
    let layer =
        dataset.create_layer(LayerOptions { name: "routes", srs: Some(&degrees), ty, options: None })?;
    if layer.defn().field_index("name").is_err() {
        layer.create_defn_fields(&[("name", OGRFieldType::OFTString)])?;
    }
    let mut feature = Feature::new(layer.defn())?;
    feature.set_geometry(
        geo::LineString::from_iter(points.iter().map(|point| (point.lon, point.lat))).to_gdal()?,
    )?;
    feature.set_field_string(layer.defn().field_index("name")?, name)?;
    feature.create(&layer)?;
    drop(feature);
    dataset.close()?;
    vsi::get_vsi_mem_file_bytes_owned(&file)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::routes::{ImportedRoute, RouteFileOptions};

    #[test]
    fn every_format_is_read_back_as_it_was_written() {
        let points = [(35.11, -79.134_858), (35.111_234_56, -79.13), (35.12, -79.129)]
            .map(|(lat, lon)| GeoPoint { lat, lon });
        let folder = tempfile::tempdir().unwrap();
        for format in FORMATS {
            let path = folder.path().join(format!("route.{format}"));
            std::fs::write(&path, write(format, "Ford <&> back", &points).unwrap()).unwrap();
            let mut warnings = Vec::new();
            let route = ImportedRoute::read(&path, &RouteFileOptions::default(), &mut warnings).unwrap();
            assert_eq!((route.points.len(), warnings), (3, Vec::new()), "{format}");
            for (read, written) in route.points.iter().zip(points) {
                assert!((read.lat - written.lat).abs() + (read.lon - written.lon).abs() < 1e-9, "{format}");
            }
            assert_eq!(route.name == "Ford <&> back", FORMATS[..4].contains(&format), "{format}");
        }
    }
}
