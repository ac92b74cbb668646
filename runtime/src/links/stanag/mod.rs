//! Serving STANAG 4586 control stations. Each acts as an operator, so what it does is recorded and replays.

mod orders;

use bridges::stanag::{LinkedVehicles, OrderRefusal, StationOrder, VehicleSpecificModule, VehicleTelemetry};
use bridges::{DropCounts, EarthFrame, UdpPort};
use nalgebra::Vector3;
use record::Event;
use scenario::{Intervention, Scenario};
use serde::Deserialize;
use sim_node::Simulation;
use world::Tick;

use self::orders::OrderTranslator;
use super::{ExternalLink, WallClockTimer, above_ground};

/// So many refusals are told as they happen. All are counted.
const MOST_TOLD: u64 = 50;

pub struct StanagLink {
    port: UdpPort,
    side: VehicleSpecificModule,
    globe: EarthFrame,
    vehicles: Vec<ControlledVehicle>,
    /// As last served.
    tick: Option<Tick>,
    timer: WallClockTimer,
    refused: DropCounts,
}

/// What is kept of one vehicle.
#[derive(Clone, Default)]
struct ControlledVehicle {
    /// In the world's axes.
    velocity: Vector3<f64>,
    acceleration: Vector3<f64>,
    /// What its station last had it do, and when.
    given: Option<(Intervention, Tick)>,
}

impl StanagLink {
    pub fn new(port: UdpPort, scenario: &Scenario, globe: EarthFrame) -> Self {
        let side = VehicleSpecificModule::new(
            &scenario.name,
            scenario.vehicles.iter().map(|plan| plan.name.clone()).collect(),
        );
        let vehicles = vec![ControlledVehicle::default(); scenario.vehicles.len()];
        Self {
            port,
            side,
            globe,
            vehicles,
            tick: None,
            timer: WallClockTimer::hertz(10.0),
            refused: DropCounts::default(),
        }
    }

    /// Takes in the tick that has just been taken.
    fn keep_up(&mut self, simulation: &mut Simulation, is_first: bool) {
        let now = simulation.tick();
        for (vehicle, charge) in self.vehicles.iter_mut().enumerate() {
            let (plan, motion) = (&simulation.scenario().vehicles[vehicle], simulation.motion(vehicle));
            let before = std::mem::replace(&mut charge.velocity, motion.velocity_in_world());
            charge.acceleration =
                if is_first { Vector3::zeros() } else { (charge.velocity - before) / Tick::DURATION };

            let latest = simulation.events().iter().rev().find_map(|event| steering_of(&plan.name, event));
            if is_first
                || latest.is_some_and(|latest| charge.given.as_ref().is_none_or(|(own, _)| *own != latest))
            {
                charge.given = None;
                self.side.replace_controller(vehicle);
            }
            // A station's command stands until its next, but an operator's rates lapse.
            if let Some((rates @ Intervention::Drive { .. }, then)) = &mut charge.given
                && now.0 - then.0 >= plan.command_timeout.0 / 2
            {
                *then = now;
                _ = simulation.intervene(rates.clone());
            }
        }
    }
}

impl ExternalLink for StanagLink {
    fn serve(&mut self, simulation: &mut Simulation, _: bool) {
        let (now, before) = (simulation.tick(), self.tick.replace(simulation.tick()));
        if before != Some(now) {
            self.keep_up(simulation, before.is_none_or(|before| before > now));
        }
        let mut fleet = SimulatedVehicles { simulation, globe: self.globe, vehicles: &mut self.vehicles };
        for (datagram, sender) in self.port.receive() {
            for cause in self.side.receive_datagram(&datagram, sender, &mut fleet) {
                self.refused.count(cause);
                if self.refused.total() <= MOST_TOLD {
                    tracing::warn!("a request over STANAG 4586 was refused: {cause}");
                }
            }
        }
        if self.timer.is_due() {
            self.side.report(&fleet);
        }
        for (datagram, station) in self.side.outgoing() {
            self.port.send(&datagram, station, &mut self.side.dropped);
        }
    }

    fn close(self: Box<Self>, _: &Simulation) -> Vec<String> {
        self.side
            .dropped
            .warnings("STANAG 4586")
            .chain(self.refused.warnings("STANAG 4586 refused"))
            .collect()
    }
}

/// What an operator has done to a vehicle's wheel, if the event is that.
fn steering_of(name: &str, event: &Event) -> Option<Intervention> {
    let Event::Intervened { intervention, .. } = event else { return None };
    Intervention::deserialize(intervention).ok().filter(|intervention| intervention.steers() == Some(name))
}

struct SimulatedVehicles<'a> {
    simulation: &'a mut Simulation,
    globe: EarthFrame,
    vehicles: &'a mut [ControlledVehicle],
}

impl SimulatedVehicles<'_> {
    fn read(&self, vehicle: usize, order: &StationOrder) -> Result<Intervention, OrderRefusal> {
        let (name, world) = (&self.simulation.scenario().vehicles[vehicle].name, self.simulation.world());
        OrderTranslator { name, vehicle: self.simulation.vehicle(vehicle), world, globe: self.globe }
            .read(order)
    }
}

impl LinkedVehicles for SimulatedVehicles<'_> {
    fn time(&self) -> f64 {
        self.simulation.world().environment.unix_time
    }

    fn readings(&self, vehicle: usize) -> VehicleTelemetry {
        let (world, motion) = (self.simulation.world(), self.simulation.motion(vehicle));
        let (fix, air) = (self.globe.fix(&motion), self.simulation.vehicle(vehicle).air_data(world));
        let local_from_world = self.globe.local_from_world(fix.place);
        VehicleTelemetry {
            fix,
            geoid_height: self.globe.geoid_height,
            above_ground: above_ground(&motion, world),
            acceleration: local_from_world * self.vehicles[vehicle].acceleration,
            angle_of_attack: air.angle_of_attack,
            sideslip: air.sideslip,
            airspeed: air.airspeed,
            indicated_airspeed: air.indicated_airspeed,
            temperature: air.temperature,
            wind: local_from_world * air.wind,
            throttle: self.simulation.demand(vehicle).throttle,
        }
    }

    fn check(&self, vehicle: usize, order: &StationOrder) -> Result<(), OrderRefusal> {
        self.read(vehicle, order).map(drop)
    }

    fn carry_out(&mut self, vehicle: usize, order: &StationOrder) -> Result<(), OrderRefusal> {
        let intervention = self.read(vehicle, order)?;
        self.simulation
            .intervene(intervention.clone())
            .map_err(|_| "an order that this vehicle cannot carry out")?;
        self.vehicles[vehicle].given = Some((intervention, self.simulation.tick()));
        Ok(())
    }
}
