//! Keeping a process to the files under one folder.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use crate::InputError;

static FOLDER: OnceLock<PathBuf> = OnceLock::new();

/// From now on, [`check_reach`] refuses what is outside the present folder.
pub fn confine() -> Result<(), InputError> {
    let folder = Path::new(".").canonicalize();
    _ = FOLDER
        .set(folder.map_err(|error| InputError::new(format!("cannot find the present folder: {error}")))?);
    Ok(())
}

/// Whatever opens or lists a path that a user has named asks this first.
pub fn check_reach(path: &Path) -> Result<(), InputError> {
    match FOLDER.get() {
        Some(folder) if !is_under(folder, path) => Err(InputError::new(format!(
            "{} is outside the folder that the console was started in",
            path.display()
        ))
        .help("copy it there, or start the console in a folder that holds both")),
        _ => Ok(()),
    }
}

/// Links are followed as far as the path exists. The rest of it must lead straight down.
fn is_under(folder: &Path, path: &Path) -> bool {
    let path = folder.join(path);
    let Some(existing) = path.ancestors().find(|part| part.symlink_metadata().is_ok()) else { return false };
    let leads_down = path.strip_prefix(existing).is_ok_and(|rest| rest.iter().all(|name| name != ".."));
    leads_down && existing.canonicalize().is_ok_and(|real| real.starts_with(folder))
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn no_way_of_writing_a_path_leads_out() {
        let scratch = tempfile::tempdir().unwrap();
        let folder = scratch.path().canonicalize().unwrap().join("site");
        std::fs::create_dir_all(folder.join("maps")).unwrap();
        symlink("..", folder.join("up")).unwrap();
        symlink("../nothing", folder.join("dangling")).unwrap();
        for inside in ["a.yaml", "maps/../a.yaml", "new/deeper/a.yaml", "../site/maps", "up/site/a", ""] {
            assert!(is_under(&folder, Path::new(inside)), "{inside}");
        }
        for outside in ["..", "../site2/a", "/", "maps/../../a", "new/../../a", "up/a", "dangling"] {
            assert!(!is_under(&folder, Path::new(outside)), "{outside}");
        }
    }
}
