//! The report as one page, with no script, which asks for nothing from outside.

use record::{ReportFormat, RunFolder};
use reports::kit::{self, Element, element, key, section, with_prose};

use super::{plot, words};
use crate::effects::ParameterEffect;
use crate::failures::{self, FailureKind};
use crate::folder::{CampaignFolder, LOG};
use crate::requirements::RequirementTally;
use crate::results::{PassCounts, RunResult};
use crate::summary::{CampaignSummary, MissionSummary, PassFailBoundary};

const STYLE: &str = include_str!("../../page/campaign.css");

pub(super) fn write(summary: &CampaignSummary, folder: &CampaignFolder) -> String {
    let missions = summary.missions.iter().filter_map(|mission| findings(summary, mission));
    let parts = [verdict(summary), rates(summary)]
        .into_iter()
        .chain(requirements(summary, folder))
        .chain(what_failed(summary, folder))
        .chain(missions);
    let parts = parts.chain(worst(summary, folder)).chain([provenance(summary)]);
    kit::page(&format!("{}: {}", words::verdict(summary), summary.name), STYLE, parts)
}

fn verdict(summary: &CampaignSummary) -> Element {
    let title = [element("h1").text(&summary.name), element("p").class("faint").text(words::scope(summary))];
    let rate = summary.sample.pass_rate.map(|_| {
        let rate = element("p")
            .child(element("b").text(words::rate(&summary.sample)))
            .child(element("small").text(" passed"));
        element("div")
            .class("score")
            .child(rate)
            .child(element("small").text(format_args!("95 % interval: {}", words::interval(&summary.sample))))
    });
    let word = element("p").class("verdict").text(words::verdict(summary));
    let headline =
        element("div").class("headline").children([word, element("div").children(title)]).children(rate);
    let reasons =
        summary.reasons.iter().map(|reason| element("li").child(with_prose(element("span"), reason)));
    let aids = words::aids(summary).map(|aids| element("small").text(kit::driven_with(&aids)));
    element("header")
        .with("class", summary.verdict.map_or("done".into(), key))
        .child(headline)
        .children((!summary.reasons.is_empty()).then(|| element("ul").class("why").lines(reasons)))
        .children(aids)
}

fn table(headings: &[&str], rows: impl IntoIterator<Item = Element>) -> Element {
    let head = element("tr").children(headings.iter().map(|heading| element("th").text(heading)));
    let parts = [element("thead").child(head), element("tbody").lines(rows)];
    element("div").class("scroll").child(element("table").children(parts))
}

/// A dot at the rate, on a bar that spans its interval.
fn rate_row(name: &str, tally: &PassCounts) -> Element {
    let marks = tally.pass_rate.zip(tally.interval).map(|(rate, [least, most])| {
        let span = format!("left:{:.1}%;right:{:.1}%", 100.0 * least, 100.0 * (1.0 - most));
        [
            element("i").with("style", span),
            element("b").with("style", format_args!("left:{:.1}%", 100.0 * rate)),
        ]
    });
    let bar = element("div")
        .class("rate")
        .with("title", words::interval(tally))
        .children(marks.into_iter().flatten());
    let figures =
        [words::passes(tally), words::rate(tally)].map(|text| element("td").class("count").text(text));
    element("tr")
        .child(element("td").text(name))
        .children(figures)
        .child(element("td").class("bar").child(bar))
}

fn rates(summary: &CampaignSummary) -> Element {
    let row = |mission: &MissionSummary| {
        let sample = &mission.sample;
        let unjudged = [("invalid", sample.invalid), ("still due", sample.missing)]
            .into_iter()
            .filter(|(_, count)| *count > 0);
        let unjudged = unjudged.map(|(name, count)| {
            element("p").text(name).child(element("small").text(format_args!("× {count}")))
        });
        rate_row(&mission.name, sample)
            .child(element("td").class("count").text(words::interval(sample)))
            .child(element("td").children(unjudged))
    };
    let headings = ["Mission", "Passed", "Rate", "", "95 % interval", "With no verdict"];
    let note = words::identical_runs(&summary.sample).map(|note| element("p").class("faint").text(note));
    section(
        "Pass rates",
        element("div").child(table(&headings, summary.missions.iter().map(row))).children(note),
    )
}

fn requirements(summary: &CampaignSummary, folder: &CampaignFolder) -> Option<Element> {
    let row = |(mission, tally): (&str, &RequirementTally)| {
        let example = summary.runs.iter().find(|run| Some(&run.id) == tally.example.as_ref());
        element("tr")
            .class(if tally.failed > 0 { "fail" } else { "" })
            .children(tally.cells(mission)[..5].iter().map(|text| element("td").text(text)))
            .child(element("td").children(example.map(|run| link(run, folder))))
    };
    let rows: Vec<_> = summary.requirements().map(row).collect();
    (!rows.is_empty()).then(|| section("Requirements", table(&RequirementTally::HEADINGS, rows)))
}

