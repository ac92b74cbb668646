//! Where a formula failed, and what its signals did.

use tasks::FormulaNode::{self, *};
use tasks::Signal;

use super::robustness::{Bound, Trace, split};
use super::{FormulaMeter, signals};
use crate::SignalPlot;

const MOST_SIGNALS: usize = 5;
/// A plot has the least and the greatest value of each of so many stretches.
const STRETCHES: usize = 400;

impl FormulaMeter<'_> {
    /// The sample that decides a failure, and the plots that show it.
    pub(super) fn explain(&self, trace: &Trace, bound: Bound) -> (usize, Vec<SignalPlot>) {
        let (sample, margins) = deciding_sample(trace, &self.formula.nodes, bound, 0, false);
        let margin = margins.map(|margins| SignalPlot {
            limit: Some(0.0),
            ..self.plot("margin", "SI units", &margins, |it| it)
        });
        let of_signal = |((name, signal), values): (&(String, Signal), &Vec<f64>)| match signals::unit(signal)
        {
            _ if signal.is_condition() => {
                self.plot(name, "1 for true", values, |it| f64::from(u8::from(it > 0.0)))
            }
            (unit, size) => self.plot(name, unit, values, |it| it / size),
        };
        let signals =
            self.formula.signals.iter().zip(&self.values).filter(|((_, signal), _)| *signal != Signal::Time);
        let plots = margin.into_iter().chain(signals.take(MOST_SIGNALS).map(of_signal));
        (sample, plots.filter(|plot| plot.values.iter().flatten().count() > 1).collect())
    }

    pub(super) fn values_at(&self, sample: usize) -> String {
        let tell = |((name, signal), values): (&(String, Signal), &Vec<f64>)| match (
            values[sample],
            signals::unit(signal),
        ) {
            (value, _) if signal.is_condition() => format!("{name} {}", value > 0.0),
            (value, (unit, size)) if value.is_finite() => format!("{name} {:.2} {unit}", value / size),
            _ => format!("no {name}"),
        };
        self.formula
            .signals
            .iter()
            .zip(&self.values)
            .take(MOST_SIGNALS)
            .map(tell)
            .collect::<Vec<_>>()
            .join(", ")
    }

    fn plot(&self, name: &str, unit: &'static str, values: &[f64], shown: impl Fn(f64) -> f64) -> SignalPlot {
        let stride = values.len().div_ceil(STRETCHES);
        let extremes = (0..values.len()).step_by(stride).flat_map(|start| {
            let stretch = start..values.len().min(start + stride);
            let order = |a: &usize, b: &usize| values[*a].total_cmp(&values[*b]);
            let [least, greatest] = [stretch.clone().min_by(order), stretch.max_by(order)];
            [least.min(greatest), least.max(greatest)]
        });
        let point = |index: usize| {
            (self.samples[index].tick.seconds(), Some(shown(values[index])).filter(|it| it.is_finite()))
        };
        let (times, values) = extremes.flatten().map(point).unzip();
        SignalPlot { name: name.into(), unit, times, values, limit: None }
    }
}

/// Follows the worst part of a formula from one sample, and gives the margins within its outermost temporal operator.
///
/// What must always hold fails where it is worst. What must come fails at its nearest miss, unless a moment has already
/// been found that called for it.
fn deciding_sample(
    trace: &Trace,
    nodes: &[FormulaNode],
    bound: Bound,
    now: usize,
    is_negated: bool,
) -> (usize, Option<Vec<f64>>) {
    let margins = |nodes| {
        let values = trace.evaluate(nodes, if is_negated { bound.opposite() } else { bound });
        values.into_iter().map(|value| if is_negated { -value } else { value }).collect::<Vec<_>>()
    };
    let Some((node, [first, second])) = split(nodes) else { return (now, None) };
    match (node, is_negated) {
        (Not, _) => deciding_sample(trace, second, bound, now, !is_negated),
        (And, false) | (Or, true) => {
            let worse = if margins(first)[now] <= margins(second)[now] { first } else { second };
            deciding_sample(trace, worse, bound, now, is_negated)
        }
        (Implies, false) => deciding_sample(trace, second, bound, now, false),
        (Always(window) | Eventually(window), _) => {
            let (margins, end) = (margins(second), trace.length - 1);
            let samples = now.saturating_add(window.first).min(end)
                ..=window.last.map_or(end, |last| now.saturating_add(last).min(end));
            let sample = match matches!(node, Always(_)) != is_negated {
                true => {
                    let worst = samples.min_by(|a, b| margins[*a].total_cmp(&margins[*b])).unwrap_or(now);
                    deciding_sample(trace, second, bound, worst, is_negated).0
                }
                false if now > 0 => now,
                false => samples.max_by(|a, b| margins[*a].total_cmp(&margins[*b])).unwrap_or(now),
            };
            (sample, Some(margins))
        }
        (Until(_), false) => {
            let holding = margins(first);
            (
                (now..trace.length).find(|sample| holding[*sample] < 0.0).unwrap_or(trace.length - 1),
                Some(holding),
            )
        }
        _ => (now, None),
    }
}
