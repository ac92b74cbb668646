//! The parts of the page that stand still.

use assessment::{Metric, Report};
use record::Inputs;

use super::frames::Frames;
use super::playback::headline;
use super::with_prose;
use crate::markup::{Element, element};
use crate::story::{Kind, Story};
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
    let aids = (!report.aids.is_empty()).then(|| {
        element("small")
            .text(format_args!("Driven with these aids: {}.", words::aids(report).replace('_', " ")))
    });
    header
        .child(headline.child(element("div").children(title)).children(score))
        .children(reasons(report))
        .children(report.score.map(|_| element("dl").class("categories").children(categories)))
        .children(aids)
}

fn reasons(report: &Report) -> Option<Element> {
    /// More would push the map off the first screen.
    const MOST_SHOWN: usize = 5;
    let mut times =
        report.metrics.iter().filter_map(|metric| metric.failure.as_ref()).map(|failure| failure.time_s);
    let mut items = report.reasons.iter().map(|reason| {
        let button = |time| {
            element("button").with("data-time", time).text(format_args!("Show {}", words::clock(time)))
        };
        element("li").child(with_prose(element("span"), reason)).children(times.next().map(button))
    });
    let first = element("ul").class("why").lines(items.by_ref().take(MOST_SHOWN));
    let rest = (report.reasons.len() > MOST_SHOWN).then(|| {
        let summary = element("summary").text(format_args!("and {} more", report.reasons.len() - MOST_SHOWN));
        element("details").children([summary, element("ul").class("why").lines(items)])
    });
    (!report.reasons.is_empty()).then(|| element("div").child(first).children(rest))
}

fn tone(metric: &Metric) -> &'static str {
    metric.passed.map_or("", |passed| if passed { "pass" } else { "fail" })
}

fn category(metrics: &[Metric]) -> Option<Element> {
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

fn section(title: &str, content: Element) -> Element {
    element("section").lines([element("h2").text(title), content])
}

pub(super) fn incidents(story: &Story, frames: &Frames) -> Option<Element> {
    gallery("Incidents", story, frames, true)
}

pub(super) fn highlights(story: &Story, frames: &Frames) -> Option<Element> {
    gallery("Along the way", story, frames, false)
}

fn gallery(title: &str, story: &Story, frames: &Frames, of_incidents: bool) -> Option<Element> {
    let framed = frames.iter().map(|(&index, image)| (&story.moments[index], image));
    let figures = framed.filter(|(moment, _)| (moment.kind == Kind::Incident) == of_incidents).map(
        |(moment, image)| {
            let time = moment.tick.seconds();
            let heading =
                headline(element("p"), moment).child(element("time").class("faint").text(words::clock(time)));
            let reasons = moment.reasons.iter().map(|reason| with_prose(element("p").class("faint"), reason));
            element("figure").with("data-time", time).children([
                element("img").with("alt", &moment.text).with("src", image),
                element("figcaption").child(heading).children(reasons),
            ])
        },
    );
    let figures: Vec<Element> = figures.collect();
    (!figures.is_empty()).then(|| section(title, element("div").class("frames").lines(figures)))
}

pub(super) fn criteria(report: &Report) -> Option<Element> {
    let criteria: Vec<_> = report.metrics.iter().filter(|metric| metric.limit.is_some()).collect();
    let cell = |tag, class, text: &str| element(tag).class(class).text(text);
    let header = [
        ("", "Criterion"),
        ("", "Vehicle"),
        ("figure", "Measured"),
        ("figure", "Limit"),
        ("figure", "Weight"),
        ("", "Result"),
    ];
    let row = |metric: &&Metric| {
        element("tr").class(tone(metric)).children([
            name_cell(metric),
            cell("td", "", &metric.vehicle),
            cell("td", "figure", &words::value(metric)),
            cell("td", "figure", &words::limit(metric)),
            cell("td", "figure faint", &words::rounded(metric.weight, 2).to_string()),
            cell("td", "result", words::result(metric.status)),
        ])
    };
    let groups = criteria.chunk_by(|a, b| a.category == b.category);
    let bodies = groups.map(|group| body(group[0], header.len()).lines(group.iter().map(row)));
    let table = table(header.map(|(class, text)| cell("th", class, text)), bodies);
    (!criteria.is_empty()).then(|| section("Criteria", table))
}

/// A row for each metric, and a column for each vehicle.
pub(super) fn measurements(report: &Report) -> Option<Element> {
    let metrics: Vec<_> = report.metrics.iter().filter(|metric| metric.limit.is_none()).collect();
    let is_same_row = |a: &Metric, b: &Metric| a.name == b.name && a.criterion == b.criterion;
    let vehicles = distinct(&metrics, |a, b| a.vehicle == b.vehicle);
    let row = |first: &&Metric| {
        let cells = vehicles.iter().map(|column| {
            let found =
                metrics.iter().find(|metric| is_same_row(metric, first) && metric.vehicle == column.vehicle);
            element("td").class("figure").text(found.map(|metric| words::value(metric)).unwrap_or_default())
        });
        element("tr").child(name_cell(first)).children(cells)
    };
    let rows = distinct(&metrics, is_same_row);
    let groups = rows.chunk_by(|a, b| a.category == b.category);
    let bodies = groups.map(|group| body(group[0], vehicles.len() + 1).lines(group.iter().map(row)));
    let names = vehicles.iter().map(|metric| element("th").class("figure").text(&metric.vehicle));
    let table = table([element("th").text("Metric")].into_iter().chain(names), bodies);
    (!metrics.is_empty()).then(|| section("Other measurements", table))
}

/// The first of each set that are alike.
fn distinct<'a>(metrics: &[&'a Metric], are_alike: impl Fn(&Metric, &Metric) -> bool) -> Vec<&'a Metric> {
    let is_first = |&index: &usize| !metrics[..index].iter().any(|other| are_alike(other, metrics[index]));
    (0..metrics.len()).filter(is_first).map(|index| metrics[index]).collect()
}

fn name_cell(metric: &Metric) -> Element {
    let measure = metric.criterion.as_ref().map(|_| words::measure(metric));
    let details: Vec<_> =
        measure.into_iter().chain(metric.phase.iter().map(|phase| format!("during {phase}"))).collect();
    element("td").text(words::title(metric)).child(element("small").text(details.join(", ")))
}

/// The start of the rows of a metric's category.
fn body(metric: &Metric, columns: usize) -> Element {
    let heading = element("th").with("colspan", columns).text(capitalised(&words::key(metric.category)));
    element("tbody").child(element("tr").child(heading))
}

fn table(header: impl IntoIterator<Item = Element>, bodies: impl Iterator<Item = Element>) -> Element {
    let table = element("table").child(element("thead").child(element("tr").children(header))).lines(bodies);
    element("div").class("scroll").child(table)
}

pub(super) fn provenance(report: &Report, inputs: Option<&Inputs>) -> Element {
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
    facts.retain(|(_, lines)| !lines.is_empty());
    let facts =
        facts.into_iter().flat_map(|(name, lines)| [element("dt").text(name), element("dd").children(lines)]);
    section("The run", element("dl").class("facts").lines(facts))
}
