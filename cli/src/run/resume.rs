//! `fieldtrial resume`. A run's folder is its saved state: its inputs, simulated again, lead to any of its moments.

use std::path::PathBuf;

use input::{Fault, Faults};
use missions::Mission;
use record::{Ending, Entry, Event, Inputs, Manifest, RESUME_AID, Reader, RunFolder, Sink, Writer};
use serde_json::json;
use sim_node::{Recap, Simulation};
use world::Tick;

use super::{Flags, Invalid, Progress, Watchdog, conduct, operator};
use crate::Outcome;
use crate::console::Console;
use crate::mission_args::{Threads, seconds};

#[derive(clap::Args)]
#[group(id = "resume")]
#[command(mut_arg("view", |view| view.hide(true)))]
pub struct Args {
    /// The folder of a saved, interrupted or finished run, which is left as it is
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The mission's time to go on from [default: where the record ends]
    #[arg(long, value_name = "T", value_parser = seconds)]
    at: Option<f64>,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    flags: Flags,
}

pub fn execute(args: &Args, console: Console) -> Outcome {
    args.threads.start()?;
    let folder = RunFolder::existing(&args.folder);
    let reader = Reader::open(&folder)?;
    let mission = Mission::of_run(&folder)?;
    let (inputs, store) = (Inputs::read(&folder)?, Inputs::read_store(&folder)?);
    let past = Past::read(folder, reader, &mission, args.at.map(Tick::from_seconds))?;
    args.check(past.until)?;
    conduct(&args.flags, &mission, (inputs, store), Some(&past), console)
}

impl Args {
    fn check(&self, from: Tick) -> Result<(), Fault> {
        let Flags { out, view, for_console, save_at, .. } = &self.flags;
        if *view || *for_console {
            Err(Fault::new("a resumed run cannot be watched as it goes")
                .help("use `fieldtrial view` afterwards"))
        } else if out.as_ref().is_some_and(|out| out.canonicalize().ok() == self.folder.canonicalize().ok()) {
            Err(Fault::new("a run cannot be resumed into its own folder").help("choose another --out"))
        } else if save_at.is_some_and(|time| Tick::from_seconds(time) <= from) {
            Err(Fault::new(format!(
                "--save-at is not after {} s, where the run goes on from",
                from.seconds()
            ))
            .help("give a later time; it counts from the mission's start"))
        } else {
            Ok(())
        }
    }
}

/// The part of an earlier run that a new one repeats.
pub struct Past {
    folder: RunFolder,
    manifest: Manifest,
    until: Tick,
    /// Only the end of a record has one.
    digest: Option<String>,
    /// Of its remarks.
    aids: Vec<String>,
    warnings: Vec<String>,
}

impl Past {
    fn read(folder: RunFolder, reader: Reader, mission: &Mission, at: Option<Tick>) -> Result<Self, Faults> {
        let manifest = reader.manifest().clone();
        let (mut last, mut end, mut aids, mut warnings) = (Tick(0), None, Vec::new(), Vec::new());
        for (tick, entry) in reader {
            last = tick;
            match entry {
                Entry::Event(Event::Ended { ending, digest }) => end = Some((ending, digest)),
                Entry::Event(Event::Linked { aids: taken, warnings: amiss, .. }) => {
                    aids.extend(taken);
                    warnings.extend(amiss);
                }
                Entry::Event(Event::Aid { name }) if name == RESUME_AID => aids.push(name),
                Entry::Event(Event::Warned { warning }) => warnings.push(warning),
                _ => {}
            }
        }
        let (ending, digest) = end.unzip();
        // A record that is cut short may have lost the inputs of its last tick.
        let whole_until = if ending.is_some() { last } else { Tick(last.0.saturating_sub(1)) };
        let (until, time) = (at.unwrap_or(whole_until), whole_until.seconds());
        let own_ending = ending.filter(|it| !matches!(it, Ending::Invalid(_) | Ending::StackLost(_)));
        if let Some(ending) = own_ending.filter(|_| until >= last) {
            Err(Fault::new(format!("this run was over at {time} s, when {ending}"))
                .help("give an earlier time to go on from, with --at"))?;
        }
        if until > whole_until {
            Err(Fault::new(format!("the record goes only as far as {time} s"))
                .help("lower --at, or leave it out"))?;
        }
        // A stack in lock-step can take over only where a step begins.
        let period = mission.ros.lock_step.filter(|_| mission.needs_ros()).map_or(1, |period| period.0);
        let until = Tick(until.0 / period * period);
        Ok(Self { folder, manifest, until, digest: digest.filter(|_| until == last), aids, warnings })
    }

