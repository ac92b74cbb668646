//! The report as text for a terminal.

use comfy_table::{CellAlignment, Table, TableComponent, presets};
use console::{Style, style};
use scoring::{MetricResult, Report, Verdict};

use crate::words::{self, one_line};

/// The heading, the metrics and the verdict.
pub fn report(report: &Report) -> String {
    let name = style(one_line(&report.mission)).bold();
    let source = report
        .field_log
        .as_ref()
        .map_or(format!("seed {}", report.seed), |log| format!("real drive: {}", one_line(log)));
    let mut parts = vec![format!("{name} ({source}; aids: {})", words::aids(report))];
    if report.sim_time_s > 0.0 {
        let groups = report.metrics.chunk_by(|a, b| a.category == b.category);
        let rows =
            groups.flat_map(|group| group.iter().enumerate().map(|(index, metric)| row(metric, index == 0)));
        parts.push(table(["Category", "Vehicle", "Metric", "Value", "Limit", "Result"], rows.collect()));
        let requirement = |it: &scoring::RequirementResult| {
            let [id, _, result] = words::requirement(it, report);
            format!("\n  {}: {result}", one_line(&id))
        };
        let requirements: String = report.requirements.iter().map(requirement).collect();
        parts.extend((!requirements.is_empty()).then(|| format!("Requirements:{requirements}")));
        parts.extend(report.link.as_ref().map(|_| format!("Link: {}", words::link(report).join("\n  "))));
    }
    // The cells of a raster that are off the site would only be noise here.
    let partly_used =
        report.inputs.iter().filter(|input| input.left_out.iter().any(|it| !it.examples.is_empty()));
    let inputs: Vec<_> = partly_used.map(|input| one_line(&input.to_string())).collect();
    parts.extend((!inputs.is_empty()).then(|| format!("Input: {}", inputs.join("\n  "))));
    parts.push(verdict(report));
    parts.join("\n\n")
}

/// The verdict, and the reasons for it.
pub fn verdict(report: &Report) -> String {
    let word = style(words::verdict(report.verdict)).bold();
    let word = match report.verdict {
        Verdict::Pass => word.green(),
        Verdict::Fail => word.red(),
        Verdict::Invalid => word.yellow(),
    };
    let mut text = format!("{word} after {:.1} s", report.sim_time_s);
    if let Some(score) = report.score {
        let (met, judged) = words::tally(&report.metrics);
        text += &format!(", with {met} of {judged} criteria met and a score of {}", words::score(score));
    }
    text.extend(report.reasons.iter().map(|reason| format!("\n  - {}", one_line(reason))));
    text
}

fn row(metric: &MetricResult, is_first_of_category: bool) -> ([String; 6], Style) {
    let cells = [
        if is_first_of_category { words::key(metric.category) } else { String::new() },
        metric.vehicle.clone(),
        words::label(metric).into(),
        words::value(metric),
        words::limit(metric),
        words::result(metric.status).into(),
    ];
    (cells, if metric.passed == Some(false) { Style::new().red() } else { Style::new() })
}

/// The two columns before the last hold figures.
pub fn table<const COLUMNS: usize>(header: [&str; COLUMNS], rows: Vec<([String; COLUMNS], Style)>) -> String {
    let mut table = Table::new();
    table.load_preset(presets::NOTHING).set_style(TableComponent::HeaderLines, '─').set_header(header);
    table.add_rows(rows.iter().map(|(cells, _)| cells.each_ref().map(|cell| one_line(cell))));
    let figures = table.column_iter_mut().skip(COLUMNS - 3).take(2);
    figures.for_each(|column| column.set_cell_alignment(CellAlignment::Right));
    let styles = [Style::new(), Style::new()].into_iter().chain(rows.into_iter().map(|(_, style)| style));
    let lines = table.lines().zip(styles).map(|(line, style)| style.apply_to(line.trim_end()).to_string());
    lines.collect::<Vec<_>>().join("\n")
}
