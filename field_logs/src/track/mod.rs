//! The best estimate of where a vehicle went, and how fast.

mod cleaning;
mod correction;
mod fusion;
mod gaps;
mod positions;
#[cfg(test)]
mod tests;

use nalgebra::{Isometry2, Point3, UnitQuaternion, Vector3};
use serde::Serialize;
use world::LocalFrame;

use crate::drive::yaw_of;
use crate::{Drive, Pose, Series};

/// A vehicle's motion at one time.
#[derive(Clone, Copy, Debug)]
pub struct TrackPoint {
    /// Its height is zero if the log has none that can be trusted.
    pub position: Point3<f64>,
    /// It is level unless the track [`Track::has_tilt`].
    pub attitude: UnitQuaternion<f64>,
    /// Along the body's axes.
    pub velocity: Vector3<f64>,
    /// In rad/s.
    pub yaw_rate: f64,
}

/// What a track was made from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum TrackSource {
    /// The robot's own poses.
    Poses,
    /// Satellite fixes.
    Fixes,
    /// Fixes for the place, and poses for the way between them and for the speed.
    FixesAndPoses,
}

/// Where a vehicle went. It has at least two points.
#[derive(Clone)]
pub struct Track {
    /// East and north in the frame that it was made for, unless it was made from poses alone.
    pub points: Series<TrackPoint>,
    /// What it was made from.
    pub source: TrackSource,
    /// Whether the log tells which way the vehicle faced. If not, it is taken to face the way that it goes.
    pub has_heading: bool,
    /// Whether the log tells its roll and its pitch.
    pub has_tilt: bool,
    /// What was assumed or left out.
    pub notes: Vec<String>,
}

impl Track {
    /// In seconds. Where a log has no position for longer, nothing is known of the vehicle.
    pub const LONGEST_GAP: f64 = 5.0;

    /// That of a drive in one piece, if it has positions. Fixes are placed in `frame`.
    pub fn estimate(drive: &Drive, frame: &LocalFrame) -> Option<Self> {
        /// A share of the distance.
        const MOST_DISAGREEMENT: f64 = 0.15;
        let fixes: Series<_> = drive.fixes.map(|fix| (frame.to_local(fix.place), fix.sigma));
        match (positions::of_fixes(&fixes), Self::of_poses(&drive.poses)) {
            (Some(mut by_fixes), Some(by_poses)) => {
                let Some(spans) = by_fixes.track.common_spans(&by_poses) else {
                    by_fixes
                        .track
                        .notes
                        .push("the poses are not used, as they do not cover the time of the fixes".into());
                    return Some(by_fixes.track);
                };
                let [own, other] = [&by_fixes.track, &by_poses].map(|track| {
                    spans.iter().map(|span| distance(&track.points.between(*span))).sum::<f64>()
                });
                if (own - other).abs() <= MOST_DISAGREEMENT * own + 10.0 * by_fixes.sigma {
                    let mut track = fusion::of(&by_fixes, by_poses);
                    correction::by_fixes(&mut track, &by_fixes);
                    return Some(track);
                }
                let note =
                    format!("the poses are not used: they give {other:.0} m where the fixes give {own:.0} m");
                by_fixes.track.notes.push(note);
                Some(by_fixes.track)
            }
            (by_fixes, by_poses) => by_fixes.map(|smoothed| smoothed.track).or(by_poses),
        }
    }

    /// The times that it has points for, if another track has them for nearly all of that time too.
    fn common_spans(&self, other: &Self) -> Option<Vec<[f64; 2]>> {
        /// In seconds. Two topics that pause together do not stop and start at the same instant.
        const MOST_OVERLAP: f64 = 1.0;
        // A lone point may be an old message that was latched.
        let spans: Vec<_> = self.spans().into_iter().filter(|[from, to]| from < to).collect();
        let [other_start, other_end] = other.span();
        let is_covered = other_start <= spans.first()?[0] + Self::LONGEST_GAP
            && other_end >= spans.last()?[1] - Self::LONGEST_GAP
            && other.points.gaps(Self::LONGEST_GAP).all(|gap| overlap(gap, &spans) <= MOST_OVERLAP);
        is_covered.then_some(spans)
    }

    /// The times between its gaps that are too long to bridge.
    fn spans(&self) -> Vec<[f64; 2]> {
        let [start, end] = self.span();
        let ends = [start].into_iter().chain(self.points.gaps(Self::LONGEST_GAP).flatten()).chain([end]);
        ends.collect::<Vec<_>>().as_chunks().0.to_vec()
    }

    fn of_poses(poses: &Series<Pose>) -> Option<Self> {
        let has_heading = poses.values.iter().all(|pose| pose.attitude.is_some());
        let mut track = match Self::as_stated(poses).filter(|_| has_heading) {
            Some(track) => track,
            None => positions::of_poses(poses, has_heading)?,
        };
        track.has_tilt =
            track.points.values.iter().any(|it| it.attitude.i.abs() + it.attitude.j.abs() > 1e-9);
        Some(track)
    }

