//! Tables as loggers write them, and as people spoil them. `routes::tests` has those that spreadsheets save.

use config::InputSummary;
use proptest::prelude::*;

use crate::routes::RouteFileOptions;
use crate::routes::tests::read_with;

const ROUTE: [(f64, f64); 3] = [(35.5, -79.25), (35.625, -79.25), (35.75, -79.125)];

/// `row` for each point of the route. `LAT`, `LON` and `NO` stand for its own.
fn rows(row: &str) -> String {
    let fill = |(number, (lat, lon)): (u8, (f64, f64))| {
        row.replace("LAT", &lat.to_string())
            .replace("LON", &lon.to_string())
            .replace("NO", &number.to_string())
            + "\n"
    };
    (1..).zip(ROUTE).map(fill).collect()
}

fn points_with(text: impl AsRef<[u8]>, options: &RouteFileOptions) -> Result<Vec<(f64, f64)>, String> {
    let rounded = |degrees: f64| (degrees * 1e7).round() / 1e7;
    let route = read_with("table.csv", text, options)?.0;
    Ok(route.points.iter().map(|point| (rounded(point.lat), rounded(point.lon))).collect())
}

fn points(text: impl AsRef<[u8]>) -> Result<Vec<(f64, f64)>, String> {
    points_with(text, &RouteFileOptions::default())
}

fn with_columns(columns: &str) -> RouteFileOptions {
    RouteFileOptions { columns: Some(columns.parse().unwrap()), ..RouteFileOptions::default() }
}

#[test]
fn logs_in_named_formats_give_their_positions() {
    let zeros = |count: usize| ",0.0".repeat(count);
    let lost = format!("9,0,gps,-1,1,nan,nan,nan{},0\n", zeros(9));
    for text in [
        lost + &rows(&format!("170000000NO,5000,gps,0,1,LAT,LON,80.5{},2", zeros(9))),
        format!(
            "% pos mode : single\n%  GPST  latitude(deg) longitude(deg) height(m) Q\n{}",
            rows("2369 22392NO.000 LAT LON 80.5 1")
        ),
        format!(
            "%  GPST  latitude(deg) longitude(deg) height(m) Q\n{}",
            rows("2025/06/01 10:00:0NO.000 LAT LON 80.5 1")
        ),
        format!("%  UTC , latitude(deg),longitude(deg), Q\n{}", rows("2369, 22392NO.000, LAT, LON, 1")),
        "WKT,name\n\"LINESTRING Z (-79.25 35.5 1, -79.25 35.625 1,\n -79.125 35.75 1)\",Lap\n".into(),
        "SRID=4326;LINESTRING(-79.25 35.5,\n-79.25 35.625,-79.125 35.75)".into(),
        format!("id;geom\n{}", rows("NO;POINT (LON LAT)")),
    ] {
        assert_eq!(points(&text).as_deref(), Ok(&ROUTE[..]), "{text}");
    }
}

#[test]
fn poses_are_metres_whatever_comes_before_them() {
    // On the central meridian of UTM zone 17, where 999.6 m of the grid are 1 km of the ground.
    let options = RouteFileOptions { crs: Some("EPSG:32617".into()), ..RouteFileOptions::default() };
    let pose = |row: &str| {
        [0.0, 999.6].map(|north| row.replace("XY", &format!("500000.0~{north:?}")) + "\n").concat()
    };
    for text in [
        pose("3.5 XY 0.0 0.0 0.0 0.6 0.8").replace('~', " "),
        "# timestamp tx ty tz qx qy qz qw\n".to_owned()
            + &pose("1760000000.25 XY 0 0 0 0 1").replace('~', " "),
        pose("17,5,map,XY,0.0,0.0,0.0,0.0,1.0").replace('~', ","),
        pose(&format!("17,5,odom,base,XY,0.0,0.0,0.0,0.0,1.0{}", ",0.0".repeat(78))).replace('~', ","),
        "2 3\n".to_owned() + &pose("XY 0.25").replace('~', " "),
        "#t [ns],p_RS_R_x [m],p_RS_R_y [m],q_RS_x [],q_RS_y []\n".to_owned()
            + &pose("1,XY,0.1,0.2").replace('~', ","),
        "lat_accel,long_accel,x,y\n".to_owned() + &pose("0.1,0.2,XY").replace('~', ","),
        "x (km),y (km)\n500,0\n500,0.9996".into(),
    ] {
        let (route, _) =
            read_with("poses.txt", &text, &options).unwrap_or_else(|error| panic!("{text}\n{error}"));
        assert!(
            (route.points[0].lon + 81.0).abs() < 1e-9 && (route.length() - 1000.0).abs() < 1e-3,
            "{text}"
        );
    }
}

