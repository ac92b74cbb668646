use config::units::{FOOT, US_SURVEY_FOOT};
use gdal::Metadata;
use nalgebra::Point2;
use world::GeoPoint;

use super::{elevation, error_from_hill};
use crate::crs::Crs;
use crate::fixtures::{Folder, HILL_TOP, hill};

const UTM: &str = "EPSG:32617";

/// Known error: a file in degrees shows nothing, or comes out millimetres wide.
#[test]
fn one_hill_is_the_same_ground_in_every_crs() {
    for (crs, cell, lat, lon) in [
        ("EPSG:4326", 1e-5, 35.1, -79.1),
        // UTM far from its meridian, Web Mercator, and a state plane in US survey feet.
        ("EPSG:32616", 1.0, 35.1, -79.1),
        ("EPSG:3857", 1.5, 35.1, -79.1),
        ("EPSG:2264", 3.0, 35.1, -79.1),
        // Southern UTM, a grid whose first axis is north, and one that runs west and south.
        ("EPSG:32756", 1.0, -33.9, 151.2),
        ("EPSG:2193", 1.0, -41.3, 174.8),
        ("EPSG:2053", 1.0, -26.2, 28.0),
        // Polar stereographic in Greenland and on the South Pole, and degrees on Svalbard.
        ("EPSG:3413", 1.0, 76.5, -68.7),
        ("EPSG:3031", 1.0, -90.0, 0.0),
        ("EPSG:4326", 3e-5, 78.2, 15.6),
        // Across the 180th meridian, and in grads from Paris.
        ("EPSG:4326", 1e-5, -16.8, 179.9999),
        ("EPSG:4807", 2e-5, 48.8, 2.3),
    ] {
        let (folder, top) = (Folder::new(), GeoPoint { lat, lon });
        let centre = Crs::parse(crs).unwrap().project([top])[0];
        let transform = [centre.x - 100.3 * cell, cell, 0.0, centre.y + 99.6 * cell, 0.0, -cell];
        folder.raster_at("dem.tif", crs, transform, top, hill);
        let (world, warnings) = folder.build_at("{elevation: dem.tif, vertical_unit: m}", top).unwrap();
        assert_eq!((world.frame.origin, warnings.as_str()), (top, ""));
        assert!(error_from_hill(&world) < 0.01, "{crs} at {top}: {}", error_from_hill(&world));
    }
}

/// Known error: a cell's centre is taken for its corner.
#[test]
fn pixels_may_have_any_shape_and_direction() {
    let centre = Crs::parse(UTM).unwrap().project([HILL_TOP])[0];
    for (shape, by_column, by_row) in [
        ("oblong", [0.7, 0.0], [0.0, -1.9]),
        ("south-up", [1.0, 0.0], [0.0, 1.0]),
        ("mirrored", [-1.0, 0.0], [0.0, -1.0]),
        ("rotated", [0.8, 0.6], [0.6, -0.8]),
        ("sheared", [1.0, 0.2], [0.3, -1.1]),
    ] {
        for anchor in ["Area", "Point"] {
            let folder = Folder::new();
            let corner = [0, 1].map(|axis| centre[axis] - 100.3 * by_column[axis] - 99.6 * by_row[axis]);
            let transform = [corner[0], by_column[0], by_row[0], corner[1], by_column[1], by_row[1]];
            folder
                .raster_at("dem.tif", UTM, transform, HILL_TOP, hill)
                .set_metadata_item("AREA_OR_POINT", anchor, "")
                .unwrap();
            let (world, _) = folder.build("{elevation: dem.tif}").unwrap();
            assert!(error_from_hill(&world) < 0.01, "{shape}, {anchor}");
        }
    }
}

/// Known error: heights come out at the wrong scale.
#[test]
fn heights_come_out_in_metres() {
    for (crs, unit, keys) in [
        ("EPSG:2264+6360", US_SURVEY_FOOT, ""),
        ("EPSG:32617+8228", FOOT, ""),
        ("EPSG:2264+5703", 1.0, ""),
        ("EPSG:32617+5715", -1.0, ""),
        ("EPSG:2264", FOOT, "vertical_unit: ft"),
        ("EPSG:2264", US_SURVEY_FOOT, "crs: 'EPSG:2264+6360'"),
        ("EPSG:2264+6360", US_SURVEY_FOOT, "crs: 2264"),
        ("EPSG:32617+5703", US_SURVEY_FOOT, "vertical_unit: us-ft"),
    ] {
        let folder = Folder::new();
        folder.raster("dem.tif", crs, 3.0, |point| hill(point) / unit);
        let (world, warnings) = folder.build(&format!("{{elevation: dem.tif, {keys}}}")).unwrap();
        assert!(error_from_hill(&world) < 0.01 && warnings.is_empty(), "{crs}, {keys}: {warnings}");
    }
}