    /// Poses with their own velocities, if those explain the way that they go. Many localisations leave them at zero.
    fn as_stated(poses: &Series<Pose>) -> Option<Self> {
        let point = |(time, pose): (f64, &Pose)| {
            let (attitude, velocity, yaw_rate) = (pose.attitude?, pose.velocity?, pose.yaw_rate?);
            Some((time, TrackPoint { position: pose.position, attitude, velocity, yaw_rate }))
        };
        let points: Series<_> = poses.iter().map(point).collect::<Option<_>>()?;
        let stride = (1.0 / points.usual_step()?).ceil() as usize;
        let places: Vec<_> = points.values.iter().step_by(stride).map(|point| point.position.xy()).collect();
        let travelled: f64 = places.windows(2).map(|pair| (pair[1] - pair[0]).norm()).sum();
        (distance(&points) >= 0.8 * travelled).then(|| {
            let notes = Vec::from_iter(gaps::note(&points));
            let mut track =
                Self { points, source: TrackSource::Poses, has_heading: true, has_tilt: false, notes };
            correction::by_own_positions(&mut track);
            track
        })
    }

    /// Its first time and its last.
    pub fn span(&self) -> [f64; 2] {
        self.points.span().unwrap_or_default()
    }

    /// Horizontal. It is found from the speed, so that noise in the positions adds nothing.
    pub fn distance(&self) -> f64 {
        distance(&self.points)
    }

    /// Between two points it goes straight. `None` outside its span, and in a gap.
    pub fn at(&self, time: f64) -> Option<TrackPoint> {
        let (before, after, share) = self.points.around(time, Self::LONGEST_GAP)?;
        Some(TrackPoint {
            position: before.position.lerp(&after.position, share),
            attitude: before.attitude.try_slerp(&after.attitude, share, 1e-9).unwrap_or(before.attitude),
            velocity: before.velocity.lerp(&after.velocity, share),
            yaw_rate: before.yaw_rate + (after.yaw_rate - before.yaw_rate) * share,
        })
    }

    /// Turns and shifts all of it.
    pub fn transform(&mut self, new_from_old: Isometry2<f64>) {
        let turn = UnitQuaternion::new(Vector3::z() * new_from_old.rotation.angle());
        for point in &mut self.points.values {
            point.position = (new_from_old * point.position.xy()).coords.push(point.position.z).into();
            point.attitude = turn * point.attitude;
        }
    }
}

impl TrackPoint {
    /// The direction of the nose: zero at east, growing anticlockwise.
    pub fn yaw(&self) -> f64 {
        yaw_of(self.attitude)
    }

    fn set_speed(&mut self, speed: f64) {
        self.velocity =
            self.velocity.xy().try_normalize(1e-6).map_or(Vector3::x(), |way| way.push(0.0)) * speed;
    }

    /// Its pose as seen from above.
    pub fn planar_pose(&self) -> Isometry2<f64> {
        Isometry2::new(self.position.coords.xy(), self.yaw())
    }
}

impl Drive {
    /// The best estimate of the distance that was driven, in all its pieces.
    pub fn distance(&self) -> Option<f64> {
        let frame = self.local_frame();
        if self.pieces.is_empty() {
            return Track::estimate(self, &frame).map(|track| track.distance());
        }
        self.pieces.iter().filter_map(|piece| Some(self.track_of(*piece)?.distance())).reduce(|a, b| a + b)
    }

    /// The frame about its first fix.
    pub fn local_frame(&self) -> LocalFrame {
        LocalFrame::about(self.fixes.values.first().map(|fix| fix.place).unwrap_or_default())
    }

    /// The track between two times, in its [`Self::local_frame`].
    pub fn track_of(&self, span: [f64; 2]) -> Option<Track> {
        let part =
            Self { poses: self.poses.between(span), fixes: self.fixes.between(span), ..Self::default() };
        Track::estimate(&part, &self.local_frame())
    }
}

/// The time that a span shares with others.
fn overlap([from, to]: [f64; 2], spans: &[[f64; 2]]) -> f64 {
    spans.iter().map(|span| (to.min(span[1]) - from.max(span[0])).max(0.0)).sum()
}

/// A gap counts as a straight line.
fn distance(points: &Series<TrackPoint>) -> f64 {
    let step = |((from, before), (to, after)): ((f64, &TrackPoint), (f64, &TrackPoint))| match to - from {
        gap if gap > Track::LONGEST_GAP => (after.position - before.position).xy().norm(),
        time => time * f64::midpoint(before.velocity.xy().norm(), after.velocity.xy().norm()),
    };
    points.iter().zip(points.iter().skip(1)).map(step).sum()
}
