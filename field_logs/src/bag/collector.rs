//! Counts the messages of a bag, and keeps what a few of its topics say.

use std::io::Read;
use std::path::Path;

use super::decoding::{self, Decoder, Encoding, Sample};
use super::drift::{self, ClockDrift};
use super::recorder_clock::{self, MessagePosition};
use super::stamps::{self, MessageTime};
use super::{ZSTD_MAGIC, seconds_from};
use crate::drive::Samples;
use crate::{Drive, FieldLog, Role, Series, TopicSummary};

/// Of one topic. With more, every second one is dropped, so that a bag of any length fits in the same memory.
const MOST_SAMPLES: usize = 200_000;
/// In nanoseconds.
const LONGEST_STEP_IN_BURST: u64 = 5_000_000;

#[derive(Default)]
pub(super) struct Collector {
    topics: Vec<Topic>,
    /// The earliest and the latest time of recording, in nanoseconds.
    span: Option<[u64; 2]>,
    /// Those of the first and the last message of the present file.
    ends_of_file: Option<[u64; 2]>,
    next: MessagePosition,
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
    position: MessagePosition,
    time: MessageTime,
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
        let [earliest, latest] = self.span.unwrap_or([recorded; 2]);
        self.span = Some([earliest.min(recorded), latest.max(recorded)]);
        self.ends_of_file = Some([self.ends_of_file.map_or(recorded, |[first, _]| first), recorded]);
        self.topics[topic].add(self.next, recorded, bytes);
        self.next.number += 1;
    }

    /// Gives the times of its first and its last message, if it had any.
    pub fn end_file(&mut self) -> Option<[u64; 2]> {
        self.next.file += 1;
        self.ends_of_file.take()
    }

    pub fn count(&self) -> u64 {
        self.next.number
    }

    /// Gives the start and the end of the recording.
    fn put_in_order(&mut self, ranks: &[usize], warnings: &mut Vec<String>) -> [u64; 2] {
        let topics = self.topics.iter_mut().map(|topic| {
            topic.kept.iter_mut().map(|kept| (kept.position, &mut kept.time.recorded)).collect()
        });
        let steps = recorder_clock::bridge_steps(topics.collect(), ranks);
        self.topics.iter_mut().for_each(Topic::sort);
        self.topics.sort_by(|a, b| a.summary.name.cmp(&b.summary.name));
        if steps == 0 {
            return self.span.unwrap_or_default();
        }
        warnings.push(format!(
            "the recorder's clock is set back at {steps} of the messages, and their order bridges that"
        ));
        let all = self.topics.iter().flat_map(|topic| &topic.kept);
        let first = all.clone().min_by_key(|kept| (ranks[kept.position.file], kept.position.number));
        [first, all.max_by_key(|kept| kept.time.recorded)].map(|kept| kept.map_or(0, |it| it.time.recorded))
    }

    /// How the stamps of the pose run against the recorder's clock, unless another topic speaks for that clock.
    fn drift_of_recorder(&self, start: u64) -> Option<(&str, ClockDrift)> {
        let of_role =
            |role| self.topics.iter().filter(move |topic| topic.reader.is_some_and(|it| it.0 == role));
        let leading =
            [Role::Pose, Role::Fix].into_iter().find_map(|role| of_role(role).max_by_key(|it| it.usable))?;
        let drift = |topic: &Topic| ClockDrift::of(&topic.message_times(), start, drift::LEAST_DRIFT);
        let keeps_in_step = |topic: &Topic| {
            topic.kept.len() > 2 * drift::WINDOW
                && stamps::are_stamped(&topic.message_times())
                && drift(topic).is_none()
        };
        Some((leading.summary.name.as_str(), drift(leading)?))
            .filter(|_| !self.topics.iter().any(keeps_in_step))
    }

    /// `ranks` has each file's place in the recording.
    pub fn finish(mut self, path: &Path, format: &'static str, ranks: &[usize]) -> FieldLog {
        let mut warnings = Vec::new();
        let [start, mut end] = self.put_in_order(ranks, &mut warnings);
        if let Some((name, drift)) = self.drift_of_recorder(start) {
            warnings.push(format!(
                "the recorder's clock runs at another rate than the stamps of {name}, which are followed"
            ));
            let times =
                self.topics.iter_mut().flat_map(|topic| &mut topic.kept).map(|kept| &mut kept.time.recorded);
            for time in times.chain([&mut end]) {
                let recorded = seconds_from(start, *time);
                *time = start.saturating_add(((recorded + drift.gain_by(recorded)) * 1e9) as u64);
            }
        }
        let topics = self.topics.into_iter().map(|topic| topic.finish(start, &mut warnings)).collect();
        FieldLog {
            path: path.into(),
            format,
            start_ns: Some(start),
            duration: seconds_from(start, end),
            is_cut_off: false,
            lacks_start: false,
            warnings,
            topics,
            extras: Drive::default(),
        }
    }
}

