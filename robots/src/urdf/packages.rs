//! Finding the files that a URDF names, and the ROS packages that hold them.

use std::fs;
use std::path::{Path, PathBuf};

use config::{InputError, Located, store};

use crate::ImportOptions;

/// Looks for packages from the folder of one file.
pub(super) struct PackageFinder {
    folder: PathBuf,
}

impl PackageFinder {
    pub fn beside(folder: &Path) -> Self {
        Self { folder: folder.into() }
    }

    /// The path of a name that a mission or a vehicle file gives. A run's folder keeps it.
    pub fn locate(name: &Located<String>) -> Result<PathBuf, InputError> {
        store::value(&format!("place of {}", name.value), || Self::beside(&name.place.folder).resolve(name))
    }

    /// The path of `package://NAME/FILE`, `$(find NAME)/FILE`, `file://FILE`, or a file from this folder.
    pub fn resolve(&self, name: &str) -> Result<PathBuf, InputError> {
        let name = name.trim().replace('\\', "/");
        let name = name.strip_prefix("file://").unwrap_or(&name);
        let of_url = ["package://", "model://"]
            .into_iter()
            .find_map(|scheme| name.strip_prefix(scheme)?.split_once('/'));
        let of_find = ["$(find ", "$(find-pkg-share "]
            .into_iter()
            .find_map(|call| name.strip_prefix(call)?.split_once(')'));
        match of_url.or(of_find) {
            Some((package, file)) => Ok(self.find(package.trim())?.join(file.trim_start_matches('/'))),
            None => Ok(self.folder.join(name)),
        }
    }

    /// The folder of a package: in `--package-path`, in the sourced ROS 2, or in the folders above the file.
    pub fn find(&self, package: &str) -> Result<PathBuf, InputError> {
        let absolute = |folder: &Path| Path::new(".").join(folder).canonicalize().ok();
        let given = ImportOptions::current().package_paths.into_iter().filter_map(|folder| absolute(&folder));
        let prefixes = std::env::var_os("AMENT_PREFIX_PATH").unwrap_or_default();
        let mut installed = std::env::split_paths(&prefixes).map(|prefix| prefix.join("share").join(package));
        let start = absolute(&self.folder).unwrap_or_default();
        let mut above = start.ancestors().filter(|folder| config::check_reach(folder).is_ok());
        let found = (given.into_iter().find_map(|folder| search(&folder, package)))
            .or_else(|| installed.find(|folder| folder.is_dir()))
            .or_else(|| above.find_map(|folder| search(folder, package)));
        found.ok_or_else(|| {
            InputError::new(format!("the ROS package `{package}` is not found"))
                .help("give the folder that holds it with --package-path, or source its workspace")
        })
    }
}

/// The package in a folder: the folder itself, one of its children, a child of one of those, or its installed share.
fn search(folder: &Path, package: &str) -> Option<PathBuf> {
    /// A folder with more children is not a workspace.
    const MOST_CHILDREN: usize = 1000;
    let has_name = |folder: &Path| folder.file_name().is_some_and(|name| name == package) && folder.is_dir();
    let declares = |folder: &Path| {
        let manifest = folder.join("package.xml");
        manifest.is_file()
            && fs::read_to_string(manifest)
                .is_ok_and(|text| text.contains(&format!("<name>{package}</name>")))
    };
    let entries = fs::read_dir(folder).into_iter().flatten().flatten().take(MOST_CHILDREN);
    let mut children: Vec<_> = entries.map(|entry| entry.path()).collect();
    children.sort();
    let near = || [folder.to_owned()].into_iter().chain(children.iter().cloned());
    let deeper = children.iter().map(|child| child.join(package)).filter(|folder| declares(folder));
    // As colcon installs it.
    let installed = [folder.join(package), folder.join("install").join(package), folder.into()]
        .map(|prefix| prefix.join("share").join(package));
    let installed = installed.into_iter().filter(|folder| declares(folder));
    near()
        .filter(|it| declares(it))
        .chain(deeper)
        .chain(installed)
        .chain(near().filter(|it| has_name(it)))
        .next()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_installed_package_is_found_by_its_share_and_not_by_its_prefix() {
        let workspace = tempfile::tempdir().unwrap();
        let share = workspace.path().join("install/rover/share/rover");
        fs::create_dir_all(&share).unwrap();
        fs::write(share.join("package.xml"), "<package><name>rover</name></package>").unwrap();
        for folder in ["", "install", "install/rover"] {
            assert_eq!(search(&workspace.path().join(folder), "rover").as_ref(), Some(&share), "{folder}");
        }
    }
}
