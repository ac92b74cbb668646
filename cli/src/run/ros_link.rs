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
            message_type: topic.message_type.into(),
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

    pub fn ticks_published(&self) -> Tick {
        self.ticks_published
    }

    /// Publishes the present state as the clock's next tick. `phase` says what is due.
    pub fn publish(&mut self, simulation: &Simulation<impl Sink>, phase: Tick) -> Result<(), Error> {
        let clock = Outputs::CLOCK_START + self.ticks_published;
        self.ticks_published.0 += 1;
        self.send(self.interface.outputs.at(clock, phase, simulation.motions(), simulation.readings()))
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
