//! What the command line says about the files of robots. It holds for the whole process, and no file can change it.

use std::cell::RefCell;
use std::path::PathBuf;
use std::sync::OnceLock;

static OPTIONS: OnceLock<ImportOptions> = OnceLock::new();

thread_local! {
    static OF_THREAD: RefCell<Option<ImportOptions>> = const { RefCell::new(None) };
}

/// How the files of robots are read.
#[derive(Clone, Debug, Default)]
pub struct ImportOptions {
    /// Whether a xacro file may be expanded that another file names. Expanding one can run any Python.
    pub is_trusted: bool,
    /// The folders in which ROS packages are looked for first.
    pub package_paths: Vec<PathBuf>,
    /// The Python that runs xacro, if fieldtrial itself runs in one.
    pub python: Option<PathBuf>,
}

impl ImportOptions {
    /// Makes them those of this process. Only the first call counts.
    pub fn install(self) {
        _ = OPTIONS.set(self);
    }

    /// Makes them those of this thread while it loads something.
    pub fn apply<T>(&self, load: impl FnOnce() -> T) -> T {
        let before = OF_THREAD.replace(Some(self.clone()));
        let loaded = load();
        OF_THREAD.set(before);
        loaded
    }

    /// Those of this thread, or else of this process.
    pub fn current() -> Self {
        OF_THREAD.with_borrow(Clone::clone).or_else(|| OPTIONS.get().cloned()).unwrap_or_default()
    }

    /// The flags that give a child process the same, in whatever folder it starts.
    pub fn flags(&self) -> Vec<String> {
        let folders = self.package_paths.iter().filter_map(|folder| std::path::absolute(folder).ok());
        let folders = folders.map(|folder| format!("--package-path={}", folder.display()));
        folders.chain(self.is_trusted.then(|| "--trust".into())).collect()
    }
}
