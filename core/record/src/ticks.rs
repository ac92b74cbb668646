//! A record's entries, gathered by tick.

use world::{Motion, Tick};

use crate::{Event, RecordEntry};

/// Every tick from 0 to that of the last entry, each with its entries. Most ticks have none.
pub fn by_tick(
    entries: impl Iterator<Item = (Tick, RecordEntry)>,
) -> impl Iterator<Item = (Tick, Vec<RecordEntry>)> {
    let mut entries = entries.peekable();
    (0..).map(Tick).map_while(move |tick| {
        entries.peek()?;
        let own = std::iter::from_fn(|| entries.next_if(|(at, _)| *at <= tick));
        Some((tick, own.map(|(_, entry)| entry).collect()))
    })
}

impl RecordEntry {
    /// Whether it tells how the run was conducted or how it ended, and so is written after the simulation's own.
    pub fn is_from_outside(&self) -> bool {
        matches!(self, Self::Event(event) if event.is_remark() || matches!(event, Event::Ended { .. }))
    }
}

/// A vehicle's motion in the entries of one tick. Most ticks have none.
pub fn recorded_motion(entries: &[RecordEntry], index: usize) -> Option<Motion> {
    entries.iter().find_map(|entry| match entry {
        RecordEntry::State { vehicle, motion } if *vehicle == index => Some(*motion),
        _ => None,
    })
}

/// The events among some entries.
pub fn events_in(entries: &[RecordEntry]) -> impl Iterator<Item = &Event> + Clone {
    entries.iter().filter_map(|entry| if let RecordEntry::Event(event) = entry { Some(event) } else { None })
}
