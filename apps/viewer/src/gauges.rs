//! Metrics as the viewer lists them.

use reports::kit;
use scenario::Mission;
use scoring::{Bound, Metric, Value};

use crate::reel::Weigh;

pub struct Gauge {
    /// `None` for the vehicles together.
    pub vehicle: Option<usize>,
    pub title: String,
    pub value: String,
    pub limit: String,
    pub standing: Standing,
}

/// The most pressing is first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Failed,
    /// Over its limit for now: a mean may still come down.
    Over,
    Open,
    Passed,
}

/// Those that have been measured, or have failed. Until the end, what has not happened is left out.
pub fn of(metrics: &[Metric], mission: &Mission) -> Vec<Gauge> {
    let gauge = |metric: &Metric| Gauge {
        vehicle: mission.vehicles.iter().position(|plan| plan.name == metric.vehicle),
        title: kit::title(metric),
        value: kit::value(metric),
        limit: kit::limit(metric),
        standing: match metric.passed {
            Some(true) => Standing::Passed,
            Some(false) => Standing::Failed,
            None if is_over(metric) => Standing::Over,
            None => Standing::Open,
        },
    };
    let is_news = |metric: &&Metric| {
        metric.passed.is_some() || metric.value.is_some_and(|value| value != Value::Flag(false))
    };
    metrics.iter().filter(is_news).map(gauge).collect()
}

fn is_over(metric: &Metric) -> bool {
    match (metric.value, metric.bound, metric.limit) {
        (Some(Value::Amount(value)), Some(Bound::AtMost), Some(Value::Amount(most))) => value > most,
        (Some(Value::Count(value)), Some(Bound::AtMost), Some(Value::Count(most))) => value > most,
        (Some(Value::Flag(true)), _, Some(Value::Flag(false))) => true,
        _ => false,
    }
}

impl Weigh for Vec<Gauge> {
    fn bytes(&self) -> usize {
        /// With the three texts.
        const EACH: usize = size_of::<Gauge>() + 80;
        self.len() * EACH
    }
}
