//! A grid of heights as rows of `x y z`, in any order and with any cells missing.

use std::io::Read;
use std::path::Path;

use config::{InputError, SourceLocation};
use flate2::read::MultiGzDecoder;
use gdal::raster::Buffer;
use gdal::{Dataset, DriverManager};

use crate::{gis, headings, number};

const MOST_CELLS: usize = 100_000_000;

pub(crate) fn is_named_so(path: &Path) -> bool {
    [".xyz", ".xyz.gz"].iter().any(|end| path.to_string_lossy().to_lowercase().ends_with(end))
}

/// As a raster in memory, with no CRS.
pub(crate) fn open(path: &Path) -> Result<Dataset, InputError> {
    let (file, mut bytes) = (SourceLocation::file(path), config::read_bytes(path)?);
    if gis::extension(path) == "gz" {
        let packed = std::mem::take(&mut bytes);
        MultiGzDecoder::new(&packed[..])
            .read_to_end(&mut bytes)
            .map_err(|error| file.error(format!("cannot unpack this: {error}")))?;
    }
    let points = points(&config::decode_text(&bytes), &file)?;
    let irregular = || {
        file.error("these points are not on a regular grid")
            .help("make a raster of them with `gdal_grid`, or a LAS cloud with `txt2las`")
    };
    let [columns, rows] = [0, 1].map(|axis| GridAxis::of(points.iter().map(|point| point[axis]).collect()));
    let (columns, rows) = columns
        .zip(rows)
        .filter(|(x, y)| x.count.saturating_mul(y.count) <= MOST_CELLS.min(1000 * points.len()))
        .ok_or_else(irregular)?;
    let mut heights = vec![f32::NAN; columns.count * rows.count];
    for [x, y, z] in points {
        let (column, row) = columns.index(x).zip(rows.index(y)).ok_or_else(irregular)?;
        let before =
            std::mem::replace(&mut heights[(rows.count - 1 - row) * columns.count + column], z as f32);
        if !before.is_nan() && before != z as f32 {
            return Err(file
                .error(format!("x {x}, y {y} has two heights, {before} and {z}"))
                .help("keep only the ground's"));
        }
    }
    gis::init();
    let in_memory = || {
        let (size, north) = ((columns.count, rows.count), rows.first + (rows.count as f64 - 0.5) * rows.step);
        let mut dataset = DriverManager::get_driver_by_name("MEM")?
            .create_with_band_type::<f32, _>("", size.0, size.1, 1)?;
        dataset.set_geo_transform(&[
            columns.first - columns.step / 2.0,
            columns.step,
            0.0,
            north,
            0.0,
            -rows.step,
        ])?;
        dataset.rasterband(1)?.write((0, 0), size, &mut Buffer::new(size, heights))?;
        Ok(dataset)
    };
    in_memory().map_err(|error| gis::unreadable(path, &error))
}

fn points(text: &str, file: &SourceLocation) -> Result<Vec<[f64; 3]>, InputError> {
    let (mut points, mut order) = (Vec::new(), [0, 1, 2]);
    for (line, row) in (1..).zip(text.lines()).filter(|(_, row)| row.contains(char::is_alphanumeric)) {
        let cells: Vec<&str> = match [';', '\t', '|'].into_iter().find(|mark| row.contains(*mark)) {
            Some(mark) => row.split(mark).collect(),
            None if row.split_whitespace().count() >= 3 => {
                row.split_whitespace().map(|cell| cell.trim_end_matches(',')).collect()
            }
            None => row.split(',').collect(),
        };
        let cell = |index: usize| cells.get(index).map_or("", |cell| cell.trim());
        let is_headed = order != [0, 1, 2] || cells.iter().skip(3).all(|cell| cell.trim().is_empty());
        match order.map(|index| number::parse(cell(index))) {
            [Some(x), Some(y), Some(z)] if is_headed || row.contains('.') => points.push([x, y, z]),
            [Some(x), Some(y), None]
                if cell(order[2]).is_empty() || cell(order[2]).eq_ignore_ascii_case("nan") =>
            {
                points.push([x, y, f64::NAN])
            }
            [None, ..] if points.is_empty() || row.starts_with('#') => {
                let names = || cells.iter().copied().filter(|name| *name != "#");
                let found = headings::find_pair(names())
                    .zip(headings::find_height(names()))
                    .filter(|_| points.is_empty());
                order = found.map_or(order, |(pair, (z, _))| [pair.indices[0], pair.indices[1], z]);
            }
            _ => {
                return Err(file
                    .at_line(line, row)
                    .error("this is not a row of x, y and a height")
                    .help("mend the row, or delete it"));
            }
        }
    }
    Ok(points)
}

/// The places of the cells' centres along one axis.
struct GridAxis {
    first: f64,
    step: f64,
    count: usize,
}

impl GridAxis {
    /// `None` if there are fewer than two.
    fn of(mut places: Vec<f64>) -> Option<Self> {
        places.sort_unstable_by(f64::total_cmp);
        places.dedup();
        let mut gaps: Vec<f64> = places.windows(2).map(|pair| pair[1] - pair[0]).collect();
        gaps.sort_unstable_by(f64::total_cmp);
        // Degrees are rounded, so the gaps differ a little.
        let usual = *gaps.get(gaps.len() / 2)?;
        let steps: f64 = gaps.iter().map(|gap| (gap / usual).round()).sum();
        let (first, last) = (places[0], places[places.len() - 1]);
        (steps < MOST_CELLS as f64).then(|| Self {
            first,
            step: (last - first) / steps,
            count: steps as usize + 1,
        })
    }

    fn index(&self, place: f64) -> Option<usize> {
        let at = (place - self.first) / self.step;
        ((at - at.round()).abs() < 0.1).then(|| (at.round() as usize).min(self.count - 1))
    }
}
