//! Columns of beams, each fired from where the sensor is at its own time.

use std::f64::consts::TAU;

use config::quantity;
use nalgebra::{Isometry3, Matrix3, Vector3};
use world::rays::{Hits, RayBundle, RayFilter};
use world::{Tick, World};

use crate::ray_grid::{RayBand, RayGrid, RayGroup, first};
use crate::settings::Turn;
use crate::sight::{angles_of, direction_of, nearest_azimuth};
use crate::{MotionHistory, SensorView};

quantity!(pub(super) FieldOfView: ANGLE, 0.1..=TAU + 1e-9);

/// Over this long, in seconds, a vehicle's motion is as good as steady.
const STEADY_FOR: f64 = 0.012;

/// The rays of one beam meet the ground at much the same distance, so flat bundles are cast faster than square ones.
const BUNDLE_ASPECT: f64 = 4.0;

#[derive(Clone, Copy, Debug)]
pub(super) struct Beam {
    pub elevation: f64,
    pub azimuth: f64,
}

impl Beam {
    /// Evenly spaced. A single one is midway.
    pub fn fan(count: usize, [lowest, highest]: [f64; 2]) -> Vec<Self> {
        let share = |beam: usize| if count == 1 { 0.5 } else { beam as f64 / (count - 1) as f64 };
        (0..count)
            .map(|beam| Self { elevation: lowest + (highest - lowest) * share(beam), azimuth: 0.0 })
            .collect()
    }
}

/// That of the first column, and the step to the next. A full circle does not end on the ray that it starts with.
pub(super) fn azimuths(field_of_view: Option<FieldOfView>, first: Option<Turn>, columns: usize) -> [f64; 2] {
    let view = field_of_view.map_or(TAU, |angle| *angle);
    [first.map_or(-view / 2.0, |angle| *angle), view / (columns - usize::from(view < TAU - 1e-6)) as f64]
}

pub(super) struct LidarSweep {
    /// A row for each column of beams.
    pub grid: RayGrid,
    /// From one column to the next, in seconds.
    pub time_step: f64,
    duration: f64,
    beams: Vec<Beam>,
    /// That of the first column, and the step to the next.
    azimuths: [f64; 2],
}

/// The sensor's motion while it fires one band.
pub(super) struct SweepMotion<'a> {
    world: &'a World,
    /// At the band's middle.
    pub pose: Isometry3<f64>,
    pub turn: Matrix3<f32>,
    middle_row: f32,
    /// The shift and the turn from one column to the next, along the sensor's axes.
    drift: [Vector3<f32>; 2],
}

impl LidarSweep {
    /// A turn takes as many whole ticks as there are between two, up to the length of a [`MotionHistory`].
    pub fn duration(rate: f64, is_instant: bool) -> Tick {
        if is_instant {
            Tick(0)
        } else {
            Tick((Tick::PER_SECOND as f64 / rate + 1e-9) as u64).min(MotionHistory::LENGTH)
        }
    }

    /// The beams rise. The columns start at one azimuth, and are a step apart. A whole turn would take `duration`.
    pub fn new(beams: &[Beam], columns: usize, [first, step]: [f64; 2], duration: Tick) -> Self {
        let time_step = duration.seconds() * step / TAU;
        Self {
            grid: ray_grid(beams, columns, [first, step], time_step, |_| [0.0; 2]),
            time_step,
            duration: duration.seconds(),
            beams: beams.to_vec(),
            azimuths: [first, step],
        }
    }

    /// The rays of one turn of a pattern that does not repeat. Each goes to another place in its cell with every turn.
    pub fn scattered_grid(&self, turn: u32) -> RayGrid {
        /// The steps of Roberts' sequence, which fills a square more evenly than random points do.
        const STEPS: [f64; 2] = [0.754_877_666_246_692_7, 0.569_840_290_998_053_2];
        let offsets = |[beam, column]: [usize; 2]| {
            let index = f64::from(turn) + (column * self.beams.len() + beam) as f64;
            STEPS.map(|step| (index * step).fract() - 0.5)
        };
        ray_grid(&self.beams, self.grid.size[1], self.azimuths, self.time_step, offsets)
    }

