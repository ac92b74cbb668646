//! Keeps simulated time to a multiple of the wall clock.

use std::str::FromStr;
use std::time::{Duration, Instant};

use config::InputError;
use config::units::NUMBER;
use world::Tick;

/// Time lost beyond this is not made up: a burst of ticks would leave a stack no time to answer.
const MOST_CATCH_UP: Duration = Duration::from_millis(100);

/// Simulated seconds per second.
#[derive(Clone, Copy, PartialEq)]
pub struct RealTimeFactor(f64);

impl RealTimeFactor {
    /// One simulated second each second.
    pub const REAL_TIME: Self = Self(1.0);
    /// As fast as the machine can.
    pub const MAX: Self = Self(f64::INFINITY);

    /// `None` for as fast as can be.
    pub fn finite(self) -> Option<f64> {
        self.0.is_finite().then_some(self.0)
    }
}

impl FromStr for RealTimeFactor {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Self, InputError> {
        if text == "max" {
            Ok(Self::MAX)
        } else {
            NUMBER.parse(text.trim_end_matches('x'), 0.01..=1e6).map(Self)
        }
    }
}

pub struct Pacer {
    rate: RealTimeFactor,
    due: Instant,
    lag: Duration,
    last_tick: Instant,
    shortfall: TimeOverrun,
}

impl Pacer {
    pub fn new(rate: RealTimeFactor) -> Self {
        Self {
            rate,
            due: Instant::now(),
            lag: Duration::ZERO,
            last_tick: Instant::now(),
            shortfall: TimeOverrun::default(),
        }
    }

    pub fn rate(&self) -> RealTimeFactor {
        self.rate
    }

    pub fn set_rate(&mut self, rate: RealTimeFactor) {
        self.rate = rate;
        self.resume();
    }

    /// The time that has been lost, and not made up.
    pub fn lag(&self) -> Duration {
        self.lag
    }

    /// The time that has been lost against real time, or against a slower rate, if that is more than a passing delay.
    pub fn overload(&self) -> Option<Duration> {
        self.shortfall.excess()
    }

    /// Goes on from now, after a halt that was asked for.
    pub fn resume(&mut self) {
        (self.due, self.last_tick) = (Instant::now(), Instant::now());
    }

    /// Sleeps until the next tick is due.
    pub fn wait(&mut self) {
        let Some(rate) = self.rate.finite() else { return };
        self.due += Duration::from_secs_f64(Tick::DURATION / rate);
        let lost = self.due.elapsed().saturating_sub(MOST_CATCH_UP);
        (self.due, self.lag) = (self.due + lost, self.lag + lost);
        std::thread::sleep(self.due.saturating_duration_since(Instant::now()));
        // A run that misses a higher rate, but keeps up with real time, gives a stack no more time than the field does.
        let allowed = Duration::from_secs_f64(Tick::DURATION / rate.min(1.0));
        let previous = std::mem::replace(&mut self.last_tick, Instant::now());
        self.shortfall.add_tick(allowed, self.last_tick - previous);
    }
}

/// How much longer the ticks have taken than they were allowed.
#[derive(Default)]
struct TimeOverrun {
    allowed: Duration,
    /// What quicker ticks can still make up.
    backlog: Duration,
    lost: Duration,
}

impl TimeOverrun {
    /// Any machine stalls now and then. A run may lose this much time, or else this share of its length.
    const TOLERATED: Duration = Duration::from_secs(1);
    const TOLERATED_SHARE: f64 = 0.05;

    fn add_tick(&mut self, allowed: Duration, taken: Duration) {
        let behind = (self.backlog + taken).saturating_sub(allowed);
        self.allowed += allowed;
        self.backlog = behind.min(MOST_CATCH_UP);
        self.lost += behind - self.backlog;
    }

    fn excess(&self) -> Option<Duration> {
        Some(self.lost)
            .filter(|lost| *lost > Self::TOLERATED.max(self.allowed.mul_f64(Self::TOLERATED_SHARE)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The milliseconds lost, if too many, by ticks that are allowed 10 ms and take so many.
    fn excess(ticks: impl IntoIterator<Item = u64>) -> Option<u128> {
        let mut shortfall = TimeOverrun::default();
        for taken in ticks {
            shortfall.add_tick(Duration::from_millis(10), Duration::from_millis(taken));
        }
        shortfall.excess().map(|lost| lost.as_millis())
    }

    #[test]
    fn delays_that_are_made_up_or_small_are_no_overload() {
        assert_eq!(excess([90, 0, 0, 0, 0, 0, 0, 0, 0].repeat(1000)), None);
        assert_eq!(excess([1000]), None);
        assert_eq!(excess([vec![10; 6000], vec![2500]].concat()), None);
    }

    #[test]
    fn slow_ticks_and_long_stalls_are_an_overload_however_quick_the_other_ticks_were() {
        assert_eq!(excess([12; 1000]), Some(2000 - 100));
        assert_eq!(excess([vec![1; 1000], vec![3010], vec![1; 1000]].concat()), Some(3000 - 100));
    }
}
