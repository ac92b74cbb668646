//! A Kalman filter and a Rauch-Tung-Striebel smoother, for positions in a plane that are written as complex numbers.
//!
//! The state is a position and a rate that wanders. In each step, the position moves by the rate times the step's
//! `advance`. If that is the time that has passed, the rate is the velocity. If it is the way that odometry has
//! measured, the rate is the turn and the scale from the frame of the odometry to that of the positions.

use nalgebra::{Complex, Matrix2, Vector2};

pub(crate) type Planar = Complex<f64>;

pub(crate) struct Step {
    pub advance: Planar,
    /// The variance that the rate gains in it.
    pub wander: f64,
    /// A measured position, and its variance along both axes together.
    pub measured: Option<(Planar, f64)>,
}

#[derive(Clone, Copy)]
struct Estimate {
    state: Vector2<Planar>,
    covariance: Matrix2<Planar>,
}

impl Step {
    fn transition(&self) -> Matrix2<Planar> {
        Matrix2::new(1.0.into(), self.advance, 0.0.into(), 1.0.into())
    }

    fn predict(&self, from: &Estimate) -> Estimate {
        let (advance, transition) = (self.advance, self.transition());
        let noise =
            Matrix2::new((advance.norm_sqr() / 3.0).into(), advance / 2.0, advance.conj() / 2.0, 1.0.into());
        Estimate {
            state: transition * from.state,
            covariance: transition * from.covariance * transition.adjoint() + noise.scale(self.wander),
        }
    }
}

/// The estimate after each step, and the squared miss of its measurement with the variance that was expected of that.
fn filter(steps: &[Step]) -> impl Iterator<Item = (Estimate, Option<[f64; 2]>)> {
    const UNKNOWN: f64 = 1e4;
    let first = steps.iter().find_map(|step| step.measured).map_or(Planar::ZERO, |(position, _)| position);
    let start =
        Estimate { state: Vector2::new(first, Planar::ZERO), covariance: Matrix2::identity().scale(UNKNOWN) };
    steps.iter().scan(start, |estimate, step| {
        *estimate = step.predict(estimate);
        let innovation = step.measured.map(|(position, variance)| {
            let (miss, expected) =
                (position - estimate.state.x, estimate.covariance.m11.re.max(0.0) + variance);
            let gain = estimate.covariance.column(0).unscale(expected);
            // Joseph's form stays positive when the measurement is far better than the estimate.
            let kept = Matrix2::identity() - gain * Vector2::x().transpose();
            estimate.state += gain * miss;
            estimate.covariance =
                kept * estimate.covariance * kept.adjoint() + (gain * gain.adjoint()).scale(variance);
            [miss.norm_sqr(), expected]
        });
        Some((*estimate, innovation))
    })
}

/// The position and the rate at each step, from all the measurements.
pub(crate) fn smooth(steps: &[Step]) -> Vec<[Planar; 2]> {
    let mut estimates: Vec<Estimate> = filter(steps).map(|(estimate, _)| estimate).collect();
    for index in (1..steps.len()).rev() {
        let (later, estimate) = (estimates[index].state, &mut estimates[index - 1]);
        let predicted = steps[index].predict(estimate);
        if let Some(inverse) = predicted.covariance.try_inverse() {
            let gain = estimate.covariance * steps[index].transition().adjoint() * inverse;
            estimate.state += gain * (later - predicted.state);
        }
    }
    estimates.iter().map(|estimate| estimate.state.into()).collect()
}

/// The factor on all variances that fits the measurements best, and the negative log-likelihood with it.
pub(crate) fn likeliest_scale(steps: &[Step]) -> [f64; 2] {
    // The first two only find the state.
    let innovations = filter(steps).filter_map(|(_, innovation)| innovation).skip(2);
    let [count, misses, logs] = innovations.fold([0.0; 3], |[count, misses, logs], [miss, expected]| {
        [count + 1.0, misses + miss / expected, logs + libm::log(expected)]
    });
    let scale = (misses / count).max(1e-12);
    [scale, count * libm::log(scale) + logs]
}
