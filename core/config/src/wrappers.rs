//! Wrappers for values that remember their place, or that can be written in more than one way.

use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;
use std::path::PathBuf;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Deserialize, Deserializer, Error, IntoDeserializer, MapAccess, SeqAccess, Visitor};

use crate::decode::LOCATED;
use crate::{InputError, SourceLocation};

/// A value and where it was written, for errors that show only after decoding.
#[derive(Clone, Debug, PartialEq)]
pub struct Located<T> {
    /// The value.
    pub value: T,
    /// Where it was written.
    pub place: SourceLocation,
}

impl<T> Located<T> {
    /// A value that comes from no file, such as a default or an argument.
    pub fn nowhere(value: T) -> Self {
        Self { value, place: SourceLocation::default() }
    }

    /// An error in this value.
    pub fn error(&self, message: impl Into<String>) -> InputError {
        self.place.error(message)
    }
}

impl Located<String> {
    /// The value as a path, relative to the file that holds it. Windows' separators are understood.
    pub fn path(&self) -> PathBuf {
        self.place.folder.join(self.value.replace('\\', "/"))
    }
}

impl<T> Deref for Located<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Located<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct LocatedVisitor<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for LocatedVisitor<T> {
            type Value = Located<T>;

            fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                out.write_str("a value of a document")
            }

            fn visit_seq<A: SeqAccess<'de>>(self, fields: A) -> Result<Located<T>, A::Error> {
                let (file, line, excerpt, folder, value) =
                    Deserialize::deserialize(SeqAccessDeserializer::new(fields))?;
                Ok(Located { value, place: SourceLocation { file, line, excerpt, folder } })
            }
        }

        deserializer.deserialize_newtype_struct(LOCATED, LocatedVisitor(PhantomData))
    }
}

/// A value with a short form, which is one word or number, and a long one, which is a list or keys.
#[derive(Clone, Debug, PartialEq)]
pub enum ShortOrLong<Short, Long> {
    /// One word or number.
    Short(Short),
    /// A list, or `key: value` pairs.
    Long(Long),
}

impl<'de, Short: Deserialize<'de>, Long: Deserialize<'de>> Deserialize<'de> for ShortOrLong<Short, Long> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct ShortOrLongVisitor<Short, Long>(PhantomData<(Short, Long)>);

        impl<'de, Short: Deserialize<'de>, Long: Deserialize<'de>> Visitor<'de> for ShortOrLongVisitor<Short, Long> {
            type Value = ShortOrLong<Short, Long>;

            fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                out.write_str("a value")
            }

            fn visit_str<E: Error>(self, text: &str) -> Result<Self::Value, E> {
                Short::deserialize(text.into_deserializer()).map(ShortOrLong::Short)
            }

            fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Self::Value, A::Error> {
                Long::deserialize(SeqAccessDeserializer::new(list)).map(ShortOrLong::Long)
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
                Long::deserialize(MapAccessDeserializer::new(map)).map(ShortOrLong::Long)
            }
        }

        deserializer.deserialize_any(ShortOrLongVisitor(PhantomData))
    }
}
