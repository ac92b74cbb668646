//! Reports of objects, matched one to one with the actors that the reporting vehicle has had in sight.

use std::collections::BTreeSet;

use nalgebra::Point2;
use record::{EndReason, Event};
use tasks::Stimulus;
use world::objects::ObjectClass;

use super::meter::{Meter, MeterContext, MeterResult};
use crate::MetricValue;
use crate::run_state::TimeAndPlace;

pub(super) struct IdentificationMeter<'a> {
    /// The one that must be identified. With none, false reports are counted.
    actor: Option<usize>,
    reporters: &'a [usize],
    /// Pairs of a vehicle and an actor.
    sighted: BTreeSet<(usize, usize)>,
    first_sight: Option<TimeAndPlace>,
    matched: BTreeSet<usize>,
    is_identified: bool,
    reports: usize,
    false_reports: usize,
    first_false: Option<MeterResult>,
}

impl<'a> IdentificationMeter<'a> {
    pub fn new(actor: Option<usize>, reporters: &'a [usize]) -> Self {
        let (sighted, first_sight, matched, is_identified, reports, false_reports, first_false) =
            Default::default();
        Self {
            actor,
            reporters,
            sighted,
            first_sight,
            matched,
            is_identified,
            reports,
            false_reports,
            first_false,
        }
    }

    /// The actor that a report earns, or why it earns none.
    fn credit(
        &self,
        vehicle: usize,
        class: ObjectClass,
        at: Point2<f64>,
        context: &MeterContext,
    ) -> Result<usize, &'static str> {
        let script = &context.situation.manifest.script;
        let distance = |actor: usize| Some((context.situation.actors[actor]?.position() - at).norm());
        let mut near: Vec<(f64, usize)> = (0..script.actors.len())
            .filter(|&actor| script.actors[actor].class == class)
            .filter_map(|actor| {
                Some((distance(actor).filter(|off| *off <= script.identification.within)?, actor))
            })
            .collect();
        near.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut unmatched =
            near.iter().map(|(_, actor)| *actor).filter(|actor| !self.matched.contains(actor));
        match (near.is_empty(), unmatched.clone().next()) {
            (true, _) => Err("where there is none"),
            (_, None) => Err("that had been reported before"),
            _ => unmatched
                .find(|&actor| self.sighted.contains(&(vehicle, actor)))
                .ok_or("that it had never seen"),
        }
    }
}

impl Meter for IdentificationMeter<'_> {
    fn event(&mut self, context: &MeterContext, event: &Event) {
        let terms = context.situation.manifest.script.identification;
        match *event {
            Event::Sighted { vehicle, actor } if self.reporters.contains(&vehicle) => {
                self.sighted.insert((vehicle, actor));
                if self.actor == Some(actor) {
                    let position = context.situation.actors[actor].unwrap_or_default().position();
                    self.first_sight.get_or_insert(TimeAndPlace { position, ..context.time_and_place() });
                }
            }
            Event::Reported { vehicle, class, position, from_known } if self.reporters.contains(&vehicle) => {
                self.reports += 1;
                let is_in_budget = self.reports <= terms.budget;
                let credit = self.credit(vehicle, class, position.into(), context);
                match credit
                    .and_then(|actor| is_in_budget.then_some(actor).ok_or("beyond the budget of reports"))
                {
                    Ok(actor) => {
                        self.matched.insert(actor);
                        self.is_identified |= context.is_counted && self.actor == Some(actor);
                    }
                    Err(_) if is_in_budget && from_known.is_some_and(|off| off <= terms.within) => {}
                    Err(why) if context.is_counted => {
                        self.false_reports += 1;
                        let name = context.name_of(vehicle);
                        let finding = MeterResult::unmeasured(format!(
                            "{name} reported an object of class {class} {why},"
                        ));
                        let moment = TimeAndPlace { position: position.into(), ..context.time_and_place() };
                        self.first_false.get_or_insert(finding.with(name).at(moment));
                    }
                    Err(_) => {}
                }
            }
            _ => {}
        }
    }

    fn result(&self, context: &MeterContext, ending: &EndReason) -> MeterResult {
        let Some(actor) = self.actor else {
            let first = self
                .first_false
                .clone()
                .unwrap_or_else(|| MeterResult::unmeasured("no report had been false"));
            return MeterResult { value: Some(MetricValue::Count(self.false_reports)), ..first };
        };
        let script = &context.situation.manifest.script;
        let (name, class, within) =
            (context.actor_name(actor), script.actors[actor].class, script.identification.within);
        let words = match self.first_sight {
            _ if self.is_identified => format!("`{name}` was identified, having come into sight"),
            Some(_) => {
                format!("no report of class {class} within {within} m earned `{name}`, which came into sight")
            }
            None => format!("`{name}` had not been in sight when {ending},"),
        };
        let is_withheld = context.situation.is_withheld(&Stimulus::Sight(actor));
        let value = (!is_withheld).then_some(MetricValue::Flag(self.is_identified));
        MeterResult { value, is_withheld, ..MeterResult::unmeasured(words).with(name).at(self.first_sight) }
    }
}
