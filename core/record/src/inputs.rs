//! What a run was made from: `inputs.json`, which lists the files, and `world.bin`, which holds what was read from them.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use config::store::InputStore;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::folder::{open_file, read_file};
use crate::{Error, RunFolder};

/// That of this program.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
/// Of both files. Raise it with any change to a form that is kept in a [`InputStore`].
const FORMAT_VERSION: u32 = 2;
const SIGNATURE: &[u8] = b"fieldtrial world";
/// Files are hashed from the smallest up, until this many bytes have been: a mosaic must not hold up every run.
const HASH_BUDGET: u64 = 1 << 30;
/// Of `world.bin`, unpacked. The largest site that can be built takes less.
const LARGEST_WORLD: u64 = 2 << 30;
/// GDAL reads these beside a file of the same stem.
const SIDECARS: [&str; 8] = ["cpg", "dbf", "hdr", "jgw", "pgw", "prj", "shx", "tfw"];

/// How a mission was loaded.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunInputs {
    version: u32,
    /// The version of the program that made the run.
    pub fieldtrial: String,
    /// The mission's file or name, as it was given.
    pub mission: String,
    /// The `path=value` changes that were made to it.
    pub settings: Vec<String>,
    /// The files that were read.
    pub files: Vec<InputFile>,
}

/// A file that a run was made from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InputFile {
    /// From the folder that the run was started in.
    pub path: String,
    /// Its size.
    pub bytes: u64,
    /// `None` if it is too large to hash.
    pub sha256: Option<String>,
}

impl RunInputs {
    /// Lists and hashes the files that a mission was loaded from.
    pub fn new(mission: &Path, settings: &[String], store: &InputStore) -> Self {
        Self {
            version: FORMAT_VERSION,
            fieldtrial: VERSION.into(),
            mission: mission.display().to_string(),
            settings: settings.to_vec(),
            files: describe(store.files().flat_map(with_sidecars).collect()),
        }
    }

    /// Writes both files.
    pub fn write(&self, store: &InputStore, folder: &RunFolder) -> Result<(), Error> {
        folder.stream_whole(&folder.world(), |file| {
            // A resumed run keeps the store of the run that it goes on from.
            let version = if store.is_version_1 { 1 } else { FORMAT_VERSION };
            file.write_all(&[SIGNATURE, &version.to_le_bytes()].concat())?;
            let mut encoder = zstd::Encoder::new(file, 1)?;
            encoder.include_checksum(true)?;
            let mut buffered = BufWriter::new(encoder);
            // postcard hides why it could not write, so the writer is asked again.
            if let Err(error) = postcard::to_io(store, &mut buffered) {
                return buffered.flush().and(Err(io::Error::other(error)));
            }
            buffered.into_inner().map_err(io::IntoInnerError::into_error)?.finish().map(drop)
        })?;
        folder.stream_whole(&folder.inputs(), |file| Ok(serde_json::to_writer_pretty(file, self)?))
    }

    /// Reads the list.
    pub fn read(folder: &RunFolder) -> Result<Self, Error> {
        let path = folder.inputs();
        let stored: serde_json::Value =
            serde_json::from_slice(&read_file(&path).map_err(missing(&path))?).map_err(damaged(&path))?;
        check_version(stored["version"].as_u64().unwrap_or(0), &path)?;
        serde_json::from_value(stored).map_err(damaged(&path))
    }

    /// Reads what was read from the files.
    pub fn read_store(folder: &RunFolder) -> Result<InputStore, Error> {
        let path = folder.world();
        let mut file = open_file(&path).map_err(missing(&path))?;
        let (mut signature, mut version) = ([0; SIGNATURE.len()], [0; 4]);
        file.read_exact(&mut signature)
            .and_then(|()| file.read_exact(&mut version))
            .map_err(damaged(&path))?;
        if signature != SIGNATURE {
            return Err(damaged(&path)("it does not start as it should"));
        }
        let version = u32::from_le_bytes(version);
        check_version(version.into(), &path)?;
        let bytes = unpack(file).map_err(damaged(&path))?;
        let mut store: InputStore = postcard::from_bytes(&bytes).map_err(damaged(&path))?;
        store.is_version_1 = version == 1;
        Ok(store)
    }
}

/// The rest of a file. It is measured first, so that refusing it takes no memory.
fn unpack(mut file: File) -> io::Result<Vec<u8>> {
    let start = file.stream_position()?;
    let size = io::copy(&mut zstd::Decoder::new(&file)?.take(LARGEST_WORLD), &mut io::sink())?;
    if size == LARGEST_WORLD {
        return Err(io::Error::other(format!("it unpacks to {} GiB or more", LARGEST_WORLD >> 30)));
    }
    file.seek(SeekFrom::Start(start))?;
    let mut bytes = vec![0; size as usize];
    zstd::Decoder::new(file)?.read_exact(&mut bytes).map(|()| bytes)
}

fn check_version(version: u64, path: &Path) -> Result<(), Error> {
    match version > FORMAT_VERSION.into() {
        true => {
            Err(Error::at(path)(format!("this file is of version {version}; upgrade fieldtrial to read it")))
        }
        false => Ok(()),
    }
}

fn missing(path: &Path) -> impl FnOnce(io::Error) -> Error {
    |error| Error::at(path)(format!("{error}; give the whole of a run's folder"))
}

fn damaged<Cause: std::fmt::Display>(path: &Path) -> impl FnOnce(Cause) -> Error {
    |cause| Error::at(path)(format!("this file is damaged ({cause}); copy the run's folder again"))
}

fn with_sidecars(path: &Path) -> impl Iterator<Item = PathBuf> {
    let is_text = path.extension().is_some_and(|extension| extension == "yaml" || extension == "yml");
    let auxiliary = OsString::from_iter([path.as_os_str(), ".aux.xml".as_ref()]).into();
    let sidecars = SIDECARS.iter().map(|extension| path.with_extension(extension)).chain([auxiliary]);
    sidecars.filter(move |_| !is_text).chain([path.to_owned()])
}

fn describe(paths: Vec<PathBuf>) -> Vec<InputFile> {
    let with_size = |path: PathBuf| Some((path.metadata().ok().filter(fs::Metadata::is_file)?.len(), path));
    let by_size: std::collections::BTreeSet<_> = paths.into_iter().filter_map(with_size).collect();
    let mut total = 0;
    let describe = |(bytes, path): (u64, PathBuf)| {
        total += bytes;
        let sha256 = (total <= HASH_BUDGET).then(|| sha256(&path).ok()).flatten();
        InputFile { path: path.display().to_string(), bytes, sha256 }
    };
    let mut files: Vec<_> = by_size.into_iter().map(describe).collect();
    files.sort_by(|a, b| a.path.cmp(&b.path));
    files
}

fn sha256(path: &Path) -> io::Result<String> {
    let mut hasher = Sha256::new();
    io::copy(&mut File::open(path)?, &mut hasher)?;
    Ok(format!("{:x}", hasher.finalize()))
}
