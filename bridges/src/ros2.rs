//! Starts `fieldtrial-ros2` and talks to it. Nothing that the bridge does can hang the caller.

use std::fs::{self, File};
use std::io::{self, BufReader, ErrorKind};
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, TryRecvError};
use std::thread;
use std::time::Duration;

use crate::link::{self, FromBridge, Publish, Setup};

const PROGRAM: &str = "fieldtrial-ros2";
/// A bridge that takes nothing, or does not come up, for this long has hung.
const PATIENCE: Duration = Duration::from_secs(20);
/// Received messages that may wait to be taken. Beyond this the middleware's own queue decides what is kept.
const QUEUE_LENGTH: usize = 256;

/// Why there is no working bridge.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// It has not been built.
    #[error(
        "{PROGRAM} is neither beside fieldtrial nor on PATH. Build it with `make ros` in fieldtrial's source folder, \
         with your ROS 2 sourced; with none sourced, that sets up a private one"
    )]
    Missing,
    /// It ended before it was ready.
    #[error(
        "{PROGRAM} could not start: {0}. Source the ROS 2 that it was built against \
         (the private one with `. target/ros/setup.bash`), or build it again with `make ros`"
    )]
    CannotStart(String),
    /// It ended.
    #[error("the ROS 2 bridge died: {0}")]
    Died(String),
    /// It stopped answering.
    #[error("the ROS 2 bridge hung for {} s", PATIENCE.as_secs())]
    Hung,
}

/// A running bridge. Dropping it ends the process.
pub struct Ros2Bridge {
    process: Child,
    stream: UnixStream,
    incoming: Receiver<FromBridge>,
    log: PathBuf,
}

impl Ros2Bridge {
    /// Starts the bridge, with its output going to `log`, and waits until its topics are up.
    pub fn start(setup: &Setup, log: &Path) -> Result<Self, Error> {
        let mut bridge = Self::spawn(log).map_err(|error| match error.kind() {
            ErrorKind::NotFound => Error::Missing,
            _ => Error::CannotStart(error.to_string()),
        })?;
        // If this fails, the bridge has ended, and what it printed says more.
        _ = link::send(&mut bridge.stream, setup);
        match bridge.incoming.recv_timeout(PATIENCE) {
            Ok(_) => Ok(bridge),
            Err(RecvTimeoutError::Timeout) => Err(Error::Hung),
            Err(RecvTimeoutError::Disconnected) => Err(Error::CannotStart(bridge.last_words())),
        }
    }

    fn spawn(log: &Path) -> io::Result<Self> {
        let beside = std::env::current_exe()?.with_file_name(PROGRAM);
        let (stream, far_end) = UnixStream::pair()?;
        stream.set_write_timeout(Some(PATIENCE))?;
        let mut reader = BufReader::new(stream.try_clone()?);
        let output = File::create(log)?;
        let process = Command::new(if beside.is_file() { beside } else { PROGRAM.into() })
            .arg(link::PROTOCOL)
            .stdin(OwnedFd::from(far_end))
            .stdout(output.try_clone()?)
            .stderr(output)
            // Ctrl-C is for the simulator, which then ends the bridge in good order.
            .process_group(0)
            .spawn()?;
        let (sender, incoming) = mpsc::sync_channel(QUEUE_LENGTH);
        thread::spawn(
            move || while link::receive(&mut reader).is_ok_and(|frame| sender.send(frame).is_ok()) {},
        );
        Ok(Self { process, stream, incoming, log: log.to_owned() })
    }

    /// Publishes an encoded message on the output with this index.
    pub fn publish(&mut self, output: usize, bytes: Vec<u8>) -> Result<(), Error> {
        link::send(&mut self.stream, &Publish { output, bytes: bytes.into() }).map_err(|error| {
            match error.kind() {
                ErrorKind::WouldBlock | ErrorKind::TimedOut => Error::Hung,
                _ => Error::Died(self.last_words()),
            }
        })
    }

    /// What has come since the last call, without waiting.
    pub fn take_incoming(&mut self) -> Result<Vec<FromBridge>, Error> {
        match self.incoming.try_recv() {
            Ok(first) => Ok([first].into_iter().chain(self.incoming.try_iter().take(QUEUE_LENGTH)).collect()),
            Err(TryRecvError::Empty) => Ok(Vec::new()),
            Err(TryRecvError::Disconnected) => Err(Error::Died(self.last_words())),
        }
    }

    fn last_words(&mut self) -> String {
        let status = self.stop();
        let printed = fs::read_to_string(&self.log).unwrap_or_default();
        printed
            .lines()
            .rfind(|line| !line.trim().is_empty())
            .map_or(status.clone(), |line| format!("{line} ({status})"))
    }

    /// Hangs up, gives the bridge a moment to leave the ROS graph, and says how it ended.
    fn stop(&mut self) -> String {
        const POLL: Duration = Duration::from_millis(10);
        _ = self.stream.shutdown(Shutdown::Both);
        for _ in 0..300 {
            match self.process.try_wait() {
                Ok(Some(status)) => return status.to_string(),
                _ => thread::sleep(POLL),
            }
        }
        _ = self.process.kill();
        self.process.wait().map_or_else(|error| error.to_string(), |status| status.to_string())
    }
}

impl Drop for Ros2Bridge {
    fn drop(&mut self) {
        self.stop();
    }
}
