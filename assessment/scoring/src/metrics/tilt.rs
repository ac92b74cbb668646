//! How far the vehicle leaned from upright.

use record::Ending;

use super::definition::{ByDefault, Prerequisite, Scale, SimpleMetric};
use super::meter::{Context, Finding, Meter};
use crate::situation::Moment;
use crate::{Category, Value};

pub(super) const TILT_MAX: SimpleMetric = SimpleMetric {
    name: "tilt_max",
    category: Category::Safety,
    scale: Scale::DEGREES,
    requires: Prerequisite::Nothing,
    by_default: ByDefault::Reported,
    meter: |_| Box::new(Tilt::default()),
};

#[derive(Default)]
struct Tilt {
    /// In degrees, with when and where it was.
    greatest: Option<(f64, Moment)>,
}

impl Meter for Tilt {
    fn sample(&mut self, context: &Context) {
        let tilt = context.vehicle().motion.tilt().to_degrees();
        if self.greatest.is_none_or(|(greatest, _)| tilt > greatest) {
            self.greatest = Some((tilt, context.moment()));
        }
    }

    fn finding(&self, context: &Context, _ending: &Ending) -> Finding {
        let Some((tilt, moment)) = self.greatest else {
            return Finding::unmeasured("had no state that this is measured on");
        };
        Finding::new(Value::Amount(tilt), format!("tilted by {} deg", context.shown(tilt, 1))).at(moment)
    }
}
