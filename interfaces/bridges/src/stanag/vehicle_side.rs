//! The vehicles' end of the link: datagrams in, orders and datagrams out.

use std::collections::{BTreeMap, BTreeSet};
use std::net::SocketAddr;

use super::frame::{MessageCounter, StanagMessage, pack, unpack};
use super::messages::{
    Acknowledgement, AuthorisationRequest, MessageBody, MissionStatus, Transfer, VehicleId, action, level,
    mode,
};
use super::module::{StationAddress, VehicleEndpoint};
use super::settings::CommandedModes;
use super::{
    BROADCAST, MODULE_ID, NULL, OrderRefusal, StationOrder, VehicleTelemetry, vehicle_id, vehicle_index,
};
use crate::DropCounts;

/// The vehicles behind the link.
pub trait LinkedVehicles {
    /// Seconds since 1970 began.
    fn time(&self) -> f64;
    /// How one is now.
    fn readings(&self, vehicle: usize) -> VehicleTelemetry;
    /// Whether it could carry out an order.
    fn check(&self, vehicle: usize, order: &StationOrder) -> Result<(), OrderRefusal>;
    /// Has it do so.
    fn carry_out(&mut self, vehicle: usize, order: &StationOrder) -> Result<(), OrderRefusal>;
}

/// What the standard calls a vehicle specific module, for all of a mission's vehicles.
#[derive(Default)]
pub struct VehicleSpecificModule {
    mission: String,
    names: Vec<String>,
    modules: Vec<VehicleEndpoint>,
    /// The types of message that stations have asked to have acknowledged, by vehicle.
    acknowledged: BTreeSet<(usize, u32)>,
    instances: MessageCounter,
    outbox: BTreeMap<SocketAddr, Vec<StanagMessage>>,
    /// What could not be read or sent.
    pub dropped: DropCounts,
}

impl VehicleSpecificModule {
    /// For the vehicles of these names.
    pub fn new(mission: &str, names: Vec<String>) -> Self {
        let modules = names.iter().map(|_| VehicleEndpoint::default()).collect();
        Self { mission: mission.into(), names, modules, ..Self::default() }
    }

    /// Takes a datagram, and gives what of it was refused. What is refused is not acknowledged.
    pub fn receive_datagram(
        &mut self,
        datagram: &[u8],
        sender: SocketAddr,
        fleet: &mut impl LinkedVehicles,
    ) -> Vec<OrderRefusal> {
        let messages = unpack(datagram, &mut self.dropped);
        // A mode and its settings that come together are one order.
        let is_setting = |it: &StanagMessage| {
            matches!(it.body, MessageBody::Loiter(_) | MessageBody::ModeCommand(_) | MessageBody::Steering(_))
        };
        let belong = |a: &StanagMessage, b: &StanagMessage| {
            is_setting(a) && is_setting(b) && (a.vehicle, a.station) == (b.vehicle, b.station)
        };
        messages.chunk_by(belong).filter_map(|group| self.take(group, sender, fleet).err()).collect()
    }

    fn take(
        &mut self,
        group: &[StanagMessage],
        sender: SocketAddr,
        fleet: &mut impl LinkedVehicles,
    ) -> Result<(), OrderRefusal> {
        let (first, time) = (&group[0], fleet.time());
        let peer = (first.station, sender);
        if first.vehicle == BROADCAST && matches!(first.body, MessageBody::AuthorisationRequest(_)) {
            (0..self.modules.len()).for_each(|vehicle| self.introduce(vehicle, peer, time));
            return Ok(());
        }
        let vehicle = vehicle_index(first.vehicle)
            .filter(|it| *it < self.modules.len())
            .ok_or("a vehicle id that is not known")?;
        let module = &mut self.modules[vehicle];
        match &first.body {
            MessageBody::AuthorisationRequest(request) => self.authorise(vehicle, peer, request, fleet)?,
            _ if module.levels(peer) == 0 => {
                Err("a message from a station that has not asked for the vehicle")?
            }
            MessageBody::AcknowledgementRequest(request)
                if MessageBody::NUMBERS.contains(&request.number) =>
            {
                self.acknowledged.insert((vehicle, request.number));
            }
            MessageBody::AcknowledgementRequest(_) => {
                Err("acknowledgement of a type that is not implemented")?
            }
            MessageBody::MissionCommand(command)
                if module.controller() == Some(peer)
                    || matches!(command.action, action::DOWNLOAD | action::DOWNLOAD_WAYPOINT) =>
            {
                let outcome = module.manage(command, |order| fleet.check(vehicle, order));
                let refusal = || vec![MissionStatus { transfer: Transfer::Refused, percent: 0 }.into()];
                self.post(vehicle, peer, time, outcome.clone().unwrap_or_else(|_| refusal()));
                outcome?;
            }
            _ if module.controller() != Some(peer) => Err("a command from a station that is not in control")?,
            MessageBody::Route(route) => module.amend(|upload| upload.add_route(route))?,
            MessageBody::Waypoint(waypoint) => module.amend(|upload| upload.add_waypoint(waypoint))?,
            MessageBody::Loiter(_) | MessageBody::ModeCommand(_) | MessageBody::Steering(_) => {
                let settings = changed(module.settings.clone(), group);
                if matches!(settings.mode, mode::LAUNCH | mode::AUTOLAND)
                    && module.levels(peer) & level::LAUNCH_AND_LAND == 0
                {
                    Err("a launch or a landing below level 5")?;
                }
                module.settle(settings, |order| fleet.carry_out(vehicle, order))?;
            }
            _ => Err("a message that only vehicles send")?,
        }
        for StanagMessage { instance, time: sent, body, .. } in group {
            if self.acknowledged.contains(&(vehicle, body.number())) {
                let (instance, number) = (*instance, body.number());
                self.post(
                    vehicle,
                    peer,
                    time,
                    [Acknowledgement { vsm: MODULE_ID, link: NULL, time: *sent, instance, number }.into()],
                );
            }
        }
        Ok(())
    }

