//! Counts the messages of a bag, and keeps what a few of its topics say.

use std::io::Read;
use std::path::Path;

use super::ZSTD_MAGIC;
use super::decoding::{self, Decoder, Encoding, Sample};
use super::drift::ClockDrift;
use crate::drive::Samples;
use crate::series::median;
use crate::{Drive, FieldLog, Role, Series, TopicSummary};

/// Of one topic. With more, every second one is dropped, so that a bag of any length fits in the same memory.
const MOST_SAMPLES: usize = 200_000;

/// In seconds. A stamp that is older at its arrival is by another clock.
const LONGEST_DELAY: f64 = 1.0;

#[derive(Default)]
pub(super) struct Collector {
    topics: Vec<Topic>,
    /// The first and the last time of recording, in nanoseconds: in all files, and in the present one.
    spans: [Option<[u64; 2]>; 2],
}

struct Topic {
    summary: TopicSummary,
    reader: Option<(Role, Decoder, Encoding)>,
    kept: Vec<Kept>,
    /// One in so many is kept.
    stride: u64,
    usable: u64,
}

struct Kept {
    recorded: u64,
    stamp: u64,
    sample: Sample,
}

impl Kept {
    /// Takes in a sample that is dropped. A shock may be in that one alone, so an IMU keeps the mean.
    fn absorb(&mut self, dropped: Sample) {
        if let (Sample::Imu(own), Sample::Imu(other)) = (&mut self.sample, dropped) {
            own.count += other.count;
            let share = f64::from(other.count) / f64::from(own.count);
            own.specific_force = own.specific_force.lerp(&other.specific_force, share);
            own.angular_velocity = own.angular_velocity.lerp(&other.angular_velocity, share);
        }
    }
}

impl Collector {
    /// The index of a topic, which several files or connections may share.
    pub fn topic(&mut self, name: &str, message_type: &str, encoding: &str) -> usize {
        let message_type = match message_type.split_once('/') {
            Some((package, own)) if !own.contains('/') => format!("{package}/msg/{own}"),
            _ => message_type.into(),
        };
        let is_it = |topic: &Topic| topic.summary.name == name && topic.summary.message_type == message_type;
        self.topics.iter().position(is_it).unwrap_or_else(|| {
            let encoding =
                [("cdr", Encoding::Cdr), ("ros1", Encoding::Ros1)].into_iter().find(|it| it.0 == encoding);
            let reader = decoding::decoder(&message_type).zip(encoding);
            self.topics.push(Topic {
                summary: TopicSummary { name: name.into(), message_type, ..TopicSummary::default() },
                reader: reader.map(|((role, decoder), (_, encoding))| (role, decoder, encoding)),
                kept: Vec::new(),
                stride: 1,
                usable: 0,
            });
            self.topics.len() - 1
        })
    }

    /// Whether it needs the bytes of a topic's messages.
    pub fn reads(&self, topic: usize) -> bool {
        self.topics[topic].reader.is_some()
    }

    pub fn add(&mut self, topic: usize, recorded: u64, bytes: &[u8]) {
        for span in &mut self.spans {
            let [first, last] = span.unwrap_or([recorded; 2]);
            *span = Some([first.min(recorded), last.max(recorded)]);
        }
        self.topics[topic].add(recorded, bytes);
    }

    /// Gives its span, if it had any message.
    pub fn end_file(&mut self) -> Option<[u64; 2]> {
        self.spans[1].take()
    }

    pub fn count(&self) -> u64 {
        self.topics.iter().map(|topic| topic.summary.count).sum()
    }

