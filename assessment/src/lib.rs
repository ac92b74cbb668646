//! A record in; metrics, a verdict and reports out. The score comes from true state alone.

mod metrics;
mod report;
mod table;
#[cfg(test)]
mod tests;

use record::{Ending, Entry, Event, Manifest, Reader, RunFolder};
pub use report::{Category, Metric, Report, Value, Verdict};
use world::Tick;

use crate::metrics::{Context, METERS};

/// Scores the run in a folder.
pub fn assess(folder: &RunFolder) -> Result<Report, record::Error> {
    let reader = Reader::open(folder)?;
    Ok(assess_entries(&reader.manifest().clone(), reader))
}

/// Scores a run from its entries.
pub fn assess_entries(manifest: &Manifest, entries: impl IntoIterator<Item = (Tick, Entry)>) -> Report {
    let mut contexts: Vec<Context> = manifest
        .tasks
        .iter()
        .enumerate()
        .map(|(vehicle, task)| Context { manifest, vehicle, task, zones: manifest.zones.clone() })
        .collect();
    let mut meters: Vec<Vec<_>> =
        contexts.iter().map(|context| METERS.iter().map(|new| new(context)).collect()).collect();
    let (mut end, mut last_tick, mut aids) = (None, Tick(0), manifest.aids.clone());
    for (tick, entry) in entries {
        last_tick = tick;
        match entry {
            Entry::State { vehicle, motion } => {
                meters[vehicle].iter_mut().for_each(|meter| meter.state(&contexts[vehicle], tick, &motion));
            }
            Entry::Event(Event::Ended { ending, digest }) => end = Some((ending, digest)),
            Entry::Event(Event::Aid { name }) => aids.push(name),
            Entry::Event(Event::ZoneAdded { zone }) => {
                contexts.iter_mut().for_each(|context| context.zones.push(zone.clone()))
            }
            Entry::Event(event) => {
                for (context, meters) in contexts.iter().zip(&mut meters) {
                    meters.iter_mut().for_each(|meter| meter.event(context, tick, &event));
                }
            }
        }
    }
    aids.sort();
    aids.dedup();

    let (ending, digest) = end.unzip();
    let ending =
        ending.unwrap_or_else(|| Ending::Invalid("the record stops before the end of the run".into()));
    let of_vehicle = |(context, meters): (&Context, &Vec<Box<dyn metrics::Meter>>)| -> Vec<Metric> {
        meters.iter().flat_map(|meter| meter.metrics(context, &ending)).collect()
    };
    let mut metrics: Vec<Metric> = contexts.iter().zip(&meters).flat_map(of_vehicle).collect();
    metrics.sort_by_key(|metric| metric.category);

    let (verdict, reasons) = judge(&mut metrics, &ending);
    Report {
        version: Report::VERSION,
        mission: manifest.mission.clone(),
        verdict,
        reasons,
        ending: ending.to_string(),
        seed: manifest.seed,
        sim_time_s: last_tick.seconds(),
        digest,
        origin: manifest.origin,
        aids,
        warnings: manifest.warnings.clone(),
        metrics,
    }
}

/// An invalid run keeps what was measured, but nothing in it passes or fails.
fn judge(metrics: &mut [Metric], ending: &Ending) -> (Verdict, Vec<String>) {
    if let Ending::Invalid(cause) = ending {
        metrics.iter_mut().for_each(|metric| (metric.passed, metric.reason) = (None, None));
        return (Verdict::Invalid, vec![cause.clone()]);
    }
    let verdict =
        if metrics.iter().any(|metric| metric.passed == Some(false)) { Verdict::Fail } else { Verdict::Pass };
    let reason = |metric: &Metric| Some(format!("{} {}", metric.vehicle, metric.reason.as_ref()?));
    (verdict, metrics.iter().filter_map(reason).collect())
}
