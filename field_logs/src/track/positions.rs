//! A track from noisy positions alone. How noisy they are is found from the positions themselves.

use std::f64::consts::{PI, TAU};

use nalgebra::{Point2, UnitQuaternion, Vector3};

use super::{Track, TrackPoint, TrackSource};
use crate::series::median;
use crate::smoother::{Planar, Step, likeliest_scale, smooth};
use crate::{Pose, Series};

/// Most of a receiver's error changes too slowly to show from one fix to the next. The whole is about so many times that.
const SLOW_ERROR: f64 = 10.0;
/// In m/s: the noise that is left in a speed, and the most that is taken for standing still.
const SPEED_NOISE: f64 = 0.25;
/// In seconds. A speed is the median over at most this time before and after.
const LONGEST_REACH: f64 = 3.0;
/// In seconds. A position that is repeated for longer is that of a vehicle that stands.
const LONGEST_HOLD: f64 = 2.0;

pub(super) struct SmoothedFixes {
    pub track: Track,
    /// Those that were used, each with its standard deviation along one axis.
    pub fixes: Series<(Planar, f64)>,
    /// The usual one of those.
    pub sigma: f64,
}

struct Smoothed {
    /// Positions and velocities.
    states: Series<[Planar; 2]>,
    /// The error of a position along one axis.
    sigma: f64,
    notes: Vec<String>,
}

pub(super) fn of_fixes(fixes: &Series<(Point2<f64>, Option<f64>)>) -> Option<SmoothedFixes> {
    let stated = median(fixes.values.iter().filter_map(|(_, sigma)| *sigma)).unwrap_or(0.0);
    let (positions, mut notes) = cleaned(fixes.map(|(point, _)| Planar::new(point.x, point.y)));
    let Smoothed { states, sigma, notes: more } = smoothed(&positions, stated)?;
    notes.extend(more);
    let with_sigma = |(time, position): (f64, &Planar)| {
        let own = fixes.latest(time, LONGEST_HOLD).and_then(|(_, sigma)| *sigma);
        (time, (*position, own.map_or(sigma, |own| own.max(sigma * (own / stated).min(1.0)))))
    };
    let track = Track { notes, ..facing_its_way(&states, TrackSource::Fixes) };
    Some(SmoothedFixes { track, fixes: positions.iter().map(with_sigma).collect(), sigma })
}

pub(super) fn of_poses(poses: &Series<Pose>, has_heading: bool) -> Option<Track> {
    let (positions, mut notes) = cleaned(poses.map(|pose| Planar::new(pose.position.x, pose.position.y)));
    let Smoothed { states, notes: more, .. } = smoothed(&positions, 0.0)?;
    // A pose that was left out for its position still tells which way the vehicle faced.
    let states = filled(&states, &poses.times);
    notes.extend(more);
    let mut track = Track { notes, has_heading, ..facing_its_way(&states, TrackSource::Poses) };
    for ((time, [_, velocity]), point) in states.iter().zip(&mut track.points.values) {
        let pose = poses.latest(time, 0.0)?;
        point.position.z = pose.position.z;
        if let Some(attitude) = pose.attitude.filter(|_| has_heading) {
            let along_body = velocity * Planar::cis(-crate::drive::yaw_of(attitude));
            (point.attitude, point.velocity) = (attitude, Vector3::new(along_body.re, along_body.im, 0.0));
        }
    }
    set_yaw_rates(&mut track.points);
    Some(track)
}

fn filled(states: &Series<[Planar; 2]>, times: &[f64]) -> Series<[Planar; 2]> {
    let at = |time: &f64| {
        let (before, after, share) = states.around(*time, f64::INFINITY)?;
        Some((*time, [0, 1].map(|part| before[part] + (after[part] - before[part]) * share)))
    };
    times.iter().filter_map(at).collect()
}

