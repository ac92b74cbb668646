//! A YAML tree as text again.

use serde::{Serialize, Serializer};
use serde_saphyr::{DoubleQuoted, FlowMap, FlowSeq};

use crate::SourceLocation;
use crate::node::{YamlNode, YamlValue};

/// A list or mapping is kept on one line if that is no longer than about this.
const LONGEST_INLINE: usize = 90;

/// Text that parses to the same tree, with aliases expanded and without comments.
pub(crate) fn to_yaml(root: &YamlNode) -> String {
    write(root, Layout::Block)
}

/// Text as a scalar that is safe anywhere on a line, also between brackets.
pub(crate) fn scalar(text: &str) -> String {
    let node = |value| YamlNode { value, place: SourceLocation::default() };
    let list = write(&node(YamlValue::List(vec![node(YamlValue::Scalar(text.into()))])), Layout::Inline);
    list.trim_end()[1..list.trim_end().len() - 1].into()
}

/// The library would write the number `1.50` as `1.5`, and put quotes round that text. But only its key says whether it
/// is a number or a name. So it goes through the library as a word, behind a prefix that is then taken off.
fn write(node: &YamlNode, layout: Layout) -> String {
    let mut prefixes = (0_u64..).map(|number| format!("verbatim{number}_"));
    let prefix = &prefixes.find(|prefix| !contains(node, prefix)).unwrap_or_default();
    let options =
        serde_saphyr::ser_options! { prefer_block_scalars: false, yaml_12: true, no_lang_directive: true };
    let text = serde_saphyr::to_string_with_options(&NodeWriter { node, layout, prefix }, options);
    text.expect("a tree of text is YAML").replace(prefix, "")
}

fn contains(node: &YamlNode, part: &str) -> bool {
    match &node.value {
        YamlValue::Null => false,
        YamlValue::Scalar(text) => text.contains(part),
        YamlValue::List(items) => items.iter().any(|item| contains(item, part)),
        YamlValue::Map(entries) => {
            entries.iter().any(|(key, value)| contains(key, part) || contains(value, part))
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Layout {
    /// A line for each entry.
    Block,
    /// All on one line.
    Inline,
    /// A part of such a line.
    WithinLine,
}

#[derive(Clone, Copy)]
struct NodeWriter<'a> {
    node: &'a YamlNode,
    layout: Layout,
    prefix: &'a str,
}

impl Serialize for NodeWriter<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let within_line = Self { layout: Layout::WithinLine, ..*self };
        let child = |node| match self.layout {
            Layout::Block if inline_length(node) > LONGEST_INLINE => Self { node, ..*self },
            Layout::Block => Self { node, layout: Layout::Inline, ..*self },
            _ => Self { node, ..within_line },
        };
        match &self.node.value {
            YamlValue::Null => out.serialize_unit(),
            YamlValue::Scalar(text) if is_number_or_flag(text) => {
                out.serialize_str(&format!("{}{text}", self.prefix))
            }
            // Readers of YAML 1.1 stop at a `?` between brackets, and take `14:30` for a number.
            YamlValue::Scalar(text) if text.contains(['?', ':']) => DoubleQuoted(text).serialize(out),
            YamlValue::Scalar(text) => out.serialize_str(text),
            YamlValue::List(_) if self.layout == Layout::Inline => FlowSeq(within_line).serialize(out),
            YamlValue::Map(_) if self.layout == Layout::Inline => FlowMap(within_line).serialize(out),
            YamlValue::List(items) => out.collect_seq(items.iter().map(child)),
            YamlValue::Map(entries) => {
                out.collect_map(entries.iter().map(|(key, value)| (child(key), child(value))))
            }
        }
    }
}

fn is_number_or_flag(text: &str) -> bool {
    text.parse::<f64>().is_ok_and(f64::is_finite) || text.to_lowercase().parse::<bool>().is_ok()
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

    #[test]
    fn numbers_keep_their_spelling_and_other_readers_get_the_same_text() {
        let text = "a: [47.1670, 010, 1e2, True, \"in time?\", \"14:30\"]\n";
        assert_eq!(YamlDocument::parse(text, Path::new("f")).unwrap().to_yaml(), text);
    }

    #[test]
    fn a_long_list_has_a_line_for_each_entry_also_after_a_short_nested_one() {
        let text =
            format!("a: [[1], {{b: [2]}}]\nc:\n{}", "- {name: one entry of many, at: [1, 2]}\n".repeat(5));
        assert_eq!(YamlDocument::parse(&text, Path::new("f")).unwrap().to_yaml(), text);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn any_text_is_read_back_as_it_was(words in prop::collection::vec("(?s).{0,30}|[-a01e :#.,\\[\\]{}?&*!~<]{1,4}|null|true|verbatim0_1|\\.inf|.{100,120}", 0..8)) {
            let list = words.iter().map(|word| scalar(word)).collect::<Vec<_>>().join(", ");
            let parse = |text: &str| YamlDocument::parse(text, Path::new("f")).unwrap();
            let written = parse(&format!("a: [{{b: [{list}], c: []}}, {{}}]")).to_yaml();
            prop_assert_eq!(&parse(&written).decode::<Tree>().unwrap()["a"][0]["b"], &words);
        }
    }
}
