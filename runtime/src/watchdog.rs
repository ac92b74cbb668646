//! Ends a run in good order when it is interrupted, or has taken too much wall-clock time.

use std::time::Instant;

use crate::InvalidRun;
use crate::frontend::InterruptCheck;

pub struct Watchdog {
    is_interrupted: InterruptCheck,
    started: Instant,
    timeout: Option<f64>,
}

impl Watchdog {
    pub fn start(is_interrupted: InterruptCheck, timeout: Option<f64>) -> Self {
        Self { is_interrupted, started: Instant::now(), timeout }
    }

    pub fn check(&self) -> Result<(), InvalidRun> {
        match self.timeout {
            _ if (self.is_interrupted)() => Err("the run was interrupted")?,
            Some(timeout) if self.started.elapsed().as_secs_f64() > timeout => {
                Err(format!("the run took longer than its --wall-timeout of {timeout} s"))?
            }
            _ => Ok(()),
        }
    }
}
