//! The topics that a mission publishes, and how.

use config::{Faults, did_you_mean};
use messages::{Message, Schema, encode};
use scenario::{Mission, Reliability, Ros};
use sensors::SensorId;

use super::names::Names;

/// A topic that the simulation publishes.
pub struct Topic {
    /// Its name.
    pub name: String,
    /// Its type.
    pub schema: Schema,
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
pub struct Outgoing {
    /// Into [`super::Interface::topics`].
    pub topic: usize,
    /// CDR.
    pub bytes: Vec<u8>,
}

pub(super) fn outgoing(topic: usize, message: &impl Message) -> Outgoing {
    Outgoing { topic, bytes: encode(message) }
}

pub(super) struct Catalogue<'a> {
    ros: &'a Ros,
    pub names: Names<'a>,
    pub topics: Vec<Topic>,
    usual: Vec<String>,
}

impl<'a> Catalogue<'a> {
    pub fn new(mission: &'a Mission) -> Self {
        Self { ros: &mission.ros, names: Names::new(mission), topics: Vec::new(), usual: Vec::new() }
    }

    /// For small messages that keep coming.
    pub fn stream<M: Message>(&mut self, usual: &str) -> usize {
        self.add(usual, Schema::of::<M>(), false, 200)
    }

    /// For a message that holds until the next.
    pub fn latched<M: Message>(&mut self, usual: &str) -> usize {
        self.add(usual, Schema::of::<M>(), true, 1)
    }

    pub fn add(&mut self, usual: &str, schema: Schema, is_latched: bool, depth: u16) -> usize {
        let name = self.names.topics.name(usual);
        let qos =
            self.ros.qos.get(usual).or(self.ros.qos.get(&name)).map(|qos| qos.value).unwrap_or_default();
        self.usual.push(usual.into());
        self.topics.push(Topic {
            name,
            schema,
            sensor: None,
            is_reliable: qos.reliability != Some(Reliability::BestEffort),
            is_latched: qos.latched.unwrap_or(is_latched),
            depth: qos.depth.unwrap_or(depth),
        });
        self.topics.len() - 1
    }

    /// Call once every name has been asked for.
    pub fn check(&self) -> Faults {
        let mut faults = self.names.check();
        let known = || self.topics.iter().map(|topic| &topic.name).chain(&self.usual).map(String::as_str);
        for (name, qos) in self.ros.qos.iter().filter(|(name, _)| known().all(|known| known != *name)) {
            faults.push(
                qos.fault(format!("this mission publishes no topic `{name}`"))
                    .help(did_you_mean(name, known())),
            );
        }
        faults
    }
}
