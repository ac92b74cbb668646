//! The robustness of a formula at each sample: positive where it holds, and by how much.
//!
//! A window may reach past the end of the trace, and a signal may have no value. So each formula has a lower and an
//! upper bound: the worst and the best that the unknown values could make of it.

use std::collections::VecDeque;

use tasks::{FormulaNode, TimeWindow};

use crate::rounding::SLACK;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Bound {
    Lower,
    Upper,
}

impl Bound {
    pub fn opposite(self) -> Self {
        if self == Self::Lower { Self::Upper } else { Self::Lower }
    }

    fn of_unknown(self) -> f64 {
        if self == Self::Lower { f64::NEG_INFINITY } else { f64::INFINITY }
    }
}

/// The values of a formula's signals. NaN is unknown, and a condition that is simply true or false is infinite.
pub(super) struct Trace<'a> {
    pub signals: &'a [Vec<f64>],
    pub length: usize,
}

/// The last node of a formula, and its two operands. An operator with one has it second.
pub(super) fn split(nodes: &[FormulaNode]) -> Option<(FormulaNode, [&[FormulaNode]; 2])> {
    let (last, operands) = nodes.split_last()?;
    let mut needed = 1;
    let start = operands.iter().rposition(|node| {
        needed = needed + node.arity() - 1;
        needed == 0
    });
    Some((*last, operands.split_at(start.unwrap_or(0)).into()))
}

impl Trace<'_> {
    pub fn evaluate(&self, nodes: &[FormulaNode], bound: Bound) -> Vec<f64> {
        use FormulaNode::*;
        let Some((node, [first, second])) = split(nodes) else {
            return vec![bound.of_unknown(); self.length];
        };
        let number = |nodes| self.evaluate(nodes, bound);
        let condition = |nodes, bound: Bound| {
            map(self.evaluate(nodes, bound), |value| if value.is_nan() { bound.of_unknown() } else { value })
        };
        let (holds, fails) =
            (|nodes| condition(nodes, bound), |nodes| negated(condition(nodes, bound.opposite())));
        // At its limit, a comparison is given the least margin that has the right sign.
        let compare = |greater, less, at_limit: f64| {
            zip(number(greater), &number(less), |greater, less| match greater - less {
                margin if margin.is_nan() => bound.of_unknown(),
                margin if margin.abs() <= SLACK => at_limit * f64::MIN_POSITIVE,
                margin => margin,
            })
        };
        let (unknown, never) = (bound.of_unknown(), f64::NEG_INFINITY);
        match node {
            Constant(value) => vec![value; self.length],
            Signal(index) => self.signals.get(index).cloned().unwrap_or_else(|| vec![f64::NAN; self.length]),
            Negative => negated(number(second)),
            Abs => map(number(second), f64::abs),
            Sum => zip(number(first), &number(second), |a, b| a + b),
            Difference => zip(number(first), &number(second), |a, b| a - b),
            Product => zip(number(first), &number(second), |a, b| a * b),
            Quotient => zip(number(first), &number(second), |a, b| a / b),
            Less => compare(second, first, -1.0),
            AtMost => compare(second, first, 1.0),
            Greater => compare(first, second, -1.0),
            AtLeast => compare(first, second, 1.0),
            Not => fails(second),
            And => zip(holds(first), &holds(second), f64::min),
            Or => zip(holds(first), &holds(second), f64::max),
            Implies => zip(fails(first), &holds(second), f64::max),
            Eventually(window) => greatest(&holds(second), window, unknown),
            Always(window) => negated(greatest(&negated(holds(second)), window, -unknown)),
            Until(window) => until(&holds(first), &holds(second), window, unknown),
            Once(window) => reversed(greatest(&reversed(holds(second)), window, never)),
            Historically(window) => {
                reversed(negated(greatest(&reversed(negated(holds(second))), window, never)))
            }
            Since(window) => {
                reversed(until(&reversed(holds(first)), &reversed(holds(second)), window, never))
            }
        }
    }
}

fn map(values: Vec<f64>, change: impl Fn(f64) -> f64) -> Vec<f64> {
    values.into_iter().map(change).collect()
}

fn zip(first: Vec<f64>, second: &[f64], join: impl Fn(f64, f64) -> f64) -> Vec<f64> {
    first.into_iter().zip(second).map(|(first, second)| join(first, *second)).collect()
}

