//! The one reader of tables, for routes and layers: as spreadsheets save them, and as loggers write them.

mod columns;
mod detection;
mod headerless;
mod layout;
pub(crate) mod nmea;
pub(crate) mod rows;
#[cfg(test)]
mod tests;
mod values;
mod wkt;

use std::collections::HashMap;

pub use columns::Columns;
use config::{INVALID_BYTE, InputError, SourceLocation};
use nalgebra::{Point2, Vector2};

use self::layout::{PositionColumns, TableLayout, TableSample};
use self::rows::Row;
use self::values::CellParser;
use crate::vector::{CoordinateAxes, Feature, FeatureReadPass, Layer, LineGroup, reasons};
use crate::{HeightFrame, number};

const MOST_ROWS: usize = 2_000_000;
/// How a spreadsheet's last row may start.
const TOTALS: [&str; 5] = ["total", "totals", "sum", "mean", "average"];

/// What is known beside the text.
#[derive(Clone, Copy)]
pub(crate) struct TableHints<'a> {
    pub columns: Option<&'a Columns>,
    /// Whether two numbers, in whatever order and CRS they could have, are a point at the site.
    pub is_at_site: &'a dyn Fn(Point2<f64>) -> bool,
}

pub(crate) struct Table {
    text: String,
    file: SourceLocation,
    layout: TableLayout,
    is_bare_wkt: bool,
    /// The lines that were not UTF-8, as they were.
    invalid_lines: HashMap<usize, Vec<u8>>,
}

impl Table {
    /// `None` if the text has neither a header that names coordinates nor two columns of numbers.
    pub fn open(
        mut text: String,
        file: &SourceLocation,
        hints: &TableHints,
    ) -> Result<Option<Self>, InputError> {
        text.truncate(text.trim_end_matches(['\0', '\u{1a}']).len());
        if text.matches('\n').count() > MOST_ROWS {
            let error = file.error(format!("this table has over {} million rows", MOST_ROWS / 1_000_000));
            return Err(error.help("thin it, or cut it down to the part that is needed"));
        }
        let is_bare_wkt = wkt::is_bare(&text);
        let layout = match is_bare_wkt {
            true => TableLayout::named(
                &TableSample { separator: b'\t', rows: wkt::rows(&text).take(1).collect() },
                &["wkt".into()],
                CoordinateAxes::Named,
            ),
            false => detection::find(&text, file, hints)?,
        };
        Ok(layout.map(|layout| Self {
            text,
            file: file.clone(),
            layout,
            is_bare_wkt,
            invalid_lines: HashMap::new(),
        }))
    }

    /// Two lines whose names have lost their letters must still be two. So their bytes are kept, to tell them apart.
    pub fn with_bytes(mut self, bytes: &[u8]) -> Self {
        if self.layout.line.is_some() && self.text.contains(INVALID_BYTE) {
            let lines = (1..).zip(bytes.split(|byte| *byte == b'\n')).filter(|(_, line)| !line.is_ascii());
            self.invalid_lines = lines.map(|(number, line)| (number, line.to_vec())).collect();
        }
        self
    }

    fn rows(&self) -> Box<dyn Iterator<Item = Row<'_>> + '_> {
        match self.is_bare_wkt {
            true => Box::new(wkt::rows(&self.text)),
            false => Box::new(rows::split(&self.text, self.layout.separator)),
        }
    }

