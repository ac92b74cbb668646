//! `fieldtrial terrain sample`.

use config::InputError;
use serde_json::json;
use terrain_data::ElevationInspection;
use world::GeoPoint;

use super::ElevationFlags;
use crate::terminal::Terminal;
use crate::{CommandResult, ExitStatus};

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub struct Args {
    /// WGS 84 latitude, in degrees
    #[arg(long, value_name = "L")]
    lat: Option<f64>,
    /// WGS 84 longitude, in degrees
    #[arg(long, value_name = "L")]
    lon: Option<f64>,
    /// In place of --lon: the easting, in the file's own coordinates
    #[arg(long)]
    x: Option<f64>,
    /// In place of --lat: the northing, in the file's own coordinates
    #[arg(long)]
    y: Option<f64>,
    #[command(flatten)]
    elevation: ElevationFlags,
}

pub fn execute(args: &Args, terminal: Terminal) -> CommandResult {
    let (elevation, warnings) =
        terminal.with_warnings(|warnings| {
            let mut open = || ElevationInspection::open(&args.elevation.options(), warnings);
            match (args.lat, args.lon, args.x, args.y) {
                (Some(lat), Some(lon), None, None) => open()?.elevation_at(GeoPoint { lat, lon }, warnings),
                (None, None, Some(x), Some(y)) => open()?.elevation_at_xy(x, y, warnings),
                _ => Err(InputError::new("this is not a whole position")
                    .help("give --lat and --lon, or --x and --y")),
            }
        })?;
    terminal.result(&json!({ "elevation_m": elevation, "warnings": warnings }), format!("{elevation:.3} m"));
    Ok(ExitStatus::Passed)
}
