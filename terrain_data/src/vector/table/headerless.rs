//! Tables with no header. They are read only in a known format, or where they can have one meaning.

use config::{InputError, SourceLocation};

use super::layout::{TableLayout, TableSample, pair_in};
use super::rows::Row;
use super::{TableHints, wkt};
use crate::number;
use crate::vector::CoordinateAxes;

pub(super) fn find(
    samples: &[TableSample],
    text: &str,
    file: &SourceLocation,
    hints: &TableHints,
) -> Result<Option<TableLayout>, InputError> {
    // With the wrong separator, pieces of numbers are left over.
    let fit = |sample: &&TableSample| {
        let is_piece = |cell: &&String| cell.contains(char::is_numeric) && number::parse(cell).is_none();
        let pieces = sample.data().flat_map(|row| &row.cells).filter(is_piece).count();
        (sample.data().count(), std::cmp::Reverse(pieces))
    };
    let Some(sample) = samples.iter().rev().max_by_key(fit).filter(|sample| sample.data().next().is_some())
    else {
        return check_has_no_pairs_in_cells(samples, file).map(|()| None);
    };
    let is_of_most =
        |has: &dyn Fn(&Row) -> bool| 2 * sample.data().filter(|row| has(row)).count() > sample.data().count();
    let columns = || 0..sample.usual_width();
    let numeric: Vec<usize> = columns().filter(|&at| is_of_most(&|row| row.number(at).is_some())).collect();
    let with_names = |named: &[(usize, &str)], axes: CoordinateAxes| {
        let mut names = vec![String::new(); sample.usual_width()];
        named.iter().for_each(|&(at, name)| names[at] = name.into());
        TableLayout::named(sample, &names, axes)
    };
    let on_side = |sides: [char; 2]| {
        let side = |row: &Row, at: usize| {
            let letter = Some(row.cell(at + 1)).filter(|next| next.len() == 1).unwrap_or(row.cell(at));
            number::hemisphere(letter).is_some_and(|side| sides.contains(&side))
        };
        numeric.iter().copied().filter(|&at| is_of_most(&|row| side(row, at))).collect::<Vec<_>>()
    };
    let is_at_site =
        |pair: &&[usize]| is_of_most(&|row| pair_in(row, [pair[0], pair[1]]).is_some_and(hints.is_at_site));
    let at_site: Vec<&[usize]> = numeric.windows(2).filter(is_at_site).collect();
    let shapes = columns().find(|&at| is_of_most(&|row| wkt::starts(row.cell(at))));

    let mut layout = if let Some(at) = shapes {
        with_names(&[(at, "wkt")], CoordinateAxes::Named)
    } else if let Some(names) = log_format(sample, &numeric) {
        with_names(names, CoordinateAxes::Grid).map(|layout| TableLayout { is_log: true, ..layout })
    } else if count_row(sample, text).is_some_and(|row| row.number(1) != Some(2.0)) {
        with_names(&[(0, "x"), (1, "y"), (2, "z")], CoordinateAxes::Grid)
    } else if let ([north], [east]) = (&on_side(['N', 'S'])[..], &on_side(['E', 'W'])[..]) {
        let is_angle = is_of_most(&|row| row.number(*north).is_some_and(|size| size.abs() <= 90.0));
        with_names(
            &if is_angle { [(*north, "lat"), (*east, "lon")] } else { [(*north, "y"), (*east, "x")] },
            CoordinateAxes::Grid,
        )
    } else if let (&[x, y], _) | (_, &[&[x, y]]) = (&numeric[..], &at_site[..]) {
        let height = numeric.iter().find(|&&at| at > y).map(|&at| (at, "z"));
        with_names(
            &[(x, "x"), (y, "y")].into_iter().chain(height).collect::<Vec<_>>(),
            CoordinateAxes::Unnamed,
        )
    } else {
        None
    }
    .ok_or_else(|| unclear(sample, &numeric, file))?;
    layout.first_line = first_line(sample, &layout, text, false);
    let first = layout.rows_in(sample).next();
    match first {
        // It is a header in words that are not known, and they may well say that the order is another.
        Some(row) if row.numbers() == 0 && !layout.has_position(row) => Err(unclear(sample, &numeric, file)),
        _ => Ok(Some(layout)),
    }
}

/// Web maps copy a position as `47.167, -88.504`.
fn check_has_no_pairs_in_cells(samples: &[TableSample], file: &SourceLocation) -> Result<(), InputError> {
    let is_pair = |cell: &&String| {
        let is_decimal = |part: &str| part.contains('.') && number::parse(part).is_some();
        cell.split_once([',', ' ']).is_some_and(|(one, other)| is_decimal(one) && is_decimal(other))
    };
    let mut rows = samples.iter().flat_map(|sample| &sample.rows);
    rows.find_map(|row| Some((row, row.cells.iter().find(is_pair)?))).map_or(Ok(()), |(row, cell)| {
        let error =
            file.at_line(row.line, row.text).error(format!("`{cell:.60}` has both coordinates in one cell"));
        Err(error.help("split that column into two, such as `lat` and `lon`"))
    })
}

