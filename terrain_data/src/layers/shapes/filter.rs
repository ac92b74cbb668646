//! The `where` key, which picks features by their attributes.

use config::{INVALID_BYTE, InputError, Located, ShortOrLong, closest};
use indexmap::{IndexMap, IndexSet};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::number;
use crate::vector::attribute_among;

type Attributes = [(String, String)];
/// It stands for any value.
const ANY: &str = "*";

/// For each attribute, the values that it may have.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(transparent)]
pub(super) struct WhereClause(IndexMap<String, Located<ShortOrLong<String, Vec<String>>>>);

/// Whether two values of an attribute are the same. `31` is `31.0`, and `Wetland` is `wetland`.
pub(in crate::layers) fn is_same_value(a: &str, b: &str) -> bool {
    let letters = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
    let figure = |text: &str| {
        text.starts_with(|first: char| !first.is_alphabetic()).then(|| number::parse(text)).flatten()
    };
    let truth = |text: &str| {
        ["false", "true"].iter().position(|word| text.eq_ignore_ascii_case(word)).map(|index| index as f64)
    };
    a == b
        || figure(a).or(truth(a)).is_some_and(|a| Some(a) == figure(b).or(truth(b)))
        || letters(a) == letters(b)
}

fn fits(value: Option<&str>, wanted: &str) -> bool {
    // OpenStreetMap lists several values with semicolons.
    let own = value.unwrap_or_default();
    let is_listed = || own.contains(';') && own.split(';').any(|part| is_same_value(part.trim(), wanted));
    if wanted == ANY { value.is_some() } else { is_same_value(own, wanted) || is_listed() }
}

fn values(wanted: &ShortOrLong<String, Vec<String>>) -> &[String] {
    match wanted {
        ShortOrLong::Short(value) => std::slice::from_ref(value),
        ShortOrLong::Long(values) => values,
    }
}

impl WhereClause {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The names of those that it tests.
    pub fn attributes(&self) -> impl Iterator<Item = Located<String>> {
        self.0.iter().map(|(name, values)| Located { value: name.clone(), place: values.place.clone() })
    }

    /// A run of version 1 kept all its features, and picked by exact values.
    pub fn picked_in_version_1(&self, attributes: &Attributes) -> bool {
        self.0.iter().all(|(name, wanted)| {
            let own = attribute_among(attributes, name).unwrap_or_default();
            values(wanted)
                .iter()
                .any(|value| own == value || own.parse::<f64>().is_ok_and(|own| Ok(own) == value.parse()))
        })
    }
}

/// A `where` at work, which remembers the values that it has met.
pub(super) struct AttributeFilter<'a> {
    keys: &'a WhereClause,
    /// For each attribute, the values found, and the wanted ones among them.
    met: Vec<(IndexSet<String>, IndexSet<&'a str>)>,
    has_picked: bool,
    has_seen: bool,
}

impl<'a> AttributeFilter<'a> {
    const MOST_REMEMBERED: usize = 1000;

    pub fn new(keys: &'a WhereClause) -> Self {
        Self { keys, met: vec![Default::default(); keys.0.len()], has_picked: false, has_seen: false }
    }

    /// `None` if a feature is picked; or else the value that keeps it out.
    pub fn rejection_reason(&mut self, attributes: &Attributes) -> Option<String> {
        let mut rejection_reason = None;
        for ((name, wanted), (found, matched)) in self.keys.0.iter().zip(&mut self.met) {
            let own = attribute_among(attributes, name);
            found.extend(
                own.filter(|own| found.len() < Self::MOST_REMEMBERED && !found.contains(*own))
                    .map(String::from),
            );
            let fitting: Vec<&str> =
                values(wanted).iter().map(String::as_str).filter(|value| fits(own, value)).collect();
            if fitting.is_empty() {
                rejection_reason.get_or_insert_with(|| {
                    own.map_or(format!("no `{name}`"), |own| format!("`{name}` = `{own}`"))
                });
            }
            matched.extend(fitting);
        }
        (self.has_seen, self.has_picked) = (true, self.has_picked || rejection_reason.is_none());
        rejection_reason
    }

    /// Refuses a filter that picks nothing, and a value that was surely meant to pick something.
    pub fn check(&self, warnings: &mut Vec<InputError>) -> Result<(), InputError> {
        for ((name, wanted), (found, matched)) in self.keys.0.iter().zip(&self.met).filter(|_| self.has_seen)
        {
            let unpicked = || {
                found
                    .iter()
                    .map(String::as_str)
                    .filter(|own| !values(wanted).iter().any(|value| fits(Some(own), value)))
            };
            for value in values(wanted) {
                let near = closest(value, unpicked())
                    .or(unpicked().find(|own| own.contains(INVALID_BYTE) && !value.is_ascii()));
                if matched.contains(value.as_str()) {
                    let alike = unpicked().find(|own| stem(own) == stem(value));
                    let warning = alike.map(|own| {
                        wanted.error(format!(
                            "`{name}` = `{own}` is not picked, though it is much like `{value}`"
                        ))
                    });
                    warnings.extend(warning.map(|warning| warning.help("list both, or mend the file")));
                    continue;
                }
                let hint = near.map_or(String::new(), |near| format!("did you mean `{near}`? "));
                let error = wanted
                    .error(format!("no feature has `{name}` = `{value}`"))
                    .help(hint + &listed(&format!("`{name}`"), found));
                if near.is_some() || matched.is_empty() {
                    return Err(error);
                }
                warnings.push(error);
            }
        }
        match self.keys.0.first().filter(|_| self.has_seen && !self.has_picked) {
            Some((_, first)) => {
                let lists: Vec<_> = self
                    .keys
                    .0
                    .keys()
                    .zip(&self.met)
                    .map(|(name, (found, _))| listed(&format!("`{name}`"), found))
                    .collect();
                Err(first.error("no feature has all that `where` asks for").help(lists.join("; ")))
            }
            None => Ok(()),
        }
    }
}

/// A value without its case, spaces and plural.
fn stem(value: &str) -> String {
    value.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "").trim_end_matches('s').into()
}

pub(in crate::layers) fn listed(
    name: &str,
    found: impl IntoIterator<Item = impl std::fmt::Display>,
) -> String {
    const MOST_LISTED: usize = 30;
    let mut values: Vec<String> =
        found.into_iter().take(MOST_LISTED + 1).map(|value| format!("`{value:.60}`")).collect();
    if values.len() > MOST_LISTED {
        values[MOST_LISTED] = "and more".into();
    }
    if values.is_empty() {
        format!("{name} has no values")
    } else {
        format!("{name} has {}", values.join(", "))
    }
}
