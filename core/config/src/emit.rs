//! A YAML tree as text again.

use std::fmt::Write;

use crate::node::{Node, Value};

/// A list or mapping is kept on one line if that is no longer than this.
const LONGEST_INLINE: usize = 90;

/// Text that parses to the same tree, with aliases expanded and without comments.
pub(crate) fn to_yaml(root: &Node) -> String {
    let mut text = String::new();
    block(root, "", &mut text);
    text
}

/// Goes on from the present column, which is that of `indent`.
fn block(node: &Node, indent: &str, text: &mut String) {
    let deeper = format!("{indent}  ");
    let is_short = |node: &Node| is_leaf(node) || inline(node).len() <= LONGEST_INLINE;
    match &node.value {
        Value::List(items) if !items.is_empty() => {
            for (index, item) in items.iter().enumerate() {
                _ = write!(text, "{}- ", if index == 0 { "" } else { indent });
                if is_short(item) {
                    _ = writeln!(text, "{}", inline(item))
                } else {
                    block(item, &deeper, text)
                }
            }
        }
        Value::Map(entries) if !entries.is_empty() => {
            for (index, (key, value)) in entries.iter().enumerate() {
                _ = write!(text, "{}{}:", if index == 0 { "" } else { indent }, inline(key));
                if is_short(value) {
                    _ = writeln!(text, " {}", inline(value));
                } else {
                    _ = write!(text, "\n{deeper}");
                    block(value, &deeper, text);
                }
            }
        }
        _ => _ = writeln!(text, "{}", inline(node)),
    }
}

fn is_leaf(node: &Node) -> bool {
    matches!(node.value, Value::Null | Value::Scalar(_))
}

fn inline(node: &Node) -> String {
    match &node.value {
        Value::Null => "null".into(),
        Value::Scalar(text) => scalar(text),
        Value::List(items) => format!("[{}]", items.iter().map(inline).collect::<Vec<_>>().join(", ")),
        Value::Map(entries) => {
            let entry = |(key, value): &(Node, Node)| format!("{}: {}", inline(key), inline(value));
            format!("{{{}}}", entries.iter().map(entry).collect::<Vec<_>>().join(", "))
        }
    }
}

pub(crate) fn scalar(text: &str) -> String {
    let is_plain = text.strip_prefix('-').unwrap_or(text).starts_with(char::is_alphanumeric)
        && text.chars().all(|letter| letter.is_alphanumeric() || " _-./".contains(letter))
        && !text.ends_with(' ')
        && !text.eq_ignore_ascii_case("null");
    let escaped = text.chars().map(|letter| match letter {
        '"' | '\\' => format!("\\{letter}"),
        '\0'..' ' | '\u{7f}'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' => {
            format!("\\u{:04x}", u32::from(letter))
        }
        _ => letter.into(),
    });
    if is_plain { text.into() } else { format!("\"{}\"", escaped.collect::<String>()) }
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
        fn any_text_is_read_back_as_it_was(words in prop::collection::vec(".{0,30}|[-a1 :#.]{1,4}|null", 0..8)) {
            let list = words.iter().map(|word| scalar(word)).collect::<Vec<_>>().join(", ");
            let parse = |text: &str| Document::parse(text, Path::new("f")).unwrap();
            let written = parse(&format!("a: [{{b: [{list}], c: []}}, {{}}]")).to_yaml();
            prop_assert_eq!(&parse(&written).decode::<Tree>().unwrap()["a"][0]["b"], &words);
        }
    }
}
