//! Puts what a stack would be told into the record, stamped with the mission's time.

use record::{Error, Writer};
use sim_node::Simulation;
use sim_node::ros::{Outgoing, Outputs};

pub struct SensorRecord<'a> {
    outputs: &'a Outputs<'a>,
    /// One for each topic.
    channels: Vec<u16>,
}

impl<'a> SensorRecord<'a> {
    pub fn start(outputs: &'a Outputs, simulation: &mut Simulation<Writer>) -> Result<Self, Error> {
        let channels = outputs.topics().iter().map(|topic| {
            simulation.sink().add_topic(&topic.name, topic.schema.message_type, &(topic.schema.definition)())
        });
        let record = Self { outputs, channels: channels.collect::<Result<_, _>>()? };
        record.write_all(outputs.latched().to_vec(), simulation)?;
        record.write(simulation)?;
        Ok(record)
    }

    pub fn write(&self, simulation: &mut Simulation<Writer>) -> Result<(), Error> {
        self.write_all(self.outputs.of_step(simulation.tick(), simulation), simulation)
    }

    fn write_all(&self, messages: Vec<Outgoing>, simulation: &mut Simulation<Writer>) -> Result<(), Error> {
        let tick = simulation.tick();
        messages.iter().try_for_each(|message| {
            simulation.sink().write_encoded(self.channels[message.topic], tick, &message.bytes)
        })
    }
}
