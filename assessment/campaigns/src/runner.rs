//! Works through a campaign, from wherever it was left.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::{Arc, Mutex, mpsc};
use std::thread;

use config::InputError;
use reports::kit::one_line;
use scoring::Verdict;

use crate::design::{PlannedRun, RunRetentionPolicy};
use crate::folder::{CampaignFolder, CampaignHeader, REPEAT_SUFFIX};
use crate::journal::ResultsJournal;
use crate::launcher::RunLauncher;
use crate::outcome::RunOutcome;
use crate::run_plan::RunPlan;
use crate::shard::Shard;
use crate::spec::LoadedCampaign;
use crate::{counted, file_error};

/// How far a campaign has come, with what was done before it was resumed.
#[derive(Clone, Debug, Default)]
#[expect(missing_docs, reason = "the names say it all")]
pub struct CampaignProgress {
    pub passed: usize,
    pub failed: usize,
    pub invalid: usize,
    /// A guess, while a search is under way.
    pub to_come: usize,
    /// The id of the run that has just ended, and the reasons, if that was invalid.
    pub trouble: Option<String>,
}

impl CampaignProgress {
    /// The runs that have a verdict.
    pub fn done(&self) -> usize {
        self.passed + self.failed + self.invalid
    }

    fn count(&mut self, verdict: Verdict) {
        *match verdict {
            Verdict::Pass => &mut self.passed,
            Verdict::Fail => &mut self.failed,
            Verdict::Invalid => &mut self.invalid,
        } += 1;
    }
}

/// What is to become of the results that a folder holds already.
#[derive(Clone, Copy, Debug, Default)]
pub struct ReusePolicy {
    /// They are all discarded.
    pub overwrite: bool,
    /// The invalid runs are made again.
    pub retry_invalid: bool,
    /// The user says that the stack is still the one that made them.
    pub is_same_stack: bool,
}

/// A campaign that has its folder to itself. Of a finished run it holds only the verdict.
pub struct CampaignRunner<'a> {
    loaded: &'a LoadedCampaign,
    folder: &'a CampaignFolder,
    shard: Shard,
    journal: ResultsJournal,
    verdicts: HashMap<String, Verdict>,
    /// The missions of which a run has been made twice, to see whether the stack repeats.
    repeated: Arc<Mutex<HashSet<usize>>>,
}

impl<'a> CampaignRunner<'a> {
    /// Takes up what the folder holds of this campaign, as far as `reuse` allows.
    pub fn open(
        loaded: &'a LoadedCampaign,
        folder: &'a CampaignFolder,
        shard: Shard,
        reuse: ReusePolicy,
    ) -> Result<Self, InputError> {
        let header = CampaignHeader::new(loaded, shard);
        let mut journal = folder.claim(&header, reuse.overwrite)?;
        let mut verdicts = HashMap::new();
        journal.recover(|run, outcome| _ = verdicts.insert(run, outcome.verdict))?;
        verdicts.retain(|_, verdict| !reuse.retry_invalid || *verdict != Verdict::Invalid);
        if !verdicts.is_empty() && !loaded.is_stack_watched && !reuse.is_same_stack {
            let runs = counted(verdicts.len(), "run");
            let cause = format!("this holds the results of {runs}, and the stack may have changed since");
            return Err(file_error(folder.path())(cause).help(
                "add --overwrite to start again, or --resume if the stack is the same; with `stack_files`, that is \
                 checked for you",
            ));
        }
        folder.begin(&header)?;
        Ok(Self { loaded, folder, shard, journal, verdicts, repeated: Arc::default() })
    }

    /// How far it has come.
    pub fn progress(&self) -> CampaignProgress {
        self.count_progress().1
    }

