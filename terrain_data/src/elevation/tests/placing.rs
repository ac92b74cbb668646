use std::fs;

use config::units::FOOT;
use nalgebra::Point2;

use super::error_from_hill;
use crate::fixtures::{Folder, hill};

const ORIGIN: &str = "origin: {lat: 35.1, lon: -79.1}";

/// An ESRI ASCII grid of the hill with no CRS, in units of `unit` metres, whose top is at `top`.
fn write_bare_grid(folder: &Folder, top: [f64; 2], unit: f64) {
    let (cell, [west, south]) = (2.0 / unit, top.map(|top| top - 100.0 / unit));
    let mut text = format!("ncols 100\nnrows 100\nxllcorner {west}\nyllcorner {south}\ncellsize {cell}\n");
    for (row, column) in (0..100).flat_map(|row| (0..100).map(move |column| (row, column))) {
        text += &format!("{:.4} ", hill(Point2::new(f64::from(2 * column - 99), f64::from(99 - 2 * row))));
    }
    fs::write(folder.path("dem.asc"), text).unwrap();
}

#[test]
fn a_file_with_no_crs_is_placed_by_the_origin() {
    let folder = Folder::new();
    write_bare_grid(&folder, [0.0, 0.0], 1.0);
    let error = folder.build("{elevation: dem.asc}").unwrap_err();
    assert!(error.contains("dem.asc does not say its CRS") && error.contains("site.origin"), "{error}");
    let (world, warnings) = folder.build(&format!("{{elevation: dem.asc, {ORIGIN}}}")).unwrap();
    assert!(error_from_hill(&world) < 0.01 && warnings.contains("local grid in metres"));
}

#[test]
fn a_grid_far_from_its_zero_must_be_said_to_be_local() {
    let folder = Folder::new();
    write_bare_grid(&folder, [500_000.0, 100_000.0], FOOT);
    let error = folder.build(&format!("{{elevation: dem.asc, {ORIGIN}}}")).unwrap_err();
    assert!(error.contains("at_origin: [500000, 100000]"), "{error}");
    let keys = "local_grid: {at_origin: [500000, 100000], unit: ft}, vertical_unit: m";
    let (world, warnings) = folder.build(&format!("{{elevation: dem.asc, {ORIGIN}, {keys}}}")).unwrap();
    assert!(error_from_hill(&world) < 0.01 && warnings.is_empty(), "{warnings}");
}

/// Known error: a file in degrees comes out millimetres wide.
#[test]
fn degrees_with_no_crs_are_not_taken_for_metres() {
    let folder = Folder::new();
    write_bare_grid(&folder, [-79.1, 35.1], 1e5);
    assert!(folder.build(&format!("{{elevation: dem.asc, {ORIGIN}}}")).unwrap_err().contains("EPSG:4326"));
}

#[test]
fn an_unknown_or_unfitting_crs_is_refused_by_name() {
    let folder = Folder::new();
    folder.raster("dem.tif", "EPSG:32617", 1.0, hill);
    let error = |crs: &str| folder.build(&format!("{{elevation: dem.tif, crs: '{crs}'}}")).unwrap_err();
    assert!(error("EPSG:999999").contains("`EPSG:999999` is not a CRS"));
    assert!(error("EPSG:5703").contains("`EPSG:5703` is not a CRS"));
    assert!(error("EPSG:4326").contains("make no sense in WGS 84"));
}

#[test]
fn keys_that_gdal_gives_up_on_are_placed_by_their_epsg_code() {
    // The model type should be 1, for projected. These say undefined, geographic and geocentric.
    for model in [0, 2, 3] {
        let folder = Folder::new();
        folder.raster("dem.tif", "EPSG:32617", 1.0, hill);
        let [old, new] = [1, model].map(|model| [1024_u16, 0, 1, model].map(u16::to_le_bytes).concat());
        let mut bytes = fs::read(folder.path("dem.tif")).unwrap();
        let at = bytes.windows(8).rposition(|key| key == old).unwrap();
        bytes[at..at + 8].copy_from_slice(&new);
        fs::write(folder.path("dem.tif"), bytes).unwrap();
        assert!(!gdal::Dataset::open(folder.path("dem.tif")).unwrap().spatial_ref().unwrap().is_projected());
        assert!(error_from_hill(&folder.build("{elevation: dem.tif}").unwrap().0) < 0.01);
    }
}
