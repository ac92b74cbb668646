//! Shapes as well-known text, in a table's cells or on their own.

use config::InputError;
use gdal::vector::Geometry;

use super::rows::Row;
use crate::crs::Crs;
use crate::gis;
use crate::vector::{Shape, ogr_geometry};

const KINDS: [&str; 9] = [
    "POINT",
    "LINESTRING",
    "POLYGON",
    "MULTI",
    "GEOMETRYCOLLECTION",
    "CIRCULARSTRING",
    "COMPOUNDCURVE",
    "CURVEPOLYGON",
    "TRIANGLE",
];

/// PostGIS puts `SRID=4326;` in front.
fn split(text: &str) -> (Option<&str>, &str) {
    let code = text
        .get(..5)
        .filter(|start| start.eq_ignore_ascii_case("SRID="))
        .and_then(|_| text[5..].split_once(';'));
    code.map_or((None, text), |(code, rest)| (Some(code), rest.trim_start()))
}

pub(super) fn starts(text: &str) -> bool {
    let text = split(text).1;
    let is_of = |kind: &&str| text.get(..kind.len()).is_some_and(|start| start.eq_ignore_ascii_case(kind));
    let opens = |(kind, rest): (&str, &str)| {
        let is_keyword = kind.split_whitespace().skip(1).all(|word| ["Z", "M", "ZM"].contains(&word));
        is_keyword
            && rest
                .trim_start()
                .starts_with(|first: char| "(-+.CPLMcplm".contains(first) || first.is_ascii_digit())
    };
    KINDS.iter().any(is_of) && text.split_once('(').is_some_and(opens)
}

/// The length of the shape that a text starts with.
fn length(text: &str) -> Option<usize> {
    let mut depth = 0;
    let end = text.bytes().position(|byte| {
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        byte == b')' && depth == 0
    });
    end.filter(|_| starts(text)).map(|end| end + 1)
}

pub(super) fn is_whole(cell: &str) -> bool {
    length(cell) == Some(cell.len())
}

pub(super) fn stated_crs(cell: &str) -> Result<Option<Crs>, InputError> {
    split(cell).0.map(Crs::parse).transpose()
}

pub(super) fn parse(cell: &str) -> Option<Vec<Shape>> {
    gis::init();
    let geometry = gis::quietly(|| Geometry::from_wkt(split(cell).1)).ok().filter(|_| is_whole(cell))?;
    Some(ogr_geometry::shapes(&geometry))
}

/// Whether a text is shapes alone, and no table.
pub(super) fn is_bare(text: &str) -> bool {
    let text = text.trim_start();
    let is_alone =
        |end: usize| text[end..].lines().next().is_none_or(|rest| !rest.contains(char::is_alphanumeric));
    starts(text) && length(text).is_none_or(is_alone)
}

/// Each shape of such a text as a row, however many lines it takes.
pub(super) fn rows(mut text: &str) -> impl Iterator<Item = Row<'_>> {
    let mut line = 1;
    std::iter::from_fn(move || {
        let rest = Some(text.trim_start_matches(|it: char| it.is_whitespace() || ",;".contains(it)))
            .filter(|rest| !rest.is_empty())?;
        let unclosed = starts(rest).then_some(rest.len());
        let (own, after) = rest.split_at(length(rest).or(unclosed).or(rest.find('\n')).unwrap_or(rest.len()));
        line += text[..text.len() - rest.len()].matches('\n').count();
        let row = Row { cells: vec![own.trim().into()], width: 1, line, text: own, follows_blank: false };
        (line, text) = (line + own.matches('\n').count(), after);
        Some(row)
    })
}
