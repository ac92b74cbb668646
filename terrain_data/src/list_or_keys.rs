//! A value that is written as a list, or as `key: value` pairs.

use std::fmt;
use std::marker::PhantomData;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};

/// As the long form of an [`config::ShortOrLong`], it gives a key three forms.
#[derive(Clone, Debug)]
pub enum ListOrMap<Item, Keys> {
    /// Written as a list.
    List(Vec<Item>),
    /// Written as `key: value` pairs.
    Keys(Keys),
}

impl<'de, Item: Deserialize<'de>, Keys: Deserialize<'de>> Deserialize<'de> for ListOrMap<Item, Keys> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct ShapeVisitor<Item, Keys>(PhantomData<(Item, Keys)>);

        impl<'de, Item: Deserialize<'de>, Keys: Deserialize<'de>> Visitor<'de> for ShapeVisitor<Item, Keys> {
            type Value = ListOrMap<Item, Keys>;

            fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                out.write_str("a list, or `key: value` pairs")
            }

            fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Self::Value, A::Error> {
                Vec::deserialize(SeqAccessDeserializer::new(list)).map(ListOrMap::List)
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
                Keys::deserialize(MapAccessDeserializer::new(map)).map(ListOrMap::Keys)
            }
        }

        deserializer.deserialize_any(ShapeVisitor(PhantomData))
    }
}

config::schema_as!([Item, Keys] ListOrMap<Item, Keys> => config::ShortOrLong<Vec<Item>, Keys>);
