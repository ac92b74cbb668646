//! The report as a table for the terminal.

use comfy_table::{CellAlignment, Table, presets};

use crate::{Metric, Report, Value};

impl Report {
    /// The metrics as a plain-text table.
    pub fn table(&self) -> String {
        let mut table = Table::new();
        table.load_preset(presets::NOTHING).set_style(comfy_table::TableComponent::HeaderLines, '─');
        table.set_header(["Category", "Vehicle", "Metric", "Value", "Limit", "Result"]);
        table.add_rows(self.metrics.iter().map(row));
        table
            .column_iter_mut()
            .skip(3)
            .take(2)
            .for_each(|column| column.set_cell_alignment(CellAlignment::Right));
        table.trim_fmt()
    }
}

fn row(metric: &Metric) -> [String; 6] {
    let show = |value: Value| match value {
        Value::Flag(flag) => if flag { "yes" } else { "no" }.into(),
        Value::Count(count) => count.to_string(),
        Value::Amount(amount) => format!("{amount:.2} {}", metric.unit.as_deref().unwrap_or_default()),
    };
    [
        format!("{:?}", metric.category).to_lowercase(),
        metric.vehicle.clone(),
        metric.criterion.clone().unwrap_or(metric.name.clone()),
        metric.value.map_or("not measured".into(), show),
        metric.limit.map(show).unwrap_or_default(),
        metric.passed.map_or("", |passed| if passed { "pass" } else { "FAIL" }).into(),
    ]
}
