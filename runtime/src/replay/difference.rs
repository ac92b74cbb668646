//! Where a replay parts from the record, in words.

use record::{Error, Event, RecordEntry, RecordReader, RunFolder, RunManifest};
use serde_json::json;
use world::{Motion, Tick};

/// The digest is stored in the record, and so vouches for nothing in it: every entry before `until` is compared.
///
/// Another version may state the same mission in other terms, so those are compared only within one version.
pub fn first(
    original: &RunFolder,
    again: &RunFolder,
    until: Tick,
    is_same_version: bool,
) -> Result<Option<String>, Error> {
    let (recorded, mut replayed) = (RecordReader::open(original)?, RecordReader::open(again)?);
    let manifest = recorded.manifest().clone();
    if is_same_version && manifest != *replayed.manifest() {
        return Ok(Some("the terms in run.json are not the mission's".into()));
    }
    let mut pairs = recorded.take_while(|(tick, _)| *tick < until).map(|entry| (entry, replayed.next()));
    let Some((recorded, replayed)) = pairs.find(|(recorded, replayed)| Some(recorded) != replayed.as_ref())
    else {
        return Ok(None);
    };
    let tick = replayed.as_ref().map_or(recorded.0, |(tick, _)| recorded.0.min(*tick));
    let [recorded, replayed] =
        [Some(recorded), replayed].map(|it| it.filter(|it| it.0 == tick).map(|it| it.1));
    let what = describe(recorded.as_ref(), replayed.as_ref(), &manifest);
    let furthest = furthest_apart(original, again)?.map(|(tick, vehicle, distance)| {
        let name = &manifest.tasks[vehicle].vehicle;
        format!(
            "; `{name}` is furthest from its recorded place at {:.2} s, by {}",
            tick.seconds(),
            length(distance)
        )
    });
    Ok(Some(format!("they part at {:.2} s, where {what}{}", tick.seconds(), furthest.unwrap_or_default())))
}

fn describe(
    recorded: Option<&RecordEntry>,
    replayed: Option<&RecordEntry>,
    manifest: &RunManifest,
) -> String {
    let [was, is] = [recorded, replayed].map(|entry| entry.map_or("nothing".into(), |it| name(it, manifest)));
    match recorded.zip(replayed) {
        Some(
            (RecordEntry::State { motion: before, .. }, RecordEntry::State { motion: now, .. })
            | (RecordEntry::Actor { motion: before, .. }, RecordEntry::Actor { motion: now, .. }),
        ) if was == is => format!("{was} differs {}", amount(before, now)),
        Some((RecordEntry::Event(Event::Ended { .. }), _)) if was == is => {
            "the recorded motion is the same, so measurements differ".into()
        }
        _ => format!("the record has {was}, and the replay has {is}"),
    }
}

fn name(entry: &RecordEntry, manifest: &RunManifest) -> String {
    match entry {
        RecordEntry::State { vehicle, .. } => format!("the motion of `{}`", manifest.tasks[*vehicle].vehicle),
        RecordEntry::Actor { actor, .. } => {
            format!("the motion of `{}`", manifest.script.actors[*actor].name)
        }
        RecordEntry::Event(Event::Ended { ending, .. }) => format!("the end ({ending})"),
        RecordEntry::Event(event) => {
            /// An order holds a whole route.
            const LONGEST: usize = 160;
            let text = json!(event).to_string();
            let rest = if text.chars().count() > LONGEST { "..." } else { "" };
            text.chars().take(LONGEST).chain(rest.chars()).collect()
        }
    }
}

fn amount(before: &Motion, now: &Motion) -> String {
    let (distance, speed) = ((now.point() - before.point()).norm(), (now.velocity - before.velocity).norm());
    format!("by {} and {speed:.1e} m/s", length(distance))
}

fn length(metres: f64) -> String {
    if metres < 0.01 { format!("{metres:.1e} m") } else { format!("{metres:.2} m") }
}

/// The tick, the vehicle and the distance; `None` if every vehicle keeps to its recorded places.
fn furthest_apart(original: &RunFolder, again: &RunFolder) -> Result<Option<(Tick, usize, f64)>, Error> {
    let places = |folder| {
        RecordReader::open(folder).map(|reader| {
            reader.filter_map(|(tick, entry)| match entry {
                RecordEntry::State { vehicle, motion } => Some(((tick, vehicle), motion.point())),
                _ => None,
            })
        })
    };
    let pairs = places(original)?.zip(places(again)?).take_while(|(before, now)| before.0 == now.0);
    let gaps = pairs.map(|(((tick, vehicle), before), (_, now))| (tick, vehicle, (now - before).norm()));
    Ok(gaps.filter(|gap| gap.2 > 0.0).max_by(|a, b| a.2.total_cmp(&b.2)))
}
