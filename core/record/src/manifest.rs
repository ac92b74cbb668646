//! `run.json`: the terms that a run is assessed on.

use std::collections::BTreeMap;

use config::InputSummary;
use serde::{Deserialize, Serialize};
use tasks::{Criterion, MissionOutline, VehicleTask};
use world::{LocalFrame, Zone};

use crate::folder::read_file;
use crate::{Error, RunFolder};

/// Of the folder as a whole: this file and the record beside it.
const FORMAT_VERSION: u32 = 3;
const MADE_BY_VERSION_1: &str = "fieldtrial 0.1.0 recorded this run, and missed some contacts, sightings, zones and \
    water; it may pass where a new run of its mission fails";

/// What was asked of the vehicles, written before the run starts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunManifest {
    /// The mission's name.
    pub mission: String,
    /// What the run's randomness came from.
    pub seed: u64,
    /// Of all positions in the run.
    pub origin: LocalFrame,
    /// The time allowed.
    pub time_limit_s: f64,
    /// One for each vehicle. Entries of the record count vehicles in this order.
    pub tasks: Vec<VehicleTask>,
    /// Those that are in force from the start.
    pub zones: Vec<Zone>,
    /// The places, routes, zones, actors and phases that the mission names.
    #[serde(default)]
    pub script: MissionOutline,
    /// The mission's own, beside those that every mission has.
    #[serde(default)]
    pub criteria: Vec<Criterion>,
    /// The help that the mission gives from its start.
    pub aids: Vec<String>,
    /// Why it can have no verdict, if it cannot.
    #[serde(default)]
    pub void: Option<String>,
    /// What was assumed or mended in the input.
    pub warnings: Vec<String>,
    /// What was used of each file, and what was left out.
    #[serde(default)]
    pub inputs: Vec<InputSummary>,
    /// For a real drive, whose states come from its log.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub field_log: Option<FieldLogTerms>,
    /// What was tested.
    #[serde(default)]
    pub tested: TestedStack,
}

/// What was tested, as far as it is known.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TestedStack {
    /// What started it, with `***` in place of each secret.
    pub command: Option<String>,
    /// Of its source.
    pub commit: Option<String>,
    /// The file or the folder whose repository gave that; `None` if the user did.
    pub commit_of: Option<String>,
    /// Whether that repository had changes that were not committed.
    pub has_changes: Option<bool>,
    /// Its container image.
    pub image: Option<String>,
    /// The user's own.
    pub labels: BTreeMap<String, String>,
    /// What was tested up to a time in seconds, if the run was then resumed with something else.
    pub before_resuming: Option<Box<(f64, Self)>>,
}

impl TestedStack {
    /// For a run that goes on from an earlier one at this time.
    pub fn after(self, earlier: &Self, time: f64) -> Self {
        let is_the_same = self == Self { before_resuming: None, ..earlier.clone() };
        match is_the_same || self == Self::default() {
            true => earlier.clone(),
            false => Self {
                before_resuming: (*earlier != Self::default()).then(|| (time, earlier.clone()).into()),
                ..self
            },
        }
    }
}

/// What the log of a real drive can be judged on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FieldLogTerms {
    /// As it was given.
    pub file: String,
    /// What it shows beside the vehicle's position and speed.
    pub shows: Vec<Evidence>,
    /// What the user saw in the field, by the name of a criterion or a metric. Yes is 1.
    pub observed: BTreeMap<String, f64>,
}

/// Something that a log may or may not show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Evidence {
    /// Which way the vehicle faced.
    Heading,
    /// Its roll and its pitch.
    Tilt,
    /// Whether it stayed on its wheels.
    Upright,
    /// Its shaking.
    Acceleration,
}

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    #[serde(flatten)]
    content: T,
}

impl RunManifest {
    /// With what an earlier run found of its files and its stack, which a run from its folder does not meet again.
    pub fn with_notes_of(self, earlier: &Self) -> Self {
        let Self { warnings, inputs, tested, .. } = earlier;
        Self { warnings: warnings.clone(), inputs: inputs.clone(), tested: tested.clone(), ..self }
    }

    pub(crate) fn write(&self, folder: &RunFolder) -> Result<(), Error> {
        let json = serde_json::to_vec(&Versioned { version: FORMAT_VERSION, content: self });
        folder.write_whole(&folder.manifest(), &json.map_err(Error::at(&folder.manifest()))?)
    }

    /// With the version of its format.
    pub(crate) fn read(folder: &RunFolder) -> Result<(Self, u32), Error> {
        let path = folder.manifest();
        let bytes = read_file(&path)
            .map_err(|error| Error::at(&path)(format!("{error}; is this a run's folder?")))?;
        if bytes.is_empty() {
            return Err(Error::at(&path)("this run was stopped before its first step, so it holds nothing"));
        }
        let stored: Versioned<serde_json::Value> =
            serde_json::from_slice(&bytes).map_err(Error::at(&path))?;
        if stored.version > FORMAT_VERSION {
            return Err(Error::at(&path)(format!(
                "this run is of version {}; upgrade fieldtrial to read it",
                stored.version
            )));
        }
        let mut manifest: Self = serde_json::from_value(stored.content).map_err(Error::at(&path))?;
        manifest.warnings.extend((stored.version == 1).then(|| MADE_BY_VERSION_1.into()));
        // With nothing to judge, it would pass.
        match manifest.tasks.is_empty() {
            true => Err(Error::at(&path)("it names no vehicle; restore the file, or run the mission again")),
            false => Ok((manifest, stored.version)),
        }
    }
}