    pub fn finish(mut self, path: &Path, format: &'static str) -> FieldLog {
        let ([start, mut end], mut warnings) = (self.spans[0].unwrap_or_default(), Vec::new());
        self.topics.iter_mut().for_each(|topic| topic.kept.sort_by_key(|kept| kept.recorded));
        self.topics.sort_by(|a, b| a.summary.name.cmp(&b.summary.name));
        let of_role =
            |role| self.topics.iter().filter(move |topic| topic.reader.is_some_and(|it| it.0 == role));
        let leading =
            [Role::Pose, Role::Fix].into_iter().find_map(|role| of_role(role).max_by_key(|it| it.usable));
        if let Some((name, drift)) = leading.and_then(|it| Some((&it.summary.name, it.drift(start)?))) {
            warnings.push(format!(
                "the recorder's clock runs at another rate than the stamps of {name}, which are followed"
            ));
            let times =
                self.topics.iter_mut().flat_map(|topic| &mut topic.kept).map(|kept| &mut kept.recorded);
            for time in times.chain([&mut end]) {
                *time = start.saturating_add((drift.corrected(seconds_from(start, *time)) * 1e9) as u64);
            }
        }
        let topics = self.topics.into_iter().map(|topic| topic.finish(start, &mut warnings)).collect();
        FieldLog {
            path: path.into(),
            format,
            start_ns: Some(start),
            duration: seconds_from(start, end),
            is_cut_off: false,
            warnings,
            topics,
            extras: Drive::default(),
        }
    }
}

impl Topic {
    fn add(&mut self, recorded: u64, bytes: &[u8]) {
        self.summary.count += 1;
        let Some((_, decode, encoding)) = self.reader else { return };
        let mut plain = Vec::new();
        // rosbag2 can compress each message by itself.
        if matches!(encoding, Encoding::Cdr) && bytes.starts_with(ZSTD_MAGIC) {
            _ = zstd::Decoder::new(bytes).and_then(|decoder| decoder.take(1 << 16).read_to_end(&mut plain));
        }
        let Some((header, sample)) = decode(encoding, if plain.is_empty() { bytes } else { &plain }) else {
            return;
        };
        if self.usable == 0 {
            self.summary.frame = header.frame_id;
        }
        if self.usable.is_multiple_of(self.stride) {
            self.kept.push(Kept { recorded, stamp: header.stamp.nanoseconds(), sample });
        } else if let Some(last) = self.kept.last_mut() {
            last.absorb(sample);
        }
        self.usable += 1;
        if self.kept.len() > MOST_SAMPLES {
            let mut is_dropped = false;
            self.kept.dedup_by(|next, last| {
                is_dropped = !is_dropped;
                if is_dropped {
                    last.absorb(next.sample);
                }
                is_dropped
            });
            self.stride *= 2;
        }
    }

    /// A stamp tells when a thing was measured. A sensor with a clock of its own is brought to that of the recorder, and
    /// again whenever its clock is set.
    fn times(&self, start: u64, warnings: &mut Vec<String>) -> Vec<f64> {
        let advancing = self.kept.windows(2).filter(|pair| pair[1].stamp > pair[0].stamp).count();
        let delay =
            median(self.kept.iter().take(21).map(|it| seconds_from(it.stamp, it.recorded))).unwrap_or(0.0);
        let (mut shift, mut steps) = (if delay.abs() > LONGEST_DELAY { delay } else { 0.0 }, 0);
        let time = |(index, kept): (usize, &Kept)| {
            if kept.stamp == 0 || 2 * advancing < self.kept.len() {
                return seconds_from(start, kept.recorded);
            }
            if let Some(step) = self.step_of_clock(index, shift) {
                (shift, steps) = (shift - step, steps + 1);
            }
            seconds_from(start, kept.stamp) + shift
        };
        let times = self.kept.iter().enumerate().map(time).collect();
        warnings.extend((steps > 0).then(|| {
            format!(
                "the stamps of {} jump at {steps} of its messages, and the recorder's clock bridges that",
                self.summary.name
            )
        }));
        times
    }

    fn drift(&self, start: u64) -> Option<ClockDrift> {
        let times = self.kept.iter().zip(self.times(start, &mut Vec::new()));
        ClockDrift::of(
            &times.map(|(kept, time)| [seconds_from(start, kept.recorded), time]).collect::<Vec<_>>(),
        )
    }

