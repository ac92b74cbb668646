//! Text for a terminal.

use console::{Style, style};
use reports::kit::{key, one_line, table};
use scoring::Verdict;

use super::words;
use crate::compare::{CampaignComparison, ChangeVerdict, MetricChange, MetricTrend, PassRateChange};
use crate::effects::ParameterEffect;
use crate::requirements::RequirementTally;
use crate::shrink::ShrinkResult;
use crate::summary::{CampaignSummary, MissionSummary, PassFailBoundary};
use crate::{counted, failures};

/// The files have the rest.
const MOST_LINES: usize = 12;
const MOST_WORST: usize = 3;

/// Pass rates, what matters, boundaries, the worst runs and the verdict.
pub fn summary(summary: &CampaignSummary) -> String {
    let aids = words::aids(summary).map(|aids| format!(" Aids: {aids}.")).unwrap_or_default();
    let mut parts =
        vec![format!("{}\n{}{aids}", style(one_line(&summary.name)).bold(), words::scope(summary))];
    let rate = |MissionSummary { name, sample, .. }: &MissionSummary| {
        let is_short = summary.misses_pass_rate(sample);
        let cells = [name.clone(), words::passes(sample), words::rate(sample), words::interval(sample)];
        (cells, if is_short { Style::new().red() } else { Style::new() })
    };
    parts.push(table(
        ["Mission", "Passed", "Rate", "95 % interval"],
        summary.missions.iter().map(rate).collect(),
    ));
    parts.extend(words::identical_runs(&summary.sample));
    let requirement = |(mission, it): (_, &RequirementTally)| {
        (it.cells(mission), if it.failed > 0 { Style::new().red() } else { Style::new() })
    };
    let requirements: Vec<_> = summary.requirements().map(requirement).collect();
    parts.extend((!requirements.is_empty()).then(|| table(RequirementTally::HEADINGS, requirements)));
    parts.extend(what_failed(summary));
    let mixed = summary.missions.iter().filter(|mission| mission.sample.is_mixed());
    let effects: Vec<_> =
        mixed.flat_map(|mission| mission.effects.iter().map(|own| effect(mission, own))).collect();
    if !effects.is_empty() {
        parts.push(table(["Mission", "Parameter", "Explains", "p", "Effect"], effects));
    }
    for mission in &summary.missions {
        parts.extend(mission.boundaries.iter().map(|own| boundary(mission, own)));
    }
    parts.extend(worst(summary));
    parts.push(verdict(summary));
    parts.join("\n\n")
}

fn what_failed(summary: &CampaignSummary) -> Option<String> {
    let rows = failures::kinds(&summary.runs).into_iter().map(|kind| {
        let style = if kind.is_collision { Style::new().red() } else { Style::new() };
        ([kind.example.mission.clone(), kind.name, kind.runs.to_string()], style)
    });
    let rows: Vec<_> = rows.collect();
    (!rows.is_empty()).then(|| table(["Mission", "Failure", "Runs"], rows))
}

fn effect(mission: &MissionSummary, effect: &ParameterEffect) -> ([String; 5], Style) {
    let (explains, p) = (words::explains(effect), words::p_value(effect.p_value));
    (
        [mission.name.clone(), effect.parameter.clone(), explains, p, words::finding(effect).into()],
        Style::new(),
    )
}

fn boundary(mission: &MissionSummary, boundary: &PassFailBoundary) -> String {
    let heading =
        format!("Boundary of {} in {}, {}:", mission.name, boundary.parameter, words::search_cost(boundary));
    let lines = boundary.lines.iter().take(MOST_LINES).map(|line| {
        format!(
            "{}: {}",
            words::conditions(line.seed, &line.parameters),
            words::crossings(line, &boundary.unit)
        )
    });
    let rest =
        boundary.lines.get(MOST_LINES).map(|_| format!("and {} more", boundary.lines.len() - MOST_LINES));
    list(one_line(&heading), lines.chain(rest))
}

fn worst(summary: &CampaignSummary) -> Option<String> {
    let of =
        |verdict| summary.worst_runs().filter(move |run| run.verdict() == Some(verdict)).take(MOST_WORST);
    let runs = of(Verdict::Fail).chain(of(Verdict::Invalid)).map(|run| {
        let conditions = words::conditions(run.seed, &run.parameters);
        let invalid = if run.passed().is_none() { "invalid: " } else { "" };
        format!("{} ({}, {conditions}): {invalid}{}", run.id, run.mission, words::first_reason(run))
    });
    (!summary.worst.is_empty()).then(|| list("Worst runs:".into(), runs))
}

