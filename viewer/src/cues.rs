//! Where cues come from: the record of a past run, or the file that a live one appends to.

use std::io::{BufRead, stdin};
use std::time::Duration;

use record::{Entry, Reader};
use sim_node::Cue;

/// A record has a tick's states before its inputs, so a tick is reached only when the next one begins.
pub fn of_record(reader: Reader) -> impl Iterator<Item = Cue> {
    let (count, mut entries) = (reader.manifest().tasks.len(), reader.peekable());
    let ticks = std::iter::from_fn(move || {
        let (now, mut cues, mut places) = (entries.peek()?.0, Vec::new(), Vec::new());
        while let Some((_, entry)) = entries.next_if(|(tick, _)| *tick == now) {
            match entry {
                Entry::State { motion, .. } => places.push(Cue::place(motion)),
                Entry::Event(event) if event.is_input() => cues.push(Cue::Input(now.0, event)),
                _ => {}
            }
        }
        cues.extend((places.len() == count).then_some(Cue::Reached(now.0, places)));
        Some(cues)
    });
    ticks.flatten()
}

/// Standard input is a file that grows, so its end only means that the run has got no further.
pub fn of_live_run() -> impl Iterator<Item = Cue> {
    std::iter::from_fn(|| {
        let mut line = Vec::new();
        while !line.ends_with(b"\n") {
            if stdin().lock().read_until(b'\n', &mut line).ok()? == 0 {
                std::thread::sleep(Duration::from_millis(10));
            }
        }
        serde_json::from_slice(&line).ok()
    })
}
