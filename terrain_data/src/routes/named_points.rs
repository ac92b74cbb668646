//! Paths that are rows of names, whose positions are in another table.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use input::{Fault, Place, did_you_mean};

use super::line::Line;
use super::rows::{self, Row, SEPARATORS};
use super::table;
use crate::gis;

/// Each row is a path's name and then its points'. Without `points`, the table is sought beside the file.
pub(super) fn lines(text: &str, path: &Path, points: Option<&Path>) -> Result<Vec<Line>, Fault> {
    let file = Place::file(path);
    let split = |separator: u8| {
        let mut rows = rows::split(text, separator, &file);
        rows.retain(|row| row.cells.len() >= 3 && !row.is_comment());
        rows
    };
    // Spaces part the words of any prose.
    let separators = SEPARATORS.into_iter().filter(|&separator| separator != b' ');
    let paths = separators.map(split).max_by_key(Vec::len).unwrap_or_default();
    let unknown = |or: &str| {
        file.fault("found no positions in this file").help(format!(
            "a table needs a header with `lat` and `lon` or `x` and `y`, or two columns of numbers{or}"
        ))
    };
    if paths.is_empty() {
        return Err(unknown(""));
    }
    if let Some(points) = points {
        return look_up(&paths, points);
    }
    let mut found: Vec<_> = neighbours(path)
        .into_iter()
        .filter_map(|table| Some((look_up(&paths, &table).ok()?, table)))
        .collect();
    match &mut found[..] {
        [] => Err(unknown("; for rows of names, give the table of their positions as `points` or --points")),
        [(lines, table)] => {
            let warning = file
                .fault(format!("the names are looked up in {}", table.display()))
                .help("confirm this with `points` or --points");
            lines.iter_mut().for_each(|line| line.warnings.push(warning.clone()));
            Ok(std::mem::take(lines))
        }
        [(_, one), (_, other), ..] => Err(file
            .fault(format!("the names in this file are in both {} and {}", one.display(), other.display()))
            .help("give the right one as `points` or --points")),
    }
}

/// The small tables in a file's folder.
fn neighbours(path: &Path) -> Vec<PathBuf> {
    const LARGEST: u64 = 1 << 20;
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let is_table = |file: &PathBuf| {
        ["csv", "tsv", "txt"].contains(&gis::extension(file).as_str())
            && file.metadata().is_ok_and(|file| file.is_file() && file.len() <= LARGEST)
    };
    let mut files: Vec<_> = folder
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
        .filter(is_table)
        .collect();
    files.sort();
    files
}

fn look_up(paths: &[Row], points: &Path) -> Result<Vec<Line>, Fault> {
    let file = Place::file(points);
    let table = table::read(&input::read_text(points)?, &file).ok_or_else(|| {
        file.fault("found no positions in this file").help("give it a header such as `name,x,y`")
    })?;
    let has_name = |index: &usize| {
        table.rows.iter().any(|row| paths.iter().any(|path| row.cell(*index) == path.cell(1)))
    };
    let naming = (0..table.rows.first().map_or(0, |row| row.cells.len())).find(has_name).unwrap_or(0);
    let mut row_of = HashMap::new();
    for row in table.rows.iter().filter(|row| !row.cell(naming).is_empty()) {
        if row_of.insert(row.cell(naming), row).is_some() {
            return Err(row
                .place
                .fault(format!("two points are named `{}`", row.cell(naming)))
                .help("rename one"));
        }
    }
    let line = |path: &Row| {
        let position = |name: &String| match row_of.get(name.as_str()) {
            Some(row) => table.position(row),
            None => Err(path
                .place
                .fault(format!("{} has no point named `{name}`", points.display()))
                .help(did_you_mean(name, table.rows.iter().map(|row| row.cell(naming))))),
        };
        Ok(Line::new(
            path.cell(0),
            path.cells[1..].iter().map(position).collect::<Result<_, _>>()?,
            table.axes(),
        ))
    };
    // A header names no point at all.
    let is_header = paths.len() > 1 && !paths[0].cells.iter().any(|name| row_of.contains_key(name.as_str()));
    let mut lines: Vec<Line> = paths[usize::from(is_header)..].iter().map(line).collect::<Result<_, _>>()?;
    let warning =
        is_header.then(|| paths[0].place.fault("this row names no known point, and is taken for a header"));
    lines.iter_mut().for_each(|line| line.warnings.extend(warning.clone()));
    Ok(lines)
}
