//! `fieldtrial init`.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{self, Component, Path, PathBuf};

use config::{InputError, InputErrors};
use scenario::Scenario;
use serde_json::json;
use terrain_data::routes::{ImportedRoute, RouteFileOptions};
use terrain_data::{Columns, ElevationInspection, InspectionOptions};
use world::GeoPoint;

use crate::mission_args::place;
use crate::terminal::Terminal;
use crate::terrain::ElevationFlags;
use crate::{CommandResult, ExitStatus};

const SPEED_KMH: f64 = 15.0;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    elevation: ElevationFlags,
    /// The route's file
    route: PathBuf,
    /// The mission to write; it must not exist
    #[arg(long, value_name = "FILE", default_value = "mission.yaml")]
    out: PathBuf,
    /// Which line, where the route's file has several
    #[arg(long, value_name = "N")]
    route_name: Option<String>,
    /// The route's CRS [default: its file's, or --crs]
    #[arg(long, value_name = "C")]
    route_crs: Option<String>,
    /// The columns of the route's table, such as time,x,y
    #[arg(long, value_name = "NAMES")]
    route_columns: Option<Columns>,
    /// Where x = y = 0 is, for files on a local grid
    #[arg(long, value_name = "LAT,LON", value_parser = place, allow_hyphen_values = true)]
    origin: Option<GeoPoint>,
}

pub fn execute(args: &Args, terminal: Terminal) -> CommandResult {
    let out = args.out.display();
    let unwritable = |error: std::io::Error| match error.kind() {
        ErrorKind::AlreadyExists => {
            InputError::new(format!("{out} exists already")).help("give another --out")
        }
        _ => InputError::new(format!("cannot write {out}: {error}")).help("give another --out"),
    };
    let mut file = File::create_new(&args.out).map_err(unwritable)?;
    // The time limit follows from the route, which only a mission can place on its site.
    let mut draft = || -> Result<Scenario, InputErrors> {
        file.write_all(mission_text(args, 1.0).as_bytes()).map_err(unwritable)?;
        let mission = missions::load(&args.out, &[])?;
        let minutes =
            2.0 * mission.vehicles[0].route.as_ref().map_or(0.0, world::Route::length) / 1e3 / SPEED_KMH
                * 60.0
                + 1.0;
        fs::write(&args.out, mission_text(args, minutes.ceil())).map_err(unwritable)?;
        Ok(mission)
    };
    let mission =
        draft().map_err(|errors| swapped(args).map_or(errors, InputErrors::from)).inspect_err(|_| {
            _ = fs::remove_file(&args.out);
            terminal.note(format_args!(
                "{out} is not written, as it would have these errors (see `fieldtrial init --help`):"
            ));
        })?;
    mission.warnings.iter().for_each(|warning| terminal.warn(warning));
    let document = json!({ "mission": out.to_string(), "warnings": mission.warnings });
    terminal.result(&document, format!("wrote {out}; next: fieldtrial run {out}"));
    Ok(ExitStatus::Passed)
}

/// An error, if the route's file holds heights and the elevation's does not.
fn swapped(args: &Args) -> Option<InputError> {
    let (options, route) = (args.elevation.options(), args.route.display().to_string());
    let opens = |files: Vec<String>| {
        ElevationInspection::open(&InspectionOptions { files, ..options.clone() }, &mut Vec::new()).is_ok()
    };
    let is_route = || {
        ImportedRoute::read(
            &args.route,
            &RouteFileOptions { settles_for_first: true, ..RouteFileOptions::default() },
            &mut Vec::new(),
        )
        .is_ok()
    };
    let first = options
        .files
        .first()
        .filter(|first| !opens(vec![(*first).clone()]) && opens(vec![route.clone()]) && !is_route())?;
    let rest = options.files[1..].iter().chain([&route, first]).map(String::as_str);
    let error = InputError::new(format!(
        "{route} holds heights, and {first} does not: the elevation comes first, and the route last"
    ));
    Some(error.help(format!("type `fieldtrial init {}`", rest.collect::<Vec<_>>().join(" "))))
}

