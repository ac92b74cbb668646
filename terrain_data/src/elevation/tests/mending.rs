use nalgebra::Point2;

use super::{elevation, error_from_hill};
use crate::fixtures::{Folder, hill};

const UTM: &str = "EPSG:32617";

/// The hill with a hole 5 m wide at the origin, and one 30 m wide at x = 80 m.
fn holed(marker: f64) -> impl Fn(Point2<f64>) -> f64 {
    move |point| {
        let is_missing = point.coords.norm() < 2.5 || (point - Point2::new(78.0, 0.0)).norm() < 15.0;
        if is_missing { marker } else { hill(point) }
    }
}

/// Known error: no-data becomes a pit or a spike.
#[test]
fn small_holes_are_filled_and_reported_and_large_ones_are_out_of_bounds() {
    let markers =
        [(-9999.0, true), (110.0, true), (f64::NAN, false), (-9999.0, false), (-3.4e38, false), (0.0, false)];
    for (marker, is_declared) in markers {
        let folder = Folder::new();
        let dataset = folder.raster("dem.tif", UTM, 1.0, holed(marker));
        dataset.rasterband(1).unwrap().set_no_data_value(is_declared.then_some(marker)).unwrap();
        drop(dataset);
        let (world, warnings) = folder.build("{elevation: dem.tif}").unwrap();
        assert!(error_from_hill(&world) < 0.02, "{marker}");
        assert_eq!(
            (world.ground.at(Point2::origin()).unwrap().height, elevation(&world, 78.0, 0.0)),
            (0.0, None)
        );
        assert!(warnings.contains("filled 1 hole"), "{warnings}");
        assert_eq!(warnings.contains("taken as having no data"), !is_declared && !marker.is_nan());
    }
}

#[test]
fn the_user_says_how_large_a_hole_may_be() {
    let folder = Folder::new();
    folder.raster("dem.tif", UTM, 1.0, holed(f64::NAN));
    let has_ground = |size: &str| {
        let (world, _) =
            folder.build(&format!("{{elevation: {{file: dem.tif, largest_hole: {size}}}}}")).unwrap();
        [0.0, 78.0].map(|x| elevation(&world, x, 0.0).is_some())
    };
    assert_eq!([has_ground("0"), has_ground("40 m")], [[false, false], [true, true]]);
}

#[test]
fn stairs_are_warned_of_and_smoothing_gives_the_slope_back() {
    let folder = Folder::new();
    folder.raster("dem.tif", UTM, 1.0, |point| (100.3 + 0.1 * point.x + 0.03 * point.y).round());
    let worst_slope_error = |keys: &str| {
        let (world, warnings) = folder.build(&format!("{{elevation: dem.tif, {keys}}}")).unwrap();
        let errors =
            (-50..50).map(|x| (world.ground.at(Point2::new(x.into(), 0.2)).unwrap().slope.x - 0.1).abs());
        (errors.fold(0.0, f64::max), warnings)
    };
    let (error, warnings) = worst_slope_error("");
    assert!(
        error > 0.4 && warnings.contains("stair-stepped") && warnings.contains("site.smoothing: 3"),
        "{warnings}"
    );
    let (error, warnings) = worst_slope_error("smoothing: 20 m");
    assert!(error < 0.01 && warnings.is_empty(), "{error}");
}

#[test]
fn stairs_that_have_been_resampled_are_still_stairs() {
    let folder = Folder::new();
    folder.raster("dem.tif", UTM, 1.0, |point| {
        100.0 + (point.x / 10.0).floor() + (point.x.rem_euclid(10.0) / 2.0).min(1.0)
    });
    assert!(folder.build("{elevation: dem.tif}").unwrap().1.contains("1.00 m up at once"));
}

#[test]
fn a_wall_is_not_a_staircase() {
    let folder = Folder::new();
    folder.raster("dem.tif", UTM, 1.0, |point| if point.x > 9.0 { 101.0 } else { 100.0 });
    assert_eq!(folder.build("{elevation: dem.tif}").unwrap().1, "");
}

#[test]
fn smoothing_keeps_a_plane_up_to_its_edges() {
    let folder = Folder::new();
    let plane = |point: Point2<f64>| 50.0 + 0.2 * point.x - 0.1 * point.y;
    folder.raster("dem.tif", UTM, 1.0, plane);
    let (world, _) = folder.build("{elevation: dem.tif, smoothing: 15, margin: 40}").unwrap();
    assert!((elevation(&world, 39.5, -39.5).unwrap() - plane(Point2::new(39.5, -39.5))).abs() < 1e-3);
}

/// The hill with a hole and a border of `marker`, whose edges a resampler has blended over `width` metres.
fn smeared(marker: f64, width: f64) -> impl Fn(Point2<f64>) -> f64 {
    move |point| {
        let clearance =
            ((point - Point2::new(30.3, 0.0)).norm() - 1.5).min(85.0 - (0.9 * point.x + 0.4 * point.y).abs());
        let share = (clearance / width).clamp(0.0, 1.0);
        marker * (1.0 - share) + hill(point) * share
    }
}

#[test]
fn no_blend_of_a_marker_becomes_ground() {
    for (marker, width) in [
        (-9999.0, 1.0),
        (-9999.0, 6.0),
        (0.0, 1.0),
        (0.0, 3.0),
        (32767.0, 1.5),
        (-32768.0, 2.0),
        (-3.4e38, 1.0),
    ] {
        let folder = Folder::new();
        folder.raster("dem.tif", UTM, 1.0, smeared(marker, width));
        let (world, warnings) = folder.build("{elevation: {file: dem.tif, largest_hole: 0}}").unwrap();
        let points = (-95..95).flat_map(|x| (-95..95).map(move |y| Point2::new(f64::from(x), f64::from(y))));
        let errors: Vec<f64> =
            points.filter_map(|at| Some((elevation(&world, at.x, at.y)? - hill(at)).abs())).collect();
        assert!(
            errors.len() > 25_000 && errors.iter().all(|error| *error < 0.1),
            "{marker}, {width}: {}",
            errors.len()
        );
        assert!(warnings.contains("taken as having no data"), "{warnings}");
    }
}

#[test]
fn a_border_of_zeros_is_no_ground_but_a_sea_and_a_floor_are() {
    let at_the_edge = |value: &dyn Fn(Point2<f64>) -> f64, keys: &str| {
        let folder = Folder::new();
        folder.raster("dem.tif", UTM, 1.0, value);
        let (world, _) = folder.build(&format!("{{elevation: {{file: dem.tif, {keys}}}}}")).unwrap();
        elevation(&world, 80.0, 0.0).map(|height| (height * 1e3).round())
    };
    let low_ground =
        |at: Point2<f64>| if at.x + 0.1 * at.y > 50.0 { 0.0 } else { 3.0 + 0.01 * at.x + 0.01 * at.y };
    assert_eq!([at_the_edge(&low_ground, ""), at_the_edge(&low_ground, "nodata: none")], [None, Some(0.0)]);
    assert_eq!(at_the_edge(&|at| (0.05 * (50.0 - at.x)).max(0.0), ""), Some(0.0));
    assert_eq!(at_the_edge(&|at| if at.coords.amax() < 20.0 { 2.0 } else { 0.0 }, ""), Some(0.0));
}
