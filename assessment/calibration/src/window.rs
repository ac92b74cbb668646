//! The pieces of a log that a model is tried on.

use std::f64::consts::{PI, TAU};

use field_logs::{Drive, Series, Track};
use nalgebra::{Isometry2, Vector3};

pub(crate) const ROWS: usize = 40;
/// So many rows before a window are remembered.
const EARLIER_ROWS: usize = 3 * ROWS;
/// In seconds, from one row to the next.
pub(crate) const STEP: f64 = 0.05;
pub(crate) const TICKS_PER_ROW: usize = (STEP * world::Tick::PER_SECOND as f64) as usize;
/// In seconds. A base controller drops a command that is older, and no measurement is guessed across a longer gap.
const LONGEST_GAP: f64 = 0.55;

/// Two seconds of a drive under commands.
#[derive(Clone)]
pub struct Window {
    /// The time of its first row in the log.
    pub(crate) time: f64,
    /// The speed and the yaw rate in its first row.
    pub(crate) start: [f64; 2],
    /// For each row, the speed and the yaw rate that were asked for.
    pub(crate) commands: Vec<[f64; 2]>,
    /// Those of the rows just before it, as far as they are known.
    pub(crate) earlier_commands: Vec<[f64; 2]>,
    /// Likewise, the spins of the wheels and the yaw rate.
    pub(crate) earlier_motion: Vec<([f64; 2], f64)>,
    /// x, y and yaw, in the frame of the first row.
    pub(crate) poses: Option<Vec<Vector3<f64>>>,
    pub(crate) yaw_rates: Option<Vec<f64>>,
    /// Of the left and the right wheels.
    pub(crate) spins: Option<Vec<[f64; 2]>>,
}

impl Window {
    /// The yaw at each row, by the gyro.
    pub(crate) fn gyro_yaws(&self) -> Option<Vec<f64>> {
        let sum = |yaw: &mut f64, rate: &f64| Some(std::mem::replace(yaw, *yaw + rate * STEP));
        Some(self.yaw_rates.as_ref()?.iter().scan(0.0, sum).collect())
    }

    /// Whether anything is asked of the vehicle in it.
    pub fn is_driven(&self) -> bool {
        self.commands.iter().any(|command| *command != [0.0; 2])
    }
}

/// Poses in the frame of the first, with a yaw that counts its turns.
pub(crate) fn relative(poses: &[Isometry2<f64>]) -> Vec<Vector3<f64>> {
    let mut yaw = 0.0;
    let own = |pose: &Isometry2<f64>| {
        let pose = poses[0].inv_mul(pose);
        yaw += (pose.rotation.angle() - yaw + PI).rem_euclid(TAU) - PI;
        pose.translation.vector.push(yaw)
    };
    poses.iter().map(own).collect()
}

/// Each run of rows that has commands throughout, and poses or a gyro. They do not overlap.
pub fn windows(drive: &Drive) -> Vec<Window> {
    let spans =
        if drive.pieces.is_empty() { Vec::from_iter(drive.commands.span()) } else { drive.pieces.clone() };
    let mut windows = Vec::new();
    for span in spans {
        let (times, track) = (row_times(drive, span), drive.track_of([span[0] - 1e-6, span[1] + 1e-6]));
        let mut rest = &times[..];
        while let Some(rows) = rest.get(..ROWS) {
            let window = window(drive, track.as_ref(), rows);
            rest = &rest[if window.is_some() { ROWS } else { 1 }..];
            windows.extend(window);
        }
    }
    windows
}

/// A table that has its rows at the right rate is taken as it is. Only times at which a command holds are given.
fn row_times(drive: &Drive, span: [f64; 2]) -> Vec<f64> {
    let commands = drive.commands.between(span);
    if commands.times == drive.poses.between(span).times
        && commands.usual_step().is_some_and(|step| (step / STEP - 1.0).abs() < 0.01)
    {
        return commands.times;
    }
    let ends: Vec<_> =
        [span[0]].into_iter().chain(commands.gaps(LONGEST_GAP).flatten()).chain([span[1]]).collect();
    let rows = |&[from, to]: &[f64; 2]| {
        (0..).map(move |row| from + f64::from(row) * STEP).take_while(move |time| *time <= to + 1e-9)
    };
    ends.as_chunks().0.iter().flat_map(rows).collect()
}

