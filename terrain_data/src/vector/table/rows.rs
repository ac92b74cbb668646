//! Text cut into rows and cells.

use std::collections::VecDeque;

use crate::number;

/// A comma comes late, as it may mark decimals. The space stands for any run of white space.
pub(crate) const SEPARATORS: [u8; 5] = *b"\t;|, ";
pub(super) const COMMENT_MARKS: [&str; 3] = ["#", "//", "%"];

/// A row that is not blank.
#[derive(Clone)]
pub(crate) struct Row<'a> {
    /// Without the empty ones at the end.
    pub cells: Vec<String>,
    /// With them.
    pub width: usize,
    /// Where it starts, counted from 1.
    pub line: usize,
    pub text: &'a str,
    pub follows_blank: bool,
}

impl Row<'_> {
    pub fn cell(&self, index: usize) -> &str {
        self.cells.get(index).map_or("", String::as_str)
    }

    /// Whether it starts as a comment does. `#N/A` and `#REF!` are a spreadsheet's errors.
    pub fn is_marked(&self) -> bool {
        let is_error = |rest: &str| rest == "N/A" || rest.ends_with(['!', '?']) && !rest.contains(' ');
        COMMENT_MARKS.iter().any(|mark| self.cell(0).strip_prefix(mark).is_some_and(|rest| !is_error(rest)))
    }

    pub fn number(&self, index: usize) -> Option<f64> {
        number::parse(self.cell(index))
    }

    /// How many of its cells are numbers.
    pub fn numbers(&self) -> usize {
        self.cells.iter().filter_map(|cell| number::parse(cell)).count()
    }
}

/// The line on which a row starts, its text, and its cells.
type RawRow<'a> = (usize, &'a str, Vec<String>);

pub(crate) fn split(text: &str, separator: u8) -> impl Iterator<Item = Row<'_>> {
    let records: Box<dyn Iterator<Item = RawRow>> = match separator {
        b' ' => Box::new((1..).zip(text.split('\n')).map(|(line, text)| (line, text, words(text)))),
        _ => Box::new(records(text, separator)),
    };
    let mut next_line = 1;
    records.filter_map(move |(line, text, mut cells)| {
        let width = cells.len();
        while cells.pop_if(|cell| cell.is_empty()).is_some() {}
        let follows_blank = line > next_line;
        (!cells.is_empty()).then(|| {
            next_line = line + 1 + text.matches('\n').count();
            Row { cells, width, line, text, follows_blank }
        })
    })
}

fn reader(text: &str, separator: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes())
}

fn tidy<'a>(cells: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    cells.into_iter().map(|cell| cell.trim().trim_matches('"').to_owned()).collect()
}

fn records(text: &str, separator: u8) -> impl Iterator<Item = RawRow<'_>> {
    let (mut whole, mut record, mut waiting) =
        (reader(text, separator), csv::StringRecord::new(), VecDeque::new());
    let (mut start, mut next_line) = (0, 1);
    std::iter::from_fn(move || {
        if waiting.is_empty() && whole.read_record(&mut record).ok()? {
            let read = text.get(start..whole.position().byte() as usize)?;
            let (own, line) =
                (read.trim_matches('\n'), next_line + read.len() - read.trim_start_matches('\n').len());
            (start, next_line) = (start + read.len(), next_line + read.matches('\n').count());
            if !has_stray_quote(own, separator, start == text.len()) {
                return Some((line, own, tidy(&record)));
            }
            waiting.extend(
                (line..).zip(own.split('\n')).map(|(line, text)| (line, text, alone(text, separator))),
            );
        }
        waiting.pop_front()
    })
}

/// A cell in quotes may span lines. But a quote that was merely typed, as in `"Old mill`, swallows whole rows.
fn has_stray_quote(record: &str, separator: u8, is_last: bool) -> bool {
    let is_a_row = |line: &&str| line.split(char::from(separator)).filter_map(number::parse).count() >= 2;
    let is_open = !record.matches('"').count().is_multiple_of(2);
    is_last && is_open || record.contains('\n') && record.split('\n').filter(is_a_row).nth(1).is_some()
}

/// The cells of one line, whose quotes count only if they are in pairs.
fn alone(line: &str, separator: u8) -> Vec<String> {
    let has_pairs = line.contains('"') && line.matches('"').count().is_multiple_of(2);
    match has_pairs.then(|| reader(line, separator).into_records().next()) {
        Some(Some(Ok(record))) => tidy(&record),
        _ => tidy(line.split(char::from(separator))),
    }
}

/// The cells of a line that spaces part. `lat (deg)`, `47° 10' N` and `"Old mill"` are one each.
fn words(line: &str) -> Vec<String> {
    let mut cells: Vec<String> = Vec::new();
    let can_quote = line.matches('"').count().is_multiple_of(2);
    for word in line.split_whitespace().filter(|word| *word != ",") {
        let Some(last) = cells.last_mut() else {
            cells.push(word.into());
            continue;
        };
        let is_quoted = can_quote && last.starts_with('"') && last.matches('"').count() == 1;
        let is_unit = word.starts_with(['(', '[']) && !word.contains(|letter: char| letter.is_ascii_digit());
        let is_side =
            word.len() == 1 && number::hemisphere(word).is_some() && last.contains(['.', '°', '\'']);
        let is_part =
            last.ends_with(['°', '\'', '′']) && word.ends_with(['\'', '"', '′', '″', 'N', 'S', 'E', 'W']);
        match word {
            _ if is_quoted || is_unit || is_side || is_part => *last += &format!(" {word}"),
            "#" => break,
            _ => cells.push(word.into()),
        }
    }
    tidy(cells.iter().map(|cell| cell.trim_end_matches(',')))
}
