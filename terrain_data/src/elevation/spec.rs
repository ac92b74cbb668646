//! The `elevation` key of a site.

use std::path::PathBuf;

use input::{Either, Fault, Place, Placed, quantity};
use serde::Deserialize;

quantity!(pub(crate) Smoothing: LENGTH, 0.0..=1000.0);

/// One file, or several that tile the site.
#[derive(Clone, Debug, Deserialize)]
#[serde(transparent)]
pub(crate) struct ElevationSpec(Either<String, Vec<String>>);

impl ElevationSpec {
    /// The files, for a key written at `place`.
    pub fn paths(&self, place: &Place) -> Result<Vec<PathBuf>, Fault> {
        let path = |name: &String| Placed { value: name.clone(), place: place.clone() }.path();
        match &self.0 {
            Either::Short(name) => Ok(vec![path(name)]),
            Either::Long(names) if names.is_empty() => Err(Fault::new("this list names no file")),
            Either::Long(names) => Ok(names.iter().map(path).collect()),
        }
    }
}
