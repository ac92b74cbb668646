//! Ends a run in good order on Ctrl-C, SIGTERM, SIGHUP or too much wall-clock time.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use input::Fault;

use super::Invalid;

pub struct Watchdog {
    is_interrupted: Arc<AtomicBool>,
    started: Instant,
    timeout: Option<f64>,
}

impl Watchdog {
    pub fn start(timeout: Option<f64>) -> Result<Self, Fault> {
        let is_interrupted = Arc::new(AtomicBool::new(false));
        for signal in crate::signals::ending_signals() {
            signal_hook::flag::register(signal, is_interrupted.clone())
                .map_err(|error| Fault::new(format!("cannot catch signals: {error}")))?;
        }
        Ok(Self { is_interrupted, started: Instant::now(), timeout })
    }

    pub fn check(&self) -> Result<(), Invalid> {
        match self.timeout {
            _ if self.is_interrupted.load(Ordering::Relaxed) => Err("the run was interrupted")?,
            Some(timeout) if self.started.elapsed().as_secs_f64() > timeout => {
                Err(format!("the run took longer than its --wall-timeout of {timeout} s"))?
            }
            _ => Ok(()),
        }
    }
}
