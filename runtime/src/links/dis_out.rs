//! Telling a DIS exercise of the vehicles and the actors.

use std::net::SocketAddr;

use bridges::dis::{Entity, Kind, Publisher};
use bridges::{Globe, Port, Tally};
use config::Fault;
use scenario::Mission;
use sim_node::Simulation;
use world::objects::Class;
use world::{Medium, Motion, Schedule};

use super::{Link, LinkArgs, motions, port_towards};

/// Actors move no more often.
const SCHEDULE: Schedule = Schedule::hertz(50.0);

pub struct DisOut {
    port: Port,
    peer: SocketAddr,
    /// The vehicles and then the actors. One that the exercise itself moves has none, or it would be there twice.
    publishers: Vec<Option<Publisher>>,
    tally: Tally,
}

impl DisOut {
    pub fn new(peer: SocketAddr, args: &LinkArgs, mission: &Mission, globe: Globe) -> Result<Self, Fault> {
        let vehicles =
            mission.vehicles.iter().map(|plan| Some((&plan.name, vehicle_kind(plan.start.medium()), true)));
        let actors = mission.actors.iter().map(|plan| {
            let is_ours = !(plan.is_external && args.dis_listen.is_some());
            is_ours.then_some((&plan.name, actor_kind(plan.object.class), false))
        });
        let publishers = vehicles.chain(actors).zip(1..=u16::MAX).map(|(entity, number)| {
            let ((name, kind, is_friendly), [site, application]) = (entity?, args.dis_id);
            let entity = Entity { id: [site, application, number], name: name.clone(), kind, is_friendly };
            Some(Publisher::new(args.dis_exercise, entity, globe))
        });
        Ok(Self {
            port: port_towards(peer)?,
            peer,
            publishers: publishers.collect(),
            tally: Tally::default(),
        })
    }

    fn tell(&mut self, motions: impl Iterator<Item = Option<Motion>>, is_frozen: bool, time: f64) {
        for (publisher, motion) in self.publishers.iter_mut().zip(motions) {
            if let Some(pdu) = publisher.as_mut().and_then(|it| it.update(motion, is_frozen, time)) {
                self.port.send(&pdu, self.peer, &mut self.tally);
            }
        }
    }
}

impl Link for DisOut {
    fn serve(&mut self, simulation: &mut Simulation, is_paused: bool) {
        if is_paused || SCHEDULE.is_due(simulation.tick()) {
            self.tell(motions(simulation), is_paused, simulation.tick().seconds());
        }
    }

    fn close(mut self: Box<Self>, simulation: &Simulation) -> Vec<String> {
        self.tell(std::iter::repeat(None), false, simulation.tick().seconds());
        self.tally.warnings("DIS").collect()
    }
}

fn vehicle_kind(medium: Medium) -> Kind {
    match medium {
        Medium::Ground => Kind::UnmannedGround,
        Medium::Air => Kind::UnmannedAir,
        Medium::Water => Kind::UnmannedUnderwater,
    }
}

fn actor_kind(class: Class) -> Kind {
    match class {
        Class::Vehicle => Kind::GroundVehicle,
        Class::Aircraft => Kind::Aircraft,
        Class::Person => Kind::Person,
        Class::Animal => Kind::Animal,
        Class::Building | Class::Wall | Class::Fence | Class::Barrier | Class::Post | Class::Sign => {
            Kind::Structure
        }
        _ => Kind::Other,
    }
}
