//! Whether the vehicle overturned, was wrecked or left the site.

use record::{Ending, Event};
use tasks::Limit;

use super::definition::{ByDefault, Prerequisite, Scale, SimpleMetric};
use super::meter::{Context, Finding, Meter};
use crate::situation::Moment;
use crate::{Category, Value};

pub(super) const ROLLOVER: SimpleMetric = SimpleMetric {
    name: "rollover",
    category: Category::Safety,
    scale: Scale::Flag(false),
    requires: Prerequisite::GroundVehicle,
    by_default: ByDefault::HeldTo(Limit::Is(false)),
    meter: |_| Box::new(Incidents::rollover()),
};

pub(super) const WRECKED: SimpleMetric = SimpleMetric {
    name: "wrecked",
    category: Category::Safety,
    scale: Scale::Flag(false),
    requires: Prerequisite::Craft,
    by_default: ByDefault::HeldTo(Limit::Is(false)),
    meter: |_| Box::new(Incidents::wrecked()),
};

pub(super) const LEFT_SITE: SimpleMetric = SimpleMetric {
    name: "left_site",
    category: Category::Safety,
    scale: Scale::Flag(false),
    requires: Prerequisite::Nothing,
    by_default: ByDefault::HeldTo(Limit::Is(false)),
    meter: |_| Box::new(Incidents::left_site()),
};

/// Events of one kind. The first is the one that is told.
struct Incidents {
    /// The vehicle that an event befell and how to tell it, if it is of the kind.
    tell: fn(&Event, Moment) -> Option<(usize, Finding)>,
    first: Option<Finding>,
}

impl Incidents {
    pub fn rollover() -> Self {
        Self::flag(|event, now| match event {
            Event::Rollover { vehicle } => Some((*vehicle, Finding::unmeasured("overturned").at(now))),
            _ => None,
        })
    }

    pub fn wrecked() -> Self {
        Self::flag(|event, now| match event {
            Event::Wrecked { vehicle } => Some((*vehicle, Finding::unmeasured("was wrecked").at(now))),
            _ => None,
        })
    }

    pub fn left_site() -> Self {
        Self::flag(|event, now| match event {
            Event::LeftSite { vehicle } => {
                Some((*vehicle, Finding::unmeasured("went off the terrain").at(now)))
            }
            Event::Stranded { vehicle, surface } => {
                let words = format!("was stranded on `{surface}`, which cannot be crossed,");
                Some((*vehicle, Finding::unmeasured(words).with(surface).at(now)))
            }
            _ => None,
        })
    }

    fn flag(tell: fn(&Event, Moment) -> Option<(usize, Finding)>) -> Self {
        Self { tell, first: None }
    }
}

impl Meter for Incidents {
    fn event(&mut self, context: &Context, event: &Event) {
        let told = (self.tell)(event, context.moment());
        if let Some((_, finding)) =
            told.filter(|(vehicle, _)| *vehicle == context.index && context.is_counted)
        {
            self.first.get_or_insert(finding);
        }
    }

    fn finding(&self, _context: &Context, _ending: &Ending) -> Finding {
        let first = self.first.clone().unwrap_or_else(|| Finding::unmeasured("had had no such incident"));
        Finding { value: Some(Value::Flag(self.first.is_some())), ..first }
    }
}
