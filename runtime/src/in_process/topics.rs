//! The topics of a ROS stack, without a carrier.

use std::collections::BTreeSet;

use config::{InputError, InputErrors, did_you_mean};
use messages::MessageSchema;
use record::{Event, LinkStatistics};
use ros_topics::{OutgoingGoal, OutgoingMessage, OutputTopics, RosInterface, TopicPurpose};
use scenario::DriverKind;
use serde_json::Value;
use sim_node::{Command, Simulation};
use world::Tick;

use super::inbox::Inbox;
use crate::stack::MOST_AT_ONCE;
use crate::stack::diagnosis::WarningLog;
use crate::stack::standstill::StandstillDetector;
use crate::stack::traffic::CommandCounter;

#[derive(Clone)]
pub(super) struct LocalTopics {
    pub interface: RosInterface,
    /// One for each published topic.
    inboxes: Vec<Inbox>,
    /// The topics that have been read.
    subscribed: BTreeSet<usize>,
    vehicles: Vec<(CommandCounter, StandstillDetector)>,
    /// How many commands that add up have come in this tick.
    burst: usize,
    clamped: usize,
    pub aids: BTreeSet<&'static str>,
    pub warning_log: WarningLog,
}

/// What `/clock` says.
pub(super) fn clock(simulation: &Simulation) -> Tick {
    simulation.tick() + OutputTopics::CLOCK_START
}

impl LocalTopics {
    /// With the messages of the present tick, and all that is latched.
    pub fn new(simulation: &Simulation) -> Result<Self, InputErrors> {
        let mut interface = RosInterface::new(simulation.scenario())?;
        let latched = interface.outputs.at_start(clock(simulation), simulation);
        let mut topics = Self {
            inboxes: vec![Inbox::default(); interface.topics.len()],
            interface,
            subscribed: BTreeSet::new(),
            vehicles: vec![Default::default(); simulation.scenario().vehicles.len()],
            burst: 0,
            clamped: 0,
            aids: ["lock_step"].into(),
            warning_log: WarningLog::new(),
        };
        topics.deliver(latched);
        topics.collect(simulation);
        Ok(topics)
    }

    /// Takes the messages of the tick that the simulation has just taken.
    pub fn collect(&mut self, simulation: &Simulation) {
        let (clock, RosInterface { outputs, goals, history, .. }) = (clock(simulation), &mut self.interface);
        history.note(clock, simulation);
        let mut messages = outputs.of_step(clock, simulation);
        for goal in goals.due(simulation, &outputs.header(clock), true) {
            if let OutgoingGoal::Message(message) = goal {
                messages.push(message);
            }
        }
        self.deliver(messages);
        self.burst = 0;
        for (vehicle, (_, standstill)) in self.vehicles.iter_mut().enumerate() {
            standstill.watch(vehicle, simulation).inspect(|finding| self.warning_log.warn(finding));
        }
    }

    fn deliver(&mut self, messages: Vec<OutgoingMessage>) {
        for OutgoingMessage { topic, bytes } in messages {
            let own = &self.interface.topics[topic];
            self.inboxes[topic].add(bytes, own.depth.into());
        }
    }

    pub fn begin_step(&mut self) {
        self.inboxes.iter_mut().for_each(Inbox::begin_step);
    }

    /// The first reading of a topic subscribes to it, which wakes a sensor that is on demand.
    pub fn read(
        &mut self,
        name: &str,
        simulation: &mut Simulation,
    ) -> Result<(MessageSchema, &Inbox), InputError> {
        let names = self.interface.topics.iter().map(|topic| [&*topic.name, &topic.usual_name]);
        let topic = find(name, names, "publishes")?;
        let sensor = self.interface.topics[topic].sensor;
        let is_awake = self.subscribed.iter().any(|other| self.interface.topics[*other].sensor == sensor);
        self.subscribed.insert(topic);
        if let Some(sensor) = sensor.filter(|_| !is_awake) {
            simulation.watch(sensor, true);
            let scenario = simulation.scenario();
            let is_on_demand = scenario.vehicles[sensor.vehicle].sensors[sensor.sensor].sensor.is_on_demand;
            for reading in simulation.readings().iter().filter(|it| is_on_demand && it.from == sensor) {
                let messages = self.interface.outputs.of_reading(clock(simulation), reading, scenario);
                self.deliver(messages);
            }
        }
        Ok((self.interface.topics[topic].schema, &self.inboxes[topic]))
    }

