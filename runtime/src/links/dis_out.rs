//! Telling a DIS exercise of the vehicles and the actors.

use std::net::SocketAddr;

use bridges::dis::{EntityKind, EntityPublisher, LocalEntity};
use bridges::{DropCounts, EarthFrame, UdpPort};
use config::InputError;
use scenario::Scenario;
use sim_node::Simulation;
use world::objects::ObjectClass;
use world::{Medium, Motion, Schedule};

use super::{ExternalLink, LinkArgs, motions, port_towards};

/// Actors move no more often.
const SCHEDULE: Schedule = Schedule::hertz(50.0);

pub struct DisSender {
    port: UdpPort,
    peer: SocketAddr,
    /// The vehicles and then the actors. One that the exercise itself moves has none, or it would be there twice.
    publishers: Vec<Option<EntityPublisher>>,
    tally: DropCounts,
}

impl DisSender {
    pub fn new(
        peer: SocketAddr,
        args: &LinkArgs,
        scenario: &Scenario,
        globe: EarthFrame,
    ) -> Result<Self, InputError> {
        let vehicles =
            scenario.vehicles.iter().map(|plan| Some((&plan.name, vehicle_kind(plan.start.medium()), true)));
        let actors = scenario.actors.iter().map(|plan| {
            let is_ours = !(plan.is_external && args.dis_listen.is_some());
            is_ours.then_some((&plan.name, actor_kind(plan.object.class), false))
        });
        let publishers = vehicles.chain(actors).zip(1..=u16::MAX).map(|(entity, number)| {
            let ((name, kind, is_friendly), [site, application]) = (entity?, args.dis_id);
            let entity =
                LocalEntity { id: [site, application, number], name: name.clone(), kind, is_friendly };
            Some(EntityPublisher::new(args.dis_exercise, entity, globe))
        });
        Ok(Self {
            port: port_towards(peer)?,
            peer,
            publishers: publishers.collect(),
            tally: DropCounts::default(),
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

impl ExternalLink for DisSender {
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

fn vehicle_kind(medium: Medium) -> EntityKind {
    match medium {
        Medium::Ground => EntityKind::UnmannedGround,
        Medium::Air => EntityKind::UnmannedAir,
        Medium::Water => EntityKind::UnmannedUnderwater,
    }
}

fn actor_kind(class: ObjectClass) -> EntityKind {
    match class {
        ObjectClass::Vehicle => EntityKind::GroundVehicle,
        ObjectClass::Aircraft => EntityKind::Aircraft,
        ObjectClass::Person => EntityKind::Person,
        ObjectClass::Animal => EntityKind::Animal,
        ObjectClass::Building
        | ObjectClass::Wall
        | ObjectClass::Fence
        | ObjectClass::Barrier
        | ObjectClass::Post
        | ObjectClass::Sign => EntityKind::Structure,
        _ => EntityKind::Other,
    }
}
