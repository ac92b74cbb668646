//! The operations of rosbridge v2, and their JSON and CBOR.

use messages::MessageSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use tungstenite::Message;

/// What a client can ask.
#[derive(Deserialize)]
#[serde(tag = "op", rename_all = "snake_case")]
pub(super) enum RosbridgeOperation {
    Advertise {
        topic: String,
        r#type: String,
    },
    Unadvertise {
        topic: String,
    },
    Publish {
        topic: String,
        msg: Value,
    },
    Subscribe {
        topic: String,
        r#type: Option<String>,
        /// In milliseconds.
        throttle_rate: Option<u64>,
        queue_length: Option<usize>,
        compression: Option<Compression>,
    },
    Unsubscribe {
        topic: String,
    },
    CallService {
        service: String,
        #[serde(default)]
        args: Value,
    },
    SetLevel,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Compression {
    #[default]
    None,
    Cbor,
    CborRaw,
}

/// A message on a topic.
pub(super) struct PublishedMessage {
    pub topic: String,
    pub body: MessageBody,
}

pub(super) enum MessageBody {
    /// The simulator's.
    Cdr(MessageSchema, Vec<u8>),
    /// A client's, on its way to others.
    Json(Value),
}

impl PublishedMessage {
    pub fn to_frame(&self, compression: Compression) -> Option<Message> {
        let text = |msg: &str| format!(r#"{{"op":"publish","topic":{},"msg":{msg}}}"#, json!(self.topic));
        let msg = match (&self.body, compression) {
            (MessageBody::Json(msg), _) => return Some(Message::text(text(&msg.to_string()))),
            (MessageBody::Cdr(schema, cdr), Compression::None) => {
                return Some(Message::text(text(&(schema.to_json)(cdr).ok()?)));
            }
            (MessageBody::Cdr(schema, cdr), Compression::Cbor) => (schema.to_cbor)(cdr).ok()?,
            (MessageBody::Cdr(_, cdr), Compression::CborRaw) => {
                cbor_map([("secs", 0.into()), ("nsecs", 0.into()), ("bytes", cdr.as_slice().into())])
            }
        };
        let mut bytes = Vec::new();
        let frame = cbor_map([("op", "publish".into()), ("topic", self.topic.as_str().into()), ("msg", msg)]);
        ciborium::into_writer(&frame, &mut bytes).ok().map(|()| Message::binary(bytes))
    }
}

fn cbor_map(entries: [(&str, ciborium::Value); 3]) -> ciborium::Value {
    ciborium::Value::Map(entries.map(|(key, value)| (key.into(), value)).into())
}

pub(super) fn error(id: &Value, text: &str) -> Message {
    Message::text(json!({"op": "status", "level": "error", "id": id, "msg": text}).to_string())
}

pub(super) fn response(id: &Value, service: &str, values: Result<Value, String>) -> Message {
    let (result, values) = (values.is_ok(), values.unwrap_or_else(Value::from));
    Message::text(
        json!({"op": "service_response", "id": id, "service": service, "result": result, "values": values})
            .to_string(),
    )
}

/// Clients write names with no leading slash too.
pub(super) fn full_name(name: &str) -> String {
    format!("/{}", name.trim_start_matches('/'))
}

/// And types as ROS 1 did.
pub(super) fn full_type(name: &str) -> String {
    if name.matches('/').count() == 1 { name.replace('/', "/msg/") } else { name.into() }
}

/// Takes headers as ROS 1 had them, and `null` in a list of numbers as the infinity that JSON lacks.
pub(super) fn normalise(value: &mut Value) {
    /// More than a `float32` holds.
    const INFINITE: f64 = 1e39;
    match value {
        Value::Array(items) => items
            .iter_mut()
            .for_each(|item| if item.is_null() { *item = INFINITE.into() } else { normalise(item) }),
        Value::Object(fields) => {
            fields.retain(|key, field| key != "seq" && !field.is_null());
            for (old, new) in [("secs", "sec"), ("nsecs", "nanosec")] {
                if let Some(field) = fields.remove(old) {
                    fields.insert(new.into(), field);
                }
            }
            fields.values_mut().for_each(normalise);
        }
        _ => {}
    }
}