fn mission_text(args: &Args, minutes: f64) -> String {
    let options = args.elevation.options();
    let file = |path: &Path| quoted(&relative_to(path, &args.out).to_string_lossy());
    let files = match &options.files.iter().map(|name| file(Path::new(name))).collect::<Vec<_>>()[..] {
        [one] => one.clone(),
        several => format!("[{}]", several.join(", ")),
    };
    let classes = options.ground_classes.map(|classes| format!("{classes:?}"));
    let (band, nodata) =
        (options.band.map(|band| band.to_string()), options.nodata.map(|it| format!("{:?}", it.0)));
    let name = options.name.as_deref().map(quoted);
    let elevation =
        with_keys(files, [("name", name), ("ground_classes", classes), ("band", band), ("nodata", nodata)]);
    let [name, crs] = [&args.route_name, &args.route_crs].map(|value| value.as_deref().map(quoted));
    let columns = args.route_columns.as_ref().map(Columns::to_yaml);
    let route = with_keys(file(&args.route), [("name", name), ("crs", crs), ("columns", columns)]);
    let origin = args.origin.map(|GeoPoint { lat, lon }| format!("{{lat: {lat}, lon: {lon}}}"));
    let site = [
        setting("crs", options.crs.as_deref().map(quoted), "EPSG:32617", "for files that do not say theirs"),
        setting("vertical_unit", options.vertical_unit.map(|unit| unit.to_string()), "ft", "m, ft or us-ft"),
        setting("origin", origin, "{lat: 35.1, lon: -79.1}", "x = y = 0; by default, the route's start"),
        setting(
            "smoothing",
            options.smoothing.map(|radius| format!("{radius} m")),
            "10 m",
            "for stair-stepped heights",
        ),
        setting("margin", None, "300 m", "how much ground is read round the route"),
        setting("resolution", None, "1 m", "by default, as fine as the file"),
    ]
    .concat();
    let name = quoted(&args.route.file_stem().unwrap_or_default().to_string_lossy());
    let time_limit = format!("time_limit: {minutes} min");
    format!(
        "\
# `fieldtrial check` finds this file's faults, and `fieldtrial run` runs it.
# Paths are relative to this file. A bare number is SI, but an angle needs `deg` or `rad`.
version: 1
name: {name}
site:
  elevation: {elevation}
{site}vehicles:
  ugv:
    model: fed_alpha
    driver: waypoint                    # or ros: your stack drives
    sensors: [lidar, camera, odometry]
    # The vehicle starts at the first point, facing the second.
    route: {route}
    speed: {SPEED_KMH} km/h
    # reach: 3 m                        # how near it must pass each waypoint
{time_limit:<39} # twice what the route takes at that speed, and a minute
"
    )
}

/// A key of the site, or else an example of it as a comment.
fn setting(key: &str, value: Option<String>, example: &str, meaning: &str) -> String {
    let entry = value.map_or(format!("# {key}: {example}"), |value| format!("{key}: {value}"));
    format!("  {entry:<37} # {meaning}\n")
}

/// A file's name alone, or with the keys that are given.
fn with_keys<const COUNT: usize>(file: String, keys: [(&str, Option<String>); COUNT]) -> String {
    let keys: String =
        keys.into_iter().filter_map(|(key, value)| Some(format!(", {key}: {}", value?))).collect();
    if keys.is_empty() { file } else { format!("{{file: {file}{keys}}}") }
}

/// A JSON string is a YAML string, whatever it holds.
fn quoted(text: &str) -> String {
    json!(text).to_string()
}

/// How a mission at `mission` names `file`: by a relative path, unless that would climb to the root.
fn relative_to(file: &Path, mission: &Path) -> PathBuf {
    // `..` leads out of the real folder, not out of a link to it.
    let real = |path: &Path| {
        let whole = path::absolute(path).unwrap_or(path.to_owned());
        let folder = whole.parent().and_then(|folder| folder.canonicalize().ok());
        folder.zip(whole.file_name()).map_or(whole.clone(), |(folder, name)| folder.join(name))
    };
    let (file, folder) = (real(file), real(mission).with_file_name(""));
    let shared = file.components().zip(folder.components()).take_while(|(one, other)| one == other).count();
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    match up.chain(file.components().skip(shared)).collect::<PathBuf>() {
        _ if shared <= 1 => file,
        relative if relative.as_os_str().is_empty() => ".".into(),
        relative => relative,
    }
}
