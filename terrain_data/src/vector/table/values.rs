//! From the cells of a row to its position, with the units and signs that the headings give.

use config::{InputError, SourceLocation};

use super::layout::{PositionColumns, TableLayout, pair_in};
use super::rows::Row;
use super::wkt;
use crate::length_unit::unit_named;
use crate::vector::{CoordinateAxes, Shape, Vertex};
use crate::{headings, number};

/// What loggers write where they have no number.
const MISSING: [&str; 7] = ["", "nan", "-nan", "null", "none", "na", "n/a"];

pub(super) struct CellParser<'a> {
    layout: &'a TableLayout,
    file: &'a SourceLocation,
    /// For x, y and z: what turns a cell into degrees or, for a height, into metres.
    factors: [f64; 3],
    counts_backwards: [bool; 2],
    /// Each column that tells the state of a receiver, and its value for "no fix".
    states: Vec<(usize, f64)>,
    /// Of the comma and of the point.
    marks: [DecimalSeparatorEvidence; 2],
    has_other_than_points: bool,
}

/// How a mark is used in a table's coordinates.
#[derive(Default)]
struct DecimalSeparatorEvidence {
    /// The first number such as `1,234`.
    doubt: Option<InputError>,
    marks_decimals: bool,
}

impl<'a> CellParser<'a> {
    pub fn new(layout: &'a TableLayout, file: &'a SourceLocation) -> Self {
        let name = |index: usize| layout.names.get(index).map_or("", String::as_str);
        let angles = match (&layout.position, &layout.axes) {
            (PositionColumns::Pair(pair), CoordinateAxes::Degrees) => pair.indices.map(name),
            _ => [""; 2],
        };
        let height = layout.height.and_then(|(index, _)| headings::length_unit(name(index)));
        let states = layout.names.iter().enumerate();
        Self {
            layout,
            file,
            factors: [
                headings::degrees_per_unit(angles[0]),
                headings::degrees_per_unit(angles[1]),
                height.unwrap_or(1.0),
            ],
            counts_backwards: angles.map(headings::counts_backwards),
            states: states.filter_map(|(index, name)| Some((index, headings::no_fix_value(name)?))).collect(),
            marks: Default::default(),
            has_other_than_points: false,
        }
    }