#[test]
fn scale_and_offset_are_applied() {
    let folder = Folder::new();
    let dataset = folder.raster("dem.tif", UTM, 1.0, |point| (hill(point) - 100.0) / 0.01);
    dataset.rasterband(1).unwrap().set_scale(0.01).unwrap();
    dataset.rasterband(1).unwrap().set_offset(100.0).unwrap();
    drop(dataset);
    assert!(error_from_hill(&folder.build("{elevation: dem.tif}").unwrap().0) < 0.01);
}

#[test]
fn heights_that_may_be_feet_are_never_just_taken_for_metres() {
    let folder = Folder::new();
    folder.raster("plane.tif", "EPSG:2264", 3.0, hill);
    assert!(folder.build("{elevation: plane.tif}").unwrap_err().contains("may be feet or metres"));
    // No ground in North Carolina is as high as 4000 m.
    folder.raster("high.tif", "EPSG:2264", 3.0, |_| 4000.0);
    let (world, warnings) = folder.build("{elevation: high.tif}").unwrap();
    assert!(
        (world.frame.elevation_m - 4000.0 * US_SURVEY_FOOT).abs() < 1e-3 && warnings.contains("only as feet")
    );
    folder.raster("peak.tif", UTM, 1.0, |point| hill(point) + 12_000.0);
    assert!(folder.build("{elevation: peak.tif}").unwrap_err().contains("`site.vertical_unit`"));
}

#[test]
fn tiles_join_without_a_seam_however_they_are_named() {
    let (folder, centre) = (Folder::new(), Crs::parse(UTM).unwrap().project([HILL_TOP])[0]);
    std::fs::create_dir(folder.path("tiles [1]")).unwrap();
    for (index, (east, north)) in
        [(-200.0, 0.0), (0.0, 0.0), (-200.0, 200.0), (0.0, 200.0)].into_iter().enumerate()
    {
        let transform = [centre.x + 7.3 + east, 1.0, 0.0, centre.y - 4.6 + north, 0.0, -1.0];
        folder.raster_at(&format!("tiles [1]/{index}.tif"), UTM, transform, HILL_TOP, hill);
    }
    std::fs::write(folder.path("tiles [1]/0.tif.aux.xml"), "<PAMDataset/>").unwrap();
    let list = "['tiles [1]/3.tif', 'tiles [1]/1.tif', 'tiles [1]/0.tif', 'tiles [1]/2.tif']";
    for files in ["'tiles [1]'", "tiles*/*", "{files: 'tiles*/?.tif'}", list] {
        let (world, warnings) = folder.build(&format!("{{elevation: {files}}}")).unwrap();
        assert!(error_from_hill(&world) < 0.01 && warnings.is_empty(), "{files}: {warnings}");
    }
    assert!(folder.build("{elevation: '*.asc'}").unwrap_err().contains("no file matches"));
}

#[test]
fn of_files_that_overlap_the_user_chooses_the_first() {
    let folder = Folder::new();
    folder.raster("fine.tif", UTM, 0.5, |point| if point.x > 20.0 { f64::NAN } else { 130.0 });
    folder.raster("coarse.tif", "EPSG:4326", 5e-5, |_| 125.0);
    let (world, _) = folder.build("{elevation: [fine.tif, coarse.tif]}").unwrap();
    assert_eq!([0.0, 30.0, -200.0].map(|x| elevation(&world, x, 0.0)), [130.0, 125.0, 125.0].map(Some));
    assert!(folder.build("{elevation: '*.tif'}").unwrap_err().contains("cover the same ground"));
}

#[test]
fn only_the_window_is_read_and_at_the_chosen_resolution() {
    let folder = Folder::new();
    folder.raster("dem.tif", UTM, 1.0, hill);
    let (world, _) = folder.build("{elevation: dem.tif, margin: 30, resolution: 5}").unwrap();
    assert_eq!(world.ground.base().size(), [13, 13]);
    assert!((elevation(&world, 25.0, -20.0).unwrap() - hill(Point2::new(25.0, -20.0))).abs() < 0.03);
}

#[test]
fn too_much_ground_is_refused_with_the_setting_to_change() {
    let folder = Folder::new();
    folder.raster("dem.tif", UTM, 200.0, |_| 5.0);
    let error = folder.build("{elevation: dem.tif, margin: 10 km, resolution: 1}").unwrap_err();
    assert!(error.contains("set `site.resolution` to 2 m or more"), "{error}");
}

#[test]
fn a_damaged_raster_is_read_or_refused() {
    let folder = Folder::new();
    drop(folder.raster("dem.tif", "EPSG:32617", 1.0, hill));
    folder.build_on_damaged("dem.tif");
}

