//! The bags of ROS 1 and ROS 2. Each is read once from start to end, and only a piece of it is in memory at a time.

mod collector;
mod decoding;
mod mcap_file;
mod ros1_file;
mod sqlite_file;

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use config::{InputError, YamlDocument};

use self::collector::Collector;
use crate::FieldLog;

/// No message or chunk is larger, so a damaged length cannot use up the memory.
const LARGEST_PIECE: usize = 1 << 30;
const ZSTD_MAGIC: &[u8] = b"\x28\xb5\x2f\xfd";

#[derive(Clone, Copy, PartialEq)]
enum Container {
    Mcap,
    Sqlite,
    Ros1,
}

impl Container {
    /// By the first bytes of a file, with whether rosbag2 has compressed it as a whole.
    fn of(path: &Path) -> Option<(Self, bool)> {
        let head = |reader: &mut dyn Read| {
            let mut head = Vec::new();
            _ = reader.take(16).read_to_end(&mut head);
            head
        };
        // Opening a pipe would wait for its writer.
        let mut start = head(&mut path.is_file().then(|| File::open(path))?.ok()?);
        let is_compressed = start.starts_with(ZSTD_MAGIC);
        if is_compressed {
            start = head(&mut zstd::Decoder::new(File::open(path).ok()?).ok()?);
        }
        let known =
            [(mcap::MAGIC, Self::Mcap), (b"SQLite format 3\0", Self::Sqlite), (b"#ROSBAG V", Self::Ros1)];
        known.into_iter().find(|(magic, _)| start.starts_with(magic)).map(|(_, kind)| (kind, is_compressed))
    }

    fn name(self) -> &'static str {
        ["rosbag2 (MCAP)", "rosbag2 (SQLite)", "ROS 1 bag"][self as usize]
    }
}

/// Whether a path is a bag, or the folder or the `metadata.yaml` of one.
pub fn is_bag(path: &Path) -> bool {
    !files_of(path).is_empty() || path.is_file() && has_ending_of_bag(path)
}

fn has_ending_of_bag(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let name = name.trim_end_matches(".zstd").trim_end_matches(".active");
    [".mcap", ".db3", ".bag"].iter().any(|ending| name.ends_with(ending))
}

/// A recording that was killed has no `metadata.yaml`, so a folder's files are found without it.
fn files_of(path: &Path) -> Vec<PathBuf> {
    let folder = match path.parent() {
        _ if path.is_dir() => path,
        Some(parent) if path.ends_with("metadata.yaml") => {
            if parent.as_os_str().is_empty() {
                Path::new(".")
            } else {
                parent
            }
        }
        // A GeoPackage is SQLite too.
        _ => {
            let is_one = Container::of(path)
                .is_some_and(|(kind, _)| kind != Container::Sqlite || has_ending_of_bag(path));
            return Vec::from_iter(is_one.then(|| path.to_owned()));
        }
    };
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut files: Vec<_> = entries.filter(|file| has_ending_of_bag(file) && file.is_file()).collect();
    // Playing a compressed bag leaves its plain copy beside it.
    files.retain(|file| file.extension().is_none_or(|it| it != "zstd") || !file.with_extension("").exists());
    files.sort_by_key(|file| (file.as_os_str().len(), file.clone()));
    files
}

pub(crate) fn read(path: &Path) -> Result<FieldLog, InputError> {
    let files = files_of(path);
    check_is_one_recording(path, &files)?;
    let (mut collector, mut format, mut damage) = (Collector::default(), None, Vec::new());
    for file in &files {
        config::check_reach(file)?;
        config::store::note_file(file);
        let outcome = match Container::of(file) {
            Some((container, is_compressed)) => {
                format = Some(container.name());
                read_file(file, container, is_compressed, &mut collector)
            }
            None => Err(io::Error::other("it does not start as a bag does")),
        };
        damage
            .extend(outcome.err().map(|cause| format!("{} is cut off or damaged ({cause})", file.display())));
    }
    if let Some(count) = stated_count(path).filter(|count| damage.is_empty() && *count > collector.count()) {
        damage.push(format!(
            "a file of {} is missing or cut off: it should have {count} messages",
            path.display()
        ));
    }
    let Some(format) = format.filter(|_| collector.count() > 0) else {
        let cause = damage.pop().unwrap_or_else(|| match format {
            Some(_) => format!("{} holds no messages", path.display()),
            None => format!("{} is not a bag", path.display()),
        });
        return Err(
            InputError::new(cause).help("give a folder of rosbag2, a .mcap, .db3 or .bag file, or a table")
        );
    };
    let mut log = collector.finish(path, format);
    log.is_cut_off = !damage.is_empty();
    let rest =
        format!("the {} messages that could be read are used", log.topics().map(|it| it.count).sum::<u64>());
    log.warnings.splice(..0, damage.into_iter().map(|cause| format!("{cause}; {rest}")));
    Ok(log)
}

/// The parts of a recording differ only in a number at the end of their names.
fn check_is_one_recording(path: &Path, files: &[PathBuf]) -> Result<(), InputError> {
    let stem = |file: &PathBuf| {
        let name = file.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let stem = name.split(".mcap").flat_map(|it| it.split(".db3")).flat_map(|it| it.split(".bag")).next();
        let (start, number) = stem?.rsplit_once('_')?;
        number.parse::<u32>().ok().map(|_| start.to_owned())
    };
    match files.windows(2).find(|pair| stem(&pair[0]).is_none() || stem(&pair[0]) != stem(&pair[1])) {
        Some([first, second]) => Err(InputError::new(format!(
            "{} holds several recordings, such as {} and {}",
            path.display(),
            first.display(),
            second.display()
        ))
        .help("name one of the files")),
        _ => Ok(()),
    }
}

fn stated_count(path: &Path) -> Option<u64> {
    #[derive(serde::Deserialize)]
    struct Metadata {
        message_count: u64,
    }
    let file = if path.is_dir() { path.join("metadata.yaml") } else { path.into() };
    let document = YamlDocument::read(Some(&file).filter(|file| file.ends_with("metadata.yaml"))?).ok()?;
    Some(document.decode_key::<Metadata>("rosbag2_bagfile_information").ok()??.message_count)
}

/// An error comes after all the messages that could be read.
fn read_file(
    path: &Path,
    container: Container,
    is_compressed: bool,
    collector: &mut Collector,
) -> io::Result<()> {
    let mut bytes: Box<dyn Read> = match is_compressed {
        true => Box::new(zstd::Decoder::new(File::open(path)?)?),
        false => Box::new(BufReader::new(File::open(path)?)),
    };
    match container {
        Container::Mcap => mcap_file::read(bytes, collector),
        Container::Ros1 => ros1_file::read(bytes, collector),
        Container::Sqlite if is_compressed => {
            let mut plain = tempfile::NamedTempFile::new()?;
            let copied = io::copy(&mut bytes, &mut plain);
            sqlite_file::read(plain.path(), collector).and(copied.map(drop))
        }
        Container::Sqlite => sqlite_file::read(path, collector),
    }
}