    /// The vehicle and the commands of a message, which is given as its fields. An actor's pose acts at once.
    pub fn decode(
        &mut self,
        name: &str,
        fields: Value,
        simulation: &mut Simulation,
    ) -> Result<(usize, Vec<Command>), InputError> {
        let RosInterface { inputs, history, .. } = &mut self.interface;
        let index = find(name, inputs.iter().map(|input| [&*input.topic, &input.usual_name]), "listens to")
            .map_err(|error| with_driver_hint(error, name, simulation))?;
        let input = &mut inputs[index];
        let refusal =
            |cause: String| InputError::new(format!("the message on {name} cannot be used: {cause}"));
        // The fields tell which of the topic's types is meant.
        let encode = |schema: &MessageSchema| Ok((schema.message_type, (schema.from_json)(fields.clone())?));
        let (message_type, cdr) = encode(&input.types[0])
            .or_else(|error| input.types[1..].iter().find_map(|it| encode(it).ok()).ok_or(error))
            .map_err(|error: serde_json::Error| {
                let types: Vec<_> = input.types.iter().map(|it| it.message_type).collect();
                refusal(error.to_string()).help(format!("give the fields of {}", types.join(" or ")))
            })?;
        let (heard, vehicle) =
            (input.read(message_type, &cdr, simulation, history).map_err(refusal)?, input.vehicle());
        let adding =
            heard.commands.iter().filter(|it| !it.replaces(it)).count() + usize::from(heard.pose.is_some());
        self.burst += adding;
        if adding > 0 && self.burst > MOST_AT_ONCE {
            return Err(refusal(format!(
                "over {MOST_AT_ONCE} reports, poses and answers came within one tick"
            )));
        }
        self.clamped += usize::from(heard.is_clamped());
        let (tally, standstill) = &mut self.vehicles[vehicle];
        match (input.purpose, heard.pose) {
            (TopicPurpose::Actor(actor), Some((position, yaw))) => {
                _ = simulation.steer_actor(actor, position, yaw)
            }
            (TopicPurpose::Drive, _) if simulation.driver(vehicle) != DriverKind::Ros => {
                return Ok((vehicle, Vec::new()));
            }
            (TopicPurpose::Drive, _) => tally.count(simulation.tick(), None),
            _ => {}
        }
        heard.commands.iter().for_each(|command| standstill.note(command, simulation.tick()));
        Ok((vehicle, heard.commands))
    }

    /// Tells the detectors of standstills about a command that has been repeated.
    pub fn note_repeated(&mut self, vehicle: usize, command: &Command, now: Tick) {
        self.vehicles[vehicle].1.note(command, now);
    }

    /// How it all went, for the record.
    pub fn summary(&self, simulation: &Simulation, period: Option<Tick>, wall_time_s: f64) -> Event {
        let scenario = simulation.scenario();
        let driven =
            (0..self.vehicles.len()).filter(|vehicle| scenario.is_driven_by(*vehicle, DriverKind::Ros));
        let link = LinkStatistics {
            carrier: "Python".into(),
            lock_step_s: period.map(Tick::seconds),
            wall_time_s,
            clamped: self.clamped,
            vehicles: driven.map(|it| self.vehicles[it].0.traffic(&scenario.vehicles[it].name)).collect(),
            ..LinkStatistics::default()
        };
        let has_slowed =
            self.interface.outputs.slowed_for_zones().any(|topic| self.subscribed.contains(&topic));
        let aids = self.aids.iter().copied().chain(has_slowed.then_some("zone_speed_limit"));
        Event::Linked {
            link: link.into(),
            aids: aids.map(String::from).collect(),
            warnings: self.warning_log.warnings().into(),
        }
    }
}

/// A topic is known by its name, and by its usual name.
fn find<'a>(
    name: &str,
    topics: impl Iterator<Item = [&'a str; 2]> + Clone,
    verb: &str,
) -> Result<usize, InputError> {
    let position = |which: usize| topics.clone().position(|names| names[which] == name);
    position(0).or_else(|| position(1)).ok_or_else(|| {
        let known: Vec<_> = topics.map(|[_, usual]| usual).collect();
        // All the topics of a vehicle begin alike, so only the rest says which is meant.
        let (vehicle, rest) = name.split_at(name[1..].find('/').map_or(0, |end| end + 2));
        let near = config::closest(rest, known.iter().filter_map(|it| it.strip_prefix(vehicle)));
        let help =
            near.map_or_else(|| did_you_mean("", known), |near| format!("did you mean `{vehicle}{near}`?"));
        InputError::new(format!("this mission {verb} no topic `{name}`")).help(help)
    })
}

fn with_driver_hint(error: InputError, topic: &str, simulation: &Simulation) -> InputError {
    let scenario = simulation.scenario();
    let owner = scenario.vehicles.iter().position(|plan| topic.split('/').nth(1) == Some(&plan.name));
    match owner.filter(|vehicle| !scenario.is_driven_by(*vehicle, DriverKind::Ros)) {
        Some(vehicle) => {
            error.help(format!("set vehicles.{}.driver to ros", scenario.vehicles[vehicle].name))
        }
        None => error,
    }
}
