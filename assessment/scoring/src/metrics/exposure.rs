//! For how long a vehicle was in the sight of an actor that keeps watch.

use record::{EndReason, Event};
use tasks::Stimulus;

use super::meter::{Meter, MeterContext, MeterResult};
use crate::MetricValue;
use crate::run_state::TimeAndPlace;

pub(super) struct ExposureMeter<'a> {
    actor: usize,
    /// With one, only the time in it counts.
    zone: Option<&'a str>,
    /// Whether it has been where it counts while the actor was there.
    was_at_risk: bool,
    seconds: f64,
    first: Option<TimeAndPlace>,
}

impl<'a> ExposureMeter<'a> {
    pub fn new(actor: usize, zone: Option<&'a str>) -> Self {
        Self { actor, zone, was_at_risk: false, seconds: 0.0, first: None }
    }

    fn counts(&self, context: &MeterContext) -> bool {
        self.zone
            .is_none_or(|zone| context.situation.manifest.script.zones[zone].contains(context.position()))
    }
}

impl Meter for ExposureMeter<'_> {
    fn sample(&mut self, context: &MeterContext) {
        self.was_at_risk =
            self.was_at_risk || context.situation.actors[self.actor].is_some() && self.counts(context);
    }

    fn event(&mut self, context: &MeterContext, event: &Event) {
        if let Event::Exposed { vehicle, actor, seconds } = event
            && (*vehicle, *actor) == (context.index, self.actor)
            && context.is_counted
            && self.counts(context)
        {
            self.seconds += seconds;
            self.first.get_or_insert(context.time_and_place());
        }
    }

    fn result(&self, context: &MeterContext, ending: &EndReason) -> MeterResult {
        let actor = context.actor_name(self.actor);
        if !self.was_at_risk {
            let is_withheld = context.situation.is_withheld(&Stimulus::Sight(self.actor));
            return MeterResult {
                is_withheld,
                ..MeterResult::unmeasured(format!("had not had to hide from `{actor}` when {ending},"))
            };
        }
        let words = format!("was in the sight of `{actor}` for {} s, first", context.shown(self.seconds, 1));
        MeterResult::new(MetricValue::Amount(self.seconds), words).with(actor).at(self.first)
    }
}
