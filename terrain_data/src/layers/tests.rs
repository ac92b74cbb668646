//! Each kind of layer, from files that GDAL writes and from shapes written in place.

use approx::assert_abs_diff_eq;
use nalgebra::{Point2, Point3};
use world::objects::ObjectClass;
use world::{LocalFrame, World, ZoneRule};

use crate::crs::Crs;
use crate::fixtures::{Folder, HILL_TOP, hill};

pub(crate) const FLAT: &str = "origin: {lat: 35.1, lon: -79.1}\ngenerate: {size: [200, 200]}";

pub(crate) fn lay(folder: &Folder, site: &str, layers: &[&str]) -> Result<(World, String), String> {
    folder.build(&format!(
        "{site}\nlayers: [{}]",
        layers.iter().map(|layer| format!("{{{layer}}}")).collect::<Vec<_>>().join(", ")
    ))
}

pub(crate) fn flat(layers: &[&str]) -> World {
    lay(&Folder::new(), FLAT, layers).unwrap().0
}

pub(crate) fn height(world: &World, x: f64, y: f64) -> f64 {
    world.ground.at(Point2::new(x, y)).unwrap().height
}

fn surface(world: &World, x: f64, y: f64) -> &str {
    &world.cover.surface_at(Point2::new(x, y)).name
}

/// 3-D squares of 20 m, in a state plane in feet, each with its centre and its properties.
pub(crate) fn write_squares(folder: &Folder, squares: &[([f64; 2], &str)]) {
    let feature = |([x, y], properties): &([f64; 2], &str)| {
        let corners =
            [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0]].map(|[east, north]| {
                LocalFrame::about(HILL_TOP).to_geo(Point2::new(x + 10.0 * east, y + 10.0 * north))
            });
        let ring: Vec<_> =
            Crs::parse("EPSG:2264").unwrap().project(corners).iter().map(|at| [at.x, at.y, 7.0]).collect();
        format!(
            r#"{{"type": "Feature", "properties": {{{properties}}}, "geometry": {{"type": "MultiPolygon", "coordinates": [[{ring:?}]]}}}}"#
        )
    };
    let features = squares.iter().map(feature).collect::<Vec<_>>().join(",");
    let crs = r#"{"type": "name", "properties": {"name": "EPSG:2264"}}"#;
    let text = format!(r#"{{"type": "FeatureCollection", "crs": {crs}, "features": [{features}]}}"#);
    std::fs::write(folder.path("squares.geojson"), text).unwrap();
}

#[test]
fn land_cover_in_any_crs_lands_where_it_is_and_unknown_classes_are_named() {
    let folder = Folder::new();
    folder.raster("cover.tif", "EPSG:3857", 1.5, |at| {
        if at.y > 30.0 {
            7.0
        } else if at.x > 20.0 {
            71.0
        } else {
            31.0
        }
    });
    let (world, warnings) = lay(&folder, FLAT, &["surface: {from: cover.tif, classes: nlcd}"]).unwrap();
    assert_eq!(
        [(18.5, -40.0), (21.5, -40.0), (0.0, 32.0)].map(|(x, y)| surface(&world, x, y)),
        ["dirt", "grass", "firm_ground"]
    );
    assert!(warnings.contains("left as it was for the classes `7`"), "{warnings}");
}

