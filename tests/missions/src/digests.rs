//! Pinned digests, which show when the physics or a sensor has changed.
//!
//! A change that is meant must raise the version of the crates if it has been released, since `resume` goes by that.

use sim_node::Simulation;

use super::{Arc, Scenario, load};

pub(crate) const PINNED: [(&str, &str); 4] = [
    ("ground", "2d8d0cef2efedb4c3f68d99c90311f70"),
    ("soil", "d5fe20ee4ce04193ad56acccd4277009"),
    ("air", "88cf2d05592b893aa8efa9517c687328"),
    ("underwater", "bee5683cc864cefc3da0806072ebf3ff"),
];

pub(crate) fn pinned_mission(name: &str) -> Arc<Scenario> {
    load(&format!("{}/digests/{name}.yaml", env!("CARGO_MANIFEST_DIR")), &[])
}

pub(crate) fn digest_at_end(mut simulation: Simulation) -> String {
    while simulation.ending().is_none() {
        simulation.step();
    }
    simulation.digest()
}

#[test]
fn ground_soil_air_and_underwater_missions_keep_their_digests_on_any_number_of_threads() {
    for threads in [1, 3] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let digest = |name| pool.install(|| digest_at_end(Simulation::new(pinned_mission(name))));
        assert_eq!(
            PINNED.map(|(name, _)| (name, digest(name))),
            PINNED.map(|(name, it)| (name, it.to_owned()))
        );
    }
}

#[test]
fn leaving_out_the_frames_that_nothing_reads_changes_neither_the_digest_nor_the_record() {
    let settings = [
        "vehicles.ugv.sensors=[camera: {width: 320, height: 48, dropout: 60 %, latency: 30 ms}]",
        "actors={walker: {model: person, at: [-10, 4]}}",
        "events=[{when: {time: 6}, do: [fault: {vehicle: ugv, in: camera, drop: 50 %, for: 1 s}]}]",
        "vehicles.ugv.route=[[-40, 0], [40, 0]]",
        "time_limit=12",
    ];
    let scenario = load("first_drive", &settings);
    let [mut all, mut few] = [(); 2].map(|()| Simulation::new(scenario.clone()));
    few.skip_unwatched_frames();
    let (mut frames, mut sightings) = ([0; 2], 0);
    while all.ending().is_none() {
        all.step();
        few.step();
        assert_eq!(all.entries(), few.entries());
        frames = [frames[0] + all.readings().len(), frames[1] + few.readings().len()];
        sightings +=
            record::events_in(all.entries()).filter(|it| matches!(it, record::Event::Sighted { .. })).count();
    }
    assert_eq!(all.digest(), few.digest());
    assert!(frames[0] > 30 && frames[1] < 10 && sightings > 0, "{frames:?} {sightings}");
}
