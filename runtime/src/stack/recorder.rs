//! Keeps the stack's own messages for the record, within `ros.record_limit`.

use std::collections::BTreeMap;

use record::{Error, Event};
use ros_topics::RECORDED_TYPES;
use scenario::Scenario;
use world::Tick;

use crate::recording::RecordedSimulation;

/// In front of each topic's name, so that no stack can write into a topic that is scored.
const PREFIX: &str = "/stack";
/// A topic may use this much of its share at once. The rest is released over the time limit, so a flood is thinned
/// all along and the end of a run is not lost.
const SHARE_AT_START: f64 = 0.25;
/// Of what a topic has been allowed, this much is for whole messages. The rest is for what the reports show.
const SHARE_OF_MESSAGES: f64 = 0.7;
/// The bytes that MCAP and its index add to a message.
const OVERHEAD: usize = 64;

pub struct StackRecorder<'a> {
    scenario: &'a Scenario,
    /// In bytes, for each topic.
    share: f64,
    /// By type.
    definitions: BTreeMap<String, String>,
    topics: BTreeMap<String, TopicAccount>,
    /// By topic and type.
    channels: BTreeMap<(String, String), u16>,
    messages: Vec<StackMessage>,
    events: Vec<Event>,
}

pub struct StackMessage {
    pub topic: String,
    pub message_type: String,
    pub is_latched: bool,
    pub cdr: Vec<u8>,
}

#[derive(Default)]
struct TopicAccount {
    message_bytes: usize,
    event_bytes: usize,
    received: usize,
    left_out: usize,
}

impl<'a> StackRecorder<'a> {
    pub fn new(scenario: &'a Scenario, topics: &[String]) -> Self {
        let known = RECORDED_TYPES.iter().map(|schema| (schema.message_type.into(), (schema.definition)()));
        Self {
            scenario,
            share: scenario.ros.record_limit / topics.len() as f64,
            definitions: known.collect(),
            topics: topics.iter().map(|topic| (topic.clone(), TopicAccount::default())).collect(),
            channels: BTreeMap::new(),
            messages: Vec::new(),
            events: Vec::new(),
        }
    }

    /// For a new record.
    pub fn reset(&mut self) {
        self.topics.values_mut().for_each(|account| *account = TopicAccount::default());
        (self.channels, self.messages, self.events) = Default::default();
    }

    pub fn records(&self, topic: &str) -> bool {
        self.topics.contains_key(topic)
    }

    pub fn define(&mut self, message_type: String, definition: String) {
        self.definitions.insert(message_type, definition);
    }

    fn allowance(&self, now: Tick) -> f64 {
        let elapsed = (now.seconds() / self.scenario.time_limit.seconds()).min(1.0);
        self.share * (SHARE_AT_START + (1.0 - SHARE_AT_START) * elapsed)
    }

    pub fn add_message(&mut self, mut message: StackMessage, clock: Tick, now: Tick) {
        let allowance = SHARE_OF_MESSAGES * self.allowance(now);
        let Some(account) = self.topics.get_mut(&message.topic) else { return };
        let bytes = account.message_bytes + message.cdr.len() + OVERHEAD;
        account.received += 1;
        if bytes as f64 > allowance {
            account.left_out += 1;
        } else {
            account.message_bytes = bytes;
            let definition = self.definitions.get(&message.message_type).map_or("", String::as_str);
            message.cdr =
                ros_topics::in_mission_time(&message.message_type, definition, message.cdr, clock, now);
            self.messages.push(message);
        }
    }

    pub fn add_event(&mut self, topic: &str, event: Event, now: Tick) {
        let allowance = (1.0 - SHARE_OF_MESSAGES) * self.allowance(now);
        let Some(account) = self.topics.get_mut(topic) else { return };
        // A flood of remarks must leave room for the warning that follows it.
        let is_remark = matches!(&event, Event::Logged { line } if line.level == record::LogLevel::Info);
        let bytes = account.event_bytes + serde_json::json!(event).to_string().len() + OVERHEAD;
        if bytes as f64 <= if is_remark { allowance / 2.0 } else { allowance } {
            account.event_bytes = bytes;
            self.events.push(event);
        }
    }

    /// Writes what has come since the last call.
    pub fn write(&mut self, run: &mut RecordedSimulation) -> Result<(), Error> {
        for StackMessage { topic, message_type, is_latched, cdr } in self.messages.drain(..) {
            let key = (topic, message_type);
            if !self.channels.contains_key(&key) {
                let definition = self.definitions.get(&key.1).map_or("", String::as_str);
                let channel =
                    run.writer.add_topic(&format!("{PREFIX}{}", key.0), &key.1, definition, is_latched)?;
                self.channels.insert(key.clone(), channel);
            }
            run.writer.write_encoded(self.channels[&key], run.simulation.tick(), &cdr)?;
        }
        self.events.drain(..).try_for_each(|event| run.note(event))
    }

    /// What the record lacks of the topics.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.topics.iter().filter_map(|(topic, TopicAccount { received, left_out, .. })| match (received, left_out) {
            (0, _) if self.scenario.ros.record.iter().any(|name| name.value == *topic) => {
                Some(format!("`ros.record` names {topic}, but no message came on it"))
            }
            (_, 1..) => Some(format!(
                "the record lacks {left_out} of the {received} messages on {topic}; raise `ros.record_limit` to keep all"
            )),
            _ => None,
        })
    }
}
