//! Where messages come from: the record of a past run, or the file that a live one appends to.

use std::io::{BufRead, stdin};
use std::time::Duration;

use playback::LiveMessage;
use record::RecordReader;

/// Past the time `until`, it waits for ever: an end would be taken for that of the run.
pub fn of_record(reader: RecordReader, until: f64) -> impl Iterator<Item = LiveMessage> {
    // No run outlasts its time limit, whatever a damaged record says.
    let limit = reader.manifest().time_limit_s + 1.0;
    let ticks = record::by_tick(reader.take_while(move |(tick, _)| tick.seconds() <= limit));
    let ticks = ticks.inspect(move |(tick, _)| {
        if tick.seconds() > until {
            loop {
                std::thread::park();
            }
        }
    });
    ticks.map(|(tick, all)| LiveMessage::Entries(tick.0, all.into_iter().map(Into::into).collect()))
}

/// Standard input is a file that grows, so its end only means that the run has got no further.
pub fn of_live_run() -> impl Iterator<Item = LiveMessage> {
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
