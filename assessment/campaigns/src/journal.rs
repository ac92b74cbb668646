//! `results.jsonl`: a line for each finished run, which is on the disk before the run counts as done.

use std::fs::{File, TryLockError};
use std::io::{BufRead, BufReader, ErrorKind, Write};
use std::path::{Path, PathBuf};

use config::InputError;
use record::RunFolder;
use serde::{Deserialize, Serialize};

use crate::file_error;
use crate::outcome::RunOutcome;

/// A line of the file, whose format has the version of `campaign.json`.
#[derive(Serialize, Deserialize)]
struct JournalEntry<Kept> {
    run: String,
    outcome: Kept,
}

/// The file, open for one process to add to.
pub(crate) struct ResultsJournal {
    file: File,
    path: PathBuf,
    /// Keeps runs and other campaigns out of the folder.
    _folder: RunFolder,
}

impl ResultsJournal {
    pub fn open(path: &Path, folder: RunFolder) -> Result<Self, InputError> {
        let file = File::options().create(true).append(true).open(path).map_err(file_error(path))?;
        // NFS can lock a file that is open for writing, but no folder.
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Err(
                file_error(path)("another campaign is writing this").help("wait, or choose another --out")
            );
        }
        Ok(Self { file, path: path.to_owned(), _folder: folder })
    }

    /// As [`read`], and drops half a line that a kill has left.
    pub fn recover(&mut self, take: impl FnMut(String, RunOutcome)) -> Result<(), InputError> {
        self.file.set_len(read(&self.path, take)?).map_err(file_error(&self.path))
    }

    pub fn clear(&mut self) -> Result<(), InputError> {
        self.file.set_len(0).map_err(file_error(&self.path))
    }

    pub fn add(&mut self, run: &str, outcome: &RunOutcome) -> Result<(), InputError> {
        let line =
            serde_json::to_string(&JournalEntry { run: run.into(), outcome }).expect("its keys are strings");
        self.file.write_all((line + "\n").as_bytes()).map_err(file_error(&self.path))
    }

    pub fn sync(&self) -> Result<(), InputError> {
        self.file.sync_data().map_err(file_error(&self.path))
    }
}

/// Gives each whole line in turn, and then their length. A run that was tried again comes twice.
pub(crate) fn read(path: &Path, mut take: impl FnMut(String, RunOutcome)) -> Result<u64, InputError> {
    let mut reader = match File::open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(0),
        file => BufReader::new(file.map_err(file_error(path))?),
    };
    let (mut line, mut length) = (Vec::new(), 0);
    for number in 1.. {
        line.clear();
        reader.read_until(b'\n', &mut line).map_err(file_error(path))?;
        if !line.ends_with(b"\n") {
            break;
        }
        let JournalEntry { run, outcome } = serde_json::from_slice(&line).map_err(|error| {
            file_error(path)(format!("line {number} is damaged ({error})"))
                .help("delete that line, and resume the campaign to make its run again")
        })?;
        take(run, outcome);
        length += line.len() as u64;
    }
    Ok(length)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kill_at_any_byte_loses_only_the_line_being_written() {
        let folder = tempfile::tempdir().unwrap();
        let (path, outcome) = (folder.path().join("results.jsonl"), RunOutcome::broken("naïve\nline".into()));
        let mut journal = ResultsJournal::open(&path, RunFolder::existing(&path)).unwrap();
        ["a", "b"].iter().for_each(|run| journal.add(run, &outcome).unwrap());
        assert!(ResultsJournal::open(&path, RunFolder::existing(&path)).is_err());
        let bytes = std::fs::read(&path).unwrap();
        for cut in 0..=bytes.len() {
            std::fs::write(&path, &bytes[..cut]).unwrap();
            journal.recover(|_, _| ()).unwrap();
            journal.add("c", &outcome).unwrap();
            let mut runs = String::new();
            read(&path, |run, _| runs += &run).unwrap();
            assert_eq!(runs, ["c", "ac", "abc"][2 * cut / bytes.len()]);
        }
    }
}
