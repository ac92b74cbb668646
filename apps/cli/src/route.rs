//! `fieldtrial route`.

use std::path::PathBuf;

use config::InputSummary;
use serde_json::json;
use terrain_data::Columns;
use terrain_data::routes::{ImportedRoute, RouteFileOptions};

use crate::terminal::Terminal;
use crate::{CommandResult, ExitStatus};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Say what a route's file holds
    Info(Args),
}

#[derive(clap::Args)]
pub struct Args {
    /// KML, KMZ, GPX, GeoJSON, a GIS layer, a table, a MAVLink mission, or waypoints in YAML
    file: PathBuf,
    /// An EPSG code, WKT or a PROJ string [default: the file's]
    #[arg(long, value_name = "C")]
    crs: Option<String>,
    /// Which line, where there are several [default: the first]
    #[arg(long, value_name = "N")]
    name: Option<String>,
    /// The table of the points that the file's rows name
    #[arg(long, value_name = "FILE")]
    points: Option<PathBuf>,
    /// A table's columns in order, such as time,x,y; or by heading or number, such as lat=Breite,lon=3
    #[arg(long, value_name = "NAMES")]
    columns: Option<Columns>,
}

pub fn execute(Command::Info(args): &Command, terminal: Terminal) -> CommandResult {
    let options = RouteFileOptions {
        name: args.name.clone(),
        crs: args.crs.clone(),
        points: args.points.clone(),
        columns: args.columns.clone(),
        settles_for_first: true,
    };
    let (read, inputs) = InputSummary::collect(|| {
        terminal.with_warnings(|warnings| ImportedRoute::read(&args.file, &options, warnings))
    });
    let (route, warnings) = read?;
    let (count, length) = (route.points.len(), route.length());
    let (first, last) = (route.points[0], route.points[count - 1]);
    let mut text =
        format!("line `{}`: {count} points, {length:.1} m\n  from {first}\n  to   {last}", route.name);
    let fences: Vec<&str> = route.fences.iter().map(|fence| fence.name.as_str()).collect();
    text.extend(fences.iter().map(|name| format!("\n  with {name}")));
    text.extend(inputs.iter().map(|input| format!("\n{input}")));
    if route.lines.len() > 1 {
        text += "\nall lines:";
        text.extend(route.lines.iter().map(|(name, count)| format!("\n  `{name}`: {count} points")));
    }
    let lines: Vec<_> =
        route.lines.iter().map(|(name, count)| json!({ "name": name, "point_count": count })).collect();
    let document = json!({
        "name": route.name, "point_count": count, "length_m": length, "first_point": first, "last_point": last,
        "lines": lines, "fences": fences, "inputs": inputs, "warnings": warnings,
    });
    terminal.result(&document, text);
    Ok(ExitStatus::Passed)
}
