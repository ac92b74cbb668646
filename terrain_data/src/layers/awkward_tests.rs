//! Layers as they come from other tools: in pieces, overlapping, as tables, and with concave faces.

use approx::assert_abs_diff_eq;
use nalgebra::{Point2, Point3};

use super::tests::{FLAT, flat, height, lay, write_squares};
use crate::fixtures::Folder;

/// A site whose files are in its own metres.
const LOCAL: &str = "origin: {lat: 35.1, lon: -79.1}\nlocal_grid: {}\n";

fn folder_with(name: &str, text: &str) -> Folder {
    let folder = Folder::new();
    std::fs::write(folder.path(name), text).unwrap();
    folder
}

#[test]
fn where_the_pieces_of_a_layer_meet_nothing_adds_up() {
    let folder =
        folder_with("line.csv", "WKT,id\n\"LINESTRING (-50 0, 0 0)\",1\n\"LINESTRING (0 0, 50 0)\",2\n");
    let at_joint = |layer: &str| {
        height(
            &lay(&folder, &format!("{LOCAL}generate: {{size: [200, 200]}}"), &[layer]).unwrap().0,
            0.02,
            0.0,
        )
    };
    assert_abs_diff_eq!(at_joint("half_round: {from: line.csv, height: 0.3}"), 0.3, epsilon = 2e-3);
    assert_abs_diff_eq!(
        at_joint("earthwork: {from: {file: line.csv, width: 6}, raise: 1}"),
        1.0,
        epsilon = 1e-4
    );

    folder.raster("dem.tif", "EPSG:32617", 1.0, |at| 100.0 + 0.1 * at.x);
    let (world, _) =
        lay(&folder, &format!("{LOCAL}elevation: dem.tif"), &["roads: {from: line.csv, graded: true}"])
            .unwrap();
    for x in (-60..60).map(f64::from) {
        assert_abs_diff_eq!(height(&world, x, 1.0), 0.1 * x, epsilon = 2e-3);
    }
}

#[test]
fn only_the_detail_that_is_on_the_site_counts_towards_its_limit() {
    let ditch = "ditch: {from: {line: [[-30000, 0], [30000, 0]]}, width: 4, depth: 1}";
    assert_abs_diff_eq!(height(&flat(&[ditch]), 0.0, 0.0), -1.0, epsilon = 0.05);
    let zigzag: Vec<_> = (0..180).map(|leg| [leg % 2 * 190 - 95, leg - 90]).collect();
    let layer = format!("half_round: {{from: {{line: {zigzag:?}}}, height: 0.1}}");
    assert!(lay(&Folder::new(), FLAT, &[&layer]).err().unwrap().contains("heights of fine detail"));
}

#[test]
fn models_are_scattered_apart_cones_go_on_paving_and_a_barren_layer_is_reported() {
    let layers = [
        "surface: {is: concrete}",
        "objects: {model: cone, density: 9 /ha}",
        "objects: {model: person, density: 9 /ha}",
        "rocks: {}",
    ];
    let (world, warnings) = lay(&Folder::new(), FLAT, &layers).unwrap();
    let all = world.scenery.all();
    assert!(
        all.len() > 60 && all[1..].iter().all(|object| object.pose.translation != all[0].pose.translation)
    );
    assert!(warnings.contains("no rocks are placed"), "{warnings}");
}

#[test]
fn a_roof_from_a_raster_is_at_its_elevation_on_a_slope() {
    let folder = Folder::new();
    folder.raster("dem.tif", "EPSG:32617", 1.0, |at| 100.0 + 0.1 * at.x);
    folder.raster("roofs.tif", "EPSG:32617", 1.0, |_| 110.0);
    let layer = "buildings: {from: {rectangle: [[-30, 10], [30, 30]]}, roofs: {file: roofs.tif, above: sea}}";
    let (world, _) = lay(&folder, &format!("{LOCAL}elevation: dem.tif"), &[layer]).unwrap();
    assert_abs_diff_eq!(world.scenery.all()[0].bounds().max.z, 10.0, epsilon = 0.01);
    let mistaken = lay(&folder, "elevation: dem.tif", &["trees: {canopy: {file: roofs.tif, above: ground}}"]);
    assert!(mistaken.err().unwrap().contains("check `above`"));
}

#[test]
fn a_table_gives_points_a_gpx_track_a_line_and_a_width_a_stand_off() {
    let folder = folder_with("trees.csv", "name;Lat;Lon;height\noak;35.1;-79.1;0\nash;35.1005;-79.1;21\n");
    let track = r#"<gpx version="1.1"><trk><trkseg><trkpt lat="35.0999" lon="-79.1"/><trkpt lat="35.1001" lon="-79.1"/></trkseg></trk></gpx>"#;
    std::fs::write(folder.path("track.gpx"), track).unwrap();
    write_squares(&folder, &[([0.0, 0.0], "")]);
    let layers = [
        "trees: {from: trees.csv, height: {attribute: height, default: 5}}",
        "clear: {from: {file: track.gpx, width: 4}}",
        "no_go: {from: {file: squares.geojson, width: 10}}",
    ];
    let (world, _) = lay(&folder, FLAT, &layers).unwrap();
    assert_eq!(
        world.scenery.all().iter().map(|tree| tree.bounds().max.z.round()).collect::<Vec<_>>(),
        [21.0]
    );
    assert_eq!([14.5, 15.5].map(|x| world.zones[0].contains(Point2::new(x, 0.0))), [true, false]);
}

#[test]
fn an_arch_of_one_concave_face_stays_open() {
    let outline = [[-4, 0], [-3, 0], [-3, 4], [3, 4], [3, 0], [4, 0], [4, 5], [-4, 5]];
    let vertices = outline.map(|[x, y]| format!("v {x} {y} 0 1 0 0\n")).concat();
    let folder = folder_with("arch.obj", &(vertices + "f 1 2 3 4 5 6 7 8\n"));
    let (world, _) = lay(&folder, FLAT, &["objects: {from: {points: [[0, 0]]}, model: arch.obj}"]).unwrap();
    let area = |[a, b, c]: [Point3<f32>; 3]| (b - a).cross(&(c - a)).norm() / 2.0;
    let mesh = &world.scenery.all()[0].mesh;
    assert_eq!(mesh.triangles().map(|triangle| area(triangle.corners)).sum::<f32>(), 8.0 * 5.0 - 6.0 * 4.0);
    assert_eq!(mesh.triangle(0).material.colour, nalgebra::Vector3::x());
}
