//! What GDAL passes over in a DXF drawing without a word: some kinds of entity, and the drawing's unit.

use std::path::Path;

use config::{InputError, SourceLocation};

use super::Feature;

/// Those that GDAL reads, their parts, and those that stand for nothing on the ground.
const HANDLED: &str = "3DFACE ACAD_TABLE ARC ATTDEF ATTRIB CIRCLE DIMENSION ELLIPSE HATCH IMAGE INSERT LEADER LINE \
    LWPOLYLINE MLEADER MLINE MTEXT MULTILEADER OLE2FRAME POINT POLYLINE RAY SEQEND SOLID SPLINE TEXT TOLERANCE TRACE VERTEX \
    VIEWPORT WIPEOUT XLINE";

#[derive(Default)]
pub(super) struct DxfDrawing {
    /// Its unit, if that is not the metre. Many programs write inches whatever the unit, so those do not count.
    pub unit: Option<&'static str>,
    /// The entities that GDAL does not read, each with that as its flaw.
    pub unread: Vec<Feature>,
}

pub(super) fn scan(path: &Path) -> Result<DxfDrawing, InputError> {
    let (text, mut drawing) = (config::decode_text(&config::read_bytes(path)?), DxfDrawing::default());
    let mut lines = (1..).zip(text.lines().map(str::trim));
    let (mut section, mut entity, mut before, mut is_unread) = ("", "", "", false);
    while let (Some((_, code)), Some((line, value))) = (lines.next(), lines.next()) {
        match (code, before) {
            ("2", "SECTION") => section = value,
            ("70", "$INSUNITS") => {
                let units = [("2", "feet"), ("21", "feet"), ("4", "millimetres"), ("5", "centimetres")];
                drawing.unit = units.into_iter().find(|(number, _)| *number == value).map(|(_, name)| name);
            }
            ("0", _) => {
                (entity, section) = (value, if value == "ENDSEC" { "" } else { section });
                is_unread = section == "ENTITIES" && !HANDLED.split_whitespace().any(|known| known == value);
                let flaw = || {
                    InputError::new(format!("it is a {value:.40}, which GDAL does not read"))
                        .help("explode it into polylines in your CAD program, or pick the others with `where: {Layer: NAME}`")
                };
                drawing.unread.extend(is_unread.then(|| Feature {
                    line,
                    flaw: Some(flaw()),
                    ..Feature::default()
                }));
            }
            // The flags of a block. This one says that it is in another file.
            ("70", _) if entity == "BLOCK" && value.parse::<u32>().is_ok_and(|flags| flags & 4 != 0) => {
                let error = SourceLocation::file(path)
                    .at_line(line, "")
                    .error("this drawing refers to another, which is not read");
                return Err(error.help("bind or detach its external references in your CAD program"));
            }
            ("8", _) if is_unread => {
                drawing
                    .unread
                    .last_mut()
                    .into_iter()
                    .for_each(|it| it.attributes.push(("Layer".into(), value.into())));
            }
            _ => {}
        }
        before = value;
    }
    Ok(drawing)
}
