//! How large the text of a route may be. A day's log at 5 Hz fits.

use std::path::Path;

use input::{Fault, Place};

/// In bytes; in an archive, once it is unpacked.
pub(super) const LARGEST: u64 = 64 << 20;
const MOST_FIELDS: usize = 10_000_000;

/// A point takes far more memory than its text, so numbers and separators are counted before any is parsed.
pub(super) fn decode(path: &Path, bytes: &[u8]) -> Result<String, Fault> {
    let text = input::decode_text(bytes);
    let is_numeric = |byte: u8| byte.is_ascii_digit() || byte == b'.';
    let starts_field =
        |pair: &&[u8]| b"\n\t,;".contains(&pair[1]) || is_numeric(pair[1]) && !is_numeric(pair[0]);
    if text.as_bytes().windows(2).filter(starts_field).count() > MOST_FIELDS {
        let fault =
            Place::file(path).fault(format!("this file has over {MOST_FIELDS} numbers and separators"));
        return Err(fault.help("thin the route, with `ogr2ogr -simplify` or in the program that made it"));
    }
    Ok(text)
}
