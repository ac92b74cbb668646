//! A table's header, and the columns that hold its positions.

use config::{InputError, SourceLocation};
use nalgebra::Point2;

use super::rows::{COMMENT_MARKS, Row};
use super::wkt;
use crate::headings::{self, CoordinateColumns};
use crate::vector::CoordinateAxes;
use crate::{HeightFrame, number};

/// A table with a column of times and this many rows was written by a program.
const FEWEST_LOGGED: usize = 20;

/// The first heading that `rostopic echo -p` writes.
const ROSTOPIC_TIME: &str = "%time";

#[derive(Clone)]
pub(super) enum PositionColumns {
    Pair(CoordinateColumns),
    Wkt(usize),
}

#[derive(Clone)]
pub(super) struct TableLayout {
    pub separator: u8,
    /// Rows that start before this line are the header, and titles.
    pub first_line: usize,
    /// Its line and its cells, if the file has one.
    pub header: Option<(usize, Vec<String>)>,
    /// What the columns are called, with their units.
    pub names: Vec<String>,
    /// The names of the attributes.
    pub fields: Vec<String>,
    /// How many cells a row has.
    pub width: usize,
    pub position: PositionColumns,
    pub axes: CoordinateAxes,
    pub height: Option<(usize, HeightFrame)>,
    /// The column that says which line a row belongs to.
    pub line: Option<usize>,
    pub is_log: bool,
}

/// The start of a table, cut by one separator.
pub(super) struct TableSample<'a> {
    pub separator: u8,
    pub rows: Vec<Row<'a>>,
}

impl TableSample<'_> {
    /// The rows that hold numbers or shapes, and are no comments.
    pub fn data(&self) -> impl Iterator<Item = &Row<'_>> + Clone {
        let is_remark = |row: &Row| COMMENT_MARKS.contains(&row.cell(0));
        let has_data = |row: &Row| row.numbers() >= 2 || row.cells.iter().any(|cell| wkt::starts(cell));
        self.rows.iter().filter(move |row| !is_remark(row) && has_data(row))
    }

    /// The number of cells that most rows of data have.
    pub fn usual_width(&self) -> usize {
        let mut widths: Vec<usize> = self.data().map(|row| row.width).collect();
        widths.sort_unstable();
        widths.chunk_by(|a, b| a == b).max_by_key(|same| same.len()).map_or(0, |same| same[0])
    }
}

impl TableLayout {
    /// For columns of these names. `axes` are those of x and y.
    pub fn named(sample: &TableSample, names: &[String], axes: CoordinateAxes) -> Option<Self> {
        let all = || names.iter().map(String::as_str);
        let holds_shapes = |&index: &usize| sample.rows.iter().any(|row| wkt::starts(row.cell(index)));
        let shapes =
            (0..names.len()).filter(|&index| headings::is_geometry(&names[index])).find(holds_shapes);
        let (position, axes) = match (shapes, headings::find_pair(all())) {
            (Some(index), _) => (PositionColumns::Wkt(index), CoordinateAxes::Named),
            (_, Some(pair)) if pair.is_in_degrees => (PositionColumns::Pair(pair), CoordinateAxes::Degrees),
            (_, pair) => (PositionColumns::Pair(pair?), axes),
        };
        let has_times = all().any(headings::is_time);
        // In a log, `track` is the course over the ground.
        let is_a_figure = |index: usize| {
            let is_course = has_times && names[index].eq_ignore_ascii_case("track");
            sample
                .data()
                .any(|row| row.number(index).is_some() && (is_course || number::is_held_in(row.cell(index))))
        };
        let field = |index: usize| {
            names
                .get(index)
                .filter(|name| !name.is_empty() && *name != "_")
                .cloned()
                .unwrap_or((index + 1).to_string())
        };
        Some(Self {
            separator: sample.separator,
            first_line: 1,
            header: None,
            names: names.to_vec(),
            fields: (0..names.len().max(sample.usual_width().min(100))).map(field).collect(),
            width: sample.usual_width(),
            position,
            axes,
            height: headings::find_height(all()),
            line: all().position(headings::names_the_line).filter(|&index| !is_a_figure(index)),
            is_log: has_times && sample.data().count() >= FEWEST_LOGGED,
        })
    }

