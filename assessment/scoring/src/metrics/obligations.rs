//! Whether the orders beside the route were carried out, and the events took place that the test depends on.

use record::Ending;
use tasks::Limit;

use super::definition::{ByDefault, Prerequisite, Scale, SimpleMetric};
use super::meter::{Context, Finding, Meter};
use crate::rounding::SLACK;
use crate::{Category, EventStatus, Value, events};

pub(super) const ORDERS_FOLLOWED: SimpleMetric = SimpleMetric {
    name: "orders_followed",
    category: Category::Task,
    scale: Scale::Flag(true),
    requires: Prerequisite::SlotOrManoeuvre,
    by_default: ByDefault::HeldTo(Limit::Is(true)),
    meter: |_| Box::new(OrdersFollowed),
};

struct OrdersFollowed;

impl Meter for OrdersFollowed {
    fn finding(&self, context: &Context, _ending: &Ending) -> Finding {
        match context.situation.orders[context.index].worst() {
            None => Finding::unmeasured("had been given no slot or manoeuvre"),
            Some(worst) if worst.share >= 1.0 - SLACK => {
                Finding::new(Value::Flag(true), "had carried out its orders")
            }
            Some(worst) => Finding::new(Value::Flag(false), worst.words()).at(worst.moment),
        }
    }
}

pub(super) struct MissedEvents;

impl Meter for MissedEvents {
    fn finding(&self, context: &Context, ending: &Ending) -> Finding {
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
        Finding { objects, ..Finding::new(Value::Count(missed.len()), words) }
    }
}
