//! The files and the program that results come from, so that those of two versions are never mixed.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use config::InputError;
use config::store::{InputStore, note_file};
use record::RunInputs;
use serde::{Deserialize, Serialize};

use crate::file_error;

/// A hash of each.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct SourceHashes {
    /// Two builds of one version may simulate differently.
    pub program: String,
    /// By their paths from the campaign's folder. A file too large to hash has its size.
    pub files: BTreeMap<String, String>,
}

impl SourceHashes {
    pub fn changed_files<'a>(&'a self, other: &'a Self) -> BTreeSet<&'a str> {
        let names = self.files.keys().chain(other.files.keys());
        names.filter(|name| self.files.get(*name) != other.files.get(*name)).map(String::as_str).collect()
    }
}

pub(crate) struct SourceFiles {
    pub fingerprint: SourceHashes,
    stamps: Vec<(PathBuf, FileStamp)>,
    too_large: Vec<PathBuf>,
}

type FileStamp = Option<(u64, SystemTime)>;

impl SourceFiles {
    pub fn of(files: &BTreeSet<PathBuf>, folder: &Path, program: &Path) -> Result<Self, InputError> {
        let ((), store) = InputStore::keep(|| files.iter().for_each(|file| note_file(file)));
        let files = RunInputs::new(Path::new(""), &[], &store).files;
        let paths = files.iter().map(|file| PathBuf::from(&file.path)).chain([program.to_owned()]);
        let stamps = paths.map(|path| (stamp(&path), path)).map(|(stamp, path)| (path, stamp)).collect();
        let too_large =
            files.iter().filter(|file| file.sha256.is_none()).map(|file| PathBuf::from(&file.path)).collect();
        let hashed = files.into_iter().map(|file| {
            let path = Path::new(&file.path);
            let name = path.strip_prefix(folder).unwrap_or(path).display().to_string();
            (name, file.sha256.unwrap_or_else(|| format!("{} bytes", file.bytes)))
        });
        let hash = |file| Ok(blake3::Hasher::new().update_reader(file)?.finalize().to_hex().to_string());
        let program = File::open(program).and_then(hash).map_err(file_error(program))?;
        Ok(Self { fingerprint: SourceHashes { program, files: hashed.collect() }, stamps, too_large })
    }

    /// Whether more than the size is known of one of its files.
    pub fn is_hashed(&self, file: &Path) -> bool {
        !self.too_large.iter().any(|other| other == file)
    }

    /// Each run reads the files anew, so one that is saved meanwhile would change the campaign halfway.
    pub fn check_untouched(&self) -> Result<(), InputError> {
        match self.stamps.iter().find(|(path, before)| stamp(path) != *before) {
            Some((path, _)) => {
                Err(InputError::new(format!("{} changed while the campaign ran", path.display()))
                    .help("put it back and give the same command to go on, or start again with --overwrite"))
            }
            None => Ok(()),
        }
    }
}

fn stamp(path: &Path) -> FileStamp {
    let metadata = path.metadata().ok()?;
    Some((metadata.len(), metadata.modified().ok()?))
}
