//! The topics that a mission publishes, and how.

use config::{InputErrors, did_you_mean};
use messages::{Message, MessageSchema, encode};
use scenario::{Reliability, RosSettings, Scenario};
use sensors::SensorId;

use super::names::RosNames;

/// A topic that the simulation publishes.
#[derive(Clone)]
pub struct Topic {
    /// Its name.
    pub name: String,
    /// The name that it has if nothing renames it.
    pub usual_name: String,
    /// Its type.
    pub schema: MessageSchema,
    /// The sensor that it is of, if any.
    pub sensor: Option<SensorId>,
    /// Whether a message that is lost is sent again. That serves both kinds of subscriber.
    pub is_reliable: bool,
    /// Whether its messages are kept for subscribers that come later.
    pub is_latched: bool,
    /// How many are kept. A subscriber that falls further behind loses some, and holds nothing up.
    pub depth: u16,
}

/// An encoded message, and the index of its topic.
#[derive(Clone)]
pub struct OutgoingMessage {
    /// Into [`super::RosInterface::topics`].
    pub topic: usize,
    /// CDR.
    pub bytes: Vec<u8>,
}

pub(super) fn outgoing(topic: usize, message: &impl Message) -> OutgoingMessage {
    OutgoingMessage { topic, bytes: encode(message) }
}

pub(super) struct TopicRegistry<'a> {
    ros: &'a RosSettings,
    pub names: RosNames<'a>,
    pub topics: Vec<Topic>,
}

impl<'a> TopicRegistry<'a> {
    pub fn new(scenario: &'a Scenario) -> Self {
        Self { ros: &scenario.ros, names: RosNames::new(scenario), topics: Vec::new() }
    }

    /// For small messages that keep coming.
    pub fn stream<M: Message>(&mut self, usual: &str) -> usize {
        self.add(usual, MessageSchema::of::<M>(), false, 200)
    }

    /// For a message that holds until the next.
    pub fn latched<M: Message>(&mut self, usual: &str) -> usize {
        self.add(usual, MessageSchema::of::<M>(), true, 1)
    }

    pub fn add(&mut self, usual: &str, schema: MessageSchema, is_latched: bool, depth: u16) -> usize {
        let name = self.names.topics.name(usual);
        let qos =
            self.ros.qos.get(usual).or(self.ros.qos.get(&name)).map(|qos| qos.value).unwrap_or_default();
        self.topics.push(Topic {
            name,
            usual_name: usual.into(),
            schema,
            sensor: None,
            is_reliable: qos.reliability != Some(Reliability::BestEffort),
            is_latched: qos.latched.unwrap_or(is_latched),
            depth: qos.depth.unwrap_or(depth),
        });
        self.topics.len() - 1
    }

    /// Call once every name has been asked for.
    pub fn check(&self) -> InputErrors {
        let mut errors = self.names.check();
        let known =
            || self.topics.iter().flat_map(|topic| [&topic.name, &topic.usual_name]).map(String::as_str);
        for (name, qos) in self.ros.qos.iter().filter(|(name, _)| known().all(|known| known != *name)) {
            errors.push(
                qos.error(format!("this mission publishes no topic `{name}`"))
                    .help(did_you_mean(name, known())),
            );
        }
        errors
    }
}
