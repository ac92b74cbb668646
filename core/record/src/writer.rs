//! Writes the record, as MCAP with ROS 2 messages.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::BufWriter;
use std::path::PathBuf;

use mcap::records::MessageHeader;
use mcap::{McapError, McapResult, WriteOptions};
use messages::geometry_msgs::TransformStamped;
use messages::nav_msgs::Odometry;
use messages::std_msgs::{self, Header};
use messages::tf2_msgs::TFMessage;
use messages::{Message, encode};
use world::{Motion, Tick};

use crate::{Error, RecordEntry, RunFolder, RunManifest};

/// Events are JSON in a `std_msgs/String`.
pub(crate) const EVENT_TOPIC: &str = "/events";
/// A crash loses no more of the run than this.
const FLUSH_INTERVAL: Tick = Tick(10 * Tick::PER_SECOND);

/// How often a body's pose goes on `/tf`, which is only for viewers.
const TF_INTERVAL: Tick = Tick(Tick::PER_SECOND / 10);

/// The frame on `/tf` that is at the true pose of a vehicle or an actor. It is not `base_link`, which hangs from `odom`.
pub fn truth_frame(body: &str) -> String {
    format!("truth/{body}")
}

pub(crate) fn truth_topic(vehicle: &str) -> String {
    format!("/truth/{vehicle}")
}

/// The names of the vehicles, and then of the actors.
pub(crate) fn bodies(manifest: &RunManifest) -> impl Iterator<Item = &String> {
    let actors = manifest.script.actors.iter().map(|actor| &actor.name);
    manifest.tasks.iter().map(|task| &task.vehicle).chain(actors)
}

/// A record being written. Its times are the mission's.
pub struct RecordWriter {
    path: PathBuf,
    mcap: mcap::Writer<BufWriter<File>>,
    event_channel: u16,
    tf_channel: u16,
    /// The vehicles, and then the actors.
    bodies: Vec<BodyPoseChannel>,
    first_actor: usize,
    last_flush: Tick,
    /// Why a write failed. After one, the library says only that it did.
    failure: Option<String>,
}

struct BodyPoseChannel {
    channel: u16,
    base_link: String,
    truth_frame: String,
}

impl RecordWriter {
    /// Writes the manifest and starts the record.
    pub fn create(folder: &RunFolder, manifest: &RunManifest) -> Result<Self, Error> {
        manifest.write(folder)?;
        let path = folder.record();
        let file = BufWriter::new(File::create_new(&path).map_err(Error::at(&path))?);
        let start = || -> McapResult<Self> {
            let mut mcap = WriteOptions::new()
                .profile("ros2")
                .compression_level(1)
                .compression_threads(0)
                .create(file)?;
            let event_channel = add_channel::<std_msgs::String>(&mut mcap, EVENT_TOPIC)?;
            let tf_channel = add_channel::<TFMessage>(&mut mcap, "/tf")?;
            let bodies = bodies(manifest).map(|name| {
                let channel = add_channel::<Odometry>(&mut mcap, &truth_topic(name))?;
                Ok(BodyPoseChannel {
                    channel,
                    base_link: format!("{name}/base_link"),
                    truth_frame: truth_frame(name),
                })
            });
            let (bodies, first_actor) = (bodies.collect::<McapResult<_>>()?, manifest.tasks.len());
            Ok(Self {
                path: path.clone(),
                mcap,
                event_channel,
                tf_channel,
                bodies,
                first_actor,
                last_flush: Tick(0),
                failure: None,
            })
        };
        start().map_err(cause).map_err(Error::at(&path))
    }

    /// Adds a topic that the assessment does not read, and gives its channel.
    pub fn add_topic(
        &mut self,
        topic: &str,
        message_type: &str,
        definition: &str,
        is_latched: bool,
    ) -> Result<u16, Error> {
        add_channel_of(&mut self.mcap, topic, message_type, definition, is_latched)
            .map_err(|error| self.fail(error))
    }

