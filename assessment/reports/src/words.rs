//! How all forms of a report put things.

use scoring::{
    EventOutcome, EventStatus, LimitKind, MetricResult, MetricStatus, MetricValue, Report, RequirementResult,
    Verdict, decimals_apart,
};
use serde::Serialize;

/// A control character could move a terminal's cursor, or end a row of a table.
pub(crate) fn printable(letter: char) -> char {
    match letter {
        _ if letter.is_whitespace() && (letter.is_control() || letter > '\u{2027}') => ' ',
        // These turn the text after them round.
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => char::REPLACEMENT_CHARACTER,
        _ if letter.is_control() => char::REPLACEMENT_CHARACTER,
        _ => letter,
    }
}

/// Text that is safe to print in a row.
pub fn one_line(text: &str) -> String {
    text.chars().map(printable).collect()
}

/// What `report.json` calls a category, a status or the like.
pub fn key(choice: impl Serialize) -> String {
    serde_json::to_value(choice).ok().and_then(|key| key.as_str().map(String::from)).unwrap_or_default()
}

pub(crate) fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

pub(crate) fn verdict(verdict: Verdict) -> String {
    key(verdict).to_uppercase()
}

/// The mission's name for a metric, or else our own.
pub(crate) fn label(metric: &MetricResult) -> &str {
    metric.criterion.as_deref().unwrap_or(&metric.name)
}

/// The same, with our own as words: "Route deviation, max".
pub fn title(metric: &MetricResult) -> String {
    metric.criterion.clone().unwrap_or_else(|| capitalised(&measure(metric)))
}

pub(crate) fn measure(metric: &MetricResult) -> String {
    match metric.name.replace("no_go", "no-go").rsplit_once('_') {
        Some((what, statistic @ ("mean" | "max" | "min"))) => format!("{what}, {statistic}"),
        Some((start, end)) => format!("{start} {end}"),
        None => metric.name.clone(),
    }
    .replace('_', " ")
}

fn amount(value: MetricValue, unit: Option<&str>, decimals: usize) -> String {
    match value {
        MetricValue::Flag(flag) => if flag { "yes" } else { "no" }.into(),
        MetricValue::Count(count) => count.to_string(),
        MetricValue::Amount(amount) if unit == Some("J") && amount >= 1e4 => format!("{amount:.0} J"),
        MetricValue::Amount(amount) => {
            format!("{amount:.decimals$} {}", unit.unwrap_or_default()).trim_end().into()
        }
    }
}

/// Two, or as many more as it takes for a limit not to look like zero, or like a value that has failed.
fn decimals(metric: &MetricResult) -> usize {
    let Some(MetricValue::Amount(limit)) = metric.limit else { return 2 };
    let least = decimals_apart(limit, 0.0, 2);
    let failed = metric.value.filter(|_| metric.status == MetricStatus::Failed);
    failed.map_or(least, |value| decimals_apart(value.number(), limit, least))
}

/// When an event took place, or why it did not.
pub(crate) fn event(event: &EventOutcome) -> String {
    let reason = event.reason.as_deref().unwrap_or_default();
    match (event.status, event.time_s) {
        (_, Some(time)) => format!("`{}` took place at {time:.1} s.", event.name),
        (EventStatus::Missed, _) => {
            format!("`{}` did not take place, so the run cannot pass: {reason}.", event.name)
        }
        _ => format!("`{}` did not take place: {reason}.", event.name),
    }
}

/// What was measured, with its unit.
pub fn value(metric: &MetricResult) -> String {
    let missing = if metric.status == MetricStatus::Passed { "infinite" } else { "not measured" };
    metric.value.map_or(missing.into(), |value| amount(value, metric.unit.as_deref(), decimals(metric)))
}

/// What it was held to; empty if nothing.
pub fn limit(metric: &MetricResult) -> String {
    let sign = match (metric.bound, metric.limit) {
        (Some(LimitKind::AtMost), Some(MetricValue::Count(0))) | (Some(LimitKind::Is) | None, _) => "",
        (Some(LimitKind::AtMost), _) => "≤ ",
        (Some(LimitKind::AtLeast), _) => "≥ ",
    };
    let show = |limit| sign.to_owned() + &amount(limit, metric.unit.as_deref(), decimals(metric));
    metric.limit.map(show).unwrap_or_default()
}

pub(crate) fn result(status: MetricStatus) -> &'static str {
    match status {
        MetricStatus::NotJudged => "",
        MetricStatus::Passed => "pass",
        MetricStatus::Failed | MetricStatus::NotEvaluated => "FAIL",
        MetricStatus::NotApplicable => "not applicable",
    }
}

/// The cells of a table of requirements: the identifier, the criteria with their values, and the result.
pub(crate) fn requirement(requirement: &RequirementResult, report: &Report) -> [String; 3] {
    let own = report.metrics.iter().filter(|metric| metric.requirement.as_ref() == Some(&requirement.id));
    let is_shared = report
        .metrics
        .iter()
        .any(|metric| ![&report.metrics[0].vehicle, "all"].contains(&metric.vehicle.as_str()));
    let tell = |metric: &MetricResult| {
        let whose = if is_shared { format!(" ({})", metric.vehicle) } else { String::new() };
        format!("{}{whose}: {}", label(metric), value(metric))
    };
    let result = match requirement.status {
        MetricStatus::NotEvaluated => "FAIL (not evaluated)",
        MetricStatus::NotJudged => "not judged",
        status => result(status),
    };
    [requirement.id.clone(), own.map(tell).collect::<Vec<_>>().join("; "), result.into()]
}

