//! Messages to and from the stack, and the ROS clock that stamps them.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use bridge_protocol::{BridgeSetup, FromBridge, GoalState, GraphEndpoint, ToBridge};
use bridges::{Error, StackTransport};
use record::{CommandStatistics, Event};
use ros_topics::{ActionClient, OutgoingGoal, OutgoingMessage, OutputTopics, RosInterface, TopicPurpose};
use scenario::Scenario;
use serde_json::Value;
use sim_node::{Command, Simulation};
use world::Tick;

use super::diagnosis::{GraphDiagnosis, WarningLog};
use super::error_lines::ErrorLines;
use super::nav2;
use super::recorder::{StackMessage, StackRecorder};
use super::standstill::StandstillDetector;
use super::traffic::CommandCounter;

/// Of the commands that add up, such as reports, no more are taken for one vehicle in one tick.
pub const MOST_AT_ONCE: usize = 1000;

/// What the session must attend to.
pub enum StackEvent {
    /// Nothing has come.
    Silence,
    /// It has been dealt with.
    Routine,
    Command,
    Beat,
    Call {
        call: u64,
        service: usize,
        request: Value,
    },
}

pub struct StackConnection<'a> {
    scenario: &'a Scenario,
    pub interface: RosInterface,
    setup: BridgeSetup,
    carrier: Box<dyn StackTransport>,
    graph: Vec<GraphEndpoint>,
    /// The topics that have had a subscriber.
    ever_heard: BTreeSet<usize>,
    pub warning_log: WarningLog,
    /// The stamp of what was last published. It also runs while a mission waits to start, and on through resets.
    pub clock: Tick,
    /// The one that the simulation stood at while it waited to start: 0, unless the run is resumed.
    first_tick: Tick,
    /// Whether commands are passed over.
    pub ignores_commands: bool,
    /// How many messages were of no use, and how many asked for too much.
    pub dropped: usize,
    pub clamped: usize,
    peers: Vec<VehicleCommandState>,
    /// Of `/rosout`.
    pub logged: ErrorLines,
    pub recorder: StackRecorder<'a>,
}

/// The stack's side of one vehicle.
#[derive(Default)]
struct VehicleCommandState {
    tally: CommandCounter,
    /// In lock-step, the latest stamp that it has answered.
    done: Option<Tick>,
    /// What came after it had answered a step, and so belongs to the next.
    early: Vec<Command>,
    /// How many commands that add up have come since the clock last ticked.
    burst: usize,
    standstill: StandstillDetector,
    /// What has become of its latest goal, in words.
    goal: Option<String>,
}

impl<'a> StackConnection<'a> {
    pub fn new(
        scenario: &'a Scenario,
        interface: RosInterface,
        carrier: Box<dyn StackTransport>,
        warning_log: WarningLog,
    ) -> Self {
        let (setup, clock) = (super::setup(&interface), Tick(OutputTopics::CLOCK_START.0 - 1));
        Self {
            scenario,
            recorder: StackRecorder::new(scenario, &interface.recorded.names),
            interface,
            setup,
            carrier,
            graph: Vec::new(),
            ever_heard: BTreeSet::new(),
            warning_log,
            clock,
            first_tick: Tick(0),
            ignores_commands: false,
            dropped: 0,
            clamped: 0,
            peers: Vec::new(),
            logged: ErrorLines::default(),
        }
    }

    pub fn carrier(&self) -> &str {
        &self.carrier.greeting().name
    }

    /// Tells the stack how things stand in a simulation that is at its start.
    pub fn begin(&mut self, simulation: &mut Simulation) -> Result<(), Error> {
        self.peers = self.scenario.vehicles.iter().map(|_| VehicleCommandState::default()).collect();
        (self.first_tick, self.dropped, self.clamped) = (simulation.tick(), 0, 0);
        self.wake_sensors(simulation);
        let messages = self.interface.outputs.at_start(self.clock + Tick(1), simulation);
        self.send_all(messages)
    }

