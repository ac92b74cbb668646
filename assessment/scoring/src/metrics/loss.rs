//! Whether the vehicle overturned, was wrecked or left the site.

use record::{EndReason, Event};
use tasks::Limit;

use super::definition::{DefaultCriterion, MetricPrerequisite, MetricScale, SimpleMetric};
use super::meter::{Meter, MeterContext, MeterResult};
use crate::run_state::TimeAndPlace;
use crate::{MetricCategory, MetricValue};

pub(super) const ROLLOVER: SimpleMetric = SimpleMetric {
    name: "rollover",
    category: MetricCategory::Safety,
    scale: MetricScale::Flag(false),
    requires: MetricPrerequisite::GroundVehicle,
    by_default: DefaultCriterion::HeldTo(Limit::Is(false)),
    meter: |_| Box::new(VehicleLossMeter::rollover()),
};

pub(super) const WRECKED: SimpleMetric = SimpleMetric {
    name: "wrecked",
    category: MetricCategory::Safety,
    scale: MetricScale::Flag(false),
    requires: MetricPrerequisite::Craft,
    by_default: DefaultCriterion::HeldTo(Limit::Is(false)),
    meter: |_| Box::new(VehicleLossMeter::wrecked()),
};

pub(super) const LEFT_SITE: SimpleMetric = SimpleMetric {
    name: "left_site",
    category: MetricCategory::Safety,
    scale: MetricScale::Flag(false),
    requires: MetricPrerequisite::Nothing,
    by_default: DefaultCriterion::HeldTo(Limit::Is(false)),
    meter: |_| Box::new(VehicleLossMeter::left_site()),
};

/// Events of one kind. The first is the one that is told.
struct VehicleLossMeter {
    /// The vehicle that an event befell and how to tell it, if it is of the kind.
    tell: fn(&Event, TimeAndPlace) -> Option<(usize, MeterResult)>,
    first: Option<MeterResult>,
}

impl VehicleLossMeter {
    pub fn rollover() -> Self {
        Self::flag(|event, now| match event {
            Event::Rollover { vehicle } => Some((*vehicle, MeterResult::unmeasured("overturned").at(now))),
            _ => None,
        })
    }

    pub fn wrecked() -> Self {
        Self::flag(|event, now| match event {
            Event::Wrecked { vehicle } => Some((*vehicle, MeterResult::unmeasured("was wrecked").at(now))),
            _ => None,
        })
    }

    pub fn left_site() -> Self {
        Self::flag(|event, now| match event {
            Event::LeftSite { vehicle } => {
                Some((*vehicle, MeterResult::unmeasured("went off the terrain").at(now)))
            }
            Event::Stranded { vehicle, surface } => {
                let words = format!("was stranded on `{surface}`, which cannot be crossed,");
                Some((*vehicle, MeterResult::unmeasured(words).with(surface).at(now)))
            }
            _ => None,
        })
    }

    fn flag(tell: fn(&Event, TimeAndPlace) -> Option<(usize, MeterResult)>) -> Self {
        Self { tell, first: None }
    }
}

impl Meter for VehicleLossMeter {
    fn event(&mut self, context: &MeterContext, event: &Event) {
        let told = (self.tell)(event, context.time_and_place());
        if let Some((_, finding)) =
            told.filter(|(vehicle, _)| *vehicle == context.index && context.is_counted)
        {
            self.first.get_or_insert(finding);
        }
    }

    fn result(&self, _context: &MeterContext, _ending: &EndReason) -> MeterResult {
        let first = self.first.clone().unwrap_or_else(|| MeterResult::unmeasured("had had no such incident"));
        MeterResult { value: Some(MetricValue::Flag(self.first.is_some())), ..first }
    }
}
