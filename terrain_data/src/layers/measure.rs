//! A setting that can differ from one feature of a layer to the next.

use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;

use input::{Fault, Placed};
use serde::de::value::{self, MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{DeserializeOwned, Error, IntoDeserializer, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::shapes::Feature;

/// Written `8 m`, `[5 m, 12 m]`, or `{attribute: height, unit: ft, default: 8 m}`.
#[derive(Clone, Debug)]
pub(super) enum Measure<Q> {
    Between([Q; 2]),
    Attribute(FromAttribute<Q>),
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct FromAttribute<Q> {
    attribute: Placed<String>,
    /// Of values that are bare numbers.
    unit: Option<String>,
    /// For features that have no value.
    default: Option<Q>,
}

impl<Q: Copy + Deref<Target = f64> + DeserializeOwned> Measure<Q> {
    /// The attribute that features must be read with.
    pub fn attribute(&self) -> Option<&Placed<String>> {
        if let Self::Attribute(from) = self { Some(&from.attribute) } else { None }
    }

    /// The attribute, if a feature has a bare number for it and no unit is stated.
    pub fn bare_attribute(&self, feature: &Feature) -> Option<&Placed<String>> {
        let Self::Attribute(FromAttribute { attribute, unit: None, .. }) = self else { return None };
        feature.attribute(attribute)?.parse::<f64>().is_ok().then_some(attribute)
    }

    /// The least and the most that it is for a feature.
    pub fn range(&self, feature: &Feature) -> Result<[f64; 2], Fault> {
        let FromAttribute { attribute, unit, default } = match self {
            Self::Between(range) => return Ok(range.map(|end| *end)),
            Self::Attribute(from) => from,
        };
        // Files often hold 0 for "not known". Where 0 is a possible value, it stands.
        let is_unknown =
            |text: &&str| default.is_some() && text.parse() == Ok(0.0) && parse::<Q>("0").is_err();
        let Some(text) = feature.attribute(attribute).filter(|text| !is_unknown(text)) else {
            return default.map(|value| [*value; 2]).ok_or_else(|| {
                attribute
                    .fault(format!("a feature has no `{}`", attribute.value))
                    .help("add a `default` beside it")
            });
        };
        let unit = unit.as_deref().filter(|_| text.parse::<f64>().is_ok()).unwrap_or_default();
        parse::<Q>(format!("{text} {unit}").trim_end()).map(|value| [*value; 2]).map_err(|error| {
            let said = error.to_string().replace("\nhelp: ", ": ");
            attribute
                .fault(format!("a feature's `{}` will not do: {said}", attribute.value))
                .help("check the attribute and its `unit`, or pick the other features with `where`")
        })
    }
}

fn parse<Q: DeserializeOwned>(text: &str) -> Result<Q, value::Error> {
    Q::deserialize(text.into_deserializer())
}

impl<'de, Q: Copy + Deserialize<'de>> Deserialize<'de> for Measure<Q> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(MeasureVisitor(PhantomData))
    }
}

struct MeasureVisitor<Q>(PhantomData<Q>);

impl<'de, Q: Copy + Deserialize<'de>> Visitor<'de> for MeasureVisitor<Q> {
    type Value = Measure<Q>;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a value, `[least, most]` or `{attribute: NAME}`")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Measure<Q>, E> {
        Q::deserialize(text.into_deserializer()).map(|value| Measure::Between([value; 2]))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, range: A) -> Result<Measure<Q>, A::Error> {
        Deserialize::deserialize(SeqAccessDeserializer::new(range)).map(Measure::Between)
    }

    fn visit_map<A: MapAccess<'de>>(self, keys: A) -> Result<Measure<Q>, A::Error> {
        Deserialize::deserialize(MapAccessDeserializer::new(keys)).map(Measure::Attribute)
    }
}
