//! A record in; metrics and a verdict out. The score comes from true state alone.

mod criterion_evaluator;
mod defaults;
mod events;
mod evidence;
mod metric_evaluator;
mod metrics;
mod progress;
mod report;
mod requirements;
mod rounding;
mod run_state;
#[cfg(test)]
mod tests;
mod tracks;

pub use defaults::criteria as default_criteria;
pub use evidence::{NOT_IN_LOG, is_shown, names_for_observation, objection_to_observation};
pub use metric_evaluator::MetricEvaluator;
pub use metrics::{MetricPrerequisite, MetricScale, SIMPLE_METRICS, SimpleMetric, simple_metric};
use record::{EndReason, Event, RecordEntry, RecordReader, RunFolder, RunManifest};
pub use report::{
    CriterionFailure, EventOutcome, EventStatus, LimitKind, MetricCategory, MetricResult, MetricStatus,
    MetricValue, PhaseTimes, Report, RequirementResult, SignalPlot, Verdict,
};
pub use rounding::decimals_apart;
use tasks::{Criterion, MetricKind};
pub use tracks::distance_between_tracks;
use world::Tick;

use crate::rounding::SLACK;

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
    let standing = default_criteria(manifest);
    let mut evaluator = MetricEvaluator::new(manifest, &standing);
    let (mut end, mut link, mut interventions) = (None, None, Vec::new());
    let (mut aids, mut warnings) = (manifest.aids.clone(), manifest.warnings.clone());
    for (tick, entry) in entries {
        evaluator.take(tick, &entry);
        match entry {
            RecordEntry::Event(Event::Ended { ending, digest }) => end = Some((ending, digest)),
            RecordEntry::Event(Event::Aid { name }) => aids.push(name),
            RecordEntry::Event(Event::Warned { warning }) => warnings.push(warning),
            RecordEntry::Event(Event::Restarted { made_by }) => warnings.push(format!(
                "this result is approximate: the run was restarted at {} s from the poses and velocities that \
                 fieldtrial {made_by} recorded",
                tick.seconds()
            )),
            RecordEntry::Event(Event::Intervened { words, .. }) => interventions
                .extend(words.map(|words| format!("at {:.1} s an operator {words}", tick.seconds()))),
            RecordEntry::Event(Event::Linked { link: figures, aids: taken, warnings: amiss }) => {
                link = Some(*figures);
                aids.extend(taken);
                warnings.extend(amiss);
            }
            _ => {}
        }
    }
    aids.extend((!interventions.is_empty()).then(|| "operator".into()));
    warnings.extend(interventions);
    aids.sort();
    aids.dedup();

    let (ending, digest) = end.unzip();
    let ending = ending.unwrap_or_else(|| EndReason::Invalid(record::CUT_SHORT.into()));
    let ending = match (&manifest.void, ending) {
        (None, ending) | (_, ending @ EndReason::Invalid(_)) => ending,
        (Some(cause), ending) => EndReason::Invalid(format!("{ending}, but {cause}")),
    };
    let (metrics, situation) = (evaluator.metrics(&ending), evaluator.situation);
    let (verdict, reasons) = verdict(&metrics, &ending);
    let (progress, events) =
        (progress::progress(&situation, &metrics), events::outcomes(&situation, &ending));
    Report {
        version: Report::VERSION,
        scoring_version: Report::SCORING_VERSION,
        mission: manifest.mission.clone(),
        verdict,
        score: (verdict != Verdict::Invalid).then(|| score(&metrics, progress, verdict)),
        progress,
        reasons,
        ending: ending.to_string(),
        seed: manifest.seed,
        parameters: manifest.script.parameters.clone(),
        sim_time_s: situation.tick.seconds(),
        digest,
        origin: manifest.origin,
        aids,
        warnings,
        inputs: manifest.inputs.clone(),
        field_log: manifest.field_log.as_ref().map(|log| log.file.clone()),
        requirements: requirements::of(&metrics),
        link,
        phases: situation.phases,
        events,
        metrics,
    }
}

fn verdict(metrics: &[MetricResult], ending: &EndReason) -> (Verdict, Vec<String>) {
    if let EndReason::Invalid(cause) = ending {
        return (Verdict::Invalid, vec![cause.clone()]);
    }
    let reason = |metric: &MetricResult| {
        let label = metric.criterion.as_ref().map_or(String::new(), |name| format!("{name}: "));
        let who = if metric.vehicle == criterion_evaluator::ALL {
            String::new()
        } else {
            format!("{} ", metric.vehicle)
        };
        Some(format!("{label}{who}{}", metric.reason.as_ref()?))
    };
    let mut reasons: Vec<String> = metrics.iter().filter_map(reason).collect();
    if let EndReason::StackLost(cause) = ending {
        reasons.push(cause.clone());
    }
    (if reasons.is_empty() { Verdict::Pass } else { Verdict::Fail }, reasons)
}

/// Progress, times the share of the weight that was earned. It is rounded down, and a failure never gets 100.
fn score(metrics: &[MetricResult], progress: f64, verdict: Verdict) -> f64 {
    if verdict == Verdict::Pass {
        return 100.0;
    }
    if metrics.iter().any(|metric| metric.critical && metric.passed == Some(false)) {
        return 0.0;
    }
    // Giving up must not be a way to stay under an allowance.
    let is_earned = |metric: &&MetricResult| match (metric.value, metric.limit, metric.bound) {
        (Some(MetricValue::Count(count)), Some(MetricValue::Count(most)), Some(LimitKind::AtMost)) => {
            metric.passed == Some(true) && count as f64 <= most as f64 * progress + SLACK
        }
        _ => metric.passed == Some(true),
    };
    let judged = metrics.iter().filter(|metric| metric.passed.is_some());
    let earned = judged.clone().filter(is_earned).fold(0.0, |sum, metric| sum + metric.weight);
    let all: f64 = judged.map(|metric| metric.weight).sum();
    (1000.0 * progress * earned / all + SLACK).floor().min(999.0) / 10.0
}
