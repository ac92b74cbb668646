//! A run's side of its tie to the campaign that started it.
//!
//! The standard input of a run is a socket that the campaign holds open. The kernel closes it even after `kill -9`, and
//! its closing is seen through any wrappers and namespaces. A process that may make more runs sends a byte through it
//! after each, and is then sent a [`RunRequest`].

use std::ffi::OsString;
use std::fs::File;
use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;
use std::{io, thread};

use rustix::process::{Signal, getpid, kill_process};
use serde::{Deserialize, Serialize};

/// What a run may take to stop a stack that obeys only its third signal.
const GRACE: Duration = Duration::from_secs(12);

/// What differs from one run of a campaign to the next.
#[derive(Serialize, Deserialize)]
pub struct RunRequest {
    /// The mission's file or name.
    pub mission: OsString,
    /// The `path=value` changes to it.
    pub settings: Vec<String>,
    /// The run's folder.
    pub out: OsString,
}

/// The runs that the campaign asks for.
pub struct RunRequests(mpsc::Receiver<RunRequest>);

/// Ends this process once its standard input closes: at once, or `gently`, which lets it stop its stack.
pub fn hold(gently: bool) -> RunRequests {
    let (sender, requests) = mpsc::channel();
    thread::spawn(move || {
        let lines = io::stdin().lines().map_while(Result::ok);
        lines
            .filter_map(|line| serde_json::from_str(&line).ok())
            .for_each(|request| _ = sender.send(request));
        if gently {
            _ = kill_process(getpid(), Signal::TERM);
            thread::sleep(GRACE);
        }
        _ = kill_process(getpid(), Signal::KILL);
    });
    RunRequests(requests)
}

impl RunRequests {
    /// Says that a run is over, and waits for the next. What is printed from then on goes into the log of that.
    pub fn wait_for_next(&self) -> io::Result<RunRequest> {
        print_into(&File::options().write(true).open("/dev/null")?)?;
        rustix::io::write(io::stdin(), b"\n")?;
        let request = self.0.recv().map_err(io::Error::other)?;
        print_into(&crate::folder::open_log(Path::new(&request.out))?)?;
        Ok(request)
    }
}

fn print_into(file: &File) -> io::Result<()> {
    Ok(rustix::stdio::dup2_stdout(file).and_then(|()| rustix::stdio::dup2_stderr(file))?)
}
