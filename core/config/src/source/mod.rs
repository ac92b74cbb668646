//! Changing one value of a YAML text, and leaving the rest as its author wrote it.

mod outline;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::path::Path;

use serde::de::DeserializeOwned;

use self::outline::{SpanKind, YamlValueSpan};
use crate::{InputError, YamlDocument, emit};

/// A YAML text. A path in it is a list of keys and indices, and a new value is YAML on one line.
pub struct EditableYaml<'a> {
    text: &'a str,
    root: YamlValueSpan,
}

impl<'a> EditableYaml<'a> {
    /// The text must hold `key: value` pairs.
    pub fn parse(text: &'a str) -> Result<Self, InputError> {
        let root = YamlValueSpan::of(text).ok().flatten().filter(YamlValueSpan::is_mapping);
        let root = root.ok_or_else(|| InputError::new("the text is not valid YAML").help("mend it first"))?;
        Ok(Self { text, root })
    }

    /// Any text, as a value.
    pub fn quoted(text: &str) -> String {
        emit::scalar(text)
    }

    /// The keys or the indices that are written at a path.
    pub fn keys(&self, path: &[String]) -> Vec<String> {
        self.root.at(path).into_iter().flat_map(YamlValueSpan::entries).map(|(key, ..)| key).collect()
    }

    /// Whether a list is written at a path.
    pub fn is_list(&self, path: &[String]) -> bool {
        self.root
            .at(path)
            .is_some_and(|it| matches!(it.shape, SpanKind::Collection { is_mapping: false, .. }))
    }

    /// The value at a path, if it is a `T` when read on its own.
    pub fn decode<T: DeserializeOwned>(&self, path: &[String]) -> Option<T> {
        let span = self.root.at(path)?.span.clone();
        let indented = " ".repeat(self.column(span.start)) + &self.text[span];
        YamlDocument::parse(&indented, Path::new("")).ok()?.decode().ok()
    }

    /// The text with a value put at a path, and any keys that lead there added.
    pub fn set(&self, path: &[String], value: &str) -> Result<String, InputError> {
        let known =
            (0..=path.len()).rev().find_map(|depth| Some((self.root.at(&path[..depth])?, &path[depth..])));
        let (found, missing) = known.unwrap_or((&self.root, path));
        let nested = |keys: &[String]| {
            keys.iter().rfold(value.to_owned(), |value, key| format!("{{{}: {value}}}", emit::scalar(key)))
        };
        match missing {
            [] => self.replace(found, value),
            _ if found.span.is_empty() => self.replace(found, &nested(missing)),
            [key, next, rest @ ..] if std::ptr::eq(found, &self.root) && !found.is_bracketed() => self.add(
                found,
                usize::MAX,
                &format!("{}:\n  {}: {}", emit::scalar(key), emit::scalar(next), nested(rest)),
            ),
            [key, rest @ ..] if found.is_mapping() => {
                self.add(found, usize::MAX, &format!("{}: {}", emit::scalar(key), nested(rest)))
            }
            _ => Err(not_here(path)),
        }
    }

    /// The text with one more item in a list, at the index that the path ends in.
    pub fn insert(&self, path: &[String], value: &str) -> Result<String, InputError> {
        let (index, list) =
            path.split_last().filter(|(_, list)| self.is_list(list)).ok_or_else(|| not_here(path))?;
        let (list, index) = self.root.at(list).zip(index.parse().ok()).ok_or_else(|| not_here(path))?;
        self.add(list, index, &format!("{}{value}", if list.is_bracketed() { "" } else { "- " }))
    }

