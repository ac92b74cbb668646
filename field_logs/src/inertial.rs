//! What an IMU tells of a vehicle, however it is mounted. Logs often lack the transform, so gravity shows the way up.

use nalgebra::{UnitQuaternion, Vector3};
use world::GRAVITY;

use crate::{ImuReading, Series};

/// In seconds. Gravity is the mean force over this time before and after.
const GRAVITY_REACH: f64 = 2.0;

/// An IMU that measures gravity.
pub struct Inertial<'a> {
    readings: &'a Series<ImuReading>,
    /// The sum of the forces before each reading, and of all.
    sums: Vec<Vector3<f64>>,
    /// The mean force.
    gravity: Vector3<f64>,
}

impl<'a> Inertial<'a> {
    /// `None` if its mean force is not that of gravity: its driver has taken gravity out, or uses other units.
    /// Likewise if it never changes, as no sensor that works is so still.
    pub fn new(readings: &'a Series<ImuReading>) -> Option<Self> {
        let mut sums = vec![Vector3::zeros()];
        readings.values.iter().for_each(|reading| sums.push(sums[sums.len() - 1] + reading.specific_force));
        let gravity = sums[sums.len() - 1] / readings.values.len() as f64;
        let changes = readings.values.windows(2).any(|pair| pair[0].specific_force != pair[1].specific_force);
        (changes && (0.5..1.2).contains(&(gravity.norm() / GRAVITY))).then_some(Self {
            readings,
            sums,
            gravity,
        })
    }

    fn mean_force(&self, index: usize, reach: f64) -> Vector3<f64> {
        let near = self.readings.near(index, reach);
        (self.sums[near.end] - self.sums[near.start]) / near.len() as f64
    }

    /// About the vehicle's usual vertical.
    pub(crate) fn yaw_rates(&self) -> Series<f64> {
        self.readings.map(|reading| reading.angular_velocity.dot(&self.gravity.normalize()))
    }

    /// Without gravity: the part across the vertical, as a size, and the part along it.
    pub fn accelerations(&self) -> Series<[f64; 2]> {
        let split = |(index, (time, reading)): (usize, (f64, &ImuReading))| {
            let up = self.mean_force(index, GRAVITY_REACH).try_normalize(1e-9).unwrap_or(Vector3::z());
            let along = reading.specific_force.dot(&up);
            (time, [(reading.specific_force - up * along).norm(), along - self.gravity.norm()])
        };
        self.readings.iter().enumerate().map(split).collect()
    }

    /// The first time at which the vehicle leaned further than this from how it stood at the start.
    pub fn first_lean_beyond(&self, angle: f64) -> Option<f64> {
        let upright = self.mean_force(0, GRAVITY_REACH);
        let has_leaned = |index: &usize| self.mean_force(*index, 0.5).angle(&upright) > angle;
        (0..self.readings.times.len()).find(has_leaned).map(|index| self.readings.times[index])
    }

    /// Its own estimates, if it is mounted upright and they agree with gravity.
    pub fn attitudes(&self) -> Option<Series<UnitQuaternion<f64>>> {
        /// In radians.
        const TOLERANCE: f64 = 0.25;
        let known = self.readings.iter().map(|(time, reading)| Some((time, reading.attitude?)));
        let attitudes: Series<_> = known.collect::<Option<_>>()?;
        let up: Vector3<f64> =
            attitudes.values.iter().map(|it| it.inverse_transform_vector(&Vector3::z())).sum();
        let is_estimated = attitudes.values.iter().any(|it| it.i != 0.0 || it.j != 0.0);
        let is_upright = self.gravity.angle(&Vector3::z()) < TOLERANCE && self.gravity.angle(&up) < TOLERANCE;
        (is_estimated && is_upright).then_some(attitudes)
    }
}
