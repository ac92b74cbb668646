//! Showing one vehicle in FlightGear.

use std::net::SocketAddr;

use bridges::flightgear::Flight;
use bridges::{Globe, Port, Tally};
use config::Fault;
use scenario::Mission;
use sim_node::Simulation;
use world::Medium;

use super::{Link, Metronome, above_ground, port_towards};

pub struct FlightGear {
    port: Port,
    peer: SocketAddr,
    vehicle: usize,
    globe: Globe,
    metronome: Metronome,
    tally: Tally,
}

impl FlightGear {
    pub fn new(peer: SocketAddr, name: Option<&str>, mission: &Mission, globe: Globe) -> Result<Self, Fault> {
        let vehicle = match name {
            Some(name) => {
                config::find_name(name, "vehicle", mission.vehicles.iter().map(|plan| plan.name.as_str()))?
            }
            None => mission.vehicles.iter().position(|plan| plan.start.medium() == Medium::Air).unwrap_or(0),
        };
        let (metronome, tally) = (Metronome::hertz(60.0), Tally::default());
        Ok(Self { port: port_towards(peer)?, peer, vehicle, globe, metronome, tally })
    }

    fn tell(&mut self, simulation: &Simulation) {
        let (world, motion) = (simulation.world(), simulation.motion(self.vehicle));
        let air = simulation.vehicle(self.vehicle).air_data(world);
        let flight = Flight {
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

impl Link for FlightGear {
    fn serve(&mut self, simulation: &mut Simulation, _: bool) {
        if self.metronome.is_due() {
            self.tell(simulation);
        }
    }

    fn close(mut self: Box<Self>, simulation: &Simulation) -> Vec<String> {
        self.tell(simulation);
        self.tally.warnings("FlightGear").collect()
    }
}
