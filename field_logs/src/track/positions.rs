//! A track from noisy positions alone. How noisy they are is found from the positions themselves.

use std::f64::consts::{PI, TAU};

use nalgebra::{Point2, UnitQuaternion, Vector3};

use super::cleaning::{LONGEST_HOLD, cleaned, median_of};
use super::{Track, TrackPoint, TrackSource, gaps};
use crate::series::median;
use crate::smoother::{Planar, Step, likeliest_scale, smooth};
use crate::{Pose, Series};

/// Most of a receiver's error changes too slowly to show from one fix to the next. The whole is about so many times that.
const SLOW_ERROR: f64 = 10.0;
/// In m/s: the noise that is left in a speed, and the most that is taken for standing still.
const SPEED_NOISE: f64 = 0.25;
/// In seconds. A speed is the median over at most this time before and after.
const LONGEST_REACH: f64 = 3.0;

/// The track is never further from a position than so many times their usual error.
const MOST_MISS: f64 = 5.0;

pub(super) struct SmoothedFixes {
    pub track: Track,
    /// Those that were used, each with its standard deviation along one axis.
    pub fixes: Series<(Planar, f64)>,
    /// The usual one of those.
    pub sigma: f64,
    /// The usual one that the receiver claims, or zero.
    pub stated: f64,
}

struct Smoothed {
    /// Positions and velocities.
    states: Series<[Planar; 2]>,
    /// The error of a position along one axis.
    sigma: f64,
    /// The most that a position may be wrong by.
    most_miss: f64,
    notes: Vec<String>,
}

pub(super) fn of_fixes(fixes: &Series<(Point2<f64>, Option<f64>)>) -> Option<SmoothedFixes> {
    let stated = median(fixes.values.iter().filter_map(|(_, sigma)| *sigma)).unwrap_or(0.0);
    let (positions, mut notes) = cleaned(fixes.map(|(point, _)| Planar::new(point.x, point.y)));
    let Smoothed { states, sigma, most_miss, notes: more } = smoothed(&positions, Some(stated))?;
    notes.extend(more);
    let with_sigma = |(time, position): (f64, &Planar)| {
        let own = fixes.latest(time, LONGEST_HOLD).and_then(|(_, sigma)| *sigma);
        (time, (*position, own.map_or(sigma, |own| own.max(sigma * (own / stated).min(1.0)))))
    };
    notes.extend(gaps::note(&positions));
    let mut track = Track { notes, ..facing_its_way(&states, TrackSource::Fixes) };
    gaps::set_speeds(&mut track, &positions, most_miss);
    Some(SmoothedFixes { track, fixes: positions.iter().map(with_sigma).collect(), sigma, stated })
}

pub(super) fn of_poses(poses: &Series<Pose>, has_heading: bool) -> Option<Track> {
    let (positions, mut notes) = cleaned(poses.map(|pose| Planar::new(pose.position.x, pose.position.y)));
    let Smoothed { states, most_miss, notes: more, .. } = smoothed(&positions, None)?;
    notes.extend(gaps::note(&positions));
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
    gaps::set_speeds(&mut track, &positions, most_miss);
    Some(track)
}

fn filled(states: &Series<[Planar; 2]>, times: &[f64]) -> Series<[Planar; 2]> {
    let at = |time: &f64| {
        let (before, after, share) = states.around(*time, Track::LONGEST_GAP)?;
        Some((*time, [0, 1].map(|part| before[part] + (after[part] - before[part]) * share)))
    };
    times.iter().filter_map(at).collect()
}

/// In seconds. With this error in the positions, a speed is the median over so long before and after.
pub(super) fn speed_reach(sigma: f64) -> f64 {
    (sigma / SPEED_NOISE).min(LONGEST_REACH)
}

/// `stated` is the error that a receiver claims, or zero. Poses have `None`.
fn smoothed(positions: &Series<Planar>, stated: Option<f64>) -> Option<Smoothed> {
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
    let sigma =
        stated.unwrap_or(0.0).max(if longest == 0.0 { 0.0 } else { SLOW_ERROR * (variance / 2.0).sqrt() });

    // The steps are in units of the noise, and the smoother's own start must be vague in them.
    let mut steps = steps(reach);
    for step in &mut steps {
        step.wander *= variance.max(1e-8);
        step.measured = step.measured.map(|(position, _)| (position, variance.max(1e-8)));
    }
    let rough = Series { times: positions.times.clone(), values: smooth(&steps) };
    let miss = |index: usize| rough.values[index][0] - positions.values[index];
    // Smoothing may miss more than noise does, which a position's distance from the line of its neighbours shows.
    let off_line = |(times, places): (&[f64], &[Planar])| {
        (places[0] + (places[2] - places[0]) * ((times[1] - times[0]) / (times[2] - times[0])) - places[1])
            .norm()
    };
    let usual_miss =
        median(positions.times.windows(3).zip(positions.values.windows(3)).map(off_line)).unwrap_or(0.0);
    // A swerve that is short and rare would be smoothed away like noise.
    let most_miss = (MOST_MISS * usual_miss.max(stated.unwrap_or(0.0))).max(f64::MIN_POSITIVE);
    let speed_reach = speed_reach(sigma);
    // Only a receiver wanders. One that states no error is taken to be no worse than a metre.
    let wander = stated.map_or(0.0, |stated| if stated > 0.0 { stated } else { sigma.min(1.0) });
    let state = |index: usize| {
        let near = &rough.values[rough.near(index, speed_reach)];
        let velocities = near.iter().step_by(near.len().div_ceil(60)).map(|[_, velocity]| *velocity);
        let [position, velocity] = rough.values[index];
        let position = position - miss(index) * (1.0 - most_miss / miss(index).norm()).max(0.0);
        let is_standing = median_of(velocities.clone()).norm() < (0.3 * sigma).clamp(0.005, SPEED_NOISE)
            || only_wanders(&rough, index, wander);
        let speed = median(velocities.map(Planar::norm)).filter(|_| !is_standing).unwrap_or(0.0);
        (rough.times[index], [position, Planar::from_polar(speed, velocity.arg())])
    };
    let note =
        format!("the positions are noisy, so each speed is the median over {:.1} s", 2.0 * speed_reach);
    let notes = Vec::from_iter((speed_reach >= 0.25).then_some(note));
    Some(Smoothed { states: (0..rough.times.len()).map(state).collect(), sigma, most_miss, notes })
}

/// Whether the positions stay within their error for so long that the vehicle cannot be faster than the noise.
fn only_wanders(states: &Series<[Planar; 2]>, index: usize, sigma: f64) -> bool {
    let radius = 3.0 * sigma;
    let near = &states.values[states.near(index, (radius / SPEED_NOISE).max(2.0 * LONGEST_REACH))];
    let positions = near.iter().step_by(near.len().div_ceil(60)).map(|[position, _]| *position);
    let middle = median_of(positions.clone());
    near.len() > 5 && positions.into_iter().all(|position| (position - middle).norm() < radius)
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
