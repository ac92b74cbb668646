//! `fieldtrial replay`.

mod difference;

use std::path::PathBuf;

use assessment::{Status, Verdict};
use input::Fault;
use missions::Mission;
use record::{Ending, Entry, Error, Event, Inputs, Reader, RunFolder, Sink, VERSION, Writer, by_tick};
use sim_node::{Playback, Simulation};
use world::Tick;

use crate::Outcome;
use crate::console::Console;
use crate::mission_args::Threads;
use crate::run::Progress;

#[derive(clap::Args)]
pub struct Args {
    /// The run's folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    #[command(flatten)]
    threads: Threads,
}

pub fn execute(args: &Args, console: Console) -> Outcome {
    args.threads.start()?;
    let original = RunFolder::existing(&args.folder);
    let recorded = assessment::assess(&original)?;
    let mission = Mission::of_run(&original)?;
    let made_by = Inputs::read(&original)?.fieldtrial;
    console.note(format_args!("The run was made by fieldtrial {made_by}, and this is {VERSION}."));
    let scratch = tempfile::tempdir().map_err(|error| {
        Fault::new(format!("cannot make a temporary folder: {error}"))
            .help("set TMPDIR to one that can be written")
    })?;
    let again = RunFolder::create(scratch.path(), false)?;
    sim_node::check_record_fits(&mission, Reader::open(&original)?.manifest())?;
    let is_restart = |entry: &Entry| matches!(entry, Entry::Event(Event::Restarted { .. }));
    let restart =
        Reader::open(&original)?.filter(|(_, entry)| is_restart(entry)).last().map(|(tick, _)| tick);
    if let Some(tick) = restart {
        console.note(format_args!(
            "It was restarted at {} s. Up to then, the record is taken as it is, and is not checked.",
            tick.seconds()
        ));
    }
    simulate(&mission, &original, restart, &again)?;

    let mut report = assessment::assess(&again)?;
    let [digest, recorded_digest] =
        [&report, &recorded].map(|report| report.digest.clone().unwrap_or_default());
    // A record that is cut short may have lost the commands of its last tick.
    let whole_until =
        if recorded.digest.is_some() { Tick(u64::MAX) } else { Tick::from_seconds(recorded.sim_time_s) };
    match difference::first(&original, &again, whole_until, made_by == VERSION)? {
        None if recorded.digest.is_none() => {
            report.digest = None;
            console.note(format_args!(
                "The replay matches the record to {:.1} s, where that stops. It has no digest to compare.",
                report.sim_time_s
            ));
        }
        None => console.note(format_args!("The replay matches the record. Its digest is {digest}.")),
        Some(difference) => {
            let digests = match recorded.digest {
                Some(_) if digest != recorded_digest => {
                    format!(" (its digest is {digest}, not {recorded_digest})")
                }
                _ => String::new(),
            };
            report.verdict = Verdict::Invalid;
            let cause = match made_by == VERSION {
                true => format!(
                    "The folder has been changed, or was made by another build of fieldtrial {VERSION}"
                ),
                false => format!(
                    "The run was made by fieldtrial {made_by}, and this is {VERSION}. Only the version that made a run \
                     can repeat it; `fieldtrial score` judges the record as it is"
                ),
            };
            report.reasons =
                vec![format!("the replay differs from the record{digests}: {difference}. {cause}")];
            report.score = None;
            for metric in &mut report.metrics {
                (metric.status, metric.passed, metric.reason, metric.failure) =
                    (Status::NotJudged, None, None, None);
            }
        }
    }
    Ok(console.report(&report))
}

/// Gives the recorded commands at their ticks, for as long as the record goes on.
fn simulate(
    mission: &Mission,
    original: &RunFolder,
    restart: Option<Tick>,
    again: &RunFolder,
) -> Result<(), Error> {
    let reader = Reader::open(original)?;
    // Warnings come of reading files, which a replay does not do.
    let manifest = sim_node::manifest(mission).with_notes_of(reader.manifest());
    let (writer, progress) = (sim_node::ros::start_record(again, &manifest, mission)?, Progress::start());
    let mut simulation = match restart {
        None => Simulation::new(mission, writer)?,
        Some(until) => {
            let entries = Reader::open(original)?.filter(|(_, entry)| !entry.is_from_outside());
            let watch = |state: &Simulation<Writer>| {
                progress.show(state);
                true
            };
            Playback::play(mission, &mut by_tick(entries), until, writer, watch)?.restart()
        }
    };
    let advance = |simulation: &mut Simulation<Writer>, until: Tick| {
        while simulation.tick() < until && simulation.ending().is_none() {
            simulation.step()?;
            progress.show(simulation);
        }
        Ok::<_, Error>(())
    };
    let (mut last, mut ending) = (Tick(0), Ending::Invalid(record::CUT_SHORT.into()));
    for (tick, entry) in reader.filter(|(tick, entry)| Some(*tick) > restart || entry.is_from_outside()) {
        // A command is recorded at the end of the step that it acts in.
        advance(&mut simulation, Tick(tick.0.saturating_sub(1)))?;
        last = tick;
        match entry {
            Entry::Event(event) if event.is_input() => {
                simulation.feed(&event).map_err(Error::at(original.path()))?
            }
            Entry::Event(event) if event.is_remark() => {
                advance(&mut simulation, tick)?;
                simulation.sink().write(tick, Entry::Event(event))?;
            }
            Entry::Event(Event::Ended { ending: recorded, .. }) => ending = recorded,
            _ => {}
        }
    }
    advance(&mut simulation, last)?;
    // Only an ending that came from outside the simulation is taken on trust.
    let ending = match (simulation.ending(), ending) {
        (_, ending @ (Ending::Invalid(_) | Ending::StackLost(_))) => ending,
        (Some(own), _) => own.clone(),
        (None, _) => Ending::Invalid("the mission is not over where the record ends".into()),
    };
    simulation.finish(ending)?.finish()?;
    Ok(())
}
