//! Joins the simulation's ROS interface to the bridge, and keeps the ROS clock.

use std::collections::BTreeSet;

use bridges::link::{self, FromBridge, Setup};
use bridges::{Error, Ros2Bridge};
use record::{RunFolder, Sink};
use sim_node::Simulation;
use sim_node::ros::{Interface, Outgoing, Outputs};
use world::Tick;

use crate::console::Console;

pub struct RosLink<'a> {
    interface: &'a Interface<'a>,
    bridge: Ros2Bridge,
    console: Console,
    /// The ROS clock also runs while the mission waits to start.
    ticks_published: Tick,
    warnings: BTreeSet<String>,
}

impl<'a> RosLink<'a> {
    pub fn start(interface: &'a Interface, folder: &RunFolder, console: Console) -> Result<Self, Error> {
        let outputs = interface.outputs.topics().iter().map(|topic| link::Output {
            topic: topic.name.clone(),
            message_type: topic.schema.message_type.into(),
            is_latched: topic.is_latched,
        });
        let inputs = interface.inputs.iter().map(|input| link::Input {
            topic: input.topic.clone(),
            types: input.types.iter().map(ToString::to_string).collect(),
        });
        let bridge = Ros2Bridge::start(
            &Setup { outputs: outputs.collect(), inputs: inputs.collect() },
            &folder.bridge_log(),
        )?;
        let mut link =
            Self { interface, bridge, console, ticks_published: Tick(0), warnings: BTreeSet::new() };
        link.send(interface.outputs.latched().to_vec())?;
        Ok(link)
    }

    pub fn command_topics(&self) -> String {
        self.interface.inputs.iter().map(|input| input.topic.as_str()).collect::<Vec<_>>().join(" or ")
    }

    /// Publishes the present state as the clock's next tick.
    pub fn publish(&mut self, simulation: &Simulation<impl Sink>) -> Result<(), Error> {
        let (outputs, waited) = (&self.interface.outputs, self.ticks_published);
        self.ticks_published.0 += 1;
        self.send(match simulation.tick() {
            Tick(0) => outputs.of_wait(Outputs::CLOCK_START + waited, waited, simulation),
            _ => outputs.of_step(Outputs::CLOCK_START + waited, simulation),
        })
    }

    fn send(&mut self, messages: Vec<Outgoing>) -> Result<(), Error> {
        messages.into_iter().try_for_each(|message| self.bridge.publish(message.topic, message.bytes))
    }

    /// Hands the simulation the commands that have come, and says whether there were any.
    pub fn deliver_commands(&mut self, simulation: &mut Simulation<impl Sink>) -> Result<bool, Error> {
        let mut has_command = false;
        for frame in self.bridge.take_incoming()? {
            match frame {
                FromBridge::Received { input, message_type, bytes } => {
                    let input = &self.interface.inputs[input];
                    let motion = simulation.motions().nth(input.vehicle).unwrap_or_default();
                    match input.command(&message_type, &bytes, &motion) {
                        Ok(command) => {
                            simulation.command(input.vehicle, command);
                            has_command = true;
                        }
                        Err(cause) => {
                            self.warn_once(format!("dropped a message on {}: {cause}", input.topic))
                        }
                    }
                }
                FromBridge::Subscribed(subscribed) => {
                    let topics = self.interface.outputs.topics().iter().zip(subscribed);
                    let of_sensors: Vec<_> =
                        topics.filter_map(|(topic, is_heard)| Some((topic.sensor?, is_heard))).collect();
                    for outputs in of_sensors.chunk_by(|a, b| a.0 == b.0) {
                        simulation.watch(outputs[0].0, outputs.iter().any(|(_, is_heard)| *is_heard));
                    }
                }
                FromBridge::Notice(notice) => self.warn_once(notice),
                FromBridge::Ready => {}
            }
        }
        Ok(has_command)
    }

    fn warn_once(&mut self, warning: String) {
        if !self.warnings.contains(&warning) {
            self.console.warn(&warning);
            self.warnings.insert(warning);
        }
    }
}
