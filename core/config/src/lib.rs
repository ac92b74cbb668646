//! What users type, and how they are told what is wrong with it.
//!
//! A [`Document`] is a YAML file in which every value remembers its [`Place`]. Decoding it into a
//! `serde` type reports all its [`Faults`] at once. [`quantity!`] declares the numbers of such a
//! type, with their units and allowed range.

mod account;
mod compose;
mod decode;
mod document;
mod emit;
mod fault;
mod node;
mod reach;
mod schema;
mod shapes;
mod source;
pub mod store;
mod text;
pub mod units;

pub use account::{Account, LeftOut};
pub use decode::HELP;
pub use document::Document;
pub use fault::{Fault, Faults, INVALID_BYTE, Place, closest, did_you_mean, find_name};
pub use reach::{check_reach, confine};
pub use schema::json_schema;
#[doc(hidden)]
pub use schemars;
pub use shapes::{Either, Placed};
pub use source::Source;
pub use text::{
    check_is_stored, decode_as, decode_text, invalid_bytes, missing_file, read_at_most, read_bytes, read_text,
};
