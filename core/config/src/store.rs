//! Keeping what is read from files, so that the same loading can be done again without them.
//!
//! Whatever reads a user's file does so inside [`value`] or [`packed`]. These simply read, unless the thread is in
//! [`InputStore::keep`], which also keeps the result, or in [`InputStore::recall`], which gives the kept result instead.
//! So only the part of a file that was used is kept, and no loader needs to be handed a store.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::InputError;

/// Starts the label of a bundled file, which is kept once however often it is read.
const BUNDLED: &str = "bundled ";

/// All that one loading read from files.
#[derive(Default, Serialize, Deserialize)]
pub struct InputStore {
    /// Those of one label are in the order that they were read.
    values: BTreeMap<String, VecDeque<ByteBuf>>,
    #[serde(skip)]
    files: BTreeSet<PathBuf>,
    /// Whether it was kept in version 1 of its format.
    #[serde(skip)]
    pub is_version_1: bool,
}

enum StoreMode {
    Off,
    Keeping(InputStore),
    Recalling(InputStore),
}

thread_local! {
    static MODE: RefCell<StoreMode> = const { RefCell::new(StoreMode::Off) };
}

impl InputStore {
    /// Loads something, and keeps what it reads.
    pub fn keep<T>(load: impl FnOnce() -> T) -> (T, Self) {
        let before = MODE.replace(StoreMode::Keeping(Self::default()));
        let loaded = load();
        match MODE.replace(before) {
            StoreMode::Keeping(store) => (loaded, store),
            _ => unreachable!("whatever changes the mode restores it"),
        }
    }

    /// Loads the same thing again, and opens no file.
    pub fn recall<T>(self, load: impl FnOnce() -> T) -> T {
        let before = MODE.replace(StoreMode::Recalling(self));
        let loaded = load();
        MODE.set(before);
        loaded
    }

    /// Adds all of it to the store that this thread is keeping, if there is one.
    pub fn keep_again(&self) {
        MODE.with_borrow_mut(|mode| {
            let StoreMode::Keeping(store) = mode else { return };
            store.files.extend(self.files.iter().cloned());
            for (label, values) in &self.values {
                let kept = store.values.entry(label.clone()).or_default();
                if kept.is_empty() || !label.starts_with(BUNDLED) {
                    kept.extend(values.iter().cloned());
                }
            }
        });
    }

    /// The bytes of its values.
    pub fn size(&self) -> usize {
        self.values.values().flatten().map(|value| value.len()).sum()
    }

    /// The files that were opened while it was kept.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().map(PathBuf::as_path)
    }
}

/// Whether files are out of reach.
pub fn is_recalling() -> bool {
    MODE.with_borrow(|mode| matches!(mode, StoreMode::Recalling(_)))
}

/// Whether a run is loaded that was stored in version 1. It was made by that version's rules, and keeps other forms.
pub fn recalls_version_1() -> bool {
    MODE.with_borrow(|mode| matches!(mode, StoreMode::Recalling(store) if store.is_version_1))
}

/// Lists a file among those that were opened.
pub fn note_file(path: &Path) {
    MODE.with_borrow_mut(|mode| {
        if let StoreMode::Keeping(store) = mode {
            store.files.insert(path.to_owned());
        }
    });
}

/// Whether there is a file at a path, or was when the store was kept.
pub fn is_file(path: &Path) -> bool {
    value(&format!("presence of {}", path.display()), || Ok(path.is_file())).unwrap_or(false)
}

/// The text of a file that is inside the program, or was when the store was kept. `built_in` is this version's.
///
/// A store of version 1 kept no such text, so its run is loaded with today's.
pub fn bundled_text(kind: &str, name: &str, built_in: Option<&str>) -> Option<String> {
    let label = format!("{BUNDLED}{kind} {name}");
    MODE.with_borrow_mut(|mode| match mode {
        StoreMode::Recalling(store) if store.values.contains_key(&label) => {
            String::from_utf8(store.values[&label].front()?.to_vec()).ok()
        }
        StoreMode::Keeping(store) => {
            store.values.insert(label, [built_in?.as_bytes().to_vec().into()].into());
            built_in.map(String::from)
        }
        _ => built_in.map(String::from),
    })
}

