//! Loading each mission before any run, so that a mistake shows at once and not as a thousand broken runs.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use config::store::InputStore;
use config::{InputError, InputErrors, SourceLocation};
use scenario::Scenario;

use crate::design::{CampaignDesign, PlannedRun};

/// Where things stand in the campaign file.
pub(crate) struct KeyLocations {
    pub missions: Vec<SourceLocation>,
    /// Of each setting and parameter.
    pub keys: Vec<(String, SourceLocation)>,
    pub stack: Option<SourceLocation>,
}

/// A mission's file as seen from here, or the name of a bundled one.
pub(crate) fn locate(file: &str, folder: &Path) -> PathBuf {
    let path = folder.join(file);
    if file.contains(['.', '/']) || path.is_file() { path } else { file.into() }
}

/// Tries each value of a list and both ends of a range, one parameter at a time. Gives the files that were read, and
/// the warnings.
pub(crate) fn load_missions(
    design: &CampaignDesign,
    folder: &Path,
    places: &KeyLocations,
) -> Result<(BTreeSet<PathBuf>, Vec<InputError>), InputErrors> {
    let (mut files, mut errors, mut warnings) =
        (BTreeSet::new(), InputErrors::default(), Vec::<InputError>::new());
    for (index, assignment) in design.missions.iter().enumerate() {
        for (tried, trial) in extremes(design, index).iter().enumerate() {
            let settings = design.settings(trial);
            let (loaded, store) =
                InputStore::keep(|| missions::load(&locate(&assignment.file, folder), &settings));
            files.extend(store.files().map(Path::to_owned));
            let checked = loaded.and_then(|mission| {
                check_driver(&mission, &assignment.name, places.stack.as_ref())?;
                Ok(mission.warnings)
            });
            match checked {
                Ok(found) if tried == 0 => warnings.extend(found),
                Ok(_) => {}
                Err(found) => {
                    found
                        .as_slice()
                        .iter()
                        .for_each(|error| errors.push(traced(error, design, trial, places)));
                    // The other trials differ from the first in one value, and would fail alike.
                    if tried == 0 {
                        break;
                    }
                }
            }
        }
    }
    errors.or_value(Some((files, warnings)))
}

fn extremes(design: &CampaignDesign, mission: usize) -> Vec<PlannedRun> {
    let first = design.parameters.iter().map(|parameter| parameter.at(0.0)).collect();
    let mut trials = vec![design.trial(mission, design.seeds[0], first)];
    for (index, parameter) in design.parameters.iter().enumerate() {
        let others =
            parameter.range().map_or_else(|| parameter.steps().split_off(1), |range| vec![range.most]);
        let moved: Vec<PlannedRun> =
            others.iter().map(|value| design.moved(&trials[0], index, *value)).collect();
        trials.extend(moved);
    }
    trials
}

fn check_driver(mission: &Scenario, name: &str, stack: Option<&SourceLocation>) -> Result<(), InputError> {
    match (mission.needs_ros(), stack) {
        (true, None) => Err(InputError::new(format!(
            "a stack is to drive in `{name}`, but the campaign starts none"
        ))
        .help("add `stack:` with the command that starts it, and --trust; each run gets a copy of its own")),
        (false, Some(place)) => Err(place
            .error(format!(
                "the stack would drive nothing in `{name}`, and be scored on the built-in driver's work"
            ))
            .help(format!("add `set: {{vehicles.{}.driver: ros}}`", mission.vehicles[0].name))),
        _ => Ok(()),
    }
}

/// A mission blames `--set` for what the campaign file said.
fn traced(
    error: &InputError,
    design: &CampaignDesign,
    trial: &PlannedRun,
    places: &KeyLocations,
) -> InputError {
    let setting = error.place.as_ref().and_then(|place| place.file.strip_prefix("--set "));
    let path = setting.and_then(|setting| Some(setting.split_once('=')?.0));
    let is_blamed = |key: &str| match path {
        Some(path) => path == key || path.strip_prefix("parameters.") == Some(key),
        None => error.place.is_none() && error.message.contains(&format!("parameter `{key}`")),
    };
    let blamed = places.keys.iter().find(|(key, _)| is_blamed(key)).map(|(_, place)| place);
    let message = error.message.trim_start_matches("--set ").replacen("names the", "this names the", 1);
    let name = &design.missions[trial.mission].name;
    match blamed {
        Some(place) => {
            InputError { help: error.help.clone(), ..place.error(format!("in `{name}`, {message}")) }
        }
        None if error.place.is_none() || design.parameters.is_empty() => {
            error.clone().or_at(&places.missions[trial.mission])
        }
        None => {
            let values = crate::text::values(&design.values(&trial.point));
            InputError { message: format!("{} (with {values})", error.message), ..error.clone() }
        }
    }
}
