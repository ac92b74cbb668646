//! The files that one recording is split into.

use std::path::{Path, PathBuf};

use config::{InputError, YamlDocument};

/// In nanoseconds. Without `metadata.yaml`, the next part of a recording starts this near to the end of the last.
const LONGEST_CHANGE_OF_FILE: u64 = 5_000_000_000;

#[derive(Default)]
pub(super) struct BagFiles {
    pub paths: Vec<PathBuf>,
    /// That of all their messages, if `metadata.yaml` lists them.
    pub stated_count: Option<u64>,
    /// Those that it lists, and that are not there.
    pub missing: Vec<PathBuf>,
    pub is_first_missing: bool,
}

#[derive(serde::Deserialize)]
struct Metadata {
    message_count: u64,
    relative_file_paths: Vec<PathBuf>,
}

pub(super) fn has_ending_of_bag(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let name = name.trim_end_matches(".zstd").trim_end_matches(".active");
    [".mcap", ".db3", ".bag"].iter().any(|ending| name.ends_with(ending))
}

impl BagFiles {
    /// A recording that was killed has no `metadata.yaml`, so a folder's files are found without it.
    pub fn in_folder(folder: &Path) -> Self {
        let entries = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let mut paths: Vec<_> = entries.filter(|file| has_ending_of_bag(file) && file.is_file()).collect();
        // Playing a compressed bag leaves its plain copy beside it.
        paths.retain(|file| {
            file.extension().is_none_or(|it| it != "zstd") || !file.with_extension("").exists()
        });
        paths.sort_by_key(|file| (file.as_os_str().len(), file.clone()));
        let document = YamlDocument::read(&folder.join("metadata.yaml")).ok();
        let metadata =
            document.and_then(|it| it.decode_key::<Metadata>("rosbag2_bagfile_information").ok()?);
        let Some(Metadata { message_count, relative_file_paths }) = metadata else {
            return Self { paths, ..Self::default() };
        };
        let find = |listed: &PathBuf| paths.iter().find(|file| is_same_part(listed, file)).cloned();
        let missing = relative_file_paths.iter().filter(|listed| find(listed).is_none()).cloned().collect();
        let is_first_missing = relative_file_paths.first().and_then(find).is_none();
        match relative_file_paths.iter().filter_map(find).collect::<Vec<_>>() {
            listed if listed.is_empty() => Self { paths, ..Self::default() },
            paths => Self { paths, stated_count: Some(message_count), missing, is_first_missing },
        }
    }

    /// The whole recording, if `metadata.yaml` beside the file lists that as a part.
    pub fn with_part(file: &Path) -> Self {
        Some(Self::in_folder(folder_of(file)))
            .filter(|all| all.stated_count.is_some() && all.paths.iter().any(|part| is_same_part(part, file)))
            .unwrap_or_else(|| Self { paths: vec![file.into()], ..Self::default() })
    }

    /// The place of each file in the recording. `ends` has the times of each file's first and last message.
    pub fn ranks(&self, ends: &[Option<[u64; 2]>]) -> Result<Vec<usize>, InputError> {
        let mut ranks: Vec<usize> = (0..ends.len()).collect();
        if self.stated_count.is_some() {
            return Ok(ranks);
        }
        let mut parts: Vec<_> =
            ends.iter().zip(0_usize..).filter_map(|(ends, file)| Some(((*ends)?, file))).collect();
        parts.sort_unstable();
        let are_apart =
            |pair: &&[([u64; 2], usize)]| pair[0].0[1].abs_diff(pair[1].0[0]) > LONGEST_CHANGE_OF_FILE;
        if let Some([(_, first), (_, second)]) = parts.windows(2).find(are_apart) {
            return Err(InputError::new(format!(
                "this folder holds several recordings: {} does not start where {} ends",
                self.paths[*second].display(),
                self.paths[*first].display()
            ))
            .help("name one of the files, or put the parts of one recording into a folder of their own"));
        }
        parts.iter().enumerate().for_each(|(rank, (_, file))| ranks[*file] = rank);
        Ok(ranks)
    }
}

pub(super) fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Older versions of rosbag2 list each file with its folder.
fn is_same_part(one: &Path, other: &Path) -> bool {
    let name = |path: &Path| Some(path.file_name()?.to_str()?.trim_end_matches(".zstd").to_owned());
    name(one) == name(other)
}
