//! `fieldtrial plan`.

use std::path::{Path, PathBuf};
use std::time::Instant;

use config::units::LENGTH;
use config::{InputError, did_you_mean};
use runtime::arguments::seconds;
use serde_json::json;
use terrain_data::RiskMap;
use terrain_data::routes::{self, PatrolRequest};
use world::GeoPoint;

use crate::mission_args::place;
use crate::terminal::Terminal;
use crate::{CommandResult, ExitStatus};

#[derive(clap::Args)]
pub struct Args {
    /// A raster in any CRS, whose values are risk
    #[arg(value_name = "RASTER")]
    file: PathBuf,
    /// Where the route starts
    #[arg(long, value_name = "LAT,LON", value_parser = place, allow_hyphen_values = true)]
    start: GeoPoint,
    /// Where it ends [default: at the start]
    #[arg(long, value_name = "LAT,LON", value_parser = place, allow_hyphen_values = true)]
    end: Option<GeoPoint>,
    /// The greatest length of the route, such as 40km
    #[arg(long, value_name = "D", value_parser = |text: &str| LENGTH.parse(text, PatrolRequest::RANGES))]
    range: f64,
    /// The side of the cells that risk is averaged over [default: a twentieth of the range, or of the raster]
    #[arg(long, value_name = "D", value_parser = |text: &str| LENGTH.parse(text, PatrolRequest::CELLS))]
    cell: Option<f64>,
    /// How many of the riskiest cells to choose among; up to 15, the route is always the best
    #[arg(long, value_name = "N", default_value_t = PatrolRequest::USUAL_NODES)]
    nodes: usize,
    /// Stop with the best route so far after this much wall-clock time
    #[arg(long, value_name = "T", value_parser = seconds, default_value = "30 s")]
    time_limit: f64,
    /// Which of the raster's bands
    #[arg(long, value_name = "N", default_value_t = 1)]
    band: usize,
    /// An EPSG code, WKT or a PROJ string [default: the file's]
    #[arg(long, value_name = "C")]
    crs: Option<String>,
    /// Write the route as .kml, .gpx, .geojson, .gpkg, .csv, .plan, .waypoints or .yaml
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Replace that file
    #[arg(long, requires = "out")]
    overwrite: bool,
}

pub fn execute(args: &Args, terminal: Terminal) -> CommandResult {
    let out = args
        .out
        .as_deref()
        .map(|path| Ok::<_, InputError>((path, format_of(path, args.overwrite)?)))
        .transpose()?;
    let patrol = PatrolRequest {
        map: RiskMap { file: args.file.clone(), band: args.band, crs: args.crs.clone(), cell: args.cell },
        ends: [args.start, args.end.unwrap_or(args.start)],
        range: args.range,
        nodes: args.nodes,
    };
    let started = Instant::now();
    let has_time = || started.elapsed().as_secs_f64() < args.time_limit;
    let (plan, warnings) = terminal.with_warnings(|warnings| {
        patrol.plan(|point| Some(routes::as_written(point)), &has_time, warnings)
    })?;

    let mut text = plan.summary();
    if let Some((path, format)) = out {
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        std::fs::write(path, routes::write(&format, &name, &plan.points)?).map_err(|error| {
            InputError::new(format!("cannot write {}: {error}", path.display())).help("give another --out")
        })?;
        text += &format!("\nIt is in {}, which a mission takes as a vehicle's `route`.", path.display());
    } else {
        text.extend(plan.points.iter().map(|point| format!("\n  {point}")));
    }
    let mut document = json!(plan);
    document["warnings"] = json!(warnings);
    terminal.result(&document, text);
    Ok(ExitStatus::Passed)
}

/// Planning takes time, so what is wrong with the file's name is found first.
fn format_of(path: &Path, overwrite: bool) -> Result<String, InputError> {
    let format = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    if !routes::FORMATS.contains(&format.as_str()) {
        Err(InputError::new(format!("{} does not end in a format of routes", path.display()))
            .help(did_you_mean(&format, routes::FORMATS)))
    } else if path.exists() && !overwrite {
        Err(InputError::new(format!("{} is already there", path.display()))
            .help("choose another --out, or add --overwrite"))
    } else {
        Ok(format)
    }
}