/// The same for one of a list of such files, each with its name.
pub fn find_bundled(kind: &str, name: &str, built_in: &[(&str, &str)]) -> Option<String> {
    bundled_text(kind, name, built_in.iter().find(|(own, _)| *own == name).map(|(_, text)| *text))
}

/// What `read` gives, or gave. The label says what that is, in words for the user.
pub fn value<T: Serialize + DeserializeOwned>(
    label: &str,
    read: impl FnOnce() -> Result<T, InputError>,
) -> Result<T, InputError> {
    through(label, read, encode, |bytes| postcard::from_bytes(bytes).ok())
}

/// The same for a value that is kept in another form.
pub fn packed<T, Packed: Serialize + DeserializeOwned>(
    label: &str,
    read: impl FnOnce() -> Result<T, InputError>,
    pack: impl FnOnce(&T) -> Packed,
    unpack: impl FnOnce(Packed) -> Option<T>,
) -> Result<T, InputError> {
    through(label, read, |value| encode(&pack(value)), |bytes| unpack(postcard::from_bytes(bytes).ok()?))
}

fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("what is kept is plain data")
}

fn through<T>(
    label: &str,
    read: impl FnOnce() -> Result<T, InputError>,
    encode: impl FnOnce(&T) -> Vec<u8>,
    decode: impl FnOnce(&[u8]) -> Option<T>,
) -> Result<T, InputError> {
    let recalled = MODE.with_borrow_mut(|mode| match mode {
        StoreMode::Recalling(store) => Some(store.values.get_mut(label).and_then(VecDeque::pop_front)),
        _ => None,
    });
    if let Some(bytes) = recalled {
        return bytes.and_then(|bytes| decode(&bytes)).ok_or_else(|| {
            InputError::new(format!("the run's folder does not hold the {label}"))
                .help("use the version of fieldtrial that made the run, which its inputs.json names")
        });
    }
    // A recall skips `read`, and so would never ask for what that keeps on its way.
    let mut values = MODE.with_borrow_mut(|mode| match mode {
        StoreMode::Keeping(store) => std::mem::take(&mut store.values),
        _ => BTreeMap::new(),
    });
    let result = read();
    MODE.with_borrow_mut(|mode| {
        if let StoreMode::Keeping(store) = mode {
            let bytes = result.as_ref().ok().map(|value| encode(value).into());
            values.entry(label.to_owned()).or_default().extend(bytes);
            store.values = values;
        }
    });
    result
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_come_back_in_order_without_being_read() {
        let load = |offset: u32| {
            let number = |number: u32| value("number", || Ok(number + offset));
            let nested = value("sum", || Ok(number(10)? + number(20)?));
            [nested, number(1), number(2)].map(Result::unwrap)
        };
        let (kept, store) = InputStore::keep(|| load(0));
        assert_eq!((kept, store.recall(|| load(100))), ([30, 1, 2], [30, 1, 2]));
        assert_eq!(load(100), [230, 101, 102]);
    }

    #[test]
    fn a_bundled_file_comes_back_as_it_was_even_if_it_has_since_been_changed_or_removed() {
        for later in [&[("truck", "mass: 2")][..], &[]] {
            let (_, store) = InputStore::keep(|| find_bundled("model", "truck", &[("truck", "mass: 1")]));
            let twice = store.recall(|| [(); 2].map(|()| find_bundled("model", "truck", later).unwrap()));
            assert_eq!(twice, ["mass: 1"; 2]);
        }
    }

    #[test]
    fn what_was_not_kept_is_never_read_from_a_file() {
        let error = InputStore::default().recall(|| value("route of ugv", || Ok(1))).unwrap_err();
        assert_eq!(error.message, "the run's folder does not hold the route of ugv");
    }
}
