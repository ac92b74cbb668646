//! The parts of the page that stand still.

use record::RunInputs;
use scoring::{MetricResult, MetricStatus, Report, RequirementResult};
use world::Tick;

use super::frames::EventImages;
use super::playback::headline;
use super::table::{self, tone};
use super::{section, with_prose};
use crate::history::{HistoryItemKind, RunHistory};
use crate::markup::{Element, element};
use crate::words::{self, capitalised};

pub(super) fn verdict(report: &Report) -> Element {
    let score = report.score.map(|score| {
        element("p")
            .class("score")
            .child(element("b").text(words::score(score)))
            .child(element("small").text(" / 100"))
    });
    let title =
        [element("h1").text(&report.mission), element("p").class("faint").text(words::summary(report))];
    let headline = element("div")
        .class("headline")
        .child(element("p").class("verdict").text(words::verdict(report.verdict)));
    let header = element("header").with("class", words::key(report.verdict));
    let categories = report.metrics.chunk_by(|a, b| a.category == b.category).filter_map(category);
    let aids =
        (!report.aids.is_empty()).then(|| element("small").text(words::driven_with(&words::aids(report))));
    let tested = words::tested(&report.tested)
        .into_iter()
        .map(|(name, value)| (name, vec![element("code").text(value)]));
    let tested: Vec<_> = tested.collect();
    header
        .child(headline.child(element("div").children(title)).children(score))
        .children(reasons(report))
        .children(report.score.map(|_| element("dl").class("categories").children(categories)))
        .children((!tested.is_empty()).then(|| super::facts(tested)))
        .children(aids)
}

/// In the order of time, since the first failure is often the cause of the rest.
fn reasons(report: &Report) -> Option<Element> {
    /// More would push the map off the first screen.
    const MOST_SHOWN: usize = 6;
    let mut times = report.metrics.iter().filter_map(|metric| Some(metric.failure.as_ref()?.time_s));
    let mut timed: Vec<_> = report.reasons.iter().map(|reason| (times.next(), reason)).collect();
    timed.sort_by_key(|(time, _)| time.map(Tick::from_seconds));
    let mut items = timed.into_iter().map(|(time, reason)| {
        let button = |time| {
            element("button").with("data-time", time).text(format_args!("Show {}", words::clock(time)))
        };
        element("li").child(with_prose(element("span"), reason)).children(time.map(button))
    });
    let first = element("ul").class("why").lines(items.by_ref().take(MOST_SHOWN));
    let rest = (report.reasons.len() > MOST_SHOWN).then(|| {
        let summary = element("summary").text(format_args!("and {} more", report.reasons.len() - MOST_SHOWN));
        element("details").children([summary, element("ul").class("why").lines(items)])
    });
    (!report.reasons.is_empty()).then(|| element("div").child(first).children(rest))
}

fn category(metrics: &[MetricResult]) -> Option<Element> {
    let (met, judged) = words::tally(metrics);
    let pips = metrics.iter().filter(|metric| metric.passed.is_some()).map(|metric| {
        element("i")
            .class(tone(metric))
            .with("title", format_args!("{} ({})", words::title(metric), metric.vehicle))
    });
    let count = element("dd")
        .text(format_args!("{met} of {judged} met"))
        .child(element("div").class("pips").children(pips));
    (judged > 0).then(|| {
        element("div").children([element("dt").text(capitalised(&words::key(metrics[0].category))), count])
    })
}

pub(super) fn incidents(history: &RunHistory, frames: &EventImages, clips: &EventImages) -> Option<Element> {
    gallery("Incidents", history, [frames, clips], true)
}

pub(super) fn highlights(history: &RunHistory, frames: &EventImages) -> Option<Element> {
    gallery("Along the way", history, [frames, &EventImages::new()], false)
}

