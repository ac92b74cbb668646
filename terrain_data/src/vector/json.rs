//! Parsing JSON, with the line of any error.

use config::{InputError, SourceLocation};
use serde_json::Value;

pub(super) fn invalid_json(error: &serde_json::Error, text: &str, file: &SourceLocation) -> InputError {
    let excerpt = text.lines().nth(error.line().wrapping_sub(1)).unwrap_or_default();
    file.at_line(error.line(), excerpt)
        .error(format!("this is not valid JSON: {error}"))
        .help("check that the file is whole, or save it again")
}

/// A value takes far more memory than its text, so its parts are counted first.
pub(crate) fn json_value(text: &str, file: &SourceLocation) -> Result<Value, InputError> {
    const MOST_PARTS: usize = 8_000_000;
    if text.bytes().filter(|byte| b",[{".contains(byte)).count() > MOST_PARTS {
        let fault = file.error(format!("this file has over {MOST_PARTS} numbers and lists in one object"));
        return Err(fault.help("thin it, with `ogr2ogr -simplify` or in the program that made it"));
    }
    serde_json::from_str(text).map_err(|error| invalid_json(&error, text, file))
}
