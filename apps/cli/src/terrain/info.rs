//! `fieldtrial terrain info`.

use serde_json::json;
use terrain_data::{ElevationFileInfo, ElevationInspection, FormatDetails};

use super::ElevationFlags;
use crate::terminal::Terminal;
use crate::{CommandResult, ExitStatus};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    elevation: ElevationFlags,
}

pub fn execute(args: &Args, terminal: Terminal) -> CommandResult {
    let (summary, warnings) = terminal.with_warnings(|warnings| {
        ElevationInspection::open(&args.elevation.options(), warnings)?.summary(warnings)
    })?;
    let mut text: Vec<String> = summary.files.iter().map(describe).collect();
    if summary.files.len() > 1 {
        let [width, height] = summary.ground_size_m;
        text.push(format!("together\n  size     {width:.1} x {height:.1} m"));
    }
    if let Some((low, high)) = summary.south_west.zip(summary.north_east) {
        text.push(format!(
            "  spans    lat {:.6} to {:.6}, lon {:.6} to {:.6}",
            low.lat, high.lat, low.lon, high.lon
        ));
    }
    let mut document = json!(summary);
    document["warnings"] = json!(warnings);
    terminal.result(&document, text.join("\n"));
    Ok(ExitStatus::Passed)
}

fn describe(file: &ElevationFileInfo) -> String {
    let [width, height] = file.ground_size_m;
    let content = match &file.content {
        FormatDetails::Raster { cells: [columns, rows], nodata_cells } => {
            let empty =
                nodata_cells.filter(|&count| count > 0).map(|count| format!(", {count} with no data"));
            let (cell_width, cell_height) = (width / *columns as f64, height / *rows as f64);
            format!(
                "raster   {columns} x {rows} cells of {cell_width:.2} x {cell_height:.2} m{}",
                empty.unwrap_or_default()
            )
        }
        FormatDetails::PointCloud { points, ground_points } => {
            format!("cloud    {points} points, {ground_points} of them ground")
        }
        FormatDetails::Tin { name, vertices, faces, .. } => {
            format!("TIN      `{name}`: {vertices} points, {faces} faces")
        }
    };
    let mut heights = match file.min_m.zip(file.max_m) {
        Some((low, high)) => format!("{low:.2} to {high:.2} m"),
        None => "not measured".into(),
    };
    if file.vertical_unit_m != 1.0 {
        heights += &format!(", from units of {:.7} m", file.vertical_unit_m);
    }
    let crs = file.crs.as_deref().unwrap_or("none");
    format!(
        "{}\n  {content}\n  CRS      {crs}\n  size     {width:.1} x {height:.1} m\n  heights  {heights}",
        file.file
    )
}
