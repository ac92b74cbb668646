//! From a failed run to a small mission that fails in the same way.
//!
//! Parts are taken away, many at a time and then singly, for as long as the failure stays. It is easy to slip into
//! another failure on the way, so the nearest run that passed is shrunk alongside, and must go on passing.

mod parts;
mod paths;

use std::io::Write;
use std::path::{Path, PathBuf};

use config::store::InputStore;
use config::{InputError, InputErrors, YamlDocument};
use reports::kit::one_line;
use scoring::{MetricResult, Report};
use serde::Serialize;
use serde_json::Value;

use crate::file_error;
use crate::folder::{CampaignFolder, CampaignHeader};
use crate::launcher::RunLauncher;
use crate::outcome::label;
use crate::preflight::locate;
use crate::results::RunResult;
use crate::summary::CampaignSummary;
use crate::text::as_flags;

/// A failure that is farther than this from where it was, in metres, is another one.
const SAME_PLACE: f64 = 10.0;

/// What shrinking came to.
#[derive(Debug, Serialize)]
pub struct ShrinkResult {
    /// The small mission.
    pub file: PathBuf,
    /// The run that it was made from.
    pub run: String,
    /// How it fails.
    pub failure: String,
    /// The settings with which it meets that criterion, if any run of the campaign passed.
    pub passes_with: Vec<String>,
    /// The size of the mission, before and after.
    pub bytes: [usize; 2],
    /// How many runs it took.
    pub runs: usize,
    /// Whether no one part could be taken away too. Otherwise the runs were used up.
    pub is_minimal: bool,
}

/// Shrinks one failure.
pub struct FailureShrinker<'a> {
    /// The campaign that the run is of.
    pub header: &'a CampaignHeader,
    /// What starts its runs.
    pub launcher: &'a RunLauncher,
    /// The file to write.
    pub out: &'a Path,
    /// It stops after about so many runs.
    pub most_runs: usize,
    /// Is told the runs so far and the mission's size, at each step forward.
    pub show: &'a dyn Fn(usize, usize),
}

/// The missions as they stand, and the failure that they must keep.
struct ShrinkState {
    failing: Value,
    passing: Option<Value>,
    target: MetricResult,
    /// No others may join them.
    failed: Vec<String>,
    runs: usize,
}

impl FailureShrinker<'_> {
    /// Shrinks the run whose id starts so, or else the worst.
    pub fn shrink(&self, summary: &CampaignSummary, id: Option<&str>) -> Result<ShrinkResult, InputErrors> {
        let run = choose(summary, id)?;
        let failing = self.mission_of(run)?;
        let report = self.run(&failing).map_err(InputError::new)?;
        let failed: Vec<&MetricResult> =
            report.metrics.iter().filter(|metric| metric.passed == Some(false)).collect();
        let time = |metric: &MetricResult| metric.failure.as_ref().map_or(f64::MAX, |failure| failure.time_s);
        // The first failure is often the cause of the rest.
        let recurring = failed.iter().filter(|metric| run.failed_criteria().contains(&label(metric)));
        let target = recurring.min_by(|a, b| time(a).total_cmp(&time(b))).ok_or_else(|| {
            InputError::new(format!("run {} did not fail again in the same way", run.id))
                .help("check that its files are unchanged; a stack that depends on timing needs lock-step")
        })?;
        let (target, failed) = ((*target).clone(), failed.into_iter().map(label).collect());
        let mut case = ShrinkState { failing, passing: None, target, failed, runs: 1 };
        if let Some(neighbour) = nearest_pass(summary, run) {
            let passing = self.mission_of(neighbour)?;
            case.passing = self.tries(&mut case, &passing, ShrinkState::is_met).then_some(passing);
        }

        let before = to_yaml(&case.failing).len();
        while self.sweep(&mut case) {}
        let passes_with =
            case.passing.as_ref().map(|passing| parts::settings_between(&case.failing, passing, ""));
        let shrunk = ShrinkResult {
            file: self.out.to_owned(),
            run: run.id.clone(),
            failure: format!(
                "{}: {}",
                label(&case.target),
                case.target.reason.as_deref().unwrap_or_default()
            ),
            passes_with: passes_with.unwrap_or_default(),
            bytes: [before, to_yaml(&case.failing).len()],
            runs: case.runs,
            is_minimal: case.runs < self.most_runs,
        };
        let text = shrunk_comment(&shrunk, &summary.name) + &to_yaml(&case.failing);
        std::fs::write(self.out, text).map_err(file_error(self.out))?;
        Ok(shrunk)
    }

    /// Tries each collection once, and says whether anything went.
    fn sweep(&self, case: &mut ShrinkState) -> bool {
        let before = case.failing.clone();
        for pointer in parts::collections(&before, &case.target.vehicle) {
            let mut chunk = parts::size(&case.failing, &pointer);
            while chunk > 0 {
                let mut end = parts::size(&case.failing, &pointer);
                while end > 0 && case.runs < self.most_runs {
                    let start = end.saturating_sub(chunk);
                    self.try_without(case, |mission| parts::without(mission, &pointer, start..end));
                    end = start;
                }
                chunk = if chunk == 1 { 0 } else { chunk.div_ceil(2) };
            }
        }
        case.failing != before
    }

    fn try_without(&self, case: &mut ShrinkState, shrink: impl Fn(&Value) -> Value) {
        let (failing, passing) = (shrink(&case.failing), case.passing.as_ref().map(&shrink));
        let mut target = None;
        let fails_alike = |case: &ShrinkState, report: &Report| {
            target = case.same_failure(report).cloned();
            target.is_some()
        };
        if failing != case.failing
            && self.tries(case, &failing, fails_alike)
            && passing.as_ref().is_none_or(|passing| self.tries(case, passing, ShrinkState::is_met))
        {
            // Its place stays the first one's, or it could creep away.
            case.target.reason = target.and_then(|target| target.reason);
            (case.failing, case.passing) = (failing, passing);
            (self.show)(case.runs, to_yaml(&case.failing).len());
        }
    }

    /// A mission that does not load is not counted as a run.
    fn tries(
        &self,
        case: &mut ShrinkState,
        mission: &Value,
        is_good: impl FnOnce(&ShrinkState, &Report) -> bool,
    ) -> bool {
        let report = self.run(mission);
        case.runs += usize::from(report.is_ok());
        report.is_ok_and(|report| is_good(case, &report))
    }

    /// From a file beside the one to be written, so that the same paths serve.
    fn run(&self, mission: &Value) -> Result<Report, String> {
        let attempt = || {
            let mut file =
                tempfile::Builder::new().prefix(".shrinking").suffix(".yaml").tempfile_in(self.folder()?)?;
            file.write_all(to_yaml(mission).as_bytes())?;
            let scratch = tempfile::tempdir()?;
            Ok(self.launcher.run(file.path(), &[], &CampaignFolder::at(scratch.path()), "shrunk"))
        };
        attempt().map_err(|error: std::io::Error| format!("{}: {error}", self.out.display()))?
    }

    fn folder(&self) -> std::io::Result<PathBuf> {
        self.out.parent().unwrap_or(Path::new("")).join(".").canonicalize()
    }

    /// With its parts included and its values filled in.
    fn mission_of(&self, run: &RunResult) -> Result<Value, InputErrors> {
        let (file, settings) = run.recipe(&self.header.campaign.design);
        let file = locate(file, &self.header.home);
        let (mission, store) = InputStore::keep(|| missions::load(&file, &settings));
        let mission = mission?;
        let mut tree: Value =
            YamlDocument::parse(&mission.resolved, &file)?.without("parameters").decode()?;
        tree["name"] = mission.name.into();
        let (read, folder) = (Vec::from_iter(store.files()), self.folder().map_err(file_error(self.out))?);
        parts::change_texts(&mut tree, &|text| paths::rebase(text, &read, &folder));
        parts::name_criteria(&mut tree);
        parts::tidy(&mut tree);
        Ok(tree)
    }
}

