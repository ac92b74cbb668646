//! How a run ends with the campaign that started it, however that ends.
//!
//! A run's standard input is a pipe that the campaign holds open and never writes to. The kernel closes it even after
//! `kill -9`, and its closing is seen through any wrappers and namespaces.

use std::time::Duration;
use std::{io, thread};

use rustix::process::{Signal, getpid, kill_process};

/// What a run may take to stop a stack that obeys only its third signal.
const GRACE: Duration = Duration::from_secs(12);

/// Ends this process once its standard input closes: at once, or `gently`, which lets it stop its stack.
pub fn hold(gently: bool) {
    thread::spawn(move || {
        _ = io::copy(&mut io::stdin(), &mut io::sink());
        if gently {
            _ = kill_process(getpid(), Signal::TERM);
            thread::sleep(GRACE);
        }
        _ = kill_process(getpid(), Signal::KILL);
    });
}
