//! A YAML tree as text again.

use serde::{Serialize, Serializer};
use serde_saphyr::{FlowMap, FlowSeq};

use crate::node::{Node, Value};

/// A list or mapping is kept on one line if that is no longer than about this.
const LONGEST_INLINE: usize = 90;

/// Text that parses to the same tree, with aliases expanded and without comments.
pub(crate) fn to_yaml(root: &Node) -> String {
    write(&Layout { node: root, is_placed: true })
}

/// Text as a scalar that is safe anywhere on a line, also between brackets.
pub(crate) fn scalar(text: &str) -> String {
    let list = write(&FlowSeq([Scalar(text)]));
    list.trim_end()[1..list.trim_end().len() - 1].into()
}

fn write(value: &impl Serialize) -> String {
    let options =
        serde_saphyr::ser_options! { prefer_block_scalars: false, yaml_12: true, no_lang_directive: true };
    serde_saphyr::to_string_with_options(value, options).expect("a tree of text is YAML")
}

/// The tree keeps every scalar as text. One that reads back the same as a number or a truth value needs no quotes.
struct Scalar<'a>(&'a str);

impl Serialize for Scalar<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let is_same = |written: String| written == self.0;
        match (self.0.parse::<bool>(), self.0.parse::<i64>(), self.0.parse::<f64>()) {
            (Ok(flag), ..) => out.serialize_bool(flag),
            (_, Ok(whole), _) if is_same(whole.to_string()) => out.serialize_i64(whole),
            (.., Ok(number)) if is_same(write(&number).trim_end().into()) => out.serialize_f64(number),
            _ => out.serialize_str(self.0),
        }
    }
}

/// A node, on one line if it is short.
struct Layout<'a> {
    node: &'a Node,
    /// Whether it has been decided how it is laid out.
    is_placed: bool,
}

impl<'a> From<&'a Node> for Layout<'a> {
    fn from(node: &'a Node) -> Self {
        Self { node, is_placed: false }
    }
}

impl Serialize for Layout<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let is_inline = !self.is_placed && inline_length(self.node) <= LONGEST_INLINE;
        let placed = Layout { node: self.node, is_placed: true };
        match &self.node.value {
            Value::Null => out.serialize_unit(),
            Value::Scalar(text) => Scalar(text).serialize(out),
            Value::List(_) if is_inline => FlowSeq(placed).serialize(out),
            Value::Map(_) if is_inline => FlowMap(placed).serialize(out),
            Value::List(items) => out.collect_seq(items.iter().map(Layout::from)),
            Value::Map(entries) => {
                out.collect_map(entries.iter().map(|(key, value)| (Layout::from(key), Layout::from(value))))
            }
        }
    }
}

fn inline_length(node: &Node) -> usize {
    match &node.value {
        Value::Null => 4,
        Value::Scalar(text) => text.len(),
        Value::List(items) => items.iter().map(|item| inline_length(item) + 2).sum(),
        Value::Map(entries) => {
            entries.iter().map(|(key, value)| inline_length(key) + inline_length(value) + 4).sum()
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;
    use std::path::Path;

    use proptest::prelude::*;

    use super::*;
    use crate::Document;

    type Tree = BTreeMap<String, Vec<BTreeMap<String, Vec<String>>>>;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn any_text_is_read_back_as_it_was(words in prop::collection::vec("(?s).{0,30}|[-a01e :#.,\\[\\]{}?&*!~<]{1,4}|null|true|\\.inf|.{100,120}", 0..8)) {
            let list = words.iter().map(|word| scalar(word)).collect::<Vec<_>>().join(", ");
            let parse = |text: &str| Document::parse(text, Path::new("f")).unwrap();
            let written = parse(&format!("a: [{{b: [{list}], c: []}}, {{}}]")).to_yaml();
            prop_assert_eq!(&parse(&written).decode::<Tree>().unwrap()["a"][0]["b"], &words);
        }
    }
}
