//! The protocol between the simulator and a carrier, and its form between `fieldtrial` and `fieldtrial-ros2`.
//!
//! The bridge's standard input is one end of a socket pair, so no other process can join in, and
//! the bridge ends when the simulator does, however that ends. Each frame is a length and `postcard`.

use std::io::{self, Read, Write};
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

/// The bridge's one argument. It changes whenever the frames do, as the two programs are built apart.
pub const PROTOCOL: &str = "--link=5";
/// How often a carrier sends [`FromBridge::Beat`].
pub const BEAT: Duration = Duration::from_millis(100);
const LONGEST_FRAME: usize = 256 << 20;

/// The simulator's first frame. Later frames name these things by their index here.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct BridgeSetup {
    /// What the simulator publishes.
    pub outputs: Vec<OutputTopic>,
    /// What it subscribes to.
    pub inputs: Vec<InputTopic>,
    /// What it serves: each name, and its type.
    pub services: Vec<(String, String)>,
    /// Its action clients. Each has the names and types of the actions that it can use, the best first.
    pub clients: Vec<Vec<(String, String)>>,
    /// The stack's own topics that it wants too, of whatever type.
    pub recorded: Vec<String>,
}

/// A topic that the simulator publishes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OutputTopic {
    /// Its name.
    pub topic: String,
    /// Such as `nav_msgs/msg/Path`.
    pub message_type: String,
    /// How it is published.
    pub qos: Qos,
    /// How many messages are kept for a subscriber that is slow or late.
    pub depth: u16,
}

/// The policies in which a publisher can offer less than a subscriber asks for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Qos {
    /// Or else best effort.
    pub is_reliable: bool,
    /// Transient local, or else volatile.
    pub is_latched: bool,
}

/// A topic that the simulator subscribes to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InputTopic {
    /// Its name.
    pub topic: String,
    /// The types that it takes. The first is used until a publisher of another appears.
    pub types: Vec<String>,
    /// Whether its messages must not overtake those that came on other topics before them.
    pub is_barrier: bool,
}

/// Each later frame of the simulator's. Messages are CDR; requests, responses and goals are JSON.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "each field is an index into the set-up, or its name says it all")]
pub enum ToBridge {
    /// A message.
    Publish { output: usize, bytes: ByteBuf },
    /// The answer to [`FromBridge::Called`].
    Reply { call: u64, response: String },
    /// A goal to pursue until it succeeds, in place of the last, in a form for each of the client's actions; or none.
    Goal { client: usize, forms: Vec<String> },
}

/// The first frame of the bridge's, once everything has been set up.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct BridgeHello {
    /// Such as `ROS 2 jazzy`.
    pub name: String,
    /// The types in the set-up that it was built without.
    pub missing: Vec<String>,
}

/// Each later frame of the bridge's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "each field is an index into the set-up, or its name says it all")]
pub enum FromBridge {
    /// A message came.
    Received { input: usize, message_type: String, bytes: ByteBuf },
    /// A service was called.
    Called { call: u64, service: usize, request: String },
    /// The carrier is alive. With it come the others' publishers and subscribers, if those have changed.
    Beat(Option<Vec<GraphEndpoint>>),
    /// Something that the user should know.
    Notice(String),
    /// What has become of a client's goal, on its action with this index.
    Goal { client: usize, action: usize, state: GoalState },
    /// The `.msg` text of a type that is about to be recorded, as rosbag2 stores it.
    Defined { message_type: String, definition: String },
    /// A message came on one of the recorded topics.
    Recorded { topic: String, message_type: String, is_latched: bool, bytes: ByteBuf },
}

/// How far a goal has got. It is sent again until it succeeds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum GoalState {
    /// The server has neither accepted nor rejected it.
    Unanswered,
    /// Nav2 does that until it is active.
    Rejected,
    /// The server is at work on it.
    Accepted,
    /// The server says that it has been reached.
    Succeeded,
    /// The server has aborted or cancelled it, with this result.
    Failed(String),
}

/// A publisher or a subscriber that is not the simulator's.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct GraphEndpoint {
    /// Its topic.
    pub topic: String,
    /// Or else a subscriber.
    pub is_publisher: bool,
    /// Empty if it has not said.
    pub message_type: String,
    /// Whose it is.
    pub node: String,
    /// What it offers or asks for.
    pub qos: Qos,
}

/// Writes one frame.
pub fn send(stream: &mut impl Write, frame: &impl Serialize) -> io::Result<()> {
    let mut bytes = postcard::to_extend(frame, vec![0; 4]).map_err(io::Error::other)?;
    let length = (bytes.len() - 4) as u32;
    bytes[..4].copy_from_slice(&length.to_le_bytes());
    stream.write_all(&bytes)
}

/// Reads one frame.
pub fn receive<Frame: DeserializeOwned>(stream: &mut impl Read) -> io::Result<Frame> {
    let mut length = [0; 4];
    stream.read_exact(&mut length)?;
    let length = u32::from_le_bytes(length) as usize;
    if length > LONGEST_FRAME {
        return Err(io::Error::other(format!("a frame of {length} bytes is too long")));
    }
    let mut bytes = vec![0; length];
    stream.read_exact(&mut bytes)?;
    postcard::from_bytes(&bytes).map_err(io::Error::other)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_arrive_whole_and_in_order_or_not_at_all() {
        let frames = [
            ToBridge::Publish { output: 300, bytes: vec![7; 70_000].into() },
            ToBridge::Publish { output: 0, bytes: ByteBuf::new() },
        ];
        let mut wire = Vec::new();
        frames.iter().for_each(|frame| send(&mut wire, frame).unwrap());
        let mut stream = wire.as_slice();
        assert_eq!([(); 2].map(|()| receive::<ToBridge>(&mut stream).unwrap()), frames);
        assert!(receive::<ToBridge>(&mut &wire[..500]).is_err());
        assert!(receive::<ToBridge>(&mut &[0xff; 8][..]).is_err());
    }
}
