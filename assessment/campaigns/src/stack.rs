//! The command that starts a stack. It may hold a password anywhere, so only its hash is ever stored.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

const HASH_PREFIX: &str = "blake3:";
const HASH_DIGITS: usize = 16;
/// How the names of programs end that need not be executable.
const SCRIPT_ENDINGS: [&str; 7] = [".py", ".sh", ".bash", ".js", ".launch", ".launch.xml", ".launch.yaml"];

/// A campaign's `stack`. Version 0.1 stored the command itself, and that is still read.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct StackCommand {
    hash: String,
    text: Option<String>,
}

impl StackCommand {
    /// Of a command for `sh -c`.
    pub fn new(text: &str) -> Self {
        let hash = blake3::hash(text.as_bytes()).to_hex();
        Self { hash: format!("{HASH_PREFIX}{}", &hash[..HASH_DIGITS]), text: Some(text.into()) }
    }

    /// `None` if it was read back from a campaign's folder.
    pub fn text(&self) -> Option<&str> {
        self.text.as_deref()
    }

    pub(crate) fn hash(&self) -> &str {
        &self.hash
    }

    /// The scripts and executables that it names by their paths from `folder`. Other files may be its output.
    pub(crate) fn programs(&self, folder: &Path) -> Vec<PathBuf> {
        let is_separator = |letter: char| letter.is_whitespace() || "\"';&|()<>=:".contains(letter);
        let is_program = |word: &&str| {
            let is_script = SCRIPT_ENDINGS.iter().any(|ending| word.ends_with(ending));
            // The shell looks for a name with no slash on PATH. On some file systems every file is executable.
            let is_path_of_binary = word.contains('/') && Path::new(word).extension().is_none();
            folder.join(word).metadata().is_ok_and(|file| {
                file.is_file() && (is_script || is_path_of_binary && file.permissions().mode() & 0o111 != 0)
            })
        };
        let words = self.text().unwrap_or_default().split(is_separator);
        words.filter(is_program).map(|word| folder.join(word.trim_start_matches("./"))).collect()
    }
}

impl PartialEq for StackCommand {
    fn eq(&self, other: &Self) -> bool {
        self.hash == other.hash
    }
}

impl From<String> for StackCommand {
    fn from(stored: String) -> Self {
        match stored.strip_prefix(HASH_PREFIX) {
            Some(digits) if digits.len() == HASH_DIGITS => Self { hash: stored, text: None },
            _ => Self::new(&stored),
        }
    }
}

impl From<StackCommand> for String {
    fn from(command: StackCommand) -> Self {
        command.hash
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_is_stored_as_its_hash_and_still_tells_itself_from_another() {
        let command = StackCommand::new("drive --password hunter2");
        let stored = serde_json::to_string(&command).unwrap();
        let read: StackCommand = serde_json::from_str(&stored).unwrap();
        assert!(!stored.contains("hunter2") && read.text().is_none());
        assert!(read == command && read != StackCommand::new("drive --password hunter3"));
        let of_first_version: StackCommand = serde_json::from_str("\"drive --password hunter2\"").unwrap();
        assert_eq!(serde_json::to_string(&of_first_version).unwrap(), stored);
    }

    #[test]
    fn the_programs_that_a_command_names_are_found_and_its_output_is_not() {
        let folder = tempfile::tempdir().unwrap();
        for (name, mode) in [("setup.sh", 0o644), ("node.py", 0o644), ("planner", 0o755), ("out.log", 0o755)]
        {
            std::fs::write(folder.path().join(name), "").unwrap();
            std::fs::set_permissions(folder.path().join(name), PermissionsExt::from_mode(mode)).unwrap();
        }
        let command = StackCommand::new(". ./setup.sh; ./planner >./out.log & python3 'node.py' absent.py");
        let expected = ["setup.sh", "planner", "node.py"].map(|name| folder.path().join(name));
        assert_eq!(command.programs(folder.path()), expected);
    }
}
