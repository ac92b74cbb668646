//! Finding heights that were rounded into a staircase.

use std::collections::BTreeSet;

/// Level treads with a sudden rise between each and the next, where the real ground has a slope.
pub(super) struct HeightQuantisation {
    /// The mean, in metres.
    pub rise: f64,
    /// The mean, in metres.
    pub tread: f64,
}

/// Looks for stairs that a wheel would feel, in heights that are `cell` metres apart.
pub(super) fn find(heights: &[f32], columns: usize, cell: f64) -> Option<HeightQuantisation> {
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
    is_stairs.then(|| HeightQuantisation { rise, tread: cell * on_treads as f64 / f64::from(risers) })
}
