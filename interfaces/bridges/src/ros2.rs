//! Starts `fieldtrial-ros2` and talks to it.

use std::fs::{self, File};
use std::io::{self, BufReader, ErrorKind, Write};
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{env, thread};

use bridge_protocol::{BridgeHello, BridgeSetup, FromBridge, ToBridge};
use tempfile::NamedTempFile;

use crate::{Error, StackTransport, fast_dds};

const PROGRAM: &str = "fieldtrial-ros2";
/// A bridge that takes nothing or says nothing for this long has hung.
const LONGEST_WAIT: Duration = Duration::from_secs(20);
/// Received messages that may wait to be taken. Beyond this the middleware's own queue decides what is kept.
const QUEUE_LENGTH: usize = 256;

/// A running bridge. Dropping it ends the process.
pub struct Ros2Bridge {
    process: Child,
    stream: UnixStream,
    incoming: Receiver<FromBridge>,
    log: PathBuf,
    greeting: BridgeHello,
    /// For how long nothing has come from it, and when that was last checked.
    silence: (Duration, Instant),
}

impl Ros2Bridge {
    /// Starts the bridge, with its output going to `log`, and waits until its topics are up.
    pub fn start(setup: &BridgeSetup, log: &Path) -> Result<Self, Error> {
        let (mut bridge, _profile) = Self::spawn(log).map_err(|error| match error.kind() {
            ErrorKind::NotFound => Error::Missing,
            _ => Error::CannotStart(error.to_string()),
        })?;
        // If this fails, the bridge has ended, and what it printed says more.
        _ = bridge_protocol::send(&mut DeadlineWriter(&bridge.stream), setup);
        _ = bridge.stream.set_read_timeout(Some(LONGEST_WAIT));
        bridge.greeting = bridge_protocol::receive(&mut bridge.stream)
            .map_err(|error| bridge.failure(&error, Error::CannotStart))?;
        _ = bridge.stream.set_read_timeout(None);
        let mut reader =
            BufReader::new(bridge.stream.try_clone().map_err(|error| Error::CannotStart(error.to_string()))?);
        let (sender, incoming) = mpsc::sync_channel(QUEUE_LENGTH);
        thread::spawn(move || {
            while bridge_protocol::receive(&mut reader).is_ok_and(|frame| sender.send(frame).is_ok()) {}
        });
        bridge.incoming = incoming;
        Ok(bridge)
    }

    /// With a file that the bridge reads as it starts.
    fn spawn(log: &Path) -> io::Result<(Self, Option<NamedTempFile>)> {
        let beside = env::current_exe()?.with_file_name(PROGRAM);
        let (stream, far_end) = UnixStream::pair()?;
        stream.set_write_timeout(Some(bridge_protocol::BEAT))?;
        let output = File::create(log)?;
        let mut command = Command::new(if beside.is_file() { beside } else { PROGRAM.into() });
        let profile = fast_dds::enlarge_buffers(&mut command);
        let process = command
            .arg(bridge_protocol::PROTOCOL)
            .stdin(OwnedFd::from(far_end))
            .stdout(output.try_clone()?)
            .stderr(output)
            // Ctrl-C is for the simulator, which then ends the bridge in good order.
            .process_group(0)
            .spawn()?;
        let (incoming, silence) = (mpsc::channel().1, (Duration::ZERO, Instant::now()));
        Ok((
            Self {
                process,
                stream,
                incoming,
                log: log.to_owned(),
                greeting: BridgeHello::default(),
                silence,
            },
            profile,
        ))
    }

    fn failure(&mut self, error: &io::Error, ended: fn(String) -> Error) -> Error {
        match error.kind() {
            ErrorKind::WouldBlock | ErrorKind::TimedOut => self.hung(),
            _ => ended(self.last_log_lines()),
        }
    }

    /// Nothing more is to wait for it.
    fn hung(&mut self) -> Error {
        _ = self.process.kill();
        Error::Hung(LONGEST_WAIT)
    }

    fn last_log_lines(&mut self) -> String {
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

impl StackTransport for Ros2Bridge {
    fn greeting(&self) -> &BridgeHello {
        &self.greeting
    }

    fn send(&mut self, frame: ToBridge) -> Result<(), Error> {
        bridge_protocol::send(&mut DeadlineWriter(&self.stream), &frame)
            .map_err(|error| self.failure(&error, Error::Died))
    }

    fn receive(&mut self, wait: Duration) -> Result<Option<FromBridge>, Error> {
        let frame = match self.incoming.recv_timeout(wait) {
            Err(RecvTimeoutError::Disconnected) => return Err(Error::Died(self.last_log_lines())),
            frame => frame.ok(),
        };
        // A long gap between two calls may be one in which this process was stopped, and is not the bridge's error.
        let (silence, last) = self.silence;
        let silence = if frame.is_some() {
            Duration::ZERO
        } else {
            silence + last.elapsed().min(wait + bridge_protocol::BEAT)
        };
        self.silence = (silence, Instant::now());
        if silence > LONGEST_WAIT { Err(self.hung()) } else { Ok(frame) }
    }
}

impl Drop for Ros2Bridge {
    fn drop(&mut self) {
        self.stop();
    }
}

/// A socket's timeout starts anew after a part of a write. So that is short, and this tries again until patience ends.
struct DeadlineWriter<'a>(&'a UnixStream);

impl Write for DeadlineWriter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let tries =
            (0..LONGEST_WAIT.div_duration_f64(bridge_protocol::BEAT) as u32).map(|_| self.0.write(bytes));
        let mut outcomes =
            tries.filter(|outcome| !outcome.as_ref().is_err_and(|it| it.kind() == ErrorKind::WouldBlock));
        outcomes.next().unwrap_or(Err(ErrorKind::TimedOut.into()))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
