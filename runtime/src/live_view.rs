//! `run --view`. The run appends its messages to a file that the viewer follows, so it neither waits for that nor holds any.

use std::fs::File;
use std::io::{self, BufReader, Write};
use std::process::ChildStdout;

use config::{InputError, InputErrors};
use playback::{LiveMessage, LiveRecordEntry, PlaybackRate};
use record::RunFolder;
use sim_node::Simulation;
use world::Tick;

use crate::operator::{OperatorConnection, OperatorDisplay, OperatorSettings};
use crate::{InvalidRun, ViewerProcess};

/// A viewer whose window is open, and which waits for a run.
pub struct PendingViewer {
    viewer: ViewerProcess,
    requests: BufReader<ChildStdout>,
    messages: File,
}

impl PendingViewer {
    pub fn open() -> Result<Self, InputErrors> {
        let (messages, far_end) = nameless_file().map_err(|error| {
            InputError::new(format!("cannot make a temporary file: {error}"))
                .help("set TMPDIR to a folder that can be written")
        })?;
        let (viewer, _, requests) =
            ViewerProcess::start(ViewerProcess::command().arg("--live").stdin(far_end))?;
        Ok(Self { viewer, requests, messages })
    }

    pub fn attach(self, folder: &RunFolder) -> (ViewerProcess, OperatorConnection) {
        let feed = ViewerFeed { file: Some(self.messages), folder: folder.clone(), tick: None, pace: None };
        (self.viewer, OperatorConnection::new(self.requests, feed))
    }
}

/// Opened twice, so that each end has its own position.
fn nameless_file() -> io::Result<(File, File)> {
    let file = tempfile::NamedTempFile::new()?;
    Ok((file.reopen()?, file.into_file()))
}

struct ViewerFeed {
    /// `None` once writing has failed, which is no reason to lose the run.
    file: Option<File>,
    folder: RunFolder,
    /// As last shown.
    tick: Option<Tick>,
    pace: Option<PlaybackRate>,
}

impl ViewerFeed {
    fn send(&mut self, message: &LiveMessage) {
        let line = serde_json::to_string(message).expect("a message has only string keys") + "\n";
        self.file.take_if(|file| file.write_all(line.as_bytes()).is_err());
    }
}

impl OperatorDisplay for ViewerFeed {
    fn show(&mut self, simulation: &Simulation, outlook: OperatorSettings) -> Result<(), InvalidRun> {
        let (now, pace) =
            (simulation.tick(), PlaybackRate { rate: outlook.rate.finite(), is_paused: outlook.is_paused });
        let before = self.tick.replace(now);
        if before.is_none_or(|before| before > now) {
            self.send(&LiveMessage::Begin(self.folder.path().into()));
            self.pace = None;
        }
        // The record itself reaches the disk too seldom to be followed.
        if before != Some(now) && !simulation.entries().is_empty() {
            self.send(&LiveMessage::Entries(
                now.0,
                simulation.entries().iter().cloned().map(LiveRecordEntry::from).collect(),
            ));
        }
        if self.pace.replace(pace) != Some(pace) {
            self.send(&LiveMessage::Pace(pace));
        }
        Ok(())
    }
}

/// The run lets go of its operator when the record is whole.
impl Drop for ViewerFeed {
    fn drop(&mut self) {
        self.send(&LiveMessage::End);
    }
}