    fn first_rows(&self) -> impl Iterator<Item = Row<'_>> {
        let is_data = |row: &Row| row.line >= self.layout.first_line && self.layout.has_position(row);
        self.rows().take(1000).filter(is_data)
    }

    pub fn layer(&self, name: &str) -> Result<Layer, InputError> {
        let values = CellParser::new(&self.layout, &self.file);
        let stated = match (&self.layout.position, self.first_rows().next()) {
            (PositionColumns::Wkt(index), Some(row)) => wkt::stated_crs(row.cell(*index))?,
            _ => None,
        };
        let shapes = self.first_rows().filter_map(|row| values.shapes(&row).ok()).flatten();
        Ok(Layer {
            fields: self.layout.fields.iter().filter(|name| !name.is_empty()).cloned().collect(),
            sample: shapes
                .flat_map(|shape| shape.vertices().take(100).map(|at| at.xy()).collect::<Vec<_>>())
                .collect(),
            unit: values.unit()?,
            is_table: matches!(self.layout.position, PositionColumns::Pair(_)),
            ..Layer::new(name, stated.map_or(self.layout.axes.clone(), CoordinateAxes::Stated))
        })
    }

    /// Offers each row as a feature of this layer, or says why not.
    pub fn read(&self, layer: usize, reading: &mut FeatureReadPass) -> Result<(), InputError> {
        let (layout, mut values) = (&self.layout, CellParser::new(&self.layout, &self.file));
        let plain_rows: Vec<Row> = self.first_rows().filter(|row| !row.is_marked()).collect();
        // `#4a` can be a name. Among counts or times, the mark can only have been put there to take the row out.
        let has_names = !values.starts_with_position()
            && (plain_rows.is_empty()
                || plain_rows.iter().any(|row| !row.cell(0).starts_with(char::is_numeric)));
        let (mut notes, mut is_warned) = (Vec::<(usize, InputError)>::new(), plain_rows.is_empty());
        let mut sums = TotalsRowDetector::default();
        for row in self.rows() {
            let mut leave_out =
                |reason| reading.account.leave_out(1, reason, || Some(format!("line {}", row.line)));
            let is_named =
                || has_names && values.has_a_coordinate(&row) && !rows::COMMENT_MARKS.contains(&row.cell(0));
            match &layout.header {
                Some((line, _)) if row.line == *line => continue,
                _ if row.line < layout.first_line => leave_out("above the data"),
                Some((_, header)) if row.cells == *header => leave_out("that repeat the header"),
                _ if row.is_marked() && !is_named() => leave_out("marked as comments"),
                _ if layout.is_log && values.has_no_fix(&row) => leave_out(reasons::NO_FIX),
                _ if layout.is_log && row.width < layout.width && self.text.ends_with(row.text) => {
                    leave_out(reasons::DAMAGED)
                }
                _ => match values.shapes(&row) {
                    Ok(_) if is_total(&row) => {
                        let error = self.error(&row, "this row of totals is among the positions");
                        let error = error.help("delete the row; if it is a place, give it another name");
                        if !sums.fits(&row, layout) {
                            return Err(error);
                        }
                        notes.push((row.line, error));
                    }
                    Err(error) if is_total(&row) || self.is_note(&row) => notes.push((row.line, error)),
                    shapes => {
                        notes.drain(..).next().map_or(Ok(()), |(_, error)| Err(error))?;
                        if row.is_marked() && !std::mem::replace(&mut is_warned, true) {
                            let warning = self.error(
                                &row,
                                "this row starts as a comment does, but has a position, so it is used",
                            );
                            reading.warnings.push(warning.help("to leave such a row out, delete it"));
                        }
                        values.note_marks(&row);
                        sums.add(&row, layout);
                        reading.offer(&[layer], Feature { shapes: shapes?, ..self.feature(&row) })?;
                    }
                },
            }
        }
        for (line, _) in notes {
            reading.account.leave_out(1, reasons::NOTES, || Some(format!("line {line}")));
        }
        values.check_marks()
    }

    fn error(&self, row: &Row, message: &str) -> InputError {
        self.file.at_line(row.line, row.text).error(message).help("delete the row")
    }

    /// A remark under the table. A lone name in a row of empty cells is a point that has no position yet.
    fn is_note(&self, row: &Row) -> bool {
        let is_prose = row.text.split_whitespace().count() >= 4 || row.text.contains(':');
        let is_alone = row.cells.len() == 1 || self.layout.separator == b' ' && row.numbers() < 2;
        let has_position =
            row.cells.iter().any(|cell| number::is_held_in(cell) && !cell.contains(char::is_alphabetic));
        !has_position
            && !self.is_bare_wkt
            && !wkt::starts(row.cell(0))
            && (row.follows_blank && row.cells.len() < self.layout.width || is_alone && is_prose)
    }

    /// Without its shapes.
    fn feature(&self, row: &Row) -> Feature {
        let is_shape =
            |index: usize| matches!(self.layout.position, PositionColumns::Wkt(own) if own == index);
        let named = self.layout.fields.iter().zip(&row.cells).enumerate();
        let named = named.filter(|(index, (name, _))| !name.is_empty() && !is_shape(*index));
        let group = |index: usize| {
            let cells = self
                .invalid_lines
                .get(&row.line)
                .map(|line| line.split(|byte| *byte == self.layout.separator));
            let bytes = cells
                .and_then(|mut cells| cells.nth(index))
                .filter(|_| row.cell(index).contains(INVALID_BYTE));
            LineGroup { name: row.cell(index).into(), bytes: bytes.unwrap_or_default().trim_ascii().to_vec() }
        };
        Feature {
            attributes: named.map(|(_, (name, value))| (name.clone(), value.clone())).collect(),
            line: row.line,
            heights: self.layout.height.map_or(HeightFrame::Unstated, |(_, frame)| frame),
            is_logged: self.layout.is_log,
            group: self.layout.line.filter(|&index| !row.cell(index).is_empty()).map(group),
            ..Feature::default()
        }
    }
}

/// Those of the positions so far. They tell a row of totals from a place that is named `Total`.
#[derive(Default)]
struct TotalsRowDetector(Vector2<f64>, f64);

impl TotalsRowDetector {
    fn position(row: &Row, layout: &TableLayout) -> Option<Vector2<f64>> {
        let PositionColumns::Pair(pair) = &layout.position else { return None };
        Some(Vector2::new(row.number(pair.indices[0])?, row.number(pair.indices[1])?))
    }

    fn add(&mut self, row: &Row, layout: &TableLayout) {
        *self = Self(self.0 + Self::position(row, layout).unwrap_or_default(), self.1 + 1.0);
    }

    fn fits(&self, row: &Row, layout: &TableLayout) -> bool {
        let is_mean = !row.cell(0).to_lowercase().starts_with(['t', 's']);
        let expected = if is_mean { self.0 / self.1 } else { self.0 };
        Self::position(row, layout).is_some_and(|own| (own - expected).norm() <= 0.01 * expected.norm())
    }
}

fn is_total(row: &Row) -> bool {
    TOTALS.iter().any(|total| row.cell(0).trim_end_matches(':').eq_ignore_ascii_case(total))
}
