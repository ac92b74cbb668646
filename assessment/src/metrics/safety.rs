//! Collisions, overturning, and leaving the site.

use nalgebra::Point2;
use record::{Ending, Event};
use world::{Motion, Tick};

use super::{Context, Meter};
use crate::{Category, Metric, Value};

/// Each incident is kept as the words that report it.
#[derive(Default)]
struct SafetyMeter {
    position: Point2<f64>,
    steepest_tilt: Option<f64>,
    collisions: usize,
    first_collision: Option<String>,
    rollover: Option<String>,
    left_site: Option<String>,
}

pub(super) fn meter(_context: &Context) -> Box<dyn Meter> {
    Box::new(SafetyMeter::default())
}

impl Meter for SafetyMeter {
    fn state(&mut self, _context: &Context, _tick: Tick, motion: &Motion) {
        self.position = motion.position();
        self.steepest_tilt = Some(motion.tilt().max(self.steepest_tilt.unwrap_or(0.0)));
    }

    fn event(&mut self, context: &Context, tick: Tick, event: &Event) {
        match *event {
            Event::Collision { vehicle, ref other, position: [x, y, _], speed }
                if vehicle == context.vehicle =>
            {
                self.collisions += 1;
                let place = context.when_and_where(tick, Point2::new(x, y));
                self.first_collision.get_or_insert(format!("hit {other} at {speed:.1} m/s, {place}"));
            }
            Event::Rollover { vehicle } if vehicle == context.vehicle => {
                self.rollover = Some(format!("overturned {}", context.when_and_where(tick, self.position)));
            }
            Event::LeftSite { vehicle } if vehicle == context.vehicle => {
                self.left_site =
                    Some(format!("drove off the terrain {}", context.when_and_where(tick, self.position)));
            }
            Event::Stranded { vehicle, ref surface } if vehicle == context.vehicle => {
                let place = context.when_and_where(tick, self.position);
                self.left_site = Some(format!("drove onto `{surface}`, which cannot be crossed, {place}"));
            }
            _ => {}
        }
    }

    fn metrics(&self, context: &Context, _ending: &Ending) -> Vec<Metric> {
        let never = |name, incident: &Option<String>| {
            let metric = context.metric(Category::Safety, name, Some(Value::Flag(incident.is_some())));
            metric.limited_to(Value::Flag(false), || incident.clone().unwrap_or_default())
        };
        vec![
            context
                .metric(Category::Safety, "collisions", Some(Value::Count(self.collisions)))
                .limited_to(Value::Count(0), || self.first_collision.clone().unwrap_or_default()),
            never("rollover", &self.rollover),
            never("left_site", &self.left_site),
            context.amount(Category::Safety, "tilt_max", self.steepest_tilt.map(f64::to_degrees), "deg"),
        ]
    }
}
