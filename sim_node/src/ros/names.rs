//! Topics and frames under the names that the mission wants.

use indexmap::IndexMap;
use input::{Fault, Faults, Placed, did_you_mean};
use missions::Renames;

pub(super) struct Names<'a> {
    pub topics: Namespace<'a>,
    pub frames: Namespace<'a>,
}

/// Hands out names, and remembers the usual ones that were asked for.
pub(super) struct Namespace<'a> {
    kind: &'static str,
    renames: &'a IndexMap<String, Placed<String>>,
    usual: Vec<String>,
}

impl<'a> Names<'a> {
    pub fn new(renames: &'a Renames) -> Self {
        Self {
            topics: Namespace { kind: "topic", renames: &renames.topics, usual: Vec::new() },
            frames: Namespace { kind: "frame", renames: &renames.frames, usual: Vec::new() },
        }
    }

    /// Call once every name has been asked for.
    pub fn check(&self) -> Faults {
        let mut faults = Faults::default();
        self.topics.check("/", &mut faults);
        self.frames.check("", &mut faults);
        faults
    }
}

impl Namespace<'_> {
    pub fn name(&mut self, usual: &str) -> String {
        self.usual.push(usual.to_owned());
        self.renamed(usual).to_owned()
    }

    fn renamed<'s>(&'s self, usual: &'s str) -> &'s str {
        self.renames.get(usual).map_or(usual, |name| name.as_str())
    }

    fn check(&self, prefix: &str, faults: &mut Faults) {
        let is_word = |word: &str| {
            word.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
                && word.starts_with(|first: char| !first.is_ascii_digit())
        };
        for (usual, name) in self.renames {
            if !self.usual.contains(usual) {
                let fault = name.fault(format!("this mission has no {} `{usual}`", self.kind));
                faults.push(fault.help(did_you_mean(usual, self.usual.iter().map(String::as_str))));
            } else if !name.strip_prefix(prefix).is_some_and(|rest| rest.split('/').all(is_word)) {
                let fault = name.fault(format!("`{}` cannot name a {}", name.value, self.kind));
                faults.push(fault.help(format!("write it like `{prefix}robot/front_lidar`")));
            }
        }
        for (index, usual) in self.usual.iter().enumerate() {
            let name = self.renamed(usual);
            if let Some(other) = self.usual[..index].iter().find(|other| self.renamed(other) == name) {
                let fault = Fault::new(format!("two {}s would be named `{name}`", self.kind))
                    .help("rename one, or its sensor");
                let rename = self.renames.get(usual).or(self.renames.get(other));
                faults.push(rename.into_iter().fold(fault, |fault, rename| fault.or_at(&rename.place)));
            }
        }
    }
}
