//! Where a log's track lies in a mission, and which part of it is scored.

use config::InputError;
use field_logs::{Track, TrackSource};
use nalgebra::Isometry2;
use scenario::Scenario;

/// How poses without a satellite fix are put on the mission's map.
#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Alignment {
    /// The first pose is the vehicle's start in the mission
    Start,
    /// The poses are in the mission's metres already
    Map,
}

/// Moves a track onto the mission's map, and says what was assumed.
pub(super) fn place(
    track: &mut Track,
    start_time: f64,
    frame: &str,
    wanted: Option<Alignment>,
    scenario: &Scenario,
) -> Result<Option<String>, InputError> {
    /// In metres, and in radians.
    const NEAR: [f64; 2] = [5.0, 0.8];
    let start = scenario.vehicles[0].start.motion();
    let first = first_pose(track, start_time).unwrap_or_default();
    let start = Isometry2::new(start.position().coords, start.yaw());
    let off = start.inv_mul(&first);
    if track.source != TrackSource::Poses {
        let distance = off.translation.vector.norm();
        return match (wanted, scenario.world.ground.at(first.translation.vector.into())) {
            (Some(_), _) => Err(InputError::new("this log has satellite fixes, which place it")
                .help("leave out --align, or add `--fix-topic none`")),
            (_, None) => Err(InputError::new(format!(
                "the log starts at {}, which is off the mission's site and {distance:.0} m from its start",
                scenario.world.frame.to_geo(first.translation.vector.into())
            ))
            .help("give the mission that was driven, or a later --start")),
            _ => Ok(None),
        };
    }
    let is_relative = frame.contains("odom") || track.points.values[0].position.coords.xy().norm() < 0.05;
    let alignment = match wanted {
        Some(alignment) => alignment,
        None if off.translation.vector.norm() <= NEAR[0]
            && (off.rotation.angle().abs() <= NEAR[1] || !is_relative) =>
        {
            Alignment::Map
        }
        None if is_relative => Alignment::Start,
        None => {
            let distance = off.translation.vector.norm();
            return Err(InputError::new(format!("the log has no satellite fix, and its first pose is {distance:.0} m from the vehicle's start"))
                .help("give `--align map` if its poses are in the mission's metres, or `--align start` to lay its first pose on the start"));
        }
    };
    if alignment == Alignment::Start {
        track.transform(start * first.inverse());
    }
    let how = match alignment {
        Alignment::Start => "its first pose is laid on the vehicle's start",
        Alignment::Map => "its poses are taken to be in the mission's metres",
    };
    Ok(Some(format!("the log has no satellite fix, so the robot's own poses are taken as true, and {how}")))
}

/// Without a heading, it faces the way that it first goes. Its very first motion may be noise.
fn first_pose(track: &Track, time: f64) -> Option<Isometry2<f64>> {
    /// In metres.
    const CLEAR_WAY: f64 = 2.0;
    let first = track.at(time)?;
    let later = track.points.iter().filter(|(own, _)| *own > time && !track.has_heading);
    let way =
        later.map(|(_, point)| (point.position - first.position).xy()).find(|way| way.norm() > CLEAR_WAY);
    Some(Isometry2::new(first.position.coords.xy(), way.map_or(first.yaw(), |way| libm::atan2(way.y, way.x))))
}

/// The times of the log that are scored, and why they end there.
pub(super) fn span(
    track: &Track,
    [start, end]: [Option<f64>; 2],
    is_cut_off: bool,
) -> Result<([f64; 2], String), InputError> {
    let [first, last] = track.span();
    let mut from = start.map_or(first, |start| start.max(first));
    from = track
        .points
        .gaps(Track::LONGEST_GAP)
        .find(|gap| (gap[0]..gap[1]).contains(&from))
        .map_or(from, |gap| gap[1]);
    let to = end.map_or(last, |end| end.min(last));
    if to <= from {
        return Err(InputError::new(format!(
            "the log has positions only from {:.1} s to {last:.1} s",
            first.max(0.0)
        ))
        .help("give a --start and an --end between those, and in that order"));
    }
    Ok(match track.points.gaps(Track::LONGEST_GAP).find(|gap| (from..to).contains(&gap[0])) {
        Some([lost, found]) => ([from, lost], format!("the log lost its position for {:.0} s", found - lost)),
        None if is_cut_off && to == last => ([from, to], "the log was cut off".into()),
        None => ([from, to], "the log ended".into()),
    })
}
