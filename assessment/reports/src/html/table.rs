//! Metrics as a table, with a row for each and a column for each vehicle.

use scoring::{MetricResult, MetricStatus, Report};

use crate::markup::{Element, element};
use crate::words;

/// The class of a metric's result in the style sheet.
pub(super) fn tone(metric: &MetricResult) -> &'static str {
    metric.passed.map_or("", |passed| if passed { "pass" } else { "fail" })
}

/// The criteria, or the metrics that have no limit.
pub(super) fn of(report: &Report, of_criteria: bool) -> Option<Element> {
    let metrics = || report.metrics.iter().filter(|metric| metric.limit.is_some() == of_criteria);
    let rows = groups(metrics(), |metric| (&metric.name, &metric.criterion, &metric.phase, metric.limit));
    let mut vehicles: Vec<&str> =
        groups(metrics(), |metric| &metric.vehicle).iter().map(|group| group[0].vehicle.as_str()).collect();
    vehicles.sort_by_key(|vehicle| (*vehicle == "all", *vehicle));

    let terms: &[&str] = if of_criteria { &["Limit", "Weight"] } else { &[] };
    let headings = terms.iter().chain(&vehicles).map(|text| element("th").class("figure").text(text));
    let header = element("tr").child(element("th")).children(headings);
    let bodies = rows.chunk_by(|a, b| a[0].category == b[0].category).map(|rows| {
        let category = words::capitalised(&words::key(rows[0][0].category));
        let heading = element("th").with("colspan", 1 + terms.len() + vehicles.len()).text(category);
        element("tbody")
            .child(element("tr").child(heading))
            .lines(rows.iter().map(|metrics| row(metrics, &vehicles)))
    });
    let table = element("table").child(element("thead").child(header)).lines(bodies);
    (!rows.is_empty()).then(|| element("div").class("scroll").child(table))
}

/// Those with the same key, in the order in which each key first comes.
fn groups<'a, Key: PartialEq>(
    metrics: impl Iterator<Item = &'a MetricResult>,
    key: impl Fn(&'a MetricResult) -> Key,
) -> Vec<Vec<&'a MetricResult>> {
    let mut groups: Vec<Vec<&MetricResult>> = Vec::new();
    for metric in metrics {
        match groups.iter_mut().find(|group| key(group[0]) == key(metric)) {
            Some(group) => group.push(metric),
            None => groups.push(vec![metric]),
        }
    }
    groups
}

fn row(metrics: &[&MetricResult], vehicles: &[&str]) -> Element {
    let (first, failed) = (metrics[0], metrics.iter().find(|metric| metric.passed == Some(false)));
    let measure = first.criterion.as_ref().map(|_| words::measure(first));
    let details: Vec<_> =
        measure.into_iter().chain(first.phase.iter().map(|phase| format!("during {phase}"))).collect();
    let name = element("td").text(words::title(first)).child(element("small").text(details.join(", ")));
    let weight = words::rounded(metrics.iter().map(|metric| metric.weight).sum(), 2);
    let terms = [words::limit(failed.unwrap_or(&first)), weight.to_string()];
    let terms = terms
        .iter()
        .filter(|_| first.limit.is_some())
        .map(|text| element("td").class("figure faint").text(text));
    let cells = vehicles.iter().map(|vehicle| {
        metrics.iter().find(|metric| metric.vehicle == *vehicle).map_or(element("td"), |metric| cell(metric))
    });
    element("tr")
        .class(if failed.is_some() { "fail" } else { "" })
        .child(name)
        .children(terms)
        .children(cells)
}

fn cell(metric: &MetricResult) -> Element {
    let text = if metric.status == MetricStatus::NotApplicable {
        words::result(metric.status).into()
    } else {
        words::value(metric)
    };
    let mark = metric.passed.map(|passed| {
        element("span").class("mark").with("title", words::result(metric.status)).text(if passed {
            "✓"
        } else {
            "✗"
        })
    });
    let cell = element("td").with("class", format_args!("figure {}", tone(metric))).text(text).children(mark);
    match &metric.failure {
        Some(failure) => cell.with("data-time", failure.time_s),
        None => cell,
    }
}