fn window(drive: &Drive, track: Option<&Track>, times: &[f64]) -> Option<Window> {
    fn sampled<T, U>(
        series: &Series<T>,
        times: &[f64],
        mix: impl Fn(&T, &T, f64) -> Option<U>,
    ) -> Option<Vec<U>> {
        let at = |time: &f64| series.around(*time, LONGEST_GAP).and_then(|(a, b, share)| mix(a, b, share));
        times.iter().map(at).collect()
    }
    if ((times[ROWS - 1] - times[0]) / (STEP * (ROWS - 1) as f64) - 1.0).abs() > 0.1 {
        return None;
    }
    let commands =
        times.iter().map(|time| *drive.commands.latest(time + 1e-9, LONGEST_GAP)?).collect::<Option<_>>()?;
    let lerp = |a: f64, b: f64, share: f64| a + (b - a) * share;
    let poses = match drive.fixes.is_empty() {
        true => sampled(&drive.poses, times, |a, b, share| {
            let [a, b] = [a, b].map(|pose| Some(Isometry2::new(pose.position.coords.xy(), pose.yaw()?)));
            Some(a?.lerp_slerp(&b?, share))
        }),
        false => times.iter().map(|time| Some(track?.at(*time)?.planar_pose())).collect(),
    };
    let yaw_rates = sampled(&drive.yaw_rates, times, |a, b, share| Some(lerp(*a, *b, share)));
    let spins = sampled(&drive.wheel_spins, times, |a, b, share| {
        Some([0, 1].map(|side| lerp(a[side], b[side], share)))
    });
    let first = track.and_then(|track| track.at(times[0]));
    let speed = first.map(|point| point.velocity.x).or(spins.as_ref().map(|_| 0.0))?;
    let yaw_rate = yaw_rates.as_ref().map(|rates| rates[0]).or(first.map(|point| point.yaw_rate))?;
    let earlier = earlier_times(drive, times[0]);
    (poses.is_some() || yaw_rates.is_some()).then(|| Window {
        time: times[0],
        start: [speed, yaw_rate],
        commands,
        earlier_commands: back_from(&earlier[..earlier.len().min(ROWS)], |time| {
            *drive.commands.latest(time, LONGEST_GAP)?
        }),
        earlier_motion: back_from(&earlier, |time| {
            Some((*drive.wheel_spins.latest(time, LONGEST_GAP)?, *drive.yaw_rates.latest(time, LONGEST_GAP)?))
        }),
        poses: poses.as_deref().map(relative),
        yaw_rates,
        spins,
    })
}

/// The times of the rows before a window, the latest first. The piece before counts only if the wheels show that the next
/// one follows on from it.
fn earlier_times(drive: &Drive, start: f64) -> Vec<f64> {
    /// In rad/s. Slower wheels are noisy, and are judged as if they were so fast.
    const LEAST_SPIN: f64 = 3.0;
    let follows_on = |first: f64| {
        let [before, now] =
            [first - STEP / 2.0, first].map(|time| drive.wheel_spins.latest(time, LONGEST_GAP));
        let (before, now) = before.zip(now)?;
        let size = before.iter().chain(now).fold(LEAST_SPIN, |size, spin| spin.abs().max(size));
        Some((0..2).all(|side| (now[side] - before[side]).abs() < 0.25 * size))
    };
    let begun = &drive.pieces[..drive.pieces.partition_point(|piece| piece[0] <= start)];
    let firsts = begun.iter().rev().take(EARLIER_ROWS).map(|piece| piece[0]);
    let earliest =
        firsts.into_iter().find(|first| follows_on(*first) != Some(true)).unwrap_or(f64::NEG_INFINITY);
    (1..=EARLIER_ROWS)
        .map(|row| start - (row as f64 - 0.5) * STEP)
        .take_while(|time| *time >= earliest)
        .collect()
}

/// As far back as there are values, in the order of time.
fn back_from<T>(times: &[f64], value: impl Fn(f64) -> Option<T>) -> Vec<T> {
    let mut values: Vec<_> = times.iter().map_while(|time| value(*time)).collect();
    values.reverse();
    values
}

/// How late the poses are against the gyro. `None` if the vehicle does not change its yaw rate enough to tell.
pub(crate) fn pose_delay(windows: &[Window]) -> Option<f64> {
    let squares = |rows: usize| {
        let miss = |window: &Window| {
            let by_gyro = window.gyro_yaws()?[ROWS - 1 - rows] + window.start[1] * rows as f64 * STEP;
            Some((window.poses.as_ref()?[ROWS - 1].z - by_gyro).powi(2))
        };
        windows.iter().filter_map(miss).sum::<f64>()
    };
    let best = (1..ROWS / 2).min_by(|a, b| squares(*a).total_cmp(&squares(*b)))?;
    (squares(best) < 0.7 * squares(0)).then_some(best as f64 * STEP)
}

/// The windows of one log.
pub struct LogWindows {
    /// What its surface will be called.
    pub name: String,
    /// In the order of time.
    pub windows: Vec<Window>,
}
