use std::fs;

use config::units::US_SURVEY_FOOT;
use las::point::Classification;
use las::{Builder, Transform, Vector, Vlr, Writer};
use nalgebra::Point2;
use rand::RngExt;
use world::LocalFrame;

use super::{elevation, error_from_hill};
use crate::crs::{Crs, definition};
use crate::fixtures::{Folder, HILL_TOP, hill};

/// The hill as an aircraft sees it, with trees and withheld blunders among its ground returns.
struct Flight {
    crs: &'static str,
    vertical_unit: f64,
    records: Vec<(u16, Vec<u8>)>,
    point_format: u8,
    ground_class: u8,
    is_seen: fn(Point2<f64>) -> bool,
}

impl Default for Flight {
    fn default() -> Self {
        let records = vec![keys(&[[1024, 0, 1, 1], [3072, 0, 1, 32617]])];
        Self {
            crs: "EPSG:32617",
            vertical_unit: 1.0,
            records,
            point_format: 1,
            ground_class: 2,
            is_seen: |_| true,
        }
    }
}

fn keys(keys: &[[u16; 4]]) -> (u16, Vec<u8>) {
    let header = [1, 1, 0, keys.len() as u16];
    (34735, [header].iter().chain(keys).flatten().flat_map(|word| word.to_le_bytes()).collect())
}

impl Flight {
    fn write(self, folder: &Folder, name: &str) {
        let mut random = world::random::stream(1, "flight");
        let mut anywhere = || Point2::new(random.random_range(-70.0..70.0), random.random_range(-70.0..70.0));
        let spots: Vec<_> = (0..40_000).map(|_| anywhere()).filter(|&spot| (self.is_seen)(spot)).collect();
        let on_map = Crs::parse(self.crs)
            .unwrap()
            .project(spots.iter().map(|&spot| LocalFrame::about(HILL_TOP).to_geo(spot)));

        let mut header = Builder::from((1, 4));
        header.point_format = las::point::Format::new(self.point_format).unwrap();
        let [x, y, z] = [on_map[0].x, on_map[0].y, 0.0].map(|offset| Transform { scale: 1e-3, offset });
        header.transforms = Vector { x, y, z };
        let record = |(record_id, data)| Vlr {
            user_id: "LASF_Projection".into(),
            record_id,
            data,
            ..Default::default()
        };
        header.vlrs = self.records.into_iter().map(record).collect();
        let mut writer = Writer::from_path(folder.path(name), header.into_header().unwrap()).unwrap();
        for (index, (spot, at)) in spots.into_iter().zip(on_map).enumerate() {
            let (class, rise, is_withheld) = match index % 8 {
                0 | 1 => (5, 12.0, false),
                2 => (self.ground_class, -30.0, true),
                _ => (self.ground_class, 0.0, false),
            };
            let (z, classification) =
                ((hill(spot) + rise) / self.vertical_unit, Classification::new(class).unwrap());
            let point = las::Point {
                x: at.x,
                y: at.y,
                z,
                classification,
                is_withheld,
                gps_time: Some(0.0),
                ..Default::default()
            };
            writer.write_point(point).unwrap();
        }
    }
}

#[test]
fn ground_returns_make_the_ground_however_the_crs_is_stated() {
    let wkt = definition("EPSG:2264+6360").unwrap().to_wkt().unwrap() + "\0";
    let in_feet =
        |records| Flight { crs: "EPSG:2264", vertical_unit: US_SURVEY_FOOT, records, ..Default::default() };
    // UTM zone 17, spelled out as a transverse Mercator on WGS 84.
    let spelled_out = vec![
        keys(&[
            [1024, 0, 1, 1],
            [2048, 0, 1, 4326],
            [3072, 0, 1, 32767],
            [3074, 0, 1, 32767],
            [3075, 0, 1, 1],
            [3076, 0, 1, 9001],
            [3080, 34736, 1, 0],
            [3081, 34736, 1, 1],
            [3082, 34736, 1, 2],
            [3083, 34736, 1, 3],
            [3092, 34736, 1, 4],
        ]),
        (34736, [-81.0, 0.0, 500_000.0, 0.0, 0.9996].map(f64::to_le_bytes).concat()),
    ];
    for (name, flight, warning) in [
        ("plain.las", Flight::default(), ""),
        (
            "code_only.laz",
            Flight { records: vec![keys(&[[3072, 0, 1, 32617], [0; 4]])], ..Default::default() },
            "",
        ),
        ("spelled_out.laz", Flight { records: spelled_out, ..Default::default() }, ""),
        ("wkt.laz", Flight { point_format: 6, ..in_feet(vec![(2112, wkt.into_bytes())]) }, ""),
        // The code of a datum in metres, with a unit that says feet.
        (
            "feet.las",
            in_feet(vec![keys(&[
                [1024, 0, 1, 1],
                [3072, 0, 1, 2264],
                [4096, 0, 1, 5703],
                [4099, 0, 1, 9003],
            ])]),
            "",
        ),
        (
            "unsaid.las",
            in_feet(vec![keys(&[[1024, 0, 1, 1], [3072, 0, 1, 2264]])]),
            "does not say its vertical unit",
        ),
    ] {
        let folder = Folder::new();
        flight.write(&folder, name);
        let (world, warnings) = folder.build(&format!("{{elevation: {name}}}")).unwrap();
        assert!(error_from_hill(&world) < 0.01, "{name}: {}", error_from_hill(&world));
        assert!(
            warnings.contains(warning) && warnings.is_empty() == warning.is_empty(),
            "{name}: {warnings}"
        );
    }
}