fn negated(values: Vec<f64>) -> Vec<f64> {
    map(values, |value| -value)
}

fn reversed(mut values: Vec<f64>) -> Vec<f64> {
    values.reverse();
    values
}

/// The greatest value in the window of each sample (Lemire's method). `beyond` is the value past the end, which a
/// window without an end meets only if it starts there.
fn greatest(values: &[f64], TimeWindow { first, last }: TimeWindow, beyond: f64) -> Vec<f64> {
    let (mut result, mut candidates) = (vec![beyond; values.len()], VecDeque::<usize>::new());
    for now in (0..values.len().saturating_sub(first)).rev() {
        while candidates.back().is_some_and(|index| values[*index] <= values[now + first]) {
            candidates.pop_back();
        }
        candidates.push_back(now + first);
        let end = last.map_or(values.len() - 1, |last| now.saturating_add(last.max(first)));
        while candidates[0] > end {
            candidates.pop_front();
        }
        result[now] =
            if end < values.len() { values[candidates[0]] } else { values[candidates[0]].max(beyond) };
    }
    result
}

/// With a window, it is three things together (Donzé): the first holds up to the window, the second comes within the
/// window, and from the window's start the first holds until the second comes.
fn until(holding: &[f64], goal: &[f64], window: TimeWindow, beyond: f64) -> Vec<f64> {
    let mut from_here = vec![beyond; goal.len()];
    let mut later = if window.last.is_some() { beyond } else { f64::NEG_INFINITY };
    for now in (0..goal.len()).rev() {
        later = goal[now].max(holding[now].min(later));
        if let Some(earlier) = now.checked_sub(window.first) {
            from_here[earlier] = later;
        }
    }
    let within = zip(from_here, &greatest(goal, window, beyond), f64::min);
    let Some(last) = window.first.checked_sub(1) else { return within };
    let before = TimeWindow { first: 0, last: Some(last) };
    zip(within, &negated(greatest(&negated(holding.into()), before, -beyond)), f64::min)
}

#[cfg(test)]
mod tests {
    use FormulaNode::*;

    use super::*;

    fn bounds(nodes: &[FormulaNode], values: &[f64]) -> [f64; 2] {
        let trace = Trace { signals: &[values.into()], length: values.len() };
        [Bound::Lower, Bound::Upper].map(|bound| trace.evaluate(nodes, bound)[0])
    }

    #[test]
    fn a_window_that_the_end_cuts_off_is_decided_only_by_what_was_seen() {
        let (window, infinite) = (TimeWindow { first: 1, last: Some(5) }, f64::INFINITY);
        assert_eq!(bounds(&[Signal(0), Eventually(window)], &[9.0, -1.0, -2.0]), [-1.0, infinite]);
        assert_eq!(bounds(&[Signal(0), Eventually(window)], &[9.0, 1.0, -2.0]), [1.0, infinite]);
        assert_eq!(bounds(&[Signal(0), Eventually(window), Not], &[9.0, -1.0, -2.0]), [-infinite, 1.0]);
        assert_eq!(bounds(&[Signal(0), Always(window)], &[9.0, 1.0, -2.0]), [-infinite, -2.0]);
        assert_eq!(bounds(&[Signal(0), Always(TimeWindow::default())], &[9.0, 1.0, 2.0]), [1.0, 1.0]);
        assert_eq!(
            bounds(&[Signal(0), Always(TimeWindow { first: 3, last: None })], &[1.0; 3]),
            [-infinite, infinite]
        );
        assert_eq!(bounds(&[Signal(0), Constant(-1.0), Until(window)], &[3.0; 3]), [-1.0, 3.0]);
    }

    #[test]
    fn a_value_at_its_limit_meets_only_a_comparison_that_allows_that() {
        for (comparison, holds) in [(Less, false), (AtMost, true), (Greater, false), (AtLeast, true)] {
            assert_eq!(bounds(&[Signal(0), Constant(2.0), comparison], &[2.0])[0] > 0.0, holds);
            assert_eq!(bounds(&[Signal(0), Constant(2.0), comparison, Not], &[2.0])[0] > 0.0, !holds);
        }
    }

    #[test]
    fn an_unknown_value_is_neither_true_nor_false() {
        let [lower, upper] =
            bounds(&[Signal(0), Constant(2.0), Less, Always(TimeWindow::default())], &[1.0, f64::NAN]);
        assert!(lower < 0.0 && upper > 0.0);
    }
}
