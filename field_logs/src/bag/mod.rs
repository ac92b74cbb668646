//! The bags of ROS 1 and ROS 2. Each is read once from start to end, and only a piece of it is in memory at a time.

mod collector;
mod decoding;
mod drift;
mod files;
mod mcap_file;
mod recorder_clock;
mod ros1_file;
mod sqlite_file;
mod stamps;

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use config::InputError;

use self::collector::Collector;
use self::files::{BagFiles, has_ending_of_bag};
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
    !files_of(path).paths.is_empty() || path.is_file() && has_ending_of_bag(path)
}

fn files_of(path: &Path) -> BagFiles {
    match Container::of(path) {
        _ if path.is_dir() => BagFiles::in_folder(path),
        _ if path.ends_with("metadata.yaml") => BagFiles::in_folder(files::folder_of(path)),
        // A GeoPackage is SQLite too.
        Some((kind, _)) if kind != Container::Sqlite || has_ending_of_bag(path) => BagFiles::with_part(path),
        _ => BagFiles::default(),
    }
}

pub(crate) fn read(path: &Path) -> Result<FieldLog, InputError> {
    let (files, mut ends) = (files_of(path), Vec::new());
    let (mut collector, mut format, mut damage) = (Collector::default(), None, Vec::new());
    for file in &files.paths {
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
        ends.push(collector.end_file());
    }
    let ranks = files.ranks(&ends)?;
    damage.extend(files.missing.iter().map(|file| format!("{} is missing", file.display())));
    if let Some(count) = files.stated_count.filter(|count| damage.is_empty() && *count > collector.count()) {
        damage.push(format!("a file of {} is cut off: it should have {count} messages", path.display()));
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
    let mut log = collector.finish(path, format, &ranks);
    log.is_cut_off = !damage.is_empty();
    log.lacks_start = files.is_first_missing || log.is_cut_off && ends.first() == Some(&None);
    let rest =
        format!("the {} messages that could be read are used", log.topics().map(|it| it.count).sum::<u64>());
    log.warnings.splice(..0, damage.into_iter().map(|cause| format!("{cause}; {rest}")));
    Ok(log)
}

fn seconds_from(start: u64, time: u64) -> f64 {
    (i128::from(time) - i128::from(start)) as f64 / 1e9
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
