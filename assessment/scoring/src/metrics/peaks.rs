//! The greatest tilt, speed and shock.

use config::units::ACCELERATION;
use nalgebra::Vector2;
use record::EndReason;

use super::definition::{DefaultCriterion, MetricPrerequisite, MetricScale, SimpleMetric};
use super::meter::{Meter, MeterContext, MeterResult, RunningMinimum};
use crate::{MetricCategory, MetricValue};

pub(super) const TILT_MAX: SimpleMetric = SimpleMetric {
    name: "tilt_max",
    category: MetricCategory::Safety,
    scale: MetricScale::DEGREES,
    requires: MetricPrerequisite::Nothing,
    by_default: DefaultCriterion::Reported,
    meter: |_| {
        GreatestMeter::boxed(|context| context.vehicle().motion.tilt().to_degrees(), ["tilted by", "deg"], 1)
    },
};

pub(super) const SPEED_MAX: SimpleMetric = SimpleMetric {
    name: "speed_max",
    scale: MetricScale::METRES_PER_SECOND,
    meter: |_| {
        GreatestMeter::boxed(|context| context.speed(&context.vehicle().motion), ["went at", "m/s"], 2)
    },
    ..TILT_MAX
};

pub(super) const SHOCK_MAX: SimpleMetric = SimpleMetric {
    name: "shock_max",
    scale: MetricScale::in_si(&ACCELERATION, "m/s2"),
    meter: |_| {
        let shock = |context: &MeterContext| Vector2::from(context.vehicle().acceleration).norm();
        GreatestMeter::boxed(shock, ["had a shock of", "m/s2"], 2)
    },
    ..TILT_MAX
};

struct GreatestMeter {
    value: fn(&MeterContext) -> f64,
    /// Before and after the number.
    words: [&'static str; 2],
    decimals: usize,
    /// Of the value's negative.
    greatest: RunningMinimum,
}

impl GreatestMeter {
    fn boxed(value: fn(&MeterContext) -> f64, words: [&'static str; 2], decimals: usize) -> Box<dyn Meter> {
        Box::new(Self { value, words, decimals, greatest: RunningMinimum::default() })
    }
}

impl Meter for GreatestMeter {
    fn sample(&mut self, context: &MeterContext) {
        self.greatest.offer(-(self.value)(context), context.time_and_place());
    }

    fn result(&self, context: &MeterContext, _ending: &EndReason) -> MeterResult {
        let ([verb, unit], Some((negative, moment))) = (self.words, self.greatest.0) else {
            return MeterResult::unmeasured("had no state that this is measured on");
        };
        let words = format!("{verb} {} {unit}", context.shown(negative.abs(), self.decimals));
        MeterResult::new(MetricValue::Amount(negative.abs()), words).at(moment)
    }
}
