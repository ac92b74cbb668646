//! Works through a campaign, from wherever it was left.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Mutex, mpsc};
use std::thread;

use assessment::Verdict;
use input::Fault;
use reports::kit::one_line;

use crate::agenda::Agenda;
use crate::design::{Keep, Trial};
use crate::folder::{CampaignFolder, Header};
use crate::journal::{Journal, Outcome};
use crate::launcher::Launcher;
use crate::shard::Shard;
use crate::spec::Loaded;

/// How far a campaign has come, with what was done before it was resumed.
#[derive(Clone, Debug, Default)]
#[expect(missing_docs, reason = "the names say it all")]
pub struct Progress {
    pub passed: usize,
    pub failed: usize,
    pub invalid: usize,
    /// A guess, while a search is under way.
    pub to_come: usize,
    /// The id of the run that has just ended, and the reasons, if that was invalid.
    pub trouble: Option<String>,
}

impl Progress {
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

/// A campaign that has its folder to itself. Of a finished run it holds only the verdict.
pub struct Runner<'a> {
    loaded: &'a Loaded,
    folder: &'a CampaignFolder,
    shard: Shard,
    journal: Journal,
    verdicts: HashMap<String, Verdict>,
}

impl<'a> Runner<'a> {
    /// Takes up what the folder holds of this campaign, or with `overwrite` discards whatever it holds.
    pub fn open(
        loaded: &'a Loaded,
        folder: &'a CampaignFolder,
        shard: Shard,
        overwrite: bool,
    ) -> Result<Self, Fault> {
        let mut journal = folder.claim(&Header::new(loaded, shard), overwrite)?;
        let mut verdicts = HashMap::new();
        journal.recover(|run, outcome| _ = verdicts.insert(run, outcome.verdict))?;
        Ok(Self { loaded, folder, shard, journal, verdicts })
    }

    /// Makes the invalid runs due again.
    pub fn retry_invalid(&mut self) {
        self.verdicts.retain(|_, verdict| *verdict != Verdict::Invalid);
    }

    /// How far it has come.
    pub fn progress(&self) -> Progress {
        self.take_stock().1
    }

    /// Makes all the runs that are due, and those that their verdicts call for. `show` is told of each.
    pub fn run(
        &mut self,
        launcher: &Launcher,
        workers: usize,
        mut show: impl FnMut(Progress),
    ) -> Result<(), Fault> {
        loop {
            let (due, mut progress) = self.take_stock();
            if due.is_empty() {
                return Ok(());
            }
            self.run_round(due, launcher, workers, |id, outcome| {
                progress.count(outcome.verdict);
                progress.to_come -= 1;
                let is_invalid = outcome.verdict == Verdict::Invalid;
                let trouble = is_invalid.then(|| format!("{id}: {}", one_line(&outcome.reasons.join("; "))));
                show(Progress { trouble, ..progress });
            })?;
        }
    }

    fn take_stock(&self) -> (Vec<Trial>, Progress) {
        let agenda =
            Agenda::of(&self.loaded.campaign.design, self.shard, |id| self.verdicts.get(id).copied());
        let (mut due, mut progress) = (Vec::new(), Progress::default());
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
        due: Vec<Trial>,
        launcher: &Launcher,
        workers: usize,
        mut tell: impl FnMut(&str, &Outcome),
    ) -> Result<(), Fault> {
        let (loaded, folder, workers) = (self.loaded, self.folder, workers.min(due.len()));
        let queue = Mutex::new(due.into_iter());
        let next = || queue.lock().ok()?.next();
        thread::scope(|scope| {
            let (sender, finished) = mpsc::sync_channel(workers);
            for sender in vec![sender; workers] {
                // Once recording has failed, nothing can be sent, and each stops after the run that it is on.
                let attempts =
                    std::iter::from_fn(&next).map(|trial| attempt(trial, loaded, folder, launcher));
                scope.spawn(move || attempts.map_while(|result| sender.send(result).ok()).count());
            }
            finished.into_iter().try_for_each(|result| {
                let (id, outcome) = result?;
                self.record(&id, &outcome).map(|()| tell(&id, &outcome))
            })
        })
    }

    fn record(&mut self, id: &str, outcome: &Outcome) -> Result<(), Fault> {
        self.journal.add(id, outcome)?;
        self.journal.sync()?;
        if outcome.verdict == Verdict::Pass && self.loaded.campaign.keep == Keep::Failures {
            // A folder too many does no harm.
            _ = self.folder.remove_run(id);
        }
        self.verdicts.insert(id.into(), outcome.verdict);
        Ok(())
    }
}

fn attempt(
    trial: Trial,
    loaded: &Loaded,
    folder: &CampaignFolder,
    launcher: &Launcher,
) -> Result<(String, Outcome), Fault> {
    let design = &loaded.campaign.design;
    let mission = Path::new(&design.missions[trial.mission].file);
    let report = launcher.run(mission, &design.settings(&trial), &folder.run(&trial.id));
    // Left there, its report would be taken up when the campaign is resumed.
    loaded.sources.check_untouched().inspect_err(|_| _ = folder.remove_run(&trial.id))?;
    Ok((trial.id, report.map_or_else(Outcome::broken, Outcome::of)))
}