    /// Writes a message, as CDR, to a channel.
    pub fn write_encoded(&mut self, channel_id: u16, tick: Tick, bytes: &[u8]) -> Result<(), Error> {
        let time = tick.nanoseconds();
        let header = MessageHeader { channel_id, sequence: 0, log_time: time, publish_time: time };
        self.mcap.write_to_known_channel(&header, bytes).map_err(|error| self.fail(error))?;
        if tick >= self.last_flush + FLUSH_INTERVAL {
            self.last_flush = tick;
            self.mcap.flush().map_err(|error| self.fail(error))?;
        }
        Ok(())
    }

    /// Writes the index, and waits for the disk, so that no report outlasts its record.
    pub fn finish(mut self) -> Result<(), Error> {
        self.mcap.finish().map_err(|error| self.fail(error))?;
        let file = self.mcap.into_inner().into_inner().map_err(Error::at(&self.path))?;
        file.sync_data().map_err(Error::at(&self.path))
    }

    fn fail(&mut self, error: McapError) -> Error {
        Error::at(&self.path)(self.failure.get_or_insert_with(|| cause(error)))
    }
}

fn cause(error: McapError) -> String {
    match error {
        McapError::Io(error) => error.to_string(),
        other => other.to_string(),
    }
}

fn add_channel<M: Message>(mcap: &mut mcap::Writer<BufWriter<File>>, topic: &str) -> McapResult<u16> {
    add_channel_of(mcap, topic, M::TYPE, &M::definition(), false)
}

fn add_channel_of(
    mcap: &mut mcap::Writer<BufWriter<File>>,
    topic: &str,
    message_type: &str,
    definition: &str,
    is_latched: bool,
) -> McapResult<u16> {
    let schema = mcap.add_schema(message_type, "ros2msg", definition.as_bytes())?;
    mcap.add_channel(
        schema,
        topic,
        "cdr",
        &BTreeMap::from([("offered_qos_profiles".into(), offered_qos(is_latched))]),
    )
}

/// For `ros2 bag play`: reliable, and transient local or volatile. Policies are numbers, since rosbag2 expects that
/// form of a file that it did not write.
fn offered_qos(is_latched: bool) -> String {
    const UNSET: &str = "{sec: 0, nsec: 0}";
    let (depth, durability) = if is_latched { (1, 1) } else { (10, 2) };
    format!(
        "- {{history: 1, depth: {depth}, reliability: 1, durability: {durability}, deadline: {UNSET}, lifespan: {UNSET}, \
         liveliness: 1, liveliness_lease_duration: {UNSET}, avoid_ros_namespace_conventions: false}}"
    )
}

impl RecordWriter {
    /// Writes the next entry. Ticks never go back.
    pub fn write(&mut self, tick: Tick, entry: &RecordEntry) -> Result<(), Error> {
        let time = tick.nanoseconds();
        let (channel_id, bytes) = match entry {
            RecordEntry::State { vehicle: index, motion } | RecordEntry::Actor { actor: index, motion } => {
                let Motion { world_from_body, velocity, angular_velocity } = *motion;
                let first = if matches!(entry, RecordEntry::Actor { .. }) { self.first_actor } else { 0 };
                let (body, header) = (&self.bodies[first + index], Header::new(time, "map"));
                let state = Odometry::exact(
                    header.clone(),
                    &body.base_link,
                    world_from_body,
                    velocity,
                    angular_velocity,
                );
                let written = (body.channel, encode(&state));
                if tick.0.is_multiple_of(TF_INTERVAL.0) {
                    let (child_frame_id, transform) = (body.truth_frame.clone(), world_from_body.into());
                    let transforms = vec![TransformStamped { header, child_frame_id, transform }];
                    self.write_encoded(self.tf_channel, tick, &encode(&TFMessage { transforms }))?;
                }
                written
            }
            RecordEntry::Event(event) => {
                let data = serde_json::to_string(&event).map_err(Error::at(&self.path))?;
                (self.event_channel, encode(&std_msgs::String { data }))
            }
        };
        self.write_encoded(channel_id, tick, &bytes)
    }
}
