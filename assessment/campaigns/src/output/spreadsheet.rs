//! A row for each run, with its parameters and metrics.

use std::io::Write;

use indexmap::IndexSet;
use reports::kit::{cell_number, cell_text, key};

use crate::summary::CampaignSummary;

pub(super) fn write(summary: &CampaignSummary, file: impl Write) -> csv::Result<()> {
    let outcomes = summary.runs.iter().filter_map(|run| run.outcome.as_ref());
    let metrics: IndexSet<&String> = outcomes.flat_map(|outcome| outcome.metrics.keys()).collect();
    let parameters = &summary.design.parameters;
    let titles =
        parameters.iter().map(|parameter| match parameter.range().filter(|range| !range.unit.is_empty()) {
            Some(range) => cell_text(&format!("{} ({})", parameter.name, range.unit)),
            None => cell_text(&parameter.name),
        });
    let fixed = ["run", "mission", "seed", "is_sample", "verdict", "score", "reasons"].map(String::from);
    let mut writer = csv::Writer::from_writer(file);
    writer.write_record(fixed.into_iter().chain(titles).chain(metrics.iter().map(|name| cell_text(name))))?;
    for run in &summary.runs {
        let fixed = [
            // A spreadsheet would take some bare ids for numbers.
            format!("runs/{}", run.id),
            cell_text(&run.mission),
            run.seed.to_string(),
            run.is_sample.to_string(),
            key(run.verdict()),
            cell_number(run.score()),
            cell_text(&run.reasons().join("; ")),
        ];
        let values = parameters.iter().zip(&run.point).map(|(parameter, at)| match parameter.text(*at) {
            _ if parameter.range().is_some() => at.to_string(),
            text if text.parse::<f64>().is_ok_and(f64::is_finite) => text,
            text => cell_text(&text),
        });
        let measured = metrics
            .iter()
            .map(|name| cell_number(run.outcome.as_ref().and_then(|own| own.metrics.get(*name))));
        writer.write_record(fixed.into_iter().chain(values).chain(measured))?;
    }
    Ok(writer.flush()?)
}
