//! A mission as a tree of parts that can be taken away.

use serde_json::Value;

use crate::spec::yaml;

/// The cast and the script first: they take most with them.
const COLLECTIONS: [&str; 15] = [
    "/criteria",
    "/vehicles",
    "/actors",
    "/events",
    "/phases",
    "/site/layers",
    "/environment",
    "/events/*/do",
    "/phases/*/do",
    "/vehicles/*/sensors",
    "/vehicles/*/route",
    "/routes/*",
    "/site/generate",
    "/site/surfaces",
    "/site/soils",
];
/// These do nothing unless something names them.
const DEFINITIONS: [&str; 4] = ["routes", "zones", "places", "formations"];

/// The JSON pointers of the lists and mappings whose entries might go. A vehicle that is blinded would fail for
/// another cause, so the one that is `spared` keeps its sensors.
pub(super) fn collections(mission: &Value, spared: &str) -> Vec<String> {
    let expand = |pattern: &str| match pattern.split_once("/*") {
        None => vec![pattern.to_owned()],
        Some((parent, rest)) => {
            let children = keys(&mission[&parent[1..]]).into_iter().rev();
            children
                .map(|key| format!("{parent}/{}{rest}", key.replace('~', "~0").replace('/', "~1")))
                .collect()
        }
    };
    let mut pointers: Vec<String> = COLLECTIONS.into_iter().flat_map(expand).collect();
    pointers
        .retain(|pointer| *pointer != format!("/vehicles/{spared}/sensors") && size(mission, pointer) > 0);
    pointers
}

fn keys(collection: &Value) -> Vec<String> {
    match collection {
        Value::Object(entries) => entries.keys().cloned().collect(),
        Value::Array(items) => (0..items.len()).map(|index| index.to_string()).collect(),
        _ => Vec::new(),
    }
}

pub(super) fn size(mission: &Value, pointer: &str) -> usize {
    mission.pointer(pointer).map_or(0, |collection| keys(collection).len())
}

/// The mission without some entries of a collection, and without what cannot do without them.
pub(super) fn without(mission: &Value, pointer: &str, entries: std::ops::Range<usize>) -> Value {
    let mut mission = mission.clone();
    let mut gone = Vec::new();
    match mission.pointer_mut(pointer) {
        Some(Value::Array(items)) => {
            _ = items.drain(entries.start.min(items.len())..entries.end.min(items.len()))
        }
        Some(Value::Object(named)) => {
            gone.extend(named.keys().skip(entries.start).take(entries.len()).cloned());
            named.retain(|name, _| !gone.contains(name));
        }
        _ => {}
    }
    for name in gone.iter().filter(|_| ["/vehicles", "/actors"].contains(&pointer)) {
        for key in ["criteria", "events", "phases"] {
            mission.get_mut(key).into_iter().for_each(|list| forget(list, name));
        }
    }
    tidy(&mut mission);
    mission
}

/// Takes the innermost entry of a list that holds a name, wherever that is, and then any that this leaves empty.
fn forget(tree: &mut Value, name: &str) {
    match tree {
        Value::Array(items) => items.retain_mut(|item| {
            forget(item, name);
            !mentions(item, name) && !lacks_subjects(item)
        }),
        Value::Object(entries) => entries.values_mut().for_each(|value| forget(value, name)),
        _ => {}
    }
}

fn lacks_subjects(tree: &Value) -> bool {
    let is_empty = |key| tree.get(key).and_then(Value::as_array).is_some_and(Vec::is_empty);
    ["vehicles", "followers", "all", "any"].into_iter().any(is_empty)
        || tree.as_object().is_some_and(|entries| entries.values().any(lacks_subjects))
}

fn mentions(tree: &Value, name: &str) -> bool {
    match tree {
        Value::String(text) => text == name,
        Value::Array(items) => items.iter().any(|item| mentions(item, name)),
        Value::Object(entries) => entries.values().any(|value| mentions(value, name)),
        _ => false,
    }
}

/// Drops the definitions that nothing names, and the keys that hold nothing.
pub(super) fn tidy(mission: &mut Value) {
    for key in DEFINITIONS {
        let unused: Vec<String> =
            keys(&mission[key]).into_iter().filter(|name| !mentions(mission, name)).collect();
        if let Some(Value::Object(named)) = mission.get_mut(key) {
            named.retain(|name, _| !unused.contains(name));
        }
    }
    for pointer in ["/site", ""] {
        if let Some(Value::Object(entries)) = mission.pointer_mut(pointer) {
            entries.retain(|_, value| value.is_string() || !keys(value).is_empty());
        }
    }
}

/// A criterion with no name is known by its number, which removing others would change.
pub(super) fn name_criteria(mission: &mut Value) {
    let criteria = mission.get_mut("criteria").and_then(Value::as_array_mut).into_iter().flatten();
    for (index, criterion) in criteria.filter_map(Value::as_object_mut).enumerate() {
        criterion.entry("name").or_insert_with(|| format!("criterion {}", index + 1).into());
    }
}

/// Gives each text in the tree to `change`.
pub(super) fn change_texts(tree: &mut Value, change: &impl Fn(&mut String)) {
    match tree {
        Value::String(text) => change(text),
        Value::Array(items) => items.iter_mut().for_each(|item| change_texts(item, change)),
        Value::Object(entries) => entries
            .iter_mut()
            .filter(|(key, _)| *key != "name")
            .for_each(|(_, value)| change_texts(value, change)),
        _ => {}
    }
}

/// The `path=value` settings that turn one tree into another.
pub(super) fn settings_between(from: &Value, to: &Value, path: &str) -> Vec<String> {
    let (names, prefix) = (keys(to), if path.is_empty() { String::new() } else { format!("{path}.") });
    let child =
        |tree: &Value, key: &str| tree.get(key).or_else(|| tree.get(key.parse::<usize>().ok()?)).cloned();
    match from == to {
        true => Vec::new(),
        false if names.is_empty() || names != keys(from) && !path.is_empty() => {
            vec![format!("{path}={}", yaml(to))]
        }
        false => {
            let within = |key: &String| {
                let [from, to] = [from, to].map(|tree| child(tree, key).unwrap_or_default());
                settings_between(&from, &to, &format!("{prefix}{key}"))
            };
            names.iter().flat_map(within).collect()
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_vehicle_takes_with_it_only_what_needs_it() {
        let mission = json!({
            "routes": {"out": ["gate", ["0", "9"]]}, "places": {"gate": ["1", "2"]},
            "vehicles": {"lead": {"at": ["0", "0"]}, "scout": {"route": "out"}},
            "events": [
                {"when": {"time": "1"}, "do": [{"wait": ["lead", "scout"]}, {"speed": {"vehicles": ["scout"]}}]},
                {"when": {"arrived": "scout"}, "do": [{"resume": "lead"}]},
            ],
            "criteria": [{"metric": "stopped", "vehicles": ["scout"]}],
        });
        let left = json!({
            "vehicles": {"lead": {"at": ["0", "0"]}},
            "events": [{"when": {"time": "1"}, "do": [{"wait": ["lead"]}]}],
        });
        assert_eq!(without(&mission, "/vehicles", 1..2), left);
    }
}