fn what_failed(summary: &CampaignSummary, folder: &CampaignFolder) -> Option<Element> {
    let row = |kind: &FailureKind| {
        let run = kind.example;
        let name = element(if kind.is_collision { "b" } else { "span" }).text(&kind.name);
        let conditions = element("small").text(words::conditions(run.seed, &run.parameters));
        element("tr").children([
            element("td").class("kind").child(name),
            element("td").text(&run.mission),
            element("td").class("count").text(kind.runs),
            element("td")
                .child(with_prose(element("p"), &kind.reason))
                .child(element("p").class("example").children([link(run, folder), conditions])),
        ])
    };
    let kinds = failures::kinds(&summary.runs);
    let headings = ["Failure", "Mission", "Runs", "The worst of them"];
    (!kinds.is_empty()).then(|| section("What failed", table(&headings, kinds.iter().map(row))))
}

/// To a run's page, or else to its log.
fn link(run: &RunResult, folder: &CampaignFolder) -> Element {
    let has_page = RunFolder::existing(&folder.run(&run.id)).report(ReportFormat::Html).exists();
    element("a")
        .with("href", format_args!("runs/{}/{}", run.id, if has_page { "report.html" } else { LOG }))
        .child(element("code").text(&run.id))
}

fn findings(summary: &CampaignSummary, mission: &MissionSummary) -> Option<Element> {
    let plots = plot::of(summary, mission);
    let effects = (mission.sample.is_mixed() && !mission.effects.is_empty()).then(|| {
        element("div")
            .class("effects")
            .child(element("h3").text("Which parameters matter"))
            .lines(mission.effects.iter().map(effect))
    });
    let left = element("div")
        .class("maps")
        .lines(plots.iter().cloned())
        .lines(mission.boundaries.iter().map(boundary));
    (!plots.is_empty())
        .then(|| section(&mission.name, element("div").class("findings").child(left).children(effects)))
}

fn effect(effect: &ParameterEffect) -> Element {
    /// A long list would bury the other parameters.
    const MOST_LEVELS: usize = 12;
    let (finding, p) = (words::finding(effect), words::p_value(effect.p_value));
    let detail = format!("{finding}: explains {} (p: {p})", words::explains(effect));
    let heading =
        element("p").child(element("b").text(&effect.parameter)).child(element("small").text(detail));
    let rows = effect.levels.iter().map(|level| rate_row(&level.value, &level.tally));
    let levels = element("table").lines(rows);
    let is_shown = effect.levels.len() <= MOST_LEVELS;
    element("div").child(heading).child(if is_shown { levels } else { folded("Its values", levels) })
}

fn folded(title: &str, content: Element) -> Element {
    element("details").children([element("summary").text(title), content])
}

fn boundary(boundary: &PassFailBoundary) -> Element {
    let rows = boundary.lines.iter().map(|line| {
        let cells = [words::conditions(line.seed, &line.parameters), words::crossings(line, &boundary.unit)];
        element("tr").children(cells.map(|text| element("td").text(text)))
    });
    let title = format!("The boundary in {}, {}", boundary.parameter, words::search_cost(boundary));
    folded(&title, table(&["With", &boundary.parameter], rows))
}

fn worst(summary: &CampaignSummary, folder: &CampaignFolder) -> Option<Element> {
    let row = |run: &RunResult| {
        let reasons = run.causes().into_iter().map(|cause| with_prose(element("p"), &cause.reason));
        let command = folded("Run it again", element("code").text(words::command(summary, run)));
        element("tr").children([
            element("td").child(link(run, folder)),
            element("td")
                .class("count")
                .text(run.score().map_or("invalid".into(), |score| score.to_string())),
            element("td")
                .child(element("b").text(&run.mission))
                .child(element("p").text(words::conditions(run.seed, &run.parameters))),
            element("td").children(reasons).child(command),
        ])
    };
    let runs = table(&["Run", "Score", "Conditions", "Why"], summary.worst_runs().map(row));
    (!summary.worst.is_empty()).then(|| section("The worst runs", runs))
}

fn provenance(summary: &CampaignSummary) -> Element {
    const MOST_FILES: usize = 30;
    let (design, code) = (&summary.design, |text: &str| element("p").child(element("code").text(text)));
    let hashed = |name: &str, hash: &str| {
        element("p").text(format_args!("{name} ")).child(element("code").class("faint").text(hash))
    };
    let missions = design
        .missions
        .iter()
        .map(|own| code(&format!("{} {}", own.file, crate::text::as_flags(&own.settings))));
    let files = summary.fingerprint.files.iter().take(MOST_FILES);
    let facts = vec![
        ("Missions", missions.collect()),
        (
            "Must pass",
            summary
                .required_pass_rate
                .iter()
                .map(|share| element("p").text(crate::text::percent(*share)))
                .collect(),
        ),
        (
            "Stack",
            design
                .stack
                .iter()
                .map(|stack| hashed("Its command may hold secrets, and is not stored. Hash:", stack.hash()))
                .collect(),
        ),
        ("Files (SHA-256)", files.map(|(name, hash)| hashed(name, hash)).collect()),
        ("Run by (BLAKE3)", vec![hashed("fieldtrial", &summary.fingerprint.program)]),
    ];
    section("The campaign", kit::facts(facts))
}
