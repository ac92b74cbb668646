//! The control station's end of the link: orders in and datagrams out; datagrams in and telemetry out.

use std::collections::BTreeMap;

use super::frame::{MessageCounter, pack, unpack};
use super::messages::{
    AcknowledgementRequest, AirAndGround, AuthorisationRequest, Claim, Inertial, MessageBody, MissionCommand,
    Operating, action, level,
};
use super::settings::CommandedModes;
use super::{BROADCAST, NULL, StationOrder, vehicle_id, vehicle_index};
use crate::DropCounts;

/// The message that ends every order.
const MODE_COMMAND: u32 = 42;

/// The latest that has come from one vehicle.
#[derive(Clone, Debug, Default)]
#[expect(missing_docs, reason = "they are named for their messages")]
pub struct Telemetry {
    pub is_in_control: bool,
    pub inertial: Option<Inertial>,
    pub air_and_ground: AirAndGround,
    pub operating: Operating,
    pub mode: u8,
    /// The instance of the last order's message 42, until that is acknowledged.
    pub unacknowledged: Option<u32>,
}

/// What the standard calls a core UAV control system. Times are seconds since 1970 began.
#[derive(Default)]
pub struct ControlStation {
    id: u32,
    instances: MessageCounter,
    /// Those that have been asked for.
    vehicles: BTreeMap<usize, Telemetry>,
    /// How many messages have gone out.
    pub sent: u64,
    /// How many have been read.
    pub received: u64,
    /// What could not be read or sent.
    pub dropped: DropCounts,
}

impl ControlStation {
    /// With an id that no other station has.
    pub fn new(id: u32) -> Self {
        Self { id, ..Self::default() }
    }

    /// The datagrams that ask for control of a vehicle. If another station has that, they get its telemetry.
    pub fn engage(&mut self, vehicle: usize, time: f64) -> Vec<Vec<u8>> {
        self.vehicles.entry(vehicle).or_default();
        let acknowledge = AcknowledgementRequest { vsm: BROADCAST, link: NULL, number: MODE_COMMAND };
        self.post(vehicle, time, [authorisation(Claim::Request), acknowledge.into()])
    }

    /// Those that let it go.
    pub fn disengage(&mut self, vehicle: usize, time: f64) -> Vec<Vec<u8>> {
        self.vehicles.remove(&vehicle);
        self.post(vehicle, time, [authorisation(Claim::Release)])
    }

    /// Those that give an order, with the mission that it needs.
    pub fn order(&mut self, vehicle: usize, order: &StationOrder, time: f64) -> Vec<Vec<u8>> {
        let (settings, upload) = CommandedModes::of(order);
        let manage =
            |action| MessageBody::from(MissionCommand { mission: "console".into(), action, waypoint: 0 });
        let upload =
            upload.map(|upload| [vec![manage(action::CLEAR)], upload, vec![manage(action::LOAD)]].concat());
        [self.post(vehicle, time, upload.unwrap_or_default()), self.post(vehicle, time, settings.bodies())]
            .concat()
    }

    fn post(
        &mut self,
        vehicle: usize,
        time: f64,
        bodies: impl IntoIterator<Item = MessageBody>,
    ) -> Vec<Vec<u8>> {
        let stamp = |body| self.instances.stamp(time, vehicle_id(vehicle), self.id, body);
        let messages: Vec<_> = bodies.into_iter().map(stamp).collect();
        let mode = messages.iter().find(|message| message.body.number() == MODE_COMMAND);
        if let Some((mode, telemetry)) = mode.zip(self.vehicles.get_mut(&vehicle)) {
            telemetry.unacknowledged = Some(mode.instance);
        }
        self.sent += messages.len() as u64;
        pack(&messages)
    }

    /// Takes a datagram from the vehicles' side.
    pub fn receive_datagram(&mut self, datagram: &[u8]) {
        for message in unpack(datagram, &mut self.dropped) {
            self.received += 1;
            let vehicle =
                vehicle_index(message.vehicle).filter(|_| [self.id, BROADCAST].contains(&message.station));
            let Some(telemetry) = vehicle.and_then(|vehicle| self.vehicles.get_mut(&vehicle)) else {
                continue;
            };
            match message.body {
                MessageBody::AuthorisationResponse(response) => {
                    telemetry.is_in_control = response.is_in_control
                }
                MessageBody::Inertial(inertial) => telemetry.inertial = Some(inertial),
                MessageBody::AirAndGround(air_and_ground) => telemetry.air_and_ground = air_and_ground,
                MessageBody::Operating(operating) => telemetry.operating = operating,
                MessageBody::ModeReport(report) => telemetry.mode = report.mode,
                MessageBody::Acknowledgement(it) if it.number == MODE_COMMAND => {
                    telemetry.unacknowledged.take_if(|awaited| *awaited == it.instance);
                }
                _ => {}
            }
        }
    }

    /// That of a vehicle that has been engaged.
    pub fn telemetry(&self, vehicle: usize) -> Option<&Telemetry> {
        self.vehicles.get(&vehicle)
    }
}

fn authorisation(claim: Claim) -> MessageBody {
    let levels = level::WATCH | level::FLY | level::LAUNCH_AND_LAND;
    AuthorisationRequest { vsm: BROADCAST, link: NULL, levels, claim, ..Default::default() }.into()
}
