//! The process of the stack under test.

use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use record::RunFolder;
use rustix::process::{Pid, Signal, kill_process_group, test_kill_process_group};

use crate::InvalidRun;

/// How long the stack has to obey each signal.
const GRACE: Duration = Duration::from_secs(3);

/// What stops the stack if this process is killed, and so cannot. The kernel then closes the pipe that it reads.
const GUARD: &str = r#"read -r group || exit; read -r nothing
for signal in INT TERM KILL; do kill -s $signal -- -$group && kill -s CONT -- -$group || exit; sleep "$0"; done"#;

/// A shell command and all that it starts, in a process group of their own. Dropping it stops them.
pub struct StackProcess {
    shell: Child,
    guard: Child,
    /// Copies what they print.
    logger: JoinHandle<()>,
    /// Once the whole group has ended. Its id may then be reused, and is not signalled again.
    ended: Option<ExitStatus>,
}

impl StackProcess {
    pub fn start(
        command: &str,
        variables: &[(&str, String)],
        folder: &RunFolder,
    ) -> Result<Self, InvalidRun> {
        let spawn = || -> io::Result<Self> {
            let (log, logger) = super::log::open(&folder.stack_log())?;
            let mut guard = Command::new("sh")
                .args(["-c", GUARD, &GRACE.as_secs().to_string()])
                .stdin(Stdio::piped())
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .process_group(0)
                .spawn()?;
            let shell = Command::new("sh")
                .args(["-c", command])
                .envs(variables.iter().cloned())
                .env_remove(crate::CONSOLE_TOKEN_VARIABLE)
                .stdin(Stdio::null())
                .stdout(log.try_clone()?)
                .stderr(log)
                .process_group(0)
                .spawn()?;
            _ = guard.stdin.as_mut().map(|pipe| writeln!(pipe, "{}", shell.id()));
            Ok(Self { shell, guard, logger, ended: None })
        };
        Ok(spawn().map_err(|error| format!("the stack could not be started: {error}"))?)
    }

    /// How the command ended, once all that it started has ended too.
    pub fn exit_status(&mut self) -> Option<ExitStatus> {
        if self.ended.is_none() {
            let status = self.shell.try_wait().ok()??;
            self.ended = test_kill_process_group(Pid::from_child(&self.shell)).is_err().then_some(status);
            if self.ended.is_some() {
                _ = self.guard.kill().and_then(|()| self.guard.wait());
            }
        }
        self.ended
    }
}

impl Drop for StackProcess {
    /// ROS nodes and launch files expect Ctrl-C, so that comes first.
    fn drop(&mut self) {
        for signal in [Signal::INT, Signal::TERM, Signal::KILL] {
            let deadline = Instant::now() + GRACE;
            if self.exit_status().is_none() {
                // One that is stopped takes no signal until it goes on.
                _ = [signal, Signal::CONT]
                    .map(|signal| kill_process_group(Pid::from_child(&self.shell), signal));
            }
            while self.exit_status().is_none() && Instant::now() < deadline {
                std::thread::sleep(Duration::from_millis(10));
            }
        }
        // A daemon that has left the group may keep the pipe open for ever.
        let deadline = Instant::now() + Duration::from_millis(500);
        while !self.logger.is_finished() && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(1));
        }
    }
}
