//! `fieldtrial validate`.

use std::path::{Path, PathBuf};

use ::console::Style;
use calibration::{Conditions, Errors, LogWindows, Validation};
use config::{InputError, did_you_mean};
use field_logs::Role;
use serde_json::json;
use vehicles::GroundModel;

use super::{ModelArgs, cannot_write, check_svg_name};
use crate::log::LogArgs;
use crate::terminal::Terminal;
use crate::{CommandResult, ExitStatus};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    model: ModelArgs,
    /// A bag or a table, with the commands and the motion of a real drive
    log: PathBuf,
    /// The ground that was driven on: a bundled surface, or one that the model was calibrated on
    #[arg(long, value_name = "NAME")]
    surface: Option<String>,
    /// Save a sheet of plots
    #[arg(long, value_name = "FILE.svg")]
    plots: Option<PathBuf>,
    #[command(flatten)]
    reading: LogArgs,
}

pub fn execute(args: &Args, terminal: Terminal) -> CommandResult {
    check_svg_name(args.plots.as_deref(), "plots are")?;
    let (_, model) = args.model.load(terminal)?;
    let log = read_windows(&args.log, &args.reading, terminal)?;
    let (surface, conditions) = conditions(&model, args.surface.as_deref(), &log.name)?;
    let (validation, name) = (Validation::new(&model, [(conditions, &log.windows[..])]), &model.spec().name);
    if validation.has_diverged() {
        let reason = format!("the model of `{}` diverged; check its vehicle file", args.model.model);
        terminal.result(&json!({ "vehicle": name, "reasons": [reason] }), format_args!("INVALID: {reason}"));
        return Ok(ExitStatus::Invalid);
    }
    match &args.plots {
        Some(path) => std::fs::write(path, validation.plots(&format!("{name} against {}", log.name)))
            .map_err(|error| cannot_write(path, error))?,
        None => terminal.note("Add --plots FILE.svg to see the curves."),
    }
    let (errors, ideal, [logged, own]) =
        (validation.errors(), validation.ideal_errors(), validation.turn_shares());
    let calm = Conditions { lasting_disturbance: 0.0, ..conditions };
    let undisturbed = if calm == conditions {
        errors
    } else {
        Validation::new(&model, [(calm, &log.windows[..])]).errors()
    };
    let rows = [("model", errors), ("model with no disturbance", undisturbed), ("ideal robot", ideal)];
    let turning = logged.zip(own).map(|(logged, own)| {
        format!("\n\nThe vehicle turned at {logged:.2} of the rate that its wheels implied, and the model at {own:.2}.")
    });
    let document = json!({
        "vehicle": name, "windows": validation.window_count(), "surface": surface, "conditions": conditions, "ideal": ideal,
        "no_disturbance": undisturbed,
        "turn_rate_over_wheel_implied": { "log": logged, "model": own },
    });
    terminal.result(
        &with_errors(document, errors),
        format_args!(
            "{name} on `{surface}`, in {} windows of 2 s\n\n{}{}",
            validation.window_count(),
            error_table(
                rows.into_iter()
                    .enumerate()
                    .filter(|(row, _)| *row != 1 || calm != conditions)
                    .map(|it| it.1)
            ),
            turning.unwrap_or_default()
        ),
    );
    Ok(ExitStatus::Passed)
}

/// The name of the surface, and all that is taken to hold for the log.
fn conditions(
    model: &GroundModel,
    wanted: Option<&str>,
    log: &str,
) -> Result<(String, Conditions), InputError> {
    let (own, bundled) = (&model.spec().calibration, terrain_data::surfaces()?);
    let names = || own.surfaces.keys().map(String::as_str);
    let name = match (wanted, &names().collect::<Vec<_>>()[..]) {
        (Some(name), _) | (None, &[name]) => name,
        (None, []) => "asphalt",
        (None, several) if several.contains(&log) => log,
        (None, several) => Err(InputError::new(format!(
            "this model was calibrated on several surfaces: {}",
            several.join(", ")
        ))
        .help("say which this log was driven on, with --surface"))?,
    };
    let fitted = own.surfaces.get(name).map(|surface| Conditions {
        friction: *surface.friction,
        rolling_resistance: *surface.rolling_resistance,
        slip_stiffness: *surface.slip_stiffness,
        lasting_disturbance: own.logs.get(name).map_or(0.0, |log| *log.lasting_disturbance),
        pose_delay: own.logs.get(name).map_or(0.0, |log| *log.pose_delay),
    });
    let conditions =
        fitted.or_else(|| bundled.iter().find(|surface| surface.name == name).map(Conditions::on));
    conditions.map(|conditions| (name.into(), conditions)).ok_or_else(|| {
        let known = names().chain(bundled.iter().map(|surface| surface.name.as_str()));
        InputError::new(format!("unknown surface `{name}`")).help(did_you_mean(name, known))
    })
}

pub(super) fn read_windows(
    path: &Path,
    reading: &LogArgs,
    terminal: Terminal,
) -> Result<LogWindows, InputError> {
    let log = reading.read(path)?;
    log.warnings.iter().for_each(|warning| terminal.warn(warning));
    let drive = log.drive(&Role::ALL, &reading.topics())?;
    let (windows, file) = (calibration::windows(&drive), path.display());
    if drive.commands.is_empty() {
        return Err(InputError::new(format!("{file} has no commands"))
            .help("record the twists that the vehicle is given, and name them with --command-topic; a table needs `cmd_v` and `cmd_w`"));
    }
    if !windows.iter().any(calibration::Window::is_driven) {
        return Err(InputError::new(format!(
            "{file} has no 2 s in which the vehicle is driven and its motion is measured"
        ))
        .help("it needs commands, and poses with a yaw or else fixes, each at 2 Hz or more"));
    }
    if drive.pose_frame.contains("odom") {
        terminal.warn(
            "the poses are odometry; if that comes from the wheels alone, it cannot show how they slip",
        );
    }
    let stem = path
        .canonicalize()
        .unwrap_or_default()
        .file_stem()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned();
    Ok(LogWindows { name: stem.replace(|letter: char| !letter.is_alphanumeric(), "_"), windows })
}

pub(super) fn with_errors(mut document: serde_json::Value, errors: Errors) -> serde_json::Value {
    for (key, value) in json!(errors).as_object().into_iter().flatten() {
        document[key] = value.clone();
    }
    document
}

pub(super) fn error_table<'a>(rows: impl IntoIterator<Item = (&'a str, Errors)>) -> String {
    let row = |(name, errors): (&str, Errors)| {
        let cell = |error: Option<f64>, unit| {
            error.map_or("not in the log".into(), |error| format!("{error:.3} {unit}"))
        };
        let cells = [
            name.into(),
            cell(errors.position_rmse_m, "m"),
            cell(errors.yaw_rmse_rad, "rad"),
            cell(errors.gyro_yaw_rmse_rad, "rad"),
        ];
        (cells, Style::new())
    };
    reports::kit::table(
        ["RMS error after 2 s", "Position", "Yaw", "Yaw by the gyro"],
        rows.into_iter().map(row).collect(),
    )
}
