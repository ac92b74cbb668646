use std::f64::consts::TAU;

use nalgebra::{Point2, UnitQuaternion, Vector3};
use world::{GeoPoint, LocalFrame};

use crate::{Drive, Fix, Pose, Series, Track, TrackSource};

const FRAME: LocalFrame = LocalFrame { origin: GeoPoint { lat: 46.8, lon: -71.3 }, elevation_m: 0.0 };

/// It stands for a minute, drives one circle of 30 m at 2 m/s, and stands for another minute.
fn angle(time: f64) -> f64 {
    ((time - 60.0) * 2.0 / 30.0).clamp(0.0, TAU)
}
const DURATION: f64 = 120.0 + TAU * 15.0;
const LENGTH: f64 = TAU * 30.0;

fn place(time: f64) -> Point2<f64> {
    Point2::new(30.0 * libm::sin(angle(time)), 30.0 - 30.0 * libm::cos(angle(time)))
}

fn times(rate: f64) -> impl Iterator<Item = f64> {
    (0..(DURATION * rate) as u32).map(move |step| f64::from(step) / rate)
}

/// With an error of `sigma` that forgets itself in `memory` seconds.
fn fixes(rate: f64, sigma: f64, memory: f64, seed: u64) -> Drive {
    let mut state = seed;
    let mut uniform = move || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 11) as f64 / (1_u64 << 53) as f64
    };
    let (kept, mut error) = (libm::exp(-1.0 / rate / memory), [0.0; 2]);
    let fix = |time| {
        error = error.map(|old| {
            kept * old + sigma * (1.0 - kept * kept).sqrt() * ((0..12).map(|_| uniform()).sum::<f64>() - 6.0)
        });
        (time, Fix { place: FRAME.to_geo(place(time) + Point2::from(error).coords), sigma: Some(sigma) })
    };
    Drive { fixes: times(rate).map(fix).collect(), ..Drive::default() }
}

fn top_speed(track: &Track) -> f64 {
    track.points.values.iter().map(|point| point.velocity.norm()).fold(0.0, f64::max)
}

#[test]
fn noise_in_fixes_is_neither_distance_nor_speed() {
    for seed in 0..5 {
        for (rate, sigma, memory) in
            [(1.0, 1.0, 0.01), (5.0, 0.8, 0.01), (10.0, 2.0, 0.01), (5.0, 1.0, 60.0), (10.0, 0.02, 0.01)]
        {
            let track = Track::estimate(&fixes(rate, sigma, memory, seed), &FRAME).unwrap();
            let (distance, speed) = (track.distance(), top_speed(&track));
            assert!(
                (distance / LENGTH - 1.0).abs() < 0.06,
                "{distance} m at {rate} Hz, {sigma} m, {memory} s"
            );
            assert!((1.95..2.6).contains(&speed), "{speed} m/s at {rate} Hz, {sigma} m, {memory} s");
        }
    }
}

#[test]
fn a_lone_jump_is_left_out() {
    let mut drive = fixes(5.0, 0.02, 0.01, 1);
    drive.fixes.values[500].place = FRAME.to_geo([500.0, 0.0].into());
    let track = Track::estimate(&drive, &FRAME).unwrap();
    assert!(track.points.iter().all(|(time, point)| (point.position.xy() - place(time)).norm() < 0.2));
    assert!(track.notes[0].starts_with("1 of the positions"));
}

fn odometry(time: f64, scale: f64) -> (f64, Pose) {
    let (turn, speed) =
        (nalgebra::Rotation2::new(2.0), if (0.001..TAU).contains(&angle(time)) { 2.0 } else { 0.0 });
    let pose = Pose {
        position: (turn * place(time) * scale).coords.push(0.0).into(),
        attitude: Some(UnitQuaternion::new(Vector3::z() * (angle(time) + 2.0))),
        velocity: Some(Vector3::x() * speed * scale),
        yaw_rate: Some(speed / 30.0),
    };
    (time, pose)
}

#[test]
fn odometry_in_any_frame_bridges_an_outage_and_gives_the_speed() {
    let mut drive = fixes(5.0, 0.8, 0.01, 1);
    drive.fixes = drive
        .fixes
        .iter()
        .filter(|(time, _)| !(90.0..120.0).contains(time))
        .map(|(time, fix)| (time, *fix))
        .collect();
    assert!(Track::estimate(&drive, &FRAME).unwrap().at(100.0).is_none());
    drive.poses = times(20.0).map(|time| odometry(time, 1.0)).collect();
    let track = Track::estimate(&drive, &FRAME).unwrap();
    assert_eq!((track.source, top_speed(&track)), (TrackSource::FixesAndPoses, 2.0));
    for (time, point) in track.points.iter() {
        assert!((point.position.xy() - place(time)).norm() < 1.5, "at {time} s");
        assert!(libm::cos(point.yaw() - angle(time)) > 0.99, "at {time} s");
    }
}

