//! Takes the faults of loggers and receivers out of their positions.

use super::Track;
use crate::Series;
use crate::series::median;
use crate::smoother::Planar;

/// In seconds. A position that is repeated for longer may be that of a vehicle that stands.
pub(super) const LONGEST_HOLD: f64 = 2.0;
/// In metres.
const LEAST_JUMP: f64 = 3.0;

/// Without the positions that only repeat an old one, and without lone jumps.
pub(super) fn cleaned(positions: Series<Planar>) -> (Series<Planar>, Vec<String>) {
    let (logger_step, rows) = (positions.usual_step().unwrap_or(0.0), positions.times.len());
    let positions = without_held(&positions);
    let kept: Series<_> = (0..positions.times.len())
        .filter(|index| !is_outlier(&positions, *index))
        .map(|index| (positions.times[index], positions.values[index]))
        .collect();
    let count = positions.times.len() - kept.times.len();
    let note = format!("{count} of the positions jump away from their neighbours, and are left out");
    let was_held = 3 * positions.times.len() < 2 * rows;
    let kept = if was_held { without_jitter(&kept, logger_step) } else { kept };
    (kept, Vec::from_iter((count > 0).then_some(note)))
}

/// Positions that reached the logger at uneven times were late by uneven amounts, and would give bursts of speed. A mean
/// of neighbours, in both time and place, is still on the path.
fn without_jitter(positions: &Series<Planar>, logger_step: f64) -> Series<Planar> {
    const WEIGHTS: [f64; 5] = [0.0625, 0.25, 0.375, 0.25, 0.0625];
    let mean = |index: usize| {
        let near = index.checked_sub(2)?..index + 3;
        let (times, places) = (positions.times.get(near.clone())?, &positions.values[near]);
        let steps = times.windows(2).map(|pair| pair[1] - pair[0]);
        let (shortest, longest) = (steps.clone().fold(f64::INFINITY, f64::min), steps.fold(0.0, f64::max));
        let time = times.iter().zip(WEIGHTS).map(|(time, weight)| time * weight).sum();
        let place = places.iter().zip(WEIGHTS).map(|(place, weight)| place * weight).sum();
        (longest - shortest > 1.5 * logger_step && longest <= LONGEST_HOLD).then_some((time, place))
    };
    let mut means: Vec<(f64, Planar)> = positions
        .iter()
        .enumerate()
        .map(|(index, (time, place))| mean(index).unwrap_or((time, *place)))
        .collect();
    means.dedup_by(|next, last| next.0 <= last.0);
    means.into_iter().collect()
}

/// A logger repeats the last position until its source has a new one, and then jumps. A vehicle that stood does not jump.
fn without_held(positions: &Series<Planar>) -> Series<Planar> {
    let pairs: Vec<_> = positions.iter().map(|(time, position)| (time, *position)).collect();
    let runs: Vec<_> = pairs.chunk_by(|a, b| a.1 == b.1).collect();
    let kept = |index: usize| {
        let (before, run) = (runs.get(index.wrapping_sub(1)), runs[index]);
        let ((start, place), (end, _)) = (run[0], run[run.len() - 1]);
        let Some(after) = runs.get(index + 1) else {
            return if before.is_some_and(|before| run.len() <= before.len()) { &run[..1] } else { run };
        };
        let speed_before = before.map_or(0.0, |before| (place - before[0].1).norm() / (start - before[0].0));
        let jump = (after[0].1 - place).norm();
        let is_rhythm = after.len() > 1 && end - start <= Track::LONGEST_GAP;
        let could_be_held = end - start <= LONGEST_HOLD || is_rhythm || jump > LEAST_JUMP;
        if could_be_held && jump / (after[0].0 - end) > 1.5 * speed_before { &run[..1] } else { run }
    };
    (0..runs.len()).flat_map(kept).copied().collect()
}

/// Hampel's test, against the median of the position and its neighbours. One that there was time to drive to is none.
fn is_outlier(Series { times, values: positions }: &Series<Planar>, index: usize) -> bool {
    const NEIGHBOURS: usize = 5;
    /// In m/s.
    const SLOW: f64 = 1.0;
    let first = index.saturating_sub(NEIGHBOURS).min(positions.len().saturating_sub(2 * NEIGHBOURS + 1));
    let Some(near) = positions.get(first..=first + 2 * NEIGHBOURS) else { return false };
    let middle = median_of(near.iter().copied());
    let spread = median(near.iter().map(|other| (other - middle).norm())).unwrap_or(0.0);
    let away = |index: usize| (positions[index] - middle).norm();
    let speed =
        |from: usize, to: usize| (positions[to] - positions[from]).norm() / (times[to] - times[from]).abs();
    let is_too_fast = || {
        let steps = first..first + 2 * NEIGHBOURS;
        let usual = median(steps.clone().map(|from| speed(from, from + 1))).unwrap_or(0.0);
        let central = steps.min_by(|a, b| away(*a).total_cmp(&away(*b))).unwrap_or(first);
        speed(central, index) > 2.0 * usual + SLOW
    };
    away(index) > LEAST_JUMP + 3.0 * spread && is_too_fast()
}

pub(super) fn median_of(points: impl Iterator<Item = Planar> + Clone) -> Planar {
    let [re, im] = [median(points.clone().map(|it| it.re)), median(points.map(|it| it.im))];
    Planar::new(re.unwrap_or(0.0), im.unwrap_or(0.0))
}