/// Without the positions that only repeat an old one, and without lone jumps.
fn cleaned(positions: Series<Planar>) -> (Series<Planar>, Vec<String>) {
    let (logger_step, rows) = (positions.usual_step().unwrap_or(0.0), positions.times.len());
    let positions = without_held(&positions);
    let kept: Series<_> = (0..positions.times.len())
        .filter(|index| !is_outlier(&positions.values, *index))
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

/// A logger that is faster than its source repeats the last position, and then jumps. A vehicle that stood does not jump.
fn without_held(positions: &Series<Planar>) -> Series<Planar> {
    let pairs: Vec<_> = positions.iter().map(|(time, position)| (time, *position)).collect();
    let runs: Vec<_> = pairs.chunk_by(|a, b| a.1 == b.1).collect();
    let kept = |index: usize| {
        let run = runs[index];
        let (Some(before), Some(after)) = (runs.get(index.wrapping_sub(1)), runs.get(index + 1)) else {
            return run;
        };
        let ((start, place), (end, _)) = (run[0], run[run.len() - 1]);
        let speed_before = (place - before[0].1).norm() / (start - before[0].0);
        let speed_after = (after[0].1 - place).norm() / (after[0].0 - end);
        if end - start <= LONGEST_HOLD && speed_after > 1.5 * speed_before { &run[..1] } else { run }
    };
    (0..runs.len()).flat_map(kept).copied().collect()
}

/// Hampel's test, against the median of the position and its neighbours.
fn is_outlier(positions: &[Planar], index: usize) -> bool {
    const NEIGHBOURS: usize = 5;
    /// In metres.
    const LEAST_JUMP: f64 = 3.0;
    let first = index.saturating_sub(NEIGHBOURS).min(positions.len().saturating_sub(2 * NEIGHBOURS + 1));
    let Some(near) = positions.get(first..=first + 2 * NEIGHBOURS) else { return false };
    let middle = median_of(near.iter().copied());
    let spread = median(near.iter().map(|other| (other - middle).norm())).unwrap_or(0.0);
    (positions[index] - middle).norm() > LEAST_JUMP + 3.0 * spread
}

fn median_of(points: impl Iterator<Item = Planar> + Clone) -> Planar {
    let [re, im] = [median(points.clone().map(|it| it.re)), median(points.map(|it| it.im))];
    Planar::new(re.unwrap_or(0.0), im.unwrap_or(0.0))
}

/// `stated` is the error that the source claims.
fn smoothed(positions: &Series<Planar>, stated: f64) -> Option<Smoothed> {
    /// With fewer, they are taken as they are.
    const FEWEST: usize = 10;
    let usual_step = positions.usual_step()?;
    // The smoother averages over about `reach` steps.
    let steps = |reach: f64| {
        let before = [positions.times[0]].into_iter().chain(positions.times.iter().copied());
        let step = |((time, position), before): ((f64, &Planar), f64)| Step {
            advance: (time - before).into(),
            wander: (time - before) / (usual_step.powi(3) * reach.powi(4)),
            measured: Some((*position, 1.0)),
        };
        positions.iter().zip(before).map(step).collect::<Vec<_>>()
    };
    let longest = if positions.times.len() < FEWEST { 0.0 } else { LONGEST_REACH / usual_step };
    let reaches =
        std::iter::successors(Some(0.2), |reach| Some(reach * 1.4).filter(|reach| *reach <= longest));
    let fits = reaches.map(|reach| (reach, likeliest_scale(&steps(reach))));
    let (reach, [variance, _]) = fits.min_by(|a, b| a.1[1].total_cmp(&b.1[1]))?;
    let sigma = if longest == 0.0 { stated } else { stated.max(SLOW_ERROR * (variance / 2.0).sqrt()) };

    // The steps are in units of the noise, and the smoother's own start must be vague in them.
    let mut steps = steps(reach);
    for step in &mut steps {
        step.wander *= variance.max(1e-8);
        step.measured = step.measured.map(|(position, _)| (position, variance.max(1e-8)));
    }
    let rough = Series { times: positions.times.clone(), values: smooth(&steps) };
    let speed_reach = (sigma / SPEED_NOISE).min(LONGEST_REACH);
    let state = |index: usize| {
        let near = &rough.values[rough.near(index, speed_reach)];
        let velocities = near.iter().step_by(near.len().div_ceil(60)).map(|[_, velocity]| *velocity);
        let [position, velocity] = rough.values[index];
        let is_standing = median_of(velocities.clone()).norm() < (0.3 * sigma).clamp(0.005, SPEED_NOISE);
        let speed = median(velocities.map(Planar::norm)).filter(|_| !is_standing).unwrap_or(0.0);
        (rough.times[index], [position, Planar::from_polar(speed, velocity.arg())])
    };
    let note =
        format!("the positions are noisy, so each speed is the median over {:.1} s", 2.0 * speed_reach);
    let notes = Vec::from_iter((speed_reach >= 0.25).then_some(note));
    Some(Smoothed { states: (0..rough.times.len()).map(state).collect(), sigma, notes })
}

/// While it stands, it faces as it last did; or at the start, as it first will.
fn facing_its_way(states: &Series<[Planar; 2]>, source: TrackSource) -> Track {
    let course = |[_, velocity]: &[Planar; 2]| (*velocity != Planar::ZERO).then(|| velocity.arg());
    let mut yaw = states.values.iter().find_map(course).unwrap_or(0.0);
    let mut points = states.map(|state @ [position, velocity]| {
        yaw = course(state).unwrap_or(yaw);
        TrackPoint {
            position: [position.re, position.im, 0.0].into(),
            attitude: UnitQuaternion::new(Vector3::z() * yaw),
            velocity: Vector3::x() * velocity.norm(),
            yaw_rate: 0.0,
        }
    });
    set_yaw_rates(&mut points);
    let standing = points.values.iter_mut().filter(|point| point.velocity.x == 0.0);
    standing.for_each(|point| point.yaw_rate = 0.0);
    Track { points, source, has_heading: false, has_tilt: false, notes: Vec::new() }
}

fn set_yaw_rates(points: &mut Series<TrackPoint>) {
    /// In seconds, before and after.
    const REACH: f64 = 0.15;
    let last = points.times.len() - 1;
    for index in 0..=last {
        let near = points.near(index, REACH);
        let (from, to) = (near.start.min(index.saturating_sub(1)), (near.end - 1).max(index + 1).min(last));
        let turn = (points.values[to].yaw() - points.values[from].yaw() + PI).rem_euclid(TAU) - PI;
        points.values[index].yaw_rate = turn / (points.times[to] - points.times[from]).max(1e-6);
    }
}
