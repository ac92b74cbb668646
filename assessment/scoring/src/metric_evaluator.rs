//! All the judges of a run, who follow its record entry by entry.

use record::{EndReason, Event, RecordEntry, RunManifest};
use tasks::Criterion;
use world::Tick;

use crate::MetricResult;
use crate::criterion_evaluator::CriterionEvaluator;
use crate::run_state::RunState;

/// Measures a run, which may be under way.
pub struct MetricEvaluator<'a> {
    evaluators: Vec<CriterionEvaluator<'a>>,
    pub(crate) situation: RunState<'a>,
}

impl<'a> MetricEvaluator<'a> {
    /// For the mission's own criteria, and its [`crate::default_criteria`].
    pub fn new(manifest: &'a RunManifest, standing: &'a [Criterion]) -> Self {
        let criteria = manifest.criteria.iter().chain(standing);
        let evaluators =
            criteria.flat_map(|criterion| CriterionEvaluator::all(criterion, manifest)).collect();
        Self { evaluators, situation: RunState::new(manifest) }
    }

    /// Takes the next entry of the record.
    pub fn take(&mut self, tick: Tick, entry: &RecordEntry) {
        let Self { evaluators, situation } = self;
        let is_new_actor =
            matches!(entry, RecordEntry::Actor { actor, .. } if situation.actors[*actor].is_none());
        situation.take(tick, entry);
        match entry {
            RecordEntry::State { vehicle, .. } if vehicle + 1 == situation.vehicles.len() => {
                evaluators.iter_mut().for_each(|judge| judge.sample(situation));
            }
            RecordEntry::Actor { .. } if is_new_actor => {
                evaluators.iter_mut().for_each(|judge| judge.actor_appeared(situation))
            }
            RecordEntry::State { .. } | RecordEntry::Actor { .. } => {}
            RecordEntry::Event(
                Event::Ended { .. }
                | Event::Aid { .. }
                | Event::Intervened { .. }
                | Event::Linked { .. }
                | Event::Warned { .. },
            ) => {}
            RecordEntry::Event(event) => {
                evaluators.iter_mut().for_each(|judge| judge.event(situation, event))
            }
        }
    }

    /// What has been measured so far. Nothing in it has passed or failed.
    pub fn so_far(&self) -> Vec<MetricResult> {
        self.metrics(&EndReason::Invalid("the run is not over".into()))
    }

    pub(crate) fn metrics(&self, ending: &EndReason) -> Vec<MetricResult> {
        let mut metrics: Vec<MetricResult> =
            self.evaluators.iter().filter_map(|judge| judge.metric(&self.situation, ending)).collect();
        metrics.sort_by_key(|metric| metric.category);
        metrics
    }
}
