//! Paths that are rows of names, whose positions are in another table.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use config::{InputError, InputSummary, SourceLocation, did_you_mean};

use super::line::{FileLine, Waypoint};
use crate::gis;
use crate::vector::table::TableHints;
use crate::vector::table::rows::{self, Row, SEPARATORS};
use crate::vector::{Feature, FileContent, Shape};

/// Each row is a path's name and then its points'. Without `points`, the table is sought beside the file.
pub(super) fn lines(
    text: &str,
    path: &Path,
    points: Option<&Path>,
    hints: &TableHints,
) -> Result<Vec<FileLine>, InputError> {
    let file = SourceLocation::file(path);
    let split = |separator: u8| {
        rows::split(text, separator)
            .filter(|row| row.cells.len() >= 3 && !row.is_marked())
            .collect::<Vec<_>>()
    };
    // Spaces part the words of any prose.
    let separators = SEPARATORS.into_iter().filter(|&separator| separator != b' ');
    let paths = separators.map(split).max_by_key(Vec::len).unwrap_or_default();
    let unknown = |or: &str| {
        file.error("found no positions in this file").help(format!(
            "a table needs a header with `lat` and `lon` or `x` and `y`, or two columns of numbers{or}"
        ))
    };
    if paths.is_empty() {
        return Err(unknown(""));
    }
    if let Some(points) = points {
        return look_up(&paths, &file, points, hints);
    }
    let mut found: Vec<_> = neighbours(path)
        .into_iter()
        .filter_map(|table| Some((look_up(&paths, &file, &table, hints).ok()?, table)))
        .collect();
    match &mut found[..] {
        [] => Err(unknown("; for rows of names, give the table of their positions as `points` or --points")),
        [(lines, table)] => {
            let warning = file
                .error(format!("the names are looked up in {}", table.display()))
                .help("confirm this with `points` or --points");
            lines.iter_mut().for_each(|line| line.warnings.push(warning.clone()));
            Ok(std::mem::take(lines))
        }
        [(_, one), (_, other), ..] => Err(file
            .error(format!("the names in this file are in both {} and {}", one.display(), other.display()))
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

fn look_up(
    paths: &[Row],
    file: &SourceLocation,
    points: &Path,
    hints: &TableHints,
) -> Result<Vec<FileLine>, InputError> {
    let (table, mut features) =
        (FileContent::open(points, hints, &mut Vec::new())?.features(points)?, Vec::<Feature>::new());
    table.read(
        &table.whole()[..table.layers.len().min(1)],
        &mut InputSummary::new(points, "", ""),
        &mut Vec::new(),
        |_, feature, _| {
            features.push(feature);
            Ok(())
        },
    )?;
    let firsts: HashSet<&str> = paths.iter().map(|path| path.cell(1)).collect();
    let mut cells = features.iter().flat_map(|feature| &feature.attributes);
    let naming = cells.find(|(_, value)| firsts.contains(value.as_str())).map_or("name", |(key, _)| key);
    let mut point_of = HashMap::new();
    for feature in &features {
        let (Some(name), [Shape::Point(at)]) = (feature.attribute(naming), &feature.shapes[..]) else {
            continue;
        };
        if point_of.insert(name, Waypoint::of(*at, feature)).is_some() {
            let error = SourceLocation::file(points)
                .at_line(feature.line, "")
                .error(format!("two points are named `{name}`"));
            return Err(error.help("rename one"));
        }
    }
    let line = |path: &Row| {
        let position = |name: &String| {
            let point = point_of.get(name.as_str()).map(|point| Waypoint { line: path.line, ..*point });
            point.ok_or_else(|| {
                let known = features.iter().filter_map(|feature| feature.attribute(naming)).take(200);
                let error = file
                    .at_line(path.line, path.text)
                    .error(format!("{} has no point named `{name}`", points.display()));
                error.help(did_you_mean(name, known))
            })
        };
        let positions = path.cells[1..].iter().map(position).collect::<Result<_, _>>()?;
        Ok(FileLine::new(path.cell(0), positions, table.layers[0].clone()))
    };
    // A header names no point at all.
    let is_header =
        paths.len() > 1 && !paths[0].cells.iter().any(|name| point_of.contains_key(name.as_str()));
    let mut lines: Vec<FileLine> =
        paths[usize::from(is_header)..].iter().map(line).collect::<Result<_, InputError>>()?;
    let header = file.at_line(paths[0].line, paths[0].text);
    let warning = is_header.then(|| header.error("this row names no known point, and is taken for a header"));
    lines.iter_mut().for_each(|line| line.warnings.extend(warning.clone()));
    Ok(lines)
}
