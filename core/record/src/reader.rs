//! Reads a record from start to end, holding little of it at a time.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufReader, Read};

use mcap::records::Record;
use mcap::sans_io::{LinearReadEvent, LinearReader, LinearReaderOptions};
use messages::nav_msgs::Odometry;
use messages::{decode, std_msgs};
use tasks::Order;
use world::{Motion, Tick};

use crate::folder::open_file;
use crate::writer::{EVENT_TOPIC, bodies, truth_topic};
use crate::{Error, Event, RecordEntry, RunFolder, RunManifest};

/// The entries of a record, in order. They stop at the first damage, and so without [`crate::Event::Ended`].
pub struct RecordReader {
    manifest: RunManifest,
    format_version: u32,
    file: BufReader<File>,
    mcap: LinearReader,
    channels: BTreeMap<u16, Channel>,
}

enum Channel {
    Truth(usize),
    Actor(usize),
    Events,
}

impl RecordReader {
    /// Opens the record in a run's folder.
    pub fn open(folder: &RunFolder) -> Result<Self, Error> {
        /// Far more than the writer puts in one piece, and little enough to allocate for a damaged length.
        const LONGEST_PIECE: usize = 256 << 20;
        let (manifest, format_version) = RunManifest::read(folder)?;
        let file = BufReader::new(open_file(&folder.record()).map_err(Error::at(&folder.record()))?);
        let options = LinearReaderOptions::default()
            .with_prevalidate_chunk_crcs(true)
            .with_record_length_limit(LONGEST_PIECE);
        Ok(Self {
            manifest,
            format_version,
            file,
            mcap: LinearReader::new_with_options(options),
            channels: BTreeMap::new(),
        })
    }

    /// What the run was asked to do.
    pub fn manifest(&self) -> &RunManifest {
        &self.manifest
    }
}

impl Iterator for RecordReader {
    type Item = (Tick, RecordEntry);

    fn next(&mut self) -> Option<(Tick, RecordEntry)> {
        loop {
            let record = match self.mcap.next_event()?.ok()? {
                LinearReadEvent::Record { opcode, data } => mcap::parse_record(opcode, data).ok()?,
                LinearReadEvent::ReadRequest(wanted) => {
                    let count = self.file.read(self.mcap.insert(wanted)).ok()?;
                    self.mcap.notify_read(count);
                    continue;
                }
            };
            match record {
                Record::Channel(channel) => {
                    let body = bodies(&self.manifest).position(|name| truth_topic(name) == channel.topic);
                    let first_actor = self.manifest.tasks.len();
                    let kind = body
                        .map(|body| {
                            body.checked_sub(first_actor).map_or(Channel::Truth(body), Channel::Actor)
                        })
                        .or((channel.topic == EVENT_TOPIC).then_some(Channel::Events));
                    self.channels.extend(kind.map(|kind| (channel.id, kind)));
                }
                Record::Message { header, data } => {
                    if let Some(channel) = self.channels.get(&header.channel_id) {
                        let mut entry = channel.entry(&data).filter(|entry| is_of(&self.manifest, entry))?;
                        if self.format_version < 3 {
                            add_actor_indices(&mut entry, &self.manifest);
                        }
                        return Some((Tick::from_nanoseconds(header.log_time), entry));
                    }
                }
                _ => {}
            }
        }
    }
}

impl Channel {
    fn entry(&self, bytes: &[u8]) -> Option<RecordEntry> {
        match *self {
            Self::Events => serde_json::from_str(&decode::<std_msgs::String>(bytes).ok()?.data)
                .ok()
                .map(RecordEntry::Event),
            Self::Truth(vehicle) => Some(RecordEntry::State { vehicle, motion: motion(bytes)? }),
            Self::Actor(actor) => Some(RecordEntry::Actor { actor, motion: motion(bytes)? }),
        }
    }
}

/// Versions 1 and 2 named an actor only in words, between backticks.
fn add_actor_indices(entry: &mut RecordEntry, manifest: &RunManifest) {
    let actors = &manifest.script.actors;
    if let RecordEntry::Event(Event::Collision { other, actor, .. } | Event::Neared { other, actor, .. }) =
        entry
    {
        *actor = actors.iter().position(|actor| *other == format!("`{}`", actor.name));
    }
    if let RecordEntry::Event(Event::Collision { actor: Some(actor), class, .. }) = entry {
        *class = Some(actors[*actor].class);
    }
}

/// An event that counts more vehicles or actors than the manifest has is another run's.
fn is_of(manifest: &RunManifest, entry: &RecordEntry) -> bool {
    let RecordEntry::Event(event) = entry else { return true };
    let (vehicles, actors) = (manifest.tasks.len(), manifest.script.actors.len());
    match event {
        Event::Ordered { vehicle, order: Order::Follow(slot) } => *vehicle.max(&slot.leader) < vehicles,
        Event::Command { vehicle, .. }
        | Event::Struck { vehicle, .. }
        | Event::Rollover { vehicle }
        | Event::Stuck { vehicle, .. }
        | Event::RanEmpty { vehicle }
        | Event::Gauges { vehicle, .. }
        | Event::PoseEstimated { vehicle, .. }
        | Event::Planned { vehicle, .. }
        | Event::Mapped { vehicle, .. }
        | Event::Accelerated { vehicle, .. }
        | Event::GroundBelow { vehicle, .. }
        | Event::Wrecked { vehicle }
        | Event::TouchedDown { vehicle, .. }
        | Event::LiftedOff { vehicle }
        | Event::LeftSite { vehicle }
        | Event::Stranded { vehicle, .. }
        | Event::Acknowledged { vehicle, .. }
        | Event::Ordered { vehicle, .. }
        | Event::Reported { vehicle, .. } => *vehicle < vehicles,
        Event::Collision { vehicle, actor, .. } | Event::Neared { vehicle, actor, .. } => {
            *vehicle < vehicles && actor.is_none_or(|actor| actor < actors)
        }
        Event::Steered { actor, .. } | Event::Removed { actor } => *actor < actors,
        Event::Sighted { vehicle, actor } | Event::Exposed { vehicle, actor, .. } => {
            *vehicle < vehicles && *actor < actors
        }
        Event::Intervened { .. }
        | Event::Aid { .. }
        | Event::Weather { .. }
        | Event::Burning { .. }
        | Event::Triggered { .. }
        | Event::TimedOut { .. }
        | Event::Fired { .. }
        | Event::PhaseBegan { .. }
        | Event::PhaseEnded { .. }
        | Event::Signal { .. }
        | Event::ZoneAdded { .. }
        | Event::Linked { .. }
        | Event::Warned { .. }
        | Event::Logged { .. }
        | Event::Restarted { .. }
        | Event::Ended { .. } => true,
    }
}

fn motion(bytes: &[u8]) -> Option<Motion> {
    let Odometry { pose, twist, .. } = decode(bytes).ok()?;
    let (velocity, angular_velocity) = (twist.twist.linear.into(), twist.twist.angular.into());
    Some(Motion { world_from_body: pose.pose.into(), velocity, angular_velocity })
}
