//! Pinned digests, which show when the physics or a sensor has changed.
//!
//! A change that is meant must raise the version of the crates if it has been released, since `resume` goes by that.

use sim_node::Simulation;

use super::{Arc, Scenario, load};

pub(crate) const PINNED: [(&str, &str); 4] = [
    ("ground", "b8d7c1d0fcf33cec74d3ea7ab02faab9"),
    ("soil", "2b985f58d6dbaaf1004fd5fa9748035f"),
    ("air", "2e8ed516896b849cccfe6f0ca4519c58"),
    ("underwater", "500615c3597ace1477c4861ef53c3129"),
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
