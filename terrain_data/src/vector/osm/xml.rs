//! OpenStreetMap's XML, read as a stream. It is always UTF-8.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use config::{InputError, SourceLocation};
use flate2::read::MultiGzDecoder;
use quick_xml::events::{BytesStart, Event};

use super::element::{OsmElement, OsmElementKind, ReadPurpose, RelationMember, check_remark, location};
use crate::gis;

pub(super) fn scan(
    path: &Path,
    pass: ReadPurpose,
    take: &mut dyn FnMut(OsmElement) -> Result<(), InputError>,
) -> Result<(), InputError> {
    let file = SourceLocation::file(path);
    let damaged = |cause: String| {
        file.error(format!("this is not whole OpenStreetMap XML: {cause}")).help("download or save it again")
    };
    let opened = File::open(path).map_err(|error| damaged(error.to_string()))?;
    let source: Box<dyn BufRead> = match gis::extension(path).as_str() {
        "gz" => Box::new(BufReader::new(MultiGzDecoder::new(opened))),
        _ => Box::new(BufReader::new(opened)),
    };
    let (mut reader, mut buffer) = (quick_xml::Reader::from_reader(source), Vec::new());
    let (mut open, mut depth, mut is_in_remark) = (None::<OsmElement>, 0, false);
    loop {
        buffer.clear();
        let event = reader.read_event_into(&mut buffer).map_err(|error| damaged(error.to_string()))?;
        if let Event::Start(tag) | Event::Empty(tag) = &event {
            let name = tag.local_name();
            let name = str::from_utf8(name.as_ref()).unwrap_or_default();
            match (&mut open, OsmElementKind::named(name)) {
                (None, Some(kind)) if pass.takes(kind) && depth == 1 => {
                    open = Some(element(kind, &Attributes::of(tag).map_err(damaged)?).map_err(damaged)?)
                }
                (None, Some(_)) if depth != 1 => {
                    return Err(damaged(format!("a {name} is inside another element")));
                }
                (Some(element), _) => {
                    add(element, name, &Attributes::of(tag).map_err(damaged)?).map_err(damaged)?
                }
                _ => {}
            }
            (depth, is_in_remark) = (depth + 1, name == "remark");
        }
        match event {
            Event::End(_) | Event::Empty(_) => (depth, is_in_remark) = (depth - 1, false),
            Event::Text(text) if is_in_remark => check_remark(&String::from_utf8_lossy(&text), &file)?,
            Event::Eof if depth == 0 => return Ok(()),
            Event::Eof => return Err(damaged("it is cut short".into())),
            _ => {}
        }
        open.take_if(|_| depth <= 1).map_or(Ok(()), &mut *take)?;
    }
}

struct Attributes(Vec<(String, String)>);

impl Attributes {
    fn of(tag: &BytesStart) -> Result<Self, String> {
        let read = |attribute: Result<quick_xml::events::attributes::Attribute, _>| {
            let attribute =
                attribute.map_err(|error: quick_xml::events::attributes::AttrError| error.to_string())?;
            let value = String::from_utf8_lossy(&attribute.value);
            let value = quick_xml::escape::unescape(&value).map_err(|error| error.to_string())?;
            Ok((String::from_utf8_lossy(attribute.key.as_ref()).into_owned(), value.into_owned()))
        };
        tag.attributes().with_checks(false).map(read).collect::<Result<_, _>>().map(Self)
    }

    fn text(&self, key: &str) -> &str {
        self.0.iter().find(|(own, _)| own == key).map_or("", |(_, value)| value)
    }

    fn id(&self, key: &str) -> Result<i64, String> {
        self.text(key).parse().map_err(|_| format!("`{:.40}` is not an id", self.text(key)))
    }

    fn location(&self) -> Option<[i32; 2]> {
        location(self.text("lon").parse().ok(), self.text("lat").parse().ok())
    }
}

fn element(kind: OsmElementKind, attributes: &Attributes) -> Result<OsmElement, String> {
    let is_deleted = attributes.text("action") == "delete" || attributes.text("visible") == "false";
    Ok(OsmElement {
        kind,
        id: attributes.id("id")?,
        is_deleted,
        at: attributes.location(),
        ..OsmElement::default()
    })
}

fn add(element: &mut OsmElement, name: &str, attributes: &Attributes) -> Result<(), String> {
    match (name, element.members.last_mut()) {
        ("tag", _) => element.tags.push((attributes.text("k").into(), attributes.text("v").into())),
        ("nd", Some(member)) => {
            member.geometry.push(attributes.location().ok_or("a relation's way is clipped")?)
        }
        ("nd", None) => {
            let at = attributes.location();
            element.nodes.push((attributes.id("ref").or_else(|error| at.map(|_| 0).ok_or(error))?, at));
        }
        ("member", _) => element.members.push(RelationMember {
            kind: OsmElementKind::named(attributes.text("type")).ok_or("a member is of no known type")?,
            id: attributes.id("ref")?,
            role: attributes.text("role").into(),
            geometry: Vec::new(),
        }),
        _ => {}
    }
    Ok(())
}
