//! Keeps count of one vehicle's commands.

use std::time::Instant;

use record::{CommandStatistics, MeanAndMax};
use world::Tick;

#[derive(Clone, Default)]
pub struct CommandCounter {
    commands: usize,
    /// The mission's time at the first command, and at the last.
    span: Option<[Tick; 2]>,
    gaps: RunningStatistics,
    latencies: RunningStatistics,
    replies: RunningStatistics,
    /// When it was last sent something that it has not replied to.
    pub prompted: Option<Instant>,
}

impl CommandCounter {
    pub fn count(&mut self, now: Tick, latency: Option<f64>) {
        self.commands += 1;
        let [_, last] = self.span.get_or_insert([now; 2]);
        self.gaps.add(now.seconds() - std::mem::replace(last, now).seconds());
        latency.into_iter().for_each(|latency| self.latencies.add(latency));
    }

    pub fn count_reply(&mut self) {
        self.prompted.take().into_iter().for_each(|then| self.replies.add(then.elapsed().as_secs_f64()));
    }

    pub fn traffic(&self, vehicle: &str) -> CommandStatistics {
        let time = self.span.map(|[first, last]| last.seconds() - first.seconds()).filter(|time| *time > 0.0);
        CommandStatistics {
            vehicle: vehicle.into(),
            commands: self.commands,
            command_rate_hz: time.map(|time| (self.commands - 1) as f64 / time),
            longest_gap_s: time.and(self.gaps.spread()).map(|gaps| gaps.max),
            last_command_s: self.span.map(|[_, last]| last.seconds()),
            latency_s: self.latencies.spread(),
            reply_wall_s: self.replies.spread(),
        }
    }
}

#[derive(Clone, Default)]
struct RunningStatistics {
    count: usize,
    sum: f64,
    max: f64,
}

impl RunningStatistics {
    fn add(&mut self, value: f64) {
        *self = Self { count: self.count + 1, sum: self.sum + value, max: self.max.max(value) };
    }

    fn spread(&self) -> Option<MeanAndMax> {
        (self.count > 0).then(|| MeanAndMax { mean: self.sum / self.count as f64, max: self.max })
    }
}
