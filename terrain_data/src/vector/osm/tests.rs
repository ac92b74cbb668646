//! One yard, as each of OpenStreetMap's tools would write it.

use config::InputSummary;
use nalgebra::Point2;
use world::World;

use crate::layers::tests::{degrees, lay_file};

/// The nodes of a square with its corner at `x`, and ids from `first`.
fn nodes(first: i64, x: f64, side: f64) -> String {
    let node = |(id, [east, north]): (i64, [f64; 2])| {
        let [lon, lat] = degrees(x + (east - 0.5) * side, (north - 0.5) * side);
        format!("<node id='{id}' lat='{lat}' lon='{lon}'/>")
    };
    (first..).zip([[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]]).map(node).collect()
}

fn way(id: i64, refs: &[i64], tags: &str) -> String {
    let tag = |pair: &str| pair.split_once('=').map(|(key, value)| format!("<tag k='{key}' v='{value}'/>"));
    let refs: String = refs.iter().map(|id| format!("<nd ref='{id}'/>")).collect();
    format!("<way id='{id}'>{refs}{}</way>", tags.split(' ').filter_map(tag).collect::<String>())
}

fn square(first: i64, x: f64, tags: &str) -> [String; 2] {
    [nodes(first, x, 10.0), way(first, &[0, 1, 2, 3, 0].map(|step| first + step), tags)]
}

fn lay(elements: &[String], layer: &str) -> Result<World, String> {
    lay_file("yard.osm", format!("<osm version='0.6'>{}</osm>", elements.concat()), layer)
        .map(|(world, _)| world)
}

fn heights(elements: &[String]) -> Result<Vec<f32>, String> {
    let world = lay(elements, "buildings: {from: yard.osm}")?;
    let mut heights: Vec<f32> = world.scenery.all().iter().map(|building| building.bounds().max.z).collect();
    heights.sort_by(f32::total_cmp);
    Ok(heights)
}

#[test]
fn buildings_are_found_in_any_order_and_take_their_heights_from_their_tags() {
    let mut elements = [
        square(10, 0.0, "building=shed"),
        square(-20, 20.0, "building=yes height=24"),
        square(30, 40.0, "building=flats building:levels=4"),
        square(40, 60.0, "landuse=farmland"),
        square(50, 5000.0, "building=barn"),
    ]
    .concat();
    elements.push(way(10, &[10, 11, 12, 13, 10], ""));
    let (found, accounts) = InputSummary::collect(|| heights(&elements));
    assert_eq!(found.unwrap(), [6.0, 12.0, 24.0]);
    assert!(accounts[0].to_string().ends_with(
        "3 of 5 features; left out 1 not tagged `building` (landuse=farmland); left out 1 off the site"
    ));
    elements.reverse();
    assert_eq!(heights(&elements).unwrap(), [6.0, 12.0, 24.0]);
}

#[test]
fn what_was_deleted_in_an_editor_is_named_and_not_built() {
    let deleted = square(10, 0.0, "building=shed").map(|text| text.replace(" id=", " action='delete' id="));
    let (found, accounts) =
        InputSummary::collect(|| heights(&[deleted, square(20, 20.0, "building=shed")].concat()));
    assert_eq!(
        (found.unwrap().len(), accounts[0].left_out[0].to_string().as_str()),
        (1, "1 deleted in an editor (way 10)")
    );
}

#[test]
fn a_multipolygon_is_joined_from_its_ways_and_keeps_its_hole() {
    let members = [(1, "outer"), (2, "outer"), (3, "inner")]
        .map(|(id, role)| format!("<member type='way' ref='{id}' role='{role}'/>"));
    let elements = [
        format!(
            "<relation id='9'>{}<tag k='type' v='multipolygon'/><tag k='natural' v='wetland'/></relation>",
            members.concat()
        ),
        nodes(10, 0.0, 60.0) + &nodes(20, 0.0, 20.0),
        way(1, &[10, 11, 12], "") + &way(3, &[20, 21, 22, 23, 20], ""),
        way(2, &[10, 13, 12], ""),
    ];
    let layer = "no_go: {from: {file: yard.osm, where: {natural: wetland}}}";
    let world = lay(&elements, layer).unwrap();
    assert_eq!([0.0, 20.0, 40.0].map(|x| world.zones[0].contains(Point2::new(x, 0.0))), [false, true, false]);
    assert!(lay(&elements[..3], layer).err().unwrap().contains("relation 9 of"));
}

#[test]
fn overpass_gives_the_same_building_in_json_and_with_its_geometry_inline() {
    let corners = [[0.0, 0.0], [9.0, 0.0], [9.0, 9.0], [0.0, 0.0]].map(|[x, y]| degrees(x, y));
    let xml = corners.map(|[lon, lat]| format!("<nd lat='{lat}' lon='{lon}'/>")).concat();
    assert_eq!(
        heights(&[format!("<way id='1'>{xml}<tag k='building' v='a'/><tag k='height' v='30&apos;'/></way>")]),
        Ok(vec![9.144])
    );
    let geometry = corners.map(|[lon, lat]| format!(r#"{{"lat": {lat}, "lon": {lon}}}"#)).join(",");
    let json = format!(
        r#"{{"elements": [{{"type": "way", "id": 1, "geometry": [{geometry}], "tags": {{"building": "a", "height": "8"}}}}]}}"#
    );
    assert_eq!(
        lay_file("a.json", json, "buildings: {from: a.json}").unwrap().0.scenery.all()[0].bounds().max.z,
        8.0
    );
}

#[test]
fn a_download_that_is_not_whole_is_refused() {
    let [corners, shed] = square(10, 0.0, "building=shed");
    for (elements, said) in [
        (vec![shed.clone()], "some of its nodes are not in the file"),
        (
            vec![corners.clone(), shed.clone(), "<remark>runtime error: Query timed out</remark>".into()],
            "did not finish",
        ),
        (vec![corners.clone(), way(10, &[10, 11, 12], "building=shed")], "an open line"),
        (
            vec![corners.clone(), shed.replace("building", "landuse")],
            "nothing on the site is tagged `building`",
        ),
        (vec![corners, shed.replace("</way>", "")], "not whole"),
    ] {
        let error = heights(&elements).unwrap_err();
        assert!(error.contains(said), "{said}: {error}");
    }
}

#[test]
fn what_is_mapped_as_a_point_or_a_site_or_with_two_values_is_not_lost() {
    let [lon, lat] = degrees(0.0, 0.0);
    let node = |tags: &str| format!("<node id='1' lat='{lat}' lon='{lon}'>{tags}</node>");
    let tower = node("<tag k='man_made' v='water_tower'/><tag k='height' v='30'/>");
    assert_eq!(heights(&[tower]), Ok(vec![30.0]));

    let (no_go, military) =
        ("no_go: {from: {file: yard.osm, where: {landuse: military}}}", "<tag k='landuse' v='military'/>");
    assert!(lay(&[node(military)], no_go).is_err_and(|error| error.contains("node 1")));
    let site = format!(
        "<relation id='2'><member type='way' ref='10' role=''/><tag k='type' v='site'/>{military}</relation>"
    );
    let elements = [&square(10, 0.0, "")[..], &square(20, 20.0, "landuse=forest;military"), &[site]].concat();
    assert_eq!(lay(&elements, no_go).unwrap().zones.len(), 2);
}
