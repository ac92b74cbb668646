//! When the messages of one topic were measured, whatever happened to the sensor's clock.

use super::seconds_from;
use crate::series::median;

/// In seconds. A stamp that is older at its arrival is by another clock.
pub(super) const LONGEST_DELAY: f64 = 1.0;

/// In nanoseconds.
#[derive(Clone, Copy)]
pub(super) struct MessageTime {
    pub recorded: u64,
    /// Zero if it has none.
    pub stamp: u64,
    /// Whether it has the same values as the message before.
    pub is_repeat: bool,
}

pub(super) fn are_stamped(messages: &[MessageTime]) -> bool {
    let advancing = messages.windows(2).filter(|pair| pair[1].stamp > pair[0].stamp).count();
    2 * advancing >= messages.len()
}

/// The seconds from `start` of each message, and how often the sensor's clock jumped. A sensor with a clock of its own
/// is brought to that of the recorder, and again after each jump.
pub(super) fn times(messages: &[MessageTime], start: u64) -> (Vec<f64>, usize) {
    let first = messages[backlog(messages)..].iter().take(21);
    let delay = median(first.map(|it| seconds_from(it.stamp, it.recorded))).unwrap_or(0.0);
    let (mut shift, mut steps) = (if delay.abs() > LONGEST_DELAY { delay } else { 0.0 }, 0);
    let are_stamped = are_stamped(messages);
    let time = |(index, message): (usize, &MessageTime)| {
        if message.stamp == 0 || !are_stamped {
            return seconds_from(start, message.recorded);
        }
        if let Some(step) = step_of_clock(messages, index, shift) {
            (shift, steps) = (shift - step, steps + 1);
        }
        seconds_from(start, message.stamp) + shift
    };
    let mut times: Vec<_> = messages.iter().enumerate().map(time).collect();
    let stops = if are_stamped { bridge_stops(messages, &mut times) } else { 0 };
    (times, steps + stops)
}

/// How many messages had piled up when the recorder started. Their delay says nothing about the sensor's clock.
fn backlog(messages: &[MessageTime]) -> usize {
    let is_in_pace = |pair: &[MessageTime]| {
        2.0 * seconds_from(pair[0].recorded, pair[1].recorded) > seconds_from(pair[0].stamp, pair[1].stamp)
    };
    messages[..messages.len() / 2].windows(2).position(is_in_pace).unwrap_or(0)
}

/// Gives the recorder's times to new values that come while the stamps stand still, and says how often those do.
fn bridge_stops(messages: &[MessageTime], times: &mut [f64]) -> usize {
    let (mut first, mut stops) = (0, 0);
    for alike in messages.chunk_by(|a, b| a.stamp == b.stamp) {
        let since = |message: &MessageTime| seconds_from(alike[0].recorded, message.recorded);
        let has_news = alike[1..].iter().any(|message| !message.is_repeat);
        if alike[0].stamp > 0 && has_news && since(&alike[alike.len() - 1]) > LONGEST_DELAY {
            for (time, message) in times[first..].iter_mut().zip(alike).filter(|(_, it)| !it.is_repeat) {
                *time += since(message);
            }
            stops += 1;
        }
        first += alike.len();
    }
    stops
}

/// By how much the sensor's clock was set forward just before a message, if it was set or has stood still.
fn step_of_clock(messages: &[MessageTime], index: usize, shift: f64) -> Option<f64> {
    let (earlier, now) = (&messages[..index], messages[index]);
    let before = earlier.last().filter(|it| it.stamp > 0 && it.stamp != now.stamp)?;
    let first_alike = earlier.iter().rev().take_while(|it| it.stamp == before.stamp).last()?;
    let step = seconds_from(before.stamp, now.stamp) - seconds_from(first_alike.recorded, now.recorded);
    let lead = seconds_from(now.recorded, now.stamp) + shift;
    // One message that has been overtaken is no step, nor is one that has overtaken others.
    let stays_back = messages.get(index + 1).is_some_and(|next| next.stamp <= before.stamp);
    let was_overtaken = index.checked_sub(2).is_some_and(|other| messages[other].stamp < now.stamp);
    let is_back = now.stamp < before.stamp && !was_overtaken && (stays_back || step < -LONGEST_DELAY);
    let is_ahead = step > LONGEST_DELAY && lead > LONGEST_DELAY;
    let has_stood = seconds_from(first_alike.recorded, before.recorded) > LONGEST_DELAY
        && step.max(lead) < -LONGEST_DELAY;
    (is_back || is_ahead || has_stood).then_some(step)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The milliseconds of 300 messages at 10 Hz, whose stamps are wrong by so many milliseconds.
    fn milliseconds(error: impl Fn(i64) -> i64) -> Vec<i64> {
        changed(|index, it| {
            (it.stamp, it.is_repeat) = (it.stamp.saturating_add_signed(error(index) * 1_000_000), true);
        })
    }

    fn changed(change: impl Fn(i64, &mut MessageTime)) -> Vec<i64> {
        let message = |index: i64| {
            let recorded = (1000 + index as u64) * 100_000_000;
            let mut message = MessageTime { recorded, stamp: recorded, is_repeat: false };
            change(index, &mut message);
            message
        };
        let (times, _) = times(&(0..300).map(message).collect::<Vec<_>>(), 100_000_000_000);
        times.iter().map(|time| (time * 1e3).round() as i64).collect()
    }

    #[test]
    fn a_clock_that_is_set_loses_no_time() {
        for step in [-10_000, -3000, -400, 2000, 3_600_000] {
            let times = milliseconds(|index| if index >= 100 { step } else { 0 });
            assert_eq!(times, milliseconds(|_| 0), "{step} ms");
        }
    }

    #[test]
    fn a_clock_that_stands_still_loses_no_time_and_a_repeated_message_tells_nothing_new() {
        let stood = milliseconds(|index| -100 * (index.clamp(100, 150) - 100));
        let repeated = milliseconds(|index| if index <= 150 { -100 * (index.max(100) - 100) } else { 0 });
        assert_eq!(stood, repeated);
        assert_eq!((stood[150], stood[151], stood[299]), (10_000, 15_100, 29_900));
    }

    #[test]
    fn new_values_under_a_stamp_that_stands_still_keep_their_times() {
        let stood = changed(|index, it| it.stamp -= 100_000_000 * (index.clamp(100, 180) as u64 - 100));
        let caught_up = changed(|index, it| {
            if index <= 180 {
                it.stamp = it.stamp.min(110_000_000_000);
            }
        });
        assert_eq!([stood, caught_up], [milliseconds(|_| 0), milliseconds(|_| 0)]);
    }

    #[test]
    fn a_backlog_at_the_start_is_no_other_clock() {
        let times = changed(|index, it| it.recorded = it.recorded.max(104_000_000_000 + index as u64));
        assert_eq!(times, milliseconds(|_| 0));
    }

    #[test]
    fn late_messages_keep_their_stamps() {
        assert_eq!(milliseconds(|index| if index == 100 { -150 } else { 0 })[99..102], [9900, 9850, 10_100]);
        let error = |index| match index {
            100 => 500,
            101..=105 => -100,
            _ => 0,
        };
        assert!(
            milliseconds(error).into_iter().zip(0..).all(|(time, index)| time == 100 * index + error(index))
        );
    }
}
