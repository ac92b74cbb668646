//! XML and HTML, built so that text cannot become markup: only names of elements and attributes go in unescaped.

use std::fmt::{self, Display, Write};

/// An element, with all that is in it.
#[derive(Clone)]
pub struct Element {
    name: &'static str,
    attributes: String,
    content: String,
}

/// One with nothing in it.
pub fn element(name: &'static str) -> Element {
    Element { name, attributes: String::new(), content: String::new() }
}

impl Element {
    /// Adds an attribute.
    pub fn with(mut self, attribute: &'static str, value: impl Display) -> Self {
        _ = write!(
            self.attributes,
            " {attribute}=\"{}\"",
            escaped(&value.to_string()).replace('\n', "&#10;")
        );
        self
    }

    /// Sets its class.
    pub fn class(self, class: &'static str) -> Self {
        self.with("class", class)
    }

    /// Adds text.
    pub fn text(mut self, text: impl Display) -> Self {
        self.content += &escaped(&text.to_string());
        self
    }

    /// Adds an element.
    pub fn child(self, child: Self) -> Self {
        self.children([child])
    }

    /// Adds several.
    pub fn children(mut self, children: impl IntoIterator<Item = Self>) -> Self {
        children.into_iter().for_each(|child| _ = write!(self.content, "{child}"));
        self
    }

    /// The same, with each on a line of its own.
    pub fn lines(mut self, children: impl IntoIterator<Item = Self>) -> Self {
        children.into_iter().for_each(|child| _ = write!(self.content, "\n{child}"));
        self.content.push('\n');
        self
    }

    /// A script or a style sheet of ours.
    pub fn source(mut self, source: &'static str) -> Self {
        self.content += source;
        self
    }

    /// Data for a script. HTML ends a script at `</script`, even within a string.
    pub fn json(mut self, value: &serde_json::Value) -> Self {
        self.content += &value.to_string().replace('<', "\\u003c");
        self
    }

    /// As a whole XML file.
    pub fn into_xml(self) -> String {
        format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n{self}\n")
    }
}

impl Display for Element {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, attributes, content } = self;
        match *name {
            "img" | "input" | "link" | "meta" => write!(out, "<{name}{attributes}>"),
            _ => write!(out, "<{name}{attributes}>{content}</{name}>"),
        }
    }
}

pub(crate) fn escaped(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for letter in text.chars() {
        match letter {
            '&' => safe += "&amp;",
            '<' => safe += "&lt;",
            '>' => safe += "&gt;",
            '"' => safe += "&quot;",
            '\n' => safe.push(letter),
            // XML has no way to write these.
            '\u{fffe}' | '\u{ffff}' => safe.push(char::REPLACEMENT_CHARACTER),
            _ => safe.push(crate::words::printable(letter)),
        }
    }
    safe
}
