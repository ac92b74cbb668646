//! Nothing that could make a run easier is lost on its way from a file into a layer.

use config::InputSummary;
use nalgebra::Point2;

use super::tests::{FLAT, degrees, lay, lay_file, write_squares};
use crate::fixtures::Folder;

/// Rows of a name, a latitude and a longitude, along the site's x axis.
fn table(header: &str, names: &[&str]) -> String {
    let row = |(index, name): (u8, &&str)| {
        let [lon, lat] = degrees(10.0 * f64::from(index), 0.0);
        format!("{name},{lat},{lon}\n")
    };
    header.to_owned() + &(0..).zip(names).map(row).collect::<String>()
}

fn cones(text: &str) -> Result<usize, String> {
    lay_file("cones.csv", text, "objects: {model: cone, from: cones.csv}")
        .map(|(world, _)| world.scenery.all().len())
}

#[test]
fn a_layer_reads_the_tables_that_a_route_does() {
    let names = ["A", "Pipe 12\"", "#3", "Pipe 8\""];
    for header in ["Cones on 3 May\nName,Latitude (deg),Longitude (deg)\n", "name,y,x\n", ""] {
        assert_eq!(cones(&table(header, &names)), Ok(4), "{header}");
    }
    // With a site to check them against, a count and a height cannot be taken for the position.
    assert_eq!(cones(&table("", &["1", "2"]).replace('\n', ",80.5\n")), Ok(2));
    let [lon, lat] = degrees(5.0, 5.0);
    assert!(cones(&format!("{lon},{lat}")).unwrap_err().contains("columns: [lon, lat]"));
}

#[test]
fn a_row_that_is_not_placed_is_named() {
    let (rows, [lon, lat]) = (table("name,lat,lon\n", &["A"]), degrees(40.0, 0.0));
    for (row, said) in [
        (format!("B,{lat},{}", -lon), "check its signs"),
        (format!("B,{lon},{lat}"), "check its signs"),
        ("B,0,0".into(), "give it a position"),
        ("B,,".into(), "cones.csv:3: expected a coordinate"),
        (format!("B,{},{lon}", lat * 1e6), "not on the Earth"),
    ] {
        let error = cones(&(rows.clone() + &row)).unwrap_err();
        assert!(error.contains(said), "{row} gave: {error}");
    }
    let (count, accounts) = InputSummary::collect(|| cones(&format!("{rows}B,{},{lon}", lat + 0.01)));
    assert_eq!(count, Ok(1));
    assert!(accounts[0].to_string().ends_with("used 1 of 2 rows; left out 1 off the site (`B` at line 3)"));
}

