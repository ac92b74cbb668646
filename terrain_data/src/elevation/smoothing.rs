//! Smoothing for heights that were rounded into a staircase.

use rayon::prelude::*;

/// Three moving averages make a bell that is close to a Gaussian.
const PASSES: usize = 3;

/// Averages each height with those within `radius` vertices. Holes stay, and so does a plane, up to its edges.
pub(super) fn smooth(heights: &mut [f32], columns: usize, radius: f64) {
    let reach = (radius / PASSES as f64).ceil() as usize;
    heights.par_chunks_mut(columns).for_each(|row| smooth_line(row, reach));
    for column in 0..columns {
        let mut line: Vec<f32> = heights[column..].iter().step_by(columns).copied().collect();
        smooth_line(&mut line, reach);
        heights[column..].iter_mut().step_by(columns).zip(line).for_each(|(height, new)| *height = new);
    }
}

fn smooth_line(line: &mut [f32], reach: usize) {
    let mut sums = Vec::with_capacity(line.len() + 1);
    for run in line.split_mut(|height| height.is_nan()) {
        let length = run.len();
        for _ in 0..PASSES {
            sums.clear();
            sums.push(0.0);
            run.iter().for_each(|&height| sums.push(sums[sums.len() - 1] + f64::from(height)));
            for (index, height) in run.iter_mut().enumerate() {
                // A lopsided average would flatten a slope towards its end.
                let reach = reach.min(index).min(length - 1 - index);
                *height = ((sums[index + reach + 1] - sums[index - reach]) / (2 * reach + 1) as f64) as f32;
            }
        }
    }
}
