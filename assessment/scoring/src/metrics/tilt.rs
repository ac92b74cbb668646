//! How far the vehicle leaned from upright.

use record::EndReason;

use super::definition::{DefaultCriterion, MetricPrerequisite, MetricScale, SimpleMetric};
use super::meter::{Meter, MeterContext, MeterResult};
use crate::run_state::TimeAndPlace;
use crate::{MetricCategory, MetricValue};

pub(super) const TILT_MAX: SimpleMetric = SimpleMetric {
    name: "tilt_max",
    category: MetricCategory::Safety,
    scale: MetricScale::DEGREES,
    requires: MetricPrerequisite::Nothing,
    by_default: DefaultCriterion::Reported,
    meter: |_| Box::new(TiltMeter::default()),
};

#[derive(Default)]
struct TiltMeter {
    /// In degrees, with when and where it was.
    greatest: Option<(f64, TimeAndPlace)>,
}

impl Meter for TiltMeter {
    fn sample(&mut self, context: &MeterContext) {
        let tilt = context.vehicle().motion.tilt().to_degrees();
        if self.greatest.is_none_or(|(greatest, _)| tilt > greatest) {
            self.greatest = Some((tilt, context.time_and_place()));
        }
    }

    fn result(&self, context: &MeterContext, _ending: &EndReason) -> MeterResult {
        let Some((tilt, moment)) = self.greatest else {
            return MeterResult::unmeasured("had no state that this is measured on");
        };
        MeterResult::new(MetricValue::Amount(tilt), format!("tilted by {} deg", context.shown(tilt, 1)))
            .at(moment)
    }
}