#[test]
fn an_unclassified_cloud_is_not_taken_for_ground() {
    let folder = Folder::new();
    Flight { ground_class: 1, ..Default::default() }.write(&folder, "raw.las");
    let error = folder.build("{elevation: raw.las}").unwrap_err();
    assert!(error.contains("no ground returns") && error.contains("[1, 5]"), "{error}");
    let (world, _) = folder.build("{elevation: {file: raw.las, ground_classes: [1]}}").unwrap();
    assert!(error_from_hill(&world) < 0.01);
}

#[test]
fn two_clouds_are_one_ground() {
    let folder = Folder::new();
    Flight { is_seen: |spot| spot.x < 3.0, ..Default::default() }.write(&folder, "west.las");
    Flight { is_seen: |spot| spot.x >= 3.0, ..Default::default() }.write(&folder, "east.laz");
    assert!(error_from_hill(&folder.build("{elevation: .}").unwrap().0) < 0.01);
}

#[test]
fn a_roof_is_bridged_and_a_lake_is_out_of_bounds() {
    let folder = Folder::new();
    let is_seen = |spot: Point2<f64>| {
        (spot.x + 40.0).abs().max(spot.y.abs()) > 6.0 && (spot - Point2::new(25.0, 0.0)).norm() > 40.0
    };
    Flight { is_seen, ..Default::default() }.write(&folder, "town.las");
    let (world, warnings) = folder.build("{elevation: town.las}").unwrap();
    assert!((elevation(&world, -40.0, 0.0).unwrap() - hill(Point2::new(-40.0, 0.0))).abs() < 0.15);
    assert!(elevation(&world, 25.0, 0.0).is_none() && warnings.contains("bridged"));
}

#[test]
fn a_cloud_that_is_cut_short_is_refused() {
    let folder = Folder::new();
    for name in ["cut.las", "cut.laz"] {
        Flight::default().write(&folder, name);
        let bytes = fs::read(folder.path(name)).unwrap();
        for length in [100, bytes.len() / 2] {
            fs::write(folder.path(name), &bytes[..length]).unwrap();
            assert!(folder.build(&format!("{{elevation: {name}}}")).unwrap_err().contains("is whole"));
        }
    }
}

#[test]
fn a_damaged_cloud_is_read_or_refused() {
    let folder = Folder::new();
    for (name, point_format) in [("plain.las", 1), ("packed.laz", 1), ("layered.laz", 6)] {
        Flight { point_format, is_seen: |spot| spot.coords.amax() < 15.0, ..Default::default() }
            .write(&folder, name);
        folder.build_on_damaged(name);
    }
}

#[test]
fn a_cloud_that_states_more_than_it_holds_is_refused_before_memory_is_taken() {
    const POINTS: usize = 96;
    const EXTENDED_RECORDS: usize = 235;
    let folder = Folder::new();
    Flight::default().write(&folder, "cloud.laz");
    let sound = fs::read(folder.path("cloud.laz")).unwrap();
    let number = |at: usize| u32::from_le_bytes(sound[at..at + 4].try_into().unwrap()) as usize;

    let mut many_chunks = sound.clone();
    many_chunks[number(number(POINTS)) + 4..][..4].fill(0xff);
    let mut long_record = [&sound[..], &[0; 20], &(1_u64 << 50).to_le_bytes(), &[0; 32]].concat();
    long_record[EXTENDED_RECORDS..][..8].copy_from_slice(&(sound.len() as u64).to_le_bytes());
    long_record[EXTENDED_RECORDS + 8] = 1;
    for bytes in [many_chunks, long_record] {
        fs::write(folder.path("cloud.laz"), bytes).unwrap();
        assert!(folder.build("{elevation: cloud.laz}").unwrap_err().contains("states more than it holds"));
    }
}
