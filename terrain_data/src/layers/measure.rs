//! A setting that can differ from one feature of a layer to the next.

use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;

use config::{InputError, Located};
use schemars::JsonSchema;
use serde::de::value::{self, MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{DeserializeOwned, Error, IntoDeserializer, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::shapes::LocalFeature;
use crate::length_unit::unit_named;
use crate::number;

/// Written `8 m`, `[5 m, 12 m]`, or `{attribute: height, unit: ft, default: 8 m}`.
#[derive(Clone, Debug)]
pub(super) enum FeatureValue<Q> {
    Between([Q; 2]),
    Attribute(QuantityFromAttribute<Q>),
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct QuantityFromAttribute<Q> {
    attribute: Located<String>,
    /// Of values that are bare numbers.
    unit: Option<String>,
    /// For features that have no value.
    default: Option<Q>,
}

impl<Q: Copy + Deref<Target = f64> + DeserializeOwned> FeatureValue<Q> {
    /// The attribute that features must be read with.
    pub fn attribute(&self) -> Option<&Located<String>> {
        if let Self::Attribute(from) = self { Some(&from.attribute) } else { None }
    }

    /// The attribute, if a feature has a bare number for it and no unit is stated.
    pub fn bare_attribute(&self, feature: &LocalFeature) -> Option<&Located<String>> {
        let Self::Attribute(QuantityFromAttribute { attribute, unit: None, .. }) = self else { return None };
        is_bare(feature.attribute(attribute)?).then_some(attribute)
    }

    /// The least and the most that it is for a feature.
    pub fn range(&self, feature: &LocalFeature) -> Result<[f64; 2], InputError> {
        let QuantityFromAttribute { attribute, unit, default } = match self {
            Self::Between(range) => return Ok(range.map(|end| *end)),
            Self::Attribute(from) => from,
        };
        // Files often hold 0 for "not known". Where 0 is a possible value, it stands.
        let is_unknown =
            |text: &&str| default.is_some() && text.parse() == Ok(0.0) && parse::<Q>("0").is_err();
        let Some(text) = feature.attribute(attribute).filter(|text| !is_unknown(text)) else {
            return default.map(|value| [*value; 2]).ok_or_else(|| {
                attribute
                    .error(format!("{} has no `{}`", feature.label(), attribute.value))
                    .help("add a `default` beside it")
            });
        };
        let value = of_feature::<Q>(text, unit.as_deref(), feature, attribute)
            .map_err(|error| error.or_at(&attribute.place))?;
        Ok([value; 2])
    }

    /// The same for a setting that may be left out. A feature from OpenStreetMap then has the value of its tag.
    pub fn range_or_tag(
        setting: Option<&Self>,
        tag: &str,
        feature: &LocalFeature,
    ) -> Result<Option<[f64; 2]>, InputError> {
        match (setting, feature.tag(tag).filter(|text| number::parse(text) != Some(0.0))) {
            (Some(setting), _) => setting.range(feature).map(Some),
            (None, text) => text.map(|text| Ok([of_feature::<Q>(text, None, feature, tag)?; 2])).transpose(),
        }
    }
}

fn is_bare(text: &str) -> bool {
    !text.contains(|letter: char| letter.is_alphabetic() && !"eE".contains(letter) || "'\"°".contains(letter))
}

fn of_feature<Q: DeserializeOwned + Deref<Target = f64>>(
    text: &str,
    unit: Option<&str>,
    feature: &LocalFeature,
    name: &str,
) -> Result<f64, InputError> {
    parse::<Q>(&as_typed(text, unit)).map(|value| *value).map_err(|error| {
        let said = error.to_string().replace(config::HELP, ": ");
        InputError::new(format!("the `{name}` of {} will not do: {said}", feature.label()))
            .help("mend the value, or give the attribute's `unit`, or pick the other features with `where`")
    })
}

/// A value of a file, such as `24'6"`, `7,5` or `12 meters`, as a mission would have it. `unit` is that of a bare number.
fn as_typed(text: &str, unit: Option<&str>) -> String {
    let text = text.trim_start_matches(['~', '≈', ' ']);
    let figure = |text: &str| number::parse(text).filter(|_| !number::is_ambiguous(text, ','));
    if let Some((feet, inches)) = text.split_once(['\'', '′', '’']) {
        let inches = inches.trim_matches(['"', '″', '”', '\'', ' ', '-']);
        let inches = if inches.is_empty() { Some(0.0) } else { figure(inches) };
        return figure(feet)
            .zip(inches)
            .map_or(text.into(), |(feet, inches)| format!("{} ft", feet + inches / 12.0));
    }
    let (digits, own) = text.split_at(
        text.find(|letter: char| letter.is_alphabetic()).filter(|_| !is_bare(text)).unwrap_or(text.len()),
    );
    let own = if is_bare(text) { unit.unwrap_or_default() } else { own };
    match (figure(digits).filter(|_| !text.contains('°')), unit_named(own.trim_end_matches('.'))) {
        (Some(size), Some(metres)) => format!("{} m", size * metres),
        (Some(size), None) => format!("{size} {}", own.replace("knots", "kt")).trim_end().into(),
        (None, _) => text.into(),
    }
}

fn parse<Q: DeserializeOwned>(text: &str) -> Result<Q, value::Error> {
    Q::deserialize(text.into_deserializer())
}

impl<'de, Q: Copy + Deserialize<'de>> Deserialize<'de> for FeatureValue<Q> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(FeatureValueVisitor(PhantomData))
    }
}

struct FeatureValueVisitor<Q>(PhantomData<Q>);

impl<'de, Q: Copy + Deserialize<'de>> Visitor<'de> for FeatureValueVisitor<Q> {
    type Value = FeatureValue<Q>;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a value, `[least, most]` or `{attribute: NAME}`")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<FeatureValue<Q>, E> {
        Q::deserialize(text.into_deserializer()).map(|value| FeatureValue::Between([value; 2]))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, range: A) -> Result<FeatureValue<Q>, A::Error> {
        Deserialize::deserialize(SeqAccessDeserializer::new(range)).map(FeatureValue::Between)
    }

    fn visit_map<A: MapAccess<'de>>(self, keys: A) -> Result<FeatureValue<Q>, A::Error> {
        Deserialize::deserialize(MapAccessDeserializer::new(keys)).map(FeatureValue::Attribute)
    }
}

config::schema_as!([Q] FeatureValue<Q> => config::ShortOrLong<Q, crate::ListOrMap<Q, QuantityFromAttribute<Q>>>);
