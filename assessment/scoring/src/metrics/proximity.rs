//! Safety round people and other things that move: distance, time to collision, and speed near them.

use record::{EndReason, Event};
use tasks::{BodySet, Stimulus};

use super::meter::{Meter, MeterContext, MeterResult, RunningMinimum};
use crate::MetricValue;

#[derive(Clone, Copy)]
pub(super) enum ProximityMeasure {
    Distance,
    TimeToCollision,
    /// The highest within this distance.
    Speed(f64),
}

pub(super) struct ProximityMeter<'a> {
    bodies: &'a BodySet,
    measure: ProximityMeasure,
    /// For a speed, of its negative.
    least: RunningMinimum,
    other: String,
    has_met_any: bool,
}

impl<'a> ProximityMeter<'a> {
    pub fn new(bodies: &'a BodySet, measure: ProximityMeasure) -> Self {
        Self { bodies, measure, least: RunningMinimum::default(), other: String::new(), has_met_any: false }
    }

    fn offer(&mut self, value: f64, other: &str, context: &MeterContext) {
        if value.is_finite() && self.least.offer(value, context.time_and_place()) {
            other.clone_into(&mut self.other);
        }
    }
}

/// What is found where none of some bodies was ever there.
pub(super) fn absence(bodies: &BodySet, context: &MeterContext, ending: &EndReason) -> MeterResult {
    let is_withheld =
        bodies.actors.iter().all(|actor| context.situation.is_withheld(&Stimulus::Sight(*actor)));
    let names: Vec<_> = bodies.actors.iter().map(|actor| context.actor_name(*actor)).collect();
    let words = format!("had not had `{}` in its world when {ending},", names.join("` or `"));
    MeterResult { is_withheld, ..MeterResult::unmeasured(words) }
}

impl Meter for ProximityMeter<'_> {
    fn sample(&mut self, context: &MeterContext) {
        for encounter in context.situation.encounters(context.index, self.bodies) {
            let value = match self.measure {
                ProximityMeasure::Distance => {
                    encounter.least_distance(self.least.0.map_or(f64::INFINITY, |(least, _)| least))
                }
                ProximityMeasure::TimeToCollision => encounter.time_to_collision(),
                ProximityMeasure::Speed(within) if encounter.distance() <= within => {
                    -context.speed(&context.vehicle().motion)
                }
                ProximityMeasure::Speed(_) => f64::INFINITY,
            };
            self.has_met_any = true;
            self.offer(value, encounter.name, context);
        }
    }

    /// A touch may be over before the next sample.
    fn event(&mut self, context: &MeterContext, event: &Event) {
        if let Event::Collision { vehicle, other, .. } = event
            && *vehicle == context.index
            && context.is_counted
            && !matches!(self.measure, ProximityMeasure::Speed(_))
        {
            let encounters = context.situation.encounters(context.index, self.bodies);
            if let Some(hit) = encounters.iter().find(|it| format!("`{}`", it.name) == *other) {
                self.offer(0.0, hit.name, context);
            }
        }
    }

    fn result(&self, context: &MeterContext, ending: &EndReason) -> MeterResult {
        let Some((least, moment)) = self.least.0 else {
            return match self.measure {
                _ if !self.has_met_any => absence(self.bodies, context, ending),
                ProximityMeasure::TimeToCollision => MeterResult {
                    is_infinite: true,
                    ..MeterResult::unmeasured("was never on course to hit it,")
                },
                _ => MeterResult { is_withheld: true, ..MeterResult::unmeasured("never came so near") },
            };
        };
        let (shown, other) = (context.shown(least.abs(), 2), &self.other);
        let words = match self.measure {
            ProximityMeasure::Distance => format!("came within {shown} m of `{other}`"),
            ProximityMeasure::TimeToCollision => format!("was {shown} s from hitting `{other}`"),
            ProximityMeasure::Speed(within) => format!("went at {shown} m/s within {within} m of `{other}`"),
        };
        MeterResult::new(MetricValue::Amount(least.abs()), words).with(other).at(moment)
    }
}