    /// The direction of the ray that passes nearest to a point.
    pub fn nearest_ray(&self, point: Vector3<f64>) -> Option<Vector3<f64>> {
        let [azimuth, elevation] = angles_of(point);
        let off = |beam: &&Beam| (beam.elevation - elevation).abs();
        let above = self.beams.partition_point(|beam| beam.elevation < elevation);
        let either_side = self.beams[above.saturating_sub(1)..].iter().take(2);
        let beam = either_side.min_by(|a, b| off(a).total_cmp(&off(b)))?;
        let column = nearest_azimuth(azimuth - beam.azimuth, self.azimuths, self.grid.size[1]);
        Some(direction_of([column + beam.azimuth, beam.elevation]))
    }

    /// The column in which a beam points to this azimuth.
    pub fn column_at(&self, beam: usize, azimuth: f64) -> usize {
        let [first, step] = self.azimuths;
        let turned = (azimuth - self.beams[beam].azimuth - first + step / 2.0).rem_euclid(TAU);
        ((turned / step) as usize).min(self.grid.size[1] - 1)
    }

    pub fn pass<'a>(&self, band: &RayBand, view: &SensorView<'a>) -> SweepMotion<'a> {
        let span = (band.rows - 1) as f64;
        let pose_at =
            |row: f64| view.pose((self.duration - (band.first_row as f64 + row) * self.time_step).max(0.0));
        let (start, pose, end) = (pose_at(0.0), pose_at(span / 2.0), pose_at(span));
        let shift = pose.inverse_transform_vector(&(end.translation.vector - start.translation.vector));
        let drift = [shift, (start.rotation.inverse() * end.rotation).scaled_axis()];
        SweepMotion {
            world: view.scene.world,
            pose,
            turn: pose.rotation.to_rotation_matrix().into_inner().cast(),
            middle_row: span as f32 / 2.0,
            drift: drift.map(|change| (change / span.max(1.0)).cast()),
        }
    }
}

/// `offsets` moves each ray by shares of the gaps between the columns and between the beams.
fn ray_grid(
    beams: &[Beam],
    columns: usize,
    [first, step]: [f64; 2],
    time_step: f64,
    offsets: impl Fn([usize; 2]) -> [f64; 2],
) -> RayGrid {
    let widest_gap = beams.windows(2).map(|pair| pair[1].elevation - pair[0].elevation).fold(0.0, f64::max);
    let direction = |[beam, column]: [usize; 2]| {
        let [round, up] = offsets([beam, column]);
        let azimuth = first + (column as f64 + round) * step + beams[beam].azimuth;
        direction_of([azimuth, beams[beam].elevation + up * widest_gap])
    };
    let most_rows = ((STEADY_FOR / time_step) as usize).max(1);
    RayGrid::new([beams.len(), columns], [widest_gap, step], most_rows, BUNDLE_ASPECT, direction)
}

/// The bundles of a group as they were fired, seen from [`SweepMotion::pose`], and what they met.
#[derive(Default)]
pub(super) struct FiredGroup {
    pub bundles: Vec<RayBundle>,
    pub hits: Vec<Hits>,
}

impl SweepMotion<'_> {
    /// `fired` may be left with more bundles than the group has.
    pub fn cast(&self, group: &RayGroup, sight: &RayFilter, fired: &mut FiredGroup) {
        let bundles = first(&mut fired.bundles, group.bundles.len());
        for (rays, (still, tile)) in bundles.iter_mut().zip(group.iter()) {
            rays.sweep(still, &tile.rows, self.middle_row, self.drift);
        }
        self.world.cast_group(first(&mut fired.hits, bundles.len()), &self.pose, bundles, sight);
    }
}