    /// Those of reading the mission's files, which is not done again.
    pub fn input_warnings(&self) -> &[String] {
        &self.manifest.warnings
    }

    /// Takes a simulation from its start to where the new run goes on, and checks each tick against the record.
    pub fn repeat(
        &self,
        simulation: &mut Simulation<Writer>,
        watchdog: &Watchdog,
        console: Console,
    ) -> Result<(), Invalid> {
        let terms =
            Manifest { warnings: self.manifest.warnings.clone(), ..sim_node::manifest(simulation.mission()) };
        if terms != self.manifest {
            return Err(self.refusal("the terms in run.json are not the mission's"));
        }
        let is_outside = |entry: &Entry| matches!(entry, Entry::Event(event) if event.is_remark() || matches!(event, Event::Ended { .. }));
        let mut record = Reader::open(&self.folder)?.filter(|(_, entry)| !is_outside(entry)).peekable();
        let (mut recap, progress) = (Recap::default(), Progress::start());
        for tick in (0..=self.until.0).map(Tick) {
            watchdog.check()?;
            let entries: Vec<_> = std::iter::from_fn(|| record.next_if(|(at, _)| *at <= tick))
                .map(|(_, entry)| entry)
                .collect();
            if tick > Tick(0) {
                // An input is recorded at the end of the step that it acts in.
                events(&entries).try_for_each(|event| simulation.feed(event))?;
                simulation.step()?;
            }
            if !agrees(simulation, &entries) {
                return Err(self.refusal(&format!(
                    "simulated again, it parts from its record at {:.2} s",
                    tick.seconds()
                )));
            }
            if let Some(ending) = simulation.ending() {
                Err(format!("the run cannot be resumed: it is over at {} s, as {ending}", tick.seconds()))?;
            }
            recap.note(simulation);
            progress.show(simulation);
        }
        if self.digest.as_ref().is_some_and(|digest| *digest != simulation.digest()) {
            return Err(self.refusal("simulated again, it has the recorded motion but another digest"));
        }
        drop(progress);
        console.note(format_args!(
            "The run matches its record to {} s, and goes on from there.",
            self.until.seconds()
        ));
        simulation.recapitulate(recap);
        operator::give_wheels_back(simulation);
        Ok(())
    }

    fn refusal(&self, difference: &str) -> Invalid {
        let folder = self.folder.path().display();
        format!(
            "the run in {folder} cannot be resumed: {difference}. The folder has been changed, or was made by another \
             build of fieldtrial"
        )
        .into()
    }

    /// Whoever can steer a run, and may try again from any moment, has had help. The record says so at once, so that a
    /// kill cannot lose it, and keeps saying so however often it is resumed.
    pub fn own_up(
        &self,
        simulation: &mut Simulation<Writer>,
        can_be_steered: bool,
    ) -> Result<(), record::Error> {
        const EARLIER: &str = "in an earlier run, ";
        let is_aided = can_be_steered || self.aids.iter().any(|aid| aid == RESUME_AID);
        let aid = is_aided.then(|| Event::Aid { name: RESUME_AID.into() });
        let moment = can_be_steered.then(|| format!("the run was resumed at {} s", self.until.seconds()));
        let earlier = self.warnings.iter().map(|it| format!("{EARLIER}{}", it.trim_start_matches(EARLIER)));
        let warnings = moment.into_iter().chain(earlier).map(|warning| Event::Warned { warning });
        aid.into_iter()
            .chain(warnings)
            .try_for_each(|it| simulation.sink().write(self.until, Entry::Event(it)))
    }

    /// Adds the help that a stack took in the earlier run to the summary of its link in this one.
    pub fn pass_on_aids(&self, summary: &mut Event) {
        if let Event::Linked { aids, .. } = summary {
            aids.extend(self.aids.iter().cloned());
        }
    }
}

fn events(entries: &[Entry]) -> impl Iterator<Item = &Event> {
    entries.iter().filter_map(|entry| if let Entry::Event(event) = entry { Some(event) } else { None })
}

/// Whether a simulation's present tick is as these entries have it. Events are compared as they are stored.
fn agrees(simulation: &Simulation<Writer>, entries: &[Entry]) -> bool {
    let is_true = |entry: &Entry| match entry {
        Entry::State { vehicle, motion } => simulation.motion(*vehicle) == *motion,
        Entry::Actor { actor, motion } => simulation.actor_motion(*actor) == Some(*motion),
        Entry::Event(_) => true,
    };
    let stored = |event: &Event| json!(event);
    entries.iter().all(is_true) && events(entries).map(stored).eq(simulation.events().iter().map(stored))
}
