//! A file of `criteria`, by which a recorded run is judged in place of its own.

use std::path::Path;

use config::{InputErrors, Located, YamlDocument};
use record::RunManifest;
use scenario::Scenario;
use serde::Deserialize;
use tasks::Criterion;

use crate::applicability;
use crate::criteria::{CriterionSpec, resolve};
use crate::names::NameLookup;
use crate::source::FORMAT_VERSION;

/// Reads a file of `criteria`, which may name whatever the mission of a recorded run did.
///
/// If that `mission` can still be loaded, a limit with nothing to judge in it is refused.
pub fn read_criteria(
    path: &Path,
    manifest: &RunManifest,
    scenario: Option<&Scenario>,
) -> Result<Vec<Criterion>, InputErrors> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct File {
        #[serde(rename = "version")]
        _version: f64,
        criteria: Vec<Located<CriterionSpec>>,
    }
    let document = YamlDocument::read(path)?;
    document.expect_version(FORMAT_VERSION)?;
    let vehicles: Vec<&str> = manifest.tasks.iter().map(|task| task.vehicle.as_str()).collect();
    let (specs, mut errors) = (document.decode::<File>()?.criteria, InputErrors::default());
    let mut criteria = resolve(&specs, NameLookup { vehicles: &vehicles, script: &manifest.script })?;
    if let Some(scenario) = scenario.filter(|scenario| scenario.vehicles.len() == vehicles.len()) {
        applicability::check(scenario, &mut criteria, &specs, &mut errors);
    }
    errors.or_value(Some(criteria))
}
