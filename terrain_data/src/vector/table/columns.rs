//! The `columns` key, by which a user says what a table's columns are.

use std::str::FromStr;

use config::{InputError, did_you_mean};
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::list_or_keys::ListOrMap;

/// What a column can be said to hold.
pub(super) const ROLES: [&str; 7] = ["lat", "lon", "x", "y", "z", "wkt", "route"];

/// A name for every column in order, or for each role the heading or the number of its column.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Columns(pub(super) ListOrMap<String, IndexMap<String, String>>);

impl FromStr for Columns {
    type Err = InputError;

    /// From `time,x,y` or `lat=Breite,lon=3`.
    fn from_str(text: &str) -> Result<Self, InputError> {
        let names = || text.split(',').map(str::trim);
        if !text.contains('=') {
            return Ok(Self(ListOrMap::List(names().map(String::from).collect())));
        }
        let pair =
            |entry: &str| entry.split_once('=').map(|(role, name)| (role.trim().into(), name.trim().into()));
        let pairs = names().map(pair).collect::<Option<_>>();
        pairs.map(|pairs| Self(ListOrMap::Keys(pairs))).ok_or_else(|| {
            InputError::new("these columns are written in two ways")
                .help("write `time,x,y`, or `lat=Breite,lon=3`")
        })
    }
}

impl Columns {
    /// As a mission writes it.
    pub fn to_yaml(&self) -> String {
        let quoted = |text: &String| config::EditableYaml::quoted(text);
        match &self.0 {
            ListOrMap::List(names) => {
                format!("[{}]", names.iter().map(quoted).collect::<Vec<_>>().join(", "))
            }
            ListOrMap::Keys(roles) => {
                let entries = roles.iter().map(|(role, name)| format!("{}: {}", quoted(role), quoted(name)));
                format!("{{{}}}", entries.collect::<Vec<_>>().join(", "))
            }
        }
    }

    pub(super) fn check(&self) -> Result<(), InputError> {
        let ListOrMap::Keys(roles) = &self.0 else { return Ok(()) };
        roles.keys().find(|role| !ROLES.contains(&role.as_str())).map_or(Ok(()), |role| {
            Err(InputError::new(format!("`{role}` is not what a column can hold"))
                .help(did_you_mean(role, ROLES)))
        })
    }

    /// The role of each column of a table that has this header. `None` if a heading is not in it.
    pub(super) fn roles(&self, header: &[String]) -> Option<Vec<String>> {
        const WIDEST: usize = 10_000;
        let roles = match &self.0 {
            ListOrMap::List(names) => return Some(names.clone()),
            ListOrMap::Keys(roles) => roles,
        };
        let mut named = Vec::new();
        for (role, name) in roles {
            let by_heading = header.iter().position(|heading| heading.to_lowercase() == name.to_lowercase());
            let index = by_heading
                .or_else(|| name.parse::<usize>().ok()?.checked_sub(1).filter(|at| *at < WIDEST))?;
            named.resize(named.len().max(index + 1), String::new());
            named[index].clone_from(role);
        }
        Some(named)
    }
}
