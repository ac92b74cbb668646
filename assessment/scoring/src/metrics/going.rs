//! How hard the going was at its worst: the slip of the wheels, their sinkage, and the depth of water.

use record::{EndReason, Event, Gauges};

use super::definition::{DefaultCriterion, MetricPrerequisite, MetricScale, SimpleMetric};
use super::meter::{Meter, MeterContext, MeterResult, RunningMinimum};
use crate::run_state::TimeAndPlace;
use crate::{MetricCategory, MetricValue};

pub(super) const SLIP_MAX: SimpleMetric = SimpleMetric {
    name: "slip_max",
    category: MetricCategory::Safety,
    scale: MetricScale::PERCENT,
    requires: MetricPrerequisite::GroundVehicle,
    by_default: DefaultCriterion::Reported,
    meter: |_| PeakMeter::boxed(|gauges| Some(100.0 * gauges.slip?), ["slipped by", "%"]),
};

pub(super) const SINKAGE_MAX: SimpleMetric = SimpleMetric {
    name: "sinkage_max",
    scale: MetricScale::METRES,
    meter: |_| PeakMeter::boxed(|gauges| gauges.sinkage, ["sank in by", "m"]),
    ..SLIP_MAX
};

pub(super) const WATER_DEPTH_MAX: SimpleMetric = SimpleMetric {
    name: "water_depth_max",
    meter: |_| {
        let depth = PeakMeter::boxed(|gauges| gauges.water_depth, ["was in water with a depth of", "m"]);
        Box::new(WaterDepthMeter { depth, stranded: None })
    },
    ..SINKAGE_MAX
};

/// What strands a vehicle is of no known depth, so it cannot be within a limit.
struct WaterDepthMeter {
    depth: Box<dyn Meter>,
    stranded: Option<TimeAndPlace>,
}

impl Meter for WaterDepthMeter {
    fn event(&mut self, context: &MeterContext, event: &Event) {
        self.depth.event(context, event);
        if matches!(event, Event::Stranded { vehicle, .. } if *vehicle == context.index && context.is_counted)
        {
            self.stranded = Some(context.time_and_place());
        }
    }

    fn result(&self, context: &MeterContext, ending: &EndReason) -> MeterResult {
        let found = self.depth.result(context, ending);
        let is_within = found.value.zip(context.limit).is_some_and(|(depth, limit)| depth.number() <= limit);
        match self.stranded.filter(|_| is_within) {
            Some(moment) => {
                MeterResult::unmeasured("was stranded before the depth there was measured,").at(moment)
            }
            None => found,
        }
    }
}

struct PeakMeter {
    value: fn(&Gauges) -> Option<f64>,
    /// Before and after the number.
    words: [&'static str; 2],
    /// Of the value's negative.
    peak: RunningMinimum,
}

impl PeakMeter {
    fn boxed(value: fn(&Gauges) -> Option<f64>, words: [&'static str; 2]) -> Box<dyn Meter> {
        Box::new(Self { value, words, peak: RunningMinimum::default() })
    }
}

impl Meter for PeakMeter {
    fn event(&mut self, context: &MeterContext, event: &Event) {
        if let Event::Gauges { vehicle, gauges } = event
            && *vehicle == context.index
            && let Some(value) = (self.value)(gauges).filter(|_| context.is_counted)
        {
            self.peak.offer(-value, context.time_and_place());
        }
    }

    fn result(&self, context: &MeterContext, _ending: &EndReason) -> MeterResult {
        let ([verb, unit], Some((peak, moment))) = (self.words, self.peak.0) else {
            return MeterResult {
                is_unremarkable: true,
                ..MeterResult::unmeasured("had no record that this is measured on")
            };
        };
        let words = format!("{verb} {} {unit}", context.shown(peak.abs(), 2));
        MeterResult {
            is_unremarkable: peak == 0.0,
            ..MeterResult::new(MetricValue::Amount(peak.abs()), words).at(moment)
        }
    }
}