/// The verdict, and the reasons for it.
pub fn verdict(summary: &CampaignSummary) -> String {
    let word = style(words::verdict(summary)).bold();
    let word = match summary.verdict {
        Some(Verdict::Pass) => word.green(),
        Some(Verdict::Fail) => word.red(),
        Some(Verdict::Invalid) => word.yellow(),
        None => word,
    };
    list(format!("{word}: {} passed", words::passes(&summary.sample)), summary.reasons.iter().cloned())
}

fn list(heading: String, items: impl Iterator<Item = String>) -> String {
    items.fold(heading, |text, item| format!("{text}\n  - {}", one_line(&item)))
}

/// What changed, and whether that is more than noise.
pub fn comparison(comparison: &CampaignComparison) -> String {
    let pairs = if comparison.is_paired { "Pairs" } else { "" };
    let mut parts = Vec::new();
    if !comparison.changes.is_empty() {
        let rows = comparison.changes.iter().map(change_row).collect();
        parts.push(table(["Mission", "Measure", "Change", pairs, "p", "Finding"], rows));
    }
    if !comparison.metrics.is_empty() {
        let rows = comparison.metrics.iter().map(metric_row).collect();
        parts.push(table(["Mission", "Metric", "Mean", pairs, "p", "Finding"], rows));
    }
    let conclusion = match (comparison.has_regressed, comparison.doubts.is_empty()) {
        (true, _) => format!("{}: worse by more than noise explains", style("REGRESSION").bold().red()),
        (false, false) => format!("{}: a regression cannot be ruled out", style("INVALID").bold().yellow()),
        (false, true) => format!("{} beyond what noise explains", style("NO REGRESSION").bold().green()),
    };
    let flipped = &comparison.newly_failing;
    let flipped = flipped
        .first()
        .map(|id| format!("{} passed before and failed now, such as {id}", counted(flipped.len(), "run")));
    let worse =
        comparison.metrics.iter().filter(|it| it.trend == MetricTrend::Worse && !it.could_be_noise()).count();
    let worse = (worse > 0 && !comparison.has_regressed).then(|| {
        format!("{} got worse, which is a regression only beyond a --tolerance", counted(worse, "metric"))
    });
    let notes = comparison.doubts.iter().cloned().chain(flipped).chain(worse);
    parts.push(list(conclusion, notes.chain(comparison.warnings.iter().cloned())));
    parts.join("\n\n")
}

fn change_row(change: &PassRateChange) -> ([String; 6], Style) {
    let cells = [
        change.mission.clone().unwrap_or_else(|| "all".into()),
        change.measure.clone(),
        format!("{} -> {}", crate::text::percent(change.before), crate::text::percent(change.after)),
        pair_counts(change.worse, change.better),
        certainty((!change.is_exact).then_some(change.p_value)),
        key(change.finding),
    ];
    (cells, if change.finding == ChangeVerdict::Regression { Style::new().red() } else { Style::new() })
}

fn metric_row(change: &MetricChange) -> ([String; 6], Style) {
    let [before, after] =
        [change.before, change.after].map(|mean| mean.map_or("not measured".into(), |it| format!("{it:.2}")));
    let cells = [
        change.mission.clone(),
        change.metric.clone(),
        format!("{before} -> {after}"),
        pair_counts(change.worse, change.better),
        certainty(change.p_value),
        words::metric_finding(change),
    ];
    (cells, if change.is_regression { Style::new().red() } else { Style::new() })
}

fn pair_counts(worse: Option<usize>, better: Option<usize>) -> String {
    worse.zip(better).map(|(worse, better)| format!("{worse} worse, {better} better")).unwrap_or_default()
}

fn certainty(p_value: Option<f64>) -> String {
    p_value.map_or("exact".into(), words::p_value)
}

/// What shrinking came to.
pub fn shrunk(shrunk: &ShrinkResult) -> String {
    let ([before, after], runs) = (shrunk.bytes, counted(shrunk.runs, "run"));
    let heading = format!("Wrote {}: from {before} bytes to {after}, in {runs}", shrunk.file.display());
    let notes = [
        Some(format!("the failure: {}", shrunk.failure)),
        Some(match shrunk.passes_with[..] {
            [] => "no passing run was there to check that the cause is still the same".into(),
            _ => format!("it meets that criterion with {}", crate::text::as_flags(&shrunk.passes_with)),
        }),
        (!shrunk.is_minimal).then(|| "it might shrink further with a higher --most-runs".into()),
    ];
    list(heading, notes.into_iter().flatten())
}
