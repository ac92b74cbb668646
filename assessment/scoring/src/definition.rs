//! A fingerprint of what a criterion measures, by which two reports show that it has been changed.

use record::RunManifest;
use serde_json::{Value, json};
use tasks::{Criterion, MetricKind};
use world::ZoneRule;

/// `None` for a standing criterion that no mission can change.
pub(crate) fn of(criterion: &Criterion, vehicle: usize, manifest: &RunManifest) -> Option<String> {
    let zones = |is_no_go: bool| {
        let of_kind = manifest.zones.iter().filter(|zone| (zone.rule == ZoneRule::NoGo) == is_no_go);
        json!(of_kind.collect::<Vec<_>>())
    };
    let task = manifest.tasks.get(vehicle)?;
    let with_route =
        |reach: Option<f64>| json!([criterion.measure, task.route, reach, manifest.script.routes]);
    let definition = match &criterion.measure {
        MetricKind::NoGoEntries => zones(true),
        MetricKind::SpeedingMax => zones(false),
        MetricKind::RouteDeviation(_) => with_route(None),
        MetricKind::RouteTime => with_route(Some(task.reach)),
        MetricKind::Simple(name) if name == "route_completed" => with_route(Some(task.reach)),
        _ if criterion.name.is_none() => return None,
        measure => resolved("", json!(measure), manifest),
    };
    Some(blake3::hash(definition.to_string().as_bytes()).to_hex()[..16].into())
}

/// A name can stay while its zone moves, and an index can change while its actor stays.
fn resolved(key: &str, value: Value, manifest: &RunManifest) -> Value {
    let script = &manifest.script;
    let index = value.as_u64().map(|index| index as usize);
    match (key, value) {
        (_, Value::Object(fields)) => {
            fields.into_iter().map(|(key, value)| (key.clone(), resolved(&key, value, manifest))).collect()
        }
        (_, Value::Array(items)) => items.into_iter().map(|item| resolved(key, item, manifest)).collect(),
        ("zone" | "inside" | "distance_to_zone", Value::String(name)) => {
            let with_rule: Vec<_> = manifest.zones.iter().filter(|zone| zone.name == name).collect();
            json!([name, script.zones.get(&name), with_rule])
        }
        ("place" | "distance_to_place", Value::String(name)) => json!([name, script.places.get(&name)]),
        ("actor" | "actors" | "sight", _) => json!(index.and_then(|it| Some(&script.actors.get(it)?.name))),
        ("leader" | "vehicles", _) => json!(index.and_then(|it| Some(&manifest.tasks.get(it)?.vehicle))),
        // The nodes of a formula say the same, whatever its spaces and units.
        ("text", _) => Value::Null,
        (_, value) => value,
    }
}
