//! What a raster does not say about its values, but they show.

use std::collections::BTreeSet;

/// From the deepest trench to the highest peak, in metres.
const ON_EARTH: std::ops::RangeInclusive<f64> = -11_100.0..=8_900.0;
const USUAL_MARKERS: [f32; 9] = [0.0, -999.0, -8888.0, -9999.0, 9999.0, -32767.0, -32768.0, 32767.0, 65535.0];

/// A value that is too high for a height in metres but not for one in feet, if there are several such.
pub(super) fn only_fits_in_feet(values: &[f32], to_metres: impl Fn(f32) -> f64) -> Option<f32> {
    let too_high = *ON_EARTH.end()..*ON_EARTH.end() / input::units::FOOT;
    let mut suspects = values.iter().filter(|&&value| too_high.contains(&to_metres(value)));
    let first = suspects.next()?;
    suspects.find(|other| *other != first).copied()
}

/// Turns to NaN the values that stand for "no data" in a file that does not say so. Gives one, and the count.
pub(super) fn drop_undeclared_nodata(
    values: &mut [f32],
    to_metres: impl Fn(f32) -> f64,
) -> Option<(f32, usize)> {
    /// A marker is a real height if other heights come within this many metres of it.
    const CLIFF: f64 = 50.0;
    let is_on_earth = |value: f32| ON_EARTH.contains(&to_metres(value));
    let ordinary = values.iter().filter(|&&value| is_on_earth(value) && !USUAL_MARKERS.contains(&value));
    let (low, high) = super::description::range(ordinary.map(|&value| to_metres(value)));
    let stands_apart = |value: f32| match low.zip(high) {
        Some((low, high)) => !(low - CLIFF..=high + CLIFF).contains(&to_metres(value)),
        None => value != 0.0,
    };

    let mut dropped = None;
    for value in values.iter_mut().filter(|value| !value.is_nan()) {
        if !is_on_earth(*value) || stands_apart(*value) && USUAL_MARKERS.contains(value) {
            dropped.get_or_insert((*value, 0)).1 += 1;
            *value = f32::NAN;
        }
    }
    dropped
}

/// Level treads with a sudden rise between each and the next, where the real ground has a slope.
pub(super) struct Stairs {
    /// The mean, in metres.
    pub rise: f64,
    /// The mean, in metres.
    pub tread: f64,
}

/// Looks for stairs that a wheel would feel, in heights that are `cell` metres apart.
pub(super) fn stairs(heights: &[f32], columns: usize, cell: f64) -> Option<Stairs> {
    /// Fewer are a wall or a kerb.
    const FEWEST_LEVELS: usize = 4;
    /// In metres, and in metres per metre.
    const LEAST_RISE: f64 = 0.08;
    /// In cells.
    const SHORTEST_TREAD: usize = 3;
    /// In cells. A staircase that has been reprojected has a few values between its treads.
    const LONGEST_RISER: usize = 3;
    const MOST_LINES: usize = 200;
    let rows = heights.len() / columns;
    let along_rows = heights.chunks(columns).step_by(rows / MOST_LINES + 1).map(<[f32]>::to_vec);
    let column = |first: usize| heights[first..].iter().step_by(columns).copied().collect();
    let along_columns = (0..columns).step_by(columns / MOST_LINES + 1).map(column);

    let (mut cells, mut on_treads, mut risers, mut total_rise, mut levels) = (0, 0, 0, 0.0, BTreeSet::new());
    for line in along_rows.chain(along_columns) {
        cells += line.iter().filter(|height| !height.is_nan()).count();
        let (mut last_tread, mut since) = (f32::NAN, 0);
        for run in line.chunk_by(|one, next| one == next) {
            if run.len() < SHORTEST_TREAD {
                since += run.len();
                continue;
            }
            let rise = f64::from(run[0] - last_tread).abs();
            if rise > 0.0 && since <= LONGEST_RISER {
                (risers, total_rise) = (risers + 1, total_rise + rise);
                levels.extend([last_tread, run[0]].map(f32::to_bits));
            }
            (on_treads, last_tread, since) = (on_treads + run.len(), run[0], 0);
        }
    }
    let rise = total_rise / f64::from(risers);
    let is_stairs =
        2 * on_treads > cells && levels.len() >= FEWEST_LEVELS && rise >= LEAST_RISE * cell.max(1.0);
    is_stairs.then(|| Stairs { rise, tread: cell * on_treads as f64 / f64::from(risers) })
}
