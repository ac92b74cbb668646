//! From the entries of a run, one by one, to its verdict and its score.

use record::{EndReason, Event, LinkStatistics, RecordEntry, RunManifest};
use tasks::Criterion;
use world::Tick;

use crate::rounding::SLACK;
use crate::{
    LimitKind, MetricEvaluator, MetricResult, MetricValue, Report, Verdict, criterion_evaluator,
    default_criteria, events, progress, requirements,
};

self_cell::self_cell! {
    /// An evaluator with the manifest and the default criteria that it borrows.
    struct OwnedEvaluator {
        owner: (RunManifest, Vec<Criterion>),
        #[not_covariant]
        dependent: MetricEvaluator,
    }
}

/// Scores a run as it goes, and keeps none of its entries.
pub struct Scorer {
    evaluator: OwnedEvaluator,
    /// With the digest.
    end: Option<(EndReason, String)>,
    link: Option<LinkStatistics>,
    interventions: Vec<String>,
    aids: Vec<String>,
    warnings: Vec<String>,
}

impl Scorer {
    /// For a run with these terms.
    pub fn new(manifest: RunManifest) -> Self {
        let standing = default_criteria(&manifest);
        Self {
            end: None,
            link: None,
            interventions: Vec::new(),
            aids: manifest.aids.clone(),
            warnings: manifest.warnings.clone(),
            evaluator: OwnedEvaluator::new((manifest, standing), |(manifest, standing)| {
                MetricEvaluator::new(manifest, standing)
            }),
        }
    }

    /// Takes the next entry.
    pub fn take(&mut self, tick: Tick, entry: &RecordEntry) {
        self.evaluator.with_dependent_mut(|_, evaluator| evaluator.take(tick, entry));
        let RecordEntry::Event(event) = entry else { return };
        match event {
            Event::Ended { ending, digest } => self.end = Some((ending.clone(), digest.clone())),
            Event::Aid { name } if !self.aids.contains(name) => self.aids.push(name.clone()),
            Event::Warned { warning } => self.warnings.push(warning.clone()),
            Event::Restarted { made_by } => self.warnings.push(format!(
                "this result is approximate: the run was restarted at {} s from the poses and velocities that \
                 fieldtrial {made_by} recorded",
                tick.seconds()
            )),
            Event::Intervened { words: Some(words), .. } => {
                self.interventions.push(format!("at {:.1} s an operator {words}", tick.seconds()))
            }
            Event::Linked { link, aids, warnings } => {
                self.link = Some((**link).clone());
                self.aids.extend_from_slice(aids);
                self.warnings.extend_from_slice(warnings);
            }
            _ => {}
        }
    }

    /// The report. It is invalid until the last entry has been taken.
    pub fn report(&self) -> Report {
        let mut aids = self.aids.clone();
        aids.extend((!self.interventions.is_empty()).then(|| "operator".into()));
        aids.sort();
        aids.dedup();

        let (manifest, _) = self.evaluator.borrow_owner();
        let (ending, digest) = self.end.clone().unzip();
        let ending = ending.unwrap_or_else(|| EndReason::Invalid(record::CUT_SHORT.into()));
        let ending = match (&manifest.void, ending) {
            (None, ending) | (_, ending @ EndReason::Invalid(_)) => ending,
            (Some(cause), ending) => EndReason::Invalid(format!("{ending}, but {cause}")),
        };
        self.evaluator.with_dependent(|_, evaluator| {
            let (metrics, situation) = (evaluator.metrics(&ending), &evaluator.situation);
            let (verdict, reasons) = verdict(&metrics, &ending);
            let progress = progress::progress(situation, &metrics);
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
                tested: manifest.tested.clone(),
                sim_time_s: situation.tick.seconds(),
                digest,
                origin: manifest.origin,
                aids,
                warnings: [&self.warnings[..], &self.interventions].concat(),
                inputs: manifest.inputs.clone(),
                field_log: manifest.field_log.as_ref().map(|log| log.file.clone()),
                requirements: requirements::of(&metrics),
                link: self.link.clone(),
                phases: situation.phases.clone(),
                events: events::outcomes(situation, &ending),
                metrics,
            }
        })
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