    /// For the rows under a header, which is the row at `index`. `roles` are what its columns are taken for.
    pub fn under(sample: &TableSample, index: usize, header: &[String], roles: &[String]) -> Option<Self> {
        let (row, mut fields, mut roles) = (&sample.rows[index], header.to_vec(), roles.to_vec());
        let mut layout = Self::named(sample, &roles, CoordinateAxes::Named)?;
        // RTKLIB and others write a week and a second, or a date and a time, under one heading.
        let can_span =
            |name: &String| headings::is_time(name) && (sample.separator == b' ' || name.starts_with('%'));
        let time = fields.iter().position(can_span).filter(|&time| time < roles.len());
        if let Some(time) = time.filter(|_| sample.usual_width() == fields.len() + 1) {
            fields.insert(time + 1, String::new());
            roles.insert(time + 1, String::new());
            layout = Self::named(sample, &roles, CoordinateAxes::Named)?;
        }
        let is_units = |row: &&Row| match &layout.position {
            PositionColumns::Pair(pair) => {
                row.numbers() == 0
                    && pair
                        .indices
                        .iter()
                        .all(|&at| !row.cell(at).is_empty() && headings::is_unit(row.cell(at)))
            }
            PositionColumns::Wkt(_) => false,
        };
        let units = sample.rows.get(index + 1).filter(is_units);
        let with_unit =
            |(at, name): (usize, &String)| format!("{name} {}", units.map_or("", |row| row.cell(at)));
        Some(Self {
            first_line: units.unwrap_or(row).line + 1,
            header: Some((row.line, row.cells.clone())),
            names: fields.iter().enumerate().map(with_unit).collect(),
            width: fields.len() + row.width - row.cells.len(),
            is_log: fields.iter().any(|name| headings::is_time(name))
                && (sample.data().count() >= FEWEST_LOGGED || fields[0] == ROSTOPIC_TIME),
            fields,
            ..layout
        })
    }

    pub fn check_degrees_are_whole_angles(
        &self,
        sample: &TableSample,
        file: &SourceLocation,
    ) -> Result<(), InputError> {
        let (PositionColumns::Pair(pair), CoordinateAxes::Degrees) = (&self.position, &self.axes) else {
            return Ok(());
        };
        let is_split = |index: usize| {
            self.fields.get(index + 1).is_some_and(|next| next.to_lowercase().contains("min"))
                && self
                    .rows_in(sample)
                    .filter_map(|row| row.number(index))
                    .all(|degrees| degrees.fract() == 0.0)
        };
        if pair.indices.into_iter().all(is_split) {
            let error = file.error("this table has degrees and minutes in columns of their own");
            return Err(error.help("write each angle in one cell, as `47.167` or `47°10.02'N`"));
        }
        Ok(())
    }

    pub fn rows_in<'a>(&self, sample: &'a TableSample<'a>) -> impl Iterator<Item = &'a Row<'a>> + use<'a> {
        let first_line = self.first_line;
        sample.rows.iter().filter(move |row| row.line >= first_line)
    }

    pub fn positions_in(&self, sample: &TableSample) -> usize {
        self.rows_in(sample).filter(|row| self.has_position(row)).count()
    }

    pub fn has_position(&self, row: &Row) -> bool {
        match &self.position {
            PositionColumns::Pair(pair) => pair_in(row, pair.indices).is_some(),
            PositionColumns::Wkt(index) => wkt::is_whole(row.cell(*index)),
        }
    }
}

/// Two numbers of a row. The cell after each may hold the letter of its hemisphere.
pub(super) fn pair_in(row: &Row, indices: [usize; 2]) -> Option<Point2<f64>> {
    let [x, y] = indices.map(|index| {
        let value = row.number(index)?;
        Some(if matches!(side_after(row, index), Some('S' | 'W')) && has_sides(row, indices) {
            -value.abs()
        } else {
            value
        })
    });
    Some(Point2::new(x?, y?))
}

fn has_sides(row: &Row, indices: [usize; 2]) -> bool {
    indices.iter().all(|index| side_after(row, *index).is_some())
}

fn side_after(row: &Row, index: usize) -> Option<char> {
    let cell = row.cell(index + 1);
    let is_it = |side: &&str| side.eq_ignore_ascii_case(cell) || side[..1].eq_ignore_ascii_case(cell);
    ["North", "South", "East", "West"].into_iter().find(is_it)?.chars().next()
}
