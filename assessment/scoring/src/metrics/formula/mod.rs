//! Whether a formula in signal temporal logic holds, and by what margin.

mod explanation;
mod robustness;
mod signals;

use record::{EndReason, Event};
use tasks::{Formula, FormulaNode, Signal, Stimulus};

use self::robustness::{Bound, Trace, split};
use super::meter::{Meter, MeterContext, MeterResult};
use super::proximity;
use crate::MetricValue;
use crate::run_state::TimeAndPlace;

pub(super) struct FormulaMeter<'a> {
    formula: &'a Formula,
    samples: Vec<TimeAndPlace>,
    /// The values of each signal.
    values: Vec<Vec<f64>>,
    /// What events have made of each signal before the first sample.
    early: Vec<Option<f64>>,
    /// For each signal, whether any of its bodies was there in a sample.
    has_met: Vec<bool>,
    /// How many samples the gauges have been read for.
    gauged: usize,
}

impl<'a> FormulaMeter<'a> {
    pub fn new(formula: &'a Formula) -> Self {
        let count = formula.signals.len();
        Self {
            formula,
            samples: Vec::new(),
            values: vec![Vec::new(); count],
            early: vec![None; count],
            has_met: vec![false; count],
            gauged: 0,
        }
    }

    fn signals(&self) -> impl Iterator<Item = &'a Signal> + use<'a> {
        self.formula.signals.iter().map(|(_, signal)| signal)
    }

    fn note_bodies(&mut self, context: &MeterContext) {
        for (signal, has_met) in self.signals().zip(&mut self.has_met).filter(|it| !*it.1) {
            if let Signal::DistanceToBodies(bodies) | Signal::TimeToCollision(bodies) = signal {
                *has_met = !context.situation.encounters(context.index, bodies).is_empty();
            }
        }
    }

    /// A formula that holds only because something never came has not been tested. This is what is found then.
    fn missing_occasion(&self, context: &MeterContext, ending: &EndReason) -> Option<MeterResult> {
        let nodes = &self.formula.nodes;
        let premises = (1..=nodes.len())
            .filter_map(|end| split(&nodes[..end]).filter(|it| it.0 == FormulaNode::Implies));
        let premises: Vec<_> = premises.flat_map(|(_, [premise, _])| premise).collect();
        let missing = |(index, ((name, signal), values)): (usize, (&(String, Signal), &Vec<f64>))| {
            let stimulus = match signal {
                Signal::DistanceToBodies(bodies) | Signal::TimeToCollision(bodies) => {
                    return (!self.has_met[index]).then(|| proximity::absence(bodies, context, ending));
                }
                _ if !premises.contains(&&FormulaNode::Signal(index))
                    || values.iter().any(|it| *it > 0.0) =>
                {
                    return None;
                }
                Signal::Sent(name) => Some(Stimulus::Signal(name.clone())),
                Signal::Fired(name) => Some(Stimulus::Event(name.clone())),
                Signal::InPhase(_) => None,
                _ => return None,
            };
            let is_withheld = stimulus.is_some_and(|stimulus| context.situation.is_withheld(&stimulus));
            Some(MeterResult {
                is_withheld,
                ..MeterResult::unmeasured(format!("had not met `{name}` when {ending},"))
            })
        };
        let all = self.formula.signals.iter().zip(&self.values).enumerate().filter_map(missing);
        all.min_by_key(|found| found.is_withheld)
    }
}

impl Meter for FormulaMeter<'_> {
    fn sample(&mut self, context: &MeterContext) {
        self.samples.push(context.time_and_place());
        self.note_bodies(context);
        for ((signal, values), early) in self.signals().zip(&mut self.values).zip(&mut self.early) {
            values.push(early.take().unwrap_or_else(|| signals::value(signal, context)));
        }
    }

    fn actor_appeared(&mut self, context: &MeterContext) {
        if self.samples.last().is_some_and(|sample| sample.tick == context.situation.tick) {
            self.note_bodies(context);
            for (signal, values) in self.signals().zip(&mut self.values) {
                if let (Signal::DistanceToBodies(_) | Signal::TimeToCollision(_), Some(last)) =
                    (signal, values.last_mut())
                {
                    *last = signals::value(signal, context);
                }
            }
        }
    }

    fn event(&mut self, context: &MeterContext, event: &Event) {
        if let Event::Gauges { vehicle, gauges } = event
            && *vehicle == context.index
        {
            let first = std::mem::replace(&mut self.gauged, self.samples.len());
            for (signal, values) in self.signals().zip(&mut self.values) {
                signals::from_gauges(signal, gauges).inspect(|value| values[first..].fill(*value));
            }
        }
        for ((signal, values), early) in self.signals().zip(&mut self.values).zip(&mut self.early) {
            if let Some(value) = signals::from_event(signal, event).filter(|_| context.is_counted) {
                *values.last_mut().unwrap_or(early.insert(value)) = value;
                early.take_if(|_| !values.is_empty());
            }
        }
    }

    fn result(&self, context: &MeterContext, ending: &EndReason) -> MeterResult {
        let trace = Trace { signals: &self.values, length: self.samples.len() };
        let bound = |bound| trace.evaluate(&self.formula.nodes, bound).first().copied();
        // A formula of conditions alone is simply true or false.
        let margin = |value: f64| match value.abs() {
            f64::INFINITY => MetricValue::Amount(value.signum()),
            f64::MIN_POSITIVE => MetricValue::Amount(0.0),
            _ => MetricValue::Amount(value),
        };
        let Some(lower) = bound(Bound::Lower) else {
            return MeterResult::unmeasured("had no state that this is measured on");
        };
        if lower > 0.0 {
            return self
                .missing_occasion(context, ending)
                .unwrap_or_else(|| MeterResult::new(margin(lower), ""));
        }
        let text = &self.formula.text;
        match (bound(Bound::Upper).filter(|upper| *upper < 0.0), self.missing_occasion(context, ending)) {
            (_, Some(missing)) if missing.is_withheld && lower == f64::NEG_INFINITY => missing,
            (Some(upper), _) => {
                let (sample, plots) = self.explain(&trace, Bound::Upper);
                let words = format!("broke `{text}`, with {},", self.values_at(sample));
                MeterResult {
                    is_forfeit: true,
                    plots,
                    ..MeterResult::new(margin(upper), words).at(self.samples[sample])
                }
            }
            (None, _) => {
                let (sample, plots) = self.explain(&trace, Bound::Lower);
                let words = format!(
                    "cannot be judged on `{text}`: the record stops too soon, or lacks a signal, for the moment"
                );
                MeterResult { plots, ..MeterResult::unmeasured(words).at(self.samples[sample]) }
            }
        }
    }
}
