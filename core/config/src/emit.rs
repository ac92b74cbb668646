//! A YAML tree as text again.

use serde::{Serialize, Serializer};
use serde_saphyr::{FlowMap, FlowSeq};

use crate::node::{YamlNode, YamlValue};

/// A list or mapping is kept on one line if that is no longer than about this.
const LONGEST_INLINE: usize = 90;

/// Text that parses to the same tree, with aliases expanded and without comments.
pub(crate) fn to_yaml(root: &YamlNode) -> String {
    write(&NodeLayout { node: root, is_placed: true })
}

/// Text as a scalar that is safe anywhere on a line, also between brackets.
pub(crate) fn scalar(text: &str) -> String {
    let list = write(&FlowSeq([YamlScalar(text)]));
    list.trim_end()[1..list.trim_end().len() - 1].into()
}

fn write(value: &impl Serialize) -> String {
    let options =
        serde_saphyr::ser_options! { prefer_block_scalars: false, yaml_12: true, no_lang_directive: true };
    serde_saphyr::to_string_with_options(value, options).expect("a tree of text is YAML")
}

/// The tree keeps every scalar as text. One that reads back the same as a number or a truth value needs no quotes.
struct YamlScalar<'a>(&'a str);

impl Serialize for YamlScalar<'_> {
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
struct NodeLayout<'a> {
    node: &'a YamlNode,
    /// Whether it has been decided how it is laid out.
    is_placed: bool,
}

impl<'a> From<&'a YamlNode> for NodeLayout<'a> {
    fn from(node: &'a YamlNode) -> Self {
        Self { node, is_placed: false }
    }
}

impl Serialize for NodeLayout<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let is_inline = !self.is_placed && inline_length(self.node) <= LONGEST_INLINE;
        let placed = NodeLayout { node: self.node, is_placed: true };
        match &self.node.value {
            YamlValue::Null => out.serialize_unit(),
            YamlValue::Scalar(text) => YamlScalar(text).serialize(out),
            YamlValue::List(_) if is_inline => FlowSeq(placed).serialize(out),
            YamlValue::Map(_) if is_inline => FlowMap(placed).serialize(out),
            YamlValue::List(items) => out.collect_seq(items.iter().map(NodeLayout::from)),
            YamlValue::Map(entries) => out.collect_map(
                entries.iter().map(|(key, value)| (NodeLayout::from(key), NodeLayout::from(value))),
            ),
        }
    }
}

fn inline_length(node: &YamlNode) -> usize {
    match &node.value {
        YamlValue::Null => 4,
        YamlValue::Scalar(text) => text.len(),
        YamlValue::List(items) => items.iter().map(|item| inline_length(item) + 2).sum(),
        YamlValue::Map(entries) => {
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
    use crate::YamlDocument;

    type Tree = BTreeMap<String, Vec<BTreeMap<String, Vec<String>>>>;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn any_text_is_read_back_as_it_was(words in prop::collection::vec("(?s).{0,30}|[-a01e :#.,\\[\\]{}?&*!~<]{1,4}|null|true|\\.inf|.{100,120}", 0..8)) {
            let list = words.iter().map(|word| scalar(word)).collect::<Vec<_>>().join(", ");
            let parse = |text: &str| YamlDocument::parse(text, Path::new("f")).unwrap();
            let written = parse(&format!("a: [{{b: [{list}], c: []}}, {{}}]")).to_yaml();
            prop_assert_eq!(&parse(&written).decode::<Tree>().unwrap()["a"][0]["b"], &words);
        }
    }
}