fn gallery(
    title: &str,
    history: &RunHistory,
    [frames, clips]: [&EventImages; 2],
    of_incidents: bool,
) -> Option<Element> {
    let framed = frames.iter().map(|(&index, image)| (&history.moments[index], image, clips.get(&index)));
    let figures = framed
        .filter(|(moment, ..)| (moment.kind == HistoryItemKind::Incident) == of_incidents)
        .map(|(moment, image, clip)| {
            let time = moment.tick.seconds();
            let heading =
                headline(element("p"), moment).child(element("time").class("faint").text(words::clock(time)));
            let reasons = moment.reasons.iter().map(|reason| with_prose(element("p").class("faint"), reason));
            let video = |clip| {
                element("video")
                    .with("controls", "")
                    .with("muted", "")
                    .with("poster", image)
                    .with("src", clip)
            };
            element("figure")
                .with("data-time", time)
                .children(clip.map(video))
                .child(element("img").with("alt", &moment.text).with("src", image))
                .child(element("figcaption").child(heading).children(reasons))
        });
    let figures: Vec<Element> = figures.collect();
    (!figures.is_empty()).then(|| section(title, element("div").class("frames").lines(figures)))
}

pub(super) fn requirements(report: &Report) -> Option<Element> {
    let row = |requirement: &RequirementResult| {
        let [id, criteria, result] = words::requirement(requirement, report);
        let tone = match requirement.status {
            MetricStatus::Passed => "pass",
            MetricStatus::Failed | MetricStatus::NotEvaluated => "fail",
            _ => "",
        };
        let result = element("td").with("class", format_args!("figure {tone}")).text(result);
        element("tr").class(if tone == "fail" { tone } else { "" }).children([
            element("td").text(id),
            element("td").text(criteria),
            result,
        ])
    };
    let [id, criteria, result] = words::REQUIREMENT_HEADINGS.map(|text| element("th").text(text));
    let head = element("thead").child(element("tr").children([id, criteria, result.class("figure")]));
    let table =
        element("table").children([head, element("tbody").lines(report.requirements.iter().map(row))]);
    (!report.requirements.is_empty())
        .then(|| section("Requirements", element("div").class("scroll").child(table)))
}

pub(super) fn criteria(report: &Report) -> Option<Element> {
    table::of(report, true).map(|table| section("Criteria", table))
}

pub(super) fn measurements(report: &Report) -> Option<Element> {
    table::of(report, false).map(|table| section("Other measurements", table))
}

pub(super) fn events(report: &Report) -> Option<Element> {
    let lines = report.events.iter().map(|event| with_prose(element("li"), &words::event(event)));
    (!report.events.is_empty()).then(|| section("Events", element("ul").lines(lines)))
}

pub(super) fn provenance(report: &Report, inputs: Option<&RunInputs>) -> Element {
    /// A mosaic can have thousands.
    const MOST_FILES: usize = 30;
    let (plain, code) =
        (|text: String| element("p").text(text), |text: &str| element("p").child(element("code").text(text)));
    let origin = format!("{}, elevation {:.1} m", report.origin.origin, report.origin.elevation_m);
    let mut facts = vec![
        ("Seed", vec![plain(report.seed.to_string())]),
        (
            "Parameters",
            report.parameters.iter().map(|(name, value)| plain(format!("{name}: {value}"))).collect(),
        ),
        ("Digest", report.digest.as_deref().map(code).into_iter().collect()),
        ("Origin", vec![plain(origin)]),
        ("Link", words::link(report).into_iter().map(plain).collect()),
        ("Input", report.inputs.iter().map(|input| with_prose(element("p"), &input.to_string())).collect()),
        ("Warnings", report.warnings.iter().map(|warning| with_prose(element("p"), warning)).collect()),
    ];
    if let Some(inputs) = inputs {
        let files = inputs.files.iter().take(MOST_FILES).map(|file| {
            let hash = file.sha256.as_deref().unwrap_or("too large to hash");
            plain(format!("{} ", file.path)).child(element("code").class("faint").text(hash))
        });
        let rest = inputs.files.get(MOST_FILES).map(|_| plain("and more, in inputs.json".into()));
        facts.extend([
            ("Mission", vec![plain(inputs.mission.clone())]),
            ("Settings", inputs.settings.iter().map(|setting| code(setting)).collect()),
            ("Files (SHA-256)", files.chain(rest).collect()),
            ("Run by", vec![plain(format!("fieldtrial {}", inputs.fieldtrial))]),
        ]);
    }
    section("The run", super::facts(facts))
}
