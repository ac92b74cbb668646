//! Finds the local files that the addresses in an SDF file stand for.

use std::path::{Path, PathBuf};

use config::{InputError, xml};

use super::{children, with_file};

/// Gazebo looks for models in the folders of these.
const VARIABLES: [&str; 4] =
    ["GZ_SIM_RESOURCE_PATH", "IGN_GAZEBO_RESOURCE_PATH", "GAZEBO_MODEL_PATH", "SDF_PATH"];

pub(super) struct Resources {
    folders: Vec<PathBuf>,
}

impl Resources {
    pub fn new(world: &Path, mut folders: Vec<PathBuf>) -> Self {
        folders.extend(["", "models", "../models", ".."].map(|folder| world.with_file_name("").join(folder)));
        let listed = VARIABLES.into_iter().filter_map(std::env::var_os);
        folders.extend(listed.flat_map(|list| std::env::split_paths(&list).collect::<Vec<_>>()));
        Self { folders }
    }

    /// A file or a folder. `named_in` is the file that has the address.
    pub fn find(&self, uri: &str, named_in: &Path) -> Option<PathBuf> {
        let beside = named_in.with_file_name("");
        let (own, rest) = match uri.split_once("://") {
            None => (beside, uri),
            Some(("file", rest)) => (beside, rest),
            Some(("model" | "package", rest)) => (beside.join(".."), rest),
            // A model of Gazebo Fuel, which the user may have copied.
            Some(_) => (beside.join(".."), last_part(uri)),
        };
        let rest = percent_encoding::percent_decode_str(rest).decode_utf8_lossy();
        let mut paths = [&own].into_iter().chain(&self.folders).map(|folder| folder.join(&*rest));
        paths.find(|path| !rest.is_empty() && config::check_reach(path).is_ok() && path.exists())
    }

    /// The same for a file that must be there.
    pub fn file(&self, uri: &str, named_in: &Path) -> Result<PathBuf, InputError> {
        self.find(uri, named_in).ok_or_else(|| {
            InputError::new(format!("cannot find `{uri}`, and nothing is downloaded"))
                .help("add the folder that holds its model to `model_path`")
        })
    }

    /// The SDF file of a model.
    pub fn model(&self, uri: &str, named_in: &Path) -> Result<Option<PathBuf>, InputError> {
        let Some(folder) = self.find(uri, named_in) else { return Ok(None) };
        if !folder.is_dir() {
            return Ok(Some(folder));
        }
        let manifest = folder.join("model.config");
        let newest = |file: &xml::XmlFile| {
            let version = |node: &roxmltree::Node| -> Vec<u32> {
                node.attribute("version").unwrap_or_default().split('.').flat_map(str::parse).collect()
            };
            Ok(children(file.root(), "sdf").max_by_key(version).map(xml::text))
        };
        let name = if manifest.exists() { with_file(&manifest, newest)? } else { None };
        Ok(Some(folder.join(name.as_deref().unwrap_or("model.sdf"))))
    }
}

pub(super) fn last_part(uri: &str) -> &str {
    uri.trim_end_matches('/').rsplit('/').next().unwrap_or_default()
}

/// Nearly every world includes these two, and every site has its own.
pub(super) fn is_sun_or_ground(uri: &str) -> bool {
    ["sun", "ground_plane", "ground plane", "ground%20plane"]
        .contains(&last_part(uri).to_lowercase().as_str())
}