    /// The text without the item or the key at a path.
    pub fn remove(&self, path: &[String]) -> Result<String, InputError> {
        let (key, parent) = path.split_last().ok_or_else(|| not_here(path))?;
        let parent = self.root.at(parent).ok_or_else(|| not_here(path))?;
        let entries = parent.entries();
        let index = entries.iter().position(|(name, ..)| name == key).ok_or_else(|| not_here(path))?;
        let own = entries[index].1.clone();
        if entries.len() == 1 {
            return self.replace(parent, if parent.is_mapping() { "{}" } else { "[]" });
        }
        let start = |entry: &Range<usize>| self.start_of_entry(parent, entry.start);
        let span = match entries.get(index + 1) {
            Some((_, next, _)) if parent.is_bracketed() || !self.starts_its_line(start(&own)) => {
                start(&own)..start(next)
            }
            None if parent.is_bracketed() => entries[index - 1].1.end..own.end,
            _ => self.line_start(start(&own))..(self.line_end(own.end) + 1).min(self.text.len()),
        };
        self.splice(span, "")
    }

    fn replace(&self, old: &YamlValueSpan, value: &str) -> Result<String, InputError> {
        // A list may stand in the column of its key, which no other value may.
        let is_block_list =
            matches!(old.shape, SpanKind::Collection { is_mapping: false, is_bracketed: false });
        let gap = if old.span.is_empty() {
            " "
        } else if is_block_list {
            "  "
        } else {
            ""
        };
        self.splice(old.span.clone(), &format!("{gap}{value}"))
    }

    /// Puts an entry before that of an index, or else after the last.
    fn add(&self, parent: &YamlValueSpan, index: usize, entry: &str) -> Result<String, InputError> {
        let (entries, indent) = (parent.entries(), " ".repeat(self.column(parent.span.start)));
        let (at, text) = match (entries.get(index), entries.last(), parent.is_bracketed()) {
            (Some((_, next, _)), _, true) => (next.start, format!("{entry}, ")),
            (Some((_, next, _)), _, false) => {
                (self.start_of_entry(parent, next.start), format!("{entry}\n{indent}"))
            }
            (None, Some((_, last, _)), true) => (last.end, format!(", {entry}")),
            (None, Some((_, last, _)), false) => (self.line_end(last.end), format!("\n{indent}{entry}")),
            (None, None, _) => (parent.span.start + 1, entry.to_owned()),
        };
        self.splice(at..at, &text)
    }

    /// The comments in what is cut out move to lines of their own, above.
    fn splice(&self, span: Range<usize>, new: &str) -> Result<String, InputError> {
        let (line, scalars) = (self.line_start(span.start), self.root.scalars());
        let indent: String = self.text[line..].chars().take_while(|letter| *letter == ' ').collect();
        let (mut comments, mut read) = (String::new(), span.start);
        for (at, _) in self.text[span.clone()].match_indices('#') {
            let at = span.start + at;
            if at >= read && !scalars.iter().any(|scalar| scalar.contains(&at)) {
                read = self.line_end(at);
                comments += &format!("{indent}{}\n", &self.text[at..read]);
            }
        }
        let text = [&self.text[..line], &comments, &self.text[line..span.start], new, &self.text[span.end..]]
            .concat();
        match YamlDocument::parse(&text, Path::new("")) {
            Ok(_) => Ok(text),
            Err(_) => {
                Err(InputError::new("this change would spoil the text").help("make it in the text itself"))
            }
        }
    }

    /// An item of a list without brackets starts at its dash.
    fn start_of_entry(&self, parent: &YamlValueSpan, start: usize) -> usize {
        let has_dashes = !parent.is_mapping() && !parent.is_bracketed();
        self.text[..start].rfind('-').filter(|_| has_dashes).unwrap_or(start)
    }

    fn starts_its_line(&self, at: usize) -> bool {
        self.text[self.line_start(at)..at].trim().is_empty()
    }

    fn line_start(&self, at: usize) -> usize {
        self.text[..at].rfind('\n').map_or(0, |end| end + 1)
    }

    fn line_end(&self, at: usize) -> usize {
        self.text[at..].find('\n').map_or(self.text.len(), |length| at + length)
    }

    fn column(&self, at: usize) -> usize {
        self.text[self.line_start(at)..at].chars().count()
    }
}

fn not_here(path: &[String]) -> InputError {
    InputError::new(format!("`{}` is not written out in this file", path.join(".")))
        .help("change it where it is")
}
