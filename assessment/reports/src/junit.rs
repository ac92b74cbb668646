//! The criteria as the test cases of JUnit XML. A run that has not passed always has a failure or an error.

use scoring::{MetricResult, MetricStatus, Report, Verdict};

use crate::markup::{Element, element};
use crate::words;

pub(crate) fn write(report: &Report) -> String {
    let criteria: Vec<&MetricResult> =
        report.metrics.iter().filter(|metric| metric.limit.is_some()).collect();
    let (met, judged) = words::tally(&report.metrics);
    let is_invalid = report.verdict == Verdict::Invalid;
    let with_counts = |name| {
        element(name)
            .with("name", &report.mission)
            .with("tests", criteria.len() + 1)
            .with("failures", judged - met)
            .with("errors", usize::from(is_invalid))
    };
    let error = is_invalid.then(|| problem("error", "invalid", &report.reasons.join("; ")));
    let validity = case(report, "run", "the run is valid").children(error);
    let cases = criteria.iter().map(|metric| criterion(report, metric));
    let suite = with_counts("testsuite")
        .with("skipped", criteria.len() - judged)
        .lines([properties(report), validity].into_iter().chain(cases));
    with_counts("testsuites").lines([suite]).into_xml()
}

fn properties(report: &Report) -> Element {
    let known = [
        ("verdict", Some(words::key(report.verdict))),
        ("score", report.score.map(words::score)),
        ("seed", Some(report.seed.to_string())),
        ("sim_time_s", Some(report.sim_time_s.to_string())),
        ("digest", report.digest.clone()),
        ("aids", Some(words::aids(report))),
    ];
    let property =
        |(name, value): (_, Option<_>)| Some(element("property").with("name", name).with("value", value?));
    element("properties").lines(known.into_iter().filter_map(property))
}

fn case(report: &Report, group: &str, name: &str) -> Element {
    element("testcase").with("classname", format_args!("{}.{group}", report.mission)).with("name", name)
}

fn criterion(report: &Report, metric: &MetricResult) -> Element {
    let skipped = |why| element("skipped").with("message", why);
    let outcome = match metric.status {
        MetricStatus::Passed => None,
        MetricStatus::Failed | MetricStatus::NotEvaluated => {
            Some(problem("failure", &words::key(metric.status), metric.reason.as_deref().unwrap_or_default()))
        }
        MetricStatus::NotApplicable => Some(skipped("the mission withheld the stimulus")),
        MetricStatus::NotJudged => Some(skipped("the run was invalid")),
    };
    let measured = format!("{}: {} (limit: {})", metric.name, words::value(metric), words::limit(metric));
    let requirement = metric.requirement.as_ref().map(|id| {
        element("properties").child(element("property").with("name", "requirement").with("value", id))
    });
    case(report, &words::key(metric.category), &format!("{}: {}", metric.vehicle, words::label(metric)))
        .children(requirement)
        .children(outcome)
        .child(element("system-out").text(measured))
}

/// Some tools show the message, and others the text.
pub fn problem(name: &'static str, kind: &str, message: &str) -> Element {
    element(name).with("type", kind).with("message", message).text(message)
}