#[test]
fn nmea_is_read_from_one_kind_of_sentence_and_checked() {
    let sentence = |body: &str| format!("${body}*{:02X}\r\n", body.bytes().fold(0, |sum, byte| sum ^ byte));
    let fix = |place: &str, quality: u8| {
        sentence(&format!("GNGGA,120000,{place},{quality},09,1.0,80.0,M,-33.0,M,,"))
    };
    let log = [
        fix(",,,", 0),
        fix("3530.000,N,07915.000,W", 1),
        sentence("GNRMC,120000,A,3530.000,N,07915.000,W,1.0,90.0,010625,,"),
        fix("3537.500,N,07915.000,W", 4),
        fix("3537.500,N,07915.000,W", 4).replace("3537", "3637"),
        fix("3545.000,N,07907.500,W", 1),
        "$GNGGA,120003,3545.0".into(),
    ];
    let (read, accounts) = InputSummary::collect(|| points(log.concat()));
    assert_eq!(read.unwrap(), ROUTE);
    let left_out: Vec<_> = accounts[0].left_out.iter().map(ToString::to_string).collect();
    assert_eq!(
        left_out,
        ["1 with no fix (line 1)", "1 that are not GGA", "2 damaged or cut short (line 5, line 7)"]
    );

    let places = ["3530.000,N,07915.000,W", "3537.500,N,07915.000,W", "3545.000,N,07907.500,W"];
    let epoch = |(time, place): (usize, &str)| {
        let elsewhere = "3500.000,N,07900.000,W";
        sentence(&format!("GPRMC,12000{time},A,{elsewhere},1.0,90.0,010625,,"))
            + &sentence(&format!("GPGGA,12000{time},{place},1,09,1.0,80.0,M,-33.0,M,,"))
            + &sentence(&format!("GLGGA,12000{time},{elsewhere},1,09,1.0,80.0,M,-33.0,M,,"))
    };
    let two_talkers: String = places.into_iter().enumerate().map(epoch).collect();
    let typed_in = fix("3500.000,N,07900.000,W", 7);
    assert_eq!(
        points(typed_in + &two_talkers + "$GPGGA,120004,3500.000,N,07900.000,W,1,09,1.0,8").unwrap(),
        ROUTE
    );
    let one_talker = two_talkers.split_inclusive('\n').filter(|line| !line.starts_with("$GL"));
    let first = sentence("GPRMC,115959,A,3500.000,N,07900.000,W,1.0,90.0,010625,,");
    assert_eq!(points(first + &one_talker.collect::<String>()).unwrap(), ROUTE);
}

#[test]
fn each_nmea_fix_is_read_once_from_whichever_source_tells_it() {
    let sentence = |address: &str, time: usize, has_fix: bool| {
        let (place, time) = (format!("35{time:02}.000,N,07915.000,W"), format!("1200{time:02}"));
        let (quality, mode) = if has_fix { (1, 'A') } else { (0, 'N') };
        let body = match &address[2..] {
            "GGA" => format!("{address},{time},{place},{quality},09,1.0,80.0,M,-33.0,M,,"),
            "RMC" => format!("{address},{time},A,{place},1,90,010625,,,{mode}"),
            _ => format!("{address},{place},{time},A,{mode}"),
        };
        format!("${body}*{:02X}\r\n", body.bytes().fold(0, |sum, byte| sum ^ byte))
    };
    let gga = |time| sentence("GPGGA", time, true);
    let read = |epoch: &dyn Fn(usize) -> String| points((2..32).map(epoch).collect::<String>()).unwrap();
    let (whole, pause) = (read(&gga), 10..20);
    assert_eq!(whole.len(), 30);
    let unless_paused = |time, text| if pause.contains(&time) { String::new() } else { text };
    let epochs: [&dyn Fn(usize) -> String; 6] = [
        &|time| gga(time) + &sentence("GNGGA", time - 1, true),
        &|time| sentence(["GPGLL", "GPRMC", "GPGGA", "GNGGA"][time / 8], time, true),
        &|time| unless_paused(time, gga(time)) + &sentence("GPRMC", time, true),
        &|time| sentence("GPGGA", time, !pause.contains(&time)) + &sentence("GPRMC", time, true),
        &|time| unless_paused(time, gga(time)) + &sentence("GPRMC", time, pause.contains(&time)),
        &|time| {
            let height = if pause.contains(&time) { "81.0" } else { "80.0" };
            sentence("GPRMC", time, time > 5) + &gga(time).replace("80.0", height)
        },
    ];
    for (case, epoch) in epochs.into_iter().enumerate() {
        assert_eq!(read(epoch), whole, "case {case}");
    }
}