impl Topic {
    fn add(&mut self, position: MessagePosition, recorded: u64, bytes: &[u8]) {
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
            let is_repeat = self.kept.last().is_some_and(|last| last.sample == sample);
            let time = MessageTime { recorded, stamp: header.stamp.nanoseconds(), is_repeat };
            self.kept.push(Kept { position, time, sample });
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

    /// By the time of recording. In a burst, as after a stall of the recorder, that tells nothing, so the stamps decide.
    fn sort(&mut self) {
        self.kept.sort_by_key(|kept| kept.time.recorded);
        let Some((first, last)) = self.kept.first().zip(self.kept.last()) else { return };
        let mean_step = (last.time.recorded - first.time.recorded) / self.kept.len() as u64;
        let at_once = (mean_step / 4).min(LONGEST_STEP_IN_BURST);
        let bursts = self.kept.chunk_by_mut(|a, b| b.time.recorded - a.time.recorded < at_once);
        // Two messages may also meet where the recorder's clock was set back.
        for burst in bursts.filter(|burst| burst.len() > 2) {
            let times: Vec<_> = burst.iter().map(|kept| kept.time.recorded).collect();
            burst.sort_by_key(|kept| kept.time.stamp);
            burst.iter_mut().zip(times).for_each(|(kept, time)| kept.time.recorded = time);
        }
    }

    fn message_times(&self) -> Vec<MessageTime> {
        self.kept.iter().map(|kept| kept.time).collect()
    }

    fn times(&self, start: u64, warnings: &mut Vec<String>) -> Vec<f64> {
        let (messages, name) = (self.message_times(), &self.summary.name);
        let (mut times, steps) = stamps::times(&messages, start);
        warnings.extend((steps > 0).then(|| {
            format!(
                "the stamps of {name} jump or stand still at {steps} places, and the recorder's clock bridges that"
            )
        }));
        if let Some(drift) = ClockDrift::of(&messages, start, stamps::LONGEST_DELAY) {
            warnings.push(format!(
                "the stamps of {name} run at another rate than the rest of the log, and are brought to its clock"
            ));
            for (time, message) in times.iter_mut().zip(&messages) {
                *time -= drift.gain_by(seconds_from(start, message.recorded));
            }
        }
        times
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

#[cfg(test)]
mod tests {
    use nalgebra::Vector3;

    use super::*;
    use crate::ImuReading;

    #[test]
    fn a_shock_in_a_dropped_message_is_kept_in_the_mean() {
        let reading = |force: f64, count| {
            let (specific_force, angular_velocity) = (Vector3::z() * force, Vector3::zeros());
            Sample::Imu(ImuReading { specific_force, angular_velocity, attitude: None, count })
        };
        let time = MessageTime { recorded: 0, stamp: 0, is_repeat: false };
        let mut kept = Kept { position: MessagePosition::default(), time, sample: reading(10.0, 3) };
        kept.absorb(reading(70.0, 1));
        assert!(matches!(kept.sample, Sample::Imu(mean) if mean.specific_force.z == 25.0 && mean.count == 4));
    }
}
