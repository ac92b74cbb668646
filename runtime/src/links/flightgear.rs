//! Showing one vehicle in FlightGear.

use std::net::SocketAddr;

use bridges::flightgear::FlightGearState;
use bridges::{DropCounts, EarthFrame, UdpPort};
use config::InputError;
use scenario::Scenario;
use sim_node::Simulation;
use world::Medium;

use super::{ExternalLink, WallClockTimer, above_ground, port_towards};

pub struct FlightGearLink {
    port: UdpPort,
    peer: SocketAddr,
    vehicle: usize,
    globe: EarthFrame,
    timer: WallClockTimer,
    tally: DropCounts,
}

impl FlightGearLink {
    pub fn new(
        peer: SocketAddr,
        name: Option<&str>,
        scenario: &Scenario,
        globe: EarthFrame,
    ) -> Result<Self, InputError> {
        let vehicle = match name {
            Some(name) => {
                config::find_name(name, "vehicle", scenario.vehicles.iter().map(|plan| plan.name.as_str()))?
            }
            None => scenario.vehicles.iter().position(|plan| plan.start.medium() == Medium::Air).unwrap_or(0),
        };
        let (timer, tally) = (WallClockTimer::hertz(60.0), DropCounts::default());
        Ok(Self { port: port_towards(peer)?, peer, vehicle, globe, timer, tally })
    }

    fn tell(&mut self, simulation: &Simulation) {
        let (world, motion) = (simulation.world(), simulation.motion(self.vehicle));
        let air = simulation.vehicle(self.vehicle).air_data(world);
        let flight = FlightGearState {
            fix: self.globe.fix(&motion),
            above_ground: above_ground(&motion, world),
            angle_of_attack: air.angle_of_attack,
            sideslip: air.sideslip,
            indicated_airspeed: air.indicated_airspeed,
            unix_time: world.environment.unix_time,
            visibility: world.environment.sight(),
        };
        self.port.send(&flight.encode(), self.peer, &mut self.tally);
    }
}

impl ExternalLink for FlightGearLink {
    fn serve(&mut self, simulation: &mut Simulation, _: bool) {
        if self.timer.is_due() {
            self.tell(simulation);
        }
    }

    fn close(mut self: Box<Self>, simulation: &Simulation) -> Vec<String> {
        self.tell(simulation);
        self.tally.warnings("FlightGear").collect()
    }
}
