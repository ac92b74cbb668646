//! `stack.log`, which keeps the start and the end of what a stack prints.

use std::fs::File;
use std::io::{self, PipeWriter, Read, Seek, SeekFrom};
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::thread::JoinHandle;

use super::error_lines::ErrorLines;

/// In bytes.
const LARGEST: u64 = 32 << 20;

/// The pipe for the stack to print into, and the thread that copies from it until all its writers have closed it.
pub fn open(path: &Path) -> io::Result<(PipeWriter, JoinHandle<()>)> {
    let file = File::options().read(true).write(true).create_new(true).open(path)?;
    let (mut reader, writer) = io::pipe()?;
    let copy = move || {
        _ = CappedLog::new(file, LARGEST).copy(&mut reader);
        // With the disk full, the stack must still not be held up.
        _ = io::copy(&mut reader, &mut io::sink());
    };
    Ok((writer, std::thread::Builder::new().spawn(copy)?))
}

/// What stands out in the start and the end of a log. It is quick, since a run may be waiting.
pub fn error_lines(path: &Path) -> io::Result<ErrorLines> {
    const PART: u64 = 256 << 10;
    let (mut file, mut text, mut lines) = (File::open(path)?, Vec::new(), ErrorLines::default());
    (&file).take(PART).read_to_end(&mut text)?;
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(PART).max(text.len() as u64)))?;
    file.take(PART).read_to_end(&mut text)?;
    String::from_utf8_lossy(&text).lines().for_each(|line| lines.add(line));
    Ok(lines)
}

struct CappedLog {
    file: File,
    largest: u64,
    length: u64,
    printed: u64,
}

impl CappedLog {
    fn new(file: File, largest: u64) -> Self {
        Self { file, largest, length: 0, printed: 0 }
    }

    fn copy(&mut self, from: &mut impl Read) -> io::Result<()> {
        let mut buffer = vec![0; (self.largest as usize / 4).min(1 << 16)];
        loop {
            let count = match from.read(&mut buffer) {
                Ok(0) => return Ok(()),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                count => count?,
            };
            if self.length + count as u64 > self.largest {
                self.cut_out_the_middle()?;
            }
            self.file.write_all_at(&buffer[..count], self.length)?;
            self.length += count as u64;
            self.printed += count as u64;
        }
    }

    /// Keeps a quarter of the cap at each end. The file is always up to date, so a kill loses nothing.
    fn cut_out_the_middle(&mut self) -> io::Result<()> {
        let kept = self.largest / 4;
        let mut end = vec![0; kept as usize];
        self.file.read_exact_at(&mut end, self.length - kept)?;
        let mark = format!("\n[fieldtrial left out {} bytes here]\n", self.printed - 2 * kept);
        self.file.write_all_at(&[mark.as_bytes(), &end].concat(), kept)?;
        self.length = 2 * kept + mark.len() as u64;
        self.file.set_len(self.length)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_log_keeps_its_ends_and_counts_the_rest() {
        let printed: String = (0..5000).map(|number| format!("{number}\n")).collect();
        let file = tempfile::NamedTempFile::new().unwrap();
        CappedLog::new(file.reopen().unwrap(), 1000).copy(&mut printed.as_bytes()).unwrap();
        let log = std::fs::read_to_string(file.path()).unwrap();
        let (start, rest) = log.split_once("\n[fieldtrial left out ").unwrap();
        let (count, end) = rest.split_once(" bytes here]\n").unwrap();
        assert!(log.len() <= 1000 && start.len() == 250 && end.len() >= 250);
        assert!(printed.starts_with(start) && printed.ends_with(end));
        assert_eq!(start.len() + count.parse::<usize>().unwrap() + end.len(), printed.len());
    }
}