#[test]
fn odometry_that_the_fixes_contradict_is_not_used() {
    let drive =
        Drive { poses: times(20.0).map(|time| odometry(time, 0.5)).collect(), ..fixes(5.0, 0.02, 0.01, 1) };
    let track = Track::estimate(&drive, &FRAME).unwrap();
    assert_eq!(track.source, TrackSource::Fixes);
    assert!(top_speed(&track) > 1.95);
}

#[test]
fn a_pose_that_is_held_between_updates_gives_the_true_speed() {
    let held = |time: f64| (time, Pose { velocity: None, ..odometry((time * 2.0).floor() / 2.0, 1.0).1 });
    let track =
        Track::estimate(&Drive { poses: times(20.0).map(held).collect(), ..Drive::default() }, &FRAME)
            .unwrap();
    assert!((80..150).all(|time| (track.at(time.into()).unwrap().velocity.norm() - 2.0).abs() < 0.02));
    assert!((track.distance() / LENGTH - 1.0).abs() < 0.01);
}

#[test]
fn a_pose_that_arrives_late_by_uneven_amounts_gives_no_bursts_of_speed() {
    // Each pose takes 0.75 s or 0.25 s to find, and is of the time at which that began.
    let taken = |time: f64| time.floor() - if time.fract() < 0.75 { 0.25 } else { 0.0 };
    let late = |time: f64| (time, Pose { velocity: None, ..odometry(taken(time), 1.0).1 });
    let drive = Drive { poses: times(20.0).map(late).collect(), ..Drive::default() };
    let track = Track::estimate(&drive, &FRAME).unwrap();
    assert!((80..150).all(|time| (track.at(time.into()).unwrap().velocity.norm() - 2.0).abs() < 0.1));
    assert!((track.distance() / LENGTH - 1.0).abs() < 0.02);
}

#[test]
fn a_fix_that_is_repeated_is_a_slow_source_or_an_outage_and_no_stop() {
    let repeated = |stale: fn(f64) -> f64| {
        let fix = |time: f64| (time, Fix { place: FRAME.to_geo(place(stale(time))), sigma: None });
        Track::estimate(&Drive { fixes: times(10.0).map(fix).collect(), ..Drive::default() }, &FRAME).unwrap()
    };
    let slow = repeated(|time| (time / 4.0).floor() * 4.0);
    assert!((slow.distance() / LENGTH - 1.0).abs() < 0.03 && (1.9..2.4).contains(&top_speed(&slow)));
    let frozen = repeated(|time| if (90.0..102.0).contains(&time) { 90.0 } else { time });
    assert!(frozen.at(95.0).is_none() && frozen.at(30.0).is_some() && frozen.at(200.0).is_some());
}

#[test]
fn a_parked_vehicle_whose_fix_wanders_goes_nowhere() {
    let drive = fixes(5.0, 1.0, 10.0, 3);
    let parked = Drive { fixes: drive.fixes.between([0.0, 60.0]), ..drive };
    assert!(Track::estimate(&parked, &FRAME).unwrap().distance() < 3.0);
}

#[test]
fn good_fixes_win_where_the_wheels_stand_but_the_vehicle_slides() {
    let locked = |time: f64| match time {
        90.0..94.0 => (time, Pose { velocity: Some(Vector3::zeros()), ..odometry(90.0, 1.0).1 }),
        _ => (time, odometry(if time < 90.0 { time } else { time - 4.0 }, 1.0).1),
    };
    let drive = Drive { poses: times(20.0).map(locked).collect(), ..fixes(10.0, 0.02, 0.01, 1) };
    let track = Track::estimate(&drive, &FRAME).unwrap();
    assert!(track.points.iter().all(|(time, point)| (point.position.xy() - place(time)).norm() < 0.5));
    assert!((track.at(92.0).unwrap().velocity.norm() - 2.0).abs() < 0.1);
    assert!(track.notes.iter().any(|note| note.contains("disagree with the fixes")));
}

#[test]
fn stated_velocities_must_explain_the_way_but_a_jump_is_no_speed() {
    let speed = |change: fn(f64) -> Option<f64>| {
        let poses = times(20.0).filter_map(|time| Some((time, odometry(change(time)?, 1.0).1))).collect();
        top_speed(&Track::estimate(&Drive { poses, ..Drive::default() }, &FRAME).unwrap())
    };
    assert!((speed(|time| Some(time + (time - 90.0).clamp(0.0, 4.0))) - 4.0).abs() < 0.05);
    let in_a_gap =
        speed(|time| (!(90.0..94.0).contains(&time)).then_some(if time < 90.0 { time } else { time + 4.0 }));
    assert!((in_a_gap - 4.0).abs() < 0.1);
    assert_eq!(speed(|time| Some(if time < 90.0 { time } else { time + 1.0 })), 2.0);
}

fn of_places(places: impl Iterator<Item = (f64, [f64; 2])>) -> Track {
    let fix =
        |(time, place): (f64, [f64; 2])| (time, Fix { place: FRAME.to_geo(place.into()), sigma: Some(0.02) });
    Track::estimate(&Drive { fixes: places.map(fix).collect(), ..Drive::default() }, &FRAME).unwrap()
}

