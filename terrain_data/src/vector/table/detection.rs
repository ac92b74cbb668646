//! Finding a table's separator and its header.

use config::{InputError, SourceLocation};

use super::layout::{PositionColumns, TableLayout, TableSample};
use super::rows::{self, COMMENT_MARKS, Row, SEPARATORS};
use super::{Columns, TableHints, headerless};
use crate::headings::CoordinateColumns;
use crate::list_or_keys::ListOrMap;
use crate::vector::CoordinateAxes;

/// The layout is found from this many lines at the start.
const SAMPLED_LINES: usize = 1000;

/// `None` if the text has neither a header that names coordinates nor two columns of numbers.
pub(super) fn find(
    text: &str,
    file: &SourceLocation,
    hints: &TableHints,
) -> Result<Option<TableLayout>, InputError> {
    let start = &text[..text.match_indices('\n').nth(SAMPLED_LINES).map_or(text.len(), |(end, _)| end)];
    let samples =
        SEPARATORS.map(|separator| TableSample { separator, rows: rows::split(start, separator).collect() });
    // The way of reading that finds the most positions is the right one; the rows that it fails on are wrong.
    let best = |layout_of: &dyn Fn(&TableSample) -> Option<TableLayout>| {
        let found = samples.iter().rev().filter_map(|sample| Some((layout_of(sample)?, sample)));
        found.max_by_key(|(layout, sample)| layout.positions_in(sample))
    };
    let found = match hints.columns {
        Some(columns) => {
            columns.check()?;
            let found = best(&|sample| given(sample, columns, text));
            Some(found.ok_or_else(|| misfit(&samples, file))?)
        }
        None => best(&headed),
    };
    let Some((layout, sample)) = found else { return headerless::find(&samples, text, file, hints) };
    layout.check_degrees_are_whole_angles(sample, file)?;
    let PositionColumns::Pair(CoordinateColumns { indices, rival: Some(rival), .. }) = layout.position else {
        return Ok(Some(layout));
    };
    if layout.rows_in(sample).all(|row| row.number(rival).is_none()) {
        return Ok(Some(layout));
    }
    let ([x, y], rival) = (indices.map(|index| &layout.fields[index]), &layout.fields[rival]);
    let keys = if matches!(layout.axes, CoordinateAxes::Degrees) { ["lon", "lat"] } else { ["x", "y"] };
    let [first, second] = [0, 1].map(|axis| (keys[axis], indices[axis] + 1));
    Err(file.error(format!("the position may be in `{x}` and `{y}`, or in `{rival}`")).help(format!(
        "say which, by heading or number: add `columns: {{{}: {}, {}: {}}}` beside `file`, or give --columns {}={},{}={}",
        first.0, first.1, second.0, second.1, first.0, first.1, second.0, second.1
    )))
}

fn misfit(samples: &[TableSample], file: &SourceLocation) -> InputError {
    file.error(format!("`columns` finds no positions in this table{}", headerless::first_rows(&samples[0]))).help(
        "name every column in order, as in `[time, x, y]`; or give headings or numbers, as in `{lat: Breite, lon: 3}`",
    )
}

/// The names in a row, if it is a header. A comment may part them otherwise than the data are parted.
fn names_in(row: &Row, sample: &TableSample) -> Vec<String> {
    let without_mark = |row: Row| {
        let is_marked =
            COMMENT_MARKS.contains(&row.cell(0)) && row.text.split_whitespace().next() == Some(row.cell(0));
        row.cells[usize::from(is_marked)..].to_vec()
    };
    let others = SEPARATORS.into_iter().filter(|_| row.is_marked() && row.cells.len() == 1);
    let mut otherwise =
        others.filter_map(|separator| rows::split(row.text, separator).next().map(without_mark));
    otherwise
        .find(|names| names.len() > 1 && names.len() == sample.usual_width())
        .unwrap_or(without_mark(row.clone()))
}

fn headed(sample: &TableSample) -> Option<TableLayout> {
    const DEEPEST_HEADER: usize = 200;
    // Of several, the last above the data.
    let mut found: Option<(TableLayout, bool)> = None;
    for (index, row) in sample.rows.iter().enumerate().take(DEEPEST_HEADER) {
        if found.as_ref().is_some_and(|(layout, _)| layout.has_position(row)) {
            break;
        }
        let is_outranked = found.as_ref().is_some_and(|(_, is_marked)| row.is_marked() && !is_marked);
        if row.numbers() < 2 && !is_outranked {
            let names = names_in(row, sample);
            found = TableLayout::under(sample, index, &names, &names)
                .map(|layout| (layout, row.is_marked()))
                .or(found);
        }
    }
    // A title that merely speaks of latitude and longitude is no header, and nor is a row of points' names.
    found.map(|(layout, _)| layout).filter(|layout| {
        layout.positions_in(sample) > 0
            || sample.separator != b' ' && layout.rows_in(sample).any(|row| row.numbers() > 0)
    })
}

fn given(sample: &TableSample, columns: &Columns, text: &str) -> Option<TableLayout> {
    let under_a_header =
        sample.rows.iter().enumerate().take_while(|(_, row)| row.numbers() < 2 || row.is_marked());
    let under_a_header =
        under_a_header.filter(|_| matches!(columns.0, ListOrMap::Keys(_))).filter_map(|(index, row)| {
            let header = names_in(row, sample);
            let roles =
                columns.roles(&header).filter(|roles| roles.len() <= header.len() && row.numbers() == 0)?;
            TableLayout::under(sample, index, &header, &roles)
                .filter(|_| header.len() + 1 >= sample.usual_width() || sample.separator != b' ')
        });
    let mut under_a_header = under_a_header.filter(|layout| layout.positions_in(sample) > 0);
    let layout = under_a_header.next().or_else(|| {
        let mut layout = TableLayout::named(sample, &columns.roles(&[])?, CoordinateAxes::Named)?;
        layout.first_line = headerless::first_line(sample, &layout, text, true);
        Some(layout)
    })?;
    // The user has said that these are x and y.
    let axes =
        if matches!(layout.axes, CoordinateAxes::Named) { CoordinateAxes::Grid } else { layout.axes.clone() };
    (layout.positions_in(sample) > 0).then_some(TableLayout { axes, ..layout })
}
