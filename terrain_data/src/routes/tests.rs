//! One route, saved in every format and spelling, must come out as the same points.

use std::fs;

use config::InputSummary;

use super::*;
use crate::fixtures::Folder;

const ROUTE: [(f64, f64); 3] = [(35.1, -79.1), (35.101, -79.102), (35.1025, -79.1015)];

pub(crate) fn read_with(
    name: &str,
    text: impl AsRef<[u8]>,
    options: &RouteFileOptions,
) -> Result<(ImportedRoute, String), String> {
    let (folder, mut warnings) = (Folder::new(), Vec::new());
    fs::write(folder.path(name), text).unwrap();
    let route =
        ImportedRoute::read(&folder.path(name), options, &mut warnings).map_err(|error| error.to_string())?;
    Ok((route, warnings.iter().map(InputError::to_string).collect()))
}

/// `row` for each point of the route, between `head` and `tail`. `LAT`, `LON` and `NO` stand for its own.
fn saved(head: &str, row: &str, between: &str, tail: &str) -> String {
    let fill = |(number, (lat, lon)): (u8, (f64, f64))| {
        let comma = |degrees: f64| degrees.to_string().replace('.', ",");
        let row = row
            .replace("L,AT", &comma(lat))
            .replace("L,ON", &comma(lon))
            .replace("WEST", &(-lon).to_string());
        row.replace("LAT", &lat.to_string())
            .replace("LON", &lon.to_string())
            .replace("NO", &number.to_string())
    };
    format!("{head}{}{tail}", (1..).zip(ROUTE).map(fill).collect::<Vec<_>>().join(between))
}

/// Gives the warnings.
fn assert_is_the_route(name: &str, text: &str) -> String {
    let (route, warnings) =
        read_with(name, text, &RouteFileOptions::default()).unwrap_or_else(|error| panic!("{text}\n{error}"));
    assert_eq!(route.points.iter().map(|point| (point.lat, point.lon)).collect::<Vec<_>>(), ROUTE, "{text}");
    warnings
}

#[test]
fn tables_are_read_however_they_are_saved() {
    for (head, row) in [
        ("lat,lon\n", "LAT,LON"),
        ("Longitude;Latitude\n", "L,ON;L,AT"),
        ("sep=;\nName;Breite;Länge;Höhe\n", "\"Tor; Nord\";L,AT;L,ON;12,5"),
        (
            "Patrol 2024, by lat and long\n\nid,\"Lat. (deg)\",\"Long. (deg)\",,\n,,,,\n",
            "NO,\"L,AT\",\"L,ON\",,",
        ),
        ("time\tGPSLongitude\tGPSLatitude\tlat_error\ns\tdeg\tdeg\tm\n", "NO.5\tLON\tLAT\t0.3"),
        ("# logged on the bench\n# lat [deg]  lon [deg]\n", "LAT   LON"),
        ("%time,field.latitude,field.longitude,x,y\n", "17000000NO,LAT,LON,NO.1,4.2"),
        ("name | lng | lat\n", "#NO | LON | LAT"),
        ("lat lon\n", "L,AT L,ON"),
        ("", "LAT° N, WEST° W"),
        ("", "WEST W;LAT N"),
    ] {
        assert_eq!(assert_is_the_route("route.csv", &saved(head, row, "\n", "\n\n")), "", "{head}");
    }
}

#[test]
fn what_a_table_leaves_unsaid_is_warned_of() {
    for (head, row, tail, warning) in [
        ("", "LAT LON", "", "which number is the latitude"),
        ("", "LAT,,LON", "", "which number is the latitude"),
        ("", "L,AT L,ON", "", "which number is the latitude"),
        ("Day 2\n", "WPNO, LAT, LON", "", "which number is the latitude"),
        ("X,Y\n", "LON,LAT", "", "taken as WGS 84 longitude and latitude"),
        ("name,lat,lon\n", "P,LAT,LON", "\nTotal,105.3,-237.3", "left out 1 taken for notes (line 5)"),
    ] {
        let warnings = assert_is_the_route("route.txt", &saved(head, row, "\n", tail));
        assert!(warnings.contains(warning), "{row}: {warnings}");
    }
    let (route, warnings) =
        read_with("east.txt", "139.76 35.68\n139.77 35.69", &RouteFileOptions::default()).unwrap();
    assert_eq!((route.points[0].lat, warnings.as_str()), (35.68, ""));
}

