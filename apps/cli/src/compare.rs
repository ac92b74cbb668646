//! `fieldtrial compare`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use config::units::NUMBER;
use config::{InputError, InputErrors, YamlDocument};
use record::{RecordReader, ReportFormat, RunFolder};
use reports::RunComparison;
use scoring::{MetricValue, Report};
use serde_json::{Map, Value};

use crate::terminal::Terminal;
use crate::{CommandResult, ExitStatus};

#[derive(clap::Args)]
pub struct Args {
    /// The baseline: a run's folder, or a report.json
    #[arg(value_name = "A")]
    before: PathBuf,
    /// The run to compare with the baseline
    #[arg(value_name = "B")]
    after: PathBuf,
    /// Also count any value that gets worse by more than this share, such as 10%, as a regression
    #[arg(long, value_name = "SHARE", value_parser = share)]
    tolerance: Option<f64>,
}

pub fn execute(args: &Args, terminal: Terminal) -> CommandResult {
    let (mut before, mut after) = (read(&args.before)?, read(&args.after)?);
    let mut notes = Vec::new();
    let is_upgrade = before.scoring_version != after.scoring_version;
    if is_upgrade {
        notes.extend(score_by_todays_rules(&mut before, &args.before));
        notes.extend(score_by_todays_rules(&mut after, &args.after));
    }
    let mut comparison = RunComparison::new(&before, &after, args.tolerance);
    comparison.notes.extend(notes);
    comparison.notes.extend(changes_of_mission([&args.before, &args.after]));
    if before.field_log.is_some() || after.field_log.is_some() {
        let [first, second] =
            [&args.before, &args.after].map(|path| RecordReader::open(&folder_of(path)).ok());
        comparison.track_distance_m =
            first.zip(second).and_then(|(first, second)| scoring::distance_between_tracks(first, second));
    }
    if is_upgrade {
        comparison.doubt_regressions();
    }
    terminal.styled().result(&comparison, &comparison);
    Ok(match comparison.regressions[..] {
        _ if comparison.void_cause().is_some() => ExitStatus::Invalid,
        [] => ExitStatus::Passed,
        _ => ExitStatus::Failed,
    })
}

/// Names the keys in which the missions differ, if both runs have their folders.
fn changes_of_mission(runs: [&Path; 2]) -> Option<String> {
    let [before, after] = runs.map(|path| {
        let document = YamlDocument::read(&folder_of(path).resolved_mission()).ok()?;
        let mut mission: Map<String, Value> = document.decode().ok()?;
        // These have notes of their own.
        mission.retain(|key, _| !["name", "seed", "parameters"].contains(&key.as_str()));
        Some(Value::Object(mission))
    });
    let keys = differing_keys(&before?, &after?);
    (!keys.is_empty()).then(|| format!("the missions differ in `{}`", keys.join("`, `")))
}

/// Each with its path.
fn differing_keys(before: &Value, after: &Value) -> Vec<String> {
    let Some((one, other)) = before.as_object().zip(after.as_object()) else { return Vec::new() };
    let keys: BTreeSet<_> = one.keys().chain(other.keys()).filter(|key| before[key] != after[key]).collect();
    let paths = |key: &String| match &differing_keys(&before[key], &after[key])[..] {
        [] => vec![key.clone()],
        inner => inner.iter().map(|rest| format!("{key}.{rest}")).collect(),
    };
    keys.into_iter().flat_map(paths).collect()
}

fn folder_of(path: &Path) -> RunFolder {
    RunFolder::existing(if path.is_dir() { path } else { path.parent().unwrap_or(path) })
}

/// Replaces a report of other rules by what its record gives now, where that can be done. Says what became of it.
fn score_by_todays_rules(stored: &mut Report, path: &Path) -> Option<String> {
    if stored.scoring_version == Report::SCORING_VERSION {
        return None;
    }
    let folder = folder_of(path);
    let cause = format!("{} was scored by version {} of the rules", path.display(), stored.scoring_version);
    Some(match scoring::assess(&folder).ok().filter(|again| again.digest == stored.digest) {
        None => {
            format!("{cause}, and its record is not beside it; give the run's folder, or make the run again")
        }
        Some(again) if own_criteria(&again) != own_criteria(stored) => format!(
            "{cause}, and on other criteria than its mission's; score it again with `fieldtrial score --criteria`"
        ),
        Some(again) => {
            *stored = again;
            format!("{cause}, so it was scored again from its record, by version {}", Report::SCORING_VERSION)
        }
    })
}

/// The limit of each criterion that is not a standing one, by its vehicle and name.
fn own_criteria(report: &Report) -> BTreeMap<(&str, &str), Option<MetricValue>> {
    let metrics = report.metrics.iter();
    metrics.filter_map(|it| Some(((it.vehicle.as_str(), it.criterion.as_deref()?), it.limit))).collect()
}

/// A bare 10 is far more likely to mean 10 % than 1000 %, so it is refused.
pub fn share(text: &str) -> Result<f64, InputError> {
    NUMBER
        .parse(text, 0.0..=if text.contains('%') { 100.0 } else { 0.99 })
        .map_err(|_| InputError::new(format!("`{text}` is not a share")).help("write it like 10% or 0.1"))
}

fn read(path: &Path) -> Result<Report, InputErrors> {
    let folder = RunFolder::existing(path);
    let file = if path.is_dir() { folder.report(ReportFormat::Json) } else { path.to_owned() };
    if path.is_dir() && !file.exists() {
        return Ok(scoring::assess(&folder)?);
    }
    let unreadable = |error: serde_json::Error| {
        InputError::new(format!("{} is not a whole report: {error}", file.display()))
            .help("give a run's folder, or its report.json")
    };
    let stored: serde_json::Value = serde_json::from_str(&config::read_text(&file)?).map_err(unreadable)?;
    if let Some(version) = stored["version"].as_u64().filter(|version| *version > Report::VERSION.into()) {
        Err(
            InputError::new(format!("{} is of version {version}", file.display())).help("upgrade fieldtrial")
        )?;
    }
    Ok(serde_json::from_value(stored).map_err(unreadable)?)
}
