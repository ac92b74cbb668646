//! A suite for each mission, and a case for each run. It has a failure or an error just when the campaign has not passed.

use reports::kit::{Element, element, problem};
use scoring::Verdict;

use super::words;
use crate::results::RunResult;
use crate::summary::{CampaignSummary, MissionSummary};

/// What became of a case.
#[derive(Clone, Copy, PartialEq)]
enum CaseOutcome {
    Passed,
    Failure,
    Error,
    Skipped,
}

pub(super) fn write(summary: &CampaignSummary) -> String {
    let mut all = Vec::new();
    let suite = |mission: &MissionSummary| {
        let (ends, cases): (Vec<CaseOutcome>, Vec<Element>) = cases(summary, mission).unzip();
        all.extend(&ends);
        let skipped = ends.iter().filter(|end| **end == CaseOutcome::Skipped).count();
        counting("testsuite", &mission.name, &ends).with("skipped", skipped).lines(cases)
    };
    let suites: Vec<Element> = summary.missions.iter().map(suite).collect();
    counting("testsuites", &summary.name, &all).lines(suites).into_xml()
}

fn counting(tag: &'static str, name: &str, ends: &[CaseOutcome]) -> Element {
    let count = |wanted| ends.iter().filter(|end| **end == wanted).count();
    let tests = element(tag).with("name", name).with("tests", ends.len());
    tests.with("failures", count(CaseOutcome::Failure)).with("errors", count(CaseOutcome::Error))
}

fn cases<'a>(
    summary: &'a CampaignSummary,
    mission: &'a MissionSummary,
) -> impl Iterator<Item = (CaseOutcome, Element)> {
    let case = move |name: &str, end: CaseOutcome, message: &str| {
        let outcome = match end {
            CaseOutcome::Passed => None,
            CaseOutcome::Failure => Some(problem("failure", "failed", message)),
            CaseOutcome::Error => Some(problem("error", "invalid", message)),
            CaseOutcome::Skipped => {
                Some(element("skipped").with("message", format_args!("failed, as is allowed: {message}")))
            }
        };
        let case = element("testcase").with("classname", format_args!("{}.{}", summary.name, mission.name));
        (end, case.with("name", name).children(outcome))
    };
    let sample = &mission.sample;
    let is_short = summary.misses_pass_rate(sample);
    let rate = summary.required_pass_rate.map(|required| {
        let message =
            format!("{} passed, and {} must", words::passes(sample), crate::text::percent(required));
        case("pass rate", if is_short { CaseOutcome::Failure } else { CaseOutcome::Passed }, &message)
    });
    let run = move |run: &RunResult| {
        let (end, message) = match run.verdict() {
            Some(Verdict::Pass) => (CaseOutcome::Passed, String::new()),
            Some(Verdict::Fail) => {
                (if is_short { CaseOutcome::Failure } else { CaseOutcome::Skipped }, run.reasons().join("; "))
            }
            Some(Verdict::Invalid) => (CaseOutcome::Error, run.reasons().join("; ")),
            None => (CaseOutcome::Error, "the run has not been made".into()),
        };
        case(&words::conditions(run.seed, &run.parameters), end, &format!("{message} (run {})", run.id))
    };
    // Which runs a search makes differs from commit to commit, so they are cases only when something is wrong.
    rate.into_iter()
        .chain(summary.runs_of(&mission.name).filter(|run| run.is_sample || run.passed().is_none()).map(run))
}
