//! Gaps in the positions that are short enough to be bridged by a straight line.

use super::Track;
use crate::Series;
use crate::smoother::Planar;

/// In seconds. Over a shorter gap, a late position would count as speed.
const SHORTEST: f64 = 0.5;
/// In seconds. The speed changes within this time of a gap's ends.
const RAMP: f64 = 0.01;
/// In m/s.
const LEAST_DIFFERENCE: f64 = 0.1;

/// Gives a track the speed of the straight line across each gap in its positions, if the speeds beside the gap do not
/// explain that line. `error` is the most that the distance between two positions may be wrong by.
pub(super) fn set_speeds(track: &mut Track, positions: &Series<Planar>, error: f64) {
    let shortest = (2.5 * positions.usual_step().unwrap_or(0.0)).max(SHORTEST);
    let line = |[from, to]: [f64; 2]| {
        let length = (positions.latest(to, 0.0)? - positions.latest(from, 0.0)?).norm();
        let beside = f64::midpoint(track.at(from)?.velocity.xy().norm(), track.at(to)?.velocity.xy().norm());
        let is_unexplained = (length - beside * (to - from)).abs() > error + LEAST_DIFFERENCE * (to - from);
        (is_unexplained && to - from <= Track::LONGEST_GAP).then_some(([from, to], length / (to - from)))
    };
    let lines: Vec<_> = positions.gaps(shortest).filter_map(line).collect();
    let ramps = lines.iter().flat_map(|([from, to], _)| [from + RAMP, to - RAMP]);
    let added = ramps.filter_map(|time| Some((time, track.at(time)?)));
    track.points = track.points.iter().map(|(time, point)| (time, *point)).chain(added).collect();
    let Series { times, values } = &mut track.points;
    for ([from, to], speed) in lines {
        let within = times.partition_point(|time| *time <= from)..times.partition_point(|time| *time < to);
        values[within].iter_mut().for_each(|point| point.set_speed(speed));
    }
}

pub(super) fn note<T>(positions: &Series<T>) -> Option<String> {
    let gaps = positions.gaps((3.0 * positions.usual_step()?).max(1.0)).map(|[from, to]| [to - from, from]);
    let [longest, from] =
        gaps.filter(|gap| gap[0] <= Track::LONGEST_GAP).max_by(|a, b| a[0].total_cmp(&b[0]))?;
    Some(format!(
        "the positions have gaps in which nothing is seen; the longest is {longest:.1} s, from {from:.1} s of the log"
    ))
}
