//! The runs under the console's folder.

use std::path::Path;
use std::time::UNIX_EPOCH;

use config::InputError;
use record::{ReportFormat, RunFolder};
use serde_json::{Value, json};

use crate::files;

const MOST_RUNS: usize = 200;

/// Those that have been scored, the newest first.
pub(crate) fn list() -> Vec<Value> {
    let ended = |folder: &Path| {
        RunFolder::existing(folder).report(ReportFormat::Json).metadata().ok()?.modified().ok()
    };
    let folders = files::folders().into_iter().filter(|folder| files::is_run(folder));
    let mut runs: Vec<_> = folders.filter_map(|folder| Some((ended(&folder)?, folder))).collect();
    runs.sort_by(|a, b| b.cmp(a));
    let entries = runs.into_iter().take(MOST_RUNS).filter_map(|(ended, folder)| {
        let mut entry = summary(&folder)?;
        entry["ended"] = ended.duration_since(UNIX_EPOCH).ok()?.as_secs().into();
        Some(entry)
    });
    entries.collect()
}

pub(crate) fn summary(folder: &Path) -> Option<Value> {
    let report = |format| RunFolder::existing(folder).report(format);
    let scored: Value =
        serde_json::from_slice(&config::read_bytes(&report(ReportFormat::Json)).ok()?).ok()?;
    Some(json!({
        "folder": folder.to_str()?, "has_page": report(ReportFormat::Html).is_file(), "mission": scored["mission"],
        "verdict": scored["verdict"], "score": scored["score"], "reasons": scored["reasons"],
    }))
}

pub(crate) fn page(folder: &Path) -> Result<Vec<u8>, InputError> {
    config::read_bytes(&RunFolder::existing(folder).report(ReportFormat::Html))
}