#[test]
fn every_text_format_gives_the_same_route() {
    let item = r#"{"command": 16, "frame": 3, "params": [0, 0, 0, null, LAT, LON, 50]}"#;
    let survey = r#"{"mission": {"items": [{"command": 22, "params": [0, 0, 0, 0, 35, -79, 9]},
        {"complexItemType": "survey", "TransectStyleComplexItem": {"Items": [{"command": 206}, "#;
    let home =
        "QGC WPL 110\n0 1 0 16 0 0 0 0 35 -79 9 1\n4 0 3 178 0 5 0 0 0 0 0 1\n5 0 3 16 0 0 0 0 0 0 9 1\n";
    for (name, head, row, between, tail) in [
        (
            "a.kml",
            "\n<?xml version='1.0'?><kml><Placemark><LineString><coordinates>",
            "LON, LAT, 0",
            " ",
            "</coordinates></LineString></Placemark></kml>",
        ),
        (
            "track.kml",
            "<kml><Placemark><gx:Track>",
            "<gx:coord>LON LAT 3</gx:coord>",
            "",
            "</gx:Track></Placemark></kml>",
        ),
        (
            "pins.kml",
            "<kml>",
            "<Placemark><Point><coordinates>LON,LAT</coordinates></Point></Placemark>",
            "",
            "</kml>",
        ),
        ("a.gpx", "<gpx><wpt lat='1' lon='1'/><rte>", "<rtept lat='LAT' lon='LON'/>", "", "</rte></gpx>"),
        ("a.xml", "<gpx><trk>", "<trkseg><trkpt lat='LAT' lon='LON'/></trkseg>", "", "</trk></gpx>"),
        ("a.json", r#"{"type": "LineString", "coordinates": ["#, "[LON, LAT, 5]", ",", "]}"),
        (
            "a.geojson",
            r#"{"features": ["#,
            r#"{"geometry": {"type": "Point", "coordinates": [LON, LAT]}}"#,
            ",",
            "]}",
        ),
        ("a.plan", survey, item, ",", "]}}]}}"),
        (
            "old.plan",
            r#"{"mission": {"items": ["#,
            r#"{"command": 16, "coordinate": [LAT, LON, 5]}"#,
            ",",
            "]}}",
        ),
        ("mission.txt", home, "NO\t0\t3\t16\t0\t0\t0\t0\tLAT\tLON\t9\t1", "\n", ""),
        ("quoted.csv", "\"QGC WPL 110\"\n", r#""NO",0,3,16,0,0,0,0,"LAT","LON",9,1"#, "\n", ""),
        ("nav2.yaml", "waypoints:\n", "- {latitude: LAT, longitude: LON, yaw: 1.5}", "\n", ""),
        ("named.yml", "frame: wgs84\n", "wpNO: {lat: LAT, lon: LON}", "\n", ""),
        ("list.json", "[", r#"{"position": {"lng": LON, "lat": LAT}}"#, ",", "]"),
    ] {
        assert_is_the_route(name, &saved(head, row, between, tail));
    }
}

#[test]
fn points_on_a_map_grid_need_their_crs() {
    // On the central meridian of UTM zone 17, where 999.6 m of the grid are 1 km of the ground.
    let options = RouteFileOptions { crs: Some("EPSG:32617".into()), ..Default::default() };
    for (name, text) in [
        ("a.yaml", "waypoints_x: [500000, 500000]\nwaypoints_y: [0, 999.6]"),
        ("a.csv", "name,pos_x,pos_y,rot_x,rot_y\nA,500000,0,0,1\nB,500000,999.6,0,1"),
        ("b.csv", "Northing;Easting\n0;500.000,0\n999,6;500 000"),
        ("a.txt", "500000 0 12.5\n500000 999.6 12.7"),
    ] {
        let (route, _) = read_with(name, text, &options).unwrap();
        assert!(
            (route.points[1].lon + 81.0).abs() < 1e-9 && (route.length() - 1000.0).abs() < 1e-3,
            "{name}"
        );
        let cause = if name == "a.txt" { "nothing says which columns" } else { "does not say its CRS" };
        assert!(read_with(name, text, &RouteFileOptions::default()).unwrap_err().contains(cause));
    }
    assert!(
        read_with("local.csv", "x,y\n0,0\n50,10", &RouteFileOptions::default())
            .unwrap_err()
            .contains("site.origin")
    );
}

#[test]
fn one_of_several_lines_is_chosen_by_name() {
    let text =
        "route,lat,lon\nout,35.1,-79.1\nout,35.2,-79.1\nback,35.2,-79.1\nback,35.15,-79.1\nback,35.1,-79.1";
    let read = |name: Option<&str>, settles_for_first| {
        read_with(
            "a.csv",
            text,
            &RouteFileOptions { name: name.map(Into::into), settles_for_first, ..Default::default() },
        )
    };
    assert!(read(None, false).unwrap_err().contains("2 lines: `out`, `back`"));
    assert!(read(Some("bakc"), false).unwrap_err().contains("did you mean `back`?"));
    assert_eq!(read(Some("Back"), false).unwrap().0.points.len(), 3);
    let (first, warnings) = read(None, true).unwrap();
    assert!(first.name == "out" && warnings.contains("this is the first"));
}

#[test]
fn parts_that_meet_are_one_line() {
    let text = r#"{"type": "MultiLineString", "coordinates": [[[1, 1], [1, 1.1]], [[1, 1.1], [1, 1.2]], [[5, 5], [5, 5.1]]]}"#;
    let (route, _) =
        read_with("a.json", text, &RouteFileOptions { settles_for_first: true, ..Default::default() })
            .unwrap();
    assert_eq!(route.lines, [("1".into(), 3), ("2".into(), 2)]);
}

#[test]
fn rows_of_names_are_looked_up_in_a_table_of_points() {
    let folder = Folder::new();
    fs::write(folder.path("paths.csv"), "name,poses\nlap,P3,P1,P3\n").unwrap();
    fs::write(folder.path("points.csv"), saved("name,lat,lon\n", "PNO,LAT,LON", "\n", "")).unwrap();
    let read = |points: Option<&str>| {
        let options = RouteFileOptions { points: points.map(|name| folder.path(name)), ..Default::default() };
        let route = ImportedRoute::read(&folder.path("paths.csv"), &options, &mut Vec::new());
        route.map(|route| route.points.iter().map(|point| point.lat).collect::<Vec<_>>())
    };
    assert_eq!(read(None).unwrap(), [35.1025, 35.1, 35.1025]);
    fs::copy(folder.path("points.csv"), folder.path("old points.csv")).unwrap();
    assert!(read(None).unwrap_err().message.contains("in both"));
    assert_eq!(read(Some("points.csv")).unwrap().len(), 3);
}

#[test]
fn each_mistake_is_given_its_place_and_its_cause() {
    let ring = "<kml><Placemark><Polygon><LinearRing><coordinates>1,1 1,2 2,2 1,1</coordinates></LinearRing></Polygon></Placemark></kml>";
    for (name, text, said) in [
        (
            "a.csv",
            "lat,lon\n\n35.1,-79.1\n\n35.2,n/a\n",
            "a.csv:5: expected a coordinate in `lon`, found `n/a`",
        ),
        ("a.csv", "lat,lon\n35.1,-79.1\n#N/A,#N/A\n35.2,-79.1", "a.csv:3: expected a coordinate"),
        ("a.txt", "35.1 x\n35.2 -79.1\n35.3 -79.1", "a.txt:1: expected a coordinate in column 2"),
        ("a.csv", "lat,lon\n35,1,-79,1\n35,2,-79,1", "a.csv:2: these commas may mark decimals"),
        ("a.csv", "x;y\n1,234;5,678\n2,234;5,678", "`1,234` may mark decimals or thousands"),
        ("a.csv", "lat,lon\n139.7,35.6\n139.8,35.6", "look swapped"),
        (
            "a.csv",
            "from_lat,from_lon,to_lat,to_lon\n1,1,2,2\n2,2,3,3",
            "may be in `from_lon` and `from_lat`, or in",
        ),
        ("a.csv", "lat,lon\n35.1,-79.1", "only one point"),
        ("a.txt", "Meet at the gate.", "found no positions"),
        ("a.gpx", " \n", "is empty"),
        ("a.gpx", "<gpx><rte>\n<rtept lat='1'/></rte></gpx>", "a.gpx:2: this point has no position"),
        ("a.kml", "<kml>\n<Placemark></kml>", "a.kml:2: this is not valid XML"),
        ("a.kml", ring, "a polygon is not one"),
        (
            "a.json",
            "{\"type\": \"LineString\", \"coordinates\": [[1, 1], [1, null]]}",
            "`[1,null]` is not a position",
        ),
        ("a.yaml", "x: [1, 2]\ny: [1]", "`x` has 2 entries, and `y` 1"),
        ("a.yaml", "w: [{lat: 1, lon: 1}, {lat: 1}]", "point 2 of `w`"),
        (
            "a.waypoints",
            "QGC WPL 110\n1 0 1 16 0 0 0 0 5 5 0 1",
            "a.waypoints:2: the waypoint at line 2 is in the local frame",
        ),
        ("a.plan", r#"{"mission": {"items": [{"complexItemType": "survey"}]}}"#, "holds no waypoints"),
    ] {
        let error = read_with(name, text, &RouteFileOptions::default()).map(|(route, _)| route).unwrap_err();
        assert!(error.contains(said), "{text}\ngave: {error}");
    }
}

#[test]
fn xml_is_decoded_as_it_declares() {
    let kml = |declared: &str, name: &[u8]| {
        let line = "</name><LineString><coordinates>1,1 1,1.1</coordinates></LineString></Placemark></kml>";
        [
            format!("<?xml version='1.0' encoding='{declared}'?><kml><Placemark><name>").as_bytes(),
            name,
            line.as_bytes(),
        ]
        .concat()
    };
    for (declared, bytes, name) in
        [("windows-1251", &b"\xcb\xe5\xf1"[..], "Лес"), ("ISO-8859-2", b"\xb3", "ł"), ("UTF-16", b"A", "A")]
    {
        assert_eq!(
            read_with("a.kml", kml(declared, bytes), &RouteFileOptions::default()).unwrap().0.name,
            name
        );
    }
    let (route, warnings) =
        read_with("a.kml", kml("UTF-8", b"S\xfcd"), &RouteFileOptions::default()).unwrap();
    assert!(route.points.len() == 2 && warnings.contains("not UTF-8"), "{warnings}");
    assert!(
        read_with("a.kml", kml("EBCDIC", b"A"), &RouteFileOptions::default())
            .unwrap_err()
            .contains("not a known encoding")
    );
}

#[test]
fn a_log_loses_its_fixes_at_zero_and_a_typed_list_does_not() {
    let gpx = |kind: &str, point: &str| {
        let points =
            ["0' lon='0", "35.1' lon='-79.1", "35.2' lon='-79.1"].map(|at| format!("<{point} lat='{at}'/>"));
        format!("<gpx><{kind}>{}</{kind}></gpx>", points.concat())
    };
    let (route, warnings) = read_with("a.gpx", gpx("trk", "trkpt"), &RouteFileOptions::default()).unwrap();
    assert!(route.points.len() == 2 && warnings.contains("1 with no fix"), "{warnings}");
    assert!(
        read_with("a.gpx", gpx("rte", "rtept"), &RouteFileOptions::default())
            .unwrap_err()
            .contains("point 1 is at 0, 0")
    );
}

#[test]
fn every_item_of_a_plan_is_followed_or_named() {
    let items = [(16, 35.1), (178, 0.0), (36, 35.2), (19, 35.3), (16, 35.4), (601, 0.0), (777, 0.0)];
    let rows = items
        .iter()
        .enumerate()
        .map(|(index, (command, lat))| format!("{index} 0 3 {command} 0 0 0 0 {lat} {lat} 20 1\n"));
    let rows: String = rows.collect();
    let read = |version: u32| {
        InputSummary::collect(|| {
            read_with("a.txt", format!("QGC WPL {version}\n{rows}"), &RouteFileOptions::default()).unwrap()
        })
    };
    let ((route, warnings), accounts) = read(120);
    assert_eq!(route.points.iter().map(|point| point.lat).collect::<Vec<_>>(), [35.1, 35.2, 35.4]);
    assert!(warnings.contains("arc (flown straight), loiter (its place is passed), jump"), "{warnings}");
    assert_eq!((accounts[0].read, accounts[0].used), (7, 4));
    assert_eq!(
        accounts[0].left_out[0].examples,
        ["change of speed at line 3", "jump at line 7", "command 777 at line 8"]
    );
    assert_eq!(read(110).0.0.points[0].lat, 35.2);
}
