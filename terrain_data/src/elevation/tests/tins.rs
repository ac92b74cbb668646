use std::fs;

use config::units::{FOOT, US_SURVEY_FOOT};
use nalgebra::Point2;
use world::LocalFrame;

use super::{elevation, error_from_hill};
use crate::crs::Crs;
use crate::fixtures::{Folder, HILL_TOP, hill};

/// A surface of 3 m cells over the hill. `on_grid` gives a point's x and y, and the north-east cell is invisible.
fn surface(name: &str, rise: f64, unit: f64, on_grid: impl Fn(Point2<f64>) -> Point2<f64>) -> String {
    const SIDE: usize = 45;
    let (mut points, mut faces) = (String::new(), String::new());
    for (row, column) in (0..SIDE).flat_map(|row| (0..SIDE).map(move |column| (row, column))) {
        let (spot, id) =
            (Point2::new(column, row).cast::<f64>().map(|step| 3.0 * step - 66.0), 7 + row * SIDE + column);
        let (at, height) = (on_grid(spot), (hill(spot) + rise) / unit);
        points += &format!("<P id=\"{id}\">{} {} {height}</P>\n", at.y, at.x);
        if row > 0 && column > 0 {
            let flag = if row + column == 2 * SIDE - 2 { " i=\"1\"" } else { "" };
            let (west, south) = (id - 1, id - SIDE);
            faces +=
                &format!("<F{flag}>{id} {west} {south}</F>\n<F{flag}>{west} {} {south}</F>\n", south - 1);
        }
    }
    format!(
        "<Surface name=\"{name}\"><Definition><Pnts>\n{points}</Pnts><Faces>\n{faces}</Faces></Definition></Surface>"
    )
}

fn write_landxml(folder: &Folder, head: &str, surfaces: &str) {
    let text = format!(
        "<LandXML xmlns=\"http://www.landxml.org/schema/LandXML-1.2\">{head}<Surfaces>{surfaces}</Surfaces></LandXML>"
    );
    fs::write(folder.path("design.xml"), text).unwrap();
}

const LOCAL: &str = "origin: {lat: 35.1, lon: -79.1}, local_grid: {}";

#[test]
fn a_landxml_surface_is_chosen_by_name() {
    let folder = Folder::new();
    let surfaces =
        [("Design", 5.0), ("Survey", 0.0)].map(|(name, rise)| surface(name, rise, FOOT, |spot| spot / FOOT));
    write_landxml(&folder, "<Units><Imperial linearUnit=\"foot\"/></Units>", &surfaces.concat());
    let build = |name: &str| folder.build(&format!("{{elevation: {{file: design.xml, {name}}}, {LOCAL}}}"));
    assert!(build("").unwrap_err().contains("2 surfaces: `Design`, `Survey`"));
    assert!(build("name: Survy").unwrap_err().contains("did you mean `Survey`?"));
    let (world, warnings) = build("name: Survey").unwrap();
    assert!(error_from_hill(&world) < 0.01 && warnings.is_empty(), "{warnings}");
    assert_eq!([61.5, 64.5].map(|x| elevation(&world, x, 64.5).is_some()), [true, false]);
}

#[test]
fn landxml_is_placed_by_its_own_crs_in_its_own_unit() {
    for (code, name, unit, scale) in [
        ("32617", "meter", 1.0, 1.0),
        ("2264", "USSurveyFoot", US_SURVEY_FOOT, 1.0),
        ("2264", "foot", FOOT, 1.0),
        ("32617", "millimeter", 1e-3, 1e3),
    ] {
        let (folder, crs) = (Folder::new(), Crs::parse(code).unwrap());
        let on_grid = |spot| crs.project([LocalFrame::about(HILL_TOP).to_geo(spot)])[0] * scale;
        let head =
            format!("<Units><Any linearUnit=\"{name}\"/></Units><CoordinateSystem epsgCode=\"{code}\"/>");
        write_landxml(&folder, &head, &surface("EG", 0.0, unit, on_grid));
        assert!(
            error_from_hill(&folder.build("{elevation: design.xml}").unwrap().0) < 0.01,
            "{code} in {name}"
        );
    }
}

#[test]
fn a_broken_face_is_named_by_its_line() {
    let folder = Folder::new();
    write_landxml(&folder, "", "<Surface>\n<P id=\"1\">0 0 0</P>\n<F>1 2 3</F></Surface>");
    assert!(
        folder
            .build(&format!("{{elevation: design.xml, {LOCAL}}}"))
            .unwrap_err()
            .contains("design.xml:3: this face")
    );
}

#[test]
fn a_polygon_keeps_its_notch_and_its_hole() {
    let folder = Folder::new();
    let ring = |corners: &[[i32; 2]]| {
        let corners = corners.iter().chain(&corners[..1]).map(|[x, y]| format!("{x} {y} {}", 100 + x / 10));
        corners.collect::<Vec<_>>().join(",")
    };
    let outer = ring(&[[-30, -30], [30, -30], [30, 10], [10, 10], [10, 30], [-30, 30]]);
    let hole = ring(&[[-20, -20], [-10, -20], [-10, -10], [-20, -10]]);
    fs::write(folder.path("pad.csv"), format!("id,WKT\n1,\"POLYGON Z (({outer}),({hole}))\"\n")).unwrap();
    let (world, _) = folder.build(&format!("{{elevation: pad.csv, {LOCAL}}}")).unwrap();
    let millimetres = |[x, y]: [f64; 2]| elevation(&world, x, y).map(|height| (height * 1e3).round());
    assert_eq!([[25.0, 0.0], [-15.0, -15.0], [18.0, 18.0]].map(millimetres), [Some(102_500.0), None, None]);
}
