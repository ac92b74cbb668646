//! From ROS 2 to the simulator.
//!
//! A process can subscribe to a topic with only one type, and a reliable subscriber hears nothing from a
//! best-effort publisher. So each subscription follows the publishers that the ROS graph shows.

use std::collections::BTreeSet;
use std::time::Instant;

use bridges::link::{FromBridge, Input};
use futures::StreamExt;
use r2r::qos::ReliabilityPolicy;
use r2r::{Context, Node, QosProfile};
use tokio::sync::mpsc::Sender;

use crate::{GRAPH_INTERVAL, Result};

pub struct Inputs {
    context: Context,
    inputs: Vec<Input>,
    choices: Vec<Choice>,
    /// r2r cannot drop one subscription, so they have a node of their own, which is made anew.
    node: Node,
    to_simulator: Sender<FromBridge>,
    notices: BTreeSet<String>,
}

/// How one topic is subscribed to.
#[derive(Clone, PartialEq)]
struct Choice {
    message_type: String,
    is_reliable: bool,
}

impl Inputs {
    pub fn subscribe(context: Context, inputs: Vec<Input>, to_simulator: Sender<FromBridge>) -> Result<Self> {
        let usual = |input: &Input| Choice { message_type: input.types[0].clone(), is_reliable: true };
        let choices = inputs.iter().map(usual).collect();
        let node = new_node(&context)?;
        let mut inputs = Self { context, inputs, choices, node, to_simulator, notices: BTreeSet::new() };
        inputs.start_subscriptions()?;
        Ok(inputs)
    }

    /// Forwards messages until the simulator hangs up.
    pub fn listen(mut self) -> Result {
        while !self.to_simulator.is_closed() {
            let next_look = Instant::now() + GRAPH_INTERVAL;
            while let Some(left) = next_look.checked_duration_since(Instant::now()) {
                self.node.spin_once(left);
            }
            let choices =
                (0..self.inputs.len()).map(|input| self.choose(input)).collect::<Result<Vec<_>>>()?;
            if choices != self.choices {
                (self.choices, self.node) = (choices, new_node(&self.context)?);
                self.start_subscriptions()?;
            }
        }
        Ok(())
    }

    fn start_subscriptions(&mut self) -> Result {
        for (input, (Input { topic, .. }, choice)) in self.inputs.iter().zip(&self.choices).enumerate() {
            let qos = QosProfile::default().keep_last(10);
            let qos = if choice.is_reliable { qos.reliable() } else { qos.best_effort() };
            let mut messages = self.node.subscribe_raw(topic, &choice.message_type, qos)?;
            let (message_type, to_simulator) = (choice.message_type.clone(), self.to_simulator.clone());
            tokio::spawn(async move {
                while let Some(bytes) = messages.next().await {
                    let frame = FromBridge::Received {
                        input,
                        message_type: message_type.clone(),
                        bytes: bytes.into(),
                    };
                    _ = to_simulator.send(frame).await;
                }
            });
        }
        Ok(())
    }

    /// The present choice is kept for as long as any publisher has its type, or none has a usable one.
    fn choose(&mut self, input: usize) -> Result<Choice> {
        let (Input { topic, types }, present) = (&self.inputs[input], &self.choices[input]);
        let publishers = self.node.get_publishers_info_by_topic(topic, false)?;
        let is_published = |message_type: &&String| {
            publishers.iter().any(|publisher| publisher.topic_type == **message_type)
        };
        let message_type = [&present.message_type]
            .into_iter()
            .chain(types)
            .find(is_published)
            .unwrap_or(&present.message_type);
        let mut is_reliable = present.is_reliable;
        for publisher in &publishers {
            if publisher.topic_type == *message_type {
                is_reliable &= publisher.qos_profile.reliability != ReliabilityPolicy::BestEffort;
                continue;
            }
            let notice = format!(
                "{topic} has a publisher of {}, which is not heard: it takes one of {}",
                publisher.topic_type,
                types.join(", ")
            );
            if self.notices.insert(notice.clone()) {
                _ = self.to_simulator.blocking_send(FromBridge::Notice(notice));
            }
        }
        Ok(Choice { message_type: message_type.clone(), is_reliable })
    }
}

fn new_node(context: &Context) -> Result<Node> {
    Ok(Node::create(context.clone(), "fieldtrial_commands", "")?)
}
