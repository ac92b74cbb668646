//! `fieldtrial vehicle test`.

use std::path::PathBuf;

use comfy_table::{CellAlignment, Table, TableComponent, presets};
use serde_json::json;
use vehicle_trials::{DivergenceError, IntegrationStep, TrialMeasurement};

use super::{ModelArgs, cannot_write, check_svg_name};
use crate::terminal::Terminal;
use crate::{CommandResult, ExitStatus};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    model: ModelArgs,
    /// Save a sheet of plots
    #[arg(long, value_name = "FILE.svg")]
    plots: Option<PathBuf>,
    /// Integrate in steps half as long, to see whether the results depend on the step
    #[arg(long)]
    half_step: bool,
}

pub fn execute(args: &Args, terminal: Terminal) -> CommandResult {
    check_svg_name(args.plots.as_deref(), "plots are")?;
    let (robot, model) = args.model.load(terminal)?;
    if !robot.assumed.is_empty() {
        terminal.note("These results rest on estimates, which `fieldtrial vehicle info` lists.");
    }
    let name = &model.spec().name;
    let results = match vehicle_trials::prove(
        &model,
        if args.half_step { IntegrationStep::Halved } else { IntegrationStep::Usual },
    ) {
        Ok(results) => results,
        Err(DivergenceError) => {
            let reason = format!("the model of `{}` diverged; check its vehicle file", args.model.model);
            terminal
                .result(&json!({ "vehicle": name, "reasons": [reason] }), format_args!("INVALID: {reason}"));
            return Ok(ExitStatus::Invalid);
        }
    };
    match &args.plots {
        Some(path) => std::fs::write(path, results.plots()).map_err(|error| cannot_write(path, error))?,
        None => terminal.note("Add --plots FILE.svg to see the curves."),
    }
    let step = model.longest_step() / if args.half_step { 2.0 } else { 1.0 };
    terminal.result(
        &json!({ "vehicle": name, "mass_kg": model.mass(), "step_s": step, "tests": results.figures }),
        format_args!(
            "{name} ({:.0} kg, in steps of {:.2} ms)\n\n{}",
            model.mass(),
            step * 1e3,
            table(&results.figures)
        ),
    );
    Ok(ExitStatus::Passed)
}

/// A count as it is, and an amount to at least three figures unless it is next to nothing.
fn rounded(value: f64, unit: &str) -> String {
    let decimals = match value.abs() {
        _ if unit.is_empty() => 0,
        0.001..0.1 => 4,
        0.1..1.0 => 3,
        _ => 2,
    };
    format!("{value:.decimals$}")
}

fn table(figures: &[TrialMeasurement]) -> String {
    let mut table = Table::new();
    table.load_preset(presets::NOTHING).set_style(TableComponent::HeaderLines, '─');
    table.set_header(["Test", "Figure", "Value", "Unit"]);
    for group in figures.chunk_by(|a, b| a.test == b.test) {
        for (index, TrialMeasurement { test, name, value, unit }) in group.iter().enumerate() {
            let shown = value.map_or("not reached".into(), |value| rounded(value, unit));
            table.add_row([if index == 0 { test } else { "" }, name, &shown, value.map_or("", |_| unit)]);
        }
    }
    table
        .column_iter_mut()
        .skip(2)
        .take(1)
        .for_each(|column| column.set_cell_alignment(CellAlignment::Right));
    table.trim_fmt()
}