    fn indices(&self) -> &'a [usize] {
        match &self.layout.position {
            PositionColumns::Pair(pair) => &pair.indices,
            PositionColumns::Wkt(index) => std::slice::from_ref(index),
        }
    }

    /// The metres in a unit of x and y, if the headings say.
    pub fn unit(&self) -> Result<Option<f64>, InputError> {
        let (&[x, y], false) = (self.indices(), matches!(self.layout.axes, CoordinateAxes::Degrees)) else {
            return Ok(None);
        };
        match [x, y].map(|index| headings::length_unit(self.layout.names.get(index)?)) {
            [Some(one), Some(other)] if one != other => {
                Err(self.file.error("the headings give x and y different units").help("convert one of them"))
            }
            [one, other] => Ok(one.or(other)),
        }
    }

    pub fn starts_with_position(&self) -> bool {
        self.indices().contains(&0)
    }

    pub fn has_a_coordinate(&self, row: &Row) -> bool {
        self.indices().iter().any(|&index| row.number(index).is_some() || wkt::starts(row.cell(index)))
    }

    pub fn has_no_fix(&self, row: &Row) -> bool {
        let is_missing =
            |&index: &usize| MISSING.iter().any(|word| row.cell(index).eq_ignore_ascii_case(word));
        row.cells.len() > 1 && self.indices().iter().all(is_missing)
            || self.states.iter().any(|&(index, no_fix)| row.number(index) == Some(no_fix))
    }

    pub fn shapes(&self, row: &Row) -> Result<Vec<Shape>, InputError> {
        let pair = match &self.layout.position {
            PositionColumns::Wkt(index) => {
                return wkt::parse(row.cell(*index)).ok_or_else(|| self.not_a("shape in WKT", row, *index));
            }
            PositionColumns::Pair(pair) => pair.indices,
        };
        let point = pair_in(row, pair).ok_or_else(|| {
            self.not_a("coordinate", row, if row.number(pair[0]).is_none() { pair[0] } else { pair[1] })
        })?;
        self.check_width(row, pair)?;
        let [x, y] = [0, 1].map(|axis| {
            let value = point[axis] * self.factors[axis];
            if self.counts_backwards[axis] { -value.abs() } else { value }
        });
        Ok(vec![Shape::Point(Vertex::new(x, y, self.height(row)))])
    }

    /// NaN if it has none, and infinite if it cannot be read. That matters only where heights are used.
    fn height(&self, row: &Row) -> f64 {
        let cell = self.layout.height.map_or("", |(index, _)| row.cell(index));
        if MISSING.iter().any(|word| cell.eq_ignore_ascii_case(word)) {
            return f64::NAN;
        }
        let figure = cell.trim_end_matches(char::is_alphabetic);
        let unit = if figure == cell { Some(self.factors[2]) } else { unit_named(&cell[figure.len()..]) };
        number::parse(figure).zip(unit).map_or(f64::INFINITY, |(height, unit)| height * unit)
    }

    fn not_a(&self, expected: &str, row: &Row, index: usize) -> InputError {
        let heading = self.layout.fields.get(index).filter(|_| self.layout.header.is_some());
        let column = heading.map_or(format!("column {}", index + 1), |name| format!("`{name}`"));
        let found =
            if row.cell(index).is_empty() { "nothing".into() } else { format!("`{:.60}`", row.cell(index)) };
        let error = self
            .file
            .at_line(row.line, row.text)
            .error(format!("expected a {expected} in {column}, found {found}"));
        error.help("mend the row, or delete it")
    }

    /// A cell too many or too few moves the others, and a neighbour would be taken for a coordinate.
    fn check_width(&self, row: &Row, pair: [usize; 2]) -> Result<(), InputError> {
        let TableLayout { width, separator, header, .. } = self.layout;
        let is_first = pair[0].max(pair[1]) == 1;
        let is_whole = pair.iter().any(|&index| !row.cell(index).contains(['.', ',']));
        let is_short = row.width < *width && (*separator == b' ' || header.is_none() || self.layout.is_log);
        let place = || self.file.at_line(row.line, row.text);
        if row.cells.len() > *width && *separator == b',' && is_whole && !row.text.contains('.') {
            let error = place().error("these commas may mark decimals as well as columns");
            Err(error.help("write decimal points, or part the columns by `;` or tabs"))
        } else if (row.cells.len() > *width && (!is_first || is_whole))
            || is_short && (!is_first || is_whole && header.is_none() && *separator == b' ')
        {
            let others = if header.is_some() { "the header has" } else { "the others have" };
            let error = place().error(format!("this row has {} cells, where {others} {width}", row.width));
            Err(error.help("mend the row; put quotes round a cell that holds the separator"))
        } else {
            Ok(())
        }
    }

    pub fn note_marks(&mut self, row: &Row) {
        let (PositionColumns::Pair(pair), false) =
            (&self.layout.position, matches!(self.layout.axes, CoordinateAxes::Degrees))
        else {
            return;
        };
        for cell in pair.indices.map(|index| row.cell(index)) {
            self.has_other_than_points |= !cell.contains('.');
            for (usage, (mark, name)) in self.marks.iter_mut().zip([(',', "comma"), ('.', "point")]) {
                if !number::is_ambiguous(cell, mark) {
                    usage.marks_decimals |=
                        cell.rfind(['.', ',']).is_some_and(|last| Some(last) == cell.find(mark));
                } else if usage.doubt.is_none() {
                    let place = self.file.at_line(row.line, row.text);
                    usage.doubt =
                        Some(place.error(format!("the {name} in `{cell}` may mark decimals or thousands")));
                }
            }
        }
    }

    pub fn check_marks(self) -> Result<(), InputError> {
        let [comma, point] = self.marks.map(|usage| usage.doubt.filter(|_| !usage.marks_decimals));
        // Spreadsheets write semicolons where a point marks thousands.
        let point = point.filter(|_| self.layout.separator == b';' && self.has_other_than_points);
        let mend = "write no mark for thousands, and more or fewer than three decimals";
        comma.or(point).map(|doubt| doubt.help(mend)).map_or(Ok(()), Err)
    }
}
