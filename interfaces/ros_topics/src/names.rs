//! Topics and frames under the names that the mission wants.

use config::{InputError, InputErrors, Located, did_you_mean};
use indexmap::IndexMap;
use scenario::{RosPreset, Scenario};

pub(super) struct RosNames<'a> {
    pub topics: NameRemapping<'a>,
    pub frames: NameRemapping<'a>,
}

/// Hands out names, and remembers the usual ones that were asked for.
pub(super) struct NameRemapping<'a> {
    kind: &'static str,
    renames: &'a IndexMap<String, Located<String>>,
    /// How a preset changes usual names: each that starts with the first starts with the second instead.
    prefixes: Vec<(String, String)>,
    usual: Vec<String>,
}

impl<'a> RosNames<'a> {
    /// A preset's stack expects one robot, with no namespace. Several keep theirs.
    pub fn new(scenario: &'a Scenario) -> Self {
        let (ros, count) = (&scenario.ros, scenario.vehicles.len());
        let own: Vec<_> =
            (0..count).filter(|vehicle| count == 1 || scenario.is_connected(*vehicle)).collect();
        let (mut topics, mut frames) = (Vec::new(), Vec::new());
        if let (Some(preset), [vehicle]) = (ros.preset, &own[..]) {
            let name = &scenario.vehicles[*vehicle].name;
            let special: &[_] = match preset {
                RosPreset::Lio => &[("lidar/", ""), ("gnss/", "gps/")],
                // Nav2's panel in RViz has a `/waypoints` of another type.
                RosPreset::Nav2 => &[("waypoints", "route_waypoints")],
            };
            topics.extend(
                special
                    .iter()
                    .chain(&[("", "")])
                    .map(|(old, new)| (format!("/{name}/{old}"), format!("/{new}"))),
            );
            frames.push((format!("{name}/"), String::new()));
        }
        Self {
            topics: NameRemapping {
                kind: "topic",
                renames: &ros.topics,
                prefixes: topics,
                usual: Vec::new(),
            },
            frames: NameRemapping {
                kind: "frame",
                renames: &ros.frames,
                prefixes: frames,
                usual: Vec::new(),
            },
        }
    }

    /// Call once every name has been asked for.
    pub fn check(&self) -> InputErrors {
        let mut errors = InputErrors::default();
        self.topics.check("/", &mut errors);
        self.frames.check("", &mut errors);
        errors
    }
}

impl NameRemapping<'_> {
    pub fn name(&mut self, usual: &str) -> String {
        self.usual.push(usual.to_owned());
        self.renamed(usual)
    }

    fn by_preset(&self, usual: &str) -> String {
        let changed =
            self.prefixes.iter().find_map(|(old, new)| Some(format!("{new}{}", usual.strip_prefix(old)?)));
        changed.unwrap_or_else(|| usual.into())
    }

    /// The mission may call a thing by its usual name, or by the preset's.
    fn rename(&self, usual: &str) -> Option<&Located<String>> {
        self.renames.get(usual).or_else(|| self.renames.get(&self.by_preset(usual)))
    }

    fn renamed(&self, usual: &str) -> String {
        self.rename(usual).map_or_else(|| self.by_preset(usual), |name| name.value.clone())
    }

    fn check(&self, prefix: &str, errors: &mut InputErrors) {
        let is_word = |word: &str| {
            word.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
                && word.starts_with(|first: char| !first.is_ascii_digit())
        };
        for (usual, name) in self.renames {
            if !self.usual.iter().any(|known| known == usual || self.by_preset(known) == *usual) {
                let error = name.error(format!("this mission has no {} `{usual}`", self.kind));
                errors.push(error.help(did_you_mean(usual, self.usual.iter().map(String::as_str))));
            } else if !name.strip_prefix(prefix).is_some_and(|rest| rest.split('/').all(is_word)) {
                let error = name.error(format!("`{}` cannot name a {}", name.value, self.kind));
                errors.push(error.help(format!("write it like `{prefix}robot/front_lidar`")));
            }
        }
        for (index, usual) in self.usual.iter().enumerate() {
            let name = self.renamed(usual);
            if let Some(other) = self.usual[..index].iter().find(|other| self.renamed(other) == name) {
                let error = InputError::new(format!("two {}s would be named `{name}`", self.kind))
                    .help("rename one, or its sensor");
                let rename = self.rename(usual).or(self.rename(other));
                errors.push(rename.into_iter().fold(error, |error, rename| error.or_at(&rename.place)));
            }
        }
    }
}
