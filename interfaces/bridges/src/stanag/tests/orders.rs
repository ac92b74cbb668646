use std::net::{Ipv4Addr, SocketAddr};

use nalgebra::Vector3;
use proptest::prelude::*;
use world::{GeoPoint, LocalFrame, Motion};

use super::frames::{sealed, vectors};
use crate::stanag::frame::{StanagMessage, unpack};
use crate::stanag::messages::*;
use crate::stanag::*;
use crate::{DropCounts, EarthFrame};

/// Its radians are exact.
const PLACE: GeoPoint = GeoPoint { lat: 45.0, lon: -90.0 };
const STOP: OrderedWaypoint = OrderedWaypoint { place: PLACE, altitude: OrderedAltitude::AboveSea(300.0) };

/// A vehicle that does as it is told.
#[derive(Default)]
struct Obedient(Vec<StationOrder>);

impl LinkedVehicles for Obedient {
    fn time(&self) -> f64 {
        0.0
    }

    fn readings(&self, _: usize) -> VehicleTelemetry {
        VehicleTelemetry {
            fix: EarthFrame { frame: LocalFrame::about(PLACE), geoid_height: 0.0 }.fix(&Motion::default()),
            geoid_height: 0.0,
            above_ground: 12.0,
            acceleration: Vector3::zeros(),
            angle_of_attack: 0.0,
            sideslip: 0.0,
            airspeed: 0.0,
            indicated_airspeed: 0.0,
            temperature: 288.0,
            wind: Vector3::zeros(),
            throttle: 0.5,
        }
    }

    fn check(&self, _: usize, _: &StationOrder) -> Result<(), OrderRefusal> {
        Ok(())
    }

    fn carry_out(&mut self, _: usize, order: &StationOrder) -> Result<(), OrderRefusal> {
        self.0.push(order.clone());
        Ok(())
    }
}

/// Both ends, with station 7 in control. No socket is opened.
struct Bench {
    side: VehicleSpecificModule,
    station: ControlStation,
    fleet: Obedient,
    answers: Vec<StanagMessage>,
}

impl Bench {
    fn new() -> Self {
        let side = VehicleSpecificModule::new("trial", vec!["uav".into()]);
        let mut bench =
            Self { side, station: ControlStation::new(7), fleet: Obedient::default(), answers: Vec::new() };
        let datagrams = bench.station.engage(0, 0.0);
        bench.carry(datagrams);
        bench
    }

    fn carry(&mut self, datagrams: Vec<Vec<u8>>) -> Vec<OrderRefusal> {
        let sender = SocketAddr::from((Ipv4Addr::LOCALHOST, 1));
        let refusals =
            datagrams.iter().flat_map(|it| self.side.receive_datagram(it, sender, &mut self.fleet)).collect();
        self.answers.clear();
        for (datagram, _) in self.side.outgoing() {
            self.station.receive_datagram(&datagram);
            self.answers.extend(unpack(&datagram, &mut DropCounts::default()));
        }
        refusals
    }

    /// Each in a datagram of its own.
    fn send(&mut self, station: u32, bodies: impl IntoIterator<Item = MessageBody>) -> Vec<OrderRefusal> {
        self.carry(
            bodies
                .into_iter()
                .map(|body| StanagMessage { instance: 1, time: 0.0, vehicle: 1, station, body }.encode())
                .collect(),
        )
    }

    fn order(&mut self, order: &StationOrder) -> Vec<OrderRefusal> {
        let datagrams = self.station.order(0, order, 0.0);
        self.carry(datagrams)
    }

    fn telemetry(&mut self) -> Telemetry {
        self.side.report(&self.fleet);
        self.carry(Vec::new());
        self.station.telemetry(0).unwrap().clone()
    }
}

fn enter(mode: u8) -> MessageBody {
    ModeCommand { mode }.into()
}

fn manage(action: u8) -> MessageBody {
    MissionCommand { action, ..Default::default() }.into()
}

