//! Who has advertised and subscribed to what, and so where each message goes.

use std::collections::{BTreeMap, VecDeque};
use std::net::SocketAddr;
use std::sync::mpsc::SyncSender;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use bridge_protocol::{BridgeSetup, FromBridge, GraphEndpoint, Qos};
use messages::MessageSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use tungstenite::Message;

use super::protocol::{
    self, Compression, MessageBody, PublishedMessage, RosbridgeOperation, full_name, full_type,
};
use super::send_queue::SendQueue;

/// Of a topic that is not the simulator's.
const USUAL_DEPTH: usize = 20;
/// That one client may advertise, and subscribe to.
const MOST_TOPICS: usize = 1000;

pub(super) struct MessageRouter {
    setup: BridgeSetup,
    schemas: Vec<MessageSchema>,
    pub origins: Vec<String>,
    to_simulator: SyncSender<FromBridge>,
    state: Mutex<RouterState>,
}

#[derive(Default)]
struct RouterState {
    clients: BTreeMap<SocketAddr, RosbridgeClient>,
    latched: BTreeMap<String, VecDeque<Arc<PublishedMessage>>>,
    /// Those that wait for the simulator's answer: who made each, its id, and the service.
    calls: BTreeMap<u64, (SocketAddr, Value, String)>,
    calls_made: u64,
}

#[derive(Default)]
struct RosbridgeClient {
    outbox: Arc<SendQueue>,
    /// Each topic's type.
    advertised: BTreeMap<String, String>,
    subscriptions: BTreeMap<String, Subscription>,
}

struct Subscription {
    /// It lasts until the client has withdrawn all of these.
    ids: Vec<Value>,
    message_type: String,
    compression: Compression,
    depth: usize,
    throttle: Duration,
    last: Option<Instant>,
}

impl MessageRouter {
    pub fn new(
        setup: BridgeSetup,
        schemas: Vec<MessageSchema>,
        origins: Vec<String>,
        to_simulator: SyncSender<FromBridge>,
    ) -> Self {
        Self { setup, schemas, origins, to_simulator, state: Mutex::default() }
    }

