//! `fieldtrial layer`.

use std::path::PathBuf;

use config::InputSummary;
use reports::kit::one_line;
use serde_json::json;
use terrain_data::{AttributeSummary, Columns, LayerOptions, LayerSummary, summarise_layers};

use crate::terminal::Terminal;
use crate::{CommandResult, ExitStatus};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List a vector file's layers, their attributes, and the values of those
    Info(Args),
}

#[derive(clap::Args)]
pub struct Args {
    /// GeoPackage, a shapefile, GeoJSON, KML, GPX, OpenStreetMap, a table, or a mission plan with fences
    file: PathBuf,
    /// Only this layer [default: all]
    #[arg(long, value_name = "N")]
    layer: Option<String>,
    /// An EPSG code, WKT or a PROJ string [default: the file's]
    #[arg(long, value_name = "C")]
    crs: Option<String>,
    /// A table's columns in order, such as name,x,y; or by heading or number, such as lat=Breite,lon=3
    #[arg(long, value_name = "NAMES")]
    columns: Option<Columns>,
}

pub fn execute(Command::Info(args): &Command, terminal: Terminal) -> CommandResult {
    let options =
        LayerOptions { layer: args.layer.clone(), crs: args.crs.clone(), columns: args.columns.clone() };
    let (read, inputs) = InputSummary::collect(|| {
        terminal.with_warnings(|warnings| summarise_layers(&args.file, &options, warnings))
    });
    let (layers, warnings) = read?;
    let text: Vec<String> =
        layers.iter().map(describe).chain(inputs.iter().map(InputSummary::to_string)).collect();
    terminal.result(&json!({ "layers": layers, "inputs": inputs, "warnings": warnings }), text.join("\n"));
    Ok(ExitStatus::Passed)
}

fn describe(layer: &LayerSummary) -> String {
    const MOST_ATTRIBUTES: usize = 40;
    let counts = [
        (layer.points, "points"),
        (layer.lines, "lines"),
        (layer.polygons, "polygons"),
        (layer.unreadable, "with no whole shape"),
    ];
    let counts: Vec<_> = counts
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, kind)| format!("{kind}: {count}"))
        .collect();
    let mut lines = vec![
        format!("layer `{}`", layer.name),
        format!("  features  {} ({})", layer.features, counts.join(", ")),
        format!("  CRS       {}", layer.crs.as_deref().unwrap_or("none")),
    ];
    if let Some((low, high)) = layer.south_west.zip(layer.north_east) {
        lines.push(format!(
            "  spans     lat {:.6} to {:.6}, lon {:.6} to {:.6}",
            low.lat, high.lat, low.lon, high.lon
        ));
    }
    lines.extend(layer.attributes.iter().take(MOST_ATTRIBUTES).map(describe_attribute));
    lines.extend(
        layer.attributes.get(MOST_ATTRIBUTES).map(|_| "  and more attributes, which --json lists".into()),
    );
    lines.join("\n")
}

fn describe_attribute(attribute: &AttributeSummary) -> String {
    const MOST_VALUES: usize = 8;
    let values = attribute.values.iter().take(MOST_VALUES);
    let mut values: Vec<_> =
        values.map(|(value, count)| format!("{:.40} ({count})", one_line(value))).collect();
    values.extend((attribute.values.len() > MOST_VALUES).then(|| "and more".into()));
    format!(
        "  `{}`: {}",
        one_line(&attribute.name),
        if values.is_empty() { "no values".into() } else { values.join(", ") }
    )
}
