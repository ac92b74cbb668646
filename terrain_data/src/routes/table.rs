//! Points in rows of text, however a spreadsheet or a logger has saved them.

use input::{Fault, Place, Placed};
use nalgebra::Point2;

use super::columns::{self, Columns};
use super::line::{Axes, Line, look_like_degrees, point};
use super::number;
use super::rows::{self, COMMENT_MARKS, Row, SEPARATORS};

/// A title and notes may take this many rows.
const DEEPEST_HEADER: usize = 50;
/// With no header, the coordinates must start within this many columns.
const FURTHEST_COLUMN: usize = 8;

/// How a spreadsheet's last row may start.
const TOTALS: [&str; 5] = ["total", "totals", "sum", "mean", "average"];

pub(super) struct Table {
    /// Empty if there is none.
    header: Vec<String>,
    columns: Columns,
    separator: u8,
    pub rows: Vec<Row>,
}

/// `None` if the text has neither a header that names coordinates nor two columns of numbers.
pub(super) fn read(text: &str, file: &Place) -> Option<Table> {
    let text = text.trim_end_matches(['\0', '\u{1a}']);
    let splits = || SEPARATORS.into_iter().map(|separator| (rows::split(text, separator, file), separator));
    // The way of reading that finds the most points is the right one; the rows that it fails on are at fault.
    let points =
        |table: &Table| table.rows.iter().filter(|row| row.pair(table.columns.indices).is_some()).count();
    let best = |tables: Vec<Table>| tables.into_iter().rev().max_by_key(points);
    let headed = best(splits().filter_map(|(rows, separator)| Table::with_header(rows, separator)).collect());
    // A title that merely speaks of latitude and longitude is no header, and nor is a row of points' names.
    let is_real = |table: &Table| {
        points(table) > 0 || table.separator != b' ' && table.rows.iter().any(|row| row.numbers() > 0)
    };
    headed.filter(is_real).or_else(|| {
        best(splits().filter_map(|(rows, separator)| Table::without_header(rows, separator)).collect())
    })
}

impl Table {
    fn with_header(mut rows: Vec<Row>, separator: u8) -> Option<Self> {
        let as_header = |row: &Row| {
            let is_marked = separator == b' ' && COMMENT_MARKS.contains(&row.cell(0));
            let names = row.cells[usize::from(is_marked)..].to_vec();
            columns::find(names.iter().map(String::as_str)).map(|columns| (names, columns))
        };
        // Of several, the last above the data.
        let mut found: Option<(usize, Vec<String>, Columns)> = None;
        for (index, row) in rows.iter().enumerate().take(DEEPEST_HEADER) {
            if found.as_ref().is_some_and(|(.., columns)| row.pair(columns.indices).is_some()) {
                break;
            }
            let is_outranked =
                found.as_ref().is_some_and(|(above, ..)| row.is_comment() && !rows[*above].is_comment());
            if let Some((names, columns)) = as_header(row).filter(|_| row.numbers() < 2 && !is_outranked) {
                found = Some((index, names, columns));
            }
        }
        let (index, header, columns) = found?;
        let is_units = |row: &Row| {
            row.numbers() == 0
                && columns.indices.iter().all(|&index| !row.cell(index).contains(char::is_numeric))
        };
        let units = usize::from(rows.get(index + 1).is_some_and(is_units));
        rows.drain(..=index + units);
        rows.retain(|row| !row.is_comment() && row.cells != header);
        Some(Self { header, columns, separator, rows })
    }

    /// The coordinates are the first two columns of numbers side by side, after a count or a time.
    fn without_header(mut rows: Vec<Row>, separator: u8) -> Option<Self> {
        rows.retain(|row| !row.is_comment());
        for column in (0..FURTHEST_COLUMN).rev() {
            if rows.iter().all(|row| row.cell(column).is_empty()) {
                rows.iter_mut()
                    .filter(|row| column < row.cells.len())
                    .for_each(|row| _ = row.cells.remove(column));
            }
        }
        let pairs = |first: usize| rows.iter().filter_map(move |row| row.pair([first, first + 1]));
        let most = (0..FURTHEST_COLUMN).map(|first| pairs(first).count()).max().filter(|&most| most > 0)?;
        let candidates: Vec<usize> =
            (0..FURTHEST_COLUMN).filter(|&first| 2 * pairs(first).count() > most).collect();
        let counts = |first: usize| {
            pairs(first)
                .zip(pairs(first).skip(1))
                .all(|(before, after)| after.x - before.x == 1.0 && after.x.fract() == 0.0)
        };
        let in_degrees = |first: usize| {
            look_like_degrees(pairs(first)) && pairs(first).any(|pair| pair.x.fract() * pair.y.fract() != 0.0)
        };
        let first = match candidates[..] {
            [first, second, ..] if counts(first) || in_degrees(second) && !in_degrees(first) => second,
            _ => candidates[0],
        };
        let mut indices = [first, first + 1];
        // A row that has one of the two is not a title but a point with a fault.
        let is_title = |row: &&Row| {
            let found = indices.iter().filter_map(|&index| number::parse(row.cell(index)));
            found.clone().count() < 2 && found.into_iter().all(|number| number.fract() == 0.0)
        };
        rows.drain(..rows.iter().take_while(is_title).count());
        let is_angular = look_like_degrees(rows.iter().filter_map(|row| row.pair(indices)));
        let axes = match indices.map(|index| number::hemisphere(rows[0].cell(index))) {
            [Some(one @ ('N' | 'S')), Some('E' | 'W')] | [Some(one @ ('E' | 'W')), Some('N' | 'S')] => {
                if matches!(one, 'N' | 'S') {
                    indices.reverse();
                }
                if is_angular { Axes::Degrees } else { Axes::Named }
            }
            _ => Axes::Unnamed,
        };
        Some(Self { header: Vec::new(), columns: Columns { indices, axes, rival: None }, separator, rows })
    }

