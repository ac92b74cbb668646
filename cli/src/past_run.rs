//! A run's folder, as the commands that read one see it.

use std::path::Path;

use input::Faults;
use missions::Mission;
use record::{Inputs, RunFolder};

/// The mission that a run was made from, loaded from its folder alone.
pub fn mission_of(folder: &RunFolder) -> Result<Mission, Faults> {
    let inputs = Inputs::read(folder)?;
    Inputs::read_store(folder)?.recall(|| Mission::load(Path::new(&inputs.mission), &inputs.settings))
}
