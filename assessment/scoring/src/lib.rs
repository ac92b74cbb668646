//! A record in; metrics and a verdict out. The score comes from true state alone.

mod criterion_evaluator;
mod defaults;
mod definition;
mod events;
mod evidence;
mod metric_evaluator;
mod metrics;
mod progress;
mod report;
mod requirements;
mod rounding;
mod run_state;
mod scorer;
#[cfg(test)]
mod tests;
mod tracks;

pub use defaults::criteria as default_criteria;
pub use evidence::{NOT_IN_LOG, is_shown, names_for_observation, objection_to_observation};
pub use metric_evaluator::MetricEvaluator;
pub use metrics::{MetricPrerequisite, MetricScale, SIMPLE_METRICS, SimpleMetric, simple_metric};
use record::{RecordEntry, RecordReader, RunFolder, RunManifest};
pub use report::{
    CriterionFailure, EventOutcome, EventStatus, LimitKind, MetricCategory, MetricResult, MetricStatus,
    MetricValue, PhaseTimes, Report, RequirementResult, SignalPlot, Verdict,
};
pub use rounding::decimals_apart;
pub use scorer::Scorer;
use tasks::{Criterion, MetricKind};
pub use tracks::distance_between_tracks;
use world::Tick;

/// Scores the run in a folder.
pub fn assess(folder: &RunFolder) -> Result<Report, record::Error> {
    let reader = RecordReader::open(folder)?;
    for criterion in &reader.manifest().criteria {
        if let MetricKind::Simple(name) = &criterion.measure
            && simple_metric(name).is_none()
        {
            let cause =
                format!("this run is judged on the unknown metric `{name}`; upgrade fieldtrial to score it");
            return Err(record::Error::at(folder.path())(cause));
        }
    }
    Ok(assess_entries(&reader.manifest().clone(), reader))
}

/// Scores a record against other criteria than its mission's.
pub fn assess_against(reader: RecordReader, criteria: Vec<Criterion>) -> Report {
    let mut manifest = RunManifest { criteria, ..reader.manifest().clone() };
    let [old, new] =
        [reader.manifest(), &manifest].map(|it| [it.criteria.clone(), default_criteria(it)].concat());
    manifest.field_log.iter_mut().for_each(|log| evidence::keep_observations_that_apply(log, &old, &new));
    assess_entries(&manifest, reader)
}

/// Scores a run from its entries.
pub fn assess_entries(
    manifest: &RunManifest,
    entries: impl IntoIterator<Item = (Tick, RecordEntry)>,
) -> Report {
    let mut scorer = Scorer::new(manifest.clone());
    entries.into_iter().for_each(|(tick, entry)| scorer.take(tick, &entry));
    scorer.report()
}
