//! The meters, each of which watches one vehicle through the record. A new one is a file and a line here.

mod deviation;
mod route;
mod safety;
mod zones;

use nalgebra::Point2;
use record::{Ending, Event, Manifest, Task};
use world::{Motion, Tick, Zone};

use crate::{Category, Metric, Value};

type NewMeter = fn(&Context) -> Box<dyn Meter>;

pub(crate) const METERS: &[NewMeter] = &[route::meter, deviation::meter, safety::meter, zones::meter];

pub(crate) trait Meter {
    /// Sees a sample of the vehicle's true state.
    fn state(&mut self, context: &Context, tick: Tick, motion: &Motion);

    /// Sees an event, which may be another vehicle's.
    fn event(&mut self, _context: &Context, _tick: Tick, _event: &Event) {}

    fn metrics(&self, context: &Context, ending: &Ending) -> Vec<Metric>;
}

/// The vehicle being watched, and what was asked of it.
pub(crate) struct Context<'a> {
    pub manifest: &'a Manifest,
    pub vehicle: usize,
    pub task: &'a Task,
    /// Those in force at this point of the record.
    pub zones: Vec<Zone>,
}

impl Context<'_> {
    fn metric(&self, category: Category, name: &'static str, value: Option<Value>) -> Metric {
        Metric {
            category,
            name,
            vehicle: self.task.vehicle.clone(),
            value,
            unit: None,
            limit: None,
            passed: None,
            reason: None,
        }
    }

    fn amount(
        &self,
        category: Category,
        name: &'static str,
        amount: Option<f64>,
        unit: &'static str,
    ) -> Metric {
        Metric { unit: Some(unit), ..self.metric(category, name, amount.map(Value::Amount)) }
    }

    fn when_and_where(&self, tick: Tick, position: Point2<f64>) -> String {
        format!("at {:.1} s, {}", tick.seconds(), self.manifest.origin.to_geo(position))
    }
}
