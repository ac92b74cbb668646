//! A recorder whose clock runs at another rate than the stamps, as beside a simulator or while a bag is played.

use super::seconds_from;
use super::stamps::{self, MessageTime};
use crate::Series;
use crate::series::median;

/// In seconds. A smaller change from start to end may be one of delay.
pub(super) const LEAST_DRIFT: f64 = 0.1;
/// The median of so many messages leaves out those that came late.
pub(super) const WINDOW: usize = 21;

/// How much the stamps have gained on the recorder's clock, against the time on that clock.
pub(super) struct ClockDrift(Series<f64>);

impl ClockDrift {
    /// Of one topic. `None` if the clocks keep in step within `least` seconds.
    pub fn of(messages: &[MessageTime], start: u64, least: f64) -> Option<Self> {
        let times = messages.iter().zip(stamps::times(messages, start).0);
        let mut messages: Vec<_> = times.map(|(it, time)| [seconds_from(start, it.recorded), time]).collect();
        // A message that is sent again says nothing about its clock.
        messages.dedup_by_key(|[_, time]| *time);
        let lead = |messages: &[[f64; 2]]| median(messages.iter().map(|[recorded, stamp]| stamp - recorded));
        let tenth = (messages.len() / 10).max(WINDOW / 4);
        let (first, last) = (messages.get(..tenth)?, &messages[messages.len() - tenth..]);
        let knot = |messages: &[[f64; 2]]| {
            let usual = lead(messages)?;
            Some((messages.iter().find(|[recorded, stamp]| stamp - recorded == usual)?[0], usual))
        };
        let leads: Series<f64> = messages.chunks(WINDOW).filter_map(knot).collect();
        ((lead(last)? - lead(first)?).abs() > least && leads.times.len() > 1).then_some(Self(leads))
    }

    /// What the stamps have gained since the recorder's clock showed zero.
    pub fn gain_by(&self, recorded: f64) -> f64 {
        self.lead_at(recorded) - self.lead_at(0.0)
    }

    /// Before the first message and after the last, the clocks keep their mean rates.
    fn lead_at(&self, time: f64) -> f64 {
        let (Series { times, values }, last) = (&self.0, self.0.times.len() - 1);
        let end = if time < times[0] { 0 } else { last };
        let beyond =
            values[end] + (time - times[end]) * (values[last] - values[0]) / (times[last] - times[0]);
        self.0
            .around(time, f64::INFINITY)
            .map_or(beyond, |(before, after, share)| before + (after - before) * share)
    }
}
