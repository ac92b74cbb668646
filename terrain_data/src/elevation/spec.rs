//! The `elevation` key of a site, and the files that it names.

use std::path::{Path, PathBuf};

use config::{InputError, Located, ShortOrLong, SourceLocation, quantity};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::gis;
use crate::list_or_keys::ListOrMap;

quantity!(pub(crate) Smoothing: LENGTH, 0.0..=1000.0);
quantity!(pub(crate) HoleSize: LENGTH, 0.0..=1000.0);

/// What is taken from a folder.
const TILE_EXTENSIONS: &str = "asc bil bt dem dt0 dt1 dt2 flt hgt img jp2 las laz nc tif tiff xyz";
/// What a wildcard passes over.
const SIDECAR_EXTENSIONS: &str = "aux cpg dbf hdr lax ovr prj qix shx tfw wld";

/// A file, a list of them, or keys.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(transparent)]
pub(crate) struct ElevationSpec(ShortOrLong<String, ListOrMap<String, ElevationFileSpec>>);

/// The long form of `elevation`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(extend("aliases" = {"files": "file"}))]
pub(crate) struct ElevationFileSpec {
    #[serde(alias = "files")]
    pub file: ShortOrLong<String, Vec<String>>,
    /// Of a surface, layer or grid, where a file has several.
    pub name: Option<String>,
    /// Counted from 1.
    pub band: Option<u32>,
    pub ground_classes: Option<Vec<u8>>,
    /// The widest that is filled.
    pub largest_hole: Option<HoleSize>,
    /// Takes the place of looking for the usual markers.
    pub nodata: Option<super::Nodata>,
}

impl From<ElevationFileSpec> for ElevationSpec {
    fn from(keys: ElevationFileSpec) -> Self {
        Self(ShortOrLong::Long(ListOrMap::Keys(keys)))
    }
}

impl ElevationSpec {
    pub fn keys(&self) -> ElevationFileSpec {
        match self.0.clone() {
            ShortOrLong::Short(file) => ElevationFileSpec::of(vec![file]),
            ShortOrLong::Long(ListOrMap::List(files)) => ElevationFileSpec::of(files),
            ShortOrLong::Long(ListOrMap::Keys(keys)) => keys,
        }
    }
}

impl ElevationFileSpec {
    pub fn of(files: Vec<String>) -> Self {
        Self {
            file: ShortOrLong::Long(files),
            name: None,
            band: None,
            ground_classes: None,
            largest_hole: None,
            nodata: None,
        }
    }

    /// For each entry, the files that it stands for, in the order of their names. The key is written at `place`.
    pub fn paths(&self, place: &SourceLocation) -> Result<Vec<Vec<PathBuf>>, InputError> {
        let entries = match &self.file {
            ShortOrLong::Short(entry) => std::slice::from_ref(entry),
            ShortOrLong::Long(entries) => entries,
        };
        if entries.is_empty() || entries.iter().any(|entry| entry.trim().is_empty()) {
            return Err(
                InputError::new("a file's name is missing").help("name a file, a folder or a wildcard")
            );
        }
        entries.iter().map(|entry| expand(&Located { value: entry.clone(), place: place.clone() })).collect()
    }
}

fn expand(entry: &Located<String>) -> Result<Vec<PathBuf>, InputError> {
    let path = entry.path();
    config::check_reach(&path)?;
    let is_among =
        |extensions: &str, path: &Path| extensions.split(' ').any(|known| known == gis::extension(path));
    let escaped = |path: &Path| PathBuf::from(glob::Pattern::escape(&path.to_string_lossy()));
    let matches = |pattern: PathBuf| {
        let options = glob::MatchOptions { require_literal_leading_dot: true, ..glob::MatchOptions::new() };
        glob::glob_with(&pattern.to_string_lossy(), options).into_iter().flatten().flatten()
    };
    if path.is_dir() {
        let tiles: Vec<_> =
            matches(escaped(&path).join("*")).filter(|file| is_among(TILE_EXTENSIONS, file)).collect();
        // Some formats are folders.
        return Ok(if tiles.is_empty() { vec![path] } else { tiles });
    }
    if path.exists() {
        return Ok(vec![path]);
    }
    if !entry.contains(['*', '?']) {
        return Err(config::missing_file(&path));
    }
    let is_sidecar =
        |file: &Path| is_among(SIDECAR_EXTENSIONS, file) || is_among("aux", &file.with_extension(""));
    let pattern = escaped(&entry.place.folder).join(entry.replace('\\', "/"));
    let tiles: Vec<_> = matches(pattern).filter(|file| !is_sidecar(file)).collect();
    if tiles.is_empty() {
        return Err(InputError::new(format!("no file matches {}", path.display()))
            .help("check the wildcard; a path in a file is relative to that file's folder"));
    }
    Ok(tiles)
}