#[test]
fn no_row_is_lost_to_a_name_or_to_another_column() {
    for text in [
        "name,lat,lon\n# 1 gate,35.5,-79.25\nB,35.625,-79.25\n% grade,35.75,-79.125".into(),
        "name,lat,lon\n\"Old mill,35.5,-79.25\nFord,35.625,-79.25\nPipe 8\",35.75,-79.125".into(),
        "name,lat,lon\n\"Gate\nnorth\",35.5,-79.25\nPipe 12\",35.625,-79.25\n\"End,35.75,-79.125".into(),
        "lat,lon,path\n35.5,-79.25,dirt\n35.625,-79.25,gravel\n35.75,-79.125,mud".into(),
        "time,lat,lon,track\n1,35.5,-79.25,90\n2,35.625,-79.25,90\n3,35.75,-79.125,45".into(),
        "lat,NS,lon,EW\n35.5,N,79.25,W\n35.625,N,79.25,W\n35.75,N,79.125,W".into(),
        "Latitude (N),Longitude (W)\n35.5,79.25\n35.625,79.25\n35.75,79.125".into(),
        format!("# lon lat\n{}", rows("LON,LAT")),
        format!("name lat lon\n{}", rows("\"WP NO\" LAT LON")),
        format!("id,lat,lon\n#0,1.5,1.5\n{}\nExported on 3 May", rows("NO,LAT,LON")),
    ] {
        assert_eq!(points(&text).as_deref(), Ok(&ROUTE[..]), "{text}");
    }
}

#[test]
fn a_row_that_may_be_a_waypoint_is_never_passed_over() {
    let table = rows("P,LAT,LON");
    for (text, said) in [
        (format!("name,lat,lon\nP0,tbd,tbd\n{table}"), "csv:2: expected a coordinate"),
        (format!("name,lat,lon\nP0,,\n{table}"), "csv:2: expected a coordinate"),
        (format!("name,lat,lon\n{table}End,,"), "csv:5: expected a coordinate"),
        (format!("name,lat,lon\n{table}#4,35.1,x"), "csv:5: expected a coordinate"),
        (format!("name,lat,lon\nTotal,1.5,1.5\n{table}"), "csv:2: this row of totals"),
        (format!("name lat lon\n{}", rows("WP NO LAT LON")), "4 cells, where the header has 3"),
        (format!("name,lat,lon\n{table}Gate,2,35.1,-79.1"), "4 cells, where the header has 3"),
        (format!("name,lat,lon\n{table}Total,35.8,-79.1"), "give it another name"),
        (format!("35.4 -79.2\n{}", rows("LAT,LON")), "1 | 35.4 -79.2"),
        (format!("name,place\n{}", rows("P,\"LAT, LON\"")), "both coordinates in one cell"),
        ("lat_deg,lat_min,lon_deg,lon_min\n35,1.5,-79,2.5\n35,2.5,-79,2.5".into(), "columns of their own"),
        ("x;y\n0;0\n250;0\n1.250;0".into(), "decimals or thousands"),
        ("LINESTRING (1 1, 2 2));\nLINESTRING (2 2, 3 3)".into(), "expected a shape"),
        ("7 3\n1.5 1.5 0.5\n9.5 9.5 0.5\n19.5 9.5 0.5".into(), "nothing says which columns"),
    ] {
        let error = points(&text).unwrap_err();
        assert!(error.contains(said), "{text}\ngave: {error}");
    }
}

#[test]
fn columns_that_qualify_a_position_are_heeded() {
    let exif =
        "GPSLatitude,GPSLatitudeRef,GPSLongitude,GPSLongitudeRef\n".to_owned() + &rows("LAT,North,LON,West");
    let rostopic = format!(
        "%time,field.status.status,field.latitude,field.longitude\n0,-1,3.5,3.5\n{}",
        rows("NO,0,LAT,LON")
    );
    for text in [exif.replace('-', ""), rostopic] {
        assert_eq!(points(&text), Ok(ROUTE.to_vec()), "{text}");
    }
    let joined = "$GPGLL,3530.0,N,07915.0,W,1,A$GPGLL,3537.5,N,07915.0,W,2,A\n$GPGLL,3545.0,N,07907.5,W,3,A";
    assert_eq!(points(joined), Ok(ROUTE.to_vec()));
}

