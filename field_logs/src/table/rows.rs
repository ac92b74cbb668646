//! The numbers of a table, in SI units.

use std::path::Path;

use config::{InputError, SourceLocation};

use super::columns::{self, Column, Found};

/// The format of the TUM benchmark has no header.
const TUM_HEADINGS: &str = "t x y z qx qy qz qw";

pub(super) struct Row {
    pub line: usize,
    /// NaN where it has no value.
    values: [f64; Column::COUNT],
}

impl Row {
    /// The values of some columns, if it has them all.
    pub fn get<const N: usize>(&self, columns: [Column; N]) -> Option<[f64; N]> {
        let values = columns.map(|column| self.values[column as usize]);
        values.iter().all(|value| !value.is_nan()).then_some(values)
    }
}

pub(super) struct Table {
    pub columns: Vec<Found>,
    /// Each has a time.
    pub rows: Vec<Row>,
    pub is_cut_off: bool,
}

impl Table {
    pub fn read(path: &Path, given: &[(String, String)]) -> Result<Self, InputError> {
        let (text, file) = (config::read_text(path)?, SourceLocation::file(path));
        let mut lines =
            (1..).zip(text.lines()).filter(|(_, line)| !line.trim_matches([' ', ',', ';', '\t']).is_empty());
        let is_tum = path.extension().is_some_and(|ending| ending == "tum");
        let (columns, separator, width) = match is_tum {
            true => header([(0, TUM_HEADINGS)].into_iter(), given, &file)?,
            false => header(&mut lines, given, &file)?,
        };
        let mut table = Self { columns, rows: Vec::new(), is_cut_off: false };
        let mut lines = lines.filter(|(_, line)| !is_comment(line)).peekable();
        while let Some((number, line)) = lines.next() {
            let cells = cells(line, separator);
            let row = table.row(number, &cells, separator);
            if lines.peek().is_none() && !text.ends_with('\n') && (cells.len() < width || row.is_err()) {
                table.is_cut_off = true;
            } else if cells.iter().skip(width).any(|cell| !cell.is_empty()) {
                let error = file.at_line(number, line).error("this row has more cells than the header");
                return Err(error.help("with decimal commas, part the cells with `;`"));
            } else {
                table.rows.push(row.map_err(|error| error.or_at(&file.at_line(number, line)))?);
            }
        }
        Ok(table)
    }

    fn row(&self, line: usize, cells: &[String], separator: u8) -> Result<Row, InputError> {
        let mut values = [f64::NAN; Column::COUNT];
        for found in &self.columns {
            let cell = cells.get(found.index).map_or("", String::as_str);
            values[found.column as usize] = value(cell, found, separator).ok_or_else(|| {
                InputError::new(format!("`{cell:.40}` in the column `{}` is not a value", found.heading))
                    .help("give a number, or leave the cell empty; a time can also be like 2026-05-01T12:00:00.5Z")
            })?;
        }
        let row = Row { line, values };
        row.get([Column::Time])
            .ok_or_else(|| InputError::new("this row has no time").help("give it one, or delete it"))?;
        Ok(row)
    }
}

/// The first line that names a time and something else: its columns, its separator and its number of cells.
fn header<'a>(
    lines: impl Iterator<Item = (usize, &'a str)>,
    given: &[(String, String)],
    file: &SourceLocation,
) -> Result<(Vec<Found>, u8, usize), InputError> {
    const MOST_LINES: usize = 50;
    let mut first_error = None;
    for (number, line) in lines.take(MOST_LINES) {
        let separator =
            [b'\t', b';', b','].into_iter().find(|it| line.as_bytes().contains(it)).unwrap_or(b' ');
        let cells = cells(line.trim_start_matches(['#', ' ']), separator);
        match columns::find(&cells.iter().map(String::as_str).collect::<Vec<_>>(), given) {
            Ok(found) if found.len() > 1 && found[0].column == Column::Time => {
                return Ok((found, separator, cells.len()));
            }
            Ok(_) => {}
            Err(error) => _ = first_error.get_or_insert(error.or_at(&file.at_line(number, line))),
        }
    }
    Err(first_error.unwrap_or_else(|| {
        file.error("this is not a bag, nor a table whose header names a time and a position").help(
            "a table needs `t`, and `lat` and `lon` or `x` and `y`; name other headings with --column, as in --column t=Zeit",
        )
    }))
}

/// A spreadsheet's errors, such as `#N/A` and `#REF!`, start with the same sign.
fn is_comment(line: &str) -> bool {
    let first = line.split([',', ';', '\t']).next().unwrap_or_default();
    line.starts_with('#') && first != "#N/A" && (first.contains(' ') || !first.ends_with(['!', '?']))
}

fn cells(line: &str, separator: u8) -> Vec<String> {
    if separator == b' ' {
        return line.split_whitespace().map(String::from).collect();
    }
    if !line.contains('"') {
        return line.split(char::from(separator)).map(|cell| cell.trim().into()).collect();
    }
    let mut reader =
        csv::ReaderBuilder::new().has_headers(false).delimiter(separator).from_reader(line.as_bytes());
    reader.records().flatten().next().iter().flatten().map(|cell| cell.trim().into()).collect()
}

/// Latitude and longitude stay in degrees.
fn value(cell: &str, found: &Found, separator: u8) -> Option<f64> {
    let text = cell.to_lowercase().replace('\u{2212}', "-");
    let text = if separator == b',' && text.contains('.') { text } else { text.replace(',', ".") };
    let number = match text.as_str() {
        "" | "na" | "n/a" | "null" | "none" | "nan" => return Some(f64::NAN),
        "true" if found.column == Column::Commanded => 1.0,
        "false" if found.column == Column::Commanded => 0.0,
        _ if found.column == Column::Time && text.contains(':') => return clock_time(cell),
        _ => text.parse::<f64>().ok()?,
    };
    let value = match (found.column, found.unit) {
        (Column::Lat | Column::Lon, Some(1.0)) => number.to_degrees(),
        (Column::Lat | Column::Lon, _) => number,
        (_, Some(unit)) => number * unit,
        // Unix time is over a billion seconds, so its size shows its unit.
        (Column::Time, None) => {
            number / [1e9, 1e6, 1e3].into_iter().find(|unit| number > 1e8 * unit).unwrap_or(1.0)
        }
        _ => number,
    };
    (value.abs() < 1e11).then_some(value)
}

fn clock_time(text: &str) -> Option<f64> {
    let dated = text.parse().ok().or_else(|| jiff::tz::Offset::UTC.to_timestamp(text.parse().ok()?).ok());
    let of_day = || Some(text.parse::<jiff::civil::Time>().ok()?.duration_since(jiff::civil::Time::MIN));
    dated.map(jiff::Timestamp::as_duration).or_else(of_day).map(|time| time.as_secs_f64())
}
