//! The campaign's side of its tie to a process that makes runs. [`crate::parent_watch`] is the other side.

use std::fs::File;
use std::io::{self, Read, Write};
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use crate::parent_watch::RunRequest;

pub(crate) struct RunProcess {
    child: Child,
    socket: UnixStream,
}

impl RunProcess {
    pub fn start(mut command: Command, log: File) -> io::Result<Self> {
        let (socket, theirs) = UnixStream::pair()?;
        let child = command
            .stdin(OwnedFd::from(theirs))
            .stdout(log.try_clone()?)
            .stderr(log)
            // Ctrl-C is for the campaign. A run that caught it would be recorded as invalid.
            .process_group(0)
            .spawn()?;
        Ok(Self { child, socket })
    }

    /// Asks for another run. It fails if the process has ended meanwhile.
    pub fn ask(&mut self, request: &RunRequest) -> io::Result<()> {
        self.socket.write_all((serde_json::to_string(request)? + "\n").as_bytes())
    }

    /// Waits until its run is over, and ends it if `patience` runs out. Gives no status if it can make another.
    pub fn wait(&mut self, is_reusable: bool, patience: Duration) -> io::Result<Option<ExitStatus>> {
        let (socket, (_waiting, ended)) = (self.socket.try_clone()?, mpsc::channel::<()>());
        thread::Builder::new().spawn(move || {
            if ended.recv_timeout(patience) == Err(mpsc::RecvTimeoutError::Timeout) {
                _ = socket.shutdown(Shutdown::Both);
            }
        })?;
        if is_reusable && self.socket.read_exact(&mut [0]).is_ok() {
            return Ok(None);
        }
        self.child.wait().map(Some)
    }
}

impl Drop for RunProcess {
    fn drop(&mut self) {
        _ = self.socket.shutdown(Shutdown::Both);
        _ = self.child.wait();
    }
}
