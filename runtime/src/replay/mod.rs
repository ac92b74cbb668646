//! Simulating a past run's commands again, to check that the same happens.

mod difference;

use std::path::Path;
use std::sync::Arc;

use config::{InputError, InputErrors};
use record::{EndReason, Error, Event, RecordEntry, RecordReader, RunFolder, RunInputs, VERSION, by_tick};
use scenario::Scenario;
use scoring::{MetricStatus, Report, Verdict};
use sim_node::Simulation;
use world::Tick;

use crate::Frontend;
use crate::recording::RecordedSimulation;

/// The report of the replay, which is invalid if the replay differs from the record in this folder.
pub fn replay(folder: &Path, frontend: &Frontend) -> Result<Report, InputErrors> {
    let original = RunFolder::existing(folder);
    crate::field_drive::check_is_simulated(RecordReader::open(&original)?.manifest())?;
    let recorded = scoring::assess(&original)?;
    let scenario = Arc::new(missions::of_run(&original)?);
    let made_by = RunInputs::read(&original)?.fieldtrial;
    tracing::info!("The run was made by fieldtrial {made_by}, and this is {VERSION}.");
    let scratch = tempfile::tempdir().map_err(|error| {
        InputError::new(format!("cannot make a temporary folder: {error}"))
            .help("set TMPDIR to one that can be written")
    })?;
    let again = RunFolder::create(scratch.path(), false)?;
    scenario.check_matches(RecordReader::open(&original)?.manifest())?;
    let is_restart = |entry: &RecordEntry| matches!(entry, RecordEntry::Event(Event::Restarted { .. }));
    let restart =
        RecordReader::open(&original)?.filter(|(_, entry)| is_restart(entry)).last().map(|(tick, _)| tick);
    if let Some(tick) = restart {
        tracing::info!(
            "It was restarted at {} s. Up to then, the record is taken as it is, and is not checked.",
            tick.seconds()
        );
    }
    simulate(&scenario, &original, restart, &again, frontend)?;
    if (frontend.is_interrupted)() {
        Err(InputError::new("the replay was interrupted"))?;
    }

    let mut report = scoring::assess(&again)?;
    let [digest, recorded_digest] =
        [&report, &recorded].map(|report| report.digest.clone().unwrap_or_default());
    // A record that is cut short may have lost the commands of its last tick.
    let whole_until =
        if recorded.digest.is_some() { Tick(u64::MAX) } else { Tick::from_seconds(recorded.sim_time_s) };
    match difference::first(&original, &again, whole_until, made_by == VERSION)? {
        None if recorded.digest.is_none() => {
            report.digest = None;
            tracing::info!(
                "The replay matches the record to {:.1} s, where that stops. It has no digest to compare.",
                report.sim_time_s
            );
        }
        None => tracing::info!("The replay matches the record. Its digest is {digest}."),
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
                    (MetricStatus::NotJudged, None, None, None);
            }
        }
    }
    Ok(report)
}

/// Gives the recorded commands at their ticks, for as long as the record goes on.
fn simulate(
    scenario: &Arc<Scenario>,
    original: &RunFolder,
    restart: Option<Tick>,
    again: &RunFolder,
    frontend: &Frontend,
) -> Result<(), Error> {
    let mut show_progress = (frontend.start_progress)();
    let reader = RecordReader::open(original)?;
    // Warnings come of reading files, which a replay does not do.
    let manifest = scenario.manifest().with_notes_of(reader.manifest());
    let mut run = match restart {
        None => RecordedSimulation::start(scenario, &manifest, again)?,
        Some(until) => {
            let mut ticks =
                by_tick(RecordReader::open(original)?.filter(|(_, entry)| !entry.is_from_outside()));
            RecordedSimulation::restart(
                scenario,
                &manifest,
                again,
                &mut ticks,
                until,
                |state: &Simulation| {
                    show_progress(state);
                    true
                },
            )?
        }
    };
    let mut advance = |run: &mut RecordedSimulation, until: Tick| {
        while run.simulation.tick() < until
            && run.simulation.ending().is_none()
            && !(frontend.is_interrupted)()
        {
            run.step()?;
            show_progress(&run.simulation);
        }
        Ok::<_, Error>(())
    };
    run.simulation.skip_unwatched_frames();
    let (mut last, mut ending) = (Tick(0), EndReason::Invalid(record::CUT_SHORT.into()));
    for (tick, entry) in reader.filter(|(tick, entry)| Some(*tick) > restart || entry.is_from_outside()) {
        // A command is recorded at the end of the step that it acts in.
        advance(&mut run, Tick(tick.0.saturating_sub(1)))?;
        last = tick;
        match entry {
            RecordEntry::Event(event) if event.is_input() => {
                run.simulation.feed(&event).map_err(Error::at(original.path()))?
            }
            RecordEntry::Event(event) if event.is_remark() => {
                advance(&mut run, tick)?;
                run.writer.write(tick, &RecordEntry::Event(event))?;
            }
            RecordEntry::Event(Event::Ended { ending: recorded, .. }) => ending = recorded,
            _ => {}
        }
    }
    advance(&mut run, last)?;
    // Only an ending that came from outside the simulation is taken on trust.
    let ending = match (run.simulation.ending(), ending) {
        (_, ending @ (EndReason::Invalid(_) | EndReason::StackLost(_))) => ending,
        (Some(own), _) => own.clone(),
        (None, _) => EndReason::Invalid("the mission is not over where the record ends".into()),
    };
    run.finish(ending)
}
