//! Whether the orders beside the route were carried out, and the events took place that the test depends on.

use record::EndReason;
use tasks::Limit;

use super::definition::{DefaultCriterion, MetricPrerequisite, MetricScale, SimpleMetric};
use super::meter::{Meter, MeterContext, MeterResult};
use crate::rounding::SLACK;
use crate::{EventStatus, MetricCategory, MetricValue, events};

pub(super) const ORDERS_FOLLOWED: SimpleMetric = SimpleMetric {
    name: "orders_followed",
    category: MetricCategory::Task,
    scale: MetricScale::Flag(true),
    requires: MetricPrerequisite::SlotOrManoeuvre,
    by_default: DefaultCriterion::HeldTo(Limit::Is(true)),
    meter: |_| Box::new(OrdersFollowedMeter),
};

struct OrdersFollowedMeter;

impl Meter for OrdersFollowedMeter {
    fn result(&self, context: &MeterContext, _ending: &EndReason) -> MeterResult {
        match context.situation.compliance[context.index].worst() {
            None => MeterResult::unmeasured("had been given no slot or manoeuvre"),
            Some(worst) if worst.share >= 1.0 - SLACK => {
                MeterResult::new(MetricValue::Flag(true), "had carried out its orders")
            }
            Some(worst) => MeterResult::new(MetricValue::Flag(false), worst.words()).at(worst.moment),
        }
    }
}

pub(super) struct MissedEventsMeter;

impl Meter for MissedEventsMeter {
    fn result(&self, context: &MeterContext, ending: &EndReason) -> MeterResult {
        let mut missed = events::outcomes(context.situation, ending);
        missed.retain(|event| event.status == EventStatus::Missed);
        let words = missed.first().map_or("no event was missed".into(), |event| {
            let reason = event.reason.as_deref().unwrap_or_default();
            format!(
                "the event `{}` never took place (mark it `optional: true` if it need not): {reason},",
                event.name
            )
        });
        let objects = missed.iter().map(|event| event.name.clone()).collect();
        MeterResult { objects, ..MeterResult::new(MetricValue::Count(missed.len()), words) }
    }
}
