//! Where in its text each value of a YAML file is written.

use std::ops::Range;

use serde_saphyr::granit_parser::{Event, Parser, ScanError, StructureStyle};

/// A value, and the bytes that it takes up.
pub(super) struct YamlValueSpan {
    pub span: Range<usize>,
    pub shape: SpanKind,
    /// The items of a list, or the keys and values of a mapping in turn.
    pub children: Vec<YamlValueSpan>,
}

pub(super) enum SpanKind {
    Scalar(String),
    Alias,
    Collection { is_mapping: bool, is_bracketed: bool },
}

impl YamlValueSpan {
    /// `None` for a text that holds nothing.
    pub fn of(text: &str) -> Result<Option<Self>, ScanError> {
        let mut open: Vec<Self> = Vec::new();
        for event in Parser::new_from_str(text) {
            let (event, span) = event?;
            let span = span.byte_range().unwrap_or_default();
            let bare = |shape| Self { span: span.clone(), shape, children: Vec::new() };
            let whole = match event {
                Event::Scalar { value, .. } => bare(SpanKind::Scalar(value.into())),
                Event::Alias { .. } => bare(SpanKind::Alias),
                Event::SequenceStart { style, .. } | Event::MappingStart { style, .. } => {
                    let is_mapping = matches!(event, Event::MappingStart { .. });
                    // A pair in a list, as in `[wait: ugv]`, is a mapping with no brackets of its own.
                    let is_bracketed =
                        style == StructureStyle::Flow && text[span.start..].starts_with(['[', '{']);
                    open.push(bare(SpanKind::Collection { is_mapping, is_bracketed }));
                    continue;
                }
                Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                    let Some(mut collection) = open.pop() else { continue };
                    collection.span.end = match collection.is_bracketed() {
                        true => span.start + 1,
                        false => collection.children.last().map_or(span.start, |last| last.span.end),
                    };
                    collection
                }
                _ => continue,
            };
            match open.last_mut() {
                Some(parent) => parent.adopt(whole, text),
                None => return Ok(Some(whole)),
            }
        }
        Ok(None)
    }

    /// The parser is free in where it puts a value that is left out, and the start of a list that is not indented.
    fn adopt(&mut self, mut child: Self, text: &str) {
        let is_left_out = matches!(&child.shape, SpanKind::Scalar(value) if value.is_empty() || value == "~")
            && !text[child.span.clone()].starts_with(['~', '"', '\'']);
        if let Some(key) = self.children.last().filter(|_| is_left_out && self.is_mapping()) {
            let colon = text[key.span.end..].find(':').map_or(key.span.end, |at| key.span.end + at + 1);
            child.span = colon..colon;
        }
        if self.children.is_empty() && !self.is_bracketed() {
            self.span.start = match self.is_mapping() {
                true => child.span.start,
                false => text[..child.span.start].rfind('-').unwrap_or(self.span.start),
            };
        }
        self.children.push(child);
    }

    pub fn is_mapping(&self) -> bool {
        matches!(self.shape, SpanKind::Collection { is_mapping: true, .. })
    }

    pub fn is_bracketed(&self) -> bool {
        matches!(self.shape, SpanKind::Collection { is_bracketed: true, .. })
    }

    /// Each with its key or its index, and the bytes of both key and value.
    pub fn entries(&self) -> Vec<(String, Range<usize>, &Self)> {
        let entries = self.children.chunks_exact(if self.is_mapping() { 2 } else { 1 }).enumerate();
        entries
            .map(|(index, entry)| match entry {
                [key, value] => {
                    let name =
                        if let SpanKind::Scalar(name) = &key.shape { name.clone() } else { String::new() };
                    (name, key.span.start..value.span.end, value)
                }
                _ => (index.to_string(), entry[0].span.clone(), &entry[0]),
            })
            .collect()
    }

    pub fn at(&self, path: &[String]) -> Option<&Self> {
        path.iter().try_fold(self, |outline, step| {
            outline.entries().into_iter().find(|(name, ..)| name == step).map(|(.., value)| value)
        })
    }

    /// Those of its scalars, in which a `#` starts no comment.
    pub fn scalars(&self) -> Vec<Range<usize>> {
        match self.shape {
            SpanKind::Collection { .. } => self.children.iter().flat_map(Self::scalars).collect(),
            _ => vec![self.span.clone()],
        }
    }
}
