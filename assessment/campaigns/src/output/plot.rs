//! Where a mission passes and fails, over two parameters, as SVG.

use indexmap::IndexMap;
use plotters::coord::ranged1d::Ranged;
use plotters::coord::types::RangedCoordf64;
use reports::kit::{Element, element};

use super::words;
use crate::parameter::{Parameter, ParameterValues};
use crate::results::RunResult;
use crate::summary::{CampaignSummary, MissionSummary, PassFailBoundary};

const SIZE: [f64; 2] = [720.0, 440.0];
/// The edges of the frame: left and right, bottom and top.
const FRAME: [[f64; 2]; 2] = [[84.0, 708.0], [392.0, 10.0]];
/// Keeps marks at the ends of a range off the frame.
const INSET: f64 = 14.0;

/// A parameter with its index, or else the seed.
struct PlotAxis {
    parameter: Parameter,
    index: Option<usize>,
}

/// One for each searched parameter, or else one for the parameter that matters most, against the next.
pub(super) fn of(summary: &CampaignSummary, mission: &MissionSummary) -> Vec<Element> {
    let design = &summary.design;
    let axis = |name: &String| {
        let index = design.parameters.iter().position(|parameter| parameter.name == *name)?;
        Some(PlotAxis { parameter: design.parameters[index].clone(), index: Some(index) })
    };
    let ranked = || mission.effects.iter().map(|effect| &effect.parameter);
    let plot = |upward: &String, boundary: Option<&PassFailBoundary>| {
        let seeds = ParameterValues::OneOf(design.seeds.iter().map(u64::to_string).collect());
        let seed = PlotAxis { parameter: Parameter { name: "seed".into(), values: seeds }, index: None };
        let across = ranked().find(|name| *name != upward).and_then(axis).unwrap_or(seed);
        Some(VerdictPlot { summary, mission, axes: [across, axis(upward)?] }.draw(boundary))
    };
    match mission.boundaries[..] {
        [] => ranked().take(1).filter_map(|name| plot(name, None)).collect(),
        _ => mission
            .boundaries
            .iter()
            .filter_map(|boundary| plot(&boundary.parameter, Some(boundary)))
            .collect(),
    }
}

struct VerdictPlot<'a> {
    summary: &'a CampaignSummary,
    mission: &'a MissionSummary,
    axes: [PlotAxis; 2],
}

