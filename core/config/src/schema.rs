//! A JSON Schema for any type that a document decodes into, found by watching what the type asks of a decoder.
//!
//! A probe leads the type down a path of keys, and stops it there with an error that tells what it wanted. So the
//! schema cannot differ from the decoder. It does not say which keys are required, since an included file may have them.

use std::any::type_name;
use std::collections::BTreeMap;
use std::fmt;

use serde::de::value::{MapAccessDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{self, DeserializeOwned, Deserializer, Expected, IntoDeserializer, Unexpected, Visitor};
use serde::forward_to_deserialize_any;
use serde_json::{Map, Value, json};

use crate::decode::PLACED;

/// The schema of a `T`, in draft 7, which editors know best.
pub fn json_schema<T: DeserializeOwned>(title: &str) -> Value {
    let mut tracer =
        Tracer { ask: |path| T::deserialize(Probe(path)).err(), names: BTreeMap::new(), found: Map::new() };
    let root = tracer.schema(&[]);
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": title,
        "allOf": [root],
        "definitions": tracer.found,
    })
}

#[derive(Clone, Copy)]
enum Step {
    Key(&'static str),
    Item,
    /// Gives text where the type takes anything.
    Text,
    /// A part of a [`crate::Placed`] that is not its value.
    Filler,
}

/// What the type wanted at the end of a path.
#[derive(Debug)]
enum Wish {
    /// Each with the name of its Rust type.
    Struct(&'static str),
    Enum(&'static str, &'static [&'static str]),
    List(Option<usize>),
    Map,
    /// With what it says that it expects.
    Anything(String),
    Scalar(&'static str),
    Unit,
    /// It has these, and not the one that it was given.
    Keys(&'static [&'static str]),
    Choices(&'static [&'static str]),
    /// It does not take what the path gave it.
    Refused,
    /// It takes text, but not the probe's.
    Other,
}

struct Tracer {
    ask: fn(&[Step]) -> Option<Wish>,
    /// For each Rust type, its name among the definitions.
    names: BTreeMap<&'static str, String>,
    found: Map<String, Value>,
}

impl Tracer {
    fn schema(&mut self, path: &[Step]) -> Value {
        let then = |step| [path, &[step]].concat();
        match (self.ask)(path) {
            Some(Wish::Struct(name)) => self.define(name, |tracer| tracer.mapping(path).unwrap_or_default()),
            Some(Wish::Enum(name, names)) => self
                .define(name, |tracer| json!({ "anyOf": [words(names), tracer.mapping(path), parameter()] })),
            Some(Wish::Map) => self.mapping(path).unwrap_or_default(),
            Some(Wish::List(None)) => {
                json!({ "type": ["array", "null"], "items": self.schema(&then(Step::Item)) })
            }
            Some(Wish::List(Some(length))) => {
                json!({ "type": "array", "minItems": length, "maxItems": length })
            }
            Some(Wish::Anything(expected)) => {
                let mut forms = match (self.ask)(&then(Step::Text)) {
                    Some(Wish::Refused) => Vec::new(),
                    Some(Wish::Choices(names)) => vec![words(names), parameter()],
                    _ => vec![json!({ "type": ["string", "number", "boolean"] })],
                };
                if !matches!((self.ask)(&then(Step::Item)), Some(Wish::Refused)) {
                    forms.push(json!({ "type": "array", "items": self.schema(&then(Step::Item)) }));
                }
                forms.extend(self.mapping(path));
                json!({ "description": expected, "anyOf": forms })
            }
            Some(Wish::Scalar(kind)) => json!({ "anyOf": [{ "type": kind }, parameter()] }),
            Some(Wish::Unit) => json!({ "type": "null" }),
            _ => json!({}),
        }
    }

    /// The `key: value` pairs that are taken at a path, if any are. Offered a key that it lacks, a type lists its own.
    fn mapping(&mut self, path: &[Step]) -> Option<Value> {
        let then = |key| [path, &[Step::Key(key)]].concat();
        let (keys, most) = match (self.ask)(&then("")) {
            Some(Wish::Refused) => return None,
            Some(Wish::Keys(keys)) => (keys, keys.len() + 1),
            Some(Wish::Choices(names)) => (names, 1),
            _ => {
                return Some(
                    json!({ "type": ["object", "null"], "additionalProperties": self.schema(&then("")) }),
                );
            }
        };
        let properties: Map<_, _> =
            keys.iter().map(|key| (key.to_string(), self.schema(&then(key)))).collect();
        Some(json!({
            "type": ["object", "null"],
            "properties": properties,
            "patternProperties": { "^<<$": true },
            "additionalProperties": false,
            "maxProperties": most,
        }))
    }

    fn define(&mut self, rust_type: &'static str, schema: impl FnOnce(&mut Self) -> Value) -> Value {
        if !self.names.contains_key(rust_type) {
            let plain =
                rust_type.split('<').next().and_then(|path| path.rsplit("::").next()).unwrap_or_default();
            let name = format!("{plain}{}", self.names.len());
            self.names.insert(rust_type, name.clone());
            let schema = schema(self);
            self.found.insert(name, schema);
        }
        json!({ "$ref": format!("#/definitions/{}", self.names[rust_type]) })
    }
}

/// An editor reads `true` as a truth value, where the decoder sees a name.
fn words(names: &[&str]) -> Value {
    json!({ "enum": names.iter().map(|name| name.parse().map_or(json!(name), Value::Bool)).collect::<Vec<_>>() })
}

fn parameter() -> Value {
    json!({ "type": "string", "pattern": "^\\$" })
}

impl fmt::Display for Wish {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{self:?}")
    }
}

impl std::error::Error for Wish {}

impl de::Error for Wish {
    fn custom<T: fmt::Display>(_: T) -> Self {
        Self::Other
    }

