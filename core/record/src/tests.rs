use std::fs;
use std::os::unix::fs::symlink;

use nalgebra::{Isometry3, Vector3};
use tasks::VehicleTask;
use world::{GeoPoint, LocalFrame, Motion, Tick};

use super::*;

fn record(folder: &RunFolder, seconds: u64) -> (RunManifest, Vec<(Tick, RecordEntry)>) {
    let route = vec![[0.0, 0.0], [0.1, 1.0 / 3.0]].try_into().unwrap();
    let manifest = RunManifest {
        void: None,
        field_log: None,
        tested: Default::default(),
        mission: "Trial".into(),
        seed: 7,
        origin: LocalFrame::about(GeoPoint { lat: 1.0, lon: 2.0 }),
        time_limit_s: 60.0,
        tasks: vec![VehicleTask {
            vehicle: "ugv".into(),
            route: Some(route),
            stability: 1.0,
            medium: world::Medium::Ground,
            drifts: false,
            body: Default::default(),
            seat: [0.0; 3],
            climb_rate: None,
            is_scripted: false,
            speed: 1.0,
            reach: 3.0,
        }],
        zones: Vec::new(),
        script: Default::default(),
        criteria: Vec::new(),
        aids: Vec::new(),
        warnings: Vec::new(),
        inputs: Vec::new(),
    };
    let state = |second: u64| {
        let motion = Motion {
            world_from_body: Isometry3::new(Vector3::x() * second as f64, Vector3::y()),
            ..Motion::default()
        };
        (Tick(second * Tick::PER_SECOND), RecordEntry::State { vehicle: 0, motion })
    };
    let end = RecordEntry::Event(Event::Ended { ending: EndReason::TimeLimit, digest: "00".into() });
    let entries: Vec<_> = (0..seconds).map(state).chain([(Tick(seconds * Tick::PER_SECOND), end)]).collect();
    let mut writer = RecordWriter::create(folder, &manifest).unwrap();
    entries.iter().for_each(|(tick, entry)| writer.write(*tick, entry).unwrap());
    writer.finish().unwrap();
    (manifest, entries)
}

#[test]
fn what_was_written_is_read_back_exactly() {
    let parent = tempfile::tempdir().unwrap();
    let folder = RunFolder::create(&parent.path().join("run"), false).unwrap();
    let (manifest, entries) = record(&folder, 30);
    let reader = RecordReader::open(&folder).unwrap();
    assert_eq!(*reader.manifest(), manifest);
    assert_eq!(reader.collect::<Vec<_>>(), entries);
}

#[test]
fn a_record_cut_short_gives_its_beginning() {
    let parent = tempfile::tempdir().unwrap();
    let folder = RunFolder::create(parent.path(), false).unwrap();
    let (_, entries) = record(&folder, 100);
    let bytes = fs::read(folder.record()).unwrap();
    fs::write(folder.record(), &bytes[..bytes.len() / 2]).unwrap();
    let read: Vec<_> = RecordReader::open(&folder).unwrap().collect();
    assert!((10..100).contains(&read.len()) && entries.starts_with(&read));
}

#[test]
fn an_earlier_run_is_replaced_only_when_asked_and_other_files_never() {
    let parent = tempfile::tempdir().unwrap();
    let folder = RunFolder::create(parent.path(), false).unwrap();
    record(&folder, 1);
    fs::write(parent.path().join("notes.txt"), "mine").unwrap();
    assert!(RunFolder::create(parent.path(), true).unwrap_err().to_string().contains("is writing into"));
    drop(folder);
    assert!(RunFolder::create(parent.path(), false).unwrap_err().to_string().contains("--overwrite"));
    let folder = RunFolder::create(parent.path(), true).unwrap();
    assert!(!folder.record().exists() && parent.path().join("notes.txt").exists());
}

#[test]
fn unnamed_runs_are_numbered() {
    let parent = tempfile::tempdir().unwrap();
    let next = || RunFolder::create_numbered(parent.path(), "../Gully patrol").unwrap().path().to_owned();
    assert_eq!([next(), next()], ["gully-patrol-1", "gully-patrol-2"].map(|name| parent.path().join(name)));
}

#[test]
fn a_record_stops_at_an_event_of_a_vehicle_or_an_actor_that_its_manifest_lacks() {
    for stranger in [
        Event::Wrecked { vehicle: 1 },
        Event::TouchedDown { vehicle: 1, sink_rate: 1.0 },
        Event::LiftedOff { vehicle: 1 },
        Event::Acknowledged { vehicle: 1, signal: "go".into() },
        Event::Exposed { vehicle: 0, actor: 0, seconds: 1.0 },
    ] {
        let parent = tempfile::tempdir().unwrap();
        let folder = RunFolder::existing(parent.path());
        let (manifest, _) = record(&folder, 0);
        fs::remove_file(folder.record()).unwrap();
        let mut writer = RecordWriter::create(&folder, &manifest).unwrap();
        let entries =
            [Event::Wrecked { vehicle: 0 }, stranger].map(|event| (Tick(0), RecordEntry::Event(event)));
        entries.iter().for_each(|(tick, entry)| writer.write(*tick, entry).unwrap());
        writer.finish().unwrap();
        assert_eq!(RecordReader::open(&folder).unwrap().collect::<Vec<_>>(), entries[..1]);
    }
}

#[test]
fn a_link_that_is_named_like_an_attempt_is_neither_emptied_nor_written_through() {
    let parent = tempfile::tempdir().unwrap();
    let [other, folder] = ["other", "run"].map(|it| RunFolder::existing(&parent.path().join(it)));
    [&other, &folder].iter().for_each(|it| fs::create_dir(it.path()).unwrap());
    let (_, entries) = record(&other, 3);
    symlink(other.path(), folder.path().join("attempt-1")).unwrap();
    RunFolder::create(folder.path(), true).unwrap();
    record(&folder, 1);
    assert!(folder.set_aside(1).unwrap_err().to_string().contains("attempt-1"));
    assert_eq!(RecordReader::open(&other).unwrap().collect::<Vec<_>>(), entries);
}

#[test]
fn a_device_in_place_of_a_file_is_refused() {
    let parent = tempfile::tempdir().unwrap();
    let folder = RunFolder::existing(parent.path());
    record(&folder, 1);
    let replace = |file: PathBuf| {
        _ = fs::remove_file(&file);
        symlink("/dev/null", file).unwrap();
    };
    [folder.record(), folder.inputs(), folder.world()].into_iter().for_each(replace);
    let mut errors = vec![
        RecordReader::open(&folder).err(),
        RunInputs::read(&folder).err(),
        RunInputs::read_store(&folder).err(),
    ];
    replace(folder.manifest());
    errors.push(RunManifest::read(&folder).err());
    for error in errors {
        assert!(error.unwrap().to_string().contains("not a plain file"));
    }
}

#[test]
fn a_world_that_unpacks_to_two_gibibytes_is_refused() {
    let parent = tempfile::tempdir().unwrap();
    let folder = RunFolder::existing(parent.path());
    let mebibyte = zstd::encode_all(&vec![0; 1 << 20][..], 1).unwrap();
    fs::write(folder.world(), [b"fieldtrial world\x01\0\0\0", &mebibyte.repeat(2048)[..]].concat()).unwrap();
    assert!(RunInputs::read_store(&folder).err().unwrap().to_string().contains("2 GiB or more"));
}
