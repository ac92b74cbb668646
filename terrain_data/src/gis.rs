//! Setting GDAL up, and turning its errors into ours.

use std::cell::RefCell;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Once;

use config::InputError;
use gdal::errors::{CplErrType, GdalError};

use crate::offline;

const OPTIONS: [(&str, &str); 8] = [
    // Without this, a GeoTIFF's vertical CRS is dropped.
    ("GTIFF_REPORT_COMPD_CS", "YES"),
    // In MB.
    ("GDAL_CACHEMAX", "64"),
    // Our own reader of tables finds a spreadsheet's header.
    ("OGR_XLSX_HEADERS", "DISABLE"),
    ("OGR_XLSX_FIELD_TYPES", "STRING"),
    ("OGR_XLS_HEADERS", "DISABLE"),
    ("OGR_XLS_FIELD_TYPES", "STRING"),
    ("OGR_ODS_HEADERS", "DISABLE"),
    ("OGR_ODS_FIELD_TYPES", "STRING"),
];

thread_local! {
    /// What GDAL has said on this thread and nobody has seen yet, each with whether it was an error.
    static MESSAGES: RefCell<Vec<(bool, String)>> = const { RefCell::new(Vec::new()) };
}

/// Sets GDAL up. Whatever uses it calls this first.
pub(crate) fn init() {
    static INIT: Once = Once::new();
    INIT.call_once(|| {
        gdal::config::set_error_handler(keep_message);
        for (key, value) in OPTIONS {
            gdal::config::set_config_option(key, value).expect("the option holds no NUL");
        }
        quietly(offline::configure);
    });
}

fn keep_message(class: CplErrType, _: i32, text: &str) {
    const MOST_OF_A_CLASS: usize = 3;
    let message = (matches!(class, CplErrType::Failure | CplErrType::Fatal), text.trim().to_owned());
    _ = MESSAGES.try_with(|messages| {
        let mut messages = messages.borrow_mut();
        let has_subscriber = message.0 || matches!(class, CplErrType::Warning);
        let alike = messages.iter().filter(|known| known.0 == message.0).count();
        if has_subscriber && alike < MOST_OF_A_CLASS && !messages.contains(&message) {
            messages.push(message);
        }
    });
}

/// For work that may fail with no harm, such as trying a CRS. Its outcome says all that matters.
pub(crate) fn quietly<T>(work: impl FnOnce() -> T) -> T {
    let before = MESSAGES.take();
    let outcome = work();
    MESSAGES.set(before);
    outcome
}

/// GDAL often goes on after an error, without the feature or the tile. So any error in reading a file refuses it.
pub(crate) fn check_messages(path: &Path, warnings: &mut Vec<InputError>) -> Result<(), InputError> {
    const MOST_WARNINGS: usize = 5;
    for (is_error, text) in MESSAGES.take() {
        if is_error {
            return Err(damaged(path, &text));
        }
        let start = format!("GDAL warns of {}: ", path.display());
        let (warning, given) = (
            InputError::new(format!("{start}{text}")),
            warnings.iter().filter(|it| it.message.starts_with(&start)),
        );
        if given.count() < MOST_WARNINGS && !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }
    Ok(())
}

/// The first bytes of a file, by which to tell its format. There are none if it cannot be read.
pub(crate) fn head(path: &Path) -> Vec<u8> {
    config::store::note_file(path);
    let mut head = Vec::new();
    if config::check_is_stored(path).is_ok() {
        _ = File::open(path).and_then(|file| file.take(4096).read_to_end(&mut head));
    }
    head
}

/// In lower case; empty if there is none.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The error for a file that GDAL gave up on.
pub(crate) fn unreadable(path: &Path, error: &GdalError) -> InputError {
    damaged(path, &cause(error))
}

fn damaged(path: &Path, cause: &str) -> InputError {
    InputError::new(format!("cannot read {}: {cause}", path.display()))
        .help("check that the file is whole; if it opens in QGIS, save it as GeoTIFF or GeoPackage")
}

/// GDAL's own words, without the name of the function that failed.
pub(crate) fn cause(error: &GdalError) -> String {
    match error {
        GdalError::CplError { msg, .. } | GdalError::NullPointer { msg, .. } => msg.clone(),
        other => other.to_string(),
    }
}

/// Drops what GDAL has said so far on this thread.
pub(crate) fn forget_messages() {
    MESSAGES.take();
}

pub(crate) fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}
