//! XML and HTML as a tree that `quick-xml` writes, so that text cannot become markup.

use std::fmt::{self, Display};

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesStart, BytesText, Event};

/// An element, with all that is in it.
#[derive(Clone)]
pub struct Element {
    start: BytesStart<'static>,
    content: Vec<Event<'static>>,
}

/// An element with nothing in it.
pub fn element(name: &'static str) -> Element {
    Element { start: BytesStart::new(name), content: Vec::new() }
}

impl Element {
    /// Adds an attribute.
    pub fn with(mut self, attribute: &'static str, value: impl Display) -> Self {
        // A parser would read a bare line break in an attribute as a space.
        let value = quick_xml::escape::escape(legal(value)).replace('\n', "&#10;");
        self.start.push_attribute((attribute.as_bytes(), value.as_bytes()));
        self
    }

    /// Sets its class.
    pub fn class(self, class: &'static str) -> Self {
        self.with("class", class)
    }

    /// Adds text.
    pub fn text(mut self, text: impl Display) -> Self {
        self.content.push(Event::Text(BytesText::new(&legal(text)).into_owned()));
        self
    }

    /// Adds an element.
    pub fn child(self, child: Self) -> Self {
        self.children([child])
    }

    /// Adds several.
    pub fn children(mut self, children: impl IntoIterator<Item = Self>) -> Self {
        self.content.extend(children.into_iter().flat_map(Self::into_events));
        self
    }

    /// The same, with each on a line of its own.
    pub fn lines(self, children: impl IntoIterator<Item = Self>) -> Self {
        children.into_iter().fold(self, |parent, child| parent.text('\n').child(child)).text('\n')
    }

    /// Adds a script or a style sheet of ours, in which HTML has no escapes.
    pub fn source(mut self, source: &'static str) -> Self {
        self.content.push(Event::Text(BytesText::from_escaped(source)));
        self
    }

    /// Adds data for a script. HTML ends a script at `</script`, even within a string.
    pub fn json(mut self, value: &serde_json::Value) -> Self {
        self.content.push(Event::Text(BytesText::from_escaped(value.to_string().replace('<', "\\u003c"))));
        self
    }

    /// As a whole XML file.
    pub fn into_xml(self) -> String {
        format!("{}\n{self}\n", write([Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None))]))
    }

    fn into_events(self) -> impl Iterator<Item = Event<'static>> {
        /// These have no end tag in HTML.
        const VOID: [&[u8]; 4] = [b"img", b"input", b"link", b"meta"];
        let end = (!VOID.contains(&self.start.name().as_ref()))
            .then(|| Event::End(self.start.to_end().into_owned()));
        [Event::Start(self.start)].into_iter().chain(self.content).chain(end)
    }
}

impl Display for Element {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&write(self.clone().into_events()))
    }
}

fn write(events: impl IntoIterator<Item = Event<'static>>) -> String {
    let mut writer = Writer::new(Vec::new());
    events.into_iter().for_each(|event| writer.write_event(event).expect("writing to memory cannot fail"));
    String::from_utf8(writer.into_inner()).expect("all that was written is text")
}

/// Without the characters that XML has no way to write.
fn legal(text: impl Display) -> String {
    let legal = |letter| match letter {
        '\n' => letter,
        '\u{fffe}' | '\u{ffff}' => char::REPLACEMENT_CHARACTER,
        _ => crate::words::printable(letter),
    };
    text.to_string().chars().map(legal).collect()
}