    /// Publishes the present state as the clock's next tick. Before the start, `waited` counts on from the simulation's.
    pub fn publish(&mut self, simulation: &Simulation, waited: Option<Tick>) -> Result<(), Error> {
        self.clock.0 += 1;
        self.interface.history.note(self.clock, simulation);
        self.peers.iter_mut().for_each(|peer| peer.burst = 0);
        self.record_views(simulation);
        let RosInterface { outputs, goals, topics, .. } = &mut self.interface;
        let mut messages = match waited {
            Some(waited) => outputs.of_wait(self.clock, waited, simulation),
            None => outputs.of_step(self.clock, simulation),
        };
        for goal in goals.due(simulation, &outputs.header(self.clock), waited.is_none()) {
            match goal {
                OutgoingGoal::Message(message) => messages.push(message),
                OutgoingGoal::Action(client, poses) => {
                    let forms = nav2::goal_forms(&goals.clients[client], &poses);
                    self.carrier.send(ToBridge::Goal { client, forms })?;
                }
            }
        }
        match self.scenario.ros.lock_step {
            None => messages.iter().filter_map(|message| topics[message.topic].sensor).for_each(|sensor| {
                self.peers[sensor.vehicle].tally.prompted = Some(Instant::now());
            }),
            Some(period) if waited.unwrap_or(simulation.tick()).0.is_multiple_of(period.0) => {
                messages.extend(outputs.step_requests(self.clock, topics));
                self.peers.iter_mut().for_each(|peer| peer.tally.prompted = Some(Instant::now()));
            }
            Some(_) => {}
        }
        self.send_all(messages)
    }

    pub fn send_all(&mut self, messages: Vec<OutgoingMessage>) -> Result<(), Error> {
        let frame =
            |OutgoingMessage { topic, bytes }| ToBridge::Publish { output: topic, bytes: bytes.into() };
        messages.into_iter().try_for_each(|message| self.carrier.send(frame(message)))
    }

    pub fn reply(&mut self, call: u64, response: &Value) -> Result<(), Error> {
        self.carrier.send(ToBridge::Reply { call, response: response.to_string() })
    }

    /// Takes one frame, if one comes within `wait`.
    pub fn receive(&mut self, simulation: &mut Simulation, wait: Duration) -> Result<StackEvent, Error> {
        Ok(match self.carrier.receive(wait)? {
            None => StackEvent::Silence,
            Some(FromBridge::Received { input, message_type, bytes }) => {
                let topic = &self.interface.inputs[input].topic;
                if self.recorder.records(topic) {
                    let (topic, message_type, cdr) = (topic.clone(), message_type.clone(), bytes.to_vec());
                    self.record(StackMessage { topic, message_type, is_latched: false, cdr }, simulation);
                }
                self.take(input, &message_type, &bytes, simulation).unwrap_or_else(|cause| {
                    self.dropped += 1;
                    self.warning_log.warn(&format!(
                        "dropped a message on {}: {cause}",
                        self.interface.inputs[input].topic
                    ));
                    StackEvent::Routine
                })
            }
            Some(FromBridge::Called { call, service, request }) => StackEvent::Call {
                call,
                service,
                request: serde_json::from_str(&request).unwrap_or_default(),
            },
            Some(FromBridge::Beat(graph)) => {
                if let Some(graph) = graph {
                    self.graph = graph;
                    let topics = self.interface.topics.iter().enumerate();
                    let heard: Vec<_> =
                        topics.filter(|(_, it)| self.has_subscriber(&it.name)).map(|(it, _)| it).collect();
                    self.ever_heard.extend(heard);
                    self.wake_sensors(simulation);
                }
                StackEvent::Beat
            }
            Some(FromBridge::Notice(notice)) => {
                self.warning_log.warn(&notice);
                StackEvent::Routine
            }
            Some(FromBridge::Goal { client, action, state }) => self.take_goal_state(client, action, &state),
            Some(FromBridge::Defined { message_type, definition }) => {
                self.recorder.define(message_type, definition);
                StackEvent::Routine
            }
            Some(FromBridge::Recorded { topic, message_type, is_latched, bytes }) => {
                self.record(
                    StackMessage { topic, message_type, is_latched, cdr: bytes.into_vec() },
                    simulation,
                );
                StackEvent::Routine
            }
        })
    }

    fn record(&mut self, message: StackMessage, simulation: &Simulation) {
        let (RosInterface { recorded, history, .. }, topic) = (&mut self.interface, &message.topic);
        match recorded.read(topic, &message.message_type, &message.cdr, simulation, history) {
            Ok(lines) => {
                for line in lines {
                    self.logged.add(&line.to_string());
                    self.recorder.add_event(topic, Event::Logged { line }, simulation.tick());
                }
            }
            Err(cause) => self.warning_log.warn(&format!("the report does not show {topic}: {cause}")),
        }
        self.recorder.add_message(message, self.clock, simulation.tick());
    }

