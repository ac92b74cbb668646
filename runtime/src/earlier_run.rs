//! The part of an earlier run that a resumed one goes on from: simulated again if that is exact, or else played.

use std::sync::Arc;

use config::{InputError, InputErrors};
use record::{
    EndReason, Event, RESUME_AID, RecordEntry, RecordReader, RunFolder, RunManifest, VERSION, by_tick,
    events_in,
};
use scenario::Scenario;
use serde_json::json;
use sim_node::{LatestOutputs, Simulation};
use world::Tick;

use crate::recording::RecordedSimulation;
use crate::watchdog::Watchdog;
use crate::{Frontend, InvalidRun, operator};

/// The part of an earlier run that a new one repeats.
pub struct ReplaySource {
    pub folder: RunFolder,
    manifest: RunManifest,
    /// The version of fieldtrial.
    made_by: String,
    pub until: Tick,
    /// The last time, up to `until`, at which that run was itself restarted.
    restart: Option<Tick>,
    /// Only the end of a record has one.
    digest: Option<String>,
    /// Of its remarks.
    aids: Vec<String>,
    warnings: Vec<String>,
}

impl ReplaySource {
    pub fn read(
        folder: RunFolder,
        reader: RecordReader,
        scenario: &Scenario,
        made_by: String,
        at: Option<Tick>,
    ) -> Result<Self, InputErrors> {
        let (manifest, mut restarts) = (reader.manifest().clone(), Vec::new());
        scenario.check_matches(&manifest)?;
        let (mut last, mut end, mut aids, mut warnings) = (Tick(0), None, Vec::new(), Vec::new());
        for (tick, entry) in reader {
            last = tick;
            match entry {
                RecordEntry::Event(Event::Ended { ending, digest }) => end = Some((ending, digest)),
                RecordEntry::Event(Event::Linked { aids: taken, warnings: amiss, .. }) => {
                    aids.extend(taken);
                    warnings.extend(amiss);
                }
                RecordEntry::Event(Event::Aid { name }) if name == RESUME_AID => aids.push(name),
                RecordEntry::Event(Event::Warned { warning }) => warnings.push(warning),
                RecordEntry::Event(Event::Restarted { .. }) => restarts.push(tick),
                _ => {}
            }
        }
        let (ending, digest) = end.unzip();
        // A record that is cut short may have lost the inputs of its last tick.
        let whole_until = if ending.is_some() { last } else { Tick(last.0.saturating_sub(1)) };
        let (until, time) = (at.unwrap_or(whole_until), whole_until.seconds());
        let own_ending = ending.filter(|it| !matches!(it, EndReason::Invalid(_) | EndReason::StackLost(_)));
        if let Some(ending) = own_ending.filter(|_| until >= last) {
            Err(InputError::new(format!("this run was over at {time} s, when {ending}"))
                .help("give an earlier time to go on from, with --at"))?;
        }
        if until > whole_until {
            Err(InputError::new(format!("the record goes only as far as {time} s"))
                .help("lower --at, or leave it out"))?;
        }
        // A stack in lock-step can take over only where a step begins.
        let period = scenario.ros.lock_step.filter(|_| scenario.needs_ros()).map_or(1, |period| period.0);
        let until = Tick(until.0 / period * period);
        let (restart, digest) =
            (restarts.into_iter().rfind(|tick| *tick <= until), digest.filter(|_| until == last));
        Ok(Self { folder, manifest, made_by, until, restart, digest, aids, warnings })
    }

    /// The terms of the new run. Warnings come of reading the mission's files, which is not done again.
    pub fn terms(&self, scenario: &Scenario) -> RunManifest {
        scenario.manifest().with_notes_of(&self.manifest)
    }

    /// A simulation at the moment to go on from, with its record so far in `folder`; and why it may not go on, if so.
    pub fn restore(
        &self,
        scenario: &Arc<Scenario>,
        terms: &RunManifest,
        folder: &RunFolder,
        watchdog: &Watchdog,
        frontend: &Frontend,
    ) -> Result<(RecordedSimulation, Result<(), InvalidRun>), record::Error> {
        let time = self.until.seconds();
        let is_own = self.made_by == VERSION;
        let mut catch_up =
            RecordFastForward { record: self.ticks()?, recap: LatestOutputs::default(), watchdog, frontend };
        let played_until = if is_own { self.restart } else { Some(self.until) };
        let mut run = match played_until {
            Some(until) => catch_up.restart(scenario, terms, folder, until)?,
            None => RecordedSimulation::start(scenario, terms, folder)?,
        };
        let outcome = if !is_own {
            tracing::warn!(
                "The run was made by fieldtrial {}, and this is {VERSION}. So it restarts at {time} s from its recorded \
                 poses, velocities, events and progress along its routes. The result is approximate.",
                self.made_by
            );
            run.note(Event::Restarted { made_by: self.made_by.clone() })?;
            Ok(())
        } else if self.terms(scenario) == self.manifest {
            let note =
                |_: &()| tracing::info!("The run matches its record to {time} s, and goes on from there.");
            catch_up.repeat(&mut run, self).inspect(note)
        } else {
            Err(self.refusal("the terms in run.json are not the mission's"))
        };
        let outcome = outcome.and_then(|()| catch_up.finish(&mut run.simulation));
        Ok((run, outcome))
    }