#[test]
fn the_straight_line_across_a_gap_gives_its_speed_and_its_distance() {
    for (gap, speed) in [(4.0, 9.5), (4.0, 4.0), (1.0, 4.0), (3.0, 0.0), (3.0, 2.0)] {
        let east = |time: f64| 2.0 * time + (speed - 2.0) * (time - 40.0).clamp(0.0, gap);
        let times =
            (0..=1000).map(|step| f64::from(step) / 10.0).filter(|it| *it <= 40.0 || *it >= 40.0 + gap);
        let pose = |time: f64| {
            let position = [east(time), 0.0, 0.0].into();
            (time, Pose { position, attitude: None, velocity: None, yaw_rate: None })
        };
        let poses = Drive { poses: times.clone().map(pose).collect(), ..Drive::default() };
        let of_fixes = of_places(times.map(|time| (time, [east(time), 0.0])));
        for track in [Track::estimate(&poses, &FRAME).unwrap(), of_fixes] {
            let within = track.at(40.0 + gap / 2.0).unwrap().velocity.norm();
            assert!((within - speed).abs() < 0.05, "{within} m/s for {speed}");
            assert!((track.distance() - east(100.0)).abs() < 0.5, "{} m at {speed} m/s", track.distance());
        }
    }
}

#[test]
fn poses_are_used_in_spite_of_an_old_first_message_or_a_pause_of_the_recording() {
    fn changed<T: Copy>(series: &Series<T>, change: fn(f64) -> Option<f64>) -> Series<T> {
        series.iter().filter_map(|(time, value)| Some((change(time)?, *value))).collect()
    }
    let (poses, fixes) =
        (times(20.0).map(|time| odometry(time, 1.0)).collect(), fixes(5.0, 0.02, 0.01, 1).fixes);
    let old: fn(f64) -> Option<f64> = |time| Some(if time == 0.0 { -600.0 } else { time });
    let paused: fn(f64) -> Option<f64> = |time| (!(170.0..177.0).contains(&time)).then_some(time);
    for (of_poses, of_fixes, source) in [
        (old, Some as fn(f64) -> Option<f64>, TrackSource::FixesAndPoses),
        (Some, old, TrackSource::FixesAndPoses),
        (paused, paused, TrackSource::FixesAndPoses),
        (paused, Some, TrackSource::Fixes),
    ] {
        let drive =
            Drive { poses: changed(&poses, of_poses), fixes: changed(&fixes, of_fixes), ..Drive::default() };
        let track = Track::estimate(&drive, &FRAME).unwrap();
        assert_eq!(track.source, source);
        assert!(track.notes.iter().all(|note| !note.contains("no fix")), "{:?}", track.notes);
        assert!(
            (1..160)
                .map(f64::from)
                .all(|time| (track.at(time).unwrap().position.xy() - place(time)).norm() < 0.3)
        );
    }
}

#[test]
fn sparse_fixes_that_there_was_time_to_drive_to_are_kept() {
    let dense = (0..200).map(|step| f64::from(step) / 10.0).map(|time| (12.0 + time, [2.0 * time, 0.0]));
    let track =
        of_places([(0.0, [-6.0, 5.0]), (4.0, [-3.0, 5.0]), (8.0, [-1.0, 0.0])].into_iter().chain(dense));
    assert_eq!(track.span()[0], 0.0);
    assert!((track.at(4.0).unwrap().position.y - 5.0).abs() < 0.2);
}

#[test]
fn a_short_swerve_in_precise_fixes_is_not_smoothed_away() {
    let aside = |time: f64| {
        [3.5, 1.17].get((time - 10.0).abs() as usize).map_or(0.02 * libm::sin(time * time), |it| *it)
    };
    let track = of_places((0..21).map(f64::from).map(|time| (time, [2.0 * time, aside(time)])));
    assert!(track.at(10.0).unwrap().position.y > 3.1);
}

#[test]
fn stated_velocities_hide_neither_speed_nor_motion() {
    let track = |stated: &dyn Fn(f64) -> f64| {
        let pose = |time: f64| {
            let (position, velocity) = ([2.25 * time, 0.0, 0.0].into(), Some(Vector3::x() * stated(time)));
            (
                time,
                Pose { position, attitude: Some(UnitQuaternion::identity()), velocity, yaw_rate: Some(0.0) },
            )
        };
        let poses = (0..400).map(|step| pose(f64::from(step) / 20.0)).collect();
        Track::estimate(&Drive { poses, ..Drive::default() }, &FRAME).unwrap()
    };
    assert!((top_speed(&track(&|_| 2.0)) - 2.25).abs() < 1e-6);
    let pausing = track(&|time| if (8.03..8.9).contains(&time) { 0.0 } else { 2.25 });
    assert!(pausing.points.values.iter().filter(|point| point.velocity.x < 0.1).count() < 6);
}
