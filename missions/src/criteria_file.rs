//! A file of `criteria`, by which a recorded run is judged in place of its own.

use std::path::Path;

use config::{Document, Faults, Placed};
use record::Manifest;
use scenario::Mission;
use serde::Deserialize;
use tasks::Criterion;

use crate::criteria::{CriterionSpec, resolve};
use crate::judgeable;
use crate::names::Names;
use crate::source::FORMAT_VERSION;

/// Reads a file of `criteria`, which may name whatever the mission of a recorded run did.
///
/// If that `mission` can still be loaded, a limit with nothing to judge in it is refused.
pub fn read_criteria(
    path: &Path,
    manifest: &Manifest,
    mission: Option<&Mission>,
) -> Result<Vec<Criterion>, Faults> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct File {
        #[serde(rename = "version")]
        _version: f64,
        criteria: Vec<Placed<CriterionSpec>>,
    }
    let document = Document::read(path)?;
    document.expect_version(FORMAT_VERSION)?;
    let vehicles: Vec<&str> = manifest.tasks.iter().map(|task| task.vehicle.as_str()).collect();
    let (specs, mut faults) = (document.decode::<File>()?.criteria, Faults::default());
    let mut criteria = resolve(&specs, Names { vehicles: &vehicles, script: &manifest.script })?;
    if let Some(mission) = mission.filter(|mission| mission.vehicles.len() == vehicles.len()) {
        judgeable::check(mission, &mut criteria, &specs, &mut faults);
    }
    faults.or_value(Some(criteria))
}