    fn record_views(&mut self, simulation: &Simulation) {
        for (topic, event) in self.interface.recorded.due(simulation) {
            self.recorder.add_event(&topic, event, simulation.tick());
        }
    }

    fn take_goal_state(&mut self, client: usize, action: usize, state: &GoalState) -> StackEvent {
        let ActionClient { vehicle, actions } = &self.interface.goals.clients[client];
        let words = self.peers[*vehicle].goal.insert(nav2::describe(&actions[action].0, state));
        match state {
            GoalState::Failed(_) => {
                self.warning_log.warn(words);
                self.interface.goals.fail(client);
            }
            GoalState::Accepted if action > 0 => {
                let (best, used) = (&actions[0].0, &actions[action].0);
                self.warning_log
                    .warn(&format!("the stack does not answer on {best}, so its goals go to {used}"));
            }
            GoalState::Succeeded => {
                self.interface.goals.succeed(client);
                // A stack that is already at its goal need not command anything, but it is ready.
                return if self.ignores_commands { StackEvent::Routine } else { StackEvent::Command };
            }
            _ => {}
        }
        StackEvent::Routine
    }

    /// For each vehicle that has just been found at a standstill: that, and what has become of its goal.
    pub fn standstills(&mut self, simulation: &Simulation) -> Vec<String> {
        let found = |(vehicle, peer): (usize, &mut VehicleCommandState)| {
            Some([peer.standstill.watch(vehicle, simulation)?].into_iter().chain(peer.goal.clone()))
        };
        self.peers.iter_mut().enumerate().filter_map(found).flatten().collect()
    }

    /// Whether a stack has been told when to slow down for a zone.
    pub fn has_slowed_for_zones(&self) -> bool {
        self.interface.outputs.slowed_for_zones().any(|topic| self.ever_heard.contains(&topic))
    }

    /// Whether any other node has been seen.
    pub fn sees_other_nodes(&self) -> bool {
        !self.graph.is_empty()
    }

    /// Waits for a beat that is sent from now on, and passes over all else: the mission is over.
    pub fn confirm(&mut self) -> Result<(), Error> {
        let deadline = Instant::now() + bridge_protocol::BEAT;
        while Instant::now() < deadline && self.carrier.receive(Duration::ZERO)?.is_some() {}
        while !matches!(self.carrier.receive(bridge_protocol::BEAT)?, Some(FromBridge::Beat(_))) {}
        Ok(())
    }

    fn take(
        &mut self,
        input: usize,
        message_type: &str,
        cdr: &[u8],
        simulation: &mut Simulation,
    ) -> Result<StackEvent, String> {
        let input = &mut self.interface.inputs[input];
        if self.ignores_commands && input.purpose != TopicPurpose::StepDone {
            return Ok(StackEvent::Routine);
        }
        let (heard, vehicle) =
            (input.read(message_type, cdr, simulation, &self.interface.history)?, input.vehicle());
        let (peer, stamp) = (&mut self.peers[vehicle], heard.stamp.map(Tick::from_nanoseconds));
        let adding = heard.commands.iter().filter(|command| !command.replaces(command)).count();
        peer.burst += adding + usize::from(heard.pose.is_some());
        if peer.burst > MOST_AT_ONCE && (adding > 0 || heard.pose.is_some()) {
            return Err(format!("over {MOST_AT_ONCE} reports, poses and answers came within one tick"));
        }
        self.clamped += usize::from(heard.is_clamped());
        let is_foreign = stamp.is_some_and(|stamp| stamp > self.clock + Tick(Tick::PER_SECOND));
        if is_foreign {
            let cause = "is stamped by another clock, far ahead of /clock: set `use_sim_time`";
            self.warning_log.warn(&format!("{} {cause}", input.topic));
        }
        let stamp = stamp.filter(|_| !is_foreign);
        let is_lock_step = self.scenario.ros.lock_step.is_some();
        match (input.purpose, heard.pose) {
            (TopicPurpose::StepDone, _) => {
                peer.done = peer.done.max(stamp.map(|stamp| stamp.min(self.clock)));
                if stamp >= Some(self.clock) && simulation.tick() > self.first_tick {
                    peer.tally.count_reply();
                }
                return Ok(StackEvent::Routine);
            }
            (TopicPurpose::Actor(actor), Some((position, yaw))) => {
                _ = simulation.steer_actor(actor, position, yaw)
            }
            (TopicPurpose::Drive, _) if simulation.driver(vehicle) != scenario::DriverKind::Ros => {
                return Ok(StackEvent::Command);
            }
            (TopicPurpose::Drive, _) => {
                peer.tally.count(
                    simulation.tick(),
                    stamp.map(|stamp| (self.clock.seconds() - stamp.seconds()).max(0.0)),
                );
                if !is_lock_step {
                    peer.tally.count_reply();
                }
            }
            _ => {}
        }
        let on_ground = self.scenario.vehicles[vehicle].start.as_ground();
        let is_steered = on_ground.is_some_and(|vehicle| vehicle.model().max_curvature().is_some());
        // A controller holds the wheels still from the moment that it is loaded, long before the stack is ready.
        let is_idle = matches!(&heard.commands[..], [Command::Wheels(it)] if it.speed == 0.0 && it.yaw_rate == 0.0)
            || input.purpose == TopicPurpose::PoseEstimate;
        for command in heard.commands {
            peer.standstill.note(&command, simulation.tick());
            if is_steered
                && matches!(&command, Command::Twist(it) if it.speed == 0.0 && it.yaw_rate.abs() > 0.05)
            {
                self.warning_log.warn(&format!(
                    "{} asks a steered vehicle to turn on the spot, so it stands",
                    input.topic
                ));
            }
            match is_lock_step && peer.done == Some(self.clock) && simulation.tick() > self.first_tick {
                true => {
                    peer.early.retain(|earlier| !command.replaces(earlier));
                    peer.early.push(command);
                }
                false => simulation.command(vehicle, command),
            }
        }
        Ok(if is_idle { StackEvent::Routine } else { StackEvent::Command })
    }

