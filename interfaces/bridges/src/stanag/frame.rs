//! The wrapper around each message, and datagrams of several.

use std::collections::BTreeMap;

use super::field::{AsciiField, MessageField};
use super::messages::MessageBody;
use crate::DropCounts;

const EDITION_2: &str = "8";
/// Its bodies are the same.
const AMENDMENT_1: &str = "9";
const NO_SEQUENCE: u32 = u32::MAX;
const LARGEST_DATAGRAM: usize = 548;
const MALFORMED: &str = "a malformed message was dropped";

#[derive(Clone, Debug, PartialEq)]
pub(super) struct StanagMessage {
    /// Counts the messages of its type.
    pub instance: u32,
    /// Seconds since 1970 began, in UTC.
    pub time: f64,
    pub vehicle: u32,
    pub station: u32,
    pub body: MessageBody,
}

fn checksum(bytes: &[u8]) -> u32 {
    bytes.iter().fold(0, |sum, byte| sum.wrapping_add((*byte).into()))
}

impl StanagMessage {
    pub fn encode(&self) -> Vec<u8> {
        let (mut frame, mut content) = (Vec::new(), Vec::new());
        self.time.put(&mut content);
        [self.vehicle, self.station].put(&mut content);
        self.body.put(&mut content);
        AsciiField::<10>::from(EDITION_2).put(&mut frame);
        [self.instance, self.body.number(), content.len() as u32, 0, NO_SEQUENCE].put(&mut frame);
        frame.extend(content);
        checksum(&frame).put(&mut frame);
        frame
    }

    /// Takes a frame off the front. With `None` the frame itself is broken, so nothing after it can be found.
    fn take(bytes: &mut &[u8]) -> Option<Result<Self, &'static str>> {
        let whole = *bytes;
        let version = AsciiField::<10>::take(bytes)?;
        let [instance, number, length, _stream, _sequence] = <[u32; 5]>::take(bytes)?;
        let mut content = bytes.split_off(..length as usize)?;
        let sum = checksum(&whole[..whole.len() - bytes.len()]);
        if u32::take(bytes)? != sum {
            return None;
        }
        if version != EDITION_2.into() && version != AMENDMENT_1.into() {
            return Some(Err("a message of another edition was dropped"));
        }
        if !MessageBody::NUMBERS.contains(&number) {
            return Some(Err("a message of a type that is not implemented was dropped"));
        }
        let mut read = || {
            let (time, [vehicle, station]) = (f64::take(&mut content)?, MessageField::take(&mut content)?);
            let body = MessageBody::take(number, &mut content)?;
            content.is_empty().then_some(Self { instance, time, vehicle, station, body })
        };
        Some(read().ok_or(MALFORMED))
    }
}

/// The messages of a datagram that can be read. The others are counted.
pub(super) fn unpack(mut datagram: &[u8], tally: &mut DropCounts) -> Vec<StanagMessage> {
    let mut messages = Vec::new();
    loop {
        match StanagMessage::take(&mut datagram) {
            Some(Ok(message)) => messages.push(message),
            Some(Err(cause)) => tally.count(cause),
            None => {
                tally.count(MALFORMED);
                return messages;
            }
        }
        if datagram.is_empty() {
            return messages;
        }
    }
}

/// As few datagrams as hold the messages, in order.
pub(super) fn pack(messages: &[StanagMessage]) -> Vec<Vec<u8>> {
    let mut datagrams: Vec<Vec<u8>> = Vec::new();
    for frame in messages.iter().map(StanagMessage::encode) {
        match datagrams.last_mut() {
            Some(last) if last.len() + frame.len() <= LARGEST_DATAGRAM => last.extend(frame),
            _ => datagrams.push(frame),
        }
    }
    datagrams
}

/// Numbers the messages of one sender.
#[derive(Default)]
pub(super) struct MessageCounter(BTreeMap<u32, u32>);

impl MessageCounter {
    pub fn stamp(&mut self, time: f64, vehicle: u32, station: u32, body: MessageBody) -> StanagMessage {
        let instance = self.0.entry(body.number()).or_default();
        *instance = instance.wrapping_add(1);
        StanagMessage { instance: *instance, time, vehicle, station, body }
    }
}