impl ShrinkState {
    fn counterpart<'a>(&self, report: &'a Report) -> Option<&'a MetricResult> {
        report.metrics.iter().find(|metric| label(metric) == label(&self.target))
    }

    fn is_met(&self, report: &Report) -> bool {
        self.counterpart(report).is_some_and(|metric| metric.passed == Some(true))
    }

    /// The same criterion fails in the same way, at the same place and with the same things, and no new one does.
    fn same_failure<'a>(&self, report: &'a Report) -> Option<&'a MetricResult> {
        const METRES_PER_DEGREE: f64 = 111_200.0;
        let metric = self.counterpart(report).filter(|metric| metric.status == self.target.status)?;
        let (was, is) = (self.target.failure.as_ref()?, metric.failure.as_ref()?);
        // Not by `position`: the origin may move with a route's first point.
        let degrees = libm::hypot(is.lat - was.lat, (is.lon - was.lon) * libm::cos(was.lat.to_radians()));
        let mut failed = report.metrics.iter().filter(|metric| metric.passed == Some(false));
        let is_same = degrees * METRES_PER_DEGREE <= SAME_PLACE && is.objects == was.objects;
        (is_same && failed.all(|metric| self.failed.contains(&label(metric)))).then_some(metric)
    }
}

fn choose<'a>(summary: &'a CampaignSummary, id: Option<&str>) -> Result<&'a RunResult, InputError> {
    let has_failed = |run: &&RunResult| run.passed() == Some(false);
    let Some(id) = id else {
        return summary
            .worst_runs()
            .find(has_failed)
            .ok_or_else(|| InputError::new("no run of this campaign failed"));
    };
    match summary.runs.iter().filter(has_failed).filter(|run| run.id.starts_with(id)).collect::<Vec<_>>()[..]
    {
        [run] => Ok(run),
        _ => Err(InputError::new(format!("`{id}` does not name one failed run"))
            .help("take an id from the campaign's report")),
    }
}

/// With the same seed, if there is one.
fn nearest_pass<'a>(summary: &'a CampaignSummary, failed: &'a RunResult) -> Option<&'a RunResult> {
    let distance = |run: &RunResult| {
        let values = summary.design.parameters.iter().zip(run.point.iter().zip(&failed.point));
        let gaps = values.map(|(parameter, (a, b))| match parameter.range() {
            Some(range) => (a - b).abs() / range.width(),
            None => f64::from(a != b),
        });
        (run.seed != failed.seed, gaps.sum::<f64>())
    };
    let passes = summary.runs_of(&failed.mission).filter(|run| run.passed() == Some(true));
    passes.min_by(|a, b| distance(a).partial_cmp(&distance(b)).unwrap_or(std::cmp::Ordering::Equal))
}

fn to_yaml(mission: &Value) -> String {
    let json = mission.to_string();
    YamlDocument::parse(&json, Path::new("")).map_or(json, |document| document.to_yaml())
}

/// The head of a shrunk mission's file.
fn shrunk_comment(shrunk: &ShrinkResult, campaign: &str) -> String {
    let mut lines = vec![
        format!("Shrunk from run {} of the campaign `{campaign}`. It fails for this reason:", shrunk.run),
        format!("  {}", shrunk.failure),
    ];
    if !shrunk.passes_with.is_empty() {
        lines.push(format!("It meets that criterion with {}", as_flags(&shrunk.passes_with)));
    }
    lines.iter().map(|line| format!("# {}\n", one_line(line))).collect()
}