fn claim(claim: Claim, levels: u8) -> MessageBody {
    AuthorisationRequest { claim, levels, ..Default::default() }.into()
}

fn waypoint(number: u16, next: u16) -> Waypoint {
    Waypoint { number, next, ..Default::default() }
}

#[test]
fn every_order_arrives_as_it_was_given_and_is_acknowledged() {
    let (altitude, pace) = (OrderedAltitude::AboveGround(40.0), Some(OrderedSpeed::True(30.0)));
    let orders = [
        (mode::LAUNCH, StationOrder::Launch { altitude }),
        (
            mode::FLIGHT_DIRECTOR,
            StationOrder::Steer {
                course: OrderedCourse::Track(-1.5),
                turn_rate: Some(0.25),
                altitude: Some(altitude),
                climb_rate: Some(2.0),
                pace,
            },
        ),
        (
            mode::FLIGHT_DIRECTOR,
            StationOrder::Steer {
                course: OrderedCourse::Heading(3.0),
                turn_rate: None,
                altitude: None,
                climb_rate: None,
                pace,
            },
        ),
        (
            mode::FLIGHT_DIRECTOR,
            StationOrder::Rates { turn_rate: -0.5, climb_rate: 1.0, pace: OrderedSpeed::OverGround(-2.0) },
        ),
        (
            mode::LOITER,
            StationOrder::Circle { centre: Some(PLACE), radius: 250.0, is_clockwise: false, altitude, pace },
        ),
        (
            mode::LOITER,
            StationOrder::Hover { place: None, altitude: OrderedAltitude::AboveEllipsoid(9.0), pace: None },
        ),
        (mode::WAYPOINT, StationOrder::Follow { stops: vec![STOP; 500], pace }),
        (mode::AUTOLAND, StationOrder::Land { leg: Some([STOP, OrderedWaypoint { altitude, ..STOP }]) }),
        (mode::AUTOLAND, StationOrder::Land { leg: None }),
        (mode::NONE, StationOrder::Release),
    ];
    let mut bench = Bench::new();
    for (mode, order) in orders {
        assert!(bench.order(&order).is_empty());
        assert_eq!(std::mem::take(&mut bench.fleet.0), [order]);
        let telemetry = bench.telemetry();
        assert_eq!(
            (telemetry.mode, telemetry.unacknowledged, telemetry.air_and_ground.above_ground),
            (mode, None, 12.0)
        );
    }
}

#[test]
fn a_station_that_repeats_itself_begins_no_route_again_unless_it_was_overruled() {
    let mut bench = Bench::new();
    bench.send(
        7,
        [
            waypoint(1, 0).into(),
            manage(action::LOAD),
            enter(mode::WAYPOINT),
            Steering::default().into(),
            enter(mode::WAYPOINT),
        ],
    );
    assert_eq!(bench.fleet.0.len(), 1);
    bench.side.replace_controller(0);
    assert_eq!(bench.telemetry().mode, mode::NONE);
    bench.send(7, [enter(mode::WAYPOINT)]);
    assert_eq!(bench.fleet.0.len(), 2);
}

