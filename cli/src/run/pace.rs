//! Keeps simulated time to a multiple of the wall clock.

use std::str::FromStr;
use std::time::{Duration, Instant};

use input::Fault;
use input::units::NUMBER;
use world::Tick;

/// Time lost beyond this is not made up: a burst of ticks would leave a stack no time to answer.
const MOST_CATCH_UP: Duration = Duration::from_millis(100);

/// Simulated seconds per second.
#[derive(Clone, Copy, PartialEq)]
pub struct Rate(f64);

impl Rate {
    pub const REAL_TIME: Self = Self(1.0);
    pub const MAX: Self = Self(f64::INFINITY);
}

impl FromStr for Rate {
    type Err = Fault;

    fn from_str(text: &str) -> Result<Self, Fault> {
        if text == "max" { Ok(Self::MAX) } else { NUMBER.parse(text, 0.01..=1e6).map(Self) }
    }
}

pub struct Pacer {
    period: Duration,
    due: Instant,
}

impl Pacer {
    pub fn new(rate: Rate) -> Self {
        Self { period: Duration::from_secs_f64(Tick::DURATION / rate.0), due: Instant::now() }
    }

    /// Sleeps until the next tick is due.
    pub fn wait(&mut self) {
        let now = Instant::now();
        self.due = (self.due + self.period).max(now.checked_sub(MOST_CATCH_UP).unwrap_or(now));
        std::thread::sleep(self.due.saturating_duration_since(now));
    }
}
