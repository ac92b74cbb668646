//! A track from fixes and odometry together. The fixes place it, and the odometry gives its shape and its speed.

use nalgebra::{UnitQuaternion, Vector3};

use super::positions::SmoothedFixes;
use super::{Track, TrackPoint, TrackSource, overlap};
use crate::smoother::{Planar, Step, smooth};

/// The variance that the odometry's heading gains in each metre, in rad².
const DRIFT: f64 = 3e-4;
/// Wheels skid in a turn, so a radian counts as so many metres.
const METRES_PER_RADIAN: f64 = 10.0;

pub(super) fn of(by_fixes: &SmoothedFixes, odometry: Track) -> Track {
    // A robot that went nowhere shows the fixes no direction.
    if odometry.distance() < 3.0 * by_fixes.sigma {
        let mut track = by_fixes.track.clone();
        for (time, point) in track.points.times.iter().zip(&mut track.points.values) {
            if let Some(own) = odometry.at(*time) {
                (point.velocity, point.yaw_rate) = (own.velocity, own.yaw_rate);
            }
        }
        return track;
    }
    let times = odometry.points.times.iter().chain(&by_fixes.fixes.times);
    let mut points: crate::Series<TrackPoint> =
        times.filter_map(|time| Some((*time, odometry.at(*time)?))).collect();
    let before = points.values.iter().take(1).chain(&points.values);
    let step = |((time, point), before): ((f64, &TrackPoint), &TrackPoint)| {
        let (way, turn) = (point.position - before.position, before.attitude.angle_to(&point.attitude));
        let fix = by_fixes.fixes.latest(time + 1e-6, 2e-6);
        Step {
            advance: Planar::new(way.x, way.y),
            wander: DRIFT
                * (way.xy().norm() + if odometry.has_heading { METRES_PER_RADIAN * turn } else { 0.0 }),
            measured: fix.map(|(position, sigma)| (*position, 2.0 * sigma.max(0.005).powi(2))),
        }
    };
    let states = smooth(&points.iter().zip(before).map(step).collect::<Vec<_>>());
    for (point, [position, turn]) in points.values.iter_mut().zip(states) {
        point.position = [position.re, position.im, point.position.z].into();
        point.attitude = UnitQuaternion::new(Vector3::z() * turn.arg()) * point.attitude;
    }
    let [first, last] = by_fixes.track.span();
    let outages = [[points.times[0], first], [last, points.times[points.times.len() - 1]]];
    let spans = odometry.spans();
    let outages = outages.into_iter().chain(by_fixes.fixes.gaps(0.0)).map(|outage| overlap(outage, &spans));
    let without_fix: f64 = outages.filter(|time| *time > Track::LONGEST_GAP).sum();
    let note = format!("for {without_fix:.0} s there is no fix, so the position comes from the poses alone");
    let notes = odometry.notes.iter().cloned().chain((without_fix > 0.0).then_some(note)).collect();
    Track { points, source: TrackSource::FixesAndPoses, notes, ..odometry }
}
