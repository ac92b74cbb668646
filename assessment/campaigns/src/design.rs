//! What a campaign is to try.

use std::ops::RangeInclusive;

use config::InputError;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::parameter::Parameter;
use crate::sampling::{ParameterPoint, SamplingMethod};
use crate::stack::StackCommand;

pub(crate) const MOST_RUNS: usize = 1_000_000;
/// In seconds.
pub(crate) const WALL_TIMEOUTS: RangeInclusive<f64> = 0.1..=1e7;
/// The flags of `fieldtrial run` that open no port and write nothing outside the run's folder.
const HARMLESS_FLAGS: [&str; 6] =
    ["--rate", "--record-sensors", "--wait-for-stack", "--label", "--stack-commit", "--stack-image"];

/// A campaign file, checked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Campaign {
    /// For the report.
    pub name: String,
    /// The share of each mission's sample that must pass, if it is judged at all.
    pub(crate) pass_rate: Option<f64>,
    pub(crate) keep: RunRetentionPolicy,
    /// What it tries.
    pub design: CampaignDesign,
}

/// Which runs keep their folders.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum RunRetentionPolicy {
    #[default]
    Failures,
    All,
}

/// All in a campaign file that results depend on.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CampaignDesign {
    pub(crate) missions: Vec<CampaignMission>,
    pub(crate) seeds: Vec<u64>,
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) sampling: SamplingMethod,
    /// The command that starts a copy of the stack.
    pub stack: Option<StackCommand>,
    /// More flags for `fieldtrial run`.
    pub flags: Vec<String>,
    pub(crate) wall_timeout: Option<f64>,
}

/// A mission as the campaign runs it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct CampaignMission {
    pub name: String,
    /// From the campaign's folder, or the name of a bundled mission.
    pub file: String,
    /// Each as `path=value`.
    pub settings: Vec<String>,
}

/// One run that a design may call for.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct PlannedRun {
    /// A hash of the rest, and so the same in every shard and in other campaigns.
    pub id: String,
    pub mission: usize,
    pub seed: u64,
    pub point: ParameterPoint,
}

impl CampaignDesign {
    /// Whether it has a stack that is a process of its own. A Python function runs in the process of its run.
    pub fn starts_stack_process(&self) -> bool {
        let is_function = |text: &str| text.starts_with(record::FUNCTION_PREFIX);
        self.stack.as_ref().is_some_and(|stack| !stack.text().is_some_and(is_function))
    }

    /// How many runs the sample has at most. A search adds its own.
    pub fn sample_size(&self) -> usize {
        (self.sampling.size(&self.parameters) * (self.missions.len() * self.seeds.len()) as f64) as usize
    }

    /// Whether it looks for a boundary.
    pub fn has_search(&self) -> bool {
        self.parameters.iter().any(|parameter| parameter.search().is_some())
    }

    /// Refuses what would let someone else's campaign act on this machine.
    pub fn check_is_harmless(&self) -> Result<(), InputError> {
        let is_harmless = |word: &String| {
            !word.starts_with('-') || HARMLESS_FLAGS.contains(&word.split('=').next().unwrap_or(word))
        };
        let stack = self.stack.iter().map(|command| match command.text() {
            Some(text) => format!("run the command {text:?}"),
            None => "run its `stack`".into(),
        });
        let flags = (!self.flags.iter().all(is_harmless))
            .then(|| format!("give its runs the flags {:?}", self.flags));
        match stack.chain(flags).collect::<Vec<_>>().join(", and ") {
            acts if acts.is_empty() => Ok(()),
            acts => {
                Err(InputError::new(format!("this campaign would {acts}")).help("add --trust to allow that"))
            }
        }
    }

    /// Whether a campaign file could have given it. One that is read back may be damaged.
    pub(crate) fn is_sound(&self) -> bool {
        self.parameters.iter().all(Parameter::is_sound)
            && (1..=MOST_RUNS).contains(&self.sample_size())
            && self.wall_timeout.is_none_or(|limit| WALL_TIMEOUTS.contains(&limit))
    }

    pub(crate) fn trial(&self, mission: usize, seed: u64, point: ParameterPoint) -> PlannedRun {
        let mut values = self.values(&point);
        values.sort_keys();
        let identity = serde_json::json!([self.missions[mission].name, seed, values]).to_string();
        PlannedRun { id: blake3::hash(identity.as_bytes()).to_hex()[..16].into(), mission, seed, point }
    }

    /// The same trial with another value of one parameter.
    pub(crate) fn moved(&self, trial: &PlannedRun, parameter: usize, coordinate: f64) -> PlannedRun {
        let mut point = trial.point.clone();
        point[parameter] = coordinate;
        self.trial(trial.mission, trial.seed, point)
    }

    pub(crate) fn values(&self, point: &[f64]) -> IndexMap<String, String> {
        let value = |(parameter, at): (&Parameter, &f64)| (parameter.name.clone(), parameter.text(*at));
        self.parameters.iter().zip(point).map(value).collect()
    }

    /// What makes the mission into this trial, each as `path=value`.
    pub(crate) fn settings(&self, trial: &PlannedRun) -> Vec<String> {
        let setting =
            |(parameter, at): (&Parameter, &f64)| format!("{}={}", parameter.path(), parameter.text(*at));
        let varied = self.parameters.iter().zip(&trial.point).map(setting);
        let fixed = self.missions[trial.mission].settings.iter().cloned();
        fixed.chain(varied).chain([format!("seed={}", trial.seed)]).collect()
    }
}

#[cfg(test)]
impl CampaignDesign {
    pub(crate) fn of(parameters: Vec<Parameter>, sampling: SamplingMethod, seeds: u64) -> Self {
        let missions = vec![CampaignMission { name: "trial".into(), ..CampaignMission::default() }];
        Self { missions, seeds: (1..=seeds).collect(), parameters, sampling, ..Self::default() }
    }
}
