//! The YAML tree, with the line of every value.

use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_saphyr::Spanned;

use crate::{InputError, SourceLocation};

/// Keys and values, lists and maps among them, in one document with its aliases expanded.
pub(crate) const MOST_VALUES: usize = 250_000;
pub(crate) const DEEPEST: usize = 64;

#[derive(Clone, Debug)]
pub(crate) struct YamlNode {
    pub value: YamlValue<YamlNode>,
    pub place: SourceLocation,
}

#[derive(Clone, Debug)]
pub(crate) enum YamlValue<Child> {
    Null,
    /// As written: whether `007` is a number or a name is for the key to say.
    Scalar(String),
    List(Vec<Child>),
    Map(Vec<(Child, Child)>),
}

impl YamlNode {
    pub fn parse(text: &str, file: &SourceLocation) -> Result<Self, InputError> {
        let lines: Vec<&str> = text.lines().collect();
        let place = |line: u64| {
            let line = line as usize;
            file.at_line(line, lines.get(line.wrapping_sub(1)).unwrap_or(&""))
        };
        let options = serde_saphyr::options! {
            strict_booleans: true,
            leading_zero_numbers_as_strings: true,
            with_snippet: false,
            // `!include part.yaml` is not the text `part.yaml`.
            reject_unsupported_tags: true,
            // The key that `.nan` is given to has the better words for it.
            non_finite_float_policy: serde_saphyr::NonFiniteFloatPolicy::AsString,
            // One anchor may well serve hundreds of actors.
            budget: serde_saphyr::budget! {
                max_nodes: MOST_VALUES,
                max_depth: DEEPEST,
                enforce_alias_anchor_ratio: false,
            },
        };
        match serde_saphyr::from_str_with_options::<ParsedNode>(text, options) {
            Ok(parsed) => Ok(parsed.into_node(text, &place)),
            Err(error) => {
                let place = place(error.location().map_or(0, |location| location.line()));
                if is_too_much(&error) {
                    return Err(too_much(&place));
                }
                let cause = error.render_with_formatter(&serde_saphyr::UserMessageFormatter);
                Err(place.error(format!("this is not valid YAML: {cause}")).help(likely_mend(text)))
            }
        }
    }

    /// How many values it is made of, itself among them.
    pub fn size(&self) -> usize {
        1 + match &self.value {
            YamlValue::Null | YamlValue::Scalar(_) => 0,
            YamlValue::List(items) => items.iter().map(Self::size).sum(),
            YamlValue::Map(entries) => entries.iter().map(|(key, value)| key.size() + value.size()).sum(),
        }
    }

    pub fn text(&self) -> Option<&str> {
        match &self.value {
            YamlValue::Scalar(text) => Some(text),
            _ => None,
        }
    }

    /// The value under `key`, or at that index of a list.
    pub fn child(&self, key: &str) -> Option<&Self> {
        match &self.value {
            YamlValue::Map(entries) => {
                entries.iter().find(|entry| entry.0.text() == Some(key)).map(|entry| &entry.1)
            }
            YamlValue::List(items) => items.get(key.parse::<usize>().ok()?),
            _ => None,
        }
    }
}

/// Text that was copied from a web page or a chat brings errors that are hard to see.
fn likely_mend(text: &str) -> String {
    match text.lines().position(|line| line.contains(":\u{a0}") || line.starts_with('\u{a0}')) {
        Some(index) => format!("line {} has a no-break space; type a plain one in its place", index + 1),
        None if text.contains('\0') => {
            "it has NUL bytes, as UTF-16 and binary files have; give YAML in UTF-8".into()
        }
        None if text.trim_start().starts_with("```") => "remove the lines that start with ```".into(),
        None => {
            "indent with spaces, give each key once, and put quotes round text that holds `:` or `#`".into()
        }
    }
}

fn is_too_much(error: &serde_saphyr::Error) -> bool {
    match error {
        serde_saphyr::Error::AliasError { error, .. } => is_too_much(error),
        other => matches!(other, serde_saphyr::Error::Budget { .. }),
    }
}

pub(crate) fn too_much(place: &SourceLocation) -> InputError {
    place.error("this is more YAML than fieldtrial reads").help(format!(
        "keep to {MOST_VALUES} values, {DEEPEST} levels and 64 MiB, with aliases and parts expanded; \
         put a long route in a file of its own"
    ))
}

#[derive(Deserialize)]
#[serde(transparent)]
struct ParsedNode(Spanned<NodeContent>);

enum NodeContent {
    Plain(YamlValue<ParsedNode>),
    /// The parser took it for a number or a truth value, and this is how that prints.
    Typed(String),
}

impl ParsedNode {
    fn into_node(self, source: &str, place: &impl Fn(u64) -> SourceLocation) -> YamlNode {
        let convert = |child: ParsedNode| child.into_node(source, place);
        let value = match self.0.value {
            NodeContent::Typed(printed) => {
                let span = self.0.defined.span();
                let written = span.byte_offset().zip(span.byte_len()).and_then(|(start, length)| {
                    source.get(start as usize..(start + length) as usize).filter(|text| !text.is_empty())
                });
                YamlValue::Scalar(written.map_or(printed, str::to_owned))
            }
            NodeContent::Plain(YamlValue::Null) => YamlValue::Null,
            NodeContent::Plain(YamlValue::Scalar(text)) => YamlValue::Scalar(text),
            NodeContent::Plain(YamlValue::List(items)) => {
                YamlValue::List(items.into_iter().map(convert).collect())
            }
            NodeContent::Plain(YamlValue::Map(entries)) => YamlValue::Map(
                entries.into_iter().map(|(key, value)| (convert(key), convert(value))).collect(),
            ),
        };
        YamlNode { value, place: place(self.0.referenced.line()) }
    }
}

impl<'de> Deserialize<'de> for NodeContent {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ContentVisitor)
    }
}

struct ContentVisitor;

impl<'de> Visitor<'de> for ContentVisitor {
    type Value = NodeContent;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a YAML value")
    }

    fn visit_unit<E: Error>(self) -> Result<NodeContent, E> {
        Ok(NodeContent::Plain(YamlValue::Null))
    }

    fn visit_bool<E: Error>(self, value: bool) -> Result<NodeContent, E> {
        Ok(NodeContent::Typed(value.to_string()))
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<NodeContent, E> {
        Ok(NodeContent::Typed(value.to_string()))
    }

    fn visit_u64<E: Error>(self, value: u64) -> Result<NodeContent, E> {
        Ok(NodeContent::Typed(value.to_string()))
    }

    fn visit_f64<E: Error>(self, value: f64) -> Result<NodeContent, E> {
        Ok(NodeContent::Typed(value.to_string()))
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<NodeContent, E> {
        Ok(NodeContent::Plain(YamlValue::Scalar(text.to_owned())))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<NodeContent, A::Error> {
        let items = std::iter::from_fn(|| list.next_element().transpose());
        Ok(NodeContent::Plain(YamlValue::List(items.collect::<Result<_, _>>()?)))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<NodeContent, A::Error> {
        let entries = std::iter::from_fn(|| map.next_entry().transpose());
        Ok(NodeContent::Plain(YamlValue::Map(entries.collect::<Result<_, _>>()?)))
    }
}
