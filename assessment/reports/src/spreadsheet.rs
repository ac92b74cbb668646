//! The metrics as CSV. Rows name their mission and seed, so that the files of many runs can be joined.

use scoring::{CriterionFailure, MetricResult, Report};
use serde::Serialize;

use crate::words::{key, one_line};

const HEADER: [&str; 19] = [
    "mission",
    "seed",
    "verdict",
    "category",
    "vehicle",
    "metric",
    "criterion",
    "phase",
    "value",
    "unit",
    "bound",
    "limit",
    "weight",
    "status",
    "time_s",
    "lat",
    "lon",
    "reason",
    "requirement",
];

pub(crate) fn write(report: &Report) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let rows = report.metrics.iter().map(|metric| row(report, metric));
    for row in [HEADER.map(String::from)].into_iter().chain(rows) {
        writer.write_record(row).expect("memory can be written to");
    }
    String::from_utf8_lossy(&writer.into_inner().expect("memory can be written to")).into()
}

fn row(report: &Report, metric: &MetricResult) -> [String; 19] {
    let optional = |words: &Option<String>| text(words.as_deref().unwrap_or_default());
    let of_failure = |field: fn(&CriterionFailure) -> f64| number(metric.failure.as_ref().map(field));
    [
        text(&report.mission),
        report.seed.to_string(),
        key(report.verdict),
        key(metric.category),
        text(&metric.vehicle),
        text(&metric.name),
        optional(&metric.criterion),
        optional(&metric.phase),
        number(metric.value),
        optional(&metric.unit),
        key(metric.bound),
        number(metric.limit),
        metric.weight.to_string(),
        key(metric.status),
        of_failure(|failure| failure.time_s),
        of_failure(|failure| failure.lat),
        of_failure(|failure| failure.lon),
        optional(&metric.reason),
        optional(&metric.requirement),
    ]
}

/// As JSON has it; empty if it was not measured.
pub fn number(value: Option<impl Serialize>) -> String {
    value.and_then(|value| serde_json::to_string(&value).ok()).unwrap_or_default()
}

/// An apostrophe keeps a spreadsheet from running text as a formula. In much of Europe, `;` starts a new cell.
pub fn text(text: &str) -> String {
    let guard = |part: &str| match part.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@']) {
        true => format!("'{part}"),
        false => part.into(),
    };
    one_line(text).split(';').map(guard).collect::<Vec<_>>().join(";")
}