impl VerdictPlot<'_> {
    fn draw(&self, boundary: Option<&PassFailBoundary>) -> Element {
        let [across, upward] = self.axes.each_ref().map(|axis| &axis.parameter.name);
        let title = format!("Verdicts by {upward} and {across}");
        let svg = element("svg").with("viewBox", format_args!("0 0 {} {}", SIZE[0], SIZE[1]));
        let svg =
            svg.with("role", "img").with("aria-label", &title).lines([0, 1].map(|side| self.scale(side)));
        let svg =
            svg.lines(self.marks()).lines(boundary.into_iter().flat_map(|boundary| self.curves(boundary)));
        let keys = [
            ("pass", "● passed"),
            ("fail", "✕ failed"),
            ("mixed", "◆ some of each"),
            ("unjudged", "○ no verdict"),
            ("edge", "━ boundary"),
        ];
        let drawn = svg.to_string();
        let keys = keys.into_iter().filter(|(class, _)| drawn.contains(&format!("class=\"{class}\"")));
        let legend = element("p")
            .class("legend")
            .children(keys.map(|(class, text)| element("span").class(class).text(text)));
        element("figure").class("map").children([element("h3").text(title), svg, legend])
    }

    fn pixel(&self, side: usize, coordinate: f64) -> f64 {
        let [start, end] = FRAME[side];
        let inset = INSET.copysign(end - start);
        ((start + inset + self.axes[side].parameter.share(coordinate) * (end - start - 2.0 * inset)) * 10.0)
            .round()
            / 10.0
    }

    fn coordinate(&self, side: usize, run: &RunResult) -> f64 {
        let seed = || self.summary.design.seeds.iter().position(|seed| *seed == run.seed).unwrap_or(0) as f64;
        self.axes[side].index.map_or_else(seed, |index| run.point[index])
    }

    fn scale(&self, side: usize) -> Element {
        let (parameter, [[left, right], [bottom, top]]) = (&self.axes[side].parameter, FRAME);
        let text =
            |[x, y]: [f64; 2], anchor| element("text").with("x", x).with("y", y).with("text-anchor", anchor);
        let ticks = ticks(parameter).into_iter().flat_map(|(coordinate, label)| {
            let at = self.pixel(side, coordinate);
            let (line, text) = match side {
                0 => (format!("M{at} {top}V{bottom}"), text([at, bottom + 17.0], "middle")),
                _ => (format!("M{left} {at}H{right}"), text([left - 7.0, at + 4.0], "end")),
            };
            [element("path").class("grid").with("d", line), text.text(label)]
        });
        let unit = parameter
            .range()
            .filter(|range| !range.unit.is_empty())
            .map(|range| format!(" ({})", range.unit));
        let title = match side {
            0 => text([(left + right) / 2.0, SIZE[1] - 8.0], "middle"),
            _ => text([-(top + bottom) / 2.0, 14.0], "middle").with("transform", "rotate(-90)"),
        };
        element("g")
            .children(ticks)
            .child(title.class("title").text(&parameter.name).text(unit.unwrap_or_default()))
    }

    /// Runs that fall on the same spot share a mark, which also bounds the page's size.
    fn marks(&self) -> impl Iterator<Item = Element> {
        const SPOT: f64 = 4.0;
        let mut spots: IndexMap<[i32; 2], Vec<&RunResult>> = IndexMap::new();
        let place = |run: &RunResult| [0, 1].map(|side| self.pixel(side, self.coordinate(side, run)));
        for run in self.summary.runs_of(&self.mission.name) {
            spots.entry(place(run).map(|at| (at / SPOT) as i32)).or_default().push(run);
        }
        let crowding = if spots.len() > 400 { 0.6 } else { 1.0 };
        spots.into_values().map(move |runs| {
            let ([x, y], r) =
                (place(runs[0]), crowding * if runs.iter().any(|run| run.is_sample) { 5.0 } else { 2.5 });
            let [passed, failed] =
                [true, false].map(|wanted| runs.iter().filter(|run| run.passed() == Some(wanted)).count());
            let circle = element("circle").with("cx", x).with("cy", y).with("r", r);
            let path = |class, shape: String| element("path").class(class).with("d", shape);
            let (d, w) = (1.6 * r, 1.3 * r);
            let mark = match (passed, failed) {
                (0, 0) => circle.class("unjudged"),
                (_, 0) => circle.class("pass"),
                (0, _) => path(
                    "fail",
                    format!("M{:.1} {:.1}l{d:.1} {d:.1}m0 -{d:.1}l-{d:.1} {d:.1}", x - d / 2.0, y - d / 2.0),
                ),
                _ => path("mixed", format!("M{:.1} {y}l{w:.1} -{w:.1}l{w:.1} {w:.1}l-{w:.1} {w:.1}z", x - w)),
            };
            let conditions = words::conditions(runs[0].seed, &runs[0].parameters);
            mark.child(element("title").text(match runs[..] {
                [run] => format!("{}: {conditions}", run.id),
                _ => format!("{passed} of {} passed, at or near {conditions}", runs.len()),
            }))
        })
    }

    /// Crossings are joined where they differ only in what lies across, and that is a number.
    fn curves(&self, boundary: &PassFailBoundary) -> Vec<Element> {
        let across = &self.axes[0].parameter;
        let feet: IndexMap<&str, &RunResult> =
            self.summary.runs_of(&self.mission.name).map(|run| (run.id.as_str(), run)).collect();
        let mut series: IndexMap<_, Vec<_>> = IndexMap::new();
        for (line, foot) in
            boundary.lines.iter().filter_map(|line| Some((line, *feet.get(line.id.as_str())?)))
        {
            let is_held = |(name, _): &(&String, &String)| **name != across.name || across.range().is_none();
            let held: Vec<_> = line.parameters.iter().filter(is_held).collect();
            series
                .entry((line.seed, held))
                .or_default()
                .push((self.pixel(0, self.coordinate(0, foot)), &line.crossings));
        }
        let curve = |mut lines: Vec<(f64, &Vec<crate::search::BoundaryCrossing>)>| {
            lines.sort_by(|a, b| a.0.total_cmp(&b.0));
            let mut shape = String::new();
            for (index, (x, crossings)) in lines.iter().enumerate() {
                // A neighbour with another number of crossings has no clear counterpart.
                let before = index
                    .checked_sub(1)
                    .map(|index| lines[index])
                    .filter(|(_, own)| own.len() == crossings.len());
                for (nth, crossing) in
                    crossings.iter().enumerate().filter(|(_, crossing)| crossing.is_resolved)
                {
                    let y = self.pixel(1, crossing.middle());
                    shape += &format!("M{:.1} {y}h14", x - 7.0);
                    if let Some((from, earlier)) = before.filter(|(_, own)| own[nth].is_resolved) {
                        shape += &format!("M{from} {}L{x} {y}", self.pixel(1, earlier[nth].middle()));
                    }
                }
            }
            (!shape.is_empty()).then(|| element("path").class("edge").with("d", shape))
        };
        series.into_values().filter_map(curve).collect()
    }
}

/// Round numbers for a range, and as many values of a list as there is room for.
fn ticks(parameter: &Parameter) -> Vec<(f64, String)> {
    const MOST: usize = 8;
    const LONGEST_LABEL: usize = 10;
    let Some(range) = parameter.range() else {
        let label = |step: f64| match parameter.text(step) {
            text if text.chars().count() > LONGEST_LABEL => {
                text.chars().take(LONGEST_LABEL - 1).chain(['…']).collect()
            }
            text => text,
        };
        let steps = parameter.steps();
        return steps.iter().step_by(steps.len().div_ceil(MOST)).map(|step| (*step, label(*step))).collect();
    };
    let round_numbers = RangedCoordf64::from(range.least..range.most).key_points(MOST + 1);
    round_numbers.into_iter().map(|tick| range.rounded(tick)).map(|tick| (tick, tick.to_string())).collect()
}
