//! The protocol between `fieldtrial` and `fieldtrial-ros2`.
//!
//! The bridge's standard input is one end of a socket pair, so no other process can join in, and
//! the bridge ends when the simulator does, however that ends. Each frame is a length and `postcard`.

use std::io::{self, Read, Write};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

/// The bridge's one argument. It changes whenever the frames do, as the two programs are built apart.
pub const PROTOCOL: &str = "--link=2";
const LONGEST_FRAME: usize = 256 << 20;

/// The simulator's first frame: the topics, which later frames name by their index here.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Setup {
    /// What the simulator publishes.
    pub outputs: Vec<Output>,
    /// What it subscribes to.
    pub inputs: Vec<Input>,
}

/// A topic that the simulator publishes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Output {
    /// Its name.
    pub topic: String,
    /// Such as `nav_msgs/msg/Path`.
    pub message_type: String,
    /// Whether its last message is kept for subscribers that come later.
    pub is_latched: bool,
}

/// A topic that the simulator subscribes to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Input {
    /// Its name.
    pub topic: String,
    /// The types that it takes. The first is used until a publisher of another appears.
    pub types: Vec<String>,
}

/// Each later frame of the simulator's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Publish {
    /// Into [`Setup::outputs`].
    pub output: usize,
    /// CDR.
    pub bytes: ByteBuf,
}

/// A frame of the bridge's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum FromBridge {
    /// Every topic has been set up.
    Ready,
    /// A message came.
    Received {
        /// Into [`Setup::inputs`].
        input: usize,
        /// Which of that input's types it has.
        message_type: String,
        /// CDR.
        bytes: ByteBuf,
    },
    /// Which of the outputs have subscribers, whenever that changes.
    Subscribed(Vec<bool>),
    /// Something that the user should know.
    Notice(String),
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
            Publish { output: 300, bytes: vec![7; 70_000].into() },
            Publish { output: 0, bytes: ByteBuf::new() },
        ];
        let mut wire = Vec::new();
        frames.iter().for_each(|frame| send(&mut wire, frame).unwrap());
        let mut stream = wire.as_slice();
        assert_eq!([(); 2].map(|()| receive::<Publish>(&mut stream).unwrap()), frames);
        assert!(receive::<Publish>(&mut &wire[..500]).is_err());
        assert!(receive::<Publish>(&mut &[0xff; 8][..]).is_err());
    }
}