#[test]
fn what_cannot_be_honoured_is_refused_and_changes_nothing() {
    let steer = |steering: Steering| vec![steering.into(), enter(mode::AUTOPILOT)];
    let fly = |waypoints: &[Waypoint]| {
        waypoints
            .iter()
            .cloned()
            .map(MessageBody::from)
            .chain([manage(action::LOAD), enter(mode::WAYPOINT)])
            .collect()
    };
    let cases: [(Vec<MessageBody>, &str); 12] = [
        (vec![enter(22)], "mode"),
        (vec![enter(mode::LAUNCH)], "no altitude"),
        (
            vec![Loiter { pattern: 2, radius: 90.0, ..Default::default() }.into(), enter(mode::LOITER)],
            "pattern",
        ),
        (steer(Steering { heading_command: HeadingCommand::Roll, ..Default::default() }), "roll"),
        (
            steer(Steering {
                heading_command: HeadingCommand::Heading,
                heading: 270.0,
                ..Default::default()
            }),
            "radians",
        ),
        (fly(&[]), "no route"),
        (fly(&[waypoint(1, 0), Waypoint { is_relative: true, ..waypoint(2, 0) }]), "relative"),
        (fly(&[Waypoint { speed_type: SpeedType::ArrivalTime, ..waypoint(1, 0) }]), "arrival"),
        (fly(&[waypoint(1, 2), waypoint(2, 1)]), "back into itself"),
        (fly(&[waypoint(1, 2)]), "not been uploaded"),
        (fly(&[waypoint(1, 2), Waypoint { speed: 9.0, ..waypoint(2, 0) }]), "differ in speed"),
        (
            vec![
                Route { first: 1, route_type: RouteType::Approach, ..Default::default() }.into(),
                waypoint(1, 0).into(),
                manage(action::LOAD),
                enter(mode::AUTOLAND),
            ],
            "two waypoints",
        ),
    ];
    for (bodies, cause) in cases {
        let mut bench = Bench::new();
        let refusals = bench.send(7, bodies);
        assert!(refusals[0].contains(cause), "{refusals:?}");
        assert!(!bench.answers.iter().any(|it| matches!(it.body, MessageBody::Acknowledgement(_))));
        assert_eq!((bench.telemetry().mode, bench.fleet.0), (mode::NONE, vec![]));
    }
}

#[test]
fn a_second_station_watches_until_it_overrides() {
    let mut bench = Bench::new();
    let refusals = bench.send(
        8,
        [
            enter(mode::AUTOPILOT),
            claim(Claim::Request, level::FLY),
            enter(mode::AUTOPILOT),
            manage(action::DOWNLOAD),
        ],
    );
    assert_eq!((refusals.len(), bench.fleet.0.len(), bench.telemetry().is_in_control), (3, 0, true));
    assert_eq!(bench.answers.iter().filter(|it| it.station == 8).count(), 6);

    let refusals =
        bench.send(8, [claim(Claim::Override, level::FLY), enter(mode::AUTOPILOT), enter(mode::AUTOLAND)]);
    assert_eq!(
        (refusals, bench.telemetry().is_in_control),
        (vec!["a launch or a landing below level 5"], false)
    );
    bench.send(8, [claim(Claim::Release, 0)]);
    assert!(matches!(bench.fleet.0[..], [StationOrder::Steer { pace: None, .. }, StationOrder::Release]));
}

#[test]
fn a_barometric_altitude_goes_by_the_altimeters_setting() {
    // Near the sea, a hectopascal is 8.3 m.
    let Ok(OrderedAltitude::AboveSea(metres)) =
        OrderedAltitude::read(100.0, AltitudeType::Barometric, 102_325.0)
    else {
        panic!()
    };
    approx::assert_abs_diff_eq!(metres, 17.0, epsilon = 0.3);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn no_run_of_well_wrapped_nonsense_panics_either_side_or_gives_an_order_that_is_not_finite(
        frames in prop::collection::vec(
            (prop::sample::select(vectors()), prop::collection::vec((any::<prop::sample::Index>(), prop_oneof![0..23u8, any::<u8>()]), 0..4), any::<bool>()),
            0..120,
        ),
    ) {
        let mut bench = Bench::new();
        for (mut frame, damage, is_blank) in frames {
            let fields = &mut frame[46..];
            if is_blank {
                fields.fill(0);
            }
            damage.iter().for_each(|(at, byte)| *at.get_mut(fields) = *byte);
            let frame = sealed(frame);
            bench.station.receive_datagram(&frame);
            bench.carry(vec![frame]);
            bench.send(7, [claim(Claim::Override, 0xff)]);
        }
        let orders = format!("{:?}", bench.fleet.0);
        prop_assert!(!orders.contains("NaN") && !orders.contains("inf") && bench.telemetry().is_in_control);
    }
}