    fn invalid_type(_: Unexpected<'_>, _: &dyn Expected) -> Self {
        Self::Refused
    }

    fn unknown_field(_: &str, keys: &'static [&'static str]) -> Self {
        Self::Keys(keys)
    }

    fn unknown_variant(_: &str, names: &'static [&'static str]) -> Self {
        Self::Choices(names)
    }
}

/// A decoder with the rest of a path to go.
#[derive(Clone, Copy)]
struct Probe<'a>(&'a [Step]);

impl Probe<'_> {
    fn entry<'de>(key: &'static str, rest: &[Step]) -> impl de::MapAccess<'de, Error = Wish> {
        MapDeserializer::new([(key, Probe(rest))].into_iter())
    }

    fn list<'de, V: Visitor<'de>>(self, length: Option<usize>, visitor: V) -> Result<V::Value, Wish> {
        match self.0 {
            [Step::Item, rest @ ..] => visitor.visit_seq(SeqDeserializer::new([Probe(rest)].into_iter())),
            _ => Err(Wish::List(length)),
        }
    }
}

impl<'de> IntoDeserializer<'de, Wish> for Probe<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

macro_rules! scalars {
    ($($method:ident $kind:literal),*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Wish> {
            if matches!(self.0, [Step::Filler]) { visitor.visit_u64(0) } else { Err(Wish::Scalar($kind)) }
        }
    )*};
}

impl<'de> Deserializer<'de> for Probe<'_> {
    type Error = Wish;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Wish> {
        match self.0 {
            [] => Err(Wish::Anything(format!("{}", &visitor as &dyn Expected))),
            [Step::Filler] => visitor.visit_str(""),
            [Step::Text, ..] => visitor.visit_str::<Wish>("").and(Err(Wish::Other)),
            [Step::Item, ..] => self.list(None, visitor),
            [Step::Key(key), rest @ ..] => visitor.visit_map(Self::entry(key, rest)),
            [Step::Filler, ..] => Err(Wish::Other),
        }
    }

    scalars!(deserialize_bool "boolean", deserialize_u8 "integer", deserialize_u16 "integer", deserialize_u32 "integer",
             deserialize_u64 "integer", deserialize_f64 "number");

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Wish> {
        visitor.visit_some(self)
    }

    fn deserialize_unit<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Wish> {
        Err(Wish::Unit)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Wish> {
        self.list(None, visitor)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value, Wish> {
        self.list(Some(length), visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Wish> {
        if self.0.is_empty() { Err(Wish::Map) } else { self.deserialize_any(visitor) }
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _name: &'static str,
        _keys: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Wish> {
        if self.0.is_empty() {
            Err(Wish::Struct(type_name::<V::Value>()))
        } else {
            self.deserialize_any(visitor)
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _name: &'static str,
        names: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Wish> {
        match self.0 {
            [Step::Key(name), rest @ ..] => {
                visitor.visit_enum(MapAccessDeserializer::new(Self::entry(name, rest)))
            }
            _ => Err(Wish::Enum(type_name::<V::Value>(), names)),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Wish> {
        if name != PLACED {
            return visitor.visit_newtype_struct(self);
        }
        visitor.visit_seq(SeqDeserializer::new([Probe(&[Step::Filler]); 4].into_iter().chain([self])))
    }

    forward_to_deserialize_any! {
        i8 i16 i32 i64 f32 char str string bytes byte_buf unit_struct tuple_struct identifier ignored_any
    }
}
