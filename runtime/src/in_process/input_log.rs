//! The inputs of a simulation that keeps no record. They are all that is needed to make one later.

use std::sync::Arc;

use record::Event;
use world::Tick;

/// In bytes. A copy of the log shares all but its last part.
const PART_SIZE: usize = 16 << 10;

/// Each input is JSON, with the tick at which it was given.
#[derive(Clone, Default)]
pub(super) struct InputLog {
    compressed: Vec<Arc<[u8]>>,
    last_part: Vec<u8>,
}

impl InputLog {
    pub fn add(&mut self, given: Tick, input: &Event) {
        serde_json::to_writer(&mut self.last_part, &(given, input)).expect("an event is plain data");
        if self.last_part.len() > PART_SIZE {
            self.compressed
                .push(zstd::bulk::compress(&self.last_part, 1).expect("it is all in memory").into());
            self.last_part.clear();
        }
    }

    pub fn read(&self) -> impl Iterator<Item = (Tick, Event)> + use<> {
        let Self { compressed, last_part } = self.clone();
        let parts = compressed.into_iter().map(|part| zstd::decode_all(&*part).expect("it was written here"));
        parts.chain([last_part]).flat_map(|part| {
            let inputs = serde_json::Deserializer::from_slice(&part).into_iter();
            inputs.map(|input| input.expect("it was written here")).collect::<Vec<_>>()
        })
    }
}