    pub fn axes(&self) -> Axes {
        self.columns.axes.clone()
    }

    /// One line, or one for each value of a column such as `route`.
    pub fn lines(&self) -> Result<Vec<Line>, Fault> {
        self.check_is_unambiguous()?;
        let repeats =
            |&index: &usize| self.rows.windows(2).any(|pair| pair[0].cell(index) == pair[1].cell(index));
        let naming = self.header.iter().position(|name| columns::names_the_line(name)).filter(repeats);
        let is_a_note = |row: &Row| {
            let is_total = TOTALS.contains(&row.cell(0).trim_end_matches(':').to_lowercase().as_str());
            is_total || row.numbers() == 0 && !row.cells.iter().any(|cell| number::is_held_in(cell))
        };
        let (body, footer) =
            self.rows.split_at(self.rows.iter().rposition(|row| !is_a_note(row)).map_or(0, |last| last + 1));
        let mut warnings: Vec<_> =
            footer.iter().map(|row| row.place.fault("this row is taken for a note, not a point")).collect();
        let (mut lines, mut current) = (Vec::<Line>::new(), 0);
        for row in body {
            if row.cells.len() > 1 && self.columns.indices.iter().all(|&index| row.cell(index).is_empty()) {
                warnings.push(row.place.fault("this row has no position, and is passed over"));
                continue;
            }
            let name = naming.map_or("", |index| row.cell(index));
            if lines.is_empty() || !name.is_empty() {
                current = lines.iter().position(|line| line.name == name).unwrap_or(lines.len());
            }
            if current == lines.len() {
                lines.push(Line::new(name, Vec::new(), self.axes()));
            }
            lines[current].points.push(self.position(row)?);
        }
        lines.iter_mut().for_each(|line| line.warnings.clone_from(&warnings));
        Ok(lines)
    }

    pub fn position(&self, row: &Row) -> Result<Placed<Point2<f64>>, Fault> {
        // Decimal commas between commas make whole numbers, and too many of them.
        let has_a_whole_number =
            self.columns.indices.iter().any(|&index| !row.cell(index).contains(['.', ',']));
        let is_too_long = match self.header.len() {
            0 => row.numbers() >= 4,
            names => row.cells.len() > names,
        };
        if self.separator == b','
            && has_a_whole_number
            && is_too_long
            && !row.cells.iter().any(|cell| cell.contains('.'))
        {
            return Err(row
                .place
                .fault("these commas may mark decimals as well as columns")
                .help("write decimal points, or part the columns by `;` or tabs"));
        }
        let [x, y] = self.columns.indices.map(|index| {
            number::parse(row.cell(index)).ok_or_else(|| {
                let column = self
                    .header
                    .get(index)
                    .map_or(format!("column {}", index + 1), |name| format!("`{name}`"));
                let found = Some(row.cell(index))
                    .filter(|text| !text.is_empty())
                    .map_or("nothing".into(), |text| format!("`{text}`"));
                row.place
                    .fault(format!("expected a coordinate in {column}, found {found}"))
                    .help("mend the row, or start it with `#` to leave it out")
            })
        });
        Ok(point(x?, y?, row.place.clone()))
    }

    fn check_is_unambiguous(&self) -> Result<(), Fault> {
        let Some(first) = self.rows.first() else { return Ok(()) };
        if let Some(rival) = self.columns.rival.filter(|&rival| number::parse(first.cell(rival)).is_some()) {
            let [x, y] = self.columns.indices.map(|index| &self.header[index]);
            let message = format!("the position may be in `{x}` and `{y}`, or in `{}`", self.header[rival]);
            return Err(first.place.fault(message).help("rename the columns that are not the route's"));
        }
        let cells =
            || self.rows.iter().flat_map(|row| self.columns.indices.map(|index| (row, row.cell(index))));
        let shows_decimal_comma =
            |cell: &str| cell.matches(',').count() == 1 && !cell.contains('.') && !number::is_ambiguous(cell);
        let is_settled =
            matches!(self.columns.axes, Axes::Degrees) || cells().any(|(_, cell)| shows_decimal_comma(cell));
        match cells().find(|(_, cell)| number::is_ambiguous(cell)) {
            Some((row, cell)) if !is_settled => Err(row
                .place
                .fault(format!("the comma in `{cell}` may mark decimals or thousands"))
                .help("write a decimal point, and no mark for thousands")),
            _ => Ok(()),
        }
    }
}