    fn authorise(
        &mut self,
        vehicle: usize,
        peer: StationAddress,
        request: &AuthorisationRequest,
        fleet: &mut impl LinkedVehicles,
    ) -> Result<(), OrderRefusal> {
        let module = &mut self.modules[vehicle];
        let before = module.controller();
        let mut outcome = module.authorise(peer, request);
        if module.controller().is_none() {
            outcome = outcome
                .and(module.settle(CommandedModes::default(), |order| fleet.carry_out(vehicle, order)));
        }
        if let Some(ousted) =
            before.filter(|before| before.0 != peer.0 && module.controller() != Some(*before))
        {
            self.introduce(vehicle, ousted, fleet.time());
        }
        self.introduce(vehicle, peer, fleet.time());
        outcome
    }

    fn introduce(&mut self, vehicle: usize, peer: StationAddress, time: f64) {
        let name = self.names[vehicle].as_str();
        let identity = VehicleId {
            vsm: MODULE_ID,
            replacement: vehicle_id(vehicle),
            tail_number: name.into(),
            mission: self.mission.as_str().into(),
            call_sign: name.into(),
            ..VehicleId::default()
        };
        self.post(vehicle, peer, time, [self.modules[vehicle].standing(peer), identity.into()]);
    }

    /// Tells each vehicle's stations how it is.
    pub fn report(&mut self, fleet: &impl LinkedVehicles) {
        for vehicle in 0..self.modules.len() {
            for (peer, _) in self.modules[vehicle].stations.clone() {
                self.post(
                    vehicle,
                    peer,
                    fleet.time(),
                    fleet.readings(vehicle).bodies(&self.modules[vehicle].settings),
                );
            }
        }
    }

    /// Notes that someone else has taken a vehicle's wheel, so that no mode is in force.
    pub fn replace_controller(&mut self, vehicle: usize) {
        self.modules[vehicle].replace_controller();
    }

    fn post(
        &mut self,
        vehicle: usize,
        (station, address): StationAddress,
        time: f64,
        bodies: impl IntoIterator<Item = MessageBody>,
    ) {
        let messages =
            bodies.into_iter().map(|body| self.instances.stamp(time, vehicle_id(vehicle), station, body));
        self.outbox.entry(address).or_default().extend(messages);
    }

    /// The datagrams that are to be sent, each with where to.
    pub fn outgoing(&mut self) -> Vec<(Vec<u8>, SocketAddr)> {
        let addressed =
            |(address, messages): (_, Vec<_>)| pack(&messages).into_iter().map(move |it| (it, address));
        std::mem::take(&mut self.outbox).into_iter().flat_map(addressed).collect()
    }
}

fn changed(mut settings: CommandedModes, messages: &[StanagMessage]) -> CommandedModes {
    for message in messages {
        match &message.body {
            MessageBody::Loiter(loiter) => settings.loiter = Some(loiter.clone()),
            MessageBody::ModeCommand(command) => settings.mode = command.mode,
            MessageBody::Steering(steering) => settings.steering = Some(steering.clone()),
            _ => {}
        }
    }
    settings
}
