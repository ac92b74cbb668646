//! How near the vehicle came to anything.

use config::units::LENGTH;
use record::{CLEARANCE_RANGE, EndReason, Event};

use super::definition::{DefaultCriterion, MetricPrerequisite, MetricScale, SimpleMetric};
use super::meter::{Meter, MeterContext, MeterResult, RunningMinimum};
use crate::{MetricCategory, MetricValue};

pub(super) const CLEARANCE_MIN: SimpleMetric = SimpleMetric {
    name: "clearance_min",
    category: MetricCategory::Safety,
    scale: MetricScale::Amount { dimension: &LENGTH, unit: ("m", 1.0), most: CLEARANCE_RANGE },
    requires: MetricPrerequisite::Obstacles,
    by_default: DefaultCriterion::LeftOut,
    meter: |_| Box::new(ClearanceMeter::default()),
};

#[derive(Default)]
struct ClearanceMeter {
    least: RunningMinimum,
    other: String,
}

impl Meter for ClearanceMeter {
    fn event(&mut self, context: &MeterContext, event: &Event) {
        let (vehicle, other, distance) = match event {
            Event::Neared { vehicle, other, distance, .. } => (vehicle, other, *distance),
            Event::Collision { vehicle, other, .. } => (vehicle, other, 0.0),
            _ => return,
        };
        if *vehicle == context.index
            && context.is_counted
            && self.least.offer(distance, context.time_and_place())
        {
            self.other.clone_from(other);
        }
    }

    fn result(&self, context: &MeterContext, _ending: &EndReason) -> MeterResult {
        let Some((least, moment)) = self.least.0 else {
            return MeterResult::new(MetricValue::Amount(CLEARANCE_RANGE), "had come near to nothing");
        };
        let words = format!("came within {} m of {}", context.shown(least, 2), self.other);
        MeterResult::new(MetricValue::Amount(least), words).with(&self.other).at(moment)
    }
}
