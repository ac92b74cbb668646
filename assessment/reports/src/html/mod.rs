//! The report as one page, which asks for nothing from outside.
//!
//! Its words, tables and pictures are written here and need no script. Those in `page/` draw the map and the plots.

pub(crate) mod data;
mod frames;
mod lead_up;
mod playback;
mod relief;
mod sections;
mod table;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use record::{RunFolder, RunInputs};
use scenario::Scenario;
use scoring::Report;
use sensors::Image;

pub(crate) use self::frames::EventImages;
use self::relief::ReliefMap;
pub use self::relief::backdrop;
use crate::history::RunHistory;
use crate::markup::{Element, element};
use crate::words;

/// The style sheet of every page.
pub const STYLE: &str = include_str!("../../page/page.css");
/// Defines `createMap` and `drawPlots`.
pub const DRAWING_SCRIPT: &str = concat!(
    include_str!("../../page/common.js"),
    include_str!("../../page/map.js"),
    include_str!("../../page/plots.js")
);
const POLICY: &str = "default-src 'none'; img-src data:; media-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

pub(crate) fn write(
    report: &Report,
    history: &RunHistory,
    mission: Option<&Scenario>,
    run: &RunFolder,
    clips: &EventImages,
) -> String {
    let bounds = data::bounds(history);
    let relief = mission.and_then(|mission| ReliefMap::of(&mission.world, bounds, report.sim_time_s));
    let frames = mission.map(|mission| frames::of(mission, history)).unwrap_or_default();
    let data = data::of(report, history, bounds, relief.as_ref());
    let parts = [
        Some(sections::verdict(report)),
        Some(playback::section(report, history, relief.as_ref())),
        sections::incidents(history, &frames, clips),
        // A real drive has no simulated sensors.
        mission.filter(|_| report.field_log.is_none()).and_then(|it| lead_up::sections(it, history, run)),
        sections::requirements(report),
        sections::criteria(report),
        sections::measurements(report),
        sections::events(report),
        sections::highlights(history, &frames),
        Some(sections::provenance(report, RunInputs::read(run).ok().as_ref())),
        Some(element("script").with("id", "run").with("type", "application/json").json(&data)),
        Some(element("script").source(DRAWING_SCRIPT).source(include_str!("../../page/player.js"))),
    ];
    page(&format!("{}: {}", words::verdict(report.verdict), report.mission), "", parts.into_iter().flatten())
}

/// A whole page.
pub fn page(title: &str, more_style: &'static str, parts: impl IntoIterator<Item = Element>) -> String {
    let head = element("head").lines([
        element("meta").with("charset", "utf-8"),
        element("meta").with("http-equiv", "Content-Security-Policy").with("content", POLICY),
        element("meta").with("name", "viewport").with("content", "width=device-width, initial-scale=1"),
        element("link").with("rel", "icon").with("href", "data:,"),
        element("title").text(title),
        element("style").source(STYLE).source(more_style),
    ]);
    let body = element("body").lines(parts);
    format!("<!DOCTYPE html>\n{}\n", element("html").with("lang", "en").lines([head, body]))
}

/// A card with a heading.
pub fn section(title: &str, content: Element) -> Element {
    element("section").lines([element("h2").text(title), content])
}

/// Names, each with its lines. Those that have none are left out.
pub fn facts(facts: Vec<(&str, Vec<Element>)>) -> Element {
    let known = facts.into_iter().filter(|(_, lines)| !lines.is_empty());
    let entries = known.flat_map(|(name, lines)| [element("dt").text(name), element("dd").children(lines)]);
    element("dl").class("facts").lines(entries)
}

/// Adds a sentence to an element, with the names that it has in backticks set in bold.
pub fn with_prose(parent: Element, text: &str) -> Element {
    if !text.matches('`').count().is_multiple_of(2) {
        return parent.text(text);
    }
    text.split('`').enumerate().fold(parent, |parent, (index, part)| match index % 2 {
        0 => parent.text(part),
        _ => parent.child(element("b").text(part)),
    })
}

/// A picture as the address of an image.
pub fn data_url(Image { size, pixels }: &Image<[u8; 3]>) -> String {
    const QUALITY: u8 = 82;
    let ([width, height], mut jpeg) = (size.map(|side| side as u16), Vec::new());
    jpeg_encoder::Encoder::new(&mut jpeg, QUALITY)
        .encode(pixels.as_flattened(), width, height, jpeg_encoder::ColorType::Rgb)
        .expect("a picture has as many pixels as its size says, and at least one");
    format!("data:image/jpeg;base64,{}", BASE64_STANDARD.encode(jpeg))
}
