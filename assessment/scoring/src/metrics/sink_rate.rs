//! How hard a craft came down on its landing gear.

use record::{Ending, Event};

use super::definition::{ByDefault, Prerequisite, Scale, SimpleMetric};
use super::meter::{Context, Finding, Least, Meter};
use crate::{Category, Value};

pub(super) const SINK_RATE_MAX: SimpleMetric = SimpleMetric {
    name: "sink_rate_max",
    category: Category::Safety,
    scale: Scale::METRES_PER_SECOND,
    requires: Prerequisite::Craft,
    by_default: ByDefault::LeftOut,
    meter: |_| Box::new(SinkRate::default()),
};

/// It keeps the least of the negated rates, and so the hardest touchdown.
#[derive(Default)]
struct SinkRate(Least);

impl Meter for SinkRate {
    fn event(&mut self, context: &Context, event: &Event) {
        if let Event::TouchedDown { vehicle, sink_rate } = event
            && *vehicle == context.index
            && context.is_counted
        {
            self.0.offer(-sink_rate, context.moment());
        }
    }

    fn finding(&self, context: &Context, ending: &Ending) -> Finding {
        let Some((rate, moment)) = self.0.0 else {
            return Finding::unmeasured(format!("had not touched down when {ending},"));
        };
        Finding::new(
            Value::Amount(rate.abs()),
            format!("touched down at {} m/s", context.shown(rate.abs(), 2)),
        )
        .at(moment)
    }
}