pub(crate) const REQUIREMENT_HEADINGS: [&str; 3] = ["Requirement", "Criteria", "Result"];

/// How many of some criteria were met, and how many were judged.
pub(crate) fn tally<'a>(metrics: impl IntoIterator<Item = &'a MetricResult>) -> (usize, usize) {
    let results = metrics.into_iter().filter_map(|metric| metric.passed);
    results.fold((0, 0), |(met, judged), passed| (met + usize::from(passed), judged + 1))
}

/// One or two sentences on the run as a whole.
pub(crate) fn summary(report: &Report) -> String {
    let time = clock(report.sim_time_s);
    let criteria = match tally(&report.metrics) {
        _ if report.verdict == Verdict::Invalid => {
            return format!("The run stopped at {time}, and is not judged.");
        }
        (met, judged) if met == judged => format!("All {judged} criteria were met."),
        (met, judged) => format!("{} of {judged} criteria failed.", judged - met),
    };
    let what = report.field_log.as_ref().map_or("The run".into(), |log| format!("The real drive of {log}"));
    format!("{criteria} {what} ended at {time}, when {}.", report.ending)
}

pub(crate) fn score(score: f64) -> String {
    format!("{score:.1}").trim_end_matches(".0").into()
}

pub(crate) fn aids(report: &Report) -> String {
    if report.aids.is_empty() { "none".into() } else { report.aids.join(", ") }
}

/// A list of aids as a sentence.
pub fn driven_with(aids: &str) -> String {
    format!("Run with these aids: {}.", aids.replace("built_in", "built-in").replace('_', " "))
}

/// Minutes and seconds.
pub fn clock(seconds: f64) -> String {
    let tenths = (seconds * 10.0).round() as u64;
    format!("{}:{:02}.{}", tenths / 600, tenths % 600 / 10, tenths % 10)
}

/// So that it takes few digits in JSON.
pub(crate) fn rounded(number: f64, decimals: i32) -> f64 {
    (number * 10_f64.powi(decimals)).round() / 10_f64.powi(decimals)
}

/// A line for the link to the stack, and one for each vehicle's commands.
pub(crate) fn link(report: &Report) -> Vec<String> {
    let Some(link) = &report.link else { return Vec::new() };
    let milliseconds = |what: &str, spread: Option<record::MeanAndMax>| {
        spread.map(|it| format!("{what} {:.0} ms (at most {:.0})", it.mean * 1e3, it.max * 1e3))
    };
    let whole = vec![
        Some(link.carrier.clone()),
        link.lock_step_s.map(|period| format!("lock-step of {period} s")),
        link.rate.zip(link.lag_s).map(|(rate, lag)| format!("{lag:.1} s behind {rate} x real time")),
        (link.resets > 0).then(|| format!("attempt {}", link.resets + 1)),
        (link.dropped + link.clamped > 0)
            .then(|| format!("{} dropped and {} clamped", link.dropped, link.clamped)),
    ];
    let of_vehicle = |traffic: &record::CommandStatistics| {
        let rate = traffic.command_rate_hz.map_or(String::new(), |rate| format!(" at {rate:.1} Hz"));
        vec![
            Some(format!("{}: {} commands{rate}", traffic.vehicle, traffic.commands)),
            traffic.longest_gap_s.map(|gap| format!("longest gap {gap:.2} s")),
            milliseconds("latency", traffic.latency_s),
            milliseconds("reply in", traffic.reply_wall_s),
        ]
    };
    let lines = [whole].into_iter().chain(link.vehicles.iter().map(of_vehicle));
    lines.map(|parts| parts.into_iter().flatten().collect::<Vec<_>>().join(", ")).collect()
}

/// What was tested, each fact with its name.
pub(crate) fn tested(stack: &record::TestedStack) -> Vec<(&str, String)> {
    let record::TestedStack { command, commit, commit_of, has_changes, image, labels, before_resuming } =
        stack;
    let commit = commit.as_ref().map(|commit| {
        let of = match commit_of.as_deref() {
            None => String::new(),
            Some(".") => " (of the working folder)".into(),
            Some(path) => format!(" (of {path})"),
        };
        format!(
            "{commit}{of}{}",
            if *has_changes == Some(true) { ", with changes that were not committed" } else { "" }
        )
    });
    let facts = [("Stack", command.clone()), ("Commit", commit), ("Image", image.clone())];
    let earlier = before_resuming.as_deref().map(|(time, stack)| {
        let facts: Vec<_> = tested(stack).iter().map(|(name, value)| format!("{name}: {value}")).collect();
        ("Before resuming", format!("up to {}; {}", clock(*time), facts.join("; ")))
    });
    let labels = labels.iter().map(|(name, value)| (name.as_str(), value.clone()));
    facts.into_iter().filter_map(|(name, value)| Some((name, value?))).chain(labels).chain(earlier).collect()
}
