//! How hard a craft came down on its landing gear.

use record::{EndReason, Event};

use super::definition::{DefaultCriterion, MetricPrerequisite, MetricScale, SimpleMetric};
use super::meter::{Meter, MeterContext, MeterResult, RunningMinimum};
use crate::{MetricCategory, MetricValue};

pub(super) const SINK_RATE_MAX: SimpleMetric = SimpleMetric {
    name: "sink_rate_max",
    category: MetricCategory::Safety,
    scale: MetricScale::METRES_PER_SECOND,
    requires: MetricPrerequisite::Craft,
    by_default: DefaultCriterion::LeftOut,
    meter: |_| Box::new(SinkRateMeter::default()),
};

/// It keeps the least of the negated rates, and so the hardest touchdown.
#[derive(Default)]
struct SinkRateMeter(RunningMinimum);

impl Meter for SinkRateMeter {
    fn event(&mut self, context: &MeterContext, event: &Event) {
        if let Event::TouchedDown { vehicle, sink_rate } = event
            && *vehicle == context.index
            && context.is_counted
        {
            self.0.offer(-sink_rate, context.time_and_place());
        }
    }

    fn result(&self, context: &MeterContext, ending: &EndReason) -> MeterResult {
        let Some((rate, moment)) = self.0.0 else {
            return MeterResult::unmeasured(format!("had not touched down when {ending},"));
        };
        MeterResult::new(
            MetricValue::Amount(rate.abs()),
            format!("touched down at {} m/s", context.shown(rate.abs(), 2)),
        )
        .at(moment)
    }
}