    /// By how much the sensor's clock was set forward just before a message, if it was set.
    fn step_of_clock(&self, index: usize, shift: f64) -> Option<f64> {
        let (before, now) =
            (self.kept.get(index.checked_sub(1)?).filter(|it| it.stamp > 0)?, &self.kept[index]);
        let step = seconds_from(before.stamp, now.stamp) - seconds_from(before.recorded, now.recorded);
        // One message that has been overtaken is no step.
        let stays_back = self.kept.get(index + 1).is_some_and(|next| next.stamp <= before.stamp);
        let is_back = now.stamp < before.stamp && (stays_back || step < -LONGEST_DELAY);
        let is_ahead = step > LONGEST_DELAY && seconds_from(now.recorded, now.stamp) + shift > LONGEST_DELAY;
        (is_back || is_ahead).then_some(step)
    }

    fn finish(self, start: u64, warnings: &mut Vec<String>) -> (TopicSummary, Samples) {
        fn series<T>(times: Vec<f64>, kept: &[Kept], value: fn(Sample) -> Option<T>) -> Series<T> {
            times.into_iter().zip(kept).filter_map(|(time, kept)| Some((time, value(kept.sample)?))).collect()
        }
        let (times, kept, TopicSummary { name, count, .. }) =
            (self.times(start, warnings), &self.kept, &self.summary);
        let samples =
            match self.reader.map(|(role, ..)| role) {
                None => return (self.summary, Samples::None),
                Some(Role::Pose) => Samples::Poses(series(times, kept, |it| {
                    if let Sample::Pose(it) = it { Some(it) } else { None }
                })),
                Some(Role::Fix) => Samples::Fixes(series(times, kept, |it| {
                    if let Sample::Fix(it) = it { Some(it) } else { None }
                })),
                Some(Role::Command) => Samples::Commands(series(times, kept, |it| {
                    if let Sample::Command(it) = it { Some(Some(it)) } else { None }
                })),
                Some(Role::Imu) => {
                    Samples::Imu(series(
                        times,
                        kept,
                        |it| if let Sample::Imu(it) = it { Some(it) } else { None },
                    ))
                }
            };
        if self.usable < *count {
            let unusable = count - self.usable;
            warnings.push(format!(
                "{unusable} of the {count} messages on {name} have no valid value, and are left out"
            ));
        }
        if self.stride > 1 {
            warnings.push(format!(
                "{name} is so long that it is read with one value for {} messages",
                self.stride
            ));
        }
        (self.summary.with(&samples), samples)
    }
}

fn seconds_from(start: u64, time: u64) -> f64 {
    (i128::from(time) - i128::from(start)) as f64 / 1e9
}

#[cfg(test)]
mod tests {
    use nalgebra::Vector3;

    use super::*;
    use crate::ImuReading;

    #[test]
    fn a_clock_that_is_set_loses_no_time_and_a_late_message_keeps_its_stamp() {
        let times = |error: &dyn Fn(u64) -> i64| {
            let kept = |index: u64| {
                let recorded = (1000 + index) * 100_000_000;
                Kept {
                    recorded,
                    stamp: recorded.saturating_add_signed(error(index) * 1_000_000),
                    sample: Sample::Command([0.0; 2]),
                }
            };
            let kept = (0..300).map(kept).collect();
            let topic =
                Topic { summary: TopicSummary::default(), reader: None, kept, stride: 1, usable: 300 };
            topic
                .times(100_000_000_000, &mut Vec::new())
                .iter()
                .map(|time| (time * 1e3).round())
                .collect::<Vec<_>>()
        };
        for step in [-10_000, -3000, -400, 2000, 3_600_000] {
            assert_eq!(times(&|index| if index >= 100 { step } else { 0 }), times(&|_| 0), "{step} ms");
        }
        assert_eq!(times(&|index| if index == 100 { -150 } else { 0 })[99..102], [9900.0, 9850.0, 10_100.0]);
    }

    #[test]
    fn a_shock_in_a_dropped_message_is_kept_in_the_mean() {
        let reading = |force: f64, count| {
            let (specific_force, angular_velocity) = (Vector3::z() * force, Vector3::zeros());
            Sample::Imu(ImuReading { specific_force, angular_velocity, attitude: None, count })
        };
        let mut kept = Kept { recorded: 0, stamp: 0, sample: reading(10.0, 3) };
        kept.absorb(reading(70.0, 1));
        assert!(matches!(kept.sample, Sample::Imu(mean) if mean.specific_force.z == 25.0 && mean.count == 4));
    }
}