    /// Makes all the runs that are due, and those that their verdicts call for. `show` is told of each.
    pub fn run(
        &mut self,
        launcher: &RunLauncher,
        workers: usize,
        mut show: impl FnMut(CampaignProgress),
    ) -> Result<(), InputError> {
        loop {
            let (due, mut progress) = self.count_progress();
            if due.is_empty() {
                _ = std::fs::remove_dir(self.folder.stacks());
                return Ok(());
            }
            self.run_round(due, launcher, workers, |id, outcome| {
                progress.count(outcome.verdict);
                progress.to_come -= 1;
                let is_invalid = outcome.verdict == Verdict::Invalid;
                let trouble = is_invalid.then(|| format!("{id}: {}", one_line(&outcome.reasons.join("; "))));
                show(CampaignProgress { trouble, ..progress });
            })?;
        }
    }

    fn count_progress(&self) -> (Vec<PlannedRun>, CampaignProgress) {
        let agenda =
            RunPlan::of(&self.loaded.campaign.design, self.shard, |id| self.verdicts.get(id).copied());
        let (mut due, mut progress) = (Vec::new(), CampaignProgress::default());
        for trial in agenda.sample.into_iter().chain(agenda.probes) {
            match self.verdicts.get(&trial.id) {
                Some(verdict) => progress.count(*verdict),
                None => due.push(trial),
            }
        }
        progress.to_come =
            due.len() + agenda.lines.iter().map(|line| line.findings.runs_to_come).sum::<usize>();
        (due, progress)
    }

    fn run_round(
        &mut self,
        due: Vec<PlannedRun>,
        launcher: &RunLauncher,
        workers: usize,
        mut tell: impl FnMut(&str, &RunOutcome),
    ) -> Result<(), InputError> {
        let (loaded, folder, workers) = (self.loaded, self.folder, workers.min(due.len()));
        let queue = Mutex::new(due.into_iter());
        let next = || queue.lock().ok()?.next();
        let repeated = self.repeated.clone();
        thread::scope(|scope| {
            let (sender, finished) = mpsc::sync_channel(workers);
            for sender in vec![sender; workers] {
                // Once recording has failed, nothing can be sent, and each stops after the run that it is on.
                let attempts = std::iter::from_fn(&next)
                    .map(|trial| attempt(trial, loaded, folder, launcher, &repeated));
                scope.spawn(move || attempts.map_while(|result| sender.send(result).ok()).count());
            }
            finished.into_iter().try_for_each(|result| {
                let (id, outcome) = result?;
                self.record(&id, &outcome).map(|()| tell(&id, &outcome))
            })
        })
    }

    fn record(&mut self, id: &str, outcome: &RunOutcome) -> Result<(), InputError> {
        self.journal.add(id, outcome)?;
        self.journal.sync()?;
        if outcome.verdict == Verdict::Pass && self.loaded.campaign.keep == RunRetentionPolicy::Failures {
            // A folder too many does no harm.
            _ = self.folder.remove_run(id);
        }
        self.verdicts.insert(id.into(), outcome.verdict);
        Ok(())
    }
}

fn attempt(
    trial: PlannedRun,
    loaded: &LoadedCampaign,
    folder: &CampaignFolder,
    launcher: &RunLauncher,
    repeated: &Mutex<HashSet<usize>>,
) -> Result<(String, RunOutcome), InputError> {
    let design = &loaded.campaign.design;
    let (mission, settings) = (Path::new(&design.missions[trial.mission].file), design.settings(&trial));
    let run = |id: &str| {
        launcher.run(mission, &settings, folder, id).map_or_else(RunOutcome::broken, RunOutcome::of)
    };
    let mut outcome = run(&trial.id);
    // Lock-step removes the chance of timing, but a stack may have randomness of its own.
    let may_repeat =
        design.stack.is_some() && outcome.is_in_lock_step() && outcome.verdict != Verdict::Invalid;
    if may_repeat && repeated.lock().is_ok_and(|mut missions| missions.insert(trial.mission)) {
        let id = format!("{}{REPEAT_SUFFIX}", trial.id);
        let again = run(&id);
        outcome.differs_when_repeated = again.verdict != Verdict::Invalid && again.digest != outcome.digest;
        _ = folder.remove_run(&id);
    }
    // Left there, its report would be taken up when the campaign is resumed.
    loaded.sources.check_untouched().inspect_err(|_| _ = folder.remove_run(&trial.id))?;
    Ok((trial.id, outcome))
}
