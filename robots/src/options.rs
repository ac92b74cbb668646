//! What the command line says about the files of robots. It holds for the whole process, and no file can change it.

use std::path::PathBuf;
use std::sync::OnceLock;

static OPTIONS: OnceLock<ImportOptions> = OnceLock::new();

/// How the files of robots are read.
#[derive(Clone, Debug, Default)]
pub struct ImportOptions {
    /// Whether a xacro file may be expanded that another file names. Expanding one can run any Python.
    pub is_trusted: bool,
    /// The folders in which ROS packages are looked for first.
    pub package_paths: Vec<PathBuf>,
}

impl ImportOptions {
    /// Makes them those of this process. Only the first call counts.
    pub fn install(self) {
        _ = OPTIONS.set(self);
    }

    /// Those of this process.
    pub fn current() -> &'static Self {
        OPTIONS.get_or_init(Self::default)
    }

    /// The flags that give a child process the same, in whatever folder it starts.
    pub fn flags(&self) -> Vec<String> {
        let folders = self.package_paths.iter().filter_map(|folder| std::path::absolute(folder).ok());
        let folders = folders.map(|folder| format!("--package-path={}", folder.display()));
        folders.chain(self.is_trusted.then(|| "--trust".into())).collect()
    }
}