/// The columns of the logs that have no header and a fixed form.
fn log_format(sample: &TableSample, numeric: &[usize]) -> Option<&'static [(usize, &'static str)]> {
    let rows = || sample.data().filter(|row| row.width == sample.usual_width());
    let has_quaternion = |first: usize| {
        let norm = |row: &Row| {
            (first..first + 4).map(|at| row.number(at).map(|part| part * part)).sum::<Option<f64>>()
        };
        rows().all(|row| norm(row).is_some_and(|norm| (norm - 1.0).abs() < 0.02))
    };
    let is_stamped = !numeric.contains(&2)
        && rows().all(|row| [0, 1].iter().all(|&at| row.cell(at).parse::<u32>().is_ok()));
    let is_in_time = rows().zip(rows().skip(1)).all(|(row, next)| row.number(0) <= next.number(0));
    // Without the empty cells that a spreadsheet may add.
    match rows().map(|row| row.cells.len()).max()? {
        // TUM: the time, a position and a quaternion.
        8 if numeric.len() == 8 && is_in_time && has_quaternion(4) => Some(&[(1, "x"), (2, "y"), (3, "z")]),
        // `ros2 topic echo --csv`: NavSatFix, PoseStamped, PoseWithCovarianceStamped and Odometry.
        18 if is_stamped => Some(&[(3, "status"), (5, "lat"), (6, "lon"), (7, "z")]),
        10 | 46 if is_stamped && has_quaternion(6) => Some(&[(3, "x"), (4, "y"), (5, "z")]),
        89 if is_stamped && has_quaternion(7) => Some(&[(4, "x"), (5, "y"), (6, "z")]),
        _ => None,
    }
}

/// The first row of one of Project Chrono's paths, which gives the numbers of rows and columns.
fn count_row<'a>(sample: &'a TableSample, text: &str) -> Option<&'a Row<'a>> {
    let first = sample.rows.iter().find(|row| !row.is_marked()).filter(|row| row.cells.len() == 2)?;
    let [rows, columns] = [0, 1].map(|at| first.cell(at).parse::<usize>().ok());
    let following = || text.lines().skip(first.line).filter(|line| !line.trim().is_empty()).count();
    (columns? == sample.usual_width() && rows? == following() && rows? >= 2).then_some(first)
}

/// The line on which the data start, after any titles, and with `may_have_header` after one row of headings.
pub(super) fn first_line(
    sample: &TableSample,
    layout: &TableLayout,
    text: &str,
    mut may_have_header: bool,
) -> usize {
    let count_line = count_row(sample, text).map(|row| row.line);
    let mut is_title = |row: &Row| match layout.has_position(row) {
        _ if count_line == Some(row.line) => true,
        true => false,
        false if row.is_marked() => true,
        false if may_be_data(row) => false,
        false if row.cells.len() < 2 || row.cells.len() != layout.width => row.numbers() < row.cells.len(),
        false => row.numbers() == 0 && std::mem::take(&mut may_have_header),
    };
    sample.rows.iter().find(|row| !is_title(row)).map_or(usize::MAX, |row| row.line)
}

/// Whether a row may hold a position that was typed wrongly, as with another separator.
fn may_be_data(row: &Row) -> bool {
    let words = || row.text.split([' ', '\t', ',', ';', '|', '(', ')']).filter(|word| !word.is_empty());
    let has_fraction = |text: &str| number::parse(text).is_some_and(|number| number.fract() != 0.0);
    row.cells.iter().any(|cell| has_fraction(cell))
        || wkt::starts(row.text.trim_start())
        || words().filter(|word| has_fraction(word)).count() >= 2
        || words().count() >= 2 && words().all(|word| number::parse(word).is_some())
}

/// For the end of a message.
pub(super) fn first_rows(sample: &TableSample) -> String {
    let rows = sample.rows.iter().take(3).map(|row| format!("\n{:>6} | {:.120}", row.line, row.text.trim()));
    format!(", which starts:{}", rows.collect::<String>())
}

fn unclear(sample: &TableSample, numeric: &[usize], file: &SourceLocation) -> InputError {
    const MOST_NAMED: usize = 12;
    let is_whole = |row: &Row| !row.text.contains('.');
    if sample.separator == b',' && numeric.len() >= 4 && sample.data().all(is_whole) {
        return file
            .error(format!("the commas may mark decimals as well as columns in this table{}", first_rows(sample)))
            .help("write decimal points, or part the columns by `;` or tabs; or name the columns, as in `columns: [_, x, y]`");
    }
    // This only shapes the example. The user must check it.
    let could_be_degrees = |pair: &&[usize]| {
        let points = || sample.data().filter_map(|row| pair_in(row, [pair[0], pair[1]]));
        crate::vector::look_like_degrees(points()) && points().all(|point| point.coords.abs().min() > 3.0)
    };
    let (pair, words) = match numeric.windows(2).find(could_be_degrees) {
        Some(pair) => (pair, ["lat", "lon"]),
        None => (&numeric[..numeric.len().min(2)], ["x", "y"]),
    };
    let name = |at: usize| pair.iter().position(|own| *own == at).map_or("_", |axis| words[axis]);
    let count = sample.usual_width().min(MOST_NAMED).max(pair.last().map_or(2, |last| last + 1));
    let names: Vec<&str> = (0..count).map(name).collect();
    file.error(format!("nothing says which columns hold the position in this table{}", first_rows(sample))).help(format!(
        "name them in order beside `file`, as in `columns: [{}]` if that is their order, or with --columns {}",
        names.join(", "),
        names.join(",")
    ))
}
