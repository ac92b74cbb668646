//! Metrics as the viewer lists them.

use reports::kit;
use scenario::Scenario;
use scoring::{LimitKind, MetricResult, MetricValue};

use crate::thinned_series::MemorySize;

pub struct MetricRow {
    /// `None` for the vehicles together.
    pub vehicle: Option<usize>,
    pub title: String,
    pub value: String,
    pub limit: String,
    pub standing: MetricState,
}

/// The most pressing is first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum MetricState {
    Failed,
    /// Over its limit for now: a mean may still come down.
    Over,
    Open,
    Passed,
}

/// Those that have been measured, or have failed. Until the end, what has not happened is left out.
pub fn of(metrics: &[MetricResult], scenario: &Scenario) -> Vec<MetricRow> {
    let row = |metric: &MetricResult| MetricRow {
        vehicle: scenario.vehicles.iter().position(|plan| plan.name == metric.vehicle),
        title: kit::title(metric),
        value: kit::value(metric),
        limit: kit::limit(metric),
        standing: match metric.passed {
            Some(true) => MetricState::Passed,
            Some(false) => MetricState::Failed,
            None if is_over(metric) => MetricState::Over,
            None => MetricState::Open,
        },
    };
    let is_new_collision = |metric: &&MetricResult| {
        metric.passed.is_some() || metric.value.is_some_and(|value| value != MetricValue::Flag(false))
    };
    metrics.iter().filter(is_new_collision).map(row).collect()
}

fn is_over(metric: &MetricResult) -> bool {
    match (metric.value, metric.bound, metric.limit) {
        (Some(MetricValue::Amount(value)), Some(LimitKind::AtMost), Some(MetricValue::Amount(most))) => {
            value > most
        }
        (Some(MetricValue::Count(value)), Some(LimitKind::AtMost), Some(MetricValue::Count(most))) => {
            value > most
        }
        (Some(MetricValue::Flag(true)), _, Some(MetricValue::Flag(false))) => true,
        _ => false,
    }
}

impl MemorySize for Vec<MetricRow> {
    fn bytes(&self) -> usize {
        /// With the three texts.
        const EACH: usize = size_of::<MetricRow>() + 80;
        self.len() * EACH
    }
}