    fn state(&self) -> MutexGuard<'_, RouterState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn schema(&self, message_type: &str) -> Option<MessageSchema> {
        self.schemas.iter().find(|schema| schema.message_type == message_type).copied()
    }

    pub fn join(&self, peer: SocketAddr) -> Arc<SendQueue> {
        self.state().clients.entry(peer).or_default().outbox.clone()
    }

    pub fn leave(&self, peer: SocketAddr) {
        self.state().clients.remove(&peer);
    }

    /// Gives the clients a moment to take what is still on its way.
    pub fn disconnect(&self) {
        self.state().clients.values().for_each(|client| client.outbox.post(Message::Close(None)));
        let deadline = Instant::now() + Duration::from_secs(1);
        while !self.state().clients.is_empty() && Instant::now() < deadline {
            std::thread::sleep(bridge_protocol::BEAT / 10);
        }
    }

    pub fn notify(&self, notice: String) {
        _ = self.to_simulator.send(FromBridge::Notice(notice));
    }

    pub fn publish(&self, output: usize, cdr: Vec<u8>) {
        let output = &self.setup.outputs[output];
        let Some(schema) = self.schema(&output.message_type) else { return };
        let publication =
            Arc::new(PublishedMessage { topic: output.topic.clone(), body: MessageBody::Cdr(schema, cdr) });
        let mut state = self.state();
        state.deliver(&publication);
        if output.qos.is_latched {
            let kept = state.latched.entry(output.topic.clone()).or_default();
            kept.push_back(publication);
            kept.drain(..kept.len().saturating_sub(output.depth.into()));
        }
    }

    pub fn reply(&self, call: u64, response: &str) {
        let mut state = self.state();
        let Some((peer, id, service)) = state.calls.remove(&call) else { return };
        let values = serde_json::from_str(response).map_err(|error| error.to_string());
        state.post(peer, protocol::response(&id, &service, values));
    }

    pub fn graph(&self) -> Vec<GraphEndpoint> {
        let mut graph = Vec::new();
        for (peer, client) in &self.state().clients {
            let advertised =
                client.advertised.iter().map(|(topic, message_type)| (topic, message_type, true));
            let subscribed = client.subscriptions.iter().map(|(topic, it)| (topic, &it.message_type, false));
            graph.extend(advertised.chain(subscribed).map(|(topic, message_type, is_publisher)| {
                GraphEndpoint {
                    topic: topic.clone(),
                    is_publisher,
                    message_type: message_type.clone(),
                    node: format!("the client at {peer}"),
                    qos: Qos::default(),
                }
            }));
        }
        graph
    }

    /// Few clients show a `status`, so the user is told of an error as well.
    pub fn receive_datagram(&self, peer: SocketAddr, frame: Result<Value, String>) {
        let id = frame.as_ref().map_or(Value::Null, |frame| frame["id"].clone());
        let operation =
            frame.and_then(|frame| RosbridgeOperation::deserialize(frame).map_err(|error| error.to_string()));
        if let Err(cause) = operation.and_then(|operation| self.carry_out(peer, &id, operation)) {
            self.state().post(peer, protocol::error(&id, &cause));
            self.notify(format!("rosbridge refused a client's frame: {cause}"));
        }
    }

    fn carry_out(&self, peer: SocketAddr, id: &Value, operation: RosbridgeOperation) -> Result<(), String> {
        let mut state = self.state();
        let RouterState { clients, latched, .. } = &mut *state;
        let Some(client) = clients.get_mut(&peer) else { return Ok(()) };
        if client.advertised.len().max(client.subscriptions.len()) > MOST_TOPICS {
            return Err(format!("a client may have {MOST_TOPICS} topics"));
        }
        match operation {
            RosbridgeOperation::Advertise { topic, r#type } => {
                _ = client.advertised.insert(full_name(&topic), full_type(&r#type))
            }
            RosbridgeOperation::Unadvertise { topic } => _ = client.advertised.remove(&full_name(&topic)),
            RosbridgeOperation::Subscribe { topic, r#type, throttle_rate, queue_length, compression } => {
                let topic = full_name(&topic);
                let output = self.setup.outputs.iter().find(|output| output.topic == topic);
                let depth = output.map_or(USUAL_DEPTH, |output| output.depth.into());
                let mut ids = client.subscriptions.remove(&topic).map_or(Vec::new(), |earlier| earlier.ids);
                ids.extend((!ids.contains(id) && ids.len() < MOST_TOPICS).then(|| id.clone()));
                let subscription = Subscription {
                    ids,
                    message_type: full_type(&r#type.unwrap_or_default()),
                    compression: compression.unwrap_or_default(),
                    depth: queue_length
                        .filter(|length| *length > 0)
                        .map_or(depth, |length| length.min(depth)),
                    throttle: Duration::from_millis(throttle_rate.unwrap_or(0)),
                    last: None,
                };
                for publication in latched.get(&topic).into_iter().flatten() {
                    client.outbox.publish(publication, subscription.compression, subscription.depth);
                }
                client.subscriptions.insert(topic, subscription);
            }
            RosbridgeOperation::Unsubscribe { topic } => client.subscriptions.retain(|own, subscription| {
                subscription.ids.retain(|other| *own != full_name(&topic) || other != id && !id.is_null());
                !subscription.ids.is_empty()
            }),
            RosbridgeOperation::Publish { topic, msg } => {
                let topic = full_name(&topic);
                let advertised = client.advertised.entry(topic.clone()).or_default().clone();
                state.deliver(&Arc::new(PublishedMessage {
                    topic: topic.clone(),
                    body: MessageBody::Json(msg.clone()),
                }));
                // The simulator may be waiting for the state, and so not be taking frames.
                drop(state);
                self.forward(&topic, &advertised, msg)?;
            }
            RosbridgeOperation::CallService { service, args } => {
                let service = full_name(&service);
                let Some(index) = self.setup.services.iter().position(|(name, _)| *name == service) else {
                    state.post(peer, protocol::response(id, &service, self.describe(&service, &args)));
                    return Ok(());
                };
                state.calls_made += 1;
                let call = state.calls_made;
                state.calls.insert(call, (peer, id.clone(), service));
                drop(state);
                _ = self.to_simulator.send(FromBridge::Called {
                    call,
                    service: index,
                    request: args.to_string(),
                });
            }
            RosbridgeOperation::SetLevel => {}
        }
        Ok(())
    }

    /// With no type advertised, a message has the first of its topic's types that it fits.
    fn forward(&self, topic: &str, advertised: &str, mut msg: Value) -> Result<(), String> {
        let Some(input) = self.setup.inputs.iter().position(|input| input.topic == topic) else {
            self.record(topic, advertised, msg);
            return Ok(());
        };
        protocol::normalise(&mut msg);
        let types =
            self.setup.inputs[input].types.iter().filter(|it| advertised.is_empty() || *it == advertised);
        let mut cause = None;
        for schema in types.filter_map(|message_type| self.schema(message_type)) {
            match (schema.from_json)(msg.clone()) {
                Ok(cdr) => {
                    let frame = FromBridge::Received {
                        input,
                        message_type: schema.message_type.into(),
                        bytes: cdr.into(),
                    };
                    return self.to_simulator.send(frame).or(Ok(()));
                }
                Err(error) => {
                    _ = cause.get_or_insert(format!("on {topic}, it is no {}: {error}", schema.message_type))
                }
            }
        }
        Err(cause.unwrap_or_else(|| format!("{topic} does not take {advertised}")))
    }

    /// JSON does not say how its message is encoded, so one of a type that is not known here is recorded as text.
    fn record(&self, topic: &str, advertised: &str, msg: Value) {
        if self.setup.recorded.iter().any(|recorded| recorded == topic) {
            let mut fields = msg.clone();
            protocol::normalise(&mut fields);
            let encoded = self.schema(advertised).and_then(|schema| (schema.from_json)(fields).ok());
            let (message_type, bytes) = match encoded {
                Some(cdr) => (advertised.into(), cdr),
                None => {
                    let text = messages::std_msgs::String { data: msg.to_string() };
                    (<messages::std_msgs::String as messages::Message>::TYPE.into(), messages::encode(&text))
                }
            };
            let (topic, bytes) = (topic.into(), bytes.into());
            _ = self.to_simulator.send(FromBridge::Recorded {
                topic,
                message_type,
                is_latched: false,
                bytes,
            });
        }
    }

    /// The services of `rosapi` with which clients look around.
    fn describe(&self, service: &str, args: &Value) -> Result<Value, String> {
        let outputs = self.setup.outputs.iter().map(|output| (&output.topic, &output.message_type));
        let inputs = self.setup.inputs.iter().map(|input| (&input.topic, &input.types[0]));
        let (topics, types): (Vec<_>, Vec<_>) = outputs.chain(inputs).unzip();
        let type_of = |topic: &str| {
            topics.iter().position(|it| **it == full_name(topic)).map(|index| types[index].as_str())
        };
        Ok(match service {
            "/rosapi/topics" => json!({ "topics": topics, "types": types }),
            "/rosapi/topics_and_raw_types" => {
                let texts: Vec<_> =
                    types.iter().map(|it| self.schema(it).map(|schema| (schema.definition)())).collect();
                json!({ "topics": topics, "types": types, "typedefs_full_text": texts })
            }
            "/rosapi/topic_type" => {
                json!({ "type": args["topic"].as_str().or(args[0].as_str()).and_then(type_of).unwrap_or_default() })
            }
            // Foxglove takes a server without this one for ROS 1. The types are those of Jazzy.
            "/rosapi/get_ros_version" => json!({ "version": 2, "distro": "jazzy" }),
            "/rosapi/services" => {
                json!({ "services": self.setup.services.iter().map(|(name, _)| name).collect::<Vec<_>>() })
            }
            _ => Err(format!("there is no service {service}"))?,
        })
    }
}

impl RouterState {
    fn post(&self, peer: SocketAddr, frame: Message) {
        self.clients.get(&peer).into_iter().for_each(|client| client.outbox.post(frame.clone()));
    }

    fn deliver(&mut self, publication: &Arc<PublishedMessage>) {
        for RosbridgeClient { outbox, subscriptions, .. } in self.clients.values_mut() {
            let is_due = |it: &&mut Subscription| it.last.is_none_or(|last| last.elapsed() >= it.throttle);
            if let Some(subscription) = subscriptions.get_mut(&publication.topic).filter(is_due) {
                subscription.last = Some(Instant::now());
                outbox.publish(publication, subscription.compression, subscription.depth);
            }
        }
    }
}
