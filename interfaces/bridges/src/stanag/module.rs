//! One vehicle's dealings with its stations: who may command it, and what has been commanded.

use std::net::SocketAddr;

use super::messages::{
    AuthorisationRequest, AuthorisationResponse, Claim, MessageBody, MissionCommand, MissionStatus, Transfer,
    action, level, mode,
};
use super::order::{OrderRefusal, StationOrder};
use super::settings::CommandedModes;
use super::waypoint_store::WaypointStore;
use super::{MODULE_ID, NULL};

const MOST_STATIONS: usize = 16;
const CONTROL: u8 = level::FLY | level::LAUNCH_AND_LAND;

/// A station's id, and where it is.
pub(super) type StationAddress = (u32, SocketAddr);

#[derive(Default)]
pub(super) struct VehicleEndpoint {
    /// Those that get its telemetry, each with its levels. One at most has control.
    pub stations: Vec<(StationAddress, u8)>,
    pub settings: CommandedModes,
    /// What the vehicle was last told. Stations repeat themselves, and that must not begin a route again.
    in_force: Option<StationOrder>,
    loaded: WaypointStore,
    /// With the changes so far; or what has spoilt it.
    upload: Option<Result<WaypointStore, OrderRefusal>>,
    was_load_refused: bool,
}

impl VehicleEndpoint {
    pub fn levels(&self, peer: StationAddress) -> u8 {
        self.stations.iter().find(|(other, _)| *other == peer).map_or(0, |(_, levels)| *levels)
    }

    pub fn controller(&self) -> Option<StationAddress> {
        self.stations.iter().find(|(_, levels)| levels & CONTROL != 0).map(|(peer, _)| *peer)
    }

    pub fn standing(&self, peer: StationAddress) -> MessageBody {
        let (allowed, granted) = (level::WATCH | CONTROL, self.levels(peer));
        let is_in_control = granted & CONTROL != 0;
        AuthorisationResponse {
            vsm: MODULE_ID,
            link: NULL,
            allowed,
            granted,
            is_in_control,
            ..Default::default()
        }
        .into()
    }

    /// Grants what it can. A station that comes back from another port is the same station.
    pub fn authorise(
        &mut self,
        peer: StationAddress,
        request: &AuthorisationRequest,
    ) -> Result<(), OrderRefusal> {
        self.stations.retain(|((id, _), _)| *id != peer.0);
        if request.claim == Claim::Release {
            return Ok(());
        }
        if self.stations.len() == MOST_STATIONS {
            Err("a 17th station")?;
        }
        let wanted = request.levels & CONTROL;
        if wanted != 0 && request.claim == Claim::Override {
            self.stations.iter_mut().for_each(|(_, levels)| *levels = level::WATCH);
        }
        let granted = if self.controller().is_none() { wanted } else { 0 };
        self.stations.push((peer, level::WATCH | granted));
        if granted == wanted { Ok(()) } else { Err("control that another station has") }
    }

    /// Takes new settings, if the vehicle can do what they come to.
    pub fn settle(
        &mut self,
        settings: CommandedModes,
        carry_out: impl FnOnce(&StationOrder) -> Result<(), OrderRefusal>,
    ) -> Result<(), OrderRefusal> {
        let itinerary =
            if self.was_load_refused { Err("a mission whose upload was refused") } else { Ok(&self.loaded) };
        let order = settings.order(itinerary)?;
        let is_idle = settings.mode == mode::NONE && self.settings.mode == mode::NONE;
        if !is_idle && self.in_force.as_ref() != Some(&order) {
            carry_out(&order)?;
        }
        (self.settings, self.in_force) = (settings, Some(order));
        Ok(())
    }

    pub fn replace_controller(&mut self) {
        (self.settings.mode, self.in_force) = (mode::NONE, None);
    }

    /// Changes the upload, which begins as what is loaded.
    pub fn amend(
        &mut self,
        change: impl FnOnce(&mut WaypointStore) -> Result<(), OrderRefusal>,
    ) -> Result<(), OrderRefusal> {
        let upload = self.upload.get_or_insert_with(|| Ok(self.loaded.clone()));
        let outcome = upload.as_mut().map_err(|cause| *cause).and_then(change);
        outcome.inspect_err(|cause| *upload = Err(cause))
    }

    /// Does as a message 800 says, and gives the answer.
    pub fn manage(
        &mut self,
        command: &MissionCommand,
        check: impl Fn(&StationOrder) -> Result<(), OrderRefusal>,
    ) -> Result<Vec<MessageBody>, OrderRefusal> {
        let mut answer = Vec::new();
        match command.action {
            action::CLEAR => {
                (self.loaded, self.upload, self.was_load_refused, self.in_force) = Default::default();
            }
            action::LOAD => {
                self.was_load_refused = true;
                let upload = self.upload.take().unwrap_or_else(|| Ok(self.loaded.clone()))?;
                upload.orders()?.iter().try_for_each(check)?;
                (self.loaded, self.was_load_refused, self.in_force) = (upload, false, None);
            }
            action::DOWNLOAD => answer.extend(self.loaded.bodies()),
            action::DOWNLOAD_WAYPOINT => answer.push(self.loaded.waypoint(command.waypoint)?.clone().into()),
            action::CANCEL => {
                self.upload = None;
                return Ok(vec![MissionStatus { transfer: Transfer::Refused, percent: 0 }.into()]);
            }
            _ => Err("a mission command that the standard does not have")?,
        }
        answer.push(MissionStatus { transfer: Transfer::Done, percent: 100 }.into());
        Ok(answer)
    }
}
