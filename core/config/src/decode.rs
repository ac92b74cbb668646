//! From the YAML tree to a `serde` type, finding every error on the way.
//!
//! `serde` stops at its first error. So decoding is tried again and again, each time passing over
//! the nodes already found wrong, until nothing new turns up.

use std::fmt;

use serde::de::value::{MapAccessDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{self, DeserializeOwned, Expected, IntoDeserializer, Unexpected, Visitor};
use serde::forward_to_deserialize_any;

use crate::node::{YamlNode, YamlValue};
use crate::{InputError, InputErrors, did_you_mean};

/// The name by which [`crate::Located`] asks for a value's place.
pub(crate) const LOCATED: &str = "config::Located";
/// In a custom `serde` error, this parts the cause from the mend.
pub const HELP: &str = "\nhelp: ";
const MOST_ATTEMPTS: usize = 60;

pub(crate) fn decode<T: DeserializeOwned>(root: &YamlNode) -> Result<T, InputErrors> {
    let mut errors = InputErrors::default();
    let mut skipped = Vec::new();
    for _ in 0..MOST_ATTEMPTS {
        let error = match T::deserialize(NodeDecoder { node: root, skipped: &skipped }) {
            Ok(value) => return errors.or_value(Some(value)),
            Err(error) => error,
        };
        if !error.is_echo {
            errors.push(error.cause.or_at(&root.place));
        }
        match error.node {
            Some(node) if node != address(root) => skipped.push(node),
            _ => break,
        }
    }
    Err(errors)
}

/// Identifies a node for as long as the tree is borrowed.
fn address(node: &YamlNode) -> usize {
    std::ptr::from_ref(node).addr()
}

#[derive(Debug)]
struct Error {
    cause: InputError,
    node: Option<usize>,
    /// Something is missing or too short, which passing over a child may have caused.
    is_lack: bool,
    /// It is only the consequence of an error that has been reported.
    is_echo: bool,
}

impl From<InputError> for Error {
    fn from(error: InputError) -> Self {
        Self { cause: error, node: None, is_lack: false, is_echo: false }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.cause.fmt(out)
    }
}

impl std::error::Error for Error {}

impl de::Error for Error {
    fn custom<T: fmt::Display>(message: T) -> Self {
        let message = message.to_string();
        let error = match message.split_once(HELP) {
            Some((cause, mend)) => InputError::new(cause).help(mend),
            None => InputError::new(message),
        };
        Self { is_lack: true, ..error.into() }
    }

    fn invalid_type(found: Unexpected<'_>, expected: &dyn Expected) -> Self {
        let found = match found {
            Unexpected::Str(text) => format!("`{text}`"),
            Unexpected::Unit => "nothing".into(),
            Unexpected::Seq => "a list".into(),
            Unexpected::Map => "`key: value` pairs".into(),
            other => other.to_string(),
        };
        // Serde's own words for these are the names of our types.
        let expected = match expected.to_string() {
            words if words.starts_with("enum ") || words.starts_with("struct ") => {
                "one value or `key: value` pairs".into()
            }
            words => words,
        };
        InputError::new(format!("expected {expected}, found {found}")).into()
    }

    fn invalid_length(length: usize, expected: &dyn Expected) -> Self {
        Self::custom(format!("this list has {length} entries; expected {expected}"))
    }

    fn unknown_field(key: &str, known: &'static [&'static str]) -> Self {
        InputError::new(format!("unknown key `{key}`")).help(did_you_mean(key, known.iter().copied())).into()
    }

    fn unknown_variant(name: &str, known: &'static [&'static str]) -> Self {
        InputError::new(format!("unknown name `{name}`"))
            .help(did_you_mean(name, known.iter().copied()))
            .into()
    }

    fn missing_field(key: &'static str) -> Self {
        Self::custom(format!("the key `{key}` is missing{HELP}add `{key}:` to the block that starts here"))
    }
}

#[derive(Clone, Copy)]
struct NodeDecoder<'a> {
    node: &'a YamlNode,
    skipped: &'a [usize],
}

impl<'a> NodeDecoder<'a> {
    fn at(self, node: &'a YamlNode) -> Self {
        Self { node, ..self }
    }

    fn keeps(self, node: &YamlNode) -> bool {
        !self.skipped.contains(&address(node))
    }

    fn items(self) -> impl Iterator<Item = Self> {
        let items = if let YamlValue::List(items) = &self.node.value { items.as_slice() } else { &[] };
        items.iter().filter(move |item| self.keeps(item)).map(move |item| self.at(item))
    }

    fn entries(self) -> impl Iterator<Item = (Self, Self)> {
        let entries = if let YamlValue::Map(entries) = &self.node.value { entries.as_slice() } else { &[] };
        let kept = entries.iter().filter(move |(key, value)| self.keeps(key) && self.keeps(value));
        kept.map(move |(key, value)| (self.at(key), self.at(value)))
    }