#[test]
fn coarser_ground_is_the_mean_of_every_cell() {
    for (resolution, offset) in [(5.0, 1.0), (5.0, 2.0), (1.5, 0.7), (2.0, 1.0)] {
        let folder = Folder::new();
        // One cell wide and 1 m high, so that 1 m² stands in each section across it.
        let centre = Crs::parse(UTM).unwrap().project([HILL_TOP])[0];
        let transform = [centre.x - 100.5 + offset, 1.0, 0.0, centre.y + 100.0, 0.0, -1.0];
        folder.raster_at("dem.tif", UTM, transform, HILL_TOP, |at| {
            100.0 + f64::from((at.x - offset).abs() < 0.5)
        });
        let (world, _) =
            folder.build(&format!("{{elevation: dem.tif, margin: 20, resolution: {resolution}}}")).unwrap();
        let section: f64 =
            (-3..=3).map(|step| elevation(&world, f64::from(step) * resolution, 0.0).unwrap() - 100.0).sum();
        assert!((section * resolution - 1.0).abs() < 0.2, "{resolution}, {offset}: {}", section * resolution);
    }
}

#[test]
fn an_overview_never_becomes_ground_or_a_class() {
    let folder = Folder::new();
    let mut dataset = folder.raster("dem.tif", UTM, 1.0, hill);
    dataset.build_overviews("NEAREST", &[2], &[]).unwrap();
    let mut overview = dataset.rasterband(1).unwrap().overview(0).unwrap();
    overview.fill(500.0, None).unwrap();
    drop(dataset);
    let (world, _) = folder.build("{elevation: dem.tif, margin: 40, resolution: 6}").unwrap();
    assert!((elevation(&world, 24.0, -18.0).unwrap() - hill(Point2::new(24.0, -18.0))).abs() < 0.05);
    let raster = crate::raster::Raster::open(&folder.path("dem.tif"), |crs, _| Ok(crs.unwrap())).unwrap();
    let window = raster.window(&world.frame, world.ground.base().area(), 6.0).unwrap();
    assert!(raster.read(1, &window).unwrap().iter().all(|value| *value < 200.0));
}

#[test]
fn datums_are_converted_where_proj_has_the_grid_and_refused_otherwise() {
    let (folder, geoid) = (Folder::new(), flat_geoid());
    let half = |name: &str, crs: &str, side: f64, height: f64| {
        folder.raster(name, crs, 1e-5, |at| if at.x * side > -5.0 { height } else { f64::NAN });
    };
    half("sea.tif", "EPSG:4326+5773", -1.0, 100.0);
    half("ellipsoid.tif", "EPSG:4979", 1.0, 100.0 + geoid);
    half("national.tif", "EPSG:4326+5701", 1.0, 100.0);
    let (world, _) = folder.build("{elevation: [sea.tif, ellipsoid.tif]}").unwrap();
    assert!(
        (elevation(&world, 50.0, 0.0).unwrap() - 100.0).abs() < 0.01
            && world.datum.above_ellipsoid(None) == geoid
    );
    assert_eq!(folder.build("{elevation: ellipsoid.tif}").unwrap().0.datum.above_ellipsoid(Some(5.0)), 0.0);
    let error = folder.build("{elevation: [sea.tif, national.tif]}").unwrap_err();
    assert!(error.contains("EGM96") && error.contains("Newlyn"), "{error}");
}

fn flat_geoid() -> f64 {
    Folder::new()
        .build("{origin: {lat: 35.1, lon: -79.1}, generate: {size: [20, 20]}}")
        .unwrap()
        .0
        .datum
        .geoid_height
}

#[test]
fn the_geoid_has_the_heights_that_its_makers_publish() {
    // Test points of the NGA's program for EGM96.
    for (lat, lon, height) in
        [(38.628155, -90.220845, -31.628), (-14.621217, -54.978886, -2.969), (38.625473, -0.0005, 50.066)]
    {
        let found = crate::vertical::of_site(None, GeoPoint { lat, lon }, None).unwrap();
        assert!((found.geoid_height - height).abs() < 0.1, "{lat}, {lon}: {found:?}");
    }
}

#[test]
fn rows_of_x_y_and_z_are_a_grid_in_any_order_and_with_cells_missing() {
    let (folder, centre) = (Folder::new(), Crs::parse(UTM).unwrap().project([HILL_TOP])[0]);
    let cells = (-20..20)
        .flat_map(|x| (-20..20).map(move |y| (f64::from(x), f64::from(-y))))
        .filter(|(x, y)| x + y < 30.0);
    let rows: String = cells
        .map(|(x, y)| format!("{:.2};{:.2};{:.2}\n", centre.y + y, centre.x + x, 50.0 + 0.1 * x))
        .collect();
    std::fs::write(folder.path("a.xyz"), format!("Northing;Easting;Height\n{}", rows.replace('.', ",")))
        .unwrap();
    let (world, _) = folder.build("{elevation: a.xyz, crs: 'EPSG:32617'}").unwrap();
    assert!(
        (elevation(&world, 10.0, 0.0).unwrap() - 51.0).abs() < 0.01
            && elevation(&world, 18.0, 18.0).is_none()
    );
}
