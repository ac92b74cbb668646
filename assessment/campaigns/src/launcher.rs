//! Runs are made in other processes, so that whatever breaks one harms no other.
//!
//! A run with a stack has a process of its own. Without one, a process makes run after run, and shares what it has
//! loaded among them. It ends with the first run that gets no verdict.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use config::InputError;
use record::{ReportFormat, RunFolder};
use scoring::{Report, Verdict};

use crate::design::CampaignDesign;
use crate::folder::{CampaignFolder, LOG, open_log};
use crate::isolation::{NetworkIsolation, with_folder_hidden};
use crate::parent_watch::RunRequest;
use crate::run_process::RunProcess;
use crate::stack::StackCommand;
use crate::stack_folder;

/// Starts runs.
pub struct RunLauncher {
    /// All that comes before the mission.
    words: Vec<OsString>,
    stack: Option<String>,
    /// Whether the stack is kept from seeing the folders of the runs.
    hides_runs: bool,
    home: PathBuf,
    /// After this long, a run has hung where its own timeout cannot reach.
    patience: Duration,
    /// The processes that wait for another run, if the runs can share them.
    idle: Option<Mutex<Vec<RunProcess>>>,
}

impl RunLauncher {
    /// For the runs of a design, which start in `home` and compute on so many threads each.
    pub fn new(
        design: &CampaignDesign,
        home: &Path,
        program: &Path,
        isolation: NetworkIsolation,
        threads: usize,
    ) -> Result<Self, InputError> {
        let mut words = if design.starts_stack_process() { isolation.wrapper(program)? } else { Vec::new() };
        words.extend([program.into(), "campaign".into(), "tethered".into()]);
        words.extend(
            (design.starts_stack_process() && isolation == NetworkIsolation::Domain)
                .then(|| "--gently".into()),
        );
        // Flags may open links to other systems, which last as long as their process.
        let is_reusable = design.stack.is_none() && design.flags.is_empty();
        words.extend(is_reusable.then(|| "--reusable".into()));
        words.extend(robots::ImportOptions::current().flags().into_iter().map(Into::into));
        words.extend(design.flags.iter().cloned().chain(Self::flags(design, threads)).map(Into::into));
        let patience =
            design.wall_timeout.map_or(Duration::MAX, |limit| Duration::from_secs_f64(2.0 * limit + 30.0));
        let text = |stack: &StackCommand| {
            stack.text().map(String::from).ok_or_else(|| InputError::new("the stack's command is not known"))
        };
        let stack = design.stack.as_ref().map(text).transpose()?;
        let hides_runs = design.starts_stack_process() && isolation == NetworkIsolation::Namespaces;
        Ok(Self {
            words,
            stack,
            hides_runs,
            home: home.to_owned(),
            patience,
            idle: is_reusable.then(Mutex::default),
        })
    }

    /// The flags of `fieldtrial run` that it gives every run, beside the design's own and its stack.
    pub fn flags(design: &CampaignDesign, threads: usize) -> Vec<String> {
        let timeout = design.wall_timeout.map(|limit| format!("--wall-timeout={limit}"));
        let always = ["--overwrite".into(), "--no-html".into(), format!("--threads={threads}")];
        timeout.into_iter().chain(always).collect()
    }

    /// The report of the folder's run `id`, or why there is none. With no stack, a finished run is not made again.
    pub(crate) fn run(
        &self,
        mission: &Path,
        settings: &[String],
        folder: &CampaignFolder,
        id: &str,
    ) -> Result<Report, String> {
        let not_started = |error| format!("the run could not be started: {error}");
        let folder = CampaignFolder::at(&std::path::absolute(folder.path()).map_err(not_started)?);
        let (out, of_stack) = (folder.run(id), folder.stacks().join(id));
        let log = open_log(&out).map_err(not_started)?;
        if self.stack.is_some() {
            stack_folder::prepare(&of_stack, &out).map_err(not_started)?;
        } else if let Some(report) = read_report(&out).filter(|report| report.verdict != Verdict::Invalid) {
            return Ok(report);
        }
        _ = fs::remove_file(RunFolder::existing(&out).report(ReportFormat::Json));
        let stack = self.stack.as_ref().map(|command| match self.hides_runs {
            true => with_folder_hidden(command, &folder.runs()),
            false => command.clone(),
        });
        let mut command = Command::new(&self.words[0]);
        command
            .args(&self.words[1..])
            .args(stack.map(|stack| format!("--stack={stack}")))
            .args(settings.iter().map(|setting| format!("--set={setting}")))
            .args([Path::new("--out"), &out, Path::new("--"), mission])
            .env("FIELDTRIAL_RUN", &of_stack)
            .current_dir(&self.home);
        let request =
            RunRequest { mission: mission.into(), settings: settings.into(), out: out.clone().into() };
        let started = Instant::now();
        let mut process = self.start(&request, command, log).map_err(not_started)?;
        let status = process.wait(self.idle.is_some(), self.patience).map_err(not_started)?;
        if let (None, Some(Ok(mut idle))) = (status, self.idle.as_ref().map(Mutex::lock)) {
            idle.push(process);
        }
        let has_hung = started.elapsed() >= self.patience;
        // What cannot be moved stays where the stack wrote it, and the verdict stands.
        _ = stack_folder::collect(&of_stack, &out);
        read_report(&out).ok_or_else(|| match has_hung {
            true => format!(
                "the run hung beyond its `wall_timeout`, and was killed after {} s",
                self.patience.as_secs()
            ),
            false => last_log_lines(&out, status.unwrap_or_default()),
        })
    }

    /// Hands a run to a process that is idle, or else to a new one.
    fn start(&self, request: &RunRequest, command: Command, log: File) -> io::Result<RunProcess> {
        log.set_len(0)?;
        while let Some(mut process) = self.idle.as_ref().and_then(|idle| idle.lock().ok()?.pop()) {
            if process.ask(request).is_ok() {
                return Ok(process);
            }
        }
        RunProcess::start(command, log)
    }
}

fn read_report(out: &Path) -> Option<Report> {
    serde_json::from_slice(&fs::read(RunFolder::existing(out).report(ReportFormat::Json)).ok()?).ok()
}

fn last_log_lines(out: &Path, status: ExitStatus) -> String {
    let printed = config::read_text(&out.join(LOG)).unwrap_or_default();
    match printed.lines().find_map(|line| line.strip_prefix("error: ").or(line.strip_prefix("INVALID: "))) {
        Some(cause) => cause.into(),
        None => format!("the run ended with no report ({status}); see its {LOG}"),
    }
}
