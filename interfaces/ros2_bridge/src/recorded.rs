//! The stack's own topics, which the simulator records. Each is subscribed to as its publishers offer it.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use bridge_protocol::{BEAT, FromBridge, Qos};
use futures::stream::BoxStream;
use futures::{FutureExt, StreamExt};
use r2r::{Context, Node, QosProfile};
use tokio::sync::mpsc::Sender;

use crate::observer::endpoint;
use crate::{NODE, Result, definitions};

const DEPTH: usize = 200;

pub struct RecordedTopics {
    context: Context,
    topics: Vec<String>,
    /// r2r cannot drop one subscription, so this is made anew when a publisher offers less than one asks for.
    node: Node,
    choices: BTreeMap<String, (String, Qos)>,
    subscriptions: Vec<BoxStream<'static, FromBridge>>,
    to_simulator: Sender<FromBridge>,
}

impl RecordedTopics {
    pub fn new(context: Context, topics: Vec<String>, to_simulator: Sender<FromBridge>) -> Result<Self> {
        let node = new_node(&context)?;
        Ok(Self { context, topics, node, choices: BTreeMap::new(), subscriptions: Vec::new(), to_simulator })
    }

    /// Forwards messages until the simulator hangs up.
    pub fn listen(mut self) -> Result {
        while !self.to_simulator.is_closed() {
            self.follow_publishers()?;
            let next_look = Instant::now() + 2 * BEAT;
            while let Some(left) = next_look.checked_duration_since(Instant::now()) {
                self.node.spin_once(left);
                let frames: Vec<_> = self
                    .subscriptions
                    .iter_mut()
                    .filter_map(|messages| messages.next().now_or_never()?)
                    .collect();
                frames.into_iter().for_each(|frame| self.send(frame));
            }
        }
        Ok(())
    }

    /// It leaves most of the channel to commands, which must not wait behind a flood.
    fn send(&self, frame: FromBridge) {
        const MOST_WAITING: usize = 8;
        let channel = &self.to_simulator;
        while channel.max_capacity() - channel.capacity() > MOST_WAITING && !channel.is_closed() {
            std::thread::sleep(Duration::from_millis(1));
        }
        _ = channel.blocking_send(frame);
    }

    fn follow_publishers(&mut self) -> Result {
        for topic in self.topics.clone() {
            let Some(choice) = self.choose(&topic) else { continue };
            match self.choices.insert(topic.clone(), choice.clone()) {
                None => self.subscribe(topic, choice),
                Some(earlier) if earlier == choice => {}
                Some(_) => {
                    (self.subscriptions, self.node) = (Vec::new(), new_node(&self.context)?);
                    self.choices
                        .clone()
                        .into_iter()
                        .for_each(|(topic, choice)| self.subscribe(topic, choice));
                }
            }
        }
        Ok(())
    }

    /// The first type that is seen, and the most that all its publishers offer.
    fn choose(&self, topic: &str) -> Option<(String, Qos)> {
        let publishers = self.node.get_publishers_info_by_topic(topic, false).ok()?;
        let own = [NODE.into(), format!("{NODE}_commands"), format!("{NODE}_recorder")];
        let others = publishers.into_iter().filter(|it| !own.contains(&it.node_name));
        let offers = others.map(|it| endpoint(topic, true, it.topic_type, &it.node_name, &it.qos_profile));
        offers.fold(self.choices.get(topic).cloned(), |choice, offer| {
            let (message_type, mut qos) = choice.unwrap_or((offer.message_type.clone(), offer.qos));
            if offer.message_type == message_type {
                qos.is_reliable &= offer.qos.is_reliable;
                qos.is_latched &= offer.qos.is_latched;
            }
            Some((message_type, qos))
        })
    }

    fn subscribe(&mut self, topic: String, (message_type, Qos { is_reliable, is_latched }): (String, Qos)) {
        let qos = QosProfile::default().keep_last(DEPTH);
        let qos = if is_reliable { qos.reliable() } else { qos.best_effort() };
        let qos = if is_latched { qos.transient_local() } else { qos.volatile() };
        let Ok(messages) = self.node.subscribe_raw(&topic, &message_type, qos) else {
            return self.send(FromBridge::Notice(format!(
                "{topic} is not recorded, since the ROS 2 bridge was built without {message_type}: source its \
                 workspace and run `make ros` again"
            )));
        };
        if let Some(definition) = definitions::of(&message_type) {
            self.send(FromBridge::Defined { message_type: message_type.clone(), definition });
        }
        let frame = move |bytes: Vec<u8>| FromBridge::Recorded {
            topic: topic.clone(),
            message_type: message_type.clone(),
            is_latched,
            bytes: bytes.into(),
        };
        self.subscriptions.push(messages.map(frame).boxed());
    }
}

fn new_node(context: &Context) -> Result<Node> {
    Ok(Node::create(context.clone(), &format!("{NODE}_recorder"), "")?)
}