    /// Hands over the commands that were held back from the step before.
    pub fn open_step(&mut self, simulation: &mut Simulation) {
        for (vehicle, peer) in
            self.peers.iter_mut().enumerate().filter(|(_, peer)| peer.done != Some(self.clock))
        {
            peer.early.drain(..).for_each(|command| simulation.command(vehicle, command));
        }
    }

    /// A `step_done` topic on which nothing has come with at least this stamp, and the latest stamp that has.
    pub fn unanswered(&self, stamp: Tick) -> Option<(&str, Option<Tick>)> {
        let barriers = self.interface.inputs.iter().filter(|input| input.purpose == TopicPurpose::StepDone);
        barriers
            .map(|input| (input.topic.as_str(), self.peers[input.vehicle()].done))
            .find(|(_, done)| *done < Some(stamp))
    }

    fn wake_sensors(&self, simulation: &mut Simulation) {
        let of_sensors: Vec<_> = self
            .interface
            .topics
            .iter()
            .filter_map(|it| Some((it.sensor?, self.has_subscriber(&it.name))))
            .collect();
        for outputs in of_sensors.chunk_by(|a, b| a.0 == b.0) {
            simulation.watch(outputs[0].0, outputs.iter().any(|(_, has_subscriber)| *has_subscriber));
        }
    }

    pub fn has_subscriber(&self, topic: &str) -> bool {
        self.graph.iter().any(|it| !it.is_publisher && it.topic == topic)
    }

    /// Whether anything publishes on a topic that the simulator listens on.
    pub fn has_publishers(&self) -> bool {
        self.graph
            .iter()
            .any(|it| it.is_publisher && self.setup.inputs.iter().any(|input| input.topic == it.topic))
    }

    pub fn diagnose(&mut self, is_idle: bool) {
        let examination = GraphDiagnosis {
            setup: &self.setup,
            missing: &self.carrier.greeting().missing,
            graph: &self.graph,
        };
        self.warning_log.diagnose(&examination, is_idle);
    }

    /// What has become of each vehicle's latest goal.
    pub fn goal_states(&self) -> Vec<String> {
        self.peers.iter().filter_map(|peer| peer.goal.clone()).collect()
    }

    /// All that can be said of why no command comes.
    pub fn findings(&self) -> Vec<String> {
        let examination = GraphDiagnosis {
            setup: &self.setup,
            missing: &self.carrier.greeting().missing,
            graph: &self.graph,
        };
        [examination.faults(), self.goal_states(), examination.hints()].concat()
    }

    pub fn traffic(&self) -> Vec<CommandStatistics> {
        let vehicles = self.scenario.vehicles.iter().zip(&self.peers).enumerate();
        let driven =
            vehicles.filter(|(index, _)| self.scenario.is_driven_by(*index, scenario::DriverKind::Ros));
        driven.map(|(_, (plan, peer))| peer.tally.traffic(&plan.name)).collect()
    }
}
