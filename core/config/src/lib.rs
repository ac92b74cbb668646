//! What users type, and how they are told what is wrong with it.
//!
//! A [`YamlDocument`] is a YAML file in which every value remembers its [`SourceLocation`]. Decoding it into a
//! `serde` type reports all its [`InputErrors`] at once. [`quantity!`] declares the numbers of such a
//! type, with their units and allowed range.

mod compose;
mod confinement;
mod decode;
mod document;
mod emit;
mod error;
mod node;
mod schema;
mod source;
pub mod store;
mod summary;
mod text;
pub mod units;
mod wrappers;
pub mod xml;

pub use confinement::{check_reach, confine};
pub use decode::HELP;
pub use document::YamlDocument;
pub use error::{INVALID_BYTE, InputError, InputErrors, SourceLocation, closest, did_you_mean, find_name};
pub use schema::json_schema;
#[doc(hidden)]
pub use schemars;
pub use source::EditableYaml;
pub use summary::{InputSummary, SkippedItems};
pub use text::{
    check_is_stored, decode_as, decode_text, invalid_bytes, missing_file, read_at_most, read_bytes, read_text,
};
pub use wrappers::{Located, ShortOrLong};
