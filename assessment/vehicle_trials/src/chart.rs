//! Line plots, drawn together on one sheet.

use nalgebra::Vector2;
use plotters::coord::Shift;
use plotters::prelude::*;
use world::MapRectangle;

/// In pixels.
const PANEL: (u32, u32) = (460, 330);
const HEADING: u32 = 50;
const COLUMNS: usize = 3;
/// Of Okabe and Ito's colours, which the colour-blind can tell apart.
const COLOURS: [RGBColor; 3] = [RGBColor(0, 114, 178), RGBColor(213, 94, 0), RGBColor(0, 158, 115)];
const FONT: &str = "sans-serif";

type DrawResult = Result<(), DrawingAreaErrorKind<std::io::Error>>;

/// One plot.
pub struct Chart {
    title: String,
    /// Of x and y.
    labels: [&'static str; 2],
    /// With their names, which may be empty.
    lines: Vec<(String, Vec<[f64; 2]>)>,
    is_isometric: bool,
}

impl Chart {
    /// With the labels of its axes, and no lines yet.
    pub fn new(title: impl Into<String>, x: &'static str, y: &'static str) -> Self {
        Self { title: title.into(), labels: [x, y], lines: Vec::new(), is_isometric: false }
    }

    /// With one more line.
    pub fn line(mut self, name: impl Into<String>, points: Vec<[f64; 2]>) -> Self {
        const MOST_POINTS: usize = 1500;
        let stride = points.len().div_ceil(MOST_POINTS).max(1);
        let thinned = points.iter().step_by(stride).chain(points.last()).copied().collect();
        self.lines.push((name.into(), thinned));
        self
    }

    /// With a unit as long across as up, so that a circle is round.
    pub fn isometric(self) -> Self {
        Self { is_isometric: true, ..self }
    }

    fn draw(&self, panel: &DrawingArea<SVGBackend, Shift>) -> DrawResult {
        /// Width over height, within the axes.
        const ASPECT: f64 = 1.55;
        let points = self.lines.iter().flat_map(|(_, points)| points).map(|&point| point.into());
        let area = MapRectangle::around(points)
            .unwrap_or(MapRectangle { min: [0.0; 2].into(), max: [1.0; 2].into() });
        let size = area.size().map(|side| if side > 1e-6 { 1.06 * side } else { 2.0 });
        let mut area = MapRectangle::centred(area.centre(), size);
        let has_legend = self.lines.iter().any(|(name, _)| !name.is_empty());
        if has_legend {
            area.max.y += 0.13 * self.lines.len() as f64 * size.y;
        }
        if self.is_isometric {
            let height = area.size().y.max(size.x / ASPECT);
            area = MapRectangle::centred(area.centre(), Vector2::new(ASPECT, 1.0) * height);
        }
        let MapRectangle { min, max } = area;

        let mut chart = ChartBuilder::on(panel)
            .caption(&self.title, (FONT, 19))
            .margin(12)
            .x_label_area_size(40)
            .y_label_area_size(55)
            .build_cartesian_2d(min.x..max.x, min.y..max.y)?;
        let mut mesh = chart.configure_mesh();
        mesh.x_desc(self.labels[0]).y_desc(self.labels[1]).label_style((FONT, 15)).x_labels(8).y_labels(8);
        mesh.x_label_formatter(&tick_label).y_label_formatter(&tick_label);
        mesh.max_light_lines(0).bold_line_style(BLACK.mix(0.1)).draw()?;
        for ((name, points), colour) in self.lines.iter().zip(COLOURS.into_iter().cycle()) {
            let pen = colour.stroke_width(2);
            let drawn = chart.draw_series(LineSeries::new(points.iter().map(|&[x, y]| (x, y)), pen))?;
            drawn.label(name).legend(move |(x, y)| PathElement::new([(x, y), (x + 18, y)], pen));
        }
        if has_legend {
            let mut legend = chart.configure_series_labels();
            legend.position(SeriesLabelPosition::UpperLeft).margin(6).legend_area_size(24);
            legend.label_font((FONT, 15)).background_style(WHITE.mix(0.7)).draw()?;
        }
        Ok(())
    }
}

/// Without trailing zeros, or a sign on zero.
fn tick_label(value: &f64) -> String {
    ((value * 1e6).round() / 1e6 + 0.0).to_string()
}

/// An SVG document.
pub fn sheet(title: &str, charts: &[Chart]) -> String {
    // XML has no way to write these, and the rest is escaped for us.
    let title =
        title.replace(|letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}'), " ");
    let rows = charts.len().div_ceil(COLUMNS);
    let mut document = String::new();
    let mut draw = || -> DrawResult {
        let size = (PANEL.0 * COLUMNS as u32, HEADING + PANEL.1 * rows as u32);
        let whole = SVGBackend::with_string(&mut document, size).into_drawing_area();
        whole.fill(&WHITE)?;
        let (heading, rest) = whole.split_vertically(HEADING);
        heading.draw_text(&title, &(FONT, 28).into(), (20, 16))?;
        charts
            .iter()
            .zip(rest.split_evenly((rows, COLUMNS)))
            .try_for_each(|(chart, panel)| chart.draw(&panel))?;
        whole.present()
    };
    draw().expect("drawing into a string does no I/O");
    document
}
