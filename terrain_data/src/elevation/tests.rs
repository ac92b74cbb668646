use nalgebra::Point2;

use crate::fixtures::{Folder, HILL_TOP, hill};

/// Known fault: a file in degrees shows nothing, or comes out millimetres wide.
#[test]
fn one_hill_is_the_same_ground_in_every_crs() {
    // Degrees, UTM far from its meridian, Web Mercator, and a state plane in US survey feet.
    for (crs, cell) in [("EPSG:4326", 1e-5), ("EPSG:32616", 1.0), ("EPSG:3857", 1.5), ("EPSG:2264", 3.0)] {
        let folder = Folder::new();
        folder.raster("dem.tif", crs, cell, hill);
        let (world, _) = folder.build("{elevation: dem.tif, vertical_unit: m}").unwrap();
        assert_eq!(world.frame.origin, HILL_TOP);
        for point in [[0.0, 0.0], [40.0, 0.3], [-0.7, 55.0], [-33.3, -41.1]].map(Point2::from) {
            let elevation = world.ground.at(point).unwrap().height + world.frame.elevation_m;
            assert!((elevation - hill(point)).abs() < 0.01, "{crs} at {point}: {elevation}");
        }
    }
}

#[test]
fn an_unknown_crs_is_refused_by_name() {
    let folder = Folder::new();
    folder.raster("dem.tif", "EPSG:32617", 1.0, hill);
    assert!(
        folder
            .build("{elevation: dem.tif, crs: 'EPSG:999999'}")
            .unwrap_err()
            .contains("`EPSG:999999` is not a CRS")
    );
}
