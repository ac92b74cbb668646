//! The errors of real sensors.

use std::f64::consts::TAU;

use nalgebra::Vector3;
use rand::RngExt;
use world::random::RandomStream;

/// Normally distributed, with a mean of zero (Box and Muller). It draws nothing if the deviation is zero.
#[inline]
pub fn normal(random: &mut RandomStream, deviation: f64) -> f64 {
    if deviation == 0.0 {
        return 0.0;
    }
    let (radial, angular): (f64, f64) = random.random();
    deviation * (-2.0 * libm::log(1.0 - radial)).sqrt() * libm::cos(TAU * angular)
}

pub(crate) fn normal_vector(random: &mut RandomStream, deviations: Vector3<f64>) -> Vector3<f64> {
    deviations.map(|deviation| normal(random, deviation))
}

/// A first-order low-pass filter.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LowPassFilter {
    time_constant: f64,
    value: Option<Vector3<f64>>,
}

impl LowPassFilter {
    pub fn new(time_constant: Option<crate::settings::Delay>) -> Self {
        Self { time_constant: time_constant.map_or(0.0, |time| *time), value: None }
    }

    /// It starts at the first input.
    pub fn follow(&mut self, input: Vector3<f64>, elapsed: f64) -> Vector3<f64> {
        let before = self.value.filter(|_| self.time_constant > 0.0);
        *self.value.insert(
            before.map_or(input, |before| input.lerp(&before, libm::exp(-elapsed / self.time_constant))),
        )
    }
}
