//! Puts what a stack would be told into the record, stamped with the mission's time.

use missions::Mission;
use record::Writer;
use sim_node::Simulation;
use sim_node::ros::{Interface, Outgoing, Outputs};

use super::Invalid;

pub struct SensorRecord<'a> {
    outputs: Outputs<'a>,
    /// One for each topic.
    channels: Vec<u16>,
}

impl<'a> SensorRecord<'a> {
    pub fn start(mission: &'a Mission, simulation: &mut Simulation<Writer>) -> Result<Self, Invalid> {
        let Interface { topics, outputs, .. } =
            Interface::whole(mission).map_err(|faults| faults.to_string())?;
        let channels = topics.iter().map(|topic| {
            simulation.sink().add_topic(
                &topic.name,
                topic.schema.message_type,
                &(topic.schema.definition)(),
                topic.is_latched,
            )
        });
        let mut record = Self { outputs, channels: channels.collect::<Result<_, _>>()? };
        let latched = record.outputs.at_start(simulation.tick(), simulation);
        record.write_all(latched, simulation)?;
        record.write(simulation)?;
        Ok(record)
    }

    pub fn write(&mut self, simulation: &mut Simulation<Writer>) -> Result<(), Invalid> {
        let messages = self.outputs.of_step(simulation.tick(), simulation);
        self.write_all(messages, simulation)
    }

    fn write_all(&self, messages: Vec<Outgoing>, simulation: &mut Simulation<Writer>) -> Result<(), Invalid> {
        let tick = simulation.tick();
        Ok(messages
            .iter()
            .try_for_each(|it| simulation.sink().write_encoded(self.channels[it.topic], tick, &it.bytes))?)
    }
}