    fn has_lost_a_child(self) -> bool {
        match &self.node.value {
            YamlValue::List(items) => self.items().count() < items.len(),
            YamlValue::Map(entries) => self.entries().count() < entries.len(),
            _ => false,
        }
    }

    /// Gives an error this node's location, unless it has that of a node further in.
    fn blame<T>(self, result: Result<T, Error>) -> Result<T, Error> {
        result.map_err(|error| match error.node {
            Some(_) => error,
            None => Error {
                node: Some(address(self.node)),
                is_echo: error.is_lack && self.has_lost_a_child(),
                cause: error.cause.or_at(&self.node.place),
                ..error
            },
        })
    }

    fn mismatch<T>(self, expected: &str) -> Result<T, Error> {
        let found = match &self.node.value {
            YamlValue::Null => Unexpected::Unit,
            YamlValue::Scalar(text) => Unexpected::Str(text),
            YamlValue::List(_) => Unexpected::Seq,
            YamlValue::Map(_) => Unexpected::Map,
        };
        self.blame(Err(de::Error::invalid_type(found, &expected)))
    }
}

impl<'de> IntoDeserializer<'de, Error> for NodeDecoder<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

macro_rules! whole_numbers {
    ($($method:ident $visit:ident $type:ty),*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            match self.node.text().and_then(|text| text.trim().parse::<$type>().ok()) {
                Some(number) => self.blame(visitor.$visit(number)),
                None => self.mismatch(&format!("a whole number from {} to {}", <$type>::MIN, <$type>::MAX)),
            }
        }
    )*};
}

impl<'de> de::Deserializer<'de> for NodeDecoder<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.blame(match &self.node.value {
            YamlValue::Null => visitor.visit_unit(),
            YamlValue::Scalar(text) => visitor.visit_str(text),
            YamlValue::List(_) => SeqDeserializer::new(self.items()).deserialize_any(visitor),
            YamlValue::Map(_) => MapDeserializer::new(self.entries()).deserialize_any(visitor),
        })
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.node.value {
            YamlValue::Null => visitor.visit_none(),
            _ => visitor.visit_some(self),
        }
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.node.text().map(str::to_lowercase).as_deref() {
            Some("true" | "yes" | "on") => visitor.visit_bool(true),
            Some("false" | "no" | "off") => visitor.visit_bool(false),
            _ => self.mismatch("`true` or `false`"),
        }
    }

    whole_numbers!(deserialize_u8 visit_u8 u8, deserialize_u16 visit_u16 u16, deserialize_u32 visit_u32 u32, deserialize_u64 visit_u64 u64);

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.node.text().and_then(|text| text.trim().parse::<f64>().ok()) {
            Some(number) if number.is_finite() => visitor.visit_f64(number),
            _ => self.mismatch("a number"),
        }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.node.value {
            YamlValue::List(_) | YamlValue::Null => {
                self.blame(SeqDeserializer::new(self.items()).deserialize_any(visitor))
            }
            _ => self.mismatch("a list, such as `[a, b]`"),
        }
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.node.value {
            YamlValue::Map(_) | YamlValue::Null => {
                self.blame(visitor.visit_map(MapDeserializer::new(self.entries())))
            }
            _ => self.mismatch("`key: value` pairs"),
        }
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _name: &'static str,
        keys: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        match self.node.value {
            YamlValue::Map(_) | YamlValue::Null => self.deserialize_map(visitor),
            _ => self.mismatch(&format!("`key: value` pairs ({})", keys.join(", "))),
        }
    }

    /// A choice is written `name`, or `name: settings` where there is more to say.
    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _name: &'static str,
        names: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let nothing = YamlNode { value: YamlValue::Null, place: self.node.place.clone() };
        let choice = match &self.node.value {
            YamlValue::Scalar(_) => (self, self.at(&nothing)),
            YamlValue::Map(entries) if entries.len() == 1 => match self.entries().next() {
                Some(entry) => entry,
                None => return self.blame(Err(de::Error::custom("the choice is at fault"))),
            },
            _ => {
                return self
                    .mismatch(&format!("one of {}, alone or as `name: {{settings}}`", names.join(", ")));
            }
        };
        let result =
            visitor.visit_enum(MapAccessDeserializer::new(MapDeserializer::new([choice].into_iter())));
        self.blame(
            result.map_err(|error| Error {
                node: error.node.filter(|&node| node != address(&nothing)),
                ..error
            }),
        )
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        if name != LOCATED {
            return visitor.visit_newtype_struct(self);
        }
        let place = &self.node.place;
        let parts =
            [&place.file, &place.line.to_string(), &place.excerpt, &place.folder.display().to_string()]
                .map(|text| YamlNode { value: YamlValue::Scalar(text.clone()), place: Default::default() });
        let fields = parts.iter().map(|part| NodeDecoder { node: part, skipped: &[] }).chain([self]);
        self.blame(visitor.visit_seq(SeqDeserializer::new(fields)))
    }

    forward_to_deserialize_any! {
        i8 i16 i32 i64 f32 char str string bytes byte_buf unit unit_struct tuple tuple_struct
        identifier ignored_any
    }
}
