//! From ROS 2 to the simulator.
//!
//! A process can subscribe to a topic with only one type, and a reliable subscriber hears nothing from a
//! best-effort publisher. So each subscription follows the publishers that the ROS graph shows.

use std::time::{Duration, Instant};

use bridge_protocol::{FromBridge, GraphEndpoint, InputTopic};
use futures::stream::BoxStream;
use futures::{FutureExt, StreamExt};
use r2r::{Context, Node, QosProfile};
use tokio::sync::mpsc::Sender;

use crate::Result;
use crate::graph::RosGraph;

const DEPTH: usize = 100;

pub struct Subscriptions {
    context: Context,
    inputs: Vec<InputTopic>,
    /// `None` for a topic whose types this ROS 2 lacks.
    choices: Vec<Option<SubscriptionChoice>>,
    /// r2r cannot drop one subscription, so they have a node of their own, which is made anew.
    node: Node,
    subscriptions: Vec<BoxStream<'static, (bool, FromBridge)>>,
    graph: RosGraph,
    to_simulator: Sender<FromBridge>,
}

/// How one topic is subscribed to.
#[derive(Clone, PartialEq)]
struct SubscriptionChoice {
    message_type: String,
    is_reliable: bool,
}

impl Subscriptions {
    pub fn subscribe(
        context: Context,
        inputs: Vec<InputTopic>,
        graph: RosGraph,
        to_simulator: Sender<FromBridge>,
    ) -> Result<Self> {
        let usual = |input: &InputTopic| {
            Some(SubscriptionChoice { message_type: input.types.first()?.clone(), is_reliable: true })
        };
        let (choices, node) = (inputs.iter().map(usual).collect(), new_node(&context)?);
        let mut inputs =
            Self { context, inputs, choices, node, subscriptions: Vec::new(), graph, to_simulator };
        inputs.start_subscriptions()?;
        Ok(inputs)
    }

    /// Forwards messages and beats until the simulator hangs up.
    pub fn listen(mut self) -> Result {
        let mut known = Vec::new();
        while !self.to_simulator.is_closed() {
            let next_beat = Instant::now() + bridge_protocol::BEAT;
            while let Some(left) = next_beat.checked_duration_since(Instant::now()) {
                self.forward(left);
            }
            let endpoints = self.graph.look(&self.node)?;
            self.follow(&endpoints)?;
            _ = self
                .to_simulator
                .blocking_send(FromBridge::Beat((endpoints != known).then(|| endpoints.clone())));
            known = endpoints;
        }
        Ok(())
    }

    /// DDS keeps no order between topics. So once a barrier has come, all else that is there goes ahead of it.
    fn forward(&mut self, wait: Duration) {
        let mut frames = self.take(wait);
        if frames.iter().any(|(is_barrier, _)| *is_barrier) {
            let rest = (0..DEPTH).map(|_| self.take(Duration::ZERO)).take_while(|more| !more.is_empty());
            frames.extend(rest.flatten());
            frames.sort_by_key(|(is_barrier, _)| *is_barrier);
        }
        frames.into_iter().for_each(|(_, frame)| _ = self.to_simulator.blocking_send(frame));
    }

    /// At most one message of each topic.
    fn take(&mut self, wait: Duration) -> Vec<(bool, FromBridge)> {
        self.node.spin_once(wait);
        self.subscriptions.iter_mut().filter_map(|messages| messages.next().now_or_never()?).collect()
    }

    fn start_subscriptions(&mut self) -> Result {
        self.subscriptions.clear();
        for (input, (&InputTopic { ref topic, is_barrier, .. }, choice)) in
            self.inputs.iter().zip(&self.choices).enumerate()
        {
            let Some(SubscriptionChoice { message_type, is_reliable }) = choice.clone() else { continue };
            let qos = QosProfile::default().keep_last(DEPTH);
            let qos = if is_reliable { qos.reliable() } else { qos.best_effort() };
            let messages = self.node.subscribe_raw(topic, &message_type, qos)?;
            let frame = move |bytes: Vec<u8>| FromBridge::Received {
                input,
                message_type: message_type.clone(),
                bytes: bytes.into(),
            };
            self.subscriptions.push(messages.map(move |bytes| (is_barrier, frame(bytes))).boxed());
        }
        Ok(())
    }

    /// The present choice is kept for as long as any publisher has its type, or none has a usable one.
    fn follow(&mut self, endpoints: &[GraphEndpoint]) -> Result {
        let choose = |(input, present): (&InputTopic, &Option<SubscriptionChoice>)| {
            let present = present.as_ref()?;
            let publishers = endpoints.iter().filter(|it| it.is_publisher && it.topic == input.topic);
            let is_published =
                |message_type: &&String| publishers.clone().any(|it| it.message_type == **message_type);
            let mut types = [&present.message_type].into_iter().chain(&input.types);
            let message_type = types.find(is_published).unwrap_or(&present.message_type).clone();
            let are_reliable =
                publishers.filter(|it| it.message_type == message_type).all(|it| it.qos.is_reliable);
            Some(SubscriptionChoice { message_type, is_reliable: present.is_reliable && are_reliable })
        };
        let choices: Vec<_> = self.inputs.iter().zip(&self.choices).map(choose).collect();
        if choices != self.choices {
            (self.choices, self.node) = (choices, new_node(&self.context)?);
            self.start_subscriptions()?;
        }
        Ok(())
    }
}

fn new_node(context: &Context) -> Result<Node> {
    Ok(Node::create(context.clone(), "fieldtrial_commands", "")?)
}
