//! Moving external actors as a DIS exercise says.

use bridges::dis::{DisEntityTracker, EntitySelector, marking};
use bridges::{DropCounts, EarthFrame, UdpPort};
use config::InputError;
use scenario::Scenario;
use sim_node::Simulation;
use world::Schedule;

use super::{ExternalLink, LinkArgs, flies};

const SCHEDULE: Schedule = Schedule::hertz(50.0);

pub struct DisReceiver {
    port: UdpPort,
    tracker: DisEntityTracker,
    puppets: Vec<DisDrivenActor>,
    tally: DropCounts,
}

struct DisDrivenActor {
    actor: usize,
    /// Where it was last put, and with what yaw.
    pose: Option<([f64; 3], f64)>,
    was_heard: bool,
    was_off_site: bool,
}

impl DisReceiver {
    pub fn new(
        port: UdpPort,
        args: &LinkArgs,
        scenario: &Scenario,
        globe: EarthFrame,
    ) -> Result<Self, InputError> {
        for (name, _) in &args.dis_actors {
            if !scenario.actors
                [config::find_name(name, "actor", scenario.actors.iter().map(|plan| plan.name.as_str()))?]
            .is_external
            {
                Err(InputError::new(format!("`{name}` cannot be moved from outside"))
                    .help(format!("add --set actors.{name}.external=true")))?;
            }
        }
        let names = scenario
            .vehicles
            .iter()
            .map(|plan| &plan.name)
            .chain(scenario.actors.iter().map(|plan| &plan.name));
        let (mut wanted, mut puppets) = (Vec::new(), Vec::new());
        for (actor, plan) in scenario.actors.iter().enumerate().filter(|(_, plan)| plan.is_external) {
            let (name, own) = (&plan.name, marking(&plan.name));
            wanted.push(match args.dis_actors.iter().rfind(|(other, _)| other == name) {
                Some((_, id)) => EntitySelector::Numbered(*id),
                // Our own PDUs may come back to us, so a vehicle's marking is no less in the way than an actor's.
                None if names.clone().filter(|other| marking(other) == own).count() > 1 => {
                    Err(InputError::new(format!("`{name}` shares its DIS marking, `{own}`, with another"))
                        .help("let their first 11 letters differ, or give --dis-actor"))?
                }
                None => EntitySelector::Marked(own),
            });
            puppets.push(DisDrivenActor { actor, pose: None, was_heard: false, was_off_site: false });
        }
        Ok(Self {
            port,
            tracker: DisEntityTracker::new(args.dis_exercise, wanted, globe),
            puppets,
            tally: DropCounts::default(),
        })
    }
}

impl ExternalLink for DisReceiver {
    fn serve(&mut self, simulation: &mut Simulation, is_paused: bool) {
        let now = simulation.tick();
        for (datagram, _) in self.port.receive() {
            self.tracker.receive_datagram(&datagram, now.seconds(), &mut self.tally);
        }
        if is_paused || !SCHEDULE.is_due(now) {
            return;
        }
        for (index, puppet) in self.puppets.iter_mut().enumerate() {
            let Some((point, yaw)) = self.tracker.pose(index, now.seconds()) else { continue };
            let (plan, ground) = (&simulation.scenario().actors[puppet.actor], &simulation.world().ground);
            (puppet.was_heard, puppet.was_off_site) =
                (true, puppet.was_off_site || ground.at(point.xy()).is_none());
            // No two simulators agree on the ground, so what does not fly is put on ours.
            let altitude =
                if flies(plan) { (point.z - ground.height_near(point.xy())).max(0.0) } else { 0.0 };
            let pose = ([point.x, point.y, altitude], yaw);
            if puppet.pose.replace(pose) != Some(pose) || now.0 == 0 {
                simulation.steer_actor(puppet.actor, pose.0, yaw);
            }
        }
    }

    fn close(self: Box<Self>, simulation: &Simulation) -> Vec<String> {
        let amiss = self.puppets.iter().filter_map(|puppet| {
            let name = &simulation.scenario().actors[puppet.actor].name;
            match (puppet.was_heard, puppet.was_off_site) {
                (false, _) => Some(format!(
                    "DIS: no PDU came for `{name}`; check the port, the exercise and its marking or id"
                )),
                (_, true) => Some(format!("DIS: the entity of `{name}` was off the site")),
                _ => None,
            }
        });
        let idle = self
            .puppets
            .is_empty()
            .then(|| "DIS: --dis-listen moved nothing, as no actor is `external`".into());
        self.tally.warnings("DIS").chain(amiss).chain(idle).collect()
    }
}