#[test]
fn soils_come_from_an_attribute_and_a_road_carries_a_wheel_over_them() {
    let folder = Folder::new();
    write_squares(&folder, &[([-30.0, 0.0], r#""MUSYM": "BaB""#), ([30.0, 0.0], r#""MUSYM": "JT""#)]);
    let site = format!(
        "{FLAT}\nsoils: {{peat: {{n: 1, kc: 0, kphi: 80 kN, cohesion: 2 kPa, friction_angle: 20 deg, shear_modulus: 3 cm}}}}"
    );
    let soils = "soil: {from: squares.geojson, attribute: musym, classes: {BaB: dry_sand, other: peat}}";
    let (world, _) =
        lay(&folder, &site, &[soils, "roads: {from: {line: [[30, -50], [30, 50]]}, width: 4 m}"]).unwrap();
    let soil = |x| world.footing_at(Point2::new(x, 0.0)).soil.map(|soil| soil.kphi);
    assert_eq!([-41.0, -39.0, 27.5, 28.5].map(soil), [None, Some(1_528_430.0), Some(80e3), None]);
}

#[test]
fn imagery_is_draped_where_it_is_until_a_road_is_laid_over_it() {
    let folder = Folder::new();
    folder.raster(
        "photo.tif",
        "EPSG:32616",
        1.0,
        |at| if at.x > 10.0 && at.y > -20.0 { 4000.0 } else { 1000.0 },
    );
    let (world, _) =
        lay(&folder, FLAT, &["imagery: photo.tif", "roads: {from: {line: [[-50, 0], [-50, 9]]}}"]).unwrap();
    let pixel = |[x, y]: [f64; 2]| world.cover.imagery.as_ref().unwrap().at(Point2::new(x, y));
    assert_eq!([[12.0, -18.0], [8.0, -18.0], [12.0, -22.0]].map(|at| pixel(at)[1] / 10), [21, 4, 4]);
    assert_eq!(pixel([-50.0, 0.0])[3], 0);
}

#[test]
fn buildings_take_their_heights_from_an_attribute_and_nothing_grows_in_them() {
    let folder = Folder::new();
    write_squares(
        &folder,
        &[
            ([0.0, 0.0], r#""h": 50, "use": "shed""#),
            ([40.0, 0.0], r#""h": null, "use": "shed""#),
            ([0.0, 40.0], r#""use": "yard""#),
        ],
    );
    let buildings = "buildings: {from: {file: squares.geojson, where: {use: shed}}, height: {attribute: h, unit: ft, default: 4 m}}";
    let (world, _) = lay(&folder, FLAT, &[buildings, "trees: {density: 0.1 /m2}"]).unwrap();
    let (built, trees): (Vec<_>, Vec<_>) =
        world.scenery.all().into_iter().partition(|object| object.class == ObjectClass::Building);
    assert_eq!(built.iter().map(|building| building.bounds().max.z).collect::<Vec<_>>(), [15.24, 4.0]);
    assert!(trees.iter().all(|tree| tree.pose.translation.vector.xy().amax() > 9.7));
    assert!(trees.len().abs_diff((200 * 200 - 2 * 400) / 10) < 60, "{}", trees.len());
}

#[test]
fn trees_stand_where_the_canopy_is_and_are_as_tall() {
    let folder = Folder::new();
    folder.raster("dem.tif", "EPSG:32617", 1.0, hill);
    folder.raster("tops.tif", "EPSG:32617", 1.0, |at| hill(at) + if at.x > 0.0 { 12.0 } else { 0.3 });
    let (world, _) =
        lay(&folder, "elevation: dem.tif", &["trees: {canopy: {file: tops.tif, above: sea}}"]).unwrap();
    assert!(world.scenery.all().len() > 300);
    for tree in world.scenery.all() {
        let foot = tree.pose.translation;
        assert!(
            foot.x > -1.0
                && (f64::from(tree.bounds().max.z) - height(&world, foot.x, foot.y) - 12.0).abs() < 0.3
        );
    }
    let mistaken = lay(
        &folder,
        "elevation: dem.tif",
        &[
            "trees: {canopy: {file: tops.tif, above: ground, unit: ft}}",
            "trees: {canopy: {file: tops.tif, above: sea, unit: ft}}",
        ],
    );
    assert!(mistaken.unwrap_err().contains("check `above`"));
}

#[test]
fn a_raster_mask_serves_as_a_shape_and_a_wider_margin_moves_no_tree() {
    let folder = Folder::new();
    folder.raster("mask.tif", "EPSG:4326", 1e-5, |at| if at.coords.norm() < 30.0 { 43.0 } else { 71.0 });
    let trees = |margin: &str| {
        let (world, _) = lay(
            &folder,
            &format!("{FLAT}\nmargin: {margin}"),
            &["trees: {from: {file: mask.tif, values: [43]}}"],
        )
        .unwrap();
        world.scenery.all().into_iter().map(|tree| (tree.pose, tree.scale)).collect::<Vec<_>>()
    };
    assert_eq!(trees("40 m"), trees("90 m"));
    assert!(
        trees("40 m").len() > 45
            && trees("40 m").iter().all(|(pose, _)| pose.translation.vector.norm() < 31.0)
    );
}

#[test]
fn test_features_have_their_stated_shapes_on_a_coarse_grid() {
    let world = flat(&[
        "half_round: {from: {line: [[10, -5], [10, 5]]}, height: 8 in}",
        "step: {from: {rectangle: [[20.3, -5], [40, 5]]}, height: 0.3}",
        "ditch: {from: {line: [[50, -5], [50, 5]]}, width: 4 m, depth: 1 m}",
        "rough_track: {from: {line: [[-90, 20], [90, 60]]}, width: 4 m, rms: 1 in}",
    ]);
    for (x, expected) in [
        (9.75, 0.0),
        (10.0, 0.2032),
        (10.1, 0.1769),
        (20.27, 0.0),
        (20.33, 0.3),
        (30.0, 0.3),
        (51.0, -0.5),
        (52.1, 0.0),
    ] {
        assert_abs_diff_eq!(height(&world, x, 0.3), expected, epsilon = 2e-3);
    }
    let squares = (0..2000)
        .map(|step| height(&world, -90.0 + 0.09 * f64::from(step), 20.0 + 0.02 * f64::from(step)).powi(2));
    assert_abs_diff_eq!((squares.sum::<f64>() / 2000.0).sqrt(), 0.0254, epsilon = 5e-4);
}

#[test]
fn a_graded_road_is_level_across_and_an_earthwork_meets_the_old_ground() {
    let folder = Folder::new();
    folder.raster("dem.tif", "EPSG:32617", 1.0, hill);
    let road = "roads: {from: {line: [[0, -60], [0, 60]]}, width: 8 m, graded: true}";
    let pad = "earthwork: {from: {rectangle: [[30, 0], [50, 20]]}, level: {elevation: 125 m}, edge: 4 m}";
    let (world, _) =
        lay(&folder, "elevation: dem.tif\norigin: {lat: 35.1, lon: -79.1}", &[road, pad]).unwrap();
    let elevation = |x, y| height(&world, x, y) + world.frame.elevation_m;
    assert_abs_diff_eq!(elevation(-3.0, 5.0), elevation(3.0, 5.0), epsilon = 1e-3);
    assert_abs_diff_eq!(elevation(31.0, 19.0), 125.0, epsilon = 1e-3);
    for x in [-11.0, 11.0, 24.5] {
        assert_abs_diff_eq!(elevation(x, 5.0), hill(Point2::new(x, 5.0)), epsilon = 0.01);
    }
}

#[test]
fn trunks_and_barriers_are_solid_and_leaves_are_not() {
    let world = flat(&[
        "trees: {from: {points: [[0, 0]]}, model: conifer, height: 10 m}",
        "bushes: {from: {points: [[20, 0]]}}",
        "objects: {from: {line: [[40, -8], [40, 8]]}, model: jersey_barrier, name: gate}",
        "fences: {from: {line: [[60, -80], [60, 80]]}}",
    ]);
    let is_solid = |x, y, z| {
        let point = Point3::new(x, y, z);
        world.scenery.near(point, 0.3).iter().any(|object| !object.solid_triangles(point, 0.3).is_empty())
    };
    assert!(is_solid(0.0, 0.0, 1.0) && is_solid(40.0, 6.0, 0.5) && is_solid(60.0, 71.0, 0.9));
    assert!(!is_solid(1.2, 0.0, 3.5) && !is_solid(20.0, 0.0, 0.9) && !is_solid(40.0, 9.0, 0.5));
    assert_eq!(world.scenery.all().into_iter().filter(|object| object.to_string() == "`gate`").count(), 5);
}

#[test]
fn clearing_takes_what_is_in_an_area_or_has_a_name() {
    let cones = "objects: {from: {points: [[0, 0], [10, 0]]}, model: cone, name: marker}";
    let rocks = "rocks: {from: {points: [[0, 5], [10, 5]]}}";
    let left = |clear| {
        flat(&[cones, rocks, clear])
            .scenery
            .all()
            .into_iter()
            .map(|object| object.id % 10)
            .collect::<Vec<_>>()
    };
    assert_eq!(left("clear: {name: marker}"), [2, 3]);
    assert_eq!(left("clear: {from: {line: [[0, -9], [0, 9]], width: 3 m}}"), [1, 3]);
}

#[test]
fn zones_are_read_from_a_zone_list_with_their_names_and_limits() {
    let folder = Folder::new();
    let at = Crs::parse("EPSG:32617").unwrap().project([HILL_TOP])[0];
    let vertices = [[at.x - 9.0, at.y - 9.0], [at.x + 9.0, at.y - 9.0], [at.x, at.y + 9.0]];
    let text = format!(
        r#"{{"frame": "epsg_32617", "zones": [{{"label": "lot", "max_speed": 18, "vertices": {vertices:?}}}]}}"#
    );
    std::fs::write(folder.path("zones.json"), text).unwrap();
    let layer = "speed_zone: {from: zones.json, name: {attribute: label}, limit: {attribute: max_speed, unit: km/h}, physical: true}";
    let (world, _) = lay(&folder, FLAT, &[layer]).unwrap();
    assert_eq!((world.zones[0].name.as_str(), world.zones[0].rule), ("lot", ZoneRule::SpeedLimit(5.0)));
    assert!(world.zones[0].contains(Point2::origin()) && !world.zones[0].contains(Point2::new(8.0, 8.0)));
    assert_eq!(world.scenery.all().len(), 3);
}

#[test]
fn obj_and_gltf_are_stood_upright_facing_east() {
    use base64::Engine;
    let folder = Folder::new();
    std::fs::write(
        folder.path("fin.obj"),
        "mtllib fin.mtl\r\nusemtl red\r\nv 0 0 0\r\nv 0 0 4\r\nv 0 2 0\r\nf 1 2 3\r\n",
    )
    .unwrap();
    std::fs::write(folder.path("fin.mtl"), "newmtl red\nKd 1 0 0\n").unwrap();
    let data = base64::prelude::BASE64_STANDARD
        .encode([0_f32, 0., 0., 0., 0., 2., 0., 1., 0.].map(f32::to_le_bytes).as_flattened());
    let gltf = format!(
        r#"{{"asset": {{"version": "2.0"}}, "scenes": [{{"nodes": [0]}}], "nodes": [{{"children": [1], "scale": [2, 2, 2]}}, {{"mesh": 0}}],
        "meshes": [{{"primitives": [{{"attributes": {{"POSITION": 0}}, "material": 0}}]}}],
        "materials": [{{"pbrMetallicRoughness": {{"baseColorFactor": [1, 0, 0, 1]}}}}],
        "accessors": [{{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [0, 1, 2]}}],
        "bufferViews": [{{"buffer": 0, "byteLength": 36}}], "buffers": [{{"byteLength": 36, "uri": "data:application/octet-stream;base64,{data}"}}]}}"#
    );
    std::fs::write(folder.path("fin.gltf"), &gltf).unwrap();
    let place = |file: &str| {
        lay(&folder, FLAT, &[&format!("objects: {{from: {{points: [[10, 0]]}}, model: {file}}}")])
    };
    for file in ["fin.obj", "fin.gltf"] {
        let fin = place(file).unwrap().0.scenery.all()[0].clone();
        assert_eq!(fin.bounds().max, Point3::new(14.0, 0.0, 2.0));
        assert_eq!(fin.mesh.triangles().next().unwrap().material.colour, nalgebra::Vector3::x());
    }
    for (old, new) in
        [(r#""count": 3"#, r#""count": 30"#), (r#"{"mesh": 0}"#, r#"{"children": [0]}"#), ("VEC3", "VEC2")]
    {
        std::fs::write(folder.path("bad.gltf"), gltf.replace(old, new)).unwrap();
        assert!(place("bad.gltf").unwrap_err().contains("cannot read"), "{new}");
    }
}

#[test]
fn each_mistake_is_named_with_its_mend() {
    let folder = Folder::new();
    write_squares(&folder, &[([0.0, 0.0], r#""height": "tall", "limit": 30"#)]);
    for (layer, said) in [
        ("surface: {is: gras}", "did you mean `grass`?"),
        ("surface: {from: {line: [[0, 0], [9, 9]]}, is: mud}", "add a `width`"),
        ("soil: {from: squares.geojson, classes: {a: snow}}", "add `attribute: NAME`"),
        ("buildings: {from: squares.geojson, height: {attribute: hieght}}", "did you mean `height`?"),
        (
            "buildings: {from: squares.geojson, height: {attribute: height}}",
            "expected a length, found `tall`",
        ),
        ("no_go: {from: {file: squares.geojson, crs: 'EPSG:3857'}}", "far from the site"),
        ("no_go: {from: {points: [{lat: -79.1, lon: 35.1}], width: 9}}", "not swapped"),
        ("objects: {from: {points: [[0, 0]]}, model: jersy_barrier}", "did you mean `jersey_barrier`?"),
        ("trees: {density: 200}", "a bare number is in /m2"),
        ("walls: {from: {points: [[0, 0]]}}", "needs lines"),
        ("speed_zone: {from: squares.geojson, limit: {attribute: limit}}", "do not say their unit"),
    ] {
        let message = lay(&folder, FLAT, &[layer]).err().unwrap_or_default();
        assert!(message.contains("mission.yaml:3:") && message.contains(said), "{layer} gave: {message}");
    }
}

#[test]
fn a_bundled_site_takes_other_heights_and_more_layers() {
    let folder = Folder::new();
    let krc = world::GeoPoint { lat: 47.1632, lon: -88.5035 };
    let centre = Crs::parse("EPSG:32616").unwrap().project([krc])[0];
    folder.raster_at(
        "survey.tif",
        "EPSG:32616",
        [centre.x - 200.0, 2.0, 0.0, centre.y + 200.0, 0.0, -2.0],
        krc,
        |_| 301.0,
    );
    let site = "{base: krc, elevation: survey.tif, layers: [{surface: {from: {points: [[0, 0]], width: 5}, is: ice}}]}";
    let (world, _) = folder.build_at(site, krc).unwrap();
    assert_eq!(
        (world.frame.elevation_m, surface(&world, 0.0, 0.0), surface(&world, 40.0, 130.0)),
        (301.0, "ice", "gravel")
    );
}

#[test]
fn overlapping_woods_share_their_trees() {
    let folder = Folder::new();
    let plant = || lay(&folder, FLAT, &["trees: {from: squares.geojson, density: 0.1 /m2}"]).unwrap();
    write_squares(&folder, &[([0.0, 0.0], "")]);
    let once = plant().0.scenery.all().len();
    write_squares(&folder, &[([0.0, 0.0], ""), ([0.0, 0.0], "")]);
    assert!(once > 30 && plant().0.scenery.all().len() == once);
}

/// The longitude and the latitude of a point of the site.
pub(crate) fn degrees(x: f64, y: f64) -> [f64; 2] {
    let place = LocalFrame::about(HILL_TOP).to_geo(Point2::new(x, y));
    [place.lon, place.lat]
}

/// Lays one layer on level ground, from a file with this content.
pub(crate) fn lay_file(
    name: &str,
    content: impl AsRef<[u8]>,
    layer: &str,
) -> Result<(World, String), String> {
    let folder = Folder::new();
    std::fs::write(folder.path(name), content).unwrap();
    lay(&folder, FLAT, &[layer])
}
