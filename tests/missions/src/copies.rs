//! A simulation can be copied at any tick, and each copy goes on by itself.

use sim_node::Simulation;
use world::Tick;

use crate::digests::{PINNED, digest_at_end, pinned_mission};
use crate::twist;

fn run_until(mission: &str, tick: Tick) -> Simulation {
    let mut simulation = Simulation::new(pinned_mission(mission));
    (0..tick.0).for_each(|_| simulation.step());
    simulation
}

#[test]
fn a_copy_made_in_mid_run_ends_with_the_same_digest_on_another_thread() {
    for (mission, digest) in PINNED {
        // Between two samples, and in the ground mission with faulty and late messages on their way.
        let original = run_until(mission, Tick(901));
        let copy = original.clone();
        let elsewhere = std::thread::spawn(move || digest_at_end(copy));
        assert_eq!([digest_at_end(original), elsewhere.join().unwrap()], [digest; 2], "{mission}");
    }
}

#[test]
fn what_a_copy_does_leaves_the_original_and_its_soil_alone() {
    let (mission, digest) = PINNED[1];
    let original = run_until(mission, Tick(600));
    let mut copy = original.clone();
    while copy.ending().is_none() {
        copy.command(0, twist(-2.0, 0.1));
        copy.step();
    }
    assert_ne!(copy.digest(), digest);
    assert_eq!(digest_at_end(original), digest);
}
