//! A recorder whose clock runs at another rate than the stamps, as beside a simulator or while a bag is played.

use crate::Series;
use crate::series::median;

/// In seconds. A smaller change from start to end may be one of delay.
const LEAST_DRIFT: f64 = 0.1;
/// The median of so many messages leaves out those that came late.
const WINDOW: usize = 21;

/// How much the stamps have gained on the recorder's clock, against the time on that clock.
pub(super) struct ClockDrift(Series<f64>);

impl ClockDrift {
    /// Takes the time of recording and the stamp of each message of one topic. `None` if the clocks keep in step.
    pub fn of(messages: &[[f64; 2]]) -> Option<Self> {
        let lead = |messages: &[[f64; 2]]| median(messages.iter().map(|[recorded, stamp]| stamp - recorded));
        let tenth = (messages.len() / 10).max(WINDOW / 4);
        let (first, last) = (messages.get(..tenth)?, &messages[messages.len() - tenth..]);
        let knot = |messages: &[[f64; 2]]| Some((messages[messages.len() / 2][0], lead(messages)?));
        let leads: Series<f64> = messages.chunks(WINDOW).filter_map(knot).collect();
        ((lead(last)? - lead(first)?).abs() > LEAST_DRIFT && leads.times.len() > 1).then_some(Self(leads))
    }

    /// The time on the stamps' clock, counted from when the recorder's showed zero.
    pub fn corrected(&self, recorded: f64) -> f64 {
        recorded + self.lead_at(recorded) - self.lead_at(0.0)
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