    /// Without the entries that only tell how the earlier run was conducted, and how it ended.
    fn ticks(&self) -> Result<impl Iterator<Item = (Tick, Vec<RecordEntry>)> + use<>, record::Error> {
        let ticks = by_tick(RecordReader::open(&self.folder)?).take(self.until.0 as usize + 1);
        Ok(ticks.map(move |(tick, mut entries)| {
            entries.retain(|entry| !entry.is_from_outside());
            (tick, entries)
        }))
    }

    fn refusal(&self, difference: &str) -> InvalidRun {
        let folder = self.folder.path().display();
        format!(
            "the run in {folder} cannot be resumed: {difference}. The folder has been changed, or was made by another \
             build of fieldtrial {VERSION}"
        )
        .into()
    }

    /// Whoever can steer a run, and may try again from any moment, has had help. The record says so at once, so that a
    /// kill cannot lose it, and keeps saying so however often it is resumed.
    pub fn record_resume_aid(
        &self,
        run: &mut RecordedSimulation,
        can_be_steered: bool,
    ) -> Result<(), record::Error> {
        const EARLIER: &str = "in an earlier run, ";
        let is_aided = can_be_steered || self.aids.iter().any(|aid| aid == RESUME_AID);
        let aid = is_aided.then(|| Event::Aid { name: RESUME_AID.into() });
        let moment = can_be_steered.then(|| format!("the run was resumed at {} s", self.until.seconds()));
        let earlier = self.warnings.iter().map(|it| format!("{EARLIER}{}", it.trim_start_matches(EARLIER)));
        let warnings = moment.into_iter().chain(earlier).map(|warning| Event::Warned { warning });
        aid.into_iter().chain(warnings).try_for_each(|it| run.note(it))
    }

    /// Adds the help that a stack took in the earlier run to the summary of its link in this one.
    pub fn pass_on_aids(&self, summary: &mut Event) {
        if let Event::Linked { aids, .. } = summary {
            aids.extend(self.aids.iter().cloned());
        }
    }
}

/// Takes a new simulation through the ticks of an earlier record.
struct RecordFastForward<'a, Record> {
    record: Record,
    recap: LatestOutputs,
    watchdog: &'a Watchdog,
    frontend: &'a Frontend,
}

impl<Record: Iterator<Item = (Tick, Vec<RecordEntry>)>> RecordFastForward<'_, Record> {
    /// Plays the record up to `until`.
    fn restart(
        &mut self,
        scenario: &Arc<Scenario>,
        terms: &RunManifest,
        folder: &RunFolder,
        until: Tick,
    ) -> Result<RecordedSimulation, record::Error> {
        let mut show_progress = (self.frontend.start_progress)();
        RecordedSimulation::restart(scenario, terms, folder, &mut self.record, until, |state| {
            self.recap.note(state);
            show_progress(state);
            self.watchdog.check().is_ok()
        })
    }

    /// Simulates the rest, and checks each tick against the record.
    fn repeat(&mut self, run: &mut RecordedSimulation, past: &ReplaySource) -> Result<(), InvalidRun> {
        let mut show_progress = (self.frontend.start_progress)();
        for (tick, entries) in &mut self.record {
            self.watchdog.check()?;
            if tick > Tick(0) {
                // An input is recorded at the end of the step that it acts in.
                events_in(&entries).try_for_each(|event| run.simulation.feed(event))?;
                run.step()?;
            }
            let simulation = &run.simulation;
            if !agrees(simulation, &entries) {
                let time = tick.seconds();
                return Err(
                    past.refusal(&format!("simulated again, it parts from its record at {time:.2} s"))
                );
            }
            if let Some(ending) = simulation.ending() {
                Err(format!("the run cannot be resumed: it is over at {} s, as {ending}", tick.seconds()))?;
            }
            self.recap.note(simulation);
            show_progress(simulation);
        }
        if past.digest.as_ref().is_some_and(|digest| *digest != run.simulation.digest()) {
            return Err(past.refusal("simulated again, it has the recorded motion but another digest"));
        }
        Ok(())
    }

    fn finish(self, simulation: &mut Simulation) -> Result<(), InvalidRun> {
        self.watchdog.check()?;
        simulation.restore_outputs(self.recap);
        operator::release_all_vehicles(simulation);
        Ok(())
    }
}

/// Whether a simulation's present tick is as these entries have it. Events are compared as they are stored.
fn agrees(simulation: &Simulation, entries: &[RecordEntry]) -> bool {
    let is_true = |entry: &RecordEntry| match entry {
        RecordEntry::State { vehicle, motion } => simulation.motion(*vehicle) == *motion,
        RecordEntry::Actor { actor, motion } => simulation.actor_motion(*actor) == Some(*motion),
        RecordEntry::Event(_) => true,
    };
    let stored = |event: &Event| json!(event);
    entries.iter().all(is_true)
        && events_in(entries).map(stored).eq(events_in(simulation.entries()).map(stored))
}
