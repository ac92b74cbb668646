//! Making one document of several, and filling in its parameters.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;

use crate::node::{MOST_VALUES, YamlNode, YamlValue, too_much};
use crate::{InputError, InputErrors, YamlDocument, did_you_mean};

/// In bytes. A parameter's value is copied to every place that names it.
const LONGEST_PARAMETER: usize = 1000;

impl YamlDocument {
    /// Decodes the value of one key at the top level, if that is there.
    pub fn decode_key<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>, InputErrors> {
        self.root.child(key).map(crate::decode::decode).transpose()
    }

    /// Takes in what another document says and this one does not. Lists at the top level are joined, the other's first.
    pub fn include(&mut self, other: Self) -> Result<(), InputError> {
        merge(&mut self.root, other.root, 0);
        if self.root.size() > MOST_VALUES { Err(too_much(&self.root.place)) } else { Ok(()) }
    }

    /// Puts its value in the place of every `$name`.
    pub fn substitute(&mut self, values: &BTreeMap<String, String>) -> Result<(), InputErrors> {
        let mut errors = InputErrors::default();
        substitute(&mut self.root, values, &mut errors);
        errors.or_value(Some(()))
    }
}

fn merge(own: &mut YamlNode, other: YamlNode, depth: usize) {
    match (&mut own.value, other.value) {
        (YamlValue::Map(entries), YamlValue::Map(others)) => {
            let name = |key: &YamlNode| key.text().map(str::to_owned);
            let indices: BTreeMap<_, _> = entries.iter().map(|(key, _)| name(key)).zip(0..).collect();
            let mut rest: Vec<_> = entries.drain(..).map(Some).collect();
            for (key, value) in others {
                match indices.get(&name(&key)).and_then(|index: &usize| rest[*index].take()) {
                    Some(mut entry) => {
                        merge(&mut entry.1, value, depth + 1);
                        entries.push(entry);
                    }
                    None => entries.push((key, value)),
                }
            }
            entries.extend(rest.into_iter().flatten());
        }
        (YamlValue::List(items), YamlValue::List(others)) if depth == 1 => _ = items.splice(..0, others),
        // A key whose entries are all commented out adds none, and takes none away.
        (nothing @ YamlValue::Null, others @ YamlValue::List(_)) if depth == 1 => *nothing = others,
        _ => {}
    }
}

fn substitute(node: &mut YamlNode, values: &BTreeMap<String, String>, errors: &mut InputErrors) {
    match &mut node.value {
        YamlValue::Null => {}
        YamlValue::List(items) => items.iter_mut().for_each(|item| substitute(item, values, errors)),
        YamlValue::Map(entries) => {
            entries.iter_mut().for_each(|(_, value)| substitute(value, values, errors))
        }
        YamlValue::Scalar(text) => {
            let is_name = |name: &&str| {
                name.starts_with(char::is_alphabetic)
                    && name.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
            };
            let Some(name) = text.strip_prefix('$').filter(is_name) else { return };
            match values.get(name) {
                Some(value) if value.len() > LONGEST_PARAMETER => errors.push(
                    node.place
                        .error(format!("the parameter `{name}` is over {LONGEST_PARAMETER} bytes long"))
                        .help("write its value here, in its place"),
                ),
                Some(value) => text.clone_from(value),
                None => errors.push(
                    node.place
                        .error(format!("no parameter is named `{name}`"))
                        .help(did_you_mean(name, values.keys().map(String::as_str))),
                ),
            }
        }
    }
}
