//! Making one document of several, and filling in its parameters.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;

use crate::node::{Node, Value};
use crate::{Document, Faults, did_you_mean};

impl Document {
    /// Decodes the value of one key at the top level, if that is there.
    pub fn decode_key<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>, Faults> {
        self.root.child(key).map(crate::decode::decode).transpose()
    }

    /// Takes in what another document says and this one does not. Lists at the top level are joined, the other's first.
    pub fn include(&mut self, other: Self) {
        merge(&mut self.root, other.root, 0);
    }

    /// Puts its value in the place of every `$name`.
    pub fn substitute(&mut self, values: &BTreeMap<String, String>) -> Result<(), Faults> {
        let mut faults = Faults::default();
        substitute(&mut self.root, values, &mut faults);
        faults.or_value(Some(()))
    }
}

fn merge(own: &mut Node, other: Node, depth: usize) {
    match (&mut own.value, other.value) {
        (Value::Map(entries), Value::Map(others)) => {
            let mut merged = Vec::new();
            for (key, value) in others {
                match entries.iter().position(|(own, _)| own.text() == key.text()) {
                    Some(index) => {
                        let mut entry = entries.remove(index);
                        merge(&mut entry.1, value, depth + 1);
                        merged.push(entry);
                    }
                    None => merged.push((key, value)),
                }
            }
            entries.splice(..0, merged);
        }
        (Value::List(items), Value::List(others)) if depth == 1 => _ = items.splice(..0, others),
        _ => {}
    }
}

fn substitute(node: &mut Node, values: &BTreeMap<String, String>, faults: &mut Faults) {
    match &mut node.value {
        Value::Null => {}
        Value::List(items) => items.iter_mut().for_each(|item| substitute(item, values, faults)),
        Value::Map(entries) => entries.iter_mut().for_each(|(_, value)| substitute(value, values, faults)),
        Value::Scalar(text) => {
            let is_name = |name: &&str| {
                name.starts_with(char::is_alphabetic)
                    && name.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
            };
            let Some(name) = text.strip_prefix('$').filter(is_name) else { return };
            match values.get(name) {
                Some(value) => text.clone_from(value),
                None => faults.push(
                    node.place
                        .fault(format!("no parameter is named `{name}`"))
                        .help(did_you_mean(name, values.keys().map(String::as_str))),
                ),
            }
        }
    }
}
