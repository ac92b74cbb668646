//! How all forms put things.

use indexmap::IndexMap;
use reports::kit::key;

use crate::compare::{MetricChange, MetricTrend};
use crate::counted;
use crate::effects::ParameterEffect;
use crate::parameter::amount;
use crate::results::{PassCounts, RunResult};
use crate::sampling::SamplingMethod;
use crate::shard::Shard;
use crate::summary::{BoundaryLine, CampaignSummary, PassFailBoundary};
use crate::text::{as_flags, percent, quoted, values};

pub(super) fn rate(tally: &PassCounts) -> String {
    tally.pass_rate.map(percent).unwrap_or_default()
}

pub(super) fn interval(tally: &PassCounts) -> String {
    let text =
        |[least, most]: [f64; 2]| format!("{} to {}", percent(least).trim_end_matches(" %"), percent(most));
    tally.interval.map(text).unwrap_or_default()
}

pub(super) fn passes(tally: &PassCounts) -> String {
    format!("{} of {}", tally.passed, tally.passed + tally.failed)
}

pub(super) fn p_value(p: f64) -> String {
    if p < 0.001 { "< 0.001".into() } else { format!("{p:.3}") }
}

pub(super) fn verdict(summary: &CampaignSummary) -> String {
    summary.verdict.map_or("DONE".into(), |verdict| key(verdict).to_uppercase())
}

pub(super) fn conditions(seed: u64, parameters: &IndexMap<String, String>) -> String {
    if parameters.is_empty() {
        format!("seed {seed}")
    } else {
        format!("{}, seed {seed}", values(parameters))
    }
}

/// A collision, if there was one.
pub(super) fn first_reason(run: &RunResult) -> String {
    run.causes().into_iter().next().map(|cause| cause.reason).unwrap_or_default()
}

/// Says so if some runs of the sample are identical.
pub(super) fn identical_runs(sample: &PassCounts) -> Option<String> {
    let judged = sample.passed + sample.failed;
    (sample.distinct < judged).then(|| {
        let distinct = counted(sample.distinct, "different run");
        format!("Identical runs are one sample: these {judged} count as {distinct} in the intervals.")
    })
}

pub(super) fn metric_finding(change: &MetricChange) -> String {
    match change.trend {
        MetricTrend::Worse if change.is_regression => "regression".into(),
        trend if change.could_be_noise() => format!("{}, could be noise", key(trend)),
        trend => key(trend),
    }
}

/// One sentence on what was run.
pub(super) fn scope(summary: &CampaignSummary) -> String {
    let (design, sample) = (&summary.design, summary.sample.total());
    let mut text =
        format!("{} with {}", counted(design.missions.len(), "mission"), counted(design.seeds.len(), "seed"));
    if !design.parameters.is_empty() {
        let sampling = match design.sampling {
            SamplingMethod::Grid => "on a grid",
            SamplingMethod::Random(_) => "at random",
            SamplingMethod::LatinHypercube(_) => "in a Latin hypercube",
        };
        text += &format!(", and {} {sampling}", counted(design.parameters.len(), "parameter"));
    }
    text += &format!(": {}", counted(sample, "run"));
    if design.has_search() {
        text += &format!(", and {} more for the search", summary.runs.len() - sample);
    }
    if summary.shard != Shard::WHOLE {
        text += &format!(", in shard {} alone", summary.shard);
    }
    text + "."
}

pub(super) fn aids(summary: &CampaignSummary) -> Option<String> {
    let outcomes = summary.runs.iter().filter_map(|run| run.outcome.as_ref());
    let aids: std::collections::BTreeSet<&str> =
        outcomes.flat_map(|outcome| &outcome.aids).map(String::as_str).collect();
    (!aids.is_empty()).then(|| Vec::from_iter(aids).join(", "))
}

pub(super) fn finding(effect: &ParameterEffect) -> &'static str {
    if effect.matters { "matters" } else { "could be noise" }
}

pub(super) fn explains(effect: &ParameterEffect) -> String {
    match &effect.on_boundary_of {
        Some(searched) => format!("{} of the boundary in {searched}", percent(effect.explains)),
        None => format!("{} of the verdicts", percent(effect.explains)),
    }
}

pub(super) fn search_cost(boundary: &PassFailBoundary) -> String {
    let (resolution, runs) = (amount(boundary.resolution, &boundary.unit), counted(boundary.runs, "run"));
    format!("to {resolution}, in {runs}; a grid as fine takes {}", boundary.grid_runs)
}

/// What passes on a line, from its least value up.
pub(super) fn crossings(line: &BoundaryLine, unit: &str) -> String {
    let crossings = line.crossings.iter().map(|crossing| {
        let [passes, fails] = [crossing.passes_at, crossing.fails_at].map(|number| amount(number, unit));
        match crossing.passes_at < crossing.fails_at {
            true => format!("passes at {passes}, fails at {fails}"),
            false => format!("fails at {fails}, passes at {passes}"),
        }
    });
    let text = crossings.collect::<Vec<_>>().join("; ");
    match line.passing_share {
        None if text.is_empty() => "not known: runs are invalid or still due".into(),
        None => text + " (runs are invalid or still due)",
        Some(share) if text.is_empty() => {
            format!("{} wherever it was tried", if share > 0.0 { "passes" } else { "fails" })
        }
        Some(_) => text,
    }
}

/// The command that makes a run again, in the campaign file's folder, once `STACK` holds the stack's command.
pub(super) fn command(summary: &CampaignSummary, run: &RunResult) -> String {
    let design = &summary.design;
    let (file, settings) = run.recipe(design);
    let stack = if design.stack.is_some() { r#" --stack "${STACK:?}""# } else { "" };
    let flags: String = design.flags.iter().map(|word| format!(" {}", quoted(word))).collect();
    format!("fieldtrial run {} {}{stack}{flags}", quoted(file), as_flags(&settings))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rare_failure_is_not_rounded_away() {
        assert_eq!([1.0, 0.9996, 0.5, 0.001, 0.0].map(percent), ["100 %", "99.96 %", "50 %", "0.1 %", "0 %"]);
    }
}
