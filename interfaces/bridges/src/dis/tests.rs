use approx::assert_abs_diff_eq;
use nalgebra::{Isometry3, Point3, Vector3};
use proptest::prelude::*;
use world::{GeoPoint, LocalFrame, Motion};

use super::*;
use crate::{DropCounts, EarthFrame};

const GLOBE: EarthFrame = EarthFrame {
    frame: LocalFrame { origin: GeoPoint { lat: -33.9, lon: 151.2 }, elevation_m: 40.0 },
    geoid_height: 22.0,
};
const ALGORITHM_OFFSET: usize = 88;

fn publisher(number: u16) -> EntityPublisher {
    let entity = LocalEntity {
        id: [1, 2, number],
        name: "a_long_name_for_a_truck".into(),
        kind: EntityKind::GroundVehicle,
        is_friendly: false,
    };
    EntityPublisher::new(1, entity, GLOBE)
}

fn tracker() -> DisEntityTracker {
    DisEntityTracker::new(1, vec![EntitySelector::Marked("a_long_name".into())], GLOBE)
}

/// At 10 m/s, turning left at `rate`.
fn circling(rate: f64, time: f64) -> Motion {
    let (sin, cos) = libm::sincos(rate * time);
    Motion {
        world_from_body: Isometry3::new(
            Vector3::new(sin, 1.0 - cos, 0.0) * 10.0 / rate,
            Vector3::z() * rate * time,
        ),
        velocity: Vector3::x() * 10.0,
        angular_velocity: Vector3::z() * rate,
    }
}

fn first_pdu(number: u16) -> Vec<u8> {
    publisher(number).update(Some(circling(1e-9, 0.0)), false, 0.0).unwrap()
}

#[test]
fn a_receiver_is_never_a_metre_off_and_is_told_no_more_than_it_needs() {
    for (rate, expected) in [(1e-9, 12..=12), (0.2, 55..=62)] {
        let (mut publisher, mut tracker, mut tally, mut sent) =
            (publisher(1), tracker(), DropCounts::default(), 0);
        for time in (0..3000).map(|step| f64::from(step) / 50.0) {
            let motion = circling(rate, time);
            if let Some(pdu) = publisher.update(Some(motion), false, time) {
                tracker.receive_datagram(&pdu, time, &mut tally);
                sent += 1;
            }
            let (point, yaw) = tracker.pose(0, time).unwrap();
            assert!((point.coords - motion.world_from_body.translation.vector).norm() < 1.001);
            assert!(libm::cos(yaw - motion.yaw()) > 0.9999);
        }
        assert!(expected.contains(&sent) && tally.total() == 0, "{sent}");
    }
}

#[test]
fn an_entity_stands_once_it_is_frozen_gone_or_long_silent() {
    let east_after = |pdu: Vec<u8>| {
        let mut tracker = tracker();
        tracker.receive_datagram(&pdu, 0.0, &mut DropCounts::default());
        tracker.pose(0, 100.0).unwrap().0.x
    };
    let (mut publisher, motion) = (publisher(1), Some(circling(1e-9, 0.0)));
    assert_abs_diff_eq!(east_after(publisher.update(motion, false, 0.0).unwrap()), 120.0, epsilon = 0.01);
    assert_abs_diff_eq!(east_after(publisher.update(motion, true, 0.0).unwrap()), 0.0, epsilon = 0.01);
    assert_abs_diff_eq!(east_after(publisher.update(None, false, 0.0).unwrap()), 0.0, epsilon = 0.01);
    assert_eq!(publisher.update(None, false, 9.0), None);
}

#[test]
fn each_algorithm_reads_the_velocity_in_its_own_axes() {
    let mut in_body_axes = first_pdu(1);
    in_body_axes[36..48].copy_from_slice(&[0f32, 3.0, 0.0].map(f32::to_be_bytes).concat());
    for (mut pdu, algorithm, [x, y]) in
        [(first_pdu(1), 1, [0.0, 0.0]), (first_pdu(1), 2, [20.0, 0.0]), (in_body_axes, 6, [0.0, -6.0])]
    {
        let mut tracker = tracker();
        pdu[ALGORITHM_OFFSET] = algorithm;
        tracker.receive_datagram(&pdu, 0.0, &mut DropCounts::default());
        assert_abs_diff_eq!(tracker.pose(0, 2.0).unwrap().0, Point3::new(x, y, 0.0), epsilon = 1e-3);
    }
}

#[test]
fn a_bundle_is_read_past_other_pdus_and_a_namesake_is_passed_over() {
    let other_type = [7, 1, 22, 5, 0, 0, 0, 0, 0, 12, 0, 0, 0, 0, 0, 0];
    let (mut tracker, mut tally) = (tracker(), DropCounts::default());
    tracker.receive_datagram(&[&other_type[..], &first_pdu(1), &first_pdu(2)].concat(), 0.0, &mut tally);
    assert!(tracker.pose(0, 0.0).is_some());
    assert!(tally.warnings("DIS").collect::<String>().starts_with("DIS: a second entity"));
    tracker.receive_datagram(&first_pdu(2), 13.0, &mut tally);
    assert_eq!(tally.total(), 1);
}

#[test]
fn a_pdu_that_is_cut_short_is_counted_and_dropped() {
    let (mut tracker, mut tally, pdu) = (tracker(), DropCounts::default(), first_pdu(1));
    (0..pdu.len()).for_each(|length| tracker.receive_datagram(&pdu[..length], 0.0, &mut tally));
    assert_eq!((tally.total(), tracker.pose(0, 0.0)), (144, None));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), cases: 3000, ..Default::default() })]

    #[test]
    fn no_bytes_panic_the_decoder_or_give_a_state_that_is_not_finite(
        damage in prop::collection::vec((any::<prop::sample::Index>(), prop_oneof![any::<u8>(), Just(0xff)]), 0..40),
        parameters in prop::collection::vec((0..6u8, any::<[u8; 15]>()), 0..4),
        tail in prop::collection::vec(any::<u8>(), 0..200),
    ) {
        let mut datagram = first_pdu(1);
        parameters.iter().for_each(|(kind, rest)| datagram.extend([&[*kind], &rest[..]].concat()));
        (datagram[9], datagram[19]) = (datagram.len() as u8, parameters.len() as u8);
        damage.iter().for_each(|(at, byte)| *at.get_mut(&mut datagram) = *byte);
        for bytes in [[datagram, tail.clone()].concat(), tail] {
            for heard in pdu::decode(&bytes, 1, &mut DropCounts::default()) {
                let (position, orientation) = heard.state.dead_reckon(TIMEOUT);
                prop_assert!(position.iter().chain(&orientation.coords).all(|number| number.is_finite()));
            }
        }
    }
}
