use proptest::prelude::*;

use crate::DropCounts;
use crate::stanag::frame::{StanagMessage, pack, unpack};
use crate::stanag::messages::*;

/// The frames of [`samples`], packed from the standard's tables by `frame` in `tests/stanag.py`.
pub(super) fn vectors() -> Vec<Vec<u8>> {
    let bytes = |line: &str| {
        (0..line.len()).step_by(2).map(|at| u8::from_str_radix(&line[at..at + 2], 16).unwrap()).collect()
    };
    include_str!("vectors.txt").lines().map(bytes).collect()
}

#[rustfmt::skip]
fn samples() -> Vec<StanagMessage> {
    let bodies: [MessageBody; 18] = [
        AuthorisationRequest {
            vsm: 2, link: 3, vehicle_type: [4, 5], levels: 12, payload_stations: 6, claim: Claim::Override,
            waits_for_coordination: true,
        }.into(),
        VehicleId {
            vsm: 2, replacement: 3, vehicle_type: [4, 5], country: 6, tail_number: "tail".into(),
            mission: "mission".into(), call_sign: "call".into(),
        }.into(),
        AuthorisationResponse {
            vsm: 2, link: 3, allowed: 13, granted: 4, payload_stations: 5, is_in_control: true, vehicle_type: [6, 7],
        }.into(),
        Loiter {
            pattern: pattern::CIRCLE, radius: 2.0, length: 3.0, bearing: 4.0, direction: Direction::Anticlockwise,
            altitude: 5.0, altitude_type: AltitudeType::Wgs84, speed: 6.0, speed_type: SpeedType::True,
        }.into(),
        ModeCommand { mode: mode::WAYPOINT }.into(),
        Steering {
            altitude_command: AltitudeCommand::RateLimitedAltitude, altitude: 1.0, vertical_speed: 2.0,
            heading_command: HeadingCommand::HeadingRate, heading: 3.0, course: 4.0, turn_rate: 5.0, roll_rate: 6.0,
            roll: 7.0, speed: 8.0, speed_type: SpeedType::Ground, waypoint: 9, altimeter_setting: 10.0,
            altitude_type: AltitudeType::Barometric, loiter_place: [11.0, 12.0],
        }.into(),
        Inertial {
            place: [1.0, 2.0], altitude: 3.0, altitude_type: AltitudeType::AboveGround, velocity: [4.0, 5.0, 6.0],
            acceleration: [7.0, 8.0, 9.0], attitude: [10.0, 11.0, 12.0], attitude_rates: [13.0, 14.0, 15.0],
            magnetic_variation: 16.0,
        }.into(),
        AirAndGround {
            angle_of_attack: 1.0, sideslip: 2.0, true_airspeed: 3.0, indicated_airspeed: 4.0, temperature: 5.0,
            wind: [6.0, 7.0], altimeter_setting: 8.0, barometric_altitude: 9.0, climb_rate: 10.0,
            pressure_altitude: 11.0, above_ground: 12.0, wgs84_altitude: 13.0, ground_velocity: [14.0, 15.0],
        }.into(),
        BodyStates { acceleration: [1.0, 2.0, 3.0], angular_velocity: [4.0, 5.0, 6.0] }.into(),
        Operating {
            altitude: 1.0, altitude_type: AltitudeType::AboveGround, heading: 2.0, course: 3.0, turn_rate: 4.0,
            roll_rate: 5.0, speed: 6.0, speed_type: SpeedType::True, throttle: -7, flap: -8, speed_brake: 9, gear: 3,
            energy: 10.0, energy_use: 11.0, roll: 12.0, altitude_command: AltitudeCommand::VerticalSpeed,
            heading_command: HeadingCommand::Roll,
        }.into(),
        Engine { number: 1, state: 2, command: 10, power: 3.0, speed: 4.0, levels: [0, 1, 2, 3, 4, 5, 6, 7] }.into(),
        ModeReport { mode: mode::LOITER }.into(),
        MissionCommand { mission: "mission".into(), action: action::DOWNLOAD_WAYPOINT, waypoint: 5 }.into(),
        Route { first: 1, name: "route".into(), route_type: RouteType::Flight }.into(),
        Waypoint {
            number: 1, place: [2.0, 3.0], is_relative: true, altitude: 4.0, altitude_type: AltitudeType::AboveGround,
            speed: 5.0, speed_type: SpeedType::ArrivalTime, next: 6, contingencies: [7, 8], arrival_time: 9.0,
            is_overflown: false,
        }.into(),
        MissionStatus { transfer: Transfer::Refused, percent: 50 }.into(),
        Acknowledgement { vsm: 1, link: 2, time: 3.0, instance: 4, number: 43 }.into(),
        AcknowledgementRequest { vsm: 1, link: 2, number: 43 }.into(),
    ];
    bodies.map(|body| StanagMessage { instance: 9, time: 1e9, vehicle: 1, station: 7, body }).into()
}

/// Makes the checksum fit again.
pub(super) fn sealed(mut frame: Vec<u8>) -> Vec<u8> {
    frame.truncate(frame.len() - 4);
    let sum: u32 = frame.iter().copied().map(u32::from).sum();
    [frame, sum.to_be_bytes().into()].concat()
}

#[test]
fn every_message_is_the_bytes_of_the_tables_both_ways() {
    assert_eq!(samples().iter().map(|it| it.body.number()).collect::<Vec<_>>(), MessageBody::NUMBERS);
    assert_eq!(samples().iter().map(StanagMessage::encode).collect::<Vec<_>>(), vectors());
    let (datagrams, mut tally) = (pack(&samples()), DropCounts::default());
    assert!(datagrams.len() == 3 && datagrams.iter().all(|datagram| datagram.len() <= 548));
    assert_eq!(datagrams.iter().flat_map(|it| unpack(it, &mut tally)).collect::<Vec<_>>(), samples());
    assert_eq!(tally.total(), 0);
}

#[test]
fn a_frame_that_is_cut_short_or_has_a_byte_changed_is_counted_and_dropped() {
    for frame in vectors() {
        for at in 0..frame.len() {
            let (mut changed, mut tally) = (frame.clone(), DropCounts::default());
            changed[at] ^= 0x10;
            assert_eq!([unpack(&frame[..at], &mut tally), unpack(&changed, &mut tally)], [[], []]);
            assert_eq!(tally.total(), 2);
        }
    }
}

#[test]
fn a_whole_frame_with_bad_content_spoils_no_other() {
    let steering = &vectors()[5];
    let cases: [(usize, &[u8], &str); 5] = [
        (0, b"12", "another edition"),
        (17, &[44], "not implemented"),
        (17, &[42], "malformed"),
        (46, &[4], "malformed"),
        (47, &f32::NAN.to_be_bytes(), "malformed"),
    ];
    for (at, bytes, cause) in cases {
        let (mut bad, mut tally) = (steering.clone(), DropCounts::default());
        bad[at..at + bytes.len()].copy_from_slice(bytes);
        assert_eq!(unpack(&[sealed(bad), steering.clone()].concat(), &mut tally), samples()[5..6]);
        assert!(tally.total() == 1 && tally.warnings("").all(|it| it.contains(cause)), "{tally:?}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn any_bytes_are_counted_and_dropped(start in 0..40usize, bytes in prop::collection::vec(any::<u8>(), 0..600)) {
        let mut tally = DropCounts::default();
        prop_assert_eq!(unpack(&[&vectors()[0][..start], &bytes].concat(), &mut tally), []);
        prop_assert_eq!(tally.total(), 1);
    }
}
