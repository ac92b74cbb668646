//! The energy that a vehicle used, how far the rest would take it, and whether it ran out.

use config::units::ENERGY;
use nalgebra::Point3;
use record::{EndReason, Event, Gauges};
use tasks::Limit;

use super::definition::{DefaultCriterion, MetricPrerequisite, MetricScale, SimpleMetric};
use super::meter::{Meter, MeterContext, MeterResult};
use crate::run_state::TimeAndPlace;
use crate::{MetricCategory, MetricValue};

pub(super) const ENERGY_USED: SimpleMetric = SimpleMetric {
    name: "energy_used",
    category: MetricCategory::Task,
    scale: MetricScale::Amount { dimension: &ENERGY, unit: ("J", 1.0), most: 1e12 },
    requires: MetricPrerequisite::KnownPower,
    by_default: DefaultCriterion::Reported,
    meter: |_| Box::new(EnergyMeter::new(EnergyMeter::energy_used)),
};

pub(super) const RANGE_LEFT: SimpleMetric = SimpleMetric {
    name: "range_left",
    category: MetricCategory::Task,
    scale: MetricScale::METRES,
    requires: MetricPrerequisite::EnergySupply,
    by_default: DefaultCriterion::Reported,
    meter: |_| Box::new(EnergyMeter::new(EnergyMeter::range_left)),
};

pub(super) const RAN_EMPTY: SimpleMetric = SimpleMetric {
    name: "ran_empty",
    category: MetricCategory::Task,
    scale: MetricScale::Flag(false),
    requires: MetricPrerequisite::EnergySupply,
    by_default: DefaultCriterion::HeldTo(Limit::Is(false)),
    meter: |_| Box::new(EnergyMeter::new(EnergyMeter::ran_empty)),
};

struct EnergyMeter {
    result: fn(&Self, &MeterContext) -> Option<MeterResult>,
    /// The energy used at the last reading, and where that was.
    last: Option<(f64, Point3<f64>)>,
    /// Since the start of the run.
    distance: f64,
    /// These are within the criterion's phase.
    used: Option<f64>,
    left: Option<f64>,
    range: Option<f64>,
    emptied: Option<TimeAndPlace>,
}

impl EnergyMeter {
    fn new(result: fn(&Self, &MeterContext) -> Option<MeterResult>) -> Self {
        Self { result, last: None, distance: 0.0, used: None, left: None, range: None, emptied: None }
    }

    fn read(&mut self, context: &MeterContext, gauges: &Gauges) {
        /// In metres. A vehicle that has hardly moved has no use for each metre.
        const LEAST_DISTANCE: f64 = 1.0;
        let now = (gauges.energy_used, context.point());
        // A record may have been restarted from one that had no gauges, and then its totals are unknown.
        let Some((used_before, place)) = self.last.or((context.situation.tick.0 == 0).then_some(now)) else {
            return;
        };
        (self.last, self.distance) = (Some(now), self.distance + (now.1 - place).norm());
        if context.is_counted {
            self.used = Some(self.used.unwrap_or(0.0) + gauges.energy_used - used_before);
            self.left = gauges.energy_left;
            let has_rate = gauges.energy_used > 0.0 && self.distance >= LEAST_DISTANCE;
            self.range = self.left.filter(|_| has_rate).map(|left| left / gauges.energy_used * self.distance);
        }
    }

    fn energy_used(&self, context: &MeterContext) -> Option<MeterResult> {
        Some(MeterResult::new(
            MetricValue::Amount(self.used?),
            format!("had used {} J", context.shown(self.used?, 0)),
        ))
    }

    fn range_left(&self, context: &MeterContext) -> Option<MeterResult> {
        let range = self.range?;
        Some(MeterResult::new(
            MetricValue::Amount(range),
            format!("had energy left for {} m", context.shown(range, 0)),
        ))
    }

    fn ran_empty(&self, _context: &MeterContext) -> Option<MeterResult> {
        let words = if self.emptied.is_some() { "ran out of energy" } else { "had not run out of energy" };
        self.left.map(|_| MeterResult::new(MetricValue::Flag(self.emptied.is_some()), words).at(self.emptied))
    }
}

impl Meter for EnergyMeter {
    fn event(&mut self, context: &MeterContext, event: &Event) {
        match event {
            Event::Gauges { vehicle, gauges } if *vehicle == context.index => self.read(context, gauges),
            Event::RanEmpty { vehicle } if *vehicle == context.index && context.is_counted => {
                self.emptied = Some(context.time_and_place());
            }
            _ => {}
        }
    }

    fn result(&self, context: &MeterContext, _ending: &EndReason) -> MeterResult {
        (self.result)(self, context).unwrap_or_else(|| MeterResult {
            is_unremarkable: true,
            ..MeterResult::unmeasured("had no record that this is measured on")
        })
    }
}
