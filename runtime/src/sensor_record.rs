//! Puts what a stack would be told into the record, stamped with the mission's time.

use ros_topics::{OutgoingMessage, OutputTopics, RosInterface};
use scenario::Scenario;

use crate::InvalidRun;
use crate::recording::RecordedSimulation;

pub struct SensorRecorder {
    outputs: OutputTopics,
    /// One for each topic.
    channels: Vec<u16>,
}

impl SensorRecorder {
    pub fn start(scenario: &Scenario, run: &mut RecordedSimulation) -> Result<Self, InvalidRun> {
        let RosInterface { topics, outputs, .. } =
            RosInterface::whole(scenario).map_err(|errors| errors.to_string())?;
        let channels = topics.iter().map(|topic| {
            run.writer.add_topic(
                &topic.name,
                topic.schema.message_type,
                &(topic.schema.definition)(),
                topic.is_latched,
            )
        });
        let mut record = Self { outputs, channels: channels.collect::<Result<_, _>>()? };
        let latched = record.outputs.at_start(run.simulation.tick(), &run.simulation);
        record.write_all(latched, run)?;
        record.write(run)?;
        Ok(record)
    }

    pub fn write(&mut self, run: &mut RecordedSimulation) -> Result<(), InvalidRun> {
        let messages = self.outputs.of_step(run.simulation.tick(), &run.simulation);
        self.write_all(messages, run)
    }

    fn write_all(
        &self,
        messages: Vec<OutgoingMessage>,
        run: &mut RecordedSimulation,
    ) -> Result<(), InvalidRun> {
        let tick = run.simulation.tick();
        Ok(messages
            .iter()
            .try_for_each(|it| run.writer.write_encoded(self.channels[it.topic], tick, &it.bytes))?)
    }
}
