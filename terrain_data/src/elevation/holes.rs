//! Filling the small holes in a grid of heights.

use std::collections::VecDeque;

use nalgebra::Vector2;

/// A hole that has been filled.
pub(super) struct FilledHole {
    pub vertices: usize,
    /// In columns and rows.
    pub centre: Vector2<f64>,
}

/// Fills each patch of NaN that has ground all round it and is at most `widest` spacings across.
pub(super) fn fill(heights: &mut [f32], columns: usize, widest: f64) -> Vec<FilledHole> {
    let last = Vector2::new(columns, heights.len() / columns).map(|count| count - 1);
    let (mut is_seen, mut filled) = (vec![false; heights.len()], Vec::new());
    for start in 0..heights.len() {
        if !heights[start].is_nan() || is_seen[start] {
            continue;
        }
        is_seen[start] = true;
        let (mut waiting, mut members, mut is_small) = (VecDeque::from([start]), Vec::new(), true);
        let (mut low, mut high) = (last, Vector2::zeros());
        while let Some(index) = waiting.pop_front() {
            let at = Vector2::new(index % columns, index / columns);
            (low, high) = (low.inf(&at), high.sup(&at));
            is_small &= at.min() > 0 && (last - at).min() > 0 && ((high - low).max() as f64) < widest;
            if is_small {
                members.push(index);
            }
            let neighbours = [
                (at.x > 0).then(|| index - 1),
                (at.x < last.x).then(|| index + 1),
                (at.y > 0).then(|| index - columns),
                (at.y < last.y).then(|| index + columns),
            ];
            for next in neighbours.into_iter().flatten() {
                if heights[next].is_nan() && !std::mem::replace(&mut is_seen[next], true) {
                    waiting.push_back(next);
                }
            }
        }
        if is_small {
            let bridged: Vec<f32> = members.iter().map(|&index| bridge(heights, columns, index)).collect();
            members.iter().zip(bridged).for_each(|(&index, height)| heights[index] = height);
            filled.push(FilledHole { vertices: members.len(), centre: (low + high).cast() / 2.0 });
        }
    }
    filled
}

/// Joins rim to rim along the row and along the column. The shorter span is trusted more.
fn bridge(heights: &[f32], columns: usize, index: usize) -> f32 {
    let span = |stride: usize| {
        let (mut before, mut after) = (1, 1);
        while heights[index - before * stride].is_nan() {
            before += 1;
        }
        while heights[index + after * stride].is_nan() {
            after += 1;
        }
        let (first, second) = (heights[index - before * stride], heights[index + after * stride]);
        let (before, after) = (before as f32, after as f32);
        (first + (second - first) * before / (before + after), 1.0 / (before * after))
    };
    let ((along_row, row_weight), (along_column, column_weight)) = (span(1), span(columns));
    along_row + (along_column - along_row) * column_weight / (row_weight + column_weight)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_plane_comes_back_whatever_its_holes(missing in prop::collection::vec(0..400usize, 0..200)) {
            let plane = |index: usize| 0.3 * (index % 20) as f32 - 0.7 * (index / 20) as f32;
            let mut heights: Vec<f32> = (0..400).map(plane).collect();
            missing.iter().for_each(|&index| heights[index] = f32::NAN);
            let count = |heights: &[f32]| heights.iter().filter(|height| height.is_nan()).count();
            let before = count(&heights);
            let filled: usize = fill(&mut heights, 20, 6.0).iter().map(|hole| hole.vertices).sum();
            prop_assert_eq!(count(&heights), before - filled);
            for (index, height) in heights.iter().enumerate().filter(|(_, height)| !height.is_nan()) {
                prop_assert!((height - plane(index)).abs() < 1e-4);
            }
        }
    }
}
