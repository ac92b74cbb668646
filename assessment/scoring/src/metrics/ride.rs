//! The ride, as the power that a seated person absorbs from vertical shaking (Pradko and Lee).

use config::units::{FOOT, POWER};
use record::EndReason;
use tasks::TimeWindow;

use super::definition::{DefaultCriterion, MetricPrerequisite, MetricScale, SimpleMetric};
use super::meter::{Meter, MeterContext, MeterResult};
use crate::{MetricCategory, MetricValue};

pub(super) const ABSORBED_POWER: SimpleMetric = SimpleMetric {
    name: "absorbed_power",
    category: MetricCategory::Safety,
    scale: MetricScale::in_si(&POWER, "W"),
    requires: MetricPrerequisite::GroundVehicle,
    by_default: DefaultCriterion::LeftOut,
    meter: |_| Box::new(RideMeter::default()),
};

/// The weighting is 14.5 s (s + 44) / ((s + 63) (s² + 24 s + 750)), from ft/s² to the root of watts.
#[derive(Default)]
struct RideMeter {
    /// The output of the weighting's denominator alone, and its first two derivatives.
    state: [f64; 3],
    sum: f64,
    samples: u32,
}

impl RideMeter {
    /// Gives the mean power over one sample.
    fn follow(&mut self, acceleration: f64) -> f64 {
        const STEPS: u32 = 100;
        let step = 1.0 / TimeWindow::SAMPLES_PER_SECOND / f64::from(STEPS);
        let power = |_| {
            let [value, rate, curvature] = &mut self.state;
            *curvature +=
                step * (acceleration / FOOT - 87.0 * *curvature - 2262.0 * *rate - 47_250.0 * *value);
            *rate += step * *curvature;
            *value += step * *rate;
            (14.5 * (*curvature + 44.0 * *rate)).powi(2)
        };
        (0..STEPS).map(power).sum::<f64>() / f64::from(STEPS)
    }
}

impl Meter for RideMeter {
    /// Waiting must not lower the mean.
    fn sample(&mut self, context: &MeterContext) {
        let power = self.follow(context.vehicle().acceleration[1]);
        if !context.vehicle().motion.is_at_rest() {
            (self.sum, self.samples) = (self.sum + power, self.samples + 1);
        }
    }

    fn result(&self, context: &MeterContext, ending: &EndReason) -> MeterResult {
        if self.samples == 0 {
            return MeterResult::unmeasured(format!("had not moved when {ending},"));
        }
        let power = self.sum / f64::from(self.samples);
        MeterResult::new(
            MetricValue::Amount(power),
            format!("had given a ride of {} W", context.shown(power, 2)),
        )
    }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::TAU;

    use nalgebra::Complex;

    use super::*;

    #[test]
    fn a_sine_gives_the_power_of_the_transfer_function() {
        for hertz in [1.0, 2.5, 4.5, 7.0] {
            let s = Complex::new(0.0, TAU * hertz);
            let gain = 14.5 * s * (s + 44.0) / ((s + 63.0) * (s * s + 24.0 * s + 750.0));
            let mut meter = RideMeter::default();
            let powers: Vec<_> =
                (0..1100).map(|at| meter.follow(libm::sin(s.im * f64::from(at) / 50.0))).collect();
            let ratio = powers[100..].iter().sum::<f64>() / 1000.0 / (gain.norm_sqr() / FOOT.powi(2) / 2.0);
            assert!((0.93..1.02).contains(&ratio), "{ratio} at {hertz} Hz");
        }
    }
}
