//! How near the vehicle came to anything.

use config::units::LENGTH;
use record::{CLEARANCE_RANGE, Ending, Event};

use super::definition::{ByDefault, Prerequisite, Scale, SimpleMetric};
use super::meter::{Context, Finding, Least, Meter};
use crate::{Category, Value};

pub(super) const CLEARANCE_MIN: SimpleMetric = SimpleMetric {
    name: "clearance_min",
    category: Category::Safety,
    scale: Scale::Amount { dimension: &LENGTH, unit: ("m", 1.0), most: CLEARANCE_RANGE },
    requires: Prerequisite::Obstacles,
    by_default: ByDefault::LeftOut,
    meter: |_| Box::new(Clearance::default()),
};

#[derive(Default)]
struct Clearance {
    least: Least,
    other: String,
}

impl Meter for Clearance {
    fn event(&mut self, context: &Context, event: &Event) {
        let (vehicle, other, distance) = match event {
            Event::Neared { vehicle, other, distance, .. } => (vehicle, other, *distance),
            Event::Collision { vehicle, other, .. } => (vehicle, other, 0.0),
            _ => return,
        };
        if *vehicle == context.index && context.is_counted && self.least.offer(distance, context.moment()) {
            self.other.clone_from(other);
        }
    }

    fn finding(&self, context: &Context, _ending: &Ending) -> Finding {
        let Some((least, moment)) = self.least.0 else {
            return Finding::new(Value::Amount(CLEARANCE_RANGE), "had come near to nothing");
        };
        let words = format!("came within {} m of {}", context.shown(least, 2), self.other);
        Finding::new(Value::Amount(least), words).with(&self.other).at(moment)
    }
}
