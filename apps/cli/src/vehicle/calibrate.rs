//! `fieldtrial calibrate`.

use std::path::{Path, PathBuf};

use ::console::Style;
use calibration::{Calibration, FittedParameter, LogWindows, Window};
use config::{InputError, InputErrors, YamlDocument};
use serde_json::json;

use super::validate::{error_table, read_windows, with_errors};
use super::{ModelArgs, cannot_write};
use crate::log::LogArgs;
use crate::terminal::Terminal;
use crate::{CommandResult, ExitStatus, progress};

const MOST_LOGS: usize = 8;
/// Of each log, in which the vehicle is driven.
const FEWEST_WINDOWS: usize = 9;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    model: ModelArgs,
    /// Bags or tables, with the commands and the motion of real drives; each is on one kind of ground
    #[arg(value_name = "LOG", required = true, num_args = 1..=MOST_LOGS)]
    logs: Vec<PathBuf>,
    /// The vehicle file to write
    #[arg(long, value_name = "FILE.yaml")]
    out: PathBuf,
    /// Replace that file if it is there
    #[arg(long)]
    overwrite: bool,
    #[command(flatten)]
    reading: LogArgs,
}

pub fn execute(args: &Args, terminal: Terminal) -> CommandResult {
    check_out(args)?;
    let (robot, _) = args.model.load(terminal)?;
    let logs = read_logs(args, terminal)?;
    // The links, the looks and the sensors of a URDF are in no vehicle file.
    let mut file =
        if robot.description.is_some() { on_base(&args.model, &args.out)? } else { robot.file.clone() };
    let Calibration { parameters, held_out: [before, after] } =
        calibration::calibrate(&robot.file, &logs, &mut file, progress::of_share("Fitting", terminal))?;
    let heading = "# Written by `fieldtrial calibrate`. For a mission on the same ground, copy `calibration.surfaces` into its `site`.";
    std::fs::write(&args.out, format!("{heading}\n{}", file.to_yaml()))
        .map_err(|error| cannot_write(&args.out, error))?;

    let undetermined: Vec<_> = parameters.iter().filter(|it| !it.determined).map(label).collect();
    let document = json!({
        "file": args.out, "parameters": parameters, "undetermined": undetermined, "held_out_windows": after.window_count(),
        "before": before.errors(), "ideal": before.ideal_errors(),
    });
    let errors = [
        ("fitted model", after.errors()),
        ("model before", before.errors()),
        ("ideal robot", before.ideal_errors()),
    ];
    terminal.result(
        &with_errors(document, after.errors()),
        format_args!(
            "{}\n\nFitted to two thirds of the data, and judged on the other {} windows:\n\n{}\n\nFitted to all of the data, it is in {}",
            reports::kit::table(["Parameter", "Before", "After", "Uncertainty"], parameters.iter().map(row).collect()),
            after.window_count(),
            error_table(errors),
            args.out.display()
        ),
    );
    Ok(ExitStatus::Passed)
}

/// A fit takes long, so what would lose it is found first.
fn check_out(Args { out, overwrite, model, .. }: &Args) -> Result<(), InputError> {
    let refusal = |cause: &str, help| Err(InputError::new(format!("{} {cause}", out.display())).help(help));
    match () {
        _ if !out.extension().is_some_and(|ending| ending == "yaml" || ending == "yml") => {
            refusal("is no name for a vehicle file", "end it in .yaml")
        }
        _ if !folder_of(out).is_dir() => refusal("is in a folder that is not there", "make the folder first"),
        _ if out.exists() && out.canonicalize().ok() == Path::new(&model.model).canonicalize().ok() => {
            refusal("is the model itself", "choose another --out")
        }
        _ if out.exists() && !overwrite => {
            refusal("is already there", "choose another --out, or add --overwrite")
        }
        _ => Ok(()),
    }
}

fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn read_logs(args: &Args, terminal: Terminal) -> Result<Vec<LogWindows>, InputError> {
    let mut logs = Vec::<LogWindows>::new();
    for path in &args.logs {
        let mut log = read_windows(path, &args.reading, terminal)?;
        // Standing still is easy to predict, and would make the errors look small.
        log.windows.retain(Window::is_driven);
        if log.windows.len() < FEWEST_WINDOWS {
            let cause =
                format!("{} has only {} s of driving under commands", path.display(), 2 * log.windows.len());
            return Err(InputError::new(cause)
                .help(format!("a fit needs {} s, and is good with a few minutes", 2 * FEWEST_WINDOWS)));
        }
        if logs.iter().any(|other| other.name == log.name) {
            log.name = format!("{}_{}", log.name, logs.len() + 1);
        }
        logs.push(log);
    }
    Ok(logs)
}

/// A vehicle file that has nothing but a model as its base.
fn on_base(model: &ModelArgs, out: &Path) -> Result<YamlDocument, InputErrors> {
    let [file, folder] =
        [Path::new(&model.model), folder_of(out)].map(|path| path.canonicalize().unwrap_or(path.into()));
    let shared = file.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    let up = folder.components().skip(shared).map(|_| std::path::Component::ParentDir);
    let relative: PathBuf = up.chain(file.components().skip(shared)).collect();
    let arguments: serde_json::Map<_, _> =
        model.xacro_args.iter().map(|(name, value)| (name.clone(), json!(value))).collect();
    let base =
        if arguments.is_empty() { json!(relative) } else { json!({ "file": relative, "args": arguments }) };
    Ok(YamlDocument::parse(&json!({ "version": 1, "base": base }).to_string(), out)?)
}

fn label(parameter: &FittedParameter) -> String {
    parameter.log.as_ref().map_or(parameter.name.into(), |log| format!("{log}: {}", parameter.name))
}

fn row(parameter: &FittedParameter) -> ([String; 4], Style) {
    let cell = |value: Option<f64>| {
        value.map_or("none".into(), |value| format!("{value} {}", parameter.unit).trim_end().into())
    };
    let uncertainty = match parameter.determined {
        true => format!("{:.0} %", (100.0 * parameter.uncertainty).ceil()),
        false => "not determined".into(),
    };
    ([label(parameter), cell(parameter.before), cell(parameter.value), uncertainty], Style::new())
}
