//! `fieldtrial compare`.

use std::path::{Path, PathBuf};

use assessment::Report;
use input::units::NUMBER;
use input::{Fault, Faults};
use record::{Format, RunFolder};
use reports::Comparison;

use crate::console::Console;
use crate::{Outcome, Status};

#[derive(clap::Args)]
pub struct Args {
    /// The baseline: a run's folder, or a report.json
    #[arg(value_name = "A")]
    before: PathBuf,
    /// The run to hold against it
    #[arg(value_name = "B")]
    after: PathBuf,
    /// Also count any value that gets worse by more than this share, such as 10%, as a regression
    #[arg(long, value_name = "SHARE", value_parser = share)]
    tolerance: Option<f64>,
}

pub fn execute(args: &Args, console: Console) -> Outcome {
    let (before, after) = (read(&args.before)?, read(&args.after)?);
    let comparison = Comparison::new(&before, &after, args.tolerance);
    console.result(&comparison, &comparison);
    Ok(match comparison.regressions[..] {
        _ if comparison.is_void() => Status::Invalid,
        [] => Status::Passed,
        _ => Status::Failed,
    })
}

/// A bare 10 is far more likely to mean 10 % than 1000 %, so it is refused.
fn share(text: &str) -> Result<f64, Fault> {
    NUMBER
        .parse(text, 0.0..=if text.contains('%') { 100.0 } else { 0.99 })
        .map_err(|_| Fault::new(format!("`{text}` is not a share")).help("write it like 10% or 0.1"))
}

fn read(path: &Path) -> Result<Report, Faults> {
    let folder = RunFolder::existing(path);
    let file = if path.is_dir() { folder.report(Format::Json) } else { path.to_owned() };
    if path.is_dir() && !file.exists() {
        return Ok(assessment::assess(&folder)?);
    }
    let unreadable = |error: serde_json::Error| {
        Fault::new(format!("{} is not a whole report: {error}", file.display()))
            .help("give a run's folder, or its report.json")
    };
    let stored: serde_json::Value = serde_json::from_str(&input::read_text(&file)?).map_err(unreadable)?;
    if let Some(version) = stored["version"].as_u64().filter(|version| *version > Report::VERSION.into()) {
        Err(Fault::new(format!("{} is of version {version}", file.display())).help("upgrade fieldtrial"))?;
    }
    Ok(serde_json::from_value(stored).map_err(unreadable)?)
}