#[test]
fn a_table_with_more_than_one_meaning_needs_its_columns() {
    for (text, columns) in
        [(rows("NO.5 LAT LON 80.5"), "_,lat,lon,_"), (format!("Szer,Dl\n{}", rows("LAT,LON")), "lat,lon")]
    {
        let error = points(&text).unwrap_err();
        assert!(
            error.contains(&format!("--columns {columns}")) && error.contains(text.lines().next().unwrap()),
            "{error}"
        );
        assert_eq!(points_with(&text, &with_columns(columns)).unwrap(), ROUTE);
    }
    let text = format!("Survey\nref_lat;ref_lon;Szer;gps_a\n{}", rows("1.5;2.5;LAT;LON"));
    assert_eq!(points_with(&text, &with_columns("lat=szer,lon=4")).unwrap(), ROUTE);
    assert!(
        points_with(&text, &with_columns("lat=Breite,lon=4"))
            .unwrap_err()
            .contains("`columns` finds no positions")
    );
    assert!(points_with(&text, &with_columns("latt=1,lon=4")).unwrap_err().contains("did you mean `lat`?"));
}

#[test]
fn bytes_that_are_not_utf_8_cost_only_names() {
    let text = b"route;Breite;L\xe4nge\n\xd1\xe5;35\xb030'N;79\xb015'W\n\xd1\xe5;35,625;-79,25\n\xc7\xe0;1,5;1,5\n\xc7\xe0;1,6;1,5";
    let (route, warnings) = read_with(
        "a.csv",
        text,
        &RouteFileOptions { settles_for_first: true, ..RouteFileOptions::default() },
    )
    .unwrap();
    assert_eq!((route.points[0].lat, route.points[0].lon, route.lines.len()), (35.5, -79.25, 2));
    assert!(warnings.contains("not UTF-8"), "{warnings}");
    let utf_16: Vec<u8> = "lat,lon\n1,1".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert!(points(utf_16).unwrap_err().contains("UTF-16 without a byte-order mark"));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn every_way_of_saving_gives_the_same_points_and_counts_every_row(
        separator in prop::sample::select(vec![",", ";", "\t", " | ", " "]),
        line_end in prop::sample::select(vec!["\n", "\r\n", "\r", "\n\n"]),
        titles in 0..3_usize,
        [has_commas, is_upper, is_quoted, has_mark] in any::<[bool; 4]>(),
    ) {
        let cell = |text: &str| {
            let text = if has_commas { text.replace('.', ",") } else { text.to_owned() };
            if is_quoted || has_commas && separator == "," { format!("\"{text}\"") } else { text }
        };
        let table = format!("name~lat~lon\n{}", rows("PNO~LAT~LON"));
        let table = table.lines().map(|row| row.split('~').map(cell).collect::<Vec<_>>().join(separator) + line_end);
        let text = format!("North loop, 3 May{line_end}").repeat(titles) + &table.collect::<String>();
        let text = if has_mark { "\u{feff}" } else { "" }.to_owned() + &if is_upper { text.to_uppercase() } else { text };
        let (read, accounts) = InputSummary::collect(|| points(&text));
        prop_assert_eq!(read.unwrap(), ROUTE);
        prop_assert_eq!((accounts[0].read, accounts[0].used), (3 + titles as u64, 3));
    }

    #[test]
    fn no_text_makes_the_reader_panic(
        words in prop::collection::vec(prop::sample::select(vec![
            "lat", "lon", "x", "WKT", "time", "route", "35.5", "-79", "0", "2 3", "1,5", "N", "W", "°", "\"", "'", "#", "%", "é",
            "POINT (", "LINESTRING(1 2,", ")", "$GPGGA", "*", "SRID=", ",", ",", ";", "\t", " ", " ", "\n", "\n", "\n", "\r",
        ]), 0..60),
        columns in prop::option::of(prop::sample::select(vec!["x,y", "_,lat,lon", "wkt", "x=2,y=lon"])),
    ) {
        if let Ok(points) = points_with(words.concat(), &columns.map_or_else(RouteFileOptions::default, with_columns)) {
            prop_assert!(points.len() >= 2 && points.iter().all(|(lat, lon)| lat.abs() <= 90.0 && lon.abs() <= 180.0));
        }
    }
}