#[test]
fn a_filter_ignores_case_and_never_picks_nothing_in_silence() {
    let folder = Folder::new();
    let kinds = [r#""type": "Wetland""#, r#""type": "wetland ""#, r#""type": "fence", "open": true"#];
    write_squares(&folder, &kinds.map(|kind| ([0.0, 0.0], kind)));
    let zones = |filter: &str| {
        lay(&folder, FLAT, &[&format!("no_go: {{from: {{file: squares.geojson, where: {{{filter}}}}}}}")])
            .map(|(world, _)| world.zones.len())
    };
    assert_eq!(
        ["type: WETLAND", "type: [fence, quarry]", "open: 1", "type: '*'"].map(zones),
        [Ok(2), Ok(1), Ok(1), Ok(3)]
    );
    for (filter, said) in [
        ("type: swamp", "`type` has `Wetland`, `wetland`, `fence`"),
        ("type: [wetland, fense]", "did you mean `fence`?"),
        ("type: wetland, open: true", "no feature has all"),
        ("typ: wetland", "did you mean `type`?"),
    ] {
        assert!(zones(filter).unwrap_err().contains(said), "{filter}");
    }
    folder.raster("cover.tif", "EPSG:32617", 1.0, |_| 41.0);
    for layer in
        ["no_go: {from: {file: cover.tif, values: [90]}}", "surface: {from: cover.tif, classes: {90: mud}}"]
    {
        assert!(lay(&folder, FLAT, &[layer]).err().unwrap().contains("has `41`"), "{layer}");
    }
}

#[test]
fn a_feature_that_cannot_be_read_refuses_its_file() {
    let ring = [[0.0, 0.0], [9.0, 0.0], [9.0, 9.0], [0.0, 0.0]].map(|[x, y]| degrees(x, y));
    for (geometry, said) in [
        ("null".into(), "it has no shape"),
        (format!(r#"{{"type": "Polygon", "coordinates": {ring:?}}}"#), "is not a position"),
        (
            format!(r#"{{"type": "MultiPolygon", "coordinates": [[{ring:?}], [[[1, null]]]]}}"#),
            "is not a position",
        ),
        (format!(r#"{{"type": "Polygon", "coordinates": [{:?}]}}"#, &ring[..2]), "too few points"),
        (format!(r#"{{"type": "Poligon", "coordinates": [{ring:?}]}}"#), "not a type"),
    ] {
        let good = format!(r#"{{"geometry": {{"type": "Polygon", "coordinates": [{ring:?}]}}}}"#);
        let text = format!(
            r#"{{"features": [{good}, {{"properties": {{"name": "pit"}}, "geometry": {geometry}}}]}}"#
        );
        let error = lay_file("a.geojson", text, "no_go: {from: a.geojson}").err().unwrap();
        assert!(error.contains("`pit` at feature 2") && error.contains(said), "{geometry} gave: {error}");
    }
}

#[test]
fn a_folder_of_a_kml_has_the_folders_in_it_and_a_link_is_refused() {
    let ring = [[0.0, 0.0], [9.0, 0.0], [9.0, 9.0], [0.0, 0.0]]
        .map(|[x, y]| format!("{},{} ", degrees(x, y)[0], degrees(x, y)[1]));
    let zone = format!(
        "<Placemark><Polygon><outerBoundaryIs><LinearRing><coordinates>{}</coordinates></LinearRing></outerBoundaryIs></Polygon></Placemark>",
        ring.concat()
    );
    let kml = format!(
        "<kml><Document>{zone}<Folder><name>Zones</name>{zone}<Folder>{zone}</Folder></Folder></Document></kml>"
    );
    let zones = |kml: &str, layer: &str| {
        lay_file("a.kml", kml, &format!("no_go: {{from: {{file: a.kml, {layer}}}}}"))
            .map(|(world, _)| world.zones.len())
    };
    assert_eq!([zones(&kml, "layer: Zones"), zones(&kml, "layer: all")], [Ok(2), Ok(3)]);
    assert!(zones(&kml, "").unwrap_err().contains("has 3 layers"));
    assert!(
        zones(&kml.replace("</Document>", "<NetworkLink/></Document>"), "layer: all")
            .unwrap_err()
            .contains("not followed")
    );
}

#[test]
fn heights_are_read_as_maps_write_them_and_a_bad_one_is_named() {
    let folder = Folder::new();
    let build = |height: &str| {
        write_squares(&folder, &[([0.0, 0.0], &format!(r#""name": "Mill", "h": {height:?}"#))]);
        let built = lay(&folder, FLAT, &["buildings: {from: squares.geojson, height: {attribute: h}}"]);
        built.map(|(world, _)| (world.scenery.all()[0].bounds().max.z * 100.0).round() / 100.0)
    };
    for (height, metres) in
        [("60'", 18.29), ("24'6\"", 7.47), ("7,5", 7.5), ("12 meters", 12.0), ("~9m", 9.0), ("30 feet", 9.14)]
    {
        assert_eq!(build(height), Ok(metres), "{height}");
    }
    assert!(build("tall").unwrap_err().contains("the `h` of `Mill` at feature 1"));
}

#[test]
fn a_zone_one_pixel_wide_is_kept_however_fine_the_raster() {
    let folder = Folder::new();
    folder.raster("mask.tif", "EPSG:32617", 0.02, |at| f64::from((0.41..0.435).contains(&at.x)));
    let (world, _) = lay(&folder, FLAT, &["no_go: {from: mask.tif}"]).unwrap();
    assert!(world.zones.iter().any(|zone| zone.meets([Point2::origin(), Point2::new(1.0, 0.0)])));
}

#[test]
fn degrees_are_not_taken_for_metres() {
    let corners = [degrees(20.0, -20.0), degrees(60.0, 20.0)];
    let error =
        lay(&Folder::new(), FLAT, &[&format!("no_go: {{from: {{rectangle: {corners:?}}}}}")]).err().unwrap();
    assert!(
        error.contains("looks like degrees") && error.contains(&format!("{{lat: {}", corners[0][1])),
        "{error}"
    );
    let [[west, south], [east, north]] = corners;
    let shape = format!("POLYGON (({west} {south}, {east} {south}, {east} {north}, {west} {south}))");
    assert!(
        lay_file("a.wkt", shape, "no_go: {from: a.wkt}").unwrap().0.zones[0]
            .contains(Point2::new(55.0, -15.0))
    );
}

#[test]
fn what_stands_over_a_hole_in_the_ground_is_still_there() {
    let folder = Folder::new();
    folder.raster("dem.tif", "EPSG:32617", 1.0, |at| {
        if (at.x - 40.0).abs().max(at.y.abs()) < 20.0 { f64::NAN } else { 100.0 }
    });
    let layers = [
        "buildings: {from: {rectangle: [[30, -5], [50, 5]]}, height: 30 m}",
        "objects: {from: {points: [[40, 10]]}, model: tower, height: 30 m}",
        "walls: {from: {line: [[30, -10], [50, -10]]}, height: 30 m}",
    ];
    let (world, _) = lay(&folder, "elevation: dem.tif\norigin: {lat: 35.1, lon: -79.1}", &layers).unwrap();
    assert_eq!(
        world.scenery.all().iter().map(|object| object.bounds().max.z.round()).collect::<Vec<_>>(),
        [30.0; 3]
    );
}

/// The corners of a square about a point of the x axis.
fn ring(x: f64, half: f64) -> Vec<[f64; 2]> {
    [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0]]
        .map(|[u, v]| degrees(x + u * half, v * half))
        .into()
}

#[test]
fn the_rings_of_a_polygon_are_outlines_or_holes_by_where_they_lie() {
    let mut rings = [ring(0.0, 20.0), ring(0.0, 10.0), ring(0.0, 3.0), ring(30.0, 10.0), ring(-50.0, 5.0)];
    for _ in 0..rings.len() {
        rings.rotate_left(1);
        let text = serde_json::json!({"type": "Polygon", "coordinates": rings}).to_string();
        let (world, _) = lay_file("a.geojson", &text, "no_go: {from: a.geojson}").unwrap();
        let is_forbidden = |x: f64| world.zones.iter().any(|zone| zone.contains(Point2::new(x, 0.0)));
        assert_eq!(
            [0.0, 6.0, 15.0, 30.0, -50.0, -35.0].map(is_forbidden),
            [true, false, true, true, true, false]
        );
        lay_file("a.geojson", &text, "water: {from: a.geojson}").unwrap();
    }
}

fn zipped(members: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, text) in members {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        std::io::Write::write_all(&mut archive, text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn no_part_of_an_archive_or_a_drawing_is_passed_over() {
    let sheet = "<sheetData><row r='7'><c><f>B1</f><v></v></c></row></sheetData>";
    let drawing = |header: &str, entity: &str| {
        let text = format!(
            "0 SECTION 2 HEADER {header}0 ENDSEC 0 SECTION 2 ENTITIES 0 POINT 8 trees 10 30.0 20 40.0 \
             0 {entity} 8 ponds 10 50.0 20 60.0 0 ENDSEC 0 EOF "
        );
        text.replace(' ', "\n").into_bytes()
    };
    let lay = |name: &str, content: &[u8], keys: &str| {
        lay_file(name, content, &format!("rocks: {{from: {{file: {name}, {keys}}}}}"))
            .map(|it| it.0.scenery.all().len())
    };
    for (name, content, said) in [
        ("a.zip", zipped(&[("a.kml", ""), ("b.shp", "")]), "holds b.shp as well as a.kml"),
        ("a.zip", zipped(&[("a.shp", ""), ("more/b.shp", "")]), "holds more/b.shp"),
        ("a.xlsx", zipped(&[("xl/worksheets/sheet1.xml", sheet)]), "row 7 of a sheet has only formulas"),
        ("a.dxf", drawing("", "REGION"), "it is a REGION"),
        (
            "a.dxf",
            drawing("0 ENDSEC 0 SECTION 2 BLOCKS 0 BLOCK 2 b 70 4 0 ENDBLK ", "POINT"),
            "refers to another",
        ),
        ("a.dxf", drawing("9 $INSUNITS 70 2 ", "POINT"), "says that it is in feet"),
    ] {
        let error = lay(name, &content, "").unwrap_err();
        assert!(error.contains(said), "{error}");
    }
    assert_eq!(lay("a.dxf", &drawing("", "REGION"), "where: {Layer: trees}"), Ok(1));
}

#[test]
fn arcs_enclose_the_areas_of_their_circles() {
    for (ring, share) in [
        ("CIRCULARSTRING(40 0,50 10,60 0,50 -10,40 0)", 1.0),
        ("CIRCULARSTRING(40 0,60 0,40 0)", 1.0),
        ("COMPOUNDCURVE(CIRCULARSTRING(60 0,50 10,40 0),(40 0,60 0))", 0.5),
        ("COMPOUNDCURVE(CIRCULARSTRING(60 0,40 0,50 10),(50 10,50 0,60 0))", 0.75),
    ] {
        let (world, _) = lay_file("a.wkt", format!("CURVEPOLYGON({ring})"), "no_go: {from: a.wkt}").unwrap();
        let points = (0..200).flat_map(|x| {
            (0..200).map(move |y| Point2::new(40.05 + 0.1 * f64::from(x), 0.1 * f64::from(y) - 9.95))
        });
        let area = 0.01 * points.filter(|point| world.zones[0].contains(*point)).count() as f64;
        assert!((area - share * 100.0 * std::f64::consts::PI).abs() < 0.5, "{ring}: {area}");
    }
}
