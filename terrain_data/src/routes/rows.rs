//! Text cut into rows and cells.

use input::Place;
use nalgebra::Point2;

use super::number;

/// A comma comes late, as it may mark decimals. The space stands for any run of white space.
pub(super) const SEPARATORS: [u8; 5] = *b"\t;|, ";
pub(super) const COMMENT_MARKS: [&str; 3] = ["#", "//", "%"];

/// A row that is not blank, without its empty cells at the end.
pub(super) struct Row {
    pub cells: Vec<String>,
    pub place: Place,
}

impl Row {
    pub fn cell(&self, index: usize) -> &str {
        self.cells.get(index).map_or("", String::as_str)
    }

    /// `#3` in a cell of its own is a point's name, and `#N/A` a spreadsheet's error.
    pub fn is_comment(&self) -> bool {
        let is_a_value = |rest: &str| {
            rest.parse::<u32>().is_ok() || rest == "N/A" || rest.ends_with('!') && !rest.contains(' ')
        };
        COMMENT_MARKS.iter().any(|mark| self.cell(0).strip_prefix(mark).is_some_and(|rest| !is_a_value(rest)))
    }

    /// How many of its cells are numbers.
    pub fn numbers(&self) -> usize {
        self.cells.iter().filter_map(|cell| number::parse(cell)).count()
    }

    pub fn pair(&self, indices: [usize; 2]) -> Option<Point2<f64>> {
        Some(Point2::new(number::parse(self.cell(indices[0]))?, number::parse(self.cell(indices[1]))?))
    }
}

pub(super) fn split(text: &str, separator: u8, file: &Place) -> Vec<Row> {
    let lines: Vec<&str> = text.split('\n').collect();
    let mut rows = Vec::new();
    let mut add = |line: usize, cells: &mut dyn Iterator<Item = &str>| {
        let mut cells: Vec<String> = cells.map(|cell| cell.trim().trim_matches('"').to_owned()).collect();
        while cells.pop_if(|cell| cell.is_empty()).is_some() {}
        if !cells.is_empty() {
            rows.push(Row { cells, place: file.at_line(line + 1, lines.get(line).unwrap_or(&"")) });
        }
    };
    if separator == b' ' {
        // In `lat (deg) lon (deg)`, there are two columns.
        let is_cell = |word: &&str| !word.starts_with(['(', '[']) && *word != ",";
        for (line, text) in lines.iter().enumerate() {
            add(line, &mut text.split_whitespace().filter(is_cell).map(|word| word.trim_end_matches(',')));
        }
        return rows;
    }
    // A quote that is never closed would swallow the rest of the file.
    let has_pairs = text.matches('"').count().is_multiple_of(2);
    let mut reader = csv::ReaderBuilder::new();
    reader.delimiter(separator).has_headers(false).flexible(true).quoting(has_pairs);
    for record in reader.from_reader(text.as_bytes()).into_records().flatten() {
        let (line, byte) =
            record.position().map_or((1, 0), |start| (start.line() as usize, start.byte() as usize));
        let blank_lines = text.as_bytes()[byte..].iter().take_while(|&&byte| byte == b'\n').count();
        add(line - 1 + blank_lines, &mut record.iter());
    }
    rows
}
