//! Records that other versions wrote are scored rightly, or refused.

use record::{RecordWriter, RunFolder};

use super::*;

/// Scores a drive through a person, after a change to each event and to the text of the manifest.
fn score_after(change: fn(&mut Event), [old, new]: [&str; 2]) -> Result<Report, record::Error> {
    let criteria =
        "criteria=[{name: Past, metric: avoided, actor: man}, {metric: clearance_min, at_least: 1 m}]";
    let mission = level(&["actors.man={model: person, at: [50, 0], solid: false}", criteria]);
    let scratch = tempfile::tempdir().unwrap();
    let folder = RunFolder::existing(scratch.path());
    let mut writer = RecordWriter::create(&folder, &mission.manifest()).unwrap();
    for (tick, mut entry) in record(&mission, |_| {}) {
        if let RecordEntry::Event(event) = &mut entry {
            change(event);
        }
        writer.write(tick, &entry).unwrap();
    }
    writer.finish().unwrap();
    let manifest = std::fs::read_to_string(scratch.path().join("run.json")).unwrap();
    assert!(manifest.contains(old));
    std::fs::write(scratch.path().join("run.json"), manifest.replace(old, new)).unwrap();
    scoring::assess(&folder)
}

#[test]
fn a_hit_that_names_its_actor_only_in_words_still_fails_avoided() {
    let forget_actor = |event: &mut Event| {
        if let Event::Collision { actor, .. } | Event::Neared { actor, .. } = event {
            *actor = None;
        }
    };
    for version in [r#""version":1"#, r#""version":2"#] {
        let report = score_after(forget_actor, [r#""version":3"#, version]).unwrap();
        Trial { report, record: Vec::new() }.assert_fails("Past", "it hit `man`");
    }
}

#[test]
fn a_metric_of_a_later_version_is_not_passed_over() {
    let error = score_after(|_| {}, ["clearance_min", "wobble_min"]).unwrap_err();
    assert!(error.to_string().contains("unknown metric `wobble_min`"));
}

#[test]
fn a_stored_run_holds_its_bundled_model() {
    let (_, store) = config::store::InputStore::keep(|| level(&[]));
    let text = store.recall(|| config::store::find_bundled("vehicle model", "fed_alpha", &[]));
    assert!(text.unwrap().contains("powertrain"));
}
