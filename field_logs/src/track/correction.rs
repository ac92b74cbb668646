//! Odometry is smooth, but its wheels slip and its messages stop. Where positions clearly contradict it, they win.

use nalgebra::Vector2;

use super::positions::{SmoothedFixes, speed_reach};
use super::{Track, TrackPoint};
use crate::Series;
use crate::series::median;

/// In seconds, between the times at which speeds are compared.
const STEP: f64 = 0.25;
/// In m/s.
const LEAST_DIFFERENCE: f64 = 0.1;

/// Makes the stated velocities of poses agree with the way that those go.
pub(super) fn by_own_positions(track: &mut Track) {
    let times = |&[from, to]: &[f64; 2]| {
        (0..).map(move |step| from + f64::from(step) * STEP).take_while(move |time| *time <= to)
    };
    let speeds = |time: f64| {
        let [before, now, after] = [-0.5, 0.0, 0.5].map(|share| track.at(time + share * STEP));
        Some((time, [now?.velocity.xy().norm(), (after?.position - before?.position).xy().norm() / STEP]))
    };
    let speeds: Series<_> = track.spans().iter().flat_map(times).filter_map(speeds).collect();
    // A localisation may jump, but a wrong speed lasts.
    let lasting = |index: usize| {
        let medians = |reach: f64| {
            let near = &speeds.values[speeds.near(index, reach)];
            [0, 1].map(|kind| median(near.iter().map(|it| it[kind])).unwrap_or(0.0))
        };
        let ([stated, shown], [stated_now, shown_now]) = (medians(1.0), medians(1.2 * STEP));
        let is_false_stop = stated_now < LEAST_DIFFERENCE && shown_now > 3.0 * LEAST_DIFFERENCE;
        let is_too_slow = shown > 1.05 * stated + LEAST_DIFFERENCE;
        (speeds.times[index], is_too_slow.then_some(shown).or(is_false_stop.then_some(shown_now)))
    };
    let speeds: Series<_> = (0..speeds.times.len()).map(lasting).collect();
    let in_gaps = track.points.gaps(2.0 * STEP).flat_map(|gap| times(&gap));
    track.points = track
        .points
        .times
        .iter()
        .copied()
        .chain(in_gaps)
        .filter_map(|time| Some((time, track.at(time)?)))
        .collect();
    correct(track, "the poses move faster than their own velocities say", |time, point| {
        speeds
            .latest(time, STEP)
            .copied()
            .flatten()
            .filter(|speed| *speed > point.velocity.xy().norm())
            .inspect(|speed| point.set_speed(*speed))
            .is_some()
    });
}

/// Moves a track to the fixes, and gives it their speed, wherever their errors cannot explain the difference.
pub(super) fn by_fixes(track: &mut Track, SmoothedFixes { track: fixes, sigma, stated, .. }: &SmoothedFixes) {
    let (sigma, usual_miss) = (*sigma, (1.5 * sigma).max(4.0 * stated).max(0.03));
    let speeds = track.points.map(|point| point.velocity.xy().norm());
    correct(track, "the poses clearly disagree with the fixes", |time, point| {
        let Some((before, after, share)) = fixes.points.around(time, 1.5) else { return false };
        let miss: Vector2<f64> = (before.position.lerp(&after.position, share) - point.position).xy();
        let trust = (miss.norm() / usual_miss - 1.0).clamp(0.0, 1.0);
        point.position += (miss * trust).push(0.0);
        let speed = before.velocity.lerp(&after.velocity, share).norm();
        // The noisier the fixes, the later or earlier they may show a change of speed.
        let reach = speed_reach(sigma);
        let near = [time - reach, time, time + reach].map(|time| *speeds.latest(time, 1.0).unwrap_or(&speed));
        let tolerance = LEAST_DIFFERENCE + sigma;
        let is_wrong =
            near.iter().all(|own| speed > own + tolerance) || near.iter().all(|own| speed < own - tolerance);
        if is_wrong {
            point.set_speed(speed);
        }
        is_wrong || trust == 1.0
    });
}

/// `change` says whether it has changed a point.
fn correct(track: &mut Track, finding: &str, change: impl Fn(f64, &mut TrackPoint) -> bool) {
    let (mut last, mut duration) = (track.span()[0], 0.0);
    for (time, point) in track.points.times.iter().zip(&mut track.points.values) {
        let step = (time - std::mem::replace(&mut last, *time)).min(1.0);
        duration += if change(*time, point) { step } else { 0.0 };
    }
    track.notes.extend(
        (duration >= 1.0).then(|| format!("for {duration:.0} s {finding}, so the positions decide there")),
    );
}
