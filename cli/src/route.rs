//! `fieldtrial route`.

use std::path::PathBuf;

use serde_json::json;
use terrain_data::routes::{Options, Route};

use crate::console::Console;
use crate::{Outcome, Status};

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
}

pub fn execute(Command::Info(args): &Command, console: Console) -> Outcome {
    let options = Options {
        name: args.name.clone(),
        crs: args.crs.clone(),
        points: args.points.clone(),
        settles_for_first: true,
    };
    let (route, warnings) = console.heeding(|warnings| Route::read(&args.file, &options, warnings))?;
    let (count, length) = (route.points.len(), route.length());
    let (first, last) = (*route.points[0], *route.points[count - 1]);
    let mut text =
        format!("line `{}`: {count} points, {length:.1} m\n  from {first}\n  to   {last}", route.name);
    if route.lines.len() > 1 {
        text += "\nall lines:";
        text.extend(route.lines.iter().map(|(name, count)| format!("\n  `{name}`: {count} points")));
    }
    let lines: Vec<_> =
        route.lines.iter().map(|(name, count)| json!({ "name": name, "point_count": count })).collect();
    let document = json!({
        "name": route.name, "point_count": count, "length_m": length, "first_point": first, "last_point": last,
        "lines": lines, "warnings": warnings,
    });
    console.result(&document, text);
    Ok(Status::Passed)
}
