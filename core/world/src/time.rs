//! Simulated time, counted in whole ticks so that it never drifts.

use serde::{Deserialize, Serialize};

/// A number of simulation steps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Tick(pub u64);

impl Tick {
    /// The tick is fixed: were it to follow the sensors' rates, adding a sensor would change the motion.
    pub const PER_SECOND: u64 = 200;
    /// The length of one tick, in seconds.
    pub const DURATION: f64 = 1.0 / Self::PER_SECOND as f64;
    const NANOSECONDS: u64 = 1_000_000_000 / Self::PER_SECOND;

    /// The tick nearest to a time in seconds.
    pub fn from_seconds(seconds: f64) -> Self {
        Self((seconds * Self::PER_SECOND as f64).round() as u64)
    }

    /// The tick that a time in nanoseconds falls in.
    pub fn from_nanoseconds(nanoseconds: u64) -> Self {
        Self(nanoseconds / Self::NANOSECONDS)
    }

    /// The time in seconds.
    pub fn seconds(self) -> f64 {
        self.0 as f64 / Self::PER_SECOND as f64
    }

    /// The time in nanoseconds.
    pub fn nanoseconds(self) -> u64 {
        self.0 * Self::NANOSECONDS
    }
}

impl std::ops::Add for Tick {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

/// The ticks at which something periodic happens. A rate that does not divide the tick rate is kept on average.
///
/// The greater of two is the more frequent.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Schedule {
    millihertz: u64,
}

impl Schedule {
    /// So many times a second, starting at tick 0.
    pub const fn hertz(rate: f64) -> Self {
        Self { millihertz: (rate * 1000.0).round() as u64 }
    }

    /// How many times a second it happens.
    pub fn rate(self) -> f64 {
        self.millihertz as f64 / 1000.0
    }

    /// Whether it happens at `tick`.
    pub fn is_due(self, tick: Tick) -> bool {
        let periods = |tick: u64| tick * self.millihertz / (1000 * Tick::PER_SECOND);
        tick.0 == 0 || periods(tick.0) > periods(tick.0 - 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_rate_is_kept_over_a_minute() {
        for rate in [0.5, 10.0, 15.0, 30.0, 200.0] {
            let due = (0..60 * Tick::PER_SECOND).filter(|&tick| Schedule::hertz(rate).is_due(Tick(tick)));
            assert_eq!(due.count() as f64, 60.0 * rate);
        }
    }
}
