//! The way that a vehicle drove in a ROS bag, as a route.

use std::path::Path;

use config::InputError;
use field_logs::{FieldLog, Role, TopicChoice, Track, TrackSource};
use nalgebra::Point2;

use super::line::{FileLine, Waypoint};
use crate::HeightFrame;
use crate::vector::{CoordinateAxes, Layer};

/// In metres, between two waypoints.
const SPACING: f64 = 1.0;

/// A line for each topic of fixes; or if it has none, for each topic of poses. A topic of either kind can be named.
pub(super) fn lines(
    path: &Path,
    name: Option<&str>,
    warnings: &mut Vec<InputError>,
) -> Result<Vec<FileLine>, InputError> {
    config::check_reach(path)?;
    let log = FieldLog::read(path, &[])?;
    warnings.extend(log.warnings.iter().map(InputError::new));
    let (fixes, poses) = (log.candidates(Role::Fix), log.candidates(Role::Pose));
    let takes_poses = fixes.is_empty() || name.is_some_and(|name| poses.contains(&name));
    let line = |topic: &&str| {
        let mut choice = TopicChoice::default();
        choice.0[if takes_poses { Role::Pose } else { Role::Fix } as usize] = Some((*topic).into());
        let roles = [(Role::Fix, !takes_poses), (Role::Pose, takes_poses || poses.len() == 1)];
        let drive = log.drive(&roles.iter().filter(|it| it.1).map(|it| it.0).collect::<Vec<_>>(), &choice)?;
        let frame = drive.local_frame();
        let Some(track) = Track::estimate(&drive, &frame) else { return Ok(None) };
        let is_placed = track.source != TrackSource::Poses;
        let waypoint = |point: Point2<f64>| {
            let place = frame.to_geo(point);
            let at = if is_placed { [place.lon, place.lat, f64::NAN] } else { [point.x, point.y, f64::NAN] };
            Waypoint { at: at.into(), frame: HeightFrame::AboveGround, line: 0, is_waypoint: true }
        };
        let layer = Layer::new(topic, if is_placed { CoordinateAxes::Degrees } else { CoordinateAxes::Grid });
        Ok(Some(FileLine::new(*topic, thinned(&track).into_iter().map(waypoint).collect(), layer)))
    };
    if takes_poses { poses.iter() } else { fixes.iter() }.map(line).filter_map(Result::transpose).collect()
}

/// What a vehicle logs while it stands would make a tangle.
fn thinned(track: &Track) -> Vec<Point2<f64>> {
    let moving = track.points.values.iter().filter(|point| point.velocity.norm() > 0.0);
    let mut points: Vec<_> = moving.map(|point| point.position.xy()).collect();
    let end = points.last().copied();
    points.dedup_by(|next, kept| (*next - *kept).norm() < SPACING);
    if let (Some(end), [_, .., last]) = (end, &mut points[..]) {
        *last = end;
    }
    points
}
