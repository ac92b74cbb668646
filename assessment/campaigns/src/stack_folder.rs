//! The folder that a stack writes into. It is apart from the run's own, which holds what the stack is to find out.

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::{fs, io};

use crate::folder::LOG;

/// Makes it empty, and takes what an earlier attempt left out of the run's folder.
pub(crate) fn prepare(stack: &Path, run: &Path) -> io::Result<()> {
    fs::create_dir_all(stack)?;
    let of_run = fs::read_dir(run)?.filter(|entry| !entry.as_ref().is_ok_and(|it| it.file_name() == LOG));
    for entry in fs::read_dir(stack)?.chain(of_run) {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            fs::remove_dir_all(entry.path())
        } else {
            fs::remove_file(entry.path())
        }?;
    }
    Ok(())
}

/// Moves its files into the run's folder. None replaces one of the run's, or can be taken for a report.
pub(crate) fn collect(stack: &Path, run: &Path) -> io::Result<()> {
    let is_taken = |name: &OsStr| {
        name.as_encoded_bytes().starts_with(b"report.") || run.join(name).symlink_metadata().is_ok()
    };
    for entry in fs::read_dir(stack)?.collect::<io::Result<Vec<_>>>()? {
        let mut name = entry.file_name();
        while is_taken(&name) {
            name = OsString::from_iter([OsStr::new("stack."), &name]);
        }
        fs::rename(entry.path(), run.join(name))?;
    }
    fs::remove_dir(stack)
}
