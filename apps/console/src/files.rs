//! The mission files under the console's folder: finding, reading and saving them.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use config::{EditableYaml, InputError, check_reach, read_bytes};
use serde::{Deserialize, Serialize};

/// Of folders that are looked into, breadth first.
const MOST_FOLDERS: usize = 2000;
const LARGEST_MISSION: u64 = 4 << 20;

#[derive(Serialize, Deserialize)]
pub(crate) struct MissionText {
    pub path: PathBuf,
    pub text: String,
    /// Tells the file as it was read from any later state. A bundled or new mission has none.
    #[serde(default)]
    pub stamp: Option<String>,
}

/// The folders under the present one, and it, without hidden ones and links. A run's folder is not looked into.
pub(crate) fn folders() -> Vec<PathBuf> {
    let (mut folders, mut next) = (vec![PathBuf::new()], 0);
    while let Some(folder) = folders.get(next).filter(|_| next < MOST_FOLDERS) {
        if !is_run(folder) {
            folders.extend(children(&folder.clone(), fs::FileType::is_dir));
        }
        next += 1;
    }
    folders
}

pub(crate) fn is_run(folder: &Path) -> bool {
    folder.join("run.json").is_file()
}

fn children(folder: &Path, is_wanted: fn(&fs::FileType) -> bool) -> Vec<PathBuf> {
    let entries = Path::new(".").join(folder).read_dir().into_iter().flatten().flatten();
    let names = entries
        .filter(|entry| entry.file_type().as_ref().is_ok_and(is_wanted))
        .map(|entry| entry.file_name());
    let mut paths: Vec<_> = names
        .filter(|name| !name.as_encoded_bytes().starts_with(b"."))
        .map(|name| folder.join(name))
        .collect();
    paths.sort();
    paths
}

pub(crate) fn missions() -> Vec<PathBuf> {
    let is_mission = |path: &PathBuf| {
        let is_small = path.metadata().is_ok_and(|it| it.len() <= LARGEST_MISSION);
        let text = (is_yaml(path) && is_small).then(|| config::read_text(path).ok()).flatten();
        // One with a slip in its YAML is listed too, so that it can be mended.
        text.is_some_and(|text| match EditableYaml::parse(&text) {
            Ok(source) => source.keys(&[]).iter().any(|key| key == "vehicles" || key == "include"),
            Err(_) => text.contains("vehicles:"),
        })
    };
    files().filter(is_mission).collect()
}

/// By their names alone.
pub(crate) fn rasters() -> Vec<String> {
    let rasters = files().filter(|path| ends_in(path, &["tif", "tiff", "vrt", "asc", "img", "jp2", "nc"]));
    rasters.filter_map(|path| path.to_str().map(String::from)).collect()
}

fn files() -> impl Iterator<Item = PathBuf> {
    let folders = folders().into_iter().filter(|folder| !is_run(folder));
    folders.flat_map(|folder| children(&folder, fs::FileType::is_file))
}

fn is_yaml(path: &Path) -> bool {
    ends_in(path, &["yaml", "yml"])
}

fn ends_in(path: &Path, extensions: &[&str]) -> bool {
    path.extension()
        .is_some_and(|extension| extensions.iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

fn check_is_for_missions(path: &Path) -> Result<(), InputError> {
    check_reach(path)?;
    is_yaml(path).then_some(()).ok_or_else(|| {
        InputError::new(format!("{} is no name for a mission", path.display())).help("end it in `.yaml`")
    })
}

fn stamp(content: &[u8]) -> String {
    blake3::hash(content).to_string()
}

pub(crate) fn open(path: PathBuf) -> Result<MissionText, InputError> {
    if let Some((_, text)) = missions::BUNDLED.iter().find(|(name, _)| Path::new(name) == path) {
        return Ok(MissionText { path, text: text.to_string(), stamp: None });
    }
    check_is_for_missions(&path)?;
    let content = read_bytes(&path)?;
    Ok(MissionText { path, text: config::decode_text(&content), stamp: Some(stamp(&content)) })
}

/// Keeps what was there in a `.bak`, and gives the new stamp. What someone else has written is never replaced.
pub(crate) fn save(MissionText { path, text, stamp: known }: &MissionText) -> Result<String, InputError> {
    check_is_for_missions(path)?;
    let old = path.exists().then(|| read_bytes(path)).transpose()?;
    let has_carriage_returns = old.as_ref().is_some_and(|old| old.windows(2).any(|pair| pair == b"\r\n"));
    let new = if has_carriage_returns { text.replace('\n', "\r\n") } else { text.clone() }.into_bytes();
    match old {
        Some(old) if old == new => return Ok(stamp(&new)),
        Some(old) if Some(stamp(&old)) != *known => {
            let cause =
                if known.is_some() { "has been changed since it was opened" } else { "is there already" };
            Err(InputError::new(format!("{} {cause}", path.display())).help("save under another name"))?
        }
        Some(old) => write_whole(Path::new(&format!("{}.bak", path.display())), &old)?,
        None => {}
    }
    write_whole(&path.canonicalize().unwrap_or(path.clone()), &new)?;
    Ok(stamp(&new))
}

fn write_whole(path: &Path, content: &[u8]) -> Result<(), InputError> {
    let write = || {
        let folder = Path::new(".").join(path.with_file_name(""));
        fs::create_dir_all(&folder)?;
        let mut file = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
        if let Ok(old) = path.metadata() {
            file.as_file().set_permissions(old.permissions())?;
        }
        file.write_all(content)?;
        file.as_file().sync_all()?;
        file.persist(path).map_err(std::io::Error::from)
    };
    write().map(drop).map_err(|error| InputError::new(format!("cannot write {}: {error}", path.display())))
}
