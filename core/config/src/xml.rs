//! XML as other programs write it, with the line of every node.

use std::path::Path;

use encoding_rs::{Encoding, UTF_8};
use quick_xml::events::Event;
use roxmltree::{Document, Error, Node, ParsingOptions};

use crate::{InputError, SourceLocation};

/// A parsed file.
pub struct XmlFile<'a> {
    document: Document<'a>,
    place: SourceLocation,
    line_starts: Vec<usize>,
}

/// The content of a file, in the encoding that it declares.
pub fn decode(bytes: &[u8], path: &Path) -> Result<String, InputError> {
    let label = match quick_xml::Reader::from_reader(bytes.trim_ascii_start()).read_event() {
        Ok(Event::Decl(declaration)) => {
            declaration.encoding().and_then(Result::ok).map(|label| label.into_owned())
        }
        _ => None,
    };
    let encoding = label.map_or(Ok(UTF_8), |label| {
        Encoding::for_label_no_replacement(&label).ok_or_else(|| {
            let error = SourceLocation::file(path)
                .error(format!("`{:.40}` is not a known encoding", String::from_utf8_lossy(&label)));
            error.help("save the file as UTF-8")
        })
    })?;
    // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    Ok(crate::decode_as(encoding.output_encoding(), bytes))
}

/// The name of the first element of a text, or of the start of one. Empty if there is none.
pub fn root_name(text: &str) -> String {
    let mut reader = quick_xml::Reader::from_str(text);
    loop {
        match reader.read_event() {
            Ok(Event::Start(tag) | Event::Empty(tag)) => {
                return String::from_utf8_lossy(tag.local_name().as_ref()).into_owned();
            }
            Ok(Event::Text(text)) if !text.trim_ascii().is_empty() => return String::new(),
            Ok(Event::Eof) | Err(_) => return String::new(),
            Ok(_) => {}
        }
    }
}

/// Parses `text`, the content of `path`, and hands it to `use_it`.
pub fn read<T>(
    path: &Path,
    text: &str,
    use_it: impl FnOnce(&XmlFile) -> Result<T, InputError>,
) -> Result<T, InputError> {
    const MOST_REPAIRS: usize = 8;
    let (place, mut text) = (SourceLocation::file(path), without_declaration(text.trim_end_matches('\0')));
    check_size(&text, &place)?;
    let mut repairs = 0;
    loop {
        let options = ParsingOptions { allow_dtd: true, ..Default::default() };
        let prefix = match Document::parse_with_options(&text, options) {
            Ok(document) => {
                let ends = text.match_indices('\n').map(|(end, _)| end + 1);
                return use_it(&XmlFile {
                    document,
                    place,
                    line_starts: [0].into_iter().chain(ends).collect(),
                });
            }
            // Google Earth reads files that use `gx:` or `xsi:` undeclared, so there are many.
            Err(Error::UnknownNamespace(prefix, _)) if repairs < MOST_REPAIRS => prefix,
            Err(error) => {
                let fault = place
                    .at_line(error.pos().row as usize, "")
                    .error(format!("this is not valid XML: {error}"));
                return Err(fault.help("check that the file is whole, or save it again"));
            }
        };
        let root = text.match_indices('<').find(|(at, _)| text[at + 1..].starts_with(char::is_alphabetic));
        let name_end = root.and_then(|(at, _)| Some(at + text[at..].find([' ', '\t', '\n', '>'])?));
        text.insert_str(name_end.unwrap_or_default(), &format!(" xmlns:{prefix}=\"{prefix}\""));
        repairs += 1;
    }
}

/// The parser takes memory for every tag and attribute before it starts, and expands entities to any length.
fn check_size(text: &str, file: &SourceLocation) -> Result<(), InputError> {
    const MOST_PARTS: usize = 16_000_000;
    if text.contains("<!ENTITY") {
        let error = file.error("this XML declares entities, which are not expanded");
        return Err(error.help("if you trust it, expand them with `xmllint --noent --dropdtd`"));
    }
    if text.bytes().filter(|byte| b"<=".contains(byte)).count() > MOST_PARTS {
        let error = file.error(format!("this XML has over {MOST_PARTS} tags and attributes"));
        return Err(error.help("cut it down to the part that is needed"));
    }
    Ok(())
}

/// The text is already decoded, and a declaration is an error after so much as a blank line.
fn without_declaration(text: &str) -> String {
    match text.split_once("?>").filter(|(before, _)| before.trim_start().starts_with("<?xml ")) {
        Some((before, after)) => "\n".repeat(before.matches('\n').count()) + after,
        None => text.to_owned(),
    }
}

impl XmlFile<'_> {
    /// Its first element.
    pub fn root(&self) -> Node<'_, '_> {
        self.document.root_element()
    }

    /// The file as a place.
    pub fn whole(&self) -> SourceLocation {
        self.place.clone()
    }

    /// The number of the line on which a node starts.
    pub fn line(&self, node: Node) -> usize {
        self.line_starts.partition_point(|&start| start <= node.range().start)
    }

    /// That line, with its text.
    pub fn place(&self, node: Node) -> SourceLocation {
        const LONGEST_EXCERPT: usize = 120;
        let line = self.line(node);
        let rest = self.document.input_text()[self.line_starts[line - 1]..].chars();
        self.place.at_line(
            line,
            &rest.take(LONGEST_EXCERPT).take_while(|&letter| letter != '\n').collect::<String>(),
        )
    }
}

/// Whether a node is an element of this name, in any namespace and letter case.
pub fn is(node: Node, name: &str) -> bool {
    node.tag_name().name().eq_ignore_ascii_case(name)
}

/// The elements of a name, at any depth under a node.
pub fn all<'a, 'input>(node: Node<'a, 'input>, name: &'static str) -> impl Iterator<Item = Node<'a, 'input>> {
    node.descendants().filter(move |node| is(*node, name))
}

/// An element's own text, trimmed, even where comments break it up.
pub fn text(node: Node) -> String {
    let parts = node.children().filter(Node::is_text).filter_map(|part| part.text());
    parts.collect::<String>().trim().to_owned()
}

/// The first child of a name.
pub fn child<'a, 'input>(node: Node<'a, 'input>, name: &str) -> Option<Node<'a, 'input>> {
    node.children().find(|child| is(*child, name))
}

/// The name and the text of each child that holds text.
pub fn fields(node: Node) -> Vec<(String, String)> {
    let fields = node
        .children()
        .filter(Node::is_element)
        .map(|child| (child.tag_name().name().to_owned(), text(child)));
    fields.filter(|(_, text)| !text.is_empty()).collect()
}
