//! All the judges of a run, who follow its record entry by entry.

use record::{Ending, Entry, Event, Manifest};
use tasks::Criterion;
use world::Tick;

use crate::Metric;
use crate::judge::Judge;
use crate::situation::Situation;

/// Measures a run, which may be under way.
pub struct Panel<'a> {
    judges: Vec<Judge<'a>>,
    pub(crate) situation: Situation<'a>,
}

impl<'a> Panel<'a> {
    /// For the mission's own criteria, and its [`crate::standing_criteria`].
    pub fn new(manifest: &'a Manifest, standing: &'a [Criterion]) -> Self {
        let criteria = manifest.criteria.iter().chain(standing);
        let judges = criteria.flat_map(|criterion| Judge::all(criterion, manifest)).collect();
        Self { judges, situation: Situation::new(manifest) }
    }

    /// Takes the next entry of the record.
    pub fn take(&mut self, tick: Tick, entry: &Entry) {
        let Self { judges, situation } = self;
        situation.take(tick, entry);
        match entry {
            Entry::State { vehicle, .. } if vehicle + 1 == situation.vehicles.len() => {
                judges.iter_mut().for_each(|judge| judge.sample(situation));
            }
            Entry::State { .. } | Entry::Actor { .. } => {}
            Entry::Event(
                Event::Ended { .. }
                | Event::Aid { .. }
                | Event::Intervened { .. }
                | Event::Linked { .. }
                | Event::Warned { .. },
            ) => {}
            Entry::Event(event) => judges.iter_mut().for_each(|judge| judge.event(situation, event)),
        }
    }

    /// What has been measured so far. Nothing in it has passed or failed.
    pub fn so_far(&self) -> Vec<Metric> {
        self.metrics(&Ending::Invalid("the run is not over".into()))
    }

    pub(crate) fn metrics(&self, ending: &Ending) -> Vec<Metric> {
        let mut metrics: Vec<Metric> =
            self.judges.iter().filter_map(|judge| judge.metric(&self.situation, ending)).collect();
        metrics.sort_by_key(|metric| metric.category);
        metrics
    }
}
