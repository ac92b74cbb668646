//! The frame for the map, the list of events, the time slider and the plots.

use scoring::Report;

use super::data::zone_class;
use super::relief::ReliefMap;
use super::with_prose;
use crate::history::{HistoryItem, HistoryItemKind, RunHistory};
use crate::markup::{Element, element};
use crate::words;

pub(super) fn section(report: &Report, history: &RunHistory, relief: Option<&ReliefMap>) -> Element {
    let button = |id, sign, label| {
        element("button").with("id", id).with("title", label).with("aria-label", label).text(sign)
    };
    let stage = element("div").class("stage").children([
        element("noscript").text("The map and the plots need JavaScript."),
        element("svg").with("id", "map").with("role", "img").with("aria-label", "Map of the run, north up"),
        element("div").class("zoom").children([
            button("zoom-in", "+", "Zoom in"),
            button("zoom-out", "−", "Zoom out"),
            button("zoom-fit", "□", "Show all"),
        ]),
        element("div").class("scale").child(element("div").with("id", "scale")),
    ]);
    let left_out = (history.moments_left_out > 0).then(|| {
        element("small").text(format_args!("{} more are in record.mcap.", history.moments_left_out))
    });
    let events = element("ol").with("id", "events").lines(history.moments.iter().map(event));
    element("section").class("playback").lines([
        stage,
        element("div")
            .class("log")
            .children([element("h2").text("What happened"), events])
            .children(left_out),
        legend(history, relief),
        transport(report.sim_time_s),
        element("div").class("plots").with("id", "plots"),
    ])
}

/// What happened, after its number if it is an incident.
pub(super) fn headline(parent: Element, moment: &HistoryItem) -> Element {
    if moment.kind == HistoryItemKind::StackWarning {
        return parent.text(&moment.text);
    }
    with_prose(
        parent.children(moment.number.map(|number| element("span").class("number").text(number))),
        &moment.text,
    )
}

fn event(moment: &HistoryItem) -> Element {
    let time = moment.tick.seconds();
    let button = element("button").with("class", words::key(moment.kind)).with("data-time", time);
    element("li")
        .child(button.children([element("time").text(words::clock(time)), headline(element("span"), moment)]))
}

fn legend(history: &RunHistory, relief: Option<&ReliefMap>) -> Element {
    let entry = |sample: Element, text: &str| element("li").child(sample).text(text);
    let line = |colour| element("i").with("style", format_args!("color: {colour}"));
    let vehicles = history.tracks.iter().filter(|track| track.vehicle.is_some());
    let mut entries: Vec<_> = vehicles.map(|track| entry(line(track.colour()), &track.name)).collect();
    entries.extend(
        history
            .tracks
            .iter()
            .find(|track| track.vehicle.is_none())
            .map(|track| entry(line(track.colour()), "actors")),
    );
    entries.extend(history.routes.first().map(|_| entry(element("i").class("dashed"), "route to drive")));
    let view = &history.stack_view;
    entries.extend(
        (!view.plans.is_empty()).then(|| entry(element("i").class("stack-plan"), "the stack's plan")),
    );
    entries
        .extend((!view.beliefs.is_empty()).then(|| entry(element("i").class("belief"), "believed position")));
    for (class, text) in [("no_go", "no-go zone"), ("speed_limit", "speed zone"), ("area", "named zone")] {
        let is_shown = history.zones.iter().any(|zone| zone_class(zone.rule) == class);
        entries
            .extend(is_shown.then(|| entry(element("i").with("class", format_args!("patch {class}")), text)));
    }
    if let Some(relief) = relief {
        entries.extend(relief.has_soft_soil.then(|| entry(element("i").class("patch soil"), "soft soil")));
        entries.push(
            element("li").text(format_args!("north is up; contours every {} m", relief.contour_interval)),
        );
    }
    element("ul").class("legend").children(entries)
}

fn transport(duration: f64) -> Element {
    let slider = element("input").with("id", "slider").with("type", "range").with("aria-label", "Time");
    let usual_rate = if duration > 120.0 { 20 } else { 5 };
    let rates = [1, 5, 20, 100].map(|rate| {
        let option = element("option").with("value", rate).text(format_args!("{rate}×"));
        if rate == usual_rate { option.with("selected", "") } else { option }
    });
    element("div").class("transport").children([
        element("button").with("id", "play").text("Play"),
        element("select").with("id", "rate").with("aria-label", "Rate").children(rates),
        element("div").class("ruler").children([
            element("div").with("id", "marks"),
            slider.with("max", duration).with("step", "any"),
            element("div").with("id", "phases"),
        ]),
        element("span").with("id", "clock"),
    ])
}
