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

    /// `None` for as fast as can be.
    pub fn finite(self) -> Option<f64> {
        self.0.is_finite().then_some(self.0)
    }
}

impl FromStr for Rate {
    type Err = Fault;

    fn from_str(text: &str) -> Result<Self, Fault> {
        if text == "max" { Ok(Self::MAX) } else { NUMBER.parse(text, 0.01..=1e6).map(Self) }
    }
}

pub struct Pacer {
    rate: Rate,
    due: Instant,
    lag: Duration,
}

impl Pacer {
    pub fn new(rate: Rate) -> Self {
        Self { rate, due: Instant::now(), lag: Duration::ZERO }
    }

    pub fn rate(&self) -> Rate {
        self.rate
    }

    pub fn set_rate(&mut self, rate: Rate) {
        self.rate = rate;
        self.resume();
    }

    /// The time that has been lost, and not made up.
    pub fn lag(&self) -> Duration {
        self.lag
    }

    /// Goes on from now, after a halt that was asked for.
    pub fn resume(&mut self) {
        self.due = Instant::now();
    }

    /// Sleeps until the next tick is due.
    pub fn wait(&mut self) {
        let Some(rate) = self.rate.finite() else { return };
        self.due += Duration::from_secs_f64(Tick::DURATION / rate);
        let lost = self.due.elapsed().saturating_sub(MOST_CATCH_UP);
        (self.due, self.lag) = (self.due + lost, self.lag + lost);
        std::thread::sleep(self.due.saturating_duration_since(Instant::now()));
    }
}
